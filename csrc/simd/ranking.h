#pragma once
#include <stdint.h>

/* Both kernels take one block of `cosines` (rows x width), whose first column is candidate `first`, and
   update running results. Blocks come in order, and of equal scores the earliest candidate wins. */

/* Keeps each row's `k` best candidates in `scores` and `ids` (rows x k) as a heap with the worst on top.
   Before the first block, every score is -infinity. */
void wl_keep_best(const float *cosines, int64_t rows, int64_t width, int64_t first, int64_t k, float *scores,
                  int64_t *ids);

/* Keeps the best answer to each question "a is to b as c is to ?", by 3CosAdd and by 3CosMul, in `scores`
   and `ids` (count x 2). `questions` (count x 3) holds the rows of a, b and c. `row_of` (width) gives the
   row of the word that each candidate spells, or -1; a candidate that spells a, b or c is passed over. */
void wl_best_answers(const float *cosines, int64_t width, int64_t first, const int32_t *row_of,
                     const int32_t *questions, int64_t count, float epsilon, float *scores, int64_t *ids);

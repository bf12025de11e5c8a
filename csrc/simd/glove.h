#pragma once
#include <stdint.h>

/* Two tables of (classes, class_size, lines, 2, 16): each 16 weights are followed by their AdaGrad sums. */
typedef struct {
    float *words, *contexts;
    int64_t classes, class_size, lines;
    float lr;
} wl_glove;

/* Trains blocks (c, (c + diagonal) mod classes) by weighted least squares, and writes their summed losses[c].
   Threads call it together: each takes the next c from `*turn`, which starts at 0.
   Block (r, c) is tiles[bounds[r, p, c]:bounds[r, p, c + 1]] for each p; `bounds` is (classes, pieces, classes + 1).
   `levels` (65536, 2) holds the target and the weight of each level of count. */
void wl_glove_train(const wl_glove *model, const void *tiles, const int64_t *bounds, int64_t pieces, int64_t diagonal,
                    const float *levels, int64_t *turn, double *losses);

/* The two halves of a step, for a loss outside C. A row of `runs` (count, 5) names a word's row in its whole table
   and then four contexts' rows. `scores` and `gradient` are (count, 4). */
void wl_glove_score(const wl_glove *model, const int64_t *runs, int64_t count, float *scores);
void wl_glove_descend(const wl_glove *model, const int64_t *runs, int64_t count, const float *gradient);

#pragma once
#include <stdint.h>

/* An inverted index. `text` holds the counted words of each line, with a break (UINT32_MAX) before and after it.
   Word w stands at positions[starts[w]:ends[w]], and has room up to starts[w + 1]. */
typedef struct {
    uint32_t words;
    uint32_t *text;
    int64_t length;
    int64_t *positions;
    const int64_t *starts;
    int64_t *ends;
} wl_index;

/* Appends lines to an index whose text ends in a break. Skips unknown ids and words that have no room. */
void wl_index_lines(wl_index *index, const uint32_t *ids, const int64_t *offsets, int64_t lines);

/* Counts rows first..stop. Writes each row's columns, in rising order, their values, and the row's size.
   weights[d - 1] > 0 belongs to distance d. Scratch: `sums` (words) and `marks` (65 * (words / 4096 + 1)) are
   zero before and after; `met` has words + 1 places. */
void wl_count_rows(const wl_index *index, uint32_t first, uint32_t stop, const double *weights, int left, int right,
                   double *sums, uint64_t *marks, uint32_t *met, int32_t *columns, float *values, int64_t *sizes);

#pragma once
#include <stdint.h>

/* Both kernels read rows first, first + step, ... of a square CSR matrix, whose columns fall into 2^bits classes. */

/* Adds to runs[c] the number of runs, of up to four cells of one row, that class c needs. */
void wl_count_runs(const int64_t *starts, const int32_t *columns, int64_t rows, int64_t first, int64_t step, int bits,
                   int64_t *runs);

/* Fills the zeroed tiles[bounds[c]:bounds[c + 1]] with class c's runs; there is a tile for every four of them. */
void wl_fill_tiles(const int64_t *starts, const int32_t *columns, const float *values, int64_t rows, int64_t first,
                   int64_t step, int bits, const int64_t *bounds, void *tiles);

/* Deals the rows of a co-occurrence matrix out into tiles. */
#include "tiling.h"

#include <string.h>

#include "tile.h"

#define MOST_CLASSES 1024

/* The nearest level; see `level_counts` in kernels/glove.py for the way back. */
static inline uint16_t level_of(float count) {
    uint32_t bits;
    memcpy(&bits, &count, sizeof bits);
    int32_t level = (int32_t)((bits + (1u << 12)) >> 13) - ((127 - 16) << 10);
    return (uint16_t)(level < 1 ? 1 : level > UINT16_MAX ? UINT16_MAX : level);
}

void wl_count_runs(const int64_t *starts, const int32_t *columns, int64_t rows, int64_t first, int64_t step, int bits,
                   int64_t *runs) {
    int classes = 1 << bits;
    uint32_t cells[MOST_CLASSES] = {0};
    for (int64_t row = first; row < rows; row += step) {
        for (int64_t i = starts[row]; i < starts[row + 1]; i++) cells[columns[i] & (classes - 1)]++;
        for (int c = 0; c < classes; c++) runs[c] += (cells[c] + 3) / 4, cells[c] = 0;
    }
}

/* A class's cells go down the first quarter of all its tiles, then down the second, and so on. The four runs of a
 * tile are therefore far apart in the matrix, and the processor can work on them at the same time. */
void wl_fill_tiles(const int64_t *starts, const int32_t *columns, const float *values, int64_t rows, int64_t first,
                   int64_t step, int bits, const int64_t *bounds, void *tiles) {
    int classes = 1 << bits;
    struct { int64_t cell, lap, quarter; } next[MOST_CLASSES]; /* `cell` counts within the quarter, which has `lap` */
    for (int c = 0; c < classes; c++) next[c].cell = next[c].quarter = 0, next[c].lap = 4 * (bounds[c + 1] - bounds[c]);
    for (int64_t row = first; row < rows; row += step) {
        for (int64_t i = starts[row], stop = starts[row + 1]; i < stop; i++) {
            int c = columns[i] & (classes - 1);
            if (next[c].cell == next[c].lap) next[c].cell = 0, next[c].quarter++;
            int64_t cell = next[c].cell++, quarter = next[c].quarter;
            tile *to = (tile *)tiles + bounds[c] + (cell >> 2);
            __builtin_prefetch(to + 3, 1);
            to->words[quarter] = (uint16_t)(row >> bits);
            to->contexts[4 * quarter + (cell & 3)] = (uint16_t)(columns[i] >> bits);
            to->levels[4 * quarter + (cell & 3)] = level_of(values[i]);
        }
        for (int c = 0; c < classes; c++) next[c].cell = (next[c].cell + 3) & ~INT64_C(3);
    }
}

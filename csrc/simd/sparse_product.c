/* A sparse matrix times a dense one, which is most of the work of a randomised SVD. */
#include "sparse_product.h"

#pragma GCC diagnostic ignored "-Wunused-function" /* of rows.h, only the bands are needed */
#include "rows.h"

#define AHEAD 8 /* cells */

INLINE void product_band(int band, int64_t column, const int64_t *starts, const int32_t *columns, const float *values,
                         int64_t rows, const float *dense, int64_t width, float *out) {
    int64_t last = starts[rows] - 1;
    for (int64_t r = 0; r < rows; r++) {
        vec sum[BAND];
        UNROLL for (int v = 0; v < band; v++) sum[v] = (vec){0};
        for (int64_t i = starts[r]; i < starts[r + 1]; i++) {
            const float *row = dense + columns[i] * width + column;
            const float *soon = dense + columns[MIN(i + AHEAD, last)] * width + column;
            UNROLL for (int at = 0; at < band * LANES; at += 16) __builtin_prefetch(soon + at);
            UNROLL for (int v = 0; v < band; v++) sum[v] += values[i] * load(row + v * LANES);
        }
        UNROLL for (int v = 0; v < band; v++) store(out + r * width + column + v * LANES, sum[v]);
    }
}

void wl_sparse_product(const int64_t *starts, const int32_t *columns, const float *values, int64_t rows,
                       const float *dense, int width, float *out) {
    FOR_BANDS(width / LANES, product_band, starts, columns, values, rows, dense, width, out)
}

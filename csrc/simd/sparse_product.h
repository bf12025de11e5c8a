#pragma once
#include <stdint.h>

/* out (rows, width) = a CSR matrix times `dense` (columns, width). `width` is a multiple of 16. */
void wl_sparse_product(const int64_t *starts, const int32_t *columns, const float *values, int64_t rows,
                       const float *dense, int width, float *out);

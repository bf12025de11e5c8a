#pragma once
#include <stdint.h>

/* Fills `table`, (size, 2), for drawing index i with probability[i]. Overwrites `probability` and `stack`. */
void wl_alias_build(double *probability, uint32_t size, uint32_t *stack, uint32_t *table);

/* Fills `out` with `count` draws. */
void wl_alias_draw(const uint32_t *table, uint32_t size, uint64_t seed, uint32_t *out, int64_t count);

/* Random numbers for the kernels: SplitMix64 (Steele, Lea and Flood 2014). Any 64-bit value is a good seed. */
#pragma once
#include <stdint.h>

static inline uint64_t next_random(uint64_t *state) {
    uint64_t z = (*state += 0x9e3779b97f4a7c15u);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

/* Maps 32 random bits onto 0..limit-1. */
static inline uint32_t random_below(uint32_t bits, uint32_t limit) {
    return (uint32_t)(((uint64_t)bits * limit) >> 32);
}

/* One draw from an alias table of `size` (threshold, alias) pairs, as wl_alias_build makes it. */
static inline uint32_t random_alias(uint64_t *state, const uint32_t *table, uint32_t size) {
    uint64_t bits = next_random(state);
    uint32_t slot = random_below((uint32_t)(bits >> 32), size);
    const uint32_t *pair = table + 2 * (uint64_t)slot;
    uint32_t stay = -(uint32_t)((uint32_t)bits < pair[0]); /* a mask, since a branch here is a coin toss */
    return (slot & stay) | (pair[1] & ~stay);
}

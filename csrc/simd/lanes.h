/* The vector type that the kernels are written over. GCC and Clang map it to the target's registers. */
#pragma once
#include <stdint.h>
#include <string.h>

#ifndef LANES
#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif
#endif

#if LANES == 16 || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16)));
typedef float unaligned_vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t unaligned_ivec __attribute__((vector_size(4 * LANES), aligned(4)));

INLINE vec load(const float *from) { return *(const unaligned_vec *)from; }
INLINE void store(float *to, vec x) { *(unaligned_vec *)to = x; }
INLINE ivec load_ints(const void *from) { return *(const unaligned_ivec *)from; }
INLINE void store_ints(void *to, ivec x) { *(unaligned_ivec *)to = x; }
INLINE vec splat(float x) { return x - (vec){0}; }
INLINE vec choose(ivec mask, vec yes, vec no) { return (vec)((mask & (ivec)yes) | (~mask & (ivec)no)); }

/* Repeats a pattern of four lanes in each 128-bit part; such shuffles are the cheap ones. */
#define QUAD(at, a, b, c, d) at + a, at + b, at + c, at + d
#if LANES == 16
#define QUADS(...) QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__), QUAD(8, __VA_ARGS__), QUAD(12, __VA_ARGS__)
#elif LANES == 8
#define QUADS(...) QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__)
#else
#define QUADS(...) __VA_ARGS__
#endif

#if defined(__clang__)
#define SHUFFLE(x, y, ...) __builtin_shufflevector(x, y, __VA_ARGS__)
#else
#define SHUFFLE(x, y, ...) __builtin_shuffle(x, y, (ivec){__VA_ARGS__})
#endif

INLINE vec add_pairs(vec x, vec y) {
    return SHUFFLE(x, y, QUADS(0, 2, LANES, LANES + 2)) + SHUFFLE(x, y, QUADS(1, 3, LANES + 1, LANES + 3));
}

#if LANES == 16
INLINE vec lower_half_twice(vec x) { return SHUFFLE(x, x, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7); }
#endif

INLINE quad add_quads(vec x) {
    union { vec whole; quad part[LANES / 4]; } parts = {x};
    quad total = parts.part[0];
    UNROLL for (int i = 1; i < LANES / 4; i++) total += parts.part[i];
    return total;
}

/* The sums of the lanes of four vectors, in one transposing reduction. */
INLINE quad sum_four(vec a, vec b, vec c, vec d) { return add_quads(add_pairs(add_pairs(a, b), add_pairs(c, d))); }

INLINE float sum_lanes(vec x) {
    quad q = add_quads(x);
    return (q[0] + q[2]) + (q[1] + q[3]);
}

/* Stops the compiler from loading a value a second time as an instruction's memory operand. */
#if (LANES == 16 && defined(__AVX512F__)) || (LANES == 8 && defined(__AVX2__))
#define KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))
#else
#define KEEP_IN_REGISTER(x) (void)(x)
#endif

/* Makes the compiler address a row from one register, instead of keeping an index register for each vector. */
#define KEEP_ADDRESS(pointer) __asm__("" : "+r"(pointer))

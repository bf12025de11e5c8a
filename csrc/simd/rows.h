/* The arithmetic of a step: sums, dot products and updates over lists of row pointers.
 *
 * Rows of any width are handled a band of columns at a time, as many as stay in registers. */
#pragma once
#include "lanes.h"

#define BAND ((REGISTERS - 2) / 2)

#define BAND_1(n, kernel, ...) case n: if (n <= BAND) kernel(MIN(n, BAND), done * LANES, __VA_ARGS__); break;
#define BAND_3(n, ...) BAND_1(n, __VA_ARGS__) BAND_1(n + 1, __VA_ARGS__) BAND_1(n + 2, __VA_ARGS__)

/* Calls kernel(band, first column, ...) over `vectors` vectors, with `band` a compile-time constant. */
#define FOR_BANDS(vectors, ...)                                                                     \
    for (int done = 0, left = ((vectors) + BAND - 1) / BAND, band; left > 0; done += band, left--)  \
        switch (band = left == 1 ? (vectors) - done : ((vectors) - done + left - 1) / left) {       \
            BAND_3(1, __VA_ARGS__) BAND_3(4, __VA_ARGS__) BAND_3(7, __VA_ARGS__)                    \
            BAND_3(10, __VA_ARGS__) BAND_3(13, __VA_ARGS__)                                         \
        }

/* A sparse pattern: dense row r, `width` floats from the one before, is tied to rows[starts[r]..starts[r+1]). */
typedef struct {
    int count;
    int64_t width;
    const int32_t *starts;
    float *const *rows;
} pattern;

INLINE void gather_band(int band, int64_t column, pattern p, int average, float *hidden) {
    hidden += column;
    for (int r = 0; r < p.count; r++, hidden += p.width) {
        int start = p.starts[r], stop = p.starts[r + 1];
        vec sum[BAND];
        UNROLL for (int v = 0; v < band; v++) sum[v] = (vec){0};
        for (int i = start; i < stop; i++) {
            const float *row = p.rows[i] + column;
            KEEP_ADDRESS(row);
            UNROLL for (int v = 0; v < band; v++) sum[v] += load(row + v * LANES);
        }
        float scale = average ? 1.0f / (float)(stop - start) : 1.0f;
        UNROLL for (int v = 0; v < band; v++) store(hidden + v * LANES, sum[v] * scale);
    }
}

/* hidden[r] = the sum or mean of its rows, of which there is at least one. */
static void gather(pattern p, int vectors, int average, float *hidden) {
    FOR_BANDS(vectors, gather_band, p, average, hidden)
}

INLINE void scatter_band(int band, int64_t column, pattern p, int divide, const float *change) {
    change += column;
    for (int r = 0; r < p.count; r++, change += p.width) {
        int start = p.starts[r], stop = p.starts[r + 1];
        float scale = divide ? 1.0f / (float)(stop - start) : 1.0f;
        vec add[BAND];
        UNROLL for (int v = 0; v < band; v++) add[v] = load(change + v * LANES) * scale;
        for (int i = start; i < stop; i++) {
            if (!p.rows[i]) continue;
            float *row = p.rows[i] + column;
            KEEP_ADDRESS(row);
            UNROLL for (int v = 0; v < band; v++) store(row + v * LANES, load(row + v * LANES) + add[v]);
        }
    }
}

/* Adds change[r] to each of its rows. A NULL row is frozen. */
static void scatter(pattern p, int vectors, int divide, const float *change) {
    FOR_BANDS(vectors, scatter_band, p, divide, change)
}

INLINE void dot_products(int count, const float *hidden, float *const *rows, int vectors, float *scores) {
    vec sum[8] = {{0}};
    const float *row[8];
    UNROLL for (int i = 0; i < count; i++) row[i] = rows[i], sum[i] = load(hidden) * load(row[i]);
    for (int64_t column = LANES; column < vectors * LANES; column += LANES) {
        vec h = load(hidden + column);
        KEEP_IN_REGISTER(h);
        UNROLL for (int i = 0; i < count; i++) sum[i] += h * load(row[i] + column);
    }
    UNROLL for (int i = 0; i < count; i += 4) {
        quad four = sum_four(sum[i], sum[i + 1], sum[i + 2], sum[i + 3]);
        memcpy(scores + i, &four, sizeof four);
    }
}

/* scores[i] = rows[i] . hidden[r]. Writes up to three floats past the last score. */
static void score(pattern p, int vectors, const float *hidden, float *scores) {
    for (int r = 0; r < p.count; r++, hidden += p.width)
        for (int i = p.starts[r], stop = p.starts[r + 1], count; i < stop; i += count) {
            count = stop - i > 12 ? 8 : stop - i > 8 ? (stop - i + 1) / 2 : stop - i; /* few sums would stall */
#define DOTS(n) case n: dot_products(n, hidden, p.rows + i, vectors, scores + i); break;
            switch (count) { DOTS(1) DOTS(2) DOTS(3) DOTS(4) DOTS(5) DOTS(6) DOTS(7) DOTS(8) }
        }
}

INLINE void update_band(int band, int64_t column, pattern p, int frozen, const float *descent, const float *hidden,
                        float *change) {
    hidden += column, change += column;
    for (int r = 0; r < p.count; r++, hidden += p.width, change += p.width) {
        vec h[BAND], sum[BAND];
        UNROLL for (int v = 0; v < band; v++) h[v] = load(hidden + v * LANES), sum[v] = (vec){0};
        for (int64_t i = p.starts[r], stop = p.starts[r + 1]; i < stop; i++) {
            float *row = p.rows[i] + column;
            KEEP_ADDRESS(row);
            vec g = splat(descent[i]);
            UNROLL for (int v = 0; v < band; v++) {
                vec t = load(row + v * LANES);
                KEEP_IN_REGISTER(t);
                sum[v] += g * t;
                if (!frozen) store(row + v * LANES, t + g * h[v]);
            }
        }
        UNROLL for (int v = 0; v < band; v++) store(change + v * LANES, sum[v]);
    }
}

/* For each hidden row r and each of its rows i, in order:
 * change[r] += descent[i] * rows[i], then rows[i] += descent[i] * hidden[r] unless frozen. */
static void update(pattern p, int vectors, int frozen, const float *descent, const float *hidden, float *change) {
    if (frozen) {
        FOR_BANDS(vectors, update_band, p, 1, descent, hidden, change)
    } else {
        FOR_BANDS(vectors, update_band, p, 0, descent, hidden, change)
    }
}

/* Starts to bring a row into the cache. */
INLINE void prefetch_row(const float *row, int floats) {
    for (int column = 0; column < floats; column += 16) __builtin_prefetch(row + column, 1);
}

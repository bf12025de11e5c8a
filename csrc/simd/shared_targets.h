/* A step whose hidden rows all predict one word, so that H and T form a dense tile and T is written once. */
#pragma once
#include "logistic.h"
#include "rows.h"

enum {
    TILE_WIDTH = 16,                 /* the most target rows at a time */
    TILE_HEIGHT = REGISTERS / 3 + 1, /* hidden rows updated at a time: each takes two registers */
};

/* Scores two hidden rows against up to six target rows. The rows of `scores` are `pitch` apart. */
INLINE void score_pair(int count, pattern p, int vectors, const float *hidden, float *scores, int pitch) {
    vec upper[6] = {{0}}, lower[6] = {{0}};
    const float *row[6];
    UNROLL for (int i = 0; i < count; i++) row[i] = p.rows[i];
    for (int64_t column = 0; column < vectors * LANES; column += LANES) {
        vec a = load(hidden + column), b = load(hidden + p.width + column);
        UNROLL for (int i = 0; i < count; i++) {
            vec t = load(row[i] + column);
            KEEP_IN_REGISTER(t);
            upper[i] += a * t, lower[i] += b * t;
        }
    }
    quad a = sum_four(upper[0], upper[1], upper[2], upper[3]), b = sum_four(lower[0], lower[1], lower[2], lower[3]);
    memcpy(scores, &a, MIN(count, 4) * sizeof(float)), memcpy(scores + pitch, &b, MIN(count, 4) * sizeof(float));
    if (count <= 4) return;
    quad rest = sum_four(upper[4], upper[5], lower[4], lower[5]);
    UNROLL for (int i = 4; i < count; i++) scores[i] = rest[i - 4], scores[pitch + i] = rest[i - 2];
}

/* With an odd number of hidden rows, a spare row after them is scored too. */
static void score_tile(pattern p, int targets, int vectors, const float *hidden, float *scores, int pitch) {
    for (int left = targets, count; left > 0; left -= count, p.rows += count, scores += count)
        switch (count = left > 8 ? 6 : left > 6 ? 4 : left) {
#define PAIRS(n)                                                                                                  \
    case n:                                                                                                       \
        for (int r = 0; r < p.count; r += 2) score_pair(n, p, vectors, hidden + r * p.width, scores + r * pitch, pitch); \
        break;
            PAIRS(1) PAIRS(2) PAIRS(3) PAIRS(4) PAIRS(5) PAIRS(6)
        }
}

/* The logistic loss of every row of scores. Rows of half a vector are taken two at a time. */
INLINE float tile_loss(int rows, int count, float *scores, int pitch, const float *positive, const float *total, float lr) {
    vec losses = {0};
    int r = 0;
#if LANES == 16
    if (pitch < LANES)
        for (vec yes = lower_half_twice(load(positive)), all = lower_half_twice(load(total)); r + 1 < rows; r += 2)
            losses += logistic(scores + r * pitch, yes, all, lr);
#endif
    for (; r < rows; r++)
        for (int c = 0; c < count; c += LANES)
            losses += logistic(scores + r * pitch + c, load(positive + c), load(total + c), lr);
    return sum_lanes(losses);
}

INLINE void update_tile(int height, int pitch, pattern p, int count, int vectors, const float *descent,
                        const float *hidden, float *change, int adds) {
    for (int64_t column = 0; column < vectors * LANES; column += LANES) {
        vec h[TILE_HEIGHT], sum[TILE_HEIGHT];
        UNROLL for (int r = 0; r < height; r++)
            h[r] = load(hidden + r * p.width + column), sum[r] = adds ? load(change + r * p.width + column) : (vec){0};
        for (int i = 0; i < count; i++) {
            float *row = p.rows[i] + column;
            vec t = load(row);
            UNROLL for (int r = 0; r < height; r++) {
                vec g = splat(descent[r * pitch + i]);
                KEEP_IN_REGISTER(g);
                sum[r] += g * t;
                t += g * h[r];
            }
            store(row, t);
        }
        UNROLL for (int r = 0; r < height; r++) store(change + r * p.width + column, sum[r]);
    }
}

/* Learns from `count` of the step's cells, from cell `first` on. */
INLINE float learn_tile(const wl_step *s, pattern p, int first, int count, int vectors, float *scores, int pitch) {
    p.rows += first;
    score_tile(p, count, vectors, s->hidden, scores, pitch);
    float loss = tile_loss(p.count, count, scores, pitch, s->positive + first, s->total + first, s->lr);
    for (int r = 0; r < p.count; r += TILE_HEIGHT)
        switch (MIN(p.count - r, TILE_HEIGHT)) {
#define HEIGHT(n)                                                                                               \
    case n:                                                                                                     \
        update_tile(MIN(n, TILE_HEIGHT), pitch, p, count, vectors, scores + r * pitch, s->hidden + r * p.width, \
                    s->change + r * p.width, first > 0);                                                        \
        break;
            HEIGHT(1) HEIGHT(2) HEIGHT(3) HEIGHT(4) HEIGHT(5) HEIGHT(6)
#if REGISTERS == 32
            HEIGHT(7) HEIGHT(8) HEIGHT(9) HEIGHT(10) HEIGHT(11)
#endif
        }
    return loss;
}

/* Does what score, logistic_loss and update would if every hidden row had the cells of the first. */
static float learn_shared(const wl_step *s, pattern targets, int vectors, float *scores) {
    int cells = s->cell_starts[1];
    if (cells == 6) return learn_tile(s, targets, 0, 6, vectors, scores, 8); /* five negatives: loops of a known length */
    if (cells <= 8) return learn_tile(s, targets, 0, cells, vectors, scores, 8);
    float loss = 0;
    for (int first = 0; first < cells; first += TILE_WIDTH)
        loss += learn_tile(s, targets, first, MIN(cells - first, TILE_WIDTH), vectors, scores, TILE_WIDTH);
    return loss;
}

/* A step whose hidden rows all predict one word, so that H and T form a dense tile and T is written once. */
#pragma once
#include "logistic.h"
#include "rows.h"

enum {
    TILE_WIDTH = 16,                  /* target rows at a time, which is also the distance between rows of scores */
    TILE_HEIGHT = REGISTERS / 3 + 1, /* hidden rows at a time: each takes two registers */
};

INLINE void update_tile(int height, pattern p, int count, int vectors, const float *descent, const float *hidden,
                        float *change) {
    for (int64_t column = 0; column < vectors * LANES; column += LANES) {
        vec h[TILE_HEIGHT], sum[TILE_HEIGHT];
        UNROLL for (int r = 0; r < height; r++)
            h[r] = load(hidden + r * p.width + column), sum[r] = load(change + r * p.width + column);
        for (int i = 0; i < count; i++) {
            float *row = p.rows[i] + column;
            vec t = load(row);
            UNROLL for (int r = 0; r < height; r++) {
                vec g = splat(descent[r * TILE_WIDTH + i]);
                KEEP_IN_REGISTER(g);
                sum[r] += g * t;
                t += g * h[r];
            }
            store(row, t);
        }
        UNROLL for (int r = 0; r < height; r++) store(change + r * p.width + column, sum[r]);
    }
}

/* Does what score, logistic_loss and update would if every hidden row had the cells of the first. */
static float learn_shared(const wl_step *s, pattern targets, int vectors, float *scores) {
    float loss = 0;
    memset(s->change, 0, s->rows * targets.width * sizeof(float));
    for (int first = 0, cells = s->cell_starts[1]; first < cells; first += TILE_WIDTH) {
        int32_t count = MIN(cells - first, TILE_WIDTH), starts[] = {0, count};
        pattern p = {1, targets.width, starts, targets.rows + first};
        for (int r = 0; r < s->rows; r++) score(p, vectors, s->hidden + r * p.width, scores + r * TILE_WIDTH);
        vec losses = {0};
        for (int c = 0; c < count; c += LANES)
            for (int r = 0; r < s->rows; r++)
                losses += logistic(scores + r * TILE_WIDTH + c, s->positive + first + c, s->total + first + c, s->lr);
        loss += sum_lanes(losses);
        for (int r = 0; r < s->rows; r += TILE_HEIGHT)
            switch (MIN(s->rows - r, TILE_HEIGHT)) {
#define HEIGHT(n)                                                                                           \
    case n:                                                                                                 \
        update_tile(MIN(n, TILE_HEIGHT), p, count, vectors, scores + r * TILE_WIDTH, s->hidden + r * p.width, \
                    s->change + r * p.width);                                                               \
        break;
                HEIGHT(1) HEIGHT(2) HEIGHT(3) HEIGHT(4) HEIGHT(5) HEIGHT(6)
#if REGISTERS == 32
                HEIGHT(7) HEIGHT(8) HEIGHT(9) HEIGHT(10) HEIGHT(11)
#endif
            }
    }
    return loss;
}

/* GloVe's AdaGrad steps. The biases are two more columns of the rows, so a score is one dot product. */
#include "glove.h"

#include "lanes.h"
#include "tile.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#define LINE 16 /* floats */

/* One word's row and four contexts' rows. */
typedef struct {
    float *word, *contexts[4];
} run;

/* A step size needs few digits, so the processor's estimate serves. */
INLINE vec inverse_root(vec x) {
#if LANES == 16 && defined(__AVX512F__)
    return _mm512_rsqrt14_ps(x);
#elif LANES == 8 && defined(__AVX2__)
    return _mm256_rsqrt_ps(x);
#else
    UNROLL for (int i = 0; i < LANES; i++) x[i] = __builtin_sqrtf(x[i]);
    return 1.0f / x;
#endif
}

INLINE quad score_run(const run *r, int64_t width) {
    vec sum[4] = {{0}};
    for (int64_t line = 0; line < width; line += 2 * LINE)
        UNROLL for (int lane = 0; lane < LINE; lane += LANES) {
            vec word = load(r->word + line + lane);
            UNROLL for (int k = 0; k < 4; k++) sum[k] += word * load(r->contexts[k] + line + lane);
        }
    return sum_four(sum[0], sum[1], sum[2], sum[3]);
}

INLINE void adagrad(float *at, vec weights, vec step) {
    vec squares = load(at + LINE);
    KEEP_IN_REGISTER(squares);
    store(at, weights + step * inverse_root(squares));
    store(at + LINE, squares + step * step);
}

/* Four steps taken as one can overshoot where four single ones would not. Adding the square first bounds the move. */
INLINE void bounded_adagrad(float *at, vec weights, vec step) {
    vec squares = load(at + LINE) + step * step;
    store(at, weights + step * inverse_root(squares));
    store(at + LINE, squares);
}

/* `descent` is -lr times the derivative by each score. The contexts of `soon` are fetched meanwhile. */
INLINE void update_run(const run *r, int64_t width, const float *descent, const run *soon) {
    run now = *r, next = *soon;
    vec scale[4] = {splat(descent[0]), splat(descent[1]), splat(descent[2]), splat(descent[3])};
    for (int64_t line = 0; line < width; line += 2 * LINE) {
        UNROLL for (int k = 0; k < 4; k++) {
            __builtin_prefetch(next.contexts[k] + line, 1);
            __builtin_prefetch(next.contexts[k] + line + LINE, 1);
        }
        UNROLL for (int lane = 0; lane < LINE; lane += LANES) {
            vec word = load(now.word + line + lane), step = {0};
            UNROLL for (int k = 0; k < 4; k++) {
                vec context = load(now.contexts[k] + line + lane);
                KEEP_IN_REGISTER(context);
                step += scale[k] * context;
                adagrad(now.contexts[k] + line + lane, context, scale[k] * word);
            }
            bounded_adagrad(now.word + line + lane, word, step);
        }
    }
}

/* Places are clamped, because tiles come from a file. */
INLINE void find_rows(const tile *t, float *words, float *contexts, uint32_t last, int64_t width, run *runs) {
    UNROLL for (int q = 0; q < 4; q++) {
        runs[q].word = words + MIN(t->words[q], last) * width;
        UNROLL for (int k = 0; k < 4; k++) runs[q].contexts[k] = contexts + MIN(t->contexts[4 * q + k], last) * width;
    }
}

INLINE double train_tiles(const wl_glove *model, int64_t width, float *words, float *contexts, const tile *tiles,
                          int64_t count, const float *levels) {
    uint32_t last = (uint32_t)model->class_size - 1;
    float lr = model->lr;
    double total = 0;
    run rows[2][4];
    if (count) find_rows(tiles, words, contexts, last, width, rows[0]);
    for (int64_t i = 0; i < count; i++) {
        run *now = rows[i & 1], *next = rows[~i & 1];
        find_rows(tiles + MIN(i + 1, count - 1), words, contexts, last, width, next);
        __builtin_prefetch(tiles + i + 16);
        quad descent[4], loss = {0};
        UNROLL for (int q = 0; q < 4; q++) {
            const uint16_t *level = tiles[i].levels + 4 * q;
            const float *a = levels + 2 * level[0], *b = levels + 2 * level[1];
            const float *c = levels + 2 * level[2], *d = levels + 2 * level[3];
            quad error = (quad){a[0], b[0], c[0], d[0]} - score_run(now + q, width);
            quad weighted = (quad){a[1], b[1], c[1], d[1]} * error;
            loss += weighted * error;
            descent[q] = lr * weighted;
        }
        total += (loss[0] + loss[2]) + (loss[1] + loss[3]);
        for (int q = 0; q < 4; q++) {
            /* Words come in order, so the one that is due after the next is most likely its neighbour. */
            if (next[q].word != now[q].word)
                for (int64_t at = 0; at < width; at += LINE) __builtin_prefetch(next[q].word + width + at, 1);
            update_run(now + q, width, (const float *)(descent + q), next + q);
        }
    }
    return total / 2;
}

static double train_piece(const wl_glove *model, int64_t row, int64_t column, const tile *tiles, int64_t count,
                          const float *levels) {
    int64_t width = model->lines * 2 * LINE;
    float *words = model->words + row * model->class_size * width;
    float *contexts = model->contexts + column * model->class_size * width;
    /* Short rows gain most from loops of a known length; 4 and 7 lines hold 50 and 100 dimensions. */
    switch (model->lines) {
    case 4: return train_tiles(model, 4 * 2 * LINE, words, contexts, tiles, count, levels);
    case 7: return train_tiles(model, 7 * 2 * LINE, words, contexts, tiles, count, levels);
    default: return train_tiles(model, width, words, contexts, tiles, count, levels);
    }
}

void wl_glove_train(const wl_glove *model, const void *tiles, const int64_t *bounds, int64_t pieces, int64_t diagonal,
                    const float *levels, int64_t *turn, double *losses) {
    for (int64_t row; (row = __atomic_fetch_add(turn, 1, __ATOMIC_RELAXED)) < model->classes;) {
        int64_t column = (row + diagonal) % model->classes;
        losses[row] = 0;
        for (int64_t piece = 0; piece < pieces; piece++) {
            const int64_t *bound = bounds + (row * pieces + piece) * (model->classes + 1) + column;
            losses[row] += train_piece(model, row, column, (const tile *)tiles + bound[0], bound[1] - bound[0], levels);
        }
    }
}

static run named_run(const wl_glove *model, const int64_t *rows) {
    int64_t width = model->lines * 2 * LINE;
    run r = {model->words + rows[0] * width, {0}};
    for (int k = 0; k < 4; k++) r.contexts[k] = model->contexts + rows[1 + k] * width;
    return r;
}

void wl_glove_score(const wl_glove *model, const int64_t *runs, int64_t count, float *scores) {
    for (int64_t i = 0; i < count; i++) {
        run r = named_run(model, runs + 5 * i);
        quad four = score_run(&r, model->lines * 2 * LINE);
        memcpy(scores + 4 * i, &four, sizeof four);
    }
}

void wl_glove_descend(const wl_glove *model, const int64_t *runs, int64_t count, const float *gradient) {
    for (int64_t i = 0; i < count; i++) {
        run r = named_run(model, runs + 5 * i), next = named_run(model, runs + 5 * MIN(i + 1, count - 1));
        float descent[4];
        for (int k = 0; k < 4; k++) descent[k] = -model->lr * gradient[4 * i + k];
        update_run(&r, model->lines * 2 * LINE, descent, &next);
    }
}

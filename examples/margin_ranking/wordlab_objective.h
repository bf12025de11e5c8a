/* wordlab's interface for a loss written in C.
 *
 * Write the loss of one example, then let WL_LOSS make the function that the engine calls:
 *
 *     static inline float squared(wl_example e, const float *state) {
 *         float miss = e.own.scores[0] - 1;
 *         e.own.gradient[0] += 2 * miss;
 *         return miss * miss;
 *     }
 *     WL_LOSS(my_loss, squared)
 *
 * Threads call it at the same time, so it must not write to `state`. */
#ifndef WORDLAB_OBJECTIVE_H
#define WORDLAB_OBJECTIVE_H
#include <stdint.h>
#include <string.h>

/* Rises whenever a struct below changes. wordlab refuses a loss built against another version. */
#define WL_ABI_VERSION 1

/* Some target rows, scored against one hidden row. */
typedef struct {
    int32_t count;
    const float *scores;   /* dot products */
    const uint32_t *ids;   /* rows of the output table */
    const float *labels;   /* 1 or 0 */
    float *gradient;       /* add d loss / d score here; examples may share noise cells, so never assign */
} wl_cells;

/* One prediction of one word. */
typedef struct {
    uint32_t word;
    wl_cells own;   /* the word's own rows: by default one, the word itself, with label 1 */
    wl_cells noise; /* the rows drawn from the noise distribution, with label 0 */
} wl_example;

/* The examples of one step. Example i has the cells own_start[i]..own_stop[i] and `negatives` from noise_start[i]. */
typedef struct {
    int32_t examples, negatives;
    const uint32_t *words;
    const int32_t *own_start, *own_stop, *noise_start;
    wl_cells cells;
} wl_tile;

typedef float (*wl_loss)(const wl_tile *tile, const float *state);

static inline wl_cells wl_slice(wl_cells all, int32_t start, int32_t count) {
    return (wl_cells){count, all.scores + start, all.ids + start, all.labels + start, all.gradient + start};
}

/* For speed, a loss may take its cells four at a time. Arithmetic on a wl_four works on each lane. */
typedef float wl_four __attribute__((vector_size(16)));

/* The four scores from cell `first` on. Lanes past the last cell get `fill`. */
static inline wl_four wl_scores(wl_cells cells, int32_t first, float fill) {
    const float *s = cells.scores + first;
    int32_t left = cells.count - first;
    return (wl_four){s[0], left > 1 ? s[1] : fill, left > 2 ? s[2] : fill, left > 3 ? s[3] : fill};
}

/* Adds to the gradients of the same cells. */
static inline void wl_add_gradient(wl_cells cells, int32_t first, wl_four change) {
    float *gradient = cells.gradient + first;
    int32_t left = cells.count - first;
    if (left >= 4) {
        wl_four sum;
        memcpy(&sum, gradient, sizeof sum);
        sum += change;
        memcpy(gradient, &sum, sizeof sum);
    } else {
        gradient[0] += change[0];
        if (left > 1) gradient[1] += change[1];
        if (left > 2) gradient[2] += change[2];
    }
}

/* 1 in each lane above zero and 0 in the others. A branch on a score would often be mispredicted. */
static inline wl_four wl_positive(wl_four x) {
    const wl_four one = {1, 1, 1, 1};
    return (wl_four)((x > 0) & (__typeof__(x > 0))one);
}

static inline float wl_sum(wl_four x) {
    wl_four pairs = x + (wl_four){x[2], x[3], x[2], x[3]};
    return pairs[0] + pairs[1];
}

/* Adds the loss of each example of the tile `t` to `loss`. */
#define WL_SUM_EXAMPLES(loss, example_loss, t, negatives, state)                              \
    for (int32_t i = 0; i < t.examples; i++) {                                                \
        wl_cells own = wl_slice(t.cells, t.own_start[i], t.own_stop[i] - t.own_start[i]);     \
        wl_cells noise = wl_slice(t.cells, t.noise_start[i], negatives);                      \
        loss += example_loss((wl_example){t.words[i], own, noise}, state);                    \
    }

/* Defines the wl_loss `name`. The usual numbers of negatives get copies in which the compiler can unroll their loop. */
#define WL_LOSS(name, example_loss)                                                           \
    __attribute__((flatten)) static float name(const wl_tile *shared, const float *state) {   \
        const wl_tile t = *shared;                                                            \
        float loss = 0;                                                                       \
        if (t.negatives == 5) {                                                               \
            WL_SUM_EXAMPLES(loss, example_loss, t, 5, state)                                  \
        } else if (t.negatives == 10) {                                                       \
            WL_SUM_EXAMPLES(loss, example_loss, t, 10, state)                                 \
        } else {                                                                              \
            WL_SUM_EXAMPLES(loss, example_loss, t, t.negatives, state)                        \
        }                                                                                     \
        return loss;                                                                          \
    }

#endif

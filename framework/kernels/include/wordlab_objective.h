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

#define WL_LOSS(name, example_loss)                                                               \
    static float name(const wl_tile *shared, const float *state) {                                \
        const wl_tile t = *shared;                                                                \
        float loss = 0;                                                                           \
        for (int32_t i = 0; i < t.examples; i++) {                                                \
            wl_cells own = wl_slice(t.cells, t.own_start[i], t.own_stop[i] - t.own_start[i]);     \
            wl_cells noise = wl_slice(t.cells, t.noise_start[i], t.negatives);                    \
            loss += example_loss((wl_example){t.words[i], own, noise}, state);                    \
        }                                                                                         \
        return loss;                                                                              \
    }

#endif

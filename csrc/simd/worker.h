/* One thread's scratch memory. */
#pragma once
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "engine.h"
#include "lanes.h"

enum {
    SLACK = 2 * LANES,   /* lists are copied in whole vectors, so each has room past its end */
    LOOKAHEAD = 6,       /* tokens between a row's prefetch and its first use */
    NOISE_AHEAD = 8,     /* the same for noise words */
    NOISE_BATCH = 256,   /* noise words drawn at a time */
    NOISE_FRACTION = 16, /* bits of `noise_at` below the point */
    CACHED_ROWS = 256,   /* leading output rows that are used too often to need a prefetch */
};

/* A kept token's line, and that line's ends as indices into `tokens`. */
typedef struct {
    int32_t line_start, line_stop;
    int64_t line;
} place;

struct wl_worker {
    wl_step step;
    const wl_plan *plan;
    int width, vectors, input_vectors; /* floats between hidden rows; vectors in use in one, and in an input row */

    const wl_span *span, *spans_end; /* `span` is the next to be read */
    uint64_t random;
    uint32_t *tokens; /* the span's kept tokens, between those that its windows reach on each side */
    place *places;
    int at, first, last; /* the next centre, and the span's own tokens */
    int reach, taken;    /* of its window, and how many of those words earlier hidden rows have predicted */
    float lr_start, lr_slope;

    uint32_t *noise; /* a queue; the pool starts at noise_at */
    int64_t noise_at;
    int noise_pool, noise_sweep, noise_drawn, noise_fetched;

    float **targets, *scores, *gradient;
    float **writable;                            /* step.inputs, with NULL for frozen rows */
    int32_t *counting;                           /* 0, 1, 2, ... */
    int32_t *own_start, *own_stop, *noise_start; /* for each example, when the loss is a plugin's */

    float *private_copy, *private_base; /* (private_rows, width): the rows, and what they were at their last merge */
    int64_t steps;

    char *memory;
};

/* The next `bytes` of `memory`. A cache line is left after them, where the address sanitizer sees an overflow. */
static void *take(uintptr_t memory, size_t *used, size_t bytes) {
    uintptr_t start = memory + *used;
    *used += (bytes + 127) / 64 * 64;
#ifdef __SANITIZE_ADDRESS__
    if (memory) __asan_poison_memory_region((void *)(start + bytes), 64);
#endif
    return (void *)start;
}

static size_t most_rows(const wl_plan *p) { return 2 + (p->by_target ? p->row_words : p->step_rows); }

/* Points the worker's arrays into `memory`, and returns the bytes that they take. */
static size_t lay_out(wl_worker *w, uintptr_t memory) {
    const wl_plan *p = w->plan;
    size_t rows = most_rows(p), words = p->row_words + 1;
    size_t examples = rows * words, inputs = rows * (2 * (size_t)p->window * p->most_subwords + 2);
    size_t cells = p->targets ? examples * ((size_t)p->most_own + p->negatives) : 0;
    size_t tokens = p->longest_span + 2 * p->window + LOOKAHEAD, copies = (size_t)p->private_rows * w->width;
    size_t used = 0;
#define TAKE(array, count) array = take(memory, &used, ((count) + SLACK) * sizeof *array)
    TAKE(w->step.hidden, rows * w->width), TAKE(w->step.change, rows * w->width);
    TAKE(w->step.input_starts, rows), TAKE(w->step.word_starts, rows), TAKE(w->step.cell_starts, rows);
    TAKE(w->step.inputs, inputs), TAKE(w->writable, inputs), TAKE(w->step.words, examples);
    TAKE(w->step.cell_ids, cells), TAKE(w->step.positive, cells), TAKE(w->step.total, cells);
    TAKE(w->targets, cells), TAKE(w->scores, cells + 16 * rows), TAKE(w->gradient, cells);
    TAKE(w->own_start, examples), TAKE(w->own_stop, examples), TAKE(w->noise_start, examples);
    TAKE(w->counting, rows * p->slots), TAKE(w->tokens, tokens), TAKE(w->places, tokens);
    TAKE(w->noise, p->noise_pool + words * p->negatives + NOISE_AHEAD + NOISE_BATCH);
    TAKE(w->private_copy, copies), TAKE(w->private_base, copies);
#undef TAKE
    return used;
}

wl_worker *wl_worker_new(const wl_plan *plan) {
    wl_worker shape = {.plan = plan, .width = plan->slots * plan->stride};
    shape.input_vectors = (plan->dim + LANES - 1) / LANES;
    shape.vectors = (plan->slots - 1) * plan->stride / LANES + shape.input_vectors;
    /* The margins keep other threads' data off this worker's cache lines. */
    size_t head = (sizeof shape + 127) / 128 * 128;
    if (!(shape.memory = calloc(1, 128 + head + lay_out(&shape, 0) + 128))) return NULL;
    wl_worker *w = (wl_worker *)(shape.memory + (-(uintptr_t)shape.memory & 127));
    *w = shape;
    lay_out(w, (uintptr_t)w + head);
    for (size_t i = 0; i < most_rows(plan) * plan->slots + LANES; i++) w->counting[i] = i;
    return w;
}

void wl_worker_free(wl_worker *worker) { free(worker->memory); }

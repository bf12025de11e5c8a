#include "engine.h"

#include "examples.h"
#include "logistic.h"
#include "private_rows.h"
#include "shared_targets.h"
#include "stream.h"
#include "wordlab_objective.h"

wl_step *wl_begin(wl_worker *w, const wl_span *spans, int64_t count) {
    w->span = spans;
    w->spans_end = spans + count;
    w->at = w->last = w->step.rows = 0;
    w->step.loss = 0;
    w->step.examples = 0;
    copy_private_rows(w);
    return &w->step;
}

/* Concatenation is a gather of one row into each slot, so the lists of input rows are cut differently. */
static pattern input_pattern(wl_worker *w, float *const *rows) {
    const wl_step *s = &w->step;
    if (w->plan->slots == 1) return (pattern){s->rows, w->width, s->input_starts, rows};
    return (pattern){s->input_starts[s->rows], w->plan->stride, w->counting, rows};
}

int wl_next(wl_worker *w) {
    const wl_plan *p = w->plan;
    wl_step *s = &w->step;
    for (s->rows = 0; s->rows < (p->mix_spans ? p->step_rows : 1);) {
        if (__atomic_load_n(&p->stop, __ATOMIC_RELAXED)) return WL_STOPPED;
        if (w->at == w->last) {
            if (w->span == w->spans_end) break;
            if (!read_span(w)) return WL_BAD_SPAN;
        }
        s->lr = w->lr_start + w->lr_slope * (float)(w->at - w->first);
        while (w->at < w->last && s->rows < p->step_rows) w->at += add_examples(w, w->at);
    }
    if (!s->rows) return WL_DONE;
    if (p->targets)
        for (int r = 0; r < (p->by_target ? 1 : s->rows); r++) add_targets(w, r);
    else
        s->seed = next_random(&w->random);
    s->examples += s->word_starts[s->rows];
    gather(input_pattern(w, s->inputs), w->input_vectors, p->average, s->hidden);
    return WL_STEP_READY;
}

static pattern target_pattern(wl_worker *w, const uint32_t *ids, int cells, float **targets) {
    const wl_step *s = &w->step;
    float *shared = w->plan->outputs, *copy = w->private_copy;
    uint32_t private_rows = w->plan->private_rows, width = w->width;
    for (int c = 0; c < cells; c++)
        targets[c] = (ids[c] < private_rows ? copy : shared) + (uint64_t)ids[c] * width;
    return (pattern){s->rows, w->width, s->cell_starts, targets};
}

/* Like logistic_loss, for a loss from a plugin. */
static float plugin_loss(wl_worker *w, int cells) {
    const wl_step *s = &w->step;
    for (int c = 0; c < cells; c += LANES) store(w->gradient + c, (vec){0});
    wl_tile tile = {s->word_starts[s->rows], w->plan->negatives, s->words, w->own_start, w->own_stop,
                    w->noise_start, {cells, w->scores, s->cell_ids, s->positive, w->gradient}};
    float loss = ((wl_loss)w->plan->loss)(&tile, w->plan->loss_state);
    for (int c = 0; c < cells; c += LANES) store(w->scores + c, load(w->gradient + c) * -s->lr);
    return loss;
}

void wl_learn(wl_worker *w) {
    wl_step *s = &w->step;
    int cells = s->cell_starts[w->plan->by_target ? 1 : s->rows];
    pattern targets = target_pattern(w, s->cell_ids, cells, w->targets);
    store(s->positive + cells, (vec){0}), store(s->total + cells, (vec){0});
    if (w->plan->by_target) {
        s->loss += learn_shared(s, targets, w->vectors, w->scores);
        return;
    }
    score(targets, w->vectors, s->hidden, w->scores);
    s->loss += w->plan->loss ? plugin_loss(w, cells) : logistic_loss(w->scores, s->positive, s->total, cells, s->lr);
    update(targets, w->vectors, w->plan->frozen_outputs, w->scores, s->hidden, s->change);
}

void wl_apply(wl_worker *w) {
    const wl_plan *p = w->plan;
    const wl_step *s = &w->step;
    float **rows = s->inputs;
    if (p->frozen_inputs) {
        rows = w->writable;
        for (int i = 0; i < s->input_starts[s->rows]; i++) {
            /* A document's row lies outside the input table. */
            uint64_t row = ((uintptr_t)s->inputs[i] - (uintptr_t)p->inputs) / (p->stride * sizeof(float));
            rows[i] = row < p->input_rows && p->frozen_inputs[row] ? NULL : s->inputs[i];
        }
    }
    scatter(input_pattern(w, rows), w->input_vectors, p->divide_gradient, s->change);
}

int wl_run(wl_worker *w) {
    int status;
    while ((status = wl_next(w)) == WL_STEP_READY) {
        wl_learn(w);
        wl_apply(w);
        if (w->plan->private_rows) merge_when_due(w);
    }
    merge_private_rows(w, 0, w->plan->private_rows);
    return status;
}

static pattern chosen_pattern(wl_worker *w, const uint32_t *ids, int32_t width, float **targets) {
    for (int r = 0; r <= w->step.rows; r++) w->step.cell_starts[r] = w->step.word_starts[r] * width;
    return target_pattern(w, ids, w->step.cell_starts[w->step.rows], targets);
}

void wl_score(wl_worker *w, const uint32_t *ids, int32_t width, float **targets, float *scores) {
    score(chosen_pattern(w, ids, width, targets), w->vectors, w->step.hidden, scores);
}

void wl_update(wl_worker *w, const uint32_t *ids, int32_t width, float **targets, const float *descent) {
    update(chosen_pattern(w, ids, width, targets), w->vectors, w->plan->frozen_outputs, descent, w->step.hidden,
           w->step.change);
}

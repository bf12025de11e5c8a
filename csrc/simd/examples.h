/* The model's side of a step: which input rows make each hidden row, and which words it predicts. */
#pragma once
#include "targets.h"

INLINE int add_word_rows(wl_worker *w, int at, uint32_t word) {
    const wl_plan *p = w->plan;
    if (!p->subword_starts) {
        w->step.inputs[at] = p->inputs + (int64_t)word * p->stride;
        return at + 1;
    }
    for (int64_t i = p->subword_starts[word]; i < p->subword_starts[word + 1]; i++)
        w->step.inputs[at++] = p->inputs + (int64_t)p->subword_rows[i] * p->stride;
    return at;
}

INLINE int add_document_row(wl_worker *w, int at, int64_t line) {
    w->step.inputs[at] = w->plan->documents + line * w->plan->stride;
    return at + 1;
}

INLINE int add_words(wl_worker *w, int at, int from, int to) {
    for (int i = from; i < to; i += LANES) store_ints(w->step.words + at + i - from, load_ints(w->tokens + i));
    return at + to - from;
}

/* Ends a hidden row, given where its two lists stop. A row with nothing in either list is dropped. */
INLINE void end_row(wl_worker *w, int inputs, int words) {
    wl_step *s = &w->step;
    if (inputs == s->input_starts[s->rows] || words == s->word_starts[s->rows]) return;
    s->rows++;
    s->input_starts[s->rows] = inputs;
    s->word_starts[s->rows] = words;
}

INLINE void prefetch_inputs(const wl_worker *w, const uint32_t *token) {
    const wl_plan *p = w->plan;
    int floats = w->input_vectors * LANES;
    if (!p->subword_starts) {
        prefetch_row(p->inputs + (int64_t)token[LOOKAHEAD - 1] * p->stride, floats);
        return;
    }
    __builtin_prefetch(p->subword_starts + token[LOOKAHEAD - 1]);
    __builtin_prefetch(p->subword_rows + p->subword_starts[token[LOOKAHEAD - 3]]);
    for (int64_t i = p->subword_starts[token[1]]; i < p->subword_starts[token[1] + 1]; i++)
        prefetch_row(p->inputs + (int64_t)p->subword_rows[i] * p->stride, floats);
}

/* Adds the hidden rows of the token at `centre`. Returns 0 if words of its window are left for another call. */
INLINE int add_examples(wl_worker *w, int centre) {
    const wl_plan *p = w->plan;
    wl_step *s = &w->step;
    const uint32_t *tokens = w->tokens;
    const place here = w->places[centre];

    if (!w->taken) {
        /* A dynamic window takes each reach in turn from a random start. Each token's reach is uniform, as when
         * it is drawn, but the lengths of the loops that follow become predictable. */
        w->reach = !p->dynamic_window ? p->window : w->reach == p->window ? 1 : w->reach + 1;
        int to_window = p->tasks & WL_WORD_TO_WINDOW && !p->by_target;
        prefetch_targets(w, tokens + centre + (to_window ? p->window : 0));
        if (p->tasks & WL_WORD_TO_WINDOW) prefetch_inputs(w, tokens + centre + (to_window ? 0 : p->window));
    }
    int reach = w->reach, ahead = p->preceding_only ? 0 : reach;
    int from = MAX(centre - reach, here.line_start), to = MIN(centre + ahead + 1, here.line_stop);

    if (p->tasks & WL_WORD_TO_WINDOW) {
        /* The window's words are numbered as if the centre were not there. */
        int start = from + w->taken, stop = MIN(start + p->row_words, to - 1), gap = MIN(MAX(centre, start), stop);
        if (p->by_target) {
            int rows = 0; /* the step is this window alone, and each of its words has one input row */
            for (int i = start; i < stop; i++) {
                s->inputs[rows] = p->inputs + (int64_t)tokens[i + (i >= centre)] * p->stride;
                s->words[rows++] = tokens[centre];
                s->input_starts[rows] = s->word_starts[rows] = rows;
            }
            s->rows = rows;
        } else {
            int words = add_words(w, add_words(w, s->word_starts[s->rows], start, gap), gap + 1, stop + 1);
            end_row(w, add_word_rows(w, s->input_starts[s->rows], tokens[centre]), words);
        }
        if ((w->taken = stop < to - 1 ? stop - from : 0)) return 0;
    }
    if (p->tasks & WL_WINDOW_TO_WORD) {
        prefetch_inputs(w, tokens + centre + p->window);
        int inputs = s->input_starts[s->rows];
        if (p->document_in_window) inputs = add_document_row(w, inputs, here.line);
        if (p->slots > 1) {
            for (int i = centre - reach; i <= centre + ahead; i++)
                if (i != centre) inputs = add_word_rows(w, inputs, i >= from && i < to ? tokens[i] : p->vocabulary);
        } else {
            for (int i = from; i < to - 1; i++) inputs = add_word_rows(w, inputs, tokens[i + (i >= centre)]);
        }
        end_row(w, inputs, add_words(w, s->word_starts[s->rows], centre, centre + 1));
    }
    if (p->tasks & WL_DOCUMENT_TO_WORDS && (centre - MAX(here.line_start, w->first)) % p->row_words == 0) {
        int stop = MIN(centre + p->row_words, MIN(here.line_stop, w->last));
        end_row(w, add_document_row(w, s->input_starts[s->rows], here.line),
                add_words(w, s->word_starts[s->rows], centre, stop));
    }
    return 1;
}

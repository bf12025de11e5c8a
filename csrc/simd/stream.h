/* Reads a span of the corpus: drops rare words, subsamples frequent ones, and notes where lines end. */
#pragma once
#include "random.h"
#include "worker.h"

INLINE int survives(const wl_plan *p, uint32_t id, uint64_t *random) {
    return (id < p->vocabulary) & (next_random(random) >> 33 < p->keep[MIN(id, p->sampled)]);
}

/* Loads the next span into `tokens`, or returns 0 if it does not lie within the corpus. */
static int read_span(wl_worker *w) {
    const wl_plan plan = *w->plan, *p = &plan;
    const wl_span s = *w->span++;
    if (s.line < 0 || s.line >= p->lines || s.start < p->offsets[s.line] || s.start > p->offsets[s.line + 1] ||
        s.stop < s.start || s.stop > p->offsets[p->lines] || s.stop - s.start > p->longest_span)
        return 0;
    uint64_t random = s.seed;
    uint32_t *tokens = w->tokens;

    int line_start = p->window, kept = p->window;
    for (int64_t i = s.start - 1; i >= p->offsets[s.line] && line_start > 0; i--)
        if (survives(p, p->ids[i], &random)) tokens[--line_start] = p->ids[i];

    w->at = w->first = w->last = kept;
    for (int64_t i = s.start, line = s.line; i < s.stop; line++, line_start = kept) {
        int64_t line_end = p->offsets[line + 1];
        for (int64_t stop = MIN(line_end, s.stop); i < stop; i++) {
            uint32_t id = tokens[kept] = p->ids[i];
            kept += survives(p, id, &random);
        }
        int from = w->last, to = w->last = kept;
        for (int64_t j = i; j < line_end && kept < to + p->window; j++)
            if (survives(p, p->ids[j], &random)) tokens[kept++] = p->ids[j];
        for (int k = from; k < to; k++) w->places[k] = (place){line_start, kept, line};
    }
    memset(tokens + kept, 0, (w->last + p->window + LOOKAHEAD - kept) * sizeof *tokens); /* for the prefetches */

    w->lr_start = s.lr_start;
    w->lr_slope = (s.lr_stop - s.lr_start) / (float)MAX(w->last - w->first, 1);
    w->reach = random_below((uint32_t)next_random(&random), p->window);
    w->noise_pool = MIN(p->noise_pool, (w->last - w->first) / 2); /* a short span has no use for a large one */
    w->taken = 0;
    w->noise_at = w->noise_sweep = w->noise_drawn = w->noise_fetched = 0;
    w->random = random;
    return 1;
}

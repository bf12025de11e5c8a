/* The objective's side of a step: which output rows each hidden row is scored against. */
#pragma once
#include "random.h"
#include "rows.h"
#include "worker.h"

/* Appends cells. An id's top bit marks the label 0. */
INLINE int add_cells(wl_step *s, int cell, const uint32_t *ids, int count, float weight, float positive) {
    for (int i = 0; i < count; i += LANES) {
        ivec id = load_ints(ids + i);
        store_ints(s->cell_ids + cell + i, id & INT32_MAX);
        store(s->positive + cell + i, (vec)((id >= 0) & (ivec)splat(positive)));
        store(s->total + cell + i, splat(weight));
    }
    return cell + count;
}

/* The next `count` noise words. Hidden rows sweep again and again through a pool of draws, which slides along
 * a queue. So a noise word is fetched from memory once, and serves `noise_lifetime` rows that are not neighbours. */
INLINE const uint32_t *take_noise(wl_worker *w, int count) {
    const wl_plan *p = w->plan;
    int at = (int)(w->noise_at >> NOISE_FRACTION), needed = w->noise_pool + count + NOISE_AHEAD;
    if (at + needed > w->noise_drawn) {
        at = MIN(at, w->noise_drawn);
        int left = w->noise_drawn - at;
        memmove(w->noise, w->noise + at, left * sizeof *w->noise);
        w->noise_at &= (1 << NOISE_FRACTION) - 1;
        w->noise_fetched = MAX(w->noise_fetched - at, 0);
        w->noise_drawn = needed + MIN(NOISE_BATCH, w->last - w->first);
        uint64_t random = w->random;
        for (int i = left; i < w->noise_drawn; i++) w->noise[i] = random_alias(&random, p->noise, p->noise_size);
        w->random = random;
        at = 0;
    }
    for (; w->noise_fetched < at + needed; w->noise_fetched++)
        prefetch_row(p->outputs + (int64_t)w->noise[w->noise_fetched] * w->width, w->vectors * LANES);
    const uint32_t *noise = w->noise + at + w->noise_sweep;
    w->noise_at += (int64_t)((float)count * (float)(1 << NOISE_FRACTION) / (float)p->noise_lifetime);
    w->noise_sweep = w->noise_sweep + count > w->noise_pool ? 0 : w->noise_sweep + count;
    return noise;
}

/* Lists the cells of hidden row r: each example's own rows, then noise rows for them all. Several examples
 * share a set of negatives, which is scored once and weighted by their number. */
INLINE void add_targets(wl_worker *w, int r) {
    const wl_plan *p = w->plan;
    wl_step *s = &w->step;
    int first = s->word_starts[r], examples = s->word_starts[r + 1] - first, cell = s->cell_starts[r];
    if (p->own_starts) {
        for (int e = first; e < first + examples; e++) {
            const int64_t *own = p->own_starts + s->words[e];
            w->own_start[e] = w->noise_start[e] = cell;
            w->own_stop[e] = cell = add_cells(s, cell, p->own_rows + own[0], (int)(own[1] - own[0]), 1, 1);
        }
    } else {
        for (int e = 0; p->loss && e < examples; e += LANES) {
            ivec own = load_ints(w->counting) + (cell + e);
            store_ints(w->own_start + first + e, own), store_ints(w->own_stop + first + e, own + 1);
        }
        cell = add_cells(s, cell, s->words + first, examples, 1, 1);
    }
    if (p->negatives) {
        int sets = 1;
        while (sets * p->noise_sharing < examples) sets++;
        if (p->loss)
            for (int e = 0, set = 0; e < examples; e++, set = set + 1 == sets ? 0 : set + 1)
                w->noise_start[first + e] = cell + set * p->negatives;
        int count = sets * p->negatives;
        cell = add_cells(s, cell, take_noise(w, count), count, (float)examples / (float)sets, 0);
    }
    s->cell_starts[r + 1] = cell;
}

/* Starts to fetch the output rows that the tokens after `token` will need. */
INLINE void prefetch_targets(const wl_worker *w, const uint32_t *token) {
    const wl_plan *p = w->plan;
    if (!p->targets) return;
    if (!p->own_starts) {
        prefetch_row(p->outputs + (int64_t)token[LOOKAHEAD - 1] * w->width, w->vectors * LANES);
        return;
    }
    /* Three reads depend on each other, so each is started a little before the next. */
    __builtin_prefetch(p->own_starts + token[LOOKAHEAD - 1]);
    const int64_t *soon = p->own_starts + token[LOOKAHEAD - 3], *next = p->own_starts + token[0];
    __builtin_prefetch(p->own_rows + soon[0]);
    __builtin_prefetch(p->own_rows + soon[1]);
    for (int64_t i = next[1] - 1; i >= next[0] && (p->own_rows[i] & INT32_MAX) >= CACHED_ROWS; i--)
        prefetch_row(p->outputs + (int64_t)(p->own_rows[i] & INT32_MAX) * w->width, w->vectors * LANES);
}

/* Every thread writes the most used output rows all the time, and their cache lines would never rest.
 * So each thread trains its own copy of them, and now and then merges its change into the shared table. */
#pragma once
#include "rows.h"
#include "worker.h"

static void copy_private_rows(wl_worker *w) {
    size_t bytes = (size_t)w->plan->private_rows * w->width * sizeof(float);
    memcpy(w->private_copy, w->plan->outputs, bytes);
    memcpy(w->private_base, w->private_copy, bytes);
}

static void merge_private_rows(wl_worker *w, int from, int to) {
    float share = w->plan->merge_share, *shared = w->plan->outputs, *copy = w->private_copy, *base = w->private_base;
    for (int64_t i = (int64_t)from * w->width; i < (int64_t)to * w->width; i += LANES) {
        vec merged = load(shared + i) + share * (load(copy + i) - load(base + i));
        store(shared + i, merged), store(copy + i, merged), store(base + i, merged);
    }
}

/* Row r is used about 1 / r as often as row 0, in a Huffman tree and under Zipf's law alike. So each turn
 * merges one row from each of the tiers {0}, {1, 2}, {3..6}, and so on. */
static void merge_when_due(wl_worker *w) {
    const wl_plan *p = w->plan;
    if (++w->steps % p->merge_steps) return;
    int64_t turn = w->steps / p->merge_steps;
    for (int size = 1; size - 1 < p->private_rows; size *= 2) {
        int row = size - 1 + (int)(turn & (size - 1));
        if (row < p->private_rows) merge_private_rows(w, row, row + 1);
    }
}

#include "pairs.h"

static inline uint64_t key_at(const uint32_t *ids) { return (uint64_t)ids[0] << 32 | ids[1]; }

/* The slot that holds `key`, or the empty one where it belongs. The table is never full. */
static inline uint64_t slot_of(const uint64_t *table, int bits, uint64_t key) {
    uint64_t at = (key ^ key >> 29) * 0x9E3779B97F4A7C15u >> (64 - bits);
    while (table[2 * at] && table[2 * at] != key + 1) at = (at + 1) & (((uint64_t)1 << bits) - 1);
    return 2 * at;
}

int64_t wl_collect_pairs(const uint32_t *ids, int64_t count, const int64_t *ends, int64_t lines,
                         const uint8_t *shard_of, int64_t words, int shard, uint64_t *keys, int64_t room) {
    int64_t found = 0, start = 0;
    for (int64_t line = 0; line <= lines; line++) {
        int64_t end = line < lines ? ends[line] : count;
        if (end < start || end > count) return -1;
        for (int64_t at = start; at + 1 < end; at++) {
            uint64_t key = key_at(ids + at);
            if ((int64_t)(key >> 32) >= words || found >= room) return -1;
            keys[found] = key; /* written always and kept sometimes: a branch here could not be predicted */
            found += shard_of[key >> 32] == shard;
        }
        start = end;
    }
    return found;
}

int wl_pair_table(const uint64_t *keys, const uint32_t *values, int64_t count, uint64_t *table, int bits) {
    if (count >= (int64_t)1 << bits) return -1;
    for (int64_t i = 0; i < count; i++) {
        uint64_t slot = slot_of(table, bits, keys[i]);
        table[slot] = keys[i] + 1, table[slot + 1] = values[i];
    }
    return 0;
}

int64_t wl_join_pairs(uint32_t *ids, int64_t count, int64_t *ends, int64_t lines, const uint64_t *table, int bits) {
    int64_t kept = 0, at = 0;
    for (int64_t line = 0; line <= lines; line++) {
        int64_t end = line < lines ? ends[line] : count;
        if (end < at || end > count) return -1;
        for (; at + 1 < end; at++) {
            uint64_t slot = slot_of(table, bits, key_at(ids + at));
            if (table[slot])
                ids[kept++] = (uint32_t)table[slot + 1], at++;
            else
                ids[kept++] = ids[at];
        }
        if (at < end) ids[kept++] = ids[at++];
        if (line < lines) ends[line] = kept;
    }
    return kept;
}

int wl_tally(const uint32_t *ids, int64_t count, int64_t start, int64_t *counts, int64_t *firsts, int64_t words) {
    for (int64_t at = 0; at < count; at++) {
        uint32_t id = ids[at];
        if (id >= words) return -1;
        if (!counts[id]++) firsts[id] = start + at;
    }
    return 0;
}

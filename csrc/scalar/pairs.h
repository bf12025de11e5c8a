#pragma once
#include <stdint.h>

/* Pairs of neighbouring ids, as keys: first << 32 | second. Line i ends at ends[i], and no pair spans lines.
   Whatever follows the last end is an unfinished line. Each function returns -1 if an id, an end or the
   room does not fit. */

/* Writes the key of each pair whose first id is in `shard`, and returns their number, which is below `room`. */
int64_t wl_collect_pairs(const uint32_t *ids, int64_t count, const int64_t *ends, int64_t lines,
                         const uint8_t *shard_of, int64_t words, int shard, uint64_t *keys, int64_t room);

/* Fills an open-addressing table of 2^bits slots, each a key + 1 and its value. It starts as zeros. */
int wl_pair_table(const uint64_t *keys, const uint32_t *values, int64_t count, uint64_t *table, int bits);

/* From left to right, replaces each pair that is in the table by its value. Moves the ends to match,
   and returns the number of ids that are left. */
int64_t wl_join_pairs(uint32_t *ids, int64_t count, int64_t *ends, int64_t lines, const uint64_t *table, int bits);

/* Counts the ids, and notes where each first occurs, given that ids[0] is at `start`. */
int wl_tally(const uint32_t *ids, int64_t count, int64_t start, int64_t *counts, int64_t *firsts, int64_t words);

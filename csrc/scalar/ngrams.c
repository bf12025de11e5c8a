#include "ngrams.h"

static const uint32_t FNV_OFFSET = 2166136261u, FNV_PRIME = 16777619u;

static inline int continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* FNV-1a, but for the sign extension: fastText's published models were hashed with signed chars. */
static inline uint32_t mix(uint32_t hash, uint8_t byte) { return (hash ^ (uint32_t)(int8_t)byte) * FNV_PRIME; }

void wl_ngram_buckets(const uint8_t *text, const int64_t *bounds, int64_t count, int64_t shortest, int64_t longest,
                      uint32_t buckets, int64_t *starts, uint32_t *out) {
    int64_t found = starts[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *word = text + bounds[i], *end = text + bounds[i + 1];
        for (const uint8_t *first = word; first < end; first++) {
            if (continues_character(*first)) continue;
            const uint8_t *next = first;
            uint32_t hash = FNV_OFFSET;
            for (int64_t n = 1; n <= longest && next < end; n++) {
                do hash = mix(hash, *next++);
                while (next < end && continues_character(*next));
                int is_lone_mark = n == 1 && (first == word || next == end);
                if (n < shortest || is_lone_mark) continue;
                if (out) out[found] = hash % buckets;
                found++;
            }
        }
        starts[i + 1] = found;
    }
}

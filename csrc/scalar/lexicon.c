#include "lexicon.h"

#include <stdlib.h>
#include <string.h>

#include "split.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are read eight at a time, lowest first");

enum { INLINE = 12, BATCH = 1024, FIRST_BITS = 10, MAX_BITS = 32 };
#define HASHED 0xFEFEFEFEu
#define EACH_BYTE 0x0101010101010101u

/* A token of up to INLINE bytes is its own key, padded with WL_TOKEN_END, so finding it reads one cache
   line. A longer one has its hash as `head` and HASHED as `tail`, and is compared with the stored text. */
typedef struct wl_slot {
    uint64_t head;
    uint32_t tail;
    uint32_t number; /* id + 1; 0 in an empty slot */
} slot;

static inline uint64_t load(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    return word;
}

static inline uint64_t mix(uint64_t word) {
    __uint128_t product = (__uint128_t)word * 0x9E3779B97F4A7C15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t home(slot key, int bits) { return mix(mix(key.head) + key.tail) >> (64 - bits); }

/* `left` bytes may be read at `token`. */
static inline slot key_of(const uint8_t *token, int64_t length, int64_t left) {
    static const uint8_t padding[INLINE + 16] = {[INLINE ... INLINE + 15] = WL_TOKEN_END};
    if (length > INLINE) {
        uint64_t hash = length;
        for (int64_t at = 0; at + 8 < length; at += 8) hash = mix(hash ^ load(token + at));
        return (slot){mix(hash ^ load(token + length - 8)), HASHED, 0};
    }
    uint8_t copy[16];
    if (left < 16) token = memcpy(memset(copy, 0, 16), token, length);
    const uint8_t *pad = padding + INLINE - length;
    return (slot){load(token) | load(pad), (uint32_t)(load(token + 8) | load(pad + 8)), 0};
}

/* One bit for each of the next 64 bytes that ends a token. The stream's end is one too. */
static inline uint64_t ends_in(const uint8_t *bytes, int64_t left) {
    uint64_t ends = 0;
    if (left < 64) {
        for (int at = 0; at < left; at++) ends |= (uint64_t)(bytes[at] >= WL_LINE_END) << at;
        return ends | (uint64_t)1 << left;
    }
    for (int at = 0; at < 64; at += 8) {
        uint64_t tops = ((load(bytes + at) >> 1 & 0x7F * EACH_BYTE) + EACH_BYTE) & 0x80 * EACH_BYTE;
        ends |= (tops * 0x0002040810204081u >> 56) << at; /* gathers the eight top bits */
    }
    return ends;
}

static int resize(wl_lexicon *lexicon, int bits) {
    if (bits > MAX_BITS) return -1;
    uint64_t room = (uint64_t)1 << bits;
    int64_t *counts = realloc(lexicon->counts, room / 2 * sizeof *counts);
    if (counts) lexicon->counts = counts;
    int64_t *starts = realloc(lexicon->starts, (room / 2 + 1) * sizeof *starts);
    if (starts) lexicon->starts = starts;
    slot *slots = counts && starts ? calloc(room, sizeof *slots) : NULL;
    if (!slots) return -1;
    for (uint64_t old = 0; lexicon->slots && old < (uint64_t)1 << lexicon->bits; old++) {
        if (!lexicon->slots[old].number) continue;
        uint64_t at = home(lexicon->slots[old], bits);
        while (slots[at].number) at = (at + 1) & (room - 1);
        slots[at] = lexicon->slots[old];
    }
    free(lexicon->slots);
    lexicon->slots = slots, lexicon->bits = bits;
    return 0;
}

/* Stores a new token and returns its number, or 0 if memory ran out. */
static uint32_t append(wl_lexicon *lexicon, const uint8_t *token, int64_t length) {
    int64_t start = lexicon->starts[lexicon->size], end = start + length + 1;
    if (end > lexicon->stream_room) {
        uint8_t *stream = realloc(lexicon->stream, 2 * end);
        if (!stream) return 0;
        lexicon->stream = stream, lexicon->stream_room = 2 * end;
    }
    memcpy(lexicon->stream + start, token, length);
    lexicon->stream[end - 1] = WL_TOKEN_END;
    lexicon->counts[lexicon->size++] = 0;
    lexicon->starts[lexicon->size] = end;
    return (uint32_t)lexicon->size;
}

static int spells(const wl_lexicon *lexicon, uint32_t id, const uint8_t *token, int64_t length) {
    int64_t start = lexicon->starts[id];
    return lexicon->starts[id + 1] - start == length + 1 && !memcmp(lexicon->stream + start, token, length);
}

/* Works on BATCH bytes at a time: all their tokens' slots are fetched before the first is looked at. */
int64_t wl_lexicon_add(wl_lexicon *lexicon, const uint8_t *stream, int64_t size, const int64_t *weights,
                       uint32_t *ids, int64_t *line_ends) {
    struct {
        slot key;
        uint64_t home;
        int64_t start, length;
    } batch[BATCH / 2];
    int64_t total = 0, start = 0;
    for (int64_t first = 0; first <= size; first += BATCH) {
        int crowded = lexicon->size + BATCH / 2 > (int64_t)1 << (lexicon->bits - 1);
        if (crowded && resize(lexicon, lexicon->bits + 1)) return -1;
        slot *slots = lexicon->slots;
        int bits = lexicon->bits, found = 0;
        for (int64_t base = first; base < first + BATCH && base <= size; base += 64) {
            for (uint64_t ends = ends_in(stream + base, size - base); ends; ends &= ends - 1) {
                int64_t end = base + __builtin_ctzll(ends);
                if (end > start) {
                    slot key = key_of(stream + start, end - start, size - start);
                    batch[found].key = key, batch[found].home = home(key, bits);
                    batch[found].start = start, batch[found].length = end - start;
                    __builtin_prefetch(slots + batch[found++].home);
                }
                if (end < size && stream[end] == WL_LINE_END) *line_ends++ = total + found;
                start = end + 1;
            }
        }
        for (int i = 0; i < found; i++) {
            slot key = batch[i].key;
            const uint8_t *token = stream + batch[i].start;
            uint64_t at = batch[i].home;
            for (;; at = (at + 1) & (((uint64_t)1 << bits) - 1)) {
                if (!slots[at].number) {
                    if (!(key.number = append(lexicon, token, batch[i].length))) return -1;
                    slots[at] = key;
                    break;
                }
                if (slots[at].head == key.head && slots[at].tail == key.tail &&
                    (key.tail != HASHED || spells(lexicon, slots[at].number - 1, token, batch[i].length)))
                    break;
            }
            ids[total + i] = slots[at].number - 1;
        }
        int64_t *counts = lexicon->counts;
        for (; found--; total++) counts[ids[total]] += weights ? weights[total] : 1;
    }
    return total;
}

wl_lexicon *wl_lexicon_new(void) {
    wl_lexicon *lexicon = calloc(1, sizeof *lexicon);
    if (!lexicon || resize(lexicon, FIRST_BITS)) {
        wl_lexicon_free(lexicon);
        return NULL;
    }
    lexicon->starts[0] = 0;
    return lexicon;
}

void wl_lexicon_free(wl_lexicon *lexicon) {
    if (!lexicon) return;
    free(lexicon->counts), free(lexicon->starts), free(lexicon->stream), free(lexicon->slots);
    free(lexicon);
}

void wl_lexicon_clear(wl_lexicon *lexicon) {
    memset(lexicon->slots, 0, sizeof(slot) << lexicon->bits);
    lexicon->size = 0;
}

int wl_renumber(uint32_t *ids, int64_t count, const uint32_t *table, int64_t table_size) {
    for (int64_t i = 0; i < count; i++) {
        uint32_t id = ids[i];
        if (id >= table_size) return -1;
        ids[i] = table[id];
    }
    return 0;
}

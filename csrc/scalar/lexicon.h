#pragma once
#include <stdint.h>

/* Numbers and counts the distinct tokens of token streams (see split.h), in order of first sight. */
typedef struct {
    int64_t size;    /* distinct tokens */
    int64_t *counts; /* (size) */
    int64_t *starts; /* (size + 1) where each token lies in `stream` */
    uint8_t *stream; /* the distinct tokens, themselves a token stream */
    int64_t stream_room;
    struct wl_slot *slots; /* (2^bits) open addressing, at most half full */
    int bits;
} wl_lexicon;

wl_lexicon *wl_lexicon_new(void); /* NULL if memory ran out */
void wl_lexicon_free(wl_lexicon *lexicon);
void wl_lexicon_clear(wl_lexicon *lexicon);

/* Writes each token's id and, for each line end, the number of tokens before it.
   A token counts once or, given `weights`, by its weight. Both `ids` and `weights` have room for
   (size + 1) / 2 tokens. Returns the number of tokens, or -1 if memory or ids ran out. */
int64_t wl_lexicon_add(wl_lexicon *lexicon, const uint8_t *stream, int64_t size, const int64_t *weights,
                       uint32_t *ids, int64_t *line_ends);

/* Replaces each id by its entry in `table`. Returns -1 at an id that has none. */
int wl_renumber(uint32_t *ids, int64_t count, const uint32_t *table, int64_t table_size);

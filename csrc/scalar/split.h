#pragma once
#include <stdint.h>

/* A token stream is UTF-8 with two bytes that UTF-8 never holds, so a token may be any text.
   Either byte ends a token, and empty tokens do not count. */
enum { WL_LINE_END = 0xFE, WL_TOKEN_END = 0xFF };

/* A tokenizer is a table that gives each code point one of these roles. */
enum {
    WL_GAP,    /* lies between tokens */
    WL_LETTER, /* continues a token or starts one */
    WL_MARK,   /* continues a token; otherwise a gap */
    WL_JOINER, /* continues a token if a letter follows; otherwise a gap */
    WL_OPENER, /* always starts a token */
    WL_CODE_POINTS = 0x110000
};

/* Turns UTF-8 text into a token stream and returns its size. `stream` has room for 2 * size bytes. */
int64_t wl_split(const uint8_t *text, int64_t size, const uint8_t *roles, uint8_t *stream);

/* The last place at which the text can be cut without changing its tokens, or -1. */
int64_t wl_last_cut(const uint8_t *text, int64_t size, const uint8_t *roles);

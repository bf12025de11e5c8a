#pragma once
#include <stdint.h>

/* Hashes the character n-grams of `count` words as fastText does. Word i, in UTF-8 and between < and >, is
   text[bounds[i]:bounds[i + 1]], and its buckets go to out[starts[i]:starts[i + 1]]. Fills `starts`, and
   `out` unless it is NULL, so that a first call can measure it. `buckets` must not be 0. */
void wl_ngram_buckets(const uint8_t *text, const int64_t *bounds, int64_t count, int64_t shortest, int64_t longest,
                      uint32_t buckets, int64_t *starts, uint32_t *out);

#pragma once
#include <stdint.h>

enum { WL_MAX_FLOAT_CHARS = 16 }; /* a separator, then at most -1.23456789e-38 or -0.000123456789 */

/* Parses whole lines of "key number ... number", up to `max_rows`; blank lines are passed over. The last
   `dim` fields are the vector, and the rest is the key. `text` must end with \n or \r.
   Fills `rows` (max_rows x dim), and `keys` (max_rows x 3) with each key's start, end and line from 0.
   Returns the number of rows. `stop` gets the offset and the line where parsing stopped: short of both
   `size` and `max_rows`, that line is not a row. Numbers beyond float32 become infinite. */
int64_t wl_parse_rows(const uint8_t *text, int64_t size, int64_t dim, int64_t max_rows, float *rows,
                      int64_t *keys, int64_t *stop);

/* Writes each of `count` rows as its key, then `separator` before each number, then \n. `keys` holds the
   keys, each ended by \n; where a key is empty, the first separator is left out. Each finite number gets
   the fewest digits that surely read back to it. `out` needs keys_size + count * dim * WL_MAX_FLOAT_CHARS
   + 16 bytes. Returns the bytes written, or -1 if the keys run out or a number is not finite. */
int64_t wl_format_rows(const uint8_t *keys, int64_t keys_size, const float *rows, int64_t count, int64_t dim,
                       uint8_t separator, uint8_t *out);

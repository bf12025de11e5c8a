/* GloVe's unit of work: four words, with four cells of the co-occurrence matrix for each.
 *
 * Words fall into classes by id modulo a power of two. A tile's words share a class and so do its contexts, and it
 * names them by their place in the class. A count is kept as its level: a float with 6 bits of exponent and 10 of
 * fraction. Level 0 marks an empty cell. */
#pragma once
#include <stdint.h>

typedef struct {
    uint16_t words[4], contexts[16], levels[16];
} tile;

#pragma once
#include <stdint.h>

/* Builds the Huffman tree of `words` >= 2 leaves whose counts are in falling order.
 *
 * Inner nodes are numbered 0..words-2 by falling weight, so the root is 0. Leaf w is node words-1+w.
 * `weight`, `parent` and `branch` have 2*words-1 entries; the caller fills the leaves' weights.
 * `depth` has as many, and receives each node's distance from the root. */
void wl_huffman_tree(int64_t words, double *weight, uint32_t *parent, uint8_t *branch, int64_t *depth);

/* Writes each leaf's inner nodes, root first, to rows[starts[w]..starts[w+1]), and the branches taken. */
void wl_huffman_paths(int64_t words, const uint32_t *parent, const uint8_t *branch, const int64_t *starts,
                      uint32_t *rows, uint8_t *labels);

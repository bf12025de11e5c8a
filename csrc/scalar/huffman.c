#include "huffman.h"

void wl_huffman_tree(int64_t words, double *weight, uint32_t *parent, uint8_t *branch, int64_t *depth) {
    /* Leaves and finished inner nodes are each sorted, so the lightest node is at the end of one run. */
    int64_t first_leaf = words - 1, leaf = 2 * words - 2, inner = words - 2;
    for (int64_t node = words - 2; node >= 0; node--) {
        weight[node] = 0;
        for (uint8_t side = 0; side < 2; side++) {
            int take_leaf = leaf >= first_leaf && (inner == node || weight[leaf] <= weight[inner]);
            int64_t child = take_leaf ? leaf-- : inner--;
            weight[node] += weight[child];
            parent[child] = (uint32_t)node;
            branch[child] = side;
        }
    }
    depth[0] = 0;
    for (int64_t node = 1; node < 2 * words - 1; node++) depth[node] = depth[parent[node]] + 1;
}

void wl_huffman_paths(int64_t words, const uint32_t *parent, const uint8_t *branch, const int64_t *starts,
                      uint32_t *rows, uint8_t *labels) {
    for (int64_t word = 0; word < words; word++) {
        int64_t node = words - 1 + word;
        for (int64_t at = starts[word + 1] - 1; at >= starts[word]; at--) {
            labels[at] = branch[node];
            node = rows[at] = parent[node];
        }
    }
}

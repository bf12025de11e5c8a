/* Walker's alias method, built as in Vose (1991): a draw from any distribution costs one table read. */
#include "alias.h"

#include "random.h"

void wl_alias_build(double *probability, uint32_t size, uint32_t *stack, uint32_t *table) {
    uint32_t light = 0, heavy = size; /* two stacks that grow towards each other */
    for (uint64_t i = 0; i < size; i++) {
        probability[i] *= size;
        stack[probability[i] < 1 ? light++ : --heavy] = (uint32_t)i;
        table[2 * i] = UINT32_MAX;
        table[2 * i + 1] = (uint32_t)i;
    }
    while (light > 0 && heavy < size) {
        uint64_t slot = stack[--light];
        uint32_t donor = stack[heavy];
        table[2 * slot] = probability[slot] > 0 ? (uint32_t)(probability[slot] * 4294967296.0) : 0;
        table[2 * slot + 1] = donor;
        probability[donor] -= 1 - probability[slot];
        if (probability[donor] < 1) {
            heavy++;
            stack[light++] = donor;
        }
    }
}

void wl_alias_draw(const uint32_t *table, uint32_t size, uint64_t seed, uint32_t *out, int64_t count) {
    for (int64_t i = 0; i < count; i++) out[i] = random_alias(&seed, table, size);
}

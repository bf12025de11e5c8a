/* The logistic loss, which negative sampling and hierarchical softmax share.
 *
 * A cell with score s stands for `total` binary decisions, of which `positive` have the answer yes:
 *     loss = total * log(1 + e^s) - positive * s,    -d loss / d s = positive - total * sigmoid(s). */
#pragma once
#include "lanes.h"

/* e^-x for x in [0, 30], to a relative 5e-6. */
INLINE vec exp_negative(vec x) {
    const float round = 12582912.0f; /* adding 1.5 * 2^23 leaves the nearest integer in the low bits */
    vec power = x * -1.44269504f, rounded = power + round, f = power - (rounded - round);
    vec p = 1.0f + f * (0.69312420f + f * (0.24022348f + f * (0.05590643f + f * 0.00967101f)));
    return (vec)((uvec)p + ((uvec)rounded << 23));
}

/* -log(1 - u) for u in [0, 1/2], to 5e-6. */
INLINE vec log_complement(vec u) {
    vec high = 0.40421879f + u * (-0.31305033f + u * 0.84794486f);
    return u * (0.99999341f + u * (0.50090500f + u * (0.31351826f + u * high)));
}

/* Replaces one vector of scores by `lr` times their descent directions, and returns their losses. */
INLINE vec logistic(float *scores, vec yes, vec all, float lr) {
    vec s = load(scores);
    ivec above = s > 0;
    vec size = (vec)((ivec)s & INT32_MAX), e = exp_negative(choose(size < 30, size, splat(30)));
    vec lesser = e / (1.0f + e); /* sigmoid(-|s|) */
    vec slope = (vec)(above & (ivec)all) - yes;
    store(scores, lr * (all * (vec)((ivec)lesser ^ (~above & INT32_MIN)) - slope));
    return all * log_complement(lesser) + slope * s; /* a NaN score reaches the loss through the last term */
}

/* The same for a list of cells, with the loss summed. Cells up to the next multiple of LANES must have zero weights. */
static inline float logistic_loss(float *scores, const float *positive, const float *total, int cells, float lr) {
    vec loss = {0};
    for (int c = 0; c < cells; c += LANES) loss += logistic(scores + c, load(positive + c), load(total + c), lr);
    return sum_lanes(loss);
}

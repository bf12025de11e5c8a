/* loss = sum over the noise words n of max(0, margin - s[word] + s[n]) */
#include "wordlab_objective.h"

static inline float example_loss(wl_example e, const float *state) {
    float margin = state[0], bar = e.own.scores[0] - margin; /* a noise word above the bar is a violation */
    wl_four losses = {0}, violations = {0};
    for (int n = 0; n < e.noise.count; n += 4) {
        wl_four excess = wl_scores(e.noise, n, bar) - bar, violated = wl_positive(excess);
        losses += violated * excess;
        violations += violated;
        wl_add_gradient(e.noise, n, violated);
    }
    e.own.gradient[0] -= wl_sum(violations);
    return wl_sum(losses);
}

WL_LOSS(tile_loss, example_loss)

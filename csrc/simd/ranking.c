/* Few candidates beat the best so far. So a loop without branches, which the compiler vectorises, looks
   for one in a whole block, then in each short run, and only a run that has one is walked in order. */
#include "ranking.h"

enum { RUN = 32 };

static inline int is_worse(float score, int64_t id, float other_score, int64_t other_id) {
    return score < other_score || (score == other_score && id > other_id);
}

static void replace_worst(float *scores, int64_t *ids, int64_t k, float score, int64_t id) {
    int64_t at = 0;
    for (int64_t child = 1; child < k; at = child, child = 2 * at + 1) {
        if (child + 1 < k && is_worse(scores[child + 1], ids[child + 1], scores[child], ids[child])) child++;
        if (!is_worse(scores[child], ids[child], score, id)) break;
        scores[at] = scores[child];
        ids[at] = ids[child];
    }
    scores[at] = score;
    ids[at] = id;
}

static inline int any_above(const float *values, int64_t n, float bar) {
    int found = 0;
    for (int64_t j = 0; j < n; j++) found |= values[j] > bar;
    return found;
}

void wl_keep_best(const float *cosines, int64_t rows, int64_t width, int64_t first, int64_t k, float *scores,
                  int64_t *ids) {
    for (int64_t row = 0; row < rows; row++, cosines += width, scores += k, ids += k) {
        if (!any_above(cosines, width, scores[0])) continue;
        for (int64_t start = 0; start < width; start += RUN) {
            int64_t stop = start + RUN < width ? start + RUN : width;
            if (!any_above(cosines + start, stop - start, scores[0])) continue;
            for (int64_t j = start; j < stop; j++)
                if (cosines[j] > scores[0]) replace_worst(scores, ids, k, cosines[j], first + j);
        }
    }
}

/* 3CosMul is b'c' / (a' + epsilon), with x' = (1 + x) / 2. */
static inline float numerator(float b, float c) { return (1 + b) * (1 + c); }
static inline float divisor(float a, float epsilon) { return 2 * (1 + a) + 4 * epsilon; }

static inline int any_better(const float *a, const float *b, const float *c, int64_t start, int64_t stop,
                             float epsilon, const float *best) {
    float add = best[0], mul = best[1];
    int found = 0;
    for (int64_t j = start; j < stop; j++)
        found |= (b[j] + c[j] - a[j] > add) | (numerator(b[j], c[j]) > mul * divisor(a[j], epsilon));
    return found;
}

void wl_best_answers(const float *cosines, int64_t width, int64_t first, const int32_t *row_of,
                     const int32_t *questions, int64_t count, float epsilon, float *scores, int64_t *ids) {
    for (const int32_t *asked = questions; count > 0; count--, asked += 3, scores += 2, ids += 2) {
        const float *a = cosines + asked[0] * width, *b = cosines + asked[1] * width,
                    *c = cosines + asked[2] * width;
        if (!any_better(a, b, c, 0, width, epsilon, scores)) continue;
        for (int64_t start = 0; start < width; start += RUN) {
            int64_t stop = start + RUN < width ? start + RUN : width;
            if (!any_better(a, b, c, start, stop, epsilon, scores)) continue;
            for (int64_t j = start; j < stop; j++) {
                if (row_of[j] == asked[0] || row_of[j] == asked[1] || row_of[j] == asked[2]) continue;
                float add = b[j] + c[j] - a[j], mul = numerator(b[j], c[j]) / divisor(a[j], epsilon);
                if (add > scores[0]) scores[0] = add, ids[0] = first + j;
                if (mul > scores[1]) scores[1] = mul, ids[1] = first + j;
            }
        }
    }
}

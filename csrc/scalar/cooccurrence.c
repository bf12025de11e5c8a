/* Counts a co-occurrence matrix a row at a time: every window around one word is added into one dense row.
 * That row stays in the cache and comes out finished, so there is nothing to hash, sort or merge. */
#include "cooccurrence.h"

#define BREAK UINT32_MAX
#define AHEAD 12 /* windows; each is at a random place in the text */

void wl_index_lines(wl_index *index, const uint32_t *ids, const int64_t *offsets, int64_t lines) {
    wl_index x = *index;
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = offsets[line], stop = offsets[line + 1]; i < stop; i++) {
            uint32_t word = ids[i];
            if (word >= x.words || x.ends[word] == x.starts[word + 1]) continue;
            int64_t *place = x.positions + x.ends[word]++;
            __builtin_prefetch(place + 8, 1);
            *place = x.length;
            x.text[x.length++] = word;
        }
        if (x.text[x.length - 1] != BREAK) x.text[x.length++] = BREAK;
    }
    index->length = x.length;
}

/* Adds one side of a window. With `met`, also lists each column that was still zero, and returns their number. */
static inline int64_t add_side(const uint32_t *at, int direction, int reach, const double *weights, double *sums,
                               uint32_t *met, int64_t found) {
    for (int d = 0; d < reach; d++) {
        uint32_t column = *(at += direction);
        if (column == BREAK) break;
        double sum = sums[column];
        if (met) met[found] = column, found += !(sum > 0);
        sums[column] = sum + weights[d];
    }
    return found;
}

static inline __attribute__((always_inline)) int64_t add_windows(const wl_index *index, uint32_t row,
                                                                 const double *weights, int left, int right,
                                                                 double *sums, uint32_t *met) {
    const uint32_t *text = index->text;
    const int64_t *positions = index->positions;
    int64_t found = 0, last = index->starts[index->words] - 1;
    for (int64_t i = index->starts[row], stop = index->ends[row]; i < stop; i++) {
        uintptr_t soon = (uintptr_t)text + 4 * (uintptr_t)positions[i + AHEAD < last ? i + AHEAD : last];
        __builtin_prefetch((void *)(soon - 4 * left));
        __builtin_prefetch((void *)soon);
        __builtin_prefetch((void *)(soon + 4 * right));
        found = add_side(text + positions[i], -1, left, weights, sums, met, found);
        found = add_side(text + positions[i], 1, right, weights, sums, met, found);
    }
    return found;
}

/* Sorts distinct columns in place, through a bitmap and a summary of it that skips the empty stretches. */
static void sort_columns(uint32_t *met, int64_t found, uint64_t *marks, uint32_t words) {
    uint32_t stretches = words / 4096 + 1;
    uint64_t *summary = marks + 64 * stretches;
    for (int64_t i = 0; i < found; i++) {
        marks[met[i] >> 6] |= UINT64_C(1) << (met[i] & 63);
        summary[met[i] >> 12] |= UINT64_C(1) << (met[i] >> 6 & 63);
    }
    for (uint32_t s = 0; s < stretches; summary[s++] = 0)
        for (uint64_t used = summary[s]; used; used &= used - 1) {
            uint32_t m = 64 * s + __builtin_ctzll(used);
            for (uint64_t bits = marks[m]; bits; bits &= bits - 1) *met++ = 64 * m + __builtin_ctzll(bits);
            marks[m] = 0;
        }
}

void wl_count_rows(const wl_index *index, uint32_t first, uint32_t stop, const double *weights, int left, int right,
                   double *sums, uint64_t *marks, uint32_t *met, int32_t *columns, float *values, int64_t *sizes) {
    for (uint32_t row = first; row < stop; row++) {
        int64_t found = 0;
        if ((index->ends[row] - index->starts[row]) * (left + right) >= index->words / 2) {
            /* For a frequent word, reading the whole row costs less than keeping a list. */
            add_windows(index, row, weights, left, right, sums, 0);
            for (uint32_t column = 0; column < index->words; column++) met[found] = column, found += sums[column] > 0;
        } else {
            found = add_windows(index, row, weights, left, right, sums, met);
            sort_columns(met, found, marks, index->words);
        }
        for (int64_t i = 0; i < found; i++) {
            *columns++ = (int32_t)met[i];
            *values++ = (float)sums[met[i]];
            sums[met[i]] = 0;
        }
        *sizes++ = found;
    }
}

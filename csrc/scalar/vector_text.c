/* Decimal text to float32 and back, through float64, whose 29 spare bits absorb the rounding of a few
   multiplications. Unlike strtof and printf, this does not depend on the locale. */
#include "vector_text.h"

#include <math.h>
#include <string.h>

static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                              1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline double times_ten_to(double x, int64_t power) {
    for (; power > 22 && x < 1e300; power -= 22) x *= 1e22;
    for (; power < -22 && x > 0; power += 22) x /= 1e22;
    if (power > 22 || power < -22) return x; /* far outside float32 already */
    return power < 0 ? x / TENS[-power] : x * TENS[power];
}

static inline int is_blank(uint8_t c) { return c == ' ' || c == '\t'; }
static inline int is_end(uint8_t c) { return c == '\n' || c == '\r'; }
static inline int is_digit(uint8_t c) { return (uint8_t)(c - '0') < 10; }

static inline const uint8_t *skip_blanks(const uint8_t *p) {
    while (is_blank(*p)) p++;
    return p;
}

/* The end of the number that fills the field at `p`, or NULL. */
static inline const uint8_t *parse_number(const uint8_t *p, float *value) {
    static const double SIGNS[] = {1, -1}; /* signs are random, and would defeat a branch */
    const uint64_t full = 1000000000000000000u;
    double sign = SIGNS[*p == '-'];
    p += (*p == '-') | (*p == '+');
    if (!is_digit(*p) && !(*p == '.' && is_digit(p[1]))) return NULL;
    uint64_t digits = 0;
    int64_t power = 0;
    for (; is_digit(*p); p++)
        if (digits < full) digits = 10 * digits + (*p - '0');
        else power++;
    if (*p == '.')
        for (p++; is_digit(*p); p++)
            if (digits < full) digits = 10 * digits + (*p - '0'), power--;
    if ((*p | 32) == 'e') {
        int64_t exponent = 0, direction = *++p == '-' ? -1 : 1;
        p += *p == '-' || *p == '+';
        if (!is_digit(*p)) return NULL;
        for (; is_digit(*p); p++)
            if (exponent < 1000000000000) exponent = 10 * exponent + (*p - '0');
        power += direction * exponent;
    }
    *value = (float)(sign * (digits ? times_ten_to((double)digits, power) : 0));
    return is_blank(*p) || is_end(*p) ? p : NULL;
}

/* The line's end, if exactly `dim` numbers stand between it and `p`; otherwise NULL. */
static const uint8_t *parse_vector(const uint8_t *p, int64_t dim, float *row) {
    for (int64_t j = 0; j < dim; j++)
        if (!(p = parse_number(skip_blanks(p), row + j))) return NULL;
    p = skip_blanks(p);
    return is_end(*p) ? p : NULL;
}

/* Where the key ends if the line's last `dim` fields are its vector, or NULL. */
static const uint8_t *find_key_end(const uint8_t *line, int64_t dim) {
    const uint8_t *p = line;
    while (!is_end(*p)) p++;
    for (; dim > 0; dim--) {
        while (p > line && is_blank(p[-1])) p--;
        while (p > line && !is_blank(p[-1])) p--;
    }
    if (p == line) return NULL;
    while (p > line && is_blank(p[-1])) p--;
    /* "apollo 11" is a key, but a key that ends like "word 0.25" is a row with too many numbers. */
    const uint8_t *field = p;
    while (field > line && !is_blank(field[-1])) field--;
    float value;
    if (field > skip_blanks(line) && parse_number(field, &value))
        for (; field < p; field++)
            if (!is_digit(*field)) return NULL;
    return p;
}

int64_t wl_parse_rows(const uint8_t *text, int64_t size, int64_t dim, int64_t max_rows, float *rows,
                      int64_t *keys, int64_t *stop) {
    const uint8_t *line = text, *end = text + size;
    int64_t count = 0, number = 0;
    for (; line < end && count < max_rows; number++) {
        const uint8_t *key = skip_blanks(line), *key_end = key, *line_end = key;
        if (!is_end(*key)) {
            while (!is_blank(*key_end) && !is_end(*key_end)) key_end++;
            if (!(line_end = parse_vector(key_end, dim, rows))) {
                if (!(key_end = find_key_end(line, dim)) || !(line_end = parse_vector(key_end, dim, rows))) break;
                if (key_end < key) key = key_end; /* an empty key */
            }
            keys[0] = key - text, keys[1] = key_end - text, keys[2] = number;
            count++, keys += 3, rows += dim;
        }
        line = line_end + 1 + (*line_end == '\r' && line_end + 1 < end && line_end[1] == '\n');
    }
    stop[0] = line - text, stop[1] = number;
    return count;
}

static inline double from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The shortest digits * 10^power that lies safely within half a step of the positive float `bits`. */
static inline uint64_t shortest(uint32_t bits, int *power) {
    double x = from_bits(bits), below = from_bits(bits - 1);
    double above = bits == 0x7f7fffff ? 2 * x - below : from_bits(bits + 1);
    uint64_t wide;
    memcpy(&wide, &x, sizeof wide);
    *power = ((((int)(wide >> 52) - 1023) * 1233) >> 12) - 9; /* 1233 / 4096 is log10(2): 10 or 11 digits */
    double scale = times_ten_to(0.5, -*power);
    uint64_t low = (uint64_t)(int64_t)((x + below) * scale + 0.001) + 1;
    uint64_t high = (uint64_t)(int64_t)((x + above) * scale - 0.001);
    int dropped = 0;
    for (; (low + 9) / 10 <= high / 10; dropped++) low = (low + 9) / 10, high /= 10;
    *power += dropped;
    uint64_t nearest = (uint64_t)(int64_t)(2 * x * scale / TENS[dropped] + 0.5);
    return nearest < low ? low : nearest > high ? high : nearest;
}

/* May scribble on up to 16 bytes after the number: copies of a fixed size need no loop. */
static inline uint8_t *format_number(uint32_t bits, uint8_t *out) {
    *out = '-';
    out += bits >> 31;
    bits &= 0x7fffffff;
    if (!bits) return (uint8_t *)memcpy(out, "0.0", 3) + 3;
    int power, length = 1;
    uint32_t digits = (uint32_t)shortest(bits, &power); /* nine always suffice */
    uint8_t padded[32] = {0};
    for (uint32_t ten = 10; ten <= 100000000; ten *= 10) length += digits >= ten;
    uint32_t upper = digits / 10000, lower = digits % 10000;
    for (int j = 4; j >= 0; j--, upper /= 10) padded[j] = '0' + upper % 10;
    for (int j = 8; j >= 5; j--, lower /= 10) padded[j] = '0' + lower % 10;
    const uint8_t *first = padded + 9 - length;
    int point = length + power; /* digits before the decimal point */
    if (point > -4 && point <= 0) {
        memcpy(out, "0.000", 5);
        return (uint8_t *)memcpy(out + 2 - point, first, 9) + length;
    }
    if (point > 0 && point < 10) {
        memcpy(out, first, 9);
        if (power >= 0) {
            memset(out + length, '0', 9);
            return (uint8_t *)memcpy(out + point, ".0", 2) + 2;
        }
        out[point] = '.';
        memcpy(out + point + 1, first + point, 9);
        return out + length + 1;
    }
    out[0] = first[0], out[1] = '.';
    memcpy(out + 2, first + 1, 8);
    out += length + (length > 1);
    int exponent = point > 0 ? point - 1 : 1 - point;
    out[0] = 'e', out[1] = point > 0 ? '+' : '-', out[2] = '0' + exponent / 10, out[3] = '0' + exponent % 10;
    return out + 4;
}

int64_t wl_format_rows(const uint8_t *keys, int64_t keys_size, const float *rows, int64_t count, int64_t dim,
                       uint8_t separator, uint8_t *out) {
    const uint8_t *start = out, *keys_end = keys + keys_size;
    for (; count > 0; count--) {
        const uint8_t *key_end = memchr(keys, '\n', keys_end - keys), *line = out;
        if (!key_end) return -1;
        out = (uint8_t *)memcpy(out, keys, key_end - keys) + (key_end - keys);
        keys = key_end + 1;
        for (int64_t j = 0; j < dim; j++) {
            uint32_t bits;
            memcpy(&bits, rows++, sizeof bits);
            if ((bits & 0x7fffffff) >= 0x7f800000) return -1;
            if (out > line) *out++ = separator;
            out = format_number(bits, out);
        }
        *out++ = '\n';
    }
    return out - start;
}

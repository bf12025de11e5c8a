#include "split.h"

/* The role and width of the character at `text`. Stays in bounds on bytes that are not UTF-8. */
static inline int role_at(const uint8_t *text, int64_t left, const uint8_t *roles, int *width) {
    uint32_t lead = text[0];
    *width = 1;
    if (lead < 0x80) return roles[lead];
    int bytes = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || bytes > left) return WL_GAP;
    uint32_t point = lead & (0x7F >> bytes);
    for (int i = 1; i < bytes; i++) point = point << 6 | (text[i] & 0x3F);
    *width = bytes;
    return point < WL_CODE_POINTS ? roles[point] : WL_GAP;
}

int64_t wl_split(const uint8_t *text, int64_t size, const uint8_t *roles, uint8_t *stream) {
    uint8_t direct[256] = {0}; /* what a byte becomes; 0 where that depends on its neighbours */
    for (int byte = 0; byte < 0x80; byte++)
        direct[byte] = roles[byte] == WL_LETTER ? byte : roles[byte] == WL_GAP ? WL_TOKEN_END : 0;
    direct['\n'] = WL_LINE_END;

    const uint8_t *end = text + size;
    uint8_t *out = stream;
    while (text < end) {
        int run = 0, width, next_width;
        if (end - text >= 16) {
#pragma GCC unroll 16
            for (; run < 16; run++) {
                uint8_t byte = direct[text[run]];
                if (!byte) break;
                out[run] = byte;
            }
        } else if (direct[*text]) {
            out[run++] = direct[*text];
        }
        text += run, out += run;
        if (run) continue;

        int role = role_at(text, end - text, roles, &width);
        const uint8_t *next = text + width;
        if (role == WL_MARK || role == WL_JOINER) {
            int continues = out > stream && out[-1] < WL_LINE_END;
            if (role == WL_JOINER)
                continues &= next < end && role_at(next, end - next, roles, &next_width) == WL_LETTER;
            role = continues ? WL_LETTER : WL_GAP;
        }
        if (role != WL_LETTER) *out++ = WL_TOKEN_END;
        if (role != WL_GAP)
            while (text < next) *out++ = *text++;
        text = next;
    }
    return out - stream;
}

int64_t wl_last_cut(const uint8_t *text, int64_t size, const uint8_t *roles) {
    for (int64_t at = size - 1; at >= 0; at--) {
        if ((text[at] & 0xC0) == 0x80) continue; /* inside a character */
        int width, role = role_at(text + at, size - at, roles, &width);
        if (role == WL_GAP || role == WL_OPENER) return at;
    }
    return -1;
}

/* code_points.h: characters as numbers, and their escapes, for patterns and JSON. */
#pragma once
#include "functions/buffer.h"
#include "functions/strings/utf8.h"

enum { CE_LAST_ASCII = 0x7F, CE_LAST_BMP = 0xFFFF, CE_LAST_CODE_POINT = 0x10FFFF, CE_NO_CODE_POINT = 0x110000 };

CE_INLINE bool ce_is_surrogate(uint32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

/* Moves past the first character of a text that is not empty. CE_NO_CODE_POINT if it is invalid. */
CE_INLINE uint32_t ce_take_code_point(ce_text *text) {
    const int32_t code = ce_decode_char(text);
    return code == CE_INVALID_CHAR ? CE_NO_CODE_POINT : (uint32_t)code;
}

/* The text's highest code point, but at least CE_LAST_ASCII. CE_NO_CODE_POINT if any is invalid. */
CE_INLINE uint32_t ce_highest_code_point(ce_text text) {
    uint32_t highest = CE_LAST_ASCII;
    if (ce_text_is_ascii(text)) return highest;
    while (text.at < text.end) {
        const uint32_t code = ce_take_code_point(&text);
        highest = CE_MAX(highest, code);
    }
    return highest;
}

CE_INLINE void ce_put_code_point(ce_buffer *out, uint32_t code) {
    if (ce_buffer_reserve(out, CE_MAX_CHAR_BYTES)) out->at = ce_encode_char(out->at, (int32_t)code);
}

/* Moves past exactly `digits` hexadecimal digits, at most 6. CE_NO_CODE_POINT if there are fewer. */
CE_INLINE uint32_t ce_take_hex(ce_text *text, size_t digits) {
    if (ce_text_size(*text) < digits) return CE_NO_CODE_POINT;
    uint32_t value = 0;
    for (; digits > 0; digits--, text->at++) {
        const uint8_t digit = *text->at - '0', letter = (*text->at | 0x20) - 'a';
        if (digit > 9 && letter > 5) return CE_NO_CODE_POINT;
        value = value << 4 | (digit <= 9 ? digit : letter + 10U);
    }
    return value;
}

/* Moves past the digits of a \u escape, and past a second escape that completes a surrogate pair. CE_NO_CODE_POINT if
 * they make no character. */
CE_INLINE uint32_t ce_take_unicode_escape(ce_text *text) {
    const uint32_t high = ce_take_hex(text, 4);
    if (!ce_is_surrogate(high)) return high;
    if (high >= 0xDC00 || ce_text_size(*text) < 2 || memcmp(text->at, "\\u", 2) != 0) return CE_NO_CODE_POINT;
    text->at += 2;
    const uint32_t low = ce_take_hex(text, 4);
    return low >= 0xDC00 && low <= 0xDFFF ? 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00) : CE_NO_CODE_POINT;
}

/* utf8.h: the characters of a text.
 *
 * Spark has two views of them. To measure and cut, UTF8String goes by each character's first byte, and any bytes will
 * do. Everything else decodes the text, and what becomes of invalid UTF-8 there is mostly up to Java. */
#pragma once
#include "functions/text.h"

#define CE_HIGH_BITS UINT64_C(0x8080808080808080)
enum { CE_MAX_CHAR_BYTES = 4, CE_INVALID_CHAR = -1, CE_REPLACEMENT_CHAR = 0xFFFD };

CE_INLINE bool ce_text_is_ascii(ce_text text) {
    uint64_t bits = 0;
    for (; ce_text_size(text) > 8; text.at += 8) bits |= ce_load64(text.at);
    const unsigned half_shift = 4 * (unsigned)ce_text_size(text);
    bits |= ce_load64(text.at) & (((UINT64_C(1) << half_shift) << half_shift) - 1);
    return !(bits & CE_HIGH_BITS);
}

/* Takes one character, by its first byte, off a text that is not empty. The last may be cut short. */
CE_INLINE ce_text ce_take_char(ce_text *text) {
    const uint8_t *first = text->at;
    text->at += CE_MIN(ce_char_bytes(*first), ce_text_size(*text));
    return (ce_text){first, text->at};
}

/* Takes up to `limit` such characters, and returns how many. */
CE_INLINE int64_t ce_skip_chars(ce_text *text, int64_t limit) {
    int64_t count = 0;
    while (count < limit && text->at < text->end) {
        const size_t size = ce_text_size(*text);
        const bool ascii = !(ce_load64(text->at) & CE_HIGH_BITS);
        const size_t chars = ascii ? CE_MIN(CE_MIN(size, 8U), (size_t)(limit - count)) : 1;
        text->at += ascii ? chars : CE_MIN(ce_char_bytes(*text->at), size);
        count += (int64_t)chars;
    }
    return count;
}

CE_INLINE int64_t ce_count_chars(ce_text text) {
    return ce_text_is_ascii(text) ? (int64_t)ce_text_size(text) : ce_skip_chars(&text, INT64_MAX);
}

/* Takes a code point off a text that is not empty; or, for CE_INVALID_CHAR, the longest start of one, or a byte. */
CE_INLINE int32_t ce_decode_char(ce_text *text) {
    const uint8_t first = *text->at++;
    const unsigned size = ce_char_bytes(first);
    if (size == 1) return first < 0x80 ? first : CE_INVALID_CHAR;
    /* The second byte's range rules out overlong forms, surrogates and whatever lies past Unicode. */
    uint8_t least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    uint8_t most = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    int32_t code = first & (0x7F >> size);
    for (unsigned i = 1; i < size; i++, least = 0x80, most = 0xBF) {
        if (text->at == text->end || *text->at < least || *text->at > most) return CE_INVALID_CHAR;
        code = code << 6 | (*text->at++ & 0x3F);
    }
    return code;
}

/* Returns the end of what it wrote. */
CE_INLINE uint8_t *ce_encode_char(uint8_t *at, int32_t code) {
    const int followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *at++ = (uint8_t)(followers ? 0xFF80 >> followers | code >> 6 * followers : code);
    for (int i = followers - 1; i >= 0; i--) *at++ = (uint8_t)(0x80 | (code >> 6 * i & 0x3F));
    return at;
}

CE_INLINE bool ce_text_is_valid(ce_text text) {
    if (ce_text_is_ascii(text)) return true;
    while (text.at < text.end) {
        if (ce_decode_char(&text) == CE_INVALID_CHAR) return false;
    }
    return true;
}

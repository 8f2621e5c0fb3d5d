/* radix.h: digits in bases up to 36. */
#pragma once
#include "functions/text.h"

enum { CE_MAX_RADIX = 36, CE_HEX_BLOCK_BYTES = 16 };

/* CE_MAX_RADIX for a byte that is no digit in any base. */
CE_INLINE unsigned ce_digit_value(uint8_t byte) {
    const uint8_t number = (uint8_t)(byte - '0'), letter = (uint8_t)((byte | ('a' - 'A')) - 'a');
    return number < 10 ? number : letter < 26 ? letter + 10U : CE_MAX_RADIX;
}

/* `ten` is 'A' or 'a'. */
CE_INLINE uint8_t ce_digit_of(uint8_t value, char ten) { return (uint8_t)(value + (value < 10 ? '0' : ten - 10)); }

/* Writes up to 64 digits, and returns their end. */
CE_INLINE uint8_t *ce_put_radix(uint8_t *at, uint64_t value, unsigned radix, char ten) {
    uint8_t digits[64];
    size_t first = sizeof digits;
    do digits[--first] = ce_digit_of((uint8_t)(value % radix), ten);
    while (value /= radix);
    return mempcpy(at, digits + first, sizeof digits - first);
}

/* Two digits for each byte. Reads and writes whole blocks, which the compiler vectorises. */
CE_INLINE uint8_t *ce_put_hex(uint8_t *at, ce_text bytes, char ten) {
    for (size_t done = 0; done < ce_text_size(bytes); done += CE_HEX_BLOCK_BYTES) {
        uint8_t from[CE_HEX_BLOCK_BYTES], to[2 * CE_HEX_BLOCK_BYTES];
        memcpy(from, bytes.at + done, sizeof from);
#pragma GCC unroll 1
        for (size_t i = 0; i < sizeof from; i++) {
            to[2 * i] = ce_digit_of(from[i] >> 4, ten);
            to[2 * i + 1] = ce_digit_of(from[i] & 15, ten);
        }
        memcpy(at + 2 * done, to, sizeof to);
    }
    return at + 2 * ce_text_size(bytes);
}

/* big_integer.h: 128-bit integers as java.math.BigInteger's bytes: big-endian two's complement, as few as will do. */
#pragma once
#include "base/bits.h"

/* Returns how many of the 16 bytes it takes. The rest become zero. */
CE_INLINE uint32_t ce_big_integer_write(ce_int128 value, uint8_t *bytes) {
    const ce_uint128 magnitude = (ce_uint128)(value < 0 ? ~value : value);
    const uint64_t high = (uint64_t)(magnitude >> 64);
    const uint32_t size = (high ? 64 + ce_bit_width(high) : ce_bit_width((uint64_t)magnitude)) / 8 + 1;
    const ce_uint128 aligned = (ce_uint128)value << (8 * (16 - size));
    ce_store64(bytes, __builtin_bswap64((uint64_t)(aligned >> 64)));
    ce_store64(bytes + 8, __builtin_bswap64((uint64_t)aligned));
    return size;
}

/* `size` is 1 to 16. Reads 16 bytes whatever it is. */
CE_INLINE ce_int128 ce_big_integer_read(const uint8_t *bytes, size_t size) {
    const ce_uint128 high = __builtin_bswap64(ce_load64(bytes));
    return (ce_int128)(high << 64 | __builtin_bswap64(ce_load64(bytes + 8))) >> (8 * (16 - size));
}

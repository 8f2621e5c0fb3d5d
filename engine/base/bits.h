/* bits.h: bitmaps, unaligned access and small arithmetic. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For generic bodies whose width or operator arguments are constants at each call. */
#define CE_INLINE static inline __attribute__((always_inline))
#define CE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CE_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CE_KIB ((size_t)1 << 10)
#define CE_MIB ((size_t)1 << 20)

__extension__ typedef __int128 ce_int128;
__extension__ typedef unsigned __int128 ce_uint128;

CE_INLINE size_t ce_words(size_t bits) { return (bits + 63) / 64; }
CE_INLINE bool ce_bit(const uint64_t *bits, size_t i) { return (bits[i / 64] >> (i % 64)) & 1; }
CE_INLINE void ce_bit_set(uint64_t *bits, size_t i) { bits[i / 64] |= UINT64_C(1) << (i % 64); }
CE_INLINE void ce_bit_clear(uint64_t *bits, size_t i) { bits[i / 64] &= ~(UINT64_C(1) << (i % 64)); }
/* A missing validity bitmap means no nulls. */
CE_INLINE bool ce_valid(const uint64_t *validity, size_t i) { return !validity || ce_bit(validity, i); }

/* The number of bits that hold `value`: 0 for 0. */
CE_INLINE unsigned ce_bit_width(uint64_t value) { return value ? 64 - (unsigned)__builtin_clzll(value) : 0; }
CE_INLINE size_t ce_round_up(size_t value, size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}
CE_INLINE size_t ce_next_power_of_two(size_t value) { return value <= 1 ? 1 : (size_t)1 << ce_bit_width(value - 1); }

CE_INLINE uint16_t ce_load16(const void *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
CE_INLINE uint32_t ce_load32(const void *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
CE_INLINE uint64_t ce_load64(const void *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
CE_INLINE void ce_store32(void *at, uint32_t value) { memcpy(at, &value, sizeof value); }
CE_INLINE void ce_store64(void *at, uint64_t value) { memcpy(at, &value, sizeof value); }

/* Bits past `count` in a bitmap's last word are unspecified, here and everywhere. */
size_t ce_bits_count(const uint64_t *bits, size_t count);
/* Copies `count` bits to position `at`, keeping the bits before it. A NULL source is all ones. */
void ce_bits_append(uint64_t *bits, size_t at, const uint64_t *source, size_t count);
/* Bit i becomes flags[i], which must be 0 or 1. Reads flags up to a multiple of 64. */
void ce_bits_from_flags(const uint8_t *flags, size_t count, uint64_t *bits);
/* Lists the positions of set bits and returns how many. Writes up to 8 entries past them. */
size_t ce_bits_to_selection(const uint64_t *bits, size_t count, uint16_t *selection);

/* memcpy for short strings, which may read and write up to 32 bytes past their end. */
CE_INLINE void ce_copy_padded(uint8_t *to, const uint8_t *from, size_t bytes) {
    memcpy(to, from, 32);
    if (bytes > 32) memcpy(to + 32, from + 32, bytes - 32);
}

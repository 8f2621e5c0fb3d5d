/* murmur3.h: Spark's Murmur3_x86_32, which differs from the published one in how it mixes a string's last bytes. */
#pragma once
#include "base/bits.h"

CE_INLINE uint32_t ce_murmur3_mix(uint32_t hash, uint32_t word) {
    word *= 0xCC9E2D51U;
    hash ^= (word << 15 | word >> 17) * 0x1B873593U;
    return (hash << 13 | hash >> 19) * 5 + 0xE6546B64U;
}

CE_INLINE uint32_t ce_murmur3_finish(uint32_t hash, uint32_t length) {
    hash ^= length;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return hash ^ hash >> 16;
}

CE_INLINE uint32_t ce_murmur3_int(uint32_t value, uint32_t seed) {
    return ce_murmur3_finish(ce_murmur3_mix(seed, value), 4);
}

CE_INLINE uint32_t ce_murmur3_long(uint64_t value, uint32_t seed) {
    return ce_murmur3_finish(ce_murmur3_mix(ce_murmur3_mix(seed, (uint32_t)value), (uint32_t)(value >> 32)), 8);
}

CE_INLINE uint32_t ce_murmur3_bytes(const uint8_t *bytes, uint32_t size, uint32_t seed) {
    uint32_t hash = seed, at = 0;
    for (; at + 4 <= size; at += 4) hash = ce_murmur3_mix(hash, ce_load32(bytes + at));
    for (; at < size; at++) hash = ce_murmur3_mix(hash, (uint32_t)(int8_t)bytes[at]);
    return ce_murmur3_finish(hash, size);
}

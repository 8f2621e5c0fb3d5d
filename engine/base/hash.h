/* hash.h: the engine's own hash, for tables, filters and spilling. Spark's murmur3 will not do: after a shuffle its low
 * bits are the same for a whole partition. */
#pragma once
#include "base/bits.h"

/* Multiply and fold: every bit of the result depends on the whole value. */
CE_INLINE uint64_t ce_hash64(uint64_t value) {
    const ce_uint128 product = (ce_uint128)(value ^ UINT64_C(0x2D358DCCAA6C78A5)) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

CE_INLINE uint64_t ce_hash_combine(uint64_t hash, uint64_t value) {
    return ce_hash64(hash * UINT64_C(0xD6E8FEB86659FD93) + value);
}

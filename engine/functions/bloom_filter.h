/* bloom_filter.h: version 2 of Spark's bloom filters: four big-endian ints (version, probes, seed, words), then the
 * words, big-endian too. */
#pragma once
#include "vector/murmur3.h"

enum { CE_BLOOM_VERSION = 2, CE_BLOOM_HEADER_BYTES = 16 };

typedef struct {
    uint32_t probes, seed, word_count;
} ce_bloom_shape;

CE_INLINE void ce_bloom_write_header(ce_bloom_shape shape, uint8_t *header) {
    const uint32_t fields[] = {CE_BLOOM_VERSION, shape.probes, shape.seed, shape.word_count};
    for (size_t i = 0; i < CE_COUNT(fields); i++) ce_store32(header + 4 * i, __builtin_bswap32(fields[i]));
}

/* False unless the bytes are a whole filter. */
CE_INLINE bool ce_bloom_read_header(const uint8_t *bytes, size_t size, ce_bloom_shape *out) {
    uint32_t fields[4];
    if (size <= CE_BLOOM_HEADER_BYTES) return false;
    for (size_t i = 0; i < CE_COUNT(fields); i++) fields[i] = __builtin_bswap32(ce_load32(bytes + 4 * i));
    *out = (ce_bloom_shape){fields[1], fields[2], fields[3]};
    return fields[0] == CE_BLOOM_VERSION && size == CE_BLOOM_HEADER_BYTES + 8 * (size_t)out->word_count;
}

/* The series of an item's bits. */
typedef struct {
    uint64_t position, step, bit_count;
} ce_bloom_probe;

CE_INLINE ce_bloom_probe ce_bloom_start(ce_bloom_shape shape, uint64_t item) {
    const uint32_t first = ce_murmur3_long(item, shape.seed), step = ce_murmur3_long(item, first);
    return (ce_bloom_probe){(uint64_t)((int64_t)(int32_t)first * INT32_MAX), (uint64_t)(int32_t)step,
                            64 * (uint64_t)shape.word_count};
}

/* The next, counted through the words' bytes as they lie in memory. */
CE_INLINE uint64_t ce_bloom_next_bit(ce_bloom_probe *probe) {
    probe->position += probe->step;
    return ((probe->position >> 63 ? ~probe->position : probe->position) % probe->bit_count) ^ 56;
}

CE_INLINE void ce_bloom_put(ce_bloom_shape shape, uint8_t *words, uint64_t item) {
    ce_bloom_probe probe = ce_bloom_start(shape, item);
    for (uint32_t i = 0; i < shape.probes; i++) {
        const uint64_t bit = ce_bloom_next_bit(&probe);
        words[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
}

CE_INLINE bool ce_bloom_might_contain(ce_bloom_shape shape, const uint8_t *words, uint64_t item) {
    ce_bloom_probe probe = ce_bloom_start(shape, item);
    for (uint32_t i = 0; i < shape.probes; i++) {
        const uint64_t bit = ce_bloom_next_bit(&probe);
        if (!(words[bit / 8] >> bit % 8 & 1)) return false;
    }
    return true;
}

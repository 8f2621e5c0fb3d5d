#include "vector/key_filter.h"

/* A bitmap is exact, and keys that arrive in order read it in order, so it may be larger than a Bloom filter. */
enum { BITMAP_BITS_PER_KEY = 256, BLOOM_BITS_PER_KEY = 16 };
#define SMALL_BITMAP_BITS (CE_MIB * 2)

CE_INLINE uint64_t bloom_bits(uint64_t hash) {
    const uint64_t one = 1;
    return one << (hash >> 58) | one << (hash >> 52 & 63) | one << (hash >> 46 & 63) | one << (hash >> 40 & 63);
}

CE_INLINE void test_keys(unsigned width, const ce_key_filter *filter, const void *restrict keys, size_t count,
                         uint8_t *restrict passes) {
    const uint64_t min = (uint64_t)filter->min, span = (uint64_t)filter->max - min;
    const uint64_t *bitmap = filter->bitmap, *bloom = filter->bloom;
    const size_t bloom_mask = filter->bloom_mask;
    if (bitmap) {
        for (size_t i = 0; i < count; i++) { /* The bit after the last is always clear. */
            const uint64_t offset = (uint64_t)ce_integer_at(keys, width, i) - min;
            passes[i] = ce_bit(bitmap, CE_MIN(offset, span + 1));
        }
    } else if (bloom) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t hash = ce_hash64((uint64_t)ce_integer_at(keys, width, i));
            passes[i] = (bloom_bits(hash) & ~bloom[hash & bloom_mask]) == 0;
        }
    } else {
        for (size_t i = 0; i < count; i++) passes[i] = (uint64_t)ce_integer_at(keys, width, i) - min <= span;
    }
}

void ce_key_filter_test(const ce_key_filter *filter, const void *keys, unsigned width, size_t count, uint8_t *passes) {
    CE_BY_WIDTH(width, test_keys, filter, keys, count, passes);
}

CE_INLINE void add_keys(unsigned width, const ce_vector *keys, size_t rows, const ce_key_filter *filter,
                        uint64_t *words) {
    for (size_t i = 0; i < rows; i++) {
        if (!ce_valid(keys->validity, i)) continue;
        const uint64_t key = (uint64_t)ce_integer_at(keys->values, width, i);
        if (filter->bitmap) {
            ce_bit_set(words, key - (uint64_t)filter->min);
        } else {
            words[ce_hash64(key) & filter->bloom_mask] |= bloom_bits(ce_hash64(key));
        }
    }
}

ce_status ce_key_filter_build(ce_pool *pool, const ce_vector *keys, size_t rows, bool allow_bloom, ce_key_filter *out,
                              ce_error *err) {
    ce_key_filter filter = {0};
    if (!ce_vector_range(keys, rows, &filter.min, &filter.max)) filter.min = filter.max = 0;
    const uint64_t span = (uint64_t)filter.max - (uint64_t)filter.min;
    uint64_t *words = NULL;
    if (span < CE_MAX(SMALL_BITMAP_BITS, rows * BITMAP_BITS_PER_KEY)) {
        CE_ZALLOC(words, pool, ce_words(span + 2), err);
        filter.bitmap = words;
    } else if (allow_bloom) {
        filter.bloom_mask = ce_next_power_of_two(ce_words(rows * BLOOM_BITS_PER_KEY)) - 1;
        CE_ZALLOC(words, pool, filter.bloom_mask + 1, err);
        filter.bloom = words;
    }
    if (words) CE_BY_WIDTH(keys->width, add_keys, keys, rows, &filter, words);
    *out = filter;
    return CE_OK;
}

/* tag_table.h: a hash table from 32-bit tags to non-zero entries. Equal tags may repeat.
 *
 * A bucket is one cache line of eight slots, which fill in order and are searched at once, so that a lookup costs one
 * miss and no branch that depends on the data. A tag's leading bits choose its bucket, so growing is one sequential
 * pass that needs no keys. */
#pragma once
#include "base/pool.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { CE_BUCKET_SLOTS = 8 };

typedef struct {
    uint32_t tags[CE_BUCKET_SLOTS], entries[CE_BUCKET_SLOTS];
} ce_bucket;

/* Start from {0}. */
typedef struct {
    void *memory;
    ce_bucket *buckets;
    size_t bucket_count;
} ce_tag_table;

/* What ce_tag_table_reserve would allocate. */
size_t ce_tag_table_growth_bytes(const ce_tag_table *table, size_t entries);
/* Makes room for `entries` in all. */
CE_CHECKED ce_status ce_tag_table_reserve(ce_tag_table *table, ce_pool *pool, size_t entries, ce_error *err);
void ce_tag_table_free(ce_tag_table *table);

CE_INLINE ce_bucket *ce_tag_home(const ce_tag_table *table, uint32_t tag) {
    return &table->buckets[(uint64_t)tag * table->bucket_count >> 32];
}

/* A bit for each slot that is empty or holds the tag. */
CE_INLINE unsigned ce_bucket_stops(const ce_bucket *bucket, uint32_t tag) {
#ifdef __AVX2__
    const __m256i *halves = (const __m256i *)bucket;
    const __m256i same = _mm256_cmpeq_epi32(halves[0], _mm256_set1_epi32((int)tag));
    const __m256i empty = _mm256_cmpeq_epi32(halves[1], _mm256_setzero_si256());
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_or_si256(same, empty)));
#else
    unsigned stops = 0;
    for (unsigned i = 0; i < CE_BUCKET_SLOTS; i++) stops |= ((bucket->tags[i] == tag) | !bucket->entries[i]) << i;
    return stops;
#endif
}

/* The entry of the first slot with this tag, after skipping `skipped` such slots; or else an empty one, which is 0. */
CE_INLINE uint32_t *ce_tag_find(const ce_tag_table *table, uint32_t tag, size_t skipped) {
    for (ce_bucket *bucket = ce_tag_home(table, tag);;) {
        unsigned stops = ce_bucket_stops(bucket, tag);
        for (; skipped && stops && bucket->entries[__builtin_ctz(stops)]; skipped--) stops &= stops - 1;
        if (__builtin_expect(stops != 0, 1)) return &bucket->entries[__builtin_ctz(stops)];
        if (++bucket == table->buckets + table->bucket_count) bucket = table->buckets;
    }
}

/* Fills the empty slot that ce_tag_find returned. */
CE_INLINE void ce_tag_put(uint32_t *slot, uint32_t tag, uint32_t entry) {
    slot[-CE_BUCKET_SLOTS] = tag;
    *slot = entry;
}

/* Adds an entry, whatever others have its tag. */
CE_INLINE void ce_tag_add(const ce_tag_table *table, uint32_t tag, uint32_t entry) {
    ce_tag_put(ce_tag_find(table, tag, SIZE_MAX), tag, entry);
}

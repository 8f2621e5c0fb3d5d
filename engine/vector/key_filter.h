/* key_filter.h: what a join's build side knows of one integer key, handed to the scan beneath its probe side.
 * Ignoring it is always right. Null keys never pass. */
#pragma once
#include "vector/vector.h"

typedef struct {
    int64_t min, max;       /* Inclusive. */
    const uint64_t *bitmap; /* Exact: bit (key - min). NULL if the range is too wide for one. */
    const uint64_t *bloom;  /* Otherwise perhaps this: four bits in one word. */
    size_t bloom_mask;      /* Its words, less one. */
} ce_key_filter;

/* Sets passes[i] to 0 or 1 for each of `count` integers, 1 to 8 bytes wide. */
void ce_key_filter_test(const ce_key_filter *filter, const void *keys, unsigned width, size_t count, uint8_t *passes);

/* Describes the non-null values of a flat vector, at most 8 bytes wide, in memory from `pool`. Without `allow_bloom`,
 * keys that are too sparse for a bitmap get only their range. */
CE_CHECKED ce_status ce_key_filter_build(ce_pool *pool, const ce_vector *keys, size_t rows, bool allow_bloom,
                                         ce_key_filter *out, ce_error *err);

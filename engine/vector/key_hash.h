/* key_hash.h: hashes of key columns. Neither depends on a vector's encoding or width. Batches are dense. */
#pragma once
#include "vector/vector.h"

/* The engine's own. Floats hash by their bits: Spark normalises those that are keys. */
CE_CHECKED ce_status ce_hash_keys(const ce_batch *keys, uint64_t seed, ce_arena *arena, uint64_t *hashes,
                                  ce_error *err);

/* Spark's HashPartitioning: murmur3 with seed 42, then a non-negative remainder. */
CE_CHECKED ce_status ce_spark_partitions(const ce_batch *keys, uint32_t partition_count, ce_arena *arena,
                                         uint32_t *partitions, ce_error *err);
/* Spark's Murmur3 of each row's value, seeded with the row's hash so far. */
CE_CHECKED ce_status ce_murmur3_column(const ce_vector *key, size_t rows, ce_arena *arena, uint32_t *hashes,
                                       ce_error *err);

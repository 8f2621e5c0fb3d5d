/* sort.h: what orders rows: the sort, and the sample and the partitioning that spread one over tasks. */
#pragma once
#include "ops/op.h"
#include "ops/ordering.h"
#include "ops/partitioning.h"

/* The first `limit` rows in stable order; SIZE_MAX for all. It sets the keys' columns. */
CE_CHECKED ce_status ce_sort_new(ce_op *input, ce_ordering ordering, size_t limit, ce_op **out, ce_error *err);

/* A uniform sample of at most `count` rows. */
CE_CHECKED ce_status ce_reservoir_new(ce_op *input, size_t count, uint64_t seed, ce_op **out, ce_error *err);

/* A row's partition is the number of bounds below it. They come in order, fewer than `count`, with a column for each
 * key, and are read when the first rows are assigned. */
CE_CHECKED ce_status ce_range_partitioning_new(ce_pool *pool, ce_ordering ordering, ce_op *bounds, uint32_t count,
                                               ce_partitioning **out, ce_error *err);

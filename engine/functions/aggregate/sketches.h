/* sketches.h: the functions that set bits, by each value's hash, in a state of fixed size. Both take longs. */
#pragma once
#include "functions/aggregate/accumulator.h"
#include "functions/bloom_filter.h"

enum { CE_HLL_LEAST_PRECISION = 4, CE_HLL_MOST_PRECISION = 18 };

/* The corrections are empirical, and come from Spark. */
typedef struct {
    unsigned precision; /* There are 2^precision registers. */
    double threshold;   /* Up to this estimate, empty registers tell more than full ones. */
    size_t bias_count;
    const double *estimates, *biases;
} ce_hll_options;

/* HyperLogLog++ of hashes. The state is a struct of Spark's words, and the result the number of distinct values.
 * Borrows what the options point to. */
CE_CHECKED ce_status ce_hyperloglog_new(ce_pool *pool, ce_hll_options options, ce_accumulator **out, ce_error *err);

/* The state is the filter in Spark's format. So is the result, unless the filter is empty and the result null. */
CE_CHECKED ce_status ce_bloom_filter_new(ce_pool *pool, ce_bloom_shape shape, ce_accumulator **out, ce_error *err);

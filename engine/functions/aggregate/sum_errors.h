/* sum_errors.h: where sums overflow, and Spark's conditions for those that do. */
#pragma once
#include "functions/aggregate/accumulator.h"

/* The greatest total of a type. */
ce_int128 ce_sum_limit(const ce_type *type);

/* Sets one of the `rows` rows of a column of excesses, which starts as ce_nulls, to low + carry * 2^128. */
CE_CHECKED ce_status ce_sum_set_excess(ce_vector *excesses, size_t rows, size_t row, ce_int128 low, int64_t carry,
                                       ce_arena *arena, ce_error *err);

/* Both always fail. */
CE_CHECKED ce_status ce_sum_overflowed(const ce_sum_options *options, ce_error *err);
/* The unscaled total is low + carry * 2^128. */
CE_CHECKED ce_status ce_sum_out_of_range(const ce_sum_options *options, ce_int128 low, int64_t carry, ce_error *err);

/* sum_errors.h: Spark's conditions for sums that overflow. Both always fail. */
#pragma once
#include "functions/aggregate/accumulator.h"

CE_CHECKED ce_status ce_sum_overflowed(const ce_sum_options *options, ce_error *err);
/* The unscaled total is low + carry * 2^128. */
CE_CHECKED ce_status ce_sum_out_of_range(const ce_sum_options *options, ce_int128 low, int64_t carry, ce_error *err);

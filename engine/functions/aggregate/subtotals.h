/* subtotals.h: a batch's integer sums for a few groups, without a test for overflow on each row. */
#pragma once
#include "functions/aggregate/grouping.h"

/* A batch of values within 2^CE_SUBTOTAL_VALUE_BITS keeps every running sum within 2^CE_SUBTOTAL_BITS. */
enum { CE_SUBTOTAL_VALUE_BITS = 50, CE_SUBTOTAL_BITS = 62 };
_Static_assert(CE_BATCH_ROWS <= 1 << (CE_SUBTOTAL_BITS - CE_SUBTOTAL_VALUE_BITS), "subtotals could overflow");

/* The `magnitude_bits` of an integer vector, measured. It is flat or a dictionary, and has no nulls. */
unsigned ce_measure_magnitude(const ce_vector *vector, size_t rows);

/* Sets one subtotal for each group, or returns false if the values are too large. The vector is as above. */
bool ce_subtotals(const ce_grouping *grouping, const ce_vector *vector, int64_t subtotals[CE_FEW_GROUPS]);

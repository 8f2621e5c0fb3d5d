/* comparison.h: comparisons, for the functions that are built on them. */
#pragma once
#include "expr/frame.h"

typedef enum { CE_EQUAL, CE_LESS, CE_LESS_EQUAL } ce_comparison;

/* Compares two flat or constant vectors of one type. Nulls are not looked at, and the result has none. */
CE_CHECKED ce_status ce_compare(ce_frame *frame, size_t rows, ce_comparison comparison, const ce_vector *a,
                                const ce_vector *b, ce_vector *out);

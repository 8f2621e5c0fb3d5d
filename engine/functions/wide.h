/* wide.h: signed 256-bit integers, which hold the exact sum or product of any two decimals. */
#pragma once
#include "expr/digits.h"

typedef struct {
    ce_uint128 high, low; /* The magnitude. */
    bool negative;
} ce_wide;

CE_INLINE ce_wide ce_wide_of(ce_int128 value) { return (ce_wide){0, ce_magnitude(value), value < 0}; }
CE_INLINE bool ce_wide_is_zero(const ce_wide *value) { return !(value->high | value->low); }

/* Each of these replaces *value, and returns false, if it returns anything, when the result does not fit. */
void ce_wide_add(ce_wide *value, const ce_wide *addend);
bool ce_wide_multiply(ce_wide *value, ce_uint128 factor);
/* Towards zero. The divisor is not zero, and the remainder has the dividend's sign. */
void ce_wide_divide(ce_wide *value, const ce_wide *divisor, ce_wide *remainder);
/* To the nearest; halves go away from zero. */
void ce_wide_divide_rounding(ce_wide *value, const ce_wide *divisor);
/* Multiplies by a power of ten, rounding if the exponent is negative. It is at least -2 * CE_MAX_DIGITS. */
bool ce_wide_shift(ce_wide *value, int exponent);

/* wide.h: signed 256-bit integers, which hold the exact sum or product of any two decimals. Most values are far
 * smaller, so each operation is inlined and tries the narrow case first. */
#pragma once
#include "expr/digits.h"

typedef struct {
    ce_uint128 high, low; /* The magnitude. */
    bool negative;
} ce_wide;

/* The general cases of the operations below. A product that reaches 2^255 becomes 2^255, beyond any decimal. */
ce_wide ce_wide_long_multiply(ce_wide value, ce_uint128 factor);
ce_wide ce_wide_long_divide(ce_wide dividend, ce_wide divisor, bool wants_remainder);

/* Passing a whole value to those would keep it in memory on the narrow path too, which takes twice as long. */
CE_INLINE ce_wide ce_wide_copy(ce_wide value) { return (ce_wide){value.high, value.low, value.negative}; }

CE_INLINE ce_wide ce_wide_of(ce_int128 value) { return (ce_wide){0, ce_magnitude(value), value < 0}; }
CE_INLINE bool ce_wide_is_zero(ce_wide value) { return !(value.high | value.low); }

/* False if the value has more than `precision` digits. */
CE_INLINE bool ce_wide_to_decimal(ce_wide value, unsigned precision, ce_int128 *out) {
    if (value.high || value.low >= ce_power_of_ten(precision)) return false;
    *out = value.negative ? -(ce_int128)value.low : (ce_int128)value.low;
    return true;
}

/* These two work on magnitudes. A difference has the sign of `a`, which is not the smaller. */
CE_INLINE bool ce_wide_smaller(ce_wide a, ce_wide b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
CE_INLINE ce_wide ce_wide_difference(ce_wide a, ce_wide b) {
    return (ce_wide){a.high - b.high - (a.low < b.low), a.low - b.low, a.negative};
}

CE_INLINE ce_wide ce_wide_add(ce_wide a, ce_wide b) {
    if (a.negative != b.negative) return ce_wide_smaller(a, b) ? ce_wide_difference(b, a) : ce_wide_difference(a, b);
    return (ce_wide){a.high + b.high + (a.low + b.low < b.low), a.low + b.low, a.negative};
}

CE_INLINE ce_wide ce_wide_multiply(ce_wide value, ce_uint128 factor) {
    if (value.high | (value.low | factor) >> 64)
        return ce_wide_copy(ce_wide_long_multiply(ce_wide_copy(value), factor));
    return (ce_wide){0, (ce_uint128)(uint64_t)value.low * (uint64_t)factor, value.negative};
}

/* Towards zero. Divisors are not zero, and below 2^255. */
CE_INLINE ce_wide ce_wide_divide(ce_wide a, ce_wide b) {
    if (a.high | b.high) return ce_wide_copy(ce_wide_long_divide(ce_wide_copy(a), ce_wide_copy(b), false));
    /* Dividing 128 bits is a library call. */
    const ce_uint128 quotient = (a.low | b.low) >> 64 ? a.low / b.low : (uint64_t)a.low / (uint64_t)b.low;
    return (ce_wide){0, quotient, a.negative != b.negative};
}

/* With the dividend's sign. */
CE_INLINE ce_wide ce_wide_remainder(ce_wide a, ce_wide b) {
    if (a.high | b.high) return ce_wide_copy(ce_wide_long_divide(ce_wide_copy(a), ce_wide_copy(b), true));
    return (ce_wide){0, a.low - ce_wide_divide(a, b).low * b.low, a.negative};
}

/* To the nearest; halves go away from zero. */
CE_INLINE ce_wide ce_wide_divide_rounding(ce_wide a, ce_wide b) {
    return ce_wide_divide(ce_wide_add(a, (ce_wide){b.high >> 1, b.high << 127 | b.low >> 1, a.negative}), b);
}

CE_INLINE ce_wide ce_wide_scale_up(ce_wide value, int exponent) {
    for (; exponent > 0; exponent -= CE_MAX_DIGITS) {
        value = ce_wide_multiply(value, ce_power_of_ten(CE_MIN(exponent, CE_MAX_DIGITS)));
    }
    return value;
}

/* Multiplies by a power of ten, rounding if the exponent is negative. It is at least -2 * CE_MAX_DIGITS. */
CE_INLINE ce_wide ce_wide_shift(ce_wide value, int exponent) {
    if (exponent >= 0) return ce_wide_scale_up(value, exponent);
    return ce_wide_divide_rounding(value, ce_wide_scale_up(ce_wide_of(1), -exponent));
}

#include "functions/wide.h"

static bool smaller(const ce_wide *a, const ce_wide *b) {
    return a->high != b->high ? a->high < b->high : a->low < b->low;
}

/* Of magnitudes, with the sign of `a`, whose magnitude is not the smaller. */
static ce_wide difference(const ce_wide *a, const ce_wide *b) {
    return (ce_wide){a->high - b->high - (a->low < b->low), a->low - b->low, a->negative};
}

void ce_wide_add(ce_wide *value, const ce_wide *addend) {
    if (value->negative == addend->negative) {
        value->low += addend->low;
        value->high += addend->high + (value->low < addend->low);
    } else {
        *value = smaller(value, addend) ? difference(addend, value) : difference(value, addend);
    }
}

static ce_wide full_product(ce_uint128 a, ce_uint128 b) {
    const ce_uint128 a_low = (uint64_t)a, a_high = a >> 64, b_low = (uint64_t)b, b_high = b >> 64;
    const ce_uint128 bottom = a_low * b_low;
    const ce_uint128 first = a_high * b_low + (bottom >> 64);
    const ce_uint128 second = a_low * b_high + (uint64_t)first;
    return (ce_wide){a_high * b_high + (first >> 64) + (second >> 64), second << 64 | (uint64_t)bottom, false};
}

bool ce_wide_multiply(ce_wide *value, ce_uint128 factor) {
    const ce_wide low = full_product(value->low, factor);
    const ce_wide high = value->high ? full_product(value->high, factor) : (ce_wide){0};
    value->low = low.low;
    return !__builtin_add_overflow(low.high, high.low, &value->high) && !high.high;
}

/* One bit at a time, since few values come this far. The divisor is below 2^255. */
static ce_wide long_division(ce_wide *value, const ce_wide *divisor) {
    ce_wide rest = {.negative = value->negative};
    for (unsigned step = 0; step < 256; step++) {
        rest.high = rest.high << 1 | rest.low >> 127;
        rest.low = rest.low << 1 | value->high >> 127;
        value->high = value->high << 1 | value->low >> 127;
        value->low <<= 1;
        if (smaller(&rest, divisor)) continue;
        rest = difference(&rest, divisor);
        value->low |= 1;
    }
    return rest;
}

void ce_wide_divide(ce_wide *value, const ce_wide *divisor, ce_wide *remainder) {
    if (value->high | divisor->high) {
        *remainder = long_division(value, divisor);
    } else {
        /* Dividing 128 bits is a library call. */
        const ce_uint128 a = value->low, b = divisor->low;
        value->low = (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b;
        *remainder = (ce_wide){0, a - value->low * b, value->negative};
    }
    value->negative ^= divisor->negative;
}

void ce_wide_divide_rounding(ce_wide *value, const ce_wide *divisor) {
    ce_wide remainder;
    ce_wide_divide(value, divisor, &remainder);
    const ce_wide to_next = difference(divisor, &remainder);
    if (!smaller(&remainder, &to_next)) ce_wide_add(value, &(ce_wide){0, 1, value->negative});
}

static bool scale_up(ce_wide *value, int exponent) {
    for (; exponent > 0; exponent -= CE_MAX_DIGITS) {
        if (!ce_wide_multiply(value, ce_power_of_ten(CE_MIN(exponent, CE_MAX_DIGITS)))) return false;
    }
    return true;
}

bool ce_wide_shift(ce_wide *value, int exponent) {
    if (exponent >= 0) return scale_up(value, exponent);
    ce_wide divisor = ce_wide_of(1);
    scale_up(&divisor, -exponent);
    ce_wide_divide_rounding(value, &divisor);
    return true;
}

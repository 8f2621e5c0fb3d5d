#include "functions/wide.h"

static ce_wide full_product(ce_uint128 a, ce_uint128 b) {
    const ce_uint128 a_low = (uint64_t)a, a_high = a >> 64, b_low = (uint64_t)b, b_high = b >> 64;
    const ce_uint128 bottom = a_low * b_low;
    const ce_uint128 first = a_high * b_low + (bottom >> 64);
    const ce_uint128 second = a_low * b_high + (uint64_t)first;
    return (ce_wide){a_high * b_high + (first >> 64) + (second >> 64), second << 64 | (uint64_t)bottom, false};
}

ce_wide ce_wide_long_multiply(ce_wide value, ce_uint128 factor) {
    const ce_wide low = full_product(value.low, factor), high = full_product(value.high, factor);
    value.low = low.low;
    const bool overflows = __builtin_add_overflow(low.high, high.low, &value.high) || high.high || value.high >> 127;
    return overflows ? (ce_wide){(ce_uint128)1 << 127, 0, value.negative} : value;
}

/* One bit at a time, since few values come this far. The quotient's bits take the place of the dividend's. */
ce_wide ce_wide_long_divide(ce_wide dividend, ce_wide divisor, bool wants_remainder) {
    ce_wide rest = {.negative = dividend.negative};
    for (unsigned step = 0; step < 256; step++) {
        rest.high = rest.high << 1 | rest.low >> 127;
        rest.low = rest.low << 1 | dividend.high >> 127;
        dividend.high = dividend.high << 1 | dividend.low >> 127;
        dividend.low <<= 1;
        if (ce_wide_smaller(rest, divisor)) continue;
        rest = ce_wide_difference(rest, divisor);
        dividend.low |= 1;
    }
    dividend.negative ^= divisor.negative;
    return wants_remainder ? rest : dividend;
}

/* rounding.c: round and bround, and the conversions that they share with casts. */
#include "functions/rounding.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions/decimal.h"
#include "functions/scalars.h"

/* Every double from here on is whole. */
#define WHOLE_DOUBLES 0x1p52
enum { MOST_FLOATING_DIGITS = 20 };

CE_INLINE ce_wide shift(ce_wide value, int exponent, ce_tie tie) {
    const ce_wide away = ce_wide_shift(value, exponent);
    if (tie == CE_HALF_UP || exponent >= 0 || away.low % 2 == 0) return away;
    const ce_wide distance =
        ce_wide_add(ce_wide_scale_up(away, -exponent), (ce_wide){value.high, value.low, !value.negative});
    const bool halfway = !ce_wide_smaller(distance, ce_wide_scale_up(ce_wide_of(5), -exponent - 1));
    return (ce_wide){away.high, away.low - halfway, away.negative};
}

/* Java reads a double as the shortest decimal that gives it back, so 1.005 is a tie although the double is less. */
static ce_wide shortest_decimal(double value, int *exponent) {
    char text[32];
    int digits = DBL_DIG;
    do {
        snprintf(text, sizeof text, "%.*e", digits - 1, value);
    } while (strtod(text, NULL) != value && ++digits <= DBL_DECIMAL_DIG);
    ce_wide result = {.negative = value < 0};
    const char *at = text;
    for (; *at != 'e'; at++)
        result.low = *at >= '0' && *at <= '9' ? result.low * 10 + (unsigned)(*at - '0') : result.low;
    *exponent = (int)strtol(at + 1, NULL, 10) - (digits - 1);
    return result;
}

ce_wide ce_double_to_decimal(double value, unsigned scale, ce_tie tie) {
    const double scaled = value * (double)ce_power_of_ten(scale), nearest = rint(scaled);
    /* Away from a tie, neither this product's error nor the choice of digits can change the result. */
    if (0.5 - fabs(scaled - nearest) > fabs(scaled) * 0x1p-49)
        return (ce_wide){0, (uint64_t)fabs(nearest), nearest < 0};
    int exponent;
    const ce_wide digits = shortest_decimal(value, &exponent);
    return shift(digits, exponent + (int)scale, tie);
}

/* The text has no decimal point, so the locale plays no part. */
static double parse_decimal(ce_int128 unscaled, int scale, bool single) {
    char text[CE_INTEGER_TEXT_BYTES + sizeof "e-38"];
    char *at = text + ce_write_integer(unscaled, 1, text);
    *at++ = 'e';
    at[ce_write_integer(-scale, 1, at)] = '\0';
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

double ce_decimal_to_double(ce_int128 unscaled, unsigned scale, bool single) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* While both of its operands are exact, a division is correctly rounded too. */
    const bool exact = scale <= (single ? 10 : 22) && ce_magnitude(unscaled) < UINT64_C(1) << (single ? 24 : 53);
    return exact ? (double)(int64_t)unscaled / powers[scale] : parse_decimal(unscaled, (int)scale, single);
}

static int digits_of(const ce_expr *expr) { return *(const int32_t *)expr->args[1]->literal.values; }

/* A decimal result has room for a carry, so that rounding never overflows. */
static bool has_room(const ce_type *from, const ce_type *to, int digits) {
    const bool may_carry = digits < from->scale;
    return digits >= -CE_MAX_DIGITS && to->scale == CE_MIN(from->scale, CE_MAX(digits, 0)) &&
           to->precision - to->scale >= from->precision - from->scale + may_carry;
}

static ce_status check_digits(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool;
    (void)bound;
    if (!ce_vector_valid(&expr->args[1]->literal, 0)) return ce_bad_plan(err, "%s needs its digits", expr->name);
    const int digits = digits_of(expr);
    const bool fits = ce_is_floating(expr->type) ? digits >= 0 && digits <= MOST_FLOATING_DIGITS
                                                 : has_room(expr->args[0]->type, expr->type, digits);
    return fits ? CE_OK : ce_bad_plan(err, "cannot %s this type to %d digits", expr->name, digits);
}

static ce_status round_floating(ce_call *call, ce_tie tie) {
    const unsigned digits = (unsigned)digits_of(call->expr);
    const bool single = call->result.type->kind == CE_FLOAT;
    const void *values = call->args[0].values;
    void *out = ce_call_output(call, call->result.width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        double value = single ? ((const float *)values)[i] : ((const double *)values)[i];
        ce_int128 unscaled;
        if (fabs(value) < WHOLE_DOUBLES &&
            ce_wide_to_decimal(ce_double_to_decimal(value, digits, tie), CE_MAX_DIGITS, &unscaled)) {
            value = ce_decimal_to_double(unscaled, digits, single);
        }
        if (single) {
            ((float *)out)[i] = (float)value;
        } else {
            ((double *)out)[i] = value;
        }
    }
    return CE_OK;
}

/* `scales.right` is the scale to round at, which may be negative. */
CE_INLINE ce_wide round_decimal(ce_wide value, ce_scales scales, ce_tie tie) {
    return ce_wide_scale_up(shift(value, scales.right - scales.left, tie), scales.result - scales.right);
}
CE_SCALAR ce_wide decimal_half_up(ce_wide value, ce_wide unused, ce_scales scales) {
    (void)unused;
    return round_decimal(value, scales, CE_HALF_UP);
}
CE_SCALAR ce_wide decimal_half_even(ce_wide value, ce_wide unused, ce_scales scales) {
    (void)unused;
    return round_decimal(value, scales, CE_HALF_EVEN);
}

static ce_scales scales_of(const ce_call *call) {
    const int scale = call->args[0].type->scale;
    return (ce_scales){scale, CE_MIN(digits_of(call->expr), scale), call->result.type->scale};
}

static ce_status round_floats(ce_call *call) { return round_floating(call, CE_HALF_UP); }
static ce_status bround_floats(ce_call *call) { return round_floating(call, CE_HALF_EVEN); }
static ce_status round_decimals(ce_call *call) { return ce_decimal_exact(call, decimal_half_up, scales_of(call)); }
static ce_status bround_decimals(ce_call *call) { return ce_decimal_exact(call, decimal_half_even, scales_of(call)); }

enum { DECIMAL = CE_KIND(CE_DECIMAL), INT = CE_KIND(CE_INT) };
const ce_function ce_rounding_functions[] = {
    {"round", {CE_FLOATS, INT}, CE_AS_FIRST, .constant_tail = true, .bind = check_digits, .run = round_floats},
    {"bround", {CE_FLOATS, INT}, CE_AS_FIRST, .constant_tail = true, .bind = check_digits, .run = bround_floats},
    {"round", {DECIMAL, INT}, DECIMAL, .constant_tail = true, .bind = check_digits, .run = round_decimals},
    {"bround", {DECIMAL, INT}, DECIMAL, .constant_tail = true, .bind = check_digits, .run = bround_decimals},
    {0},
};

/* rounding.c: round, bround, ceil and floor. */
#include "functions/rounding.h"

#include <stdlib.h>

#include "functions/decimal.h"
#include "functions/float_digits.h"
#include "functions/numbers.h"
#include "functions/scalars.h"

/* Every double from here on is whole. */
#define WHOLE_DOUBLES 0x1p52

/* As ce_wide_shift, which rounds half up. */
CE_INLINE ce_wide shift(ce_wide value, int exponent, ce_rounding rounding) {
    if (exponent >= 0 || rounding == CE_HALF_UP) return ce_wide_shift(value, exponent);
    const ce_wide unit = ce_wide_scale_up(ce_wide_of(1), -exponent), rest = ce_wide_remainder(value, unit);
    ce_wide result = ce_wide_divide(value, unit);
    if (rounding == CE_HALF_EVEN) {
        const ce_wide twice = ce_wide_add(rest, rest);
        result.low += result.low % 2 ? !ce_wide_smaller(twice, unit) : ce_wide_smaller(unit, twice);
    } else {
        result.low += !ce_wide_is_zero(rest) && value.negative == (rounding == CE_FLOOR);
    }
    return result;
}

bool ce_double_to_decimal(double value, int scale, ce_rounding rounding, ce_wide *out) {
    const double power = (double)ce_power_of_ten((unsigned)abs(scale));
    const double scaled = scale < 0 ? value / power : value * power, nearest = rint(scaled);
    /* Away from a tie, neither this product's error nor the choice of digits can change the result. */
    if (0.5 - fabs(scaled - nearest) > fabs(scaled) * 0x1p-49) {
        *out = (ce_wide){0, (uint64_t)fabs(nearest), nearest < 0};
        return true;
    }
    /* Java reads a double as the digits that it prints, so 1.005 is a tie although the double is less. */
    ce_float_digits printed;
    if (!ce_shortest_digits(value, false, &printed)) return false;
    *out = shift((ce_wide){0, printed.digits, value < 0}, printed.exponent + scale, rounding);
    return true;
}

static int digits_of(const ce_expr *expr) { return *(const int32_t *)expr->args[1]->literal.values; }

static ce_status check_digits(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    if (!ce_vector_valid(&expr->args[1]->literal, 0)) return ce_bad_plan(err, "%s needs its digits", expr->name);
    const int digits = digits_of(expr);
    const bool fits = ce_is_floating(expr->type)
                          ? digits <= CE_MAX_DIGITS
                          : expr->type->scale == CE_MIN(expr->args[0]->type->scale, CE_MAX(digits, 0));
    if (fits && digits >= -CE_MAX_DIGITS) return CE_OK;
    return ce_bad_plan(err, "cannot %s this type to %d digits", expr->name, digits);
}

static ce_status round_floating(ce_call *call, ce_rounding rounding) {
    const int digits = digits_of(call->expr);
    const double already_round = digits < 0 ? INFINITY : WHOLE_DOUBLES;
    const bool single = call->result.type->kind == CE_FLOAT;
    void *out = ce_call_output(call, call->result.width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const double value = ce_floating_at(call->args[0].values, single, i);
        ce_floating_put(out, single, i, value);
        if (isnan(value) || fabs(value) >= already_round) continue;
        ce_wide rounded;
        ce_int128 unscaled;
        if (!ce_double_to_decimal(value, digits, rounding, &rounded)) {
            CE_TRY(ce_call_decline(call, i));
        } else if (ce_wide_to_decimal(rounded, CE_MAX_DIGITS, &unscaled)) { /* A longer one has lost no digit. */
            ce_floating_put(out, single, i, ce_decimal_to_double(unscaled, digits, single));
        }
    }
    return CE_OK;
}

/* Integers and decimals. Without ANSI an integer wraps. Spark raises the error for any other result that does not fit.
 */
CE_INLINE ce_status round_exact(ce_call *call, ce_rounding rounding) {
    const ce_type *type = call->result.type;
    const int scale = call->args[0].type->scale, digits = CE_MIN(digits_of(call->expr), scale);
    const bool checks_width = type->kind != CE_DECIMAL && call->mode == CE_MODE_ANSI;
    const ce_uint128 most = checks_width ? (uint64_t)ce_max_of_width(ce_type_width(type)) : 0;
    const unsigned precision = type->kind == CE_DECIMAL ? type->precision : CE_MAX_DIGITS;
    ce_int128 *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        out[i] = 0;
        const ce_wide kept = shift(ce_wide_at(call->args, i), digits - scale, rounding);
        const ce_wide result = ce_wide_scale_up(kept, type->scale - digits);
        if (!ce_wide_to_decimal(result, precision, &out[i]) || (checks_width && result.low > most + result.negative)) {
            CE_TRY(ce_call_decline(call, i));
        }
    }
    return ce_decimal_return_wide(call);
}

CE_INLINE ce_status round_to_longs(ce_call *call, double whole(double)) {
    const double *values = call->args[0].values;
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = ce_truncate_double(whole(values[i]), sizeof *out);
    return CE_OK;
}

static ce_status round_floats(ce_call *call) { return round_floating(call, CE_HALF_UP); }
static ce_status bround_floats(ce_call *call) { return round_floating(call, CE_HALF_EVEN); }
static ce_status half_up(ce_call *call) { return round_exact(call, CE_HALF_UP); }
static ce_status half_even(ce_call *call) { return round_exact(call, CE_HALF_EVEN); }
static ce_status upwards(ce_call *call) { return round_exact(call, CE_CEILING); }
static ce_status downwards(ce_call *call) { return round_exact(call, CE_FLOOR); }
static ce_status ceil_doubles(ce_call *call) { return round_to_longs(call, ceil); }
static ce_status floor_doubles(ce_call *call) { return round_to_longs(call, floor); }

enum { DECIMAL = CE_KIND(CE_DECIMAL), INT = CE_KIND(CE_INT) };
#define TO_DIGITS .constant_tail = true, .bind = check_digits
const ce_function ce_rounding_functions[] = {
    {"round", {CE_FLOATS, INT}, CE_AS_FIRST, TO_DIGITS, .run = round_floats},
    {"round", {CE_INTEGRALS, INT}, CE_AS_FIRST, TO_DIGITS, .run = half_up},
    {"round", {DECIMAL, INT}, DECIMAL, TO_DIGITS, .run = half_up},
    {"bround", {CE_FLOATS, INT}, CE_AS_FIRST, TO_DIGITS, .run = bround_floats},
    {"bround", {CE_INTEGRALS, INT}, CE_AS_FIRST, TO_DIGITS, .run = half_even},
    {"bround", {DECIMAL, INT}, DECIMAL, TO_DIGITS, .run = half_even},
    {"ceil", {DECIMAL, INT}, DECIMAL, TO_DIGITS, .run = upwards},
    {"ceil", {CE_KIND(CE_DOUBLE)}, CE_KIND(CE_LONG), .run = ceil_doubles},
    {"floor", {DECIMAL, INT}, DECIMAL, TO_DIGITS, .run = downwards},
    {"floor", {CE_KIND(CE_DOUBLE)}, CE_KIND(CE_LONG), .run = floor_doubles},
    {0},
};

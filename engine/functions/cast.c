/* cast.c: casts among booleans and numbers. Integers go by way of long, and floats by way of double, which loses
 * nothing and leaves a loop for each target rather than for each pair. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions/decimal.h"
#include "functions/scalars.h"

/* Java's conversion: towards zero and saturating, with zero for NaN. Bytes and shorts are cut from the int. */
CE_INLINE int64_t truncate_double(double value, unsigned width) {
    const int64_t max = width == 8 ? INT64_MAX : INT32_MAX;
    if (isnan(value)) return 0;
    return value >= (double)max ? max : value <= (double)(-max - 1) ? -max - 1 : (int64_t)value;
}

static int64_t max_of_width(unsigned width) { return INT64_MAX >> (64 - 8 * width); }

static ce_status as_longs(ce_call *call, const int64_t **out) {
    ce_vector lanes;
    CE_TRY(ce_to_lanes(call, &call->args[0], 0, &lanes));
    *out = lanes.values;
    return CE_OK;
}

static ce_status as_doubles(ce_call *call, const double **out) {
    *out = call->args[0].values;
    if (call->args[0].type->kind == CE_DOUBLE) return CE_OK;
    const float *floats = call->args[0].values;
    double *doubles;
    CE_SCRATCH(doubles, call->frame->arena, call->rows, call->frame->err);
    for (size_t i = 0, rows = call->rows; i < rows; i++) doubles[i] = floats[i];
    *out = doubles;
    return CE_OK;
}

CE_INLINE ce_status store_longs(unsigned width, ce_call *call, const int64_t *values) {
    void *restrict out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    uint64_t lost = 0;
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        ce_integer_put(out, width, i, values[i]);
        lost |= (uint64_t)(values[i] ^ (int64_t)ce_integer_at(out, width, i));
    }
    for (size_t i = 0; lost && !call->wraps && i < call->rows; i++) {
        if (values[i] != ce_integer_at(out, width, i)) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}

static ce_status integer_to_integer(ce_call *call) {
    const int64_t *values;
    CE_TRY(as_longs(call, &values));
    call->result.values = values;
    return call->result.width == sizeof *values ? CE_OK : CE_BY_WIDTH(call->result.width, store_longs, call, values);
}

static ce_status floating_to_integer(ce_call *call) {
    const unsigned width = call->result.width;
    const double max = (double)max_of_width(width), min = (double)(-max_of_width(width) - 1);
    const double *values;
    CE_TRY(as_doubles(call, &values));
    void *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        ce_integer_put(out, width, i, truncate_double(values[i], width));
        if (!(floor(values[i]) <= max && ceil(values[i]) >= min)) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}

static ce_status decimal_to_integer(ce_call *call) {
    const ce_vector *decimals = &call->args[0];
    const ce_int128 one = (ce_int128)ce_power_of_ten(decimals->type->scale);
    const unsigned width = call->result.width;
    void *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_int128 whole = ce_integer_at(decimals->values, decimals->width, i) / one;
        ce_integer_put(out, width, i, whole);
        if (whole != ce_integer_at(out, width, i)) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}

static ce_status integer_to_floating(ce_call *call) {
    const int64_t *values;
    CE_TRY(as_longs(call, &values));
    void *out = ce_call_output(call, call->result.width);
    if (!out) return CE_FAILED;
    const size_t rows = call->rows;
    if (call->result.type->kind == CE_FLOAT) {
        for (size_t i = 0; i < rows; i++) ((float *)out)[i] = (float)values[i];
    } else {
        for (size_t i = 0; i < rows; i++) ((double *)out)[i] = (double)values[i];
    }
    return CE_OK;
}

static ce_status floating_to_floating(ce_call *call) {
    const double *values;
    CE_TRY(as_doubles(call, &values));
    call->result.values = values;
    if (call->result.type->kind == CE_DOUBLE) return CE_OK;
    float *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = (float)values[i];
    return CE_OK;
}

/* Correctly rounded, as Java's is. The text has no decimal point, so the locale plays no part. */
static double parse_decimal(ce_int128 unscaled, int scale, bool single) {
    char text[CE_INTEGER_TEXT_BYTES + sizeof "e-38"];
    char *at = text + ce_write_integer(unscaled, 1, text);
    *at++ = 'e';
    at[ce_write_integer(-scale, 1, at)] = '\0';
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

static ce_status decimal_to_floating(ce_call *call) {
    const ce_vector *decimals = &call->args[0];
    const unsigned scale = decimals->type->scale;
    const bool single = call->result.type->kind == CE_FLOAT;
    /* While both of its operands are exact, a division is correctly rounded too. */
    const ce_uint128 exact_below = scale > (single ? 10 : 22) ? 0 : UINT64_C(1) << (single ? 24 : 53);
    const double one = (double)ce_power_of_ten(scale);
    void *out = ce_call_output(call, call->result.width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_int128 unscaled = ce_integer_at(decimals->values, decimals->width, i);
        const double value = ce_magnitude(unscaled) < exact_below ? (double)(int64_t)unscaled / one
                                                                  : parse_decimal(unscaled, (int)scale, single);
        if (single) {
            ((float *)out)[i] = (float)value;
        } else {
            ((double *)out)[i] = value;
        }
    }
    return CE_OK;
}

static ce_status to_decimal(ce_call *call) { return ce_decimal_rescale(call, call->args[0].type->scale); }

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

static bool round_double(double value, const ce_type *type, ce_int128 *out) {
    const double scaled = value * (double)ce_power_of_ten(type->scale), nearest = rint(scaled);
    /* Away from a tie, neither this product's error nor the choice of digits can change the result. */
    if (0.5 - fabs(scaled - nearest) > fabs(scaled) * 0x1p-49)
        return ce_wide_to_decimal((ce_wide){0, (uint64_t)fabs(nearest), nearest < 0}, type->precision, out);
    int exponent;
    const ce_wide digits = shortest_decimal(value, &exponent);
    return ce_wide_to_decimal(ce_wide_shift(digits, exponent + type->scale), type->precision, out);
}

/* NaN and the infinities become null even under ANSI. */
static ce_status floating_to_decimal(ce_call *call) {
    const double *values;
    CE_TRY(as_doubles(call, &values));
    ce_int128 *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        out[i] = 0;
        if (!isfinite(values[i])) {
            CE_TRY(ce_call_set_null(call, i));
        } else if (!round_double(values[i], call->result.type, &out[i])) {
            CE_TRY(ce_call_overflow(call, i));
        }
    }
    return ce_decimal_return_wide(call);
}

static ce_status to_boolean(ce_call *call) {
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) out[i] = !ce_is_zero(&call->args[0], i);
    return CE_OK;
}

enum { WHOLE = CE_KIND(CE_BOOLEAN) | CE_INTEGRALS, DECIMAL = CE_KIND(CE_DECIMAL) };
const ce_function ce_cast_functions[] = {
    {"cast", {WHOLE}, CE_INTEGRALS, .run = integer_to_integer, .overflow = "CAST_OVERFLOW", .wraps = true},
    {"cast", {CE_FLOATS}, CE_INTEGRALS, .run = floating_to_integer, .overflow = "CAST_OVERFLOW", .wraps = true},
    {"cast", {DECIMAL}, CE_INTEGRALS, .run = decimal_to_integer, .overflow = "CAST_OVERFLOW", .wraps = true},
    {"cast", {WHOLE}, CE_FLOATS, .run = integer_to_floating},
    {"cast", {CE_FLOATS}, CE_FLOATS, .run = floating_to_floating},
    {"cast", {DECIMAL}, CE_FLOATS, .run = decimal_to_floating},
    {"cast", {WHOLE | DECIMAL}, DECIMAL, .run = to_decimal, .overflow = CE_DECIMAL_OVERFLOW},
    {"cast", {CE_FLOATS}, DECIMAL, .run = floating_to_decimal, .overflow = CE_DECIMAL_OVERFLOW},
    {"cast", {WHOLE | DECIMAL | CE_FLOATS}, CE_KIND(CE_BOOLEAN), .run = to_boolean},
    {0},
};

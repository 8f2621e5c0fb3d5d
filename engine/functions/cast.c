/* cast.c: casts among booleans, numbers and bytes. Integers go by way of long, and floats by way of double, which loses
 * nothing and leaves a loop for each target rather than for each pair. */
#include "functions/decimal.h"
#include "functions/float_digits.h"
#include "functions/narrow.h"
#include "functions/numbers.h"
#include "functions/rounding.h"
#include "functions/scalars.h"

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

static ce_status integer_to_integer(ce_call *call) {
    const int64_t *values;
    CE_TRY(as_longs(call, &values));
    call->result.values = values;
    return call->result.width == sizeof *values
               ? CE_OK
               : CE_BY_WIDTH(call->result.width, ce_store_longs, call, values, ce_call_overflow);
}

static ce_status floating_to_integer(ce_call *call) {
    const unsigned width = call->result.width;
    const double max = (double)ce_max_of_width(width), min = (double)(-ce_max_of_width(width) - 1);
    const double *values;
    CE_TRY(as_doubles(call, &values));
    void *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        ce_integer_put(out, width, i, ce_truncate_double(values[i], width));
        if (!(floor(values[i]) <= max && ceil(values[i]) >= min)) CE_TRY(ce_call_overflow(call, i));
    }
    return CE_OK;
}

/* A checked cast to an int or less may go by way of a double in Spark, which can round a long fraction up to the next
 * integer. No decimal of up to 15 digits comes that close to one, nor one of up to 6 places that an int holds. */
static ce_status decline_near_integers(ce_call *call) {
    const ce_vector *decimals = &call->args[0];
    const ce_type *type = decimals->type;
    if (call->wraps || call->result.width == sizeof(int64_t) || type->precision <= 15 || type->scale <= 6) return CE_OK;
    const ce_uint128 one = ce_power_of_ten(type->scale);
    for (size_t i = 0; i < call->rows; i++) {
        const ce_uint128 magnitude = ce_magnitude(ce_integer_at(decimals->values, decimals->width, i));
        if (one - magnitude % one > magnitude >> 52 || magnitude / one > UINT32_MAX) continue;
        CE_TRY(ce_call_decline(call, i));
        CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

static ce_status decimal_to_integer(ce_call *call) {
    CE_TRY(decline_near_integers(call));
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

static ce_status decimal_to_floating(ce_call *call) {
    const ce_vector *decimals = &call->args[0];
    const int scale = decimals->type->scale;
    const bool single = call->result.type->kind == CE_FLOAT;
    void *out = ce_call_output(call, call->result.width);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_int128 unscaled = ce_integer_at(decimals->values, decimals->width, i);
        ce_floating_put(out, single, i, ce_decimal_to_double(unscaled, scale, single));
    }
    return CE_OK;
}

static ce_status to_decimal(ce_call *call) { return ce_decimal_rescale(call, call->args[0].type->scale); }

/* NaN and the infinities become null even under ANSI. */
static ce_status floating_to_decimal(ce_call *call) {
    const ce_type *type = call->result.type;
    const double *values;
    CE_TRY(as_doubles(call, &values));
    ce_int128 *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    const double far_too_large = 2 * (double)ce_power_of_ten(type->precision - type->scale);
    for (size_t i = 0; i < call->rows; i++) {
        out[i] = 0;
        ce_wide unscaled;
        if (!isfinite(values[i])) {
            CE_TRY(ce_call_set_null(call, i));
        } else if (fabs(values[i]) > far_too_large) {
            CE_TRY(ce_call_overflow(call, i));
        } else if (!ce_double_to_decimal(values[i], type->scale, CE_HALF_UP, &unscaled)) {
            CE_TRY(ce_call_decline(call, i));
        } else if (!ce_wide_to_decimal(unscaled, type->precision, &out[i])) {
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

static ce_status keep_bytes(ce_call *call) {
    call->result.values = call->args[0].values;
    return CE_OK;
}

/* Big-endian. */
static ce_status integer_to_binary(ce_call *call) {
    const unsigned width = call->args[0].width;
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const uint64_t value = (uint64_t)ce_integer_at(call->args[0].values, width, i);
        const uint64_t padded[2] = {__builtin_bswap64(value << (64 - 8 * width))};
        out[i] = ce_string_of((const uint8_t *)padded, width);
    }
    return CE_OK;
}

enum { WHOLE = CE_KIND(CE_BOOLEAN) | CE_INTEGRALS, DECIMAL = CE_KIND(CE_DECIMAL) };
enum { BYTES = CE_KIND(CE_STRING) | CE_KIND(CE_BINARY) };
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
    {"cast", {BYTES}, BYTES, .run = keep_bytes},
    {"cast", {CE_INTEGRALS}, CE_KIND(CE_BINARY), .run = integer_to_binary},
    {0},
};

/* outcome.h: the loops that make a kernel of a function on dates, timestamps or intervals.
 *
 * Such a function computes one row in 64 bits, and must be safe on any arguments. It never words an error: Spark has
 * dozens for times, so a row that fails is declined. */
#pragma once
#include "functions/decimal.h"
#include "functions/time/zone.h"

/* For the tables of functions. */
enum {
    CE_TIMESTAMPS = CE_KIND(CE_TIMESTAMP) | CE_KIND(CE_TIMESTAMP_NTZ),
    CE_INTERVALS = CE_KIND(CE_INT) | CE_KIND(CE_LONG), /* Months or microseconds. */
    CE_ZONE = CE_KIND(CE_BINARY),
};

typedef enum {
    CE_ROW_DONE,
    CE_ROW_NULL,
    CE_ROW_FAULT, /* Declined in ANSI mode, so that Spark throws. Null in the others. */
    CE_ROW_DECLINED,
} ce_verdict;

typedef struct {
    int64_t value; /* The bits of a double. If the result's type is too narrow for it, the row is declined. */
    ce_verdict verdict;
} ce_outcome;

CE_INLINE ce_outcome ce_value(int64_t value) { return (ce_outcome){value, CE_ROW_DONE}; }
CE_INLINE ce_outcome ce_no_value(ce_verdict verdict) { return (ce_outcome){0, verdict}; }
CE_INLINE ce_outcome ce_checked(ce_int128 value) {
    return (ce_outcome){(int64_t)value, value == (int64_t)value ? CE_ROW_DONE : CE_ROW_FAULT};
}
CE_INLINE ce_outcome ce_timestamp(int64_t seconds, ce_int128 micros) {
    return ce_checked((ce_int128)seconds * CE_SECOND_MICROS + micros);
}
/* These two decline what is out of range, since Spark's functions variously wrap it, saturate it or throw. */
CE_INLINE ce_outcome ce_from_double(double value) {
    return value > -0x1p63 && value < 0x1p63 ? ce_value((int64_t)value) : ce_no_value(CE_ROW_DECLINED);
}
CE_INLINE ce_outcome ce_from_wide(ce_wide value) {
    if (value.high || value.low > INT64_MAX) return ce_no_value(CE_ROW_DECLINED);
    return ce_value(value.negative ? -(int64_t)value.low : (int64_t)value.low);
}
/* For functions whose bad input is null without ANSI, though an overflow is an error even then. */
CE_INLINE ce_outcome ce_bad_input(bool is_error) { return ce_no_value(is_error ? CE_ROW_FAULT : CE_ROW_NULL); }

/* An integer or unscaled decimal argument that fits 64 bits. */
CE_INLINE int64_t ce_long_arg(const ce_call *call, size_t arg, size_t row) {
    const ce_vector *vector = &call->args[arg];
    return (int64_t)ce_integer_at(vector->values, vector->width, vector->encoding == CE_FLAT ? row : 0);
}
CE_INLINE double ce_double_arg(const ce_call *call, size_t arg, size_t row) {
    const ce_vector *vector = &call->args[arg];
    const size_t slot = vector->encoding == CE_FLAT ? row : 0;
    if (vector->type->kind == CE_FLOAT) return ((const float *)vector->values)[slot];
    return ((const double *)vector->values)[slot];
}

CE_CHECKED ce_status ce_apply_verdict(ce_call *call, size_t row, ce_verdict verdict) __attribute__((cold));
/* Narrows a result that was written 8 bytes wide to its type. */
CE_CHECKED ce_status ce_narrow_outcomes(ce_call *call);

typedef ce_outcome ce_row_function(const ce_call *call, size_t row);

CE_INLINE ce_status ce_map_rows(ce_row_function *f, ce_call *call) {
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_outcome outcome = ce_valid(call->result.validity, i) ? f(call, i) : ce_value(0);
        out[i] = outcome.value;
        if (outcome.verdict != CE_ROW_DONE) CE_TRY(ce_apply_verdict(call, i, outcome.verdict));
    }
    return ce_narrow_outcomes(call);
}

/* Takes a row's integer arguments, and whatever zones the call has bound. */
typedef ce_outcome ce_lane_function(const int64_t *args, const ce_zone *zone);
#define CE_NO_ZONE __attribute__((unused)) const ce_zone *zone

/* Faster than ce_map_rows, since it widens the first `count` arguments beforehand. */
CE_INLINE ce_status ce_map_lanes(ce_lane_function *f, size_t count, ce_call *call) {
    const int64_t *lanes[CE_SIGNATURE_ARGS];
    size_t row_masks[CE_SIGNATURE_ARGS];
    for (size_t arg = 0; arg < count; arg++) {
        ce_vector wide;
        CE_TRY(ce_to_lanes(call, &call->args[arg], 0, &wide));
        lanes[arg] = wide.values;
        row_masks[arg] = wide.encoding == CE_FLAT ? SIZE_MAX : 0;
    }
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    const ce_zone *zone = call->bound;
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        int64_t args[CE_SIGNATURE_ARGS];
        for (size_t arg = 0; arg < count; arg++) args[arg] = lanes[arg][i & row_masks[arg]];
        const ce_outcome outcome = f(args, zone);
        out[i] = outcome.value;
        if (outcome.verdict != CE_ROW_DONE) CE_TRY(ce_apply_verdict(call, i, outcome.verdict));
    }
    return ce_narrow_outcomes(call);
}

/* decimal_arithmetic.c: operators on decimals, and the conversions that Spark's optimiser puts around their sums. */
#include "functions/decimal.h"
#include "functions/scalars.h"

#define T uint64_t
#define R uint64_t
#define U uint64_t
#define NAME(name) lanes_##name
#include "functions/map.inc"

CE_SCALAR uint64_t add_lane(uint64_t a, uint64_t b, CE_FAULT) { return a + b; }
CE_SCALAR uint64_t subtract_lane(uint64_t a, uint64_t b, CE_FAULT) { return a - b; }
CE_SCALAR uint64_t multiply_lane(uint64_t a, uint64_t b, CE_FAULT) { return a * b; }

/* Brings both to the larger scale, and returns it. */
CE_INLINE int align(ce_wide *left, ce_wide *right, ce_scales scales) {
    *left = ce_wide_scale_up(*left, scales.right - scales.left);
    *right = ce_wide_scale_up(*right, scales.left - scales.right);
    return CE_MAX(scales.left, scales.right);
}

CE_SCALAR ce_wide add_exact(ce_wide left, ce_wide right, ce_scales scales) {
    const int scale = align(&left, &right, scales);
    return ce_wide_shift(ce_wide_add(left, right), scales.result - scale);
}

CE_SCALAR ce_wide subtract_exact(ce_wide left, ce_wide right, ce_scales scales) {
    right.negative ^= true;
    return add_exact(left, right, scales);
}

CE_SCALAR ce_wide multiply_exact(ce_wide left, ce_wide right, ce_scales scales) {
    left.negative ^= right.negative;
    return ce_wide_shift(ce_wide_multiply(left, right.low), scales.result - scales.left - scales.right);
}

/* A dividend that stops at 2^255, over a divisor of at most 2^127, still gives more than any precision holds. */
CE_SCALAR ce_wide divide_exact(ce_wide left, ce_wide right, ce_scales scales) {
    const int exponent = scales.result - scales.left + scales.right;
    return ce_wide_divide_rounding(ce_wide_scale_up(left, exponent), ce_wide_scale_up(right, -exponent));
}

CE_SCALAR ce_wide integral_divide_exact(ce_wide left, ce_wide right, ce_scales scales) {
    align(&left, &right, scales);
    return ce_wide_divide(left, right);
}

CE_SCALAR ce_wide remainder_exact(ce_wide left, ce_wide right, ce_scales scales) {
    const int scale = align(&left, &right, scales);
    return ce_wide_shift(ce_wide_remainder(left, right), scales.result - scale);
}

CE_SCALAR ce_wide pmod_exact(ce_wide left, ce_wide right, ce_scales scales) {
    const int scale = align(&left, &right, scales);
    ce_wide rest = ce_wide_remainder(left, right);
    if (rest.negative && !ce_wide_is_zero(rest)) rest = ce_wide_remainder(ce_wide_add(rest, right), right);
    return ce_wide_shift(rest, scales.result - scale);
}

CE_SCALAR ce_wide negate_exact(ce_wide left, ce_wide right, ce_scales scales) {
    (void)right, (void)scales;
    return (ce_wide){left.high, left.low, !left.negative};
}

CE_SCALAR ce_wide abs_exact(ce_wide left, ce_wide right, ce_scales scales) {
    (void)right, (void)scales;
    return (ce_wide){left.high, left.low, false};
}

CE_INLINE ce_status exactly(ce_call *call, ce_exact_operation *operation) {
    const int right_scale = call->args[call->arg_count - 1].type->scale;
    return ce_decimal_exact(call, operation,
                            (ce_scales){call->args[0].type->scale, right_scale, call->result.type->scale});
}

/* Whether the batch can be done in lanes. If so, gives each argument's shift and the result's bound. */
static bool fits_lanes(const ce_call *call, bool multiplies, unsigned exponents[2], unsigned *result_bits) {
    const ce_vector *args = call->args;
    const unsigned left = args[0].type->scale, right = args[1].type->scale;
    const unsigned scale = multiplies ? left + right : CE_MAX(left, right);
    if (scale != call->result.type->scale) return false;
    exponents[0] = multiplies ? 0 : scale - left;
    exponents[1] = multiplies ? 0 : scale - right;
    unsigned bits[] = {ce_known_bits(&args[0]), ce_known_bits(&args[1])};
    bool measured[] = {false, false};
    for (;;) {
        const unsigned a = ce_shifted_bits(bits[0], exponents[0]), b = ce_shifted_bits(bits[1], exponents[1]);
        *result_bits = (multiplies ? a + b : CE_MAX(a, b)) + 1;
        if (*result_bits <= CE_LANE_BITS && ce_bits_fit(*result_bits, call->result.type)) return true;
        if (measured[0] && measured[1]) return false;
        const size_t loosest = measured[0] || (!measured[1] && b > a);
        bits[loosest] = ce_measure_bits(&args[loosest], call->rows);
        measured[loosest] = true;
    }
}

CE_INLINE ce_status operate(ce_call *call, uint64_t lane(uint64_t, uint64_t, bool *), ce_exact_operation *exact) {
    unsigned exponents[2], bits;
    if (!fits_lanes(call, exact == multiply_exact, exponents, &bits)) return exactly(call, exact);
    ce_vector args[2];
    for (size_t i = 0; i < 2; i++) CE_TRY(ce_to_lanes(call, &call->args[i], exponents[i], &args[i]));
    ce_call in_lanes = *call;
    in_lanes.args = args;
    CE_TRY(lanes_map2(lane, &in_lanes));
    return ce_decimal_return(call, &in_lanes.result, bits);
}

/* Java refuses some quotients that are longer than any decimal. In other modes the plugin bridges such types. */
static ce_status decline_long_quotients(ce_call *call) {
    const ce_vector *left = &call->args[0], *right = &call->args[1];
    const int exponent = CE_MAX_DIGITS + left->type->scale - right->type->scale;
    if (call->mode != CE_MODE_ANSI || left->type->precision <= exponent) return CE_OK;
    for (size_t i = 0; i < call->rows; i++) {
        if (ce_wide_smaller(ce_wide_at(left, i), ce_wide_scale_up(ce_wide_at(right, i), exponent))) continue;
        CE_TRY(ce_call_decline(call, i));
        CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

CE_INLINE ce_status divide_wholly(ce_call *call, ce_exact_operation *operation) {
    CE_TRY(decline_long_quotients(call));
    return exactly(call, operation);
}

/* Scala's BigDecimal rounds to this many digits as it negates. */
enum { NEGATED_DIGITS = 34 };

CE_INLINE ce_status change_signs(ce_call *call, ce_exact_operation *operation) {
    for (size_t i = 0; call->result.type->precision > NEGATED_DIGITS && i < call->rows; i++) {
        const ce_wide value = ce_wide_at(call->args, i);
        const bool negates = value.negative || operation == negate_exact;
        if (negates && value.low >= ce_power_of_ten(NEGATED_DIGITS)) CE_TRY(ce_call_decline(call, i));
    }
    return exactly(call, operation);
}

static ce_status add(ce_call *call) { return operate(call, add_lane, add_exact); }
static ce_status subtract(ce_call *call) { return operate(call, subtract_lane, subtract_exact); }
static ce_status multiply(ce_call *call) { return operate(call, multiply_lane, multiply_exact); }
static ce_status divide(ce_call *call) { return exactly(call, divide_exact); }
static ce_status integral_divide(ce_call *call) { return divide_wholly(call, integral_divide_exact); }
static ce_status remainder_batch(ce_call *call) { return divide_wholly(call, remainder_exact); }
static ce_status pmod(ce_call *call) { return divide_wholly(call, pmod_exact); }
static ce_status negate(ce_call *call) { return change_signs(call, negate_exact); }
static ce_status abs_batch(ce_call *call) { return change_signs(call, abs_exact); }
static ce_status make_decimal(ce_call *call) { return ce_decimal_rescale(call, call->result.type->scale); }

static ce_status unscaled_value(ce_call *call) {
    ce_vector lanes;
    CE_TRY(ce_to_lanes(call, &call->args[0], 0, &lanes));
    call->result.values = lanes.values;
    return CE_OK;
}

/* Spark's aggregate buffers mark a sum that overflowed with a null, and raise the error only at the end. */
static ce_status check_sum(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_rows valid, overflowed;
    CE_TRY(ce_eval(frame, expr->args[0], live, out));
    CE_TRY(ce_rows_valid(frame, out, &valid));
    if (expr->state->mode != CE_MODE_ANSI || ce_rows_count(frame, valid) == frame->rows) return CE_OK;
    frame->faulted = true;
    CE_TRY(ce_rows_except(frame, live, valid, &overflowed));
    const size_t row = ce_rows_first(frame, overflowed);
    if (row < frame->rows) ce_raise(frame, expr->state->id, expr->state->function->overflow, row, out, 1, row);
    return CE_OK;
}

enum { DECIMAL = CE_KIND(CE_DECIMAL), LONG = CE_KIND(CE_LONG) };
#define OUT_OF_RANGE .overflow = CE_DECIMAL_OVERFLOW
const ce_function ce_decimal_functions[] = {
    {"add", {DECIMAL, DECIMAL}, DECIMAL, .run = add, OUT_OF_RANGE},
    {"subtract", {DECIMAL, DECIMAL}, DECIMAL, .run = subtract, OUT_OF_RANGE},
    {"multiply", {DECIMAL, DECIMAL}, DECIMAL, .run = multiply, OUT_OF_RANGE},
    {"divide", {DECIMAL, DECIMAL}, DECIMAL, .run = divide, OUT_OF_RANGE, .zero_divisor = "DIVIDE_BY_ZERO"},
    {"integral_divide",
     {DECIMAL, DECIMAL},
     LONG,
     .run = integral_divide,
     OUT_OF_RANGE,
     .zero_divisor = "DIVIDE_BY_ZERO"},
    {"remainder",
     {DECIMAL, DECIMAL},
     DECIMAL,
     .run = remainder_batch,
     OUT_OF_RANGE,
     .zero_divisor = "REMAINDER_BY_ZERO"},
    {"pmod", {DECIMAL, DECIMAL}, DECIMAL, .run = pmod, OUT_OF_RANGE, .zero_divisor = "REMAINDER_BY_ZERO"},
    {"negate", {DECIMAL}, CE_AS_FIRST, .run = negate, OUT_OF_RANGE},
    {"abs", {DECIMAL}, CE_AS_FIRST, .run = abs_batch, OUT_OF_RANGE},
    {"make_decimal", {LONG}, DECIMAL, .run = make_decimal, OUT_OF_RANGE},
    {"unscaled_value", {DECIMAL}, LONG, .run = unscaled_value},
    {"check_sum", {DECIMAL}, CE_AS_FIRST, .form = check_sum, .overflow = "ARITHMETIC_OVERFLOW"},
    {0},
};

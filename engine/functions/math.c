/* math.c: mathematical functions, with the JVM's results to the last bit. */
#include <float.h>

#include "functions/fdlibm.h"
#include "functions/numbers.h"
#include "functions/scalars.h"

CE_INLINE double double_at(const ce_vector *arg, size_t row) {
    return ((const double *)arg->values)[arg->encoding == CE_FLAT ? row : 0];
}
CE_INLINE int64_t integer_at(const ce_vector *arg, size_t row) {
    return (int64_t)ce_integer_at(arg->values, arg->width, arg->encoding == CE_FLAT ? row : 0);
}

CE_INLINE ce_status apply(ce_call *call, double f(double)) {
    const double *values = call->args[0].values;
    double *restrict out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = f(values[i]);
    return CE_OK;
}

CE_INLINE ce_status apply2(ce_call *call, double f(double, double)) {
    double *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) out[i] = f(double_at(&call->args[0], i), double_at(&call->args[1], i));
    return CE_OK;
}

/* A logarithm is null outside its domain. */
static ce_status null_unless_above(ce_call *call, double asymptote) {
    for (const ce_vector *arg = call->args; arg < call->args + call->arg_count; arg++) {
        for (size_t i = 0; i < call->rows; i++) {
            if (double_at(arg, i) <= asymptote) CE_TRY(ce_call_set_null(call, i));
        }
    }
    return CE_OK;
}

CE_INLINE ce_status logarithm(ce_call *call, double f(double), double asymptote) {
    CE_TRY(null_unless_above(call, asymptote));
    return apply(call, f);
}

/* Spark has formulas of its own for these, whose every rounding shows in the result. */
static double log_base(double base, double x) { return fdlibm_log(x) / fdlibm_log(base); }
static double log_two(double x) { return fdlibm_log(x) / M_LN2; }
static double log_of_twice(double x) { return fdlibm_log(x) + M_LN2; }
static double area_sinh(double x) {
    return fabs(x) >= sqrt(DBL_MAX) ? copysign(log_of_twice(fabs(x)), x) : fdlibm_log(x + sqrt(x * x + 1));
}
static double area_cosh(double x) {
    return x >= sqrt(DBL_MAX) ? log_of_twice(x) : x < 1 ? NAN : fdlibm_log(x + sqrt(x * x - 1));
}
static double area_tanh(double x) { return 0.5 * (fdlibm_log1p(x) - fdlibm_log1p(-x)); }
/* Adding zero takes the sign from a zero. */
static double angle(double y, double x) { return fdlibm_atan2(y + 0.0, x + 0.0); }
static double sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

/* Later versions of Newlib stop short only for smaller values. */
static double exponential(double x) { return fabs(x) < 0x1p-28 ? 1 + x : fdlibm_exp(x); }

/* C and Java disagree on where a NaN gives 1, and on whether an infinite power of 1 is a number. */
static double power(double x, double y) {
    return y == 0 ? 1 : isnan(y) || (isinf(y) && fabs(x) == 1) ? NAN : fdlibm_pow(x, y);
}

/* Copies of the library differ in their branch for huge exponents. */
static ce_status pow_batch(ce_call *call) {
    for (size_t i = 0; i < call->rows; i++) {
        const double exponent = double_at(&call->args[1], i);
        if (fabs(exponent) > 0x1p31 && isfinite(exponent)) CE_TRY(ce_call_decline(call, i));
    }
    return apply2(call, power);
}

static ce_status log_base_batch(ce_call *call) {
    CE_TRY(null_unless_above(call, 0));
    return apply2(call, log_base);
}

static ce_status ln_batch(ce_call *call) { return logarithm(call, fdlibm_log, 0); }
static ce_status log2_batch(ce_call *call) { return logarithm(call, log_two, 0); }
static ce_status log10_batch(ce_call *call) { return logarithm(call, fdlibm_log10, 0); }
static ce_status log1p_batch(ce_call *call) { return logarithm(call, fdlibm_log1p, -1); }
static ce_status exp_batch(ce_call *call) { return apply(call, exponential); }
static ce_status expm1_batch(ce_call *call) { return apply(call, fdlibm_expm1); }
static ce_status cbrt_batch(ce_call *call) { return apply(call, fdlibm_cbrt); }
static ce_status hypot_batch(ce_call *call) { return apply2(call, fdlibm_hypot); }
static ce_status asin_batch(ce_call *call) { return apply(call, fdlibm_asin); }
static ce_status acos_batch(ce_call *call) { return apply(call, fdlibm_acos); }
static ce_status atan_batch(ce_call *call) { return apply(call, fdlibm_atan); }
static ce_status atan2_batch(ce_call *call) { return apply2(call, angle); }
static ce_status sinh_batch(ce_call *call) { return apply(call, fdlibm_sinh); }
static ce_status cosh_batch(ce_call *call) { return apply(call, fdlibm_cosh); }
static ce_status tanh_batch(ce_call *call) { return apply(call, fdlibm_tanh); }
static ce_status asinh_batch(ce_call *call) { return apply(call, area_sinh); }
static ce_status acosh_batch(ce_call *call) { return apply(call, area_cosh); }
static ce_status atanh_batch(ce_call *call) { return apply(call, area_tanh); }
static ce_status rint_batch(ce_call *call) { return apply(call, rint); }
static ce_status signum_batch(ce_call *call) { return apply(call, sign); }

static ce_status factorial(ce_call *call) {
    int64_t factorials[21] = {1}; /* The next does not fit. */
    for (size_t n = 1; n < CE_COUNT(factorials); n++) factorials[n] = factorials[n - 1] * (int64_t)n;
    const uint32_t *values = call->args[0].values;
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const bool fits = values[i] < CE_COUNT(factorials);
        out[i] = factorials[fits ? values[i] : 0];
        if (!fits) CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

/* The buckets are numbered from `first`, which may be the greater bound. */
static int64_t bucket_of(double value, double first, double last, int64_t count) {
    if (first > last) value = -value, first = -first, last = -last;
    if (value < first) return 0;
    const int64_t before =
        value >= last ? count : ce_truncate_double((double)count * (value - first) / (last - first), 8);
    return (int64_t)((uint64_t)before + 1);
}

static ce_status width_bucket(ce_call *call) {
    const ce_vector *args = call->args;
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const double value = double_at(&args[0], i), first = double_at(&args[1], i), last = double_at(&args[2], i);
        const int64_t count = integer_at(&args[3], i);
        out[i] = bucket_of(value, first, last, count);
        const bool has_buckets = count > 0 && count < INT64_MAX && isfinite(first) && isfinite(last) && first != last;
        if (!has_buckets || isnan(value)) CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

/* Spark counts in a long, so a narrower negative number has more bits than its type. */
static ce_status bit_count(ce_call *call) {
    int32_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) out[i] = __builtin_popcountll((uint64_t)integer_at(call->args, i));
    return CE_OK;
}

static ce_status bit_get(ce_call *call) {
    uint8_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const uint64_t position = (uint64_t)integer_at(&call->args[1], i);
        out[i] = (uint64_t)integer_at(&call->args[0], i) >> position % 64 & 1;
        if (position >= 8U * call->args[0].width) CE_TRY(ce_call_decline(call, i));
    }
    return CE_OK;
}

enum { DOUBLE = CE_KIND(CE_DOUBLE), INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG) };
const ce_function ce_math_functions[] = {
    {"ln", {DOUBLE}, DOUBLE, .run = ln_batch},
    {"log", {DOUBLE, DOUBLE}, DOUBLE, .run = log_base_batch},
    {"log2", {DOUBLE}, DOUBLE, .run = log2_batch},
    {"log10", {DOUBLE}, DOUBLE, .run = log10_batch},
    {"log1p", {DOUBLE}, DOUBLE, .run = log1p_batch},
    {"exp", {DOUBLE}, DOUBLE, .run = exp_batch},
    {"expm1", {DOUBLE}, DOUBLE, .run = expm1_batch},
    {"pow", {DOUBLE, DOUBLE}, DOUBLE, .run = pow_batch},
    {"cbrt", {DOUBLE}, DOUBLE, .run = cbrt_batch},
    {"hypot", {DOUBLE, DOUBLE}, DOUBLE, .run = hypot_batch},
    {"asin", {DOUBLE}, DOUBLE, .run = asin_batch},
    {"acos", {DOUBLE}, DOUBLE, .run = acos_batch},
    {"atan", {DOUBLE}, DOUBLE, .run = atan_batch},
    {"atan2", {DOUBLE, DOUBLE}, DOUBLE, .run = atan2_batch},
    {"sinh", {DOUBLE}, DOUBLE, .run = sinh_batch},
    {"cosh", {DOUBLE}, DOUBLE, .run = cosh_batch},
    {"tanh", {DOUBLE}, DOUBLE, .run = tanh_batch},
    {"asinh", {DOUBLE}, DOUBLE, .run = asinh_batch},
    {"acosh", {DOUBLE}, DOUBLE, .run = acosh_batch},
    {"atanh", {DOUBLE}, DOUBLE, .run = atanh_batch},
    {"rint", {DOUBLE}, DOUBLE, .run = rint_batch},
    {"signum", {DOUBLE}, DOUBLE, .run = signum_batch},
    {"factorial", {INT}, LONG, .run = factorial},
    {"width_bucket", {DOUBLE, DOUBLE, DOUBLE, LONG}, LONG, .run = width_bucket},
    {"bit_count", {CE_INTEGRALS | CE_KIND(CE_BOOLEAN)}, INT, .run = bit_count},
    {"bit_get", {CE_INTEGRALS, INT}, CE_KIND(CE_BYTE), .run = bit_get},
    {0},
};

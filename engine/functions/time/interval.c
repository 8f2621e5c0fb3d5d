/* interval.c: arithmetic on counts of months or microseconds. Halves round away from zero. */
#include <math.h>

#include "functions/scalars.h"
#include "functions/time/outcome.h"

CE_SCALAR ce_outcome times_integer(const int64_t *args, CE_NO_ZONE) { return ce_checked((ce_int128)args[0] * args[1]); }

CE_SCALAR ce_outcome times_floating(const ce_call *call, size_t row) {
    return ce_from_double(round((double)ce_long_arg(call, 0, row) * ce_double_arg(call, 1, row)));
}

/* Spark's casts round a longer product to 34 digits first. */
CE_SCALAR ce_outcome times_decimal(const ce_call *call, size_t row) {
    const ce_wide factor = ce_wide_at(&call->args[1], row);
    ce_wide product = ce_wide_multiply(ce_wide_at(&call->args[0], row), factor.low);
    product.negative ^= factor.negative;
    if (product.high || product.low >= ce_power_of_ten(34)) return ce_no_value(CE_ROW_DECLINED);
    return ce_from_wide(ce_wide_shift(product, -call->args[1].type->scale));
}

CE_SCALAR ce_outcome over_floating(const ce_call *call, size_t row) {
    const double divisor = ce_double_arg(call, 1, row);
    if (divisor == 0) return ce_no_value(CE_ROW_FAULT);
    return ce_from_double(round((double)ce_long_arg(call, 0, row) / divisor));
}

CE_SCALAR ce_outcome over_exact(const ce_call *call, size_t row) {
    const ce_wide divisor = ce_wide_at(&call->args[1], row);
    if (ce_wide_is_zero(divisor)) return ce_no_value(CE_ROW_FAULT);
    const ce_wide dividend = ce_wide_scale_up(ce_wide_at(&call->args[0], row), call->args[1].type->scale);
    return ce_from_wide(ce_wide_divide_rounding(dividend, divisor));
}

/* This one truncates. */
CE_SCALAR ce_outcome quotient(const int64_t *args, CE_NO_ZONE) {
    if (args[1] == 0) return ce_no_value(CE_ROW_FAULT);
    return args[1] == -1 ? ce_value((int64_t)(0 - (uint64_t)args[0])) : ce_value(args[0] / args[1]);
}

/* Takes an interval, the field's unit and that of the field before it. */
CE_SCALAR ce_outcome field(const int64_t *args, CE_NO_ZONE) {
    return ce_value(args[0] % CE_MAX(args[2], 1) / CE_MAX(args[1], 1));
}

CE_SCALAR ce_outcome truncate_to_unit(const int64_t *args, CE_NO_ZONE) {
    return ce_value(args[0] - args[0] % CE_MAX(args[1], 1));
}

CE_SCALAR ce_outcome make_year_month(const int64_t *args, CE_NO_ZONE) {
    const int64_t months = 12 * args[0];
    return months == (int32_t)months ? ce_value(months + args[1]) : ce_no_value(CE_ROW_FAULT);
}

/* From days, hours, minutes and seconds. Each of Spark's steps may overflow. */
CE_SCALAR ce_outcome make_day_time(const int64_t *args, CE_NO_ZONE) {
    int64_t micros;
    const bool overflows = __builtin_mul_overflow(args[0], CE_DAY_MICROS, &micros) ||
                           __builtin_add_overflow(micros, args[3], &micros) ||
                           __builtin_add_overflow(micros, args[1] * CE_HOUR_MICROS, &micros) ||
                           __builtin_add_overflow(micros, args[2] * CE_MINUTE_MICROS, &micros);
    return overflows ? ce_no_value(CE_ROW_FAULT) : ce_value(micros);
}

static ce_status times_integer_batch(ce_call *call) { return ce_map_lanes(times_integer, 2, call); }
static ce_status times_floating_batch(ce_call *call) { return ce_map_rows(times_floating, call); }
static ce_status times_decimal_batch(ce_call *call) { return ce_map_rows(times_decimal, call); }
static ce_status over_floating_batch(ce_call *call) { return ce_map_rows(over_floating, call); }
static ce_status over_exact_batch(ce_call *call) { return ce_map_rows(over_exact, call); }
static ce_status quotient_batch(ce_call *call) { return ce_map_lanes(quotient, 2, call); }
static ce_status field_batch(ce_call *call) { return ce_map_lanes(field, 3, call); }
static ce_status truncate_batch(ce_call *call) { return ce_map_lanes(truncate_to_unit, 2, call); }
static ce_status make_year_month_batch(ce_call *call) { return ce_map_lanes(make_year_month, 2, call); }
static ce_status make_day_time_batch(ce_call *call) { return ce_map_lanes(make_day_time, 4, call); }

enum { INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG), DECIMAL = CE_KIND(CE_DECIMAL), SPAN = CE_INTERVALS };
const ce_function ce_interval_functions[] = {
    {"interval_multiply", {SPAN, CE_INTEGRALS}, SPAN | CE_TIMESTAMPS, .run = times_integer_batch},
    {"interval_multiply", {SPAN, CE_FLOATS}, SPAN, .run = times_floating_batch},
    {"interval_multiply", {SPAN, DECIMAL}, SPAN, .run = times_decimal_batch},
    {"interval_divide", {SPAN, CE_FLOATS}, SPAN, .run = over_floating_batch},
    {"interval_divide", {SPAN, CE_INTEGRALS | DECIMAL}, SPAN, .run = over_exact_batch},
    {"interval_quotient", {SPAN, SPAN}, CE_INTEGRALS, .run = quotient_batch},
    {"interval_field", {SPAN, LONG, LONG}, CE_INTEGRALS | DECIMAL, .run = field_batch},
    {"interval_truncate", {SPAN, LONG}, SPAN, .run = truncate_batch},
    {"make_ym_interval", {INT, INT}, INT, .run = make_year_month_batch},
    {"make_dt_interval", {INT, INT, INT, DECIMAL}, LONG, .run = make_day_time_batch},
    {0},
};

/* shift.c: dates and timestamps plus intervals, and the calendar intervals that only serve for that. */
#include "functions/scalars.h"
#include "functions/text.h"
#include "functions/time/outcome.h"

/* As an UnsafeRow holds it. */
typedef struct {
    int32_t months, days;
    int64_t micros;
} calendar_interval;

static calendar_interval interval_at(const ce_vector *intervals, size_t row) {
    const ce_text bytes = ce_text_at(intervals, row);
    calendar_interval interval = {0};
    if (ce_text_size(bytes) == sizeof interval) memcpy(&interval, bytes.at, sizeof interval);
    return interval;
}

/* Months and then days move the local time, and each step lands on a real instant. Microseconds move the instant. */
CE_SCALAR ce_outcome shift(int64_t micros, calendar_interval by, const ce_zone *zone) {
    if (by.months == 0 && (by.days == 0 || !zone->buckets)) {
        return ce_timestamp((int64_t)by.days * CE_DAY_SECONDS, (ce_int128)micros + by.micros);
    }
    const ce_local_time time = ce_local_time_of(zone, micros);
    int64_t instant = time.seconds - time.offset;
    if (by.months != 0) {
        const int64_t local = ce_add_months(time.days, by.months) * CE_DAY_SECONDS + time.second_of_day;
        instant = ce_zone_instant_keeping(zone, local, time.offset);
    }
    if (by.days != 0) {
        const int32_t offset = by.months != 0 ? ce_zone_offset(zone, instant) : time.offset;
        instant = ce_zone_instant_keeping(zone, instant + offset + (int64_t)by.days * CE_DAY_SECONDS, offset);
    }
    return ce_timestamp(instant, (ce_int128)time.micro_of_second + by.micros);
}

CE_SCALAR ce_outcome date_plus_months(const int64_t *args, CE_NO_ZONE) {
    return ce_value(ce_add_months((int32_t)args[0], (int32_t)args[1]));
}
CE_SCALAR ce_outcome plus_months(const int64_t *args, const ce_zone *zone) {
    return shift(args[0], (calendar_interval){.months = (int32_t)args[1]}, zone);
}
/* Each 24 hours are a day of the calendar. */
CE_SCALAR ce_outcome plus_day_time(const int64_t *args, const ce_zone *zone) {
    return shift(args[0], (calendar_interval){0, (int32_t)(args[1] / CE_DAY_MICROS), args[1] % CE_DAY_MICROS}, zone);
}

/* Takes a quantity, a timestamp, and the months, days and microseconds of one unit. */
CE_SCALAR ce_outcome plus_units(const int64_t *args, const ce_zone *zone) {
    calendar_interval by;
    if (__builtin_mul_overflow(args[0], args[2], &by.months) || __builtin_mul_overflow(args[0], args[3], &by.days) ||
        __builtin_mul_overflow(args[0], args[4], &by.micros)) {
        return ce_no_value(CE_ROW_FAULT);
    }
    return shift(args[1], by, zone);
}

CE_SCALAR ce_outcome plus_calendar(const ce_call *call, size_t row) {
    return shift(ce_long_arg(call, 0, row), interval_at(&call->args[1], row), call->bound);
}

/* The third argument says whether a part of a day is an error. */
CE_SCALAR ce_outcome date_plus_calendar(const ce_call *call, size_t row) {
    const int32_t days = (int32_t)ce_long_arg(call, 0, row);
    const calendar_interval by = interval_at(&call->args[1], row);
    if (by.micros == 0) return ce_value(ce_add_months(days, by.months) + by.days);
    const ce_outcome start = ce_timestamp(ce_zone_start_of_day(call->bound, days), 0);
    if (ce_long_arg(call, 2, row) || start.verdict != CE_ROW_DONE) return ce_no_value(CE_ROW_FAULT);
    const ce_outcome end = shift(start.value, by, call->bound);
    return (ce_outcome){ce_local_time_of(call->bound, end.value).days, end.verdict};
}

/* False on overflow. */
typedef bool interval_maker(const ce_call *call, size_t row, calendar_interval *out);

/* From years, months, weeks, days, hours, minutes and seconds. */
CE_SCALAR bool from_fields(const ce_call *call, size_t row, calendar_interval *out) {
    int32_t months, days;
    return !__builtin_mul_overflow(ce_long_arg(call, 0, row), 12, &months) &&
           !__builtin_add_overflow(ce_long_arg(call, 1, row), months, &out->months) &&
           !__builtin_mul_overflow(ce_long_arg(call, 2, row), 7, &days) &&
           !__builtin_add_overflow(ce_long_arg(call, 3, row), days, &out->days) &&
           !__builtin_add_overflow(ce_long_arg(call, 4, row) * CE_HOUR_MICROS +
                                       ce_long_arg(call, 5, row) * CE_MINUTE_MICROS,
                                   ce_long_arg(call, 6, row), &out->micros);
}

CE_SCALAR bool negated(const ce_call *call, size_t row, calendar_interval *out) {
    const calendar_interval interval = interval_at(call->args, row);
    return !__builtin_sub_overflow(0, interval.months, &out->months) &&
           !__builtin_sub_overflow(0, interval.days, &out->days) &&
           !__builtin_sub_overflow(0, interval.micros, &out->micros);
}

CE_INLINE ce_status make_intervals(interval_maker *make, ce_call *call) {
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    calendar_interval *intervals;
    CE_SCRATCH(intervals, call->frame->arena, call->rows, call->frame->err);
    for (size_t i = 0; i < call->rows; i++) {
        intervals[i] = (calendar_interval){0};
        if (!make(call, i, &intervals[i])) CE_TRY(ce_call_decline(call, i));
        out[i] = ce_string_of((const uint8_t *)&intervals[i], sizeof *intervals);
    }
    return CE_OK;
}

static ce_status date_plus_months_batch(ce_call *call) { return ce_map_lanes(date_plus_months, 2, call); }
static ce_status plus_months_batch(ce_call *call) { return ce_map_lanes(plus_months, 2, call); }
static ce_status plus_day_time_batch(ce_call *call) { return ce_map_lanes(plus_day_time, 2, call); }
static ce_status plus_units_batch(ce_call *call) { return ce_map_lanes(plus_units, 5, call); }
static ce_status plus_calendar_batch(ce_call *call) { return ce_map_rows(plus_calendar, call); }
static ce_status date_plus_calendar_batch(ce_call *call) { return ce_map_rows(date_plus_calendar, call); }
static ce_status make_interval_batch(ce_call *call) { return make_intervals(from_fields, call); }
static ce_status negate_interval_batch(ce_call *call) { return make_intervals(negated, call); }

enum { FLAG = CE_KIND(CE_BOOLEAN), INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG), DECIMAL = CE_KIND(CE_DECIMAL) };
enum { DATE = CE_KIND(CE_DATE), TIME = CE_TIMESTAMPS, CALENDAR = CE_KIND(CE_BINARY) };
const ce_function ce_time_shift_functions[] = {
    {"add_months", {DATE, INT}, DATE, .run = date_plus_months_batch},
    {"add_interval", {TIME, INT, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = plus_months_batch},
    {"add_interval", {TIME, LONG, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = plus_day_time_batch},
    {"add_interval", {TIME, CALENDAR, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = plus_calendar_batch},
    {"add_interval", {DATE, CALENDAR, FLAG, CE_ZONE}, DATE, .bind = ce_bind_zone, .run = date_plus_calendar_batch},
    {"timestampadd", {LONG, TIME, INT, INT, LONG, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = plus_units_batch},
    {"make_interval", {INT, INT, INT, INT, INT, INT, DECIMAL}, CALENDAR, .run = make_interval_batch},
    {"negate_interval", {CALENDAR}, CALENDAR, .run = negate_interval_batch},
    {0},
};

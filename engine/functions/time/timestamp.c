/* timestamp.c: timestamps from and to their fields, dates, other zones and counts of seconds. */
#include <math.h>

#include "functions/scalars.h"
#include "functions/time/outcome.h"

CE_SCALAR ce_outcome hour(const int64_t *args, const ce_zone *zone) {
    return ce_value(ce_local_time_of(zone, args[0]).second_of_day / 3600);
}
CE_SCALAR ce_outcome minute(const int64_t *args, const ce_zone *zone) {
    return ce_value(ce_local_time_of(zone, args[0]).second_of_day / 60 % 60);
}
CE_SCALAR ce_outcome second(const int64_t *args, const ce_zone *zone) {
    return ce_value(ce_local_time_of(zone, args[0]).second_of_day % 60);
}
CE_SCALAR ce_outcome exact_second(const int64_t *args, const ce_zone *zone) {
    const ce_local_time time = ce_local_time_of(zone, args[0]);
    return ce_value(time.second_of_day % 60 * CE_SECOND_MICROS + time.micro_of_second);
}
CE_SCALAR ce_outcome to_date(const int64_t *args, const ce_zone *zone) {
    return ce_value(ce_local_time_of(zone, args[0]).days);
}
CE_SCALAR ce_outcome start_of_day(const int64_t *args, const ce_zone *zone) {
    return ce_timestamp(ce_zone_start_of_day(zone, args[0]), 0);
}

/* What the clocks of the second zone show when those of the first show the argument. */
CE_SCALAR ce_outcome convert_zone(const int64_t *args, const ce_zone *zones) {
    const int64_t instant = ce_zone_instant(&zones[0], ce_whole_units(args[0], CE_SECOND_MICROS));
    return ce_timestamp(instant + ce_zone_offset(&zones[1], instant), ce_within_unit(args[0], CE_SECOND_MICROS));
}

static ce_status bind_two_zones(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    ce_zone *zones;
    CE_ALLOC(zones, pool, 2, err);
    *bound = zones;
    CE_TRY(ce_zone_build(expr->args[1], pool, &zones[0], err));
    return ce_zone_build(expr->args[2], pool, &zones[1], err);
}

CE_SCALAR bool is_java_date(ce_civil_date date) {
    enum { MAX_YEAR = 999999999 };
    return date.year >= -MAX_YEAR && date.year <= MAX_YEAR && ce_date_exists(date);
}

CE_SCALAR ce_outcome make_date(const int64_t *args, CE_NO_ZONE) {
    const ce_civil_date date = {(int32_t)args[0], (int32_t)args[1], (int32_t)args[2]};
    return is_java_date(date) ? ce_value(ce_days_from_civil(date)) : ce_bad_input(args[3]);
}

/* Sixty seconds are the next minute. Spark lets far larger numbers of them wrap, in more ways than one. */
CE_SCALAR ce_outcome make_timestamp(const int64_t *args, const ce_zone *zone) {
    const ce_civil_date date = {(int32_t)args[0], (int32_t)args[1], (int32_t)args[2]};
    const int64_t hours = args[3], minutes = args[4], micros = args[5];
    if (micros != (int32_t)micros) return ce_no_value(CE_ROW_DECLINED);
    if (!is_java_date(date) || (uint64_t)hours > 23 || (uint64_t)minutes > 59 || (uint64_t)micros > CE_MINUTE_MICROS) {
        return ce_bad_input(args[6]);
    }
    const int64_t second_of_day = hours * 3600 + minutes * 60 + micros / CE_SECOND_MICROS;
    const int64_t instant = ce_zone_instant(zone, ce_days_from_civil(date) * CE_DAY_SECONDS + second_of_day);
    return ce_timestamp(instant, micros % CE_SECOND_MICROS);
}

CE_SCALAR ce_outcome unix_seconds(const int64_t *args, CE_NO_ZONE) {
    return ce_value(ce_whole_units(args[0], CE_SECOND_MICROS));
}
CE_SCALAR ce_outcome unix_millis(const int64_t *args, CE_NO_ZONE) { return ce_value(ce_whole_units(args[0], 1000)); }
/* This one rounds towards zero. */
CE_SCALAR ce_outcome unix_timestamp(const int64_t *args, CE_NO_ZONE) { return ce_value(args[0] / CE_SECOND_MICROS); }

CE_SCALAR ce_outcome saturate_seconds(const int64_t *args, CE_NO_ZONE) {
    const ce_outcome exact = ce_timestamp(args[0], 0);
    return exact.verdict == CE_ROW_DONE ? exact : ce_value(args[0] < 0 ? INT64_MIN : INT64_MAX);
}

CE_SCALAR ce_outcome floating_seconds(const ce_call *call, size_t row) {
    const double seconds = ce_double_arg(call, 0, row);
    return isfinite(seconds) ? ce_from_double(seconds * CE_SECOND_MICROS) : ce_no_value(CE_ROW_FAULT);
}

/* The second argument says whether digits beyond microseconds are an error. */
CE_SCALAR ce_outcome decimal_seconds(const ce_call *call, size_t row) {
    const ce_wide scaled = ce_wide_multiply(ce_wide_at(call->args, row), CE_SECOND_MICROS);
    const ce_wide one = ce_wide_of((ce_int128)ce_power_of_ten(call->args->type->scale));
    if (ce_long_arg(call, 1, row) && !ce_wide_is_zero(ce_wide_remainder(scaled, one))) return ce_no_value(CE_ROW_FAULT);
    return ce_from_wide(ce_wide_divide(scaled, one));
}

/* The same integers as another type, which is at least as wide. */
static ce_status reinterpret(ce_call *call) {
    ce_vector resized;
    CE_TRY(
        ce_vector_resize(call->args, call->rows, call->result.width, call->frame->arena, &resized, call->frame->err));
    call->result.values = resized.values;
    return CE_OK;
}

static ce_status hour_batch(ce_call *call) { return ce_map_lanes(hour, 1, call); }
static ce_status minute_batch(ce_call *call) { return ce_map_lanes(minute, 1, call); }
static ce_status second_batch(ce_call *call) { return ce_map_lanes(second, 1, call); }
static ce_status exact_second_batch(ce_call *call) { return ce_map_lanes(exact_second, 1, call); }
static ce_status to_date_batch(ce_call *call) { return ce_map_lanes(to_date, 1, call); }
static ce_status start_of_day_batch(ce_call *call) { return ce_map_lanes(start_of_day, 1, call); }
static ce_status convert_zone_batch(ce_call *call) { return ce_map_lanes(convert_zone, 1, call); }
static ce_status make_date_batch(ce_call *call) { return ce_map_lanes(make_date, 4, call); }
static ce_status make_timestamp_batch(ce_call *call) { return ce_map_lanes(make_timestamp, 7, call); }
static ce_status unix_seconds_batch(ce_call *call) { return ce_map_lanes(unix_seconds, 1, call); }
static ce_status unix_millis_batch(ce_call *call) { return ce_map_lanes(unix_millis, 1, call); }
static ce_status unix_timestamp_batch(ce_call *call) { return ce_map_lanes(unix_timestamp, 1, call); }
static ce_status saturate_seconds_batch(ce_call *call) { return ce_map_lanes(saturate_seconds, 1, call); }
static ce_status floating_seconds_batch(ce_call *call) { return ce_map_rows(floating_seconds, call); }
static ce_status decimal_seconds_batch(ce_call *call) { return ce_map_rows(decimal_seconds, call); }

enum { FLAG = CE_KIND(CE_BOOLEAN), INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG), DECIMAL = CE_KIND(CE_DECIMAL) };
enum { DATE = CE_KIND(CE_DATE), TIME = CE_TIMESTAMPS, COUNT = FLAG | CE_INTEGRALS | DATE | TIME };
const ce_function ce_timestamp_functions[] = {
    {"hour", {TIME, CE_ZONE}, INT, .bind = ce_bind_zone, .run = hour_batch},
    {"minute", {TIME, CE_ZONE}, INT, .bind = ce_bind_zone, .run = minute_batch},
    {"second", {TIME, CE_ZONE}, INT, .bind = ce_bind_zone, .run = second_batch},
    {"second", {TIME, CE_ZONE}, DECIMAL, .bind = ce_bind_zone, .run = exact_second_batch},
    {"to_date", {TIME, CE_ZONE}, DATE, .bind = ce_bind_zone, .run = to_date_batch},
    {"start_of_day", {DATE, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = start_of_day_batch},
    {"convert_zone", {TIME, CE_ZONE, CE_ZONE}, TIME, .bind = bind_two_zones, .run = convert_zone_batch},
    {"make_date", {INT, INT, INT, FLAG}, DATE, .run = make_date_batch},
    {"make_timestamp",
     {INT, INT, INT, INT, INT, DECIMAL, FLAG, CE_ZONE},
     TIME,
     .bind = ce_bind_zone,
     .run = make_timestamp_batch},
    {"unix_seconds", {TIME}, CE_INTEGRALS, .run = unix_seconds_batch},
    {"unix_millis", {TIME}, LONG, .run = unix_millis_batch},
    {"unix_timestamp", {TIME}, LONG, .run = unix_timestamp_batch},
    {"from_seconds", {CE_INTEGRALS}, TIME, .run = saturate_seconds_batch},
    {"from_seconds", {CE_FLOATS}, TIME, .run = floating_seconds_batch},
    {"from_seconds", {DECIMAL, FLAG}, TIME, .run = decimal_seconds_batch},
    {"reinterpret", {COUNT}, COUNT, .run = reinterpret},
    {0},
};

/* difference.c: the time between two dates or timestamps. It is that between their local times, whatever the offsets.
 */
#include <math.h>

#include "functions/scalars.h"
#include "functions/time/outcome.h"

CE_SCALAR ce_outcome micros_between(int64_t start, int64_t end, const ce_zone *zone) {
    const int32_t gained = ce_local_time_of(zone, end).offset - ce_local_time_of(zone, start).offset;
    return ce_timestamp(gained, (ce_int128)end - start);
}

CE_SCALAR ce_outcome subtract_dates(const int64_t *args, CE_NO_ZONE) {
    return ce_timestamp((args[0] - args[1]) * CE_DAY_SECONDS, 0);
}
CE_SCALAR ce_outcome subtract_timestamps(const int64_t *args, const ce_zone *zone) {
    return micros_between(args[1], args[0], zone);
}

/* The third argument is a unit, in microseconds. */
CE_SCALAR ce_outcome whole_units_between(const int64_t *args, const ce_zone *zone) {
    const ce_outcome micros = micros_between(args[0], args[1], zone);
    return micros.verdict == CE_ROW_DONE ? ce_value(micros.value / CE_MAX(args[2], 1)) : ce_no_value(CE_ROW_DECLINED);
}

CE_SCALAR int64_t month_number(ce_civil_date date) { return INT64_C(12) * date.year + date.month; }
CE_SCALAR int64_t micro_of_day(ce_local_time time) {
    return (int64_t)time.second_of_day * CE_SECOND_MICROS + time.micro_of_second;
}

/* The third argument is a unit, in months. As in java.time, a last day that is not complete is dropped first. */
CE_SCALAR ce_outcome whole_months_between(const int64_t *args, const ce_zone *zone) {
    const ce_local_time start = ce_local_time_of(zone, args[0]), end = ce_local_time_of(zone, args[1]);
    const int32_t last_day = end.days - (end.days > start.days && micro_of_day(end) < micro_of_day(start)) +
                             (end.days < start.days && micro_of_day(end) > micro_of_day(start));
    const ce_civil_date from = ce_civil_from_days(start.days), to = ce_civil_from_days(last_day);
    const int64_t months = (32 * (month_number(to) - month_number(from)) + to.day - from.day) / 32;
    return ce_value(months / CE_MAX(args[2], 1));
}

/* Every month has 31 days here. The third argument says whether to round to eight digits. */
CE_SCALAR ce_outcome months_between(const int64_t *args, const ce_zone *zone) {
    const int32_t end_day = ce_local_time_of(zone, args[0]).days, start_day = ce_local_time_of(zone, args[1]).days;
    const ce_civil_date to = ce_civil_from_days(end_day), from = ce_civil_from_days(start_day);
    double months = (double)(month_number(to) - month_number(from));
    if (to.day != from.day && (to.day != ce_month_length(to) || from.day != ce_month_length(from))) {
        const ce_outcome end_midnight = ce_timestamp(ce_zone_start_of_day(zone, end_day), 0);
        const ce_outcome start_midnight = ce_timestamp(ce_zone_start_of_day(zone, start_day), 0);
        if (end_midnight.verdict != CE_ROW_DONE || start_midnight.verdict != CE_ROW_DONE) {
            return ce_no_value(CE_ROW_FAULT);
        }
        const int64_t seconds = (int64_t)(to.day - from.day) * CE_DAY_SECONDS +
                                (args[0] - end_midnight.value) / CE_SECOND_MICROS -
                                (args[1] - start_midnight.value) / CE_SECOND_MICROS;
        months += (double)seconds / (31 * CE_DAY_SECONDS);
        if (args[2]) months = floor(months * 1e8 + 0.5) / 1e8;
    }
    return ce_value((int64_t)ce_load64(&months));
}

static ce_status subtract_dates_batch(ce_call *call) { return ce_map_lanes(subtract_dates, 2, call); }
static ce_status subtract_timestamps_batch(ce_call *call) { return ce_map_lanes(subtract_timestamps, 2, call); }
static ce_status whole_units_batch(ce_call *call) { return ce_map_lanes(whole_units_between, 3, call); }
static ce_status whole_months_batch(ce_call *call) { return ce_map_lanes(whole_months_between, 3, call); }
static ce_status months_between_batch(ce_call *call) { return ce_map_lanes(months_between, 3, call); }

enum { FLAG = CE_KIND(CE_BOOLEAN), INT = CE_KIND(CE_INT), LONG = CE_KIND(CE_LONG), DOUBLE = CE_KIND(CE_DOUBLE) };
enum { DATE = CE_KIND(CE_DATE), TIME = CE_TIMESTAMPS };
const ce_function ce_time_difference_functions[] = {
    {"subtract_times", {DATE, DATE}, LONG, .run = subtract_dates_batch},
    {"subtract_times", {TIME, TIME, CE_ZONE}, LONG, .bind = ce_bind_zone, .run = subtract_timestamps_batch},
    {"whole_units_between", {TIME, TIME, LONG, CE_ZONE}, LONG, .bind = ce_bind_zone, .run = whole_units_batch},
    {"whole_months_between", {TIME, TIME, INT, CE_ZONE}, LONG, .bind = ce_bind_zone, .run = whole_months_batch},
    {"months_between", {TIME, TIME, FLAG, CE_ZONE}, DOUBLE, .bind = ce_bind_zone, .run = months_between_batch},
    {0},
};

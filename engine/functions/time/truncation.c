/* truncation.c: the functions that move a time to a boundary which an argument names. */
#include "functions/scalars.h"
#include "functions/time/outcome.h"
#include "functions/time/spelling.h"

/* What a name may be instead of a unit or a weekday. */
enum { UNKNOWN = -1, NOT_ASCII = -2 };
typedef enum { MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, YEAR } time_unit;

static bool is_word(ce_text text, const char *word, size_t max_bytes) {
    return ce_read_word(&text, word, max_bytes) && ce_at_end(text);
}

static int64_t unit_named(ce_text name) {
    static const struct {
        const char *name;
        time_unit unit;
    } units[] = {{"microsecond", MICROSECOND},
                 {"millisecond", MILLISECOND},
                 {"second", SECOND},
                 {"minute", MINUTE},
                 {"hour", HOUR},
                 {"day", DAY},
                 {"dd", DAY},
                 {"week", WEEK},
                 {"month", MONTH},
                 {"mon", MONTH},
                 {"mm", MONTH},
                 {"quarter", QUARTER},
                 {"year", YEAR},
                 {"yyyy", YEAR},
                 {"yy", YEAR}};
    for (size_t i = 0; i < CE_COUNT(units); i++) {
        if (is_word(name, units[i].name, SIZE_MAX)) return units[i].unit;
    }
    return ce_exceeds_ascii(name) ? NOT_ASCII : UNKNOWN;
}

static int64_t weekday_named(ce_text name) {
    for (int64_t day = 0; day < 7; day++) {
        const char *full = ce_weekday_names[day];
        if (is_word(name, full, 2) || is_word(name, full, 3) || is_word(name, full, SIZE_MAX)) return day;
    }
    return ce_exceeds_ascii(name) ? NOT_ASCII : UNKNOWN;
}

/* Replaces one of the call's first two arguments with what it names, so that a constant is read once a batch. */
static ce_status look_up_names(ce_call *call, size_t arg, int64_t meaning(ce_text)) {
    const ce_vector *names = &call->args[arg];
    const size_t count = names->encoding == CE_FLAT ? call->rows : 1;
    int64_t *meanings;
    ce_vector *args;
    CE_SCRATCH(meanings, call->frame->arena, count, call->frame->err);
    CE_SCRATCH(args, call->frame->arena, 2, call->frame->err);
    for (size_t i = 0; i < count; i++) meanings[i] = meaning(ce_text_at(names, i));
    args[1 - arg] = call->args[1 - arg];
    args[arg] = ce_flat(ce_type_of(CE_LONG), sizeof *meanings, meanings, NULL);
    args[arg].encoding = names->encoding;
    call->args = args;
    return CE_OK;
}

/* Spark's arithmetic in days wraps here, on the way or in the result. */
CE_SCALAR bool is_among_first_dates(int64_t days) { return days < INT32_MIN + 14; }

CE_SCALAR int64_t first_day_of(int64_t unit, int32_t days) {
    if (unit == WEEK) return (int64_t)days - ce_weekday(days);
    const ce_civil_date date = ce_civil_from_days(days);
    if (unit == MONTH) return (int64_t)days - date.day + 1;
    return ce_days_from_civil((ce_civil_date){date.year, unit == YEAR ? 1 : date.month - (date.month - 1) % 3, 1});
}

CE_SCALAR ce_outcome truncate_date(const int64_t *args, CE_NO_ZONE) {
    const int64_t days = args[0], unit = args[1];
    if (unit == NOT_ASCII || is_among_first_dates(days)) return ce_no_value(CE_ROW_DECLINED);
    return unit < WEEK ? ce_no_value(CE_ROW_NULL) : ce_value(first_day_of(unit, (int32_t)days));
}

CE_SCALAR ce_outcome truncate_timestamp(const int64_t *args, const ce_zone *zone) {
    const int64_t unit = args[0], micros = args[1];
    switch (unit) {
    case NOT_ASCII: return ce_no_value(CE_ROW_DECLINED);
    case UNKNOWN: return ce_no_value(CE_ROW_NULL);
    case MICROSECOND: return ce_value(micros);
    case MILLISECOND: return ce_value((int64_t)((uint64_t)micros - (uint64_t)ce_within_unit(micros, 1000)));
    case SECOND: return ce_value((int64_t)((uint64_t)micros - (uint64_t)ce_within_unit(micros, CE_SECOND_MICROS)));
    }
    const ce_local_time time = ce_local_time_of(zone, micros);
    if (unit > DAY) return ce_timestamp(ce_zone_start_of_day(zone, first_day_of(unit, time.days)), 0);
    const int32_t excess = unit == DAY    ? time.second_of_day
                           : unit == HOUR ? time.second_of_day % 3600
                                          : time.second_of_day % 60;
    return ce_timestamp(ce_zone_instant_keeping(zone, time.seconds - excess, time.offset), 0);
}

CE_SCALAR ce_outcome next_day(const int64_t *args, CE_NO_ZONE) {
    const int64_t days = args[0], weekday = args[1];
    if (weekday == NOT_ASCII || is_among_first_dates(days)) return ce_no_value(CE_ROW_DECLINED);
    if (weekday == UNKNOWN) return ce_no_value(CE_ROW_FAULT);
    return ce_value(days + (weekday - ce_weekday((int32_t)days) + 6) % 7 + 1);
}

static ce_status truncate_date_batch(ce_call *call) {
    CE_TRY(look_up_names(call, 1, unit_named));
    return ce_map_lanes(truncate_date, 2, call);
}
static ce_status truncate_timestamp_batch(ce_call *call) {
    CE_TRY(look_up_names(call, 0, unit_named));
    return ce_map_lanes(truncate_timestamp, 2, call);
}
static ce_status next_day_batch(ce_call *call) {
    CE_TRY(look_up_names(call, 1, weekday_named));
    return ce_map_lanes(next_day, 2, call);
}

enum { DATE = CE_KIND(CE_DATE), TIME = CE_TIMESTAMPS, STRING = CE_KIND(CE_STRING) };
const ce_function ce_time_truncation_functions[] = {
    {"trunc", {DATE, STRING}, DATE, .run = truncate_date_batch},
    {"date_trunc", {STRING, TIME, CE_ZONE}, TIME, .bind = ce_bind_zone, .run = truncate_timestamp_batch},
    {"next_day", {DATE, STRING}, DATE, .run = next_day_batch},
    {0},
};

/* date.c: the fields of dates, and arithmetic in days, which wraps even under ANSI. */
#include "functions/calendar.h"
#include "functions/scalars.h"

#define T int32_t
#define R int32_t
#define U uint32_t
#define NAME(name) days_##name
#include "functions/map.inc"

typedef struct {
    int32_t year, week;
} iso_week;

/* A week belongs to the year of its Thursday. */
CE_SCALAR iso_week week_of(int32_t days) {
    const ce_civil_date date = ce_civil_from_days(days);
    const int32_t thursday = ce_day_of_year(date) - 1 - ce_weekday(days) + 3;
    if (thursday < 0) return (iso_week){date.year - 1, (thursday + ce_year_length(date.year - 1)) / 7 + 1};
    if (thursday >= ce_year_length(date.year)) return (iso_week){date.year + 1, 1};
    return (iso_week){date.year, thursday / 7 + 1};
}

CE_SCALAR int32_t year(int32_t days, CE_FAULT) { return ce_civil_from_days(days).year; }
CE_SCALAR int32_t quarter(int32_t days, CE_FAULT) { return (ce_civil_from_days(days).month + 2) / 3; }
CE_SCALAR int32_t month(int32_t days, CE_FAULT) { return ce_civil_from_days(days).month; }
CE_SCALAR int32_t day(int32_t days, CE_FAULT) { return ce_civil_from_days(days).day; }
CE_SCALAR int32_t day_of_year(int32_t days, CE_FAULT) { return ce_day_of_year(ce_civil_from_days(days)); }
CE_SCALAR int32_t weekday(int32_t days, CE_FAULT) { return ce_weekday(days); }
CE_SCALAR int32_t day_of_week(int32_t days, CE_FAULT) { return (ce_weekday(days) + 1) % 7 + 1; }
CE_SCALAR int32_t week_of_year(int32_t days, CE_FAULT) { return week_of(days).week; }
CE_SCALAR int32_t year_of_week(int32_t days, CE_FAULT) { return week_of(days).year; }
CE_SCALAR int32_t add(int32_t a, int32_t b, CE_FAULT) { return (int32_t)((uint32_t)a + (uint32_t)b); }
CE_SCALAR int32_t subtract(int32_t a, int32_t b, CE_FAULT) { return (int32_t)((uint32_t)a - (uint32_t)b); }
CE_SCALAR int32_t last_day(int32_t days, CE_FAULT) {
    const ce_civil_date date = ce_civil_from_days(days);
    return add(days, ce_month_length(date) - date.day, fault);
}

static ce_status year_batch(ce_call *call) { return days_map1(year, call); }
static ce_status quarter_batch(ce_call *call) { return days_map1(quarter, call); }
static ce_status month_batch(ce_call *call) { return days_map1(month, call); }
static ce_status day_batch(ce_call *call) { return days_map1(day, call); }
static ce_status day_of_year_batch(ce_call *call) { return days_map1(day_of_year, call); }
static ce_status weekday_batch(ce_call *call) { return days_map1(weekday, call); }
static ce_status day_of_week_batch(ce_call *call) { return days_map1(day_of_week, call); }
static ce_status week_of_year_batch(ce_call *call) { return days_map1(week_of_year, call); }
static ce_status year_of_week_batch(ce_call *call) { return days_map1(year_of_week, call); }
static ce_status last_day_batch(ce_call *call) { return days_map1(last_day, call); }
static ce_status add_batch(ce_call *call) { return days_map2(add, call); }
static ce_status subtract_batch(ce_call *call) { return days_map2(subtract, call); }

enum { DATE = CE_KIND(CE_DATE), INT = CE_KIND(CE_INT) };
const ce_function ce_date_functions[] = {
    {"year", {DATE}, INT, .run = year_batch},
    {"quarter", {DATE}, INT, .run = quarter_batch},
    {"month", {DATE}, INT, .run = month_batch},
    {"day", {DATE}, INT, .run = day_batch},
    {"day_of_year", {DATE}, INT, .run = day_of_year_batch},
    {"weekday", {DATE}, INT, .run = weekday_batch},
    {"day_of_week", {DATE}, INT, .run = day_of_week_batch},
    {"week_of_year", {DATE}, INT, .run = week_of_year_batch},
    {"year_of_week", {DATE}, INT, .run = year_of_week_batch},
    {"last_day", {DATE}, DATE, .run = last_day_batch},
    {"date_add", {DATE, INT}, DATE, .run = add_batch},
    {"date_sub", {DATE, INT}, DATE, .run = subtract_batch},
    {"date_diff", {DATE, DATE}, INT, .run = subtract_batch},
    {0},
};

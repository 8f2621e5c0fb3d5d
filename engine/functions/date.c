/* date.c: the fields of dates, and arithmetic in days, which wraps even under ANSI. */
#include "functions/calendar.h"
#include "functions/scalars.h"

#define T int32_t
#define R int32_t
#define U uint32_t
#define NAME(name) days_##name
#include "functions/map.inc"

CE_SCALAR int32_t year(int32_t days, CE_FAULT) { return ce_civil_from_days(days).year; }
CE_SCALAR int32_t quarter(int32_t days, CE_FAULT) { return (ce_civil_from_days(days).month + 2) / 3; }
CE_SCALAR int32_t month(int32_t days, CE_FAULT) { return ce_civil_from_days(days).month; }
CE_SCALAR int32_t day(int32_t days, CE_FAULT) { return ce_civil_from_days(days).day; }
CE_SCALAR int32_t add(int32_t a, int32_t b, CE_FAULT) { return (int32_t)((uint32_t)a + (uint32_t)b); }
CE_SCALAR int32_t subtract(int32_t a, int32_t b, CE_FAULT) { return (int32_t)((uint32_t)a - (uint32_t)b); }

static ce_status year_batch(ce_call *call) { return days_map1(year, call); }
static ce_status quarter_batch(ce_call *call) { return days_map1(quarter, call); }
static ce_status month_batch(ce_call *call) { return days_map1(month, call); }
static ce_status day_batch(ce_call *call) { return days_map1(day, call); }
static ce_status add_batch(ce_call *call) { return days_map2(add, call); }
static ce_status subtract_batch(ce_call *call) { return days_map2(subtract, call); }

enum { DATE = CE_KIND(CE_DATE), INT = CE_KIND(CE_INT) };
const ce_function ce_date_functions[] = {
    {"year", {DATE}, INT, .run = year_batch},
    {"quarter", {DATE}, INT, .run = quarter_batch},
    {"month", {DATE}, INT, .run = month_batch},
    {"day", {DATE}, INT, .run = day_batch},
    {"date_add", {DATE, INT}, DATE, .run = add_batch},
    {"date_sub", {DATE, INT}, DATE, .run = subtract_batch},
    {"date_diff", {DATE, DATE}, INT, .run = subtract_batch},
    {0},
};

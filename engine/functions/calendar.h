/* calendar.h: the proleptic Gregorian calendar, over every 32-bit count of days. */
#pragma once
#include "expr/function.h"

enum { CE_SECOND_MICROS = 1000000, CE_DAY_SECONDS = 86400, CE_ERA_DAYS = 146097 };
#define CE_MINUTE_MICROS (INT64_C(60) * CE_SECOND_MICROS)
#define CE_HOUR_MICROS (60 * CE_MINUTE_MICROS)
#define CE_DAY_MICROS (24 * CE_HOUR_MICROS)

/* Units are positive. */
CE_SCALAR int64_t ce_whole_units(int64_t value, int64_t unit) { return value / unit - (value % unit < 0); }
CE_SCALAR int64_t ce_within_unit(int64_t value, int64_t unit) { return value % unit + (value % unit < 0 ? unit : 0); }

typedef struct {
    int32_t year, month, day;
} ce_civil_date;

/* Counts in eras of 400 years that start in March, so that the leap day comes last. All in 32 bits, to vectorise. */
CE_SCALAR ce_civil_date ce_civil_from_days(int32_t days) {
    enum { ERA_DAYS = CE_ERA_DAYS, EPOCH_ERA = 4, EPOCH_DAY_OF_ERA = 135080 };
    const uint32_t shifted = (uint32_t)(days % ERA_DAYS + EPOCH_DAY_OF_ERA + ERA_DAYS);
    const int32_t era = days / ERA_DAYS + EPOCH_ERA - 1 + (int32_t)(shifted / ERA_DAYS);
    const uint32_t day_of_era = shifted % ERA_DAYS;
    const uint32_t year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    const uint32_t day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    const uint32_t from_march = (5 * day_of_year + 2) / 153;
    return (ce_civil_date){
        .year = era * 400 + (int32_t)year_of_era + (from_march >= 10),
        .month = (int32_t)(from_march < 10 ? from_march + 3 : from_march - 9),
        .day = (int32_t)(day_of_year - (153 * from_march + 2) / 5 + 1),
    };
}

CE_SCALAR int64_t ce_days_from_civil(ce_civil_date date) {
    enum { EPOCH_DAY = 719468 };
    const int64_t year = (int64_t)date.year - (date.month <= 2);
    const uint32_t year_of_era = (uint32_t)ce_within_unit(year, 400);
    const uint32_t from_march = (uint32_t)(date.month <= 2 ? date.month + 9 : date.month - 3);
    const uint32_t day_of_era = 365 * year_of_era + year_of_era / 4 - year_of_era / 100 + (153 * from_march + 2) / 5;
    return ce_whole_units(year, 400) * CE_ERA_DAYS + day_of_era + date.day - 1 - EPOCH_DAY;
}

CE_SCALAR int32_t ce_year_length(int32_t year) {
    return 365 + ((year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0)));
}
CE_SCALAR int32_t ce_month_length(ce_civil_date date) {
    return date.month == 2 ? 28 + ce_year_length(date.year) - 365 : 30 + ((date.month ^ date.month >> 3) & 1);
}
CE_SCALAR bool ce_date_exists(ce_civil_date date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= ce_month_length(date);
}

/* From 1. */
CE_SCALAR int32_t ce_day_of_year(ce_civil_date date) {
    return 275 * date.month / 9 - (date.month > 2 ? 367 - ce_year_length(date.year) : 0) + date.day - 30;
}
/* From 0, for Monday. */
CE_SCALAR int32_t ce_weekday(int32_t days) { return (days % 7 + 10) % 7; }

/* A day that the other month lacks becomes its last. */
CE_SCALAR int64_t ce_add_months(int32_t days, int32_t months) {
    const ce_civil_date from = ce_civil_from_days(days);
    const int64_t month = INT64_C(12) * from.year + from.month - 1 + months;
    ce_civil_date to = {(int32_t)ce_whole_units(month, 12), (int32_t)ce_within_unit(month, 12) + 1, 0};
    to.day = CE_MIN(from.day, ce_month_length(to));
    return ce_days_from_civil(to);
}

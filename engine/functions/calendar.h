/* calendar.h: the proleptic Gregorian calendar, over every 32-bit count of days. */
#pragma once
#include "expr/function.h"

typedef struct {
    int32_t year, month, day;
} ce_civil_date;

/* Counts in eras of 400 years that start in March, so that the leap day comes last. All in 32 bits, to vectorise. */
CE_SCALAR ce_civil_date ce_civil_from_days(int32_t days) {
    enum { ERA_DAYS = 146097, EPOCH_ERA = 4, EPOCH_DAY_OF_ERA = 135080 };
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

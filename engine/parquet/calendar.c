#include "parquet/calendar.h"

/* As text, which is how Spark compares them. */
static bool version_before(ce_reader version, const char *other) {
    const int order = memcmp(version.at, other, CE_MIN(version.bytes_left, strlen(other)));
    return order < 0 || (order == 0 && version.bytes_left < strlen(other));
}

ce_rebase ce_rebase_for(const ce_pq_footer *footer, bool int96, ce_rebase_mode configured, const ce_host *host) {
    ce_rebase rebase = {configured, int96, footer->time_zone, host};
    if (footer->spark_version.at) {
        const bool legacy = version_before(footer->spark_version, int96 ? "3.1.0" : "3.0.0") ||
                            (int96 ? footer->legacy_int96 : footer->legacy_datetime);
        rebase.mode = legacy ? CE_REBASE_LEGACY : CE_REBASE_CORRECTED;
    }
    return rebase;
}

static ce_status refuse(const ce_rebase *rebase, ce_error *err) {
    return ce_fail(err, CE_ERROR_AMBIGUOUS_CALENDAR, "format", rebase->int96 ? "Parquet INT96" : "Parquet", NULL);
}

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

/* The calendars drift apart by a day at the end of February in three centuries of four. A Julian 29 February that the
 * other calendar lacks becomes 1 March. */
static int32_t rebase_day(int32_t day) {
    enum { JULIAN_1_MARCH_YEAR_0 = -719470, DAYS_PER_JULIAN_CENTURY = 36525 };
    const int64_t century = floor_divide((int64_t)day - JULIAN_1_MARCH_YEAR_0, DAYS_PER_JULIAN_CENTURY);
    return (int32_t)(day + 2 - century + floor_divide(century, 4));
}

ce_status ce_rebase_days(const ce_rebase *rebase, int32_t *days, size_t count, ce_error *err) {
    if (rebase->mode == CE_REBASE_CORRECTED) return CE_OK;
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < count; i++) least = CE_MIN(least, days[i]);
    if (least >= CE_FIRST_GREGORIAN_DAY) return CE_OK;
    if (rebase->mode == CE_REBASE_EXCEPTION) return refuse(rebase, err);
    for (size_t i = 0; i < count; i++) days[i] = days[i] < CE_FIRST_GREGORIAN_DAY ? rebase_day(days[i]) : days[i];
    return CE_OK;
}

ce_status ce_rebase_micros(const ce_rebase *rebase, int64_t *micros, size_t count, ce_error *err) {
    if (rebase->mode == CE_REBASE_CORRECTED) return CE_OK;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) least = CE_MIN(least, micros[i]);
    if (least >= CE_FIRST_AGREED_MICROS) return CE_OK;
    if (rebase->mode == CE_REBASE_EXCEPTION) return refuse(rebase, err);
    /* The answer depends on two of the JVM's time zone databases, which disagree before 1900. */
    const ce_host *host = rebase->host;
    if (!host->rebase_timestamps) return ce_bad_plan(err, "this host cannot rebase timestamps before 1900");
    const ce_reader zone = rebase->time_zone;
    const ce_status status = host->rebase_timestamps(host->context, zone.at, zone.bytes_left, micros, count);
    return status == CE_OK ? CE_OK : ce_host_failed(err);
}

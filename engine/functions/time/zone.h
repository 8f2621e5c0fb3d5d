/* zone.h: time zones, by the rules of the JVM that made the plan. docs/plans.md describes the constant that holds them.
 *
 * Instants and local times are counted in seconds here, so that no offset makes a timestamp overflow on the way. */
#pragma once
#include "functions/calendar.h"

/* The time up to a transition. */
typedef struct {
    int64_t end;
    int32_t offset, next_offset;
} ce_zone_period;

enum { CE_ZONE_BUCKET_BITS = 23 }; /* 97 days, in which there is seldom a second transition. */
#define CE_ERA_SECONDS ((int64_t)CE_ERA_DAYS * CE_DAY_SECONDS)

typedef struct {
    const ce_zone_period *periods; /* The last never ends. */
    const uint16_t *buckets;       /* The first period worth trying, from periods[0].end on. NULL for a fixed offset. */
    int64_t last_bucket;
    int64_t horizon; /* The calendar repeats after an era, so a later time has the offset of one before this. */
} ce_zone;

/* From a binary literal. */
CE_CHECKED ce_status ce_zone_build(const ce_expr *literal, ce_pool *pool, ce_zone *out, ce_error *err);
/* The `bind` of a function whose last argument is a zone. */
CE_CHECKED ce_status ce_bind_zone(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err);

/* The local times that a transition skips or repeats count towards the period before it. */
CE_INLINE bool ce_zone_period_is_over(const ce_zone_period *period, int64_t seconds, bool is_local) {
    return seconds >= period->end + (is_local ? CE_MAX(period->offset, period->next_offset) : 0);
}

CE_INLINE ce_zone_period ce_zone_period_at(const ce_zone *zone, int64_t seconds, bool is_local) {
    const ce_zone_period *period = zone->periods;
    if (!zone->buckets) return *period;
    int64_t skipped = 0;
    if (__builtin_expect(seconds >= zone->horizon, 0)) {
        skipped = ((seconds - zone->horizon) / CE_ERA_SECONDS + 1) * CE_ERA_SECONDS;
        seconds -= skipped;
    }
    const int64_t bucket = CE_MAX(seconds - period->end, 0) >> CE_ZONE_BUCKET_BITS;
    period += zone->buckets[CE_MIN(bucket, zone->last_bucket)];
    period += ce_zone_period_is_over(period, seconds, is_local); /* The one step that no branch would predict. */
    while (ce_zone_period_is_over(period, seconds, is_local)) period++;
    return (ce_zone_period){period->end + skipped, period->offset, period->next_offset};
}

CE_INLINE int32_t ce_zone_offset(const ce_zone *zone, int64_t instant) {
    return ce_zone_period_at(zone, instant, false).offset;
}

/* As java.time: a skipped time moves on by the length of the gap, and a repeated one is the earlier. */
CE_INLINE int64_t ce_zone_instant(const ce_zone *zone, int64_t local) {
    return local - ce_zone_period_at(zone, local, true).offset;
}

/* The same, but a repeated time keeps `offset` if it can. */
CE_INLINE int64_t ce_zone_instant_keeping(const ce_zone *zone, int64_t local, int32_t offset) {
    const ce_zone_period period = ce_zone_period_at(zone, local, true);
    return offset == period.next_offset && local - offset >= period.end ? local - offset : local - period.offset;
}

/* A day whose midnight is skipped starts with the transition. */
CE_INLINE int64_t ce_zone_start_of_day(const ce_zone *zone, int64_t days) {
    const ce_zone_period period = ce_zone_period_at(zone, days * CE_DAY_SECONDS, true);
    return CE_MIN(days * CE_DAY_SECONDS - period.offset, period.end);
}

/* A timestamp as the clocks of a zone show it. */
typedef struct {
    int64_t seconds; /* Since the local epoch. */
    int32_t days, second_of_day, micro_of_second, offset;
} ce_local_time;

CE_INLINE ce_local_time ce_local_time_of(const ce_zone *zone, int64_t micros) {
    const int64_t instant = ce_whole_units(micros, CE_SECOND_MICROS);
    const int32_t offset = ce_zone_offset(zone, instant);
    return (ce_local_time){.seconds = instant + offset,
                           .days = (int32_t)ce_whole_units(instant + offset, CE_DAY_SECONDS),
                           .second_of_day = (int32_t)ce_within_unit(instant + offset, CE_DAY_SECONDS),
                           .micro_of_second = (int32_t)ce_within_unit(micros, CE_SECOND_MICROS),
                           .offset = offset};
}

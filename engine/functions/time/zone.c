#include "functions/time/zone.h"

enum { MAX_TRANSITIONS = 10000, MAX_RULES = 16, MAX_OFFSET = 18 * 3600 };
/* An era, and the years around it that a local time could reach into. */
enum { RULE_YEARS = 404 };
#define MAX_TRANSITION_SECONDS (INT64_C(1) << 37)
#define NEVER (INT64_MAX / 2)

/* The parts of the constant, which need not be aligned. */
typedef struct __attribute__((packed)) {
    int32_t first_offset;
    uint16_t transition_count, rule_count;
} header;

typedef struct __attribute__((packed)) {
    int64_t instant;
    int32_t offset;
} transition;

typedef struct __attribute__((packed)) {
    int8_t month, day, weekday;
    int32_t seconds, offset;
} yearly_rule;

typedef struct {
    ce_zone_period *periods;
    size_t last;
} period_list;

static bool is_offset(int32_t seconds) { return seconds >= -MAX_OFFSET && seconds <= MAX_OFFSET; }

static bool is_after_last(const period_list *list, int64_t instant) {
    return list->last == 0 || instant > list->periods[list->last - 1].end;
}

static void append(period_list *list, int64_t instant, int32_t offset) {
    list->periods[list->last].end = instant;
    list->periods[list->last].next_offset = offset;
    list->periods[++list->last] = (ce_zone_period){NEVER, offset, offset};
}

static bool append_transitions(period_list *list, const transition *transitions, size_t count) {
    for (const transition *at = transitions; at < transitions + count; at++) {
        if (at->instant < -MAX_TRANSITION_SECONDS || at->instant > MAX_TRANSITION_SECONDS) return false;
        if (!is_after_last(list, at->instant) || !is_offset(at->offset)) return false;
        append(list, at->instant, at->offset);
    }
    return true;
}

static int64_t instant_in_year(const yearly_rule *rule, int32_t year) {
    ce_civil_date date = {year, rule->month, rule->day};
    if (rule->day < 0) date.day += ce_month_length(date) + 1;
    int64_t days = ce_days_from_civil(date);
    if (rule->weekday >= 0) {
        const int64_t ahead = ce_within_unit(rule->weekday - ce_weekday((int32_t)days), 7);
        days += rule->day < 0 && ahead > 0 ? ahead - 7 : ahead;
    }
    return days * CE_DAY_SECONDS + rule->seconds;
}

/* The rules take over after the last listed transition. */
static bool append_rules(period_list *list, const yearly_rule *rules, size_t count, int64_t *horizon) {
    if (list->last == 0) return false;
    const int64_t last_day = ce_whole_units(list->periods[list->last - 1].end, CE_DAY_SECONDS);
    const int32_t first_year = ce_civil_from_days((int32_t)last_day).year;
    *horizon = ce_days_from_civil((ce_civil_date){first_year + 2, 1, 1}) * CE_DAY_SECONDS + CE_ERA_SECONDS;
    for (int32_t year = first_year; year < first_year + RULE_YEARS; year++) {
        for (const yearly_rule *rule = rules; rule < rules + count; rule++) {
            if (rule->month < 1 || rule->month > 12 || !is_offset(rule->offset)) return false;
            const int64_t instant = instant_in_year(rule, year);
            if (is_after_last(list, instant)) append(list, instant, rule->offset);
        }
    }
    return true;
}

/* A bucket serves local times too, which may be an offset away from their instants. */
static ce_status index_periods(period_list list, ce_pool *pool, ce_zone *zone, ce_error *err) {
    const int64_t start = list.periods[0].end;
    zone->last_bucket = (list.periods[list.last - 1].end - start) >> CE_ZONE_BUCKET_BITS;
    uint16_t *buckets, period = 0;
    CE_ALLOC(buckets, pool, (size_t)zone->last_bucket + 1, err);
    for (int64_t bucket = 0; bucket <= zone->last_bucket; bucket++) {
        while (list.periods[period].end + MAX_OFFSET < start + (bucket << CE_ZONE_BUCKET_BITS)) period++;
        buckets[bucket] = period;
    }
    zone->buckets = buckets;
    return CE_OK;
}

static const header *header_of(const ce_expr *literal) {
    if (literal->form != CE_EXPR_LITERAL || !ce_vector_valid(&literal->literal, 0)) return NULL;
    const ce_string *bytes = literal->literal.values;
    if (bytes->size < sizeof(header)) return NULL;
    const header *head = (const header *)ce_string_data(bytes);
    if (head->transition_count > MAX_TRANSITIONS || head->rule_count > MAX_RULES) return NULL;
    const size_t body_bytes = head->transition_count * sizeof(transition) + head->rule_count * sizeof(yearly_rule);
    return bytes->size == sizeof *head + body_bytes && is_offset(head->first_offset) ? head : NULL;
}

ce_status ce_zone_build(const ce_expr *literal, ce_pool *pool, ce_zone *out, ce_error *err) {
    const header *head = header_of(literal);
    if (!head) return ce_bad_plan(err, "a time zone is not a constant of the size that it declares");
    const transition *transitions = (const transition *)(head + 1);
    const yearly_rule *rules = (const yearly_rule *)(transitions + head->transition_count);
    period_list list = {0};
    CE_ALLOC(list.periods, pool, (size_t)1 + head->transition_count + head->rule_count * RULE_YEARS, err);
    list.periods[0] = (ce_zone_period){NEVER, head->first_offset, head->first_offset};
    *out = (ce_zone){.periods = list.periods, .horizon = NEVER};
    if (!append_transitions(&list, transitions, head->transition_count) ||
        (head->rule_count > 0 && !append_rules(&list, rules, head->rule_count, &out->horizon))) {
        return ce_bad_plan(err, "a time zone has a transition that is out of order or of range");
    }
    return list.last > 0 ? index_periods(list, pool, out, err) : CE_OK;
}

ce_status ce_bind_zone(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    ce_zone *zone;
    CE_ALLOC(zone, pool, 1, err);
    *bound = zone;
    return ce_zone_build(expr->args[expr->arg_count - 1], pool, zone, err);
}

/* cast.c: casts from strings to dates and timestamps, which take any leading part of "2024-02-29 23:59:59.9+01:00". */
#include "functions/time/cast.h"

#include "functions/scalars.h"
#include "functions/time/spelling.h"

/* False unless the text ends with the date, or goes on after a whole one with a separator, which stays unread. */
CE_INLINE bool read_date(ce_text *text, unsigned max_year_digits, int64_t *days) {
    ce_civil_date date = {.month = 1, .day = 1};
    const int32_t sign = ce_read_sign(text);
    if (!ce_read_number(text, 4, max_year_digits, &date.year)) return false;
    date.year *= sign;
    if (!ce_at_end(*text) && !(ce_read_char(text, '-') && ce_read_number(text, 1, 2, &date.month))) return false;
    if (!ce_at_end(*text) && !(ce_read_char(text, '-') && ce_read_number(text, 1, 2, &date.day))) return false;
    *days = ce_days_from_civil(date);
    return ce_date_exists(date) && (ce_at_end(*text) || *text->at == ' ' || *text->at == 'T');
}

/* Only a zone may be left, and only after the seconds. */
CE_INLINE bool read_time(ce_text *text, int32_t *second_of_day, int32_t *micros) {
    int32_t hour, minute = 0, second = 0;
    if (!ce_read_number(text, 1, 2, &hour)) return false;
    if (!ce_at_end(*text) && !(ce_read_char(text, ':') && ce_read_number(text, 1, 2, &minute))) return false;
    if (!ce_at_end(*text) && !(ce_read_char(text, ':') && ce_read_number(text, 1, 2, &second))) return false;
    if (ce_read_char(text, '.')) ce_read_fraction(text, micros);
    *second_of_day = hour * 3600 + minute * 60 + second;
    return hour < 24 && minute < 60 && second < 60 && !ce_at_digit(*text);
}

static bool is_plain_zone(ce_text text, int32_t *offset) {
    while (ce_read_char(&text, ' ')) continue;
    *offset = 0;
    if (ce_text_size(text) == 1 && *text.at == 'Z') return true;
    if (ce_text_size(text) == 3 && (memcmp(text.at, "UTC", 3) == 0 || memcmp(text.at, "GMT", 3) == 0)) return true;
    return ce_read_offset(&text, CE_OFFSET_HH | CE_OFFSET_HHMM | CE_OFFSET_HH_MM, offset) && ce_at_end(text);
}

/* Spark puts a time without a date on the current day. */
static bool may_be_time_alone(ce_text text) {
    int32_t hour;
    const bool is_marked = ce_read_char(&text, 'T');
    return ce_read_number(&text, 1, 2, &hour) && (is_marked || ce_read_char(&text, ':'));
}

ce_outcome ce_text_to_date(ce_text text) {
    text = ce_without_padding(text);
    int64_t days;
    return read_date(&text, 7, &days) && days == (int32_t)days ? ce_value(days) : ce_no_value(CE_ROW_FAULT);
}

ce_outcome ce_text_to_timestamp(ce_text text, const ce_zone *zone, bool ignores_offset) {
    text = ce_without_padding(text);
    const ce_text whole = text;
    int64_t days;
    int32_t second_of_day = 0, micros = 0, offset;
    if (!read_date(&text, 6, &days)) return ce_no_value(may_be_time_alone(whole) ? CE_ROW_DECLINED : CE_ROW_FAULT);
    const bool has_time = ce_read_char(&text, ' ') || ce_read_char(&text, 'T');
    if (has_time && !read_time(&text, &second_of_day, &micros)) return ce_no_value(CE_ROW_FAULT);
    const int64_t local = days * CE_DAY_SECONDS + second_of_day;
    if (ce_at_end(text)) return ce_timestamp(ce_zone_instant(zone, local), micros);
    if (!is_plain_zone(text, &offset)) return ce_no_value(CE_ROW_DECLINED);
    return ce_timestamp(ignores_offset ? local : local - offset, micros);
}

CE_SCALAR ce_outcome parse_date(const ce_call *call, size_t row) {
    return ce_text_to_date(ce_text_at(call->args, row));
}

CE_SCALAR ce_outcome parse_timestamp(const ce_call *call, size_t row) {
    return ce_text_to_timestamp(ce_text_at(call->args, row), call->bound, call->result.type->kind == CE_TIMESTAMP_NTZ);
}

static ce_status parse_date_batch(ce_call *call) { return ce_map_rows(parse_date, call); }
static ce_status parse_timestamp_batch(ce_call *call) { return ce_map_rows(parse_timestamp, call); }

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_time_cast_functions[] = {
    {"cast", {STRING}, CE_KIND(CE_DATE), .run = parse_date_batch},
    {"cast", {STRING, CE_ZONE}, CE_TIMESTAMPS, .bind = ce_bind_zone, .run = parse_timestamp_batch},
    {0},
};

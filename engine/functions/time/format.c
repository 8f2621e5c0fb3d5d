/* format.c: dates and timestamps as text, by a pattern, as java.time writes them in American English. */
#include <stdlib.h>

#include "functions/scalars.h"
#include "functions/time/outcome.h"
#include "functions/time/pattern.h"
#include "functions/time/spelling.h"

CE_INLINE char *write_year(char *at, int32_t year, unsigned count) {
    if (count == 2) return ce_write_two_digits(at, (uint32_t)abs(year) % 100);
    if (count >= 4 && year >= (int64_t)ce_power_of_ten(count)) *at++ = '+';
    return ce_write_number(at, year, count);
}

CE_INLINE char *write_name(char *at, const char *name, unsigned count) {
    return mempcpy(at, name, count == 4 ? strlen(name) : CE_SHORT_NAME_BYTES);
}

/* Seconds are dropped. */
static char *write_offset(char *at, int32_t offset, ce_pattern_token token) {
    const uint32_t hours = (uint32_t)abs(offset) / 3600, minutes = (uint32_t)abs(offset) / 60 % 60;
    const bool is_zero = hours == 0 && minutes == 0;
    if (is_zero && token.letter == 'X') return mempcpy(at, "Z", 1);
    *at++ = offset < 0 && !is_zero ? '-' : '+';
    at = ce_write_two_digits(at, hours);
    if (token.count == 3) *at++ = ':';
    return token.count > 1 || minutes > 0 ? ce_write_two_digits(at, minutes) : at;
}

CE_INLINE char *write_field(char *at, ce_pattern_token token, ce_local_time time, ce_civil_date date) {
    const unsigned count = token.count;
    const uint32_t seconds = (uint32_t)time.second_of_day;
    switch (token.letter) {
    case 'y': return write_year(at, date.year, count);
    case 'Q': return ce_write_number(at, (date.month + 2) / 3, count);
    case 'M':
        return count > 2 ? write_name(at, ce_month_names[date.month - 1], count)
                         : ce_write_number(at, date.month, count);
    case 'd': return ce_write_number(at, date.day, count);
    case 'D': return ce_write_number(at, ce_day_of_year(date), count);
    case 'E': return write_name(at, ce_weekday_names[ce_weekday(time.days)], count);
    case 'a': return mempcpy(at, seconds < 12 * 3600 ? "AM" : "PM", 2);
    case 'H': return ce_write_number(at, seconds / 3600, count);
    case 'k': return ce_write_number(at, (seconds / 3600 + 23) % 24 + 1, count);
    case 'K': return ce_write_number(at, seconds / 3600 % 12, count);
    case 'h': return ce_write_number(at, (seconds / 3600 + 11) % 12 + 1, count);
    case 'm': return ce_write_number(at, seconds / 60 % 60, count);
    case 's': return ce_write_number(at, seconds % 60, count);
    case 'S': memset(ce_write_micros(at, (uint32_t)time.micro_of_second), '0', 3); return at + count;
    case CE_TOKEN_FRACTION: return ce_write_fraction(at, (uint32_t)time.micro_of_second);
    default: return write_offset(at, time.offset, token);
    }
}

CE_INLINE char *write_time(const ce_call *call, size_t row, char *at) {
    const ce_time_pattern *pattern = call->bound;
    const int64_t value = ce_long_arg(call, 0, row);
    const ce_local_time time = call->args->type->kind == CE_DATE ? (ce_local_time){.days = (int32_t)value}
                                                                 : ce_local_time_of(&pattern->zone, value);
    const ce_civil_date date = ce_civil_from_days(time.days);
    for (const ce_pattern_token *token = pattern->tokens, *end = pattern->end; token < end; token++) {
        if (token->letter == CE_TOKEN_LITERAL) {
            *at++ = (char)token->count;
        } else {
            at = write_field(at, *token, time, date);
        }
    }
    return at;
}

static ce_status format_time(ce_call *call) {
    return ce_write_rows(write_time, ((const ce_time_pattern *)call->bound)->max_text_bytes, call);
}

const ce_function ce_time_format_functions[] = {
    {"format_time",
     {CE_KIND(CE_DATE) | CE_TIMESTAMPS, CE_KIND(CE_BINARY), CE_ZONE},
     CE_KIND(CE_STRING),
     .constant_tail = true,
     .bind = ce_bind_time_pattern,
     .run = format_time},
    {0},
};

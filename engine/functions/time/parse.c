/* parse.c: timestamps from text, by a pattern, as java.time reads them when it is strict.
 *
 * The plugin passes only patterns that give each field once, and in which no number's end is in doubt. */
#include "functions/scalars.h"
#include "functions/time/outcome.h"
#include "functions/time/pattern.h"
#include "functions/time/spelling.h"

typedef struct {
    ce_civil_date date;
    int32_t day_of_year, hour, minute, second, micros, offset;
    bool is_afternoon, has_offset;
} parsed_time;

CE_INLINE ce_verdict verdict_of(bool matches) { return matches ? CE_ROW_DONE : CE_ROW_FAULT; }

/* A single letter takes any number of digits, zeros in front too. */
CE_INLINE ce_verdict read_field(ce_text *text, unsigned count, int32_t min, int32_t max, int32_t *out) {
    if (!ce_read_number(text, count, count > 1 ? count : 9, out)) return CE_ROW_FAULT;
    return count == 1 && ce_at_digit(*text) ? CE_ROW_DECLINED : verdict_of(*out >= min && *out <= max);
}

CE_INLINE ce_verdict read_year(ce_text *text, unsigned count, int32_t *year) {
    if (ce_read_char(text, '+') || ce_read_char(text, '-')) return CE_ROW_DECLINED;
    const ce_verdict verdict = read_field(text, count, 0, INT32_MAX, year);
    if (count == 2) *year += 2000;
    return verdict;
}

static ce_verdict read_month_name(ce_text *text, unsigned count, int32_t *month) {
    for (*month = 1; *month <= 12; ++*month) {
        if (ce_read_word(text, ce_month_names[*month - 1], count == 4 ? SIZE_MAX : CE_SHORT_NAME_BYTES)) {
            return CE_ROW_DONE;
        }
    }
    return CE_ROW_FAULT;
}

/* The clocks that count from 1 write their last hour for 0. */
CE_INLINE ce_verdict read_hour(ce_text *text, unsigned count, int32_t first, int32_t hours, int32_t *hour) {
    const ce_verdict verdict = read_field(text, count, first, first + hours - 1, hour);
    if (*hour == hours) *hour = 0;
    return verdict;
}

static ce_verdict read_zone(ce_text *text, ce_pattern_token token, parsed_time *time) {
    const unsigned forms = token.count == 3 ? CE_OFFSET_HH_MM : CE_OFFSET_HHMM | (token.count == 1 ? CE_OFFSET_HH : 0);
    time->has_offset = true;
    if (ce_at_end(*text)) return CE_ROW_FAULT;
    if (token.letter == 'X' && ce_read_letter(text, 'Z')) return CE_ROW_DONE;
    return ce_read_offset(text, forms, &time->offset) ? CE_ROW_DONE : CE_ROW_DECLINED;
}

CE_INLINE ce_verdict read_token(ce_text *text, ce_pattern_token token, parsed_time *time) {
    const unsigned count = token.count;
    switch (token.letter) {
    case CE_TOKEN_LITERAL:
        if (ce_read_letter(text, (char)count)) return CE_ROW_DONE;
        return count > INT8_MAX ? CE_ROW_DECLINED : CE_ROW_FAULT;
    case 'y': return read_year(text, count, &time->date.year);
    case 'M':
        return count > 2 ? read_month_name(text, count, &time->date.month)
                         : read_field(text, count, 1, 12, &time->date.month);
    case 'd': return read_field(text, count, 1, 31, &time->date.day);
    case 'D': return read_field(text, count, 1, 366, &time->day_of_year);
    case 'a':
        time->is_afternoon = ce_read_word(text, "PM", 2);
        return verdict_of(time->is_afternoon || ce_read_word(text, "AM", 2));
    case 'H': return read_hour(text, count, 0, 24, &time->hour);
    case 'k': return read_hour(text, count, 1, 24, &time->hour);
    case 'K': return read_hour(text, count, 0, 12, &time->hour);
    case 'h': return read_hour(text, count, 1, 12, &time->hour);
    case 'm': return read_field(text, count, 0, 59, &time->minute);
    case 's': return read_field(text, count, 0, 59, &time->second);
    case 'S': return verdict_of(ce_read_fraction(text, &time->micros) - 1 < count);
    default: return read_zone(text, token, time);
    }
}

/* The second argument says whether Spark may throw for text that does not match. */
CE_SCALAR ce_outcome parse_time(const ce_call *call, size_t row) {
    const ce_time_pattern *pattern = call->bound;
    const ce_text whole = ce_text_at(call->args, row);
    ce_text text = whole;
    parsed_time time = {.date = {1970, 1, 1}, .day_of_year = 1};
    ce_verdict verdict = CE_ROW_DONE;
    for (const ce_pattern_token *token = pattern->tokens; token < pattern->end && verdict == CE_ROW_DONE; token++) {
        verdict = read_token(&text, *token, &time);
    }
    if (verdict == CE_ROW_DECLINED || time.date.year > 9999) return ce_no_value(CE_ROW_DECLINED);
    if (verdict == CE_ROW_FAULT || !ce_at_end(text) || !ce_date_exists(time.date) ||
        time.day_of_year > ce_year_length(time.date.year)) {
        const bool may_throw = *(const uint8_t *)call->expr->args[1]->literal.values;
        return ce_no_value(may_throw || ce_exceeds_ascii(whole) ? CE_ROW_DECLINED : CE_ROW_NULL);
    }
    const int64_t days = ce_days_from_civil(time.date) + time.day_of_year - 1;
    const int64_t local =
        days * CE_DAY_SECONDS + (time.hour + 12 * time.is_afternoon) * 3600 + time.minute * 60 + time.second;
    if (call->result.type->kind == CE_TIMESTAMP_NTZ) return ce_timestamp(local, time.micros);
    return ce_timestamp(time.has_offset ? local - time.offset : ce_zone_instant(&pattern->zone, local), time.micros);
}

static ce_status parse_time_batch(ce_call *call) { return ce_map_rows(parse_time, call); }

const ce_function ce_time_parse_functions[] = {
    {"parse_time",
     {CE_KIND(CE_STRING), CE_KIND(CE_BOOLEAN), CE_KIND(CE_BINARY), CE_ZONE},
     CE_TIMESTAMPS,
     .constant_tail = true,
     .bind = ce_bind_time_pattern,
     .run = parse_time_batch},
    {0},
};

#include "functions/json/times.h"

#include <stdlib.h>

#include "functions/time/cast.h"
#include "functions/time/spelling.h"

static const ce_zone_period for_ever = {.end = INT64_MAX};
static const ce_zone utc = {.periods = &for_ever};

/* A cast to TIMESTAMP_NTZ ignores a zone, which JSON does not allow. */
static bool may_have_zone(ce_text text) {
    enum { DATE_BYTES = 10 };
    for (size_t i = DATE_BYTES; i < ce_text_size(text); i++) {
        if (!strchr("0123456789:.T ", text.at[i])) return true;
    }
    return false;
}

static ce_json_fit read_seconds(const ce_token *token, int64_t *micros) {
    const ce_json_fit fit = ce_json_read_atom(token, ce_type_of(CE_LONG), micros);
    *micros = (int64_t)((uint64_t)*micros * CE_SECOND_MICROS);
    return fit;
}

/* Spark first tries a cast, and then older parsers. */
ce_json_fit ce_json_read_time(const ce_token *token, const ce_type *type, const ce_zone *zone, void *out) {
    if (token->kind == CE_TOKEN_INTEGER && type->kind == CE_TIMESTAMP) return read_seconds(token, out);
    if (token->kind != CE_TOKEN_STRING || token->size == 0) return CE_MISFIT;
    const ce_text text = ce_token_source(token);
    const bool is_local = type->kind == CE_TIMESTAMP_NTZ;
    if (token->has_escapes || (is_local && may_have_zone(text))) return CE_FIT_UNSURE;
    const ce_outcome time =
        type->kind == CE_DATE ? ce_text_to_date(text) : ce_text_to_timestamp(text, is_local ? &utc : zone, is_local);
    ce_integer_put(out, ce_type_width(type), 0, time.value);
    return time.verdict == CE_ROW_DONE ? CE_FITS : CE_FIT_UNSURE;
}

static char *write_part(char *at, char before, int32_t value, unsigned digits) {
    *at = before;
    return ce_write_number(at + 1, value, digits);
}

static char *write_clock(char *at, ce_local_time time, bool with_offset) {
    at = write_part(at, 'T', time.second_of_day / 3600, 2);
    at = write_part(at, ':', time.second_of_day / 60 % 60, 2);
    at = write_part(at, ':', time.second_of_day % 60, 2);
    at = write_part(at, '.', time.micro_of_second / 1000, 3);
    if (!with_offset) return at;
    if (time.offset == 0) return stpcpy(at, "Z");
    at = write_part(at, time.offset < 0 ? '-' : '+', abs(time.offset) / 3600, 2);
    return write_part(at, ':', abs(time.offset) / 60 % 60, 2);
}

bool ce_json_write_time(ce_buffer *out, const ce_type *type, const ce_zone *zone, const void *value) {
    const bool has_zone = type->kind == CE_TIMESTAMP;
    const ce_local_time time = type->kind == CE_DATE
                                   ? (ce_local_time){.days = *(const int32_t *)value}
                                   : ce_local_time_of(has_zone ? zone : &utc, *(const int64_t *)value);
    const ce_civil_date date = ce_civil_from_days(time.days);
    if (date.year < 1 || date.year > 9999 || time.offset % 60 != 0) return false;
    char text[2 * CE_INTEGER_TEXT_BYTES], *at = write_part(text, '"', date.year, 4);
    at = write_part(write_part(at, '-', date.month, 2), '-', date.day, 2);
    if (type->kind != CE_DATE) at = write_clock(at, time, has_zone);
    *at++ = '"';
    ce_buffer_put(out, text, (size_t)(at - text));
    return true;
}

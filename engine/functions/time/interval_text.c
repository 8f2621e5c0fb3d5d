/* interval_text.c: casts between intervals and strings. The second and third arguments are the type's first and last
 * fields, counted from 0 for years to 5 for seconds. */
#include "functions/scalars.h"
#include "functions/time/outcome.h"
#include "functions/time/spelling.h"

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MAX_TEXT_BYTES = 64 };

static const struct {
    const char *name;
    int64_t unit;
    char separator; /* From the field before. */
    int32_t limit;  /* After another field. */
} fields[] = {
    {"YEAR", 12, 0, 0},
    {"MONTH", 1, '-', 12},
    {"DAY", CE_DAY_MICROS, 0, 0},
    {"HOUR", CE_HOUR_MICROS, ' ', 24},
    {"MINUTE", CE_MINUTE_MICROS, ':', 60},
    {"SECOND", CE_SECOND_MICROS, ':', 60},
};

static const char prefix[] = "INTERVAL '";

typedef struct {
    size_t first, last;
    char suffix[sizeof "' MINUTE TO SECOND"];
} interval_type;

static ce_status bind_type(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    const size_t first = *(const uint32_t *)expr->args[1]->literal.values;
    const size_t last = *(const uint32_t *)expr->args[2]->literal.values;
    if (first > last || last > SECOND || (first < DAY && last >= DAY)) {
        return ce_bad_plan(err, "no interval has the fields from %zu to %zu", first, last);
    }
    interval_type *type;
    CE_ALLOC(type, pool, 1, err);
    *type = (interval_type){.first = first, .last = last};
    char *at = stpcpy(stpcpy(type->suffix, "' "), fields[first].name);
    if (last != first) stpcpy(stpcpy(at, " TO "), fields[last].name);
    *bound = type;
    return CE_OK;
}

CE_INLINE char *write_interval(const ce_call *call, size_t row, char *at) {
    const interval_type *type = call->bound;
    const int64_t value = ce_long_arg(call, 0, row);
    uint64_t rest = (uint64_t)ce_magnitude(value);
    at = stpcpy(at, prefix);
    if (value < 0) *at++ = '-';
    for (size_t field = type->first; field <= type->last; field++) {
        if (field > type->first) *at++ = fields[field].separator;
        at = ce_write_number(at, (int64_t)(rest / (uint64_t)fields[field].unit), field > DAY ? 2 : 1);
        rest %= (uint64_t)fields[field].unit;
    }
    if (type->last == SECOND) at = ce_write_fraction(at, (uint32_t)rest);
    return stpcpy(at, type->suffix);
}

/* Spark has a spelling of its own for the least interval. */
static ce_status format_interval(ce_call *call) {
    for (size_t i = 0; i < call->rows; i++) {
        if (ce_long_arg(call, 0, i) == INT64_MIN) CE_TRY(ce_call_decline(call, i));
    }
    return ce_write_rows(write_interval, MAX_TEXT_BYTES, call);
}

/* Eight digits cannot overflow. */
static bool read_magnitude(ce_text *text, const interval_type *type, int64_t *out) {
    int32_t number;
    if (!ce_read_number(text, 1, 8, &number)) return false;
    *out = number * fields[type->first].unit;
    for (size_t field = type->first + 1; field <= type->last; field++) {
        if (!ce_read_char(text, fields[field].separator) || !ce_read_number(text, 1, 2, &number)) return false;
        if (number >= fields[field].limit) return false;
        *out += number * fields[field].unit;
    }
    if (type->last != SECOND || !ce_read_char(text, '.')) return true;
    const size_t digits = ce_read_fraction(text, &number);
    *out += number;
    return digits >= 1 && digits <= 9;
}

/* Takes what the cast to a string writes, or the part in its quotes. Spark loses the sign of "-0.5" seconds. */
CE_SCALAR ce_outcome parse_interval(const ce_call *call, size_t row) {
    const interval_type *type = call->bound;
    ce_text text = ce_without_padding(ce_text_at(call->args, row));
    const bool is_quoted = ce_read_word(&text, prefix, SIZE_MAX);
    const int32_t sign = ce_read_sign(&text);
    int64_t magnitude;
    if (!read_magnitude(&text, type, &magnitude) || (is_quoted && !ce_read_word(&text, type->suffix, SIZE_MAX)) ||
        !ce_at_end(text) || (type->first == SECOND && sign < 0 && magnitude < CE_SECOND_MICROS)) {
        return ce_no_value(CE_ROW_DECLINED);
    }
    return ce_value(sign * magnitude);
}

static ce_status parse_interval_batch(ce_call *call) { return ce_map_rows(parse_interval, call); }

enum { INT = CE_KIND(CE_INT), STRING = CE_KIND(CE_STRING), SPAN = CE_INTERVALS };
const ce_function ce_interval_text_functions[] = {
    {"format_interval", {SPAN, INT, INT}, STRING, .constant_tail = true, .bind = bind_type, .run = format_interval},
    {"parse_interval", {STRING, INT, INT}, SPAN, .constant_tail = true, .bind = bind_type, .run = parse_interval_batch},
    {0},
};

/* locate.c: where one string lies in another, and cutting it there. */
#include "functions/strings/find.h"
#include "functions/strings/row.h"
#include "vector/nested.h"

/* A match counts only where a character starts, which in invalid UTF-8 it may not. */
CE_SCALAR int64_t position_of(ce_text part, ce_text text, int64_t first_position) {
    if (first_position < 1) return 0;
    if (part.at == part.end) return 1;
    int64_t position = 1 + ce_skip_chars(&text, first_position - 1);
    for (const uint8_t *found; (found = ce_text_find(text, part));) {
        if (ce_text_is_ascii((ce_text){text.at, found})) return position + (found - text.at);
        for (; text.at < found; position++) ce_take_char(&text);
        if (text.at == found) return position;
    }
    return 0;
}

CE_SCALAR int64_t instr(ce_row *row) { return position_of(ce_row_text(row, 1), ce_row_text(row, 0), 1); }

/* The start comes first, as Spark evaluates it first. */
CE_SCALAR int64_t locate(ce_row *row) {
    return position_of(ce_row_text(row, 1), ce_row_text(row, 2), ce_row_int(row, 0));
}

CE_SCALAR int64_t find_in_set(ce_row *row) {
    const ce_text word = ce_row_text(row, 0);
    ce_text set = ce_row_text(row, 1);
    for (int64_t position = 1;; position++) {
        const uint8_t *comma = memchr(set.at, ',', ce_text_size(set));
        const size_t size = (size_t)((comma ? comma : set.end) - set.at);
        if (size == ce_text_size(word) && memcmp(set.at, word.at, size) == 0) return position;
        if (!comma) return 0;
        set.at = comma + 1;
    }
}

CE_INLINE ce_text before_delimiter(ce_text text, ce_text delimiter, int32_t count) {
    ce_text rest = text;
    for (const uint8_t *found; (found = ce_text_find(rest, delimiter)); rest.at = found + 1) {
        if (--count == 0) return (ce_text){text.at, found};
    }
    return text;
}

CE_INLINE ce_text after_delimiter(ce_text text, ce_text delimiter, int32_t count_from_end) {
    const size_t size = ce_text_size(delimiter);
    for (size_t end = ce_text_size(text); end >= size; end--) {
        const uint8_t *at = text.at + end - size;
        if (*at == *delimiter.at && memcmp(at, delimiter.at, size) == 0 && --count_from_end == 0) {
            return (ce_text){at + size, text.end};
        }
    }
    return text;
}

/* Delimiters may overlap. */
CE_SCALAR ce_text substring_index(ce_row *row) {
    const ce_text text = ce_row_text(row, 0), delimiter = ce_row_text(row, 1);
    const int32_t count = ce_row_int(row, 2);
    if (count == 0 || delimiter.at == delimiter.end) return ce_empty_text();
    if (count == INT32_MIN) return ce_row_decline(row);
    return count > 0 ? before_delimiter(text, delimiter, count) : after_delimiter(text, delimiter, -count);
}

/* Counts each row's parts. Null and declined rows have none. */
static ce_status count_parts(ce_call *call, ce_span *spans, size_t *total) {
    for (size_t i = 0; i < call->rows; i++) {
        const ce_text text = ce_text_at(&call->args[0], i), delimiter = ce_text_at(&call->args[1], i);
        spans[i] = (ce_span){(uint32_t)*total, 0};
        if (!ce_valid(call->result.validity, i)) continue;
        if (delimiter.at == delimiter.end) {
            spans[i].count = 1;
        } else if (ce_text_is_valid(text) && ce_text_is_valid(delimiter)) {
            spans[i].count = (uint32_t)ce_text_count(text, delimiter) + 1;
        } else {
            CE_TRY(ce_call_decline(call, i));
        }
        *total += spans[i].count;
    }
    return ce_check_batch_bytes(*total, call->frame->err);
}

static ce_status split_at(ce_call *call) {
    ce_frame *frame = call->frame;
    ce_span *spans;
    ce_string *parts;
    ce_vector *elements;
    size_t total = 0;
    CE_SCRATCH(spans, frame->arena, call->rows, frame->err);
    CE_TRY(count_parts(call, spans, &total));
    CE_SCRATCH(parts, frame->arena, total, frame->err);
    CE_SCRATCH(elements, frame->arena, 1, frame->err);
    *elements = ce_flat(ce_type_of(CE_STRING), sizeof *parts, parts, NULL);
    for (size_t i = 0; i < call->rows; i++) {
        const ce_text delimiter = ce_text_at(&call->args[1], i);
        ce_text rest = ce_text_at(&call->args[0], i);
        for (size_t left = spans[i].count; left > 0; left--) {
            const uint8_t *end = left > 1 ? ce_text_find(rest, delimiter) : rest.end;
            *parts++ = ce_string_of(rest.at, (uint32_t)(end - rest.at));
            if (left > 1) rest.at = end + ce_text_size(delimiter);
        }
    }
    call->result = ce_open_list(call->result.type, spans, elements, total, call->result.validity);
    return CE_OK;
}

static bool makes_strings(const ce_call_site *site) { return site->type->children->kind == CE_STRING; }

static ce_status instr_batch(ce_call *call) { return ce_map_to_number(instr, sizeof(int32_t), call); }
static ce_status locate_batch(ce_call *call) { return ce_map_to_number(locate, sizeof(int32_t), call); }
static ce_status find_in_set_batch(ce_call *call) { return ce_map_to_number(find_in_set, sizeof(int32_t), call); }
static ce_status substring_index_batch(ce_call *call) { return ce_map_to_text(substring_index, call); }

const ce_function ce_string_locate_functions[] = {
    {"instr", {CE_TEXTS, CE_TEXTS}, CE_INT32S, .run = instr_batch},
    {"locate", {CE_INT32S, CE_TEXTS, CE_TEXTS}, CE_INT32S, .run = locate_batch},
    {"find_in_set", {CE_TEXTS, CE_TEXTS}, CE_INT32S, .run = find_in_set_batch},
    {"substring_index", {CE_TEXTS, CE_TEXTS, CE_INT32S}, CE_TEXTS, .run = substring_index_batch},
    {"split_at", {CE_TEXTS, CE_TEXTS}, CE_KIND(CE_ARRAY), .fits = makes_strings, .run = split_at},
    {0},
};

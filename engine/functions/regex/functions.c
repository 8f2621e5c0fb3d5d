/* functions.c: the functions whose arguments start with a text and a regular expression. */
#include "functions/regex/matcher.h"
#include "functions/scalars.h"
#include "functions/string_arrays.h"

/* Replacing can square a text's size, on a row that Spark would never have looked at. */
#define MAX_GROWTH_BYTES CE_MIB

typedef struct {
    const ce_call *call;
    ce_matcher *matcher; /* Set to the row's pattern and text. */
    size_t row;
    ce_buffer out; /* The bytes of strings, or the elements of arrays. */
} search;

static ce_status bind_matcher(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    if (expr->type->kind == CE_ARRAY && expr->type->children->kind != CE_STRING) {
        return ce_bad_plan(err, "\"%s\" makes arrays of strings", expr->name);
    }
    return ce_matcher_open(pool, (ce_matcher **)bound, err);
}

static int32_t int_argument(const search *state, size_t position) {
    const ce_vector *argument = &state->call->args[position];
    return ((const int32_t *)argument->values)[ce_vector_slot(argument, state->row)];
}

CE_INLINE ce_status each_row(void compute(search *, void *), unsigned width, ce_call *call) {
    search state = {.call = call, .matcher = (ce_matcher *)call->bound};
    const ce_vector *texts = &call->args[0], *patterns = &call->args[1];
    uint8_t *values = ce_call_output(call, width);
    if (!values) return CE_FAILED;
    memset(values, 0, call->rows * width);
    CE_TRY(ce_buffer_open(&state.out, call->frame->arena, call->frame->err));
    if (patterns->encoding == CE_CONSTANT) ce_matcher_set_pattern(state.matcher, ce_text_at(patterns, 0));
    for (; state.row < call->rows; state.row++) {
        if (!ce_valid(call->result.validity, state.row)) continue;
        if (patterns->encoding != CE_CONSTANT) ce_matcher_set_pattern(state.matcher, ce_text_at(patterns, state.row));
        ce_matcher_set_text(state.matcher, ce_text_at(texts, state.row));
        if (!state.matcher->unsure) compute(&state, values + state.row * width);
        CE_TRY(state.out.status);
        if (state.matcher->unsure) CE_TRY(ce_call_decline(call, state.row));
    }
    if (call->expr->type->kind != CE_ARRAY) return CE_OK;
    return ce_call_string_arrays(call, &state.out);
}

static void has_match(search *state, void *out) { *(uint8_t *)out = ce_matcher_find(state->matcher); }

static void extract(search *state, void *out) {
    if (!ce_matcher_find(state->matcher)) return;
    *(ce_string *)out = ce_text_view(ce_matcher_group(state->matcher, int_argument(state, 2)));
}

/* Spark counts UTF-16 units here. */
static void position(search *state, void *out) {
    if (!ce_matcher_find(state->matcher)) return;
    int32_t units = 1;
    for (const uint8_t *at = state->matcher->text.at; at < state->matcher->match.at; at++) {
        units += ((*at & 0xC0) != 0x80) + (*at >= 0xF0);
    }
    *(int32_t *)out = units;
}

static void extract_all(search *state, void *out) {
    const int32_t group = int_argument(state, 2);
    while (ce_matcher_find(state->matcher)) ce_add_element(&state->out, out, ce_matcher_group(state->matcher, group));
}

static void split(search *state, void *out) {
    ce_matcher *matcher = state->matcher;
    ce_span *span = out;
    ce_text rest = matcher->text;
    const int32_t limit = int_argument(state, 2);
    const uint32_t most_cuts = limit > 0 ? (uint32_t)limit - 1 : UINT32_MAX;
    if (ce_text_size(ce_text_at(&state->call->args[1], state->row)) == 0) {
        while (span->count < most_cuts && rest.at < rest.end && ce_char_bytes(*rest.at) < ce_text_size(rest)) {
            const uint8_t *start = rest.at;
            rest.at += ce_char_bytes(*start);
            ce_add_element(&state->out, span, (ce_text){start, rest.at});
        }
    } else {
        while (span->count < most_cuts && ce_matcher_find(matcher)) {
            if (matcher->match.end == matcher->text.at) continue; /* An empty match at the start cuts nothing. */
            ce_add_element(&state->out, span, (ce_text){rest.at, matcher->match.at});
            rest.at = matcher->match.end;
        }
    }
    ce_add_element(&state->out, span, rest);
}

/* The number after a `$` takes as many digits as still name a group. -1 if there is none. */
static int64_t take_group_number(ce_text *rest, unsigned group_count) {
    int64_t group = -1;
    for (; rest->at < rest->end && *rest->at >= '0' && *rest->at <= '9'; rest->at++) {
        const int64_t longer = CE_MAX(group, 0) * 10 + (*rest->at - '0');
        if (group >= 0 && longer > group_count) break;
        group = longer;
    }
    return group;
}

static void put_replacement(search *state, ce_text rest) {
    ce_matcher *matcher = state->matcher;
    while (rest.at < rest.end) {
        const uint8_t byte = *rest.at++;
        if (byte == '$') {
            const int64_t group = take_group_number(&rest, matcher->traits.group_count);
            ce_buffer_put_text(&state->out, ce_matcher_group(matcher, group));
        } else if (byte == '\\' && rest.at == rest.end) {
            matcher->unsure = true;
        } else {
            ce_buffer_put_byte(&state->out, byte == '\\' ? *rest.at++ : byte);
        }
    }
}

/* Hides the text's first UTF-16 units from the matcher. False if that leaves nothing to search. */
static bool skip_units(ce_matcher *matcher, int64_t units) {
    ce_text rest = matcher->text;
    while (units > 0 && rest.at < rest.end) units -= ce_take_code_point(&rest) > CE_LAST_BMP ? 2 : 1;
    ce_matcher_set_text(matcher, rest);
    /* Java's `$` still sees a carriage return just before the start. */
    matcher->unsure |= units < 0 || (rest.at < rest.end && rest.at[-1] == '\r');
    return rest.at < rest.end;
}

static void replace(search *state, void *out) {
    ce_matcher *matcher = state->matcher;
    const ce_text text = matcher->text, replacement = ce_text_at(&state->call->args[2], state->row);
    const int64_t skipped_units = (int64_t)int_argument(state, 3) - 1;
    *(ce_string *)out = ce_text_view(text);
    if (skipped_units > 0 && !skip_units(matcher, skipped_units)) return;
    if (!ce_matcher_find(matcher)) return;
    matcher->unsure |= skipped_units < 0 || ce_highest_code_point(replacement) == CE_NO_CODE_POINT;
    ce_text rest = text;
    do {
        ce_buffer_put_text(&state->out, (ce_text){rest.at, matcher->match.at});
        put_replacement(state, replacement);
        rest.at = matcher->match.end;
        matcher->unsure |= ce_buffer_size(&state->out) > ce_text_size(text) + MAX_GROWTH_BYTES;
    } while (ce_matcher_find(matcher));
    ce_buffer_put_text(&state->out, rest);
    if (matcher->unsure) state->out.at = state->out.start;
    *(ce_string *)out = ce_text_view(ce_buffer_take(&state->out));
}

static ce_status rlike_batch(ce_call *call) { return each_row(has_match, 1, call); }
static ce_status extract_batch(ce_call *call) { return each_row(extract, sizeof(ce_string), call); }
static ce_status position_batch(ce_call *call) { return each_row(position, sizeof(int32_t), call); }
static ce_status extract_all_batch(ce_call *call) { return each_row(extract_all, sizeof(ce_span), call); }
static ce_status split_batch(ce_call *call) { return each_row(split, sizeof(ce_span), call); }
static ce_status replace_batch(ce_call *call) { return each_row(replace, sizeof(ce_string), call); }

enum { STRING = CE_KIND(CE_STRING), INT = CE_KIND(CE_INT), ARRAY = CE_KIND(CE_ARRAY) };
const ce_function ce_regex_functions[] = {
    {"rlike", {STRING, STRING}, CE_KIND(CE_BOOLEAN), .bind = bind_matcher, .run = rlike_batch},
    {"regexp_extract", {STRING, STRING, INT}, STRING, .bind = bind_matcher, .run = extract_batch},
    {"regexp_instr", {STRING, STRING, INT}, INT, .bind = bind_matcher, .run = position_batch},
    {"regexp_extract_all", {STRING, STRING, INT}, ARRAY, .bind = bind_matcher, .run = extract_all_batch},
    {"split", {STRING, STRING, INT}, ARRAY, .bind = bind_matcher, .run = split_batch},
    {"regexp_replace", {STRING, STRING, STRING, INT}, STRING, .bind = bind_matcher, .run = replace_batch},
    {0},
};

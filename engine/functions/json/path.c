#include "functions/json/path.h"

#include "expr/digits.h"

static bool accept(ce_text *rest, const char *chars) {
    const size_t size = strlen(chars);
    if (size > ce_text_size(*rest) || memcmp(rest->at, chars, size) != 0) return false;
    rest->at += size;
    return true;
}

static bool take_name(ce_text *rest, uint8_t stop, uint8_t other_stop, ce_json_step *step) {
    const uint8_t *start = rest->at;
    while (rest->at < rest->end && *rest->at != stop && *rest->at != other_stop) rest->at++;
    *step = (ce_json_step){.kind = CE_STEP_MEMBER, .name = {start, rest->at}};
    return rest->at > start && *start > ' ';
}

static bool take_step(ce_text *rest, ce_json_step *step) {
    /* Spark parses a wildcard for members, but no member ever matches it. */
    *step = (ce_json_step){.kind = CE_STEP_NOWHERE};
    if (accept(rest, ".*") || accept(rest, "['*']")) return true;
    if (accept(rest, ".")) return take_name(rest, '.', '[', step);
    if (accept(rest, "['")) return take_name(rest, '\'', '\'', step) && accept(rest, "']");
    step->kind = CE_STEP_ALL_ELEMENTS;
    if (accept(rest, "[*]")) return true;
    if (!accept(rest, "[")) return false;
    const uint8_t *digits = rest->at;
    step->kind = CE_STEP_ELEMENT;
    for (; rest->at < rest->end && (uint8_t)(*rest->at - '0') <= 9; rest->at++) {
        step->index = step->index * 10 + (*rest->at - '0');
    }
    return rest->at > digits && rest->at - digits <= CE_MAX_LONG_DIGITS && accept(rest, "]");
}

/* Spark's parser skips spaces in some places, and fails on an index that overflows. */
static bool is_surely_invalid(ce_text path) {
    size_t digits = 0;
    for (; path.at < path.end; path.at++) {
        digits += (uint8_t)(*path.at - '0') <= 9;
        if (*path.at <= ' ') return false;
    }
    return digits <= CE_MAX_LONG_DIGITS;
}

bool ce_json_path_parse(ce_text text, ce_json_path *out) {
    ce_text rest = text;
    size_t count = 0;
    bool valid = accept(&rest, "$");
    while (valid && rest.at < rest.end) {
        if (count + 1 == CE_COUNT(out->steps)) return false;
        valid = take_step(&rest, &out->steps[count++]);
    }
    out->steps[count].kind = CE_STEP_END;
    if (!valid) out->steps[0].kind = CE_STEP_NOWHERE;
    return valid ? ce_highest_code_point(text) != CE_NO_CODE_POINT : is_surely_invalid(text);
}

typedef struct {
    ce_document *document;
    ce_json_writer *writer;
    const ce_token *raw_string; /* The result, if it is a string that no wildcard led to. */
} walk;

/* Where values are being written: the top, or an array. */
typedef struct {
    uint8_t separator;
    bool has_values;
} level;

typedef enum {
    RAW,     /* A string loses its quotes. */
    QUOTED,  /* A wildcard always makes an array. */
    FLATTEN, /* An array gives its elements to the one around it. */
} style;

static bool follow(walk *state, const ce_token *token, const ce_json_step *step, style how, level *into);

static void start_value(const walk *state, level *into) {
    if (into->has_values) ce_buffer_put_byte(&state->writer->out, into->separator);
    into->has_values = true;
}

/* Returns how many elements led to something. */
static size_t follow_elements(walk *state, const ce_token *array, const ce_json_step *step, style how, level *into) {
    size_t found = 0;
    const ce_token *element = array + 1;
    for (uint32_t i = 0; i < array->size; i++, element = ce_next_element(element)) {
        found += follow(state, element, step, how, into);
    }
    return found;
}

static size_t write_array(walk *state, const ce_token *array, const ce_json_step *step, style how, level *into) {
    start_value(state, into);
    ce_buffer_put_byte(&state->writer->out, '[');
    const size_t found = follow_elements(state, array, step, how, &(level){.separator = ','});
    ce_buffer_put_byte(&state->writer->out, ']');
    return found;
}

/* Writes nothing for no match, and no brackets around one. Spark builds this in a string. */
static bool write_matches(walk *state, const ce_token *array, const ce_json_step *step, style how, level *into) {
    ce_json_writer *writer = state->writer;
    const level before = *into;
    const size_t size_before = ce_buffer_size(&writer->out);
    const bool escaped_surrogates = writer->escapes_surrogates;
    writer->escapes_surrogates = false;
    const size_t found = write_array(state, array, step, how, into);
    writer->escapes_surrogates = escaped_surrogates;
    if (found == 0) {
        writer->out.at = writer->out.start + size_before;
        *into = before;
    } else if (found == 1 && writer->out.status == CE_OK) {
        uint8_t *bracket = writer->out.start + size_before + before.has_values;
        writer->out.at -= 2;
        memmove(bracket, bracket + 1, (size_t)(writer->out.at - bracket));
    }
    return found > 0;
}

/* Of members with the same name, the first that leads to something counts. */
static bool follow_member(walk *state, const ce_token *object, const ce_json_step *step, style how, level *into) {
    const ce_token *key = object + 1;
    for (uint32_t i = 0; i < object->size; i++, key = ce_next_key(key)) {
        if (key[1].kind == CE_TOKEN_NULL || !ce_text_equal(ce_token_text(state->document, key), step->name)) continue;
        if (follow(state, key + 1, step + 1, how, into)) return true;
    }
    return false;
}

static bool follow_element(walk *state, const ce_token *array, const ce_json_step *step, style how, level *into) {
    if (step->index >= array->size) return false;
    const ce_token *element = array + 1;
    for (uint64_t i = 0; i < step->index; i++) element = ce_next_element(element);
    return follow(state, element, step + 1, step[1].kind == CE_STEP_ALL_ELEMENTS ? QUOTED : how, into);
}

static bool follow_all_elements(walk *state, const ce_token *array, const ce_json_step *step, style how, level *into) {
    if (step[1].kind == CE_STEP_ALL_ELEMENTS) return write_array(state, array, step + 2, FLATTEN, into) > 0;
    if (how == QUOTED) return write_array(state, array, step + 1, QUOTED, into) > 0;
    return write_matches(state, array, step + 1, how == RAW ? QUOTED : FLATTEN, into);
}

static bool follow(walk *state, const ce_token *token, const ce_json_step *step, style how, level *into) {
    const bool is_array = token->kind == CE_TOKEN_ARRAY;
    switch (step->kind) {
    case CE_STEP_NOWHERE: return false;
    case CE_STEP_MEMBER: return token->kind == CE_TOKEN_OBJECT && follow_member(state, token, step, how, into);
    case CE_STEP_ELEMENT: return is_array && follow_element(state, token, step, how, into);
    case CE_STEP_ALL_ELEMENTS: return is_array && follow_all_elements(state, token, step, how, into);
    case CE_STEP_END: break;
    }
    if (is_array && how == FLATTEN) return follow_elements(state, token, step, how, into) > 0;
    if (token->kind == CE_TOKEN_STRING && how == RAW) {
        state->raw_string = token;
    } else {
        start_value(state, into);
        ce_json_write_token(state->writer, state->document, token);
    }
    return true;
}

bool ce_json_path_follow(const ce_json_path *path, ce_document *document, ce_json_writer *writer, ce_text *out) {
    walk state = {document, writer, NULL};
    const bool found = follow(&state, document->root, path->steps, RAW, &(level){.separator = ' '});
    *out = ce_buffer_take(&writer->out);
    if (state.raw_string) *out = ce_token_text(document, state.raw_string);
    return found;
}

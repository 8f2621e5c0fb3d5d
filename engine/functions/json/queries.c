/* queries.c: the functions that look into JSON without a schema. Each gives null for a malformed text. */
#include "functions/json/path.h"
#include "functions/scalars.h"
#include "functions/string_arrays.h"

typedef struct {
    const ce_call *call;
    size_t row;
    ce_document document; /* The row's, which is valid. */
    ce_json_writer writer;
    ce_json_path path;
    bool knows_path;
} query;

/* `compute` returns false for null. */
CE_INLINE ce_status each_row(bool compute(query *, void *), unsigned width, ce_call *call, query *state) {
    uint8_t *values = ce_call_output(call, width);
    if (!values) return CE_FAILED;
    memset(values, 0, call->rows * width);
    state->call = call;
    state->writer.escapes_surrogates = true;
    CE_TRY(ce_document_open(&state->document, true, call->frame->arena, call->frame->err));
    CE_TRY(ce_buffer_open(&state->writer.out, call->frame->arena, call->frame->err));
    for (state->row = 0; state->row < call->rows; state->row++) {
        if (!ce_valid(call->result.validity, state->row)) continue;
        ce_document_parse(&state->document, ce_text_at(call->args, state->row));
        state->writer.unsure = state->document.verdict == CE_JSON_UNSURE;
        const bool found = state->document.verdict == CE_JSON_VALID && compute(state, values + state->row * width);
        CE_TRY(ce_document_status(&state->document));
        CE_TRY(state->writer.out.status);
        if (state->writer.unsure) {
            CE_TRY(ce_call_decline(call, state->row));
        } else if (!found) {
            CE_TRY(ce_call_set_null(call, state->row));
        }
    }
    return CE_OK;
}

static bool get_object(query *state, void *out) {
    const ce_vector *paths = &state->call->args[1];
    if (!state->knows_path || paths->encoding != CE_CONSTANT) {
        state->knows_path = ce_json_path_parse(ce_text_at(paths, state->row), &state->path);
    }
    ce_text found;
    state->writer.unsure = !state->knows_path;
    if (!state->knows_path || !ce_json_path_follow(&state->path, &state->document, &state->writer, &found))
        return false;
    *(ce_string *)out = ce_text_view(found);
    return true;
}

static bool array_length(query *state, void *out) {
    *(uint32_t *)out = state->document.root->size;
    return state->document.root->kind == CE_TOKEN_ARRAY;
}

/* The writer's buffer holds the elements. */
static bool object_keys(query *state, void *out) {
    const ce_token *object = state->document.root, *key = object + 1;
    if (object->kind != CE_TOKEN_OBJECT) return false;
    for (uint32_t i = 0; i < object->size; i++, key = ce_next_key(key)) {
        ce_add_element(&state->writer.out, out, ce_token_text(&state->document, key));
    }
    return true;
}

static ce_status get_object_batch(ce_call *call) { return each_row(get_object, sizeof(ce_string), call, &(query){0}); }
static ce_status array_length_batch(ce_call *call) {
    return each_row(array_length, sizeof(int32_t), call, &(query){0});
}

static ce_status object_keys_batch(ce_call *call) {
    query state = {0};
    CE_TRY(each_row(object_keys, sizeof(ce_span), call, &state));
    return ce_call_string_arrays(call, &state.writer.out);
}

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_json_query_functions[] = {
    {"get_json_object", {STRING, STRING}, STRING, .run = get_object_batch},
    {"json_array_length", {STRING}, CE_KIND(CE_INT), .run = array_length_batch},
    {"json_object_keys", {STRING}, CE_KIND(CE_ARRAY), .run = object_keys_batch},
    {0},
};

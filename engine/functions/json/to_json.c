/* to_json.c: packed structs, arrays and maps as JSON. */
#include "functions/json/shape.h"
#include "functions/json/times.h"
#include "functions/json/writer.h"
#include "functions/scalars.h"
#include "vector/packed.h"

typedef struct {
    ce_json_writer json;
    const ce_zone *zone;
    bool skips_null_fields;
} writer;

static void write_nested(writer *state, const ce_json_shape *shape, const ce_string *value);

static void write_slot(writer *state, const ce_json_shape *shape, const ce_slots *slots, size_t i) {
    const ce_type *type = shape->type;
    ce_value values[3] = {0}; /* With room for the reads past a short string's end. */
    ce_slot_read(ce_type_width(type), type, slots, i, values);
    if (!ce_slot_valid(slots, i)) {
        ce_buffer_put_chars(&state->json.out, "null");
    } else if (ce_is_nested(type)) {
        write_nested(state, shape, &values->bytes);
    } else if (type->kind == CE_STRING) {
        const uint8_t *data = ce_string_data(&values->bytes);
        ce_json_write_string(&state->json, (ce_text){data, data + values->bytes.size});
    } else if (ce_is_time(type)) {
        state->json.unsure |= !ce_json_write_time(&state->json.out, type, state->zone, values);
    } else {
        state->json.unsure |= !ce_json_write_atom(&state->json.out, type, values);
    }
}

static void write_fields(writer *state, const ce_json_shape *shape, const ce_string *value) {
    const ce_slots fields = ce_packed_fields(shape->type, value);
    for (size_t i = 0, written = 0; i < fields.count; i++) {
        if (state->skips_null_fields && !ce_slot_valid(&fields, i)) continue;
        if (written++ > 0) ce_buffer_put_byte(&state->json.out, ',');
        ce_json_write_string(&state->json, shape->children[i].name);
        ce_buffer_put_byte(&state->json.out, ':');
        write_slot(state, &shape->children[i], &fields, i);
    }
}

static void write_key(writer *state, const ce_json_shape *shape, const ce_slots *keys, size_t i) {
    const bool needs_quotes = shape->type->kind != CE_STRING;
    if (needs_quotes) ce_buffer_put_byte(&state->json.out, '"');
    write_slot(state, shape, keys, i);
    ce_buffer_put_chars(&state->json.out, needs_quotes ? "\":" : ":");
}

static void write_elements(writer *state, const ce_json_shape *shape, const ce_string *value) {
    const bool is_map = shape->type->kind == CE_MAP;
    const ce_slots keys = ce_packed_elements(shape->type, value, 0);
    const ce_slots values = ce_packed_elements(shape->type, value, is_map);
    for (size_t i = 0; i < values.count; i++) {
        if (i > 0) ce_buffer_put_byte(&state->json.out, ',');
        if (is_map) write_key(state, shape->children, &keys, i);
        write_slot(state, &shape->children[is_map], &values, i);
    }
}

static void write_nested(writer *state, const ce_json_shape *shape, const ce_string *value) {
    const ce_kind kind = shape->type->kind;
    ce_buffer_put_byte(&state->json.out, kind == CE_ARRAY ? '[' : '{');
    (kind == CE_STRUCT ? write_fields : write_elements)(state, shape, value);
    ce_buffer_put_byte(&state->json.out, kind == CE_ARRAY ? ']' : '}');
}

static ce_status to_json(ce_call *call) {
    const ce_json_schema *schema = call->bound;
    writer state = {.zone = &schema->zone, .skips_null_fields = *(const uint8_t *)call->expr->args[1]->literal.values};
    const ce_string *values = call->args[0].values;
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    CE_TRY(ce_buffer_open(&state.json.out, call->frame->arena, call->frame->err));
    for (size_t row = 0; row < call->rows; row++) {
        state.json.unsure = false;
        if (ce_valid(call->result.validity, row)) write_nested(&state, &schema->root, &values[row]);
        CE_TRY(state.json.out.status);
        out[row] = ce_text_view(ce_buffer_take(&state.json.out));
        if (state.json.unsure) CE_TRY(ce_call_decline(call, row));
    }
    return CE_OK;
}

/* After the value: whether null fields are left out, the time zone, and the names of the fields. */
enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_to_json_functions[] = {
    {"to_json",
     {CE_ANY & ~CE_ATOMS, CE_KIND(CE_BOOLEAN), CE_KIND(CE_BINARY), STRING},
     STRING,
     .variadic = true,
     .constant_tail = true,
     .bind = ce_bind_json_schema,
     .run = to_json},
    {0},
};

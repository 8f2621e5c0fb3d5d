/* from_json.c: JSON to structs, arrays and maps, written straight into open columns.
 *
 * Spark leaves null in a struct's field whose value has the wrong type, and goes on. After a wrong element of an array
 * or a map it loses its place in the text, so those rows are left to it. */
#include "functions/json/shape.h"
#include "functions/json/times.h"
#include "functions/json/writer.h"
#include "functions/scalars.h"
#include "vector/nested.h"

/* Every slot starts as a null of zeros. */
typedef struct column {
    const ce_json_shape *shape;
    unsigned width;
    size_t capacity, child_rows;
    uint8_t *values;
    uint64_t *validity;
    struct column *children;
} column;

typedef struct {
    ce_frame *frame;
    const ce_zone *zone;
    bool fails_fast; /* Spark raises an error for whatever it cannot read. */
    ce_document document;
    ce_json_writer writer;
    ce_status status;
} reader;

static ce_status grow_zeroed(ce_frame *frame, void *slot, size_t old_bytes, size_t bytes) {
    uint8_t *grown;
    CE_TRY(ce_check_batch_bytes(bytes, frame->err));
    CE_SCRATCH(grown, frame->arena, bytes, frame->err);
    if (old_bytes > 0) memcpy(grown, *(void **)slot, old_bytes);
    memset(grown + old_bytes, 0, bytes - old_bytes);
    *(void **)slot = grown;
    return CE_OK;
}

static ce_status reserve(ce_frame *frame, column *target, size_t rows) {
    if (rows <= target->capacity) return CE_OK;
    const size_t old = target->capacity, capacity = ce_round_up(CE_MAX(rows, 2 * old), 64);
    CE_TRY(grow_zeroed(frame, &target->values, old * target->width, capacity * target->width));
    CE_TRY(grow_zeroed(frame, &target->validity, old / 8, capacity / 8));
    target->capacity = capacity;
    const ce_type *type = target->shape->type;
    for (size_t i = 0; type->kind == CE_STRUCT && i < type->child_count; i++) {
        CE_TRY(reserve(frame, &target->children[i], capacity));
    }
    return CE_OK;
}

static ce_status open_column(ce_frame *frame, const ce_json_shape *shape, size_t rows, column *out) {
    const ce_type *type = shape->type;
    const unsigned nested_width = type->kind == CE_STRUCT ? 0 : sizeof(ce_span);
    *out = (column){.shape = shape, .width = ce_is_nested(type) ? nested_width : ce_type_width(type)};
    CE_SCRATCH(out->children, frame->arena, type->child_count, frame->err);
    for (size_t i = 0; i < type->child_count; i++) {
        CE_TRY(open_column(frame, &shape->children[i], rows, &out->children[i]));
    }
    return reserve(frame, out, CE_MAX(rows, 1U));
}

static ce_status to_vector(ce_frame *frame, const column *source, ce_vector *out) {
    const ce_type *type = source->shape->type;
    *out = ce_flat(type, source->width, source->values, source->validity);
    if (!ce_is_nested(type)) return CE_OK;
    ce_vector *children;
    CE_SCRATCH(children, frame->arena, type->child_count, frame->err);
    for (size_t i = 0; i < type->child_count; i++) CE_TRY(to_vector(frame, &source->children[i], &children[i]));
    *out = type->kind == CE_STRUCT
               ? ce_open_struct(type, children, source->validity)
               : ce_open_list(type, (const ce_span *)source->values, children, source->child_rows, source->validity);
    return CE_OK;
}

static ce_json_fit read_value(reader *state, const ce_token *token, column *target, size_t row);

/* Members tend to come in the fields' order, so each search starts after the last field found. */
static column *find_field(const column *parent, ce_text name, size_t *next) {
    const size_t count = parent->shape->type->child_count;
    for (size_t tried = 0, i = *next; tried < count; tried++, i++) {
        if (i == count) i = 0;
        if (!ce_text_equal(parent->shape->children[i].name, name)) continue;
        *next = i + 1;
        return &parent->children[i];
    }
    return NULL;
}

static ce_json_fit read_struct(reader *state, const ce_token *object, const column *target, size_t row) {
    const ce_token *key = object + 1;
    size_t next_field = 0;
    for (uint32_t i = 0; i < object->size; i++, key = ce_next_key(key)) {
        column *field = find_field(target, ce_token_text(&state->document, key), &next_field);
        if (!field) continue;
        const bool is_repeated = ce_bit(field->validity, row);
        const ce_json_fit fit = is_repeated ? CE_FIT_UNSURE : read_value(state, key + 1, field, row);
        if (fit == CE_FIT_UNSURE || (fit == CE_MISFIT && state->fails_fast)) return CE_FIT_UNSURE;
    }
    return CE_FITS;
}

/* Reads `count` elements or members, from `item` on. */
static ce_json_fit read_list(reader *state, const ce_token *item, uint32_t count, column *target, size_t row) {
    const ce_type *type = target->shape->type;
    const size_t start = target->child_rows;
    for (size_t i = 0; i < type->child_count; i++) {
        if (reserve(state->frame, &target->children[i], start + count) == CE_OK) continue;
        state->status = CE_FAILED;
        return CE_FIT_UNSURE;
    }
    target->child_rows += count;
    ((ce_span *)target->values)[row] = (ce_span){(uint32_t)start, count};
    for (size_t child_row = start; child_row < start + count; child_row++) {
        for (size_t i = 0; i < type->child_count; i++, item = ce_next_element(item)) {
            if (read_value(state, item, &target->children[i], child_row) != CE_FITS) return CE_FIT_UNSURE;
        }
    }
    return CE_FITS;
}

static ce_json_fit read_non_null(reader *state, const ce_token *token, column *target, size_t row) {
    const ce_type *type = target->shape->type;
    void *slot = target->values + row * target->width;
    if (ce_is_nested(type) && token->kind != (type->kind == CE_ARRAY ? CE_TOKEN_ARRAY : CE_TOKEN_OBJECT)) {
        return CE_MISFIT;
    }
    switch (type->kind) {
    case CE_STRUCT: return read_struct(state, token, target, row);
    case CE_ARRAY:
    case CE_MAP: return read_list(state, token + 1, token->size, target, row);
    case CE_STRING:
        *(ce_string *)slot = ce_text_view(ce_json_token_as_text(&state->writer, &state->document, token));
        return state->writer.unsure ? CE_FIT_UNSURE : CE_FITS;
    default:
        return ce_is_time(type) ? ce_json_read_time(token, type, state->zone, slot)
                                : ce_json_read_atom(token, type, slot);
    }
}

static ce_json_fit read_value(reader *state, const ce_token *token, column *target, size_t row) {
    if (token->kind == CE_TOKEN_NULL) return CE_FITS;
    const ce_json_fit fit = read_non_null(state, token, target, row);
    if (fit == CE_FITS) ce_bit_set(target->validity, row);
    return fit;
}

static ce_json_fit read_root(reader *state, column *target, size_t row) {
    const ce_token *root = state->document.root;
    const ce_type *type = target->shape->type;
    if (!root || root->kind == CE_TOKEN_NULL) return CE_MISFIT;
    if (type->kind != CE_ARRAY || type->children->kind != CE_STRUCT || root->kind != CE_TOKEN_OBJECT) {
        return read_value(state, root, target, row);
    }
    ce_bit_set(target->validity, row);
    return read_list(state, root, 1, target, row); /* A lone object stands for an array of one. */
}

/* An unreadable text gives a null array or map, but a struct of nulls. */
static void set_unreadable(const column *target, size_t row) {
    const ce_type *type = target->shape->type;
    if (type->kind != CE_STRUCT) {
        ce_bit_clear(target->validity, row);
        return;
    }
    ce_bit_set(target->validity, row);
    for (size_t i = 0; i < type->child_count; i++) ce_bit_clear(target->children[i].validity, row);
}

/* False if unsure. */
static bool read_row(reader *state, ce_text text, column *target, size_t row) {
    ce_document *document = &state->document;
    ce_document_parse(document, text);
    if (document->verdict == CE_JSON_BLANK || document->verdict == CE_JSON_UNSURE) {
        return document->verdict == CE_JSON_BLANK;
    }
    state->writer.unsure = false;
    const ce_json_fit fit = read_root(state, target, row);
    if (fit == CE_FITS && document->verdict == CE_JSON_VALID) return true;
    set_unreadable(target, row);
    return !state->fails_fast && (fit == CE_MISFIT || (fit == CE_FITS && document->fault_is_final));
}

static ce_status from_json(ce_call *call) {
    ce_frame *frame = call->frame;
    const ce_json_schema *schema = call->bound;
    reader state = {.frame = frame, .zone = &schema->zone, .writer.escapes_surrogates = true};
    state.fails_fast = *(const uint8_t *)call->expr->args[1]->literal.values;
    column root;
    CE_TRY(open_column(frame, &schema->root, call->rows, &root));
    CE_TRY(ce_document_open(&state.document, false, frame->arena, frame->err));
    CE_TRY(ce_buffer_open(&state.writer.out, frame->arena, frame->err));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_valid(call->result.validity, row)) continue;
        const bool sure = read_row(&state, ce_text_at(call->args, row), &root, row);
        CE_TRY(state.status);
        CE_TRY(state.writer.out.status);
        CE_TRY(ce_document_status(&state.document));
        if (!sure) CE_TRY(ce_call_decline(call, row));
    }
    return to_vector(frame, &root, &call->result);
}

/* After the text: whether the mode is FAILFAST, the time zone, and the names of the fields. */
enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_from_json_functions[] = {
    {"from_json",
     {STRING, CE_KIND(CE_BOOLEAN), CE_KIND(CE_BINARY), STRING},
     CE_ANY & ~CE_ATOMS,
     .variadic = true,
     .constant_tail = true,
     .bind = ce_bind_json_schema,
     .run = from_json},
    {0},
};

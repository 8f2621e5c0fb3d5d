/* nested_text.c: arrays, maps and structs as text, for casts and for Dataset.show. The plugin has already cast what is
 * inside them to strings, all but binary values. */
#include "functions/scalars.h"
#include "vector/packed.h"

/* Dataset.show differs from a cast in its nulls, and in writing binary values in hexadecimal. */
typedef struct {
    char *at;
    bool shows;
} writer;

static void put(writer *to, const char *text) { to->at = stpcpy(to->at, text); }
static void put_null(writer *to) { put(to, to->shows ? "NULL" : "null"); }
static void put_value(writer *to, const ce_type *type, const ce_string *value);

static void put_slot(writer *to, const ce_type *type, const ce_slots *slots, size_t i) {
    ce_value value;
    ce_slot_read(sizeof value, type, slots, i, &value);
    if (ce_slot_valid(slots, i)) {
        put_value(to, type, &value.bytes);
    } else {
        put_null(to);
    }
}

static void put_nested(writer *to, const ce_type *type, const ce_string *value) {
    const bool is_struct = type->kind == CE_STRUCT;
    const ce_slots slots = is_struct ? ce_packed_fields(type, value) : ce_packed_elements(type, value, 0);
    put(to, type->kind == CE_ARRAY ? "[" : "{");
    for (size_t i = 0; i < slots.count; i++) {
        if (i > 0) put(to, ", ");
        put_slot(to, &type->children[is_struct ? i : 0], &slots, i);
        if (type->kind != CE_MAP) continue;
        const ce_slots values = ce_packed_elements(type, value, 1);
        put(to, " -> ");
        put_slot(to, &type->children[1], &values, i);
    }
    put(to, type->kind == CE_ARRAY ? "]" : "}");
}

static void put_hex(writer *to, const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789ABCDEF";
    put(to, "[");
    for (size_t i = 0; i < size; i++) {
        if (i > 0) put(to, " ");
        *to->at++ = digits[bytes[i] / 16];
        *to->at++ = digits[bytes[i] % 16];
    }
    put(to, "]");
}

static void put_value(writer *to, const ce_type *type, const ce_string *value) {
    if (ce_is_nested(type)) {
        put_nested(to, type, value);
    } else if (to->shows && type->kind == CE_BINARY) {
        put_hex(to, ce_string_data(value), value->size);
    } else {
        to->at = mempcpy(to->at, ce_string_data(value), value->size);
    }
}

/* Whatever is written around an element takes less room than its slot did. */
static ce_status write_rows(ce_frame *frame, const ce_vector *values, size_t rows, bool shows, ce_string *out) {
    const ce_string *views = values->values;
    size_t most_bytes = 1;
    for (size_t i = 0; i < rows; i++) {
        const size_t size = ce_vector_valid(values, i) ? views[ce_vector_slot(values, i)].size : 0;
        most_bytes += (shows ? 3 * size : size) + strlen("null");
    }
    CE_TRY(ce_check_batch_bytes(most_bytes, frame->err));
    writer to = {.shows = shows};
    CE_SCRATCH(to.at, frame->arena, most_bytes, frame->err);
    for (size_t i = 0; i < rows; i++) {
        const char *start = to.at;
        if (ce_vector_valid(values, i)) {
            put_value(&to, values->type, &views[ce_vector_slot(values, i)]);
        } else {
            put_null(&to);
        }
        out[i] = ce_string_of((const uint8_t *)start, (uint32_t)(to.at - start));
    }
    return CE_OK;
}

static bool holds_only_bytes(const ce_type *type) {
    bool only_bytes = ce_is_bytes(type);
    for (size_t i = 0; only_bytes && i < type->child_count; i++) only_bytes = holds_only_bytes(&type->children[i]);
    return only_bytes;
}

static ce_status check_leaves(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    if (holds_only_bytes(expr->args[0]->type)) return CE_OK;
    return ce_bad_plan(err, "\"%s\" writes only strings and binary values, nested or not", expr->name);
}

static ce_status nested_to_string(ce_call *call) {
    ce_string *out = ce_call_output(call, sizeof *out);
    return out ? write_rows(call->frame, call->args, call->rows, false, out) : CE_FAILED;
}

static ce_status show(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector values;
    ce_string *texts;
    CE_TRY(ce_eval_plain(frame, expr->args[0], live, &values));
    CE_SCRATCH(texts, frame->arena, frame->rows, frame->err);
    *out = ce_flat(expr->type, sizeof *texts, texts, NULL);
    return write_rows(frame, &values, frame->rows, true, texts);
}

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_nested_text_functions[] = {
    {"cast", {CE_ANY & ~CE_ATOMS}, STRING, .bind = check_leaves, .run = nested_to_string},
    {"show", {CE_ANY}, STRING, .bind = check_leaves, .form = show},
    {0},
};

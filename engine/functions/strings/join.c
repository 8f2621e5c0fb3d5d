/* join.c: one string out of many. */
#include "functions/strings/row.h"
#include "vector/nested.h"

CE_SCALAR ce_text concat(ce_row *row) {
    const size_t count = row->call->arg_count;
    size_t size = 0;
    for (size_t arg = 0; arg < count; arg++) size += ce_text_size(ce_row_text(row, arg));
    uint8_t *at = ce_row_room(row, size);
    if (!at) return ce_empty_text();
    for (size_t arg = 0; arg < count; arg++) at = ce_put_text(at, ce_row_text(row, arg));
    return ce_row_written(row, at);
}

static ce_status concat_batch(ce_call *call) { return ce_map_to_text(concat, call); }

/* Writes a separator before each of the row's parts that is not null, or only measures them if `at` is NULL. */
CE_INLINE size_t write_parts(const ce_row *row, ce_text separator, uint8_t *at) {
    const ce_call *call = row->call;
    size_t size = 0;
    for (const ce_vector *arg = call->args + 1; arg < call->args + call->arg_count; arg++) {
        if (!ce_vector_valid(arg, row->index)) continue;
        const ce_vector *parts = ce_is_open(arg) ? arg->children : arg;
        const ce_span span =
            ce_is_open(arg) ? ((const ce_span *)arg->values)[row->index] : (ce_span){(uint32_t)row->index, 1};
        for (size_t i = span.start; i < span.start + span.count; i++) {
            if (!ce_vector_valid(parts, i)) continue;
            const ce_string *part = (const ce_string *)parts->values + ce_vector_slot(parts, i);
            if (at) ce_copy_padded(ce_put_text(at + size, separator), ce_string_data(part), part->size);
            size += ce_text_size(separator) + part->size;
        }
    }
    return size;
}

/* Spark evaluates the parts even if the separator is null. */
static ce_text concat_ws(ce_row *row) {
    if (!ce_vector_valid(&row->call->args[0], row->index)) return ce_row_null(row);
    const ce_text separator = ce_row_text(row, 0);
    const size_t size = write_parts(row, separator, NULL);
    uint8_t *at = size ? ce_row_room(row, size) : NULL;
    if (!at) return ce_empty_text();
    const ce_text text = ce_row_written(row, at + write_parts(row, separator, at));
    return (ce_text){text.at + ce_text_size(separator), text.end};
}

static bool joins_strings(const ce_call_site *site) {
    for (size_t i = 0; i < site->arg_count; i++) {
        const ce_type *type = site->args[i]->type;
        if (type->kind == CE_ARRAY && type->children->kind != CE_STRING) return false;
    }
    return true;
}

static ce_status concat_ws_batch(ce_call *call) { return ce_map_to_text(concat_ws, call); }

static ce_text elt(ce_row *row) {
    const int32_t chosen = ce_row_int(row, 0);
    if (chosen < 1 || (size_t)chosen >= row->call->arg_count) return ce_row_reject(row);
    return ce_vector_valid(&row->call->args[chosen], row->index) ? ce_row_text(row, (size_t)chosen) : ce_row_null(row);
}

static ce_status rows_choosing(ce_frame *frame, const ce_vector *choices, size_t arg, ce_rows *out) {
    uint8_t *flags;
    CE_SCRATCH(flags, frame->arena, frame->rows, frame->err);
    for (size_t i = 0; i < frame->rows; i++) {
        flags[i] =
            ce_vector_valid(choices, i) && ((const uint32_t *)choices->values)[ce_vector_slot(choices, i)] == arg;
    }
    const ce_vector chooses = ce_flat(ce_type_of(CE_BOOLEAN), 1, flags, NULL);
    return ce_rows_where(frame, &chooses, true, out);
}

/* Only the chosen argument may raise an error. */
static ce_status elt_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector *args;
    CE_SCRATCH(args, frame->arena, expr->arg_count, frame->err);
    CE_TRY(ce_eval_plain(frame, expr->args[0], live, &args[0]));
    for (size_t i = 1; i < expr->arg_count; i++) {
        ce_rows reached = NULL;
        if (expr->args[i]->can_fail) CE_TRY(rows_choosing(frame, &args[0], i, &reached));
        CE_TRY(ce_rows_and(frame, reached, live, &reached));
        CE_TRY(ce_eval_plain(frame, expr->args[i], reached, &args[i]));
    }
    ce_call call = {.frame = frame,
                    .expr = expr,
                    .mode = expr->state->mode,
                    .rows = frame->rows,
                    .arg_count = expr->arg_count,
                    .args = args,
                    .result = {.type = expr->type}};
    CE_TRY(ce_rows_valid(frame, &args[0], &call.result.validity));
    CE_TRY(ce_map_to_text(elt, &call));
    *out = call.result;
    return call.declined ? ce_decline_rows(frame, expr, args, call.declined, live, out) : CE_OK;
}

const ce_function ce_string_join_functions[] = {
    {"concat", {CE_TEXTS_OR_BLOBS, CE_AS_FIRST}, CE_AS_FIRST, .variadic = true, .run = concat_batch},
    {"concat_ws",
     {CE_TEXTS | CE_OR_NULL, CE_TEXTS | CE_KIND(CE_ARRAY) | CE_OR_NULL},
     CE_TEXTS,
     .variadic = true,
     .opens = true,
     .fits = joins_strings,
     .run = concat_ws_batch},
    {"elt", {CE_INT32S, CE_TEXTS_OR_BLOBS}, CE_TEXTS_OR_BLOBS, .variadic = true, .form = elt_form},
    {0},
};

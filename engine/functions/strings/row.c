#include "functions/strings/row.h"

#include "vector/nested.h"

/* Rows share allocations of up to this size. What the last one leaves unused is wasted. */
#define SHARED_BYTES (32 * CE_KIB)

ce_text ce_empty_text(void) {
    static const uint8_t slack[CE_SLACK_BYTES];
    return (ce_text){slack, slack};
}

ce_text ce_row_null(ce_row *row) {
    row->status = ce_call_set_null(row->call, row->index);
    return ce_empty_text();
}

ce_text ce_row_decline(ce_row *row) {
    row->status = ce_call_decline(row->call, row->index);
    return ce_empty_text();
}

ce_text ce_row_reject(ce_row *row) { return row->call->mode == CE_MODE_ANSI ? ce_row_decline(row) : ce_row_null(row); }

static void refuse_size(ce_row *row, size_t bytes) {
    const ce_expr *expr = row->call->expr;
    if (expr->state->otherwise) {
        ce_row_decline(row);
        return;
    }
    ce_error_format(row->call->frame->err, CE_ERROR_OUT_OF_MEMORY, "%s would make a string of %zu bytes", expr->name,
                    bytes);
    row->status = CE_FAILED;
}

uint8_t *ce_row_grow(ce_row *row, size_t bytes) {
    if (bytes > INT32_MAX) {
        refuse_size(row, bytes);
        return NULL;
    }
    const ce_call *call = row->call;
    const size_t expected = (bytes + 1) * (call->rows - row->index);
    row->room_bytes = CE_MAX(bytes, CE_MIN(expected, SHARED_BYTES));
    row->room = ce_arena_alloc(call->frame->arena, row->room_bytes, call->frame->err);
    if (!row->room) row->status = CE_FAILED;
    return row->room;
}

ce_status ce_form_to_text(ce_text_function *function, ce_frame *frame, const ce_expr *expr, const ce_vector *args,
                          ce_rows live, ce_vector *out) {
    ce_rows valid;
    CE_TRY(ce_rows_valid(frame, &args[0], &valid));
    ce_call call = {.frame = frame,
                    .expr = expr,
                    .mode = expr->state->mode,
                    .bound = expr->state->bound,
                    .rows = frame->rows,
                    .arg_count = expr->arg_count,
                    .args = args,
                    .result = ce_flat(expr->type, sizeof(ce_string), NULL, valid),
                    .live = live};
    CE_TRY(ce_map_to_text(function, &call));
    *out = call.result;
    return call.declined ? ce_decline_rows(frame, expr, args, call.declined, live, out) : CE_OK;
}

ce_status ce_form_args(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector **out) {
    CE_SCRATCH(*out, frame->arena, expr->arg_count, frame->err);
    for (size_t i = 0; i < expr->arg_count; i++) {
        ce_vector *arg = &(*out)[i];
        const bool nested = ce_is_nested(expr->args[i]->type);
        CE_TRY((nested ? ce_eval : ce_eval_plain)(frame, expr->args[i], live, arg));
        if (nested) CE_TRY(ce_vector_unpack(arg, frame->rows, frame->arena, arg, frame->err));
    }
    return CE_OK;
}

#include "functions/strings/row.h"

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

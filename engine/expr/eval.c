/* eval.c: walks a tree, and remembers each subtree's result for the length of the frame. Subtrees are recognised by
 * their content, so trees share work even if they were built apart. */
#include "expr/bind.h"
#include "vector/nested.h"

typedef struct ce_memo {
    const ce_expr *expr;
    ce_rows live; /* The rows that had their chance to fail. */
    ce_vector result;
    ce_vector plain; /* A dictionary or an open result, flattened; no type until it is. */
} memo;

ce_status ce_frame_open(ce_frame *frame, ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena,
                        ce_error *err) {
    size_t nodes = 0;
    for (size_t i = 0; i < count; i++) nodes += exprs[i]->state->node_count;
    const size_t slots = ce_next_power_of_two(2 * nodes);
    *frame = (ce_frame){.batch = batch, .rows = batch->rows, .arena = arena, .err = err, .memo_mask = slots - 1};
    frame->failed_row = SIZE_MAX;
    CE_SCRATCH(frame->memos, arena, slots, err);
    memset(frame->memos, 0, slots * sizeof *frame->memos);
    return CE_OK;
}

static memo **find_memo(const ce_frame *frame, const ce_expr *expr) {
    for (size_t slot = expr->state->fingerprint;; slot++) {
        memo **found = &frame->memos[slot & frame->memo_mask];
        if (!*found || ce_expr_equal((*found)->expr, expr)) return found;
    }
}

static ce_status read_column(ce_frame *frame, size_t column, ce_vector *out) {
    const ce_batch *batch = frame->batch;
    *out = frame->entries ? *frame->entries : batch->columns[column];
    return batch->selection ? ce_vector_select(out, batch->selection, batch->rows, frame->arena, out, frame->err)
                            : CE_OK;
}

static ce_status compute(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    if (expr->form == CE_EXPR_COLUMN) return read_column(frame, expr->column, out);
    bool done;
    CE_TRY(ce_eval_entries(frame, expr, out, &done));
    if (done) return CE_OK;
    const ce_function *function = expr->state->function;
    CE_TRY(function->form ? function->form(frame, expr, live, out) : ce_eval_kernel(frame, expr, live, out));
    out->type = expr->type;
    return CE_OK;
}

static ce_status recall(ce_frame *frame, const ce_expr *expr, ce_rows live, memo **out) {
    if (!expr->can_fail) live = NULL;
    *out = *find_memo(frame, expr);
    if (*out && (!(*out)->live || (*out)->live == live)) return CE_OK;
    CE_SCRATCH(*out, frame->arena, 1, frame->err);
    **out = (memo){.expr = expr, .live = live};
    CE_TRY(compute(frame, expr, live, &(*out)->result));
    *find_memo(frame, expr) = *out; /* The arguments may have taken the slot that was free. */
    return CE_OK;
}

ce_status ce_eval(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    if (expr->form == CE_EXPR_LITERAL) {
        *out = expr->literal;
        return CE_OK;
    }
    memo *known;
    CE_TRY(recall(frame, expr, live, &known));
    *out = known->result;
    return CE_OK;
}

ce_status ce_eval_plain(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    CE_TRY(ce_eval(frame, expr, live, out));
    if (out->encoding != CE_DICTIONARY && !ce_is_open(out)) return CE_OK;
    memo *known = *find_memo(frame, expr);
    if (!known->plain.type) CE_TRY(ce_vector_flatten(out, frame->rows, frame->arena, &known->plain, frame->err));
    *out = known->plain;
    return CE_OK;
}

static ce_status eval_each(ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena,
                           ce_vector *results, size_t *good_rows, ce_error *err) {
    ce_frame frame;
    CE_TRY(ce_frame_open(&frame, exprs, count, batch, arena, err));
    for (size_t i = 0; i < count; i++) {
        if (batch->rows == 0) {
            results[i] = ce_nulls(exprs[i]->type);
        } else {
            CE_TRY(ce_eval(&frame, exprs[i], NULL, &results[i]));
        }
    }
    *good_rows = CE_MIN(frame.rows, frame.failed_row);
    return frame.failed_row == SIZE_MAX ? CE_OK : CE_FAILED;
}

ce_status ce_expr_eval(ce_expr *expr, const ce_batch *batch, ce_arena *arena, ce_vector *out, ce_error *err) {
    size_t good_rows = 0;
    const ce_status status = eval_each(&expr, 1, batch, arena, out, &good_rows, err);
    if (status == CE_OK || good_rows > 0) CE_TRY(ce_vector_pack(out, good_rows, arena, out, err));
    return status;
}

ce_status ce_exprs_eval_open(ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena, ce_batch *out,
                             ce_error *err) {
    ce_vector *columns = ce_arena_alloc(arena, count * sizeof *columns, err);
    size_t good_rows = 0;
    const ce_status status = columns ? eval_each(exprs, count, batch, arena, columns, &good_rows, err) : CE_FAILED;
    *out = (ce_batch){.rows = good_rows, .column_count = count, .columns = columns};
    return status;
}

ce_status ce_exprs_eval(ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena, ce_batch *out,
                        ce_error *err) {
    CE_TRY(ce_exprs_eval_open(exprs, count, batch, arena, out, err));
    return ce_batch_pack(out, arena, out, err);
}

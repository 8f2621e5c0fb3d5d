/* expand.c: several projections of one input. They take turns a batch at a time, so each shares the input's columns
 * and keeps its nulls and grouping id as constants. */
#include "ops/streaming.h"

typedef struct {
    ce_op op;
    ce_op *input;
    ce_expr **const *projections;
    size_t count, next;
    const ce_batch *source;
    ce_batch batch;
} expand_op;

static ce_status expand_next(ce_op *op, const ce_batch **out, ce_error *err) {
    expand_op *expand = (expand_op *)op;
    *out = NULL;
    if (expand->next == 0) CE_TRY(ce_op_next_dense(expand->input, &expand->source, err));
    if (!expand->source) return CE_OK;
    ce_expr *const *exprs = expand->projections[expand->next];
    expand->next = (expand->next + 1) % expand->count;
    *out = &expand->batch;
    return ce_exprs_eval(exprs, op->schema.count, expand->source, &op->scratch, &expand->batch, err);
}

ce_status ce_expand_open(ce_op *input, ce_schema schema, ce_expr **const *projections, size_t count, ce_op **out,
                         ce_error *err) {
    static const ce_op_class kind = {.next = expand_next};
    expand_op *expand = ce_op_new(input->pipeline, &kind, sizeof *expand, schema, err);
    if (!expand) return CE_FAILED;
    expand->input = input;
    expand->projections = projections;
    expand->count = count;
    *out = &expand->op;
    bool *used;
    CE_ZALLOC(used, expand->op.pool, input->schema.count, err);
    for (size_t p = 0; p < count; p++) {
        for (size_t c = 0; c < schema.count; c++) ce_expr_mark_columns(projections[p][c], used);
    }
    return ce_op_prune(input, used, err);
}

#include "ops/streaming.h"

typedef struct {
    ce_op op;
    ce_op *const *inputs;
    size_t count, current;
} union_op;

static ce_status union_next(ce_op *op, const ce_batch **out, ce_error *err) {
    union_op *all = (union_op *)op;
    for (*out = NULL; all->current < all->count; all->current++) {
        CE_TRY(ce_op_next(all->inputs[all->current], out, err));
        if (*out) break;
    }
    return CE_OK;
}

static ce_status union_prune(ce_op *op, const bool *used, ce_error *err) {
    const union_op *all = (union_op *)op;
    for (size_t i = 0; i < all->count; i++) CE_TRY(ce_op_prune(all->inputs[i], used, err));
    return CE_OK;
}

static ce_status union_push(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    const union_op *all = (union_op *)op;
    for (size_t i = 0; i < all->count; i++) CE_TRY(ce_op_push_filter(all->inputs[i], column, filter, err));
    return CE_OK;
}

ce_status ce_union_open(ce_pipeline *pipeline, ce_schema schema, ce_op *const *inputs, size_t count, ce_op **out,
                        ce_error *err) {
    static const ce_op_class kind = {.next = union_next, .prune = union_prune, .push_filter = union_push};
    union_op *all = ce_op_new(pipeline, &kind, sizeof *all, schema, err);
    if (!all) return CE_FAILED;
    all->inputs = inputs;
    all->count = count;
    *out = &all->op;
    return CE_OK;
}

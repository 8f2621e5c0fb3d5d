#include "ops/streaming.h"

typedef struct {
    ce_op op;
    ce_op *input;
    size_t rows_to_skip, rows_left;
    ce_batch batch;
} limit_op;

static ce_status limit_next(ce_op *op, const ce_batch **out, ce_error *err) {
    limit_op *limit = (limit_op *)op;
    *out = NULL;
    while (limit->rows_left > 0 && !*out) {
        const ce_batch *batch;
        CE_TRY(ce_op_next_dense(limit->input, &batch, err));
        if (!batch) break;
        const size_t skipped = CE_MIN(limit->rows_to_skip, batch->rows);
        const size_t kept = CE_MIN(limit->rows_left, batch->rows - skipped);
        limit->rows_to_skip -= skipped;
        limit->rows_left -= kept;
        if (kept == 0) continue;
        CE_TRY(ce_batch_slice(batch, skipped, kept, &op->scratch, &limit->batch, err));
        *out = &limit->batch;
    }
    return CE_OK;
}

static ce_status limit_prune(ce_op *op, const bool *used, ce_error *err) {
    return ce_op_prune(((limit_op *)op)->input, used, err);
}

ce_status ce_limit_open(ce_op *input, size_t offset, size_t count, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = limit_next, .prune = limit_prune};
    limit_op *limit = ce_op_new(input->pipeline, &kind, sizeof *limit, input->schema, err);
    if (!limit) return CE_FAILED;
    limit->input = input;
    limit->rows_to_skip = offset;
    limit->rows_left = count;
    *out = &limit->op;
    return CE_OK;
}

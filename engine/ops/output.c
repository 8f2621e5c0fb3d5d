#include "ops/output.h"

#include "vector/unsafe_row.h"

ce_status ce_output_next(ce_output *output, ce_chunk *out, ce_error *err) {
    ce_op *op = &output->op;
    *out = (ce_chunk){0};
    const ce_stopwatch watch = ce_stopwatch_start(op);
    ce_arena_reset(&op->scratch);
    CE_TRY(output->next_chunk(output, out, err));
    op->metrics.rows += (int64_t)out->rows;
    op->metrics.bytes += (int64_t)out->size_bytes;
    ce_stopwatch_charge(watch, op);
    return CE_OK;
}

static ce_status next_rows(ce_output *output, ce_chunk *out, ce_error *err) {
    const ce_batch *batch;
    CE_TRY(ce_op_next_dense(output->input, &batch, err));
    if (!batch) return CE_OK;
    CE_TRY(ce_unsafe_rows_write(batch, &output->op.scratch, out, err));
    output->op.metrics.data_bytes += (int64_t)(out->size_bytes - out->rows * sizeof(uint64_t));
    return CE_OK;
}

ce_status ce_rows_output_open(ce_op *input, ce_output **out, ce_error *err) {
    static const ce_op_class kind = {0};
    *out = ce_op_new(input->pipeline, &kind, sizeof **out, input->schema, err);
    if (!*out) return CE_FAILED;
    (*out)->input = input;
    (*out)->next_chunk = next_rows;
    return CE_OK;
}

#include "ops/streaming.h"

typedef struct {
    ce_op op;
    uint64_t next, step; /* Unsigned, since the number after the last may wrap. */
    size_t rows_left;
    ce_vector column;
    ce_batch batch;
} range_op;

static ce_status range_next(ce_op *op, const ce_batch **out, ce_error *err) {
    range_op *range = (range_op *)op;
    const size_t rows = CE_MIN(range->rows_left, CE_BATCH_ROWS);
    *out = NULL;
    if (rows == 0) return CE_OK;
    uint64_t *values, next = range->next;
    CE_SCRATCH(values, &op->scratch, rows, err);
    const uint64_t step = range->step;
    for (size_t i = 0; i < rows; i++, next += step) values[i] = next;
    range->next = next;
    range->rows_left -= rows;
    range->column = ce_flat(op->schema.types, sizeof *values, values, NULL);
    range->batch = (ce_batch){rows, NULL, 1, &range->column};
    *out = &range->batch;
    return CE_OK;
}

ce_status ce_range_open(ce_pipeline *pipeline, int64_t start, int64_t step, size_t count, ce_op **out, ce_error *err) {
    static const ce_op_class kind = {.next = range_next};
    range_op *range = ce_op_new(pipeline, &kind, sizeof *range, (ce_schema){1, ce_type_of(CE_LONG)}, err);
    if (!range) return CE_FAILED;
    range->next = (uint64_t)start;
    range->step = (uint64_t)step;
    range->rows_left = count;
    *out = &range->op;
    return CE_OK;
}

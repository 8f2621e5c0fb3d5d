/* group_limit.c: keeps the best-ranked rows of each partition. */
#include "ops/window/step.h"

typedef struct {
    ce_op op;
    ce_op *input;
    ce_breaks breaks;
    ce_rank_kind kind;
    size_t limit;
    ce_ranker ranker;
    ce_batch batch;
} group_limit_op;

static ce_status select_rows(group_limit_op *self, const ce_batch *batch, ce_error *err) {
    ce_arena *arena = &self->op.scratch;
    const uint8_t *breaks;
    uint32_t *ranks;
    uint16_t *selection;
    CE_TRY(ce_breaks_find(&self->breaks, batch, arena, &breaks, err));
    CE_SCRATCH(ranks, arena, batch->rows, err);
    CE_SCRATCH(selection, arena, batch->rows, err);
    ce_ranker_count(&self->ranker, self->kind, breaks, batch->rows, ranks);
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        selection[count] = (uint16_t)row;
        count += ranks[row] <= self->limit;
    }
    self->batch = (ce_batch){count, count < batch->rows ? selection : NULL, batch->column_count, batch->columns};
    return CE_OK;
}

static ce_status group_limit_next(ce_op *op, const ce_batch **out, ce_error *err) {
    group_limit_op *self = (group_limit_op *)op;
    do {
        *out = NULL;
        if (self->breaks.keys.partition_keys == 0 && self->ranker.rank > self->limit) return CE_OK;
        ce_arena_reset(&op->scratch);
        CE_TRY(ce_op_next_dense(self->input, out, err));
        if (!*out) return CE_OK;
        CE_TRY(select_rows(self, *out, err));
    } while (self->batch.rows == 0);
    *out = &self->batch;
    return CE_OK;
}

ce_status ce_group_limit_new(ce_op *input, ce_group_limit limit, ce_op **out, ce_error *err) {
    static const ce_op_class group_limit_class = {.next = group_limit_next};
    group_limit_op *self = ce_op_new(input->pipeline, &group_limit_class, sizeof *self, input->schema, err);
    if (!self) return CE_FAILED;
    self->input = input;
    self->kind = limit.kind;
    self->limit = limit.limit;
    *out = &self->op;
    if (limit.kind == CE_ROW_NUMBER) limit.keys.ordering.count = limit.keys.partition_keys;
    return ce_breaks_init(&self->breaks, self->op.pool, limit.keys, err);
}

/* reservoir.c: a uniform sample, by Vitter's algorithm R. Rows that enter are appended to a table, which sheds those
 * they replaced once they are half of it. */
#include "ops/sort.h"
#include "store/table.h"

typedef struct {
    ce_op op;
    ce_op *input; /* NULL once it has been read. */
    size_t count;
    uint64_t seed, rows_seen;
    ce_table *table;
    uint32_t *sample; /* Rows of the table. */
    size_t sample_rows, emitted_rows;
    ce_batch batch;
} reservoir_op;

/* Uniform from 0 to the row's number. */
static uint64_t draw_slot(const reservoir_op *self) {
    const uint64_t random = ce_hash64(ce_hash_combine(self->seed, self->rows_seen));
    return (uint64_t)(((ce_uint128)random * (self->rows_seen + 1)) >> 64);
}

static ce_status offer(reservoir_op *self, const ce_batch *input, ce_error *err) {
    const size_t held_rows = ce_table_view(self->table)->rows;
    uint16_t *entering;
    CE_SCRATCH(entering, &self->op.scratch, input->rows, err);
    const size_t most_rows = CE_MIN(self->sample_rows + input->rows, self->count);
    CE_TRY(ce_pool_grow(self->op.pool, &self->sample, self->sample_rows * sizeof *self->sample,
                        most_rows * sizeof *self->sample, err));
    ce_batch batch = {.selection = entering, .column_count = input->column_count, .columns = input->columns};
    for (size_t i = 0; i < input->rows; i++, self->rows_seen++) {
        const uint64_t slot = self->sample_rows < self->count ? self->sample_rows++ : draw_slot(self);
        if (slot >= self->count) continue;
        self->sample[slot] = (uint32_t)(held_rows + batch.rows);
        entering[batch.rows++] = input->selection ? input->selection[i] : (uint16_t)i;
    }
    if (batch.rows == 0) return CE_OK;
    CE_TRY(ce_batch_compact(&batch, &self->op.scratch, &batch, err));
    CE_TRY(ce_table_append(self->table, &batch, err));
    if (held_rows + batch.rows <= 2 * self->count) return CE_OK;
    CE_TRY(ce_table_permute(self->table, self->sample, self->count, err));
    for (uint32_t row = 0; row < self->count; row++) self->sample[row] = row;
    return CE_OK;
}

static ce_status reservoir_next(ce_op *op, const ce_batch **out, ce_error *err) {
    reservoir_op *self = (reservoir_op *)op;
    while (self->input) {
        const ce_batch *batch;
        CE_TRY(ce_op_next(self->input, &batch, err));
        if (batch) {
            CE_TRY(offer(self, batch, err));
        } else {
            self->input = NULL;
        }
        ce_arena_reset(&op->scratch);
    }
    *out = NULL;
    if (self->emitted_rows == self->sample_rows) return CE_OK;
    const size_t rows = CE_MIN(self->sample_rows - self->emitted_rows, ce_table_batch_rows(self->table));
    const uint32_t *first = self->sample + self->emitted_rows;
    self->emitted_rows += rows;
    *out = &self->batch;
    return ce_batch_gather(ce_table_view(self->table), first, rows, &op->scratch, &self->batch, err);
}

ce_status ce_reservoir_new(ce_op *input, size_t count, uint64_t seed, ce_op **out, ce_error *err) {
    static const ce_op_class reservoir_class = {.next = reservoir_next};
    reservoir_op *self = ce_op_new(input->pipeline, &reservoir_class, sizeof *self, input->schema, err);
    if (!self) return CE_FAILED;
    self->input = input;
    self->count = count;
    self->seed = seed;
    *out = &self->op;
    return ce_table_open(self->op.pool, input->schema, &self->table, err);
}

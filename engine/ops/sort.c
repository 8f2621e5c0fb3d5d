/* sort.c: holds rows in a table, with their computed keys as further columns, and returns them in order.
 *
 * When memory runs out, the table becomes a sorted run in a store, and the runs are merged at the end. When it runs out
 * during the output, whatever remains becomes a single run. With a limit, the table is cut back to it now and then, and
 * its last row is then a bound that turns most rows away. */
#include "ops/sort.h"

#include "ops/sort_merger.h"
#include "ops/sort_rows.h"
#include "store/table.h"

/* Rows are numbered in 32 bits. */
#define MAX_TABLE_ROWS ((size_t)1 << 31)
/* Cutting back more often than this would cost more than a tighter bound saves. */
enum { LEAST_CUT_ROWS = 1024 };

/* Sorted rows, on their way to the parent or to a run: from the table in the listed order, or else from a merger. */
typedef struct {
    uint32_t *order;
    size_t next_row;
    ce_merger *merger;
    size_t rows_left;
} sorted_rows;

typedef struct {
    ce_op op;
    ce_op *input; /* NULL once it has been read. */
    ce_ordering ordering;
    size_t limit;
    ce_schema held;
    ce_table *table; /* NULL while it would be empty. */
    bool has_bound;  /* Row limit - 1 of the table. */
    ce_store *runs;
    uint32_t run_count;
    size_t row_bytes; /* The mean of the run whose rows are widest. */
    sorted_rows output;
    ce_batch batch;
} sort_op;

static size_t table_rows(const sort_op *self) { return self->table ? ce_table_view(self->table)->rows : 0; }

/* Small batches make small blocks, so that many runs of wide rows can be merged at once. */
static size_t batch_rows(const sort_op *self) {
    return CE_MIN(CE_BATCH_BYTES / 4 / (self->row_bytes + 1) + 1, (size_t)CE_BATCH_ROWS);
}

static ce_status sort_table(sort_op *self, sorted_rows *out, ce_error *err) {
    *out = (sorted_rows){.rows_left = CE_MIN(table_rows(self), self->limit)};
    self->row_bytes = CE_MAX(self->row_bytes, ce_table_bytes(self->table) / table_rows(self));
    return ce_sort_rows(&self->op, self->ordering, ce_table_view(self->table), &out->order, err);
}

static ce_status merge_runs(sort_op *self, uint32_t first_run, size_t count, sorted_rows *out, ce_error *err) {
    size_t rows = 0;
    for (uint32_t run = first_run; run < first_run + count; run++) rows += ce_store_rows(self->runs, run);
    *out = (sorted_rows){.rows_left = CE_MIN(rows, self->limit)};
    return ce_merger_open(self->op.pool, self->runs, first_run, count, self->ordering, &out->merger, err);
}

/* The batch lies wholly in `arena`. After the last, the rows' source is freed. */
static ce_status take_batch(sort_op *self, sorted_rows *from, ce_arena *arena, ce_batch *out, ce_error *err) {
    const size_t rows = CE_MIN(from->rows_left, batch_rows(self));
    CE_TRY(ce_op_poll(&self->op, err));
    CE_TRY(from->merger
               ? ce_merger_next(from->merger, rows, arena, out, err)
               : ce_batch_copy_rows(ce_table_view(self->table), from->order + from->next_row, rows, arena, out, err));
    from->next_row += out->rows;
    from->rows_left -= out->rows;
    if (from->rows_left) return CE_OK;
    ce_merger_close(from->merger);
    ce_pool_free(from->order);
    *from = (sorted_rows){0};
    ce_table_close(self->table);
    self->table = NULL;
    self->has_bound = false;
    return CE_OK;
}

static ce_status write_run(sort_op *self, sorted_rows *from, ce_store **store, uint32_t run, ce_error *err) {
    ce_op *op = &self->op;
    if (!*store) {
        CE_TRY(ce_store_open(op->pool, op->pipeline->host, self->held, &op->metrics.spilled_bytes, store, err));
        CE_TRY(ce_store_spill(*store, err));
    }
    ce_arena arena = {.pool = op->pool}; /* The last batch returned lies in the operator's own. */
    while (from->rows_left) {
        ce_batch batch;
        ce_arena_reset(&arena);
        CE_TRY(take_batch(self, from, &arena, &batch, err));
        CE_TRY(ce_store_append(*store, run, &batch, err));
    }
    ce_arena_free(&arena);
    return CE_OK;
}

static ce_status spill_table(sort_op *self, ce_error *err) {
    if (!self->table) return CE_OK;
    sorted_rows rows;
    CE_TRY(sort_table(self, &rows, err));
    return write_run(self, &rows, &self->runs, self->run_count++, err);
}

static void replace_runs(sort_op *self, ce_store *runs, uint32_t run_count) {
    ce_store_close(self->runs);
    self->runs = runs;
    self->run_count = run_count;
}

/* A store's reader holds a buffer and about two batches, and the merger a prefix for each row of one. */
static size_t merged_run_bytes(const sort_op *self) {
    return 256 * CE_KIB + 2 * batch_rows(self) * self->row_bytes + CE_BATCH_ROWS * sizeof(uint64_t);
}

static size_t least_fan_in(const sort_op *self) { return CE_MAX(CE_OP_MIN_BYTES / merged_run_bytes(self), 2U); }

static ce_status sort_spill(ce_op *op, ce_error *err) {
    sort_op *self = (sort_op *)op;
    if (self->input) return spill_table(self, err);
    if (!self->output.rows_left || (self->output.merger && self->run_count <= least_fan_in(self))) return CE_OK;
    ce_store *remainder = NULL;
    CE_TRY(write_run(self, &self->output, &remainder, 0, err));
    replace_runs(self, remainder, 1);
    return merge_runs(self, 0, 1, &self->output, err);
}

/* Merges neighbouring runs, which keeps the sort stable, until the rest can be merged at once. */
static ce_status reduce_runs(sort_op *self, ce_error *err) {
    size_t fan_in = CE_MIN(self->run_count, (size_t)CE_MAX_MERGED_RUNS);
    while (fan_in > least_fan_in(self) && !ce_pool_affords(self->op.pool, fan_in * merged_run_bytes(self))) {
        fan_in -= 1 + (fan_in - least_fan_in(self)) / 8;
    }
    while (self->run_count > fan_in) {
        ce_store *longer = NULL;
        uint32_t longer_count = 0;
        for (uint32_t first = 0; first < self->run_count; first += fan_in) {
            sorted_rows rows;
            CE_TRY(merge_runs(self, first, CE_MIN(fan_in, self->run_count - first), &rows, err));
            CE_TRY(write_run(self, &rows, &longer, longer_count++, err));
        }
        replace_runs(self, longer, longer_count);
    }
    return CE_OK;
}

static ce_status cut_to_limit(sort_op *self, ce_error *err) {
    sorted_rows rows;
    CE_TRY(sort_table(self, &rows, err));
    CE_TRY(ce_table_permute(self->table, rows.order, self->limit, err));
    ce_pool_free(rows.order);
    self->has_bound = true;
    return CE_OK;
}

static ce_status keep_rows_before_bound(sort_op *self, ce_batch *batch, ce_error *err) {
    const ce_vector *held = ce_table_view(self->table)->columns;
    const size_t bound_row = self->limit - 1;
    uint64_t bound, *prefixes;
    uint16_t *kept;
    CE_SCRATCH(prefixes, &self->op.scratch, batch->rows, err);
    CE_SCRATCH(kept, &self->op.scratch, batch->rows, err);
    ce_ordering_prefixes(self->ordering, held, bound_row, 1, &bound);
    ce_ordering_prefixes(self->ordering, batch->columns, 0, batch->rows, prefixes);
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        if (prefixes[row] > bound) continue;
        if (prefixes[row] < bound || ce_ordering_compare(self->ordering, batch->columns, row, held, bound_row) < 0) {
            kept[count++] = (uint16_t)row;
        }
    }
    batch->rows = count;
    batch->selection = kept;
    return ce_batch_compact(batch, &self->op.scratch, batch, err);
}

static ce_status hold(sort_op *self, const ce_batch *input, ce_error *err) {
    ce_op *op = &self->op;
    ce_vector *columns;
    CE_SCRATCH(columns, &op->scratch, self->held.count, err);
    for (size_t c = 0; c < input->column_count; c++) columns[c] = input->columns[c];
    CE_TRY(ce_ordering_eval(self->ordering, input, &op->scratch, columns, err));
    ce_batch batch = {.rows = input->rows, .column_count = self->held.count, .columns = columns};
    if (self->has_bound) CE_TRY(keep_rows_before_bound(self, &batch, err));
    if (batch.rows == 0) return CE_OK;
    const size_t growth_bytes = self->table ? ce_table_growth_bytes(self->table, batch.rows) : 0;
    CE_TRY(ce_op_reserve(op, growth_bytes + (table_rows(self) + batch.rows) * CE_SORT_BYTES_PER_ROW, err));
    if (!self->table) CE_TRY(ce_table_open(op->pool, self->held, &self->table, err));
    CE_TRY(ce_table_append(self->table, &batch, err));
    const size_t rows = table_rows(self);
    if (rows / 2 >= self->limit && rows >= LEAST_CUT_ROWS) return cut_to_limit(self, err);
    return rows >= MAX_TABLE_ROWS ? spill_table(self, err) : CE_OK;
}

static ce_status read_input(sort_op *self, ce_error *err) {
    while (self->limit > 0) {
        const ce_batch *batch;
        CE_TRY(ce_op_next_dense(self->input, &batch, err));
        if (!batch) break;
        CE_TRY(hold(self, batch, err));
        ce_arena_reset(&self->op.scratch);
    }
    self->input = NULL;
    if (!self->runs) return self->table ? sort_table(self, &self->output, err) : CE_OK;
    CE_TRY(spill_table(self, err));
    CE_TRY(reduce_runs(self, err));
    return merge_runs(self, 0, self->run_count, &self->output, err);
}

static ce_status sort_next(ce_op *op, const ce_batch **out, ce_error *err) {
    sort_op *self = (sort_op *)op;
    *out = NULL;
    if (self->input) CE_TRY(read_input(self, err));
    if (self->output.rows_left == 0) {
        replace_runs(self, NULL, 0);
        ce_arena_free(&op->scratch);
        return CE_OK;
    }
    CE_TRY(take_batch(self, &self->output, &op->scratch, &self->batch, err));
    self->batch.column_count = op->schema.count;
    *out = &self->batch;
    return CE_OK;
}

ce_status ce_sort_new(ce_op *input, ce_ordering ordering, size_t limit, ce_op **out, ce_error *err) {
    static const ce_op_class sort_class = {.next = sort_next, .spill = sort_spill};
    sort_op *self = ce_op_new(input->pipeline, &sort_class, sizeof *self, input->schema, err);
    if (!self) return CE_FAILED;
    ce_type *types;
    CE_ALLOC(types, self->op.pool, input->schema.count + ordering.count, err);
    size_t count = 0;
    for (; count < input->schema.count; count++) types[count] = input->schema.types[count];
    for (ce_sort_key *key = ordering.keys; key < ordering.keys + ordering.count; key++) {
        key->column = key->expr->form == CE_EXPR_COLUMN ? key->expr->column : count++;
        types[key->column] = *key->expr->type;
    }
    self->input = input;
    self->ordering = ordering;
    self->limit = limit;
    self->held = (ce_schema){count, types};
    *out = &self->op;
    return CE_OK;
}

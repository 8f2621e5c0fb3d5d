/* shortlist.c: spares the sort below a group limit most of its rows.
 *
 * For each partition it keeps the best prefixes (ordering.h) seen so far, as many as the limit. A row whose prefix is
 * worse than all of them cannot rank high enough. Where that drops little, or takes much memory, it stops trying. */
#include "ops/window/window.h"
#include "store/key_index.h"

#define MOST_BYTES (32 * CE_MIB)
enum { TRIAL_ROWS = 1 << 20 };

typedef struct {
    ce_op op;
    ce_op *input;
    ce_group_limit limit;
    ce_pool *memory; /* Holds the next two. NULL once it has stopped. */
    ce_key_index *partitions;
    uint64_t *best; /* Each partition's list, ascending, and filled up with UINT64_MAX. */
    size_t list_count;
    int64_t rows_seen;
    ce_batch batch;
} shortlist_op;

static ce_status stop(ce_op *op, ce_error *err) {
    (void)err;
    shortlist_op *self = (shortlist_op *)op;
    ce_pool_destroy(self->memory);
    self->memory = NULL;
    return CE_OK;
}

static ce_status find_partitions(shortlist_op *self, const ce_batch *batch, uint32_t *partitions, ce_error *err) {
    const ce_window_keys keys = self->limit.keys;
    ce_vector *columns;
    CE_SCRATCH(columns, &self->op.scratch, keys.partition_keys, err);
    for (size_t k = 0; k < keys.partition_keys; k++) {
        CE_TRY(ce_expr_eval(keys.ordering.keys[k].expr, batch, &self->op.scratch, &columns[k], err));
    }
    const ce_batch values = {batch->rows, NULL, keys.partition_keys, columns};
    return ce_key_index_insert(self->partitions, &values, partitions, err);
}

/* May stop instead. */
static ce_status add_lists(shortlist_op *self, ce_error *err) {
    const size_t list_bytes = self->limit.limit * sizeof *self->best, count = ce_key_index_groups(self->partitions);
    const size_t kept_bytes = self->list_count * list_bytes, bytes = count * list_bytes;
    if (bytes == kept_bytes) return CE_OK;
    if (ce_pool_bytes(self->memory) + bytes > MOST_BYTES) return stop(&self->op, err);
    CE_TRY(ce_op_reserve(&self->op, 2 * bytes + ce_key_index_growth_bytes(self->partitions, CE_BATCH_ROWS), err));
    if (!self->memory) return CE_OK;
    CE_TRY(ce_pool_grow(self->memory, &self->best, kept_bytes, bytes, err));
    memset((uint8_t *)self->best + kept_bytes, 0xFF, bytes - kept_bytes);
    self->list_count = count;
    return CE_OK;
}

/* The prefix is below the list's last. Dense ranks count equal ones once. */
static void enter(uint64_t *list, size_t length, uint64_t prefix, bool is_dense) {
    size_t place = 0;
    for (size_t left = length; left > 1; left -= left / 2) place += list[place + left / 2 - 1] < prefix ? left / 2 : 0;
    if (is_dense && list[place] == prefix) return;
    memmove(list + place + 1, list + place, (length - place - 1) * sizeof *list);
    list[place] = prefix;
}

static ce_status select_rows(shortlist_op *self, ce_batch *batch, ce_error *err) {
    ce_arena *arena = &self->op.scratch;
    uint32_t *partitions;
    uint64_t *prefixes;
    uint16_t *selection;
    CE_SCRATCH(partitions, arena, batch->rows, err);
    CE_SCRATCH(prefixes, arena, batch->rows, err);
    CE_SCRATCH(selection, arena, batch->rows, err);
    CE_TRY(find_partitions(self, batch, partitions, err));
    CE_TRY(add_lists(self, err));
    if (!self->memory) return CE_OK;
    ce_sort_key key = self->limit.keys.ordering.keys[self->limit.keys.partition_keys];
    key.column = 0;
    ce_vector values;
    CE_TRY(ce_ordering_eval((ce_ordering){1, &key}, batch, arena, &values, err));
    ce_ordering_prefixes((ce_ordering){1, &key}, &values, 0, batch->rows, prefixes);
    const size_t length = self->limit.limit;
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        uint64_t *list = self->best + partitions[row] * length;
        if (prefixes[row] > list[length - 1]) continue;
        selection[count++] = (uint16_t)row;
        if (prefixes[row] < list[length - 1]) enter(list, length, prefixes[row], self->limit.kind == CE_DENSE_RANK);
    }
    if (count < batch->rows) *batch = (ce_batch){count, selection, batch->column_count, batch->columns};
    return CE_OK;
}

static ce_status shortlist_next(ce_op *op, const ce_batch **out, ce_error *err) {
    shortlist_op *self = (shortlist_op *)op;
    do {
        ce_arena_reset(&op->scratch);
        CE_TRY(ce_op_next_dense(self->input, out, err));
        const bool drops_little = self->rows_seen >= TRIAL_ROWS && op->metrics.rows > self->rows_seen / 4 * 3;
        if (!*out || !self->memory || drops_little) return stop(op, err);
        self->batch = **out;
        self->rows_seen += (int64_t)self->batch.rows;
        CE_TRY(select_rows(self, &self->batch, err));
    } while (self->batch.rows == 0);
    *out = &self->batch;
    return CE_OK;
}

ce_status ce_shortlist_new(ce_op *input, ce_group_limit limit, ce_op **out, ce_error *err) {
    static const ce_op_class shortlist_class = {.next = shortlist_next, .spill = stop};
    shortlist_op *self = ce_op_new(input->pipeline, &shortlist_class, sizeof *self, input->schema, err);
    if (!self) return CE_FAILED;
    self->input = input;
    self->limit = limit;
    self->memory = ce_pool_child(self->op.pool, err);
    if (!self->memory) return CE_FAILED;
    ce_type *types;
    CE_ALLOC(types, self->memory, limit.keys.partition_keys, err);
    for (size_t k = 0; k < limit.keys.partition_keys; k++) types[k] = *limit.keys.ordering.keys[k].expr->type;
    *out = &self->op;
    return ce_key_index_open(self->memory, (ce_schema){limit.keys.partition_keys, types}, 0, &self->partitions, err);
}

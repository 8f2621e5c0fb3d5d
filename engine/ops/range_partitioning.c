/* range_partitioning.c: a binary search among the bounds, by prefix wherever that decides. */
#include "ops/sort.h"
#include "store/table.h"

typedef struct {
    ce_partitioning base;
    ce_pool *pool;
    ce_ordering ordering;
    ce_op *source;
    ce_table *bounds;
    uint64_t *bound_prefixes; /* NULL until the bounds are read. */
} range_partitioning;

static ce_status read_bounds(range_partitioning *self, ce_error *err) {
    CE_TRY(ce_table_open(self->pool, self->source->schema, &self->bounds, err));
    for (;;) {
        const ce_batch *batch;
        CE_TRY(ce_op_next_dense(self->source, &batch, err));
        if (!batch) break;
        CE_TRY(ce_table_append(self->bounds, batch, err));
    }
    const ce_batch *bounds = ce_table_view(self->bounds);
    if (bounds->rows >= self->base.count) {
        return ce_bad_plan(err, "%zu bounds are too many for %u partitions", bounds->rows, self->base.count);
    }
    CE_ALLOC(self->bound_prefixes, self->pool, bounds->rows, err);
    ce_ordering_prefixes(self->ordering, bounds->columns, 0, bounds->rows, self->bound_prefixes);
    return CE_OK;
}

static uint32_t bounds_below(const range_partitioning *self, const ce_batch *bounds, const ce_vector *keys, size_t row,
                             uint64_t prefix) {
    size_t below = 0;
    for (size_t undecided = bounds->rows; undecided > 0; undecided /= 2) {
        const size_t middle = below + (undecided - 1) / 2;
        bool is_below = self->bound_prefixes[middle] < prefix;
        if (self->bound_prefixes[middle] == prefix) {
            is_below = ce_ordering_compare(self->ordering, bounds->columns, middle, keys, row) < 0;
        }
        below += is_below * (undecided - undecided / 2);
    }
    return (uint32_t)below;
}

static ce_status range_assign(ce_partitioning *base, const ce_batch *batch, ce_arena *arena, uint32_t *partitions,
                              ce_error *err) {
    range_partitioning *self = (range_partitioning *)base;
    if (!self->bound_prefixes) CE_TRY(read_bounds(self, err));
    ce_vector *keys;
    uint64_t *prefixes;
    CE_SCRATCH(keys, arena, self->ordering.count, err);
    CE_SCRATCH(prefixes, arena, batch->rows, err);
    CE_TRY(ce_ordering_eval(self->ordering, batch, arena, keys, err));
    ce_ordering_prefixes(self->ordering, keys, 0, batch->rows, prefixes);
    const ce_batch *bounds = ce_table_view(self->bounds);
    for (size_t row = 0; row < batch->rows; row++)
        partitions[row] = bounds_below(self, bounds, keys, row, prefixes[row]);
    return CE_OK;
}

ce_status ce_range_partitioning_new(ce_pool *pool, ce_ordering ordering, ce_op *bounds, uint32_t count,
                                    ce_partitioning **out, ce_error *err) {
    if (bounds->schema.count != ordering.count) return ce_bad_plan(err, "the bounds need a column for each key");
    for (size_t k = 0; k < ordering.count; k++) {
        if (bounds->schema.types[k].kind != ordering.keys[k].expr->type->kind) {
            return ce_bad_plan(err, "key %zu and its bounds differ in type", k);
        }
        ordering.keys[k].column = k;
    }
    range_partitioning *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (range_partitioning){.base = {count, range_assign}, .pool = pool, .ordering = ordering, .source = bounds};
    *out = &self->base;
    return CE_OK;
}

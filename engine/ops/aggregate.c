/* aggregate.c: fills a group table from a source, then emits it.
 *
 * The first source is the input. If memory runs out, the table's states are split by hash into a store, and each
 * partition later becomes a source of its own, which may be split again. Groups that need no more merging, because they
 * are being emitted or may be flushed, are parked in a store instead, and returned from there. */
#include "ops/aggregate.h"

#include "ops/flush_policy.h"
#include "ops/streaming.h"
#include "store/splitter.h"

enum { SPILL_PARTITIONS = 32 };

/* The states spilled from one source. */
typedef struct spill_level spill_level;
struct spill_level {
    ce_store *store;
    unsigned depth;
    uint32_t next_partition;
    spill_level *parent;
};

typedef enum { FILLING, FLUSHING, EMITTING, SOURCE_DONE } phase;

typedef struct {
    ce_op op;
    ce_op *input;
    ce_aggregation aggregation;
    ce_group_table *table;
    phase phase;
    size_t emitted_groups;
    bool may_flush;
    ce_flush_policy policy;
    ce_store_reader *source; /* A partition of `level`; NULL while the source is the input. */
    spill_level *level;      /* The deepest that has partitions left to merge. */
    spill_level *spilled;    /* From the current source. */
    ce_store *parked;
    ce_store_reader *parked_reader;
    ce_batch batch;
} aggregate_op;

static ce_status open_store(aggregate_op *self, ce_schema schema, ce_store **out, ce_error *err) {
    ce_op *op = &self->op;
    CE_TRY(ce_store_open(op->pool, op->pipeline->host, schema, &op->metrics.spilled_bytes, out, err));
    return ce_store_spill(*out, err);
}

/* Empties the table into the splitter, or without one into the parked store. */
static ce_status write_groups(aggregate_op *self, ce_splitter *splitter, ce_error *err) {
    ce_arena arena = {.pool = self->op.pool}; /* The last batch returned lies in the operator's own. */
    const ce_group_form form = splitter ? CE_GROUP_STATES : CE_GROUP_OUTPUT;
    for (size_t group = self->emitted_groups; group < ce_group_table_groups(self->table);) {
        ce_batch states;
        ce_arena_reset(&arena);
        CE_TRY(ce_op_poll(&self->op, err));
        CE_TRY(ce_group_table_emit(self->table, form, group, &arena, &states, err));
        const ce_batch keys = {states.rows, NULL, self->aggregation.key_count, states.columns};
        CE_TRY(splitter ? ce_splitter_add_hashed(splitter, &states, &keys, self->spilled->depth, err)
                        : ce_store_append(self->parked, 0, &states, err));
        group += states.rows;
    }
    ce_arena_free(&arena);
    self->emitted_groups = 0;
    return ce_group_table_clear(self->table, err);
}

static ce_status split_groups(aggregate_op *self, ce_error *err) {
    const ce_schema schema = ce_group_table_schema(self->table, CE_GROUP_STATES);
    if (!self->spilled) {
        CE_ALLOC(self->spilled, self->op.pool, 1, err);
        *self->spilled = (spill_level){.depth = self->level ? self->level->depth + 1 : 0, .parent = self->level};
        CE_TRY(open_store(self, schema, &self->spilled->store, err));
    }
    ce_splitter *splitter;
    CE_TRY(ce_splitter_open(self->op.pool, self->spilled->store, schema, SPILL_PARTITIONS, &splitter, err));
    CE_TRY(write_groups(self, splitter, err));
    return ce_splitter_finish(splitter, err);
}

static ce_status aggregate_spill(ce_op *op, ce_error *err) {
    aggregate_op *self = (aggregate_op *)op;
    /* No split makes one group smaller. While states are parked, the table holds a batch at most. */
    if (ce_group_table_groups(self->table) <= 1 || self->parked) return CE_OK;
    if (self->phase == FILLING && !self->may_flush) return split_groups(self, err);
    CE_TRY(open_store(self, op->schema, &self->parked, err));
    return write_groups(self, NULL, err);
}

static ce_status end_source(aggregate_op *self, ce_error *err) {
    ce_store_reader_close(self->source);
    self->source = NULL;
    if (self->aggregation.key_count == 0) CE_TRY(ce_group_table_add_empty_group(self->table, err));
    if (self->spilled) {
        CE_TRY(split_groups(self, err));
        self->level = self->spilled;
        self->spilled = NULL;
    }
    self->phase = EMITTING;
    return CE_OK;
}

/* Leaves the phase as it is if no partition remains. */
static ce_status open_next_source(aggregate_op *self, ce_error *err) {
    while (self->level) {
        spill_level *level = self->level;
        if (level->next_partition == SPILL_PARTITIONS) {
            self->level = level->parent;
            ce_store_close(level->store);
            ce_pool_free(level);
        } else if (ce_store_rows(level->store, level->next_partition++)) {
            self->phase = FILLING;
            return ce_store_read(level->store, level->next_partition - 1, &self->source, err);
        }
    }
    return CE_OK;
}

static ce_status fill_exactly(aggregate_op *self, ce_error *err) {
    const ce_batch *batch;
    CE_TRY(self->source ? ce_store_next(self->source, &batch, err) : ce_op_next(self->input, &batch, err));
    if (!batch) return end_source(self, err);
    CE_TRY(ce_op_reserve(&self->op, ce_group_table_growth_bytes(self->table), err));
    if (self->source) return ce_group_table_merge(self->table, batch, &self->op.scratch, err);
    ce_group_hits hits;
    return ce_group_table_add(self->table, batch, &self->op.scratch, &hits, err);
}

static ce_status fill_or_pass(aggregate_op *self, const ce_batch **out, ce_error *err) {
    ce_op *op = &self->op;
    const ce_batch *batch;
    CE_TRY(ce_op_next(self->input, &batch, err));
    if (!batch) return end_source(self, err);
    if (self->policy.rows_to_pass) {
        self->policy.rows_to_pass -= CE_MIN(batch->rows, self->policy.rows_to_pass);
        *out = &self->batch;
        return ce_group_table_pass(self->table, batch, &op->scratch, &self->batch, err);
    }
    ce_group_hits hits;
    CE_TRY(ce_group_table_add(self->table, batch, &op->scratch, &hits, err));
    const size_t growth_bytes = ce_group_table_growth_bytes(self->table);
    const bool full = ce_pool_bytes(op->pool) >= CE_OP_MIN_BYTES && !ce_pool_affords(op->pool, growth_bytes);
    if (ce_flush_policy_note(&self->policy, batch->rows, hits, ce_group_table_groups(self->table), full)) {
        self->phase = FLUSHING;
    }
    return CE_OK;
}

static ce_status emit_groups(aggregate_op *self, const ce_batch **out, ce_error *err) {
    if (self->emitted_groups < ce_group_table_groups(self->table)) {
        CE_TRY(ce_group_table_emit(self->table, CE_GROUP_OUTPUT, self->emitted_groups, &self->op.scratch, &self->batch,
                                   err));
        self->emitted_groups += self->batch.rows;
        *out = &self->batch;
    }
    if (self->emitted_groups < ce_group_table_groups(self->table)) return CE_OK;
    self->emitted_groups = 0;
    self->phase = self->phase == FLUSHING ? FILLING : SOURCE_DONE;
    return ce_group_table_clear(self->table, err);
}

static ce_status emit_parked(aggregate_op *self, const ce_batch **out, ce_error *err) {
    if (!self->parked_reader) CE_TRY(ce_store_read(self->parked, 0, &self->parked_reader, err));
    CE_TRY(ce_store_next(self->parked_reader, out, err));
    if (*out) return CE_OK;
    ce_store_close(self->parked);
    self->parked = NULL;
    self->parked_reader = NULL;
    return CE_OK;
}

static ce_status aggregate_next(ce_op *op, const ce_batch **out, ce_error *err) {
    aggregate_op *self = (aggregate_op *)op;
    for (*out = NULL; !*out;) {
        ce_arena_reset(&op->scratch);
        if (self->source) CE_TRY(ce_op_poll(op, err));
        if (self->parked) { /* These go first, since `first` and `last` depend on the order of a group's states. */
            CE_TRY(emit_parked(self, out, err));
        } else if (self->phase == FILLING) {
            CE_TRY(self->may_flush ? fill_or_pass(self, out, err) : fill_exactly(self, err));
        } else if (self->phase != SOURCE_DONE) {
            CE_TRY(emit_groups(self, out, err));
        } else if (self->level) {
            CE_TRY(open_next_source(self, err));
        } else {
            ce_arena_free(&op->scratch);
            break;
        }
    }
    return CE_OK;
}

/* Dropping the rows of a key drops just that key's groups. */
static ce_status aggregate_push_filter(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    const aggregate_op *self = (aggregate_op *)op;
    if (column >= self->aggregation.key_count || self->aggregation.keys[column]->form != CE_EXPR_COLUMN) return CE_OK;
    return ce_op_push_filter(self->input, self->aggregation.keys[column]->column, filter, err);
}

static ce_status prune_input(aggregate_op *self, ce_error *err) {
    const ce_aggregation *aggregation = &self->aggregation;
    bool *used;
    CE_ZALLOC(used, self->op.pool, self->input->schema.count, err);
    for (size_t k = 0; k < aggregation->key_count; k++) ce_expr_mark_columns(aggregation->keys[k], used);
    for (size_t c = 0; c < aggregation->call_count; c++) {
        const ce_aggregate_call *call = &aggregation->calls[c];
        if (call->filter) ce_expr_mark_columns(call->filter, used);
        for (size_t i = 0; i < call->arg_count; i++) ce_expr_mark_columns(call->args[i], used);
    }
    return ce_op_prune(self->input, used, err);
}

static ce_status pace_input(ce_op **input, const ce_aggregation *aggregation, ce_error *err) {
    for (const ce_aggregate_call *call = aggregation->calls; call < aggregation->calls + aggregation->call_count;
         call++) {
        CE_TRY(ce_pace(input, call->args, call->arg_count, err));
    }
    return ce_pace(input, aggregation->keys, aggregation->key_count, err);
}

ce_status ce_aggregate_new(ce_op *input, ce_aggregation aggregation, bool may_flush, ce_op **out, ce_error *err) {
    static const ce_op_class aggregate_class = {
        .next = aggregate_next, .spill = aggregate_spill, .push_filter = aggregate_push_filter};
    aggregate_op *self = ce_op_new(input->pipeline, &aggregate_class, sizeof *self, (ce_schema){0}, err);
    if (!self) return CE_FAILED;
    self->input = input;
    CE_TRY(pace_input(&self->input, &aggregation, err));
    self->aggregation = aggregation;
    self->may_flush = may_flush && aggregation.key_count > 0;
    CE_TRY(ce_group_table_open(self->op.pool, aggregation, &self->table, err));
    self->op.schema = ce_group_table_schema(self->table, CE_GROUP_OUTPUT);
    *out = &self->op;
    return prune_input(self, err);
}

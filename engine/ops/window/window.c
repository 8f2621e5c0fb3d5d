/* window.c: the operator. A page holds the input's columns, then the rows' breaks, then computed arguments. */
#include "ops/window/step.h"

/* Farther than any input goes. */
#define ALL_THE_WAY (UINT64_C(1) << 62)

/* Follows partitions, or runs of peers. */
typedef struct {
    uint8_t mark;   /* The break that starts one. */
    uint64_t reach; /* How many rows past a page some function must know the end. */
    uint64_t start; /* Of the latest row's. */
    uint64_t end;   /* No row between the page and this one has the mark. */
    ce_cursor ahead;
} run_finder;

typedef struct {
    ce_op op;
    ce_op *input;
    ce_window window;
    ce_breaks breaks;
    ce_type *held_types;
    bool *is_returned, *is_read; /* For each input column: whether the parent, and whether a function, needs it. */
    ce_expr **computed;
    size_t computed_count;
    ce_tape *tape; /* NULL after the last row. */
    ce_cursor current;
    run_finder partitions, peers;
    ce_ranker *rankers;
    ce_framer *framers;
    ce_window_function **functions; /* Of all the frames, in order. */
    size_t function_count;
    ce_pool *function_pool;
    ce_window_step step;
    ce_vector *columns;   /* Of the step's rows. */
    size_t returned_rows; /* Of those. */
    ce_arena step_scratch, input_scratch;
    ce_batch batch;
} window_op;

static size_t breaks_column(const window_op *self) { return self->input->schema.count; }

/* Leaves the tape as it is if the input has ended. */
static ce_status read_input(window_op *self, ce_error *err) {
    const ce_batch *batch;
    CE_TRY(ce_op_next_dense(self->input, &batch, err));
    if (!batch) return CE_OK;
    ce_arena *arena = &self->input_scratch;
    ce_arena_reset(arena);
    const size_t count = breaks_column(self) + 1 + self->computed_count;
    ce_vector *columns;
    const uint8_t *breaks;
    CE_SCRATCH(columns, arena, count, err);
    for (size_t c = 0; c < batch->column_count; c++) {
        columns[c] = self->is_returned[c] ? batch->columns[c] : ce_nulls(&self->held_types[c]);
        if (self->is_read[c]) CE_TRY(ce_vector_flatten(&batch->columns[c], batch->rows, arena, &columns[c], err));
    }
    CE_TRY(ce_breaks_find(&self->breaks, batch, arena, &breaks, err));
    columns[breaks_column(self)] = ce_flat(ce_type_of(CE_BYTE), 1, breaks, NULL);
    for (size_t e = 0; e < self->computed_count; e++) {
        ce_vector *column = &columns[breaks_column(self) + 1 + e];
        CE_TRY(ce_expr_eval(self->computed[e], batch, arena, column, err));
        CE_TRY(ce_vector_flatten(column, batch->rows, arena, column, err));
    }
    return ce_tape_append(self->tape, &(ce_batch){batch->rows, NULL, count, columns}, err);
}

static ce_status look_ahead(window_op *self, run_finder *runs, uint64_t page_end, ce_error *err) {
    for (runs->end = CE_MAX(runs->end, page_end); runs->end < page_end + runs->reach;) {
        if (runs->end == ce_tape_end(self->tape)) CE_TRY(read_input(self, err));
        if (runs->end == ce_tape_end(self->tape)) break;
        size_t slot;
        CE_TRY(ce_cursor_seek(&runs->ahead, runs->end, &slot, err));
        const uint8_t *breaks = runs->ahead.vector.values;
        while (slot < runs->ahead.batch.rows && !(breaks[slot] & runs->mark)) slot++;
        runs->end = runs->ahead.first_row + slot;
        if (slot < runs->ahead.batch.rows) break;
    }
    return CE_OK;
}

static ce_status find_runs(window_op *self, run_finder *runs, ce_extents *out, ce_error *err) {
    const uint8_t *breaks = self->step.breaks, mark = runs->mark;
    const uint64_t first_row = self->step.first_row;
    const size_t rows = self->step.batch.rows;
    uint64_t *starts, *ends;
    CE_SCRATCH(starts, self->step.arena, rows, err);
    CE_SCRATCH(ends, self->step.arena, rows, err);
    CE_TRY(look_ahead(self, runs, first_row + rows, err));
    uint64_t start = runs->start, end = runs->end;
    for (size_t i = 0, j = rows - 1; i < rows; i++, j--) { /* By masks, since short runs make branches a gamble. */
        start ^= (start ^ (first_row + i)) & -(uint64_t)((breaks[i] & mark) != 0);
        starts[i] = start;
        ends[j] = end;
        end ^= (end ^ (first_row + j)) & -(uint64_t)((breaks[j] & mark) != 0);
    }
    runs->start = start;
    *out = (ce_extents){starts, ends};
    return CE_OK;
}

static ce_status run_functions(window_op *self, ce_vector *out, ce_error *err) {
    ce_window_step *step = &self->step;
    if (self->peers.mark) CE_TRY(find_runs(self, &self->peers, &step->peers, err));
    self->partitions.end = CE_MAX(self->partitions.end, self->peers.end); /* Peers share a partition. */
    CE_TRY(find_runs(self, &self->partitions, &step->partitions, err));
    for (size_t r = 0; r < self->window.rank_count; r++) {
        CE_TRY(ce_ranker_run(&self->rankers[r], self->window.ranks[r], step, out++, err));
    }
    ce_window_function **function = self->functions;
    for (size_t f = 0; f < self->window.frame_count; f++) {
        ce_extents frames;
        CE_TRY(ce_framer_run(&self->framers[f], step, &frames, err));
        for (size_t c = 0; c < self->window.frames[f].call_count; c++, function++) {
            ce_tape_release_cursors(self->tape, &self->current);
            CE_TRY((*function)->run(*function, step, frames, out, err));
            out += (*function)->column_count;
        }
    }
    return CE_OK;
}

static uint64_t oldest_needed_row(const window_op *self) {
    uint64_t row = self->step.first_row;
    for (const ce_framer *framer = self->framers; framer < self->framers + self->window.frame_count; framer++) {
        row = CE_MIN(row, framer->frame->lower.kind == CE_EDGE_UNBOUNDED ? framer->end : framer->start);
    }
    for (size_t f = 0; f < self->function_count; f++) row = CE_MIN(row, self->functions[f]->oldest_row);
    return row;
}

static ce_status raise_failure(ce_window_step *step, ce_error *err) {
    ce_error_reset(err);
    *err = step->failure;
    step->failure = (ce_error){0};
    return CE_FAILED;
}

/* Closes the tape if no row is left. */
static ce_status take_step(window_op *self, ce_error *err) {
    ce_window_step *step = &self->step;
    if (step->failure.condition) return raise_failure(step, err);
    step->first_row += step->batch.rows;
    ce_tape_drop_before(self->tape, oldest_needed_row(self));
    if (step->first_row == ce_tape_end(self->tape)) CE_TRY(read_input(self, err));
    if (step->first_row == ce_tape_end(self->tape)) {
        ce_tape_close(self->tape);
        self->tape = NULL;
        ce_pool_destroy(self->function_pool);
        ce_arena_free(&self->step_scratch);
        ce_arena_free(&self->input_scratch);
        return CE_OK;
    }
    CE_TRY(ce_cursor_turn(&self->current, step->first_row, err));
    step->batch = self->current.batch;
    step->breaks = self->current.vector.values;
    self->returned_rows = 0;
    ce_arena_reset(step->arena);
    CE_SCRATCH(self->columns, step->arena, self->op.schema.count, err);
    memcpy(self->columns, step->batch.columns, breaks_column(self) * sizeof *self->columns);
    CE_TRY(run_functions(self, self->columns + breaks_column(self), err));
    return step->batch.rows ? CE_OK : raise_failure(step, err);
}

static ce_status window_next(ce_op *op, const ce_batch **out, ce_error *err) {
    window_op *self = (window_op *)op;
    ce_batch *batch = &self->batch;
    *out = NULL;
    if (self->returned_rows == self->step.batch.rows) CE_TRY(take_step(self, err));
    if (!self->tape) return CE_OK;
    const size_t first = self->returned_rows, rows = self->step.batch.rows;
    CE_TRY(ce_batch_slice(&(ce_batch){rows, NULL, op->schema.count, self->columns}, first, rows - first, &op->scratch,
                          batch, err));
    ce_vector *column = (ce_vector *)batch->columns + breaks_column(self) + self->window.rank_count;
    for (size_t f = 0; f < self->function_count; column += self->functions[f++]->column_count) {
        ce_window_function *function = self->functions[f];
        if (!function->next_piece) continue;
        ce_tape_release_cursors(self->tape, &self->current);
        CE_TRY(function->next_piece(function, first, &batch->rows, &op->scratch, column, err));
    }
    self->returned_rows += batch->rows;
    *out = batch;
    return CE_OK;
}

static ce_status window_spill(ce_op *op, ce_error *err) {
    const window_op *self = (window_op *)op;
    return self->tape ? ce_tape_spill(self->tape, err) : CE_OK;
}

static ce_status window_prune(ce_op *op, const bool *used, ce_error *err) {
    window_op *self = (window_op *)op;
    const ce_ordering ordering = self->breaks.keys.ordering;
    bool *needed;
    CE_ALLOC(needed, op->pool, breaks_column(self), err);
    memcpy(self->is_returned, used, breaks_column(self));
    for (size_t c = 0; c < breaks_column(self); c++) needed[c] = used[c] || self->is_read[c];
    for (size_t k = 0; k < ordering.count; k++) ce_expr_mark_columns(ordering.keys[k].expr, needed);
    for (size_t e = 0; e < self->computed_count; e++) ce_expr_mark_columns(self->computed[e], needed);
    return ce_op_prune(self->input, needed, err);
}

/* A cursor over an expression's values, for which it makes room in the pages. */
static ce_cursor hold(window_op *self, ce_expr *expr) {
    if (expr->form == CE_EXPR_COLUMN) {
        self->is_read[expr->column] = true;
        return (ce_cursor){.tape = self->tape, .column = expr->column};
    }
    const size_t column = breaks_column(self) + 1 + self->computed_count;
    self->computed[self->computed_count++] = expr;
    self->held_types[column] = *expr->type;
    return (ce_cursor){.tape = self->tape, .column = column};
}

static void prepare_framer(window_op *self, const ce_window_frame *frame, ce_framer *framer) {
    const ce_window_edge lower = frame->lower, upper = frame->upper;
    *framer = (ce_framer){.frame = frame};
    if (lower.kind == CE_EDGE_PEERS || upper.kind == CE_EDGE_PEERS) self->peers.mark = CE_BREAK_PEERS;
    if (upper.kind == CE_EDGE_PEERS) {
        self->peers.reach = ALL_THE_WAY;
    } else {
        const uint64_t reach = upper.kind == CE_EDGE_ROWS ? (uint64_t)CE_MAX(upper.offset, 0) : ALL_THE_WAY;
        self->partitions.reach = CE_MAX(self->partitions.reach, reach);
    }
    if (lower.value) ce_expr_mark_columns(lower.value, self->is_read);
    if (upper.value) ce_expr_mark_columns(upper.value, self->is_read);
    if (!lower.value && !upper.value) return;
    framer->key = self->window.keys.ordering.keys[self->window.keys.partition_keys];
    framer->key.column = 0;
    framer->lower_keys = framer->upper_keys = hold(self, framer->key.expr);
}

static ce_status prepare_function(window_op *self, const ce_window_frame *frame, const ce_window_call *call,
                                  ce_window_function **out, ce_error *err) {
    ce_pool *pool = self->function_pool;
    ce_cursor values[CE_MAX_ACCUMULATOR_ARGS] = {0};
    for (size_t i = 0; i < call->arg_count; i++) values[i] = hold(self, call->args[i]);
    if (call->kind <= CE_WINDOW_LAST) return ce_window_pick_new(pool, call, *values, out, err);
    if (call->kind <= CE_WINDOW_SUM) return ce_window_sum_new(pool, call, *values, out, err);
    return ce_window_accumulator_new(&self->op, pool, call, values, frame->lower.kind == CE_EDGE_UNBOUNDED, out, err);
}

static ce_status prepare_frames(window_op *self, ce_type *types, ce_error *err) {
    for (size_t f = 0; f < self->window.frame_count; f++) {
        const ce_window_frame *frame = &self->window.frames[f];
        prepare_framer(self, frame, &self->framers[f]);
        for (const ce_window_call *call = frame->calls; call < frame->calls + frame->call_count; call++) {
            ce_window_function **function = &self->functions[self->function_count++];
            CE_TRY(prepare_function(self, frame, call, function, err));
            for (size_t c = 0; c < (*function)->column_count; c++) {
                types[self->op.schema.count++] = (*function)->column_types[c];
            }
        }
    }
    return CE_OK;
}

/* Returns whether any depends on peers. */
static bool prepare_ranks(window_op *self, ce_type *types) {
    bool needs_peers = false;
    for (size_t r = 0; r < self->window.rank_count; r++) {
        const ce_rank_kind kind = self->window.ranks[r].kind;
        types[self->op.schema.count++] = *ce_rank_type(kind);
        needs_peers |= kind != CE_ROW_NUMBER && kind != CE_NTILE;
        if (kind > CE_DENSE_RANK) self->partitions.reach = ALL_THE_WAY;
        if (kind == CE_PERCENT_RANK || kind == CE_CUME_DIST) self->peers.mark = CE_BREAK_PEERS;
        if (kind == CE_CUME_DIST) self->peers.reach = ALL_THE_WAY;
    }
    return needs_peers;
}

static ce_status allocate(window_op *self, ce_type **types, ce_error *err) {
    ce_pool *pool = self->op.pool;
    const size_t inputs = breaks_column(self), frames = self->window.frame_count;
    size_t calls = 0;
    for (size_t f = 0; f < frames; f++) calls += self->window.frames[f].call_count;
    CE_ALLOC(*types, pool, inputs + self->window.rank_count + calls * CE_MAX_STATE_COLUMNS, err);
    CE_ALLOC(self->held_types, pool, inputs + 1 + frames + calls * CE_MAX_ACCUMULATOR_ARGS, err);
    CE_ALLOC(self->computed, pool, frames + calls * CE_MAX_ACCUMULATOR_ARGS, err);
    CE_ZALLOC(self->is_returned, pool, inputs, err);
    CE_ZALLOC(self->is_read, pool, inputs, err);
    CE_ZALLOC(self->rankers, pool, self->window.rank_count, err);
    CE_ALLOC(self->framers, pool, frames, err);
    CE_ALLOC(self->functions, pool, calls, err);
    for (size_t c = 0; c < inputs; c++) (*types)[c] = self->held_types[c] = self->input->schema.types[c];
    self->held_types[inputs] = *ce_type_of(CE_BYTE);
    return CE_OK;
}

static void forget_failure(void *failure) { ce_error_reset(failure); }

ce_status ce_window_new(ce_op *input, ce_window window, ce_op **out, ce_error *err) {
    static const ce_op_class window_class = {.next = window_next, .spill = window_spill, .prune = window_prune};
    window_op *self = ce_op_new(input->pipeline, &window_class, sizeof *self, input->schema, err);
    if (!self) return CE_FAILED;
    ce_op *op = *out = &self->op;
    self->input = input;
    self->window = window;
    self->step.arena = &self->step_scratch;
    self->step_scratch.pool = self->input_scratch.pool = op->pool;
    self->function_pool = ce_pool_child(op->pool, err);
    if (!self->function_pool) return CE_FAILED;
    ce_type *types;
    CE_TRY(allocate(self, &types, err));
    op->schema.types = types;
    CE_TRY(ce_tape_open(op, self->held_types, &self->tape, err));
    self->current = self->partitions.ahead = self->peers.ahead = (ce_cursor){self->tape, .column = breaks_column(self)};
    self->partitions.mark = CE_BREAK_PARTITION;
    const bool ranks_need_peers = prepare_ranks(self, types);
    CE_TRY(prepare_frames(self, types, err));
    if (!ranks_need_peers && !self->peers.mark) window.keys.ordering.count = window.keys.partition_keys;
    CE_TRY(ce_breaks_init(&self->breaks, op->pool, window.keys, err));
    return ce_pool_defer(op->pool, forget_failure, &self->step.failure, err);
}

/* accumulate.c: runs any accumulator over a moving frame.
 *
 * A frame that equals the one before shares its result, and one that has only grown takes in just the new rows. Any
 * other is accumulated from its first row, as in Spark. Small frames go many at a time, as the groups of one batch. */
#include "ops/window/step.h"
#include "store/table.h"

enum { SMALL_FRAME_ROWS = 32, MOST_SMALL_FRAMES = CE_BATCH_ROWS / SMALL_FRAME_ROWS };

typedef struct {
    uint64_t start, end;
} extent;

typedef struct {
    ce_window_function base;
    ce_op *owner;
    ce_pool *pool, *states;
    ce_arena scratch;
    ce_accumulator *accumulator;
    bool frames_grow;
    ce_cursor cursor;
    size_t arg_count, arg_columns[CE_MAX_ACCUMULATOR_ARGS];
    ce_extents frames; /* Of the step. */
    size_t solved_rows;
    ce_table *results; /* A row for each distinct frame that has been solved lately. */
    uint32_t result_rows[CE_BATCH_ROWS];
    extent latest;     /* The frame of the last result. */
    bool holds_latest; /* The accumulator has that frame as its only group. */
} runner;

static extent next_frame(const runner *self) {
    return (extent){self->frames.starts[self->solved_rows], self->frames.ends[self->solved_rows]};
}

static bool is_latest(const runner *self, extent frame) {
    return frame.start == self->latest.start && frame.end == self->latest.end;
}

/* Spark goes on from the last result where frames start with their partition, and nowhere else. That matters only if
 * finishing alters the state. */
static bool goes_alone(const runner *self, extent frame) {
    return frame.end - frame.start > SMALL_FRAME_ROWS || (self->accumulator->kind->finish_alters && self->frames_grow);
}

static bool extends_latest(const runner *self, extent frame) {
    return self->holds_latest && frame.start == self->latest.start &&
           (self->frames_grow || !self->accumulator->kind->finish_alters);
}

static ce_status start_groups(runner *self, size_t count, ce_error *err) {
    ce_pool_destroy(self->states);
    self->states = ce_pool_child(self->pool, err);
    if (!self->states) return CE_FAILED;
    ce_accumulator_reset(self->accumulator, self->states);
    return ce_accumulator_grow(self->accumulator, count, err);
}

/* Gives each group those of its rows that lie on the cursor's page. Together they fit a batch. */
static ce_status add_page(runner *self, const extent *groups, size_t count, ce_error *err) {
    ce_arena *arena = &self->scratch;
    const uint64_t first_row = self->cursor.first_row, end_row = first_row + self->cursor.batch.rows;
    uint16_t *slots;
    uint32_t *row_groups;
    size_t rows = 0;
    ce_arena_reset(arena);
    CE_SCRATCH(slots, arena, CE_BATCH_ROWS, err);
    CE_SCRATCH(row_groups, arena, CE_BATCH_ROWS, err);
    for (uint32_t group = 0; group < count; group++) {
        const uint64_t end = CE_MIN(groups[group].end, end_row);
        for (uint64_t row = CE_MAX(groups[group].start, first_row); row < end; row++, rows++) {
            slots[rows] = (uint16_t)(row - first_row);
            row_groups[rows] = group;
        }
    }
    ce_vector args[CE_MAX_ACCUMULATOR_ARGS];
    for (size_t i = 0; i < self->arg_count; i++) {
        CE_TRY(ce_vector_select(&self->cursor.batch.columns[self->arg_columns[i]], slots, rows, arena, &args[i], err));
    }
    ce_grouping grouping = {.rows = rows, .groups = row_groups, .group_count = count};
    return self->accumulator->kind->update(self->accumulator, &grouping, args, arena, err);
}

/* Adds some rows to each group, and appends the groups' results. */
static ce_status accumulate(runner *self, const extent *groups, size_t count, ce_error *err) {
    for (uint64_t row = groups->start; row < groups[count - 1].end;) {
        size_t slot;
        if (row != groups->start)
            CE_TRY(ce_op_reserve(self->owner, self->accumulator->states.shared_growth_bytes, err));
        CE_TRY(ce_cursor_seek(&self->cursor, row, &slot, err));
        CE_TRY(add_page(self, groups, count, err));
        row += self->cursor.batch.rows - slot;
    }
    ce_vector columns[CE_MAX_STATE_COLUMNS];
    ce_arena_reset(&self->scratch);
    CE_TRY(ce_accumulator_output(self->accumulator, 0, count, &self->scratch, columns, err));
    return ce_table_append(self->results, &(ce_batch){count, NULL, self->base.column_count, columns}, err);
}

static ce_status solve_alone(runner *self, ce_error *err) {
    const extent frame = next_frame(self);
    extent added = frame;
    if (extends_latest(self, frame)) {
        added.start = self->latest.end;
    } else {
        CE_TRY(start_groups(self, 1, err));
    }
    self->latest = frame;
    self->holds_latest = true;
    self->result_rows[self->solved_rows++] = (uint32_t)ce_table_view(self->results)->rows;
    CE_TRY(ce_op_poll(self->owner, err));
    return accumulate(self, &added, 1, err);
}

static ce_status solve_together(runner *self, size_t end_row, ce_error *err) {
    const size_t known = ce_table_view(self->results)->rows;
    extent frames[MOST_SMALL_FRAMES];
    size_t count = 1;
    self->latest = frames[0] = next_frame(self);
    for (; self->solved_rows < end_row; self->result_rows[self->solved_rows++] = (uint32_t)(known + count - 1)) {
        const extent frame = next_frame(self);
        if (is_latest(self, frame)) continue;
        if (count == MOST_SMALL_FRAMES || goes_alone(self, frame)) break;
        self->latest = frames[count++] = frame;
    }
    self->holds_latest = false;
    CE_TRY(start_groups(self, count, err));
    return accumulate(self, frames, count, err);
}

/* Solves at least one more row, and stops once the results would fill a batch. */
static ce_status solve(runner *self, size_t end_row, ce_error *err) {
    const ce_batch *results = ce_table_view(self->results);
    const uint32_t latest_result = (uint32_t)results->rows - 1;
    if (results->rows > 1) CE_TRY(ce_table_permute(self->results, &latest_result, 1, err));
    for (const size_t first = self->solved_rows; self->solved_rows < end_row;) {
        const extent frame = next_frame(self);
        if (is_latest(self, frame)) {
            self->result_rows[self->solved_rows++] = (uint32_t)results->rows - 1;
        } else if (self->solved_rows > first && ce_table_bytes(self->results) >= CE_BATCH_BYTES) {
            break;
        } else {
            CE_TRY(goes_alone(self, frame) ? solve_alone(self, err) : solve_together(self, end_row, err));
        }
    }
    self->base.oldest_row = self->holds_latest ? CE_NO_ROW : self->latest.start;
    return CE_OK;
}

/* How many of the listed results make a batch, once each has a copy of its bytes. */
static size_t batch_rows(const ce_batch *results, const uint32_t *rows, size_t count) {
    for (const ce_vector *column = results->columns; column < results->columns + results->column_count; column++) {
        if (!ce_is_bytes(column->type)) continue;
        size_t fitting = 0;
        for (size_t bytes = 0; fitting < count && bytes < CE_BATCH_BYTES; fitting++) {
            bytes += ((const ce_string *)column->values)[rows[fitting]].size;
        }
        count = fitting;
    }
    return count;
}

static ce_status runner_next_piece(ce_window_function *base, size_t first, size_t *count, ce_arena *arena,
                                   ce_vector *out, ce_error *err) {
    runner *self = (runner *)base;
    if (first == self->solved_rows) CE_TRY(solve(self, first + *count, err));
    const ce_batch *results = ce_table_view(self->results);
    const uint32_t *rows = self->result_rows + first;
    *count = batch_rows(results, rows, CE_MIN(*count, self->solved_rows - first));
    for (size_t c = 0; c < base->column_count; c++) {
        CE_TRY(ce_vector_gather(&results->columns[c], rows, *count, arena, &out[c], err));
    }
    return CE_OK;
}

static ce_status runner_run(ce_window_function *base, ce_window_step *step, ce_extents frames, ce_vector *out,
                            ce_error *err) {
    (void)step, (void)err;
    runner *self = (runner *)base;
    self->frames = frames;
    self->solved_rows = 0;
    for (size_t c = 0; c < base->column_count; c++) out[c] = ce_nulls(&base->column_types[c]);
    return CE_OK;
}

ce_status ce_window_accumulator_new(ce_op *owner, ce_pool *pool, const ce_window_call *call, const ce_cursor *values,
                                    bool frames_grow, ce_window_function **out, ce_error *err) {
    const ce_schema output = ce_accumulator_output_schema(call->accumulator);
    runner *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (runner){
        .base = {runner_run, output.count, .oldest_row = CE_NO_ROW, .next_piece = runner_next_piece},
        .owner = owner,
        .pool = pool,
        .scratch = {.pool = pool},
        .accumulator = call->accumulator,
        .frames_grow = frames_grow,
        .cursor = *values,
        .arg_count = call->arg_count,
        .latest = {CE_NO_ROW, CE_NO_ROW},
    };
    memcpy(self->base.column_types, output.types, output.count * sizeof *output.types);
    for (size_t i = 0; i < call->arg_count; i++) self->arg_columns[i] = values[i].column;
    *out = &self->base;
    return ce_table_open(pool, output, &self->results, err);
}

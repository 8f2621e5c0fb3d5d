/* step.h: one page's worth of a window's work, and the parts that do it. Rows go by their numbers on the tape. */
#pragma once
#include "ops/window/breaks.h"
#include "ops/window/tape.h"

#define CE_NO_ROW UINT64_MAX

/* For each row of a step, a stretch of rows. Neither `starts` nor `ends`, which are exclusive, ever falls. */
typedef struct {
    uint64_t *starts, *ends;
} ce_extents;

typedef struct {
    ce_arena *arena;
    uint64_t first_row;
    ce_batch batch;
    const uint8_t *breaks;
    ce_extents partitions, peers; /* The last ends are true only as far ahead as some function looks. */
    ce_error failure;             /* Of the row after the batch, if it has a condition. */
} ce_window_step;

/* Ends the step before a row that failed with `err`. Spark works row by row, so a limit may never meet the error. */
CE_INLINE void ce_window_put_off(ce_window_step *step, size_t row, ce_error *err) {
    ce_error_reset(&step->failure);
    step->failure = *err;
    *err = (ce_error){0};
    step->batch.rows = row;
}

/* ranks.c */

/* Starts from zeros. Spark counts a partition's rows in 32 bits too. */
typedef struct {
    uint32_t row_number, rank;
} ce_ranker;
/* The next rows' row numbers, ranks or dense ranks. */
void ce_ranker_count(ce_ranker *self, ce_rank_kind kind, const uint8_t *breaks, size_t rows, uint32_t *ranks);
const ce_type *ce_rank_type(ce_rank_kind kind);
CE_CHECKED ce_status ce_ranker_run(ce_ranker *self, ce_rank_call call, const ce_window_step *step, ce_vector *out,
                                   ce_error *err);

/* frame.c */

/* Start from {.frame}; for edges by value also the order key, its `column` 0, and two cursors over its values. */
typedef struct {
    const ce_window_frame *frame;
    ce_sort_key key;
    ce_cursor lower_keys, upper_keys;
    uint64_t start, end; /* Of the latest row's frame. */
} ce_framer;
CE_CHECKED ce_status ce_framer_run(ce_framer *self, ce_window_step *step, ce_extents *out, ce_error *err);

/* A function of the rows in a frame. It may read any from the latest frame's start on, or from its end if frames start
 * with their partition. */
typedef struct ce_window_function ce_window_function;
struct ce_window_function {
    ce_status (*run)(ce_window_function *self, ce_window_step *step, ce_extents frames, ce_vector *out, ce_error *err);
    size_t column_count;
    ce_type column_types[CE_MAX_STATE_COLUMNS];
    uint64_t oldest_row; /* An earlier one that it may read too, or CE_NO_ROW. */
    /* Only of a function whose values may be large. Its `run` gives nulls in their place, and this gives them a piece
     * at a time, in `arena`: for the step's rows from `first` on, but for at most *count, which it may lower. */
    ce_status (*next_piece)(ce_window_function *self, size_t first, size_t *count, ce_arena *arena, ce_vector *out,
                            ce_error *err);
};

/* `values` is a fresh cursor over the call's argument. */

/* sum.c: count and sum. */
CE_CHECKED ce_status ce_window_sum_new(ce_pool *pool, const ce_window_call *call, ce_cursor values,
                                       ce_window_function **out, ce_error *err);
/* pick.c: min, max, first and last. */
CE_CHECKED ce_status ce_window_pick_new(ce_pool *pool, const ce_window_call *call, ce_cursor values,
                                        ce_window_function **out, ce_error *err);
/* accumulate.c: any accumulator, with such a cursor for each argument. `frames_grow` if they start with the partition.
 */
CE_CHECKED ce_status ce_window_accumulator_new(ce_op *owner, ce_pool *pool, const ce_window_call *call,
                                               const ce_cursor *values, bool frames_grow, ce_window_function **out,
                                               ce_error *err);

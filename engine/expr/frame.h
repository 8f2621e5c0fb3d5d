/* frame.h: one evaluation of some trees over one batch.
 *
 * Every subtree is computed for all of the frame's rows, which keeps the loops straight. Beside it goes the set of rows
 * for which Spark would have evaluated it: only those may raise an error. */
#pragma once
#include "expr/expr.h"

/* A bitmap over the frame's rows. NULL holds them all. */
typedef const uint64_t *ce_rows;

typedef struct {
    const ce_batch *batch;
    const ce_vector *entries; /* If set, stands for the trees' only column. */
    size_t rows;
    ce_arena *arena;
    ce_error *err;
    struct ce_memo **memos; /* A hash table of the subtrees computed so far. */
    size_t memo_mask;
    size_t failed_row; /* The row that `err` describes; SIZE_MAX while there is none. */
    bool faulted;      /* Some row would have failed, had it been live, or was left out because it is not. */
} ce_frame;

CE_CHECKED ce_status ce_frame_open(ce_frame *frame, ce_expr *const *exprs, size_t count, const ce_batch *batch,
                                   ce_arena *arena, ce_error *err);

/* A row that fails does not fail these: the frame's owner looks at `failed_row` when it is done. */
CE_CHECKED ce_status ce_eval(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out);
/* As ce_eval, but the result is flat or constant, and packed if it is nested. */
CE_CHECKED ce_status ce_eval_plain(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out);

CE_CHECKED ce_status ce_rows_none(ce_frame *frame, ce_rows *out);
CE_CHECKED ce_status ce_rows_and(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out);
CE_CHECKED ce_status ce_rows_or(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out);
CE_CHECKED ce_status ce_rows_except(ce_frame *frame, ce_rows a, ce_rows b, ce_rows *out);
CE_CHECKED ce_status ce_rows_valid(ce_frame *frame, const ce_vector *vector, ce_rows *out);
/* Where a flat or constant boolean is `wanted`, and so not null. */
CE_CHECKED ce_status ce_rows_where(ce_frame *frame, const ce_vector *vector, bool wanted, ce_rows *out);
/* A boolean that is true in `rows`, and null outside `valid`. */
CE_CHECKED ce_status ce_rows_to_vector(ce_frame *frame, ce_rows rows, ce_rows valid, ce_vector *out);
size_t ce_rows_count(const ce_frame *frame, ce_rows rows);
/* The frame's row count if the set is empty. */
size_t ce_rows_first(const ce_frame *frame, ce_rows rows);

ce_vector ce_constant_boolean(bool value);

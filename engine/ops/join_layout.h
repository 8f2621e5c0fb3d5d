/* join_layout.h: a join restated in terms of its build and probe sides, and of the columns that it really needs. */
#pragma once
#include "ops/join.h"

/* Which of a side's rows are returned on their own, apart from any pairs. */
typedef enum { CE_KEEP_NONE, CE_KEEP_UNMATCHED, CE_KEEP_MATCHED, CE_KEEP_ALL_FLAGGED } ce_join_keep;

/* Marks a carried column that the result, or the condition, does not use. */
#define CE_UNUSED_COLUMN SIZE_MAX

typedef struct {
    ce_join_input input;
    ce_join_keep keep;
    size_t first_column; /* Where its columns start among the left and right ones together. */
    /* Only the carried columns are held, spilled and gathered: */
    ce_schema carried;
    size_t *input_columns, *result_columns, *condition_columns;
    size_t *keys;
} ce_join_side;

typedef struct {
    ce_join_side build, probe;
    size_t key_count;
    ce_expr *condition;
    bool returns_pairs, null_aware;
    ce_schema both, result;
} ce_join_layout;

CE_CHECKED ce_status ce_join_layout_init(ce_join_layout *layout, const ce_join_spec *spec, ce_pool *pool,
                                         ce_error *err);
/* Chooses the carried columns, given those of the result that are used, and prunes the inputs to them. */
CE_CHECKED ce_status ce_join_layout_prune(ce_join_layout *layout, const bool *used, ce_pool *pool, ce_error *err);

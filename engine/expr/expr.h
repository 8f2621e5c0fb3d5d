/* expr.h: bound expressions. A tree belongs to one operator of one task, and may keep per-dictionary results. */
#pragma once
#include "vector/vector.h"

typedef enum { CE_EXPR_COLUMN, CE_EXPR_LITERAL, CE_EXPR_CALL } ce_expr_form;

/* Visible, so that a scan can match predicates against statistics. */
typedef struct ce_expr ce_expr;
struct ce_expr {
    ce_expr_form form;
    const ce_type *type;
    bool can_fail;     /* Here or below. Such a tree must see only the rows that Spark would show it. */
    bool bridged;      /* The host evaluates it, or something below. */
    bool grows;        /* Here or below, it makes values whose size the input does not tell. */
    bool stateful;     /* Its value depends on the rows before. It must see each of Spark's rows once, in order. */
    size_t column;     /* CE_EXPR_COLUMN. */
    ce_vector literal; /* CE_EXPR_LITERAL: a constant. Parameters become literals when they are bound. */
    const char *name;  /* CE_EXPR_CALL: as in docs/plans.md. */
    size_t arg_count;
    ce_expr **args;
    struct ce_expr_state *state;
};

/* One value for each live row, dense, packed, in any encoding. Only the columns that the tree uses are looked at. The
 * result lies in `arena`, the batch or the tree. A batch may have any number of rows if it is dense. */
CE_CHECKED ce_status ce_expr_eval(ce_expr *expr, const ce_batch *batch, ce_arena *arena, ce_vector *out, ce_error *err);
/* The same for a list, as a dense batch. Each input column is gathered, and each common subtree computed, once. */
CE_CHECKED ce_status ce_exprs_eval(ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena,
                                   ce_batch *out, ce_error *err);
/* The same, but nested results may be open. After a failure, `out` holds those for the rows before the one at fault. */
CE_CHECKED ce_status ce_exprs_eval_open(ce_expr *const *exprs, size_t count, const ce_batch *batch, ce_arena *arena,
                                        ce_batch *out, ce_error *err);
/* The batch with its selection narrowed to the rows where `predicate` is true. `out` may be `batch`.
 * After a failure, `out` holds the rows that passed before the one at fault, which may be all that a limit wants. */
CE_CHECKED ce_status ce_expr_filter(ce_expr *predicate, const ce_batch *batch, ce_arena *arena, ce_batch *out,
                                    ce_error *err);
/* Sets used[c] for each column c that the tree reads. */
void ce_expr_mark_columns(const ce_expr *expr, bool *used);

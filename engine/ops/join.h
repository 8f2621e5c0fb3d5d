/* join.h: the hash join, which serves Spark's broadcast, shuffled hash and sort-merge joins alike.
 *
 * The build side becomes a table (join_table.h), against which the probe side streams (join_probe.h). If memory runs
 * short, both sides are split by hash into stores and joined partition by partition (join.c). */
#pragma once
#include "expr/expr.h"
#include "ops/join_table.h"

typedef enum {
    CE_JOIN_INNER,
    CE_JOIN_LEFT_OUTER,
    CE_JOIN_RIGHT_OUTER,
    CE_JOIN_FULL_OUTER,
    CE_JOIN_LEFT_SEMI,
    CE_JOIN_LEFT_ANTI,
    CE_JOIN_NULL_AWARE_ANTI, /* NOT IN: one key, no condition, and the right side builds. */
    CE_JOIN_EXISTENCE,
} ce_join_type;

typedef struct {
    ce_op *op;
    size_t column_count; /* Any further columns of the operator are computed keys, which the join does not return. */
    const size_t *keys;
} ce_join_input;

typedef struct {
    ce_join_type type;
    ce_join_input left, right;
    size_t key_count;
    ce_expr *condition; /* Over the left columns, then the right ones. May be NULL. */
    bool build_left;
    ce_shared_join_table *shared; /* For a broadcast; otherwise NULL. */
} ce_join_spec;

CE_CHECKED ce_status ce_join_open(const ce_join_spec *spec, ce_op **out, ce_error *err);

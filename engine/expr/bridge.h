/* bridge.h: expressions that the host evaluates. Their arguments and results cross as records (vector/unsafe_row.h),
 * for the live rows alone, in order. */
#pragma once
#include "expr/bind.h"

typedef struct {
    const ce_host *host;
    size_t *crossed_bytes; /* Grows by the size of all records, in either direction. */
    int id;                /* The host's name for the call. Equal ids compute equal results. */
    bool stateful;
    bool pure; /* Rows with equal arguments may share one evaluation. */
    ce_expr **args;
    size_t arg_count;
    ce_schema results;
} ce_bridge;

/* Spark's version of a native call, for the rows that the call declines. The bridge has one result and no trees of its
 * own: its arguments are those of the call at the positions `operands`. */
struct ce_otherwise {
    ce_bridge bridge;
    size_t *operands;
};

/* One of a call's results. Those of one call share its work, as equal subtrees do. Copies `bridge`, but borrows what it
 * points to. */
CE_CHECKED ce_status ce_bind_bridge(ce_pool *pool, const ce_bridge *bridge, size_t result, ce_expr **out,
                                    ce_error *err);

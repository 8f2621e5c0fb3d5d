/* group_table.h: an aggregate's groups in memory: an index of their keys, and each accumulator's state for them. */
#pragma once
#include "expr/expr.h"
#include "functions/aggregate/accumulator.h"

typedef struct {
    ce_accumulator *accumulator;
    bool merges; /* Its arguments are an accumulator's columns, rather than the function's own. */
    size_t arg_count;
    ce_expr **args;
    ce_expr *filter; /* Optional. The arguments are evaluated only where it is true. */
} ce_aggregate_call;

typedef struct {
    size_t key_count, call_count;
    ce_expr **keys;
    ce_aggregate_call *calls;
} ce_aggregation;

typedef struct ce_group_table ce_group_table;

/* What a batch did to the table. */
typedef struct {
    size_t new_groups;
    uint32_t oldest_group; /* The least that a row belonged to. */
} ce_group_hits;

/* Borrows what `aggregation` points to. */
CE_CHECKED ce_status ce_group_table_open(ce_pool *pool, ce_aggregation aggregation, ce_group_table **out,
                                         ce_error *err);
/* A group is its keys, then each accumulator's columns: as a state that can be merged, or as its output. */
typedef enum { CE_GROUP_STATES, CE_GROUP_OUTPUT } ce_group_form;
ce_schema ce_group_table_schema(const ce_group_table *table, ce_group_form form);
size_t ce_group_table_groups(const ce_group_table *table);
/* What a batch of new groups would allocate: the figure to reserve first. */
size_t ce_group_table_growth_bytes(const ce_group_table *table);

/* Takes in rows of the aggregate's input. */
CE_CHECKED ce_status ce_group_table_add(ce_group_table *table, const ce_batch *batch, ce_arena *arena,
                                        ce_group_hits *hits, ce_error *err);
/* Takes in a dense batch of states. */
CE_CHECKED ce_status ce_group_table_merge(ce_group_table *table, const ce_batch *states, ce_arena *arena,
                                          ce_error *err);
/* The output of input rows, as if each were a group of its own. The table must be empty, and stays so. */
CE_CHECKED ce_status ce_group_table_pass(ce_group_table *table, const ce_batch *batch, ce_arena *arena, ce_batch *out,
                                         ce_error *err);
/* Without keys: makes the one group, if no row has. */
CE_CHECKED ce_status ce_group_table_add_empty_group(ce_group_table *table, ce_error *err);

/* A batch of groups from `first_group` on, wholly in `arena`. */
CE_CHECKED ce_status ce_group_table_emit(ce_group_table *table, ce_group_form form, size_t first_group, ce_arena *arena,
                                         ce_batch *out, ce_error *err);
/* Drops the groups and frees their memory. */
CE_CHECKED ce_status ce_group_table_clear(ce_group_table *table, ce_error *err);

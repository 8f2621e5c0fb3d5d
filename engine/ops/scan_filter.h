/* scan_filter.h: a scan's predicates and join filters, as steps that each narrow a window.
 *
 * All the predicates on one column make one step, so that they share a table of verdicts on its dictionary. Steps are
 * timed as they run, and those that drop the most rows for their cost move to the front. */
#pragma once
#include "ops/scan_window.h"
#include "parquet/bounds.h"

typedef struct {
    ce_expr **predicates; /* The first `pending` of them apply to this row group; its statistics settle the rest. */
    size_t predicate_count, pending;
    const ce_key_filter *keys; /* Instead of predicates. */
    size_t *columns, column_count;
    bool active;

    uint64_t dictionary_id; /* What the next three are about. */
    size_t rows_tested;
    uint8_t *verdicts;
    bool has_verdicts;
    bool null_passes;

    double time_ns, rows_in, rows_out; /* Decaying sums. */
} ce_scan_step;

typedef struct {
    ce_pool *pool;
    ce_schema schema;
    ce_scan_step *steps;
    size_t step_count;
    size_t windows;
} ce_scan_filter;

/* Start from {.pool, .schema}. */
CE_CHECKED ce_status ce_scan_filter_add(ce_scan_filter *filter, ce_expr *predicate, ce_error *err);
CE_CHECKED ce_status ce_scan_filter_add_keys(ce_scan_filter *filter, size_t column, const ce_key_filter *keys,
                                             ce_error *err);

/* Whether the step may pass a row within these bounds, one for each of the scan's columns. */
bool ce_scan_step_admits(const ce_scan_step *step, const ce_bounds *bounds);
/* For a step on one column: whether it passes any entry of a dictionary, or null. */
CE_CHECKED ce_status ce_scan_step_admits_entries(ce_scan_filter *filter, ce_scan_step *step,
                                                 const ce_vector *dictionary, bool has_nulls, bool *out, ce_error *err);

/* Decides which steps a row group with these bounds needs. */
void ce_scan_filter_enter_group(ce_scan_filter *filter, const ce_bounds *bounds);
/* Adds, for each column, the number of active steps that read it. */
void ce_scan_filter_count_readers(const ce_scan_filter *filter, unsigned *readers);
CE_CHECKED ce_status ce_scan_filter_apply(ce_scan_filter *filter, ce_window *window, ce_error *err);

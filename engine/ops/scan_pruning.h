/* scan_pruning.h: finds the rows of a row group that no filter can pass, without decoding any. It tries statistics,
 * then dictionaries, then the page index: each costs more reading than the one before. */
#pragma once
#include "ops/scan_filter.h"

typedef struct {
    int64_t start, end;
} ce_row_range;

/* Start from {.arena.pool = pool}. */
typedef struct {
    ce_arena arena;    /* For the bounds. */
    ce_bounds *bounds; /* Of each column. */
    ce_pq_page_summary *summaries;
    ce_row_range *skipped; /* In order of their starts. They may overlap. */
    size_t skipped_count, next_skipped;
} ce_pruner;

/* For the row group that the window's reader is on. Also prepares the filter for it, unless it is ruled out whole. */
CE_CHECKED ce_status ce_pruner_enter_group(ce_pruner *pruner, ce_scan_filter *filter, const ce_window *window,
                                           ce_error *err);
/* The next rows to read, from `row` on, in a group of `row_count`. Empty at its end. */
ce_row_range ce_pruner_next(ce_pruner *pruner, int64_t row, int64_t row_count);

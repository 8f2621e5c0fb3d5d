/* join_columns.h: assembles a join's batches from row numbers. */
#pragma once
#include "ops/join_layout.h"

/* Stands for the missing build row of an outer join. */
#define CE_NO_ROW UINT32_MAX

typedef struct {
    uint32_t *probe_rows; /* Among the probe batch's live rows, in ascending order. */
    uint32_t *build_rows;
    size_t count;
    bool has_missing; /* Some build row may be CE_NO_ROW. */
} ce_join_pairs;

/* The pairs as rows of the result. */
CE_CHECKED ce_status ce_join_pairs_result(const ce_join_layout *layout, const ce_batch *probe,
                                          const ce_join_table *table, const ce_join_pairs *pairs, ce_arena *arena,
                                          ce_batch *out, ce_error *err);
/* Drops the pairs that fail the condition, having gathered only the columns that it reads. */
CE_CHECKED ce_status ce_join_pairs_test(const ce_join_layout *layout, const ce_batch *probe, const ce_join_table *table,
                                        ce_join_pairs *pairs, ce_arena *arena, ce_error *err);
/* The rows of one side that it keeps on their own, as rows of the result; perhaps none. `matched` holds 0 or 1 for each
 * live row. */
CE_CHECKED ce_status ce_join_kept_rows(const ce_join_layout *layout, const ce_join_side *side, const ce_batch *rows,
                                       const uint8_t *matched, ce_arena *arena, ce_batch *out, ce_error *err);

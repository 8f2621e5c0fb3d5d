/* scan_collector.h: gathers the few rows that selective filters leave of each window into one batch, so that the
 * operators above pay their cost per batch less often. Dictionary strings are kept as codes, so the rows must be taken
 * before the row group ends. */
#pragma once
#include "store/table.h"

typedef struct {
    ce_pool *pool;
    ce_table *table;
    size_t rows;
    size_t column_count;
    ce_vector *columns; /* As they were in the first batch, and as they are returned. */
    size_t *varying;    /* The columns that the table holds. */
    size_t varying_count;
    ce_type *types;
    ce_vector *inputs;
} ce_collector;

CE_CHECKED ce_status ce_collector_init(ce_collector *collector, ce_pool *pool, size_t column_count, ce_error *err);
/* False if a column that is being held as codes has turned to plain values. */
bool ce_collector_accepts(const ce_collector *collector, const ce_batch *batch);
/* Copies a dense batch. Only the columns that are `varying` may differ from those of the batches before it. */
CE_CHECKED ce_status ce_collector_add(ce_collector *collector, const ce_batch *batch, const bool *varying,
                                      ce_error *err);
/* All the rows added since the last call. Lent until more are added. */
ce_batch ce_collector_take(ce_collector *collector);

/* sort_rows.h: the stable order of rows that are in memory. */
#pragma once
#include "ops/op.h"
#include "ops/ordering.h"

/* What it allocates while it works. */
enum { CE_SORT_BYTES_PER_ROW = 16 };

/* Lists a table's rows in order, in memory from the operator's pool. */
CE_CHECKED ce_status ce_sort_rows(ce_op *op, ce_ordering ordering, const ce_batch *table, uint32_t **out,
                                  ce_error *err);

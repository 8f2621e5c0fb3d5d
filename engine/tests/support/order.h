/* order.h: plain references for the tests of operators that order and group rows. */
#pragma once
#include "ops/ordering.h"
#include "tests/support/support.h"

/* An expression that reads one column. */
ce_expr *test_column(test_task *task, ce_schema schema, size_t column);

/* Spark's order of two values that are not null, in flat vectors. */
int test_order_values(const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row);
/* The same for rows, where each key reads its `column`. */
int test_order_rows(ce_ordering ordering, const ce_batch *a, size_t a_row, const ce_batch *b, size_t b_row);

/* A table's rows, in the stable order of `compare`, which gets `context` and two row numbers. */
uint32_t *test_stable_order(test_task *task, size_t rows, int (*compare)(const void *, size_t, size_t),
                            const void *context);

/* As test_collect, but takes back all the memory that it can after some of the batches. */
ce_table *test_collect_squeezed(test_task *task, ce_op *op, uint64_t seed);

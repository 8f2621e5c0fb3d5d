/* support.h: what the C tests share: a host with a memory limit, seeded random rows, and operators at either end. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ops/op.h"
#include "store/table.h"

/* Fails the test, with the error that `err` holds, unless the call succeeds. */
#define CHECK_OK(call, err) test_check((call), (err), __FILE__, __LINE__)
void test_check(ce_status status, const ce_error *err, const char *file, int line);

uint64_t test_random(uint64_t *seed);
/* From 0 to bound - 1. */
size_t test_below(uint64_t *seed, size_t bound);

/* A task's surroundings. It must not move while it is open. */
typedef struct {
    ce_host host;
    ce_pipeline pipeline;
    ce_pool *data; /* For the test's own rows, which do not count against the limit. */
    ce_error err;
    size_t limit_bytes, granted_bytes;
    bool cancelled;
} test_task;

void test_task_open(test_task *task, size_t limit_bytes);
/* Also checks that every byte was given back. */
void test_task_close(test_task *task);

/* Every flat type, decimals of each width among them. */
ce_schema test_all_types(void);

typedef struct {
    size_t distinct; /* About how many different values; 0 for any, extremes included. */
    unsigned null_percent;
    size_t longest_string; /* 0 for 30. */
} test_shape;

/* Equal shapes draw from equal sets of values, so that the keys of two tables meet. `shapes` has one per column. */
ce_table *test_random_table(test_task *task, ce_schema schema, const test_shape *shapes, size_t rows, uint64_t *seed);

/* Returns a table's rows in order, in batches of random sizes, selections, encodings and decimal widths. */
ce_op *test_source(test_task *task, const ce_table *table, uint64_t seed);
/* All the rows of an operator. */
ce_table *test_collect(test_task *task, ce_op *op);

/* Orders flat or encoded values by their bits, nulls first. */
int test_compare_values(const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row);
void test_assert_same_rows(const ce_table *actual, const ce_table *expected, bool in_order);

/* A table of every type, with shapes drawn at random. */
ce_table *test_mixed_table(test_task *task, size_t rows, uint64_t *seed);

/* Bytes that a stream reads back in pieces of random sizes. */
typedef struct {
    uint8_t *bytes;
    size_t size, position;
    uint64_t seed;
} test_bytes;
void test_bytes_append(test_task *task, test_bytes *buffer, const ce_chunk *chunk);
ce_status test_bytes_read(void *source, void *out, size_t capacity, size_t *filled, ce_error *err);

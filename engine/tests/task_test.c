/* The public API, from JSON to chunks. json-c also takes single quotes, which spares the escapes here. */
#include "tests/support/support.h"
#include "vector/unsafe_row.h"

#define SCHEMA "['long', 'double', 'string']"
#define ROWS_NODE(id) "{'op': 'rows', 'id': " #id ", 'schema': " SCHEMA "}"
#define BLOCKS_NODE "{'op': 'blocks', 'id': 1, 'schema': " SCHEMA "}"
#define PLAN(root, output) "{'root': " root ", 'output': " output "}"
#define ROWS_OUTPUT "{'format': 'rows', 'id': 9}"
#define SHUFFLE(partitioning) "{'format': 'shuffle', 'id': 9, 'compress': true, 'partitioning': " partitioning "}"

enum { PARTITIONS = 5, MOST_INPUTS = 3 };

static const ce_type types[] = {{.kind = CE_LONG}, {.kind = CE_DOUBLE}, {.kind = CE_STRING}};
static const ce_schema schema = {CE_COUNT(types), types};

/* The callbacks' context is the test_task, which comes first. */
typedef struct {
    test_task task;
    test_bytes inputs[MOST_INPUTS], outputs[PARTITIONS];
    ce_metrics output_metrics;
} harness;

static ce_status read_input(void *context, int node_id, void *buffer, size_t capacity, size_t *filled) {
    harness *test = context;
    return node_id < MOST_INPUTS ? test_bytes_read(&test->inputs[node_id], buffer, capacity, filled, NULL) : CE_FAILED;
}

static void open_harness(harness *test, size_t limit_bytes) {
    *test = (harness){0};
    test_task_open(&test->task, limit_bytes);
    test->task.host.read_input = read_input;
}

static ce_status run_task(harness *test, ce_plan *plan) {
    ce_error *err = &test->task.err;
    ce_task *task;
    memset(test->outputs, 0, sizeof test->outputs);
    CE_TRY(ce_task_open(plan, "{'partition': 3, 'nodes': {'7': {'branches': [1, 0]}}}", &test->task.host, &task, err));
    ce_status status;
    ce_chunk chunk;
    for (uint32_t last = 0; (status = ce_task_next(task, &chunk, err)) == CE_OK && chunk.data; last = chunk.partition) {
        assert_in_range(chunk.partition, last, PARTITIONS - 1);
        test_bytes_append(&test->task, &test->outputs[chunk.partition], &chunk);
    }
    size_t count;
    const ce_metrics *metrics = ce_task_metrics(task, &count);
    for (size_t i = 0; i < count; i++) {
        if (metrics[i].node_id == 9) test->output_metrics = metrics[i];
    }
    ce_task_close(task);
    return status;
}

static ce_status run(harness *test, const char *json) {
    ce_plan *plan;
    CE_TRY(ce_plan_open(json, &test->task.host.memory, &plan, &test->task.err));
    const ce_status status = run_task(test, plan);
    ce_plan_close(plan);
    assert_int_equal(test->task.granted_bytes, 0);
    return status;
}

static ce_table *random_rows(harness *test, size_t rows, size_t distinct, uint64_t seed) {
    const test_shape shapes[] = {{distinct, 5, 0}, {distinct, 5, 0}, {distinct, 5, 200}};
    return test_random_table(&test->task, schema, shapes, rows, &seed);
}

static test_bytes as_records(harness *test, const ce_table *table) {
    ce_arena arena = {.pool = test->task.data};
    ce_chunk chunk;
    test_bytes records = {0};
    CHECK_OK(ce_unsafe_rows_write(ce_table_view(table), &arena, &chunk, &test->task.err), &test->task.err);
    test_bytes_append(&test->task, &records, &chunk);
    return records;
}

static ce_table *as_table(harness *test, test_bytes records) {
    ce_error *err = &test->task.err;
    ce_arena arena = {.pool = test->task.data};
    ce_stream stream = {.pool = arena.pool, .read = test_bytes_read, .source = &records};
    ce_table *table;
    CHECK_OK(ce_table_open(arena.pool, schema, &table, err), err);
    for (ce_batch batch = {.rows = 1}; batch.rows > 0; ce_arena_reset(&arena)) {
        CHECK_OK(ce_unsafe_rows_read(&stream, schema, &arena, &batch, err), err);
        CHECK_OK(ce_table_append(table, &batch, err), err);
    }
    return table;
}

static ce_table *read_blocks(harness *test, test_bytes blocks) {
    test->inputs[1] = blocks;
    CHECK_OK(run(test, PLAN(BLOCKS_NODE, ROWS_OUTPUT)), &test->task.err);
    return as_table(test, test->outputs[0]);
}

static void a_shuffle_that_spills_loses_nothing(void **state) {
    (void)state;
    harness test;
    open_harness(&test, 3 * CE_MIB);
    const ce_table *rows = random_rows(&test, 60000, 0, 1);
    test.inputs[1] = as_records(&test, rows);
    const size_t row_bytes = test.inputs[1].size - (size_t)8 * 60000;
    CHECK_OK(run(&test, PLAN(ROWS_NODE(1), SHUFFLE("{'kind': 'hash', 'count': 5, 'keys': [{'column': 2}]}"))),
             &test.task.err);
    assert_true(test.output_metrics.spilled_bytes > 0);
    assert_int_equal(test.output_metrics.rows, 60000);
    assert_int_equal(test.output_metrics.data_bytes, row_bytes);
    test_bytes all = {0};
    for (size_t p = 0; p < PARTITIONS; p++) {
        test_bytes_append(&test.task, &all,
                          &(ce_chunk){.data = test.outputs[p].bytes, .size_bytes = test.outputs[p].size});
    }
    test_assert_same_rows(read_blocks(&test, all), rows, false);
    test_task_close(&test.task);
}

static void round_robin_is_even_whatever_the_order_of_arrival(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    harness test;
    open_harness(&test, SIZE_MAX);
    ce_table *rows = random_rows(&test, COUNT, 2, 2);
    uint32_t backwards[COUNT];
    double *numbers = (double *)ce_table_view(rows)->columns[1].values;
    for (uint32_t i = 0; i < COUNT; i++) {
        backwards[i] = COUNT - 1 - i;
        numbers[i] = i % 7 < 2 ? -0.0 : 0.0;
    }
    test_bytes attempts[2][PARTITIONS];
    for (size_t attempt = 0; attempt < 2; attempt++) {
        test.inputs[1] = as_records(&test, rows);
        CHECK_OK(run(&test, PLAN(ROWS_NODE(1), SHUFFLE("{'kind': 'round_robin', 'count': 5}"))), &test.task.err);
        memcpy(attempts[attempt], test.outputs, sizeof test.outputs);
        CHECK_OK(ce_table_permute(rows, backwards, COUNT, &test.task.err), &test.task.err);
    }
    for (size_t p = 0; p < PARTITIONS; p++) {
        const ce_table *first = read_blocks(&test, attempts[0][p]);
        assert_int_equal(ce_table_view(first)->rows, COUNT / PARTITIONS);
        test_assert_same_rows(read_blocks(&test, attempts[1][p]), first, true);
    }
    test_task_close(&test.task);
}

static void a_limit_spans_the_branches_of_a_union(void **state) {
    (void)state;
    harness test;
    open_harness(&test, SIZE_MAX);
    ce_error *err = &test.task.err;
    ce_table *first = random_rows(&test, 5000, 0, 3), *second = random_rows(&test, 5000, 0, 4);
    test.inputs[1] = as_records(&test, second);
    test.inputs[2] = as_records(&test, first);
    CHECK_OK(run(&test, PLAN("{'op': 'limit', 'offset': 4500, 'count': 1000, 'input': {'op': 'union', 'id': 7, "
                             "'inputs': [" ROWS_NODE(1) ", " ROWS_NODE(2) "]}}",
                             ROWS_OUTPUT)),
             err);
    uint32_t kept[1000];
    for (uint32_t i = 0; i < CE_COUNT(kept); i++) kept[i] = 4500 + i;
    CHECK_OK(ce_table_append(first, ce_table_view(second), err), err);
    CHECK_OK(ce_table_permute(first, kept, CE_COUNT(kept), err), err);
    test_assert_same_rows(as_table(&test, test.outputs[0]), first, true);
    test_task_close(&test.task);
}

#define BROADCAST_JOIN                                                                                                 \
    PLAN("{'op': 'join', 'type': 'left_semi', 'build': 'right', 'broadcast': true, 'left': " ROWS_NODE(                \
             1) ", 'right': " ROWS_NODE(2) ", 'left_keys': [{'column': 2}], 'right_keys': [{'column': 2}]}",           \
         ROWS_OUTPUT)

static void only_the_first_task_reads_a_broadcast(void **state) {
    (void)state;
    harness test;
    open_harness(&test, SIZE_MAX);
    ce_error *err = &test.task.err;
    const ce_table *rows = random_rows(&test, 500, 100, 5);
    ce_plan *plan;
    CHECK_OK(ce_plan_open(BROADCAST_JOIN, &test.task.host.memory, &plan, err), err);
    const ce_table *results[2];
    test.inputs[2] = as_records(&test, rows);
    for (size_t task = 0; task < 2; task++) {
        test.inputs[1] = as_records(&test, rows);
        CHECK_OK(run_task(&test, plan), err);
        results[task] = as_table(&test, test.outputs[0]);
        assert_true(test.task.granted_bytes > 0);
    }
    assert_int_equal(ce_table_view(results[0])->rows, ce_bits_count(ce_table_view(rows)->columns[2].validity, 500));
    test_assert_same_rows(results[1], results[0], true);
    ce_plan_close(plan);
    test_task_close(&test.task);
}

static size_t acquire_outside_the_build(void *context, size_t bytes) {
    harness *test = context;
    assert_true(test->inputs[2].position == 0 || test->inputs[2].position == test->inputs[2].size);
    test->task.granted_bytes += bytes;
    return bytes;
}

/* The request could block, while the tasks that hold the memory wait for the table. */
static void a_task_asks_for_no_memory_while_it_builds_a_broadcast(void **state) {
    (void)state;
    harness test;
    open_harness(&test, SIZE_MAX);
    const ce_memory_host storage = test.task.host.memory;
    test.task.host.memory.acquire = acquire_outside_the_build;
    const test_shape shapes[] = {{0}, {0}, {.longest_string = 4 * CE_MIB}}; /* So that the read buffer has to grow. */
    uint64_t seed = 6;
    test.inputs[2] = as_records(&test, test_random_table(&test.task, schema, shapes, 20, &seed));
    ce_plan *plan;
    CHECK_OK(ce_plan_open(BROADCAST_JOIN, &storage, &plan, &test.task.err), &test.task.err);
    CHECK_OK(run_task(&test, plan), &test.task.err);
    assert_int_equal(test.inputs[2].position, test.inputs[2].size);
    ce_plan_close(plan);
    test_task_close(&test.task);
}

static void failures_name_their_cause_and_leave_nothing_behind(void **state) {
    (void)state;
    static const struct {
        const char *plan, *condition, *words;
    } cases[] = {
        {"{'root': ", CE_ERROR_BAD_PLAN, "bad JSON"},
        {"[]", CE_ERROR_BAD_PLAN, "\"op\" must be a string"},
        {PLAN("{'op': 'teleport'}", ROWS_OUTPUT), CE_ERROR_BAD_PLAN, "no operator \"teleport\""},
        {PLAN("{'op': 'rows', 'schema': ['decimal(39,0)']}", ROWS_OUTPUT), CE_ERROR_BAD_PLAN, "no type"},
        {PLAN(ROWS_NODE(1), SHUFFLE("{'kind': 'hash', 'count': 0}")), CE_ERROR_BAD_PLAN, "\"count\""},
        {PLAN("{'op': 'filter', 'condition': {'column': 0}, 'input': " ROWS_NODE(1) "}", ROWS_OUTPUT),
         CE_ERROR_BAD_PLAN, "boolean"},
        {PLAN(BLOCKS_NODE, ROWS_OUTPUT), CE_ERROR_CORRUPT, "block"},
        {PLAN(ROWS_NODE(4), ROWS_OUTPUT), CE_ERROR_HOST, NULL},
        {PLAN(ROWS_NODE(1), ROWS_OUTPUT), CE_ERROR_CANCELLED, NULL},
    };
    for (size_t i = 0; i < CE_COUNT(cases); i++) {
        harness test;
        open_harness(&test, SIZE_MAX);
        test.inputs[1] = as_records(&test, random_rows(&test, 10, 0, 6));
        test.task.cancelled = strcmp(cases[i].condition, CE_ERROR_CANCELLED) == 0;
        assert_int_equal(run(&test, cases[i].plan), CE_FAILED);
        assert_string_equal(test.task.err.condition, cases[i].condition);
        if (cases[i].words) assert_non_null(strstr(test.task.err.params[0].value, cases[i].words));
        test_task_close(&test.task);
        assert_int_equal(ce_live_bytes(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shuffle_that_spills_loses_nothing),
        cmocka_unit_test(round_robin_is_even_whatever_the_order_of_arrival),
        cmocka_unit_test(a_limit_spans_the_branches_of_a_union),
        cmocka_unit_test(only_the_first_task_reads_a_broadcast),
        cmocka_unit_test(a_task_asks_for_no_memory_while_it_builds_a_broadcast),
        cmocka_unit_test(failures_name_their_cause_and_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The host sees exactly the live rows, once and in order, and its results return to their places. It echoes its
 * arguments here, so a bridged call must equal its columns. */
#include "ops/streaming.h"
#include "tests/support/expressions.h"

#define ECHO(id, column, type) "{'bridge': " #id ", 'args': [" COLUMN(column) "], 'results': ['" type "'], 'result': 0}"
#define COUNTER "{'bridge': 9, 'args': [" COLUMN(0) "], 'results': ['integer'], 'result': 0, 'stateful': true}"

typedef struct {
    test_task task; /* First, since it is the host's context. */
    expr_fixture *exprs;
    const uint8_t *records;
    size_t rows_seen, failing_row, largest_call_bytes;
    uint64_t seed;
} fixture;

static ce_status echo(void *context, int call_id, const void *records, size_t size, size_t *results_size) {
    (void)call_id;
    fixture *self = context;
    self->records = records;
    self->largest_call_bytes = CE_MAX(self->largest_call_bytes, size);
    for (*results_size = 0; *results_size < size && self->rows_seen++ != self->failing_row;) {
        *results_size += sizeof(uint64_t) + ce_load64(self->records + *results_size);
    }
    return CE_OK;
}

static ce_status take_echo(void *context, int call_id, void *buffer, size_t size) {
    (void)call_id;
    memcpy(buffer, ((const fixture *)context)->records, size);
    return CE_OK;
}

static int open_fixture(void **state) {
    static fixture self;
    self = (fixture){.failing_row = SIZE_MAX};
    test_task_open(&self.task, SIZE_MAX);
    self.task.host.evaluate = echo;
    self.task.host.take_results = take_echo;
    expr_fixture_open(state);
    self.exprs = *state;
    self.exprs->builder.pipeline = &self.task.pipeline;
    *state = &self;
    return 0;
}

static int close_fixture(void **state) {
    fixture *self = *state;
    test_task_close(&self->task);
    void *exprs = self->exprs;
    return expr_fixture_close(&exprs);
}

static const ce_type types[] = {{.kind = CE_INT},
                                {.kind = CE_BOOLEAN},
                                {.kind = CE_STRING},
                                {CE_DECIMAL, 30, 2, 0, NULL},
                                {CE_DECIMAL, 7, 2, 0, NULL}};
static const ce_schema schema = {CE_COUNT(types), types};
enum { ROWS = 20000 };

static ce_table *table_of(fixture *self, size_t rows, size_t longest_string) {
    const test_shape few = {.distinct = 5, .null_percent = 20}, text = {.longest_string = longest_string};
    return test_random_table(&self->task, schema, (test_shape[]){few, few, text, {0}, few}, rows, &self->seed);
}

static ce_op *project(fixture *self, ce_op *input, const char *const *json, size_t count) {
    ce_expr **exprs = expr_scratch(self->exprs, count * sizeof *exprs);
    for (size_t i = 0; i < count; i++) assert_non_null(exprs[i] = expr_build(self->exprs, schema, "%s", json[i]));
    CHECK_OK(ce_project_open(input, exprs, count, &input, &self->task.err), &self->task.err);
    return input;
}

static ce_op *project_one(fixture *self, const ce_table *table, const char *json) {
    return project(self, test_source(&self->task, table, self->seed++), &json, 1);
}

static void results_of_one_call_share_its_work(void **state) {
#define PART(result)                                                                                                   \
    "{'bridge': 1, 'result': " #result                                                                                 \
    ", 'results': ['integer', 'boolean', 'string', 'decimal(30,2)', 'decimal(7,2)'],"                                  \
    " 'args': [{'column': 0}, {'column': 1}, {'column': 2}, {'column': 3}, {'column': 4}]}"
    static const char *const parts[] = {PART(0), PART(1), PART(2), PART(3), PART(4)};
    fixture *self = *state;
    const ce_table *table = table_of(self, ROWS, 0);
    ce_op *op = project(self, test_source(&self->task, table, 1), parts, CE_COUNT(parts));
    test_assert_same_rows(test_collect(&self->task, op), table, true);
    assert_int_equal(self->rows_seen, ROWS);
}

static void only_live_rows_cross(void **state) {
    fixture *self = *state;
    const ce_table *table = table_of(self, ROWS, 0);
    const ce_vector *number = &ce_table_view(table)->columns[0], *flag = number + 1;
    size_t flagged = 0, nulls = 0;
    for (size_t i = 0; i < ROWS; i++) {
        flagged += ce_vector_valid(flag, i) && ((const uint8_t *)flag->values)[i];
        nulls += !ce_vector_valid(number, i);
    }
    const struct {
        const char *bridged, *plain;
        size_t rows;
    } cases[] = {
        {CALL2("case", "string", COLUMN(1), ECHO(1, 2, "string")), CALL2("case", "string", COLUMN(1), COLUMN(2)),
         flagged},
        {CALL2("or", "boolean", COLUMN(1), ECHO(1, 1, "boolean")), COLUMN(1), ROWS - flagged},
        {CALL2("coalesce", "integer", COLUMN(0), ECHO(1, 0, "integer")), COLUMN(0), nulls},
        {CALL2("least", "integer", ECHO(1, 0, "integer"), ECHO(1, 0, "integer")), COLUMN(0), ROWS},
        {CALL2("least", "integer", ECHO(1, 0, "integer"), ECHO(2, 0, "integer")), COLUMN(0), (size_t)2 * ROWS},
    };
    for (size_t i = 0; i < CE_COUNT(cases); i++) {
        self->rows_seen = 0;
        test_assert_same_rows(test_collect(&self->task, project_one(self, table, cases[i].bridged)),
                              test_collect(&self->task, project_one(self, table, cases[i].plain)), true);
        assert_int_equal(self->rows_seen, cases[i].rows);
    }
}

static void a_pure_call_sees_each_entry_in_use_once(void **state) {
    fixture *self = *state;
    const int32_t entries[] = {10, 20, 30, 40};
    uint32_t *codes = expr_scratch(self->exprs, 100 * sizeof *codes);
    for (uint32_t i = 0; i < 100; i++) codes[i] = i % 3;
    ce_vector column = ce_flat(&types[0], 4, entries, (const uint64_t[]){~UINT64_C(6), UINT64_MAX}), result;
    column.encoding = CE_DICTIONARY;
    column.codes = codes;
    column.entry_count = column.dictionary_id = CE_COUNT(entries);
    ce_expr *expr =
        expr_build(self->exprs, schema,
                   "{'bridge': 1, 'args': [" COLUMN(0) "], 'results': ['integer'], 'result': 0, 'pure': true}");
    CHECK_OK(ce_expr_eval(expr, &(ce_batch){100, NULL, 1, &column}, &self->exprs->arena, &result, &self->task.err),
             &self->task.err);
    for (size_t i = 0; i < 100; i++) assert_int_equal(test_compare_values(&result, i, &column, i), 0);
    assert_int_equal(self->rows_seen, 4); /* Three entries and null. */
}

static void a_failure_comes_after_the_rows_before_it(void **state) {
    fixture *self = *state;
    const ce_table *table = table_of(self, ROWS, 0);
    for (self->failing_row = 0; self->failing_row < ROWS; self->failing_row = 3 * self->failing_row + 1) {
        self->rows_seen = 0;
        ce_op *op = project_one(self, table, ECHO(7, 2, "string"));
        const ce_batch *batch;
        while (ce_op_next(op, &batch, &self->task.err) == CE_OK) assert_non_null(batch);
        assert_int_equal(op->metrics.rows, self->failing_row);
        assert_int_equal(self->rows_seen, self->failing_row + 1);
        assert_string_equal(self->task.err.condition, CE_ERROR_BRIDGE);
        assert_int_equal(self->task.err.expr_id, 7);
        ce_error_reset(&self->task.err);
    }
}

static void a_limit_costs_at_most_twice_its_rows(void **state) {
    fixture *self = *state;
    ce_op *op = project_one(self, table_of(self, ROWS, 0), COUNTER);
    CHECK_OK(ce_limit_open(op, 0, 20, &op, &self->task.err), &self->task.err);
    assert_int_equal(ce_table_view(test_collect(&self->task, op))->rows, 20);
    assert_in_range(self->rows_seen, 20, 40);
}

static void wide_rows_cross_a_few_at_a_time(void **state) {
    fixture *self = *state;
    test_collect(&self->task, project_one(self, table_of(self, 2000, 8000), ECHO(1, 2, "string")));
    assert_in_range(self->largest_call_bytes, CE_BATCH_BYTES / 8, CE_BATCH_BYTES);
}

static void a_dense_batch_may_have_any_number_of_rows(void **state) {
    fixture *self = *state;
    const ce_batch *view = ce_table_view(table_of(self, ROWS, 0));
    ce_vector result;
    ce_expr *expr = expr_build(self->exprs, schema, ECHO(1, 2, "string"));
    CHECK_OK(ce_expr_eval(expr, view, &self->exprs->arena, &result, &self->task.err), &self->task.err);
    for (size_t i = 0; i < ROWS; i++) assert_int_equal(test_compare_values(&result, i, &view->columns[2], i), 0);
}

static void malformed_calls_are_refused(void **state) {
    fixture *self = *state;
    assert_null(expr_build(self->exprs, schema, "{'bridge': 1, 'args': [], 'results': ['long'], 'result': 1}"));
    assert_null(expr_build(self->exprs, schema, "{'bridge': 1, 'args': [], 'results': [], 'result': 0}"));
    self->task.host.evaluate = NULL;
    assert_null(expr_build(self->exprs, schema, COUNTER));
    assert_string_equal(self->exprs->err.condition, CE_ERROR_BAD_PLAN);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)
int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(results_of_one_call_share_its_work),        TEST(only_live_rows_cross),
        TEST(a_pure_call_sees_each_entry_in_use_once),   TEST(a_failure_comes_after_the_rows_before_it),
        TEST(a_limit_costs_at_most_twice_its_rows),      TEST(wide_rows_cross_a_few_at_a_time),
        TEST(a_dense_batch_may_have_any_number_of_rows), TEST(malformed_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The hash aggregate on chosen data: long inputs, sums at their limits, pushed filters and bad plans. */
#include "expr/digits.h"
#include "ops/aggregate.h"
#include "plan/builder.h"
#include "tests/support/order.h"

#define PLENTY (1024 * CE_MIB)

/* One column, whose values a function gives. */
typedef struct {
    ce_op op;
    ce_int128 (*value_at)(size_t row);
    size_t row, rows;
    const ce_key_filter *filter;
    ce_vector column;
    ce_batch batch;
} generator;

static ce_status generator_next(ce_op *op, const ce_batch **out, ce_error *err) {
    generator *self = (generator *)op;
    const size_t rows = CE_MIN(self->rows - self->row, CE_BATCH_ROWS);
    const unsigned width = ce_type_width(op->schema.types);
    uint8_t *values;
    CE_SCRATCH(values, &op->scratch, rows * width, err);
    for (size_t i = 0; i < rows; i++) ce_integer_put(values, width, i, self->value_at(self->row++));
    self->column = ce_flat(op->schema.types, width, values, NULL);
    self->batch = (ce_batch){rows, NULL, 1, &self->column};
    *out = rows ? &self->batch : NULL;
    return CE_OK;
}

static ce_status generator_push_filter(ce_op *op, size_t column, const ce_key_filter *filter, ce_error *err) {
    (void)err;
    assert_int_equal(column, 0);
    ((generator *)op)->filter = filter;
    return CE_OK;
}

typedef struct {
    test_task task;
    generator *input;
    ce_expr *column;
    ce_aggregate_call call;
    ce_op *op;
} trial;

static void open_trial(trial *t, size_t limit_bytes, const ce_type *type, ce_int128 (*value_at)(size_t), size_t rows) {
    static const ce_op_class kind = {.next = generator_next, .push_filter = generator_push_filter};
    test_task_open(&t->task, limit_bytes);
    t->input = ce_op_new(&t->task.pipeline, &kind, sizeof *t->input, (ce_schema){1, type}, &t->task.err);
    assert_non_null(t->input);
    t->input->value_at = value_at;
    t->input->rows = rows;
    t->column = test_column(&t->task, t->input->op.schema, 0);
    t->call = (ce_aggregate_call){.arg_count = 1, .args = &t->column};
}

static void count_by_key(trial *t, bool may_flush) {
    ce_error *err = &t->task.err;
    CHECK_OK(ce_count_new(t->task.data, &t->call.accumulator, err), err);
    CHECK_OK(ce_aggregate_new(&t->input->op, (ce_aggregation){1, 1, &t->column, &t->call}, may_flush, &t->op, err),
             err);
}

/* Checks that every row was counted. */
static ce_metrics count_keys(ce_int128 (*key_at)(size_t), size_t rows, size_t limit_bytes, bool may_flush) {
    trial t;
    open_trial(&t, limit_bytes, ce_type_of(CE_LONG), key_at, rows);
    count_by_key(&t, may_flush);
    const ce_batch *groups = ce_table_view(test_collect(&t.task, t.op));
    int64_t counted = 0;
    for (size_t i = 0; i < groups->rows; i++) counted += ((const int64_t *)groups->columns[1].values)[i];
    assert_int_equal(counted, rows);
    ce_metrics metrics = t.op->metrics;
    metrics.peak_bytes = (int64_t)ce_pool_peak_bytes(t.op->pool);
    test_task_close(&t.task);
    return metrics;
}

static ce_int128 scattered(size_t row) { return (int64_t)(row * UINT64_C(0x9E3779B97F4A7C15)); }
static ce_int128 one_of_a_million(size_t row) { return ce_hash64(ce_hash64(row)) % 1000000; }
static ce_int128 clustered(size_t row) { return row / 4; }
static ce_int128 unique_then_alike(size_t row) { return row < 100000 ? scattered(row) : 0; }
static ce_int128 each_twice(size_t row) { return scattered(row % 2000000); }

static void a_partial_step_groups_only_while_that_pays(void **state) {
    (void)state;
    assert_in_range(count_keys(scattered, 1000000, PLENTY, true).peak_bytes, 0, 8 * CE_MIB);
    assert_in_range(count_keys(one_of_a_million, 3000000, PLENTY, true).rows, 0, 1000000);
    assert_in_range(count_keys(unique_then_alike, 5000000, PLENTY, true).rows, 0, 2500000);
    const ce_metrics runs = count_keys(clustered, 2000000, PLENTY, true);
    assert_in_range(runs.rows, 500000, 500100);
    assert_in_range(runs.peak_bytes, 0, 3 * CE_MIB);
    const ce_metrics cramped = count_keys(one_of_a_million, 1000000, 0, true);
    assert_int_equal(cramped.spilled_bytes, 0);
    assert_in_range(cramped.peak_bytes, 0, 4 * CE_MIB);
}

static void partitions_that_do_not_fit_are_split_again(void **state) {
    (void)state;
    const ce_metrics metrics = count_keys(each_twice, 4000000, 0, false);
    assert_int_equal(metrics.rows, 2000000);
    assert_true(metrics.spilled_bytes > 4000000 * 8 * 3 / 2);
    assert_in_range(metrics.peak_bytes, 0, 5 * CE_MIB);
}

static void only_filters_on_keys_reach_the_input(void **state) {
    (void)state;
    trial t;
    open_trial(&t, PLENTY, ce_type_of(CE_LONG), clustered, 0);
    count_by_key(&t, false);
    const ce_key_filter filter = {0};
    CHECK_OK(ce_op_push_filter(t.op, 1, &filter, &t.task.err), &t.task.err);
    assert_null(t.input->filter);
    CHECK_OK(ce_op_push_filter(t.op, 0, &filter, &t.task.err), &t.task.err);
    assert_ptr_equal(t.input->filter, &filter);
    test_task_close(&t.task);
}

/* Leaves the trial open, for its result or its error. */
static const ce_batch *sum(trial *t, ce_sum_options options, ce_int128 (*value_at)(size_t), size_t rows) {
    ce_error *err = &t->task.err;
    open_trial(t, PLENTY, &options.type, value_at, rows);
    CHECK_OK(ce_sum_new(t->task.data, options, &t->call.accumulator, err), err);
    CHECK_OK(ce_aggregate_new(&t->input->op, (ce_aggregation){0, 1, NULL, &t->call}, false, &t->op, err), err);
    const ce_batch *result;
    return ce_op_next(t->op, &result, err) == CE_OK ? result : NULL;
}

/* Climbs by 2^49 a row to exactly 2^63, then turns back within the same batch. */
static ce_int128 just_too_high(size_t row) { return row == 0 ? 0 : row <= 1 << 14 ? (ce_int128)1 << 49 : -1; }
static ce_int128 down_then_up(size_t row) { return (row < 10 ? -9 : 9) * (ce_int128)ce_power_of_ten(37); }

static void a_long_sum_fails_even_if_it_would_recover(void **state) {
    (void)state;
    trial t;
    assert_null(sum(&t, (ce_sum_options){{.kind = CE_LONG}, CE_OVERFLOW_FAIL, .expr_id = 7}, just_too_high, 20000));
    assert_string_equal(t.task.err.condition, "ARITHMETIC_OVERFLOW");
    assert_int_equal(t.task.err.expr_id, 7);
    test_task_close(&t.task);
}

static void an_unbounded_sum_is_checked_at_the_end(void **state) {
    (void)state;
    const ce_sum_options options = {
        {.kind = CE_DECIMAL, .precision = 38, .scale = 2}, CE_OVERFLOW_FAIL, .unbounded = true};
    trial t;
    const ce_batch *result = sum(&t, options, down_then_up, 21);
    assert_true(result && ce_vector_valid(result->columns, 0));
    assert_true(ce_integer_at(result->columns->values, result->columns->width, 0) == down_then_up(20));
    test_task_close(&t.task);
    assert_null(sum(&t, options, down_then_up, 12));
    assert_string_equal(t.task.err.condition, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION");
    assert_string_equal(t.task.err.params[0].value, "-7200000000000000000000000000000000000.00");
    test_task_close(&t.task);
}

static void bad_accumulators_are_refused_with_the_reason(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'function': 'median', 'args': [{'column': 0}]}", "no accumulator \"median\""},
        {"{'function': 'min', 'args': []}", "takes these arguments"},
        {"{'function': 'first', 'merge': true, 'of': ['long'], 'args': [{'column': 0}]}", "cannot merge"},
        {"{'function': 'count', 'merge': true, 'of': ['long'], 'args': [{'column': 1}]}", "cannot merge"},
        {"{'function': 'count', 'args': [{'column': 0}], 'filter': {'column': 0}}", "not boolean"},
        {"{'function': 'sum', 'type': 'double', 'overflow': 'wrap', 'args': [{'column': 0}]}", "cannot sum"},
        {"{'function': 'sum', 'type': 'decimal(20,2)', 'overflow': 'wrap', 'args': [{'column': 1}]}", "overflows"},
    };
    for (size_t i = 0; i < CE_COUNT(cases); i++) {
        test_task task;
        test_task_open(&task, PLENTY);
        ce_json *node = json_tokener_parse("{'input': {'op': 'rows', 'id': 1, 'schema': ['long', 'decimal(10,2)']},"
                                           " 'keys': [], 'accumulators': []}");
        json_object_array_add(json_object_object_get(node, "accumulators"), json_tokener_parse(cases[i][0]));
        ce_builder builder = {.pipeline = &task.pipeline, .pool = task.data};
        ce_op *op;
        assert_int_equal(ce_build_aggregate(&builder, node, &op, &task.err), CE_FAILED);
        assert_string_equal(task.err.condition, CE_ERROR_BAD_PLAN);
        assert_non_null(strstr(task.err.params[0].value, cases[i][1]));
        json_object_put(node);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_partial_step_groups_only_while_that_pays),
        cmocka_unit_test(partitions_that_do_not_fit_are_split_again),
        cmocka_unit_test(only_filters_on_keys_reach_the_input),
        cmocka_unit_test(a_long_sum_fails_even_if_it_would_recover),
        cmocka_unit_test(an_unbounded_sum_is_checked_at_the_end),
        cmocka_unit_test(bad_accumulators_are_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Expand, range and the moments accumulator, against plain loops. */
#include <math.h>

#include "ops/aggregate.h"
#include "ops/streaming.h"
#include "tests/support/order.h"

enum { PROJECTIONS = 3, GROUPS = 70 };

/* Each projection is two columns of the input, in one order or the other. */
static void expand_returns_each_row_under_each_projection(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 2 * test_all_types().count; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        const ce_type type = test_all_types().types[round / 2], types[] = {type, type, type};
        const ce_schema schema = {3, types}, result = {2, types};
        const test_shape shapes[] = {{0, 10, 0}, {5, 0, 0}, {300, 50, 0}};
        const ce_table *input = test_random_table(&task, schema, shapes, round % 2 * test_below(&seed, 6000), &seed);
        ce_table *expected;
        CHECK_OK(ce_table_open(task.data, result, &expected, &task.err), &task.err);
        ce_expr *exprs[PROJECTIONS][2], **projections[PROJECTIONS];
        for (size_t p = 0; p < PROJECTIONS; p++) {
            ce_vector columns[2];
            for (size_t c = 0; c < 2; c++) {
                const size_t column = test_below(&seed, schema.count);
                exprs[p][c] = test_column(&task, schema, column);
                columns[c] = ce_table_view(input)->columns[column];
            }
            projections[p] = exprs[p];
            const ce_batch rows = {ce_table_view(input)->rows, NULL, 2, columns};
            CHECK_OK(ce_table_append(expected, &rows, &task.err), &task.err);
        }
        ce_op *expand, *source = test_source(&task, input, test_random(&seed));
        CHECK_OK(ce_expand_open(source, result, projections, PROJECTIONS, &expand, &task.err), &task.err);
        test_assert_same_rows(test_collect(&task, expand), expected, false);
        test_task_close(&task);
    }
}

static void a_range_counts_to_either_end(void **state) {
    (void)state;
    static const struct {
        int64_t start, step, count;
    } ranges[] = {{5, 1, 0}, {-7, 3, 9000}, {INT64_MAX - 4095, 1, 4096}, {0, INT64_MIN, 2}};
    for (size_t r = 0; r < CE_COUNT(ranges); r++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_op *range;
        CHECK_OK(ce_range_open(&task.pipeline, ranges[r].start, ranges[r].step, ranges[r].count, &range, &task.err),
                 &task.err);
        const ce_batch *rows = ce_table_view(test_collect(&task, range));
        assert_int_equal(rows->rows, ranges[r].count);
        for (size_t i = 0; i < rows->rows; i++)
            assert_int_equal(((const int64_t *)rows->columns->values)[i],
                             ranges[r].start + (int64_t)i * ranges[r].step);
        test_task_close(&task);
    }
}

/* Groups by column 0, and takes in the columns after it. */
static ce_op *moments_of(test_task *task, ce_op *input, bool merges) {
    const size_t count = input->schema.count;
    ce_expr **columns = ce_pool_alloc(task->data, count * sizeof *columns, &task->err);
    ce_aggregate_call *call = ce_pool_alloc(task->data, sizeof *call, &task->err);
    for (size_t c = 0; c < count; c++) columns[c] = test_column(task, input->schema, c);
    *call = (ce_aggregate_call){.merges = merges, .arg_count = count - 1, .args = columns + 1};
    ce_op *op;
    CHECK_OK(ce_moments_new(task->data, 2, &call->accumulator, &task->err), &task->err);
    CHECK_OK(ce_aggregate_new(input, (ce_aggregation){1, 1, columns, call}, !merges, &op, &task->err), &task->err);
    return op;
}

/* The values lie far from zero, where a sum of their squares would lose the variance. */
static void merged_moments_agree_with_two_passes(void **state) {
    (void)state;
    enum { ROWS = 64 * 200, OFFSET = 1000000 };
    static const ce_type types[] = {{.kind = CE_INT}, {.kind = CE_DOUBLE}};
    static int32_t keys[ROWS + CE_SLACK_BYTES];
    static double values[ROWS + CE_SLACK_BYTES];
    static uint64_t validity[ROWS / 64 + CE_SLACK_BYTES];
    double counts[GROUPS] = {0}, sums[GROUPS] = {0}, squares[GROUPS] = {0};
    uint64_t seed = 2;
    for (size_t i = 0; i < ROWS; i++) {
        keys[i] = (int32_t)test_below(&seed, GROUPS);
        values[i] = OFFSET + (double)test_below(&seed, 1000) / 8;
        if (keys[i] == 0 || test_below(&seed, 4) == 0) continue;
        validity[i / 64] |= UINT64_C(1) << i % 64;
        counts[keys[i]]++;
        sums[keys[i]] += values[i];
    }
    for (size_t i = 0; i < ROWS; i++)
        squares[keys[i]] += ce_valid(validity, i) ? pow(values[i] - sums[keys[i]] / counts[keys[i]], 2) : 0;

    test_task task;
    test_task_open(&task, SIZE_MAX);
    ce_table *table;
    const ce_vector columns[] = {ce_flat(&types[0], 4, keys, NULL), ce_flat(&types[1], 8, values, validity)};
    CHECK_OK(ce_table_open(task.data, (ce_schema){2, types}, &table, &task.err), &task.err);
    CHECK_OK(ce_table_append(table, &(ce_batch){ROWS, NULL, 2, columns}, &task.err), &task.err);
    ce_op *parts[2], *all;
    for (size_t part = 0; part < 2; part++) {
        ce_op *rows, *source = test_source(&task, table, test_random(&seed));
        CHECK_OK(ce_limit_open(source, part * 100, part ? ROWS : 100, &rows, &task.err), &task.err);
        parts[part] = moments_of(&task, rows, false);
    }
    CHECK_OK(ce_union_open(&task.pipeline, parts[0]->schema, parts, 2, &all, &task.err), &task.err);
    const ce_batch *groups = ce_table_view(test_collect(&task, moments_of(&task, all, true)));
    assert_int_equal(groups->rows, GROUPS);
    for (size_t row = 0; row < GROUPS; row++) {
        const int32_t key = ((const int32_t *)groups->columns[0].values)[row];
        const double expected[] = {counts[key], key ? sums[key] / counts[key] : 0, squares[key]};
        for (size_t c = 0; c < CE_COUNT(expected); c++)
            assert_true(fabs(((const double *)groups->columns[c + 1].values)[row] - expected[c]) <= 1e-9 * expected[c]);
    }
    test_task_close(&task);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expand_returns_each_row_under_each_projection),
        cmocka_unit_test(a_range_counts_to_either_end),
        cmocka_unit_test(merged_moments_agree_with_two_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The sort, the reservoir and range partitioning, against qsort and plain counting. */
#include "ops/sort.h"

#include "tests/support/order.h"

enum { COLUMNS = 5, MOST_KEYS = 3 };
#define PLENTY (1024 * CE_MIB)

typedef struct {
    test_task task;
    uint64_t seed;
    ce_type types[COLUMNS];
    ce_sort_key keys[MOST_KEYS];
    ce_ordering ordering;
    ce_table *table;
} trial;

/* The keys are the first columns. The last is a string of up to `payload_bytes`. */
static void open_trial(trial *t, uint64_t seed, size_t rows, size_t limit_bytes, size_t payload_bytes) {
    static const size_t distinct[] = {0, 0, 1, 3, 40, 5000};
    *t = (trial){.seed = seed << 32};
    test_task_open(&t->task, limit_bytes);
    test_shape shapes[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        t->types[c] =
            test_all_types().types[c ? test_below(&t->seed, test_all_types().count) : seed % test_all_types().count];
        shapes[c] = (test_shape){distinct[test_below(&t->seed, CE_COUNT(distinct))], 20 * test_below(&t->seed, 2), 0};
    }
    t->types[COLUMNS - 1] = *ce_type_of(CE_STRING);
    shapes[COLUMNS - 1] = (test_shape){.longest_string = payload_bytes};
    const ce_schema schema = {COLUMNS, t->types};
    t->table = test_random_table(&t->task, schema, shapes, rows, &t->seed);
    t->ordering = (ce_ordering){1 + test_below(&t->seed, MOST_KEYS), t->keys};
    for (size_t k = 0; k < t->ordering.count; k++) {
        t->keys[k] =
            (ce_sort_key){test_column(&t->task, schema, k), test_below(&t->seed, 2), test_below(&t->seed, 2), k};
    }
}

static int compare_rows(const void *context, size_t a, size_t b) {
    const trial *t = context;
    return test_order_rows(t->ordering, ce_table_view(t->table), a, ce_table_view(t->table), b);
}

/* Up to `count` of the table's sorted rows, `step` apart, with their first `columns`. */
static ce_table *sorted_copy(trial *t, size_t columns, size_t count, size_t step) {
    ce_batch rows = *ce_table_view(t->table);
    uint32_t *order = test_stable_order(&t->task, rows.rows, compare_rows, t);
    count = CE_MIN(count, rows.rows / step);
    for (size_t i = 0; i < count; i++) order[i] = order[i * step];
    ce_arena arena = {.pool = t->task.data};
    ce_error *err = &t->task.err;
    ce_table *copy;
    rows.column_count = columns;
    CHECK_OK(ce_table_open(t->task.data, (ce_schema){columns, t->types}, &copy, err), err);
    CHECK_OK(ce_batch_gather(&rows, order, count, &arena, &rows, err), err);
    CHECK_OK(ce_table_append(copy, &rows, err), err);
    return copy;
}

/* Returns the operator's metrics, and closes the trial. */
static ce_metrics check_sort(trial *t, size_t limit, bool squeezed) {
    ce_op *sort;
    CHECK_OK(ce_sort_new(test_source(&t->task, t->table, t->seed), t->ordering, limit, &sort, &t->task.err),
             &t->task.err);
    const ce_table *actual = squeezed ? test_collect_squeezed(&t->task, sort, t->seed) : test_collect(&t->task, sort);
    test_assert_same_rows(actual, sorted_copy(t, COLUMNS, limit, 1), true);
    assert_in_range(ce_pool_bytes(sort->pool), 0, 16 * CE_KIB);
    ce_metrics metrics = sort->metrics;
    metrics.peak_bytes = (int64_t)ce_pool_peak_bytes(sort->pool);
    test_task_close(&t->task);
    return metrics;
}

static void sorts_every_type_stably(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 30, 700, 9000};
    for (uint64_t seed = 0; seed < 140; seed++) {
        trial t;
        open_trial(&t, seed, sizes[seed % CE_COUNT(sizes)], PLENTY, 0);
        assert_int_equal(check_sort(&t, SIZE_MAX, false).spilled_bytes, 0);
    }
}

static void keeps_the_first_rows(void **state) {
    (void)state;
    static const size_t limits[] = {0, 1, 10, 3000, INT32_MAX};
    for (uint64_t seed = 0; seed < 70; seed++) {
        trial t;
        open_trial(&t, seed, 12000, PLENTY, 0);
        assert_int_equal(check_sort(&t, limits[seed % CE_COUNT(limits)], false).spilled_bytes, 0);
    }
}

static void a_small_limit_needs_little_memory_even_if_every_row_enters(void **state) {
    (void)state;
    trial t;
    open_trial(&t, 4, 100000, PLENTY, 200);
    t.table = sorted_copy(&t, COLUMNS, SIZE_MAX, 1);
    for (size_t k = 0; k < t.ordering.count; k++) {
        t.keys[k].descending ^= true;
        t.keys[k].nulls_first ^= true;
    }
    assert_in_range(check_sort(&t, 10, false).peak_bytes, 0, 3 * CE_MIB);
}

static void spills_and_merges_in_several_passes(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 14; seed++) {
        trial t;
        const bool wide = seed % 7 == 0;
        open_trial(&t, seed, wide ? 10000 : 80000, seed % 2 ? 0 : 5 * CE_MIB, wide ? 4000 : 100);
        const ce_metrics metrics = check_sort(&t, seed % 3 ? SIZE_MAX : 50000, seed % 4 == 0);
        assert_true(metrics.spilled_bytes > 0);
        assert_in_range(metrics.peak_bytes, 0, 8 * CE_MIB);
    }
}

static void gives_memory_back_while_emitting(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        trial t;
        open_trial(&t, seed, 150000, seed % 2 ? PLENTY : 8 * CE_MIB, 200);
        assert_true(check_sort(&t, SIZE_MAX, true).spilled_bytes > 0);
    }
}

static void partitions_count_the_bounds_below(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 56; seed++) {
        trial t;
        open_trial(&t, seed, 1000, PLENTY, 0);
        ce_error *err = &t.task.err;
        const ce_table *bounds = sorted_copy(&t, t.ordering.count, seed, 1000 / (seed + 1));
        ce_partitioning *ranges;
        CHECK_OK(ce_range_partitioning_new(t.task.data, t.ordering, test_source(&t.task, bounds, seed), seed + 1,
                                           &ranges, err),
                 err);
        ce_op *source = test_source(&t.task, t.table, seed);
        ce_arena arena = {.pool = t.task.data};
        for (size_t row = 0; row < 1000;) {
            const ce_batch *batch;
            uint32_t partitions[CE_BATCH_ROWS];
            CHECK_OK(ce_op_next_dense(source, &batch, err), err);
            CHECK_OK(ranges->assign(ranges, batch, &arena, partitions, err), err);
            for (size_t i = 0; i < batch->rows; i++, row++) {
                size_t below = 0;
                for (size_t b = 0; b < seed; b++) {
                    below += test_order_rows(t.ordering, ce_table_view(bounds), b, ce_table_view(t.table), row) < 0;
                }
                assert_int_equal(partitions[i], below);
            }
        }
        test_task_close(&t.task);
    }
}

static void samples_are_distinct_rows_from_everywhere(void **state) {
    (void)state;
    enum { ROWS = 20000, BINS = 10 };
    static int32_t numbers[ROWS + CE_SLACK_BYTES];
    for (int32_t i = 0; i < ROWS; i++) numbers[i] = i;
    const ce_vector column = ce_flat(ce_type_of(CE_INT), 4, numbers, NULL);
    static const size_t counts[] = {0, 1000, 2000, 5000, 2 * ROWS};
    for (size_t n = 0; n < CE_COUNT(counts); n++) {
        test_task task;
        test_task_open(&task, PLENTY);
        ce_table *table;
        ce_op *reservoir;
        CHECK_OK(ce_table_open(task.data, (ce_schema){1, column.type}, &table, &task.err), &task.err);
        CHECK_OK(ce_table_append(table, &(ce_batch){ROWS, NULL, 1, &column}, &task.err), &task.err);
        CHECK_OK(ce_reservoir_new(test_source(&task, table, n), counts[n], n, &reservoir, &task.err), &task.err);
        const ce_batch *sample = ce_table_view(test_collect(&task, reservoir));
        assert_int_equal(sample->rows, CE_MIN(counts[n], ROWS));
        bool seen[ROWS] = {0};
        size_t bins[BINS] = {0};
        for (size_t i = 0; i < sample->rows; i++) {
            const int32_t number = ((const int32_t *)sample->columns->values)[i];
            assert_false(seen[number]);
            seen[number] = true;
            bins[number / (ROWS / BINS)]++;
        }
        for (size_t b = 0; b < BINS; b++) assert_in_range(bins[b] * BINS, sample->rows * 2 / 3, sample->rows * 4 / 3);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_every_type_stably),
        cmocka_unit_test(keeps_the_first_rows),
        cmocka_unit_test(a_small_limit_needs_little_memory_even_if_every_row_enters),
        cmocka_unit_test(spills_and_merges_in_several_passes),
        cmocka_unit_test(gives_memory_back_while_emitting),
        cmocka_unit_test(partitions_count_the_bounds_below),
        cmocka_unit_test(samples_are_distinct_rows_from_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

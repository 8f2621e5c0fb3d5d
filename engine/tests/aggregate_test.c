/* The hash aggregate, against a walk over sorted rows. */
#include "ops/aggregate.h"

#include "expr/digits.h"
#include "tests/support/order.h"

/* The input's columns, and the accumulators: the picks, in the order of ce_pick, come first. */
enum { MOST_KEYS = 3, VALUE = MOST_KEYS, NUMBER, CONDITION, COLUMNS };
enum { COUNT = CE_PICK_LAST + 1, SUM, CALLS, MOST_OUTPUTS = MOST_KEYS + CE_MAX_STATE_COLUMNS * CALLS };
#define PLENTY (1024 * CE_MIB)

typedef struct {
    size_t rows, key_count, distinct_keys, limit_bytes;
    bool extreme_numbers, two_steps, squeezed;
} setup;

typedef struct {
    test_task task;
    setup setup;
    ce_type types[COLUMNS];
    ce_table *table;
    ce_sum_options sum;
    bool filtered[CALLS], ignore_nulls;
} trial;

static ce_type any_type(uint64_t *seed) { return test_all_types().types[test_below(seed, test_all_types().count)]; }

static void open_trial(trial *t, setup setup, uint64_t seed) {
    *t = (trial){.setup = setup, .ignore_nulls = seed % 2};
    test_task_open(&t->task, setup.limit_bytes);
    test_shape shapes[COLUMNS];
    t->types[VALUE] = test_all_types().types[seed % test_all_types().count];
    seed <<= 32;
    for (size_t c = 0; c < COLUMNS; c++) shapes[c] = (test_shape){.null_percent = 30 * test_below(&seed, 2)};
    for (size_t k = 0; k < MOST_KEYS; k++) {
        do t->types[k] = any_type(&seed);
        while (k == 0 && setup.distinct_keys > 1000 && ce_type_width(&t->types[k]) < 4);
        shapes[k] = (test_shape){k ? 3 : setup.distinct_keys, (unsigned)test_below(&seed, 2), 0};
    }
    do t->types[NUMBER] = any_type(&seed);
    while (t->types[NUMBER].kind != CE_DECIMAL && (t->types[NUMBER].kind < CE_BYTE || t->types[NUMBER].kind > CE_LONG));
    shapes[NUMBER].distinct = setup.extreme_numbers ? 0 : 1000;
    t->types[CONDITION] = *ce_type_of(CE_BOOLEAN);
    t->table = test_random_table(&t->task, (ce_schema){COLUMNS, t->types}, shapes, setup.rows, &seed);
    for (size_t c = 0; c < CALLS; c++) t->filtered[c] = test_below(&seed, 3) == 0;
    t->sum = (ce_sum_options){.type = {.kind = CE_LONG}, .overflow = test_below(&seed, 2)};
    if (t->types[NUMBER].kind != CE_DECIMAL) return;
    t->sum = (ce_sum_options){.type = t->types[NUMBER], .overflow = CE_OVERFLOW_NULL};
    t->sum.type.precision = CE_MIN(t->sum.type.precision + (setup.extreme_numbers ? 1 : 10), CE_MAX_DIGITS);
}

static ce_expr **columns_from(trial *t, ce_schema schema, size_t first, size_t count) {
    ce_expr **exprs = ce_pool_alloc(t->task.data, count * sizeof *exprs, &t->task.err);
    assert_non_null(exprs);
    for (size_t i = 0; i < count; i++) exprs[i] = test_column(&t->task, schema, first + i);
    return exprs;
}

static ce_op *aggregate(trial *t, ce_op *input, bool merges, bool may_flush) {
    ce_error *err = &t->task.err;
    ce_pool *pool = t->task.data;
    ce_aggregate_call *calls = ce_pool_zalloc(pool, CALLS * sizeof *calls, err);
    assert_non_null(calls);
    for (size_t c = 0, state = t->setup.key_count; c < CALLS; c++) {
        ce_aggregate_call *call = &calls[c];
        CHECK_OK(c == SUM     ? ce_sum_new(pool, t->sum, &call->accumulator, err)
                 : c == COUNT ? ce_count_new(pool, &call->accumulator, err)
                              : ce_pick_new(pool, c, &t->types[VALUE], t->ignore_nulls, &call->accumulator, err),
                 err);
        const size_t argument = c == SUM ? NUMBER : VALUE;
        call->merges = merges;
        call->arg_count = merges ? call->accumulator->column_count : 1;
        call->args = columns_from(t, input->schema, merges ? state : argument, call->arg_count);
        if (!merges && t->filtered[c]) call->filter = test_column(&t->task, input->schema, CONDITION);
        state += call->accumulator->column_count;
    }
    const ce_aggregation aggregation = {t->setup.key_count, CALLS,
                                        columns_from(t, input->schema, 0, t->setup.key_count), calls};
    ce_op *op;
    CHECK_OK(ce_aggregate_new(input, aggregation, may_flush, &op, err), err);
    return op;
}

/* The rows of one group, in their order in the input, and its expected output. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    ce_schema schema;
    ce_vector columns[MOST_OUTPUTS];
    ce_int128 values[MOST_OUTPUTS + CE_SLACK_BYTES / 16];
    size_t column_count;
} group;

static void put(group *g, ce_int128 value, bool valid) {
    const size_t c = g->column_count++;
    const ce_type *type = &g->schema.types[c];
    g->values[c] = value;
    g->columns[c] = valid ? ce_flat(type, ce_type_width(type), &g->values[c], NULL) : ce_nulls(type);
}

/* SIZE_MAX is no row. */
static void put_row(group *g, const ce_vector *column, size_t row) {
    const bool valid = row != SIZE_MAX && ce_vector_valid(column, row);
    put(g, valid ? ce_integer_at(column->values, column->width, row) : 0, valid);
}

static bool reaches(const trial *t, size_t call, size_t row) {
    const ce_vector *condition = &ce_table_view(t->table)->columns[CONDITION];
    return !t->filtered[call] || (ce_vector_valid(condition, row) && ((const uint8_t *)condition->values)[row]);
}

static void expect_pick(const trial *t, ce_pick pick, group *g) {
    const ce_vector *values = &ce_table_view(t->table)->columns[VALUE];
    const bool by_value = pick <= CE_PICK_MAX;
    size_t picked = SIZE_MAX;
    for (const uint32_t *row = g->rows; row < g->rows + g->count; row++) {
        if (!reaches(t, pick, *row) || ((by_value || t->ignore_nulls) && !ce_vector_valid(values, *row))) continue;
        const int order = by_value && picked != SIZE_MAX ? test_order_values(values, *row, values, picked) : 0;
        if (picked == SIZE_MAX || pick == CE_PICK_LAST || (pick == CE_PICK_MIN ? order < 0 : order > 0)) picked = *row;
    }
    put_row(g, values, picked);
    if (!by_value) put(g, picked != SIZE_MAX, true);
}

static void expect_count_and_sum(const trial *t, group *g) {
    const ce_vector *columns = ce_table_view(t->table)->columns;
    const bool is_long = t->sum.type.kind == CE_LONG;
    ce_int128 count = 0, total = 0;
    bool empty = true, overflowed = false;
    for (const uint32_t *row = g->rows; row < g->rows + g->count; row++) {
        count += reaches(t, COUNT, *row) && ce_vector_valid(&columns[VALUE], *row);
        if (!reaches(t, SUM, *row) || !ce_vector_valid(&columns[NUMBER], *row)) continue;
        empty = false;
        overflowed |=
            __builtin_add_overflow(total, ce_integer_at(columns[NUMBER].values, columns[NUMBER].width, *row), &total);
        overflowed |= is_long ? total != (int64_t)total : ce_magnitude(total) >= ce_power_of_ten(t->sum.type.precision);
    }
    put(g, count, true);
    put(g, total, !overflowed || t->sum.overflow == CE_OVERFLOW_WRAP);
    put(g, empty ? 1 : 0, true);
}

static int compare_keys(const void *context, size_t a, size_t b) {
    const trial *t = context;
    const ce_vector *keys = ce_table_view(t->table)->columns;
    int order = 0;
    for (size_t k = 0; !order && k < t->setup.key_count; k++) order = test_compare_values(&keys[k], a, &keys[k], b);
    return order;
}

static ce_table *expected_groups(trial *t, ce_schema schema) {
    const size_t rows = t->setup.rows;
    const uint32_t *order = test_stable_order(&t->task, rows, compare_keys, t);
    ce_table *expected;
    CHECK_OK(ce_table_open(t->task.data, schema, &expected, &t->task.err), &t->task.err);
    for (size_t start = 0; start < rows || (t->setup.key_count == 0 && ce_table_view(expected)->rows == 0);) {
        group g = {.rows = order + start, .schema = schema};
        while (start + g.count < rows && compare_keys(t, g.rows[0], g.rows[g.count]) == 0) g.count++;
        for (size_t k = 0; k < t->setup.key_count; k++) put_row(&g, &ce_table_view(t->table)->columns[k], g.rows[0]);
        for (ce_pick pick = CE_PICK_MIN; pick <= CE_PICK_LAST; pick++) expect_pick(t, pick, &g);
        expect_count_and_sum(t, &g);
        CHECK_OK(ce_table_append(expected, &(ce_batch){1, NULL, g.column_count, g.columns}, &t->task.err),
                 &t->task.err);
        start += g.count;
    }
    return expected;
}

/* Returns the first step's metrics. */
static ce_metrics check(setup setup, uint64_t seed) {
    trial t;
    open_trial(&t, setup, seed);
    ce_op *first = aggregate(&t, test_source(&t.task, t.table, seed), false, setup.two_steps);
    ce_op *last = setup.two_steps ? aggregate(&t, first, true, false) : first;
    const ce_table *actual = setup.squeezed ? test_collect_squeezed(&t.task, last, seed) : test_collect(&t.task, last);
    test_assert_same_rows(actual, expected_groups(&t, last->schema), false);
    assert_in_range(ce_pool_bytes(first->pool) + ce_pool_bytes(last->pool), 0, 16 * CE_KIB);
    ce_metrics metrics = first->metrics;
    metrics.peak_bytes = (int64_t)ce_pool_peak_bytes(first->pool);
    test_task_close(&t.task);
    return metrics;
}

static void aggregates_every_type(void **state) {
    (void)state;
    static const size_t rows[] = {0, 1, 100, 9000, 9000}, distinct[] = {1, 5, 200, 3000, 0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        const setup small = {rows[seed % 5], seed / 5 % 4, distinct[seed / 20 % 5], PLENTY, .two_steps = seed % 3 == 0};
        assert_int_equal(check(small, seed).spilled_bytes, 0);
    }
}

static void sums_overflow_on_the_row_that_does_not_fit(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        const setup extreme = {seed % 2 ? 300 : 5000,     seed % 3, 1 + seed % 40, PLENTY, true,
                               .two_steps = seed % 5 == 0};
        assert_int_equal(check(extreme, seed).spilled_bytes, 0);
    }
}

static void spills_in_little_memory(void **state) {
    (void)state;
    for (uint64_t seed = 7; seed < 14; seed++) {
        const ce_metrics metrics =
            check((setup){80000, 1 + seed % 3, 60000, seed % 2 ? 0 : 3 * CE_MIB, .squeezed = seed % 3 == 0}, seed);
        assert_true(metrics.spilled_bytes > 0);
        assert_in_range(metrics.peak_bytes, 0, 7 * CE_MIB);
    }
}

static void gives_memory_back_while_emitting(void **state) {
    (void)state;
    for (uint64_t seed = 8; seed < 11; seed++) {
        assert_true(check((setup){60000, 2, 60000, PLENTY, .squeezed = true}, seed).spilled_bytes > 0);
    }
}

static void a_partial_step_flushes_in_little_memory(void **state) {
    (void)state;
    for (uint64_t seed = 7; seed < 12; seed++) {
        const ce_metrics metrics = check((setup){100000, 1, 50000, seed % 2 ? 0 : 6 * CE_MIB, .two_steps = true}, seed);
        assert_true(metrics.rows > 50000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aggregates_every_type),
        cmocka_unit_test(sums_overflow_on_the_row_that_does_not_fit),
        cmocka_unit_test(spills_in_little_memory),
        cmocka_unit_test(gives_memory_back_while_emitting),
        cmocka_unit_test(a_partial_step_flushes_in_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

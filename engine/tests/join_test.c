#include <stdlib.h>

#include "functions/scalars.h"
#include "ops/join.h"
#include "tests/support/support.h"
#include "vector/unsafe_row.h"

/* Each side is its keys, then a number that the condition compares, then a string. */
enum { MOST_KEYS = 3, MOST_COLUMNS = MOST_KEYS + 2, JOIN_TYPES = CE_JOIN_EXISTENCE + 1 };

typedef struct {
    ce_join_type type;
    bool build_left, with_condition, broadcast;
    size_t key_count, limit_bytes;
    size_t rows[2];
    ce_type types[MOST_COLUMNS];
    test_shape shapes[2][MOST_COLUMNS];
} scenario;

typedef struct {
    const ce_batch *rows;
    size_t key_count;
} keyed;

static int compare_keys(const ce_batch *a, size_t a_row, const ce_batch *b, size_t b_row, size_t key_count) {
    int order = 0;
    for (size_t k = 0; !order && k < key_count; k++)
        order = test_compare_values(&a->columns[k], a_row, &b->columns[k], b_row);
    return order;
}

static int by_key(const void *a, const void *b, void *context) {
    const keyed *side = context;
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    const int order = compare_keys(side->rows, left, side->rows, right, side->key_count);
    return order ? order : (left > right) - (left < right);
}

static bool has_null(const ce_batch *rows, size_t row, size_t first, size_t count) {
    bool found = false;
    for (size_t c = first; c < first + count; c++) found |= !ce_vector_valid(&rows->columns[c], row);
    return found;
}

/* Appends a row of the result. A missing side is SIZE_MAX. */
static void expect_row(test_task *task, ce_table *expected, const ce_batch *sides[2], const size_t rows[2],
                       uint8_t flag, ce_arena *arena) {
    ce_vector columns[2 * MOST_COLUMNS];
    const size_t width = sides[0]->column_count, count = ce_table_view(expected)->column_count;
    ce_arena_reset(arena);
    for (size_t c = 0; c < 2 * width; c++) {
        const ce_vector *column = &sides[c / width]->columns[c % width];
        columns[c] = ce_nulls(column->type);
        if (rows[c / width] == SIZE_MAX) continue;
        CHECK_OK(ce_vector_slice(column, rows[c / width], 1, arena, &columns[c], &task->err), &task->err);
    }
    if (count == width + 1) columns[width] = ce_flat(ce_type_of(CE_BOOLEAN), 1, &flag, NULL);
    CHECK_OK(ce_table_append(expected, &(ce_batch){1, NULL, count, columns}, &task->err), &task->err);
}

static bool keeps_left_row(const scenario *test, bool matched, bool unknown) {
    switch (test->type) {
    case CE_JOIN_INNER:
    case CE_JOIN_RIGHT_OUTER: return false;
    case CE_JOIN_LEFT_SEMI: return matched;
    case CE_JOIN_NULL_AWARE_ANTI: return !matched && !unknown;
    case CE_JOIN_EXISTENCE: return true;
    default: return !matched;
    }
}

/* Looks each left row up among the sorted right rows. */
static ce_table *reference(test_task *task, const scenario *test, const ce_batch *sides[2], ce_schema schema) {
    const ce_batch *left = sides[0], *right = sides[1];
    const size_t keys = test->key_count;
    ce_arena arena = {.pool = task->data};
    ce_table *expected;
    CHECK_OK(ce_table_open(task->data, schema, &expected, &task->err), &task->err);
    uint32_t *order = ce_pool_alloc(task->data, right->rows * sizeof *order, &task->err);
    bool *right_matched = ce_pool_zalloc(task->data, right->rows, &task->err);
    for (uint32_t r = 0; r < right->rows; r++) order[r] = r;
    qsort_r(order, right->rows, sizeof *order, by_key, &(keyed){right, keys});
    for (size_t l = 0; l < left->rows; l++) {
        size_t at = 0;
        for (size_t step = ce_next_power_of_two(right->rows); step > 0; step /= 2) {
            if (at + step <= right->rows && compare_keys(right, order[at + step - 1], left, l, keys) < 0) at += step;
        }
        bool matched = false;
        for (; !has_null(left, l, 0, keys) && at < right->rows && !compare_keys(right, order[at], left, l, keys);
             at++) {
            const size_t r = order[at];
            if (test->with_condition && (has_null(left, l, keys, 1) || has_null(right, r, keys, 1) ||
                                         test_compare_values(&left->columns[keys], l, &right->columns[keys], r) >= 0)) {
                continue;
            }
            matched = right_matched[r] = true;
            if (test->type <= CE_JOIN_FULL_OUTER) expect_row(task, expected, sides, (size_t[]){l, r}, 0, &arena);
        }
        const bool unknown = right->rows > 0 && (has_null(left, l, 0, 1) || has_null(right, order[0], 0, 1));
        if (keeps_left_row(test, matched, unknown))
            expect_row(task, expected, sides, (size_t[]){l, SIZE_MAX}, matched, &arena);
    }
    const bool keeps_right = test->type == CE_JOIN_RIGHT_OUTER || test->type == CE_JOIN_FULL_OUTER;
    for (size_t r = 0; keeps_right && r < right->rows; r++) {
        if (!right_matched[r]) expect_row(task, expected, sides, (size_t[]){SIZE_MAX, r}, 0, &arena);
    }
    return expected;
}

static ce_expr *less_than(test_task *task, size_t left_column, size_t right_column) {
    ce_error *err = &task->err;
    ce_expr **args = ce_pool_alloc(task->data, 2 * sizeof(ce_expr *), err), *call;
    CHECK_OK(ce_bind_column(task->data, left_column, ce_type_of(CE_INT), &args[0], err), err);
    CHECK_OK(ce_bind_column(task->data, right_column, ce_type_of(CE_INT), &args[1], err), err);
    const ce_call_site site = {.type = ce_type_of(CE_BOOLEAN), .args = args, .arg_count = 2};
    const ce_function *function;
    CHECK_OK(ce_find_function("less", &site, &function, err), err);
    CHECK_OK(ce_bind_call(task->data, function, &site, &call, err), err);
    return call;
}

/* Returns the bytes that the join spilled. */
static int64_t check(scenario *test, uint64_t *seed) {
    static const size_t keys[] = {0, 1, 2};
    test_task task;
    test_task_open(&task, test->limit_bytes);
    const size_t width = test->key_count + 2;
    test->types[width - 2] = *ce_type_of(CE_INT);
    test->types[width - 1] = *ce_type_of(CE_STRING);
    const ce_batch *sides[2];
    ce_join_input inputs[2];
    for (size_t side = 0; side < 2; side++) {
        const ce_table *table =
            test_random_table(&task, (ce_schema){width, test->types}, test->shapes[side], test->rows[side], seed);
        sides[side] = ce_table_view(table);
        inputs[side] = (ce_join_input){test_source(&task, table, test_random(seed)), width, keys};
    }
    if (test->type == CE_JOIN_NULL_AWARE_ANTI) test->build_left = test->with_condition = false;
    ce_shared_join_table shared = {.lock = PTHREAD_MUTEX_INITIALIZER};
    const ce_join_spec spec = {
        .type = test->type,
        .left = inputs[0],
        .right = inputs[1],
        .key_count = test->key_count,
        .condition = test->with_condition ? less_than(&task, width - 2, 2 * width - 2) : NULL,
        .build_left = test->build_left,
        .shared = test->broadcast ? &shared : NULL,
    };
    ce_op *join;
    CHECK_OK(ce_join_open(&spec, &join, &task.err), &task.err);
    const ce_table *actual = test_collect(&task, join);
    const int64_t spilled_bytes = join->metrics.spilled_bytes;
    const bool in_left_order = !test->build_left && spilled_bytes == 0 && test->type != CE_JOIN_RIGHT_OUTER &&
                               test->type != CE_JOIN_FULL_OUTER;
    test_assert_same_rows(actual, reference(&task, test, sides, join->schema), in_left_order);
    if (spilled_bytes > 0) assert_true(ce_pool_peak_bytes(join->pool) < 10 * CE_MIB);
    ce_pool_destroy(shared.pool);
    test_task_close(&task);
    return spilled_bytes;
}

static void joins_agree_with_a_naive_one(void **state) {
    (void)state;
    static const size_t row_counts[] = {0, 3, 120, 400, 5000};
    static const size_t spreads[] = {0, 2, 60, 5000, (size_t)1 << 40};
    for (uint64_t round = 0, seed = 1; round < 480; round++) {
        scenario test = {.type = round % JOIN_TYPES, .limit_bytes = SIZE_MAX, .key_count = 1};
        test.build_left = test_below(&seed, 2);
        test.with_condition = test_below(&seed, 2);
        test.broadcast = test_below(&seed, 2);
        if (test.type != CE_JOIN_NULL_AWARE_ANTI && test_below(&seed, 2))
            test.key_count += test_below(&seed, MOST_KEYS);
        const size_t large_side = test_below(&seed, 2);
        test.rows[large_side] = row_counts[test_below(&seed, CE_COUNT(row_counts))];
        test.rows[!large_side] =
            row_counts[test_below(&seed, test.rows[large_side] > 400 ? 2 : 4)] + test_below(&seed, 2) * 20;
        for (size_t c = 0; c < test.key_count + 2; c++) {
            test.types[c] = test_all_types().types[test_below(&seed, test_all_types().count)];
            const size_t distinct = spreads[test_below(&seed, CE_COUNT(spreads))];
            for (size_t side = 0; side < 2; side++)
                test.shapes[side][c] = (test_shape){distinct, test_below(&seed, 2) * 10, 0};
        }
        assert_int_equal(check(&test, &seed), 0);
    }
}

/* Whether the table goes without the build side's string. */
static bool holds_only_keys(const scenario *test) { return test->type > CE_JOIN_FULL_OUTER && !test->build_left; }

static void joins_spill_and_still_agree(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 2 * (uint64_t)JOIN_TYPES; round++) {
        scenario test = {.type = round / 2,
                         .build_left = round % 2,
                         .with_condition = round % 3 == 0,
                         .key_count = 1,
                         .limit_bytes = 3 * CE_MIB,
                         .rows = {25000, 25000}};
        if (test.type == CE_JOIN_NULL_AWARE_ANTI) continue;
        test.types[0] = *ce_type_of(round % 4 < 2 && !holds_only_keys(&test) ? CE_LONG : CE_BINARY);
        for (size_t side = 0; side < 2; side++) {
            test.shapes[side][0] = (test_shape){.distinct = 30000, .null_percent = 3, .longest_string = 300};
            test.shapes[side][2] = (test_shape){.longest_string = 300};
        }
        assert_true(check(&test, &seed) > 0);
    }
}

static void one_giant_key_is_joined_a_tableful_at_a_time(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 3; round < 2 * (uint64_t)JOIN_TYPES; round++) {
        scenario test = {.type = round / 2,
                         .build_left = round % 2,
                         .with_condition = round % 3 != 0,
                         .key_count = 1,
                         .limit_bytes = 3 * CE_MIB,
                         .types = {*ce_type_of(CE_LONG)}};
        if (test.type == CE_JOIN_NULL_AWARE_ANTI) continue;
        const size_t build = !test.build_left;
        const bool keys_only = holds_only_keys(&test);
        test.rows[build] = keys_only ? 400000 : 8000;
        test.rows[!build] = 5;
        test.shapes[build][0] = (test_shape){.distinct = 1, .null_percent = 2};
        test.shapes[build][2] = (test_shape){.longest_string = keys_only ? 1 : 2000};
        test.shapes[!build][0] = (test_shape){.distinct = 2};
        assert_true(check(&test, &seed) > 0);
    }
}

static void append_rows(test_task *task, ce_table *table, int32_t key, uint32_t string_bytes, size_t rows) {
    const ce_string string = ce_string_of(ce_pool_zalloc(task->data, string_bytes, &task->err), string_bytes);
    ce_vector columns[] = {ce_flat(ce_type_of(CE_INT), sizeof key, &key, NULL),
                           ce_flat(ce_type_of(CE_STRING), sizeof string, &string, NULL)};
    columns[0].encoding = columns[1].encoding = CE_CONSTANT;
    CHECK_OK(ce_table_append(table, &(ce_batch){rows, NULL, 2, columns}, &task->err), &task->err);
}

static void one_wide_row_with_many_matches_makes_no_huge_batch(void **state) {
    (void)state;
    enum { ROWS = 20000 };
    static const size_t key[] = {0};
    const ce_type types[] = {*ce_type_of(CE_INT), *ce_type_of(CE_STRING)};
    for (int build_left = 0; build_left < 2; build_left++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_table *left, *right;
        CHECK_OK(ce_table_open(task.data, (ce_schema){2, types}, &left, &task.err), &task.err);
        CHECK_OK(ce_table_open(task.data, (ce_schema){2, types}, &right, &task.err), &task.err);
        append_rows(&task, left, 0, 1, ROWS);
        append_rows(&task, left, 1, CE_MIB, 1);
        append_rows(&task, left, 0, 1, ROWS);
        append_rows(&task, right, 1, 1, ROWS);
        const ce_join_spec spec = {.type = CE_JOIN_INNER,
                                   .left = {test_source(&task, left, 1), 2, key},
                                   .right = {test_source(&task, right, 2), 2, key},
                                   .key_count = 1,
                                   .build_left = build_left};
        ce_op *join;
        CHECK_OK(ce_join_open(&spec, &join, &task.err), &task.err);
        for (const ce_batch *batch; CHECK_OK(ce_op_next_dense(join, &batch, &task.err), &task.err), batch;) {
            assert_true(ce_unsafe_rows_bytes(batch) < 20 * CE_MIB);
        }
        assert_int_equal(join->metrics.rows, ROWS);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_agree_with_a_naive_one),
        cmocka_unit_test(joins_spill_and_still_agree),
        cmocka_unit_test(one_giant_key_is_joined_a_tableful_at_a_time),
        cmocka_unit_test(one_wide_row_with_many_matches_makes_no_huge_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

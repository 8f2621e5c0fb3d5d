#include "store/key_index.h"
#include "tests/support/support.h"

enum { ROWS = 12000, MOST_KEYS = 3 };

static void assert_key_of_group(const ce_key_index *index, uint32_t group, const ce_batch *keys, size_t row) {
    const ce_batch *stored = ce_table_view(ce_key_index_keys(index));
    assert_true(group < stored->rows);
    for (size_t k = 0; k < keys->column_count; k++) {
        assert_int_equal(test_compare_values(&stored->columns[k], group, &keys->columns[k], row), 0);
    }
}

/* Every row's group has its key, and every stored key finds its own group: so equal keys, and only they, share one. */
static void check_index(test_task *task, const ce_table *table, ce_schema schema, uint64_t seed) {
    ce_error *err = &task->err;
    ce_arena arena = {.pool = task->data};
    ce_key_index *index;
    CHECK_OK(ce_key_index_open(task->pipeline.pool, schema, 0, &index, err), err);
    ce_op *source = test_source(task, table, seed);
    uint32_t found[CE_BATCH_ROWS], groups[CE_BATCH_ROWS];
    for (const ce_batch *batch = NULL;; ce_arena_reset(&arena)) {
        CHECK_OK(ce_op_next_dense(source, &batch, err), err);
        if (!batch) break;
        const size_t known = ce_key_index_groups(index);
        CHECK_OK(ce_key_index_find(index, batch, &arena, found, err), err);
        CHECK_OK(ce_key_index_insert(index, batch, groups, err), err);
        for (size_t i = 0; i < batch->rows; i++) {
            assert_key_of_group(index, groups[i], batch, i);
            assert_int_equal(found[i], groups[i] < known ? groups[i] : CE_NO_GROUP);
        }
    }
    const ce_batch *stored = ce_table_view(ce_key_index_keys(index));
    uint32_t *own = ce_arena_alloc(&arena, stored->rows * sizeof *own, err);
    CHECK_OK(ce_key_index_find(index, stored, &arena, own, err), err);
    for (size_t group = 0; group < stored->rows; group++) assert_int_equal(own[group], group);
}

static void groups_survive_every_change_of_mode(void **state) {
    (void)state;
    static const size_t spreads[] = {1, 5, 200, 9000, 3000000, (size_t)1 << 45, 0};
    for (uint64_t round = 0, seed = 1; round < 150; round++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        ce_type types[MOST_KEYS];
        test_shape shapes[MOST_KEYS];
        const ce_schema schema = {round % (MOST_KEYS + 1), types};
        for (size_t k = 0; k < schema.count; k++)
            types[k] = test_all_types().types[test_below(&seed, test_all_types().count)];
        ce_table *table;
        CHECK_OK(ce_table_open(task.data, schema, &table, &task.err), &task.err);
        for (size_t part = 0; part < 3; part++) { /* Later parts tend to outgrow the ranges of earlier ones. */
            for (size_t k = 0; k < schema.count; k++) {
                shapes[k] = (test_shape){spreads[test_below(&seed, 3 + 2 * part)], test_below(&seed, 2) * 5, 0};
            }
            const ce_table *rows = test_random_table(&task, schema, shapes, ROWS / 3, &seed);
            CHECK_OK(ce_table_append(table, ce_table_view(rows), &task.err), &task.err);
        }
        check_index(&task, table, schema, round);
        test_task_close(&task);
    }
}

/* Enough keys for some to share a 32-bit tag, in the packed mode and the general one; and runs of equal keys. */
static void large_and_clustered_inputs_keep_their_groups(void **state) {
    (void)state;
    enum { MANY_ROWS = 300000 };
    static int64_t values[MANY_ROWS + CE_SLACK_BYTES];
    static const struct {
        unsigned bits, run_rows;
    } inputs[] = {{64, 1}, {50, 1}, {28, 1}, {50, 3}, {28, 3}, {16, 3}};
    for (size_t n = 0; n < CE_COUNT(inputs); n++) {
        test_task task;
        test_task_open(&task, SIZE_MAX);
        for (size_t i = 0; i < MANY_ROWS; i++) {
            uint64_t seed = i / inputs[n].run_rows % (MANY_ROWS * 3 / 4);
            values[i] = (int64_t)(test_random(&seed) >> (64 - inputs[n].bits));
        }
        const ce_vector column = ce_flat(ce_type_of(CE_LONG), sizeof *values, values, NULL);
        const ce_schema schema = {1, column.type};
        ce_table *table;
        CHECK_OK(ce_table_open(task.data, schema, &table, &task.err), &task.err);
        CHECK_OK(ce_table_append(table, &(ce_batch){MANY_ROWS, NULL, 1, &column}, &task.err), &task.err);
        check_index(&task, table, schema, n);
        test_task_close(&task);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(groups_survive_every_change_of_mode),
                                       cmocka_unit_test(large_and_clustered_inputs_keep_their_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <stdlib.h>

#include "tests/support/support.h"

ce_schema test_all_types(void) {
    static const ce_type types[] = {
        {.kind = CE_BOOLEAN},
        {.kind = CE_BYTE},
        {.kind = CE_SHORT},
        {.kind = CE_INT},
        {.kind = CE_LONG},
        {.kind = CE_DATE},
        {.kind = CE_TIMESTAMP},
        {.kind = CE_FLOAT},
        {.kind = CE_DOUBLE},
        {.kind = CE_STRING},
        {.kind = CE_BINARY},
        {.kind = CE_DECIMAL, .precision = 7, .scale = 2},
        {.kind = CE_DECIMAL, .precision = 18, .scale = 4},
        {.kind = CE_DECIMAL, .precision = 38, .scale = 6},
    };
    return (ce_schema){CE_COUNT(types), types};
}

static ce_int128 random_number(const ce_type *type, test_shape shape, uint64_t choice) {
    if (type->kind == CE_BOOLEAN) return choice % 2;
    ce_int128 value = (ce_int128)choice - (ce_int128)(shape.distinct / 3);
    if (shape.distinct == 0) {
        value = (ce_int128)((ce_uint128)ce_hash64(choice) << 64 | ce_hash64(~choice)) >> (choice % 128);
        const ce_int128 largest = (ce_int128)(~(ce_uint128)0 >> (129 - 8 * ce_type_width(type)));
        if (choice % 101 < 2) value = choice % 101 ? largest : -largest - 1;
    }
    if (type->kind != CE_DECIMAL) return value;
    ce_int128 bound = 1;
    for (unsigned digit = 0; digit < type->precision; digit++) bound *= 10;
    return value % bound;
}

/* Strings share their first bytes, so that comparisons must look past the prefix. */
static ce_string random_string(test_shape shape, uint64_t choice, ce_arena *arena, ce_error *err) {
    uint64_t seed = choice * 1000003;
    const size_t size = test_below(&seed, (shape.longest_string ? shape.longest_string : 30) + 1);
    uint8_t *bytes = ce_arena_alloc(arena, size, err);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(i < size / 2 ? 'a' : test_random(&seed));
    return ce_string_of(bytes, (uint32_t)size);
}

static ce_vector random_column(const ce_type *type, test_shape shape, size_t rows, uint64_t *seed, ce_arena *arena,
                               ce_error *err) {
    const unsigned width = ce_type_width(type);
    void *values = ce_arena_alloc(arena, rows * width, err);
    uint64_t *validity = ce_arena_alloc(arena, ce_words(rows) * sizeof *validity, err);
    assert_true(values && validity);
    memset(validity, 0xFF, ce_words(rows) * sizeof *validity);
    for (size_t i = 0; i < rows; i++) {
        const uint64_t choice = shape.distinct ? test_below(seed, shape.distinct) : test_random(seed);
        if (ce_is_bytes(type)) {
            ((ce_string *)values)[i] = random_string(shape, choice, arena, err);
        } else {
            ce_integer_put(values, width, i, random_number(type, shape, choice));
        }
        if (test_below(seed, 100) < shape.null_percent) ce_bit_clear(validity, i);
    }
    return ce_flat(type, width, values, shape.null_percent ? validity : NULL);
}

ce_table *test_random_table(test_task *task, ce_schema schema, const test_shape *shapes, size_t rows, uint64_t *seed) {
    ce_arena arena = {.pool = task->data};
    ce_vector *columns = ce_arena_alloc(&arena, schema.count * sizeof *columns, &task->err);
    assert_non_null(columns);
    for (size_t c = 0; c < schema.count; c++)
        columns[c] = random_column(&schema.types[c], shapes[c], rows, seed, &arena, &task->err);
    ce_table *table;
    CHECK_OK(ce_table_open(task->data, schema, &table, &task->err), &task->err);
    CHECK_OK(ce_table_append(table, &(ce_batch){rows, NULL, schema.count, columns}, &task->err), &task->err);
    ce_arena_free(&arena);
    return table;
}

ce_table *test_collect(test_task *task, ce_op *op) {
    ce_table *table;
    ce_type *types = ce_pool_alloc(task->data, op->schema.count * sizeof *types, &task->err);
    assert_non_null(types);
    for (size_t c = 0; c < op->schema.count; c++) types[c] = op->schema.types[c];
    CHECK_OK(ce_table_open(task->data, (ce_schema){op->schema.count, types}, &table, &task->err), &task->err);
    for (;;) {
        const ce_batch *batch;
        CHECK_OK(ce_op_next_dense(op, &batch, &task->err), &task->err);
        if (!batch) return table;
        assert_in_range(batch->rows, 1, CE_BATCH_ROWS);
        CHECK_OK(ce_table_append(table, batch, &task->err), &task->err);
    }
}

int test_compare_values(const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row) {
    const bool a_valid = ce_vector_valid(a, a_row), b_valid = ce_vector_valid(b, b_row);
    if (!a_valid || !b_valid) return a_valid - b_valid;
    const size_t a_slot = ce_vector_slot(a, a_row), b_slot = ce_vector_slot(b, b_row);
    if (ce_is_bytes(a->type))
        return ce_string_compare((const ce_string *)a->values + a_slot, (const ce_string *)b->values + b_slot);
    const ce_int128 left = ce_integer_at(a->values, a->width, a_slot),
                    right = ce_integer_at(b->values, b->width, b_slot);
    return (left > right) - (left < right);
}

static int compare_rows(const ce_batch *a, size_t a_row, const ce_batch *b, size_t b_row) {
    int order = 0;
    for (size_t c = 0; !order && c < a->column_count; c++)
        order = test_compare_values(&a->columns[c], a_row, &b->columns[c], b_row);
    return order;
}

static int compare_positions(const void *a, const void *b, void *rows) {
    return compare_rows(rows, *(const size_t *)a, rows, *(const size_t *)b);
}

static size_t *positions(const ce_batch *rows, bool in_order) {
    size_t *order = malloc((rows->rows + 1) * sizeof *order);
    assert_non_null(order);
    for (size_t i = 0; i < rows->rows; i++) order[i] = i;
    if (!in_order) qsort_r(order, rows->rows, sizeof *order, compare_positions, (void *)rows);
    return order;
}

void test_assert_same_rows(const ce_table *actual, const ce_table *expected, bool in_order) {
    const ce_batch *a = ce_table_view(actual), *b = ce_table_view(expected);
    assert_int_equal(a->column_count, b->column_count);
    assert_int_equal(a->rows, b->rows);
    size_t *a_order = positions(a, in_order), *b_order = positions(b, in_order), equal_rows = 0;
    while (equal_rows < a->rows && compare_rows(a, a_order[equal_rows], b, b_order[equal_rows]) == 0) equal_rows++;
    free(a_order);
    free(b_order);
    assert_int_equal(equal_rows, a->rows);
}

ce_table *test_mixed_table(test_task *task, size_t rows, uint64_t *seed) {
    static const size_t distinct[] = {0, 1, 3, 300, 70000, 20000000, (size_t)1 << 36, (size_t)1 << 52};
    static const unsigned null_percents[] = {0, 0, 10, 100};
    const ce_schema schema = test_all_types();
    test_shape shapes[32] = {0};
    for (size_t c = 0; c < schema.count; c++) {
        shapes[c].distinct = distinct[test_below(seed, CE_COUNT(distinct))];
        shapes[c].null_percent = null_percents[test_below(seed, CE_COUNT(null_percents))];
    }
    return test_random_table(task, schema, shapes, rows, seed);
}

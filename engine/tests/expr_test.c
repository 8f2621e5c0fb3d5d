/* A batch, in any encodings and widths, must give what its rows give one at a time: the same values or first error. */
#include <math.h>

#include "tests/support/expressions.h"

static const ce_type types[] = {
    {.kind = CE_INT},    {.kind = CE_INT},    {CE_DECIMAL, 20, 2, 0, NULL}, {CE_DECIMAL, 20, 2, 0, NULL},
    {.kind = CE_STRING}, {.kind = CE_DOUBLE}, {.kind = CE_BOOLEAN}};
static const ce_schema schema = {CE_COUNT(types), types};

#define A COLUMN(0)
#define B COLUMN(1)
#define PRICE COLUMN(2)
#define RATE COLUMN(3)
#define TEXT COLUMN(4)
#define REAL COLUMN(5)
#define FLAG COLUMN(6)
#define INT(value) LITERAL(#value, "integer")
#define STRING(value) LITERAL("'" value "'", "string")
#define MONEY "decimal(20,2)"
#define SUM CALL2("add", "integer", A, B)
#define REST CALL2("remainder", "integer", A, B)
#define NONZERO(x) CALL("not", "boolean", CALL2("equal", "boolean", x, INT(0)))
#define POSITIVE(x) CALL2("greater", "boolean", x, INT(0))

static const char *const expressions[] = {
    SUM,
    CALL2("multiply", "integer", SUM, REST),
    CALL2("remainder", "integer", INT(7), A),
    CALL2("add", "integer", A, CALL2("remainder", "integer", INT(1), INT(0))),
    CALL3("case", "integer", NONZERO(B), REST, A),
    CALL3("case", "integer", NONZERO(A), CALL2("pmod", "integer", INT(100), A), INT(-1)),
    CALL3("case", "integer", FLAG, SUM, CALL("negate", "integer", SUM)),
    CALL2("case", "string", FLAG, TEXT),
    CALL3("coalesce", "integer", A, CALL("abs", "integer", B), CALL2("remainder", "integer", INT(1), INT(0))),
    CALL2("coalesce", "integer", CALL2("add", "integer", A, INT(1)), INT(0)),
    CALL3("and", "boolean", CALL("is_not_null", "boolean", B), NONZERO(B), POSITIVE(REST)),
    CALL3("and", "boolean", CALL2("null_safe_equal", "boolean", A, INT(1)),
          CALL("not", "boolean", CALL("is_null", "boolean", TEXT)), POSITIVE(REST)),
    CALL3("and", "boolean", POSITIVE(A), CALL2("contains", "boolean", TEXT, STRING("long")), FLAG),
    CALL3("or", "boolean", FLAG, CALL("is_nan", "boolean", REAL), POSITIVE(SUM)),
    CALL2("less_equal", "boolean", PRICE, RATE),
    CALL2("less", "boolean", PRICE, LITERAL("'99999999999.00'", MONEY)),
    CALL2("greater_equal", "boolean", REAL, CALL("cast", "double", PRICE)),
    CALL3("least", MONEY, PRICE, RATE, LITERAL("'1.50'", MONEY)),
    CALL2("greatest", "string", TEXT, STRING("b")),
    CALL2("multiply", "decimal(38,4)", PRICE, CALL2("subtract", "decimal(21,2)", LITERAL("'1'", "decimal(1,0)"), RATE)),
    CALL2("divide", "decimal(38,16)", PRICE, RATE),
    CALL("cast", "decimal(9,3)", PRICE),
    CALL("check_sum", MONEY, PRICE),
    CALL("cast", "short", A),
    CALL("cast", "integer", REAL),
    CALL3("concat", "string", TEXT, CALL("cast", "string", PRICE), CALL("cast", "string", A)),
    CALL3("substring", "string", TEXT, INT(2), INT(14)),
    CALL3("substring", "string", TEXT, A, B),
    CALL3("in", "boolean", A, INT(1), LITERAL("null", "integer")),
    CALL3("in", "boolean", A, INT(1) "," INT(2) "," INT(3) "," INT(4) "," INT(5),
          INT(6) "," INT(7) "," INT(8) "," INT(-1)),
    CALL3("like", "boolean", TEXT, STRING("%l_ng%"), STRING("!")),
};

/* Calm batches hold few values that fault, so that plenty of them succeed. */
static ce_int128 draw_value(expr_fixture *fixture, const ce_type *type, unsigned width, bool calm) {
    static const int32_t integers[] = {1, -1, 2, 7, 100, -3, 0, INT32_MAX, INT32_MIN};
    static const double reals[] = {0.0, -0.0, 1.5, -7, 1e10, NAN, INFINITY};
    static const char strings[][32 + CE_SLACK_BYTES] = {
        "", "a", "b", "long", "twelve bytes", "a long string, beyond a view", "\xc3\xa9\xff"};
    const uint64_t draw = test_random(&fixture->seed);
    if (type->kind == CE_BOOLEAN) return draw % 2;
    if (type->kind == CE_DOUBLE) return (int64_t)ce_load64(&reals[draw % (calm ? 4 : CE_COUNT(reals))]);
    if (type->kind == CE_STRING) {
        const char *text = strings[draw % CE_COUNT(strings)];
        const ce_string view = ce_string_of((const uint8_t *)text, (uint32_t)strlen(text));
        return (ce_int128)((ce_uint128)view.words[1] << 64 | view.words[0]);
    }
    if (type->kind == CE_DECIMAL && !calm && width > 4)
        return (ce_int128)(int64_t)draw * (width / 8) / (draw % 1000 + 1);
    return integers[draw % (calm ? 6 : CE_COUNT(integers))];
}

static ce_vector draw_vector(expr_fixture *fixture, const ce_type *type, size_t rows, bool calm) {
    const unsigned width = type->kind == CE_DECIMAL ? 4U << test_random(&fixture->seed) % 3 : ce_type_width(type);
    void *values = expr_scratch(fixture, rows * width);
    uint32_t *codes = expr_scratch(fixture, rows * sizeof *codes);
    uint64_t *validity = expr_scratch(fixture, ce_words(rows) * sizeof *validity);
    ce_vector vector = ce_flat(type, width, values, test_random(&fixture->seed) % 2 ? validity : NULL);
    vector.encoding = (ce_encoding)(test_random(&fixture->seed) % 3);
    vector.entry_count = (uint32_t)(1 + test_random(&fixture->seed) % CE_MIN(rows, 40));
    vector.dictionary_id = ce_new_dictionary_id();
    vector.codes = codes;
    const size_t used_entries = 1 + test_random(&fixture->seed) % vector.entry_count;
    for (size_t i = 0; i < rows; i++) {
        const bool unused = vector.encoding == CE_DICTIONARY && i >= used_entries;
        ce_integer_put(values, width, i, draw_value(fixture, type, width, calm && !unused));
        codes[i] = (uint32_t)(test_random(&fixture->seed) % used_entries);
        if (test_random(&fixture->seed) % 4) ce_bit_set(validity, i);
    }
    return vector;
}

static ce_batch draw_batch(expr_fixture *fixture) {
    const size_t rows = 1 + test_random(&fixture->seed) % 200;
    const bool calm = test_random(&fixture->seed) % 2;
    ce_vector *columns = expr_scratch(fixture, schema.count * sizeof *columns);
    for (size_t c = 0; c < schema.count; c++) columns[c] = draw_vector(fixture, &types[c], rows, calm);
    if (test_random(&fixture->seed) % 2) return (ce_batch){rows, NULL, schema.count, columns};
    uint16_t *selection = expr_scratch(fixture, rows * sizeof *selection);
    size_t count = 0;
    for (size_t i = 0; i < rows; i += 1 + test_random(&fixture->seed) % 3) selection[count++] = (uint16_t)i;
    return (ce_batch){count, selection, schema.count, columns};
}

static size_t position(const ce_batch *batch, size_t row) { return batch->selection ? batch->selection[row] : row; }

/* The condition that one row, as flat vectors of full width, fails with; NULL if it does not. */
static const char *eval_row(expr_fixture *fixture, ce_expr *expr, const ce_batch *batch, size_t row, ce_vector *out) {
    ce_vector columns[CE_COUNT(types)];
    for (size_t c = 0; c < schema.count; c++) {
        ce_vector *column = &columns[c];
        CHECK_OK(ce_vector_slice(&batch->columns[c], position(batch, row), 1, &fixture->arena, column, &fixture->err),
                 &fixture->err);
        CHECK_OK(ce_vector_resize(column, 1, ce_type_width(&types[c]), &fixture->arena, column, &fixture->err),
                 &fixture->err);
    }
    const ce_batch single = {1, NULL, schema.count, columns};
    return ce_expr_eval(expr, &single, &fixture->arena, out, &fixture->err) == CE_OK ? NULL : fixture->err.condition;
}

static void assert_same_value(const ce_vector *actual, size_t row, const ce_vector *expected) {
    assert_int_equal(ce_vector_valid(actual, row), ce_vector_valid(expected, 0));
    if (!ce_vector_valid(expected, 0)) return;
    const size_t slot = ce_vector_slot(actual, row);
    if (ce_is_bytes(actual->type)) {
        assert_true(ce_string_equal((const ce_string *)actual->values + slot, expected->values));
        return;
    }
    const ce_int128 value = ce_integer_at(actual->values, actual->width, slot);
    assert_true(value == ce_integer_at(expected->values, expected->width, 0));
    if (actual->magnitude_bits) assert_true((value < 0 ? ~value : value) >> actual->magnitude_bits == 0);
}

/* Returns whether the batch succeeded. */
static bool check_list(expr_fixture *fixture, ce_expr *const *exprs, size_t count, const ce_batch *batch) {
    ce_batch results;
    const bool succeeded = ce_exprs_eval(exprs, count, batch, &fixture->arena, &results, &fixture->err) == CE_OK;
    const char *raised = succeeded ? "nothing" : fixture->err.condition;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = 0; i < count; i++) {
            ce_vector expected;
            const char *condition = eval_row(fixture, exprs[i], batch, row, &expected);
            if (condition) {
                assert_string_equal(raised, condition);
                return false;
            }
            if (succeeded) assert_same_value(&results.columns[i], row, &expected);
        }
    }
    assert_true(succeeded);
    return true;
}

static void batches_agree_with_single_rows(void **state) {
    expr_fixture *fixture = *state;
    ce_expr *exprs[CE_COUNT(expressions)];
    for (size_t i = 0; i < CE_COUNT(exprs); i++)
        assert_non_null(exprs[i] = expr_build(fixture, schema, "%s", expressions[i]));
    size_t successes[CE_COUNT(exprs)] = {0};
    for (size_t round = 0; round < 150; round++) {
        ce_arena_reset(&fixture->arena);
        const ce_batch batch = draw_batch(fixture);
        for (size_t i = 0; i < CE_COUNT(exprs); i++) {
            ce_expr *pair[] = {exprs[i], exprs[test_random(&fixture->seed) % CE_COUNT(exprs)]};
            successes[i] += check_list(fixture, pair, 1 + round % 2, &batch);
        }
    }
    for (size_t i = 0; i < CE_COUNT(exprs); i++) assert_true(successes[i] > 0);
}

static void check_filter(expr_fixture *fixture, ce_expr *predicate, const ce_batch *batch) {
    ce_batch kept = *batch;
    const bool succeeded = ce_expr_filter(predicate, &kept, &fixture->arena, &kept, &fixture->err) == CE_OK;
    size_t count = 0, row = 0;
    ce_vector expected;
    for (; row < batch->rows && !eval_row(fixture, predicate, batch, row, &expected); row++) {
        if (!ce_vector_valid(&expected, 0) || !*(const uint8_t *)expected.values) continue;
        assert_true(count < kept.rows);
        assert_int_equal(position(&kept, count++), position(batch, row));
    }
    assert_int_equal(kept.rows, count);
    assert_int_equal(succeeded, row == batch->rows);
}

static void filters_keep_the_true_rows_before_any_failure(void **state) {
    expr_fixture *fixture = *state;
    for (size_t i = 0; i < CE_COUNT(expressions); i++) {
        ce_expr *expr = expr_build(fixture, schema, "%s", expressions[i]);
        for (size_t round = 0; round < 100 && expr->type->kind == CE_BOOLEAN; round++) {
            ce_arena_reset(&fixture->arena);
            const ce_batch batch = draw_batch(fixture);
            check_filter(fixture, expr, &batch);
        }
    }
}

static void dictionary_results_outlive_their_batch(void **state) {
    expr_fixture *fixture = *state;
    ce_expr *expr = expr_build(fixture, schema, CALL3("substring", "string", TEXT, INT(3), INT(20)));
    const uint64_t id = ce_new_dictionary_id();
    ce_vector columns[CE_COUNT(types)], results[2];
    for (size_t i = 0; i < CE_COUNT(results); i++) {
        char *text = strcpy(expr_scratch(fixture, 32), "a string that a view points to");
        const ce_string entry = ce_string_of((const uint8_t *)text, (uint32_t)strlen(text));
        columns[4] = (ce_vector){
            &types[4],        CE_DICTIONARY,      sizeof entry, .values = &entry, .codes = (const uint32_t[]){0, 0},
            .entry_count = 1, .dictionary_id = id};
        const ce_batch batch = {2, NULL, schema.count, columns};
        CHECK_OK(ce_expr_eval(expr, &batch, &fixture->arena, &results[i], &fixture->err), &fixture->err);
        assert_memory_equal(ce_string_data(results[i].values), "string that a view p", 20);
        memset(text, 0, 32);
    }
    assert_int_equal(results[1].encoding, CE_DICTIONARY);
    assert_int_equal(results[0].dictionary_id, results[1].dictionary_id);
}

static void equal_subtrees_are_computed_once(void **state) {
    expr_fixture *fixture = *state;
    ce_expr *exprs[] = {expr_build(fixture, schema, SUM), expr_build(fixture, schema, SUM)};
    const ce_vector column = ce_flat(&types[0], 4, expr_scratch(fixture, 8), NULL);
    const ce_batch batch = {2, NULL, 2, (ce_vector[]){column, column}};
    ce_batch results;
    CHECK_OK(ce_exprs_eval(exprs, 2, &batch, &fixture->arena, &results, &fixture->err), &fixture->err);
    assert_ptr_equal(results.columns[0].values, results.columns[1].values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPR_TEST(batches_agree_with_single_rows),
        EXPR_TEST(filters_keep_the_true_rows_before_any_failure),
        EXPR_TEST(dictionary_results_outlive_their_batch),
        EXPR_TEST(equal_subtrees_are_computed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

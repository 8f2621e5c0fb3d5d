/* Literals arrive bit for bit, and a malformed expression is an error. */
#include "expr/digits.h"
#include "tests/support/expressions.h"

static const ce_type types[] = {{.kind = CE_INT}, {.kind = CE_STRING}};
static const ce_schema schema = {CE_COUNT(types), types};

static ce_int128 bits_of(expr_fixture *fixture, const char *json) {
    const ce_expr *expr = expr_build(fixture, schema, "%s", json);
    assert_non_null(expr);
    return ce_integer_at(expr->literal.values, expr->literal.width, 0);
}

static void literals_keep_every_bit(void **state) {
    expr_fixture *fixture = *state;
    assert_true(bits_of(fixture, LITERAL("-9223372036854775808", "long")) == INT64_MIN);
    assert_true(bits_of(fixture, LITERAL("{'hex': '8000000000000000'}", "double")) == INT64_MIN);
    assert_true(bits_of(fixture, LITERAL("{'hex': '7fc00123'}", "float")) == 0x7FC00123);
    assert_true(bits_of(fixture, LITERAL("'-0.99999999999999999999999999999999999999'", "decimal(38,38)")) ==
                1 - (ce_int128)ce_power_of_ten(38));
    const ce_string *bytes = expr_build(fixture, schema, LITERAL("{'hex': 'ff0041'}", "string"))->literal.values;
    assert_int_equal(bytes->size, 3);
    assert_memory_equal(ce_string_data(bytes), "\xff\0A", 3);
}

static void parameters_come_from_the_task(void **state) {
    expr_fixture *fixture = *state;
    fixture->builder.task = expr_json(fixture, "{'params': [null, '1200.50']}");
    assert_false(ce_vector_valid(&expr_build(fixture, schema, "{'param': 0, 'type': 'long'}")->literal, 0));
    assert_true(bits_of(fixture, "{'param': 1, 'type': 'decimal(15,2)'}") == 120050);
    assert_null(expr_build(fixture, schema, "{'param': 2, 'type': 'long'}"));
}

static void malformed_expressions_are_refused(void **state) {
    static const char *const malformed[] = {
        "null",
        "[]",
        "{'type': 'long'}",
        "{'literal': 1}",
        "{'param': 0, 'type': 'long'}",
        "{'call': 'abs', 'type': 'integer'}",
        "{'call': 'abs', 'type': 'integer', 'mode': 'loose', 'args': [" COLUMN(0) "]}",
        COLUMN(2),
        COLUMN(-1),
        LITERAL("128", "byte"),
        LITERAL("9223372036854775808", "long"),
        LITERAL("1.5", "long"),
        LITERAL("1", "boolean"),
        LITERAL("1", "void"),
        LITERAL("1", "string"),
        LITERAL("{'hex': 'f'}", "binary"),
        LITERAL("{'hex': 'zz'}", "binary"),
        LITERAL("{'hex': '00'}", "double"),
        LITERAL("''", "decimal(3,0)"),
        LITERAL("'1000'", "decimal(3,0)"),
        LITERAL("'1.5'", "decimal(3,2)"),
        LITERAL("'1500'", "decimal(5,2)"),
        CALL("no_such_function", "integer", COLUMN(0)),
        CALL("abs", "long", COLUMN(0)),
        CALL("abs", "integer", "null"),
        CALL("add", "integer", COLUMN(0)),
        CALL("coalesce", "integer", ""),
        CALL2("equal", "boolean", COLUMN(0), COLUMN(1)),
        CALL2("in", "boolean", COLUMN(0), COLUMN(0)),
        CALL2("might_contain", "boolean", LITERAL("1", "long"),
              LITERAL("{'hex': '00000002000000010000000000000009ff'}", "binary")),
        CALL2("case", "integer", COLUMN(0), COLUMN(0)),
        CALL2("case", "integer", LITERAL("true", "boolean"), COLUMN(1)),
        CALL3("like", "boolean", COLUMN(1), LITERAL("'a'", "string"), LITERAL("'!!'", "string")),
        CALL3("like", "boolean", COLUMN(1), LITERAL("'a'", "string"), COLUMN(1)),
    };
    expr_fixture *fixture = *state;
    for (size_t i = 0; i < CE_COUNT(malformed); i++) {
        if (expr_build(fixture, schema, "%s", malformed[i])) fail_msg("accepted %s", malformed[i]);
        assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
        ce_error_reset(&fixture->err);
    }
}

static ce_expr *nested(expr_fixture *fixture, size_t depth) {
    static const char open[] = "{'call': 'abs', 'type': 'integer', 'args': [";
    char *text = expr_scratch(fixture, (depth + 1) * (sizeof open + 2)), *at = text;
    for (size_t i = 0; i < depth; i++) at = stpcpy(at, open);
    at = stpcpy(at, COLUMN(0));
    for (size_t i = 0; i < depth; i++) at = stpcpy(at, "]}");
    return expr_build(fixture, schema, "%s", text);
}

static void nesting_is_bounded(void **state) {
    assert_non_null(nested(*state, 200));
    assert_null(nested(*state, 201));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPR_TEST(literals_keep_every_bit),
        EXPR_TEST(parameters_come_from_the_task),
        EXPR_TEST(malformed_expressions_are_refused),
        EXPR_TEST(nesting_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

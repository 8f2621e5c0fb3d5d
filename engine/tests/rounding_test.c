/* round and bround, against the digits of integers. */
#include "expr/digits.h"
#include "tests/support/expressions.h"

enum { ROWS = 500, SCALE = 4 };

/* Drops `dropped` digits. */
static int64_t reference(int64_t value, int dropped, bool half_even) {
    const int64_t unit = (int64_t)ce_power_of_ten((unsigned)dropped), magnitude = (int64_t)ce_magnitude(value);
    const int64_t kept = magnitude / unit, twice_rest = magnitude % unit * 2;
    const bool up = twice_rest > unit || (twice_rest == unit && (!half_even || kept % 2));
    return (kept + up) * (value < 0 ? -1 : 1);
}

static ce_vector rounded(expr_fixture *fixture, const ce_vector *column, const char *type, int digits, bool half_even) {
    ce_expr *expr =
        expr_build(fixture, (ce_schema){1, column->type}, CALL2("%s", "%s", COLUMN(0), LITERAL("%d", "integer")),
                   half_even ? "bround" : "round", type, digits);
    assert_non_null(expr);
    ce_vector result;
    CHECK_OK(ce_expr_eval(expr, &(ce_batch){ROWS, NULL, 1, column}, &fixture->arena, &result, &fixture->err),
             &fixture->err);
    return result;
}

/* A double of at most 15 digits rounds as those digits do, whichever side of them its bits lie on. */
static void decimals_and_doubles_round_by_their_digits(void **state) {
    static const ce_type decimal = {.kind = CE_DECIMAL, .precision = 15, .scale = SCALE};
    static const char *const types[] = {"decimal(12,0)", "decimal(13,1)", "decimal(14,2)", "decimal(15,3)",
                                        "decimal(16,4)"};
    expr_fixture *fixture = *state;
    int64_t *unscaled = expr_scratch(fixture, ROWS * sizeof *unscaled);
    double *doubles = expr_scratch(fixture, ROWS * sizeof *doubles);
    for (size_t i = 0; i < ROWS; i++) {
        const size_t head = test_below(&fixture->seed, (size_t)ce_power_of_ten(1 + i % 7));
        unscaled[i] = (int64_t)(head * 5 * ce_power_of_ten(test_below(&fixture->seed, 8))) * (i % 2 ? -1 : 1);
        doubles[i] = (double)unscaled[i] / (double)ce_power_of_ten(SCALE);
    }
    const ce_vector columns[] = {ce_flat(&decimal, 8, unscaled, NULL),
                                 ce_flat(ce_type_of(CE_DOUBLE), 8, doubles, NULL)};
    for (int round = 0; round < 2 * 12; round++) {
        const int digits = SCALE - round / 2, scale = CE_MAX(digits, 0);
        const bool half_even = round % 2;
        const ce_vector exact = rounded(fixture, &columns[0], types[scale], digits, half_even);
        const ce_vector floating = rounded(fixture, &columns[1], "double", digits, half_even);
        for (size_t i = 0; i < ROWS; i++) {
            const int64_t expected =
                reference(unscaled[i], SCALE - digits, half_even) * (int64_t)ce_power_of_ten(scale - digits);
            assert_true(ce_integer_at(exact.values, exact.width, i) == expected);
            assert_true(((const double *)floating.values)[i] == (double)expected / (double)ce_power_of_ten(scale));
        }
    }
}

static void digits_beyond_any_decimal_are_refused(void **state) {
    static const ce_type types[] = {{.kind = CE_DOUBLE}, {.kind = CE_DECIMAL, .precision = 38}};
    static const char *const refused[] = {
        CALL2("round", "double", COLUMN(0), LITERAL("null", "integer")),
        CALL2("round", "double", COLUMN(0), LITERAL("39", "integer")),
        CALL2("bround", "decimal(38,0)", COLUMN(1), LITERAL("-39", "integer")),
    };
    expr_fixture *fixture = *state;
    for (size_t i = 0; i < CE_COUNT(refused); i++) {
        assert_null(expr_build(fixture, (ce_schema){CE_COUNT(types), types}, "%s", refused[i]));
        assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
        ce_error_reset(&fixture->err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPR_TEST(decimals_and_doubles_round_by_their_digits),
        EXPR_TEST(digits_beyond_any_decimal_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

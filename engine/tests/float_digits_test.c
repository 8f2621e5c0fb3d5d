/* Floats to text and back, against the C library, and the parsers on text of any kind. */
#include "functions/float_digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/expressions.h"

static double read_back(const char *text, bool single) { return single ? strtof(text, NULL) : strtod(text, NULL); }

static void digits_are_the_fewest_that_give_the_value_back(void **state) {
    expr_fixture *fixture = *state;
    for (size_t round = 0; round < 40000; round++) {
        const bool single = round % 2;
        const uint64_t digits = 1 + test_random(&fixture->seed) % (uint64_t)ce_power_of_ten(1 + round / 2 % 19);
        const int scale = (int)test_below(&fixture->seed, 70) - 18;
        char text[64];
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits, -scale);
        const double nearest = ce_decimal_to_double(digits, scale, single), value = single ? (float)nearest : nearest;
        assert_true(value == read_back(text, single));

        char *end = ce_write_float(value, single, text);
        assert_true(end || single || value < 1e-15 || value >= 0x1p53);
        if (!end || value == 0) continue;
        *end = '\0';
        assert_true(value == read_back(text, single));
        ce_float_digits shortest;
        assert_true(ce_shortest_digits(value, single, &shortest));
        for (uint64_t fewer = shortest.digits / 10; fewer <= shortest.digits / 10 + 1; fewer++) {
            snprintf(text, sizeof text, "%llue%d", (unsigned long long)fewer, shortest.exponent + 1);
            assert_true(value != read_back(text, single));
        }
    }
}

static ce_string draw_text(expr_fixture *fixture) {
    static const char *const pieces[] = {"0", "9", "18446744", "-", "+", ".", "e", " ", "NaN", "inf", "f", "y", ","};
    char *text = expr_scratch(fixture, 64), *end = text;
    for (size_t left = test_below(&fixture->seed, 5); left > 0; left--) {
        end = stpcpy(end, pieces[test_below(&fixture->seed, test_below(&fixture->seed, 2) ? 7 : CE_COUNT(pieces))]);
    }
    return ce_string_of((const uint8_t *)text, (uint32_t)(end - text));
}

/* A row that a parser declines fails here, since there is no Spark to ask. */
static void what_parses_as_a_number_has_that_value(void **state) {
    static const char *const types[] = {"double", "long", "byte", "decimal(38,0)", "boolean"};
    expr_fixture *fixture = *state;
    const ce_type *string = ce_type_of(CE_STRING);
    for (size_t t = 0; t < CE_COUNT(types); t++) {
        ce_expr *cast = expr_build(fixture, (ce_schema){1, string},
                                   "{'call': 'cast', 'mode': 'try', 'type': '%s', 'args': [" COLUMN(0) "]}", types[t]);
        assert_non_null(cast);
        size_t parsed = 0;
        for (size_t i = 0; i < 10000; i++) {
            ce_arena_reset(&fixture->arena);
            ce_error_reset(&fixture->err);
            ce_string *text = expr_scratch(fixture, sizeof *text);
            *text = draw_text(fixture);
            const ce_vector column = ce_flat(string, sizeof *text, text, NULL);
            ce_vector result;
            if (ce_expr_eval(cast, &(ce_batch){1, NULL, 1, &column}, &fixture->arena, &result, &fixture->err) !=
                CE_OK) {
                assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
            } else if (ce_vector_valid(&result, 0)) {
                char terminated[64] = {0};
                const double expected = strtod(memcpy(terminated, ce_string_data(text), text->size), NULL);
                const double whole = (double)ce_integer_at(result.values, result.width, 0);
                if (result.type->kind == CE_DOUBLE) {
                    assert_true(isnan(expected) || expected == *(const double *)result.values);
                } else if (result.type->kind != CE_BOOLEAN) {
                    assert_true(round(expected) == whole);
                }
                parsed++;
            }
        }
        assert_true(parsed > 100);
    }
    ce_error_reset(&fixture->err);
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(digits_are_the_fewest_that_give_the_value_back),
                                       EXPR_TEST(what_parses_as_a_number_has_that_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The functions on times, over bytes and numbers that no plugin or user would give them. The sanitizers watch. */
#include "functions/calendar.h"
#include "tests/support/expressions.h"

enum { ROWS = 512, MAX_BYTES = 128 };

/* An hour east from 1970 on, and two from the last Sunday of March to the first Sunday after 24 October. */
#define SUMMER_ZONE                                                                                                    \
    "00000000"                                                                                                         \
    "01000200"                                                                                                         \
    "0000000000000000100e0000"                                                                                         \
    "03ff06100e0000201c0000"                                                                                           \
    "0a1906100e0000100e0000"
#define BYTES(hex) LITERAL("{'hex': '" hex "'}", "binary")
#define ZONE BYTES(SUMMER_ZONE)
/* Without ANSI, so that what fails is null. */
#define LAX(name, type, args) "{'call': '" name "', 'type': '" type "', 'args': [" args "]}"

static ce_vector evaluate(expr_fixture *fixture, ce_expr *expr, const ce_vector *column) {
    ce_vector result;
    assert_non_null(expr);
    CHECK_OK(ce_expr_eval(expr, &(ce_batch){ROWS, NULL, 1, column}, &fixture->arena, &result, &fixture->err),
             &fixture->err);
    return result;
}

static ce_vector draw_timestamps(expr_fixture *fixture) {
    int64_t *micros = expr_scratch(fixture, ROWS * sizeof *micros);
    for (size_t i = 2; i < ROWS; i++) micros[i] = (int64_t)test_random(&fixture->seed) >> (i % 24);
    micros[0] = INT64_MIN;
    micros[1] = INT64_MAX;
    return ce_flat(ce_type_of(CE_TIMESTAMP), sizeof *micros, micros, NULL);
}

static void days_survive_the_calendar(void **state) {
    expr_fixture *fixture = *state;
    for (int32_t round = 0; round < 300000; round++) {
        const int32_t days = round < CE_ERA_DAYS ? INT32_MIN + round : (int32_t)test_random(&fixture->seed);
        const ce_civil_date date = ce_civil_from_days(days);
        assert_true(ce_date_exists(date));
        assert_true(ce_days_from_civil(date) == days);
        assert_true(ce_days_from_civil((ce_civil_date){date.year, 1, ce_day_of_year(date)}) == days);
    }
}

/* The pattern is "yyyy-MM-dd H:m:s.SSSSSSXXX". */
static void timestamps_survive_their_text(void **state) {
    expr_fixture *fixture = *state;
    const ce_vector times = draw_timestamps(fixture);
    const char *text = LAX("format_time", "string",
                           COLUMN(0) "," BYTES("7904272d4d02272d640227204801273a6d01273a7301272e53065803") "," ZONE);
    ce_expr *expr = expr_build(fixture, (ce_schema){1, times.type}, LAX("cast", "timestamp", "%s," ZONE), text);
    assert_memory_equal(evaluate(fixture, expr, &times).values, times.values, ROWS * sizeof(int64_t));
}

static void a_damaged_zone_is_refused_or_harmless(void **state) {
    expr_fixture *fixture = *state;
    const ce_vector times = draw_timestamps(fixture);
    size_t refused = 0;
    for (size_t round = 0; round < 300; round++) {
        char hex[] = SUMMER_ZONE;
        hex[test_random(&fixture->seed) % (sizeof hex - 1)] = "0178f"[test_random(&fixture->seed) % 5];
        const char *months = LITERAL("2147483647", "integer");
        ce_expr *expr = expr_build(fixture, (ce_schema){1, times.type},
                                   LAX("add_interval", "timestamp", COLUMN(0) ",%s," BYTES("%s")), months, hex);
        if (expr) assert_false(ce_valid(evaluate(fixture, expr, &times).validity, 2));
        refused += !expr;
        ce_error_reset(&fixture->err);
    }
    assert_in_range(refused, 30, 270);
}

static ce_string draw_text(expr_fixture *fixture) {
    static const char *const parts[] = {"2024-", "02-", "9",   "29",   " ",  "T", ":",         "1:2:3", ".",
                                        "-",     "+",   "Feb", "\xff", "1 ", "Z", "999999999", "PM",    "INTERVAL '"};
    char *text = expr_scratch(fixture, MAX_BYTES), *at = text;
    for (size_t count = test_random(&fixture->seed) % 12; count > 0; count--) {
        at = stpcpy(at, parts[test_random(&fixture->seed) % CE_COUNT(parts)]);
    }
    return ce_string_of((const uint8_t *)text, (uint32_t)(at - text));
}

/* Without a host, a batch in which a row is declined fails once the kernel has been through it. */
static void parsers_stay_within_any_text(void **state) {
    static const char *const parsers[] = {
        LAX("cast", "date", COLUMN(0)),
        LAX("cast", "timestamp", COLUMN(0) "," ZONE),
        LAX("parse_interval", "long", COLUMN(0) "," LITERAL("2", "integer") "," LITERAL("5", "integer")),
        LAX("parse_time", "timestamp",
            COLUMN(0) "," LITERAL("false", "boolean") "," BYTES("7901272d4d03530961015801") "," ZONE),
    };
    expr_fixture *fixture = *state;
    const ce_type *string = ce_type_of(CE_STRING);
    for (size_t round = 0; round < 200; round++) {
        ce_arena_reset(&fixture->arena);
        ce_string *texts = expr_scratch(fixture, ROWS * sizeof *texts);
        for (size_t i = 0; i < ROWS; i++) texts[i] = draw_text(fixture);
        ce_expr *expr = expr_build(fixture, (ce_schema){1, string}, "%s", parsers[round % CE_COUNT(parsers)]);
        assert_non_null(expr);
        ce_vector column = ce_flat(string, sizeof *texts, texts, NULL), result;
        if (ce_expr_eval(expr, &(ce_batch){ROWS, NULL, 1, &column}, &fixture->arena, &result, &fixture->err) != CE_OK) {
            assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
            ce_error_reset(&fixture->err);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(days_survive_the_calendar), EXPR_TEST(timestamps_survive_their_text),
                                       EXPR_TEST(a_damaged_zone_is_refused_or_harmless),
                                       EXPR_TEST(parsers_stay_within_any_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

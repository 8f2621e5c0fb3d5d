/* String functions over random bytes, where the sanitizers watch their rooms and their reading ahead. Functions that
 * undo each other must, and the two ways of finding an edit distance must agree. */
#include "tests/support/expressions.h"

enum { ROWS = 97, MAX_BYTES = 400 };

#define TEXT COLUMN(0)
#define PART COLUMN(1)
#define BYTES COLUMN(2)
#define COUNT COLUMN(3)
#define WORD(text) LITERAL("'" text "'", "string")
#define NUMBER(value) LITERAL(#value, "integer")
#define YES LITERAL("true", "boolean")
#define MAKE(name, args) "{'call': '" name "', 'type': 'string', 'args': [" args "]}"
#define MAKE2(name, a, b) MAKE(name, a "," b)
#define MAKE3(name, a, b, c) MAKE(name, a "," b "," c)
#define VALID(text) MAKE("make_valid_utf8", text)
#define DISTANCE(a, b) CALL3("levenshtein", "integer", a, b, COUNT)
/* One run: the characters from a to c become those from U+1F600 on. */
#define TO_FACES LITERAL("{'hex': '6163010101f09f9880'}", "string")

static const ce_type types[] = {{.kind = CE_STRING}, {.kind = CE_STRING}, {.kind = CE_BINARY}, {.kind = CE_INT}};

static ce_string draw_text(expr_fixture *fixture, size_t most_parts) {
    static const char *const parts[] = {"a", "b", "c", " ", "'", "%", "é", "東", "😀", "\xF0\x9F", "\xA9", "\xE2"};
    const size_t kinds = test_below(&fixture->seed, 2) ? CE_COUNT(parts) : 3;
    char text[MAX_BYTES], *at = text;
    for (size_t count = test_below(&fixture->seed, most_parts); count > 0; count--) {
        at = stpcpy(at, parts[test_below(&fixture->seed, kinds)]);
    }
    const size_t size = (size_t)(at - text);
    return ce_string_of(memcpy(expr_scratch(fixture, size), text, size), (uint32_t)size);
}

static ce_batch draw_batch(expr_fixture *fixture) {
    ce_string *texts = expr_scratch(fixture, ROWS * sizeof *texts),
              *parts = expr_scratch(fixture, ROWS * sizeof *parts);
    int32_t *counts = expr_scratch(fixture, ROWS * sizeof *counts);
    for (size_t i = 0; i < ROWS; i++) {
        texts[i] = draw_text(fixture, i % 4 ? 12 : MAX_BYTES / 4);
        parts[i] = draw_text(fixture, i % 8 ? 4 : 70);
        counts[i] = (int32_t)test_below(&fixture->seed, 80);
    }
    const void *values[] = {texts, parts, texts, counts};
    ce_vector *columns = expr_scratch(fixture, CE_COUNT(types) * sizeof *columns);
    for (size_t c = 0; c < CE_COUNT(types); c++)
        columns[c] = ce_flat(&types[c], ce_type_width(&types[c]), values[c], NULL);
    return (ce_batch){ROWS, NULL, CE_COUNT(types), columns};
}

static ce_vector evaluate(expr_fixture *fixture, const ce_batch *batch, const char *json) {
    ce_expr *expr = expr_build(fixture, (ce_schema){CE_COUNT(types), types}, "%s", json);
    CHECK_OK(expr ? CE_OK : CE_FAILED, &fixture->err);
    ce_vector result;
    CHECK_OK(ce_expr_eval(expr, batch, &fixture->arena, &result, &fixture->err), &fixture->err);
    return result;
}

static void equal_pairs_agree(void **state) {
    static const char *const pairs[][2] = {
        {CALL("unhex", "binary", MAKE("hex", BYTES)), BYTES},
        {CALL2("unbase64", "binary", MAKE2("base64", BYTES, YES), YES), BYTES},
        {CALL("to_latin1", "binary", MAKE("from_latin1", BYTES)), BYTES},
        {MAKE("url_decode", MAKE("url_encode", VALID(TEXT))), VALID(TEXT)},
        {MAKE("reverse", MAKE("reverse", VALID(TEXT))), VALID(TEXT)},
        {MAKE2("lower", MAKE3("initcap", VALID(TEXT), WORD(""), WORD("")), WORD("")), VALID(TEXT)},
        {MAKE3("replace", MAKE3("replace", TEXT, WORD("a"), WORD("<long>")), WORD("<long>"), WORD("a")), TEXT},
        {MAKE2("concat_ws", VALID(PART),
               "{'call': 'split_at', 'type': {'array': ['string']}, 'args': [" VALID(TEXT) "," VALID(PART) "]}"),
         VALID(TEXT)},
        {MAKE2("trim", MAKE3("lpad", MAKE3("rpad", PART, NUMBER(80), TEXT), NUMBER(0), TEXT), PART),
         MAKE2("repeat", TEXT, NUMBER(0))},
        {CALL("length", "integer", MAKE3("lpad", VALID(TEXT), COUNT, MAKE2("concat", VALID(PART), WORD("é")))), COUNT},
        {CALL("length", "integer", MAKE2("rtrim", MAKE2("repeat", VALID(PART), COUNT), VALID(PART))), NUMBER(0)},
        {DISTANCE(MAKE2("translate", VALID(TEXT), TO_FACES), MAKE2("translate", VALID(PART), TO_FACES)),
         DISTANCE(MAKE3("replace", VALID(TEXT), WORD("😀"), WORD("a")),
                  MAKE3("replace", VALID(PART), WORD("😀"), WORD("a")))},
    };
    expr_fixture *fixture = *state;
    for (size_t round = 0; round < 100; round++) {
        ce_arena_reset(&fixture->arena);
        const ce_batch batch = draw_batch(fixture);
        for (size_t p = 0; p < CE_COUNT(pairs); p++) {
            const ce_vector a = evaluate(fixture, &batch, pairs[p][0]), b = evaluate(fixture, &batch, pairs[p][1]);
            for (size_t i = 0; i < ROWS; i++) {
                if (test_compare_values(&a, i, &b, i) != 0) fail_msg("row %zu differs for %s", i, pairs[p][0]);
            }
        }
    }
}

static void malformed_maps_are_refused(void **state) {
    static const char *const maps[] = {"61",           "6163000100",         "616301010478787878",
                                       "6163010101ff", "6163010101f48fbfbf", "6161010102f09f9880f09f9880"};
    expr_fixture *fixture = *state;
    for (size_t i = 0; i < CE_COUNT(maps); i++) {
        assert_null(expr_build(fixture, (ce_schema){1, types},
                               MAKE2("translate", TEXT, LITERAL("{'hex': '%s'}", "string")), maps[i]));
        assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
        ce_error_reset(&fixture->err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(equal_pairs_agree), EXPR_TEST(malformed_maps_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

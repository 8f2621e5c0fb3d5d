/* LIKE against a matcher that tries everything, over strings that cross the search's 64-byte steps. */
#include "tests/support/expressions.h"

enum { ROWS = 64, MAX_BYTES = 160 };

static bool matches(const char *text, const char *pattern) {
    if (!*pattern) return !*text;
    if (*pattern == '%' && matches(text, pattern + 1)) return true;
    if (!*text) return false;
    const char *next_char = text + (*text & 0x80 ? 2 : 1);
    if (*pattern == '%') return matches(next_char, pattern);
    if (*pattern == '_') return matches(next_char, pattern + 1);
    pattern += *pattern == '!';
    return *text == *pattern && matches(text + 1, pattern + 1);
}

static char *draw_text(expr_fixture *fixture, const char *const *parts, size_t part_count, size_t most_parts) {
    char *text = expr_scratch(fixture, MAX_BYTES), *at = text;
    for (size_t count = test_random(&fixture->seed) % (most_parts + 1); count > 0; count--) {
        at = stpcpy(at, parts[test_random(&fixture->seed) % part_count]);
    }
    return text;
}

static void like_agrees_with_backtracking(void **state) {
    static const char *const letters[] = {"a", "a", "b", "ab", "é", "%", "!"};
    static const char *const symbols[] = {"a", "b", "ab", "é", "%", "%", "%", "_", "!%", "!!"};
    expr_fixture *fixture = *state;
    const ce_type *string = ce_type_of(CE_STRING);
    size_t matched = 0;
    for (size_t round = 0; round < 2000; round++) {
        ce_arena_reset(&fixture->arena);
        const char *pattern = draw_text(fixture, symbols, CE_COUNT(symbols), 6), *texts[ROWS];
        ce_expr *like = expr_build(
            fixture, (ce_schema){1, string},
            CALL3("like", "boolean", COLUMN(0), LITERAL("'%s'", "string"), LITERAL("'!'", "string")), pattern);
        ce_string *views = expr_scratch(fixture, ROWS * sizeof *views);
        for (size_t i = 0; i < ROWS; i++) {
            texts[i] = draw_text(fixture, letters, CE_COUNT(letters), i % 4 ? 5 : MAX_BYTES / 2 - 1);
            views[i] = ce_string_of((const uint8_t *)texts[i], (uint32_t)strlen(texts[i]));
        }
        ce_vector column = ce_flat(string, sizeof *views, views, NULL), result;
        CHECK_OK(ce_expr_eval(like, &(ce_batch){ROWS, NULL, 1, &column}, &fixture->arena, &result, &fixture->err),
                 &fixture->err);
        for (size_t i = 0; i < ROWS; i++) {
            const bool found = ((const uint8_t *)result.values)[i];
            if (found != matches(texts[i], pattern)) fail_msg("'%s' LIKE '%s' gave %d", texts[i], pattern, found);
            matched += found;
        }
    }
    assert_true(matched > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(like_agrees_with_backtracking)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

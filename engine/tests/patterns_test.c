/* The readers of regular expressions and JSON, over random and damaged input. tests/sql compares them with Spark. */
#include "functions/json/path.h"
#include "functions/regex/matcher.h"
#include "tests/support/expressions.h"

static ce_text draw(expr_fixture *fixture, const char *const *parts, size_t part_count, size_t most_parts) {
    ce_buffer text;
    CHECK_OK(ce_buffer_open(&text, &fixture->arena, &fixture->err), &fixture->err);
    for (size_t count = test_below(&fixture->seed, most_parts + 1); count > 0; count--) {
        ce_buffer_put_chars(&text, parts[test_below(&fixture->seed, part_count)]);
    }
    return ce_buffer_take(&text);
}

static ce_text copy(expr_fixture *fixture, const void *data, size_t size) {
    uint8_t *bytes = expr_scratch(fixture, size);
    return (ce_text){bytes, mempcpy(bytes, data, size)};
}

/* Sums the bounds of all matches and their groups. */
static uint64_t digest_matches(ce_matcher *matcher, ce_text text) {
    uint64_t digest = 0;
    ce_matcher_set_text(matcher, text);
    while (ce_matcher_find(matcher)) {
        for (unsigned group = 0; group <= matcher->traits.group_count; group++) {
            const ce_text found = ce_matcher_group(matcher, group);
            assert_true(text.at <= found.at && found.at <= found.end && found.end <= text.end);
            digest = digest * 31 + (uint64_t)(found.at - text.at) * 7 + ce_text_size(found) + 1;
        }
    }
    return digest;
}

static void machine_code_agrees_with_the_interpreter(void **state) {
    static const char *const symbols[] = {
        "a", "a", "b", "é", ".",  "(", ")",  "(a|b)", "(?<", "(?i)", "(?=",  "[",   "]",      "^",   "$",   "-",
        "|", "*", "+", "?", "{2", "}", "\\", "\\1",   "\\Q", "\\E",  "\\x{", "\\u", "\\p{L}", "\\W", "\xE2"};
    static const char *const letters[] = {"a", "a", "a", "b", "b", "A", "-", "\n", "é", "😀"};
    expr_fixture *fixture = *state;
    ce_matcher *matcher;
    CHECK_OK(ce_matcher_open(fixture->builder.pool, &matcher, &fixture->err), &fixture->err);
    size_t matched = 0;
    for (size_t round = 0; round < 4000; round++) {
        ce_arena_reset(&fixture->arena);
        ce_matcher_set_pattern(matcher, draw(fixture, symbols, CE_COUNT(symbols), 6));
        const ce_text text = draw(fixture, letters, CE_COUNT(letters), 10);
        const uint64_t first = digest_matches(matcher, text);
        for (size_t again = 0; again < 70; again++) assert_int_equal(digest_matches(matcher, text), first);
        matched += first > 0;
    }
    assert_true(matched > 300);
}

static const char sample[] = "{\"a\":[1,-2.50,{\"b\":[null,\"\\ud83d\\ude00\\n\"]},[]],\"m\":{\"é\":true,\"\":1e3}}";

static ce_text damaged_sample(expr_fixture *fixture) {
    static const char bytes[] = "{}[]\",:\\u0-.e \xF0";
    const size_t size = test_below(&fixture->seed, 4) ? strlen(sample) : 1 + test_below(&fixture->seed, strlen(sample));
    const ce_text text = copy(fixture, sample, size);
    for (size_t count = test_below(&fixture->seed, 3); count > 0; count--) {
        ((uint8_t *)text.at)[test_below(&fixture->seed, size)] = bytes[test_below(&fixture->seed, strlen(bytes))];
    }
    return text;
}

static void what_a_path_finds_is_valid_json(void **state) {
    static const char *const paths[] = {"$", "$.a", "$.a[*]", "$.a[*].b[*]", "$.a[*][*]", "$.a[2]", "$['m']"};
    expr_fixture *fixture = *state;
    size_t found_count = 0;
    for (size_t round = 0; round < 20000; round++) {
        ce_arena_reset(&fixture->arena);
        ce_document document;
        ce_json_writer writer = {.escapes_surrogates = round % 2};
        ce_json_path path;
        ce_text found;
        const char *source = paths[round % CE_COUNT(paths)];
        CHECK_OK(ce_document_open(&document, true, &fixture->arena, &fixture->err), &fixture->err);
        CHECK_OK(ce_buffer_open(&writer.out, &fixture->arena, &fixture->err), &fixture->err);
        assert_true(ce_json_path_parse(copy(fixture, source, strlen(source)), &path));
        ce_document_parse(&document, damaged_sample(fixture));
        if (document.verdict != CE_JSON_VALID || document.root->kind != CE_TOKEN_OBJECT) continue;
        if (!ce_json_path_follow(&path, &document, &writer, &found) || writer.unsure) continue;
        if (ce_text_size(found) == 0 || (*found.at != '{' && *found.at != '[')) continue;
        ce_document_parse(&document, found);
        assert_int_equal(document.verdict, CE_JSON_VALID);
        found_count++;
    }
    assert_true(found_count > 3000);
}

static void from_json_undoes_to_json(void **state) {
#define TYPE "{'struct': [{'array': ['string']}, {'map': ['string', 'string']}]}"
#define UTC LITERAL("{'hex': '0000000000000000'}", "binary")
#define TAIL LITERAL("false", "boolean") "," UTC "," LITERAL("'a'", "string") "," LITERAL("'m'", "string")
#define READ(text) "{'call': 'from_json', 'type': " TYPE ", 'args': [" text "," TAIL "]}"
    expr_fixture *fixture = *state;
    const ce_schema input = {1, ce_type_of(CE_STRING)};
    ce_expr *trees[] = {expr_build(fixture, input, READ(COLUMN(0))),
                        expr_build(fixture, input, READ(CALL2("to_json", "string", READ(COLUMN(0)), TAIL)))};
    size_t read_count = 0;
    for (size_t round = 0; round < 5000; round++) {
        ce_arena_reset(&fixture->arena);
        const size_t rows = 1 + round % 3 * 70; /* Enough to make the columns of elements grow. */
        ce_string *views = expr_scratch(fixture, rows * sizeof *views);
        views[0] = ce_text_view(damaged_sample(fixture));
        for (size_t i = 1; i < rows; i++) views[i] = views[0];
        const ce_vector column = ce_flat(input.types, sizeof *views, views, NULL);
        ce_batch results;
        /* With no host, a declined row fails. */
        if (ce_exprs_eval(trees, 2, &(ce_batch){rows, NULL, 1, &column}, &fixture->arena, &results, &fixture->err)) {
            assert_string_equal(fixture->err.condition, CE_ERROR_BAD_PLAN);
            continue;
        }
        assert_int_equal(test_compare_values(&results.columns[0], 0, &results.columns[1], rows - 1), 0);
        read_count++;
    }
    assert_true(read_count > 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {EXPR_TEST(machine_code_agrees_with_the_interpreter),
                                       EXPR_TEST(what_a_path_finds_is_valid_json), EXPR_TEST(from_json_undoes_to_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

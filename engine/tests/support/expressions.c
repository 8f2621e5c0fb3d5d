#include "tests/support/expressions.h"

#include <stdio.h>
#include <stdlib.h>

int expr_fixture_open(void **state) {
    expr_fixture *fixture = calloc(1, sizeof *fixture);
    assert_non_null(fixture);
    fixture->arena.pool = fixture->builder.pool = ce_pool_root(NULL, &fixture->err);
    *state = fixture;
    return 0;
}

int expr_fixture_close(void **state) {
    expr_fixture *fixture = *state;
    ce_pool_destroy(fixture->builder.pool);
    ce_error_reset(&fixture->err);
    free(fixture);
    return 0;
}

void *expr_scratch(expr_fixture *fixture, size_t bytes) {
    return memset(ce_arena_alloc(&fixture->arena, bytes, &fixture->err), 0, bytes);
}

static void release_json(void *json) { json_object_put(json); }

const ce_json *expr_json(expr_fixture *fixture, const char *text) {
    json_tokener *tokener = json_tokener_new_ex(1000);
    ce_json *json = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    assert_int_equal(json_tokener_get_error(tokener), json_tokener_success);
    json_tokener_free(tokener);
    CHECK_OK(ce_pool_defer(fixture->builder.pool, release_json, json, &fixture->err), &fixture->err);
    return json;
}

ce_expr *expr_build(expr_fixture *fixture, ce_schema input, const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    assert_true(vasprintf(&text, format, args) >= 0);
    va_end(args);
    const ce_json *json = expr_json(fixture, text);
    free(text);
    ce_expr *expr;
    return ce_build_expr(&fixture->builder, json, input, &expr, &fixture->err) == CE_OK ? expr : NULL;
}

/* expressions.h: what the tests of expressions share. JSON may be written with single quotes. */
#pragma once
#include "plan/builder.h"
#include "tests/support/support.h"

#define COLUMN(position) "{'column': " #position "}"
#define LITERAL(value, type) "{'literal': " value ", 'type': '" type "'}"
#define CALL(name, type, args) "{'call': '" name "', 'type': '" type "', 'mode': 'ansi', 'args': [" args "]}"
#define CALL2(name, type, a, b) CALL(name, type, a "," b)
#define CALL3(name, type, a, b, c) CALL(name, type, a "," b "," c)

typedef struct {
    ce_builder builder;
    ce_arena arena;
    ce_error err;
    uint64_t seed;
} expr_fixture;

int expr_fixture_open(void **state);
int expr_fixture_close(void **state);
#define EXPR_TEST(test) cmocka_unit_test_setup_teardown(test, expr_fixture_open, expr_fixture_close)

/* Zeroed memory from the fixture's arena. */
void *expr_scratch(expr_fixture *fixture, size_t bytes);
/* JSON that lives as long as the fixture. */
const ce_json *expr_json(expr_fixture *fixture, const char *text);
/* NULL, with the fixture's error set, if the JSON is refused. */
ce_expr *expr_build(expr_fixture *fixture, ce_schema input, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

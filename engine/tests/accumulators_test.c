/* The accumulators whose states are more than a total: their output must not depend on flushing or spilling. Spark
 * judges the output itself, in tests/sql. */
#include <stdio.h>

#include "ops/aggregate.h"
#include "tests/support/expressions.h"
#include "tests/support/order.h"

enum { KEY, ANY, FEW, NUMBER, LONGS, TEXT, COLUMNS, NONE = COLUMNS };
#define PLENTY (1024 * CE_MIB)

static const struct {
    const char *fields;
    size_t args[CE_MAX_ACCUMULATOR_ARGS];
} functions[] = {
    {"'collect_list', 'finish': true", {ANY, NONE}},
    {"'collect_set', 'finish': true", {FEW, NONE}},
    {"'listagg', 'finish': true, 'delimiter': ', ', 'order': [{'descending': true}]", {TEXT, NONE}},
    {"'percentile', 'finish': true, 'method': 'continuous', 'percentages': [0.3, 1], 'type': {'array': ['double']}",
     {NUMBER, NONE}},
    {"'approximate_percentile', 'finish': true, 'accuracy': 1000, 'percentages': [0.5], 'type': 'long'", {LONGS, NONE}},
    {"'mode', 'finish': true, 'ties': 'least'", {FEW, NONE}},
    {"'mode', 'finish': true, 'ties': 'any'", {KEY, NONE}},
    {"'hyperloglog', 'finish': true, 'precision': 4, 'threshold': 2, 'estimates': [9, 30], 'biases': [3, 1]",
     {LONGS, NONE}},
    {"'bloom_filter', 'finish': true, 'probes': 3, 'seed': 0, 'words': 2", {LONGS, NONE}},
    {"'max_by', 'later_wins_ties': true", {ANY, FEW}},
    {"'bit_and'", {LONGS, NONE}},
};
enum { CALLS = CE_COUNT(functions) };

typedef struct {
    expr_fixture *fixture;
    test_task task;
    ce_schema schema;
} trial;

static ce_expr **list_columns(trial *t, ce_schema schema, const size_t *columns, size_t first, size_t count) {
    ce_expr **exprs = expr_scratch(t->fixture, count * sizeof *exprs);
    for (size_t i = 0; i < count; i++) exprs[i] = test_column(&t->task, schema, columns ? columns[i] : first + i);
    return exprs;
}

static ce_op *aggregate(trial *t, ce_op *input, bool merges, bool is_last) {
    ce_error *err = &t->task.err;
    ce_aggregate_call *calls = expr_scratch(t->fixture, CALLS * sizeof *calls);
    for (size_t c = 0, state = 1; c < CALLS; c++) {
        char text[200];
        (void)snprintf(text, sizeof text, "{'function': %s}", functions[c].fields);
        ce_aggregate_call *call = &calls[c];
        call->arg_count = functions[c].args[1] == NONE ? 1 : 2;
        call->args = list_columns(t, t->schema, functions[c].args, 0, call->arg_count);
        CHECK_OK(ce_build_accumulator(&t->fixture->builder, expr_json(t->fixture, text), call->args, call->arg_count,
                                      &call->accumulator, err),
                 err);
        call->accumulator->finishes &= is_last;
        if (!merges) continue;
        call->merges = true;
        call->arg_count = call->accumulator->column_count;
        call->args = list_columns(t, input->schema, NULL, state, call->arg_count);
        state += call->arg_count;
    }
    ce_op *op;
    const ce_aggregation aggregation = {1, CALLS, list_columns(t, input->schema, NULL, KEY, 1), calls};
    CHECK_OK(ce_aggregate_new(input, aggregation, !is_last, &op, err), err);
    return op;
}

/* Returns the bytes that the last step spilled. */
static int64_t check(expr_fixture *fixture, uint64_t seed, size_t rows, size_t keys, bool two_steps) {
    const ce_schema all = test_all_types();
    const ce_type any = all.types[seed % all.count],
                  number = ce_is_bytes(&any) || any.kind == CE_BOOLEAN ? all.types[1] : any;
    const ce_type types[COLUMNS] = {{.kind = CE_INT}, any, any, number, {.kind = CE_LONG}, {.kind = CE_STRING}};
    const test_shape shapes[COLUMNS] = {{keys, 1, 0}, {0, 20, 0}, {2, 40, 0}, {50, 20, 0}, {1000, 20, 0}, {0, 20, 0}};
    trial roomy = {fixture, .schema = {COLUMNS, types}}, cramped = roomy;
    test_task_open(&roomy.task, PLENTY);
    test_task_open(&cramped.task, 0);
    const ce_table *table = test_random_table(&roomy.task, roomy.schema, shapes, rows, &seed);
    ce_op *expected = aggregate(&roomy, test_source(&roomy.task, table, seed), false, true);
    ce_op *actual = aggregate(&cramped, test_source(&cramped.task, table, seed + 1), false, !two_steps);
    if (two_steps) actual = aggregate(&cramped, actual, true, true);
    test_assert_same_rows(test_collect_squeezed(&cramped.task, actual, seed), test_collect(&roomy.task, expected),
                          false);
    const int64_t spilled_bytes = actual->metrics.spilled_bytes;
    test_task_close(&cramped.task);
    test_task_close(&roomy.task);
    return spilled_bytes;
}

static void two_steps_give_what_one_does(void **state) {
    for (uint64_t seed = 0; seed < 2 * test_all_types().count; seed++)
        check(*state, seed, 40 * seed, 8 * seed + 1, true);
}

static void states_survive_flushing_and_spilling(void **state) {
    for (uint64_t seed = 8; seed < 14; seed += 2) assert_true(check(*state, seed, 16000, 5000, seed % 4) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPR_TEST(two_steps_give_what_one_does),
        EXPR_TEST(states_survive_flushing_and_spilling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

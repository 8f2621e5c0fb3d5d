#include "tests/support/order.h"

#include <math.h>
#include <stdlib.h>

#include "plan/builder.h"

ce_expr *test_column(test_task *task, ce_schema schema, size_t column) {
    ce_builder builder = {.pipeline = &task->pipeline, .pool = task->data};
    ce_json *json = json_object_new_object();
    json_object_object_add(json, "column", json_object_new_uint64(column));
    ce_expr *expr;
    CHECK_OK(ce_build_expr(&builder, json, schema, &expr, &task->err), &task->err);
    json_object_put(json);
    return expr;
}

static double floating_at(const ce_vector *vector, size_t row) {
    return vector->width == 4 ? ((const float *)vector->values)[row] : ((const double *)vector->values)[row];
}

int test_order_values(const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row) {
    if (!ce_is_floating(a->type)) return test_compare_values(a, a_row, b, b_row);
    const double left = floating_at(a, a_row), right = floating_at(b, b_row);
    if (isnan(left) || isnan(right)) return !!isnan(left) - !!isnan(right);
    return (left > right) - (left < right);
}

int test_order_rows(ce_ordering ordering, const ce_batch *a, size_t a_row, const ce_batch *b, size_t b_row) {
    int order = 0;
    for (const ce_sort_key *key = ordering.keys; !order && key < ordering.keys + ordering.count; key++) {
        const ce_vector *left = &a->columns[key->column], *right = &b->columns[key->column];
        const int left_valid = ce_vector_valid(left, a_row), right_valid = ce_vector_valid(right, b_row);
        order = left_valid && right_valid ? (key->descending ? -1 : 1) * test_order_values(left, a_row, right, b_row)
                                          : (key->nulls_first ? 1 : -1) * (left_valid - right_valid);
    }
    return order;
}

typedef struct {
    int (*compare)(const void *, size_t, size_t);
    const void *context;
} comparison;

static int compare_stably(const void *a, const void *b, void *argument) {
    const comparison *by = argument;
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    const int order = by->compare(by->context, left, right);
    return order ? order : (left > right) - (left < right);
}

uint32_t *test_stable_order(test_task *task, size_t rows, int (*compare)(const void *, size_t, size_t),
                            const void *context) {
    uint32_t *order = ce_pool_alloc(task->data, rows * sizeof *order, &task->err);
    assert_non_null(order);
    for (uint32_t row = 0; row < rows; row++) order[row] = row;
    qsort_r(order, rows, sizeof *order, compare_stably, &(comparison){compare, context});
    return order;
}

typedef struct {
    ce_op op;
    ce_op *input;
    uint64_t seed;
} squeezer;

static ce_status squeezer_next(ce_op *op, const ce_batch **out, ce_error *err) {
    squeezer *self = (squeezer *)op;
    CE_TRY(ce_op_next(self->input, out, err));
    const bool squeezes = self->input->metrics.rows <= CE_BATCH_ROWS || test_below(&self->seed, 8) == 0;
    return squeezes ? ce_pipeline_spill(op->pipeline, 0, err) : CE_OK;
}

ce_table *test_collect_squeezed(test_task *task, ce_op *op, uint64_t seed) {
    static const ce_op_class kind = {.next = squeezer_next};
    squeezer *self = ce_op_new(&task->pipeline, &kind, sizeof *self, op->schema, &task->err);
    assert_non_null(self);
    self->input = op;
    self->seed = seed;
    return test_collect(task, &self->op);
}

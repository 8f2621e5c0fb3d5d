/* frame.c: where each row's frame starts and ends. */
#include "ops/window/step.h"

/* Walks one edge along the order key. */
typedef struct {
    ce_expr *value;
    ce_cursor *keys;
    int passes_below; /* It passes a row whose key compares with the value as less than this. */
    uint64_t row;
} walker;

static ce_status evaluate(ce_expr *value, const ce_window_step *step, size_t start, size_t count, ce_vector *out,
                          ce_error *err) {
    ce_batch rows;
    CE_TRY(ce_batch_slice(&step->batch, start, count, step->arena, &rows, err));
    CE_TRY(ce_expr_eval(value, &rows, step->arena, out, err));
    return ce_vector_flatten(out, count, step->arena, out, err);
}

/* Like Spark's, the edge never moves back, even where its value wraps around; and the value can fail only on a row for
 * which the edge has somewhere to go. */
static ce_status walk(ce_framer *self, walker edge, ce_window_step *step, const uint64_t *limits, uint64_t *out,
                      ce_error *err) {
    const ce_ordering ordering = {1, &self->key};
    ce_vector values;
    const bool row_by_row = evaluate(edge.value, step, 0, step->batch.rows, &values, err) != CE_OK;
    if (row_by_row) ce_error_reset(err);
    for (size_t i = 0; i < step->batch.rows; i++) {
        edge.row = CE_MAX(edge.row, step->partitions.starts[i]);
        if (row_by_row && edge.row < limits[i] && evaluate(edge.value, step, i, 1, &values, err) != CE_OK) {
            ce_window_put_off(step, i, err);
            break;
        }
        for (size_t slot; edge.row < limits[i]; edge.row++) {
            CE_TRY(ce_cursor_seek(edge.keys, edge.row, &slot, err));
            const int sign = ce_ordering_compare(ordering, &edge.keys->vector, slot, &values, row_by_row ? 0 : i);
            if (sign >= edge.passes_below) break;
        }
        out[i] = edge.row;
    }
    return CE_OK;
}

/* An edge lies between the start of the row's partition and its limit. */
static ce_status find_edge(ce_framer *self, bool is_upper, ce_window_step *step, const uint64_t *limits, uint64_t *out,
                           ce_error *err) {
    const ce_window_edge *edge = is_upper ? &self->frame->upper : &self->frame->lower;
    const uint64_t *starts = step->partitions.starts;
    const size_t rows = step->batch.rows;
    if (edge->kind == CE_EDGE_VALUE) {
        const walker lower = {edge->value, &self->lower_keys, 0, self->start};
        const walker upper = {edge->value, &self->upper_keys, 1, self->end};
        return walk(self, is_upper ? upper : lower, step, limits, out, err);
    }
    if (edge->kind == CE_EDGE_ROWS) {
        const int64_t first = (int64_t)step->first_row + edge->offset + is_upper;
        for (size_t i = 0; i < rows; i++) {
            out[i] = CE_MIN(CE_MAX(first + (int64_t)i, (int64_t)starts[i]), (int64_t)limits[i]);
        }
        return CE_OK;
    }
    const ce_extents *whole = edge->kind == CE_EDGE_PEERS ? &step->peers : &step->partitions;
    const uint64_t *edges = is_upper ? whole->ends : whole->starts;
    for (size_t i = 0; i < rows; i++) out[i] = CE_MIN((int64_t)edges[i], (int64_t)limits[i]);
    return CE_OK;
}

ce_status ce_framer_run(ce_framer *self, ce_window_step *step, ce_extents *out, ce_error *err) {
    CE_SCRATCH(out->starts, step->arena, step->batch.rows, err);
    CE_SCRATCH(out->ends, step->arena, step->batch.rows, err);
    if (step->batch.rows) CE_TRY(find_edge(self, true, step, step->partitions.ends, out->ends, err));
    if (step->batch.rows) CE_TRY(find_edge(self, false, step, out->ends, out->starts, err));
    if (step->batch.rows == 0) return CE_OK;
    self->start = out->starts[step->batch.rows - 1];
    self->end = out->ends[step->batch.rows - 1];
    return CE_OK;
}

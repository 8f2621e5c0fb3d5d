/* pick.c: min, max, first and last, which each choose a row of the frame and then fetch its value. */
#include "ops/window/extreme.h"

typedef struct {
    ce_window_function base;
    const ce_window_call *call;
    ce_extreme *extreme; /* Min and max. */
    ce_cursor picked, entering, leaving;
    uint64_t start, end, count; /* To skip nulls: a part of the frame, and how many values it has. */
} picker;

static void nth_rows(const ce_window_call *call, ce_extents frames, size_t count, uint64_t *rows) {
    const uint64_t nth = call->nth;
    const bool from_start = call->kind == CE_WINDOW_FIRST;
    for (size_t i = 0; i < count; i++) {
        const uint64_t row = from_start ? frames.starts[i] + nth - 1 : frames.ends[i] - nth;
        rows[i] = frames.ends[i] - frames.starts[i] >= nth ? row : CE_NO_ROW;
    }
}

CE_INLINE ce_status has_value(ce_cursor *cursor, uint64_t row, bool *out, ce_error *err) {
    size_t slot;
    CE_TRY(ce_cursor_seek(cursor, row, &slot, err));
    *out = ce_valid(cursor->vector.validity, slot);
    return CE_OK;
}

/* The part is the shortest at the frame's start, or at its end, that has `nth` values. */
CE_INLINE ce_status nth_value_row(picker *self, uint64_t start, uint64_t end, uint64_t *out, ce_error *err) {
    const uint64_t nth = self->call->nth;
    const bool from_start = self->call->kind == CE_WINDOW_FIRST;
    bool valid;
    if (start >= self->end) {
        self->start = self->end = start;
        self->count = 0;
    }
    for (; self->start < start; self->start++, self->count -= valid) {
        CE_TRY(has_value(&self->leaving, self->start, &valid, err));
    }
    for (; self->end < end && !(from_start && self->count == nth); self->end++, self->count += valid) {
        CE_TRY(has_value(&self->entering, self->end, &valid, err));
    }
    for (; !from_start && self->count >= nth; self->start++, self->count -= valid) {
        CE_TRY(has_value(&self->leaving, self->start, &valid, err));
        if (valid && self->count == nth) break;
    }
    *out = self->count < nth ? CE_NO_ROW : from_start ? self->end - 1 : self->start;
    return CE_OK;
}

static ce_status choose_rows(picker *self, ce_extents frames, size_t count, uint64_t *rows, ce_error *err) {
    if (self->extreme) return ce_extreme_find(self->extreme, frames, count, rows, err);
    if (!self->call->ignore_nulls) {
        nth_rows(self->call, frames, count, rows);
        return CE_OK;
    }
    for (size_t i = 0; i < count; i++) CE_TRY(nth_value_row(self, frames.starts[i], frames.ends[i], &rows[i], err));
    return CE_OK;
}

/* A long string is copied at once, since its page may be spilled as soon as the cursor leaves it. */
CE_INLINE ce_status fetch(unsigned width, ce_cursor *cursor, const uint64_t *rows, const ce_window_step *step,
                          void *values, uint8_t *valid, ce_error *err) {
    for (size_t i = 0, count = step->batch.rows; i < count; i++) {
        size_t slot = 0;
        if (rows[i] != CE_NO_ROW) CE_TRY(ce_cursor_seek(cursor, rows[i], &slot, err));
        const ce_vector *source = &cursor->vector;
        valid[i] = rows[i] != CE_NO_ROW && ce_valid(source->validity, slot);
        ce_integer_put(values, width, i, valid[i] ? ce_integer_at(source->values, source->width, slot) : 0);
        if (width != sizeof(ce_string) || !valid[i] || !ce_is_bytes(source->type)) continue;
        ce_string *string = (ce_string *)values + i;
        if (i > 0 && rows[i] == rows[i - 1]) {
            *string = string[-1];
        } else if (string->size > CE_INLINE_BYTES) {
            CE_TRY(ce_strings_own(string, NULL, 1, step->arena, err));
        }
    }
    return CE_OK;
}

static ce_status pick_run(ce_window_function *base, ce_window_step *step, ce_extents frames, ce_vector *out,
                          ce_error *err) {
    picker *self = (picker *)base;
    const size_t count = step->batch.rows;
    const unsigned width = ce_type_width(&base->column_types[0]);
    uint64_t *rows;
    uint8_t *values, *valid, *is_set;
    CE_SCRATCH(rows, step->arena, count, err);
    CE_SCRATCH(values, step->arena, count * width, err);
    CE_SCRATCH(valid, step->arena, count, err);
    CE_SCRATCH(is_set, step->arena, count, err);
    CE_TRY(choose_rows(self, frames, count, rows, err));
    CE_TRY(CE_BY_WIDTH(width, fetch, &self->picked, rows, step, values, valid, err));
    for (size_t i = 0; i < count; i++) is_set[i] = rows[i] != CE_NO_ROW;
    if (count) base->oldest_row = is_set[count - 1] ? rows[count - 1] : frames.starts[count - 1];
    out[0] = ce_flat(&base->column_types[0], width, values, NULL);
    if (base->column_count == 2) out[1] = ce_flat(&base->column_types[1], 1, is_set, NULL);
    return ce_validity_from_flags(valid, count, step->arena, &out->validity, err);
}

ce_status ce_window_pick_new(ce_pool *pool, const ce_window_call *call, ce_cursor values, ce_window_function **out,
                             ce_error *err) {
    const bool by_value = call->kind == CE_WINDOW_MIN || call->kind == CE_WINDOW_MAX;
    picker *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (picker){
        .base = {pick_run, by_value ? 1 : 2, {*call->args[0]->type, {.kind = CE_BOOLEAN}}, .oldest_row = CE_NO_ROW},
        .call = call,
        .picked = values,
        .entering = values,
        .leaving = values,
    };
    *out = &self->base;
    return by_value ? ce_extreme_new(pool, call->kind == CE_WINDOW_MAX, values, &self->extreme, err) : CE_OK;
}

/* sum.c: count and sum over a moving frame, with the accumulators' options, columns and errors.
 *
 * Spark adds up each frame from its first row. Subtracting the rows that leave gives the same answer unless a total on
 * the way could have been rounded, or have overflowed; only then is the frame added up again. */
#include "expr/digits.h"
#include "functions/aggregate/subtotals.h"
#include "functions/aggregate/sum_errors.h"
#include "ops/window/step.h"

/* Doubles hold every integer up to this. */
#define EXACT_DOUBLE_LIMIT (UINT64_C(1) << 53)

/* Of the rows from `start` to `end`. */
typedef struct {
    uint64_t start, end, count;
    ce_int128 total;
    int64_t carry; /* The total's wraps around 2^128. */
    double real;
    uint64_t weight; /* The sum of magnitudes, until it passes the summer's safe weight. */
    bool has_overflowed;
} totals;

typedef struct {
    ce_window_function base;
    ce_sum_options options; /* To count, its type is CE_NULL. */
    ce_int128 limit;        /* The greatest total. */
    uint64_t safe_weight;
    ce_cursor entering, leaving;
    totals totals;
} summer;

typedef struct {
    void *values;
    uint8_t *valid, *is_empty;
    ce_vector *excesses;
} results;

CE_INLINE uint64_t weight_of(double value) {
    const double magnitude = __builtin_fabs(value);
    const bool is_exact = magnitude <= (double)EXACT_DOUBLE_LIMIT && (double)(int64_t)magnitude == magnitude;
    return is_exact ? (uint64_t)(int64_t)magnitude : EXACT_DOUBLE_LIMIT + 1;
}

/* `sign` is 1 for a row that enters, and -1 for one that leaves. */
CE_INLINE ce_status take(ce_kind kind, int sign, summer *self, uint64_t row, totals *sums, ce_error *err) {
    ce_cursor *cursor = sign > 0 ? &self->entering : &self->leaving;
    size_t slot;
    CE_TRY(ce_cursor_seek(cursor, row, &slot, err));
    if (!ce_valid(cursor->vector.validity, slot)) return CE_OK;
    sums->count += sign;
    if (kind == CE_DOUBLE) {
        const double value = ((const double *)cursor->vector.values)[slot];
        sums->real = sign > 0 ? sums->real + value : sums->real - value;
        if (sums->weight <= self->safe_weight) sums->weight += sign * weight_of(value);
    } else if (kind != CE_NULL) {
        const ce_int128 value = sign * ce_integer_at(cursor->vector.values, cursor->vector.width, slot);
        if (__builtin_add_overflow(sums->total, value, &sums->total)) sums->carry += value < 0 ? -1 : 1;
        if (kind == CE_DECIMAL || self->options.overflow == CE_OVERFLOW_WRAP) return CE_OK;
        sums->has_overflowed |= sums->total > self->limit || sums->total < -self->limit - 1;
        if (sums->weight <= self->safe_weight) sums->weight += sign * (uint64_t)ce_magnitude(value);
    }
    return CE_OK;
}

CE_INLINE ce_status move(ce_kind kind, summer *self, uint64_t start, uint64_t end, totals *sums, ce_error *err) {
    if (start > sums->start && (start >= sums->end || sums->weight > self->safe_weight)) {
        *sums = (totals){.start = start, .end = start};
    }
    for (; sums->start < start; sums->start++) CE_TRY(take(kind, -1, self, sums->start, sums, err));
    for (; sums->end < end; sums->end++) CE_TRY(take(kind, 1, self, sums->end, sums, err));
    return CE_OK;
}

CE_INLINE ce_status write_result(ce_kind kind, const summer *self, const totals *sums, const ce_window_step *step,
                                 results out, size_t i, ce_error *err) {
    const bool overflows = kind == CE_DECIMAL ? sums->carry || sums->total > self->limit || sums->total < -self->limit
                                              : sums->has_overflowed;
    if (overflows && self->options.overflow == CE_OVERFLOW_FAIL) {
        return kind == CE_DECIMAL ? ce_sum_out_of_range(&self->options, sums->total, sums->carry, err)
                                  : ce_sum_overflowed(&self->options, err);
    }
    if (overflows && self->options.shows_excess) {
        CE_TRY(ce_sum_set_excess(out.excesses, step->batch.rows, i, sums->total, sums->carry, step->arena, err));
    }
    if (kind == CE_NULL) ((uint64_t *)out.values)[i] = sums->count;
    if (kind == CE_LONG) ((uint64_t *)out.values)[i] = (uint64_t)sums->total;
    if (kind == CE_DOUBLE) ((double *)out.values)[i] = sums->real;
    if (kind == CE_DECIMAL) ((ce_int128 *)out.values)[i] = overflows ? 0 : sums->total;
    out.valid[i] = !overflows;
    out.is_empty[i] = sums->count == 0;
    return CE_OK;
}

CE_INLINE ce_status sum_frames(ce_kind kind, summer *self, ce_window_step *step, ce_extents frames, results out,
                               ce_error *err) {
    totals sums = self->totals;
    for (size_t i = 0, rows = step->batch.rows; i < rows; i++) {
        CE_TRY(move(kind, self, frames.starts[i], frames.ends[i], &sums, err));
        if (write_result(kind, self, &sums, step, out, i, err) == CE_OK) continue;
        ce_window_put_off(step, i, err);
        break;
    }
    self->totals = sums;
    return CE_OK;
}

static ce_status sum_by_kind(summer *self, ce_window_step *step, ce_extents frames, results out, ce_error *err) {
    switch (self->options.type.kind) {
    case CE_INT:
    case CE_LONG: return sum_frames(CE_LONG, self, step, frames, out, err);
    case CE_DOUBLE: return sum_frames(CE_DOUBLE, self, step, frames, out, err);
    case CE_DECIMAL: return sum_frames(CE_DECIMAL, self, step, frames, out, err);
    default: return sum_frames(CE_NULL, self, step, frames, out, err);
    }
}

static ce_status sum_run(ce_window_function *base, ce_window_step *step, ce_extents frames, ce_vector *out,
                         ce_error *err) {
    const ce_type *type = &base->column_types[0];
    const unsigned width = type->kind == CE_DECIMAL ? sizeof(ce_int128) : sizeof(int64_t);
    results columns = {.values = ce_arena_alloc(step->arena, step->batch.rows * width, err)};
    if (!columns.values) return CE_FAILED;
    CE_SCRATCH(columns.valid, step->arena, step->batch.rows, err);
    CE_SCRATCH(columns.is_empty, step->arena, step->batch.rows, err);
    if (base->column_count == 3) *(columns.excesses = &out[2]) = ce_nulls(&base->column_types[2]);
    CE_TRY(sum_by_kind((summer *)base, step, frames, columns, err));
    out[0] = ce_flat(type, width, columns.values, NULL);
    if (type->kind == CE_INT) CE_TRY(ce_vector_resize(out, step->batch.rows, sizeof(int32_t), step->arena, out, err));
    if (base->column_count > 1) out[1] = ce_flat(&base->column_types[1], 1, columns.is_empty, NULL);
    if (type->kind == CE_DECIMAL) out->magnitude_bits = (uint8_t)ce_measure_magnitude(out, step->batch.rows);
    return ce_validity_from_flags(columns.valid, step->batch.rows, step->arena, &out->validity, err);
}

ce_status ce_window_sum_new(ce_pool *pool, const ce_window_call *call, ce_cursor values, ce_window_function **out,
                            ce_error *err) {
    static const ce_sum_options no_sum = {.type = {.kind = CE_NULL}};
    const bool counts = call->kind == CE_WINDOW_COUNT;
    const ce_type type = counts ? *ce_type_of(CE_LONG) : call->sum.type;
    summer *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (summer){
        .base = {sum_run,
                 counts ? 1 : 2 + call->sum.shows_excess,
                 {type, {.kind = CE_BOOLEAN}, {.kind = CE_BINARY}},
                 .oldest_row = CE_NO_ROW},
        .options = counts ? no_sum : call->sum,
        .limit = ce_sum_limit(&type),
        .safe_weight = type.kind == CE_DOUBLE ? EXACT_DOUBLE_LIMIT : (uint64_t)ce_sum_limit(&type),
        .entering = values,
        .leaving = values,
    };
    *out = &self->base;
    return CE_OK;
}

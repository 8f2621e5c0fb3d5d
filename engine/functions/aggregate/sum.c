/* sum.c: sums that overflow on the row where Spark's do.
 *
 * Decimal totals stay 8 bytes wide until one does not fit. Emptiness and overflow get their arrays only once a group
 * needs them, so the usual sum touches one word for each row. */
#include "functions/aggregate/accumulator.h"
#include "functions/aggregate/subtotals.h"
#include "functions/aggregate/sum_errors.h"

/* A carry counts a total's wraps around 2^128. */
enum { TOTALS, HAS_INPUT, HAS_OVERFLOWED, CARRIES };

typedef struct {
    ce_accumulator base;
    ce_sum_options options;
    ce_int128 least, limit; /* The least and the greatest total. */
} summer;

static ce_status note_input(ce_states *states, const ce_grouping *grouping, ce_error *err) {
    if (!states->arrays[HAS_INPUT].width) {
        if (states->filled_groups + grouping->new_groups == grouping->group_count) {
            states->filled_groups = grouping->group_count;
            return CE_OK;
        }
        CE_TRY(ce_states_use(states, HAS_INPUT, 1, err));
        memset(states->arrays[HAS_INPUT].values, 1, states->filled_groups);
    }
    uint8_t *has_input = states->arrays[HAS_INPUT].values;
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) has_input[groups[row]] = 1;
    return CE_OK;
}

static ce_status note_overflow(ce_states *states, uint32_t group, ce_error *err) {
    CE_TRY(ce_states_use(states, HAS_OVERFLOWED, 1, err));
    ((uint8_t *)states->arrays[HAS_OVERFLOWED].values)[group] = 1;
    return CE_OK;
}

static ce_status widen(ce_states *states, ce_error *err) {
    int64_t *narrow = states->arrays[TOTALS].values;
    ce_int128 *wide;
    CE_ALLOC(wide, states->pool, states->capacity, err);
    for (size_t group = 0; group < states->group_count; group++) wide[group] = narrow[group];
    states->arrays[TOTALS] = (ce_state_array){wide, sizeof *wide};
    ce_pool_free(narrow);
    return CE_OK;
}

/* Returns the first row that does not fit, which it has not added. */
CE_INLINE size_t add_narrow(unsigned width, summer *self, const ce_grouping *grouping, const void *values, size_t row) {
    int64_t *totals = self->base.states.arrays[TOTALS].values;
    const uint32_t *groups = grouping->groups;
    const bool wraps = self->options.overflow == CE_OVERFLOW_WRAP;
    for (const size_t rows = grouping->rows; row < rows; row++) {
        ce_prefetch_state(totals, sizeof *totals, groups, row, rows);
        const ce_int128 value = ce_integer_at(values, width, row);
        int64_t total;
        if (value != (int64_t)value) break;
        if (__builtin_add_overflow(totals[groups[row]], (int64_t)value, &total) && !wraps) break;
        totals[groups[row]] = total;
    }
    return row;
}

CE_INLINE ce_status add_wide(unsigned width, summer *self, const ce_grouping *grouping, const void *values, size_t row,
                             ce_error *err) {
    ce_states *states = &self->base.states;
    ce_int128 *totals = states->arrays[TOTALS].values;
    for (; row < grouping->rows; row++) {
        const uint32_t group = grouping->groups[row];
        const ce_int128 value = ce_integer_at(values, width, row);
        const bool carries = __builtin_add_overflow(totals[group], value, &totals[group]);
        if (!carries && totals[group] <= self->limit && totals[group] >= self->least) continue;
        if (!self->options.unbounded) {
            if (self->options.overflow == CE_OVERFLOW_FAIL) return ce_sum_overflowed(&self->options, err);
            CE_TRY(note_overflow(states, group, err));
        } else if (carries) {
            CE_TRY(ce_states_use(states, CARRIES, sizeof(int64_t), err));
            ((int64_t *)states->arrays[CARRIES].values)[group] += value < 0 ? -1 : 1;
        }
    }
    return CE_OK;
}

static ce_status add_integers(summer *self, const ce_grouping *grouping, const void *values, unsigned width,
                              ce_error *err) {
    ce_states *states = &self->base.states;
    size_t row = 0;
    while (states->arrays[TOTALS].width == sizeof(int64_t)) {
        row = CE_BY_WIDTH(width, add_narrow, self, grouping, values, row);
        if (row == grouping->rows) return CE_OK;
        if (self->options.type.kind == CE_DECIMAL) {
            CE_TRY(widen(states, err));
        } else if (self->options.overflow == CE_OVERFLOW_NULL) {
            CE_TRY(note_overflow(states, grouping->groups[row++], err));
        } else {
            return ce_sum_overflowed(&self->options, err);
        }
    }
    return CE_BY_WIDTH(width, add_wide, self, grouping, values, row, err);
}

/* Whether subtotals can stand for their rows without hiding an overflow on the way. */
static bool is_far_from_limit(const summer *self) {
    const ce_states *states = &self->base.states;
    const ce_int128 safe = self->limit - ((ce_int128)1 << CE_SUBTOTAL_BITS);
    for (size_t group = 0; group < states->group_count; group++) {
        const ce_int128 total = ce_integer_at(states->arrays[TOTALS].values, states->arrays[TOTALS].width, group);
        if (total > safe || total < -safe) return false;
    }
    return true;
}

static ce_status add_subtotals(summer *self, const int64_t *subtotals, size_t group_count, ce_error *err) {
    uint32_t groups[CE_FEW_GROUPS];
    for (uint32_t group = 0; group < CE_FEW_GROUPS; group++) groups[group] = group;
    return add_integers(self, &(ce_grouping){.rows = group_count, .groups = groups}, subtotals, sizeof *subtotals, err);
}

/* In the order of the rows, so that the same order gives Spark's own rounding. */
static void add_doubles(double *totals, const ce_grouping *grouping, const double *values) {
    if (grouping->group_count == 1) {
        double total = *totals;
        for (size_t row = 0; row < grouping->rows; row++) total += values[row];
        *totals = total;
    } else {
        for (size_t row = 0; row < grouping->rows; row++) totals[grouping->groups[row]] += values[row];
    }
}

static ce_status sum_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                            ce_error *err) {
    summer *self = (summer *)base;
    CE_TRY(ce_grouping_where_null(&grouping, args, false, args, arena, err));
    if (grouping->rows == 0) return CE_OK;
    CE_TRY(note_input(&base->states, grouping, err));
    const bool is_double = self->options.type.kind == CE_DOUBLE;
    if (args->encoding == CE_CONSTANT) CE_TRY(ce_vector_flatten(args, grouping->rows, arena, args, err));
    int64_t subtotals[CE_FEW_GROUPS];
    if (!is_double && ce_grouping_is_few(grouping) && is_far_from_limit(self) &&
        ce_subtotals(grouping, args, subtotals)) {
        return add_subtotals(self, subtotals, grouping->group_count, err);
    }
    CE_TRY(ce_vector_flatten(args, grouping->rows, arena, args, err));
    if (!is_double) return add_integers(self, grouping, args->values, args->width, err);
    add_doubles(base->states.arrays[TOTALS].values, grouping, args->values);
    return CE_OK;
}

static ce_status sum_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                           ce_error *err) {
    CE_TRY(ce_grouping_where(&grouping, &args[1], false, args, arena, err));
    if (args->validity) {
        ce_grouping *overflowed = grouping;
        CE_TRY(ce_grouping_where_null(&overflowed, args, true, NULL, arena, err));
        for (size_t row = 0; row < overflowed->rows; row++) {
            CE_TRY(note_overflow(&base->states, overflowed->groups[row], err));
        }
        if (overflowed->rows) CE_TRY(note_input(&base->states, overflowed, err));
    }
    return sum_update(base, grouping, args, arena, err);
}

/* Unbounded totals meet their limit only here. */
static ce_status check_totals(const summer *self, size_t first_group, size_t count, uint8_t *valid, ce_arena *arena,
                              ce_vector *out, ce_error *err) {
    const ce_int128 *totals = self->base.states.arrays[TOTALS].values;
    const int64_t *carries = self->base.states.arrays[CARRIES].values;
    for (size_t i = 0, group = first_group; i < count; i++, group++) {
        const int64_t carry = carries ? carries[group] : 0;
        if (!valid[i] || (!carry && totals[group] <= self->limit && totals[group] >= -self->limit)) continue;
        if (self->options.overflow == CE_OVERFLOW_FAIL)
            return ce_sum_out_of_range(&self->options, totals[group], carry, err);
        valid[i] = 0;
        if (self->options.shows_excess) CE_TRY(ce_sum_set_excess(&out[2], count, i, totals[group], carry, arena, err));
    }
    return CE_OK;
}

static ce_status emit_totals(const summer *self, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                             ce_error *err) {
    const ce_state_array *totals = &self->base.states.arrays[TOTALS];
    const uint8_t *has_overflowed = self->base.states.arrays[HAS_OVERFLOWED].values;
    uint8_t *values, *valid;
    CE_SCRATCH(values, arena, count * totals->width, err);
    CE_SCRATCH(valid, arena, count, err);
    memcpy(values, (const uint8_t *)totals->values + first_group * totals->width, count * totals->width);
    *out = ce_flat(self->base.column_types, totals->width, values, NULL);
    if (out->type->kind == CE_DECIMAL) out->magnitude_bits = (uint8_t)ce_measure_magnitude(out, count);
    if (out->type->kind == CE_INT) CE_TRY(ce_vector_resize(out, count, sizeof(int32_t), arena, out, err));
    for (size_t i = 0; i < count; i++) valid[i] = !has_overflowed || !has_overflowed[first_group + i];
    if (self->options.unbounded && totals->width == 16)
        CE_TRY(check_totals(self, first_group, count, valid, arena, out, err));
    return ce_validity_from_flags(valid, count, arena, &out->validity, err);
}

static ce_status sum_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                          ce_error *err) {
    const uint8_t *has_input = base->states.arrays[HAS_INPUT].values;
    const size_t filled_groups = base->states.filled_groups;
    const size_t rows = first_group + count <= filled_groups ? 1 : count;
    uint8_t *is_empty;
    CE_SCRATCH(is_empty, arena, rows, err);
    for (size_t i = 0; i < rows; i++) {
        is_empty[i] = has_input ? !has_input[first_group + i] : first_group + i >= filled_groups;
    }
    out[1] = ce_flat(&base->column_types[1], 1, is_empty, NULL);
    if (rows == 1) out[1].encoding = CE_CONSTANT;
    if (base->column_count == 3) out[2] = ce_nulls(&base->column_types[2]);
    return emit_totals((const summer *)base, first_group, count, arena, out, err);
}

ce_status ce_sum_new(ce_pool *pool, ce_sum_options options, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class sum_class = {.update = sum_update, .merge = sum_merge, .emit = sum_emit};
    const ce_int128 limit = ce_sum_limit(&options.type);
    summer *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (summer){
        .base = {.kind = &sum_class,
                 .column_count = options.shows_excess ? 3 : 2,
                 .column_types = {options.type, {.kind = CE_BOOLEAN}, {.kind = CE_BINARY}},
                 .initial_widths = {limit < INT64_MAX ? 16 : 8}}, /* Only wide totals are compared with the limit. */
        .options = options,
        .least = options.type.kind == CE_DECIMAL ? -limit : -limit - 1,
        .limit = limit,
    };
    *out = &self->base;
    return CE_OK;
}

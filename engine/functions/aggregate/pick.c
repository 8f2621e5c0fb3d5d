/* pick.c: min, max, first, last, min_by and max_by, which each keep one of their group's values. */
#include "functions/aggregate/accumulator.h"
#include "vector/order.h"

/* The arrays that hold one value for each group. To pick by a key takes two such sets. */
enum { VALUES, STATUSES, BUFFERS, ARRAYS_PER_VALUE };
enum { UNSET, HAS_VALUE, HAS_NULL };

/* Where a group keeps a long string. It is reused, so that memory does not grow with the number of replacements. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} string_buffer;

typedef struct {
    ce_pick pick;
    bool later_wins_ties; /* Otherwise the earliest of equal values stays, such as 0.0 before -0.0. */
    size_t first_array;
} pick_rule;

typedef struct {
    ce_accumulator base;
    pick_rule rule;
    bool ignore_nulls;
} picker;

CE_INLINE ce_status own_string(ce_state_array *arrays, uint32_t group, ce_arena *strings, ce_error *err) {
    ce_string *string = (ce_string *)arrays[VALUES].values + group;
    if (string->size <= CE_INLINE_BYTES) return CE_OK;
    string_buffer *buffer = (string_buffer *)arrays[BUFFERS].values + group;
    if (string->size > buffer->capacity) {
        buffer->capacity = CE_MAX(string->size, 2 * buffer->capacity);
        CE_SCRATCH(buffer->bytes, strings, buffer->capacity, err);
    }
    string->pointer = memcpy(buffer->bytes, string->pointer, string->size);
    return CE_OK;
}

CE_INLINE ce_status pick_rows(unsigned width, ce_order_class order, ce_states *states, pick_rule rule,
                              const ce_grouping *grouping, const ce_vector *vector, uint64_t *winners, ce_error *err) {
    ce_state_array *arrays = states->arrays + rule.first_array;
    uint8_t *picked = arrays[VALUES].values, *statuses = arrays[STATUSES].values;
    const uint8_t *values = vector->values;
    const uint64_t *validity = vector->validity;
    const uint32_t *groups = grouping->groups;
    const int least_lead = !rule.later_wins_ties;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        const size_t group = groups[row];
        if (statuses[group] != UNSET && rule.pick != CE_PICK_LAST) {
            if (rule.pick == CE_PICK_FIRST) continue;
            const int sign = ce_order_values(width, order, values + row * width, picked + group * width);
            if (rule.pick == CE_PICK_MIN ? sign > -least_lead : sign < least_lead) continue;
        }
        statuses[group] = ce_valid(validity, row) ? HAS_VALUE : HAS_NULL;
        memcpy(picked + group * width, values + row * width, width);
        if (order == CE_ORDER_BYTES) CE_TRY(own_string(arrays, group, &states->strings, err));
        if (winners) ce_bit_set(winners, row);
    }
    return CE_OK;
}

/* Marks in `winners`, unless it is NULL, each row that replaced its group's value. */
static ce_status pick_flat(ce_states *states, pick_rule rule, const ce_grouping *grouping, const ce_vector *vector,
                           uint64_t *winners, ce_error *err) {
    return CE_BY_ORDER(vector, pick_rows, states, rule, grouping, vector, winners, err);
}

static ce_status to_state_width(ce_vector *vector, const ce_type *type, size_t rows, ce_arena *arena, ce_error *err) {
    return ce_vector_resize(vector, rows, ce_type_width(type), arena, vector, err);
}

/* With a single group, a vectorised reduction leaves one candidate. */
static ce_status pick_extreme(picker *self, const ce_grouping *grouping, const ce_vector *vector, ce_error *err) {
    int64_t min, max;
    ce_int128 extreme;
    if (!ce_vector_range(vector, grouping->rows, &min, &max)) return CE_OK;
    ce_integer_put(&extreme, vector->width, 0, self->rule.pick == CE_PICK_MIN ? min : max);
    const ce_vector candidate = ce_flat(vector->type, vector->width, &extreme, NULL);
    const ce_grouping one_row = {.rows = 1, .groups = grouping->groups};
    return pick_flat(&self->base.states, self->rule, &one_row, &candidate, NULL, err);
}

static ce_status pick_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                             ce_error *err) {
    picker *self = (picker *)base;
    if (self->ignore_nulls) CE_TRY(ce_grouping_where_null(&grouping, args, false, args, arena, err));
    CE_TRY(to_state_width(args, &base->column_types[0], grouping->rows, arena, err));
    const bool reduces =
        grouping->group_count == 1 && self->rule.pick <= CE_PICK_MAX && ce_is_integer(args->type) && args->width <= 8;
    return reduces ? pick_extreme(self, grouping, args, err)
                   : pick_flat(&base->states, self->rule, grouping, args, NULL, err);
}

static ce_status pick_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                            ce_error *err) {
    if (base->column_count == 2) CE_TRY(ce_grouping_where(&grouping, &args[1], true, args, arena, err));
    return pick_update(base, grouping, args, arena, err);
}

static ce_status emit_values(const ce_state_array *arrays, const ce_type *type, size_t first_group, size_t count,
                             ce_arena *arena, ce_vector *out, ce_error *err) {
    const size_t width = arrays[VALUES].width;
    const uint8_t *statuses = (const uint8_t *)arrays[STATUSES].values + first_group;
    uint8_t *values, *valid;
    CE_SCRATCH(values, arena, count * width, err);
    CE_SCRATCH(valid, arena, count, err);
    memcpy(values, (const uint8_t *)arrays[VALUES].values + first_group * width, count * width);
    for (size_t i = 0; i < count; i++) valid[i] = statuses[i] == HAS_VALUE;
    *out = ce_flat(type, width, values, NULL);
    CE_TRY(ce_validity_from_flags(valid, count, arena, &out->validity, err));
    return ce_is_bytes(type) ? ce_strings_own((ce_string *)values, out->validity, count, arena, err) : CE_OK;
}

static ce_status pick_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    CE_TRY(emit_values(base->states.arrays, base->column_types, first_group, count, arena, out, err));
    if (base->column_count == 1) return CE_OK;
    const uint8_t *statuses = (const uint8_t *)base->states.arrays[STATUSES].values + first_group;
    uint8_t *is_set;
    CE_SCRATCH(is_set, arena, count, err);
    for (size_t i = 0; i < count; i++) is_set[i] = statuses[i] != UNSET;
    out[1] = ce_flat(&base->column_types[1], 1, is_set, NULL);
    return CE_OK;
}

static void describe_arrays(const ce_type *type, uint8_t *widths) {
    widths[VALUES] = (uint8_t)ce_type_width(type);
    widths[STATUSES] = 1;
    widths[BUFFERS] = ce_is_bytes(type) ? sizeof(string_buffer) : 0;
}

ce_status ce_pick_new(ce_pool *pool, ce_pick pick, const ce_type *type, bool ignore_nulls, ce_accumulator **out,
                      ce_error *err) {
    static const ce_accumulator_class pick_class = {.update = pick_update, .merge = pick_merge, .emit = pick_emit};
    const bool by_value = pick <= CE_PICK_MAX;
    picker *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (picker){
        .base = {.kind = &pick_class, .column_count = by_value ? 1 : 2, .column_types = {*type, {.kind = CE_BOOLEAN}}},
        .rule = {.pick = pick},
        .ignore_nulls = by_value || ignore_nulls,
    };
    describe_arrays(type, self->base.initial_widths);
    *out = &self->base;
    return CE_OK;
}

/* A group's value is that of the last row whose key won. */
static ce_status pick_by_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    uint64_t winners[CE_BATCH_ROWS / 64] = {0};
    CE_TRY(ce_grouping_flat_values(&grouping, args, 2, 1, arena, err));
    CE_TRY(to_state_width(&args[1], &base->column_types[1], grouping->rows, arena, err));
    CE_TRY(pick_flat(&base->states, ((picker *)base)->rule, grouping, &args[1], winners, err));
    CE_TRY(ce_grouping_keep(&grouping, winners, args, 1, arena, err));
    CE_TRY(to_state_width(args, &base->column_types[0], grouping->rows, arena, err));
    return pick_flat(&base->states, (pick_rule){.pick = CE_PICK_LAST}, grouping, args, NULL, err);
}

static ce_status pick_by_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    for (size_t c = 0; c < base->column_count; c++) {
        const ce_state_array *arrays = base->states.arrays + c * ARRAYS_PER_VALUE;
        CE_TRY(emit_values(arrays, &base->column_types[c], first_group, count, arena, &out[c], err));
    }
    return CE_OK;
}

ce_status ce_pick_by_new(ce_pool *pool, ce_pick pick, const ce_type *value, const ce_type *key, bool later_wins_ties,
                         ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class pick_by_class = {
        .update = pick_by_update, .merge = pick_by_update, .emit = pick_by_emit};
    picker *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (picker){.base = {.kind = &pick_by_class, .column_count = 2, .column_types = {*value, *key}},
                     .rule = {pick, later_wins_ties, ARRAYS_PER_VALUE}};
    describe_arrays(value, self->base.initial_widths);
    describe_arrays(key, self->base.initial_widths + ARRAYS_PER_VALUE);
    *out = &self->base;
    return CE_OK;
}

/* pick.c: min, max, first and last, which each keep one of their group's values. */
#include "functions/aggregate/accumulator.h"
#include "vector/order.h"

enum { VALUES, STATUSES, BUFFERS };
enum { UNSET, HAS_VALUE, HAS_NULL };

/* Where a group keeps a long string. It is reused, so that memory does not grow with the number of replacements. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} string_buffer;

typedef struct {
    ce_accumulator base;
    ce_pick pick;
    bool ignore_nulls;
} picker;

CE_INLINE ce_status own_string(ce_states *states, uint32_t group, ce_error *err) {
    ce_string *string = (ce_string *)states->arrays[VALUES].values + group;
    if (string->size <= CE_INLINE_BYTES) return CE_OK;
    string_buffer *buffer = (string_buffer *)states->arrays[BUFFERS].values + group;
    if (string->size > buffer->capacity) {
        buffer->capacity = CE_MAX(string->size, 2 * buffer->capacity);
        CE_SCRATCH(buffer->bytes, &states->strings, buffer->capacity, err);
    }
    string->pointer = memcpy(buffer->bytes, string->pointer, string->size);
    return CE_OK;
}

/* Among equal values, such as 0.0 and -0.0, the earliest stays, as in Spark. */
CE_INLINE ce_status pick_rows(unsigned width, ce_order_class order, picker *self, const ce_grouping *grouping,
                              const ce_vector *vector, ce_error *err) {
    ce_states *states = &self->base.states;
    uint8_t *picked = states->arrays[VALUES].values, *statuses = states->arrays[STATUSES].values;
    const uint8_t *values = vector->values;
    const uint64_t *validity = vector->validity;
    const uint32_t *groups = grouping->groups;
    const ce_pick pick = self->pick;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        const size_t group = groups[row];
        if (statuses[group] != UNSET && pick != CE_PICK_LAST) {
            if (pick == CE_PICK_FIRST) continue;
            const int sign = ce_order_values(width, order, values + row * width, picked + group * width);
            if (pick == CE_PICK_MIN ? sign >= 0 : sign <= 0) continue;
        }
        statuses[group] = ce_valid(validity, row) ? HAS_VALUE : HAS_NULL;
        memcpy(picked + group * width, values + row * width, width);
        if (order == CE_ORDER_BYTES) CE_TRY(own_string(states, group, err));
    }
    return CE_OK;
}

static ce_status pick_flat(picker *self, const ce_grouping *grouping, const ce_vector *vector, ce_error *err) {
    return CE_BY_ORDER(vector, pick_rows, self, grouping, vector, err);
}

/* With a single group, a vectorised reduction leaves one candidate. */
static ce_status pick_extreme(picker *self, const ce_grouping *grouping, const ce_vector *vector, ce_error *err) {
    int64_t min, max;
    ce_int128 extreme;
    if (!ce_vector_range(vector, grouping->rows, &min, &max)) return CE_OK;
    ce_integer_put(&extreme, vector->width, 0, self->pick == CE_PICK_MIN ? min : max);
    const ce_vector candidate = ce_flat(vector->type, vector->width, &extreme, NULL);
    return pick_flat(self, &(ce_grouping){.rows = 1, .groups = grouping->groups}, &candidate, err);
}

static ce_status pick_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                             ce_error *err) {
    picker *self = (picker *)base;
    if (self->ignore_nulls) CE_TRY(ce_grouping_where_null(&grouping, args, false, args, arena, err));
    if (!ce_is_integer(args->type)) {
        CE_TRY(ce_vector_flatten(args, grouping->rows, arena, args, err));
        return pick_flat(self, grouping, args, err);
    }
    CE_TRY(ce_vector_resize(args, grouping->rows, base->initial_widths[VALUES], arena, args, err));
    const bool reduces = grouping->group_count == 1 && self->pick <= CE_PICK_MAX && args->width <= 8;
    return reduces ? pick_extreme(self, grouping, args, err) : pick_flat(self, grouping, args, err);
}

static ce_status pick_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                            ce_error *err) {
    if (base->column_count == 2) CE_TRY(ce_grouping_where(&grouping, &args[1], true, args, arena, err));
    return pick_update(base, grouping, args, arena, err);
}

static ce_status pick_emit(const ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena,
                           ce_vector *out, ce_error *err) {
    const ce_state_array *picked = &base->states.arrays[VALUES];
    const uint8_t *statuses = (const uint8_t *)base->states.arrays[STATUSES].values + first_group;
    uint8_t *values, *valid, *is_set;
    CE_SCRATCH(values, arena, count * picked->width, err);
    CE_SCRATCH(valid, arena, count, err);
    CE_SCRATCH(is_set, arena, count, err);
    memcpy(values, (const uint8_t *)picked->values + first_group * picked->width, count * picked->width);
    for (size_t i = 0; i < count; i++) {
        valid[i] = statuses[i] == HAS_VALUE;
        is_set[i] = statuses[i] != UNSET;
    }
    out[0] = ce_flat(&base->column_types[0], picked->width, values, NULL);
    if (base->column_count == 2) out[1] = ce_flat(&base->column_types[1], 1, is_set, NULL);
    CE_TRY(ce_validity_from_flags(valid, count, arena, &out->validity, err));
    return ce_is_bytes(out->type) ? ce_strings_own((ce_string *)values, out->validity, count, arena, err) : CE_OK;
}

ce_status ce_pick_new(ce_pool *pool, ce_pick pick, const ce_type *type, bool ignore_nulls, ce_accumulator **out,
                      ce_error *err) {
    static const ce_accumulator_class pick_class = {pick_update, pick_merge, pick_emit};
    const bool by_value = pick <= CE_PICK_MAX;
    picker *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (picker){
        .base = {.kind = &pick_class,
                 .column_count = by_value ? 1 : 2,
                 .column_types = {*type, {.kind = CE_BOOLEAN}},
                 .initial_widths = {ce_type_width(type), 1, ce_is_bytes(type) ? sizeof(string_buffer) : 0}},
        .pick = pick,
        .ignore_nulls = by_value || ignore_nulls,
    };
    *out = &self->base;
    return CE_OK;
}

#include "functions/aggregate/accumulator.h"

void ce_accumulator_reset(ce_accumulator *self, ce_pool *pool) {
    self->states = (ce_states){.pool = pool, .strings = {.pool = pool}};
    for (size_t i = 0; i < CE_MAX_STATE_ARRAYS; i++) self->states.arrays[i].width = self->initial_widths[i];
}

ce_status ce_accumulator_output(ce_accumulator *self, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                                ce_error *err) {
    return (self->finishes ? self->kind->finish : self->kind->emit)(self, first_group, count, arena, out, err);
}

static size_t capacity_for(const ce_states *states, size_t group_count) {
    return CE_MAX(states->capacity, ce_next_power_of_two(group_count));
}

ce_status ce_accumulator_grow(ce_accumulator *self, size_t group_count, ce_error *err) {
    ce_states *states = &self->states;
    if (group_count == states->group_count) return CE_OK;
    states->capacity = capacity_for(states, group_count);
    for (ce_state_array *array = states->arrays; array < states->arrays + CE_MAX_STATE_ARRAYS; array++) {
        if (!array->width) continue;
        const size_t kept_bytes = states->group_count * array->width;
        CE_TRY(ce_pool_grow(states->pool, &array->values, kept_bytes, states->capacity * array->width, err));
        memset((uint8_t *)array->values + kept_bytes, 0, group_count * array->width - kept_bytes);
    }
    states->group_count = group_count;
    return CE_OK;
}

size_t ce_accumulator_growth_bytes(const ce_accumulator *self, size_t groups) {
    const ce_states *states = &self->states;
    const size_t capacity = capacity_for(states, states->group_count + groups);
    size_t width = 0;
    for (size_t i = 0; i < CE_MAX_STATE_ARRAYS; i++) width += states->arrays[i].width;
    return states->shared_growth_bytes + (capacity == states->capacity ? 0 : capacity * width);
}

ce_status ce_states_use(ce_states *states, size_t array, size_t width, ce_error *err) {
    if (states->arrays[array].width) return CE_OK;
    uint8_t *values;
    CE_ZALLOC(values, states->pool, states->capacity * width, err);
    states->arrays[array] = (ce_state_array){values, width};
    return CE_OK;
}

ce_status ce_validity_from_flags(const uint8_t *valid, size_t count, ce_arena *arena, const uint64_t **out,
                                 ce_error *err) {
    *out = NULL;
    if (!memchr(valid, 0, count)) return CE_OK;
    uint64_t *validity;
    CE_SCRATCH(validity, arena, ce_words(count), err);
    ce_bits_from_flags(valid, count, validity);
    *out = validity;
    return CE_OK;
}

/* bitwise.c: bit_and, bit_or and bit_xor. A conjunction is kept inverted, so that every group can start from zero. */
#include "functions/aggregate/accumulator.h"

enum { BITS, HAS_INPUT };

typedef struct {
    ce_accumulator base;
    ce_bit_operation operation;
} combiner;

static uint64_t inversion(const combiner *self) { return self->operation == CE_BITS_AND ? UINT64_MAX : 0; }

static ce_status bitwise_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    const combiner *self = (combiner *)base;
    CE_TRY(ce_grouping_where_null(&grouping, args, false, args, arena, err));
    CE_TRY(ce_vector_resize(args, grouping->rows, sizeof(uint64_t), arena, args, err));
    uint64_t *bits = base->states.arrays[BITS].values;
    uint8_t *has_input = base->states.arrays[HAS_INPUT].values;
    const uint64_t *values = args->values, inverted = inversion(self);
    const uint32_t *groups = grouping->groups;
    const bool toggles = self->operation == CE_BITS_XOR;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        const uint32_t group = groups[row];
        bits[group] = toggles ? bits[group] ^ values[row] : bits[group] | (values[row] ^ inverted);
        has_input[group] = 1;
    }
    return CE_OK;
}

static ce_status bitwise_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    const uint64_t *bits = (const uint64_t *)base->states.arrays[BITS].values + first_group;
    const uint8_t *has_input = (const uint8_t *)base->states.arrays[HAS_INPUT].values + first_group;
    uint64_t *values;
    CE_SCRATCH(values, arena, count, err);
    for (size_t i = 0; i < count; i++) values[i] = bits[i] ^ inversion((combiner *)base);
    *out = ce_flat(base->column_types, sizeof *values, values, NULL);
    CE_TRY(ce_vector_resize(out, count, ce_type_width(out->type), arena, out, err));
    return ce_validity_from_flags(has_input, count, arena, &out->validity, err);
}

ce_status ce_bitwise_new(ce_pool *pool, ce_bit_operation operation, const ce_type *type, ce_accumulator **out,
                         ce_error *err) {
    static const ce_accumulator_class bitwise_class = {
        .update = bitwise_update, .merge = bitwise_update, .emit = bitwise_emit};
    combiner *self;
    CE_ALLOC(self, pool, 1, err);
    *self = (combiner){
        {.kind = &bitwise_class, .column_count = 1, .column_types = {*type}, .initial_widths = {sizeof(uint64_t), 1}},
        operation};
    *out = &self->base;
    return CE_OK;
}

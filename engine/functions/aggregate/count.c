/* count.c: the number of rows where the argument is not null. */
#include "functions/aggregate/accumulator.h"

static ce_status count_update(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                              ce_error *err) {
    CE_TRY(ce_grouping_where_null(&grouping, args, false, NULL, arena, err));
    uint64_t *counts = self->states.arrays[0].values;
    if (ce_grouping_is_few(grouping)) {
        const uint32_t *sizes = ce_grouping_sizes(grouping);
        for (size_t group = 0; group < grouping->group_count; group++) counts[group] += sizes[group];
        return CE_OK;
    }
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        ce_prefetch_state(counts, sizeof *counts, groups, row, rows);
        counts[groups[row]]++;
    }
    return CE_OK;
}

static ce_status count_merge(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                             ce_error *err) {
    CE_TRY(ce_vector_flatten(args, grouping->rows, arena, args, err));
    uint64_t *counts = self->states.arrays[0].values;
    const uint64_t *added = args->values;
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) counts[groups[row]] += added[row];
    return CE_OK;
}

static ce_status count_emit(ce_accumulator *self, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                            ce_error *err) {
    uint64_t *counts;
    CE_SCRATCH(counts, arena, count, err);
    memcpy(counts, (const uint64_t *)self->states.arrays[0].values + first_group, count * sizeof *counts);
    *out = ce_flat(self->column_types, sizeof *counts, counts, NULL);
    return CE_OK;
}

ce_status ce_count_new(ce_pool *pool, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class count_class = {.update = count_update, .merge = count_merge, .emit = count_emit};
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_accumulator){
        .kind = &count_class, .column_count = 1, .column_types = {{.kind = CE_LONG}}, .initial_widths = {8}};
    return CE_OK;
}

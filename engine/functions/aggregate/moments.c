/* moments.c: what variances are made of, by Welford's method. Each step repeats Spark's operations in Spark's order, so
 * that the same rows in the same order give the same bits. */
#include "functions/aggregate/accumulator.h"

enum { COUNT, MEAN, SQUARES, COLUMNS };

/* `squares` is the sum of the squared distances from the mean. */
typedef struct {
    double count, mean, squares;
} moments;

static ce_status moments_update(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    CE_TRY(ce_grouping_where_null(&grouping, args, false, args, arena, err));
    if (grouping->rows == 0) return CE_OK;
    CE_TRY(ce_vector_flatten(args, grouping->rows, arena, args, err));
    moments *states = self->states.arrays[0].values;
    const double *values = args->values;
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        ce_prefetch_state(states, sizeof *states, groups, row, rows);
        const moments old = states[groups[row]];
        const double count = old.count + 1, delta = values[row] - old.mean, share = delta / count;
        states[groups[row]] = (moments){count, old.mean + share, old.squares + delta * (delta - share)};
    }
    return CE_OK;
}

static ce_status moments_merge(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                               ce_error *err) {
    for (size_t c = 0; c < COLUMNS; c++) CE_TRY(ce_vector_flatten(&args[c], grouping->rows, arena, &args[c], err));
    moments *states = self->states.arrays[0].values;
    const double *counts = args[COUNT].values, *means = args[MEAN].values, *squares = args[SQUARES].values;
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        ce_prefetch_state(states, sizeof *states, groups, row, rows);
        const moments old = states[groups[row]];
        const double count = old.count + counts[row], delta = means[row] - old.mean;
        const double share = count == 0 ? 0 : delta / count;
        states[groups[row]] = (moments){count, old.mean + share * counts[row],
                                        old.squares + squares[row] + delta * share * old.count * counts[row]};
    }
    return CE_OK;
}

static ce_status moments_emit(const ce_accumulator *self, size_t first_group, size_t count, ce_arena *arena,
                              ce_vector *out, ce_error *err) {
    const moments *states = (const moments *)self->states.arrays[0].values + first_group;
    double *columns[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        CE_SCRATCH(columns[c], arena, count, err);
        out[c] = ce_flat(&self->column_types[c], sizeof(double), columns[c], NULL);
    }
    for (size_t i = 0; i < count; i++) {
        columns[COUNT][i] = states[i].count;
        columns[MEAN][i] = states[i].mean;
        columns[SQUARES][i] = states[i].squares;
    }
    return CE_OK;
}

ce_status ce_moments_new(ce_pool *pool, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class moments_class = {moments_update, moments_merge, moments_emit};
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_accumulator){.kind = &moments_class,
                             .column_count = COLUMNS,
                             .column_types = {{.kind = CE_DOUBLE}, {.kind = CE_DOUBLE}, {.kind = CE_DOUBLE}},
                             .initial_widths = {sizeof(moments)}};
    return CE_OK;
}

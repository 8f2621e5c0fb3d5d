/* moments.c: what variances, skewness, kurtosis and covariances are made of, by Welford's method. Each step repeats
 * Spark's operations in Spark's order, so that the same rows in the same order give the same bits.
 *
 * A state is a double for each column. The loops are inlined with that number as a constant. */
#include "functions/aggregate/accumulator.h"

/* The last three are the sums of those powers of the distances from the mean. */
enum { COUNT, MEAN, SQUARES, CUBES, FOURTHS };
/* Of pairs, after their COUNT. */
enum { X_MEAN = 1, Y_MEAN, PRODUCTS, X_SQUARES, Y_SQUARES };

/* Takes a row's arguments, or another state, into `state`. */
typedef void step(size_t columns, double *restrict state, const double *restrict row);

CE_INLINE void add_value(size_t columns, double *restrict state, const double *restrict row) {
    const double delta = row[0] - state[MEAN], share = delta / ++state[COUNT];
    const double delta2 = delta * delta, share2 = share * share;
    state[MEAN] += share;
    state[SQUARES] += delta * (delta - share);
    if (columns > CUBES) state[CUBES] = state[CUBES] - 3 * share * state[SQUARES] + delta * (delta2 - share2);
    if (columns <= FOURTHS) return;
    state[FOURTHS] = state[FOURTHS] - 4 * share * state[CUBES] - 6 * share2 * state[SQUARES] +
                     delta * (delta * delta2 - share * share2);
}

/* The higher powers go first, since they need the old sums of the lower ones. */
CE_INLINE void add_moments(size_t columns, double *restrict state, const double *restrict other) {
    const double n1 = state[COUNT], n2 = other[COUNT], count = n1 + n2;
    const double delta = other[MEAN] - state[MEAN], share = count == 0 ? 0 : delta / count;
    if (columns > FOURTHS) {
        state[FOURTHS] = state[FOURTHS] + other[FOURTHS] +
                         share * share * share * delta * n1 * n2 * (n1 * n1 - n1 * n2 + n2 * n2) +
                         6 * share * share * (n1 * n1 * other[SQUARES] + n2 * n2 * state[SQUARES]) +
                         4 * share * (n1 * other[CUBES] - n2 * state[CUBES]);
    }
    if (columns > CUBES) {
        state[CUBES] = state[CUBES] + other[CUBES] + share * share * delta * n1 * n2 * (n1 - n2) +
                       3 * share * (n1 * other[SQUARES] - n2 * state[SQUARES]);
    }
    state[SQUARES] = state[SQUARES] + other[SQUARES] + delta * share * n1 * n2;
    state[MEAN] += share * n2;
    state[COUNT] = count;
}

CE_INLINE void add_pair(size_t columns, double *restrict state, const double *restrict row) {
    const double x = row[0], y = row[1], dx = x - state[X_MEAN], dy = y - state[Y_MEAN], count = ++state[COUNT];
    state[X_MEAN] += dx / count;
    state[Y_MEAN] += dy / count;
    state[PRODUCTS] += dx * (y - state[Y_MEAN]);
    if (columns <= X_SQUARES) return;
    state[X_SQUARES] += dx * (x - state[X_MEAN]);
    state[Y_SQUARES] += dy * (y - state[Y_MEAN]);
}

CE_INLINE void add_comoments(size_t columns, double *restrict state, const double *restrict other) {
    const double n1 = state[COUNT], n2 = other[COUNT], count = n1 + n2;
    const double dx = other[X_MEAN] - state[X_MEAN], x_share = count == 0 ? 0 : dx / count;
    const double dy = other[Y_MEAN] - state[Y_MEAN], y_share = count == 0 ? 0 : dy / count;
    state[COUNT] = count;
    state[X_MEAN] += x_share * n2;
    state[Y_MEAN] += y_share * n2;
    state[PRODUCTS] = state[PRODUCTS] + other[PRODUCTS] + dx * y_share * n1 * n2;
    if (columns <= X_SQUARES) return;
    state[X_SQUARES] = state[X_SQUARES] + other[X_SQUARES] + dx * x_share * n1 * n2;
    state[Y_SQUARES] = state[Y_SQUARES] + other[Y_SQUARES] + dy * y_share * n1 * n2;
}

CE_INLINE ce_status add_rows(step *add, size_t columns, size_t arg_count, ce_accumulator *self, ce_grouping *grouping,
                             ce_vector *args, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_grouping_flat_values(&grouping, args, arg_count, 0, arena, err));
    double *states = self->states.arrays[0].values;
    const uint32_t *groups = grouping->groups;
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        ce_prefetch_state(states, columns * sizeof *states, groups, row, rows);
        double values[CE_MAX_STATE_COLUMNS];
        for (size_t a = 0; a < arg_count; a++) values[a] = ((const double *)args[a].values)[row];
        add(columns, states + groups[row] * columns, values);
    }
    return CE_OK;
}

static ce_status moments_update(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    if (self->column_count == 3) return add_rows(add_value, 3, 1, self, grouping, args, arena, err);
    if (self->column_count == 4) return add_rows(add_value, 4, 1, self, grouping, args, arena, err);
    return add_rows(add_value, 5, 1, self, grouping, args, arena, err);
}

static ce_status moments_merge(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                               ce_error *err) {
    if (self->column_count == 3) return add_rows(add_moments, 3, 3, self, grouping, args, arena, err);
    if (self->column_count == 4) return add_rows(add_moments, 4, 4, self, grouping, args, arena, err);
    return add_rows(add_moments, 5, 5, self, grouping, args, arena, err);
}

static ce_status comoments_update(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                  ce_error *err) {
    if (self->column_count == 4) return add_rows(add_pair, 4, 2, self, grouping, args, arena, err);
    return add_rows(add_pair, 6, 2, self, grouping, args, arena, err);
}

static ce_status comoments_merge(ce_accumulator *self, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                 ce_error *err) {
    if (self->column_count == 4) return add_rows(add_comoments, 4, 4, self, grouping, args, arena, err);
    return add_rows(add_comoments, 6, 6, self, grouping, args, arena, err);
}

static ce_status emit_doubles(ce_accumulator *self, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    const size_t columns = self->column_count;
    const double *states = (const double *)self->states.arrays[0].values + first_group * columns;
    for (size_t c = 0; c < columns; c++) {
        double *values;
        CE_SCRATCH(values, arena, count, err);
        for (size_t i = 0; i < count; i++) values[i] = states[i * columns + c];
        out[c] = ce_flat(&self->column_types[c], sizeof *values, values, NULL);
    }
    return CE_OK;
}

static ce_status new_doubles(ce_pool *pool, const ce_accumulator_class *kind, size_t columns, ce_accumulator **out,
                             ce_error *err) {
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_accumulator){.kind = kind, .column_count = columns, .initial_widths = {columns * sizeof(double)}};
    for (size_t c = 0; c < columns; c++) (*out)->column_types[c] = *ce_type_of(CE_DOUBLE);
    return CE_OK;
}

ce_status ce_moments_new(ce_pool *pool, unsigned order, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {.update = moments_update, .merge = moments_merge, .emit = emit_doubles};
    return new_doubles(pool, &kind, order + 1, out, err);
}

ce_status ce_comoments_new(ce_pool *pool, bool with_squares, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = comoments_update, .merge = comoments_merge, .emit = emit_doubles};
    return new_doubles(pool, &kind, with_squares ? 6 : 4, out, err);
}

/* frequencies.c: percentile and mode, which count each distinct value.
 *
 * Spark's state is a series of UnsafeRows of a value and its count, each after its size as a Java int, and then -1. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/reader.h"
#include "functions/aggregate/byte_column.h"
#include "functions/aggregate/hash_order.h"
#include "functions/aggregate/quantiles.h"
#include "functions/aggregate/sorting.h"
#include "vector/nested.h"

enum { VALUE, COUNT, FIELDS };
enum { SIZE_BYTES = 4, LEAST_ROW_BYTES = 24 };
#define END_MARK UINT32_MAX

typedef struct {
    ce_bags bags;
    ce_type fields[FIELDS], row;
    ce_percentile_options percentile;
    ce_mode_ties ties;
    bool shows_hash_order;
} counter;

static ce_status negative_frequency(const counter *self, int64_t frequency, ce_error *err) {
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRId64, frequency);
    ce_error_set(err, "NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "negativeValue", text, NULL);
    err->expr_id = self->percentile.expr_id;
    return CE_FAILED;
}

static ce_status keep_positive_weights(const counter *self, ce_grouping **grouping, ce_vector *args, ce_arena *arena,
                                       ce_error *err) {
    CE_TRY(ce_vector_resize(&args[COUNT], (*grouping)->rows, sizeof(int64_t), arena, &args[COUNT], err));
    const int64_t *weights = args[COUNT].values;
    uint64_t positive[CE_BATCH_ROWS / 64] = {0};
    for (size_t row = 0; row < (*grouping)->rows; row++) {
        if (weights[row] < 0) return negative_frequency(self, weights[row], err);
        if (weights[row] > 0) ce_bit_set(positive, row);
    }
    return ce_grouping_keep(grouping, positive, args, FIELDS, arena, err);
}

static ce_status counts_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                               ce_error *err) {
    counter *self = (counter *)base;
    const bool is_weighted = self->percentile.is_weighted;
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1 + is_weighted, 0, arena, err));
    if (is_weighted) CE_TRY(keep_positive_weights(self, &grouping, args, arena, err));
    const ce_bag_input input = {grouping->rows, grouping->groups, args[VALUE], is_weighted ? args[COUNT].values : NULL,
                                NULL};
    return ce_bags_add(&self->bags, input, arena, err);
}

/* Appends a view of each of a state's rows. */
static ce_status split_state(const ce_string *state, ce_string *rows, size_t *count, ce_error *err) {
    ce_reader reader = {ce_string_data(state), state->size};
    for (const uint8_t *at;;) {
        CE_TRY(ce_take(&reader, 1, SIZE_BYTES, &at, err));
        const uint32_t size = __builtin_bswap32(ce_load32(at));
        if (size == END_MARK) return CE_OK;
        if (size < LEAST_ROW_BYTES) return ce_corrupt(err, "a value and its count cannot take %u bytes", size);
        CE_TRY(ce_take(&reader, 1, size, &at, err));
        rows[(*count)++] = ce_string_of(at, size);
    }
}

/* Each state becomes a span of the contents. */
static ce_status read_states(const counter *self, const ce_string *states, size_t count, ce_arena *arena,
                             ce_bag_contents *out, ce_error *err) {
    size_t most_rows = 0, rows = 0;
    for (size_t i = 0; i < count; i++) most_rows += states[i].size / (SIZE_BYTES + LEAST_ROW_BYTES);
    ce_string *views;
    ce_span *spans;
    CE_SCRATCH(views, arena, most_rows, err);
    CE_SCRATCH(spans, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        const size_t start = rows;
        CE_TRY(split_state(&states[i], views, &rows, err));
        spans[i] = (ce_span){(uint32_t)start, (uint32_t)(rows - start)};
    }
    const ce_vector packed = ce_flat(&self->row, sizeof *views, views, NULL);
    ce_vector fields[FIELDS];
    for (size_t f = 0; f < FIELDS; f++) CE_TRY(ce_struct_field(&packed, rows, f, arena, &fields[f], err));
    *out = (ce_bag_contents){count, rows, spans, fields[VALUE], fields[COUNT].values, NULL};
    if (!self->shows_hash_order) return CE_OK;
    CE_TRY(ce_bag_contents_start_order(out, arena, err));
    return ce_order_as_open_hash_maps(out, arena, err);
}

static ce_status counts_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                              ce_error *err) {
    counter *self = (counter *)base;
    ce_bag_contents others;
    uint32_t *groups;
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1, 0, arena, err));
    CE_TRY(read_states(self, args->values, grouping->rows, arena, &others, err));
    CE_TRY(ce_groups_of_spans(grouping, others.spans, others.rows, arena, &groups, err));
    return ce_bags_add(&self->bags, (ce_bag_input){others.rows, groups, others.values, others.counts, NULL}, arena,
                       err);
}

static ce_status read_counts(counter *self, size_t first_group, size_t count, ce_arena *arena, ce_bag_contents *out,
                             ce_error *err) {
    CE_TRY(ce_bags_read(&self->bags, first_group, count, arena, out, err));
    return self->shows_hash_order ? ce_order_as_open_hash_maps(out, arena, err) : CE_OK;
}

static ce_status counts_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                             ce_error *err) {
    counter *self = (counter *)base;
    ce_bag_contents contents;
    CE_TRY(read_counts(self, first_group, count, arena, &contents, err));
    const ce_vector fields[FIELDS] = {contents.values,
                                      ce_flat(&self->fields[COUNT], sizeof *contents.counts, contents.counts, NULL)};
    const ce_vector pairs = ce_open_struct(&self->row, fields, NULL);
    ce_vector rows;
    CE_TRY(ce_vector_pack(&pairs, contents.rows, arena, &rows, err));
    const ce_string *row = rows.values;
    size_t total_bytes = (count + contents.rows) * SIZE_BYTES;
    for (size_t i = 0; i < contents.rows; i++) total_bytes += row[i].size;
    ce_byte_column states;
    CE_TRY(ce_byte_column_open(base->column_types, count, total_bytes, arena, &states, out, err));
    for (size_t group = 0; group < count; group++) {
        for (size_t left = contents.spans[group].count; left > 0; left--, row++) {
            ce_put_java_int(&states, row->size);
            ce_put_bytes(&states, row->pointer, row->size);
        }
        ce_put_java_int(&states, END_MARK);
        ce_end_value(&states);
    }
    return CE_OK;
}

/* The first row of a span whose running total is at least `wanted`, or else its last. */
static size_t row_reaching(const int64_t *totals, ce_span span, double wanted) {
    size_t low = span.start, high = span.start + span.count - 1;
    for (const int64_t target = ce_java_long(wanted); low < high;) {
        const size_t middle = (low + high) / 2;
        if (totals[middle] < target) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static double percentile_of(ce_percentile_method method, const ce_vector *values, const int64_t *totals, ce_span span,
                            double percentage) {
    const int64_t total = totals[span.start + span.count - 1];
    if (method == CE_PERCENTILE_DISCRETE) {
        return ce_number_at(values, row_reaching(totals, span, ceil((double)total * percentage)));
    }
    const double position = (double)(int64_t)((uint64_t)total - 1) * percentage;
    const double below = floor(position), above = ceil(position);
    const size_t lower = row_reaching(totals, span, below + 1), upper = row_reaching(totals, span, above + 1);
    if (method == CE_PERCENTILE_LOWER || ce_compare_rows(values, lower, upper) == 0) return ce_number_at(values, lower);
    return (above - position) * ce_number_at(values, lower) + (position - below) * ce_number_at(values, upper);
}

static ce_status percentile_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena,
                                   ce_vector *out, ce_error *err) {
    counter *self = (counter *)base;
    const ce_quantiles *quantiles = &self->percentile.quantiles;
    ce_bag_contents contents;
    CE_TRY(read_counts(self, first_group, count, arena, &contents, err));
    CE_TRY(ce_sort_spans(&contents.values, contents.rows, (ce_direction){.descending = self->percentile.descending},
                         contents.spans, count, contents.order, arena, err));
    CE_TRY(ce_bag_contents_rearrange(&contents, arena, err));
    int64_t *totals;
    double *results;
    const uint64_t *validity;
    CE_SCRATCH(totals, arena, contents.rows, err);
    CE_SCRATCH(results, arena, count * quantiles->count, err);
    for (size_t group = 0, at = 0; group < count; group++) {
        const ce_span span = contents.spans[group];
        uint64_t total = 0;
        for (size_t row = span.start; row < span.start + span.count; row++) {
            totals[row] = (int64_t)(total += contents.counts[row]);
        }
        for (size_t p = 0; p < quantiles->count; p++) {
            const double percentage = quantiles->percentages[p];
            results[at++] =
                span.count ? percentile_of(self->percentile.method, &contents.values, totals, span, percentage) : 0;
        }
    }
    CE_TRY(ce_bag_contents_validity(&contents, arena, &validity, err));
    return ce_quantile_results(quantiles, results, count, validity, arena, out, err);
}

static uint32_t commonest_row(ce_mode_ties ties, const ce_vector *keys, const uint64_t *counts, ce_span span) {
    uint32_t best = span.start;
    for (uint32_t row = span.start + 1; row < span.start + span.count; row++) {
        const bool wins_tie = counts[row] == counts[best] && ties != CE_MODE_OF_ANY &&
                              ce_compare_rows(keys, row, best) == (ties == CE_MODE_OF_LEAST ? -1 : 1);
        if (counts[row] > counts[best] || wins_tie) best = row;
    }
    return best;
}

static ce_status mode_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                             ce_error *err) {
    counter *self = (counter *)base;
    ce_bag_contents contents;
    CE_TRY(read_counts(self, first_group, count, arena, &contents, err));
    *out = ce_nulls(&base->result_type);
    if (contents.rows == 0) return CE_OK;
    ce_vector keys = contents.values;
    uint32_t *rows;
    if (self->ties != CE_MODE_OF_ANY) CE_TRY(ce_sort_keys_of(&keys, contents.rows, arena, &keys, err));
    CE_SCRATCH(rows, arena, count, err);
    for (size_t group = 0; group < count; group++) {
        const ce_span span = contents.spans[group];
        rows[group] = span.count ? commonest_row(self->ties, &keys, contents.counts, span) : 0;
    }
    CE_TRY(ce_vector_gather(&contents.values, rows, count, arena, out, err));
    CE_TRY(ce_bag_contents_validity(&contents, arena, &out->validity, err));
    return ce_vector_own_strings(out, count, arena, out, err);
}

static ce_status new_counter(ce_pool *pool, const ce_accumulator_class *kind, const ce_type *type, ce_type result,
                             counter **out, ce_error *err) {
    CE_ALLOC(*out, pool, 1, err);
    **out = (counter){
        .bags = {{.kind = kind, .column_count = 1, .column_types = {{.kind = CE_BINARY}}, .result_type = result},
                 CE_BAG_COUNTS,
                 *type},
        .fields = {*type, {.kind = CE_LONG}},
        .row = {.kind = CE_STRUCT, .child_count = FIELDS, .children = (*out)->fields},
    };
    return CE_OK;
}

ce_status ce_percentile_new(ce_pool *pool, const ce_type *type, ce_percentile_options options, ce_accumulator **out,
                            ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = counts_update, .merge = counts_merge, .emit = counts_emit, .finish = percentile_finish};
    counter *self;
    CE_TRY(new_counter(pool, &kind, type, options.quantiles.type, &self, err));
    self->percentile = options;
    *out = &self->bags.base;
    return CE_OK;
}

ce_status ce_mode_new(ce_pool *pool, const ce_type *type, ce_mode_ties ties, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = counts_update, .merge = counts_merge, .emit = counts_emit, .finish = mode_finish};
    counter *self;
    CE_TRY(new_counter(pool, &kind, type, *type, &self, err));
    self->ties = ties;
    self->shows_hash_order = ties == CE_MODE_OF_ANY;
    *out = &self->bags.base;
    return CE_OK;
}

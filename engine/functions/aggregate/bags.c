#include "functions/aggregate/bags.h"

#include <math.h>

#include "store/key_index.h"

enum { GROUP, VALUE, COLUMNS };
#define QUIET_NAN UINT64_C(0x7FF8000000000000)

typedef struct {
    ce_type types[COLUMNS];
    ce_key_index *index; /* Numbers the distinct entries. Its keys are the log, unless they stand for floats. */
    ce_table *own_log;
    uint64_t *counts; /* For each entry. */
    uint64_t nan_count;
    uint32_t *starts, *order; /* The entries by group, as of these sizes: */
    size_t ordered_entries, ordered_groups;
} shared_state;

static ce_status open_state(ce_bags *self, shared_state **out, ce_error *err) {
    static const ce_type float_keys[COLUMNS] = {{.kind = CE_INT}, {.kind = CE_LONG}};
    ce_states *states = &self->base.states;
    if ((*out = states->shared)) return CE_OK;
    CE_ZALLOC(*out, states->pool, 1, err);
    shared_state *state = states->shared = *out;
    state->types[GROUP] = *ce_type_of(CE_INT);
    state->types[VALUE] = self->element;
    const bool floating = ce_is_floating(&self->element);
    if (self->kind == CE_BAG_LIST || floating) {
        CE_TRY(ce_table_open(states->pool, (ce_schema){COLUMNS, state->types}, &state->own_log, err));
    }
    if (self->kind == CE_BAG_LIST) return CE_OK;
    return ce_key_index_open(states->pool, (ce_schema){COLUMNS, floating ? float_keys : state->types}, 0, &state->index,
                             err);
}

static const ce_batch *log_of(const shared_state *state) {
    return ce_table_view(state->own_log ? state->own_log : ce_key_index_keys(state->index));
}

/* Integers that are equal where the bag takes the floats to be. */
static ce_status key_floats(ce_bag_kind kind, shared_state *state, size_t rows, ce_arena *arena, ce_vector *floats,
                            ce_error *err) {
    uint64_t *keys;
    CE_SCRATCH(keys, arena, rows, err);
    for (size_t i = 0; i < rows; i++) {
        const double value =
            floats->width == 4 ? ((const float *)floats->values)[i] : ((const double *)floats->values)[i];
        keys[i] = kind == CE_BAG_SET && value == 0 ? 0 : ce_load64(&value);
        if (isnan(value)) keys[i] = QUIET_NAN + (kind == CE_BAG_SET ? state->nan_count++ : 0);
    }
    *floats = ce_flat(ce_type_of(CE_LONG), sizeof *keys, keys, NULL);
    return CE_OK;
}

/* Gives the number of each row's entry, and for each new entry its first row. */
static ce_status find_entries(ce_bag_kind kind, shared_state *state, const ce_batch *rows, uint32_t *entries,
                              uint32_t *first_rows, ce_arena *arena, ce_error *err) {
    const size_t known = ce_key_index_groups(state->index);
    ce_vector keys[COLUMNS] = {rows->columns[GROUP], rows->columns[VALUE]};
    if (state->own_log) CE_TRY(key_floats(kind, state, rows->rows, arena, &keys[VALUE], err));
    CE_TRY(ce_key_index_insert(state->index, &(ce_batch){rows->rows, NULL, COLUMNS, keys}, entries, err));
    const size_t added = ce_key_index_groups(state->index) - known;
    for (size_t row = rows->rows; added && row-- > 0;) {
        if (entries[row] >= known) first_rows[entries[row] - known] = (uint32_t)row;
    }
    if (!state->own_log) return CE_OK;
    ce_batch arrivals;
    CE_TRY(ce_batch_gather(rows, first_rows, added, arena, &arrivals, err));
    return ce_table_append(state->own_log, &arrivals, err);
}

static ce_status add_distinct(ce_bags *self, shared_state *state, const ce_batch *rows, ce_bag_input input,
                              ce_arena *arena, ce_error *err) {
    uint32_t *entries, *first_rows;
    CE_SCRATCH(entries, arena, CE_MIN(rows->rows, CE_BATCH_ROWS), err);
    CE_SCRATCH(first_rows, arena, CE_MIN(rows->rows, CE_BATCH_ROWS), err);
    for (size_t start = 0; start < rows->rows; start += CE_BATCH_ROWS) {
        const size_t known = log_of(state)->rows;
        ce_batch part;
        CE_TRY(ce_batch_slice(rows, start, CE_MIN(rows->rows - start, CE_BATCH_ROWS), arena, &part, err));
        CE_TRY(find_entries(self->kind, state, &part, entries, first_rows, arena, err));
        const size_t added = log_of(state)->rows - known;
        for (size_t i = 0; input.is_new && i < added; i++) input.is_new[start + first_rows[i]] = 1;
        if (self->kind != CE_BAG_COUNTS) continue;
        const size_t width = sizeof *state->counts;
        CE_TRY(ce_pool_grow(self->base.states.pool, &state->counts, known * width, (known + added) * width, err));
        memset(state->counts + known, 0, added * width);
        for (size_t i = 0; i < part.rows; i++) state->counts[entries[i]] += input.counts ? input.counts[start + i] : 1;
    }
    return CE_OK;
}

ce_status ce_bags_add(ce_bags *self, ce_bag_input input, ce_arena *arena, ce_error *err) {
    shared_state *state;
    CE_TRY(open_state(self, &state, err));
    const ce_vector columns[COLUMNS] = {ce_flat(&state->types[GROUP], sizeof *input.groups, input.groups, NULL),
                                        input.values};
    const ce_batch rows = {input.rows, NULL, COLUMNS, columns};
    if (input.is_new) memset(input.is_new, 0, input.rows);
    CE_TRY(state->index ? add_distinct(self, state, &rows, input, arena, err)
                        : ce_table_append(state->own_log, &rows, err));
    self->base.states.shared_growth_bytes =
        (state->index ? ce_key_index_growth_bytes(state->index, CE_BATCH_ROWS) : 0) +
        (state->own_log ? ce_table_growth_bytes(state->own_log, CE_BATCH_ROWS) : 0);
    return CE_OK;
}

ce_status ce_groups_of_spans(const ce_grouping *grouping, const ce_span *spans, size_t rows, ce_arena *arena,
                             uint32_t **out, ce_error *err) {
    uint32_t *groups;
    CE_SCRATCH(groups, arena, rows, err);
    for (size_t row = 0; row < grouping->rows; row++) {
        for (size_t i = 0; i < spans[row].count; i++) groups[spans[row].start + i] = grouping->groups[row];
    }
    *out = groups;
    return CE_OK;
}

static ce_status order_entries(ce_states *states, shared_state *state, ce_error *err) {
    const ce_batch *log = log_of(state);
    if (state->ordered_entries == log->rows && state->ordered_groups == states->group_count) return CE_OK;
    CE_TRY(ce_pool_grow(states->pool, &state->starts, 0, (states->group_count + 1) * sizeof *state->starts, err));
    CE_TRY(ce_pool_grow(states->pool, &state->order, 0, log->rows * sizeof *state->order, err));
    ce_order_by_group(log->columns[GROUP].values, log->rows, states->group_count, state->starts, state->order);
    state->ordered_entries = log->rows;
    state->ordered_groups = states->group_count;
    return CE_OK;
}

/* Replaces the values and their counts with those at the listed rows. */
static ce_status gather(ce_bag_contents *contents, const uint32_t *rows, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_vector_gather(&contents->values, rows, contents->rows, arena, &contents->values, err));
    if (!contents->counts) return CE_OK;
    uint64_t *counts;
    CE_SCRATCH(counts, arena, contents->rows, err);
    for (size_t i = 0; i < contents->rows; i++) counts[i] = contents->counts[rows[i]];
    contents->counts = counts;
    return CE_OK;
}

ce_status ce_bags_read(ce_bags *self, size_t first_group, size_t count, ce_arena *arena, ce_bag_contents *out,
                       ce_error *err) {
    shared_state *state;
    CE_TRY(open_state(self, &state, err));
    CE_TRY(order_entries(&self->base.states, state, err));
    const uint32_t *starts = state->starts + first_group;
    ce_span *spans;
    CE_SCRATCH(spans, arena, count, err);
    for (size_t i = 0; i < count; i++) spans[i] = (ce_span){starts[i] - starts[0], starts[i + 1] - starts[i]};
    *out =
        (ce_bag_contents){count, starts[count] - starts[0], spans, log_of(state)->columns[VALUE], state->counts, NULL};
    out->values.type = &self->element;
    CE_TRY(ce_bag_contents_start_order(out, arena, err));
    return gather(out, state->order + starts[0], arena, err);
}

ce_status ce_bag_contents_start_order(ce_bag_contents *contents, ce_arena *arena, ce_error *err) {
    CE_SCRATCH(contents->order, arena, contents->rows, err);
    for (uint32_t i = 0; i < contents->rows; i++) contents->order[i] = i;
    return CE_OK;
}

ce_status ce_bag_contents_rearrange(ce_bag_contents *contents, ce_arena *arena, ce_error *err) {
    return gather(contents, contents->order, arena, err);
}

ce_status ce_bag_contents_validity(const ce_bag_contents *contents, ce_arena *arena, const uint64_t **out,
                                   ce_error *err) {
    uint8_t *valid;
    CE_SCRATCH(valid, arena, contents->group_count, err);
    for (size_t i = 0; i < contents->group_count; i++) valid[i] = contents->spans[i].count > 0;
    return ce_validity_from_flags(valid, contents->group_count, arena, out, err);
}

#include "functions/aggregate/collect.h"

#include "functions/aggregate/byte_column.h"
#include "functions/aggregate/hash_order.h"
#include "vector/nested.h"
#include "vector/packed.h"

enum { WORD = 8, LEAST_STATE_BYTES = 3 * WORD };

typedef struct {
    ce_bags bags; /* The one state array has the ce_scala_set of each group, if the order of a set is to be shown. */
    ce_type value, array, row; /* The argument's type, and those of the state. */
    ce_listagg_options listagg;
} collector;

/* Spark's sets hold binary values as arrays of bytes. */
static bool holds_byte_arrays(const collector *self) { return self->value.kind != self->bags.element.kind; }

static size_t byte_array_size(size_t count) { return WORD + WORD * ce_words(count) + ce_round_up(count, WORD); }

static ce_status to_byte_arrays(const ce_type *type, size_t rows, ce_arena *arena, ce_vector *vector, ce_error *err) {
    const ce_string *values = vector->values;
    size_t total_bytes = 0;
    for (size_t i = 0; i < rows; i++) total_bytes += byte_array_size(values[i].size);
    ce_byte_column arrays;
    CE_TRY(ce_byte_column_open(type, rows, total_bytes, arena, &arrays, vector, err));
    for (size_t i = 0; i < rows; i++) {
        const uint64_t count = values[i].size;
        ce_put_bytes(&arrays, &count, WORD);
        ce_put_zeros(&arrays, WORD * ce_words(count));
        ce_put_bytes(&arrays, ce_string_data(&values[i]), count);
        ce_put_zeros(&arrays, ce_round_up(count, WORD) - count);
        ce_end_value(&arrays);
    }
    return CE_OK;
}

static ce_status from_byte_arrays(const ce_type *type, size_t rows, ce_arena *arena, ce_vector *vector, ce_error *err) {
    ce_string *values;
    CE_SCRATCH(values, arena, rows, err);
    for (size_t i = 0; i < rows; i++) {
        const ce_slots bytes = ce_packed_elements(vector->type, (const ce_string *)vector->values + i, 0);
        values[i] = ce_string_of(bytes.slots, bytes.count);
    }
    *vector = ce_flat(type, sizeof *values, values, NULL);
    return CE_OK;
}

static ce_scala_set *sets_of(const collector *self) {
    return self->bags.base.finishes ? self->bags.base.states.arrays[0].values : NULL;
}

static ce_status collect_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    collector *self = (collector *)base;
    ce_scala_set *sets = sets_of(self);
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1, 0, arena, err));
    if (holds_byte_arrays(self)) CE_TRY(to_byte_arrays(&self->bags.element, grouping->rows, arena, args, err));
    ce_bag_input input = {.rows = grouping->rows, .groups = grouping->groups, .values = *args};
    if (sets) CE_SCRATCH(input.is_new, arena, input.rows, err);
    CE_TRY(ce_bags_add(&self->bags, input, arena, err));
    for (size_t row = 0; sets && row < input.rows; row++) ce_scala_set_add(&sets[input.groups[row]], input.is_new[row]);
    return CE_OK;
}

static ce_status collect_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                               ce_error *err) {
    collector *self = (collector *)base;
    ce_scala_set *sets = sets_of(self);
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1, 0, arena, err));
    for (size_t row = 0; row < grouping->rows; row++) {
        if (((const ce_string *)args->values)[row].size < LEAST_STATE_BYTES)
            return ce_corrupt(err, "a list ends early");
    }
    ce_vector lists;
    args->type = &self->row;
    CE_TRY(ce_struct_field(args, grouping->rows, 0, arena, &lists, err));
    CE_TRY(ce_vector_unpack(&lists, grouping->rows, arena, &lists, err));
    const ce_span *spans = lists.values;
    uint32_t *groups;
    CE_TRY(ce_groups_of_spans(grouping, spans, lists.entry_count, arena, &groups, err));
    for (size_t row = 0; sets && row < grouping->rows; row++) {
        ce_scala_set_add_all(&sets[grouping->groups[row]], spans[row].count);
    }
    const ce_bag_input input = {.rows = lists.entry_count, .groups = groups, .values = *lists.children};
    return ce_bags_add(&self->bags, input, arena, err);
}

static ce_vector as_arrays(const ce_type *type, const ce_bag_contents *contents) {
    return ce_open_list(type, contents->spans, &contents->values, contents->rows, NULL);
}

static ce_status collect_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    collector *self = (collector *)base;
    ce_bag_contents contents;
    CE_TRY(ce_bags_read(&self->bags, first_group, count, arena, &contents, err));
    const ce_vector arrays = as_arrays(&self->array, &contents), rows = ce_open_struct(&self->row, &arrays, NULL);
    CE_TRY(ce_vector_pack(&rows, count, arena, out, err));
    out->type = base->column_types;
    return CE_OK;
}

static ce_status collect_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                                ce_error *err) {
    collector *self = (collector *)base;
    ce_bag_contents contents;
    CE_TRY(ce_bags_read(&self->bags, first_group, count, arena, &contents, err));
    if (sets_of(self)) CE_TRY(ce_order_as_scala_sets(&contents, sets_of(self) + first_group, arena, err));
    if (holds_byte_arrays(self)) CE_TRY(from_byte_arrays(&self->value, contents.rows, arena, &contents.values, err));
    const ce_vector arrays = as_arrays(&base->result_type, &contents);
    return ce_vector_pack(&arrays, count, arena, out, err);
}

/* Sorting stably by each key, the last one first, leaves the values in order of all. */
static ce_status sort_values(const collector *self, ce_bag_contents *contents, ce_arena *arena, ce_error *err) {
    const bool has_fields = self->value.kind == CE_STRUCT;
    for (size_t k = self->listagg.key_count; k-- > 0;) {
        ce_vector keys = contents->values;
        if (has_fields) CE_TRY(ce_struct_field(&contents->values, contents->rows, k + 1, arena, &keys, err));
        CE_TRY(ce_sort_spans(&keys, contents->rows, self->listagg.directions[k], contents->spans, contents->group_count,
                             contents->order, arena, err));
    }
    if (has_fields) CE_TRY(ce_struct_field(&contents->values, contents->rows, 0, arena, &contents->values, err));
    return ce_bag_contents_rearrange(contents, arena, err);
}

static ce_status listagg_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                                ce_error *err) {
    collector *self = (collector *)base;
    ce_bag_contents contents;
    CE_TRY(ce_bags_read(&self->bags, first_group, count, arena, &contents, err));
    CE_TRY(sort_values(self, &contents, arena, err));
    const ce_string *value = contents.values.values, *delimiter = &self->listagg.delimiter;
    size_t most_bytes = contents.rows * delimiter->size;
    for (size_t i = 0; i < contents.rows; i++) most_bytes += value[i].size;
    ce_byte_column joined;
    CE_TRY(ce_byte_column_open(&base->result_type, count, most_bytes, arena, &joined, out, err));
    for (size_t group = 0; group < count; group++) {
        for (size_t i = 0; i < contents.spans[group].count; i++, value++) {
            if (i > 0) ce_put_bytes(&joined, ce_string_data(delimiter), delimiter->size);
            ce_put_bytes(&joined, ce_string_data(value), value->size);
        }
        ce_end_value(&joined);
    }
    return ce_bag_contents_validity(&contents, arena, &out->validity, err);
}

static ce_type parent_of(ce_kind kind, const ce_type *child) {
    return (ce_type){.kind = kind, .child_count = 1, .children = child};
}

static ce_status new_collector(ce_pool *pool, const ce_accumulator_class *kind, const ce_type *type, collector **out,
                               ce_error *err) {
    CE_ALLOC(*out, pool, 1, err);
    collector *self = *out;
    *self = (collector){
        .bags = {{.kind = kind, .column_count = 1, .column_types = {{.kind = CE_BINARY}}}, CE_BAG_LIST, *type},
        .value = *type,
        .array = parent_of(CE_ARRAY, &self->bags.element),
        .row = parent_of(CE_STRUCT, &self->array),
    };
    return CE_OK;
}

ce_status ce_collect_new(ce_pool *pool, const ce_type *type, bool distinct, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = collect_update, .merge = collect_merge, .emit = collect_emit, .finish = collect_finish};
    collector *self;
    CE_TRY(new_collector(pool, &kind, type, &self, err));
    *out = &self->bags.base;
    (*out)->result_type = parent_of(CE_ARRAY, &self->value);
    if (!distinct) return CE_OK;
    (*out)->initial_widths[0] = sizeof(ce_scala_set);
    self->bags.kind = CE_BAG_SET;
    if (type->kind == CE_BINARY) self->bags.element = parent_of(CE_ARRAY, ce_type_of(CE_BYTE));
    return CE_OK;
}

ce_status ce_listagg_new(ce_pool *pool, const ce_type *type, ce_listagg_options options, ce_accumulator **out,
                         ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = collect_update, .merge = collect_merge, .emit = collect_emit, .finish = listagg_finish};
    collector *self;
    CE_TRY(new_collector(pool, &kind, type, &self, err));
    self->listagg = options;
    *out = &self->bags.base;
    (*out)->result_type = type->kind == CE_STRUCT ? type->children[0] : *type;
    return CE_OK;
}

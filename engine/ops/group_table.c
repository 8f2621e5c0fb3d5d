#include "ops/group_table.h"

#include "store/key_index.h"

struct ce_group_table {
    ce_aggregation aggregation;
    ce_schema schemas[CE_GROUP_OUTPUT + 1];
    /* What is evaluated for every row: the keys, then each call's filter, or its arguments if it has none. */
    ce_expr **exprs;
    size_t expr_count;
    ce_pool *pool, *contents; /* The second holds the index and the states. */
    ce_key_index *index;      /* NULL while there are no groups, and without keys. */
    size_t group_count;
};

static ce_schema columns_of(const ce_accumulator *accumulator, ce_group_form form) {
    return form == CE_GROUP_STATES ? ce_accumulator_state_schema(accumulator)
                                   : ce_accumulator_output_schema(accumulator);
}

static size_t most_columns(const ce_aggregation *aggregation) {
    return aggregation->key_count + aggregation->call_count * CE_MAX_STATE_COLUMNS;
}

static ce_status describe_columns(ce_group_table *table, ce_group_form form, ce_error *err) {
    const ce_aggregation *aggregation = &table->aggregation;
    ce_schema *schema = &table->schemas[form];
    ce_type *types;
    CE_ALLOC(types, table->pool, most_columns(aggregation), err);
    schema->types = types;
    for (size_t k = 0; k < aggregation->key_count; k++) types[schema->count++] = *aggregation->keys[k]->type;
    for (size_t c = 0; c < aggregation->call_count; c++) {
        const ce_schema columns = columns_of(aggregation->calls[c].accumulator, form);
        for (size_t i = 0; i < columns.count; i++) types[schema->count++] = columns.types[i];
    }
    return CE_OK;
}

static ce_status list_exprs(ce_group_table *table, ce_error *err) {
    const ce_aggregation *aggregation = &table->aggregation;
    CE_ALLOC(table->exprs, table->pool, most_columns(aggregation), err);
    for (size_t k = 0; k < aggregation->key_count; k++) table->exprs[table->expr_count++] = aggregation->keys[k];
    for (size_t c = 0; c < aggregation->call_count; c++) {
        const ce_aggregate_call *call = &aggregation->calls[c];
        if (call->filter) table->exprs[table->expr_count++] = call->filter;
        for (size_t i = 0; !call->filter && i < call->arg_count; i++) table->exprs[table->expr_count++] = call->args[i];
    }
    return CE_OK;
}

ce_status ce_group_table_open(ce_pool *pool, ce_aggregation aggregation, ce_group_table **out, ce_error *err) {
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_group_table){.aggregation = aggregation, .pool = pool};
    CE_TRY(describe_columns(*out, CE_GROUP_STATES, err));
    CE_TRY(describe_columns(*out, CE_GROUP_OUTPUT, err));
    CE_TRY(list_exprs(*out, err));
    return ce_group_table_clear(*out, err);
}

ce_schema ce_group_table_schema(const ce_group_table *table, ce_group_form form) { return table->schemas[form]; }

size_t ce_group_table_groups(const ce_group_table *table) { return table->group_count; }

size_t ce_group_table_growth_bytes(const ce_group_table *table) {
    if (!table->index) return 0;
    size_t bytes = ce_key_index_growth_bytes(table->index, CE_BATCH_ROWS);
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        bytes += ce_accumulator_growth_bytes(table->aggregation.calls[c].accumulator, CE_BATCH_ROWS);
    }
    return bytes;
}

ce_status ce_group_table_clear(ce_group_table *table, ce_error *err) {
    ce_pool_destroy(table->contents);
    table->index = NULL;
    table->group_count = 0;
    table->contents = ce_pool_child(table->pool, err);
    if (!table->contents) return CE_FAILED;
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        ce_accumulator_reset(table->aggregation.calls[c].accumulator, table->contents);
    }
    return CE_OK;
}

static ce_status grow(ce_group_table *table, size_t group_count, ce_error *err) {
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        CE_TRY(ce_accumulator_grow(table->aggregation.calls[c].accumulator, group_count, err));
    }
    table->group_count = group_count;
    return CE_OK;
}

ce_status ce_group_table_add_empty_group(ce_group_table *table, ce_error *err) { return grow(table, 1, err); }

/* The keys are the first columns of `batch`. */
static ce_status find_groups(ce_group_table *table, const ce_batch *batch, ce_arena *arena, ce_grouping *out,
                             ce_error *err) {
    static const uint32_t only_group[CE_BATCH_ROWS];
    *out = (ce_grouping){.rows = batch->rows, .groups = only_group, .group_count = 1};
    const ce_schema key_schema = {table->aggregation.key_count, table->schemas[CE_GROUP_STATES].types};
    if (key_schema.count) {
        const ce_batch keys = {.rows = batch->rows, .column_count = key_schema.count, .columns = batch->columns};
        uint32_t *groups;
        CE_SCRATCH(groups, arena, batch->rows, err);
        if (!table->index) CE_TRY(ce_key_index_open(table->contents, key_schema, 0, &table->index, err));
        CE_TRY(ce_key_index_insert(table->index, &keys, groups, err));
        out->groups = groups;
        out->group_count = ce_key_index_groups(table->index);
    }
    out->new_groups = out->group_count - table->group_count;
    return grow(table, out->group_count, err);
}

static ce_status accumulate(ce_accumulator *accumulator, bool merges, ce_grouping *grouping, const ce_vector *columns,
                            size_t count, ce_arena *arena, ce_error *err) {
    ce_vector args[CE_MAX_STATE_COLUMNS];
    memcpy(args, columns, count * sizeof *args);
    return (merges ? accumulator->kind->merge : accumulator->kind->update)(accumulator, grouping, args, arena, err);
}

static ce_status accumulate_filtered(const ce_aggregate_call *call, ce_batch batch, const ce_vector *condition,
                                     ce_grouping *grouping, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_grouping_where(&grouping, condition, true, NULL, arena, err));
    if (grouping->rows == 0) return CE_OK;
    if (grouping->positions) {
        uint16_t *selection;
        CE_SCRATCH(selection, arena, grouping->rows, err);
        for (size_t i = 0; i < grouping->rows; i++) {
            selection[i] = batch.selection ? batch.selection[grouping->positions[i]] : grouping->positions[i];
        }
        batch.selection = selection;
        batch.rows = grouping->rows;
    }
    ce_batch args;
    CE_TRY(ce_exprs_eval(call->args, call->arg_count, &batch, arena, &args, err));
    return accumulate(call->accumulator, call->merges, grouping, args.columns, call->arg_count, arena, err);
}

static ce_status accumulate_input(ce_group_table *table, const ce_batch *input, const ce_batch *evaluated,
                                  ce_grouping *grouping, ce_arena *arena, ce_error *err) {
    const ce_vector *column = evaluated->columns + table->aggregation.key_count;
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        const ce_aggregate_call *call = &table->aggregation.calls[c];
        CE_TRY(call->filter
                   ? accumulate_filtered(call, *input, column, grouping, arena, err)
                   : accumulate(call->accumulator, call->merges, grouping, column, call->arg_count, arena, err));
        column += call->filter ? 1 : call->arg_count;
    }
    return CE_OK;
}

static uint32_t oldest_group(const ce_grouping *grouping) {
    uint32_t oldest = UINT32_MAX;
    for (size_t row = 0; row < grouping->rows; row++) oldest = CE_MIN(oldest, grouping->groups[row]);
    return oldest;
}

ce_status ce_group_table_add(ce_group_table *table, const ce_batch *batch, ce_arena *arena, ce_group_hits *hits,
                             ce_error *err) {
    ce_batch evaluated;
    ce_grouping grouping;
    CE_TRY(ce_exprs_eval(table->exprs, table->expr_count, batch, arena, &evaluated, err));
    CE_TRY(find_groups(table, &evaluated, arena, &grouping, err));
    *hits = (ce_group_hits){grouping.new_groups, grouping.new_groups ? oldest_group(&grouping) : 0};
    return accumulate_input(table, batch, &evaluated, &grouping, arena, err);
}

ce_status ce_group_table_merge(ce_group_table *table, const ce_batch *states, ce_arena *arena, ce_error *err) {
    ce_grouping grouping;
    CE_TRY(find_groups(table, states, arena, &grouping, err));
    const ce_vector *column = states->columns + table->aggregation.key_count;
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        ce_accumulator *accumulator = table->aggregation.calls[c].accumulator;
        CE_TRY(accumulate(accumulator, true, &grouping, column, accumulator->column_count, arena, err));
        column += accumulator->column_count;
    }
    return CE_OK;
}

static ce_status count_from(size_t first, size_t count, ce_arena *arena, uint32_t **out, ce_error *err) {
    uint32_t *numbers;
    CE_SCRATCH(numbers, arena, count, err);
    for (uint32_t i = 0; i < count; i++) numbers[i] = (uint32_t)first + i;
    *out = numbers;
    return CE_OK;
}

static ce_status emit_beside_keys(ce_group_table *table, ce_group_form form, const ce_batch *keys, size_t first_group,
                                  ce_arena *arena, ce_batch *out, ce_error *err) {
    ce_vector *column;
    CE_SCRATCH(column, arena, table->schemas[form].count, err);
    *out = (ce_batch){.rows = keys->rows, .column_count = table->schemas[form].count, .columns = column};
    for (size_t k = 0; k < keys->column_count; k++) *column++ = keys->columns[k];
    for (size_t c = 0; c < table->aggregation.call_count; c++) {
        ce_accumulator *accumulator = table->aggregation.calls[c].accumulator;
        ce_emit *emit = form == CE_GROUP_STATES ? accumulator->kind->emit : ce_accumulator_output;
        CE_TRY(emit(accumulator, first_group, keys->rows, arena, column, err));
        column += columns_of(accumulator, form).count;
    }
    return CE_OK;
}

ce_status ce_group_table_pass(ce_group_table *table, const ce_batch *batch, ce_arena *arena, ce_batch *out,
                              ce_error *err) {
    const size_t rows = batch->rows;
    ce_batch evaluated;
    uint32_t *groups;
    CE_TRY(ce_exprs_eval(table->exprs, table->expr_count, batch, arena, &evaluated, err));
    CE_TRY(count_from(0, rows, arena, &groups, err));
    ce_grouping grouping = {.rows = rows, .groups = groups, .group_count = rows, .new_groups = rows};
    CE_TRY(grow(table, rows, err));
    CE_TRY(accumulate_input(table, batch, &evaluated, &grouping, arena, err));
    const ce_batch keys = {rows, NULL, table->aggregation.key_count, evaluated.columns};
    CE_TRY(emit_beside_keys(table, CE_GROUP_OUTPUT, &keys, 0, arena, out, err));
    return ce_group_table_clear(table, err);
}

ce_status ce_group_table_emit(ce_group_table *table, ce_group_form form, size_t first_group, ce_arena *arena,
                              ce_batch *out, ce_error *err) {
    const size_t group_bytes = ce_pool_bytes(table->contents) / table->group_count + 1;
    const size_t batch_rows = CE_MIN(CE_BATCH_BYTES / group_bytes + 1, (size_t)CE_BATCH_ROWS);
    ce_batch keys = {.rows = CE_MIN(table->group_count - first_group, batch_rows)};
    if (table->index) {
        uint32_t *groups;
        CE_TRY(count_from(first_group, keys.rows, arena, &groups, err));
        CE_TRY(
            ce_batch_copy_rows(ce_table_view(ce_key_index_keys(table->index)), groups, keys.rows, arena, &keys, err));
    }
    return emit_beside_keys(table, form, &keys, first_group, arena, out, err);
}

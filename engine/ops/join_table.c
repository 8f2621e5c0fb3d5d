#include "ops/join_table.h"

enum { SEAL_BYTES_PER_ROW = 48, PREFETCH_DISTANCE = 32 };
/* Beyond this, a bitmap and its ranks do not stay in the second-level cache. */
#define CACHED_BITMAP_BITS (2 * CE_MIB)

ce_status ce_join_table_open(ce_pool *parent, ce_schema schema, const size_t *key_columns, size_t key_count,
                             ce_join_table **out, ce_error *err) {
    ce_pool *pool = ce_pool_child(parent, err);
    if (!pool) return CE_FAILED;
    ce_join_table *table;
    ce_type *types;
    CE_ZALLOC(table, pool, 1, err);
    CE_ALLOC(types, pool, schema.count, err);
    CE_ALLOC(table->dictionary_ids, pool, schema.count, err);
    CE_ALLOC(table->key_columns, pool, key_count, err);
    CE_ZALLOC(table->filters, pool, key_count, err);
    for (size_t c = 0; c < schema.count; c++) {
        types[c] = schema.types[c];
        table->dictionary_ids[c] = ce_new_dictionary_id();
    }
    memcpy(table->key_columns, key_columns, key_count * sizeof *key_columns);
    table->pool = pool;
    table->key_count = key_count;
    *out = table;
    return ce_table_open(pool, (ce_schema){schema.count, types}, &table->rows, err);
}

void ce_join_table_close(ce_join_table *table) {
    if (table) ce_pool_destroy(table->pool);
}

size_t ce_join_table_seal_bytes(const ce_join_table *table) {
    return ce_table_view(table->rows)->rows * SEAL_BYTES_PER_ROW;
}

CE_INLINE void rank_keys(unsigned width, const ce_join_table *table, const void *restrict keys, size_t count,
                         uint32_t *restrict groups) {
    const uint64_t *bitmap = table->filters[0].bitmap;
    const uint32_t *ranks = table->ranks;
    const uint64_t min = (uint64_t)table->filters[0].min, absent = (uint64_t)table->filters[0].max - min + 1;
    const size_t prefetched = absent > CACHED_BITMAP_BITS && count > PREFETCH_DISTANCE ? count - PREFETCH_DISTANCE : 0;
    for (size_t i = 0; i < count; i++) {
        if (i < prefetched) {
            const uint64_t ahead = (uint64_t)ce_integer_at(keys, width, i + PREFETCH_DISTANCE) - min;
            __builtin_prefetch(&bitmap[CE_MIN(ahead, absent) / 64]);
            __builtin_prefetch(&ranks[CE_MIN(ahead, absent) / 64]);
        }
        const uint64_t offset = CE_MIN((uint64_t)ce_integer_at(keys, width, i) - min, absent);
        const uint64_t word = bitmap[offset / 64];
        const uint32_t below = (uint32_t)__builtin_popcountll(word & ((UINT64_C(1) << (offset % 64)) - 1));
        groups[i] = (ranks[offset / 64] + below) | ((uint32_t)(word >> (offset % 64) & 1) - 1);
    }
}

static void set_where_null(const ce_vector *key, size_t rows, uint32_t group, uint32_t *groups) {
    for (size_t i = 0; key->validity && i < rows; i++) groups[i] = ce_vector_valid(key, i) ? groups[i] : group;
}

ce_status ce_join_table_find(const ce_join_table *table, const ce_batch *keys, ce_arena *arena, uint32_t *groups,
                             ce_error *err) {
    if (table->ranks) {
        ce_vector key;
        CE_TRY(ce_vector_flatten(&keys->columns[0], keys->rows, arena, &key, err));
        CE_BY_WIDTH(key.width, rank_keys, table, key.values, keys->rows, groups);
    } else {
        CE_TRY(ce_key_index_find(table->index, keys, arena, groups, err));
    }
    for (size_t k = 0; k < keys->column_count; k++) set_where_null(&keys->columns[k], keys->rows, CE_NO_GROUP, groups);
    return CE_OK;
}

static ce_status count_ranks(ce_join_table *table, ce_error *err) {
    const ce_key_filter *filter = &table->filters[0];
    const size_t words = ce_words((uint64_t)filter->max - (uint64_t)filter->min + 2);
    CE_ALLOC(table->ranks, table->pool, words, err);
    uint32_t rank = 0;
    for (size_t word = 0; word < words; word++) {
        table->ranks[word] = rank;
        rank += (uint32_t)__builtin_popcountll(filter->bitmap[word]);
    }
    table->group_count = rank;
    return CE_OK;
}

static ce_status index_keys(ce_join_table *table, const ce_batch *keys, uint32_t *groups, ce_op *op, ce_error *err) {
    ce_type *types;
    CE_ALLOC(types, table->pool, keys->column_count, err);
    for (size_t k = 0; k < keys->column_count; k++) types[k] = *keys->columns[k].type;
    CE_TRY(ce_key_index_open(table->pool, (ce_schema){keys->column_count, types}, keys->rows, &table->index, err));
    for (size_t start = 0; start < keys->rows; start += CE_BATCH_ROWS) {
        CE_TRY(ce_op_poll(op, err));
        ce_arena_reset(&op->scratch);
        ce_batch slice;
        CE_TRY(ce_batch_slice(keys, start, CE_MIN(keys->rows - start, CE_BATCH_ROWS), &op->scratch, &slice, err));
        CE_TRY(ce_key_index_insert(table->index, &slice, groups + start, err));
    }
    table->group_count = ce_key_index_groups(table->index);
    return CE_OK;
}

static bool in_order(const uint32_t *groups, size_t rows) {
    uint32_t descents = 0;
    for (size_t i = 1; i < rows; i++) descents |= groups[i] < groups[i - 1];
    return !descents;
}

static ce_status gather_groups(ce_join_table *table, const uint32_t *groups, size_t rows, ce_error *err) {
    const bool unique = table->group_count == rows, sorted = in_order(groups, rows);
    if (unique && sorted) return CE_OK;
    uint32_t *order;
    CE_ALLOC(order, table->pool, rows, err);
    if (unique) {
        for (size_t i = 0; i < rows; i++) order[groups[i]] = (uint32_t)i;
    } else {
        CE_ALLOC(table->starts, table->pool, table->group_count + 1, err);
        ce_order_by_group(groups, rows, table->group_count, table->starts, order);
    }
    if (!sorted) CE_TRY(ce_table_permute(table->rows, order, rows, err));
    ce_pool_free(order);
    return CE_OK;
}

static ce_status describe_keys(ce_join_table *table, const ce_batch *keys, bool with_filters, ce_error *err) {
    for (size_t k = 0; k < keys->column_count; k++) {
        const ce_vector *key = &keys->columns[k];
        table->has_null_key |= key->validity != NULL;
        if (!ce_is_integer(key->type) || ce_type_width(key->type) > 8) continue;
        if (!with_filters && keys->column_count > 1) continue;
        CE_TRY(ce_key_filter_build(table->pool, key, keys->rows, with_filters, &table->filters[k], err));
    }
    return CE_OK;
}

ce_status ce_join_table_seal(ce_join_table *table, ce_join_table_use use, ce_op *op, ce_error *err) {
    ce_arena arena = {.pool = table->pool};
    ce_batch keys;
    CE_TRY(ce_batch_pick(ce_table_view(table->rows), table->key_columns, table->key_count, &arena, &keys, err));
    CE_TRY(describe_keys(table, &keys, use.with_filters, err));
    table->most_string_bytes = ce_batch_most_string_bytes(ce_table_view(table->rows));
    const bool ranked = table->key_count == 1 && table->filters[0].bitmap;
    if (ranked) CE_TRY(count_ranks(table, err));
    if (ranked && use.only_presence) return CE_OK;
    uint32_t *groups;
    CE_ALLOC(groups, table->pool, keys.rows, err);
    if (ranked) {
        CE_BY_WIDTH(keys.columns[0].width, rank_keys, table, keys.columns[0].values, keys.rows, groups);
        if (table->has_null_key) set_where_null(&keys.columns[0], keys.rows, (uint32_t)table->group_count++, groups);
    } else {
        CE_TRY(index_keys(table, &keys, groups, op, err));
    }
    if (!use.only_presence) CE_TRY(gather_groups(table, groups, keys.rows, err));
    ce_pool_free(groups);
    return CE_OK;
}

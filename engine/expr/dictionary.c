/* dictionary.c: a tree that reads only a dictionary column runs once per entry. Its results, under the column's own
 * codes, are again a dictionary, and serve every batch that shares the entries. */
#include "expr/bind.h"

/* Larger dictionaries come from joins. Their results would be read at random from beyond the cache. */
enum { MAX_ENTRIES = 1 << 16 };

/* Results may point into the entries or the batch's scratch, and the cache outlives both. */
static ce_status keep(ce_entry_cache *cache, const ce_vector *results, size_t entries, ce_error *err) {
    const bool constant = results->encoding == CE_CONSTANT;
    const size_t count = constant ? 1 : entries;
    uint8_t *values;
    ce_arena_reset(&cache->arena);
    CE_SCRATCH(values, &cache->arena, count * results->width, err);
    memcpy(values, results->values, count * results->width);
    ce_vector *kept = &cache->results;
    *kept = ce_flat(results->type, results->width, values, NULL);
    CE_TRY(ce_vector_own_strings(kept, count, &cache->arena, kept, err));
    kept->magnitude_bits = results->magnitude_bits;
    kept->encoding = constant ? CE_CONSTANT : CE_DICTIONARY;
    kept->entry_count = (uint32_t)count;
    kept->dictionary_id = ce_new_dictionary_id();
    cache->status = CE_ENTRIES_READY;
    return CE_OK;
}

/* No entry may raise, since perhaps no row uses it. If one would, or gives a null, which a dictionary cannot hold, the
 * tree goes back to working row by row. */
static ce_status fill_cache(const ce_frame *outer, const ce_expr *expr, const ce_vector *column) {
    const ce_vector entries = ce_vector_entries(column);
    const ce_batch batch = {.rows = column->entry_count};
    ce_expr *root = (ce_expr *)expr;
    ce_frame frame;
    CE_TRY(ce_frame_open(&frame, &root, 1, &batch, outer->arena, outer->err));
    frame.entries = &entries;
    ce_rows none, valid;
    ce_vector results;
    CE_TRY(ce_rows_none(&frame, &none));
    CE_TRY(ce_eval_plain(&frame, expr, none, &results));
    CE_TRY(ce_rows_valid(&frame, &results, &valid));
    expr->state->cache.status = CE_ENTRIES_UNUSABLE;
    if (frame.faulted || ce_rows_count(&frame, valid) < frame.rows) return CE_OK;
    return keep(&expr->state->cache, &results, frame.rows, frame.err);
}

ce_status ce_eval_entries(ce_frame *frame, const ce_expr *expr, ce_vector *out, bool *done) {
    struct ce_expr_state *state = expr->state;
    ce_entry_cache *cache = &state->cache;
    *done = false;
    if (!state->only_column || frame->entries || ce_is_nested(expr->type)) return CE_OK;
    const ce_vector *column = &frame->batch->columns[state->only_column->column];
    if (column->encoding != CE_DICTIONARY || column->entry_count > MAX_ENTRIES) return CE_OK;
    if (column->validity && !state->keeps_nulls) return CE_OK;

    if (cache->dictionary_id != column->dictionary_id) {
        cache->dictionary_id = column->dictionary_id;
        cache->rows_seen = 0;
        cache->status = CE_ENTRIES_PENDING;
    }
    /* Waiting until the rows have cost as much as the entries will at most doubles the work, whatever comes next. */
    cache->rows_seen += frame->rows;
    if (cache->status == CE_ENTRIES_PENDING && cache->rows_seen >= column->entry_count) {
        CE_TRY(fill_cache(frame, expr, column));
    }
    if (cache->status != CE_ENTRIES_READY) return CE_OK;

    *out = cache->results;
    if (out->encoding == CE_CONSTANT) {
        *done = !column->validity;
        return CE_OK;
    }
    ce_vector selected;
    CE_TRY(ce_eval(frame, state->only_column, NULL, &selected));
    out->codes = selected.codes;
    out->validity = selected.validity;
    *done = true;
    return CE_OK;
}

#include "ops/join_columns.h"

static ce_status null_columns(ce_schema schema, ce_arena *arena, ce_vector **out, ce_error *err) {
    CE_SCRATCH(*out, arena, schema.count, err);
    for (size_t c = 0; c < schema.count; c++) (*out)[c] = ce_nulls(&schema.types[c]);
    return CE_OK;
}

static bool each_row_once(const ce_join_pairs *pairs, size_t rows) {
    if (pairs->count != rows) return false;
    uint32_t strays = 0;
    for (uint32_t i = 0; i < rows; i++) strays |= pairs->probe_rows[i] ^ i;
    return !strays;
}

static ce_status gather_probe(const ce_batch *probe, const size_t *targets, const ce_join_pairs *pairs, ce_arena *arena,
                              ce_vector *columns, ce_error *err) {
    const uint32_t *positions = pairs->probe_rows;
    if (probe->selection) {
        uint32_t *selected;
        CE_SCRATCH(selected, arena, pairs->count, err);
        for (size_t i = 0; i < pairs->count; i++) selected[i] = probe->selection[positions[i]];
        positions = selected;
    }
    const bool as_is = !probe->selection && each_row_once(pairs, probe->rows);
    for (size_t c = 0; c < probe->column_count; c++) {
        if (targets[c] == CE_UNUSED_COLUMN) continue;
        ce_vector *column = &columns[targets[c]];
        *column = probe->columns[c];
        if (!as_is) CE_TRY(ce_vector_gather(column, positions, pairs->count, arena, column, err));
    }
    return CE_OK;
}

/* Strings become a dictionary over the table, so that later operators can work once per build row. */
static ce_status gather_build_column(const ce_join_table *table, size_t c, const uint32_t *rows, size_t count,
                                     ce_arena *arena, ce_vector *out, ce_error *err) {
    const ce_batch *view = ce_table_view(table->rows);
    const ce_vector *column = &view->columns[c];
    if (!ce_is_bytes(column->type) || column->validity) return ce_vector_gather(column, rows, count, arena, out, err);
    *out = *column;
    out->encoding = CE_DICTIONARY;
    out->codes = rows;
    out->entry_count = (uint32_t)view->rows;
    out->dictionary_id = table->dictionary_ids[c];
    return CE_OK;
}

/* Missing rows read row 0 instead, and are then made null. */
static ce_status replace_missing(const ce_join_pairs *pairs, ce_arena *arena, const uint32_t **rows,
                                 const uint64_t **present, ce_error *err) {
    uint32_t *safe_rows;
    uint8_t *flags;
    uint64_t *bits;
    CE_SCRATCH(safe_rows, arena, pairs->count, err);
    CE_SCRATCH(flags, arena, pairs->count, err);
    CE_SCRATCH(bits, arena, ce_words(pairs->count), err);
    for (size_t i = 0; i < pairs->count; i++) {
        flags[i] = pairs->build_rows[i] != CE_NO_ROW;
        safe_rows[i] = flags[i] ? pairs->build_rows[i] : 0;
    }
    ce_bits_from_flags(flags, pairs->count, bits);
    *rows = safe_rows;
    *present = bits;
    return CE_OK;
}

static ce_status gather_build(const ce_join_table *table, const size_t *targets, const ce_join_pairs *pairs,
                              ce_arena *arena, ce_vector *columns, ce_error *err) {
    const ce_batch *view = ce_table_view(table->rows);
    if (view->rows == 0) return CE_OK;
    const uint32_t *rows = pairs->build_rows;
    const uint64_t *present = NULL;
    if (pairs->has_missing) CE_TRY(replace_missing(pairs, arena, &rows, &present, err));
    for (size_t c = 0; c < view->column_count; c++) {
        if (targets[c] == CE_UNUSED_COLUMN) continue;
        ce_vector *column = &columns[targets[c]];
        CE_TRY(gather_build_column(table, c, rows, pairs->count, arena, column, err));
        uint64_t *gathered = (uint64_t *)column->validity;
        for (size_t word = 0; gathered && present && word < ce_words(pairs->count); word++)
            gathered[word] &= present[word];
        if (!gathered) column->validity = present;
    }
    return CE_OK;
}

ce_status ce_join_pairs_result(const ce_join_layout *layout, const ce_batch *probe, const ce_join_table *table,
                               const ce_join_pairs *pairs, ce_arena *arena, ce_batch *out, ce_error *err) {
    ce_vector *columns;
    CE_TRY(null_columns(layout->result, arena, &columns, err));
    *out = (ce_batch){pairs->count, NULL, layout->result.count, columns};
    CE_TRY(gather_probe(probe, layout->probe.result_columns, pairs, arena, columns, err));
    return gather_build(table, layout->build.result_columns, pairs, arena, columns, err);
}

ce_status ce_join_pairs_test(const ce_join_layout *layout, const ce_batch *probe, const ce_join_table *table,
                             ce_join_pairs *pairs, ce_arena *arena, ce_error *err) {
    if (!layout->condition || pairs->count == 0) return CE_OK;
    ce_vector *columns;
    CE_TRY(null_columns(layout->both, arena, &columns, err));
    CE_TRY(gather_probe(probe, layout->probe.condition_columns, pairs, arena, columns, err));
    CE_TRY(gather_build(table, layout->build.condition_columns, pairs, arena, columns, err));
    ce_batch passed = {pairs->count, NULL, layout->both.count, columns};
    CE_TRY(ce_expr_filter(layout->condition, &passed, arena, &passed, err));
    for (size_t i = 0; passed.selection && i < passed.rows; i++) {
        pairs->probe_rows[i] = pairs->probe_rows[passed.selection[i]];
        pairs->build_rows[i] = pairs->build_rows[passed.selection[i]];
    }
    pairs->count = passed.rows;
    return CE_OK;
}

ce_status ce_join_kept_rows(const ce_join_layout *layout, const ce_join_side *side, const ce_batch *rows,
                            const uint8_t *matched, ce_arena *arena, ce_batch *out, ce_error *err) {
    ce_vector *columns;
    CE_TRY(null_columns(layout->result, arena, &columns, err));
    for (size_t c = 0; c < rows->column_count; c++) {
        if (side->result_columns[c] != CE_UNUSED_COLUMN) columns[side->result_columns[c]] = rows->columns[c];
    }
    *out = (ce_batch){rows->rows, rows->selection, layout->result.count, columns};
    if (side->keep == CE_KEEP_ALL_FLAGGED) {
        CE_TRY(ce_batch_compact(out, arena, out, err));
        ((ce_vector *)out->columns)[out->column_count - 1] = ce_flat(ce_type_of(CE_BOOLEAN), 1, matched, NULL);
        return CE_OK;
    }
    uint64_t *wanted;
    uint16_t *selection;
    CE_SCRATCH(wanted, arena, ce_words(rows->rows), err);
    CE_SCRATCH(selection, arena, rows->rows, err);
    ce_bits_from_flags(matched, rows->rows, wanted);
    for (size_t word = 0; side->keep == CE_KEEP_UNMATCHED && word < ce_words(rows->rows); word++)
        wanted[word] = ~wanted[word];
    out->rows = ce_bits_to_selection(wanted, rows->rows, selection);
    if (out->rows == rows->rows) return CE_OK;
    for (size_t i = 0; rows->selection && i < out->rows; i++) selection[i] = rows->selection[selection[i]];
    out->selection = selection;
    return CE_OK;
}

#include "vector/vector.h"

size_t ce_batch_most_string_bytes(const ce_batch *batch) {
    size_t bytes = 0;
    for (size_t c = 0; c < batch->column_count; c++) {
        const ce_vector column = batch->columns[c];
        if (!ce_is_bytes(column.type)) continue;
        const ce_string *strings = column.values;
        uint32_t longest = 0;
        for (size_t i = 0; i < batch->rows; i++) {
            const size_t row = batch->selection ? batch->selection[i] : i;
            longest = CE_MAX(longest, strings[ce_vector_slot(&column, row)].size);
        }
        bytes += longest;
    }
    return bytes;
}

ce_status ce_batch_compact(const ce_batch *batch, ce_arena *arena, ce_batch *out, ce_error *err) {
    if (!batch->selection) {
        *out = *batch;
        return CE_OK;
    }
    ce_vector *columns;
    CE_SCRATCH(columns, arena, batch->column_count, err);
    for (size_t c = 0; c < batch->column_count; c++) {
        CE_TRY(ce_vector_select(&batch->columns[c], batch->selection, batch->rows, arena, &columns[c], err));
    }
    *out = (ce_batch){batch->rows, NULL, batch->column_count, columns};
    return CE_OK;
}

ce_status ce_batch_pick(const ce_batch *batch, const size_t *columns, size_t count, ce_arena *arena, ce_batch *out,
                        ce_error *err) {
    ce_vector *picked;
    CE_SCRATCH(picked, arena, count, err);
    for (size_t c = 0; c < count; c++) picked[c] = batch->columns[columns[c]];
    *out = (ce_batch){batch->rows, batch->selection, count, picked};
    return CE_OK;
}

ce_status ce_batch_slice(const ce_batch *batch, size_t start, size_t count, ce_arena *arena, ce_batch *out,
                         ce_error *err) {
    ce_vector *columns;
    CE_SCRATCH(columns, arena, batch->column_count, err);
    for (size_t c = 0; c < batch->column_count; c++) {
        CE_TRY(ce_vector_slice(&batch->columns[c], start, count, arena, &columns[c], err));
    }
    *out = (ce_batch){count, NULL, batch->column_count, columns};
    return CE_OK;
}

ce_status ce_batch_gather(const ce_batch *batch, const uint32_t *rows, size_t count, ce_arena *arena, ce_batch *out,
                          ce_error *err) {
    ce_vector *columns;
    CE_SCRATCH(columns, arena, batch->column_count, err);
    for (size_t c = 0; c < batch->column_count; c++) {
        CE_TRY(ce_vector_gather(&batch->columns[c], rows, count, arena, &columns[c], err));
    }
    *out = (ce_batch){count, NULL, batch->column_count, columns};
    return CE_OK;
}

ce_status ce_batch_copy_rows(const ce_batch *view, const uint32_t *rows, size_t count, ce_arena *arena, ce_batch *out,
                             ce_error *err) {
    CE_TRY(ce_batch_gather(view, rows, count, arena, out, err));
    for (const ce_vector *column = out->columns; column < out->columns + out->column_count; column++) {
        if (!ce_is_bytes(column->type)) continue;
        CE_TRY(ce_strings_own((ce_string *)column->values, column->validity, count, arena, err));
    }
    return CE_OK;
}

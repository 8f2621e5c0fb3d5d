#include "tests/support/support.h"

typedef struct {
    ce_op op;
    const ce_table *table;
    uint64_t seed, first_dictionary_id;
    size_t next_row;
    ce_arena arena;
    ce_batch batch;
} table_source;

static bool all_alike(const ce_vector *column, size_t rows) {
    size_t alike = 0;
    while (alike < rows && test_compare_values(column, 0, column, alike) == 0) alike++;
    return alike == rows;
}

static unsigned narrowest_width(const ce_vector *column, size_t rows) {
    unsigned width = 4;
    for (size_t i = 0; i < rows; i++) {
        const ce_int128 value = ce_integer_at(column->values, column->width, i);
        if (value != (int32_t)value) width = CE_MAX(width, value == (int64_t)value ? 8U : 16U);
    }
    return width;
}

static ce_status encode(table_source *source, size_t c, const uint32_t *rows, size_t count, ce_vector *out,
                        ce_error *err) {
    const ce_batch *view = ce_table_view(source->table);
    CE_TRY(ce_vector_gather(&view->columns[c], rows, count, &source->arena, out, err));
    const size_t choice = test_below(&source->seed, 3);
    if (choice == 0) {
        out->encoding = CE_DICTIONARY;
        out->values = view->columns[c].values;
        out->codes = rows;
        out->entry_count = (uint32_t)view->rows;
        out->dictionary_id = source->first_dictionary_id + c;
        return CE_OK;
    }
    if (out->type->kind == CE_DECIMAL && test_below(&source->seed, 2)) {
        CE_TRY(ce_vector_resize(out, count, narrowest_width(out, count), &source->arena, out, err));
    }
    /* Copies go stale with the batch, so the sanitizer catches an operator that keeps them. */
    CE_TRY(ce_vector_own_strings(out, count, &source->arena, out, err));
    if (choice == 1 && all_alike(out, count)) out->encoding = CE_CONSTANT;
    return CE_OK;
}

static ce_status source_next(ce_op *op, const ce_batch **out, ce_error *err) {
    table_source *source = (table_source *)op;
    const size_t total = ce_table_view(source->table)->rows;
    *out = NULL;
    ce_arena_reset(&source->arena);
    if (source->next_row == total) return CE_OK;
    const size_t longest = test_below(&source->seed, 4) ? ce_table_batch_rows(source->table) : 5;
    const size_t slots = 1 + test_below(&source->seed, longest);
    const bool selected = test_below(&source->seed, 3) == 0;
    uint32_t *rows;
    uint16_t *selection;
    ce_vector *columns;
    CE_SCRATCH(rows, &source->arena, slots, err);
    CE_SCRATCH(selection, &source->arena, slots, err);
    CE_SCRATCH(columns, &source->arena, op->schema.count, err);
    size_t count = 0, live = 0;
    for (; count < slots && source->next_row < total; count++) {
        const bool dead = selected && count + 1 < slots && test_below(&source->seed, 3) == 0;
        rows[count] = (uint32_t)(dead ? test_below(&source->seed, total) : source->next_row++);
        if (!dead) selection[live++] = (uint16_t)count;
    }
    for (size_t c = 0; c < op->schema.count; c++) CE_TRY(encode(source, c, rows, count, &columns[c], err));
    source->batch = (ce_batch){live, selected ? selection : NULL, op->schema.count, columns};
    *out = &source->batch;
    return CE_OK;
}

ce_op *test_source(test_task *task, const ce_table *table, uint64_t seed) {
    static const ce_op_class kind = {.next = source_next};
    const ce_batch *view = ce_table_view(table);
    ce_type *types = ce_pool_alloc(task->data, view->column_count * sizeof *types, &task->err);
    table_source *source =
        ce_op_new(&task->pipeline, &kind, sizeof *source, (ce_schema){view->column_count, types}, &task->err);
    assert_true(types && source);
    source->first_dictionary_id = ce_new_dictionary_id() + 1;
    for (size_t c = 0; c < view->column_count; c++) {
        types[c] = *view->columns[c].type;
        ce_new_dictionary_id();
    }
    source->table = table;
    source->seed = seed;
    source->arena.pool = task->data;
    return &source->op;
}

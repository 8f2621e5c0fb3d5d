#include "ops/scan_collector.h"

ce_status ce_collector_init(ce_collector *collector, ce_pool *pool, size_t column_count, ce_error *err) {
    *collector = (ce_collector){.pool = pool, .column_count = column_count};
    CE_ALLOC(collector->columns, pool, column_count, err);
    CE_ALLOC(collector->varying, pool, column_count, err);
    CE_ZALLOC(collector->types, pool, column_count, err);
    CE_ALLOC(collector->inputs, pool, column_count, err);
    return CE_OK;
}

bool ce_collector_accepts(const ce_collector *collector, const ce_batch *batch) {
    for (size_t c = 0; collector->rows > 0 && c < collector->column_count; c++) {
        if (collector->columns[c].encoding == CE_DICTIONARY && batch->columns[c].encoding == CE_FLAT) return false;
    }
    return true;
}

/* Keeps the table, and so its memory, unless its columns change. */
static ce_status start(ce_collector *collector, const ce_batch *batch, const bool *varying, ce_error *err) {
    size_t count = 0;
    bool same = collector->table;
    for (size_t c = 0; c < collector->column_count; c++) {
        const ce_vector *column = &batch->columns[c];
        collector->columns[c] = *column;
        if (!varying[c]) continue;
        const ce_type *type = column->encoding == CE_DICTIONARY ? ce_type_of(CE_INT) : column->type;
        same = same && count < collector->varying_count && collector->varying[count] == c &&
               collector->types[count].kind == type->kind;
        collector->varying[count] = c;
        collector->types[count++] = *type;
    }
    if (same && count == collector->varying_count) {
        ce_table_clear(collector->table);
        return CE_OK;
    }
    collector->varying_count = count;
    ce_table_close(collector->table);
    return ce_table_open(collector->pool, (ce_schema){count, collector->types}, &collector->table, err);
}

ce_status ce_collector_add(ce_collector *collector, const ce_batch *batch, const bool *varying, ce_error *err) {
    if (collector->rows == 0) CE_TRY(start(collector, batch, varying, err));
    for (size_t i = 0; i < collector->varying_count; i++) {
        const size_t c = collector->varying[i];
        const ce_vector *column = &batch->columns[c];
        const ce_type *type = &collector->types[i];
        if (collector->columns[c].encoding != CE_DICTIONARY) {
            collector->inputs[i] = *column;
        } else if (column->encoding == CE_DICTIONARY) {
            collector->inputs[i] = ce_flat(type, sizeof *column->codes, column->codes, column->validity);
        } else {
            collector->inputs[i] = ce_nulls(type);
        }
    }
    const ce_batch input = {batch->rows, NULL, collector->varying_count, collector->inputs};
    collector->rows += batch->rows;
    return ce_table_append(collector->table, &input, err);
}

ce_batch ce_collector_take(ce_collector *collector) {
    const ce_batch *held = ce_table_view(collector->table);
    for (size_t i = 0; i < collector->varying_count; i++) {
        ce_vector *column = &collector->columns[collector->varying[i]];
        if (column->encoding == CE_DICTIONARY) {
            column->codes = held->columns[i].values;
            column->validity = held->columns[i].validity;
        } else {
            const ce_type *type = column->type;
            *column = held->columns[i];
            column->type = type;
        }
    }
    collector->rows = 0;
    return (ce_batch){held->rows, NULL, collector->column_count, collector->columns};
}

#include "vector/plain_columns.h"

#include "base/reader.h"

static ce_status read_strings(ce_reader *record, size_t rows, ce_string *strings, ce_error *err) {
    const uint8_t *sizes, *bytes;
    CE_TRY(ce_take(record, rows, sizeof(uint32_t), &sizes, err));
    for (size_t i = 0; i < rows; i++) {
        const uint32_t size = ce_load32(sizes + i * sizeof size);
        CE_TRY(ce_take(record, size, 1, &bytes, err));
        strings[i] = ce_string_of(bytes, size);
    }
    return CE_OK;
}

static ce_status read_column(ce_reader *record, const ce_type *type, size_t rows, ce_arena *arena, ce_vector *out,
                             ce_error *err) {
    const unsigned width = ce_type_width(type);
    const uint8_t *flags, *numbers;
    uint64_t *validity;
    uint8_t *values;
    CE_SCRATCH(validity, arena, ce_words(rows), err);
    CE_SCRATCH(values, arena, rows * width, err);
    CE_TRY(ce_take(record, rows, 1, &flags, err));
    ce_bits_from_flags(flags, rows, validity);
    *out = ce_flat(type, width, values, ce_bits_count(validity, rows) < rows ? validity : NULL);
    if (ce_is_bytes(type)) return read_strings(record, rows, (ce_string *)values, err);
    CE_TRY(ce_take(record, rows, width, &numbers, err));
    memcpy(values, numbers, rows * width); /* The record's are not aligned. */
    return CE_OK;
}

ce_status ce_plain_columns_read(ce_stream *stream, ce_schema schema, ce_arena *arena, ce_batch *out, ce_error *err) {
    *out = (ce_batch){0};
    CE_TRY(ce_stream_fill(stream, sizeof(uint64_t), err));
    if (stream->bytes_left == 0) return CE_OK;
    const uint64_t size = ce_load64(stream->at);
    CE_TRY(ce_check_batch_bytes(size, err));
    CE_TRY(ce_stream_fill(stream, sizeof size + size, err));
    ce_reader record = {stream->at + sizeof size, size};
    ce_stream_consume(stream, sizeof size + size);

    const uint8_t *count;
    ce_vector *columns;
    CE_TRY(ce_take(&record, 1, sizeof(uint32_t), &count, err));
    const size_t rows = ce_load32(count);
    if (rows == 0 || rows > CE_BATCH_ROWS) return ce_corrupt(err, "a batch cannot have %zu rows", rows);
    CE_SCRATCH(columns, arena, schema.count, err);
    for (size_t c = 0; c < schema.count; c++) {
        CE_TRY(read_column(&record, &schema.types[c], rows, arena, &columns[c], err));
    }
    *out = (ce_batch){rows, NULL, schema.count, columns};
    return CE_OK;
}

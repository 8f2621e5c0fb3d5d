#include "vector/unsafe_row.h"

#include "vector/nested.h"
#include "vector/packed.h"

enum { WORD = 8, WIDE_DECIMAL_BYTES = 16 };

static size_t field_offset(size_t column_count, size_t column) { return (ce_words(column_count) + column) * WORD; }

/* What every row takes: Spark sets aside room for a wide decimal even when it is null. */
static size_t least_row_bytes(const ce_batch *batch) {
    size_t bytes = field_offset(batch->column_count, batch->column_count);
    for (size_t c = 0; c < batch->column_count; c++) {
        if (ce_is_wide_decimal(batch->columns[c].type)) bytes += WIDE_DECIMAL_BYTES;
    }
    return bytes;
}

CE_INLINE size_t padded_size(const ce_vector *column, size_t row) {
    const ce_string *strings = column->values;
    return ce_vector_valid(column, row) ? ce_round_up(strings[ce_vector_slot(column, row)].size, WORD) : 0;
}

size_t ce_unsafe_rows_bytes(const ce_batch *batch) {
    size_t bytes = batch->rows * least_row_bytes(batch);
    for (size_t c = 0; c < batch->column_count; c++) {
        const ce_vector column = batch->columns[c];
        if (!ce_is_bytes(column.type)) continue;
        for (size_t i = 0; i < batch->rows; i++) bytes += padded_size(&column, i);
    }
    return bytes;
}

/* Where each row starts, and how much of it is filled. */
typedef struct {
    uint8_t **rows;
    size_t *filled_bytes;
    size_t count;
} row_cursors;

CE_INLINE void write_numbers(unsigned width, const ce_vector *column, size_t offset, const row_cursors *out) {
    for (size_t i = 0; i < out->count; i++) {
        if (ce_valid(column->validity, i))
            memcpy(out->rows[i] + offset, (const uint8_t *)column->values + i * width, width);
    }
}

static void write_strings(const ce_vector *column, size_t offset, const row_cursors *out) {
    const ce_string *strings = column->values;
    for (size_t i = 0; i < out->count; i++) {
        if (!ce_valid(column->validity, i)) continue;
        memcpy(out->rows[i] + out->filled_bytes[i], ce_string_data(&strings[i]), strings[i].size);
        ce_store64(out->rows[i] + offset, (uint64_t)out->filled_bytes[i] << 32 | strings[i].size);
        out->filled_bytes[i] += ce_round_up(strings[i].size, WORD);
    }
}

static void write_wide_decimals(const ce_vector *column, size_t offset, const row_cursors *out) {
    const ce_int128 *values = column->values;
    for (size_t i = 0; i < out->count; i++) {
        const bool valid = ce_valid(column->validity, i);
        const uint32_t size = valid ? ce_big_integer_write(values[i], out->rows[i] + out->filled_bytes[i]) : 0;
        ce_store64(out->rows[i] + offset, (uint64_t)out->filled_bytes[i] << 32 | size);
        out->filled_bytes[i] += WIDE_DECIMAL_BYTES;
    }
}

/* A row gives a narrow decimal all 8 bytes of its field. */
static unsigned width_in_row(const ce_type *type) {
    return type->kind == CE_DECIMAL ? CE_MAX(ce_type_width(type), WORD) : ce_type_width(type);
}

static ce_status write_column(const ce_batch *batch, size_t c, ce_arena *arena, const row_cursors *out, ce_error *err) {
    const ce_type *type = batch->columns[c].type;
    const size_t offset = field_offset(batch->column_count, c);
    ce_vector column;
    CE_TRY(ce_vector_resize(&batch->columns[c], batch->rows, width_in_row(type), arena, &column, err));
    for (size_t i = 0; column.validity && i < batch->rows; i++) {
        if (!ce_bit(column.validity, i)) ce_bit_set((uint64_t *)out->rows[i], c);
    }
    if (ce_is_bytes(type)) {
        write_strings(&column, offset, out);
    } else if (ce_is_wide_decimal(type)) {
        write_wide_decimals(&column, offset, out);
    } else {
        CE_BY_WIDTH(column.width, write_numbers, &column, offset, out);
    }
    return CE_OK;
}

ce_status ce_unsafe_rows_write(const ce_batch *batch, ce_arena *arena, ce_chunk *out, ce_error *err) {
    ce_batch packed;
    CE_TRY(ce_batch_pack(batch, arena, &packed, err));
    batch = &packed;
    row_cursors cursors = {.count = batch->rows};
    CE_SCRATCH(cursors.rows, arena, batch->rows, err);
    CE_SCRATCH(cursors.filled_bytes, arena, batch->rows, err);
    size_t *sizes = cursors.filled_bytes;
    const size_t least_bytes = least_row_bytes(batch);
    for (size_t i = 0; i < batch->rows; i++) sizes[i] = least_bytes;
    for (size_t c = 0; c < batch->column_count; c++) {
        if (!ce_is_bytes(batch->columns[c].type)) continue;
        for (size_t i = 0; i < batch->rows; i++) sizes[i] += padded_size(&batch->columns[c], i);
    }
    size_t total_bytes = 0;
    for (size_t i = 0; i < batch->rows; i++) total_bytes += WORD + sizes[i];
    CE_TRY(ce_check_batch_bytes(total_bytes, err));
    uint8_t *at;
    CE_SCRATCH(at, arena, total_bytes, err);
    memset(at, 0, total_bytes); /* Spark compares and hashes rows by their bytes, padding included. */
    *out = (ce_chunk){.data = at, .size_bytes = total_bytes, .rows = batch->rows};
    for (size_t i = 0; i < batch->rows; i++) {
        ce_store64(at, sizes[i]);
        cursors.rows[i] = at + WORD;
        at += WORD + sizes[i];
        cursors.filled_bytes[i] = field_offset(batch->column_count, batch->column_count);
    }
    for (size_t c = 0; c < batch->column_count; c++) CE_TRY(write_column(batch, c, arena, &cursors, err));
    return CE_OK;
}

CE_INLINE void read_numbers(unsigned width, const uint8_t *const *rows, size_t count, size_t offset, uint8_t *values) {
    for (size_t i = 0; i < count; i++) memcpy(values + i * width, rows[i] + offset, width);
}

static ce_status read_variable(const uint8_t *const *rows, size_t count, size_t offset, const uint8_t *valid,
                               const ce_type *type, void *values, ce_error *err) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t field = valid[i] ? ce_load64(rows[i] + offset) : 0;
        const uint32_t start = (uint32_t)(field >> 32), size = (uint32_t)field;
        if ((uint64_t)start + size > ce_load64(rows[i] - WORD)) return ce_corrupt(err, "a field lies outside its row");
        if (ce_is_bytes(type)) {
            ((ce_string *)values)[i] = ce_string_of(rows[i] + start, size);
        } else if (size > WIDE_DECIMAL_BYTES) {
            return ce_corrupt(err, "a row has a decimal of %u bytes", size);
        } else {
            ((ce_int128 *)values)[i] = size ? ce_big_integer_read(rows[i] + start, size) : 0;
        }
    }
    return CE_OK;
}

static ce_status read_column(const uint8_t *const *rows, size_t count, ce_schema schema, size_t c, ce_arena *arena,
                             ce_vector *out, ce_error *err) {
    const ce_type *type = &schema.types[c];
    const unsigned width = ce_type_width(type);
    const size_t offset = field_offset(schema.count, c);
    uint8_t *valid, *values;
    uint64_t *validity;
    CE_SCRATCH(valid, arena, count, err);
    CE_SCRATCH(values, arena, count * width, err);
    CE_SCRATCH(validity, arena, ce_words(count), err);
    for (size_t i = 0; i < count; i++) valid[i] = !(rows[i][c / 8] >> (c % 8) & 1);
    ce_bits_from_flags(valid, count, validity);
    *out = ce_flat(type, width, values, ce_bits_count(validity, count) < count ? validity : NULL);
    if (width == 16) return read_variable(rows, count, offset, valid, type, values, err);
    CE_BY_WIDTH(width, read_numbers, rows, count, offset, values);
    for (size_t i = 0; type->kind == CE_BOOLEAN && i < count; i++) values[i] = values[i] != 0;
    return CE_OK;
}

ce_status ce_unsafe_rows_read(ce_stream *stream, ce_schema schema, ce_arena *arena, ce_batch *out, ce_error *err) {
    const uint8_t **rows;
    CE_SCRATCH(rows, arena, CE_BATCH_ROWS, err);
    size_t count = 0;
    CE_TRY(ce_stream_fill(stream, WORD, err));
    for (size_t bytes = 0; count < CE_BATCH_ROWS && bytes < CE_BATCH_BYTES && stream->bytes_left >= WORD; count++) {
        const uint64_t size = ce_load64(stream->at);
        if (size < field_offset(schema.count, schema.count) || size > INT32_MAX) {
            return ce_corrupt(err, "a row of %zu fields cannot be %zu bytes long", schema.count, (size_t)size);
        }
        if (count == 0) CE_TRY(ce_stream_fill(stream, WORD + size, err)); /* Later, it would move the earlier rows. */
        if (WORD + size > stream->bytes_left) break;
        rows[count] = stream->at + WORD;
        ce_stream_consume(stream, WORD + size);
        bytes += size;
    }
    ce_vector *columns;
    CE_SCRATCH(columns, arena, schema.count, err);
    for (size_t c = 0; c < schema.count; c++) CE_TRY(read_column(rows, count, schema, c, arena, &columns[c], err));
    *out = (ce_batch){count, NULL, schema.count, columns};
    return CE_OK;
}

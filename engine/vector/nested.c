#include "vector/nested.h"

#include "vector/lists.h"
#include "vector/packed.h"
#include "vector/unsafe_row.h"

enum { WORD = 8 };

static ce_status pack_structs(const ce_vector *vector, size_t rows, ce_arena *arena, ce_string *views, ce_error *err) {
    ce_chunk records;
    CE_TRY(ce_unsafe_rows_write(&(ce_batch){rows, NULL, vector->type->child_count, vector->children}, arena, &records,
                                err));
    const uint8_t *at = records.data;
    for (size_t i = 0; i < rows; i++) {
        views[i] = ce_string_of(at + WORD, ce_load32(at));
        at += WORD + views[i].size;
    }
    return CE_OK;
}

/* The bytes of an element that lie beyond the slots. Those of a wide decimal are made in `digits`. */
static ce_string element_bytes(const ce_vector *child, size_t row, uint8_t *digits) {
    if (ce_is_bytes(child->type)) return ((const ce_string *)child->values)[row];
    return ce_string_of(digits, ce_big_integer_write(((const ce_int128 *)child->values)[row], digits));
}

static size_t fixed_bytes(const ce_vector *child, size_t count) {
    return WORD + WORD * ce_words(count) + ce_round_up(count * ce_element_slot_bytes(child->type), WORD);
}

static size_t array_bytes(const ce_vector *child, ce_span span) {
    size_t bytes = fixed_bytes(child, span.count);
    uint8_t digits[sizeof(ce_int128)];
    for (size_t i = span.start; child->width > WORD && i < (size_t)span.start + span.count; i++) {
        if (ce_valid(child->validity, i)) bytes += ce_round_up(element_bytes(child, i, digits).size, WORD);
    }
    return bytes;
}

/* Fills zeroed memory, and returns how much. */
static size_t write_array(const ce_vector *child, ce_span span, uint8_t *base) {
    uint8_t *nulls = base + WORD, *slots = nulls + WORD * ce_words(span.count);
    size_t size = fixed_bytes(child, span.count);
    const size_t width = child->width;
    ce_store64(base, span.count);
    if (width <= WORD && span.count) {
        memcpy(slots, (const uint8_t *)child->values + span.start * width, span.count * width);
    }
    for (size_t i = 0; (child->validity || width > WORD) && i < span.count; i++) {
        if (!ce_valid(child->validity, span.start + i)) {
            nulls[i / 8] |= (uint8_t)(1 << i % 8);
            if (width <= WORD) memset(slots + i * width, 0, width);
        } else if (width > WORD) {
            uint8_t digits[sizeof(ce_int128)];
            const ce_string bytes = element_bytes(child, span.start + i, digits);
            memcpy(base + size, ce_string_data(&bytes), bytes.size);
            ce_store64(slots + i * WORD, (uint64_t)size << 32 | bytes.size);
            size += ce_round_up(bytes.size, WORD);
        }
    }
    return size;
}

static ce_status pack_lists(const ce_vector *vector, size_t rows, ce_arena *arena, ce_string *views, ce_error *err) {
    ce_vector trimmed;
    CE_TRY(ce_list_trim(vector, rows, arena, &trimmed, err));
    vector = &trimmed;
    const bool is_map = vector->type->kind == CE_MAP;
    const ce_span *spans = vector->values;
    ce_vector children[2];
    size_t total_bytes = is_map ? rows * WORD : 0;
    for (size_t c = 0; c <= is_map; c++) {
        const ce_type *type = &vector->type->children[c];
        const unsigned width = CE_MAX(ce_type_width(type), ce_element_slot_bytes(type));
        CE_TRY(ce_vector_resize(&vector->children[c], vector->entry_count, width, arena, &children[c], err));
        for (size_t i = 0; i < rows; i++) {
            if (ce_list_is_new(vector, i)) total_bytes += array_bytes(&children[c], spans[i]);
        }
    }
    uint8_t *at;
    CE_TRY(ce_check_batch_bytes(total_bytes, err));
    CE_SCRATCH(at, arena, total_bytes, err);
    memset(at, 0, total_bytes);
    for (size_t i = 0; i < rows; i++) {
        if (!ce_list_is_new(vector, i)) {
            views[i] = ce_valid(vector->validity, i) ? views[i - 1] : (ce_string){0};
            continue;
        }
        size_t size = 0;
        if (is_map) {
            size = write_array(&children[0], spans[i], at + WORD);
            ce_store64(at, size);
            size += WORD;
        }
        size += write_array(&children[is_map], spans[i], at + size);
        views[i] = ce_string_of(at, (uint32_t)size);
        at += size;
    }
    return CE_OK;
}

ce_status ce_vector_pack(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    if (!ce_is_open(vector)) {
        *out = *vector;
        return CE_OK;
    }
    ce_string *views;
    CE_SCRATCH(views, arena, rows, err);
    CE_TRY((vector->type->kind == CE_STRUCT ? pack_structs : pack_lists)(vector, rows, arena, views, err));
    *out = ce_flat(vector->type, sizeof *views, views, vector->validity);
    return CE_OK;
}

ce_status ce_batch_pack(const ce_batch *batch, ce_arena *arena, ce_batch *out, ce_error *err) {
    bool any_open = false;
    for (size_t c = 0; c < batch->column_count; c++) any_open |= ce_is_open(&batch->columns[c]);
    *out = *batch;
    if (!any_open) return CE_OK;
    ce_vector *columns;
    CE_TRY(ce_batch_compact(batch, arena, out, err));
    CE_SCRATCH(columns, arena, out->column_count, err);
    for (size_t c = 0; c < out->column_count; c++) {
        CE_TRY(ce_vector_pack(&out->columns[c], out->rows, arena, &columns[c], err));
    }
    out->columns = columns;
    return CE_OK;
}

/* A flat vector that is being filled. */
typedef struct {
    uint8_t *values, *valid;
} column;

static ce_status start_column(const ce_type *type, size_t rows, ce_arena *arena, column *out, ce_error *err) {
    CE_SCRATCH(out->values, arena, rows * ce_type_width(type), err);
    CE_SCRATCH(out->valid, arena, rows, err);
    return CE_OK;
}

static ce_status finish_column(const ce_type *type, column filled, size_t rows, ce_arena *arena, ce_vector *out,
                               ce_error *err) {
    uint64_t *validity;
    CE_SCRATCH(validity, arena, ce_words(rows), err);
    ce_bits_from_flags(filled.valid, rows, validity);
    *out = ce_flat(type, ce_type_width(type), filled.values, ce_bits_count(validity, rows) < rows ? validity : NULL);
    return CE_OK;
}

CE_INLINE const ce_string *view_at(const ce_vector *packed, size_t row) {
    return (const ce_string *)packed->values + ce_vector_slot(packed, row);
}

CE_INLINE void read_fields(unsigned width, const ce_vector *packed, size_t rows, size_t field, column out) {
    for (size_t i = 0; i < rows; i++) {
        const ce_slots fields = ce_packed_fields(packed->type, view_at(packed, i));
        out.valid[i] = ce_vector_valid(packed, i) && ce_slot_valid(&fields, field);
        if (out.valid[i]) {
            ce_slot_read(width, &packed->type->children[field], &fields, field, out.values + i * width);
        } else {
            memset(out.values + i * width, 0, width);
        }
    }
}

ce_status ce_struct_field(const ce_vector *vector, size_t rows, size_t field, ce_arena *arena, ce_vector *out,
                          ce_error *err) {
    if (ce_is_open(vector)) return ce_vector_mask(&vector->children[field], rows, vector->validity, arena, out, err);
    const ce_type *type = &vector->type->children[field];
    const bool constant = vector->encoding == CE_CONSTANT;
    if (constant) rows = 1;
    column filled;
    CE_TRY(start_column(type, rows, arena, &filled, err));
    CE_BY_WIDTH(ce_type_width(type), read_fields, vector, rows, field, filled);
    CE_TRY(finish_column(type, filled, rows, arena, out, err));
    out->encoding = constant ? CE_CONSTANT : CE_FLAT;
    return CE_OK;
}

/* Whether a row is not null, and has the very bytes of the one before it. */
CE_INLINE bool repeats_view(const ce_vector *packed, size_t row) {
    return row > 0 && ce_vector_valid(packed, row) && ce_vector_valid(packed, row - 1) &&
           memcmp(view_at(packed, row), view_at(packed, row - 1), sizeof(ce_string)) == 0;
}

CE_INLINE void read_elements(unsigned width, const ce_vector *packed, size_t rows, size_t child, column out) {
    for (size_t i = 0, at = 0; i < rows; i++) {
        if (!ce_vector_valid(packed, i) || repeats_view(packed, i)) continue;
        const ce_slots elements = ce_packed_elements(packed->type, view_at(packed, i), child);
        for (size_t e = 0; e < elements.count; e++, at++) {
            out.valid[at] = ce_slot_valid(&elements, e);
            ce_slot_read(width, &packed->type->children[child], &elements, e, out.values + at * width);
        }
    }
}

static ce_status unpack_lists(const ce_vector *packed, size_t rows, ce_arena *arena, ce_vector *children,
                              ce_vector *out, ce_error *err) {
    const size_t distinct = packed->encoding == CE_CONSTANT ? CE_MIN(rows, 1U) : rows;
    ce_span *spans;
    CE_SCRATCH(spans, arena, rows, err);
    size_t total = 0;
    for (size_t i = 0; i < distinct; i++) {
        if (repeats_view(packed, i)) {
            spans[i] = spans[i - 1];
            continue;
        }
        const bool valid = ce_vector_valid(packed, i);
        spans[i] =
            (ce_span){(uint32_t)total, valid ? ce_packed_elements(packed->type, view_at(packed, i), 0).count : 0};
        total += spans[i].count;
    }
    for (size_t i = distinct; i < rows; i++) spans[i] = spans[0];
    CE_TRY(ce_check_batch_bytes(total, err));
    for (size_t c = 0; c < packed->type->child_count; c++) {
        const ce_type *type = &packed->type->children[c];
        column filled;
        CE_TRY(start_column(type, total, arena, &filled, err));
        CE_BY_WIDTH(ce_type_width(type), read_elements, packed, distinct, c, filled);
        CE_TRY(finish_column(type, filled, total, arena, &children[c], err));
    }
    *out = ce_open_list(packed->type, spans, children, total, NULL);
    return CE_OK;
}

ce_status ce_vector_unpack(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    const ce_vector packed = *vector;
    *out = packed;
    if (ce_is_open(&packed)) return CE_OK;
    ce_vector *children;
    CE_SCRATCH(children, arena, packed.type->child_count, err);
    if (packed.type->kind == CE_STRUCT) {
        for (size_t c = 0; c < packed.type->child_count; c++) {
            CE_TRY(ce_struct_field(&packed, rows, c, arena, &children[c], err));
        }
        *out = ce_open_struct(packed.type, children, NULL);
    } else {
        CE_TRY(unpack_lists(&packed, rows, arena, children, out, err));
    }
    return ce_vector_validity(&packed, rows, arena, &out->validity, err);
}

ce_status ce_vectors_concat(const ce_vector *parts, const size_t *rows, size_t count, ce_arena *arena, ce_vector *out,
                            ce_error *err) {
    const unsigned width = ce_type_width(parts->type);
    size_t total = 0;
    for (size_t p = 0; p < count; p++) total += rows[p];
    uint8_t *values;
    uint64_t *validity;
    CE_TRY(ce_check_batch_bytes(total, err));
    CE_SCRATCH(values, arena, total * width, err);
    CE_SCRATCH(validity, arena, ce_words(total) + 1, err);
    memset(validity, 0, (ce_words(total) + 1) * sizeof *validity);
    for (size_t p = 0, at = 0; p < count; at += rows[p++]) {
        ce_vector part;
        const uint64_t *valid;
        if (rows[p] == 0) continue;
        CE_TRY(ce_vector_pack(&parts[p], rows[p], arena, &part, err));
        CE_TRY(ce_vector_validity(&part, rows[p], arena, &valid, err));
        ce_vector_write(&part, rows[p], width, values + at * width);
        ce_bits_append(validity, at, valid, rows[p]);
    }
    *out = ce_flat(parts->type, width, values, ce_bits_count(validity, total) < total ? validity : NULL);
    return CE_OK;
}

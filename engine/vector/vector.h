/* vector.h: columns of values, and batches of them. Both are small read-only descriptions, copied freely; the memory
 * behind them belongs to whoever lent them. */
#pragma once
#include "base/arena.h"
#include "vector/string_view.h"
#include "vector/type.h"

enum { CE_BATCH_ROWS = 4096 };
/* Sources stop filling a batch near this size, so that wide rows fit small budgets. */
#define CE_BATCH_BYTES CE_MIB

typedef enum {
    CE_FLAT,       /* Row i is values[i]. */
    CE_CONSTANT,   /* Every row is values[0], and bit 0 of the validity speaks for all. */
    CE_DICTIONARY, /* Row i is values[codes[i]]. */
} ce_encoding;

typedef struct {
    uint32_t start, count;
} ce_span;

/* Every slot is safe to read, under a null too: codes are in range and views point at live bytes. */
typedef struct ce_vector ce_vector;
struct ce_vector {
    const ce_type *type;
    ce_encoding encoding;
    uint8_t width;          /* Bytes per value. */
    uint8_t magnitude_bits; /* Decimals: every non-null value is in [-2^bits, 2^bits). 0 if only the width is known. */
    const uint64_t *validity; /* By row, under a dictionary too, whose entries are never null. NULL if no row is. */
    const void *values;
    const uint32_t *codes;
    uint32_t entry_count;      /* Of a dictionary: at least 1. It may hold repeats, and entries that no row uses. */
    uint64_t dictionary_id;    /* Equal ids mean equal entries, so that work done per entry can be kept. Never 0. */
    const ce_vector *children; /* Only of an open array, map or struct (vector/nested.h). */
};

typedef struct {
    size_t rows;               /* Live rows: at most CE_BATCH_ROWS. */
    const uint16_t *selection; /* Their ascending positions in the columns. NULL if the batch is dense: 0, 1, ... */
    size_t column_count;
    const ce_vector *columns;
} ce_batch;

uint64_t ce_new_dictionary_id(void);

CE_INLINE ce_vector ce_flat(const ce_type *type, unsigned width, const void *values, const uint64_t *validity) {
    return (ce_vector){.type = type, .width = (uint8_t)width, .values = values, .validity = validity};
}
/* A constant null. It also stands in for a column that nothing reads. */
ce_vector ce_nulls(const ce_type *type);
/* A dictionary's entry_count entries, or a constant's one value, as a flat vector without nulls. */
ce_vector ce_vector_entries(const ce_vector *vector);

/* For single values and cold paths; loops pick their encoding once. */
CE_INLINE size_t ce_vector_slot(const ce_vector *vector, size_t row) {
    if (vector->encoding == CE_FLAT) return row;
    return vector->encoding == CE_CONSTANT ? 0 : vector->codes[row];
}
CE_INLINE bool ce_vector_valid(const ce_vector *vector, size_t row) {
    return ce_valid(vector->validity, vector->encoding == CE_CONSTANT ? 0 : row);
}
/* With a constant width, a plain load or store. */
CE_INLINE ce_int128 ce_integer_at(const void *values, unsigned width, size_t i) {
    switch (width) {
    case 1: return ((const int8_t *)values)[i];
    case 2: return ((const int16_t *)values)[i];
    case 4: return ((const int32_t *)values)[i];
    case 8: return ((const int64_t *)values)[i];
    default: return ((const ce_int128 *)values)[i];
    }
}
CE_INLINE void ce_integer_put(void *values, unsigned width, size_t i, ce_int128 value) {
    switch (width) {
    case 1: ((int8_t *)values)[i] = (int8_t)value; break;
    case 2: ((int16_t *)values)[i] = (int16_t)value; break;
    case 4: ((int32_t *)values)[i] = (int32_t)value; break;
    case 8: ((int64_t *)values)[i] = (int64_t)value; break;
    default: ((ce_int128 *)values)[i] = value; break;
    }
}

/* Calls an inlined body with `width` as a constant first argument. */
#define CE_BY_WIDTH(width, body, ...)                                                                                  \
    ((width) == 8    ? body(8, __VA_ARGS__)                                                                            \
     : (width) == 4  ? body(4, __VA_ARGS__)                                                                            \
     : (width) == 16 ? body(16, __VA_ARGS__)                                                                           \
     : (width) == 1  ? body(1, __VA_ARGS__)                                                                            \
                     : body(2, __VA_ARGS__))

/* Writes one value for each row to `out`. Only integers may change width, and the caller knows that they fit. */
void ce_vector_write(const ce_vector *vector, size_t rows, unsigned width, void *out);
/* Fails if one column or batch would take more than Spark's sizes can count. */
CE_CHECKED ce_status ce_check_batch_bytes(size_t bytes, ce_error *err);
/* Moves the bytes of long strings into `arena`, and empties those that are null. */
CE_CHECKED ce_status ce_strings_own(ce_string *strings, const uint64_t *validity, size_t count, ce_arena *arena,
                                    ce_error *err);

/* The functions below allocate from `arena`, share what they can with their input, and allow `out` to be the input.
 * Row counts may exceed CE_BATCH_ROWS. */

/* A bit for each row, of a constant too. */
CE_CHECKED ce_status ce_vector_validity(const ce_vector *vector, size_t rows, ce_arena *arena, const uint64_t **out,
                                        ce_error *err);
/* The listed rows, in the same encoding. */
CE_CHECKED ce_status ce_vector_select(const ce_vector *vector, const uint16_t *rows, size_t count, ce_arena *arena,
                                      ce_vector *out, ce_error *err);
CE_CHECKED ce_status ce_vector_gather(const ce_vector *vector, const uint32_t *rows, size_t count, ce_arena *arena,
                                      ce_vector *out, ce_error *err);
/* Rows from `start` on, in the same encoding. Copies at most the validity. */
CE_CHECKED ce_status ce_vector_slice(const ce_vector *vector, size_t start, size_t count, ce_arena *arena,
                                     ce_vector *out, ce_error *err);
CE_CHECKED ce_status ce_vector_flatten(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                       ce_error *err);
/* An integer or decimal vector, flat and of the given width, which the caller knows to hold its values. */
CE_CHECKED ce_status ce_vector_resize(const ce_vector *vector, size_t rows, unsigned width, ce_arena *arena,
                                      ce_vector *out, ce_error *err);
/* A flat vector whose long strings lie in `arena`, so that they outlive their source. Other types pass through. */
CE_CHECKED ce_status ce_vector_own_strings(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                           ce_error *err);
/* The least and greatest non-null values of a flat integer vector at most 8 bytes wide. False if it has none. */
bool ce_vector_range(const ce_vector *vector, size_t rows, int64_t *min, int64_t *max);

/* A bound on the bytes that the strings of any one row add up to. */
size_t ce_batch_most_string_bytes(const ce_batch *batch);
/* The same rows without a selection. */
CE_CHECKED ce_status ce_batch_compact(const ce_batch *batch, ce_arena *arena, ce_batch *out, ce_error *err);
/* The listed columns of a batch. */
CE_CHECKED ce_status ce_batch_pick(const ce_batch *batch, const size_t *columns, size_t count, ce_arena *arena,
                                   ce_batch *out, ce_error *err);
/* Rows from `start` on, of a dense batch or a table's view. */
CE_CHECKED ce_status ce_batch_slice(const ce_batch *batch, size_t start, size_t count, ce_arena *arena, ce_batch *out,
                                    ce_error *err);
/* The listed rows of a table's view, with their strings, so that they outlive the table. */
CE_CHECKED ce_status ce_batch_copy_rows(const ce_batch *view, const uint32_t *rows, size_t count, ce_arena *arena,
                                        ce_batch *out, ce_error *err);
/* The listed rows of a dense batch or a table's view. */
CE_CHECKED ce_status ce_batch_gather(const ce_batch *batch, const uint32_t *rows, size_t count, ce_arena *arena,
                                     ce_batch *out, ce_error *err);

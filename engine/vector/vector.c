#include "vector/vector.h"

#include "vector/nested.h"

#include <stdalign.h>
#include <stdatomic.h>

uint64_t ce_new_dictionary_id(void) {
    static atomic_uint_least64_t last_id;
    return ++last_id;
}

ce_vector ce_nulls(const ce_type *type) {
    alignas(16) static const uint64_t zeros[(16 + CE_SLACK_BYTES) / sizeof(uint64_t)];
    ce_vector nulls = ce_flat(type, type->kind == CE_DECIMAL ? 4 : ce_type_width(type), zeros, zeros);
    nulls.encoding = CE_CONSTANT;
    return nulls;
}

/* The same type, width and magnitude over other values. */
static ce_vector flat_like(const ce_vector *vector, const void *values, const uint64_t *validity) {
    ce_vector flat = ce_flat(vector->type, vector->width, values, validity);
    flat.magnitude_bits = vector->magnitude_bits;
    return flat;
}

ce_vector ce_vector_entries(const ce_vector *vector) { return flat_like(vector, vector->values, NULL); }

CE_INLINE size_t row_at(const void *rows, unsigned row_width, size_t i) {
    return row_width == 2 ? ((const uint16_t *)rows)[i] : ((const uint32_t *)rows)[i];
}

CE_INLINE void gather_values(unsigned width, const uint8_t *restrict values, const void *restrict rows,
                             unsigned row_width, size_t count, uint8_t *restrict out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) memcpy(out + i * width, values + row_at(rows, row_width, i) * width, width);
}

CE_INLINE void gather_bits(const uint64_t *bits, const void *rows, unsigned row_width, size_t count, uint64_t *out) {
    for (size_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        const size_t length = CE_MIN(count - first, 64);
        for (size_t i = 0; i < length; i++) word |= (uint64_t)ce_bit(bits, row_at(rows, row_width, first + i)) << i;
        out[first / 64] = word;
    }
}

static ce_status gather_fields(ce_vector *open, const void *rows, unsigned row_width, size_t count, ce_arena *arena,
                               ce_error *err) {
    ce_vector *fields;
    CE_SCRATCH(fields, arena, open->type->child_count, err);
    for (size_t c = 0; c < open->type->child_count; c++) {
        CE_TRY(row_width == 2 ? ce_vector_select(&open->children[c], rows, count, arena, &fields[c], err)
                              : ce_vector_gather(&open->children[c], rows, count, arena, &fields[c], err));
    }
    open->children = fields;
    return CE_OK;
}

static bool has_fields(const ce_vector *vector) { return ce_is_open(vector) && vector->type->kind == CE_STRUCT; }

CE_INLINE ce_status gather(const ce_vector *vector, const void *rows, unsigned row_width, size_t count, ce_arena *arena,
                           ce_vector *out, ce_error *err) {
    ce_vector result = *vector;
    if (has_fields(vector)) {
        CE_TRY(gather_fields(&result, rows, row_width, count, arena, err));
    } else if (vector->encoding != CE_CONSTANT) {
        const bool coded = vector->encoding == CE_DICTIONARY;
        const unsigned width = coded ? sizeof *vector->codes : vector->width;
        uint8_t *gathered;
        CE_SCRATCH(gathered, arena, count * width, err);
        CE_BY_WIDTH(width, gather_values, coded ? vector->codes : vector->values, rows, row_width, count, gathered);
        if (coded) {
            result.codes = (const uint32_t *)gathered;
        } else {
            result.values = gathered;
        }
    }
    if (vector->validity && vector->encoding != CE_CONSTANT) {
        uint64_t *validity;
        CE_SCRATCH(validity, arena, ce_words(count), err);
        gather_bits(vector->validity, rows, row_width, count, validity);
        result.validity = validity;
    }
    *out = result;
    return CE_OK;
}

ce_status ce_vector_select(const ce_vector *vector, const uint16_t *rows, size_t count, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    return gather(vector, rows, sizeof *rows, count, arena, out, err);
}

ce_status ce_vector_gather(const ce_vector *vector, const uint32_t *rows, size_t count, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    return gather(vector, rows, sizeof *rows, count, arena, out, err);
}

ce_status ce_vector_slice(const ce_vector *vector, size_t start, size_t count, ce_arena *arena, ce_vector *out,
                          ce_error *err) {
    *out = *vector;
    if (out->encoding == CE_CONSTANT) return CE_OK;
    if (has_fields(out)) {
        ce_batch fields = {.column_count = out->type->child_count, .columns = out->children};
        CE_TRY(ce_batch_slice(&fields, start, count, arena, &fields, err));
        out->children = fields.columns;
    } else if (out->encoding == CE_FLAT) {
        out->values = (const uint8_t *)out->values + start * out->width;
    } else {
        out->codes += start;
    }
    if (!out->validity) return CE_OK;
    out->validity += start / 64;
    const unsigned shift = start % 64;
    if (shift == 0) return CE_OK;
    uint64_t *shifted;
    CE_SCRATCH(shifted, arena, ce_words(count), err);
    for (size_t word = 0; word < ce_words(count); word++) {
        const uint64_t next = word + 1 < ce_words(shift + count) ? out->validity[word + 1] : 0;
        shifted[word] = out->validity[word] >> shift | next << (64 - shift);
    }
    out->validity = shifted;
    return CE_OK;
}

CE_INLINE void repeat_value(unsigned width, ce_int128 value, size_t rows, void *out) {
    for (size_t i = 0; i < rows; i++) ce_integer_put(out, width, i, value);
}

CE_INLINE void convert_from(unsigned from, unsigned to, const void *restrict values, const uint32_t *restrict codes,
                            size_t rows, void *restrict out) {
    if (codes) {
        for (size_t i = 0; i < rows; i++) ce_integer_put(out, to, i, ce_integer_at(values, from, codes[i]));
    } else {
        for (size_t i = 0; i < rows; i++) ce_integer_put(out, to, i, ce_integer_at(values, from, i));
    }
}

CE_INLINE void convert(unsigned width, const ce_vector *vector, size_t rows, void *out) {
    const uint32_t *codes = vector->encoding == CE_DICTIONARY ? vector->codes : NULL;
    CE_BY_WIDTH(vector->width, convert_from, width, vector->values, codes, rows, out);
}

void ce_vector_write(const ce_vector *vector, size_t rows, unsigned width, void *out) {
    if (rows == 0) return;
    if (vector->encoding == CE_CONSTANT) {
        CE_BY_WIDTH(width, repeat_value, ce_integer_at(vector->values, vector->width, 0), rows, out);
    } else if (width != vector->width) {
        CE_BY_WIDTH(width, convert, vector, rows, out);
    } else if (vector->encoding == CE_DICTIONARY) {
        CE_BY_WIDTH(width, gather_values, vector->values, vector->codes, sizeof *vector->codes, rows, out);
    } else {
        memcpy(out, vector->values, rows * width);
    }
}

ce_status ce_vector_validity(const ce_vector *vector, size_t rows, ce_arena *arena, const uint64_t **out,
                             ce_error *err) {
    *out = vector->encoding == CE_CONSTANT ? NULL : vector->validity;
    if (vector->encoding != CE_CONSTANT || ce_valid(vector->validity, 0)) return CE_OK;
    uint64_t *all_null;
    CE_SCRATCH(all_null, arena, ce_words(rows), err);
    *out = memset(all_null, 0, ce_words(rows) * sizeof *all_null);
    return CE_OK;
}

static ce_status flat_copy(const ce_vector *vector, size_t rows, unsigned width, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    uint8_t *values;
    CE_SCRATCH(values, arena, rows * width, err);
    ce_vector_write(vector, rows, width, values);
    const uint64_t *validity;
    CE_TRY(ce_vector_validity(vector, rows, arena, &validity, err));
    *out = flat_like(vector, values, validity);
    out->width = (uint8_t)width;
    return CE_OK;
}

ce_status ce_vector_resize(const ce_vector *vector, size_t rows, unsigned width, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    if (ce_is_open(vector)) return ce_vector_pack(vector, rows, arena, out, err);
    if (vector->encoding == CE_FLAT && vector->width == width) {
        *out = *vector;
        return CE_OK;
    }
    const unsigned bound = vector->magnitude_bits ? vector->magnitude_bits : 8U * vector->width - 1;
    CE_TRY(flat_copy(vector, rows, width, arena, out, err));
    if (out->type->kind == CE_DECIMAL) out->magnitude_bits = (uint8_t)CE_MIN(bound, 8 * width - 1);
    return CE_OK;
}

ce_status ce_vector_flatten(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    return ce_vector_resize(vector, rows, vector->width, arena, out, err);
}

ce_status ce_check_batch_bytes(size_t bytes, ce_error *err) {
    if (bytes <= INT32_MAX) return CE_OK;
    return ce_fail(err, CE_ERROR_OUT_OF_MEMORY, "message", "a batch of rows is larger than 2 GB", NULL);
}

ce_status ce_strings_own(ce_string *strings, const uint64_t *validity, size_t count, ce_arena *arena, ce_error *err) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ce_valid(validity, i)) strings[i] = (ce_string){0};
        bytes += strings[i].size > CE_INLINE_BYTES ? strings[i].size : 0;
    }
    if (bytes == 0) return CE_OK;
    uint8_t *at;
    CE_SCRATCH(at, arena, bytes, err);
    for (size_t i = 0; i < count; i++) {
        if (strings[i].size <= CE_INLINE_BYTES) continue;
        ce_copy_padded(at, strings[i].pointer, strings[i].size);
        strings[i].pointer = at;
        at += strings[i].size;
    }
    return CE_OK;
}

ce_status ce_vector_own_strings(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    if (!ce_is_bytes(vector->type) || ce_is_open(vector)) return ce_vector_pack(vector, rows, arena, out, err);
    CE_TRY(flat_copy(vector, rows, sizeof(ce_string), arena, out, err));
    return ce_strings_own((ce_string *)out->values, out->validity, rows, arena, err);
}

/* Lanes of 32 bits have minimum and maximum instructions, which 64-bit ones lack before AVX-512. */
CE_INLINE void dense_range(unsigned width, const void *values, size_t rows, int64_t *min, int64_t *max) {
    int32_t least32 = INT32_MAX, greatest32 = INT32_MIN;
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < rows; i++) {
        if (width <= 4) {
            const int32_t value = (int32_t)ce_integer_at(values, width, i);
            least32 = CE_MIN(least32, value);
            greatest32 = CE_MAX(greatest32, value);
        } else {
            const int64_t value = (int64_t)ce_integer_at(values, width, i);
            least = CE_MIN(least, value);
            greatest = CE_MAX(greatest, value);
        }
    }
    *min = width <= 4 ? least32 : least;
    *max = width <= 4 ? greatest32 : greatest;
}

CE_INLINE void sparse_range(unsigned width, const ce_vector *vector, size_t rows, int64_t *min, int64_t *max) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < rows; i++) {
        const int64_t value = (int64_t)ce_integer_at(vector->values, width, i);
        const bool valid = ce_bit(vector->validity, i);
        least = CE_MIN(least, valid ? value : INT64_MAX);
        greatest = CE_MAX(greatest, valid ? value : INT64_MIN);
    }
    *min = least;
    *max = greatest;
}

bool ce_vector_range(const ce_vector *vector, size_t rows, int64_t *min, int64_t *max) {
    if (vector->validity && ce_bits_count(vector->validity, rows) < rows) {
        CE_BY_WIDTH(vector->width, sparse_range, vector, rows, min, max);
    } else {
        CE_BY_WIDTH(vector->width, dense_range, vector->values, rows, min, max);
    }
    return *min <= *max;
}

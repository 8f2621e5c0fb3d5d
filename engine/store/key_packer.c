#include "store/key_packer.h"

#include "store/key_index.h"

/* Past this many, numbering the strings costs as much as looking up the whole key. */
enum { MOST_STRINGS = 8192, MOST_BITS = 63 };

/* Null is 0, and a value v is v - base + 1. */
typedef struct {
    int64_t base, min, max;
    unsigned bits; /* 0 until a value has been seen. */
    ce_key_index *strings;
    uint64_t dictionary_id; /* Of the dictionary whose entries are numbered in entry_numbers. */
    uint32_t *entry_numbers;
} field;

struct ce_key_packer {
    ce_pool *pool;
    size_t field_count;
    field fields[];
};

ce_status ce_key_packer_open(ce_pool *parent, ce_schema keys, ce_key_packer **out, ce_error *err) {
    *out = NULL;
    for (size_t c = 0; c < keys.count; c++) {
        if (!ce_is_bytes(&keys.types[c]) && ce_type_width(&keys.types[c]) > 8) return CE_OK;
    }
    ce_pool *pool = ce_pool_child(parent, err);
    ce_key_packer *packer = pool ? ce_pool_zalloc(pool, sizeof *packer + keys.count * sizeof(field), err) : NULL;
    if (!packer) return CE_FAILED;
    packer->pool = pool;
    packer->field_count = keys.count;
    for (size_t c = 0; c < keys.count; c++) {
        if (!ce_is_bytes(&keys.types[c])) continue;
        CE_TRY(ce_key_index_open_general(pool, (ce_schema){1, &keys.types[c]}, &packer->fields[c].strings, err));
    }
    *out = packer;
    return CE_OK;
}

void ce_key_packer_close(ce_key_packer *packer) {
    if (packer) ce_pool_destroy(packer->pool);
}

unsigned ce_key_packer_bits(const ce_key_packer *packer) {
    unsigned bits = 0;
    for (size_t c = 0; c < packer->field_count; c++) bits += packer->fields[c].bits;
    return bits;
}

static uint64_t capacity_of(unsigned bits) { return (UINT64_C(1) << bits) - 1; }

static bool covers(const field *key, int64_t value) {
    return (uint64_t)value - (uint64_t)key->base < capacity_of(key->bits);
}

/* Returns whether the field changed. It then at least doubles, with the room on the side that it outgrew. */
static bool widen(field *key, int64_t min, int64_t max) {
    const bool first = key->bits == 0;
    const bool fits =
        !first && covers(key, min) && covers(key, max) && (uint64_t)max - (uint64_t)min < capacity_of(key->bits);
    const bool grew_down = first || min < key->min, grew_up = first || max > key->max;
    if (grew_down) key->min = min;
    if (grew_up) key->max = max;
    if (fits) return false;
    const uint64_t span = (uint64_t)key->max - (uint64_t)key->min;
    const unsigned needed_bits = span >> 62 ? 64 : ce_bit_width(span + span / 16 + 1);
    key->bits = CE_MAX(key->bits + 1, needed_bits);
    if (key->bits > MOST_BITS) return true;
    const uint64_t room = capacity_of(key->bits) - 1 - span;
    const uint64_t below = grew_down == grew_up ? room / 2 : grew_down ? room - room / 8 : room / 8;
    key->base = (int64_t)((uint64_t)key->min - (key->strings ? (uint64_t)key->min : below));
    return true;
}

static ce_status numbers_vector(const ce_vector *strings, uint32_t *numbers, size_t rows, ce_arena *arena,
                                ce_vector *out, ce_error *err) {
    *out = ce_flat(ce_type_of(CE_INT), sizeof *numbers, numbers, strings->validity);
    if (strings->encoding != CE_CONSTANT) return CE_OK;
    out->encoding = CE_CONSTANT;
    return ce_vector_flatten(out, rows, arena, out, err);
}

static ce_status number_strings(ce_key_packer *packer, field *key, const ce_vector *strings, size_t rows,
                                ce_arena *arena, ce_vector *out, ce_error *err) {
    if (strings->encoding != CE_DICTIONARY || strings->entry_count > CE_BATCH_ROWS) {
        uint32_t *numbers;
        CE_SCRATCH(numbers, arena, rows, err);
        CE_TRY(ce_key_index_insert(key->strings, &(ce_batch){rows, NULL, 1, strings}, numbers, err));
        return numbers_vector(strings, numbers, rows, arena, out, err);
    }
    if (key->dictionary_id != strings->dictionary_id) {
        const ce_vector entries = ce_vector_entries(strings);
        const ce_batch all = {strings->entry_count, NULL, 1, &entries};
        CE_TRY(ce_pool_grow(packer->pool, &key->entry_numbers, 0, all.rows * sizeof *key->entry_numbers, err));
        CE_TRY(ce_key_index_insert(key->strings, &all, key->entry_numbers, err));
        key->dictionary_id = strings->dictionary_id;
    }
    *out = *strings;
    out->type = ce_type_of(CE_INT);
    out->width = sizeof *key->entry_numbers;
    out->values = key->entry_numbers;
    return CE_OK;
}

/* The first field overwrites what is there. */
CE_INLINE void pack_field(unsigned width, const uint32_t *codes, bool first, const field *key, unsigned shift,
                          const ce_vector *column, size_t rows, bool in_range, uint64_t *restrict packed) {
    const void *values = column->values;
    const uint64_t *validity = column->validity;
    const uint64_t base = (uint64_t)key->base, capacity = capacity_of(key->bits);
    if (in_range && !validity) {
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++) {
            const uint64_t code = (uint64_t)ce_integer_at(values, width, codes ? codes[i] : i) - (base - 1);
            packed[i] = first ? code : packed[i] | code << shift;
        }
        return;
    }
    for (size_t i = 0; i < rows; i++) {
        const uint64_t offset = (uint64_t)ce_integer_at(values, width, codes ? codes[i] : i) - base;
        const uint64_t code = offset < capacity ? (offset + 1) << shift : CE_UNPACKABLE;
        packed[i] = (first ? 0 : packed[i]) | (ce_valid(validity, i) ? code : 0);
    }
}

/* The numbers are flat, or a dictionary of numbered strings. */
CE_INLINE void pack_column(bool first, const field *key, unsigned shift, const ce_vector *numbers, size_t rows,
                           bool in_range, uint64_t *packed) {
    if (numbers->encoding == CE_DICTIONARY && numbers->codes) {
        pack_field(sizeof *key->entry_numbers, numbers->codes, first, key, shift, numbers, rows, in_range, packed);
    } else {
        CE_BY_WIDTH(numbers->width, pack_field, NULL, first, key, shift, numbers, rows, in_range, packed);
    }
}

static void pack(const ce_key_packer *packer, const ce_vector *numbers, size_t rows, bool in_range, uint64_t *packed) {
    if (packer->field_count == 0) {
        memset(packed, 0, rows * sizeof *packed);
        return;
    }
    pack_column(true, packer->fields, 0, numbers, rows, in_range, packed);
    unsigned shift = packer->fields[0].bits;
    for (size_t c = 1; c < packer->field_count; shift += packer->fields[c++].bits) {
        pack_column(false, &packer->fields[c], shift, &numbers[c], rows, in_range, packed);
    }
}

ce_status ce_key_packer_add(ce_key_packer *packer, const ce_batch *keys, ce_arena *arena, uint64_t *packed,
                            ce_packing *outcome, ce_error *err) {
    const size_t rows = keys->rows;
    ce_vector *numbers;
    CE_SCRATCH(numbers, arena, packer->field_count, err);
    bool widened = false;
    *outcome = CE_TOO_WIDE;
    for (size_t c = 0; c < packer->field_count; c++) {
        field *key = &packer->fields[c];
        const ce_vector *column = &keys->columns[c];
        if (key->strings) {
            CE_TRY(number_strings(packer, key, column, rows, arena, &numbers[c], err));
            const size_t count = ce_key_index_groups(key->strings);
            if (count > MOST_STRINGS) return CE_OK;
            widened |= widen(key, 0, (int64_t)count - 1);
            continue;
        }
        CE_TRY(ce_vector_resize(column, rows, CE_MIN(column->width, 8), arena, &numbers[c], err));
        int64_t min, max;
        if (ce_vector_range(&numbers[c], rows, &min, &max)) widened |= widen(key, min, max);
    }
    if (ce_key_packer_bits(packer) > MOST_BITS) return CE_OK;
    *outcome = widened ? CE_REPACKED : CE_PACKED;
    pack(packer, numbers, rows, true, packed);
    return CE_OK;
}

ce_status ce_key_packer_find(const ce_key_packer *packer, const ce_batch *keys, ce_arena *arena, uint64_t *packed,
                             ce_error *err) {
    const size_t rows = keys->rows;
    ce_vector *numbers;
    CE_SCRATCH(numbers, arena, packer->field_count, err);
    for (size_t c = 0; c < packer->field_count; c++) {
        const ce_vector *column = &keys->columns[c];
        if (!packer->fields[c].strings) {
            CE_TRY(ce_vector_resize(column, rows, CE_MIN(column->width, 8), arena, &numbers[c], err));
            continue;
        }
        uint32_t *found; /* CE_NO_GROUP reads as -1, which is below the base. */
        CE_SCRATCH(found, arena, rows, err);
        CE_TRY(ce_key_index_find(packer->fields[c].strings, &(ce_batch){rows, NULL, 1, column}, arena, found, err));
        CE_TRY(numbers_vector(column, found, rows, arena, &numbers[c], err));
    }
    pack(packer, numbers, rows, false, packed);
    return CE_OK;
}

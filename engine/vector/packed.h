/* packed.h: one array, map or struct in Spark's own bytes (UnsafeArrayData, UnsafeMapData, UnsafeRow).
 *
 * A struct is a bit for each null, 8 bytes for each field, then whatever has no fixed size, which a field finds by
 * offset and size. An array is its length in 8 bytes, then the same with narrower slots. A map is the size of its keys
 * in 8 bytes, then two arrays. All padding is zero, so equal values are equal bytes. Only the engine and Spark write
 * them. */
#pragma once
#include "vector/big_integer.h"
#include "vector/vector.h"

/* The fields of a struct, or the elements of an array. They may point into the view that they came from. */
typedef struct {
    const uint8_t *base, *nulls, *slots;
    uint32_t count, slot_bytes;
} ce_slots;

/* Any one value, as a flat vector of ce_type_width would hold it. */
typedef union {
    ce_int128 number;
    ce_string bytes;
} ce_value;

CE_INLINE bool ce_is_wide_decimal(const ce_type *type) { return type->kind == CE_DECIMAL && ce_type_width(type) == 16; }

CE_INLINE unsigned ce_element_slot_bytes(const ce_type *type) {
    return type->kind == CE_NULL || type->kind == CE_DECIMAL ? 8 : CE_MIN(ce_type_width(type), 8U);
}

CE_INLINE ce_slots ce_packed_fields(const ce_type *type, const ce_string *value) {
    const uint8_t *base = ce_string_data(value);
    return (ce_slots){base, base, base + 8 * ce_words(type->child_count), type->child_count, 8};
}

/* An array's elements; or a map's keys (child 0) or values (child 1). */
CE_INLINE ce_slots ce_packed_elements(const ce_type *type, const ce_string *value, size_t child) {
    const uint8_t *base = ce_string_data(value);
    if (type->kind == CE_MAP) base += 8 + (child ? ce_load64(base) : 0);
    const uint32_t count = ce_load32(base);
    return (ce_slots){base, base + 8, base + 8 + 8 * ce_words(count), count,
                      ce_element_slot_bytes(&type->children[child])};
}

CE_INLINE bool ce_slot_valid(const ce_slots *slots, size_t i) { return !(slots->nulls[i / 8] >> (i % 8) & 1); }

/* Writes a slot's value, or zeros for a null, in `width` bytes: its type's. */
CE_INLINE void ce_slot_read(unsigned width, const ce_type *type, const ce_slots *slots, size_t i, void *out) {
    const uint8_t *slot = slots->slots + i * slots->slot_bytes;
    if (!ce_slot_valid(slots, i)) {
        memset(out, 0, width);
    } else if (width < sizeof(ce_value)) {
        memcpy(out, slot, width);
    } else if (ce_is_bytes(type)) {
        *(ce_string *)out = ce_string_of(slots->base + ce_load32(slot + 4), ce_load32(slot));
    } else {
        *(ce_int128 *)out = ce_big_integer_read(slots->base + ce_load32(slot + 4), ce_load32(slot));
    }
}

/* Folds the non-null flat values inside a value, in the order in which Spark hashes them. */
typedef uint64_t ce_leaf_hasher(const ce_vector *constant, uint64_t seed);
uint64_t ce_packed_hash(const ce_type *type, const ce_string *value, ce_leaf_hasher *hash, uint64_t seed);

/* Binary values that compare, as bytes, the way that Spark compares the vector's arrays or structs. */
CE_CHECKED ce_status ce_order_keys(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                   ce_error *err);

/* element_set.h: a hash set of one row's elements at a time. It holds their positions.
 * Nulls are equal, and so are floats with the same bits. */
#pragma once
#include "functions/collections/elements.h"

typedef struct {
    ce_frame *frame;
    ce_vector keys;
    uint64_t *hashes;
    uint32_t *slots;
    size_t mask, capacity;
} ce_element_set;

CE_CHECKED ce_status ce_element_set_open(ce_call *call, const ce_vector *values, size_t count, ce_element_set *out);
/* Empties the set, and makes room for `count` elements. */
CE_CHECKED ce_status ce_element_set_reset(ce_element_set *set, size_t count);

CE_INLINE bool ce_element_set_equates(const ce_element_set *set, uint32_t a, uint32_t b) {
    const ce_vector *keys = &set->keys;
    if (set->hashes[a] != set->hashes[b] || ce_valid(keys->validity, a) != ce_valid(keys->validity, b)) return false;
    if (!ce_valid(keys->validity, a)) return true;
    if (ce_is_bytes(keys->type)) {
        return ce_string_equal(ce_key_at(keys, sizeof(ce_string), a), ce_key_at(keys, sizeof(ce_string), b));
    }
    return ce_integer_at(keys->values, keys->width, a) == ce_integer_at(keys->values, keys->width, b);
}

/* The slot that holds an equal element; or else the one for this element, which holds CE_NO_ELEMENT. */
CE_INLINE uint32_t *ce_element_set_slot(const ce_element_set *set, uint32_t position) {
    for (uint64_t probe = set->hashes[position];; probe++) {
        uint32_t *slot = &set->slots[probe & set->mask];
        if (*slot == CE_NO_ELEMENT || ce_element_set_equates(set, *slot, position)) return slot;
    }
}

/* Returns the first equal element that was added, which is this one if it is new. */
CE_INLINE uint32_t ce_element_set_add(ce_element_set *set, uint32_t position) {
    uint32_t *slot = ce_element_set_slot(set, position);
    if (*slot == CE_NO_ELEMENT) *slot = position;
    return *slot;
}

#include "functions/aggregate/sorting.h"

#include <stdlib.h>

#include "vector/order.h"
#include "vector/packed.h"

enum { MOST_INSERTED = 64, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(ce_ranked *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const ce_ranked entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].rank > entry.rank; at--) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void distribute(const ce_ranked *from, size_t count, unsigned shift, ce_ranked *restrict to) {
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++) starts[(from[i].rank >> shift) % DIGITS]++;
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        const uint32_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) to[starts[(from[i].rank >> shift) % DIGITS]++] = from[i];
}

void ce_sort_ranked(ce_ranked *entries, size_t count, ce_ranked *spare) {
    if (count <= MOST_INSERTED) {
        insertion_sort(entries, count);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) varying |= entries[i].rank ^ entries[0].rank;
    bool in_spare = false;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0) continue;
        distribute(in_spare ? spare : entries, count, shift, in_spare ? entries : spare);
        in_spare = !in_spare;
    }
    if (in_spare) memcpy(entries, spare, count * sizeof *entries);
}

ce_status ce_sort_keys_of(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    return (ce_is_nested(vector->type) ? ce_order_keys : ce_vector_flatten)(vector, rows, arena, out, err);
}

CE_INLINE int compare_at(unsigned width, ce_order_class order, const uint8_t *values, size_t a, size_t b) {
    const int difference = ce_order_values(width, order, values + a * width, values + b * width);
    return (difference > 0) - (difference < 0);
}

int ce_compare_rows(const ce_vector *comparable, size_t a, size_t b) {
    return CE_BY_ORDER(comparable, compare_at, comparable->values, a, b);
}

typedef struct {
    ce_vector keys;
    ce_direction direction;
} sort_key;

/* Values of unequal ranks are ordered as those are. Those of up to 8 bytes are equal if their ranks are. */
CE_INLINE uint64_t rank_of(unsigned width, ce_order_class order, const void *value) {
    if (order == CE_ORDER_BYTES) {
        const ce_string *string = value;
        return __builtin_bswap64(ce_load64(ce_string_data(string))); /* A view pads a shorter one with zeros. */
    }
    const ce_int128 number =
        order == CE_ORDER_FLOATING ? ce_floating_rank(width, value) : ce_integer_at(value, width, 0);
    return (uint64_t)CE_MIN(CE_MAX(number, INT64_MIN), INT64_MAX) ^ (UINT64_C(1) << 63);
}

CE_INLINE void rank_rows(unsigned width, ce_order_class order, const sort_key *key, const uint32_t *items, size_t rows,
                         ce_ranked *out) {
    const uint64_t flip = key->direction.descending ? UINT64_MAX : 0;
    const uint64_t null_rank = key->direction.nulls_first ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < rows; i++) {
        const uint64_t rank =
            rank_of(width, order, (const uint8_t *)key->keys.values + (size_t)items[i] * width) ^ flip;
        out[i] = (ce_ranked){ce_valid(key->keys.validity, items[i]) ? rank : null_rank, items[i], i};
    }
}

static int compare_entries(const void *left, const void *right, void *context) {
    const ce_ranked *a = left, *b = right;
    const sort_key *key = context;
    const bool a_valid = ce_valid(key->keys.validity, a->item), b_valid = ce_valid(key->keys.validity, b->item);
    if (a_valid != b_valid) return a_valid == key->direction.nulls_first ? 1 : -1;
    const int sign = a_valid ? ce_compare_rows(&key->keys, a->item, b->item) : 0;
    if (sign) return key->direction.descending ? -sign : sign;
    return (a->place > b->place) - (a->place < b->place);
}

static void break_ties(ce_ranked *entries, size_t count, sort_key *key) {
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && entries[end].rank == entries[start].rank) end++;
        if (end - start > 1) qsort_r(entries + start, end - start, sizeof *entries, compare_entries, key);
    }
}

ce_status ce_sort_spans(const ce_vector *keys, size_t rows, ce_direction direction, const ce_span *spans,
                        size_t span_count, uint32_t *order, ce_arena *arena, ce_error *err) {
    sort_key key = {.direction = direction};
    ce_ranked *entries, *spare;
    CE_TRY(ce_sort_keys_of(keys, rows, arena, &key.keys, err));
    CE_SCRATCH(entries, arena, rows, err);
    CE_SCRATCH(spare, arena, rows, err);
    CE_BY_ORDER(&key.keys, rank_rows, &key, order, rows, entries);
    for (const ce_span *span = spans; span < spans + span_count; span++) {
        ce_sort_ranked(entries + span->start, span->count, spare);
        if (key.keys.width > sizeof entries->rank || key.keys.validity)
            break_ties(entries + span->start, span->count, &key);
    }
    for (size_t i = 0; i < rows; i++) order[i] = entries[i].item;
    return CE_OK;
}

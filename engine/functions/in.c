/* in.c: membership in a list of constants. */
#include "functions/comparison.h"
#include "functions/scalars.h"

/* Up to this many vectorised comparisons cost less than a look-up for each row. */
enum { MAX_COMPARED = 8 };

typedef struct {
    bool has_null;
    const ce_vector **slots; /* A hash table of the candidates; NULL if they are compared one by one. */
    size_t slot_mask;
} candidates;

static uint64_t hash_at(const ce_vector *vector, size_t i) {
    if (ce_is_bytes(vector->type)) return ce_string_hash((const ce_string *)vector->values + i);
    return ce_hash64((uint64_t)ce_integer_at(vector->values, vector->width, i));
}

static bool equals_at(const ce_vector *constant, const ce_vector *vector, size_t i) {
    if (ce_is_bytes(vector->type)) return ce_string_equal(constant->values, (const ce_string *)vector->values + i);
    return ce_integer_at(constant->values, constant->width, 0) == ce_integer_at(vector->values, vector->width, i);
}

CE_INLINE const ce_vector **find_slot(const candidates *set, const ce_vector *vector, size_t i) {
    for (size_t slot = hash_at(vector, i);; slot++) {
        const ce_vector **found = &set->slots[slot & set->slot_mask];
        if (!*found || equals_at(*found, vector, i)) return found;
    }
}

static ce_status bind_in(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    candidates *set;
    CE_ZALLOC(set, pool, 1, err);
    *bound = set;
    /* Equal floats may differ in their bits. */
    if (expr->arg_count - 1 > MAX_COMPARED && !ce_is_floating(expr->args[0]->type)) {
        set->slot_mask = ce_next_power_of_two(4 * expr->arg_count) - 1;
        CE_ZALLOC(set->slots, pool, set->slot_mask + 1, err);
    }
    for (size_t i = 1; i < expr->arg_count; i++) {
        const ce_vector *candidate = &expr->args[i]->literal;
        if (!ce_vector_valid(candidate, 0)) {
            set->has_null = true;
        } else if (set->slots) {
            *find_slot(set, candidate, 0) = candidate;
        }
    }
    return CE_OK;
}

static ce_status compare_each(ce_call *call, uint8_t *restrict found) {
    const size_t rows = call->rows;
    memset(found, 0, rows);
    for (size_t i = 1; i < call->expr->arg_count; i++) {
        const ce_vector *candidate = &call->expr->args[i]->literal;
        if (!ce_vector_valid(candidate, 0)) continue;
        ce_vector equal;
        CE_TRY(ce_compare(call->frame, rows, CE_EQUAL, &call->args[0], candidate, &equal));
        const uint8_t *flags = equal.values;
        for (size_t row = 0; row < rows; row++) found[row] |= flags[row];
    }
    return CE_OK;
}

static ce_status in_batch(ce_call *call) {
    const candidates *set = call->bound;
    uint8_t *found = ce_call_output(call, 1);
    if (!found) return CE_FAILED;
    if (!set->slots) CE_TRY(compare_each(call, found));
    for (size_t i = 0; set->slots && i < call->rows; i++) found[i] = *find_slot(set, &call->args[0], i) != NULL;
    for (size_t i = 0; set->has_null && i < call->rows; i++) {
        if (!found[i]) CE_TRY(ce_call_set_null(call, i));
    }
    return CE_OK;
}

const ce_function ce_in_functions[] = {
    {"in",
     {CE_ATOMS, CE_AS_FIRST},
     CE_KIND(CE_BOOLEAN),
     .variadic = true,
     .constant_tail = true,
     .bind = bind_in,
     .run = in_batch},
    {0},
};

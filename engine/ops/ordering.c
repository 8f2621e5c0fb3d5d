#include "ops/ordering.h"

#include "vector/order.h"

/* Two decimal vectors of one type may differ in width. */
CE_INLINE int compare_values(unsigned width, ce_order_class order, const ce_vector *a, size_t a_row, const ce_vector *b,
                             size_t b_row) {
    if (order != CE_ORDER_INTEGER || b->width == width) {
        return ce_order_values(width, order, (const uint8_t *)a->values + a_row * width,
                               (const uint8_t *)b->values + b_row * width);
    }
    const ce_int128 left = ce_integer_at(a->values, width, a_row), right = ce_integer_at(b->values, b->width, b_row);
    return left < right ? -1 : left > right;
}

int ce_ordering_compare(ce_ordering ordering, const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row) {
    for (const ce_sort_key *key = ordering.keys; key < ordering.keys + ordering.count; key++) {
        const ce_vector *left = &a[key->column], *right = &b[key->column];
        const bool left_valid = ce_valid(left->validity, a_row);
        if (left_valid != ce_valid(right->validity, b_row)) return left_valid == key->nulls_first ? 1 : -1;
        const int sign = left_valid ? CE_BY_ORDER(left, compare_values, left, a_row, right, b_row) : 0;
        if (sign) return (sign < 0) == key->descending ? 1 : -1;
    }
    return 0;
}

CE_INLINE uint64_t prefix_of(unsigned width, ce_order_class order, const void *at) {
    if (order == CE_ORDER_BYTES) return ce_string_word(at, 0);
    if (order == CE_ORDER_FLOATING) return ce_unsigned_rank(ce_floating_rank(width, at));
    const ce_int128 value = ce_integer_at(at, width, 0);
    return ce_unsigned_rank((int64_t)CE_MAX(CE_MIN(value, INT64_MAX), INT64_MIN));
}

CE_INLINE void write_prefixes(unsigned width, ce_order_class order, const uint8_t *values, size_t first_row,
                              size_t rows, uint64_t flip, uint64_t *restrict prefixes) {
    for (size_t i = 0; i < rows; i++) prefixes[i] = prefix_of(width, order, values + (first_row + i) * width) ^ flip;
}

void ce_ordering_prefixes(ce_ordering ordering, const ce_vector *columns, size_t first_row, size_t rows,
                          uint64_t *prefixes) {
    const ce_sort_key *key = ordering.keys;
    const ce_vector *column = &columns[key->column];
    CE_BY_ORDER(column, write_prefixes, column->values, first_row, rows, key->descending ? UINT64_MAX : 0, prefixes);
    const uint64_t null_prefix = key->nulls_first ? 0 : UINT64_MAX;
    for (size_t i = 0; column->validity && i < rows; i++) {
        prefixes[i] = ce_bit(column->validity, first_row + i) ? prefixes[i] : null_prefix;
    }
}

ce_status ce_ordering_eval(ce_ordering ordering, const ce_batch *batch, ce_arena *arena, ce_vector *columns,
                           ce_error *err) {
    for (const ce_sort_key *key = ordering.keys; key < ordering.keys + ordering.count; key++) {
        ce_vector *column = &columns[key->column];
        CE_TRY(ce_expr_eval(key->expr, batch, arena, column, err));
        CE_TRY(ce_vector_flatten(column, batch->rows, arena, column, err));
    }
    return CE_OK;
}

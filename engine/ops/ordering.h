/* ordering.h: sort keys, and Spark's order of the rows of dense batches whose key columns are flat. */
#pragma once
#include "expr/expr.h"

typedef struct {
    ce_expr *expr;
    bool descending, nulls_first;
    size_t column; /* Where its values lie in the batches that are compared. */
} ce_sort_key;

typedef struct {
    size_t count; /* At least 1. */
    ce_sort_key *keys;
} ce_ordering;

/* Negative, zero or positive, as row `a_row` of `a` comes before, ties with or comes after row `b_row` of `b`. */
int ce_ordering_compare(ce_ordering ordering, const ce_vector *a, size_t a_row, const ce_vector *b, size_t b_row);

/* A number for each row, from its first key. Rows with unequal prefixes are ordered as those are. */
void ce_ordering_prefixes(ce_ordering ordering, const ce_vector *columns, size_t first_row, size_t rows,
                          uint64_t *prefixes);

/* Evaluates the keys over a dense batch, and stores each, flat, at its place among `columns`. */
CE_CHECKED ce_status ce_ordering_eval(ce_ordering ordering, const ce_batch *batch, ce_arena *arena, ce_vector *columns,
                                      ce_error *err);

CE_INLINE uint64_t ce_unsigned_rank(int64_t value) { return (uint64_t)value ^ (UINT64_C(1) << 63); }

enum { CE_STRING_WORD_BYTES = 7 };
/* Seven bytes of a string from `offset` on, then how many remain there, or 8 if more than those. */
CE_INLINE uint64_t ce_string_word(const ce_string *string, size_t offset) {
    const size_t left = string->size - offset;
    const uint64_t bytes = __builtin_bswap64(ce_load64(ce_string_data(string) + offset));
    return (bytes & ~(UINT64_MAX >> (8 * CE_MIN(left, (size_t)CE_STRING_WORD_BYTES)))) | CE_MIN(left, 8U);
}

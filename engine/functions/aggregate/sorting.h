/* sorting.h: stable sorts for the values within a group. */
#pragma once
#include "vector/vector.h"

typedef struct {
    uint64_t rank;
    uint32_t item, place;
} ce_ranked;

/* Sorts by rank alone. `spare` has room for as many. */
void ce_sort_ranked(ce_ranked *entries, size_t count, ce_ranked *spare);

typedef struct {
    bool descending, nulls_first;
} ce_direction;

/* Sorts each span of `order`, which lists the `rows` rows of `keys`, as Spark orders those. */
CE_CHECKED ce_status ce_sort_spans(const ce_vector *keys, size_t rows, ce_direction direction, const ce_span *spans,
                                   size_t span_count, uint32_t *order, ce_arena *arena, ce_error *err);

/* A flat vector that CE_BY_ORDER orders as Spark does this one. */
CE_CHECKED ce_status ce_sort_keys_of(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                     ce_error *err);
/* The sign of the difference between two of its values. */
int ce_compare_rows(const ce_vector *comparable, size_t a, size_t b);

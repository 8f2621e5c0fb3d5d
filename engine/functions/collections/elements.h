/* elements.h: what the functions of arrays and maps share. Most of them work on positions alone, and so for any type:
 * they list the elements that each row of the result is to have, and the children are then gathered once. */
#pragma once
#include "functions/scalars.h"
#include "vector/lists.h"

enum {
    CE_AN_ARRAY = CE_KIND(CE_ARRAY),
    CE_A_MAP = CE_KIND(CE_MAP),
    CE_A_LIST = CE_AN_ARRAY | CE_A_MAP,
    CE_AN_ELEMENT = CE_ANY | CE_AS_HELD,
    CE_AN_INT = CE_KIND(CE_INT),
    CE_A_FLAG = CE_KIND(CE_BOOLEAN), /* A constant that picks a function's variant. */
};

/* A longer list is left to Spark, which has limits and errors of its own for them. */
enum { CE_LONGEST_LIST = 1 << 28 };

CE_INLINE const ce_type *ce_arg_type(const ce_call_site *site, size_t arg) { return site->args[arg]->type; }
/* As a function's `fits`: the result, and every argument of its kind, have one type. */
bool ce_lists_keep_type(const ce_call_site *site);
/* As a function's `fits`: the result is an element of the first argument. */
bool ce_gives_element(const ce_call_site *site);

CE_INLINE bool ce_call_flag(const ce_call *call, size_t arg) { return *(const uint8_t *)call->args[arg].values; }
CE_INLINE int64_t ce_call_integer(const ce_call *call, size_t arg, size_t row) {
    const ce_vector *numbers = &call->args[arg];
    return (int64_t)ce_integer_at(numbers->values, numbers->width, numbers->encoding == CE_FLAT ? row : 0);
}
/* Whether no argument has made the row null. */
CE_INLINE bool ce_call_has_row(const ce_call *call, size_t row) { return ce_valid(call->result.validity, row); }

/* A list's children with their row count. */
typedef struct {
    const ce_vector *children;
    size_t count;
} ce_elements;

/* Makes the call's result a list. */
CE_CHECKED ce_status ce_return_list(ce_call *call, const ce_span *spans, ce_elements elements);
/* Makes each row's result the value at a position, which must be CE_NO_ELEMENT where the row is null. */
CE_CHECKED ce_status ce_return_elements(ce_call *call, const ce_vector *values, const uint32_t *positions);

/* The positions that a call's rows are given, in the order of the rows. */
typedef struct {
    ce_call *call;
    ce_span *spans;
    uint32_t *positions;
    size_t count, capacity;
} ce_picks;

CE_CHECKED ce_status ce_picks_open(ce_call *call, ce_picks *out);
CE_CHECKED ce_status ce_picks_grow(ce_picks *picks, size_t more);
/* Where to write up to `most` positions. */
CE_CHECKED CE_INLINE ce_status ce_picks_room(ce_picks *picks, size_t most, uint32_t **out) {
    if (most > picks->capacity - picks->count) CE_TRY(ce_picks_grow(picks, most));
    *out = picks->positions + picks->count;
    return CE_OK;
}
/* Adds the first `count` of those to a row. */
CE_INLINE void ce_picks_keep(ce_picks *picks, size_t row, size_t count) {
    picks->spans[row].count += (uint32_t)count;
    picks->count += count;
}
/* Adds the positions of a span to a row. */
CE_CHECKED CE_INLINE ce_status ce_picks_add_span(ce_picks *picks, size_t row, ce_span span) {
    uint32_t *out;
    CE_TRY(ce_picks_room(picks, span.count, &out));
    for (uint32_t i = 0; i < span.count; i++) out[i] = span.start + i;
    ce_picks_keep(picks, row, span.count);
    return CE_OK;
}
CE_CHECKED ce_status ce_picks_add_repeats(ce_picks *picks, size_t row, uint32_t position, size_t count);
CE_CHECKED ce_status ce_picks_take(const ce_picks *picks, const ce_vector *values, ce_vector *out);
/* Each row's place among the picks. None may be added afterwards. */
const ce_span *ce_picks_spans(ce_picks *picks);
/* Makes the call's result the picked elements of `children`, of which there is one for each child of its type. */
CE_CHECKED ce_status ce_picks_return(ce_picks *picks, const ce_vector *children);

/* Copies of some lists that all have the same children, flat and packed. The elements of each lie after those of the
 * one before it. Only the first `child_count` children are kept. */
CE_CHECKED ce_status ce_lists_unite(ce_call *call, const ce_vector *lists, size_t count, size_t child_count,
                                    ce_vector **out);
/* Makes the call's result the elements of each list in turn. */
CE_CHECKED ce_status ce_return_concatenation(ce_call *call, const ce_vector *lists, size_t count);

/* Flat values of a fixed width that vector/order.h compares as Spark compares `values`. */
CE_CHECKED ce_status ce_comparable(ce_call *call, const ce_vector *values, size_t count, ce_vector *out);
/* A list, trimmed, and its elements or keys made comparable. */
CE_CHECKED ce_status ce_list_keys(ce_call *call, const ce_vector *list, ce_vector *trimmed, ce_vector *keys);
CE_INLINE const void *ce_key_at(const ce_vector *keys, unsigned width, size_t position) {
    return (const uint8_t *)keys->values + position * width;
}

/* Of flat values. */
bool ce_span_has_null(const ce_vector *values, ce_span span);
/* Whether flat values hold a NaN or -0.0, which Spark's functions and their versions tell apart in different ways. */
bool ce_span_has_odd_float(const ce_vector *values, ce_span span);

/* A copy in `arena`, flat and packed, that depends on no other memory. */
CE_CHECKED ce_status ce_vector_detach(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                      ce_error *err);

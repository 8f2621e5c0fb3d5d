/* lists.h: the elements of open arrays and maps (vector/nested.h). As in vector.h, these functions allocate from
 * `arena`, share what they can, and allow `out` to be the input. */
#pragma once
#include "vector/nested.h"

/* In a list of positions, a null. */
#define CE_NO_ELEMENT UINT32_MAX

CE_INLINE ce_span ce_span_at(const ce_vector *list, size_t row) { return ((const ce_span *)list->values)[row]; }
CE_INLINE uint32_t ce_span_end(ce_span span) { return span.start + span.count; }

/* Whether a row is not null, and has other elements than the one before it. Lambdas and generators repeat a row many
 * times in succession, and work on such a run is done once. */
CE_INLINE bool ce_list_is_new(const ce_vector *list, size_t row) {
    const ce_span *spans = list->values;
    return ce_valid(list->validity, row) &&
           (row == 0 || !ce_valid(list->validity, row - 1) || memcmp(spans + row, spans + row - 1, sizeof *spans) != 0);
}

/* The same lists, with smaller children if most of theirs belong to no row. Work on whole children then stays in
 * proportion to the rows. */
CE_CHECKED ce_status ce_list_trim(const ce_vector *list, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err);

/* The vector, null also wherever `valid`, which may be NULL, says so. */
CE_CHECKED ce_status ce_vector_mask(const ce_vector *vector, size_t rows, const uint64_t *valid, ce_arena *arena,
                                    ce_vector *out, ce_error *err);
/* As ce_vector_gather, but positions may be CE_NO_ELEMENT, and consecutive ones copy nothing. */
CE_CHECKED ce_status ce_vector_take(const ce_vector *vector, const uint32_t *positions, size_t count, ce_arena *arena,
                                    ce_vector *out, ce_error *err);

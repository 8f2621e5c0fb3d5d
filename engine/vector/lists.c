#include "vector/lists.h"

ce_status ce_list_trim(const ce_vector *list, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    size_t used = 0;
    for (size_t row = 0; row < rows; row++) used += ce_list_is_new(list, row) ? ce_span_at(list, row).count : 0;
    if (2 * used >= list->entry_count) {
        *out = *list;
        return CE_OK;
    }
    ce_span *spans;
    uint32_t *positions, count = 0;
    CE_SCRATCH(spans, arena, rows, err);
    CE_SCRATCH(positions, arena, used, err);
    for (size_t row = 0; row < rows; row++) {
        if (!ce_list_is_new(list, row)) {
            spans[row] = ce_valid(list->validity, row) ? spans[row - 1] : (ce_span){0};
            continue;
        }
        const ce_span span = ce_span_at(list, row);
        spans[row] = (ce_span){count, span.count};
        for (uint32_t i = 0; i < span.count; i++) positions[count++] = span.start + i;
    }
    ce_vector *children;
    CE_SCRATCH(children, arena, list->type->child_count, err);
    for (size_t c = 0; c < list->type->child_count; c++) {
        CE_TRY(ce_vector_take(&list->children[c], positions, count, arena, &children[c], err));
    }
    *out = ce_open_list(list->type, spans, children, count, list->validity);
    return CE_OK;
}

ce_status ce_vector_mask(const ce_vector *vector, size_t rows, const uint64_t *valid, ce_arena *arena, ce_vector *out,
                         ce_error *err) {
    *out = *vector;
    if (!valid) return CE_OK;
    if (out->encoding == CE_CONSTANT) CE_TRY(ce_vector_flatten(out, rows, arena, out, err));
    uint64_t *validity;
    CE_SCRATCH(validity, arena, ce_words(rows), err);
    for (size_t i = 0; i < ce_words(rows); i++) validity[i] = out->validity ? valid[i] & out->validity[i] : valid[i];
    out->validity = validity;
    return CE_OK;
}

/* Some of the positions are real, so the vector has a row 0 to stand in for the rest. */
static ce_status take_with_nulls(const ce_vector *vector, const uint32_t *positions, size_t count, ce_arena *arena,
                                 ce_vector *out, ce_error *err) {
    uint32_t *rows;
    uint8_t *present;
    uint64_t *valid;
    CE_SCRATCH(rows, arena, count, err);
    CE_SCRATCH(present, arena, count, err);
    CE_SCRATCH(valid, arena, ce_words(count), err);
    for (size_t i = 0; i < count; i++) {
        present[i] = positions[i] != CE_NO_ELEMENT;
        rows[i] = positions[i] != CE_NO_ELEMENT ? positions[i] : 0;
    }
    ce_bits_from_flags(present, count, valid);
    CE_TRY(ce_vector_gather(vector, rows, count, arena, out, err));
    return ce_vector_mask(out, count, valid, arena, out, err);
}

ce_status ce_vector_take(const ce_vector *vector, const uint32_t *positions, size_t count, ce_arena *arena,
                         ce_vector *out, ce_error *err) {
    uint32_t missing = 0, jumps = 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        missing += positions[i] == CE_NO_ELEMENT;
        jumps |= positions[i] - positions[0] - i;
    }
    if (missing == count) {
        *out = ce_nulls(vector->type);
        return CE_OK;
    }
    if (missing) return take_with_nulls(vector, positions, count, arena, out, err);
    return jumps ? ce_vector_gather(vector, positions, count, arena, out, err)
                 : ce_vector_slice(vector, positions[0], count, arena, out, err);
}

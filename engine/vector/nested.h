/* nested.h: vectors of arrays, maps and structs, which have two forms.
 *
 * A packed vector is just like a binary one: flat, constant or a dictionary, with a view of each value's bytes
 * (vector/packed.h). Whatever holds, moves or groups rows sees only this form, and so copies a deep value at once.
 *
 * An open vector is flat, and has `children` of any encoding and either form. Scans and functions make and read these.
 * A struct has a child for each field, with the same rows; under a null struct they hold anything. An array or a map
 * has a ce_span for each row into children of `entry_count` rows. Spans are in range under nulls too, but they may
 * overlap, leave gaps and come in any order.
 *
 * Selecting, gathering and slicing keep the form. Flattening and resizing pack. */
#pragma once
#include "vector/vector.h"

CE_INLINE bool ce_is_open(const ce_vector *vector) { return vector->children != NULL; }

CE_INLINE ce_vector ce_open_struct(const ce_type *type, const ce_vector *fields, const uint64_t *validity) {
    return (ce_vector){.type = type, .validity = validity, .children = fields};
}
CE_INLINE ce_vector ce_open_list(const ce_type *type, const ce_span *spans, const ce_vector *children,
                                 size_t child_rows, const uint64_t *validity) {
    ce_vector list = ce_flat(type, sizeof *spans, spans, validity);
    list.children = children;
    list.entry_count = (uint32_t)child_rows;
    return list;
}

/* As in vector.h, these allocate from `arena`, share what they can, and allow `out` to be the input. */

/* Anything but an open vector passes through. */
CE_CHECKED ce_status ce_vector_pack(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                    ce_error *err);
/* The batch with no open column. If it had one, it also loses its selection. */
CE_CHECKED ce_status ce_batch_pack(const ce_batch *batch, ce_arena *arena, ce_batch *out, ce_error *err);
/* Opens one level of a nested vector, without copying any string or nested child. Neighbours that are one value,
 * as a constant's rows are, share one span. */
CE_CHECKED ce_status ce_vector_unpack(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out,
                                      ce_error *err);
/* One field of a struct in either form: null where the struct is. */
CE_CHECKED ce_status ce_struct_field(const ce_vector *vector, size_t rows, size_t field, ce_arena *arena,
                                     ce_vector *out, ce_error *err);
/* The rows of one or more vectors of one type, one after another: flat, packed and of the type's width. */
CE_CHECKED ce_status ce_vectors_concat(const ce_vector *parts, const size_t *rows, size_t count, ce_arena *arena,
                                       ce_vector *out, ce_error *err);

/* string_arrays.h: for kernels that return an array of strings for each row. Their output is the spans, zeroed at
 * first, and one buffer holds the elements of all. */
#pragma once
#include "functions/buffer.h"
#include "vector/nested.h"

/* Borrows the text. */
CE_INLINE void ce_add_element(ce_buffer *elements, ce_span *array, ce_text text) {
    const ce_string view = ce_text_view(text);
    if (array->count++ == 0) array->start = (uint32_t)(ce_buffer_size(elements) / sizeof view);
    ce_buffer_put(elements, &view, sizeof view);
}

CE_CHECKED CE_INLINE ce_status ce_call_string_arrays(ce_call *call, const ce_buffer *elements) {
    const ce_type *type = call->expr->type;
    ce_vector *child;
    CE_TRY(elements->status);
    CE_SCRATCH(child, call->frame->arena, 1, call->frame->err);
    *child = ce_flat(ce_type_of(CE_STRING), sizeof(ce_string), elements->start, NULL);
    call->result = ce_open_list(type, call->result.values, child, ce_buffer_size(elements) / sizeof(ce_string),
                                call->result.validity);
    return CE_OK;
}

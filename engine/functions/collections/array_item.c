/* array_item.c: a list's length, and an array's element by its index. These read packed values as they are, since
 * opening them would touch every element. */
#include "functions/collections/elements.h"
#include "vector/packed.h"

CE_INLINE ce_slots slots_at(const ce_vector *packed, size_t row) {
    return ce_packed_elements(packed->type, (const ce_string *)packed->values + ce_vector_slot(packed, row), 0);
}

/* Of a row that is not null. */
CE_INLINE uint32_t length_at(const ce_vector *list, size_t row) {
    return ce_is_open(list) ? ce_span_at(list, row).count : slots_at(list, row).count;
}

static ce_status size(ce_call *call) {
    const ce_vector list = *call->args;
    uint32_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t row = 0; row < call->rows; row++) out[row] = ce_call_has_row(call, row) ? length_at(&list, row) : 0;
    return CE_OK;
}

CE_INLINE ce_status read_packed(unsigned width, ce_call *call, const uint32_t *indexes) {
    const ce_vector arrays = *call->args;
    uint8_t *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    memset(out, 0, call->rows * width);
    for (size_t row = 0; row < call->rows; row++) {
        if (indexes[row] != CE_NO_ELEMENT) {
            const ce_slots slots = slots_at(&arrays, row);
            ce_slot_read(width, arrays.type->children, &slots, indexes[row], out + row * width);
            if (ce_slot_valid(&slots, indexes[row])) continue;
        }
        CE_TRY(ce_call_set_null(call, row));
    }
    return CE_OK;
}

/* From one, negative indexes count from the end. The flag makes an index out of range an error rather than a null. */
CE_INLINE ce_status item(bool from_one, ce_call *call) {
    const ce_vector arrays = *call->args;
    const bool strict = ce_call_flag(call, 2);
    uint32_t *positions;
    CE_SCRATCH(positions, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; row++) {
        positions[row] = CE_NO_ELEMENT;
        if (!ce_call_has_row(call, row)) continue;
        const int32_t given = (int32_t)ce_call_integer(call, 1, row); /* Spark drops a long's high bits too. */
        const int64_t length = length_at(&arrays, row);
        const int64_t index = !from_one ? given : given < 0 ? length + given : given - 1;
        if (index >= 0 && index < length) {
            positions[row] = (uint32_t)index + (ce_is_open(&arrays) ? ce_span_at(&arrays, row).start : 0);
        } else if (strict || (from_one && (given == 0 || given == INT32_MIN))) {
            CE_TRY(ce_call_decline(call, row));
        }
    }
    if (ce_is_open(&arrays)) return ce_return_elements(call, arrays.children, positions);
    return CE_BY_WIDTH(call->result.width, read_packed, call, positions);
}

static ce_status get(ce_call *call) { return item(false, call); }
static ce_status element_at(ce_call *call) { return item(true, call); }

enum { ARRAY = CE_AN_ARRAY | CE_AS_HELD };
const ce_function ce_array_item_functions[] = {
    {"size", {CE_A_LIST | CE_AS_HELD}, CE_AN_INT, .run = size},
    {"get", {ARRAY, CE_INTEGRALS, CE_A_FLAG}, CE_ANY, .fits = ce_gives_element, .run = get},
    {"element_at", {ARRAY, CE_AN_INT, CE_A_FLAG}, CE_ANY, .fits = ce_gives_element, .run = element_at},
    {0},
};

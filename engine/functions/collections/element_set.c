#include "functions/collections/element_set.h"

#include "vector/key_hash.h"

ce_status ce_element_set_open(ce_call *call, const ce_vector *values, size_t count, ce_element_set *out) {
    ce_frame *frame = call->frame;
    *out = (ce_element_set){.frame = frame};
    CE_TRY(ce_comparable(call, values, count, &out->keys));
    CE_SCRATCH(out->hashes, frame->arena, count, frame->err);
    return ce_hash_keys(&(ce_batch){count, NULL, 1, &out->keys}, 0, frame->arena, out->hashes, frame->err);
}

ce_status ce_element_set_reset(ce_element_set *set, size_t count) {
    /* Slots are cheaper to clear than collisions are to mispredict. */
    const size_t size = ce_next_power_of_two(4 * count);
    if (size > set->capacity) {
        CE_SCRATCH(set->slots, set->frame->arena, size, set->frame->err);
        set->capacity = size;
    }
    set->mask = size - 1;
    memset(set->slots, 0xFF, size * sizeof *set->slots);
    return CE_OK;
}

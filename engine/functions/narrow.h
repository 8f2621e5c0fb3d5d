/* narrow.h: a result of any integer width, from values that were computed in 64 bits. */
#pragma once
#include "expr/function.h"

/* Calls `misfit` for each row whose value is cut short, unless the call wraps. */
CE_INLINE ce_status ce_store_longs(unsigned width, ce_call *call, const int64_t *values,
                                   ce_status misfit(ce_call *, size_t)) {
    void *restrict out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    uint64_t lost = 0;
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        ce_integer_put(out, width, i, values[i]);
        lost |= (uint64_t)(values[i] ^ (int64_t)ce_integer_at(out, width, i));
    }
    for (size_t i = 0; lost && !call->wraps && i < call->rows; i++) {
        if (values[i] != ce_integer_at(out, width, i)) CE_TRY(misfit(call, i));
    }
    return CE_OK;
}

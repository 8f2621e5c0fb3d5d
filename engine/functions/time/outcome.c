#include "functions/time/outcome.h"

ce_status ce_apply_verdict(ce_call *call, size_t row, ce_verdict verdict) {
    const bool is_null = verdict == CE_ROW_NULL || (verdict == CE_ROW_FAULT && call->mode != CE_MODE_ANSI);
    return is_null ? ce_call_set_null(call, row) : ce_call_decline(call, row);
}

CE_INLINE ce_status narrow(unsigned width, ce_call *call, const int64_t *values) {
    void *restrict out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    uint64_t lost = 0;
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        ce_integer_put(out, width, i, values[i]);
        lost |= (uint64_t)(values[i] ^ (int64_t)ce_integer_at(out, width, i));
    }
    for (size_t i = 0; lost && i < call->rows; i++) {
        if (values[i] != ce_integer_at(out, width, i)) CE_TRY(ce_call_decline(call, i));
    }
    return CE_OK;
}

ce_status ce_narrow_outcomes(ce_call *call) {
    const unsigned width = ce_type_width(call->result.type);
    return width >= sizeof(int64_t) ? CE_OK : CE_BY_WIDTH(width, narrow, call, call->result.values);
}

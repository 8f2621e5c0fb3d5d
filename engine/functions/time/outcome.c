#include "functions/time/outcome.h"

#include "functions/narrow.h"
ce_status ce_apply_verdict(ce_call *call, size_t row, ce_verdict verdict) {
    const bool is_null = verdict == CE_ROW_NULL || (verdict == CE_ROW_FAULT && call->mode != CE_MODE_ANSI);
    return is_null ? ce_call_set_null(call, row) : ce_call_decline(call, row);
}

ce_status ce_narrow_outcomes(ce_call *call) {
    const unsigned width = ce_type_width(call->result.type);
    return width >= sizeof(int64_t) ? CE_OK
                                    : CE_BY_WIDTH(width, ce_store_longs, call, call->result.values, ce_call_decline);
}

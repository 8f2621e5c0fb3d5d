/* decline.c: leaves to Spark's code every row whose arguments are not null: for a call that only rare rows reach. */
#include "functions/scalars.h"

static ce_status decline(ce_call *call) {
    void *values = ce_call_output(call, call->result.width);
    if (!values) return CE_FAILED;
    memset(values, 0, call->rows * call->result.width);
    for (size_t row = 0; row < call->rows; row++) CE_TRY(ce_call_decline(call, row));
    return CE_OK;
}

const ce_function ce_decline_functions[] = {
    {"decline", {CE_ATOMS}, CE_ATOMS, .variadic = true, .run = decline},
    {0},
};

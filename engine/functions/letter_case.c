/* letter_case.c: upper and lower case. */
#include "functions/scalars.h"
#include "functions/text.h"

/* Flips the case of the 26 letters from `first` on. Spark maps text that is not ASCII. */
CE_INLINE ce_status change_case(uint8_t first, ce_call *call) {
    size_t total_bytes = 0;
    for (size_t i = 0; i < call->rows; i++) total_bytes += ce_text_size(ce_text_at(call->args, i));
    uint8_t *at;
    CE_SCRATCH(at, call->frame->arena, total_bytes, call->frame->err);
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        const ce_text text = ce_text_at(call->args, i);
        uint8_t all_bits = 0;
        for (size_t b = 0; b < ce_text_size(text); b++) {
            at[b] = (uint8_t)(text.at[b] - first) < 26 ? text.at[b] ^ ('a' - 'A') : text.at[b];
            all_bits |= text.at[b];
        }
        out[i] = ce_string_of(at, (uint32_t)ce_text_size(text));
        at += ce_text_size(text);
        if (all_bits > INT8_MAX) CE_TRY(ce_call_decline(call, i));
    }
    return CE_OK;
}

static ce_status upper(ce_call *call) { return change_case('a', call); }
static ce_status lower(ce_call *call) { return change_case('A', call); }

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_letter_case_functions[] = {
    {"upper", {STRING}, STRING, .run = upper},
    {"lower", {STRING}, STRING, .run = lower},
    {0},
};

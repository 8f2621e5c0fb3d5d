/* search.c: whether a string holds another. */
#include "functions/scalars.h"
#include "functions/strings/find.h"

CE_SCALAR bool contains(ce_text text, ce_text part) { return ce_text_find(text, part) != NULL; }

CE_INLINE ce_status test_each(bool test(ce_text, ce_text), ce_call *call) {
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    const ce_vector texts = call->args[0], parts = call->args[1];
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = test(ce_text_at(&texts, i), ce_text_at(&parts, i));
    return CE_OK;
}

static ce_status contains_batch(ce_call *call) { return test_each(contains, call); }
static ce_status starts_with_batch(ce_call *call) { return test_each(ce_text_starts_with, call); }
static ce_status ends_with_batch(ce_call *call) { return test_each(ce_text_ends_with, call); }

enum { STRING = CE_KIND(CE_STRING), BYTES = STRING | CE_KIND(CE_BINARY), BOOLEAN = CE_KIND(CE_BOOLEAN) };
const ce_function ce_search_functions[] = {
    {"contains", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = contains_batch},
    {"starts_with", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = starts_with_batch},
    {"ends_with", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = ends_with_batch},
    {0},
};

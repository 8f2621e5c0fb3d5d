/* array_sort.c: sorting each row's elements, or its entries by key. The sort is stable, as Java's is: equal elements
 * may differ in the sign of a zero. */
#include "functions/collections/elements.h"
#include "vector/order.h"

enum { DESCENDING = 1, NULLS_FIRST, DECLINES_ODD_FLOATS }; /* The arguments after the list. */
enum { SHORT_RUN = 12 };

typedef struct {
    ce_vector keys;
    bool descending;
} ordering;

CE_INLINE bool precedes(unsigned width, ce_order_class order, const ordering *by, uint32_t a, uint32_t b) {
    const int relation = ce_order_values(width, order, ce_key_at(&by->keys, width, a), ce_key_at(&by->keys, width, b));
    return by->descending ? relation > 0 : relation < 0;
}

CE_INLINE void sort_as(unsigned width, ce_order_class order, ordering by, uint32_t *items, size_t count,
                       uint32_t *spare) {
    for (size_t start = 0; start < count; start += SHORT_RUN) {
        for (size_t i = start + 1; i < CE_MIN(start + SHORT_RUN, count); i++) {
            const uint32_t item = items[i];
            size_t at = i;
            for (; at > start && precedes(width, order, &by, item, items[at - 1]); at--) items[at] = items[at - 1];
            items[at] = item;
        }
    }
    for (size_t run = SHORT_RUN; run < count; run *= 2) {
        for (size_t start = 0; start + run < count; start += 2 * run) {
            const size_t end = CE_MIN(start + 2 * run, count);
            memcpy(spare, items + start, run * sizeof *spare);
            for (size_t left = 0, right = start + run, at = start; left < run; at++) {
                const bool from_right = right < end && precedes(width, order, &by, items[right], spare[left]);
                items[at] = from_right ? items[right++] : spare[left++];
            }
        }
    }
}

/* `out` has room for twice the span. */
static void sort_span(const ordering *by, bool nulls_first, ce_span span, uint32_t *out) {
    const uint64_t *validity = by->keys.validity;
    size_t null_count = 0;
    for (uint32_t i = span.start; validity && i < ce_span_end(span); i++) null_count += !ce_bit(validity, i);
    const size_t count = span.count - null_count;
    uint32_t *values = nulls_first ? out + null_count : out, *nulls = nulls_first ? out : out + count;
    for (uint32_t i = span.start, *next = values; i < ce_span_end(span); i++) {
        *(ce_valid(validity, i) ? next++ : nulls++) = i;
    }
    CE_BY_ORDER(&by->keys, sort_as, *by, values, count, out + span.count);
}

static ce_status sort(ce_call *call) {
    ordering by = {.descending = ce_call_flag(call, DESCENDING)};
    ce_vector list;
    ce_picks picks;
    CE_TRY(ce_list_keys(call, call->args, &list, &by.keys));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const ce_span span = ce_span_at(&list, row);
        if (ce_call_flag(call, DECLINES_ODD_FLOATS) && ce_span_has_odd_float(&by.keys, span)) {
            CE_TRY(ce_call_decline(call, row));
            continue;
        }
        uint32_t *out;
        CE_TRY(ce_picks_room(&picks, 2 * (size_t)span.count, &out));
        sort_span(&by, ce_call_flag(call, NULLS_FIRST), span, out);
        ce_picks_keep(&picks, row, span.count);
    }
    return ce_picks_return(&picks, list.children);
}

enum { LIST = CE_A_LIST, FLAG = CE_A_FLAG };
const ce_function ce_array_sort_functions[] = {
    {"sort", {LIST, FLAG, FLAG, FLAG}, LIST, .opens = true, .fits = ce_lists_keep_type, .run = sort},
    {0},
};

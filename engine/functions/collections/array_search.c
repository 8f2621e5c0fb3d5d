/* array_search.c: finding a value among a row's elements or keys, and the least or greatest of them. */
#include "functions/collections/elements.h"
#include "vector/order.h"

typedef struct {
    ce_vector list, keys, needles;
    size_t needle_step; /* 0 if all rows share one. */
} search;

static ce_status open_search(ce_call *call, search *out) {
    out->needle_step = call->args[1].encoding == CE_FLAT;
    CE_TRY(ce_list_keys(call, call->args, &out->list, &out->keys));
    return ce_comparable(call, &call->args[1], out->needle_step ? call->rows : 1, &out->needles);
}

CE_INLINE uint32_t find_as(unsigned width, ce_order_class order, const search *in, size_t row, ce_span span) {
    const void *needle = ce_key_at(&in->needles, width, row * in->needle_step);
    for (uint32_t i = span.start; i < ce_span_end(span); i++) {
        const void *key = ce_key_at(&in->keys, width, i);
        const bool equal =
            order == CE_ORDER_BYTES ? ce_string_equal(key, needle) : ce_order_values(width, order, key, needle) == 0;
        if (equal && ce_valid(in->keys.validity, i)) return i;
    }
    return CE_NO_ELEMENT;
}

CE_INLINE void find_each_as(unsigned width, ce_order_class order, const ce_call *call, search in, uint32_t *out) {
    for (size_t row = 0; row < call->rows; row++) {
        const bool asked = ce_call_has_row(call, row);
        out[row] = asked ? find_as(width, order, &in, row, ce_span_at(&in.list, row)) : CE_NO_ELEMENT;
    }
}

/* The position of each row's first match. */
static ce_status find_each(ce_call *call, search *in, uint32_t **out) {
    CE_TRY(open_search(call, in));
    CE_SCRATCH(*out, call->frame->arena, call->rows, call->frame->err);
    CE_BY_ORDER(&in->keys, find_each_as, call, *in, *out);
    return CE_OK;
}

/* A null element might have been the value. */
static ce_status contains(ce_call *call) {
    search in;
    uint32_t *found;
    CE_TRY(find_each(call, &in, &found));
    uint8_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t row = 0; row < call->rows; row++) out[row] = found[row] != CE_NO_ELEMENT;
    for (size_t row = 0; in.keys.validity && row < call->rows; row++) {
        if (out[row] || !ce_call_has_row(call, row)) continue;
        if (ce_span_has_null(&in.keys, ce_span_at(&in.list, row))) CE_TRY(ce_call_set_null(call, row));
    }
    return CE_OK;
}

static ce_status position(ce_call *call) {
    search in;
    uint32_t *found;
    CE_TRY(find_each(call, &in, &found));
    int64_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t row = 0; row < call->rows; row++) {
        out[row] = found[row] == CE_NO_ELEMENT ? 0 : found[row] - ce_span_at(&in.list, row).start + 1;
    }
    return CE_OK;
}

static ce_status map_value(ce_call *call) {
    search in;
    uint32_t *found;
    CE_TRY(find_each(call, &in, &found));
    return ce_return_elements(call, &in.list.children[1], found);
}

static ce_status remove_equal(ce_call *call) {
    search in;
    ce_picks picks;
    CE_TRY(open_search(call, &in));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const uint32_t end = ce_span_end(ce_span_at(&in.list, row));
        for (uint32_t start = ce_span_at(&in.list, row).start; start < end;) {
            const ce_span rest = {start, end - start};
            const uint32_t found = CE_BY_ORDER(&in.keys, find_as, &in, row, rest), stop = CE_MIN(found, end);
            CE_TRY(ce_picks_add_span(&picks, row, (ce_span){start, stop - start}));
            start = stop + 1;
        }
    }
    return ce_picks_return(&picks, in.list.children);
}

/* Of equal values, which may differ in the sign of zero, the first stands. */
CE_INLINE uint32_t extreme_as(unsigned width, ce_order_class order, const ce_vector *keys, ce_span span, int sign) {
    uint32_t best = CE_NO_ELEMENT;
    for (uint32_t i = span.start; i < ce_span_end(span); i++) {
        if (!ce_valid(keys->validity, i)) continue;
        if (best == CE_NO_ELEMENT) best = i;
        const int relation = ce_order_values(width, order, ce_key_at(keys, width, i), ce_key_at(keys, width, best));
        best = (sign > 0 ? relation > 0 : relation < 0) ? i : best;
    }
    return best;
}

CE_INLINE ce_status extreme(int sign, ce_call *call) {
    ce_vector array, keys;
    uint32_t *found;
    CE_TRY(ce_list_keys(call, call->args, &array, &keys));
    CE_SCRATCH(found, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; row++) {
        const ce_span span = ce_call_has_row(call, row) ? ce_span_at(&array, row) : (ce_span){0};
        found[row] = CE_BY_ORDER(&keys, extreme_as, &keys, span, sign);
    }
    return ce_return_elements(call, array.children, found);
}

static ce_status least(ce_call *call) { return extreme(-1, call); }
static ce_status greatest(ce_call *call) { return extreme(1, call); }

static bool seeks_element(const ce_call_site *site) {
    return ce_types_equal(ce_arg_type(site, 0)->children, ce_arg_type(site, 1));
}

static bool removes_element(const ce_call_site *site) {
    return seeks_element(site) && ce_types_equal(ce_arg_type(site, 0), site->type);
}

static bool gives_value(const ce_call_site *site) {
    return seeks_element(site) && ce_types_equal(&ce_arg_type(site, 0)->children[1], site->type);
}

enum { ARRAY = CE_AN_ARRAY, NEEDLE = CE_AN_ELEMENT };
const ce_function ce_array_search_functions[] = {
    {"array_contains", {ARRAY, NEEDLE}, CE_KIND(CE_BOOLEAN), .opens = true, .fits = seeks_element, .run = contains},
    {"array_position", {ARRAY, NEEDLE}, CE_KIND(CE_LONG), .opens = true, .fits = seeks_element, .run = position},
    {"array_remove", {ARRAY, NEEDLE}, ARRAY, .opens = true, .fits = removes_element, .run = remove_equal},
    {"map_value", {CE_A_MAP, NEEDLE}, CE_ANY, .opens = true, .fits = gives_value, .run = map_value},
    {"array_min", {ARRAY}, CE_ANY, .opens = true, .fits = ce_gives_element, .run = least},
    {"array_max", {ARRAY}, CE_ANY, .opens = true, .fits = ce_gives_element, .run = greatest},
    {0},
};

/* array_series.c: arrays of any length from a few numbers. A row that is not live may hold a huge one, so is left
 * empty. */
#include "functions/collections/elements.h"

static bool holds_first_argument(const ce_call_site *site) {
    return ce_types_equal(ce_arg_type(site, 0), site->type->children);
}

static ce_status repeat(ce_call *call) {
    ce_rows wanted;
    ce_picks picks;
    CE_TRY(ce_call_wanted_rows(call, &wanted));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < ce_call_good_rows(call); row++) {
        const int64_t count = ce_valid(wanted, row) ? ce_call_integer(call, 1, row) : 0;
        if (count > CE_LONGEST_LIST) {
            CE_TRY(ce_call_decline(call, row));
        } else if (count > 0) {
            CE_TRY(ce_picks_add_repeats(&picks, row, (uint32_t)row, (size_t)count));
        }
    }
    return ce_picks_return(&picks, call->args);
}

static int64_t step_at(const ce_call *call, size_t row) {
    if (call->arg_count == 3) return ce_call_integer(call, 2, row);
    return ce_call_integer(call, 0, row) <= ce_call_integer(call, 1, row) ? 1 : -1;
}

/* 0 if the step leads away from the end, or there are too many. */
static uint32_t sequence_length(int64_t start, int64_t stop, int64_t step) {
    int64_t distance;
    if (start == stop) return 1;
    if (step == 0 || (step > 0) != (stop > start)) return 0;
    if (__builtin_sub_overflow(stop, start, &distance) || distance == INT64_MIN) return 0;
    const int64_t steps = step == 1 ? distance : distance / step;
    return steps < CE_LONGEST_LIST ? (uint32_t)steps + 1 : 0;
}

CE_INLINE void fill_sequences(unsigned width, const ce_call *call, const ce_span *spans, void *values) {
    for (size_t row = 0; row < call->rows; row++) {
        const ce_span span = spans[row];
        const uint64_t step = (uint64_t)step_at(call, row);
        uint64_t value = (uint64_t)ce_call_integer(call, 0, row);
        for (size_t i = 0; i < span.count; i++, value += step) {
            ce_integer_put(values, width, span.start + i, (int64_t)value);
        }
    }
}

static ce_status sequence(ce_call *call) {
    const ce_type *type = call->expr->type->children;
    ce_rows wanted;
    ce_span *spans;
    size_t total = 0;
    CE_TRY(ce_call_wanted_rows(call, &wanted));
    CE_SCRATCH(spans, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; total += spans[row++].count) {
        spans[row] = (ce_span){(uint32_t)total, 0};
        if (!ce_valid(wanted, row) || row >= ce_call_good_rows(call)) continue;
        spans[row].count =
            sequence_length(ce_call_integer(call, 0, row), ce_call_integer(call, 1, row), step_at(call, row));
        if (spans[row].count == 0) CE_TRY(ce_call_decline(call, row));
    }
    uint8_t *values;
    CE_TRY(ce_check_batch_bytes(total, call->frame->err));
    CE_SCRATCH(values, call->frame->arena, total * ce_type_width(type), call->frame->err);
    const ce_vector elements = ce_flat(type, ce_type_width(type), values, NULL);
    CE_BY_WIDTH(elements.width, fill_sequences, call, spans, values);
    return ce_return_list(call, spans, (ce_elements){&elements, total});
}

enum { ARRAY = CE_AN_ARRAY, BOUND = CE_INTEGRALS | CE_KIND(CE_DATE), ITEM = CE_AN_ELEMENT | CE_OR_NULL };
const ce_function ce_array_series_functions[] = {
    {"array_repeat", {ITEM, CE_AN_INT}, ARRAY, .grows = true, .fits = holds_first_argument, .run = repeat},
    {"sequence", {BOUND, BOUND}, ARRAY, .grows = true, .fits = holds_first_argument, .run = sequence},
    {"sequence", {BOUND, BOUND, CE_INTEGRALS}, ARRAY, .grows = true, .fits = holds_first_argument, .run = sequence},
    {0},
};

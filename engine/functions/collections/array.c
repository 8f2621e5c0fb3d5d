/* array.c: making arrays, and rearranging them without looking at their elements. */
#include "functions/collections/elements.h"

static bool holds_its_arguments(const ce_call_site *site) {
    bool fits = true;
    for (size_t i = 0; fits && i < site->arg_count; i++)
        fits = ce_types_equal(ce_arg_type(site, i), site->type->children);
    return fits;
}

static ce_status make_array(ce_call *call) {
    const size_t rows = call->rows, length = call->arg_count;
    size_t *sizes;
    ce_vector values = ce_nulls(call->expr->type->children);
    CE_SCRATCH(sizes, call->frame->arena, length, call->frame->err);
    for (size_t i = 0; i < length; i++) sizes[i] = rows;
    if (length) CE_TRY(ce_vectors_concat(call->args, sizes, length, call->frame->arena, &values, call->frame->err));
    ce_picks picks;
    uint32_t *out;
    CE_TRY(ce_picks_open(call, &picks));
    CE_TRY(ce_picks_room(&picks, rows * length, &out));
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < length; i++) *out++ = (uint32_t)(i * rows + row);
        ce_picks_keep(&picks, row, length);
    }
    return ce_picks_return(&picks, &values);
}

static ce_status concat(ce_call *call) { return ce_return_concatenation(call, call->args, call->arg_count); }

static ce_status flatten(ce_call *call) {
    ce_vector outer, inner;
    ce_picks picks;
    CE_TRY(ce_list_trim(call->args, call->rows, call->frame->arena, &outer, call->frame->err));
    CE_TRY(ce_vector_unpack(outer.children, outer.entry_count, call->frame->arena, &inner, call->frame->err));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        const ce_span span = ce_span_at(&outer, row);
        if (ce_call_has_row(call, row) && ce_span_has_null(&inner, span)) CE_TRY(ce_call_set_null(call, row));
        if (!ce_call_has_row(call, row)) continue;
        for (uint32_t i = span.start; i < ce_span_end(span); i++) {
            CE_TRY(ce_picks_add_span(&picks, row, ce_span_at(&inner, i)));
        }
    }
    return ce_picks_return(&picks, inner.children);
}

static ce_status reverse(ce_call *call) {
    ce_picks picks;
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const ce_span span = ce_span_at(call->args, row);
        uint32_t *out;
        CE_TRY(ce_picks_room(&picks, span.count, &out));
        for (uint32_t i = 0; i < span.count; i++) out[i] = ce_span_end(span) - 1 - i;
        ce_picks_keep(&picks, row, span.count);
    }
    return ce_picks_return(&picks, call->args->children);
}

static ce_status slice(ce_call *call) {
    const ce_vector *array = call->args;
    ce_span *spans;
    CE_SCRATCH(spans, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; row++) {
        const ce_span span = ce_span_at(array, row);
        const int64_t start = ce_call_integer(call, 1, row), length = ce_call_integer(call, 2, row);
        const int64_t skipped = start < 0 ? start + span.count : start - 1;
        spans[row] = (ce_span){0};
        if (start == 0 || length < 0) {
            CE_TRY(ce_call_decline(call, row));
        } else if (skipped >= 0 && skipped < span.count) {
            spans[row] = (ce_span){span.start + (uint32_t)skipped, (uint32_t)CE_MIN(length, span.count - skipped)};
        }
    }
    return ce_return_list(call, spans, (ce_elements){array->children, array->entry_count});
}

static bool zips(const ce_call_site *site) {
    const ce_type *tuple = site->type->children;
    bool fits = tuple->kind == CE_STRUCT && tuple->child_count == site->arg_count;
    for (size_t i = 0; fits && i < site->arg_count; i++) {
        fits = ce_types_equal(ce_arg_type(site, i)->children, &tuple->children[i]);
    }
    return fits;
}

/* One array's elements, with nulls after them up to the length of the row's longest array. */
static ce_status pad(ce_call *call, const ce_vector *array, const uint32_t *lengths, ce_picks *picks) {
    CE_TRY(ce_picks_open(call, picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const ce_span span = ce_span_at(array, row);
        CE_TRY(ce_picks_add_span(picks, row, span));
        if (span.count < lengths[row])
            CE_TRY(ce_picks_add_repeats(picks, row, CE_NO_ELEMENT, lengths[row] - span.count));
    }
    return CE_OK;
}

static ce_status zip(ce_call *call) {
    uint32_t *lengths;
    ce_vector *fields;
    CE_SCRATCH(lengths, call->frame->arena, call->rows, call->frame->err);
    CE_SCRATCH(fields, call->frame->arena, call->arg_count, call->frame->err);
    memset(lengths, 0, call->rows * sizeof *lengths);
    for (const ce_vector *array = call->args; array < call->args + call->arg_count; array++) {
        for (size_t row = 0; row < call->rows; row++) lengths[row] = CE_MAX(lengths[row], ce_span_at(array, row).count);
    }
    ce_picks picks = {.call = call};
    for (size_t i = 0; i < call->arg_count; i++) {
        CE_TRY(pad(call, &call->args[i], lengths, &picks));
        CE_TRY(ce_picks_take(&picks, call->args[i].children, &fields[i]));
    }
    const ce_vector tuples = ce_open_struct(call->expr->type->children, fields, NULL);
    return ce_return_list(call, ce_picks_spans(&picks), (ce_elements){&tuples, picks.count});
}

static bool inserts_element(const ce_call_site *site) {
    return ce_types_equal(ce_arg_type(site, 0), site->type) &&
           ce_types_equal(ce_arg_type(site, 2), site->type->children);
}

/* An `index` outside the span leaves nulls between the item and the elements. */
static ce_status pick_around(ce_picks *picks, size_t row, ce_span span, int64_t index, uint32_t item) {
    const uint32_t before = (uint32_t)CE_MIN(CE_MAX(index, 0), span.count);
    CE_TRY(ce_picks_add_span(picks, row, (ce_span){span.start, before}));
    if (index > before) CE_TRY(ce_picks_add_repeats(picks, row, CE_NO_ELEMENT, (size_t)index - before));
    CE_TRY(ce_picks_add_span(picks, row, (ce_span){item, 1}));
    if (index < 0) CE_TRY(ce_picks_add_repeats(picks, row, CE_NO_ELEMENT, (size_t)-index));
    return ce_picks_add_span(picks, row, (ce_span){span.start + before, span.count - before});
}

/* The flag makes position -1 the one before the last element, as it was in older versions of Spark. */
static ce_status insert(ce_call *call) {
    ce_vector array, values;
    ce_rows wanted;
    ce_picks picks;
    CE_TRY(ce_list_trim(call->args, call->rows, call->frame->arena, &array, call->frame->err));
    CE_TRY(ce_vectors_concat((ce_vector[]){*array.children, call->args[2]}, (size_t[]){array.entry_count, call->rows},
                             2, call->frame->arena, &values, call->frame->err));
    CE_TRY(ce_call_wanted_rows(call, &wanted));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_valid(wanted, row)) continue;
        const ce_span span = ce_span_at(&array, row);
        const int64_t position = ce_call_integer(call, 1, row);
        const int64_t index = position > 0 ? position - 1 : position + span.count + !ce_call_flag(call, 3);
        if (position == 0 || position > CE_LONGEST_LIST || position < -CE_LONGEST_LIST) {
            CE_TRY(ce_call_decline(call, row));
        } else {
            CE_TRY(pick_around(&picks, row, span, index, array.entry_count + (uint32_t)row));
        }
    }
    return ce_picks_return(&picks, &values);
}

enum { ARRAY = CE_AN_ARRAY, ITEM = CE_AN_ELEMENT | CE_OR_NULL };
const ce_function ce_array_functions[] = {
    {"array", {ITEM}, ARRAY, .variadic = true, .fits = holds_its_arguments, .run = make_array},
    {"array_concat", {ARRAY, ARRAY}, ARRAY, .variadic = true, .opens = true, .fits = ce_lists_keep_type, .run = concat},
    {"flatten", {ARRAY}, ARRAY, .opens = true, .fits = ce_gives_element, .run = flatten},
    {"array_reverse", {ARRAY}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = reverse},
    {"slice", {ARRAY, CE_AN_INT, CE_AN_INT}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = slice},
    {"arrays_zip", {ARRAY, ARRAY}, ARRAY, .variadic = true, .opens = true, .fits = zips, .run = zip},
    {"array_insert", {ARRAY, CE_AN_INT, ITEM, CE_A_FLAG}, ARRAY, .opens = true, .fits = inserts_element, .run = insert},
    {0},
};

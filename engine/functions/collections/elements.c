#include "functions/collections/elements.h"

#include <math.h>

#include "vector/packed.h"

bool ce_lists_keep_type(const ce_call_site *site) {
    bool fits = false;
    for (size_t i = 0; i < site->arg_count; i++) {
        const ce_type *type = ce_arg_type(site, i);
        if (type->kind != CE_ARRAY && type->kind != CE_MAP) continue;
        if (!(fits = ce_types_equal(type, site->type))) break;
    }
    return fits;
}

bool ce_gives_element(const ce_call_site *site) { return ce_types_equal(ce_arg_type(site, 0)->children, site->type); }

ce_status ce_return_list(ce_call *call, const ce_span *spans, ce_elements elements) {
    const ce_type *type = call->expr->type;
    ce_vector *children;
    CE_SCRATCH(children, call->frame->arena, type->child_count, call->frame->err);
    memcpy(children, elements.children, type->child_count * sizeof *children);
    call->result = ce_open_list(type, spans, children, elements.count, call->result.validity);
    return CE_OK;
}

ce_status ce_return_elements(ce_call *call, const ce_vector *values, const uint32_t *positions) {
    return ce_vector_take(values, positions, call->rows, call->frame->arena, &call->result, call->frame->err);
}

ce_status ce_picks_open(ce_call *call, ce_picks *out) {
    *out = (ce_picks){.call = call, .capacity = 4 * call->rows};
    CE_SCRATCH(out->spans, call->frame->arena, call->rows, call->frame->err);
    CE_SCRATCH(out->positions, call->frame->arena, out->capacity, call->frame->err);
    memset(out->spans, 0, call->rows * sizeof *out->spans);
    return CE_OK;
}

ce_status ce_picks_grow(ce_picks *picks, size_t more) {
    ce_frame *frame = picks->call->frame;
    const uint32_t *old = picks->positions;
    CE_TRY(ce_check_batch_bytes(picks->count + more, frame->err));
    picks->capacity = CE_MIN(2 * picks->capacity + more, (size_t)INT32_MAX);
    CE_SCRATCH(picks->positions, frame->arena, picks->capacity, frame->err);
    memcpy(picks->positions, old, picks->count * sizeof *old);
    return CE_OK;
}

ce_status ce_picks_add_repeats(ce_picks *picks, size_t row, uint32_t position, size_t count) {
    uint32_t *out;
    CE_TRY(ce_picks_room(picks, count, &out));
    for (size_t i = 0; i < count; i++) out[i] = position;
    ce_picks_keep(picks, row, count);
    return CE_OK;
}

ce_status ce_picks_take(const ce_picks *picks, const ce_vector *values, ce_vector *out) {
    const ce_frame *frame = picks->call->frame;
    return ce_vector_take(values, picks->positions, picks->count, frame->arena, out, frame->err);
}

const ce_span *ce_picks_spans(ce_picks *picks) {
    ce_span *spans = picks->spans;
    for (size_t row = 1, rows = picks->call->rows; row < rows; row++) spans[row].start = ce_span_end(spans[row - 1]);
    return spans;
}

ce_status ce_picks_return(ce_picks *picks, const ce_vector *children) {
    ce_vector taken[2];
    for (size_t c = 0; c < picks->call->expr->type->child_count; c++) {
        CE_TRY(ce_picks_take(picks, &children[c], &taken[c]));
    }
    return ce_return_list(picks->call, ce_picks_spans(picks), (ce_elements){taken, picks->count});
}

static ce_status shift_spans(ce_call *call, ce_vector *list, size_t offset) {
    ce_span *spans;
    CE_SCRATCH(spans, call->frame->arena, call->rows, call->frame->err);
    for (size_t row = 0; row < call->rows; row++) {
        spans[row] = ce_span_at(list, row);
        spans[row].start += (uint32_t)offset;
    }
    list->values = spans;
    return CE_OK;
}

ce_status ce_lists_unite(ce_call *call, const ce_vector *lists, size_t count, size_t child_count, ce_vector **out) {
    ce_arena *arena = call->frame->arena;
    ce_error *err = call->frame->err;
    ce_vector *united, *parts, *children;
    size_t *sizes, total = 0;
    CE_SCRATCH(united, arena, count, err);
    CE_SCRATCH(parts, arena, count, err);
    CE_SCRATCH(sizes, arena, count, err);
    CE_SCRATCH(children, arena, child_count, err);
    for (size_t i = 0; i < count; total += sizes[i++]) {
        CE_TRY(ce_list_trim(&lists[i], call->rows, arena, &united[i], err));
        if (total > 0) CE_TRY(shift_spans(call, &united[i], total));
        sizes[i] = united[i].entry_count;
    }
    for (size_t c = 0; c < child_count; c++) {
        for (size_t i = 0; i < count; i++) parts[i] = united[i].children[c];
        CE_TRY(ce_vectors_concat(parts, sizes, count, arena, &children[c], err));
    }
    for (size_t i = 0; i < count; i++) {
        united[i].children = children;
        united[i].entry_count = (uint32_t)total;
    }
    *out = united;
    return CE_OK;
}

ce_status ce_return_concatenation(ce_call *call, const ce_vector *lists, size_t count) {
    ce_vector *united;
    ce_picks picks;
    CE_TRY(ce_lists_unite(call, lists, count, lists->type->child_count, &united));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        for (size_t i = 0; i < count; i++) CE_TRY(ce_picks_add_span(&picks, row, ce_span_at(&united[i], row)));
    }
    return ce_picks_return(&picks, united->children);
}

ce_status ce_comparable(ce_call *call, const ce_vector *values, size_t count, ce_vector *out) {
    const ce_frame *frame = call->frame;
    if (ce_is_nested(values->type)) return ce_order_keys(values, count, frame->arena, out, frame->err);
    return ce_vector_resize(values, count, ce_type_width(values->type), frame->arena, out, frame->err);
}

ce_status ce_list_keys(ce_call *call, const ce_vector *list, ce_vector *trimmed, ce_vector *keys) {
    CE_TRY(ce_list_trim(list, call->rows, call->frame->arena, trimmed, call->frame->err));
    return ce_comparable(call, trimmed->children, trimmed->entry_count, keys);
}

bool ce_span_has_null(const ce_vector *values, ce_span span) {
    for (uint32_t i = span.start; values->validity && i < ce_span_end(span); i++) {
        if (!ce_bit(values->validity, i)) return true;
    }
    return false;
}

bool ce_span_has_odd_float(const ce_vector *values, ce_span span) {
    for (uint32_t i = span.start; ce_is_floating(values->type) && i < ce_span_end(span); i++) {
        const double value =
            values->type->kind == CE_FLOAT ? ((const float *)values->values)[i] : ((const double *)values->values)[i];
        if ((isnan(value) || (value == 0 && signbit(value))) && ce_valid(values->validity, i)) return true;
    }
    return false;
}

ce_status ce_vector_detach(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    const bool borrows = ce_is_bytes(vector->type) && !ce_is_open(vector);
    CE_TRY(ce_vectors_concat(vector, &rows, 1, arena, out, err));
    return borrows ? ce_strings_own((ce_string *)out->values, out->validity, rows, arena, err) : CE_OK;
}

/* array_set.c: arrays as sets. Spark keeps flat elements in Java's sets, where -0.0 differs from 0.0 and all NaNs are
 * one. It compares nested elements by their order, in which the zeros are equal. */
#include <math.h>

#include "functions/collections/element_set.h"

typedef struct {
    ce_vector *arrays; /* One for each argument, over the same elements. */
    ce_element_set set;
} operands;

static void unify_nans(const ce_vector *own, size_t count) {
    float *floats = (float *)own->values;
    double *doubles = (double *)own->values;
    for (size_t i = 0; own->type->kind == CE_FLOAT && i < count; i++) floats[i] = isnan(floats[i]) ? NAN : floats[i];
    for (size_t i = 0; own->type->kind == CE_DOUBLE && i < count; i++)
        doubles[i] = isnan(doubles[i]) ? NAN : doubles[i];
}

static ce_status open_operands(ce_call *call, operands *out) {
    CE_TRY(ce_lists_unite(call, call->args, call->arg_count, 1, &out->arrays));
    unify_nans(out->arrays->children, out->arrays->entry_count);
    return ce_element_set_open(call, out->arrays->children, out->arrays->entry_count, &out->set);
}

static void add_all(ce_element_set *set, ce_span span) {
    for (uint32_t i = span.start; i < ce_span_end(span); i++) ce_element_set_add(set, i);
}

/* Adds a span's elements, and lists those that were not yet there. */
static size_t list_new(ce_element_set *set, ce_span span, uint32_t *out) {
    size_t count = 0;
    for (uint32_t i = span.start; i < ce_span_end(span); i++) {
        out[count] = i;
        count += ce_element_set_add(set, i) == i;
    }
    return count;
}

static size_t unite(ce_element_set *set, ce_span left, ce_span right, uint32_t *out) {
    const size_t count = list_new(set, left, out);
    return count + list_new(set, right, out + count);
}

static size_t subtract(ce_element_set *set, ce_span left, ce_span right, uint32_t *out) {
    add_all(set, right);
    return list_new(set, left, out);
}

/* A left element takes the place of the right one that it matches, so that no other matches it. */
static size_t intersect(ce_element_set *set, ce_span left, ce_span right, uint32_t *out) {
    size_t count = 0;
    add_all(set, right);
    for (uint32_t i = left.start; i < ce_span_end(left); i++) {
        uint32_t *slot = ce_element_set_slot(set, i);
        if (*slot != CE_NO_ELEMENT && *slot >= right.start) out[count++] = *slot = i;
    }
    return count;
}

static ce_status combine(size_t operation(ce_element_set *, ce_span, ce_span, uint32_t *), ce_call *call) {
    operands in;
    ce_picks picks;
    CE_TRY(open_operands(call, &in));
    CE_TRY(ce_picks_open(call, &picks));
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const ce_span left = ce_span_at(in.arrays, row);
        const ce_span right = call->arg_count == 2 ? ce_span_at(&in.arrays[1], row) : (ce_span){0};
        uint32_t *out;
        CE_TRY(ce_element_set_reset(&in.set, left.count + right.count));
        CE_TRY(ce_picks_room(&picks, left.count + right.count, &out));
        ce_picks_keep(&picks, row, operation(&in.set, left, right, out));
    }
    return ce_picks_return(&picks, in.arrays->children);
}

static ce_status array_union(ce_call *call) { return combine(unite, call); }
static ce_status array_except(ce_call *call) { return combine(subtract, call); }
static ce_status array_intersect(ce_call *call) { return combine(intersect, call); }

static bool share_a_value(ce_element_set *set, ce_span left, ce_span right) {
    add_all(set, right);
    for (uint32_t i = left.start; i < ce_span_end(left); i++) {
        if (ce_valid(set->keys.validity, i) && *ce_element_set_slot(set, i) != CE_NO_ELEMENT) return true;
    }
    return false;
}

/* A null element might have been in the other array, unless that is empty. */
static ce_status overlap(ce_call *call) {
    operands in;
    CE_TRY(open_operands(call, &in));
    uint8_t *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t row = 0; row < call->rows; row++) {
        const ce_span left = ce_span_at(in.arrays, row), right = ce_span_at(&in.arrays[1], row);
        out[row] = false;
        if (!ce_call_has_row(call, row) || left.count == 0 || right.count == 0) continue;
        CE_TRY(ce_element_set_reset(&in.set, right.count));
        out[row] = share_a_value(&in.set, left, right);
        if (!out[row] && (ce_span_has_null(&in.set.keys, left) || ce_span_has_null(&in.set.keys, right))) {
            CE_TRY(ce_call_set_null(call, row));
        }
    }
    return CE_OK;
}

static bool are_alike(const ce_call_site *site) { return ce_types_equal(ce_arg_type(site, 0), ce_arg_type(site, 1)); }

enum { ARRAY = CE_AN_ARRAY };
const ce_function ce_array_set_functions[] = {
    {"array_distinct", {ARRAY}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = array_union},
    {"array_union", {ARRAY, ARRAY}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = array_union},
    {"array_except", {ARRAY, ARRAY}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = array_except},
    {"array_intersect", {ARRAY, ARRAY}, ARRAY, .opens = true, .fits = ce_lists_keep_type, .run = array_intersect},
    {"arrays_overlap", {ARRAY, ARRAY}, CE_KIND(CE_BOOLEAN), .opens = true, .fits = are_alike, .run = overlap},
    {0},
};

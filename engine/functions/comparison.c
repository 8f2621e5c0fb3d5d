/* comparison.c: Spark's order on every flat type. NaN equals itself and exceeds all else, and -0.0 equals 0.0. */
#include "functions/comparison.h"

#include <math.h>

#include "functions/scalars.h"
#include "vector/packed.h"

/* A short string lies wholly in its view. Testing the constant's size first takes the branch out of the loop. */
CE_INLINE bool strings_equal(ce_string a, ce_string b) {
    if (b.size <= CE_INLINE_BYTES) return ((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1])) == 0;
    return ce_string_equal(&a, &b);
}
CE_INLINE bool strings_less(ce_string a, ce_string b) { return ce_string_compare(&a, &b) < 0; }

#define EQUAL(a, b) ((a) == (b))
#define LESS(a, b) ((a) < (b))

#define T int8_t
#define NAME(name) int8_##name
#include "functions/comparison.inc"

#define T int16_t
#define NAME(name) int16_##name
#include "functions/comparison.inc"

#define T int32_t
#define NAME(name) int32_##name
#include "functions/comparison.inc"

#define T int64_t
#define NAME(name) int64_##name
#include "functions/comparison.inc"

#define T ce_int128
#define NAME(name) int128_##name
#include "functions/comparison.inc"

#undef EQUAL
#undef LESS
#define EQUAL(a, b) (((a) == (b)) | (!!isnan(a) & !!isnan(b)))
#define LESS(a, b) (!((a) >= (b)) & !isnan(a))

#define T float
#define NAME(name) float_##name
#include "functions/comparison.inc"

#define T double
#define NAME(name) double_##name
#include "functions/comparison.inc"

#undef EQUAL
#undef LESS
#define EQUAL strings_equal
#define LESS strings_less

#define T ce_string
#define NAME(name) string_##name
#include "functions/comparison.inc"

/* Decimals come in any width, and nested values compare by their order keys. A constant is converted as one value. */
static ce_status make_comparable(ce_call *call, ce_vector *arg, unsigned width) {
    const ce_encoding encoding = arg->encoding;
    const size_t rows = encoding == CE_FLAT ? call->rows : 1;
    arg->encoding = CE_FLAT;
    CE_TRY(ce_is_nested(arg->type) ? ce_order_keys(arg, rows, call->frame->arena, arg, call->frame->err)
                                   : ce_vector_resize(arg, rows, width, call->frame->arena, arg, call->frame->err));
    arg->encoding = encoding;
    return CE_OK;
}

static ce_status compare(ce_call *call, ce_comparison comparison, const ce_vector *a, const ce_vector *b) {
    ce_vector args[] = {*a, *b};
    const unsigned width = CE_MAX(a->width, b->width);
    for (size_t i = 0; i < CE_COUNT(args); i++) CE_TRY(make_comparable(call, &args[i], width));
    ce_call same = *call;
    same.args = args;
    ce_status (*kernel)(ce_call *, ce_comparison) = ce_is_bytes(a->type)         ? string_compare
                                                    : a->type->kind == CE_DOUBLE ? double_compare
                                                    : a->type->kind == CE_FLOAT  ? float_compare
                                                    : width == 1                 ? int8_compare
                                                    : width == 2                 ? int16_compare
                                                    : width == 4                 ? int32_compare
                                                    : width == 8                 ? int64_compare
                                                                                 : int128_compare;
    CE_TRY(kernel(&same, comparison));
    call->result = same.result;
    return CE_OK;
}

ce_status ce_compare(ce_frame *frame, size_t rows, ce_comparison comparison, const ce_vector *a, const ce_vector *b,
                     ce_vector *out) {
    const bool constant = a->encoding == CE_CONSTANT && b->encoding == CE_CONSTANT;
    ce_call call = {.frame = frame, .rows = constant ? 1 : rows, .result.type = ce_type_of(CE_BOOLEAN)};
    CE_TRY(compare(&call, comparison, a, b));
    *out = call.result;
    out->encoding = constant ? CE_CONSTANT : CE_FLAT;
    return CE_OK;
}

static ce_status equal(ce_call *call) { return compare(call, CE_EQUAL, &call->args[0], &call->args[1]); }
static ce_status less(ce_call *call) { return compare(call, CE_LESS, &call->args[0], &call->args[1]); }
static ce_status less_equal(ce_call *call) { return compare(call, CE_LESS_EQUAL, &call->args[0], &call->args[1]); }
static ce_status greater(ce_call *call) { return compare(call, CE_LESS, &call->args[1], &call->args[0]); }
static ce_status greater_equal(ce_call *call) { return compare(call, CE_LESS_EQUAL, &call->args[1], &call->args[0]); }

static ce_status null_safe_equal(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector args[2], flags;
    ce_rows valid[2], both, either, same, neither;
    for (size_t i = 0; i < 2; i++) {
        CE_TRY(ce_eval_plain(frame, expr->args[i], live, &args[i]));
        CE_TRY(ce_rows_valid(frame, &args[i], &valid[i]));
    }
    CE_TRY(ce_compare(frame, frame->rows, CE_EQUAL, &args[0], &args[1], &flags));
    CE_TRY(ce_rows_where(frame, &flags, true, &same));
    CE_TRY(ce_rows_and(frame, valid[0], valid[1], &both));
    CE_TRY(ce_rows_and(frame, same, both, &same));
    CE_TRY(ce_rows_or(frame, valid[0], valid[1], &either));
    CE_TRY(ce_rows_except(frame, NULL, either, &neither));
    CE_TRY(ce_rows_or(frame, same, neither, &same));
    return ce_rows_to_vector(frame, same, NULL, out);
}

/* False, not null, for a null. */
static ce_status is_nan(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    static const float float_nan = NAN;
    static const double double_nan = NAN;
    ce_vector value, flags;
    ce_rows valid, found;
    CE_TRY(ce_eval_plain(frame, expr->args[0], live, &value));
    ce_vector not_a_number = {.type = value.type, .encoding = CE_CONSTANT, .width = value.width};
    not_a_number.values = value.type->kind == CE_FLOAT ? (const void *)&float_nan : &double_nan;
    CE_TRY(ce_compare(frame, frame->rows, CE_EQUAL, &value, &not_a_number, &flags));
    CE_TRY(ce_rows_where(frame, &flags, true, &found));
    CE_TRY(ce_rows_valid(frame, &value, &valid));
    CE_TRY(ce_rows_and(frame, found, valid, &found));
    return ce_rows_to_vector(frame, found, NULL, out);
}

const ce_function ce_comparison_functions[] = {
    {"equal", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .run = equal},
    {"less", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .run = less},
    {"less_equal", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .run = less_equal},
    {"greater", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .run = greater},
    {"greater_equal", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .run = greater_equal},
    {"null_safe_equal", {CE_ORDERED, CE_AS_FIRST}, CE_KIND(CE_BOOLEAN), .form = null_safe_equal},
    {"is_nan", {CE_FLOATS}, CE_KIND(CE_BOOLEAN), .form = is_nan},
    {0},
};

/* conditional.c: functions that return one of their arguments, row by row. */
#include "functions/comparison.h"
#include "functions/scalars.h"

/* A flat or constant vector, and the rows that take their value from it. */
typedef struct {
    ce_vector value;
    ce_rows rows;
} choice;

CE_INLINE ce_status copy_rows(unsigned width, const choice *from, size_t rows, void *values) {
    const void *source = from->value.values;
    const size_t step = from->value.encoding == CE_FLAT;
    for (size_t base = 0; base < rows; base += 64) {
        uint64_t word = from->rows ? from->rows[base / 64] : UINT64_MAX;
        if (rows - base < 64) word &= (UINT64_C(1) << (rows - base)) - 1;
        for (; word; word &= word - 1) {
            const size_t row = base + (size_t)__builtin_ctzll(word);
            ce_integer_put(values, width, row, ce_integer_at(source, width, row * step));
        }
    }
    return CE_OK;
}

/* The choices' rows must not overlap. A row that none has is null. */
static ce_status merge(ce_frame *frame, const ce_type *type, choice *choices, size_t count, ce_vector *out) {
    if (count == 0 || (count == 1 && ce_rows_count(frame, choices[0].rows) == frame->rows)) {
        *out = count ? choices[0].value : ce_nulls(type);
        return CE_OK;
    }
    unsigned width = 0, magnitude_bits = 0;
    for (size_t i = 0; i < count; i++) {
        const ce_vector *value = &choices[i].value;
        width = CE_MAX(width, value->width);
        magnitude_bits = CE_MAX(magnitude_bits, value->magnitude_bits ? value->magnitude_bits : 8U * value->width - 1);
    }
    uint8_t *values;
    ce_rows valid, taken;
    CE_SCRATCH(values, frame->arena, frame->rows * width, frame->err);
    memset(values, 0, frame->rows * width);
    CE_TRY(ce_rows_none(frame, &valid));
    for (choice *from = choices; from < choices + count; from++) {
        CE_TRY(ce_rows_valid(frame, &from->value, &taken));
        CE_TRY(ce_rows_and(frame, taken, from->rows, &taken));
        CE_TRY(ce_rows_or(frame, valid, taken, &valid));
        if (from->value.width != width) {
            CE_TRY(ce_vector_resize(&from->value, frame->rows, width, frame->arena, &from->value, frame->err));
        }
        CE_TRY(CE_BY_WIDTH(width, copy_rows, from, frame->rows, values));
    }
    *out = ce_flat(type, width, values, ce_rows_count(frame, valid) == frame->rows ? NULL : valid);
    if (type->kind == CE_DECIMAL) out->magnitude_bits = (uint8_t)magnitude_bits;
    return CE_OK;
}

static bool any(const ce_frame *frame, ce_rows rows) { return ce_rows_first(frame, rows) < frame->rows; }

static ce_status eval_within(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_rows rows, ce_vector *out) {
    CE_TRY(ce_rows_and(frame, live, rows, &live));
    return ce_eval_plain(frame, expr, live, out);
}

static ce_status bind_case(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    for (size_t i = 0; i < expr->arg_count; i++) {
        const bool is_condition = i % 2 == 0 && i + 1 < expr->arg_count;
        if (!ce_types_match(expr->args[i]->type, is_condition ? ce_type_of(CE_BOOLEAN) : expr->type)) {
            return ce_bad_plan(err, "argument %zu of \"case\" has the wrong type", i + 1);
        }
    }
    return CE_OK;
}

static ce_status case_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    choice *choices;
    CE_SCRATCH(choices, frame->arena, expr->arg_count / 2 + 1, frame->err);
    size_t count = 0;
    ce_rows pending = NULL;
    for (size_t i = 0; i < expr->arg_count && any(frame, pending); i++) {
        ce_rows chosen = pending;
        if (i + 1 < expr->arg_count) {
            ce_vector condition;
            CE_TRY(eval_within(frame, expr->args[i++], live, pending, &condition));
            CE_TRY(ce_rows_where(frame, &condition, true, &chosen));
            CE_TRY(ce_rows_and(frame, chosen, pending, &chosen));
            CE_TRY(ce_rows_except(frame, pending, chosen, &pending));
        }
        if (!any(frame, chosen)) continue;
        choices[count].rows = chosen;
        CE_TRY(eval_within(frame, expr->args[i], live, chosen, &choices[count++].value));
    }
    return merge(frame, expr->type, choices, count, out);
}

static ce_status coalesce(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    if (expr->arg_count == 1) return ce_eval(frame, expr->args[0], live, out);
    choice *choices;
    CE_SCRATCH(choices, frame->arena, expr->arg_count, frame->err);
    size_t count = 0;
    for (ce_rows pending = NULL; count < expr->arg_count && any(frame, pending); count++) {
        choice *next = &choices[count];
        CE_TRY(eval_within(frame, expr->args[count], live, pending, &next->value));
        CE_TRY(ce_rows_valid(frame, &next->value, &next->rows));
        CE_TRY(ce_rows_and(frame, next->rows, pending, &next->rows));
        CE_TRY(ce_rows_except(frame, pending, next->rows, &pending));
    }
    return merge(frame, expr->type, choices, count, out);
}

/* Nulls are skipped. Of equal values, which may differ in the sign of zero, the first stands. */
static ce_status extreme(bool greatest, ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    CE_TRY(ce_eval_plain(frame, expr->args[0], live, out));
    for (size_t i = 1; i < expr->arg_count; i++) {
        choice pair[2] = {{.value = *out}};
        choice *best = &pair[0], *next = &pair[1];
        ce_vector beats;
        ce_rows holds, valid;
        CE_TRY(ce_eval_plain(frame, expr->args[i], live, &next->value));
        CE_TRY(ce_compare(frame, frame->rows, CE_LESS, &pair[!greatest].value, &pair[greatest].value, &beats));
        CE_TRY(ce_rows_where(frame, &beats, false, &holds));
        CE_TRY(ce_rows_valid(frame, &best->value, &valid));
        CE_TRY(ce_rows_and(frame, holds, valid, &holds));
        CE_TRY(ce_rows_valid(frame, &next->value, &valid));
        CE_TRY(ce_rows_except(frame, valid, holds, &next->rows));
        CE_TRY(ce_rows_except(frame, NULL, next->rows, &best->rows));
        CE_TRY(merge(frame, expr->type, pair, 2, out));
    }
    return CE_OK;
}

static ce_status least(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return extreme(false, frame, expr, live, out);
}

static ce_status greatest(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return extreme(true, frame, expr, live, out);
}

const ce_function ce_conditional_functions[] = {
    {"case", {CE_ANY, CE_ANY, CE_ANY}, CE_ANY, .variadic = true, .bind = bind_case, .form = case_form},
    {"coalesce", {CE_ANY, CE_AS_FIRST}, CE_AS_FIRST, .variadic = true, .form = coalesce},
    {"least", {CE_ORDERED, CE_AS_FIRST}, CE_AS_FIRST, .variadic = true, .form = least},
    {"greatest", {CE_ORDERED, CE_AS_FIRST}, CE_AS_FIRST, .variadic = true, .form = greatest},
    {0},
};

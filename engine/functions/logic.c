/* logic.c: three-valued logic, and tests for null. */
#include "functions/scalars.h"

#define T uint8_t
#define R uint8_t
#define U uint8_t
#define NAME(name) boolean_##name
#include "functions/map.inc"

CE_SCALAR uint8_t invert(uint8_t value, CE_FAULT) { return value ^ 1; }
static ce_status not_batch(ce_call *call) { return boolean_map1(invert, call); }

/* An argument that is `decisive` settles its row, and Spark then skips the rest. A null settles nothing. */
static ce_status connect(bool decisive, ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_rows undecided = NULL, valid = NULL, decided;
    for (size_t i = 0; i < expr->arg_count && ce_rows_first(frame, undecided) < frame->rows; i++) {
        ce_vector arg;
        ce_rows reached, arg_valid;
        CE_TRY(ce_rows_and(frame, live, undecided, &reached));
        CE_TRY(ce_eval_plain(frame, expr->args[i], reached, &arg));
        CE_TRY(ce_rows_where(frame, &arg, decisive, &decided));
        CE_TRY(ce_rows_except(frame, undecided, decided, &undecided));
        CE_TRY(ce_rows_valid(frame, &arg, &arg_valid));
        CE_TRY(ce_rows_and(frame, valid, arg_valid, &valid));
    }
    CE_TRY(ce_rows_except(frame, NULL, undecided, &decided));
    CE_TRY(ce_rows_or(frame, valid, decided, &valid));
    return ce_rows_to_vector(frame, decisive ? decided : undecided, valid, out);
}

static ce_status and_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return connect(false, frame, expr, live, out);
}

static ce_status or_form(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return connect(true, frame, expr, live, out);
}

static ce_status test_null(bool wanted, ce_frame *frame, const ce_expr *arg, ce_rows live, ce_vector *out) {
    /* Most columns have no nulls, and those need not even be gathered. */
    if (arg->form == CE_EXPR_COLUMN && (frame->entries || !frame->batch->columns[arg->column].validity)) {
        *out = ce_constant_boolean(!wanted);
        return CE_OK;
    }
    ce_vector value;
    ce_rows rows;
    CE_TRY(ce_eval(frame, arg, live, &value));
    CE_TRY(ce_rows_valid(frame, &value, &rows));
    if (wanted) CE_TRY(ce_rows_except(frame, NULL, rows, &rows));
    return ce_rows_to_vector(frame, rows, NULL, out);
}

static ce_status is_null(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return test_null(true, frame, expr->args[0], live, out);
}

static ce_status is_not_null(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    return test_null(false, frame, expr->args[0], live, out);
}

enum { BOOLEAN = CE_KIND(CE_BOOLEAN) };
const ce_function ce_logic_functions[] = {
    {"and", {BOOLEAN, BOOLEAN}, BOOLEAN, .variadic = true, .form = and_form},
    {"or", {BOOLEAN, BOOLEAN}, BOOLEAN, .variadic = true, .form = or_form},
    {"not", {BOOLEAN}, BOOLEAN, .run = not_batch},
    {"is_null", {CE_ANY}, BOOLEAN, .form = is_null},
    {"is_not_null", {CE_ANY}, BOOLEAN, .form = is_not_null},
    {0},
};

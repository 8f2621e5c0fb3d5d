/* kernel.c: everything around a kernel: its arguments in Spark's order, nulls, constants, and what a fault does. */
#include "expr/bridge.h"
#include "vector/nested.h"

void *ce_call_output(ce_call *call, unsigned width) {
    void *values = ce_arena_alloc(call->frame->arena, call->rows * width, call->frame->err);
    call->result.values = values;
    call->result.width = (uint8_t)width;
    return values;
}

ce_status ce_call_set_null(ce_call *call, size_t row) {
    if (!call->own_validity) {
        CE_SCRATCH(call->own_validity, call->frame->arena, ce_words(call->rows), call->frame->err);
        for (size_t i = 0; i < ce_words(call->rows); i++) {
            call->own_validity[i] = call->result.validity ? call->result.validity[i] : UINT64_MAX;
        }
        call->result.validity = call->own_validity;
    }
    ce_bit_clear(call->own_validity, row);
    return CE_OK;
}

/* Evaluation goes on after an error, with a null in its place, because a later call may fail at an earlier row. */
static ce_status fault(ce_call *call, const char *condition, size_t row) {
    if (!ce_valid(call->result.validity, row)) return CE_OK;
    if (call->mode == CE_MODE_ANSI) {
        call->frame->faulted = true;
        const size_t frame_row = call->first_row + row;
        if (frame_row < call->frame->rows && ce_valid(call->live, frame_row)) {
            ce_raise(call->frame, call->expr->state->id, condition, frame_row, call->operands, call->arg_count, row);
        }
    }
    return ce_call_set_null(call, row);
}

ce_status ce_call_overflow(ce_call *call, size_t row) {
    return call->wraps ? CE_OK : fault(call, call->expr->state->function->overflow, row);
}

ce_status ce_call_decline(ce_call *call, size_t row) {
    if (!ce_valid(call->result.validity, row)) return CE_OK;
    if (!call->declined) {
        CE_SCRATCH(call->declined, call->frame->arena, ce_words(call->rows), call->frame->err);
        memset(call->declined, 0, ce_words(call->rows) * sizeof *call->declined);
    }
    ce_bit_set(call->declined, row);
    return CE_OK;
}

ce_status ce_call_wanted_rows(ce_call *call, ce_rows *out) {
    ce_frame *frame = call->frame;
    frame->faulted |= call->live != NULL;
    if (call->rows == frame->rows) return ce_rows_and(frame, call->result.validity, call->live, out);
    *out = NULL; /* The one row of a call over constants stands for all that are live. */
    return call->first_row < frame->rows ? CE_OK : ce_rows_none(frame, out);
}

static ce_status rows_not_zero(ce_frame *frame, const ce_vector *number, ce_rows *out) {
    uint8_t *flags;
    CE_SCRATCH(flags, frame->arena, frame->rows, frame->err);
    for (size_t i = 0; i < frame->rows; i++) flags[i] = !ce_is_zero(number, i);
    const ce_vector not_zero = ce_flat(ce_type_of(CE_BOOLEAN), 1, flags, NULL);
    return ce_rows_where(frame, &not_zero, true, out);
}

/* Spark stops at a row's first null argument, and at a zero divisor. Sets *valid to where no argument is null, and
 * *all_null if that is nowhere. */
static ce_status eval_args(const ce_call *call, ce_vector *args, ce_rows *valid, bool *all_null) {
    ce_frame *frame = call->frame;
    const bool divides = call->expr->state->function->zero_divisor;
    for (size_t step = 0; step < call->arg_count && !*all_null; step++) {
        const size_t i = divides ? call->arg_count - 1 - step : step;
        const ce_expr *arg = call->expr->args[i];
        ce_rows live = NULL;
        if (arg->can_fail) {
            if (divides && step > 0 && call->mode != CE_MODE_ANSI) CE_TRY(rows_not_zero(frame, &args[1], &live));
            CE_TRY(ce_rows_and(frame, live, *valid, &live));
            CE_TRY(ce_rows_and(frame, live, call->live, &live));
        }
        const ce_kinds kinds = ce_function_arg(call->expr->state->function, i);
        const bool stays_open = (call->expr->state->function->opens || kinds & CE_AS_HELD) && ce_is_nested(arg->type);
        CE_TRY((stays_open ? ce_eval : ce_eval_plain)(frame, arg, live, &args[i]));
        if (args[i].encoding == CE_DICTIONARY) CE_TRY(ce_eval_plain(frame, arg, live, &args[i]));
        if (kinds & CE_OR_NULL) continue;
        if (args[i].encoding == CE_CONSTANT) {
            *all_null = !ce_vector_valid(&args[i], 0);
            args[i].validity = NULL;
        } else {
            CE_TRY(ce_rows_and(frame, *valid, args[i].validity, valid));
        }
    }
    return CE_OK;
}

static ce_status reject_zero_divisors(ce_call *call, const char *condition) {
    const ce_vector *divisor = &call->args[1];
    if (divisor->encoding == CE_CONSTANT && !ce_is_zero(divisor, 0)) return CE_OK;
    for (size_t i = 0; i < call->rows; i++) {
        if (ce_is_zero(divisor, i)) CE_TRY(fault(call, condition, i));
    }
    return CE_OK;
}

ce_status ce_eval_kernel(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    const struct ce_expr_state *state = expr->state;
    const ce_function *function = state->function;
    ce_call call = {.frame = frame, .expr = expr, .mode = state->mode, .bound = state->bound, .live = live};
    call.wraps = function->wraps && state->mode == CE_MODE_LEGACY;
    call.arg_count = function->constant_tail ? 1 : expr->arg_count;
    ce_vector *evaluated, *args;
    CE_SCRATCH(evaluated, frame->arena, expr->arg_count, frame->err);
    CE_SCRATCH(args, frame->arena, call.arg_count, frame->err);
    for (size_t i = call.arg_count; i < expr->arg_count; i++) evaluated[i] = expr->args[i]->literal;
    call.args = call.operands = args;

    ce_rows valid = NULL;
    bool all_null = false;
    CE_TRY(eval_args(&call, evaluated, &valid, &all_null));
    if (all_null) {
        *out = ce_nulls(expr->type);
        return CE_OK;
    }
    bool constant = true;
    for (size_t i = 0; i < call.arg_count; i++) constant &= evaluated[i].encoding == CE_CONSTANT;
    call.rows = constant ? 1 : frame->rows;
    for (size_t i = 0; i < call.arg_count; i++) {
        args[i] = evaluated[i];
        if (constant) args[i].encoding = CE_FLAT;
        if (!function->opens || !ce_is_nested(args[i].type) || ce_function_arg(function, i) & CE_AS_HELD) continue;
        CE_TRY(ce_vector_unpack(&args[i], call.rows, frame->arena, &args[i], frame->err));
    }
    call.first_row = constant ? ce_rows_first(frame, live) : 0;
    call.result = ce_flat(expr->type, ce_type_width(expr->type), NULL, valid);

    if (function->zero_divisor) CE_TRY(reject_zero_divisors(&call, function->zero_divisor));
    CE_TRY(function->run(&call));
    *out = call.result;
    if (function->grows && state->otherwise) {
        *state->otherwise->bridge.crossed_bytes += out->entry_count * sizeof(ce_string);
    }
    if (constant) {
        CE_TRY(ce_vector_flatten(out, 1, frame->arena, out, frame->err));
        out->encoding = CE_CONSTANT;
    }
    return call.declined ? ce_decline_rows(frame, expr, evaluated, constant ? NULL : call.declined, live, out) : CE_OK;
}

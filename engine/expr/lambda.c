#include "expr/lambda.h"

#include "vector/lists.h"

typedef struct {
    ce_expr *body;
    ce_schema params;
    ce_type captures; /* A struct. */
} bound_lambda;

/* Without captures it is a constant, so that a call over constant lists is one too. */
static ce_status capture(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    if (expr->arg_count == 0) {
        *out = ce_nulls(expr->type);
        out->validity = NULL;
        return CE_OK;
    }
    ce_vector *fields;
    CE_SCRATCH(fields, frame->arena, expr->arg_count, frame->err);
    for (size_t i = 0; i < expr->arg_count; i++) CE_TRY(ce_eval(frame, expr->args[i], live, &fields[i]));
    *out = ce_open_struct(expr->type, fields, NULL);
    return CE_OK;
}

ce_status ce_bind_lambda(ce_pool *pool, ce_expr *body, ce_schema columns, ce_expr **captures, size_t capture_count,
                         ce_expr **out, ce_error *err) {
    static const ce_function function = {.name = "lambda", .form = capture};
    if (capture_count > UINT16_MAX) return ce_bad_plan(err, "a lambda captures too many columns");
    if (body->stateful) return ce_bad_plan(err, "a lambda cannot be stateful");
    const size_t param_count = columns.count - capture_count;
    bound_lambda *bound;
    CE_ALLOC(bound, pool, 1, err);
    *bound = (bound_lambda){
        body,
        {param_count, columns.types},
        {.kind = CE_STRUCT, .child_count = (uint16_t)capture_count, .children = columns.types + param_count}};
    const ce_call_site site = {
        .type = &bound->captures, .args = captures, .arg_count = capture_count, .variant = param_count};
    CE_TRY(ce_bind_call(pool, &function, &site, out, err));
    ce_expr *lambda = *out;
    lambda->can_fail |= body->can_fail;
    lambda->bridged |= body->bridged;
    lambda->grows |= body->grows;
    lambda->state->bound = bound;
    lambda->state->body = body;
    lambda->state->fingerprint = ce_hash_combine(lambda->state->fingerprint, body->state->fingerprint);
    return CE_OK;
}

static const bound_lambda *bound_of(const ce_expr *lambda) { return lambda->state->bound; }

size_t ce_lambda_param_count(const ce_expr *lambda) { return bound_of(lambda)->params.count; }

bool ce_lambda_fits(const ce_expr *arg, ce_schema params, const ce_type *result) {
    if (!arg->state->body) return false;
    const ce_schema taken = bound_of(arg)->params;
    bool fits = taken.count <= params.count && ce_types_equal(arg->state->body->type, result);
    for (size_t i = 0; fits && i < taken.count; i++) fits = ce_types_equal(&taken.types[i], &params.types[i]);
    return fits;
}

static ce_status evaluate(const ce_call *call, const ce_application *application, ce_vector *out,
                          ce_lambda_failure *failure) {
    const bound_lambda *lambda = bound_of(call->expr->args[application->arg]);
    const size_t param_count = lambda->params.count, column_count = param_count + lambda->captures.child_count;
    ce_error *err = &failure->error;
    ce_vector *columns;
    CE_SCRATCH(columns, application->arena, column_count, err);
    for (size_t c = 0; c < param_count; c++) columns[c] = application->params[c];
    for (size_t c = param_count; c < column_count; c++) {
        CE_TRY(ce_vector_take(&call->args[application->arg].children[c - param_count], application->rows,
                              application->count, application->arena, &columns[c], err));
    }
    const ce_batch batch = {application->count, NULL, column_count, columns};
    ce_frame frame;
    CE_TRY(ce_frame_open(&frame, &lambda->body, 1, &batch, application->arena, err));
    CE_TRY(ce_eval(&frame, lambda->body, NULL, out));
    failure->position = frame.failed_row;
    return CE_OK;
}

ce_status ce_lambda_try(ce_call *call, const ce_application *application, ce_vector *out, ce_lambda_failure *failure) {
    *failure = (ce_lambda_failure){.position = SIZE_MAX};
    if (evaluate(call, application, out, failure) == CE_OK) return CE_OK;
    ce_error_move(&failure->error, call->frame->err);
    return CE_FAILED;
}

void ce_lambda_raise(ce_call *call, size_t row, ce_lambda_failure *failure) {
    if (row < ce_call_good_rows(call)) {
        call->frame->failed_row = call->first_row + row;
        ce_error_move(&failure->error, call->frame->err);
    }
    ce_error_reset(&failure->error);
}

ce_status ce_lambda_apply(ce_call *call, const ce_application *application, ce_vector *out) {
    ce_lambda_failure failure;
    CE_TRY(ce_lambda_try(call, application, out, &failure));
    if (failure.position < application->count) ce_lambda_raise(call, application->rows[failure.position], &failure);
    return CE_OK;
}

/* lambda.h: functions as arguments of kernels.
 *
 * A lambda's body is a tree of its own, whose columns are the parameters and then the values that it captures from the
 * row. As an argument, a lambda evaluates to a struct of those captures. The kernel then applies it to many sets of
 * parameters at once, each of which belongs to one of the kernel's rows. */
#pragma once
#include "expr/bind.h"

/* In a signature. The function's `fits` must ask ce_lambda_fits. */
enum { CE_LAMBDA = CE_KIND(CE_STRUCT) | CE_AS_HELD };

/* `columns` are those of the body. Borrows everything. */
CE_CHECKED ce_status ce_bind_lambda(ce_pool *pool, ce_expr *body, ce_schema columns, ce_expr **captures,
                                    size_t capture_count, ce_expr **out, ce_error *err);
/* Whether `arg` is a lambda that gives `result` from `params`, or from only the first of them. */
bool ce_lambda_fits(const ce_expr *arg, ce_schema params, const ce_type *result);
size_t ce_lambda_param_count(const ce_expr *lambda);

typedef struct {
    size_t arg;           /* Which of the kernel's arguments is the lambda. */
    size_t count;         /* At least 1. */
    const uint32_t *rows; /* For each set of parameters, the kernel's row. They ascend. */
    const ce_vector *params;
    ce_arena *arena;
} ce_application;

/* The body's `count` values, in any encoding and form. If it fails for some, so does the row of the first. */
CE_CHECKED ce_status ce_lambda_apply(ce_call *call, const ce_application *application, ce_vector *out);

/* For a kernel that can tell only from the values before a failure whether Spark would have come to it. */
typedef struct {
    size_t position; /* Of the first set of parameters that failed; SIZE_MAX if none did. */
    ce_error error;  /* The kernel resets it, or hands it to ce_lambda_raise. */
} ce_lambda_failure;
CE_CHECKED ce_status ce_lambda_try(ce_call *call, const ce_application *application, ce_vector *out,
                                   ce_lambda_failure *failure);
void ce_lambda_raise(ce_call *call, size_t row, ce_lambda_failure *failure);

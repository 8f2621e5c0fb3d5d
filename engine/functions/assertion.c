/* assertion.c: expressions whose purpose is an error, which Spark words and raises. */
#include "functions/scalars.h"

/* The first argument, but for the rows where it is null and the second is not. The others are only for Spark. */
static ce_status value_or_decline(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector *args;
    CE_SCRATCH(args, frame->arena, expr->arg_count, frame->err);
    for (size_t i = 0; i < expr->arg_count; i++) CE_TRY(ce_eval(frame, expr->args[i], live, &args[i]));
    ce_rows present, required, missing;
    CE_TRY(ce_rows_valid(frame, &args[0], &present));
    CE_TRY(ce_rows_valid(frame, &args[1], &required));
    CE_TRY(ce_rows_except(frame, required, present, &missing));
    *out = args[0];
    return ce_decline_rows(frame, expr, args, missing, live, out);
}

const ce_function ce_assertion_functions[] = {
    {"value_or_decline", {CE_ANY, CE_ANY, CE_ANY}, CE_AS_FIRST, .variadic = true, .form = value_or_decline},
    {0},
};

/* streaming.h: the operators that pass batches on and hold no rows. All borrow their arguments. */
#pragma once
#include "expr/expr.h"
#include "ops/op.h"

CE_CHECKED ce_status ce_filter_open(ce_op *input, ce_expr *condition, ce_op **out, ce_error *err);
CE_CHECKED ce_status ce_project_open(ce_op *input, ce_expr *const *exprs, size_t count, ce_op **out, ce_error *err);
/* At most `count` rows, after skipping `offset`. */
CE_CHECKED ce_status ce_limit_open(ce_op *input, size_t offset, size_t count, ce_op **out, ce_error *err);
/* The rows of each input in turn. */
CE_CHECKED ce_status ce_union_open(ce_pipeline *pipeline, ce_schema schema, ce_op *const *inputs, size_t count,
                                   ce_op **out, ce_error *err);

/* aggregate_plan.c: the "aggregate" node. */
#include "ops/aggregate.h"
#include "plan/builder.h"

static ce_status build_call(ce_builder *builder, const ce_json *json, ce_schema input, ce_aggregate_call *call,
                            ce_error *err) {
    *call = (ce_aggregate_call){.merges = ce_json_flag(json, "merge")};
    CE_TRY(ce_build_exprs(builder, json, "args", input, &call->args, &call->arg_count, err));
    CE_TRY(ce_build_accumulator(builder, json, call->args, call->arg_count, &call->accumulator, err));
    const ce_json *filter = ce_json_field(json, "filter");
    if (!filter) return CE_OK;
    CE_TRY(ce_build_expr(builder, filter, input, &call->filter, err));
    return call->filter->type->kind == CE_BOOLEAN ? CE_OK : ce_bad_plan(err, "an accumulator's filter is not boolean");
}

ce_status ce_build_aggregate(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    ce_aggregation aggregation;
    const ce_json *calls;
    CE_TRY(ce_build_op(builder, ce_json_field(node, "input"), &input, err));
    CE_TRY(ce_build_exprs(builder, node, "keys", input->schema, &aggregation.keys, &aggregation.key_count, err));
    CE_TRY(ce_json_array(node, "accumulators", &calls, &aggregation.call_count, err));
    CE_ALLOC(aggregation.calls, builder->pool, aggregation.call_count, err);
    for (size_t c = 0; c < aggregation.call_count; c++) {
        CE_TRY(build_call(builder, json_object_array_get_idx(calls, c), input->schema, &aggregation.calls[c], err));
    }
    return ce_aggregate_new(input, aggregation, ce_json_flag(node, "may_flush"), out, err);
}

/* aggregate_plan.c: the "aggregate" node and its accumulators. */
#include "ops/aggregate.h"
#include "plan/builder.h"

/* The first four are in the order of ce_pick. */
static const char *const function_names[] = {"min", "max", "first", "last", "count", "sum", "moments"};
enum { COUNT = CE_PICK_LAST + 1, SUM, MOMENTS };

static bool can_sum(const ce_type *total, const ce_type *value) {
    if (total->kind == CE_LONG) return value->kind >= CE_BYTE && value->kind <= CE_LONG;
    if (total->kind == CE_DECIMAL) return value->kind == CE_DECIMAL && value->scale == total->scale;
    return total->kind == CE_DOUBLE && value->kind == CE_DOUBLE;
}

ce_status ce_build_sum_options(ce_builder *builder, const ce_json *json, const ce_type *value, ce_sum_options *out,
                               ce_error *err) {
    static const char *const overflows[] = {"wrap", "null", "fail"};
    ce_sum_options options = {.unbounded = ce_json_flag(json, "unbounded")};
    size_t overflow;
    int64_t id = 0;
    CE_TRY(ce_build_type(builder, ce_json_field(json, "type"), &options.type, err));
    CE_TRY(ce_json_choice(json, "overflow", overflows, CE_COUNT(overflows), &overflow, err));
    if (ce_json_field(json, "id")) CE_TRY(ce_json_int(json, "id", 0, INT32_MAX, &id, err));
    options.overflow = (ce_overflow)overflow;
    options.expr_id = (int)id;
    if (!can_sum(&options.type, value)) {
        return ce_bad_plan(err, "cannot sum %s as %s", ce_kind_name(value->kind), ce_kind_name(options.type.kind));
    }
    if (options.type.kind == CE_DECIMAL && overflow != CE_OVERFLOW_NULL &&
        !(overflow == CE_OVERFLOW_FAIL && options.unbounded)) {
        return ce_bad_plan(err, "a decimal sum overflows to null, or fails if it is unbounded");
    }
    *out = options;
    return CE_OK;
}

static ce_status build_sum(ce_builder *builder, const ce_json *json, const ce_type *value, ce_accumulator **out,
                           ce_error *err) {
    ce_sum_options options;
    CE_TRY(ce_build_sum_options(builder, json, value, &options, err));
    return ce_sum_new(builder->pool, options, out, err);
}

static bool args_fit(const ce_aggregate_call *call) {
    if (!call->merges) return call->arg_count == 1;
    if (call->arg_count != call->accumulator->column_count) return false;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i]->type->kind != call->accumulator->column_types[i].kind) return false;
    }
    return true;
}

static ce_status build_call(ce_builder *builder, const ce_json *json, ce_schema input, ce_aggregate_call *call,
                            ce_error *err) {
    *call = (ce_aggregate_call){.merges = ce_json_flag(json, "merge")};
    size_t function;
    CE_TRY(ce_json_choice(json, "function", function_names, CE_COUNT(function_names), &function, err));
    CE_TRY(ce_build_exprs(builder, json, "args", input, &call->args, &call->arg_count, err));
    if (call->arg_count == 0) return ce_bad_plan(err, "%s needs an argument", function_names[function]);
    const ce_type *type = call->args[0]->type;
    switch (function) {
    case COUNT: CE_TRY(ce_count_new(builder->pool, &call->accumulator, err)); break;
    case SUM: CE_TRY(build_sum(builder, json, type, &call->accumulator, err)); break;
    case MOMENTS:
        if (type->kind != CE_DOUBLE) return ce_bad_plan(err, "moments are taken of doubles");
        CE_TRY(ce_moments_new(builder->pool, &call->accumulator, err));
        break;
    default:
        CE_TRY(ce_pick_new(builder->pool, function, type, ce_json_flag(json, "ignore_nulls"), &call->accumulator, err));
    }
    if (!args_fit(call)) return ce_bad_plan(err, "wrong arguments for %s", function_names[function]);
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

/* window_plan.c: the "window", "group_limit" and "shortlist" nodes. */
#include "ops/window/window.h"
#include "plan/builder.h"

/* Each is in the order of its enum. */
static const char *const rank_names[] = {"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"};
static const char *const edge_names[] = {"unbounded", "rows", "peers", "value"};
static const char *const call_names[] = {"min", "max", "first", "last", "count", "sum"};

static ce_status build_keys(ce_builder *builder, const ce_json *node, ce_schema input, ce_window_keys *out,
                            ce_error *err) {
    const ce_json *keys;
    int64_t partition_keys;
    *out = (ce_window_keys){0};
    CE_TRY(ce_json_array(node, "keys", &keys, &out->ordering.count, err));
    if (out->ordering.count) CE_TRY(ce_build_ordering(builder, node, input, &out->ordering, err));
    CE_TRY(ce_json_int(node, "partition_keys", 0, (int64_t)out->ordering.count, &partition_keys, err));
    out->partition_keys = (size_t)partition_keys;
    return CE_OK;
}

static ce_status build_rank(const ce_json *json, ce_rank_call *out, ce_error *err) {
    size_t kind;
    int64_t buckets = 0;
    CE_TRY(ce_json_choice(json, "function", rank_names, CE_COUNT(rank_names), &kind, err));
    if (kind == CE_NTILE) CE_TRY(ce_json_int(json, "buckets", 1, INT32_MAX, &buckets, err));
    *out = (ce_rank_call){(ce_rank_kind)kind, (uint32_t)buckets};
    return CE_OK;
}

static ce_status build_edge(ce_builder *builder, const ce_json *json, ce_schema input, ce_window_keys keys,
                            ce_window_edge *out, ce_error *err) {
    size_t kind;
    CE_TRY(ce_json_choice(json, "kind", edge_names, CE_COUNT(edge_names), &kind, err));
    *out = (ce_window_edge){.kind = (ce_edge_kind)kind};
    if (kind == CE_EDGE_ROWS) return ce_json_int(json, "offset", INT32_MIN, INT32_MAX, &out->offset, err);
    if (kind != CE_EDGE_VALUE) return CE_OK;
    CE_TRY(ce_build_expr(builder, ce_json_field(json, "value"), input, &out->value, err));
    const bool fits = keys.ordering.count == keys.partition_keys + 1 &&
                      ce_types_match(keys.ordering.keys[keys.partition_keys].expr->type, out->value->type);
    return fits ? CE_OK : ce_bad_plan(err, "an edge by value needs exactly one order key, of the value's type");
}

static ce_window_call_kind call_kind(const char *name) {
    ce_window_call_kind kind = 0;
    while (kind < CE_WINDOW_OTHER && strcmp(name, call_names[kind]) != 0) kind++;
    return kind;
}

static ce_status build_call(ce_builder *builder, const ce_json *json, ce_schema input, ce_window_call *out,
                            ce_error *err) {
    const char *name;
    int64_t nth = 1;
    CE_TRY(ce_json_string(json, "function", &name, err));
    if (ce_json_flag(json, "merge") || ce_json_field(json, "filter")) {
        return ce_bad_plan(err, "in a window, %s neither merges nor has a filter", name);
    }
    if (ce_json_field(json, "nth")) CE_TRY(ce_json_int(json, "nth", 1, INT32_MAX, &nth, err));
    *out = (ce_window_call){
        .kind = call_kind(name), .ignore_nulls = ce_json_flag(json, "ignore_nulls"), .nth = (uint64_t)nth};
    CE_TRY(ce_build_exprs(builder, json, "args", input, &out->args, &out->arg_count, err));
    CE_TRY(ce_build_accumulator(builder, json, out->args, out->arg_count, &out->accumulator, err));
    return out->kind == CE_WINDOW_SUM ? ce_build_sum_options(builder, json, out->args[0]->type, &out->sum, err) : CE_OK;
}

static ce_status build_frame(ce_builder *builder, const ce_json *json, ce_schema input, ce_window_keys keys,
                             ce_window_frame *out, ce_error *err) {
    const ce_json *calls;
    CE_TRY(build_edge(builder, ce_json_field(json, "lower"), input, keys, &out->lower, err));
    CE_TRY(build_edge(builder, ce_json_field(json, "upper"), input, keys, &out->upper, err));
    CE_TRY(ce_json_array(json, "accumulators", &calls, &out->call_count, err));
    CE_ALLOC(out->calls, builder->pool, out->call_count, err);
    for (size_t c = 0; c < out->call_count; c++) {
        const ce_window_call *call = &out->calls[c];
        CE_TRY(build_call(builder, json_object_array_get_idx(calls, c), input, &out->calls[c], err));
        if (call->sum.type.kind == CE_DECIMAL && !call->sum.unbounded) {
            return ce_bad_plan(err, "in a window, a decimal sum is unbounded");
        }
    }
    return CE_OK;
}

ce_status ce_build_window(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    ce_window window;
    const ce_json *ranks, *frames;
    CE_TRY(ce_build_op(builder, ce_json_field(node, "input"), &input, err));
    CE_TRY(build_keys(builder, node, input->schema, &window.keys, err));
    CE_TRY(ce_json_array(node, "ranks", &ranks, &window.rank_count, err));
    CE_TRY(ce_json_array(node, "frames", &frames, &window.frame_count, err));
    CE_ALLOC(window.ranks, builder->pool, window.rank_count, err);
    CE_ALLOC(window.frames, builder->pool, window.frame_count, err);
    for (size_t r = 0; r < window.rank_count; r++) {
        CE_TRY(build_rank(json_object_array_get_idx(ranks, r), &window.ranks[r], err));
    }
    for (size_t f = 0; f < window.frame_count; f++) {
        const ce_json *json = json_object_array_get_idx(frames, f);
        CE_TRY(build_frame(builder, json, input->schema, window.keys, &window.frames[f], err));
    }
    return ce_window_new(input, window, out, err);
}

static ce_status build_limit(ce_builder *builder, const ce_json *node, ce_op **input, ce_group_limit *out,
                             ce_error *err) {
    size_t kind;
    int64_t limit;
    CE_TRY(ce_build_op(builder, ce_json_field(node, "input"), input, err));
    CE_TRY(build_keys(builder, node, (*input)->schema, &out->keys, err));
    CE_TRY(ce_json_choice(node, "function", rank_names, CE_DENSE_RANK + 1, &kind, err));
    CE_TRY(ce_json_int(node, "limit", 1, INT32_MAX, &limit, err));
    out->kind = (ce_rank_kind)kind;
    out->limit = (size_t)limit;
    return out->keys.partition_keys < out->keys.ordering.count ? CE_OK : ce_bad_plan(err, "a rank needs an order key");
}

ce_status ce_build_group_limit(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    ce_group_limit limit;
    CE_TRY(build_limit(builder, node, &input, &limit, err));
    return ce_group_limit_new(input, limit, out, err);
}

ce_status ce_build_shortlist(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    ce_group_limit limit;
    CE_TRY(build_limit(builder, node, &input, &limit, err));
    return ce_shortlist_new(input, limit, out, err);
}

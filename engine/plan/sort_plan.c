/* sort_plan.c: the "sort" and "reservoir" nodes, and range partitioning. */
#include "ops/sort.h"

#include "plan/builder.h"

enum { MAX_SAMPLE_ROWS = 1 << 30 };

ce_status ce_build_ordering(ce_builder *builder, const ce_json *object, ce_schema input, ce_ordering *out,
                            ce_error *err) {
    const ce_json *keys;
    CE_TRY(ce_json_array(object, "keys", &keys, &out->count, err));
    if (out->count == 0) return ce_bad_plan(err, "an ordering needs keys");
    CE_ALLOC(out->keys, builder->pool, out->count, err);
    for (size_t k = 0; k < out->count; k++) {
        const ce_json *json = json_object_array_get_idx(keys, k);
        ce_sort_key *key = &out->keys[k];
        *key = (ce_sort_key){.descending = ce_json_flag(json, "descending"),
                             .nulls_first = ce_json_flag(json, "nulls_first")};
        CE_TRY(ce_build_expr(builder, ce_json_field(json, "expr"), input, &key->expr, err));
        if (ce_is_nested(key->expr->type)) {
            return ce_bad_plan(err, "cannot order values of type %s", ce_kind_name(key->expr->type->kind));
        }
    }
    return CE_OK;
}

ce_status ce_build_sort(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    ce_ordering ordering;
    int64_t limit = INT64_MAX;
    CE_TRY(ce_build_op(builder, ce_json_field(node, "input"), &input, err));
    CE_TRY(ce_build_ordering(builder, node, input->schema, &ordering, err));
    if (ce_json_field(node, "limit")) CE_TRY(ce_json_int(node, "limit", 0, INT64_MAX, &limit, err));
    return ce_sort_new(input, ordering, (size_t)limit, out, err);
}

ce_status ce_build_reservoir(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_op *input;
    int64_t count, seed;
    CE_TRY(ce_build_op(builder, ce_json_field(node, "input"), &input, err));
    CE_TRY(ce_json_int(node, "count", 0, MAX_SAMPLE_ROWS, &count, err));
    CE_TRY(ce_json_int(node, "seed", INT64_MIN, INT64_MAX, &seed, err));
    return ce_reservoir_new(input, (size_t)count, (uint64_t)seed, out, err);
}

ce_status ce_build_range_partitioning(ce_builder *builder, const ce_json *json, ce_schema input, ce_partitioning **out,
                                      ce_error *err) {
    ce_ordering ordering;
    ce_op *bounds;
    int64_t count;
    CE_TRY(ce_json_int(json, "count", 1, INT32_MAX, &count, err));
    CE_TRY(ce_build_ordering(builder, json, input, &ordering, err));
    CE_TRY(ce_build_op(builder, ce_json_field(json, "bounds"), &bounds, err));
    return ce_range_partitioning_new(builder->pool, ordering, bounds, (uint32_t)count, out, err);
}

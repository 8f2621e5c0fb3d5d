#include "expr/bind.h"
#include "ops/join.h"
#include "ops/streaming.h"
#include "plan/plan.h"

/* The join wants its keys as columns, so a projection appends those that are computed. */
static ce_status build_side(ce_builder *builder, const ce_json *node, const char *input_name, const char *keys_name,
                            ce_join_input *side, size_t *key_count, ce_error *err) {
    CE_TRY(ce_build_op(builder, ce_json_field(node, input_name), &side->op, err));
    const ce_schema schema = side->op->schema;
    ce_expr **keys, **exprs;
    size_t *key_columns, count = schema.count;
    CE_TRY(ce_build_exprs(builder, node, keys_name, schema, &keys, key_count, err));
    CE_ALLOC(key_columns, builder->pool, *key_count, err);
    CE_ALLOC(exprs, builder->pool, schema.count + *key_count, err);
    for (size_t k = 0; k < *key_count; k++) {
        key_columns[k] = keys[k]->form == CE_EXPR_COLUMN ? keys[k]->column : count;
        if (keys[k]->form != CE_EXPR_COLUMN) exprs[count++] = keys[k];
    }
    side->column_count = schema.count;
    side->keys = key_columns;
    if (count == schema.count) return CE_OK;
    for (size_t c = 0; c < schema.count; c++)
        CE_TRY(ce_bind_column(builder->pool, c, &schema.types[c], &exprs[c], err));
    return ce_project_open(side->op, exprs, count, &side->op, err);
}

static ce_status build_condition(ce_builder *builder, const ce_json *node, ce_join_spec *spec, ce_error *err) {
    const size_t left_count = spec->left.column_count, count = left_count + spec->right.column_count;
    ce_type *types;
    CE_ALLOC(types, builder->pool, count, err);
    for (size_t c = 0; c < count; c++) {
        types[c] = c < left_count ? spec->left.op->schema.types[c] : spec->right.op->schema.types[c - left_count];
    }
    return ce_build_condition(builder, node, (ce_schema){count, types}, &spec->condition, err);
}

static ce_status check_join(const ce_join_spec *spec, size_t right_key_count, ce_error *err) {
    if (spec->key_count == 0 || spec->key_count != right_key_count) {
        return ce_bad_plan(err, "a join needs keys, as many on each side");
    }
    for (size_t k = 0; k < spec->key_count; k++) {
        const ce_type *left = &spec->left.op->schema.types[spec->left.keys[k]];
        const ce_type *right = &spec->right.op->schema.types[spec->right.keys[k]];
        if (!ce_types_match(left, right) || ce_type_width(left) != ce_type_width(right)) {
            return ce_bad_plan(err, "a join's keys differ in type");
        }
    }
    if (spec->type == CE_JOIN_NULL_AWARE_ANTI && (spec->key_count > 1 || spec->condition || spec->build_left)) {
        return ce_bad_plan(err, "a null-aware anti join has one key and no condition, and builds right");
    }
    return CE_OK;
}

ce_status ce_build_join(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    static const char *const types[] = {
        [CE_JOIN_INNER] = "inner",
        [CE_JOIN_LEFT_OUTER] = "left_outer",
        [CE_JOIN_RIGHT_OUTER] = "right_outer",
        [CE_JOIN_FULL_OUTER] = "full_outer",
        [CE_JOIN_LEFT_SEMI] = "left_semi",
        [CE_JOIN_LEFT_ANTI] = "left_anti",
        [CE_JOIN_NULL_AWARE_ANTI] = "null_aware_anti",
        [CE_JOIN_EXISTENCE] = "existence",
    };
    static const char *const sides[] = {"right", "left"};
    size_t type, build_left, right_key_count;
    CE_TRY(ce_json_choice(node, "type", types, CE_COUNT(types), &type, err));
    CE_TRY(ce_json_choice(node, "build", sides, CE_COUNT(sides), &build_left, err));
    ce_join_spec spec = {.type = (ce_join_type)type, .build_left = build_left};
    CE_TRY(build_side(builder, node, "left", "left_keys", &spec.left, &spec.key_count, err));
    CE_TRY(build_side(builder, node, "right", "right_keys", &spec.right, &right_key_count, err));
    if (ce_json_field(node, "condition")) CE_TRY(build_condition(builder, node, &spec, err));
    CE_TRY(check_join(&spec, right_key_count, err));
    if (ce_json_flag(node, "broadcast")) CE_TRY(ce_plan_shared_table(builder->plan, node, &spec.shared, err));
    return ce_join_open(&spec, out, err);
}

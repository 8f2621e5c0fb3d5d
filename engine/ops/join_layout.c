#include "ops/join_layout.h"

static const struct {
    bool returns_pairs;
    ce_join_keep left, right;
} rules[] = {
    [CE_JOIN_INNER] = {true, CE_KEEP_NONE, CE_KEEP_NONE},
    [CE_JOIN_LEFT_OUTER] = {true, CE_KEEP_UNMATCHED, CE_KEEP_NONE},
    [CE_JOIN_RIGHT_OUTER] = {true, CE_KEEP_NONE, CE_KEEP_UNMATCHED},
    [CE_JOIN_FULL_OUTER] = {true, CE_KEEP_UNMATCHED, CE_KEEP_UNMATCHED},
    [CE_JOIN_LEFT_SEMI] = {false, CE_KEEP_MATCHED, CE_KEEP_NONE},
    [CE_JOIN_LEFT_ANTI] = {false, CE_KEEP_UNMATCHED, CE_KEEP_NONE},
    [CE_JOIN_NULL_AWARE_ANTI] = {false, CE_KEEP_UNMATCHED, CE_KEEP_NONE},
    [CE_JOIN_EXISTENCE] = {false, CE_KEEP_ALL_FLAGGED, CE_KEEP_NONE},
};

ce_status ce_join_layout_init(ce_join_layout *layout, const ce_join_spec *spec, ce_pool *pool, ce_error *err) {
    const size_t left_count = spec->left.column_count, right_count = spec->right.column_count;
    const ce_join_side left = {.input = spec->left, .keep = rules[spec->type].left};
    const ce_join_side right = {.input = spec->right, .keep = rules[spec->type].right, .first_column = left_count};
    ce_type *both, *flagged;
    CE_ALLOC(both, pool, left_count + right_count, err);
    CE_ALLOC(flagged, pool, left_count + 1, err);
    for (size_t c = 0; c < left_count; c++) both[c] = flagged[c] = spec->left.op->schema.types[c];
    for (size_t c = 0; c < right_count; c++) both[left_count + c] = spec->right.op->schema.types[c];
    flagged[left_count] = *ce_type_of(CE_BOOLEAN);
    *layout = (ce_join_layout){
        .build = spec->build_left ? left : right,
        .probe = spec->build_left ? right : left,
        .key_count = spec->key_count,
        .condition = spec->condition,
        .returns_pairs = rules[spec->type].returns_pairs,
        .null_aware = spec->type == CE_JOIN_NULL_AWARE_ANTI,
        .both = {left_count + right_count, both},
        .result = {left_count + (spec->type == CE_JOIN_EXISTENCE), flagged},
    };
    if (layout->returns_pairs) layout->result = layout->both;
    return CE_OK;
}

static ce_status prune_side(const ce_join_layout *layout, ce_join_side *side, const bool *returned, const bool *tested,
                            ce_pool *pool, ce_error *err) {
    const ce_schema input = side->input.op->schema;
    const bool in_result = layout->returns_pairs || side->keep != CE_KEEP_NONE;
    bool *needed;
    ce_type *types;
    CE_ZALLOC(needed, pool, input.count, err);
    CE_ALLOC(types, pool, input.count, err);
    CE_ALLOC(side->input_columns, pool, input.count, err);
    CE_ALLOC(side->result_columns, pool, input.count, err);
    CE_ALLOC(side->condition_columns, pool, input.count, err);
    CE_ALLOC(side->keys, pool, layout->key_count, err);
    size_t count = 0;
    for (size_t c = 0; c < input.count; c++) {
        const size_t position = side->first_column + c;
        const bool visible = c < side->input.column_count;
        const bool is_returned = visible && in_result && returned[position], is_tested = visible && tested[position];
        needed[c] = is_returned || is_tested;
        for (size_t k = 0; k < layout->key_count; k++) {
            if (side->input.keys[k] != c) continue;
            needed[c] = true;
            side->keys[k] = count;
        }
        if (!needed[c]) continue;
        types[count] = input.types[c];
        side->input_columns[count] = c;
        side->result_columns[count] = is_returned ? position : CE_UNUSED_COLUMN;
        side->condition_columns[count++] = is_tested ? position : CE_UNUSED_COLUMN;
    }
    side->carried = (ce_schema){count, types};
    return ce_op_prune(side->input.op, needed, err);
}

ce_status ce_join_layout_prune(ce_join_layout *layout, const bool *used, ce_pool *pool, ce_error *err) {
    bool *tested;
    CE_ZALLOC(tested, pool, layout->both.count, err);
    if (layout->condition) ce_expr_mark_columns(layout->condition, tested);
    CE_TRY(prune_side(layout, &layout->build, used, tested, pool, err));
    return prune_side(layout, &layout->probe, used, tested, pool, err);
}

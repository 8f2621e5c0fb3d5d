#include "functions/json/shape.h"

typedef struct {
    const ce_expr *call;
    size_t next_name;
    ce_pool *pool;
    ce_error *err;
} binder;

static ce_status bind_children(binder *state, ce_json_shape *parent) {
    ce_json_shape *children;
    CE_ZALLOC(children, state->pool, parent->type->child_count, state->err);
    parent->children = children;
    for (size_t i = 0; i < parent->type->child_count; i++) {
        children[i].type = &parent->type->children[i];
        if (parent->type->kind == CE_STRUCT) {
            if (state->next_name == state->call->arg_count) {
                return ce_bad_plan(state->err, "\"%s\" needs a name for every field", state->call->name);
            }
            children[i].name = ce_text_at(&state->call->args[state->next_name++]->literal, 0);
        }
        if (ce_is_nested(children[i].type)) CE_TRY(bind_children(state, &children[i]));
    }
    return CE_OK;
}

ce_status ce_bind_json_schema(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    enum { ZONE_ARG = 2, FIRST_NAME_ARG };
    ce_json_schema *schema;
    CE_ZALLOC(schema, pool, 1, err);
    *bound = schema;
    schema->root.type = ce_is_nested(expr->type) ? expr->type : expr->args[0]->type;
    CE_TRY(ce_zone_build(expr->args[ZONE_ARG], pool, &schema->zone, err));
    return bind_children(&(binder){expr, FIRST_NAME_ARG, pool, err}, &schema->root);
}

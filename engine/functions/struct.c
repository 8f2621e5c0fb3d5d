/* struct.c: making structs, taking their fields, and ordering nested values. */
#include "functions/scalars.h"
#include "vector/nested.h"
#include "vector/packed.h"

static ce_status bind_struct(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    bool fits = expr->arg_count == expr->type->child_count;
    for (size_t i = 0; fits && i < expr->arg_count; i++) {
        fits = ce_types_equal(expr->args[i]->type, &expr->type->children[i]);
    }
    return fits ? CE_OK : ce_bad_plan(err, "the arguments of \"struct\" differ from its fields");
}

static ce_status make_struct(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector *fields;
    CE_SCRATCH(fields, frame->arena, expr->arg_count, frame->err);
    for (size_t i = 0; i < expr->arg_count; i++) CE_TRY(ce_eval(frame, expr->args[i], live, &fields[i]));
    *out = ce_open_struct(expr->type, fields, NULL);
    return CE_OK;
}

static size_t position_of(const ce_expr *expr) { return *(const uint32_t *)expr->args[1]->literal.values; }

static ce_status bind_field(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    const ce_type *type = expr->args[0]->type;
    const size_t position = position_of(expr);
    if (position < type->child_count && ce_types_equal(&type->children[position], expr->type)) return CE_OK;
    return ce_bad_plan(err, "a struct has no field %zu of the type that \"field\" names", position);
}

static ce_status field(ce_frame *frame, const ce_expr *expr, ce_rows live, ce_vector *out) {
    ce_vector parent;
    CE_TRY(ce_eval(frame, expr->args[0], live, &parent));
    return ce_struct_field(&parent, frame->rows, position_of(expr), frame->arena, out, frame->err);
}

static ce_status order_key(ce_call *call) {
    return ce_order_keys(call->args, call->rows, call->frame->arena, &call->result, call->frame->err);
}

enum { STRUCT = CE_KIND(CE_STRUCT) };
const ce_function ce_struct_functions[] = {
    {"struct", {CE_ANY}, STRUCT, .variadic = true, .bind = bind_struct, .form = make_struct},
    {"field", {STRUCT, CE_KIND(CE_INT)}, CE_ANY, .constant_tail = true, .bind = bind_field, .form = field},
    {"order_key", {STRUCT | CE_KIND(CE_ARRAY)}, CE_KIND(CE_BINARY), .run = order_key},
    {0},
};

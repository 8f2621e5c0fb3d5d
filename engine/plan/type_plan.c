#include <stdlib.h>

#include "plan/builder.h"

static bool parse_decimal(const char *text, ce_type *out) {
    static const char prefix[] = "decimal(";
    if (strncmp(text, prefix, sizeof prefix - 1) != 0) return false;
    char *end;
    const long precision = strtol(text + sizeof prefix - 1, &end, 10);
    if (*end != ',') return false;
    const long scale = strtol(end + 1, &end, 10);
    *out = (ce_type){.kind = CE_DECIMAL, .precision = (uint8_t)precision, .scale = (uint8_t)scale};
    return strcmp(end, ")") == 0 && precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision;
}

static ce_status build_flat(const ce_json *json, ce_type *out, ce_error *err) {
    const char *text = json_object_get_string((ce_json *)json);
    if (parse_decimal(text, out)) return CE_OK;
    for (ce_kind kind = CE_NULL; !ce_is_nested(ce_type_of(kind)); kind++) {
        *out = *ce_type_of(kind);
        if (kind != CE_DECIMAL && strcmp(text, ce_kind_name(kind)) == 0) return CE_OK;
    }
    return ce_bad_plan(err, "there is no type \"%s\"", text);
}

/* The JSON parser bounds the depth. */
ce_status ce_build_type(ce_builder *builder, const ce_json *json, ce_type *out, ce_error *err) {
    if (json_object_is_type(json, json_type_string)) return build_flat(json, out, err);
    for (ce_kind kind = CE_ARRAY; kind <= CE_STRUCT; kind++) {
        if (!ce_json_field(json, ce_kind_name(kind))) continue;
        ce_schema children;
        CE_TRY(ce_build_schema(builder, json, ce_kind_name(kind), &children, err));
        if (kind == CE_STRUCT ? children.count > UINT16_MAX : children.count != (kind == CE_MAP ? 2 : 1)) {
            return ce_bad_plan(err, "a type \"%s\" cannot have %zu children", ce_kind_name(kind), children.count);
        }
        *out = (ce_type){.kind = kind, .child_count = (uint16_t)children.count, .children = children.types};
        return CE_OK;
    }
    return ce_bad_plan(err, "a type must be a string, or an object that names an array, a map or a struct");
}

ce_status ce_build_schema(ce_builder *builder, const ce_json *object, const char *name, ce_schema *out, ce_error *err) {
    const ce_json *array;
    ce_type *types;
    CE_TRY(ce_json_array(object, name, &array, &out->count, err));
    CE_ALLOC(types, builder->pool, out->count, err);
    for (size_t c = 0; c < out->count; c++)
        CE_TRY(ce_build_type(builder, json_object_array_get_idx(array, c), &types[c], err));
    out->types = types;
    return CE_OK;
}

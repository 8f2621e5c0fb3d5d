/* shape.h: a type with the names of its fields, which the engine's types lack. */
#pragma once
#include "functions/text.h"
#include "functions/time/zone.h"

typedef struct ce_json_shape ce_json_shape;
struct ce_json_shape {
    const ce_type *type;
    ce_text name; /* Of a struct's field. */
    const ce_json_shape *children;
};

typedef struct {
    ce_json_shape root;
    ce_zone zone;
} ce_json_schema;

/* The `bind` of a function from or to a nested value, whose other arguments are a flag, a zone, and the names of all
 * fields, each before those inside it. */
CE_CHECKED ce_status ce_bind_json_schema(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err);

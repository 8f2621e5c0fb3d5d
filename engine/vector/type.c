#include "vector/type.h"

static const struct {
    ce_type type;
    const char *name;
    unsigned width;
} kinds[] = {
    [CE_NULL] = {{.kind = CE_NULL}, "void", 1},
    [CE_BOOLEAN] = {{.kind = CE_BOOLEAN}, "boolean", 1},
    [CE_BYTE] = {{.kind = CE_BYTE}, "byte", 1},
    [CE_SHORT] = {{.kind = CE_SHORT}, "short", 2},
    [CE_INT] = {{.kind = CE_INT}, "integer", 4},
    [CE_LONG] = {{.kind = CE_LONG}, "long", 8},
    [CE_DATE] = {{.kind = CE_DATE}, "date", 4},
    [CE_TIMESTAMP] = {{.kind = CE_TIMESTAMP}, "timestamp", 8},
    [CE_TIMESTAMP_NTZ] = {{.kind = CE_TIMESTAMP_NTZ}, "timestamp_ntz", 8},
    [CE_DECIMAL] = {{.kind = CE_DECIMAL, .precision = 38}, "decimal", 16},
    [CE_FLOAT] = {{.kind = CE_FLOAT}, "float", 4},
    [CE_DOUBLE] = {{.kind = CE_DOUBLE}, "double", 8},
    [CE_STRING] = {{.kind = CE_STRING}, "string", 16},
    [CE_BINARY] = {{.kind = CE_BINARY}, "binary", 16},
    [CE_ARRAY] = {{.kind = CE_ARRAY}, "array", 16},
    [CE_MAP] = {{.kind = CE_MAP}, "map", 16},
    [CE_STRUCT] = {{.kind = CE_STRUCT}, "struct", 16},
};

const ce_type *ce_type_of(ce_kind kind) { return &kinds[kind].type; }

const char *ce_kind_name(ce_kind kind) { return kinds[kind].name; }

unsigned ce_type_width(const ce_type *type) {
    if (type->kind == CE_DECIMAL && type->precision <= 18) return type->precision <= 9 ? 4 : 8;
    return kinds[type->kind].width;
}

bool ce_types_equal(const ce_type *a, const ce_type *b) {
    bool equal =
        a->kind == b->kind && a->precision == b->precision && a->scale == b->scale && a->child_count == b->child_count;
    for (size_t i = 0; equal && i < a->child_count; i++) equal = ce_types_equal(&a->children[i], &b->children[i]);
    return equal;
}

/* type.h: Spark's data types. */
#pragma once
#include "base/bits.h"

typedef enum {
    CE_NULL,    /* One byte, always null. */
    CE_BOOLEAN, /* One byte, 0 or 1, under nulls too. */
    CE_BYTE,
    CE_SHORT,
    CE_INT,
    CE_LONG,
    CE_DATE,          /* int32 days. */
    CE_TIMESTAMP,     /* int64 microseconds. */
    CE_TIMESTAMP_NTZ, /* int64 microseconds. */
    CE_DECIMAL,       /* The unscaled value, in 4, 8 or 16 bytes as each vector chooses. */
    CE_FLOAT,
    CE_DOUBLE,
    CE_STRING, /* ce_string: bytes, which need not be valid UTF-8. */
    CE_BINARY, /* ce_string. */
    CE_ARRAY,  /* One child. Nested types are ce_string too, unless their vector is open (vector/nested.h). */
    CE_MAP,    /* Two children: keys and values. */
    CE_STRUCT, /* A child for each field. */
} ce_kind;

typedef struct ce_type ce_type;
struct ce_type {
    ce_kind kind;
    uint8_t precision, scale;
    uint16_t child_count;
    const ce_type *children;
};

typedef struct {
    size_t count;
    const ce_type *types;
} ce_schema;

/* The shared description of a kind that has no parameters. */
const ce_type *ce_type_of(ce_kind kind);
/* Bytes per value; for a decimal, enough for any value of its precision. */
unsigned ce_type_width(const ce_type *type);
/* Spark's JSON name, without parameters: "integer", "decimal". */
const char *ce_kind_name(ce_kind kind);

/* Whether values are signed integers, ordered and compared as such. */
CE_INLINE bool ce_is_integer(const ce_type *type) { return type->kind <= CE_DECIMAL; }
CE_INLINE bool ce_is_floating(const ce_type *type) { return type->kind == CE_FLOAT || type->kind == CE_DOUBLE; }
/* Whether values are ce_string, as packed arrays, maps and structs also are. */
CE_INLINE bool ce_is_bytes(const ce_type *type) { return type->kind >= CE_STRING; }
CE_INLINE bool ce_is_nested(const ce_type *type) { return type->kind >= CE_ARRAY; }
bool ce_types_equal(const ce_type *a, const ce_type *b);
/* Whether values of one type can be compared or mixed with those of the other as they are. */
CE_INLINE bool ce_types_match(const ce_type *a, const ce_type *b) {
    return ce_is_nested(a) ? ce_types_equal(a, b) : a->kind == b->kind && a->scale == b->scale;
}

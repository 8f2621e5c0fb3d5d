/* order.h: Spark's ordering of flat values. NaN is above every number and equal to itself, and -0.0 equals 0.0. */
#pragma once
#include "vector/vector.h"

typedef enum { CE_ORDER_INTEGER, CE_ORDER_FLOATING, CE_ORDER_BYTES } ce_order_class;

/* An integer that orders as the number does. */
CE_INLINE int64_t ce_floating_rank(unsigned width, const void *at) {
    const int64_t bits = (int64_t)ce_integer_at(at, width, 0);
    const int64_t magnitude = bits & (width == 4 ? INT32_MAX : INT64_MAX);
    const int64_t infinity = width == 4 ? 0x7F800000 : INT64_C(0x7FF0000000000000);
    if (magnitude > infinity) return infinity + 1;
    return bits < 0 ? -magnitude : magnitude;
}

/* Negative, zero or positive, as `a` is below, equal to or above `b`. */
CE_INLINE int ce_order_values(unsigned width, ce_order_class order, const void *a, const void *b) {
    if (order == CE_ORDER_BYTES) return ce_string_compare(a, b);
    const ce_int128 left = order == CE_ORDER_FLOATING ? ce_floating_rank(width, a) : ce_integer_at(a, width, 0);
    const ce_int128 right = order == CE_ORDER_FLOATING ? ce_floating_rank(width, b) : ce_integer_at(b, width, 0);
    return left < right ? -1 : left > right;
}

/* Calls an inlined body with a vector's width and order class as constant first arguments. */
#define CE_BY_ORDER(vector, body, ...)                                                                                 \
    (ce_is_integer((vector)->type)       ? CE_BY_WIDTH((vector)->width, body, CE_ORDER_INTEGER, __VA_ARGS__)           \
     : (vector)->type->kind == CE_DOUBLE ? body(8, CE_ORDER_FLOATING, __VA_ARGS__)                                     \
     : (vector)->type->kind == CE_FLOAT  ? body(4, CE_ORDER_FLOATING, __VA_ARGS__)                                     \
                                         : body(sizeof(ce_string), CE_ORDER_BYTES, __VA_ARGS__))

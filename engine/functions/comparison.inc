/* comparison.inc: the comparisons of T, given EQUAL() and LESS(), which must form a total order. */
#define R uint8_t
#define U uint8_t
#include "functions/map.inc"

CE_SCALAR R NAME(equal)(T a, T b, CE_FAULT) { return EQUAL(a, b); }
CE_SCALAR R NAME(less)(T a, T b, CE_FAULT) { return LESS(a, b); }
CE_SCALAR R NAME(less_equal)(T a, T b, CE_FAULT) { return !LESS(b, a); }

static ce_status NAME(compare)(ce_call *call, ce_comparison comparison) {
    if (comparison == CE_EQUAL) return NAME(map2)(NAME(equal), call);
    return comparison == CE_LESS ? NAME(map2)(NAME(less), call) : NAME(map2)(NAME(less_equal), call);
}

#undef T
#undef U
#undef R
#undef NAME

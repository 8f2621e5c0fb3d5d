/* floating.inc: arithmetic on T, whose kind is TYPE, with U an unsigned integer as wide. Nothing here overflows. */
#define R T
#include "functions/map.inc"

CE_SCALAR T NAME(add)(T a, T b, CE_FAULT) { return a + b; }
CE_SCALAR T NAME(subtract)(T a, T b, CE_FAULT) { return a - b; }
CE_SCALAR T NAME(multiply)(T a, T b, CE_FAULT) { return a * b; }
CE_SCALAR T NAME(divide)(T a, T b, CE_FAULT) { return a / b; }
CE_SCALAR T NAME(negate)(T a, CE_FAULT) { return -a; }
CE_SCALAR T NAME(abs)(T a, CE_FAULT) { return fabs(a); }
CE_SCALAR T NAME(sqrt)(T a, CE_FAULT) { return a < 0 ? (T)NAN : sqrt(a); }
CE_SCALAR T NAME(remainder)(T a, T b, CE_FAULT) { return fmod(a, b); }
CE_SCALAR T NAME(pmod)(T a, T b, CE_FAULT) {
    const T rest = fmod(a, b);
    return rest < 0 ? fmod(rest + b, b) : rest;
}
CE_SCALAR T NAME(normalize)(T a, CE_FAULT) { return isnan(a) ? (T)NAN : a == 0 ? 0 : a; }

static ce_status NAME(add_batch)(ce_call *call) { return NAME(map2)(NAME(add), call); }
static ce_status NAME(subtract_batch)(ce_call *call) { return NAME(map2)(NAME(subtract), call); }
static ce_status NAME(multiply_batch)(ce_call *call) { return NAME(map2)(NAME(multiply), call); }
static ce_status NAME(divide_batch)(ce_call *call) { return NAME(map2)(NAME(divide), call); }
static ce_status NAME(negate_batch)(ce_call *call) { return NAME(map1)(NAME(negate), call); }
static ce_status NAME(abs_batch)(ce_call *call) { return NAME(map1)(NAME(abs), call); }
static ce_status NAME(sqrt_batch)(ce_call *call) { return NAME(map1)(NAME(sqrt), call); }
static ce_status NAME(remainder_batch)(ce_call *call) { return NAME(map2)(NAME(remainder), call); }
static ce_status NAME(pmod_batch)(ce_call *call) { return NAME(map2)(NAME(pmod), call); }
static ce_status NAME(normalize_batch)(ce_call *call) { return NAME(map1)(NAME(normalize), call); }

const ce_function NAME(functions)[] = {
    {"add", {TYPE, TYPE}, TYPE, .run = NAME(add_batch)},
    {"subtract", {TYPE, TYPE}, TYPE, .run = NAME(subtract_batch)},
    {"multiply", {TYPE, TYPE}, TYPE, .run = NAME(multiply_batch)},
    {"divide", {TYPE, TYPE}, TYPE, .run = NAME(divide_batch), .zero_divisor = "DIVIDE_BY_ZERO"},
    {"negate", {TYPE}, TYPE, .run = NAME(negate_batch)},
    {"abs", {TYPE}, TYPE, .run = NAME(abs_batch)},
    {"sqrt", {TYPE}, TYPE, .run = NAME(sqrt_batch)},
    {"remainder", {TYPE, TYPE}, TYPE, .run = NAME(remainder_batch), .zero_divisor = "REMAINDER_BY_ZERO"},
    {"pmod", {TYPE, TYPE}, TYPE, .run = NAME(pmod_batch), .zero_divisor = "REMAINDER_BY_ZERO"},
    {"normalize", {TYPE}, TYPE, .run = NAME(normalize_batch)},
    {0},
};

#undef T
#undef U
#undef R
#undef TYPE
#undef NAME

/* integer.inc: arithmetic on T, whose kind is TYPE, with U its unsigned twin and WIDE a type that holds any product.
 * Results wrap as Java's do; they are computed in U because signed overflow is undefined in C. */
#define R T
#define IS_PROMOTED (sizeof(T) < 4) /* Java computes with bytes and shorts as ints. */
#include "functions/map.inc"

CE_SCALAR T NAME(add)(T a, T b, CE_FAULT) {
    const T sum = (T)((U)a + (U)b);
    *fault = (T)((a ^ sum) & (b ^ sum)) < 0; /* __builtin_add_overflow would stop GCC 12 from vectorising. */
    return sum;
}
CE_SCALAR T NAME(subtract)(T a, T b, CE_FAULT) {
    const T difference = (T)((U)a - (U)b);
    *fault = (T)((a ^ b) & (a ^ difference)) < 0;
    return difference;
}
CE_SCALAR T NAME(multiply)(T a, T b, CE_FAULT) {
    const WIDE product = (WIDE)a * b;
    *fault = product != (T)product;
    return (T)product;
}
CE_SCALAR T NAME(negate)(T a, CE_FAULT) { return NAME(subtract)(0, a, fault); }
CE_SCALAR T NAME(abs)(T a, CE_FAULT) { return a < 0 ? NAME(negate)(a, fault) : a; }
/* The least value over -1 traps in C. */
CE_SCALAR T NAME(divide)(T a, T b, CE_FAULT) { return b == -1 ? NAME(negate)(a, fault) : b == 0 ? 0 : (T)(a / b); }
CE_SCALAR T NAME(remainder)(T a, T b, CE_FAULT) { return b == -1 || b == 0 ? 0 : (T)(a % b); }
CE_SCALAR T NAME(pmod)(T a, T b, CE_FAULT) {
    const T remainder = NAME(remainder)(a, b, fault);
    if (remainder >= 0) return remainder;
    /* Only the wider sums wrap. */
    return (T)((IS_PROMOTED ? remainder + b : (T)((U)remainder + (U)b)) % b);
}
CE_SCALAR T NAME(bit_not)(T a, CE_FAULT) { return (T)~a; }
CE_SCALAR T NAME(bit_and)(T a, T b, CE_FAULT) { return (T)(a & b); }
CE_SCALAR T NAME(bit_or)(T a, T b, CE_FAULT) { return (T)(a | b); }
CE_SCALAR T NAME(bit_xor)(T a, T b, CE_FAULT) { return (T)(a ^ b); }
/* Java takes a shift's distance modulo the width. */
CE_SCALAR T NAME(shift_left)(T a, T b, CE_FAULT) { return (T)((U)a << ((U)b % (8 * sizeof a))); }
CE_SCALAR T NAME(shift_right)(T a, T b, CE_FAULT) { return (T)(a >> ((U)b % (8 * sizeof a))); }
CE_SCALAR T NAME(shift_right_unsigned)(T a, T b, CE_FAULT) { return (T)((U)a >> ((U)b % (8 * sizeof a))); }

static ce_status NAME(add_batch)(ce_call *call) { return NAME(map2)(NAME(add), call); }
static ce_status NAME(subtract_batch)(ce_call *call) { return NAME(map2)(NAME(subtract), call); }
static ce_status NAME(multiply_batch)(ce_call *call) { return NAME(map2)(NAME(multiply), call); }
static ce_status NAME(negate_batch)(ce_call *call) { return NAME(map1)(NAME(negate), call); }
static ce_status NAME(abs_batch)(ce_call *call) { return NAME(map1)(NAME(abs), call); }
static ce_status NAME(divide_batch)(ce_call *call) { return NAME(map2)(NAME(divide), call); }
static ce_status NAME(remainder_batch)(ce_call *call) { return NAME(map2)(NAME(remainder), call); }
static ce_status NAME(pmod_batch)(ce_call *call) { return NAME(map2)(NAME(pmod), call); }
static ce_status NAME(bit_not_batch)(ce_call *call) { return NAME(map1)(NAME(bit_not), call); }
static ce_status NAME(bit_and_batch)(ce_call *call) { return NAME(map2)(NAME(bit_and), call); }
static ce_status NAME(bit_or_batch)(ce_call *call) { return NAME(map2)(NAME(bit_or), call); }
static ce_status NAME(bit_xor_batch)(ce_call *call) { return NAME(map2)(NAME(bit_xor), call); }
static ce_status NAME(shift_left_batch)(ce_call *call) { return NAME(map2)(NAME(shift_left), call); }
static ce_status NAME(shift_right_batch)(ce_call *call) { return NAME(map2)(NAME(shift_right), call); }
static ce_status NAME(shift_right_unsigned_batch)(ce_call *call) {
    return NAME(map2)(NAME(shift_right_unsigned), call);
}

#define BINARY_OVERFLOW (IS_PROMOTED ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW")
const ce_function NAME(functions)[] = {
    {"add", {TYPE, TYPE}, TYPE, .run = NAME(add_batch), .overflow = BINARY_OVERFLOW, .wraps = true},
    {"subtract", {TYPE, TYPE}, TYPE, .run = NAME(subtract_batch), .overflow = BINARY_OVERFLOW, .wraps = true},
    {"multiply", {TYPE, TYPE}, TYPE, .run = NAME(multiply_batch), .overflow = BINARY_OVERFLOW, .wraps = true},
    {"negate", {TYPE}, TYPE, .run = NAME(negate_batch), .overflow = "ARITHMETIC_OVERFLOW", .wraps = true},
    {"abs", {TYPE}, TYPE, .run = NAME(abs_batch), .overflow = "ARITHMETIC_OVERFLOW", .wraps = true},
    {"integral_divide",
     {TYPE, TYPE},
     TYPE,
     .run = NAME(divide_batch),
     .overflow = "ARITHMETIC_OVERFLOW",
     .wraps = true,
     .zero_divisor = "DIVIDE_BY_ZERO"},
    {"remainder", {TYPE, TYPE}, TYPE, .run = NAME(remainder_batch), .zero_divisor = "REMAINDER_BY_ZERO"},
    {"pmod", {TYPE, TYPE}, TYPE, .run = NAME(pmod_batch), .zero_divisor = "REMAINDER_BY_ZERO"},
    {"bit_not", {TYPE}, TYPE, .run = NAME(bit_not_batch)},
    {"bit_and", {TYPE, TYPE}, TYPE, .run = NAME(bit_and_batch)},
    {"bit_or", {TYPE, TYPE}, TYPE, .run = NAME(bit_or_batch)},
    {"bit_xor", {TYPE, TYPE}, TYPE, .run = NAME(bit_xor_batch)},
    {"shift_left", {TYPE, TYPE}, TYPE, .run = NAME(shift_left_batch)},
    {"shift_right", {TYPE, TYPE}, TYPE, .run = NAME(shift_right_batch)},
    {"shift_right_unsigned", {TYPE, TYPE}, TYPE, .run = NAME(shift_right_unsigned_batch)},
    {0},
};

#undef BINARY_OVERFLOW
#undef IS_PROMOTED
#undef T
#undef U
#undef R
#undef WIDE
#undef TYPE
#undef NAME

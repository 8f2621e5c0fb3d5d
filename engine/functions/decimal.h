/* decimal.h: the two ways to compute with decimals.
 *
 * Declared precisions grow far faster than real values do. So a kernel first asks how many bits this batch's values
 * have, and if that proves that nothing overflows or rounds, it works in 64-bit lanes without a check. Otherwise it
 * goes row by row, exactly. Spark cuts products and quotients at 39 digits before it rounds them to at most 38, which
 * gives the same as rounding the exact result. */
#pragma once
#include "expr/function.h"
#include "functions/wide.h"

#define CE_DECIMAL_OVERFLOW "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"

/* The most that ce_vector.magnitude_bits may be for values in 64-bit lanes. */
enum { CE_LANE_BITS = 63 };

/* A bound as in ce_vector.magnitude_bits, for a flat or constant integer vector: the known one, or the least. */
unsigned ce_known_bits(const ce_vector *vector);
unsigned ce_measure_bits(const ce_vector *vector, size_t rows);
/* The bound after multiplying by a power of ten. */
unsigned ce_shifted_bits(unsigned bits, unsigned exponent);
bool ce_bits_fit(unsigned bits, const ce_type *decimal);

/* The values times a power of ten, in 64-bit lanes that the caller knows to hold them. A constant stays one. */
CE_CHECKED ce_status ce_to_lanes(ce_call *call, const ce_vector *vector, unsigned exponent, ce_vector *out);
/* Makes the result of a flat vector's values, which the caller knows to fit its type. */
CE_CHECKED ce_status ce_decimal_return(ce_call *call, const ce_vector *values, unsigned bits);
/* Narrows a result that was written 16 bytes wide, as far as its values allow. */
CE_CHECKED ce_status ce_decimal_return_wide(ce_call *call);

typedef struct {
    int left, right, result;
} ce_scales;
/* Gives the result at the result's scale. */
typedef ce_wide ce_exact_operation(ce_wide left, ce_wide right, ce_scales scales);

CE_INLINE ce_wide ce_wide_at(const ce_vector *vector, size_t row) {
    return ce_wide_of(ce_integer_at(vector->values, vector->width, vector->encoding == CE_FLAT ? row : 0));
}

/* Applies `operation` to each row of one or two arguments. Results beyond the type's precision overflow. */
CE_CHECKED CE_INLINE ce_status ce_decimal_exact(ce_call *call, ce_exact_operation *operation, ce_scales scales) {
    const ce_type *type = call->result.type;
    const unsigned precision = type->kind == CE_DECIMAL ? type->precision : CE_MAX_DIGITS;
    const ce_vector left = call->args[0], right = call->args[call->arg_count - 1];
    ce_int128 *values = ce_call_output(call, sizeof *values);
    if (!values) return CE_FAILED;
    for (size_t i = 0; i < call->rows; i++) {
        values[i] = 0;
        if (!ce_valid(call->result.validity, i)) continue;
        const ce_wide result = operation(ce_wide_at(&left, i), ce_wide_at(&right, i), scales);
        if (!ce_wide_to_decimal(result, precision, &values[i])) CE_TRY(ce_call_overflow(call, i));
    }
    return ce_decimal_return_wide(call);
}

/* The kernel that converts an integer or decimal argument, read at `scale`, to the result's type. */
CE_CHECKED ce_status ce_decimal_rescale(ce_call *call, int scale);

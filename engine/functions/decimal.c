#include "functions/decimal.h"

unsigned ce_known_bits(const ce_vector *vector) {
    const bool bounded = vector->type->kind == CE_DECIMAL && vector->magnitude_bits;
    return bounded ? vector->magnitude_bits : 8U * vector->width - 1;
}

CE_INLINE ce_uint128 used_bits(unsigned width, const ce_vector *vector, size_t rows) {
    const void *values = vector->values;
    if (width <= 8 && !vector->validity) {
        uint64_t used = 0;
        for (size_t i = 0; i < rows; i++) {
            const int64_t value = (int64_t)ce_integer_at(values, width, i);
            used |= (uint64_t)(value < 0 ? ~value : value);
        }
        return used;
    }
    ce_uint128 used = 0;
    for (size_t i = 0; i < rows; i++) {
        const ce_int128 value = ce_integer_at(values, width, i);
        used |= (ce_uint128)(value ^ (value >> 127)) & -(ce_uint128)ce_valid(vector->validity, i);
    }
    return used;
}

unsigned ce_measure_bits(const ce_vector *vector, size_t rows) {
    const ce_uint128 used = CE_BY_WIDTH(vector->width, used_bits, vector, vector->encoding == CE_FLAT ? rows : 1);
    return used >> 64 ? 64 + ce_bit_width((uint64_t)(used >> 64)) : ce_bit_width((uint64_t)used | 1);
}

/* 10 / 3 is a little more than the bits in a digit. */
unsigned ce_shifted_bits(unsigned bits, unsigned exponent) { return bits + (10 * exponent + 2) / 3; }

bool ce_bits_fit(unsigned bits, const ce_type *decimal) {
    return bits < 127 && (ce_uint128)1 << bits < ce_power_of_ten(decimal->precision);
}

CE_INLINE ce_status scale_lanes(unsigned width, const void *values, size_t count, uint64_t factor,
                                uint64_t *restrict lanes) {
    for (size_t i = 0; i < count; i++) lanes[i] = (uint64_t)ce_integer_at(values, width, i) * factor;
    return CE_OK;
}

ce_status ce_to_lanes(ce_call *call, const ce_vector *vector, unsigned exponent, ce_vector *out) {
    const size_t count = vector->encoding == CE_FLAT ? call->rows : 1;
    *out = *vector;
    if (exponent == 0 && vector->width == sizeof(int64_t)) return CE_OK;
    const uint64_t factor = (uint64_t)ce_power_of_ten(exponent);
    uint64_t *lanes;
    CE_SCRATCH(lanes, call->frame->arena, count, call->frame->err);
    CE_TRY(exponent == 0 ? CE_BY_WIDTH(vector->width, scale_lanes, vector->values, count, 1, lanes)
                         : CE_BY_WIDTH(vector->width, scale_lanes, vector->values, count, factor, lanes));
    out->values = lanes;
    out->width = sizeof(int64_t);
    return CE_OK;
}

ce_status ce_decimal_return(ce_call *call, const ce_vector *values, unsigned bits) {
    const unsigned widest = CE_MIN(ce_type_width(call->result.type), bits <= CE_LANE_BITS ? 8U : 16U);
    const unsigned width = CE_MAX(CE_MIN(values->width, widest), 4U);
    ce_vector *result = &call->result;
    result->values = values->values;
    result->width = values->width;
    if (width != result->width) {
        CE_TRY(ce_vector_resize(result, call->rows, width, call->frame->arena, result, call->frame->err));
    }
    result->magnitude_bits = (uint8_t)CE_MIN(bits, 8 * width - 1);
    return CE_OK;
}

ce_status ce_decimal_return_wide(ce_call *call) {
    ce_vector *result = &call->result;
    if (result->type->kind == CE_DECIMAL) return ce_decimal_return(call, result, ce_measure_bits(result, call->rows));
    return ce_vector_resize(result, call->rows, ce_type_width(result->type), call->frame->arena, result,
                            call->frame->err);
}

CE_SCALAR ce_wide shift(ce_wide left, ce_wide right, ce_scales scales) {
    (void)right;
    return ce_wide_shift(left, scales.result - scales.left);
}

static bool shifts_safely(unsigned bits, unsigned exponent, const ce_type *type) {
    bits = ce_shifted_bits(bits, exponent);
    return (exponent == 0 || bits <= CE_LANE_BITS) && ce_bits_fit(bits, type);
}

ce_status ce_decimal_rescale(ce_call *call, int scale) {
    const ce_type *type = call->result.type;
    const ce_vector *value = &call->args[0];
    if (scale <= type->scale) {
        const unsigned exponent = (unsigned)(type->scale - scale);
        unsigned bits = ce_known_bits(value);
        if (!shifts_safely(bits, exponent, type)) bits = ce_measure_bits(value, call->rows);
        if (shifts_safely(bits, exponent, type)) {
            ce_vector shifted = *value;
            if (exponent > 0) CE_TRY(ce_to_lanes(call, value, exponent, &shifted));
            return ce_decimal_return(call, &shifted, ce_shifted_bits(bits, exponent));
        }
    }
    return ce_decimal_exact(call, shift, (ce_scales){.left = scale, .result = type->scale});
}

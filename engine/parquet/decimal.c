/* decimal.c: decimals from every physical layout, to vectors as narrow as their values. */
#include "expr/digits.h"
#include "parquet/convert.h"
#include "vector/big_integer.h"

static int stored_scale(const ce_pq_field *field) { return field->annotation == CE_PQ_DECIMAL ? field->scale : 0; }

bool ce_pq_reads_as_decimal(const ce_pq_field *field, const ce_type *type) {
    const bool is_int32 = field->physical == CE_PQ_INT32, is_int64 = field->physical == CE_PQ_INT64;
    const int integer_digits = type->precision - type->scale;
    switch (field->annotation) {
    case CE_PQ_DECIMAL:
        return (is_int32 || is_int64 || field->physical >= CE_PQ_BYTE_ARRAY) && field->scale >= 0 &&
               field->scale <= type->scale && field->precision <= integer_digits + field->scale;
    case CE_PQ_BARE:
    case CE_PQ_SIGNED: return (is_int32 && integer_digits >= 10) || (is_int64 && integer_digits >= 20);
    case CE_PQ_UNSIGNED: return is_int64 && field->bit_width == 64 && type->precision == 20 && type->scale == 0;
    default: return false;
    }
}

CE_INLINE ce_int128 load(const uint8_t *values, unsigned width, size_t i) {
    if (width == 4) return (int32_t)ce_load32(values + 4 * i);
    if (width == 8) return (int64_t)ce_load64(values + 8 * i);
    return ((const ce_int128 *)values)[i];
}

CE_INLINE unsigned measure(unsigned width, const uint8_t *values, size_t count) {
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        const ce_int128 value = load(values, width, i);
        const uint64_t sign = width == 16 ? (uint64_t)(value >> 127) : -(uint64_t)((int64_t)value < 0);
        low |= (uint64_t)value ^ sign;
        if (width == 16) high |= (uint64_t)(value >> 64) ^ sign;
    }
    return high ? 64 + ce_bit_width(high) : ce_bit_width(low | 1);
}

CE_INLINE void copy(unsigned to_width, unsigned width, const uint8_t *values, size_t count, void *restrict out) {
    for (size_t i = 0; i < count; i++) ce_integer_put(out, to_width, i, load(values, width, i));
}

/* A value beyond the type's width loses its high bits, as in Spark. */
CE_INLINE ce_status narrow(unsigned width, const void *values, size_t count, ce_arena *arena, ce_vector *out,
                           ce_error *err) {
    const unsigned bits = CE_MIN(measure(width, values, count), 8U * out->width - 1);
    out->magnitude_bits = (uint8_t)bits;
    out->width = bits < 32 ? 4 : bits < 64 ? 8 : 16;
    out->values = values;
    if (out->width == width && (uintptr_t)values % width == 0) return CE_OK;
    uint8_t *narrowed;
    CE_SCRATCH(narrowed, arena, count * out->width, err);
    bits < 32 ? copy(4, width, values, count, narrowed) : copy(CE_MIN(width, 8U), width, values, count, narrowed);
    out->values = narrowed;
    return CE_OK;
}

CE_INLINE ce_int128 from_big_endian(const uint8_t *bytes, size_t size) {
    return size == 0 ? 0 : size <= 16 ? ce_big_integer_read(bytes, size) : ce_big_integer_read(bytes + size - 16, 16);
}

static void widen(const ce_pq_field *field, const uint8_t *physical, size_t count, ce_int128 *restrict out) {
    const ce_string *strings = (const void *)physical;
    const size_t size = field->fixed_bytes;
    if (field->physical == CE_PQ_FIXED_BYTES) {
        for (size_t i = 0; i < count; i++) out[i] = from_big_endian(physical + i * size, size);
    } else if (field->physical == CE_PQ_BYTE_ARRAY) {
        for (size_t i = 0; i < count; i++) out[i] = from_big_endian(ce_string_data(&strings[i]), strings[i].size);
    } else if (field->physical == CE_PQ_INT64 && field->annotation == CE_PQ_UNSIGNED) {
        for (size_t i = 0; i < count; i++) out[i] = ce_load64(physical + 8 * i);
    } else {
        for (size_t i = 0; i < count; i++) out[i] = load(physical, field->physical == CE_PQ_INT32 ? 4 : 8, i);
    }
}

ce_status ce_pq_convert_decimals(const ce_pq_conversion *conversion, const uint8_t *physical, size_t count,
                                 ce_arena *arena, ce_vector *out, ce_error *err) {
    const ce_pq_field *field = conversion->field;
    ce_uint128 factor = 1;
    for (int scale = stored_scale(field); scale < conversion->type->scale; scale++) factor *= 10;
    if (factor == 1 && field->annotation != CE_PQ_UNSIGNED) {
        if (field->physical == CE_PQ_INT32) return narrow(4, physical, count, arena, out, err);
        if (field->physical == CE_PQ_INT64) return narrow(8, physical, count, arena, out, err);
        const size_t size = field->fixed_bytes;
        if (field->physical == CE_PQ_FIXED_BYTES && size <= 8) {
            int64_t *values;
            CE_SCRATCH(values, arena, count, err);
            for (size_t i = 0; i < count; i++) {
                values[i] = (int64_t)__builtin_bswap64(ce_load64(physical + i * size)) >> (64 - 8 * size);
            }
            return narrow(8, values, count, arena, out, err);
        }
    }
    ce_int128 *values;
    CE_SCRATCH(values, arena, count, err);
    widen(field, physical, count, values);
    for (size_t i = 0; factor > 1 && i < count; i++) values[i] = (ce_int128)((ce_uint128)values[i] * factor);
    return narrow(16, values, count, arena, out, err);
}

bool ce_pq_rounds_to_decimal(const ce_pq_field *field) {
    const bool is_integer = field->physical == CE_PQ_INT32 || field->physical == CE_PQ_INT64;
    if (field->annotation != CE_PQ_DECIMAL) return is_integer;
    return (is_integer || field->physical >= CE_PQ_BYTE_ARRAY) && field->scale >= 0 && field->scale <= 38;
}

ce_status ce_pq_round_decimals(const ce_pq_conversion *conversion, const uint8_t *physical, size_t count,
                               ce_arena *arena, ce_vector *out, ce_error *err) {
    const int added_digits = conversion->type->scale - stored_scale(conversion->field);
    const ce_uint128 factor = ce_power_of_ten(CE_MAX(added_digits, 0)),
                     divisor = ce_power_of_ten(CE_MAX(-added_digits, 0));
    const ce_uint128 limit = ce_power_of_ten(conversion->type->precision) / factor;
    ce_int128 *values;
    uint8_t *fits;
    uint64_t *validity;
    CE_SCRATCH(values, arena, count, err);
    CE_SCRATCH(fits, arena, count, err);
    CE_SCRATCH(validity, arena, ce_words(count), err);
    widen(conversion->field, physical, count, values);
    for (size_t i = 0; i < count; i++) {
        const ce_uint128 rounded = (ce_magnitude(values[i]) + divisor / 2) / divisor;
        fits[i] = rounded < limit;
        const ce_int128 magnitude = fits[i] ? (ce_int128)(rounded * factor) : 0;
        values[i] = values[i] < 0 ? -magnitude : magnitude;
    }
    ce_bits_from_flags(fits, count, validity);
    if (ce_bits_count(validity, count) < count) out->validity = validity;
    return narrow(16, values, count, arena, out, err);
}

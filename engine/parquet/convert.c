#include "parquet/convert.h"

#include <stdio.h>

#define MICROS_PER_DAY INT64_C(86400000000)
enum { JULIAN_DAY_OF_EPOCH = 2440588 };

/* The parameters of ce_pq_conversion.run. */
#define CONVERTER(name)                                                                                                \
    static ce_status name(__attribute__((unused)) const ce_pq_conversion *conversion, const uint8_t *physical,         \
                          size_t count, ce_arena *arena, ce_vector *out, ce_error *err)

CE_INLINE int32_t int32_at(const uint8_t *physical, size_t i) { return (int32_t)ce_load32(physical + 4 * i); }

CONVERTER(keep) {
    out->values = physical;
    if ((uintptr_t)physical % CE_MIN(out->width, 8) == 0) return CE_OK;
    uint8_t *aligned;
    CE_SCRATCH(aligned, arena, count * out->width, err);
    out->values = memcpy(aligned, physical, count * out->width);
    return CE_OK;
}

CE_INLINE void resize_each(unsigned width, const uint8_t *physical, size_t count, void *restrict values) {
    for (size_t i = 0; i < count; i++) ce_integer_put(values, width, i, int32_at(physical, i));
}

CONVERTER(resize_int32) {
    uint8_t *values;
    CE_SCRATCH(values, arena, count * out->width, err);
    CE_BY_WIDTH(out->width, resize_each, physical, count, values);
    out->values = values;
    return CE_OK;
}

CONVERTER(widen_uint32) {
    int64_t *values;
    CE_SCRATCH(values, arena, count, err);
    for (size_t i = 0; i < count; i++) values[i] = (uint32_t)int32_at(physical, i);
    out->values = values;
    return CE_OK;
}

CONVERTER(widen_to_double) {
    const bool from_float = conversion->field->physical == CE_PQ_FLOAT;
    double *values;
    CE_SCRATCH(values, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        float single;
        memcpy(&single, physical + 4 * i, sizeof single);
        values[i] = from_float ? (double)single : (double)int32_at(physical, i);
    }
    out->values = values;
    return CE_OK;
}

CONVERTER(view_fixed_bytes) {
    const uint32_t size = conversion->field->fixed_bytes;
    ce_string *values;
    CE_SCRATCH(values, arena, count, err);
    for (size_t i = 0; i < count; i++) values[i] = ce_string_of(physical + i * size, size);
    out->values = values;
    return CE_OK;
}

CONVERTER(rebase_dates) {
    int32_t *days;
    CE_SCRATCH(days, arena, count, err);
    out->values = memcpy(days, physical, count * sizeof *days);
    return ce_rebase_days(&conversion->rebase, days, count, err);
}

static ce_status scale_to_micros(int64_t *values, size_t count, int64_t micros_per_unit, ce_error *err) {
    bool overflow = false;
    for (size_t i = 0; i < count; i++) {
        int64_t micros;
        overflow |= __builtin_mul_overflow(values[i], micros_per_unit, &micros);
        values[i] = micros;
    }
    return overflow ? ce_corrupt(err, "long overflow") : CE_OK;
}

CONVERTER(dates_to_timestamps) {
    CE_TRY(rebase_dates(conversion, physical, count, arena, out, err));
    CE_TRY(resize_int32(conversion, out->values, count, arena, out, err));
    return scale_to_micros((int64_t *)out->values, count, MICROS_PER_DAY, err);
}

/* Nanoseconds of the day, then the Julian day. The sums wrap as Spark's do. */
CE_INLINE int64_t int96_to_micros(const uint8_t *value) {
    const int32_t day = (int32_t)(ce_load32(value + 8) - JULIAN_DAY_OF_EPOCH);
    return (int64_t)((uint64_t)day * MICROS_PER_DAY + (uint64_t)((int64_t)ce_load64(value) / 1000));
}

CONVERTER(convert_timestamps) {
    int64_t *micros;
    CE_SCRATCH(micros, arena, count, err);
    out->values = micros;
    if (conversion->field->physical == CE_PQ_INT96) {
        for (size_t i = 0; i < count; i++) micros[i] = int96_to_micros(physical + 12 * i);
    } else {
        memcpy(micros, physical, count * sizeof *micros);
        if (conversion->field->annotation == CE_PQ_MILLIS) CE_TRY(scale_to_micros(micros, count, 1000, err));
    }
    return ce_rebase_micros(&conversion->rebase, micros, count, err);
}

static void choose_for_int32(ce_pq_conversion *conversion) {
    const ce_pq_field *field = conversion->field;
    const bool is_uint32 = field->annotation == CE_PQ_UNSIGNED && field->bit_width == 32;
    switch (conversion->type->kind) {
    case CE_BYTE:
    case CE_SHORT: conversion->run = resize_int32; break;
    case CE_INT: conversion->run = keep; break;
    case CE_LONG: conversion->run = is_uint32 ? widen_uint32 : resize_int32; break;
    case CE_DOUBLE: conversion->run = widen_to_double; break;
    case CE_DATE: conversion->run = conversion->rebase.mode == CE_REBASE_CORRECTED ? keep : rebase_dates; break;
    case CE_TIMESTAMP_NTZ: conversion->run = field->annotation == CE_PQ_DATE ? dates_to_timestamps : NULL; break;
    default: break;
    }
}

ce_pq_conversion ce_pq_conversion_for(const ce_pq_field *field, const ce_type *type, ce_rebase rebase) {
    const ce_kind kind = type->kind;
    const bool to_timestamp = kind == CE_TIMESTAMP || kind == CE_TIMESTAMP_NTZ;
    const bool from_timestamp = field->annotation == CE_PQ_MILLIS || field->annotation == CE_PQ_MICROS;
    /* Timestamps without a time zone are younger than the old calendar. */
    const bool has_calendar = field->physical == CE_PQ_INT32 ? kind == CE_DATE || to_timestamp : kind == CE_TIMESTAMP;
    if (!has_calendar) rebase.mode = CE_REBASE_CORRECTED;
    ce_pq_conversion conversion = {field, type, rebase, NULL};
    switch (field->physical) {
    case CE_PQ_BOOLEAN: conversion.run = kind == CE_BOOLEAN ? resize_int32 : NULL; break;
    case CE_PQ_INT32: choose_for_int32(&conversion); break;
    case CE_PQ_INT64:
        conversion.run = kind == CE_LONG ? keep : to_timestamp && from_timestamp ? convert_timestamps : NULL;
        break;
    case CE_PQ_INT96: conversion.run = to_timestamp ? convert_timestamps : NULL; break;
    case CE_PQ_FLOAT: conversion.run = kind == CE_FLOAT ? keep : kind == CE_DOUBLE ? widen_to_double : NULL; break;
    case CE_PQ_DOUBLE: conversion.run = kind == CE_DOUBLE ? keep : NULL; break;
    case CE_PQ_BYTE_ARRAY: conversion.run = ce_is_bytes(type) ? keep : NULL; break;
    case CE_PQ_FIXED_BYTES: conversion.run = kind == CE_BINARY ? view_fixed_bytes : NULL; break;
    }
    if (kind == CE_DECIMAL && ce_pq_reads_as_decimal(field, type)) conversion.run = ce_pq_convert_decimals;
    return conversion;
}

ce_status ce_pq_conversion_check(const ce_pq_conversion *conversion, ce_error *err) {
    static const char *const physical_names[] = {"BOOLEAN", "INT32",  "INT64",  "INT96",
                                                 "FLOAT",   "DOUBLE", "BINARY", "FIXED_LEN_BYTE_ARRAY"};
    if (conversion->run) return CE_OK;
    const ce_type *type = conversion->type;
    char decimal[32];
    snprintf(decimal, sizeof decimal, "decimal(%d,%d)", type->precision, type->scale);
    ce_error_set(err, CE_ERROR_TYPE_MISMATCH, "physical", physical_names[conversion->field->physical], "type",
                 type->kind == CE_DECIMAL ? decimal : ce_kind_name(type->kind), NULL);
    ce_error_add(err, "column", conversion->field->name.at, conversion->field->name.bytes_left);
    return CE_FAILED;
}

ce_status ce_pq_convert(const ce_pq_conversion *conversion, const void *physical, size_t count, ce_arena *arena,
                        ce_vector *out, ce_error *err) {
    *out = ce_flat(conversion->type, ce_type_width(conversion->type), NULL, NULL);
    return conversion->run(conversion, physical, count, arena, out, err);
}

ce_status ce_pq_try_convert(const ce_pq_conversion *conversion, const void *physical, size_t count, ce_arena *arena,
                            ce_vector *out, ce_error *err) {
    if (ce_pq_convert(conversion, physical, count, arena, out, err) == CE_OK) return CE_OK;
    if (strcmp(err->condition, CE_ERROR_CORRUPT) != 0 && strcmp(err->condition, CE_ERROR_AMBIGUOUS_CALENDAR) != 0) {
        return CE_FAILED;
    }
    ce_error_reset(err);
    out->values = NULL;
    return CE_OK;
}

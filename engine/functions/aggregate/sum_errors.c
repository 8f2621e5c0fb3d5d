#include "functions/aggregate/sum_errors.h"

#include <stdio.h>

#include "expr/digits.h"

#define ANSI_SETTING "\"spark.sql.ansi.enabled\""

ce_int128 ce_sum_limit(const ce_type *type) {
    if (type->kind == CE_DECIMAL) return (ce_int128)ce_power_of_ten(type->precision) - 1;
    return type->kind == CE_INT ? INT32_MAX : INT64_MAX;
}

ce_status ce_sum_set_excess(ce_vector *excesses, size_t rows, size_t row, ce_int128 low, int64_t carry, ce_arena *arena,
                            ce_error *err) {
    const uint64_t words[] = {(uint64_t)carry - (low < 0), (uint64_t)(low >> 64), (uint64_t)low};
    uint64_t *bytes;
    CE_TRY(ce_vector_flatten(excesses, rows, arena, excesses, err));
    CE_SCRATCH(bytes, arena, CE_COUNT(words), err);
    for (size_t i = 0; i < CE_COUNT(words); i++) bytes[i] = __builtin_bswap64(words[i]);
    ((ce_string *)excesses->values)[row] = ce_string_of((const uint8_t *)bytes, sizeof words);
    ce_bit_set((uint64_t *)excesses->validity, row);
    return CE_OK;
}

ce_status ce_sum_overflowed(const ce_sum_options *options, ce_error *err) {
    if (options->is_interval) {
        ce_error_set(err, "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", "functionName", "`try_add`", NULL);
    } else {
        ce_error_set(err, "ARITHMETIC_OVERFLOW", "message", "long overflow", "alternative",
                     " Use 'try_add' to tolerate overflow and return NULL instead.", "config", ANSI_SETTING, NULL);
    }
    err->expr_id = options->expr_id;
    return CE_FAILED;
}

/* Divides high * 2^64 + low by ten, and returns the remainder. */
static char take_digit(ce_uint128 *high, uint64_t *low) {
    const ce_uint128 rest = (*high % 10) << 64 | *low;
    *high /= 10;
    *low = (uint64_t)(rest / 10);
    return (char)('0' + rest % 10);
}

ce_status ce_sum_out_of_range(const ce_sum_options *options, ce_int128 low, int64_t carry, ce_error *err) {
    const ce_int128 upper = (low >> 64) + carry * ((ce_int128)1 << 64);
    uint64_t lower = upper < 0 ? -(uint64_t)low : (uint64_t)low;
    ce_uint128 magnitude = (ce_uint128)(upper < 0 ? -upper - (lower != 0) : upper);
    char text[64] = {0}, precision[4], scale[4];
    char *start = text + sizeof text - 1;
    for (unsigned digits = 0; magnitude || lower; digits++) {
        if (digits > 0 && digits == options->type.scale) *--start = '.';
        *--start = take_digit(&magnitude, &lower);
    }
    if (upper < 0) *--start = '-';
    snprintf(precision, sizeof precision, "%u", options->type.precision);
    snprintf(scale, sizeof scale, "%u", options->type.scale);
    ce_error_set(err, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "value", start, "precision", precision, "scale",
                 scale, "config", ANSI_SETTING, NULL);
    err->expr_id = options->expr_id;
    return CE_FAILED;
}

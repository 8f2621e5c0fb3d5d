#include "functions/aggregate/sum_errors.h"

#include <stdio.h>

#define ANSI_SETTING "\"spark.sql.ansi.enabled\""

ce_status ce_sum_overflowed(const ce_sum_options *options, ce_error *err) {
    ce_error_set(err, "ARITHMETIC_OVERFLOW", "message", "long overflow", "alternative",
                 " Use 'try_add' to tolerate overflow and return NULL instead.", "config", ANSI_SETTING, NULL);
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

/* quantiles.h: what exact and approximate percentiles share. Both work them out as doubles. */
#pragma once
#include "functions/aggregate/accumulator.h"
#include "functions/float_digits.h"

typedef struct {
    size_t count;
    const double *percentages; /* From 0 to 1. */
    ce_type type;              /* Of the result: an integer or a float; or an array of those, for each percentage. */
} ce_quantiles;

/* A value of a flat vector of numbers, dates or times. */
CE_INLINE double ce_number_at(const ce_vector *numbers, size_t row) {
    if (numbers->type->kind == CE_DOUBLE) return ((const double *)numbers->values)[row];
    if (numbers->type->kind == CE_FLOAT) return ((const float *)numbers->values)[row];
    const ce_int128 value = ce_integer_at(numbers->values, numbers->width, row);
    return numbers->type->kind == CE_DECIMAL ? ce_decimal_to_double(value, numbers->type->scale, false)
                                             : (double)(int64_t)value;
}

/* Java's cast. */
CE_INLINE int64_t ce_java_long(double value) {
    if (__builtin_isnan(value)) return 0;
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

/* The result column, from each group's doubles in turn. It is null where `validity` says, or with no percentages. */
CE_CHECKED ce_status ce_quantile_results(const ce_quantiles *quantiles, const double *values, size_t group_count,
                                         const uint64_t *validity, ce_arena *arena, ce_vector *out, ce_error *err);

/* The accumulators below borrow the percentages. */

typedef enum {
    CE_PERCENTILE_CONTINUOUS,
    CE_PERCENTILE_LOWER,    /* The lower of the two values that the continuous one lies between. */
    CE_PERCENTILE_DISCRETE, /* The first value by which the percentage is reached. */
} ce_percentile_method;
typedef struct {
    ce_quantiles quantiles;
    ce_percentile_method method;
    bool descending;
    bool is_weighted; /* A second argument, an integer, says how often the value counts. */
    int expr_id;
} ce_percentile_options;

/* frequencies.c: the state of these two is Spark's list of the distinct values with their counts. */
CE_CHECKED ce_status ce_percentile_new(ce_pool *pool, const ce_type *type, ce_percentile_options options,
                                       ce_accumulator **out, ce_error *err);
typedef enum { CE_MODE_OF_ANY, CE_MODE_OF_LEAST, CE_MODE_OF_GREATEST } ce_mode_ties;
CE_CHECKED ce_status ce_mode_new(ce_pool *pool, const ce_type *type, ce_mode_ties ties, ce_accumulator **out,
                                 ce_error *err);

/* quantile_summary.c: the state is Spark's QuantileSummaries, with a relative error of 1 / accuracy. */
CE_CHECKED ce_status ce_approximate_percentile_new(ce_pool *pool, ce_quantiles quantiles, int64_t accuracy,
                                                   ce_accumulator **out, ce_error *err);

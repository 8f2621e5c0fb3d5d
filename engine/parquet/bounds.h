/* bounds.h: what statistics tell of a column's values in a row group or a page, and whether a filter can pass any.
 * Every answer errs towards "it may". */
#pragma once
#include "expr/expr.h"
#include "parquet/convert.h"
#include "vector/key_filter.h"

typedef union {
    ce_int128 integer;
    double real;
    ce_string bytes;
} ce_bound;

/* {0} knows nothing. */
typedef struct ce_bounds ce_bounds;
struct ce_bounds {
    bool no_nulls, only_nulls;
    bool has_range; /* Of the values that are neither null nor NaN. Strings may lie strictly inside it. */
    ce_bound min, max;
    ce_bounds *fields; /* Of a struct, if known. A field counts as null where the struct is. */
};

/* Strings in the result point into the statistics. */
CE_CHECKED ce_status ce_bounds_from_statistics(const ce_pq_conversion *conversion, const ce_pq_statistics *statistics,
                                               bool only_nulls, ce_arena *arena, ce_bounds *out, ce_error *err);
ce_bounds ce_bounds_of_constant(const ce_vector *constant);

/* `columns` has the bounds of each column that the predicate reads. */
bool ce_bounds_admit(const ce_bounds *columns, const ce_expr *predicate);
bool ce_bounds_admit_keys(const ce_bounds *bounds, const ce_key_filter *filter);
/* Whether the predicate only asks for a column not to be null, and it never is. */
bool ce_bounds_satisfy(const ce_bounds *columns, const ce_expr *predicate);

/* convert.h: from physical values (values.h) to Spark's types. The pairs that convert are exactly those of Spark's
 * ParquetVectorUpdaterFactory. */
#pragma once
#include "parquet/calendar.h"
#include "vector/vector.h"

typedef struct ce_pq_conversion ce_pq_conversion;
struct ce_pq_conversion {
    const ce_pq_field *field;
    const ce_type *type;
    ce_rebase rebase;
    /* NULL if Spark refuses the pair. Sets the values of *out, a flat vector of the type's usual width. */
    ce_status (*run)(const ce_pq_conversion *conversion, const uint8_t *physical, size_t count, ce_arena *arena,
                     ce_vector *out, ce_error *err);
};

ce_pq_conversion ce_pq_conversion_for(const ce_pq_field *field, const ce_type *type, ce_rebase rebase);
/* Fails with Spark's mismatch error if the pair is refused. */
CE_CHECKED ce_status ce_pq_conversion_check(const ce_pq_conversion *conversion, ce_error *err);

/* A flat vector without nulls, in the arena or where the physical values lie. */
CE_CHECKED ce_status ce_pq_convert(const ce_pq_conversion *conversion, const void *physical, size_t count,
                                   ce_arena *arena, ce_vector *out, ce_error *err);
/* The same, except that a value that does not convert leaves out->values NULL instead of failing. */
CE_CHECKED ce_status ce_pq_try_convert(const ce_pq_conversion *conversion, const void *physical, size_t count,
                                       ce_arena *arena, ce_vector *out, ce_error *err);

/* decimal.c */
bool ce_pq_reads_as_decimal(const ce_pq_field *field, const ce_type *type);
CE_CHECKED ce_status ce_pq_convert_decimals(const ce_pq_conversion *conversion, const uint8_t *physical, size_t count,
                                            ce_arena *arena, ce_vector *out, ce_error *err);

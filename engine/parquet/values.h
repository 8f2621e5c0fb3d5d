/* values.h: decodes the non-null values of one page, in any encoding, to their physical form: an array, perhaps
 * unaligned, of ce_pq_value_bytes each. Booleans are uint32 and byte arrays ce_string. Dictionary pages yield codes. */
#pragma once
#include "parquet/delta.h"
#include "parquet/format.h"

/* Start from {.pool = pool}. */
typedef struct {
    ce_pool *pool;
    const ce_pq_field *field;
    ce_pq_encoding encoding;
    ce_reader bytes;
    ce_rle rle;
    ce_delta numbers; /* Integers, or the lengths of strings or suffixes. */
    ce_delta prefixes;
    uint8_t *previous; /* DELTA_BYTE_ARRAY: the value that the next one shares a prefix with. */
    size_t previous_bytes;
    size_t stream_bytes; /* BYTE_STREAM_SPLIT: the length of each stream. */
} ce_pq_values;

size_t ce_pq_value_bytes(const ce_pq_field *field);

CE_CHECKED ce_status ce_pq_values_open(ce_pq_values *values, const ce_pq_field *field, ce_pq_encoding encoding,
                                       ce_reader bytes, ce_error *err);
/* The result lies in the page or the arena. PLAIN values other than booleans may be read more than a batch at a time,
 * if all are picked. */
CE_CHECKED ce_status ce_pq_values_read(ce_pq_values *values, ce_pq_picks picks, ce_arena *arena, const void **out,
                                       ce_error *err);
/* For DELTA_BYTE_ARRAY, just opened: how many bytes the prefixes of its first `count` values add to them. */
CE_CHECKED ce_status ce_pq_values_shared_bytes(const ce_pq_values *values, size_t count, uint64_t *out, ce_error *err);

/* leaf.h: reads chosen rows of one stored column of an array, map or struct.
 *
 * Such a column is a series of entries, each with two levels. Its repetition level says how many lists it shares with
 * the entry before, and is 0 where a row starts. Its definition level says how many of the optional and repeated fields
 * above it are there; only an entry that reaches the leaf has a value. */
#pragma once
#include "parquet/column.h"

/* Chooses the entries that start an element of one list, or a row if both are 0. */
typedef struct {
    uint8_t repetition; /* At most. */
    uint8_t definition; /* At least. */
} ce_pq_depth;

typedef struct {
    ce_pq_column column;
    uint8_t element_definition; /* Below this level, an entry stands for a list that is empty or null. */
    bool needed;                /* In this row group. */
    bool rows_counted;          /* In this page. */

    /* What the last read found in the picked rows. */
    uint8_t *repetitions, *definitions;
    size_t entry_count;
    ce_vector elements; /* Those of the innermost list, or the rows if there is none. */
    size_t element_count;

    ce_vector *parts; /* The elements, as they were decoded. */
    size_t *part_rows;
    size_t part_count;
} ce_pq_leaf;

CE_INLINE bool ce_pq_is_repeated(const ce_pq_leaf *leaf) { return leaf->column.conversion.field->max_repetition > 0; }

/* As ce_pq_column_seek, for the page in which `row` starts. Unless the pages have been located, those of a repeated
 * column must be decompressed on the way. */
CE_CHECKED ce_status ce_pq_leaf_seek(ce_pq_leaf *leaf, int64_t row, ce_error *err);
/* The rows start in the current page, but the last may go on into later ones. */
CE_CHECKED ce_status ce_pq_leaf_read(ce_pq_leaf *leaf, int64_t first_row, ce_pq_picks rows, ce_arena *arena,
                                     ce_error *err);

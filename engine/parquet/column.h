/* column.h: reads chosen rows of one flat column, moving forward through a chunk. leaf.h builds on it for nested ones.
 *
 * A read stays within one page. So strings can point into the page, a vector is either all codes or all values, and a
 * page of which no row is wanted is never decompressed. */
#pragma once
#include "parquet/convert.h"
#include "parquet/pages.h"
#include "parquet/values.h"

typedef struct {
    ce_pq_conversion conversion;
    ce_pq_pages pages;

    bool page_loaded;
    int64_t next_row;    /* The next to start, from where the decoders stand. */
    size_t entries_left; /* In the page. Kept only for nested columns. */
    size_t row_bytes;    /* What a row of this page will take, on average. */
    ce_rle repetitions, definitions;
    ce_pq_values values;

    ce_arena dictionary_arena;
    const void *physical_entries; /* NULL until the dictionary is loaded. */
    ce_vector dictionary;         /* Without codes. Has no values if an entry does not convert. */
} ce_pq_column;

void ce_pq_column_init(ce_pq_column *column, ce_pool *pool, ce_pq_source *source, ce_pq_codecs *codecs);
void ce_pq_column_open(ce_pq_column *column, const ce_pq_chunk *chunk);

/* Finds the page that holds `row`, and sets pages.end_row and row_bytes. */
CE_CHECKED ce_status ce_pq_column_seek(ce_pq_column *column, int64_t row, ce_error *err);
/* Sets row_bytes for the current page, as if each row had one value. */
CE_CHECKED ce_status ce_pq_column_estimate(ce_pq_column *column, ce_error *err);
/* Reads and decompresses the current page, unless that is done. */
CE_CHECKED ce_status ce_pq_column_load(ce_pq_column *column, ce_error *err);
/* After a seek, and before the page is loaded: sets `dictionary`. */
CE_CHECKED ce_status ce_pq_column_load_dictionary(ce_pq_column *column, ce_error *err);

/* Picked rows of the current page, counted from `first_row`, as a dense vector. Its dictionary lasts until the next
 * chunk is opened, and the rest until the next seek. */
CE_CHECKED ce_status ce_pq_column_read(ce_pq_column *column, int64_t first_row, ce_pq_picks rows, ce_arena *arena,
                                       ce_vector *out, ce_error *err);

/* The same for the next entries, whose levels the caller has read. `value_count` of them have values: those in
 * `present`, which is not looked at if all do. */
CE_CHECKED ce_status ce_pq_column_read_values(ce_pq_column *column, ce_pq_picks entries, const uint64_t *present,
                                              size_t value_count, ce_arena *arena, ce_vector *out, ce_error *err);
CE_CHECKED ce_status ce_pq_column_skip_values(ce_pq_column *column, size_t count, ce_arena *arena, ce_error *err);

/* pages.h: walks forward through one column chunk. Finding a page reads only headers; its body is read and
 * decompressed when someone asks for it. */
#pragma once
#include "parquet/codec.h"
#include "parquet/source.h"

/* Start from {.source, .codecs, .stored.pool}. Buffers are kept from chunk to chunk. */
typedef struct {
    ce_pq_source *source;
    ce_pq_codecs *codecs;
    ce_pq_buffer stored;
    uint8_t *raw, *raw_dictionary;
    uint8_t *repacked_repetitions, *repacked_definitions;

    const ce_pq_chunk *chunk;
    size_t request_bytes; /* How much to ask the host for at a time. */
    uint64_t next_offset;
    ce_pq_page page, dictionary; /* The dictionary's body_offset is 0 if there is none. */
    int64_t first_row, end_row;  /* The rows that start in `page`. */
    int64_t values_left;         /* After it, unless pages were jumped over. */
    ce_pq_page_location *locations;
    size_t location_count, next_location;
    int64_t indexed_rows;
} ce_pq_pages;

/* Reads nothing yet. */
void ce_pq_pages_open(ce_pq_pages *pages, const ce_pq_chunk *chunk);
/* Loads the chunk's offset index, if it has one, so that seeking jumps over pages. */
CE_CHECKED ce_status ce_pq_pages_locate(ce_pq_pages *pages, ce_pq_buffer *index, int64_t row_count, ce_error *err);
/* Moves on to the next data page, or through the index to a later one that holds `row`. Leaves end_row at first_row. */
CE_CHECKED ce_status ce_pq_pages_next(ce_pq_pages *pages, int64_t row, ce_error *err);
/* The row after the current page, by the index, which must be loaded. */
int64_t ce_pq_pages_indexed_end(ce_pq_pages *pages);
/* For a column with one value in each row: moves on to the data page that holds `row`. */
CE_CHECKED ce_status ce_pq_pages_seek(ce_pq_pages *pages, int64_t row, ce_error *err);

/* The parts of a data page. Levels are in the RLE encoding, and empty if the field cannot have them. */
typedef struct {
    ce_reader repetitions, definitions, values;
} ce_pq_body;

/* That of the current page. Lent until the next call on `pages`. */
CE_CHECKED ce_status ce_pq_pages_body(ce_pq_pages *pages, const ce_pq_field *field, ce_pq_body *out, ce_error *err);
/* After a seek. Lent until this is called for another chunk. */
CE_CHECKED ce_status ce_pq_pages_dictionary(ce_pq_pages *pages, ce_reader *values, ce_error *err);

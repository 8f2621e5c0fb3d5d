/* reader.h: opens one split after another, matches the wanted columns to each file's, and steps through row groups. */
#pragma once
#include "parquet/column.h"

typedef struct {
    const char *name;
    const char *lower_name; /* Set if names match whatever their case. */
    ce_vector fallback;     /* A constant of the column's type, for files that lack it. */
} ce_pq_wanted;

typedef struct {
    const ce_pq_wanted *columns;
    size_t column_count;
    ce_rebase_mode datetime_rebase, int96_rebase;
} ce_pq_options;

typedef struct {
    ce_pq_options options;
    const ce_host *host;
    int64_t *bytes_read;
    ce_pool *pool, *file_pool;
    ce_pq_codecs codecs;
    ce_pq_source source;
    ce_pq_buffer index; /* For the page index. */
    ce_pq_footer footer;
    ce_pq_row_group group;
    ce_pq_column *columns; /* One for each wanted column, open on its chunk of `group`. */
} ce_pq_reader;

/* The reader must not move afterwards. */
CE_CHECKED ce_status ce_pq_reader_init(ce_pq_reader *reader, ce_pool *pool, const ce_host *host, ce_pq_options options,
                                       int64_t *bytes_read, ce_error *err);
/* Closes the previous split. */
CE_CHECKED ce_status ce_pq_reader_open(ce_pq_reader *reader, const ce_pq_split *split, ce_error *err);
/* Moves to the split's next row group that has rows, if there is one. Only its metadata may be used yet. */
CE_CHECKED ce_status ce_pq_reader_next_group(ce_pq_reader *reader, bool *found, ce_error *err);
/* Fails if a column cannot be read as its type, which Spark too finds out only in a row group that it does not prune.
 */
CE_CHECKED ce_status ce_pq_reader_check_group(const ce_pq_reader *reader, ce_error *err);
/* Announces that these columns of the row group will be read. */
CE_CHECKED ce_status ce_pq_reader_prefetch(ce_pq_reader *reader, const bool *needed, ce_error *err);

/* format.h: Parquet's metadata, as far as the reader needs it. Enumerations keep the numbers of parquet.thrift.
 * Byte strings are ce_readers into the parsed bytes, with a NULL `at` if absent. */
#pragma once
#include "base/pool.h"
#include "parquet/thrift.h"

typedef enum {
    CE_PQ_BOOLEAN,
    CE_PQ_INT32,
    CE_PQ_INT64,
    CE_PQ_INT96,
    CE_PQ_FLOAT,
    CE_PQ_DOUBLE,
    CE_PQ_BYTE_ARRAY,
    CE_PQ_FIXED_BYTES,
} ce_pq_physical;

/* Logical and converted types, told apart only as far as they change how values are read or ordered. */
typedef enum {
    CE_PQ_BARE,
    CE_PQ_TEXT,
    CE_PQ_SIGNED,
    CE_PQ_UNSIGNED,
    CE_PQ_DECIMAL,
    CE_PQ_DATE,
    CE_PQ_MILLIS,
    CE_PQ_MICROS,
    CE_PQ_ALWAYS_NULL,
    CE_PQ_LIST,
    CE_PQ_MAP,
    CE_PQ_OTHER,
} ce_pq_annotation;

typedef enum { CE_PQ_REQUIRED, CE_PQ_OPTIONAL, CE_PQ_REPEATED } ce_pq_repetition;

typedef enum {
    CE_PQ_PLAIN = 0,
    CE_PQ_PLAIN_DICTIONARY = 2,
    CE_PQ_RLE = 3,
    CE_PQ_BIT_PACKED = 4,
    CE_PQ_DELTA_BINARY_PACKED = 5,
    CE_PQ_DELTA_LENGTH_BYTE_ARRAY = 6,
    CE_PQ_DELTA_BYTE_ARRAY = 7,
    CE_PQ_RLE_DICTIONARY = 8,
    CE_PQ_BYTE_STREAM_SPLIT = 9,
} ce_pq_encoding;

CE_INLINE bool ce_pq_uses_dictionary(int64_t encoding) {
    return encoding == CE_PQ_PLAIN_DICTIONARY || encoding == CE_PQ_RLE_DICTIONARY;
}

typedef enum {
    CE_PQ_UNCOMPRESSED = 0,
    CE_PQ_SNAPPY = 1,
    CE_PQ_GZIP = 2,
    CE_PQ_HADOOP_LZ4 = 5,
    CE_PQ_ZSTD = 6,
    CE_PQ_LZ4_RAW = 7,
} ce_pq_codec;

typedef enum { CE_PQ_DATA_PAGE = 0, CE_PQ_DICTIONARY_PAGE = 2, CE_PQ_DATA_PAGE_V2 = 3 } ce_pq_page_kind;

/* A schema is an array of fields, in which each group is followed by all that it holds. */
typedef struct {
    ce_reader name;
    ce_pq_repetition repetition;
    bool is_group, has_id;
    int32_t id;
    size_t child_count, descendant_count;
    size_t parent_distance;                  /* How far before it its group lies. 0 for the root. */
    unsigned max_definition, max_repetition; /* The levels of an entry that reaches this field. */
    size_t leaf;                             /* The position of its first chunk in a row group. */
    ce_pq_physical physical;
    uint32_t fixed_bytes;
    ce_pq_annotation annotation;
    int bit_width, precision, scale;
    bool unknown_order; /* Its statistics follow an order other than the type's own. */
} ce_pq_field;

CE_INLINE bool ce_pq_is_text(ce_reader bytes, const char *text) {
    return bytes.bytes_left == strlen(text) && memcmp(bytes.at, text, bytes.bytes_left) == 0;
}

/* The field after this one and all that it holds. */
CE_INLINE const ce_pq_field *ce_pq_next_sibling(const ce_pq_field *field) {
    return field + 1 + field->descendant_count;
}

typedef struct {
    ce_pq_field *fields; /* The root comes first. */
    size_t field_count, leaf_count;
    /* What Spark records of the calendar that it wrote in. */
    ce_reader spark_version, time_zone;
    bool legacy_datetime, legacy_int96;
    /* Row groups are parsed one at a time, so that a large footer costs little more than its bytes. */
    ce_thrift groups;
    size_t groups_left;
    int64_t rows_before; /* The next of them. */
} ce_pq_footer;

typedef struct {
    ce_reader min, max;
    bool signed_order;  /* The deprecated fields, which writers compared as signed numbers or signed bytes. */
    int64_t null_count; /* Negative if unknown. */
} ce_pq_statistics;

typedef struct {
    uint64_t offset, size;
} ce_pq_extent;

typedef struct {
    bool readable; /* False if its metadata is encrypted or absent. */
    ce_pq_codec codec;
    ce_pq_extent pages, column_index, offset_index;
    int64_t value_count;
    bool all_dictionary; /* Every data page is known to use the dictionary. */
    ce_pq_statistics statistics;
} ce_pq_chunk;

typedef struct {
    int64_t first_row, row_count;
    uint64_t midpoint;   /* The split that holds this offset reads the group. */
    ce_pq_chunk *chunks; /* One for each leaf, provided by the caller. */
} ce_pq_row_group;

typedef struct {
    ce_pq_page_kind kind;
    ce_pq_encoding encoding, definition_encoding, repetition_encoding;
    uint32_t stored_bytes, raw_bytes, value_count;
    uint32_t repetition_bytes, definition_bytes; /* Version 2: levels lie uncompressed before the values. */
    bool uncompressed;
    uint64_t body_offset; /* Set by the caller. */
} ce_pq_page;

typedef struct {
    uint64_t offset;
    int64_t first_row;
} ce_pq_page_location;

/* What a column index says of one page. */
typedef struct {
    ce_pq_statistics statistics;
    bool all_null;
} ce_pq_page_summary;

/* footer.c */
CE_CHECKED ce_status ce_pq_parse_footer(ce_reader bytes, ce_pool *pool, ce_pq_footer *out, ce_error *err);
/* The footer must have groups left. */
CE_CHECKED ce_status ce_pq_parse_row_group(ce_pq_footer *footer, ce_pq_row_group *group, ce_error *err);

/* page_metadata.c. A header's size is unknown beforehand, so false may mean only that more bytes are needed. */
bool ce_pq_parse_page_header(ce_reader *bytes, ce_pq_page *out);
/* Pages come in order of their rows, the first at row 0. */
CE_CHECKED ce_status ce_pq_parse_offset_index(ce_reader bytes, int64_t row_count, ce_pool *pool,
                                              ce_pq_page_location **out, size_t *count, ce_error *err);
CE_CHECKED ce_status ce_pq_parse_column_index(ce_reader bytes, size_t page_count, ce_pq_page_summary *out,
                                              ce_error *err);

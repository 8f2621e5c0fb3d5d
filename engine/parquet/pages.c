#include "parquet/pages.h"

/* Most headers take under 100 bytes, but their statistics may quote long values. */
enum { HEADER_GUESS_BYTES = 512 };
#define MAX_HEADER_BYTES (128 * CE_MIB)
/* Small pages share a system call. */
#define MIN_LOCAL_READ_BYTES (16 * CE_KIB)

void ce_pq_pages_open(ce_pq_pages *pages, const ce_pq_chunk *chunk) {
    pages->chunk = chunk;
    pages->request_bytes = CE_PQ_MIN_REQUEST_BYTES;
    pages->stored.size = 0;
    pages->next_offset = chunk->pages.offset;
    pages->dictionary = (ce_pq_page){0};
    pages->first_row = pages->end_row = 0;
    pages->values_left = chunk->value_count;
    pages->location_count = pages->next_location = 0;
}

static uint64_t chunk_end(const ce_pq_pages *pages) { return pages->chunk->pages.offset + pages->chunk->pages.size; }

/* Reads on through the next header, so that a page costs one read. */
static ce_status read_range(ce_pq_pages *pages, uint64_t offset, size_t size, size_t min_local_bytes, ce_reader *out,
                            ce_error *err) {
    const size_t min_bytes = pages->source->file ? min_local_bytes : pages->request_bytes;
    const uint64_t end = offset + CE_MAX(size + HEADER_GUESS_BYTES, min_bytes);
    return ce_pq_source_read(pages->source, &pages->stored, offset, size, CE_MIN(end, chunk_end(pages)), out, err);
}

static ce_status read_header(ce_pq_pages *pages, ce_pq_page *page, ce_error *err) {
    const uint64_t offset = pages->next_offset;
    if (offset >= chunk_end(pages)) return ce_corrupt(err, "a column has fewer values than its row group has rows");
    const uint64_t limit = CE_MIN(chunk_end(pages) - offset, MAX_HEADER_BYTES);
    for (size_t size = 1;;) {
        ce_reader bytes;
        CE_TRY(read_range(pages, offset, size, 0, &bytes, err));
        const size_t available = bytes.bytes_left;
        if (ce_pq_parse_page_header(&bytes, page)) {
            page->body_offset = offset + (available - bytes.bytes_left);
            pages->next_offset = page->body_offset + page->stored_bytes;
            return CE_OK;
        }
        if (available >= limit) return ce_corrupt(err, "a page header is damaged");
        size = CE_MIN(2 * available, limit);
    }
}

ce_status ce_pq_pages_locate(ce_pq_pages *pages, ce_pq_buffer *index, int64_t row_count, ce_error *err) {
    const ce_pq_extent extent = pages->chunk->offset_index;
    if (extent.size == 0 || pages->location_count > 0) return CE_OK;
    ce_reader bytes;
    pages->indexed_rows = row_count;
    CE_TRY(ce_pq_source_read_index(pages->source, index, extent, &bytes, err));
    return ce_pq_parse_offset_index(bytes, row_count, pages->stored.pool, &pages->locations, &pages->location_count,
                                    err);
}

static void jump_towards(ce_pq_pages *pages, int64_t row) {
    for (; pages->next_location < pages->location_count; pages->next_location++) {
        const ce_pq_page_location location = pages->locations[pages->next_location];
        if (location.first_row > row) break;
        if (location.first_row <= pages->end_row || location.offset <= pages->next_offset) continue;
        pages->next_offset = location.offset;
        pages->end_row = location.first_row;
    }
}

ce_status ce_pq_pages_next(ce_pq_pages *pages, int64_t row, ce_error *err) {
    for (;;) {
        /* The first page may be the dictionary, which no index lists. */
        const bool is_first = pages->next_offset == pages->chunk->pages.offset;
        if (!is_first) jump_towards(pages, row);
        ce_pq_page *page = &pages->page;
        CE_TRY(read_header(pages, page, err));
        if (page->kind == CE_PQ_DICTIONARY_PAGE) {
            if (pages->dictionary.body_offset) return ce_corrupt(err, "a column has two dictionaries");
            pages->dictionary = *page;
        } else if (page->kind == CE_PQ_DATA_PAGE || page->kind == CE_PQ_DATA_PAGE_V2) {
            pages->first_row = pages->end_row;
            if (page->value_count > pages->values_left) return ce_corrupt(err, "a page has too many values");
            pages->values_left -= page->value_count;
            return CE_OK;
        }
    }
}

int64_t ce_pq_pages_indexed_end(ce_pq_pages *pages) {
    for (; pages->next_location < pages->location_count; pages->next_location++) {
        const ce_pq_page_location location = pages->locations[pages->next_location];
        if (location.offset >= pages->next_offset) return location.first_row;
    }
    return pages->indexed_rows;
}

ce_status ce_pq_pages_seek(ce_pq_pages *pages, int64_t row, ce_error *err) {
    while (row >= pages->end_row) {
        CE_TRY(ce_pq_pages_next(pages, row, err));
        pages->end_row += pages->page.value_count;
    }
    return CE_OK;
}

static ce_status read_body(ce_pq_pages *pages, const ce_pq_page *page, ce_reader *out, ce_error *err) {
    CE_TRY(read_range(pages, page->body_offset, page->stored_bytes, MIN_LOCAL_READ_BYTES, out, err));
    out->bytes_left = page->stored_bytes;
    return CE_OK;
}

static ce_status split_off(ce_reader *bytes, size_t size, ce_reader *out, ce_error *err) {
    out->bytes_left = size;
    return ce_take(bytes, size, 1, &out->at, err);
}

/* BIT_PACKED levels run from each byte's highest bit down. They become one packed run of the RLE encoding. */
static ce_status repack_levels(const ce_pq_pages *pages, ce_reader *bytes, unsigned width, uint8_t **buffer,
                               ce_reader *out, ce_error *err) {
    enum { HEADER_BYTES = 5 };
    const size_t count = pages->page.value_count, size = (count * width + 7) / 8;
    const uint8_t *packed;
    CE_TRY(ce_take(bytes, size, 1, &packed, err));
    CE_TRY(ce_pool_grow(pages->codecs->pool, buffer, 0, HEADER_BYTES + size, err));
    const size_t header = (count + 7) / 8 * 2 + 1;
    for (size_t i = 0; i < HEADER_BYTES; i++) (*buffer)[i] = (header >> 7 * i & 127) | (i + 1 < HEADER_BYTES) << 7;
    uint8_t *run = memset(*buffer + HEADER_BYTES, 0, size);
    for (size_t from = 0; from < count * width; from++) {
        const size_t to = from / width * width + (width - 1 - from % width);
        run[to / 8] |= (packed[from / 8] >> (7 - from % 8) & 1) << to % 8;
    }
    *out = (ce_reader){*buffer, HEADER_BYTES + size};
    return CE_OK;
}

/* From a page of version 1. */
static ce_status split_off_levels(const ce_pq_pages *pages, ce_reader *bytes, ce_pq_encoding encoding,
                                  unsigned max_level, uint8_t **buffer, ce_reader *out, ce_error *err) {
    if (max_level == 0) return CE_OK;
    if (encoding == CE_PQ_BIT_PACKED) return repack_levels(pages, bytes, ce_bit_width(max_level), buffer, out, err);
    if (encoding != CE_PQ_RLE) return ce_corrupt(err, "levels in encoding %u are not supported", encoding);
    const uint8_t *size;
    CE_TRY(ce_take(bytes, 1, 4, &size, err));
    return split_off(bytes, ce_load32(size), out, err);
}

ce_status ce_pq_pages_body(ce_pq_pages *pages, const ce_pq_field *field, ce_pq_body *out, ce_error *err) {
    const ce_pq_page *page = &pages->page;
    ce_reader stored, *values = &out->values;
    *out = (ce_pq_body){0};
    CE_TRY(read_body(pages, page, &stored, err));
    if (page->kind == CE_PQ_DATA_PAGE_V2) {
        const size_t level_bytes = (size_t)page->repetition_bytes + page->definition_bytes;
        if (level_bytes > page->raw_bytes) return ce_corrupt(err, "a page is smaller than its levels");
        CE_TRY(split_off(&stored, page->repetition_bytes, &out->repetitions, err));
        CE_TRY(split_off(&stored, page->definition_bytes, &out->definitions, err));
        return ce_pq_decompress(pages->codecs, page->uncompressed ? CE_PQ_UNCOMPRESSED : pages->chunk->codec, stored,
                                page->raw_bytes - level_bytes, &pages->raw, values, err);
    }
    CE_TRY(ce_pq_decompress(pages->codecs, pages->chunk->codec, stored, page->raw_bytes, &pages->raw, values, err));
    CE_TRY(split_off_levels(pages, values, page->repetition_encoding, field->max_repetition,
                            &pages->repacked_repetitions, &out->repetitions, err));
    return split_off_levels(pages, values, page->definition_encoding, field->max_definition,
                            &pages->repacked_definitions, &out->definitions, err);
}

ce_status ce_pq_pages_dictionary(ce_pq_pages *pages, ce_reader *values, ce_error *err) {
    const ce_pq_page *page = &pages->dictionary;
    if (!page->body_offset) return ce_corrupt(err, "a column lacks its dictionary");
    if (page->encoding != CE_PQ_PLAIN && page->encoding != CE_PQ_PLAIN_DICTIONARY) {
        return ce_corrupt(err, "a dictionary in encoding %u is not supported", page->encoding);
    }
    ce_reader stored;
    CE_TRY(read_body(pages, page, &stored, err));
    CE_TRY(ce_pq_decompress(pages->codecs, pages->chunk->codec, stored, page->raw_bytes, &pages->raw_dictionary, values,
                            err));
    if (values->at == pages->raw_dictionary) return CE_OK;
    /* It was not compressed, and must outlive the buffer that it lies in. */
    CE_TRY(ce_pool_grow(pages->codecs->pool, &pages->raw_dictionary, 0, values->bytes_left + 1, err));
    values->at = memcpy(pages->raw_dictionary, values->at, values->bytes_left);
    return CE_OK;
}

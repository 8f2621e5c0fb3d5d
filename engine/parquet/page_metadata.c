/* page_metadata.c: page headers and the page index. Case labels are the field ids of parquet.thrift. */
#include "parquet/format.h"

static uint32_t parse_size(ce_thrift *thrift, ce_thrift_field *field) {
    return (uint32_t)ce_thrift_count(thrift, field, INT32_MAX);
}

/* A dictionary page's header starts as that of a data page of version 1 does. */
static void parse_page_v1(ce_thrift *thrift, ce_thrift_field *outer, bool has_levels, ce_pq_page *out) {
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, field) {
        if (field.id == 1) out->value_count = parse_size(thrift, &field);
        if (field.id == 2) out->encoding = parse_size(thrift, &field);
        if (field.id == 3 && has_levels) out->definition_encoding = parse_size(thrift, &field);
        if (field.id == 4 && has_levels) out->repetition_encoding = parse_size(thrift, &field);
    }
}

static void parse_page_v2(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_page *out) {
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, field) {
        switch (field.id) {
        case 1: out->value_count = parse_size(thrift, &field); break;
        case 4: out->encoding = parse_size(thrift, &field); break;
        case 5: out->definition_bytes = parse_size(thrift, &field); break;
        case 6: out->repetition_bytes = parse_size(thrift, &field); break;
        case 7: out->uncompressed = !ce_thrift_bool(thrift, &field); break;
        }
    }
}

bool ce_pq_parse_page_header(ce_reader *bytes, ce_pq_page *out) {
    ce_thrift thrift = {.bytes = *bytes};
    unsigned required = 0;
    *out = (ce_pq_page){.definition_encoding = CE_PQ_RLE, .repetition_encoding = CE_PQ_RLE};
    CE_THRIFT_FIELDS(&thrift, field) {
        switch (field.id) {
        case 1: out->kind = parse_size(&thrift, &field); break;
        case 2: out->raw_bytes = parse_size(&thrift, &field); break;
        case 3: out->stored_bytes = parse_size(&thrift, &field); break;
        case 5: parse_page_v1(&thrift, &field, true, out); break;
        case 7: parse_page_v1(&thrift, &field, false, out); break;
        case 8: parse_page_v2(&thrift, &field, out); break;
        }
        required += field.id >= 1 && field.id <= 3;
    }
    *bytes = thrift.bytes;
    return !thrift.failed && required == 3;
}

static ce_pq_page_location parse_location(ce_thrift *thrift, ce_thrift_field item) {
    ce_pq_page_location location = {.first_row = -1};
    ce_thrift_enter(thrift, &item);
    CE_THRIFT_FIELDS(thrift, field) {
        if (field.id == 1) location.offset = ce_thrift_count(thrift, &field, INT64_MAX);
        if (field.id == 3) location.first_row = ce_thrift_int(thrift, &field);
    }
    return location;
}

ce_status ce_pq_parse_offset_index(ce_reader bytes, int64_t row_count, ce_pool *pool, ce_pq_page_location **out,
                                   size_t *count, ce_error *err) {
    ce_thrift thrift = {.bytes = bytes};
    *count = 0;
    CE_THRIFT_FIELDS(&thrift, field) {
        if (field.id != 1) continue;
        ce_thrift_field item;
        *count = ce_thrift_list(&thrift, &field, &item);
        CE_TRY(ce_pool_grow(pool, out, 0, (*count + 1) * sizeof **out, err));
        for (size_t i = 0; i < *count; i++) {
            const int64_t first_row = ((*out)[i] = parse_location(&thrift, item)).first_row;
            thrift.failed |= first_row > row_count || (i == 0 ? first_row != 0 : first_row < (*out)[i - 1].first_row);
        }
    }
    return thrift.failed ? ce_corrupt(err, "an offset index is damaged") : CE_OK;
}

ce_status ce_pq_parse_column_index(ce_reader bytes, size_t page_count, ce_pq_page_summary *out, ce_error *err) {
    ce_thrift thrift = {.bytes = bytes};
    for (size_t i = 0; i < page_count; i++) out[i] = (ce_pq_page_summary){.statistics.null_count = -1};
    CE_THRIFT_FIELDS(&thrift, field) {
        if (field.id < 1 || field.id == 4 || field.id > 5) continue;
        ce_thrift_field items;
        thrift.failed |= ce_thrift_list(&thrift, &field, &items) != page_count;
        for (size_t i = 0; i < page_count && !thrift.failed; i++) {
            ce_thrift_field item = items;
            switch (field.id) {
            case 1: out[i].all_null = ce_thrift_bool(&thrift, &item); break;
            case 2: out[i].statistics.min = ce_thrift_bytes(&thrift, &item); break;
            case 3: out[i].statistics.max = ce_thrift_bytes(&thrift, &item); break;
            case 5: out[i].statistics.null_count = ce_thrift_int(&thrift, &item); break;
            }
        }
    }
    return thrift.failed ? ce_corrupt(err, "a column index is damaged") : CE_OK;
}

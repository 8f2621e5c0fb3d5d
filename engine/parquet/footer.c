/* footer.c: FileMetaData and its row groups. Case labels are the field ids of parquet.thrift. */
#include "parquet/format.h"

/* Keeps sums of offsets and sizes from wrapping. */
#define MAX_OFFSET (INT64_C(1) << 56)
enum { MAX_SCHEMA_DEPTH = 1000 };

/* Which member a union holds. */
static int parse_choice(ce_thrift *thrift, ce_thrift_field *outer) {
    int choice = 0;
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, field) choice = field.id;
    return choice;
}

static void parse_logical_type(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_field *out) {
    enum { DECIMAL = 5, TIMESTAMP = 8, INTEGER = 10 };
    static const ce_pq_annotation annotations[] = {
        [1] = CE_PQ_TEXT,         [4] = CE_PQ_TEXT,  [DECIMAL] = CE_PQ_DECIMAL, [6] = CE_PQ_DATE,
        [7] = CE_PQ_OTHER,        [12] = CE_PQ_TEXT, [TIMESTAMP] = CE_PQ_OTHER, [13] = CE_PQ_TEXT,
        [11] = CE_PQ_ALWAYS_NULL, [14] = CE_PQ_TEXT, [INTEGER] = CE_PQ_SIGNED,  [15] = CE_PQ_OTHER,
        [2] = CE_PQ_MAP,          [3] = CE_PQ_LIST};
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, kind) {
        out->annotation = (size_t)kind.id < CE_COUNT(annotations) ? annotations[kind.id] : CE_PQ_OTHER;
        ce_thrift_enter(thrift, &kind);
        CE_THRIFT_FIELDS(thrift, field) {
            if (kind.id == DECIMAL && field.id == 1) out->scale = ce_thrift_count(thrift, &field, INT32_MAX);
            if (kind.id == DECIMAL && field.id == 2) out->precision = ce_thrift_count(thrift, &field, INT32_MAX);
            if (kind.id == INTEGER && field.id == 1) out->bit_width = ce_thrift_count(thrift, &field, 64);
            if (kind.id == INTEGER && field.id == 2 && !ce_thrift_bool(thrift, &field)) {
                out->annotation = CE_PQ_UNSIGNED;
            }
            if (kind.id == TIMESTAMP && field.id == 2) {
                const int unit = parse_choice(thrift, &field);
                out->annotation = unit == 1 ? CE_PQ_MILLIS : unit == 2 ? CE_PQ_MICROS : CE_PQ_OTHER;
            }
        }
    }
}

static void apply_converted_type(int64_t converted, ce_pq_field *out) {
    enum {
        UTF8,
        MAP,
        MAP_KEY_VALUE,
        LIST,
        ENUM,
        DECIMAL,
        DATE,
        MILLIS = 9,
        MICROS,
        UINT_8,
        INT_8 = 15,
        JSON = 19,
        BSON
    };
    switch (converted) {
    case UTF8:
    case ENUM:
    case JSON:
    case BSON: out->annotation = CE_PQ_TEXT; break;
    case MAP:
    case MAP_KEY_VALUE: out->annotation = CE_PQ_MAP; break;
    case LIST: out->annotation = CE_PQ_LIST; break;
    case DECIMAL: out->annotation = CE_PQ_DECIMAL; break;
    case DATE: out->annotation = CE_PQ_DATE; break;
    case MILLIS: out->annotation = CE_PQ_MILLIS; break;
    case MICROS: out->annotation = CE_PQ_MICROS; break;
    default: out->annotation = CE_PQ_OTHER;
    }
    if (converted >= UINT_8 && converted < JSON) {
        out->annotation = converted < INT_8 ? CE_PQ_UNSIGNED : CE_PQ_SIGNED;
        out->bit_width = 8 << (converted - UINT_8) % 4;
    }
}

static void parse_schema_element(ce_thrift *thrift, ce_thrift_field item, ce_pq_field *out) {
    int64_t converted = -1;
    *out = (ce_pq_field){.is_group = true};
    ce_thrift_enter(thrift, &item);
    CE_THRIFT_FIELDS(thrift, field) {
        switch (field.id) {
        case 1:
            out->physical = ce_thrift_count(thrift, &field, CE_PQ_FIXED_BYTES);
            out->is_group = false;
            break;
        case 2: out->fixed_bytes = (uint32_t)ce_thrift_int(thrift, &field); break;
        case 3: out->repetition = ce_thrift_count(thrift, &field, CE_PQ_REPEATED); break;
        case 4: out->name = ce_thrift_bytes(thrift, &field); break;
        case 5: out->child_count = (uint32_t)ce_thrift_int(thrift, &field); break;
        case 6: converted = ce_thrift_int(thrift, &field); break;
        case 7: out->scale = (int)ce_thrift_int(thrift, &field); break;
        case 8: out->precision = (int)ce_thrift_int(thrift, &field); break;
        case 9:
            out->id = (int32_t)ce_thrift_int(thrift, &field);
            out->has_id = true;
            break;
        case 10: parse_logical_type(thrift, &field, out); break;
        }
    }
    /* Where the two disagree, parquet-java believes the converted type. */
    if (converted >= 0) apply_converted_type(converted, out);
    if (!out->name.at) thrift->failed = true;
}

/* The list of a schema's elements. */
typedef struct {
    ce_thrift *thrift;
    ce_thrift_field item;
    size_t left;
    ce_pool *pool;
} element_list;

/* Appends a field and all that it holds. Fields move as they grow in number, so they are known by position. */
static ce_status parse_field(element_list *elements, size_t parent, unsigned depth, ce_pq_footer *footer,
                             ce_error *err) {
    if (elements->left-- == 0 || elements->thrift->failed) return ce_corrupt(err, "the schema is damaged");
    if (depth > MAX_SCHEMA_DEPTH) return ce_corrupt(err, "the schema is nested too deeply");
    const size_t position = footer->field_count++, bytes = position * sizeof *footer->fields;
    CE_TRY(ce_pool_grow(elements->pool, &footer->fields, bytes, bytes + sizeof *footer->fields, err));
    ce_pq_field *field = &footer->fields[position];
    parse_schema_element(elements->thrift, elements->item, field);
    field->is_group |= depth == 0;
    field->parent_distance = position - parent;
    field->leaf = footer->leaf_count;
    if (depth > 0) {
        field->max_definition = footer->fields[parent].max_definition + (field->repetition != CE_PQ_REQUIRED);
        field->max_repetition = footer->fields[parent].max_repetition + (field->repetition == CE_PQ_REPEATED);
    }
    if (!field->is_group) {
        field->child_count = 0;
        footer->leaf_count++;
    }
    for (size_t left = field->child_count; left > 0; left--) {
        CE_TRY(parse_field(elements, position, depth + 1, footer, err));
    }
    footer->fields[position].descendant_count = footer->field_count - position - 1;
    return CE_OK;
}

static ce_status parse_schema(ce_thrift *thrift, ce_thrift_field *outer, ce_pool *pool, ce_pq_footer *footer,
                              ce_error *err) {
    element_list elements = {.thrift = thrift, .pool = pool};
    elements.left = ce_thrift_list(thrift, outer, &elements.item);
    if (footer->fields) return ce_corrupt(err, "the schema is damaged");
    CE_TRY(parse_field(&elements, 0, 0, footer, err));
    for (ce_pq_field extra; elements.left > 0 && !thrift->failed; elements.left--) {
        parse_schema_element(thrift, elements.item, &extra);
    }
    return CE_OK;
}

static void parse_properties(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_footer *footer) {
    ce_thrift_field items;
    for (size_t left = ce_thrift_list(thrift, outer, &items); left > 0; left--) {
        ce_thrift_field item = items;
        ce_reader key = {0}, value = {0};
        ce_thrift_enter(thrift, &item);
        CE_THRIFT_FIELDS(thrift, field) {
            if (field.id == 1) key = ce_thrift_bytes(thrift, &field);
            if (field.id == 2) value = ce_thrift_bytes(thrift, &field);
        }
        if (ce_pq_is_text(key, "org.apache.spark.version")) footer->spark_version = value;
        if (ce_pq_is_text(key, "org.apache.spark.timeZone")) footer->time_zone = value;
        if (ce_pq_is_text(key, "org.apache.spark.legacyDateTime")) footer->legacy_datetime = value.at;
        if (ce_pq_is_text(key, "org.apache.spark.legacyINT96")) footer->legacy_int96 = value.at;
    }
}

static void parse_column_orders(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_footer *footer) {
    enum { TYPE_ORDER = 1 };
    ce_thrift_field items;
    const size_t count = ce_thrift_list(thrift, outer, &items);
    for (size_t leaf = 0, next = 0; leaf < count; leaf++) {
        ce_thrift_field item = items;
        const bool unknown = parse_choice(thrift, &item) != TYPE_ORDER;
        while (next < footer->field_count && footer->fields[next].leaf == leaf) {
            footer->fields[next++].unknown_order = unknown;
        }
    }
}

ce_status ce_pq_parse_footer(ce_reader bytes, ce_pool *pool, ce_pq_footer *out, ce_error *err) {
    ce_thrift thrift = {.bytes = bytes};
    *out = (ce_pq_footer){0};
    CE_THRIFT_FIELDS(&thrift, field) {
        switch (field.id) {
        case 2: CE_TRY(parse_schema(&thrift, &field, pool, out, err)); break;
        case 4: {
            ce_thrift_field list = field, item;
            out->groups = thrift;
            out->groups_left = ce_thrift_list(&out->groups, &list, &item);
            break;
        }
        case 5: parse_properties(&thrift, &field, out); break;
        case 7: parse_column_orders(&thrift, &field, out); break;
        }
    }
    const bool complete = out->fields && out->groups.bytes.at && !out->groups.failed;
    return complete && !thrift.failed ? CE_OK : ce_corrupt(err, "the footer is damaged");
}

static void parse_statistics(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_statistics *out) {
    ce_reader signed_min = {0}, signed_max = {0};
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, field) {
        switch (field.id) {
        case 1: signed_max = ce_thrift_bytes(thrift, &field); break;
        case 2: signed_min = ce_thrift_bytes(thrift, &field); break;
        case 3: out->null_count = ce_thrift_int(thrift, &field); break;
        case 5: out->max = ce_thrift_bytes(thrift, &field); break;
        case 6: out->min = ce_thrift_bytes(thrift, &field); break;
        }
    }
    if (!out->min.at || !out->max.at) *out = (ce_pq_statistics){signed_min, signed_max, true, out->null_count};
}

/* Before there were encoding statistics, this list told a chunk that fell back from one that did not. */
static bool lists_only_dictionary(ce_thrift *thrift, ce_thrift_field *outer) {
    ce_thrift_field items;
    bool dictionary = false, other = false;
    for (size_t left = ce_thrift_list(thrift, outer, &items); left > 0; left--) {
        ce_thrift_field item = items;
        const int64_t encoding = ce_thrift_int(thrift, &item);
        dictionary |= encoding == CE_PQ_PLAIN_DICTIONARY;
        other |= encoding != CE_PQ_PLAIN_DICTIONARY && encoding != CE_PQ_RLE && encoding != CE_PQ_BIT_PACKED;
    }
    return dictionary && !other;
}

static bool counts_only_dictionary(ce_thrift *thrift, ce_thrift_field *outer) {
    ce_thrift_field items;
    bool dictionary = false, other = false;
    for (size_t left = ce_thrift_list(thrift, outer, &items); left > 0; left--) {
        ce_thrift_field item = items;
        int64_t kind = 0, encoding = 0;
        ce_thrift_enter(thrift, &item);
        CE_THRIFT_FIELDS(thrift, field) {
            if (field.id == 1) kind = ce_thrift_int(thrift, &field);
            if (field.id == 2) encoding = ce_thrift_int(thrift, &field);
        }
        if (kind != CE_PQ_DICTIONARY_PAGE) *(ce_pq_uses_dictionary(encoding) ? &dictionary : &other) = true;
    }
    return dictionary && !other;
}

static void parse_chunk_metadata(ce_thrift *thrift, ce_thrift_field *outer, ce_pq_chunk *out) {
    int64_t dictionary_offset = 0;
    ce_thrift_enter(thrift, outer);
    CE_THRIFT_FIELDS(thrift, field) {
        switch (field.id) {
        case 2: out->all_dictionary = lists_only_dictionary(thrift, &field); break;
        case 4: out->codec = ce_thrift_count(thrift, &field, INT32_MAX); break;
        case 5: out->value_count = ce_thrift_int(thrift, &field); break;
        case 7: out->pages.size = ce_thrift_count(thrift, &field, MAX_OFFSET); break;
        case 9: out->pages.offset = ce_thrift_count(thrift, &field, MAX_OFFSET); break;
        case 11: dictionary_offset = ce_thrift_int(thrift, &field); break;
        case 12: parse_statistics(thrift, &field, &out->statistics); break;
        case 13: out->all_dictionary = counts_only_dictionary(thrift, &field); break;
        }
    }
    /* Some writers say 0 for "no dictionary". */
    if (dictionary_offset > 0) out->pages.offset = CE_MIN(out->pages.offset, (uint64_t)dictionary_offset);
    out->readable = true;
}

static void parse_chunk(ce_thrift *thrift, ce_thrift_field item, ce_pq_chunk *out) {
    *out = (ce_pq_chunk){.statistics.null_count = -1};
    ce_thrift_enter(thrift, &item);
    CE_THRIFT_FIELDS(thrift, field) {
        switch (field.id) {
        case 3: parse_chunk_metadata(thrift, &field, out); break;
        case 4: out->offset_index.offset = ce_thrift_int(thrift, &field); break;
        case 5: out->offset_index.size = ce_thrift_int(thrift, &field); break;
        case 6: out->column_index.offset = ce_thrift_int(thrift, &field); break;
        case 7: out->column_index.size = ce_thrift_int(thrift, &field); break;
        case 8: out->readable = false; break;
        }
    }
}

ce_status ce_pq_parse_row_group(ce_pq_footer *footer, ce_pq_row_group *group, ce_error *err) {
    ce_thrift *thrift = &footer->groups;
    ce_thrift_field item;
    size_t chunk_count = 0;
    footer->groups_left--;
    group->row_count = -1;
    CE_THRIFT_FIELDS(thrift, field) {
        if (field.id == 3) group->row_count = ce_thrift_count(thrift, &field, MAX_OFFSET);
        if (field.id != 1) continue;
        chunk_count = ce_thrift_list(thrift, &field, &item);
        if (chunk_count != footer->leaf_count) return ce_corrupt(err, "a row group does not match the schema");
        for (size_t i = 0; i < chunk_count; i++) parse_chunk(thrift, item, &group->chunks[i]);
    }
    if (thrift->failed || group->row_count < 0 || chunk_count != footer->leaf_count) {
        return ce_corrupt(err, "a row group's metadata is damaged");
    }
    /* A scan of no columns has only this count to go by, so it is checked against a second one. */
    if (group->row_count > (chunk_count ? group->chunks[0].value_count : 0)) {
        return ce_corrupt(err, "a row group has more rows than values");
    }
    group->first_row = footer->rows_before;
    footer->rows_before += group->row_count;
    if (footer->rows_before > MAX_OFFSET) return ce_corrupt(err, "the file has too many rows");
    uint64_t size = 0;
    for (size_t i = 0; i < chunk_count; i++) size += group->chunks[i].pages.size;
    group->midpoint = chunk_count ? group->chunks[0].pages.offset + size / 2 : 0;
    return CE_OK;
}

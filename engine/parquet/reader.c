#include "parquet/reader.h"

enum { MAGIC_BYTES = 4, TRAILER_BYTES = 4 + MAGIC_BYTES };
/* For what the columns of a row group read ahead through the host. */
#define MIN_BUDGET_BYTES (2 * CE_MIB)
#define MAX_BUDGET_BYTES (32 * CE_MIB)

ce_status ce_pq_reader_init(ce_pq_reader *reader, ce_pool *pool, const ce_host *host, ce_pq_options options,
                            int64_t *bytes_read, ce_error *err) {
    *reader = (ce_pq_reader){.options = options,
                             .host = host,
                             .bytes_read = bytes_read,
                             .pool = pool,
                             .codecs.pool = pool,
                             .index.pool = pool};
    CE_ALLOC(reader->columns, pool, options.column_count, err);
    for (size_t c = 0; c < options.column_count; c++) {
        ce_pq_column_init(&reader->columns[c], pool, &reader->source, &reader->codecs);
    }
    return CE_OK;
}

static ce_status read_footer(ce_pq_reader *reader, ce_error *err) {
    ce_pq_source *source = &reader->source;
    const uint64_t size = source->size_bytes;
    if (size < MAGIC_BYTES + TRAILER_BYTES) return ce_corrupt(err, "not a Parquet file: it is too short");
    CE_TRY(ce_pq_source_prefetch(source, size - CE_MIN(size, CE_PQ_MIN_REQUEST_BYTES), size, err));
    ce_pq_buffer buffer = {.pool = reader->file_pool};
    ce_reader bytes;
    CE_TRY(ce_pq_source_read(source, &buffer, size - TRAILER_BYTES, TRAILER_BYTES, 0, &bytes, err));
    if (memcmp(bytes.at + 4, "PARE", MAGIC_BYTES) == 0) return ce_corrupt(err, "the footer is encrypted");
    if (memcmp(bytes.at + 4, "PAR1", MAGIC_BYTES) != 0) {
        return ce_corrupt(err, "not a Parquet file: it does not end with the magic number");
    }
    const uint32_t footer_bytes = ce_load32(bytes.at);
    if (footer_bytes > size - TRAILER_BYTES - MAGIC_BYTES) return ce_corrupt(err, "the footer's size is damaged");
    CE_TRY(ce_pq_source_read(source, &buffer, size - TRAILER_BYTES - footer_bytes, footer_bytes, 0, &bytes, err));
    return ce_pq_parse_footer((ce_reader){bytes.at, footer_bytes}, reader->file_pool, &reader->footer, err);
}

static ce_status lower(const ce_host *host, ce_reader name, ce_arena *arena, ce_reader *out, ce_error *err) {
    uint8_t *text, all_bits = 0;
    CE_SCRATCH(text, arena, 3 * name.bytes_left, err);
    for (size_t i = 0; i < name.bytes_left; i++) {
        const uint8_t byte = name.at[i];
        text[i] = byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
        all_bits |= byte;
    }
    *out = (ce_reader){text, name.bytes_left};
    if (all_bits < 128 || !host->lower_case) return CE_OK;
    const ce_status status =
        host->lower_case(host->context, name.at, name.bytes_left, text, 3 * name.bytes_left, &out->bytes_left);
    return status == CE_OK ? CE_OK : ce_host_failed(err);
}

static ce_status ambiguous(const ce_pq_wanted *wanted, const ce_pq_field *a, const ce_pq_field *b, ce_error *err) {
    ce_error_set(err, CE_ERROR_AMBIGUOUS_COLUMN, "column", wanted->name, NULL);
    ce_error_add(err, "first", a->name.at, a->name.bytes_left);
    ce_error_add(err, "second", b->name.at, b->name.bytes_left);
    return CE_FAILED;
}

static ce_status find_field(const ce_pq_footer *footer, const ce_reader *lower_names, const ce_pq_wanted *wanted,
                            const ce_pq_field **out, ce_error *err) {
    const char *key = wanted->lower_name ? wanted->lower_name : wanted->name;
    const size_t key_bytes = strlen(key);
    *out = NULL;
    for (size_t i = 0; i < footer->field_count; i++) {
        const ce_reader name = wanted->lower_name ? lower_names[i] : footer->fields[i].name;
        if (name.bytes_left != key_bytes || memcmp(name.at, key, key_bytes) != 0) continue;
        if (*out && wanted->lower_name) return ambiguous(wanted, *out, &footer->fields[i], err);
        *out = &footer->fields[i];
    }
    return CE_OK;
}

static ce_status bind(const ce_pq_reader *reader, const ce_pq_wanted *wanted, const ce_pq_field *field,
                      ce_pq_conversion *out, ce_error *err) {
    const ce_type *type = wanted->fallback.type;
    *out = (ce_pq_conversion){.type = type};
    if (!field || (type->kind == CE_NULL && field->annotation == CE_PQ_ALWAYS_NULL)) return CE_OK;
    if (field->is_group || field->repetition == CE_PQ_REPEATED) {
        return ce_corrupt(err, "column %s is nested in the file, but not in the table", wanted->name);
    }
    const uint32_t fixed_bytes = field->physical == CE_PQ_FIXED_BYTES ? field->fixed_bytes : 1;
    if (fixed_bytes == 0 || fixed_bytes > INT32_MAX) return ce_corrupt(err, "column %s has no length", wanted->name);
    const bool int96 = field->physical == CE_PQ_INT96;
    const ce_rebase_mode mode = int96 ? reader->options.int96_rebase : reader->options.datetime_rebase;
    *out = ce_pq_conversion_for(field, type, ce_rebase_for(&reader->footer, int96, mode, reader->host));
    return CE_OK;
}

static ce_status bind_columns(ce_pq_reader *reader, ce_error *err) {
    const ce_pq_footer *footer = &reader->footer;
    ce_arena arena = {.pool = reader->file_pool};
    ce_reader *lower_names;
    CE_SCRATCH(lower_names, &arena, footer->field_count, err);
    for (size_t i = 0; i < footer->field_count; i++) {
        CE_TRY(lower(reader->host, footer->fields[i].name, &arena, &lower_names[i], err));
    }
    for (size_t c = 0; c < reader->options.column_count; c++) {
        const ce_pq_wanted *wanted = &reader->options.columns[c];
        const ce_pq_field *field;
        CE_TRY(find_field(footer, lower_names, wanted, &field, err));
        CE_TRY(bind(reader, wanted, field, &reader->columns[c].conversion, err));
    }
    ce_arena_free(&arena);
    return CE_OK;
}

ce_status ce_pq_reader_open(ce_pq_reader *reader, const ce_pq_split *split, ce_error *err) {
    reader->source.split = split; /* For errors to name. */
    ce_pool_destroy(reader->file_pool);
    reader->file_pool = ce_pool_child(reader->pool, err);
    if (!reader->file_pool) return CE_FAILED;
    reader->index.size = 0;
    CE_TRY(ce_pq_source_open(&reader->source, reader->file_pool, reader->host, split, reader->bytes_read, err));
    CE_TRY(read_footer(reader, err));
    CE_ALLOC(reader->group.chunks, reader->file_pool, reader->footer.leaf_count, err);
    return bind_columns(reader, err);
}

ce_status ce_pq_reader_next_group(ce_pq_reader *reader, bool *found, ce_error *err) {
    const ce_pq_split *split = reader->source.split;
    ce_pq_row_group *group = &reader->group;
    for (*found = false; !*found && reader->footer.groups_left > 0;) {
        CE_TRY(ce_pq_parse_row_group(&reader->footer, group, err));
        if (group->row_count == 0) continue;
        /* No split would claim it, and its rows would vanish. */
        if (group->midpoint >= reader->source.size_bytes) return ce_corrupt(err, "a row group lies outside the file");
        *found = group->midpoint >= split->start && group->midpoint - split->start < split->length;
    }
    for (size_t c = 0; *found && c < reader->options.column_count; c++) {
        const ce_pq_field *field = reader->columns[c].conversion.field;
        if (field) ce_pq_column_open(&reader->columns[c], &group->chunks[field->leaf]);
    }
    return CE_OK;
}

ce_status ce_pq_reader_check_group(const ce_pq_reader *reader, ce_error *err) {
    for (size_t c = 0; c < reader->options.column_count; c++) {
        const ce_pq_column *column = &reader->columns[c];
        if (!column->conversion.field) continue;
        CE_TRY(ce_pq_conversion_check(&column->conversion, err));
        if (!column->pages.chunk->readable) {
            return ce_corrupt(err, "column %s is encrypted or has no metadata", reader->options.columns[c].name);
        }
    }
    return CE_OK;
}

ce_status ce_pq_reader_prefetch(ce_pq_reader *reader, const bool *needed, ce_error *err) {
    if (reader->source.file) return CE_OK;
    uint64_t start = UINT64_MAX, end = 0, total = 0;
    for (size_t c = 0; c < reader->options.column_count; c++) {
        if (!needed[c] || !reader->columns[c].conversion.field) continue;
        const ce_pq_extent extent = reader->columns[c].pages.chunk->pages;
        start = CE_MIN(start, extent.offset);
        end = CE_MAX(end, extent.offset + extent.size);
        total += extent.size;
    }
    if (total == 0) return CE_OK;
    /* What the reader already holds is mostly the last row group's budget, which it reuses. */
    const size_t held = ce_pool_bytes(reader->pool);
    size_t budget = CE_MIN(MAX_BUDGET_BYTES, total + total / 2 + CE_PQ_MIN_REQUEST_BYTES);
    while (budget > CE_MAX(MIN_BUDGET_BYTES, held) && !ce_pool_affords(reader->pool, 4 * budget)) budget /= 2;
    if (end - start <= budget) return ce_pq_source_prefetch(&reader->source, start, end, err);
    /* Shares in proportion to size make all columns run out at about the same row. */
    for (size_t c = 0; c < reader->options.column_count; c++) {
        ce_pq_pages *pages = &reader->columns[c].pages;
        if (!needed[c] || !reader->columns[c].conversion.field) continue;
        const size_t share = (size_t)((ce_uint128)pages->chunk->pages.size * budget / total);
        pages->request_bytes = CE_MAX(share, CE_PQ_MIN_REQUEST_BYTES);
    }
    return CE_OK;
}

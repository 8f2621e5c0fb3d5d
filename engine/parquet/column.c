#include "parquet/column.h"

void ce_pq_column_init(ce_pq_column *column, ce_pool *pool, ce_pq_source *source, ce_pq_codecs *codecs) {
    *column = (ce_pq_column){.pages = {.source = source, .codecs = codecs, .stored.pool = pool},
                             .values.pool = pool,
                             .dictionary_arena.pool = pool};
}

void ce_pq_column_open(ce_pq_column *column, const ce_pq_chunk *chunk) {
    ce_pq_pages_open(&column->pages, chunk);
    column->physical_entries = NULL;
}

ce_status ce_pq_column_load_dictionary(ce_pq_column *column, ce_error *err) {
    if (column->physical_entries) return CE_OK;
    ce_arena *arena = &column->dictionary_arena;
    const uint32_t count = column->pages.dictionary.value_count;
    const ce_pq_field *field = column->conversion.field;
    if (field->physical == CE_PQ_BOOLEAN) return ce_corrupt(err, "a column of booleans has a dictionary");
    ce_reader bytes;
    ce_arena_reset(arena);
    CE_TRY(ce_pq_pages_dictionary(&column->pages, &bytes, err));
    CE_TRY(ce_pq_values_open(&column->values, field, CE_PQ_PLAIN, bytes, err));
    CE_TRY(ce_pq_values_read(&column->values, ce_pq_all(count), arena, &column->physical_entries, err));

    ce_vector *dictionary = &column->dictionary;
    /* An entry that is too old or too large may fail only the rows that use it. */
    CE_TRY(ce_pq_try_convert(&column->conversion, column->physical_entries, count, arena, dictionary, err));
    dictionary->encoding = CE_DICTIONARY;
    dictionary->entry_count = count;
    dictionary->dictionary_id = ce_new_dictionary_id();
    return CE_OK;
}

ce_status ce_pq_column_load(ce_pq_column *column, ce_error *err) {
    if (column->page_loaded) return CE_OK;
    const ce_pq_encoding encoding = column->pages.page.encoding;
    if (ce_pq_uses_dictionary(encoding)) CE_TRY(ce_pq_column_load_dictionary(column, err));
    const ce_pq_field *field = column->conversion.field;
    const bool packs_levels = field->max_definition > 0 && column->pages.page.definition_encoding == CE_PQ_BIT_PACKED;
    if ((packs_levels || encoding == CE_PQ_BYTE_STREAM_SPLIT) && !column->conversion.row_by_row) {
        return ce_corrupt(err, "Spark's vectorised reader does not support %s",
                          packs_levels ? "BIT_PACKED levels" : "BYTE_STREAM_SPLIT values");
    }
    ce_pq_body body;
    CE_TRY(ce_pq_pages_body(&column->pages, field, &body, err));
    ce_rle_open(&column->repetitions, body.repetitions, ce_bit_width(field->max_repetition));
    ce_rle_open(&column->definitions, body.definitions, ce_bit_width(field->max_definition));
    CE_TRY(ce_pq_values_open(&column->values, field, encoding, body.values, err));
    column->entries_left = column->pages.page.value_count;
    column->next_row = column->pages.first_row;
    column->page_loaded = true;
    return CE_OK;
}

ce_status ce_pq_column_estimate(ce_pq_column *column, ce_error *err) {
    const ce_pq_field *field = column->conversion.field;
    const ce_pq_pages *pages = &column->pages;
    column->row_bytes = ce_type_width(column->conversion.type);
    if (field->physical == CE_PQ_FIXED_BYTES) column->row_bytes += field->fixed_bytes;
    if (field->physical != CE_PQ_BYTE_ARRAY) return CE_OK;
    const ce_pq_page *page = ce_pq_uses_dictionary(pages->page.encoding) ? &pages->dictionary : &pages->page;
    uint64_t shared_bytes = 0;
    if (page->encoding == CE_PQ_DELTA_BYTE_ARRAY) { /* Such a page may be far smaller than its values. */
        CE_TRY(ce_pq_column_load(column, err));
        CE_TRY(ce_pq_values_shared_bytes(&column->values, page->value_count, &shared_bytes, err));
    }
    column->row_bytes += (page->raw_bytes + shared_bytes) / CE_MAX(page->value_count, 1U);
    return CE_OK;
}

ce_status ce_pq_column_seek(ce_pq_column *column, int64_t row, ce_error *err) {
    if (row < column->pages.end_row) return CE_OK;
    column->page_loaded = false;
    CE_TRY(ce_pq_pages_seek(&column->pages, row, err));
    return ce_pq_column_estimate(column, err);
}

/* Which of the next rows have values, and how many do. `present` is unset if all do. */
static ce_status read_levels(ce_pq_column *column, size_t rows, uint64_t *present, size_t *count, ce_error *err) {
    column->next_row += (int64_t)rows;
    *count = rows;
    if (column->conversion.field->max_definition == 0) return CE_OK;
    return ce_rle_read_bits(&column->definitions, rows, present, count, err);
}

ce_status ce_pq_column_skip_values(ce_pq_column *column, size_t count, ce_arena *arena, ce_error *err) {
    const void *unused;
    return ce_pq_values_read(&column->values, ce_pq_none(count), arena, &unused, err);
}

static ce_status skip_to(ce_pq_column *column, int64_t row, ce_arena *arena, ce_error *err) {
    while (column->next_row < row) {
        uint64_t present[CE_BATCH_ROWS / 64];
        size_t count;
        CE_TRY(read_levels(column, CE_MIN(row - column->next_row, CE_BATCH_ROWS), present, &count, err));
        CE_TRY(ce_pq_column_skip_values(column, count, arena, err));
    }
    return CE_OK;
}

/* A null row takes the value of a picked row nearby. That fills every slot with something safe to read, and spares the
 * decoders from knowing of nulls. The next two functions find each picked row's value, counting values alone. */
static void locate_all(const uint64_t *present, size_t rows, uint16_t *positions) {
    size_t seen = 0, i = 0;
    for (; i < rows && !ce_bit(present, i); i++) positions[i] = 0;
    for (; i < rows; i++) {
        seen += ce_bit(present, i);
        positions[i] = (uint16_t)(seen - 1);
    }
}

/* Returns whether any picked row has a value. */
static bool locate_picked(const uint64_t *present, ce_pq_picks rows, uint16_t *positions, uint64_t *validity) {
    uint16_t before[CE_BATCH_ROWS / 64];
    for (size_t word = 0, seen = 0; word < ce_words(rows.span); seen += __builtin_popcountll(present[word++])) {
        before[word] = (uint16_t)seen;
    }
    uint8_t flags[CE_BATCH_ROWS];
    uint16_t last = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = rows.positions[i];
        const uint64_t up_to_row = present[row / 64] << (63 - row % 64);
        flags[i] = up_to_row >> 63;
        const uint16_t own = (uint16_t)(before[row / 64] + __builtin_popcountll(up_to_row) - 1);
        positions[i] = last = CE_MAX(last, (uint16_t)(own * flags[i]));
    }
    const uint8_t *first = memchr(flags, 1, rows.count);
    if (!first) return false;
    for (ptrdiff_t i = 0; i < first - flags; i++) positions[i] = positions[first - flags];
    memset(flags + rows.count, 0, ce_round_up(rows.count, 64) - rows.count);
    ce_bits_from_flags(flags, rows.count, validity);
    return true;
}

static ce_status look_up(ce_pq_column *column, const uint32_t *codes, size_t count, ce_arena *arena, ce_vector *out,
                         ce_error *err) {
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) greatest = CE_MAX(greatest, codes[i]);
    if (greatest >= column->dictionary.entry_count) return ce_corrupt(err, "a code lies outside its dictionary");
    *out = column->dictionary;
    out->codes = codes;
    if (out->values) return CE_OK;
    const size_t size = ce_pq_value_bytes(column->conversion.field);
    const uint8_t *entries = column->physical_entries;
    uint8_t *physical;
    CE_SCRATCH(physical, arena, count * size, err);
    for (size_t i = 0; i < count; i++) memcpy(physical + i * size, entries + codes[i] * size, size);
    return ce_pq_convert(&column->conversion, physical, count, arena, out, err);
}

static ce_status read_values(ce_pq_column *column, ce_pq_picks picks, ce_arena *arena, ce_vector *out, ce_error *err) {
    const void *physical;
    CE_TRY(ce_pq_values_read(&column->values, picks, arena, &physical, err));
    if (ce_pq_uses_dictionary(column->values.encoding)) return look_up(column, physical, picks.count, arena, out, err);
    return ce_pq_convert(&column->conversion, physical, picks.count, arena, out, err);
}

ce_status ce_pq_column_read_values(ce_pq_column *column, ce_pq_picks entries, const uint64_t *present,
                                   size_t value_count, ce_arena *arena, ce_vector *out, ce_error *err) {
    if (value_count == entries.span) return read_values(column, entries, arena, out, err);
    uint16_t positions[CE_BATCH_ROWS];
    uint64_t *validity;
    CE_SCRATCH(validity, arena, ce_words(entries.count), err);
    if (value_count == 0 || (entries.positions && !locate_picked(present, entries, positions, validity))) {
        *out = ce_nulls(column->conversion.type);
        return ce_pq_column_skip_values(column, value_count, arena, err);
    }
    if (!entries.positions) {
        locate_all(present, entries.span, positions);
        memcpy(validity, present, ce_words(entries.span) * sizeof *validity);
    }
    CE_TRY(read_values(column, (ce_pq_picks){value_count, positions, entries.count}, arena, out, err));
    for (size_t i = 0; out->validity && i < ce_words(entries.count); i++) validity[i] &= out->validity[i];
    out->validity = validity;
    return CE_OK;
}

ce_status ce_pq_column_read(ce_pq_column *column, int64_t first_row, ce_pq_picks rows, ce_arena *arena, ce_vector *out,
                            ce_error *err) {
    CE_TRY(ce_pq_column_load(column, err));
    CE_TRY(skip_to(column, first_row, arena, err));
    uint64_t present[CE_BATCH_ROWS / 64];
    size_t value_count;
    CE_TRY(read_levels(column, rows.span, present, &value_count, err));
    return ce_pq_column_read_values(column, rows, present, value_count, arena, out, err);
}

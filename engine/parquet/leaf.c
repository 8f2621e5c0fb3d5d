#include "parquet/leaf.h"

#include "vector/nested.h"

/* As many entries as the decoders take at once. */
typedef struct {
    size_t count, value_count;
    bool is_last; /* The row that it was to stop at comes next. */
    uint8_t repetitions[CE_BATCH_ROWS], definitions[CE_BATCH_ROWS];
} level_piece;

static ce_status read_levels(ce_rle *rle, size_t count, unsigned max_level, uint8_t *restrict out, ce_error *err) {
    uint32_t levels[CE_BATCH_ROWS + CE_SLACK_BYTES / sizeof(uint32_t)], greatest = 0;
    CE_TRY(ce_rle_read(rle, ce_pq_all(count), levels, err));
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint8_t)levels[i];
        greatest = CE_MAX(greatest, levels[i]);
    }
    return greatest <= max_level ? CE_OK : ce_corrupt(err, "a level is deeper than its column");
}

static size_t count_at_least(const uint8_t *levels, size_t count, uint8_t least) {
    uint16_t found = 0;
    for (size_t i = 0; i < count; i++) found += levels[i] >= least;
    return found;
}

static size_t count_row_starts(const uint8_t *repetitions, size_t count) {
    return count - count_at_least(repetitions, count, 1);
}

static bool is_located(const ce_pq_leaf *leaf) { return leaf->column.pages.location_count > 0; }

/* Sets the page's end_row, or checks the one that the index gave. */
static ce_status count_rows(ce_pq_leaf *leaf, ce_error *err) {
    ce_pq_column *column = &leaf->column;
    CE_TRY(ce_pq_column_load(column, err));
    ce_rle ahead = column->repetitions;
    int64_t end_row = column->pages.first_row;
    const bool starts_with_row = is_located(leaf) || end_row == 0;
    for (size_t done = 0, step; done < column->entries_left; done += step) {
        uint8_t levels[CE_BATCH_ROWS];
        step = CE_MIN(column->entries_left - done, CE_BATCH_ROWS);
        CE_TRY(read_levels(&ahead, step, column->conversion.field->max_repetition, levels, err));
        if (done == 0 && starts_with_row && levels[0] != 0) return ce_corrupt(err, "a page starts within a row");
        end_row += (int64_t)count_row_starts(levels, step);
    }
    if (is_located(leaf) && end_row != column->pages.end_row) {
        return ce_corrupt(err, "a page's levels disagree with the offset index");
    }
    column->pages.end_row = end_row;
    leaf->rows_counted = true;
    return CE_OK;
}

static ce_status turn_page(ce_pq_leaf *leaf, int64_t row, ce_error *err) {
    ce_pq_column *column = &leaf->column;
    ce_pq_pages *pages = &column->pages;
    column->page_loaded = leaf->rows_counted = false;
    CE_TRY(ce_pq_pages_next(pages, row, err));
    if (is_located(leaf)) {
        pages->end_row = ce_pq_pages_indexed_end(pages);
    } else {
        CE_TRY(count_rows(leaf, err));
    }
    CE_TRY(ce_pq_column_estimate(column, err));
    const size_t entry_bytes = CE_MIN(column->row_bytes, CE_BATCH_BYTES) + sizeof(ce_pq_depth);
    const size_t rows = CE_MAX(pages->end_row - pages->first_row, 1);
    column->row_bytes = sizeof(ce_span) + entry_bytes * pages->page.value_count / rows;
    return CE_OK;
}

ce_status ce_pq_leaf_seek(ce_pq_leaf *leaf, int64_t row, ce_error *err) {
    if (!ce_pq_is_repeated(leaf)) return ce_pq_column_seek(&leaf->column, row, err);
    while (row >= leaf->column.pages.end_row) CE_TRY(turn_page(leaf, row, err));
    return CE_OK;
}

/* Shortens the piece to the entries of at most *rows rows, and of any that is under way. Sets how many start in it. */
static ce_status read_repetitions(ce_pq_column *column, size_t *rows, level_piece *piece, ce_error *err) {
    ce_rle ahead = column->repetitions;
    CE_TRY(read_levels(&ahead, piece->count, column->conversion.field->max_repetition, piece->repetitions, err));
    const size_t starts = count_row_starts(piece->repetitions, piece->count);
    piece->is_last = starts > *rows;
    if (!piece->is_last) {
        *rows = starts;
        column->repetitions = ahead;
        return CE_OK;
    }
    size_t end = 0;
    for (size_t seen = 0; seen <= *rows; end++) seen += piece->repetitions[end] == 0;
    piece->count = end - 1;
    uint32_t unused;
    return ce_rle_read(&column->repetitions, ce_pq_none(piece->count), &unused, err);
}

/* The levels of the page's next entries, which lie before `end_row`. */
static ce_status read_piece(ce_pq_leaf *leaf, int64_t end_row, level_piece *piece, ce_error *err) {
    ce_pq_column *column = &leaf->column;
    const uint8_t max_definition = (uint8_t)column->conversion.field->max_definition;
    size_t rows = (size_t)(end_row - column->next_row);
    piece->count = CE_MIN(column->entries_left, CE_BATCH_ROWS);
    if (ce_pq_is_repeated(leaf)) {
        CE_TRY(read_repetitions(column, &rows, piece, err));
    } else {
        piece->is_last = rows <= piece->count;
        piece->count = rows = CE_MIN(rows, piece->count);
        memset(piece->repetitions, 0, piece->count);
    }
    CE_TRY(read_levels(&column->definitions, piece->count, max_definition, piece->definitions, err));
    piece->value_count = count_at_least(piece->definitions, piece->count, max_definition);
    column->next_row += (int64_t)rows;
    column->entries_left -= piece->count;
    return CE_OK;
}

static bool has_values(const ce_pq_leaf *leaf) { return leaf->column.conversion.type->kind != CE_NULL; }

static ce_status skip_to(ce_pq_leaf *leaf, int64_t row, ce_arena *arena, ce_error *err) {
    ce_pq_column *column = &leaf->column;
    const bool may_be_within_row = ce_pq_is_repeated(leaf) && column->entries_left == column->pages.page.value_count;
    level_piece piece;
    for (piece.is_last = column->next_row == row && !may_be_within_row; !piece.is_last && column->entries_left > 0;) {
        CE_TRY(read_piece(leaf, row, &piece, err));
        if (has_values(leaf)) CE_TRY(ce_pq_column_skip_values(column, piece.value_count, arena, err));
    }
    return CE_OK;
}

/* The entries of picked rows. picked[0] is the flag of the row before the first that starts in the piece. */
static ce_pq_picks pick_entries(const level_piece *piece, const uint8_t *picked, uint16_t *positions) {
    size_t count = 0;
    for (size_t i = 0; i < piece->count; i++) {
        picked += piece->repetitions[i] == 0;
        positions[count] = (uint16_t)i;
        count += *picked;
    }
    return (ce_pq_picks){piece->count, positions, count};
}

static ce_status append_levels(ce_pool *pool, uint8_t **kept, size_t kept_count, const uint8_t *levels,
                               ce_pq_picks entries, ce_error *err) {
    CE_TRY(ce_pool_grow(pool, kept, kept_count, kept_count + entries.count + 1, err));
    if (entries.positions) {
        ce_pq_pick_into(levels, sizeof *levels, entries, *kept + kept_count);
    } else {
        memcpy(*kept + kept_count, levels, entries.count);
    }
    return CE_OK;
}

/* Those of the entries that are elements. If these are just the values, they are counted as such. */
static ce_pq_picks pick_elements(const ce_pq_leaf *leaf, const level_piece *piece, ce_pq_picks entries,
                                 uint16_t *positions) {
    const uint8_t least = leaf->element_definition;
    const size_t element_count = count_at_least(piece->definitions, piece->count, least);
    if (element_count == piece->count) return entries;
    if (element_count == piece->value_count && !entries.positions) return ce_pq_all(element_count);
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        const size_t entry = ce_pq_position(entries, i);
        positions[count] = (uint16_t)entry;
        count += piece->definitions[entry] >= least;
    }
    return (ce_pq_picks){piece->count, positions, count};
}

static ce_status read_elements(ce_pq_leaf *leaf, const level_piece *piece, ce_pq_picks elements, ce_arena *arena,
                               ce_error *err) {
    ce_pq_column *column = &leaf->column;
    if (elements.count == 0) return ce_pq_column_skip_values(column, piece->value_count, arena, err);
    const uint8_t max_definition = (uint8_t)column->conversion.field->max_definition;
    uint8_t flags[CE_BATCH_ROWS];
    uint64_t present[CE_BATCH_ROWS / 64];
    if (piece->value_count < elements.span) {
        for (size_t i = 0; i < piece->count; i++) flags[i] = piece->definitions[i] == max_definition;
        memset(flags + piece->count, 0, ce_round_up(piece->count, 64) - piece->count);
        ce_bits_from_flags(flags, piece->count, present);
    }
    const size_t part = leaf->part_count++;
    ce_pool *pool = column->values.pool;
    CE_TRY(ce_pool_grow(pool, &leaf->parts, part * sizeof *leaf->parts, (part + 1) * sizeof *leaf->parts, err));
    CE_TRY(ce_pool_grow(pool, &leaf->part_rows, part * sizeof(size_t), (part + 1) * sizeof(size_t), err));
    leaf->part_rows[part] = elements.count;
    return ce_pq_column_read_values(column, elements, present, piece->value_count, arena, &leaf->parts[part], err);
}

static ce_status keep_entries(ce_pq_leaf *leaf, const level_piece *piece, ce_pq_picks entries, ce_arena *arena,
                              ce_error *err) {
    ce_pool *pool = leaf->column.values.pool;
    CE_TRY(ce_check_batch_bytes(leaf->entry_count + entries.count, err));
    CE_TRY(append_levels(pool, &leaf->repetitions, leaf->entry_count, piece->repetitions, entries, err));
    CE_TRY(append_levels(pool, &leaf->definitions, leaf->entry_count, piece->definitions, entries, err));
    leaf->entry_count += entries.count;
    uint16_t positions[CE_BATCH_ROWS];
    const ce_pq_picks elements = pick_elements(leaf, piece, entries, positions);
    leaf->element_count += elements.count;
    return has_values(leaf) ? read_elements(leaf, piece, elements, arena, err) : CE_OK;
}

/* Copies the parts from `first` on out of the page, which is about to be overwritten. */
static ce_status detach_parts(ce_pq_leaf *leaf, size_t first, ce_arena *arena, ce_error *err) {
    for (size_t i = first; i < leaf->part_count; i++) {
        ce_vector *part = &leaf->parts[i];
        const size_t rows = leaf->part_rows[i];
        if (part->encoding != CE_FLAT) continue;
        uint8_t *copy;
        CE_SCRATCH(copy, arena, rows * part->width, err);
        part->values = memcpy(copy, part->values, rows * part->width);
        if (ce_is_bytes(part->type)) CE_TRY(ce_strings_own((ce_string *)copy, part->validity, rows, arena, err));
    }
    return CE_OK;
}

/* The dictionary of strings that every part uses, unless it is all null. NULL if there is none. */
static const ce_vector *shared_dictionary(const ce_pq_leaf *leaf) {
    const ce_vector *dictionary = NULL;
    for (const ce_vector *part = leaf->parts; part < leaf->parts + leaf->part_count; part++) {
        if (part->encoding == CE_FLAT || !ce_is_bytes(part->type)) return NULL;
        if (part->encoding == CE_DICTIONARY) dictionary = &leaf->column.dictionary;
    }
    return dictionary;
}

/* As in flat columns, only strings keep their dictionary. */
static ce_status join_parts(ce_pq_leaf *leaf, ce_arena *arena, ce_error *err) {
    ce_vector *out = &leaf->elements;
    *out = leaf->part_count > 0 ? leaf->parts[0] : ce_nulls(leaf->column.conversion.type);
    if (leaf->part_count <= 1) {
        if (out->encoding != CE_DICTIONARY || ce_is_bytes(out->type)) return CE_OK;
        return ce_vector_flatten(out, leaf->element_count, arena, out, err);
    }
    const ce_vector *dictionary = shared_dictionary(leaf);
    const ce_type *code_type = ce_type_of(CE_INT);
    for (ce_vector *part = leaf->parts; dictionary && part < leaf->parts + leaf->part_count; part++) {
        const bool coded = part->encoding == CE_DICTIONARY;
        *part = coded ? ce_flat(code_type, sizeof *part->codes, part->codes, part->validity) : ce_nulls(code_type);
    }
    ce_vector joined;
    CE_TRY(ce_vectors_concat(leaf->parts, leaf->part_rows, leaf->part_count, arena, &joined, err));
    *out = dictionary ? *dictionary : joined;
    if (dictionary) out->codes = joined.values;
    out->validity = joined.validity;
    return CE_OK;
}

/* Reads up to the end of the rows or of the page. picked[1] is the flag of the first of them. */
static ce_status read_page(ce_pq_leaf *leaf, int64_t first_row, ce_pq_picks rows, const uint8_t *picked,
                           ce_arena *arena, bool *finished, ce_error *err) {
    level_piece piece;
    for (piece.is_last = false; !piece.is_last && leaf->column.entries_left > 0;) {
        const uint8_t *from = picked + (leaf->column.next_row - first_row);
        CE_TRY(read_piece(leaf, first_row + (int64_t)rows.span, &piece, err));
        uint16_t positions[CE_BATCH_ROWS];
        ce_pq_picks entries = ce_pq_all(piece.count);
        if (rows.positions) entries = ce_pq_is_repeated(leaf) ? pick_entries(&piece, from, positions) : rows;
        CE_TRY(keep_entries(leaf, &piece, entries, arena, err));
    }
    /* With an offset index, pages end where rows do. */
    *finished = piece.is_last || is_located(leaf) || leaf->column.pages.values_left == 0;
    return CE_OK;
}

ce_status ce_pq_leaf_read(ce_pq_leaf *leaf, int64_t first_row, ce_pq_picks rows, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_pq_column_load(&leaf->column, err));
    if (ce_pq_is_repeated(leaf) && !leaf->rows_counted) CE_TRY(count_rows(leaf, err));
    CE_TRY(skip_to(leaf, first_row, arena, err));
    uint8_t picked[1 + CE_BATCH_ROWS];
    if (rows.positions && ce_pq_is_repeated(leaf)) {
        memset(picked, 0, 1 + rows.span);
        for (size_t i = 0; i < rows.count; i++) picked[1 + rows.positions[i]] = 1;
    }
    leaf->entry_count = leaf->element_count = leaf->part_count = 0;
    for (;;) {
        const size_t first_part = leaf->part_count;
        bool finished;
        CE_TRY(read_page(leaf, first_row, rows, picked, arena, &finished, err));
        if (finished) return join_parts(leaf, arena, err);
        CE_TRY(detach_parts(leaf, first_part, arena, err));
        CE_TRY(turn_page(leaf, first_row, err));
    }
}

/* sort_rows.c: a radix sort that refines ties.
 *
 * A row's keys read as a series of 64-bit words that order as the row does. A range of rows is sorted by one word, or
 * rather by the leading bits in which that word varies there, and each run of ties is then a range of its own. So bits
 * that are constant cost nothing, and later keys are read only for rows that need them.
 *
 * An entry is such a prefix in the high half of a word and a row in the low half, so that ordering entries is stable.
 */
#include "ops/sort_rows.h"

#include "vector/order.h"

enum { MOST_INSERTED = 32, SMALL_DIGIT_BITS = 8, LARGE_DIGIT_BITS = 11, POLLED_ROWS = 1024 };

/* A key's word 0 tells nulls from values, and the rest spell a value. */
typedef struct {
    size_t key, word;
} place;

typedef struct {
    ce_op *op;
    ce_ordering ordering;
    const ce_vector *columns;
    uint64_t *spare; /* As many as there are entries. */
} sorter;

static const ce_vector *column_at(const sorter *self, place at) {
    return &self->columns[self->ordering.keys[at.key].column];
}

static place start_of_key(const sorter *self, size_t key) {
    return (place){key, key < self->ordering.count && !column_at(self, (place){key, 0})->validity};
}

/* Where to go on for rows that equal `row` so far. */
static place next_place(const sorter *self, place at, uint32_t row) {
    const ce_vector *column = column_at(self, at);
    bool continues = at.word == 1 && column->width == 16;
    if (at.word == 0) {
        continues = ce_bit(column->validity, row);
    } else if (ce_is_bytes(column->type)) {
        continues = ((const ce_string *)column->values)[row].size > at.word * CE_STRING_WORD_BYTES;
    }
    return continues ? (place){at.key, at.word + 1} : start_of_key(self, at.key + 1);
}

CE_INLINE uint64_t value_word(unsigned width, ce_order_class order, const void *value, size_t word) {
    if (order == CE_ORDER_BYTES) return ce_string_word(value, (word - 1) * CE_STRING_WORD_BYTES);
    if (order == CE_ORDER_FLOATING) return ce_unsigned_rank(ce_floating_rank(width, value));
    const ce_int128 integer = ce_integer_at(value, width, 0);
    if (width < 16) return ce_unsigned_rank((int64_t)integer);
    return word == 1 ? ce_unsigned_rank((int64_t)(integer >> 64)) : (uint64_t)integer;
}

CE_INLINE void read_value_words(unsigned width, ce_order_class order, const uint8_t *values, size_t word, uint64_t flip,
                                const uint64_t *entries, size_t count, uint64_t *restrict words) {
    for (size_t i = 0; i < count; i++) {
        words[i] = value_word(width, order, values + (size_t)(uint32_t)entries[i] * width, word) ^ flip;
    }
}

static void read_words(const sorter *self, place at, const uint64_t *entries, size_t count, uint64_t *words) {
    const ce_sort_key *key = &self->ordering.keys[at.key];
    const ce_vector *column = column_at(self, at);
    if (at.word == 0) {
        for (size_t i = 0; i < count; i++)
            words[i] = ce_bit(column->validity, (uint32_t)entries[i]) == key->nulls_first;
    } else {
        const uint64_t flip = key->descending ? UINT64_MAX : 0;
        CE_BY_ORDER(column, read_value_words, column->values, at.word, flip, entries, count, words);
    }
}

static void insertion_sort(uint64_t *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const uint64_t entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1] > entry; at--) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static bool is_sorted(const uint64_t *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (entries[i - 1] > entries[i]) return false;
    }
    return true;
}

static void distribute(const uint64_t *from, size_t count, unsigned shift, unsigned digit_bits, uint64_t *restrict to) {
    uint32_t starts[1 << LARGE_DIGIT_BITS];
    const size_t mask = ((size_t)1 << digit_bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) starts[from[i] >> shift & mask]++;
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        const uint32_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) to[starts[from[i] >> shift & mask]++] = from[i];
}

static void radix_sort(uint64_t *entries, size_t count, unsigned prefix_bits, uint64_t *spare) {
    const unsigned most_bits = count < (1 << LARGE_DIGIT_BITS) ? SMALL_DIGIT_BITS : LARGE_DIGIT_BITS;
    const unsigned passes = (prefix_bits + most_bits - 1) / most_bits;
    const unsigned digit_bits = (prefix_bits + passes - 1) / passes;
    for (unsigned pass = 0; pass < passes; pass++) {
        distribute(pass % 2 ? spare : entries, count, 32 + pass * digit_bits, digit_bits, pass % 2 ? entries : spare);
    }
    if (passes % 2) memcpy(entries, spare, count * sizeof *entries);
}

/* Returns whether the prefixes hold all that varies in the word. */
static bool sort_by_prefix(const sorter *self, place at, uint64_t *entries, size_t count) {
    uint64_t *words = self->spare, least = UINT64_MAX, greatest = 0;
    read_words(self, at, entries, count, words);
    for (size_t i = 0; i < count; i++) {
        least = CE_MIN(least, words[i]);
        greatest = CE_MAX(greatest, words[i]);
    }
    const unsigned bits = ce_bit_width(greatest - least);
    /* Six bits more than number the rows leave few ties among even ones. */
    const unsigned useful_bits = count <= MOST_INSERTED ? 32 : CE_MIN(ce_bit_width(count) + 6, 32U);
    const unsigned dropped_bits = bits - CE_MIN(bits, useful_bits);
    for (size_t i = 0; i < count; i++) entries[i] = (words[i] - least) >> dropped_bits << 32 | (uint32_t)entries[i];
    if (count <= MOST_INSERTED) {
        insertion_sort(entries, count);
    } else if (bits > 0 && !is_sorted(entries, count)) {
        radix_sort(entries, count, bits - dropped_bits, self->spare);
    }
    return dropped_bits == 0;
}

/* A run of more than half the range is left to the loop, which keeps the recursion shallow. */
static ce_status sort_range(const sorter *self, place at, uint64_t *entries, size_t count, ce_error *err) {
    while (count > 1 && at.key < self->ordering.count) {
        if (count > POLLED_ROWS) CE_TRY(ce_op_poll(self->op, err));
        const place sorted_at = at;
        const bool word_done = sort_by_prefix(self, at, entries, count);
        uint64_t *const range_end = entries + count, *run = entries;
        const size_t half = count / 2;
        count = 0;
        for (uint64_t *end = NULL; run < range_end; run = end) {
            for (end = run + 1; end < range_end && *end >> 32 == *run >> 32;) end++;
            const size_t ties = (size_t)(end - run);
            if (ties == 1) continue;
            const place next = word_done ? next_place(self, sorted_at, (uint32_t)*run) : sorted_at;
            if (ties <= half) {
                CE_TRY(sort_range(self, next, run, ties, err));
            } else {
                at = next;
                entries = run;
                count = ties;
            }
        }
    }
    return CE_OK;
}

ce_status ce_sort_rows(ce_op *op, ce_ordering ordering, const ce_batch *table, uint32_t **out, ce_error *err) {
    sorter self = {.op = op, .ordering = ordering, .columns = table->columns};
    uint64_t *entries;
    uint32_t *rows;
    CE_ALLOC(entries, op->pool, table->rows, err);
    CE_ALLOC(self.spare, op->pool, table->rows, err);
    for (size_t row = 0; row < table->rows; row++) entries[row] = row;
    CE_TRY(sort_range(&self, start_of_key(&self, 0), entries, table->rows, err));
    ce_pool_free(self.spare);
    CE_ALLOC(rows, op->pool, table->rows, err);
    for (size_t i = 0; i < table->rows; i++) rows[i] = (uint32_t)entries[i];
    ce_pool_free(entries);
    *out = rows;
    return CE_OK;
}

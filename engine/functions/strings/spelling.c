/* spelling.c: functions that find typing errors and names that sound alike. */
#include "functions/strings/row.h"

/* Myers's algorithm, which holds the differences down a column of the table as bits. The word has 1 to 64 bytes. */
static size_t ascii_distance(ce_text word, ce_text text) {
    uint64_t places[128];
    const size_t size = ce_text_size(word);
    for (const uint8_t *at = text.at; at < text.end; at++) places[*at] = 0;
    for (size_t i = 0; i < size; i++) places[word.at[i]] = 0;
    uint64_t last = 0;
    for (size_t i = 0; i < size; i++) {
        last = UINT64_C(1) << i;
        places[word.at[i]] |= last;
    }
    uint64_t rises = UINT64_MAX, falls = 0;
    size_t distance = size;
    for (; text.at < text.end; text.at++) {
        const uint64_t matches = places[*text.at];
        const uint64_t same_as_diagonal = (((matches & rises) + rises) ^ rises) | matches | falls;
        const uint64_t gains = falls | ~(same_as_diagonal | rises), losses = rises & same_as_diagonal;
        distance += ((gains & last) != 0) - ((losses & last) != 0);
        rises = losses << 1 | ~(same_as_diagonal | gains << 1 | 1);
        falls = same_as_diagonal & (gains << 1 | 1);
    }
    return distance;
}

/* A number that is equal only for equal characters. */
CE_INLINE uint32_t take_key(ce_text *text) {
    const ce_text next = ce_take_char(text);
    return ce_load32(next.at) & (UINT32_MAX >> (32 - 8 * ce_text_size(next)));
}

/* Fills the table only within `limit` of its diagonal, so a larger distance comes out as any that is larger. The
 * lengths differ by no more than that. `scratch` holds two numbers for each of the word's characters, and one more. */
static size_t any_distance(ce_text word, size_t chars, ce_text text, size_t limit, uint32_t *scratch) {
    uint32_t *keys = scratch, *costs = scratch + chars;
    for (size_t i = 0; i < chars; i++) keys[i] = take_key(&word);
    for (size_t i = 0; i <= chars; i++) costs[i] = (uint32_t)i;
    for (size_t column = 1; text.at < text.end; column++) {
        const uint32_t key = take_key(&text);
        const size_t first = column > limit ? column - limit : 1, last = CE_MIN(chars, column + limit);
        uint32_t diagonal = costs[first - 1], above = (uint32_t)column;
        costs[first - 1] = above;
        for (size_t i = first; i <= last; i++) {
            const uint32_t left = costs[i];
            above = costs[i] = keys[i - 1] == key ? diagonal : 1 + CE_MIN(diagonal, CE_MIN(left, above));
            diagonal = left;
        }
    }
    return costs[chars];
}

/* -1 if the distance is above the third argument. */
static int64_t levenshtein(ce_row *row) {
    const bool swapped = ce_text_size(ce_row_text(row, 0)) > ce_text_size(ce_row_text(row, 1));
    const ce_text word = ce_row_text(row, swapped), text = ce_row_text(row, !swapped);
    const int64_t limit = ce_row_int(row, 2), chars = ce_count_chars(word), extra = ce_count_chars(text) - chars;
    if (CE_MAX(extra, -extra) > limit) return -1;
    if (chars == 0) return extra;
    int64_t distance;
    if (chars <= 64 && ce_text_is_ascii(word) && ce_text_is_ascii(text)) {
        distance = (int64_t)ascii_distance(word, text);
    } else {
        void *scratch = ce_row_room(row, (size_t)(2 * chars + 1) * sizeof(uint32_t)); /* Aligned, as none is kept. */
        distance = scratch ? (int64_t)any_distance(word, (size_t)chars, text, (size_t)limit, scratch) : 0;
    }
    return distance <= limit ? distance : -1;
}

/* From 0 to 25, or more for any other byte. */
CE_INLINE uint8_t letter_number(uint8_t byte) { return (uint8_t)((byte | ('a' - 'A')) - 'a'); }

static ce_text soundex(ce_row *row) {
    /* A vowel or other byte parts equal sounds; H and W do not. */
    static const uint8_t sounds[] = ".123.12-.22455.12623.1-2.2";
    const ce_text text = ce_row_text(row, 0);
    if (text.at == text.end || letter_number(*text.at) >= 26) return text;
    uint8_t *code = ce_row_room(row, 4);
    if (!code) return ce_empty_text();
    memset(code, '0', 4);
    code[0] = (uint8_t)('A' + letter_number(*text.at));
    uint8_t previous = sounds[letter_number(*text.at)];
    for (size_t i = 1, size = 1; i < ce_text_size(text) && size < 4; i++) {
        const uint8_t sound = letter_number(text.at[i]) < 26 ? sounds[letter_number(text.at[i])] : '.';
        if (sound == '-') continue;
        if (sound != '.' && sound != previous) code[size++] = sound;
        previous = sound;
    }
    return ce_row_written(row, code + 4);
}

static int64_t luhn_check(ce_row *row) {
    const ce_text text = ce_row_text(row, 0);
    uint64_t sum = 0;
    for (size_t place = 0; place < ce_text_size(text); place++) {
        const uint8_t byte = *(text.end - 1 - place);
        if (byte >= 0x80) ce_row_decline(row); /* Other scripts have digits too. */
        if (byte < '0' || byte > '9') return false;
        const unsigned weighted = (unsigned)(byte - '0') << place % 2;
        sum += weighted > 9 ? weighted - 9 : weighted;
    }
    return text.at < text.end && sum % 10 == 0;
}

static ce_status levenshtein_batch(ce_call *call) { return ce_map_to_number(levenshtein, sizeof(int32_t), call); }
static ce_status soundex_batch(ce_call *call) { return ce_map_to_text(soundex, call); }
static ce_status luhn_check_batch(ce_call *call) { return ce_map_to_number(luhn_check, sizeof(bool), call); }

const ce_function ce_spelling_functions[] = {
    {"levenshtein", {CE_TEXTS, CE_TEXTS, CE_INT32S}, CE_INT32S, .run = levenshtein_batch},
    {"soundex", {CE_TEXTS}, CE_TEXTS, .run = soundex_batch},
    {"luhn_check", {CE_TEXTS}, CE_KIND(CE_BOOLEAN), .run = luhn_check_batch},
    {0},
};

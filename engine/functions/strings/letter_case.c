/* letter_case.c: upper, lower and title case. ASCII goes by blocks, and other text by the plugin's maps. */
#include "functions/strings/char_map.h"
#include "functions/strings/row.h"

enum { BLOCK_BYTES = 32, CASE_BIT = 'a' - 'A', CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, SMALL_SIGMA = 0x3C3 };

typedef enum { UPPER, LOWER, TITLE } letter_case;

CE_INLINE uint8_t to_case(uint8_t byte, bool capital) {
    return (uint8_t)(byte - (capital ? 'a' : 'A')) < 26 ? byte ^ CASE_BIT : byte;
}

/* For title case, the byte before the block is read too. */
CE_INLINE void change_block(letter_case wanted, const uint8_t *restrict from, uint8_t *restrict to) {
    for (int i = 0; i < BLOCK_BYTES; i++)
        to[i] = to_case(from[i], wanted == TITLE ? from[i - 1] == ' ' : wanted == UPPER);
}

CE_INLINE uint8_t *change_ascii(letter_case wanted, ce_text text, uint8_t *at) {
    if (wanted == TITLE) *at = to_case(*text.at, true);
    for (size_t i = wanted == TITLE; i < ce_text_size(text); i += BLOCK_BYTES)
        change_block(wanted, text.at + i, at + i);
    return at + ce_text_size(text);
}

typedef enum { GAP, LETTER, UNSURE } neighbour;

/* ICU and the JVM agree on where words end only among plain Latin and Greek letters, spaces and commas. */
static neighbour classify(ce_text text) {
    const int32_t code = text.at < text.end ? ce_decode_char(&text) : ' ';
    if (code == ' ' || code == ',') return GAP;
    const bool latin = (code | CASE_BIT) >= 'a' && (code | CASE_BIT) <= 'z';
    const bool unassigned = code == 0x38B || code == 0x38D || code == 0x3A2;
    return latin || code == 0x386 || (code >= 0x388 && code <= 0x3CE && !unassigned) ? LETTER : UNSURE;
}

/* The one letter whose case depends on its neighbours. Moves it as ce_map_char does, or gives NULL if unsure. */
static uint8_t *lower_sigma(ce_text previous, ce_text *text, uint8_t *at) {
    ce_take_char(text);
    const neighbour before = classify(previous), after = classify(*text);
    if (before == GAP || after == LETTER) return ce_encode_char(at, SMALL_SIGMA);
    return before == LETTER && after == GAP ? ce_encode_char(at, FINAL_SIGMA) : NULL;
}

CE_INLINE bool starts_with_sigma(ce_text text) {
    return *text.at == (0xC0 | CAPITAL_SIGMA >> 6) && ce_decode_char(&text) == CAPITAL_SIGMA;
}

/* For title case, the second map is for the first character of each word. */
CE_INLINE uint8_t *change_chars(letter_case wanted, const ce_char_map *maps, ce_text text, uint8_t *at) {
    for (ce_text previous = {text.at, text.at}; at && text.at < text.end;) {
        const uint8_t *first = text.at;
        const bool starts_word = wanted == TITLE && (previous.at == previous.end || *previous.at == ' ');
        if (*first < 0x80) {
            *at++ = to_case(*text.at++, wanted == UPPER || starts_word);
        } else if (wanted != UPPER && !starts_word && starts_with_sigma(text)) {
            at = lower_sigma(previous, &text, at);
        } else {
            at = ce_map_char(&maps[starts_word], &text, at);
        }
        previous = (ce_text){first, text.at};
    }
    return at;
}

CE_INLINE ce_text change_case(letter_case wanted, ce_row *row) {
    const ce_char_map *maps = row->call->bound;
    const ce_text text = ce_row_text(row, 0);
    const bool ascii = ce_text_is_ascii(text);
    const size_t growth = ascii ? 1 : CE_MAX(maps[0].growth, maps[wanted == TITLE].growth);
    uint8_t *at = ce_row_room(row, growth * ce_text_size(text));
    if (!at) return ce_empty_text();
    at = ascii ? change_ascii(wanted, text, at) : change_chars(wanted, maps, text, at);
    return at ? ce_row_written(row, at) : ce_row_decline(row);
}

CE_SCALAR ce_text upper(ce_row *row) { return change_case(UPPER, row); }
CE_SCALAR ce_text lower(ce_row *row) { return change_case(LOWER, row); }
CE_SCALAR ce_text initcap(ce_row *row) { return change_case(TITLE, row); }

static ce_status upper_batch(ce_call *call) { return ce_map_to_text(upper, call); }
static ce_status lower_batch(ce_call *call) { return ce_map_to_text(lower, call); }
static ce_status initcap_batch(ce_call *call) { return ce_map_to_text(initcap, call); }

const ce_function ce_letter_case_functions[] = {
    {"upper", {CE_TEXTS, CE_TEXTS}, CE_TEXTS, .constant_tail = true, .bind = ce_char_maps_bind, .run = upper_batch},
    {"lower", {CE_TEXTS, CE_TEXTS}, CE_TEXTS, .constant_tail = true, .bind = ce_char_maps_bind, .run = lower_batch},
    {"initcap",
     {CE_TEXTS, CE_TEXTS, CE_TEXTS},
     CE_TEXTS,
     .constant_tail = true,
     .bind = ce_char_maps_bind,
     .run = initcap_batch},
    {0},
};

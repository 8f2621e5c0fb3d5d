/* spelling.h: reads and writes the pieces that dates, timestamps and intervals are spelled with.
 *
 * A reader moves the text's start past what it takes. A writer returns the end of what it wrote. */
#pragma once
#include "expr/digits.h"
#include "functions/text.h"

enum { CE_SHORT_NAME_BYTES = 3 };
extern const char *const ce_month_names[12];
extern const char *const ce_weekday_names[7]; /* From Monday. */

CE_INLINE bool ce_at_end(ce_text text) { return text.at == text.end; }
CE_INLINE bool ce_at_digit(ce_text text) { return !ce_at_end(text) && (uint8_t)(*text.at - '0') < 10; }

CE_INLINE bool ce_read_char(ce_text *text, char expected) {
    if (ce_at_end(*text) || *text->at != (uint8_t)expected) return false;
    text->at++;
    return true;
}

/* In either case, as far as ASCII goes. */
CE_INLINE bool ce_read_letter(ce_text *text, char expected) {
    const bool is_letter = (uint8_t)((expected | ' ') - 'a') < 26;
    return ce_read_char(text, expected) || (is_letter && ce_read_char(text, (char)(expected ^ ' ')));
}

/* Gives -1 or 1. */
CE_INLINE int32_t ce_read_sign(ce_text *text) { return !ce_read_char(text, '+') && ce_read_char(text, '-') ? -1 : 1; }

/* Takes at most `max_digits`, which is at most 9. False if there are fewer than `min_digits`. */
CE_INLINE bool ce_read_number(ce_text *text, unsigned min_digits, unsigned max_digits, int32_t *out) {
    unsigned digits = 0;
    int32_t value = 0;
    for (; digits < max_digits && ce_at_digit(*text); digits++) value = 10 * value + (*text->at++ - '0');
    *out = value;
    return digits >= min_digits;
}

/* Takes the digits after a point, of which six count. Returns how many there were. */
CE_INLINE size_t ce_read_fraction(ce_text *text, int32_t *micros) {
    const uint8_t *start = text->at;
    ce_read_number(text, 0, 6, micros);
    *micros *= (int32_t)ce_power_of_ten(6 - (unsigned)(text->at - start));
    while (ce_at_digit(*text)) text->at++;
    return (size_t)(text->at - start);
}

/* The first `max_bytes` of a word, or all of a shorter one, in either case. Takes nothing unless they are all there. */
bool ce_read_word(ce_text *text, const char *word, size_t max_bytes);

typedef enum { CE_OFFSET_HH = 1, CE_OFFSET_HHMM = 2, CE_OFFSET_HH_MM = 4 } ce_offset_form;
/* A signed offset from UTC in one of a set of forms, of at most 18 hours. */
bool ce_read_offset(ce_text *text, unsigned forms, int32_t *seconds);

/* Without the spaces and control characters of ASCII at either end. */
ce_text ce_without_padding(ce_text text);
/* Java folds the case of some other letters to those of ASCII, so such text may match where ours does not. */
bool ce_exceeds_ascii(ce_text text);

CE_INLINE char *ce_write_two_digits(char *at, uint32_t value) {
    at[0] = (char)('0' + value / 10);
    at[1] = (char)('0' + value % 10);
    return at + 2;
}

CE_INLINE char *ce_write_number(char *at, int64_t value, unsigned min_digits) {
    const uint32_t low = (uint32_t)value;
    if (min_digits == 2 && (uint64_t)value < 100) return ce_write_two_digits(at, low);
    if (min_digits == 4 && (uint64_t)value < 10000) {
        return ce_write_two_digits(ce_write_two_digits(at, low / 100), low % 100);
    }
    return at + ce_write_integer(value, min_digits, at);
}

CE_INLINE char *ce_write_micros(char *at, uint32_t micros) {
    return ce_write_number(ce_write_two_digits(at, micros / 10000), micros % 10000, 4);
}

/* A point and the digits up to the last that is not zero, if there is one. */
CE_INLINE char *ce_write_fraction(char *at, uint32_t micros) {
    if (micros == 0) return at;
    *at = '.';
    at = ce_write_micros(at + 1, micros);
    while (at[-1] == '0') at--;
    return at;
}

typedef char *ce_row_writer(const ce_call *call, size_t row, char *at);

/* The kernel that gives each row the text that `write` makes of it. */
CE_INLINE ce_status ce_write_rows(ce_row_writer *write, size_t max_row_bytes, ce_call *call) {
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    char *at;
    CE_SCRATCH(at, call->frame->arena, call->rows * max_row_bytes, call->frame->err);
    for (size_t i = 0; i < call->rows; i++) {
        const char *start = at;
        if (ce_valid(call->result.validity, i)) at = write(call, i, at);
        out[i] = ce_string_of((const uint8_t *)start, (uint32_t)(at - start));
    }
    return CE_OK;
}

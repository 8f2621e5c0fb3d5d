/* parse.c: casts from strings to booleans and numbers. */
#include <math.h>

#include "functions/decimal.h"
#include "functions/float_digits.h"
#include "functions/numbers.h"
#include "functions/scalars.h"
#include "functions/text.h"

typedef enum { GOOD, BAD, UNSURE } verdict;

/* Writes a good value to `out`, in the width that the kernel chose. */
typedef verdict parser(const ce_call *call, ce_text text, void *out);

/* Java trims spaces and control characters. For booleans and integers Spark does it itself, and counts DEL as one. */
CE_INLINE bool is_padding(uint8_t byte, bool with_delete) { return byte <= ' ' || (with_delete && byte == 0x7F); }
CE_INLINE ce_text trim(ce_text text, bool with_delete) {
    while (text.at < text.end && is_padding(*text.at, with_delete)) text.at++;
    while (text.at < text.end && is_padding(text.end[-1], with_delete)) text.end--;
    return text;
}

CE_INLINE bool at_digit(ce_text text) { return text.at < text.end && (uint8_t)(*text.at - '0') < 10; }

CE_INLINE bool take(ce_text *text, uint8_t wanted) {
    const bool found = text->at < text->end && *text->at == wanted;
    text->at += found;
    return found;
}

/* Whether it is a minus. */
CE_INLINE bool take_sign(ce_text *text) { return !take(text, '+') && take(text, '-'); }

/* Whether the text is the lower-case `word`, in any case. */
CE_INLINE bool spells(ce_text text, const char *word) {
    if (ce_text_size(text) != strlen(word)) return false;
    while (*word && (*text.at | ('a' - 'A')) == *word) text.at++, word++;
    return !*word;
}

static verdict parse_boolean(const ce_call *call, ce_text text, void *out) {
    (void)call;
    text = trim(text, true);
    const uint8_t digit = ce_text_size(text) == 1 ? *text.at : 0;
    const bool yes =
        digit == '1' || spells(text, "true") || spells(text, "t") || spells(text, "yes") || spells(text, "y");
    const bool no =
        digit == '0' || spells(text, "false") || spells(text, "f") || spells(text, "no") || spells(text, "n");
    *(uint8_t *)out = yes;
    return yes || no ? GOOD : BAD;
}

/* Only the legacy cast allows a fraction, which it drops. There even "." is zero. */
CE_INLINE verdict parse_integer(const ce_call *call, ce_text text, void *out) {
    text = trim(text, true);
    const bool negative = take_sign(&text);
    if (text.at == text.end) return BAD;
    uint64_t magnitude = 0;
    for (; at_digit(text) && magnitude <= INT64_MAX / 10; text.at++) magnitude = magnitude * 10 + (*text.at - '0');
    if (call->mode == CE_MODE_LEGACY && take(&text, '.')) {
        while (at_digit(text)) text.at++;
    }
    const unsigned width = call->result.width;
    if (text.at < text.end || magnitude > (uint64_t)ce_max_of_width(width) + negative) return BAD;
    ce_integer_put(out, width, 0, (int64_t)(negative ? -magnitude : magnitude));
    return GOOD;
}

/* The value `digits` / 10^`scale`. */
typedef struct {
    ce_uint128 digits;
    int scale;
} numeral;

/* Far beyond any double, and far from overflowing a scale. */
enum { MOST_EXPONENT = 1 << 16 };

CE_INLINE void take_digits(ce_text *text, ce_uint128 *digits) {
    for (; at_digit(*text) && *digits < ce_power_of_ten(CE_MAX_DIGITS - 1); text->at++) {
        *digits = *digits * 10 + (unsigned)(*text->at - '0');
    }
}

/* Takes digits with an optional point and exponent, and leaves the text at the first byte that does not belong. */
CE_INLINE verdict take_numeral(ce_text *text, numeral *out) {
    const uint8_t *start = text->at;
    ce_uint128 digits = 0, exponent = 0;
    take_digits(text, &digits);
    const bool has_point = take(text, '.');
    const uint8_t *fraction = text->at;
    take_digits(text, &digits);
    const ptrdiff_t places = text->at - fraction;
    if (at_digit(*text) || places > MOST_EXPONENT) return UNSURE;
    if (text->at == start + has_point) return BAD;
    *out = (numeral){digits, (int)places};
    if (!take(text, 'e') && !take(text, 'E')) return GOOD;
    const bool negative = take_sign(text);
    if (!at_digit(*text)) return BAD;
    take_digits(text, &exponent);
    if (exponent > MOST_EXPONENT) return UNSURE;
    out->scale += negative ? (int)exponent : -(int)exponent;
    return GOOD;
}

/* Java takes a sign before "NaN", and Spark takes any case of it without one. */
static verdict parse_word(ce_text word, bool has_sign, double *out) {
    const bool is_nan = spells(word, "nan") && (!has_sign || memcmp(word.at, "NaN", 3) == 0);
    *out = is_nan ? NAN : INFINITY;
    return is_nan || spells(word, "inf") || spells(word, "infinity") ? GOOD : BAD;
}

/* Java also reads hexadecimal, and a suffix as in its own literals. */
CE_INLINE verdict parse_magnitude(ce_text text, bool has_sign, bool single, double *out) {
    if (text.at < text.end && *text.at > '9') return parse_word(text, has_sign, out);
    numeral number;
    const verdict found = take_numeral(&text, &number);
    if (found != GOOD) return found;
    *out = ce_decimal_to_double((ce_int128)number.digits, number.scale, single);
    if (text.at == text.end || spells(text, "d") || spells(text, "f")) return GOOD;
    return number.digits == 0 && (take(&text, 'x') || take(&text, 'X')) ? UNSURE : BAD;
}

CE_INLINE verdict parse_floating(const ce_call *call, ce_text text, void *out) {
    const bool single = call->result.type->kind == CE_FLOAT;
    text = trim(text, false);
    const uint8_t *start = text.at;
    const bool negative = take_sign(&text);
    double value = 0;
    const verdict found = parse_magnitude(text, text.at != start, single, &value);
    ce_floating_put(out, single, 0, negative && !isnan(value) ? -value : value);
    return found;
}

/* Java reads the digits of every script. */
CE_INLINE verdict parse_decimal(const ce_call *call, ce_text text, void *out) {
    text = trim(text, false);
    const bool negative = take_sign(&text);
    numeral number;
    const verdict found = take_numeral(&text, &number);
    if (found == UNSURE || (text.at < text.end && *text.at > INT8_MAX)) return UNSURE;
    if (found == BAD || text.at < text.end) return BAD;
    if (number.scale <= -CE_MAX_DIGITS || number.scale > 2 * CE_MAX_DIGITS) return UNSURE;
    const ce_type *type = call->result.type;
    const ce_wide value = ce_wide_shift((ce_wide){0, number.digits, negative}, type->scale - number.scale);
    return ce_wide_to_decimal(value, type->precision, out) ? GOOD : BAD;
}

/* Under ANSI, Spark raises the error for a bad row. */
CE_INLINE ce_status parse_rows(ce_call *call, parser *parse, unsigned width) {
    uint8_t *out = ce_call_output(call, width);
    if (!out) return CE_FAILED;
    memset(out, 0, call->rows * width);
    for (size_t i = 0; i < call->rows; i++) {
        if (!ce_valid(call->result.validity, i)) continue;
        const verdict found = parse(call, ce_text_at(call->args, i), out + i * width);
        if (found == GOOD) continue;
        CE_TRY(found == BAD && call->mode != CE_MODE_ANSI ? ce_call_set_null(call, i) : ce_call_decline(call, i));
    }
    return CE_OK;
}

static ce_status to_boolean(ce_call *call) { return parse_rows(call, parse_boolean, 1); }
static ce_status to_integer(ce_call *call) { return parse_rows(call, parse_integer, call->result.width); }
static ce_status to_floating(ce_call *call) { return parse_rows(call, parse_floating, call->result.width); }
static ce_status to_decimal(ce_call *call) {
    CE_TRY(parse_rows(call, parse_decimal, sizeof(ce_int128)));
    return ce_decimal_return_wide(call);
}

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_parse_functions[] = {
    {"cast", {STRING}, CE_KIND(CE_BOOLEAN), .run = to_boolean},
    {"cast", {STRING}, CE_INTEGRALS, .run = to_integer},
    {"cast", {STRING}, CE_FLOATS, .run = to_floating},
    {"cast", {STRING}, CE_KIND(CE_DECIMAL), .run = to_decimal},
    {0},
};

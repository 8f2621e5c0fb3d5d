#include "functions/json/atoms.h"

#include <stdlib.h>

#include "functions/float_digits.h"
#include "functions/numbers.h"
#include "functions/time/spelling.h"

/* digits * 10^exponent. */
typedef struct {
    bool negative;
    ce_uint128 digits;
    int digit_count, exponent;
} number;

/* Returns how many there were, but stops before more than a decimal holds. */
static int read_digits(ce_text *text, number *out) {
    const uint8_t *start = text->at;
    for (; ce_at_digit(*text) && out->digit_count < CE_MAX_DIGITS; text->at++) {
        out->digits = out->digits * 10 + (*text->at - '0');
        out->digit_count += out->digits > 0;
    }
    return (int)(text->at - start);
}

static bool parse(ce_text text, number *out) {
    *out = (number){.negative = ce_read_char(&text, '-')};
    if (read_digits(&text, out) == 0) return false;
    if (ce_read_char(&text, '.')) out->exponent = -read_digits(&text, out);
    if (ce_read_letter(&text, 'e')) {
        int32_t exponent;
        const int32_t sign = ce_read_sign(&text);
        if (!ce_read_number(&text, 1, 3, &exponent)) return false;
        out->exponent += sign * exponent;
    }
    return ce_at_end(text);
}

static bool parse_floating(ce_text text, bool single, double *out) {
    number value;
    if (!parse(text, &value)) return false;
    const double magnitude = ce_decimal_to_double((ce_int128)value.digits, -value.exponent, single);
    *out = value.negative ? -magnitude : magnitude;
    return true;
}

static ce_json_fit read_floating(const ce_token *token, ce_kind kind, void *out) {
    if (token->kind == CE_TOKEN_STRING) { /* Spark takes only the names of NaN and the infinities. */
        const bool may_be_name = memchr(token->at, 'N', token->size) || memchr(token->at, 'I', token->size);
        return may_be_name || token->has_escapes ? CE_FIT_UNSURE : CE_MISFIT;
    }
    double value;
    if (!parse_floating(ce_token_source(token), kind == CE_FLOAT, &value)) return CE_FIT_UNSURE;
    if (token->kind == CE_TOKEN_INTEGER && value == 0 && signbit(value)) return CE_FIT_UNSURE;
    ce_floating_put(out, kind == CE_FLOAT, 0, value);
    return CE_FITS;
}

static ce_json_fit put_whole(number value, ce_uint128 most, const ce_type *type, void *out) {
    if (value.digits > most) return CE_MISFIT;
    ce_integer_put(out, ce_type_width(type), 0, value.negative ? -(ce_int128)value.digits : (ce_int128)value.digits);
    return CE_FITS;
}

static ce_json_fit read_decimal(const ce_token *token, const ce_type *type, void *out) {
    number value;
    if (!parse(ce_token_source(token), &value)) return token->size == 0 ? CE_MISFIT : CE_FIT_UNSURE;
    const int shift = value.exponent + type->scale;
    if (value.digits > 0 && value.digit_count + shift > type->precision) return CE_MISFIT;
    if (abs(shift) > CE_MAX_DIGITS) return CE_FIT_UNSURE;
    const ce_uint128 power = ce_power_of_ten((unsigned)abs(shift));
    value.digits = shift >= 0 ? value.digits * power : (value.digits + power / 2) / power;
    return put_whole(value, ce_power_of_ten(type->precision) - 1, type, out);
}

static ce_json_fit read_integer(const ce_token *token, const ce_type *type, void *out) {
    number value;
    if (token->kind != CE_TOKEN_INTEGER || !parse(ce_token_source(token), &value)) return CE_MISFIT;
    const ce_uint128 half = (ce_uint128)1 << (8 * ce_type_width(type) - 1);
    const ce_uint128 most_positive = type->kind == CE_BYTE ? UINT8_MAX : half - 1; /* Jackson lets a byte wrap. */
    return put_whole(value, value.negative ? half : most_positive, type, out);
}

ce_json_fit ce_json_read_atom(const ce_token *token, const ce_type *type, void *out) {
    if (token->kind >= CE_TOKEN_ARRAY || (token->kind == CE_TOKEN_BOOLEAN) != (type->kind == CE_BOOLEAN))
        return CE_MISFIT;
    switch (type->kind) {
    case CE_BOOLEAN: *(uint8_t *)out = *token->at == 't'; return CE_FITS;
    case CE_DECIMAL: return read_decimal(token, type, out);
    case CE_FLOAT:
    case CE_DOUBLE: return read_floating(token, type->kind, out);
    default: return read_integer(token, type, out);
    }
}

static bool write_floating(ce_buffer *out, double value, bool single) {
    char text[2 * CE_INTEGER_TEXT_BYTES];
    const char *end = ce_write_float(value, single, text), *quote = isfinite(value) ? "" : "\"";
    if (!end) return false;
    ce_buffer_put_chars(out, quote);
    ce_buffer_put(out, text, (size_t)(end - text));
    ce_buffer_put_chars(out, quote);
    return true;
}

bool ce_json_rewrite_real(ce_buffer *out, ce_text text) {
    double value;
    return parse_floating(text, false, &value) && write_floating(out, value, false);
}

/* As BigDecimal, which gives an exponent to what is smaller than a millionth. */
static void write_whole(ce_buffer *out, ce_int128 unscaled, int scale) {
    char text[CE_INTEGER_TEXT_BYTES];
    const int size = (int)ce_write_integer((ce_int128)ce_magnitude(unscaled), 1, text);
    const int exponent = size - scale < -5 ? size - scale - 1 : 0;
    int point = size - scale - exponent;
    if (unscaled < 0) ce_buffer_put_byte(out, '-');
    ce_buffer_put(out, point > 0 ? text : "0", (size_t)CE_MAX(point, 1));
    if (point < size) ce_buffer_put_byte(out, '.');
    for (; point < 0; point++) ce_buffer_put_byte(out, '0');
    ce_buffer_put(out, text + point, (size_t)(size - point));
    if (exponent == 0) return;
    ce_buffer_put_byte(out, 'E');
    ce_buffer_put(out, text, ce_write_integer(exponent, 1, text));
}

bool ce_json_write_atom(ce_buffer *out, const ce_type *type, const void *value) {
    switch (type->kind) {
    case CE_FLOAT: return write_floating(out, *(const float *)value, true);
    case CE_DOUBLE: return write_floating(out, *(const double *)value, false);
    case CE_BOOLEAN: ce_buffer_put_chars(out, *(const uint8_t *)value ? "true" : "false"); return true;
    default: write_whole(out, ce_integer_at(value, ce_type_width(type), 0), type->scale); return true;
    }
}

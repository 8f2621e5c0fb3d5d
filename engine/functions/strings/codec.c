/* codec.c: bytes spelled as text, in hexadecimal, in Base64 and for URLs. */
#include "functions/strings/radix.h"
#include "functions/strings/row.h"

CE_SCALAR ce_text hex(ce_row *row) {
    const ce_text bytes = ce_row_text(row, 0);
    uint8_t *at = ce_row_room(row, 2 * ce_text_size(bytes));
    return at ? ce_row_written(row, ce_put_hex(at, bytes, 'A')) : ce_empty_text();
}

/* An odd digit at the start is a byte of its own. */
static ce_text unhex(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    uint8_t *at = ce_row_room(row, (ce_text_size(text) + 1) / 2);
    if (!at) return ce_empty_text();
    unsigned all_bits = 0;
    if (ce_text_size(text) % 2) all_bits = *at++ = (uint8_t)ce_digit_value(*text.at++);
    for (size_t i = 0; i < ce_text_size(text) / 2; i++) {
        const unsigned high = ce_digit_value(text.at[2 * i]), low = ce_digit_value(text.at[2 * i + 1]);
        at[i] = (uint8_t)(high << 4 | low);
        all_bits |= high | low;
    }
    return all_bits < 16 ? ce_row_written(row, at + ce_text_size(text) / 2) : ce_row_reject(row);
}

static const uint8_t base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { LINE_BYTES = 57, NO_DIGIT = 0xFF };

CE_INLINE uint8_t *put_base64(uint8_t *at, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size; done += 3, at += 4) {
        const size_t unused_bits = 32 - 8 * CE_MIN(size - done, 3U);
        const uint32_t bits = __builtin_bswap32(ce_load32(bytes + done)) >> unused_bits << unused_bits;
        for (int i = 0; i < 4; i++) at[i] = base64_digits[bits >> (26 - 6 * i) & 63];
    }
    if (size % 3) at[-1] = '=';
    if (size % 3 == 1) at[-2] = '=';
    return at;
}

/* The second argument asks for MIME's lines. */
static ce_text base64(ce_row *row) {
    ce_text bytes = ce_row_text(row, 0);
    const size_t size = ce_text_size(bytes);
    size_t breaks = ce_row_integer(row, 1) && size > 0 ? (size - 1) / LINE_BYTES : 0;
    uint8_t *at = ce_row_room(row, (size + 2) / 3 * 4 + 2 * breaks);
    if (!at) return ce_empty_text();
    for (; breaks > 0; breaks--, bytes.at += LINE_BYTES) at = mempcpy(put_base64(at, bytes.at, LINE_BYTES), "\r\n", 2);
    return ce_row_written(row, put_base64(at, bytes.at, ce_text_size(bytes)));
}

typedef struct {
    bool strict; /* Allows nothing but white space between the digits, and nothing after the padding. */
    uint8_t values[256];
} base64_reader;

static ce_status bind_unbase64(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    base64_reader *reader;
    CE_ALLOC(reader, pool, 1, err);
    reader->strict = *(const uint8_t *)expr->args[1]->literal.values;
    memset(reader->values, NO_DIGIT, sizeof reader->values);
    for (uint8_t value = 0; value < 64; value++) reader->values[base64_digits[value]] = value;
    *bound = reader;
    return CE_OK;
}

/* Reads groups of four digits for as long as nothing comes between them. */
CE_INLINE uint8_t *read_groups(const uint8_t *values, ce_text *text, uint8_t *at) {
    for (; ce_text_size(*text) >= 4; text->at += 4, at += 3) {
        const uint32_t a = values[text->at[0]], b = values[text->at[1]], c = values[text->at[2]],
                       d = values[text->at[3]];
        if ((a | b | c | d) == NO_DIGIT) break;
        ce_store32(at, __builtin_bswap32(a << 26 | b << 20 | c << 14 | d << 8));
    }
    return at;
}

/* Whether the text from the first = on, if any, may follow a last group of so many digits. */
static bool ends_well(const base64_reader *reader, ce_text rest, unsigned digits) {
    if (digits == 1) return false;
    if (rest.at == rest.end) return true;
    const size_t padding = 4 - digits;
    if (digits == 0 || ce_text_size(rest) < padding || rest.at[padding - 1] != '=') return false;
    for (rest.at += padding; rest.at < rest.end; rest.at++) {
        if (reader->strict || reader->values[*rest.at] != NO_DIGIT) return false;
    }
    return true;
}

static bool is_java_space(uint8_t byte) { return (byte >= '\t' && byte <= '\r') || (byte >= 0x1C && byte <= ' '); }

static ce_text unbase64(ce_row *row) {
    const base64_reader *reader = row->call->bound;
    ce_text text = ce_row_text(row, 0);
    uint8_t *at = ce_row_room(row, ce_text_size(text));
    if (!at) return ce_empty_text();
    unsigned digits = 0, bits = 0;
    for (;;) {
        if (digits == 0) at = read_groups(reader->values, &text, at);
        if (text.at == text.end || *text.at == '=') break;
        const uint8_t byte = *text.at++;
        if (reader->values[byte] != NO_DIGIT) {
            bits = bits << 6 | reader->values[byte];
            if (digits > 0) *at++ = (uint8_t)(bits >> (6 - 2 * digits));
            digits = (digits + 1) % 4;
        } else if (reader->strict && !is_java_space(byte)) {
            return byte < 0x80 ? ce_row_reject(row) : ce_row_decline(row); /* Unicode has more white space. */
        }
    }
    return ends_well(reader, text, digits) ? ce_row_written(row, at) : ce_row_reject(row);
}

static ce_text url_encode(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (!ce_text_is_valid(text)) return ce_row_decline(row);
    uint8_t *at = ce_row_room(row, 3 * ce_text_size(text));
    if (!at) return ce_empty_text();
    while (text.at < text.end) {
        const uint8_t byte = *text.at++;
        const bool plain =
            ce_digit_value(byte) < CE_MAX_RADIX || byte == '.' || byte == '-' || byte == '*' || byte == '_';
        *at++ = plain ? byte : byte == ' ' ? '+' : '%';
        if (plain || byte == ' ') continue;
        *at++ = ce_digit_of(byte >> 4, 'A');
        *at++ = ce_digit_of(byte & 15, 'A');
    }
    return ce_row_written(row, at);
}

/* Some versions of Java take a sign, or a digit of another script, in an escape. */
static bool may_be_digit(uint8_t byte) {
    return ce_digit_value(byte) < 16 || byte == '+' || byte == '-' || byte >= 0x80;
}

static ce_text url_decode(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (!ce_text_is_valid(text)) return ce_row_decline(row);
    uint8_t *start = ce_row_room(row, ce_text_size(text)), *at = start;
    if (!start) return ce_empty_text();
    while (text.at < text.end) {
        const uint8_t byte = *text.at++;
        if (byte != '%') {
            *at++ = byte == '+' ? ' ' : byte;
            continue;
        }
        if (ce_text_size(text) < 2 || !may_be_digit(text.at[0]) || !may_be_digit(text.at[1])) return ce_row_reject(row);
        const unsigned high = ce_digit_value(*text.at++), low = ce_digit_value(*text.at++);
        if ((high | low) >= 16) return ce_row_decline(row);
        *at++ = (uint8_t)(high << 4 | low);
    }
    return ce_text_is_valid((ce_text){start, at}) ? ce_row_written(row, at) : ce_row_decline(row);
}

static ce_status hex_batch(ce_call *call) { return ce_map_to_text(hex, call); }
static ce_status unhex_batch(ce_call *call) { return ce_map_to_text(unhex, call); }
static ce_status base64_batch(ce_call *call) { return ce_map_to_text(base64, call); }
static ce_status unbase64_batch(ce_call *call) { return ce_map_to_text(unbase64, call); }
static ce_status url_encode_batch(ce_call *call) { return ce_map_to_text(url_encode, call); }
static ce_status url_decode_batch(ce_call *call) { return ce_map_to_text(url_decode, call); }

enum { BOOLEAN = CE_KIND(CE_BOOLEAN) };
const ce_function ce_codec_functions[] = {
    {"hex", {CE_TEXTS_OR_BLOBS}, CE_TEXTS, .run = hex_batch},
    {"unhex", {CE_TEXTS}, CE_BLOBS, .run = unhex_batch},
    {"base64", {CE_BLOBS, BOOLEAN}, CE_TEXTS, .run = base64_batch},
    {"unbase64", {CE_TEXTS, BOOLEAN}, CE_BLOBS, .constant_tail = true, .bind = bind_unbase64, .run = unbase64_batch},
    {"url_encode", {CE_TEXTS}, CE_TEXTS, .run = url_encode_batch},
    {"url_decode", {CE_TEXTS}, CE_TEXTS, .run = url_decode_batch},
    {0},
};

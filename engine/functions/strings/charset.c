/* charset.c: between characters and their codes, and checking that bytes are text. */
#include "functions/strings/row.h"

CE_SCALAR int64_t first_code(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    const int32_t code = text.at < text.end ? ce_decode_char(&text) : 0;
    return code == CE_INVALID_CHAR ? CE_REPLACEMENT_CHAR : code;
}

CE_SCALAR ce_text chr(ce_row *row) {
    const int64_t code = (int64_t)ce_row_integer(row, 0);
    uint8_t *at = code >= 0 ? ce_row_room(row, 2) : NULL;
    return at ? ce_row_written(row, ce_encode_char(at, (uint8_t)code)) : ce_empty_text();
}

CE_SCALAR int64_t is_valid_utf8(ce_row *row) { return ce_text_is_valid(ce_row_text(row, 0)); }
CE_SCALAR ce_text validate_utf8(ce_row *row) { return is_valid_utf8(row) ? ce_row_text(row, 0) : ce_row_reject(row); }

CE_SCALAR ce_text validate_ascii(ce_row *row) {
    const ce_text text = ce_row_text(row, 0);
    return ce_text_is_ascii(text) ? text : ce_row_reject(row);
}

static ce_text make_valid_utf8(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (ce_text_is_valid(text)) return text;
    uint8_t *at = ce_row_room(row, 3 * ce_text_size(text));
    if (!at) return ce_empty_text();
    while (text.at < text.end) {
        const int32_t code = ce_decode_char(&text);
        at = ce_encode_char(at, code == CE_INVALID_CHAR ? CE_REPLACEMENT_CHAR : code);
    }
    return ce_row_written(row, at);
}

static ce_text to_latin1(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (ce_text_is_ascii(text)) return text;
    uint8_t *at = ce_row_room(row, ce_text_size(text));
    if (!at) return ce_empty_text();
    while (text.at < text.end) {
        const int32_t code = ce_decode_char(&text);
        if (code == CE_INVALID_CHAR || code > UINT8_MAX) return ce_row_reject(row);
        *at++ = (uint8_t)code;
    }
    return ce_row_written(row, at);
}

static ce_text from_latin1(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (ce_text_is_ascii(text)) return text;
    uint8_t *at = ce_row_room(row, 2 * ce_text_size(text));
    if (!at) return ce_empty_text();
    while (text.at < text.end) at = ce_encode_char(at, *text.at++);
    return ce_row_written(row, at);
}

static ce_status first_code_batch(ce_call *call) { return ce_map_to_number(first_code, sizeof(int32_t), call); }
static ce_status chr_batch(ce_call *call) { return ce_map_to_text(chr, call); }
static ce_status is_valid_utf8_batch(ce_call *call) { return ce_map_to_number(is_valid_utf8, sizeof(bool), call); }
static ce_status validate_utf8_batch(ce_call *call) { return ce_map_to_text(validate_utf8, call); }
static ce_status validate_ascii_batch(ce_call *call) { return ce_map_to_text(validate_ascii, call); }
static ce_status make_valid_utf8_batch(ce_call *call) { return ce_map_to_text(make_valid_utf8, call); }
static ce_status to_latin1_batch(ce_call *call) { return ce_map_to_text(to_latin1, call); }
static ce_status from_latin1_batch(ce_call *call) { return ce_map_to_text(from_latin1, call); }

const ce_function ce_charset_functions[] = {
    {"ascii", {CE_TEXTS}, CE_INT32S, .run = first_code_batch},
    {"chr", {CE_KIND(CE_LONG)}, CE_TEXTS, .run = chr_batch},
    {"is_valid_utf8", {CE_TEXTS}, CE_KIND(CE_BOOLEAN), .run = is_valid_utf8_batch},
    {"validate_utf8", {CE_TEXTS_OR_BLOBS}, CE_TEXTS_OR_BLOBS, .run = validate_utf8_batch},
    {"validate_ascii", {CE_TEXTS_OR_BLOBS}, CE_TEXTS_OR_BLOBS, .run = validate_ascii_batch},
    {"make_valid_utf8", {CE_TEXTS}, CE_TEXTS, .run = make_valid_utf8_batch},
    {"to_latin1", {CE_TEXTS}, CE_BLOBS, .run = to_latin1_batch},
    {"from_latin1", {CE_BLOBS}, CE_TEXTS, .run = from_latin1_batch},
    {0},
};

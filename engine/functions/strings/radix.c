/* radix.c: integers in other bases. */
#include "functions/strings/radix.h"

#include "functions/strings/row.h"

enum { MAX_NUMBER_BYTES = 65 };

CE_INLINE ce_text write_number(ce_row *row, bool minus, uint64_t value, unsigned radix) {
    uint8_t *at = ce_row_room(row, MAX_NUMBER_BYTES);
    if (!at) return ce_empty_text();
    *at = '-';
    return ce_row_written(row, ce_put_radix(at + minus, value, radix, 'A'));
}

CE_SCALAR ce_text bin(ce_row *row) { return write_number(row, false, (uint64_t)ce_row_integer(row, 0), 2); }
CE_SCALAR ce_text hex(ce_row *row) { return write_number(row, false, (uint64_t)ce_row_integer(row, 0), 16); }

/* Reads up to the first byte that is no digit. False if the number has more than 64 bits. */
static bool read_number(ce_text text, unsigned radix, uint64_t *value) {
    for (*value = 0; text.at < text.end && ce_digit_value(*text.at) < radix; text.at++) {
        if (__builtin_mul_overflow(*value, radix, value)) return false;
        if (__builtin_add_overflow(*value, ce_digit_value(*text.at), value)) return false;
    }
    return true;
}

static bool is_radix(int64_t radix) { return radix >= 2 && radix <= CE_MAX_RADIX; }

/* The number is unsigned, unless the base that it goes to is negative. */
static ce_text conv(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    const int64_t from = ce_row_int(row, 1), to = ce_row_int(row, 2);
    while (text.at < text.end && *text.at == ' ') text.at++;
    if (text.at == text.end || !is_radix(from) || !is_radix(CE_MAX(to, -to))) return ce_row_null(row);
    const bool minus = *text.at == '-';
    uint64_t value;
    if (!read_number((ce_text){text.at + minus, text.end}, (unsigned)from, &value)) {
        if (row->call->mode == CE_MODE_ANSI) return ce_row_decline(row);
        value = UINT64_MAX;
    }
    const bool top_bit = value > INT64_MAX;
    if (to < 0) return write_number(row, minus || top_bit, top_bit ? -value : value, (unsigned)-to);
    return write_number(row, false, !minus ? value : top_bit ? UINT64_MAX : -value, (unsigned)to);
}

static ce_status bin_batch(ce_call *call) { return ce_map_to_text(bin, call); }
static ce_status hex_batch(ce_call *call) { return ce_map_to_text(hex, call); }
static ce_status conv_batch(ce_call *call) { return ce_map_to_text(conv, call); }

const ce_function ce_radix_functions[] = {
    {"bin", {CE_KIND(CE_LONG)}, CE_TEXTS, .run = bin_batch},
    {"hex", {CE_KIND(CE_LONG)}, CE_TEXTS, .run = hex_batch},
    {"conv", {CE_TEXTS, CE_INT32S, CE_INT32S}, CE_TEXTS, .run = conv_batch},
    {0},
};

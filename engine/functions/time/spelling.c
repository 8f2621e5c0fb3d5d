#include "functions/time/spelling.h"

const char *const ce_month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                      "July",    "August",   "September", "October", "November", "December"};
const char *const ce_weekday_names[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

bool ce_read_word(ce_text *text, const char *word, size_t max_bytes) {
    ce_text rest = *text;
    for (size_t i = 0; i < max_bytes && word[i]; i++) {
        if (!ce_read_letter(&rest, word[i])) return false;
    }
    *text = rest;
    return true;
}

bool ce_read_offset(ce_text *text, unsigned forms, int32_t *seconds) {
    const uint8_t *start = text->at;
    const int32_t sign = ce_read_sign(text);
    int32_t hours, minutes = 0;
    if (text->at == start || !ce_read_number(text, 2, 2, &hours)) return false;
    const ce_offset_form form = ce_read_char(text, ':') ? CE_OFFSET_HH_MM
                                : ce_at_digit(*text)    ? CE_OFFSET_HHMM
                                                        : CE_OFFSET_HH;
    if (!(form & forms) || (form != CE_OFFSET_HH && !ce_read_number(text, 2, 2, &minutes))) return false;
    *seconds = sign * (hours * 3600 + minutes * 60);
    return minutes < 60 && hours * 60 + minutes <= 18 * 60;
}

static bool is_padding(uint8_t byte) { return byte <= ' ' || byte == 0x7F; }

ce_text ce_without_padding(ce_text text) {
    while (!ce_at_end(text) && is_padding(*text.at)) text.at++;
    while (!ce_at_end(text) && is_padding(text.end[-1])) text.end--;
    return text;
}

bool ce_exceeds_ascii(ce_text text) {
    uint8_t all_bits = 0;
    for (; text.at < text.end; text.at++) all_bits |= *text.at;
    return all_bits > INT8_MAX;
}

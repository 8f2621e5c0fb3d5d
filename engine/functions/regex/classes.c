/* classes.c: the parts of a pattern that match one character. */
#include "functions/regex/parser.h"

typedef struct {
    uint32_t first, last;
} range;

typedef struct {
    const char *name;
    range ranges[10]; /* Ascending, up to one whose `last` is 0. */
} named_class;

static const named_class shorthands[] = {
    {"d", {{'0', '9'}}},
    {"s", {{'\t', '\r'}, {' ', ' '}}},
    {"w", {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}},
    {"v", {{'\n', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}},
    {"h",
     {{'\t', '\t'},
      {' ', ' '},
      {0xA0, 0xA0},
      {0x1680, 0x1680},
      {0x180E, 0x180E},
      {0x2000, 0x200A},
      {0x202F, 0x202F},
      {0x205F, 0x205F},
      {0x3000, 0x3000}}},
};

static const named_class posix_classes[] = {
    {"{ASCII}", {{0, 0x7F}}},
    {"{Alnum}", {{'0', '9'}, {'A', 'Z'}, {'a', 'z'}}},
    {"{Alpha}", {{'A', 'Z'}, {'a', 'z'}}},
    {"{Blank}", {{'\t', '\t'}, {' ', ' '}}},
    {"{Cntrl}", {{0, 0x1F}, {0x7F, 0x7F}}},
    {"{Digit}", {{'0', '9'}}},
    {"{Graph}", {{'!', '~'}}},
    {"{Lower}", {{'a', 'z'}}},
    {"{Print}", {{' ', '~'}}},
    {"{Punct}", {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}},
    {"{Space}", {{'\t', '\r'}, {' ', ' '}}},
    {"{Upper}", {{'A', 'Z'}}},
    {"{XDigit}", {{'0', '9'}, {'A', 'F'}, {'a', 'f'}}},
};

static const char *const categories[] = {"{C}", "{Cc}", "{L}", "{Ll}", "{Lu}", "{M}", "{Mn}",
                                         "{N}", "{Nd}", "{P}", "{S}",  "{Sc}", "{Z}", "{Zs}"};
/* Java and PCRE2 each have their own version of Unicode. Latin, Greek and Cyrillic are the same in all of them. */
enum { LAST_SETTLED_CHAR = 0x4FF };

static bool is_letter(int code) { return (code | 0x20) >= 'a' && (code | 0x20) <= 'z'; }
static bool is_octal(int code) { return code >= '0' && code <= '7'; }

/* In byte mode, one byte that no ASCII text holds stands for all other characters. */
static void put_code(ce_regex_parser *parser, uint32_t code) {
    if (parser->for_ascii) code = CE_MIN(code, CE_LAST_ASCII + 1U);
    ce_buffer_put_chars(&parser->out, "\\x{");
    for (unsigned digit = (ce_bit_width(code | 1) + 3) / 4; digit-- > 0;) {
        ce_buffer_put_byte(&parser->out, "0123456789abcdef"[code >> 4 * digit & 15]);
    }
    ce_buffer_put_byte(&parser->out, '}');
}

static void put_range(ce_regex_parser *parser, uint32_t first, uint32_t last) {
    if (first > last) return;
    put_code(parser, first);
    if (first == last) return;
    ce_buffer_put_byte(&parser->out, '-');
    put_code(parser, last);
}

/* Java ignores the case of ASCII letters only. */
static void put_range_in_any_case(ce_regex_parser *parser, uint32_t first, uint32_t last) {
    enum { TO_LOWER = 'a' - 'A' };
    put_range(parser, first, last);
    if (!(parser->flags & CE_IGNORES_CASE) || last < 'A') return;
    put_range(parser, CE_MAX(first, 'A') + TO_LOWER, CE_MIN(last, 'Z') + TO_LOWER);
    put_range(parser, CE_MAX(first, 'a') - TO_LOWER, CE_MIN(last, 'z') - TO_LOWER);
}

static void put_named_class(ce_regex_parser *parser, const named_class *class, bool negated) {
    uint32_t gap = 0;
    for (const range *next = class->ranges; next->last; gap = next++->last + 1) {
        if (!negated) put_range(parser, next->first, next->last);
        if (negated && next->first > gap) put_range(parser, gap, next->first - 1);
    }
    if (negated) put_range(parser, gap, CE_LAST_CODE_POINT);
}

/* After \p or \P. */
static void put_property(ce_regex_parser *parser, bool negated) {
    if (parser->flags & CE_IGNORES_CASE) {
        static const char *const cased[] = {"{Lower}", "{Upper}", "{Ll}", "{Lu}"};
        for (size_t i = 0; i < CE_COUNT(cased); i++) {
            if (ce_regex_accept(parser, cased[i])) ce_regex_refuse(parser);
        }
    }
    for (size_t i = 0; i < CE_COUNT(posix_classes); i++) {
        if (!ce_regex_accept(parser, posix_classes[i].name)) continue;
        put_named_class(parser, &posix_classes[i], negated);
        return;
    }
    for (size_t i = 0; i < CE_COUNT(categories); i++) {
        if (!ce_regex_accept(parser, categories[i])) continue;
        ce_regex_limit_chars(parser, LAST_SETTLED_CHAR);
        ce_buffer_put_chars(&parser->out, negated ? "\\P" : "\\p");
        ce_buffer_put_chars(&parser->out, categories[i]);
        return;
    }
    ce_regex_refuse(parser);
}

static bool at_class_escape(const ce_regex_parser *parser) {
    const int letter = ce_regex_peek(parser, 1);
    return ce_regex_peek(parser, 0) == '\\' && is_letter(letter) && strchr("dhpsvw", letter | 0x20);
}

static void put_class_escape(ce_regex_parser *parser) {
    const int letter = parser->rest.at[1] | 0x20;
    const bool negated = parser->rest.at[1] != letter;
    parser->rest.at += 2;
    if (letter == 'p') put_property(parser, negated);
    for (size_t i = 0; i < CE_COUNT(shorthands); i++) {
        if (shorthands[i].name[0] == letter) put_named_class(parser, &shorthands[i], negated);
    }
}

static uint32_t take_octal(ce_regex_parser *parser) {
    if (!is_octal(ce_regex_peek(parser, 0))) return CE_NO_CODE_POINT;
    uint32_t code = 0;
    for (int digits = 0; digits < 3 && code < 040 && is_octal(ce_regex_peek(parser, 0)); digits++) {
        code = code * 8 + (*parser->rest.at++ - '0');
    }
    return code;
}

static uint32_t take_braced_hex(ce_regex_parser *parser) {
    for (size_t digits = 1; digits <= 6; digits++) {
        if (ce_regex_peek(parser, digits) != '}') continue;
        const uint32_t code = ce_take_hex(&parser->rest, digits);
        parser->rest.at++;
        return code;
    }
    return CE_NO_CODE_POINT;
}

static uint32_t take_escaped_char(ce_regex_parser *parser) {
    if (parser->rest.at == parser->rest.end) return CE_NO_CODE_POINT;
    const uint32_t code = ce_take_code_point(&parser->rest);
    switch (code) {
    case 'a': return '\a';
    case 'e': return 0x1B;
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case '0': return take_octal(parser);
    case 'u': return ce_take_unicode_escape(&parser->rest);
    case 'x': return ce_regex_accept(parser, "{") ? take_braced_hex(parser) : ce_take_hex(&parser->rest, 2);
    default: return is_letter((int)code) || (code >= '1' && code <= '9') ? CE_NO_CODE_POINT : code;
    }
}

static uint32_t take_char(ce_regex_parser *parser) {
    uint32_t code = CE_NO_CODE_POINT;
    if (!parser->in_quote && ce_regex_accept(parser, "\\")) {
        code = take_escaped_char(parser);
    } else if (parser->rest.at < parser->rest.end) {
        code = ce_take_code_point(&parser->rest);
    }
    if (code <= CE_LAST_CODE_POINT && !ce_is_surrogate(code)) return code;
    ce_regex_refuse(parser);
    return 0;
}

static void put_class_member(ce_regex_parser *parser) {
    if (ce_regex_accept(parser, "[") || ce_regex_accept(parser, "&&") || ce_regex_accept(parser, "\\v-")) {
        ce_regex_refuse(parser); /* Unions, intersections, and \v as the one character that it is in a range. */
    } else if (at_class_escape(parser)) {
        put_class_escape(parser);
    } else {
        const uint32_t first = take_char(parser);
        const int after_dash = ce_regex_peek(parser, 1);
        const bool is_range = after_dash != ']' && after_dash != '[' && ce_regex_accept(parser, "-");
        const uint32_t last = is_range ? take_char(parser) : first;
        if (last < first) ce_regex_refuse(parser);
        put_range_in_any_case(parser, first, last);
    }
}

void ce_regex_char_matcher(ce_regex_parser *parser) {
    ce_buffer_put_byte(&parser->out, '[');
    if (!parser->in_quote && ce_regex_accept(parser, "[")) {
        if (ce_regex_accept(parser, "^")) ce_buffer_put_byte(&parser->out, '^');
        do put_class_member(parser);
        while (!parser->refused && !ce_regex_accept(parser, "]"));
        parser->is_literal = false;
    } else if (!parser->in_quote && at_class_escape(parser)) {
        put_class_escape(parser);
        parser->is_literal = false;
    } else {
        const uint32_t code = take_char(parser);
        put_range_in_any_case(parser, code, code);
        ce_put_code_point(&parser->literal, code);
    }
    ce_buffer_put_byte(&parser->out, ']');
}

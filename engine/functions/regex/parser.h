/* parser.h: what the two halves of the translation share: structure (syntax.c) and characters (classes.c). */
#pragma once
#include "functions/regex/syntax.h"

enum { CE_IGNORES_CASE = 1, CE_DOT_MATCHES_ALL = 2, CE_MULTILINE = 4 };

typedef struct {
    ce_text rest;
    ce_buffer out, literal;
    ce_regex_traits traits;
    bool for_ascii, refused, is_literal, in_quote, in_lookbehind;
    unsigned flags, depth;
    uint64_t closed_groups, maybe_empty_groups, referenced_groups;
    ce_text group_names[CE_REGEX_MAX_GROUPS + 1];
} ce_regex_parser;

/* Skips the rest of the pattern, which ends every loop. */
CE_INLINE void ce_regex_refuse(ce_regex_parser *parser) {
    parser->refused = true;
    parser->rest.at = parser->rest.end;
}

/* The byte at `offset` from here, or -1 past the end. */
CE_INLINE int ce_regex_peek(const ce_regex_parser *parser, size_t offset) {
    return offset < ce_text_size(parser->rest) ? parser->rest.at[offset] : -1;
}

/* Moves past `chars` if they come next. */
CE_INLINE bool ce_regex_accept(ce_regex_parser *parser, const char *chars) {
    const size_t size = strlen(chars);
    if (size > ce_text_size(parser->rest) || memcmp(parser->rest.at, chars, size) != 0) return false;
    parser->rest.at += size;
    return true;
}

CE_INLINE void ce_regex_limit_chars(ce_regex_parser *parser, uint32_t highest) {
    parser->traits.highest_char = CE_MIN(parser->traits.highest_char, highest);
}

/* Translates one character, escape or bracketed class. */
void ce_regex_char_matcher(ce_regex_parser *parser);

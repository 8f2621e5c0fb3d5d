/* syntax.c: the structure of a pattern: alternatives, groups, anchors and quantifiers. */
#include "functions/regex/parser.h"

enum { MAX_DEPTH = 32, MAX_REPEATS = 9999 };

typedef enum { SIMPLE, GROUP, ASSERTION } item_kind;
typedef struct {
    item_kind kind;
    bool may_be_empty;
    uint64_t inner_groups;
} item;

static const item assertion = {.kind = ASSERTION, .may_be_empty = true};

static bool alternatives(ce_regex_parser *parser);

static bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }

/* `#` stands for Java's line ends beyond ASCII. */
static void put(ce_regex_parser *parser, const char *syntax) {
    parser->is_literal = false;
    for (; *syntax; syntax++) {
        if (*syntax != '#') ce_buffer_put_byte(&parser->out, (uint8_t)*syntax);
        if (*syntax == '#' && !parser->for_ascii) ce_buffer_put_chars(&parser->out, "\\x{85}\\x{2028}\\x{2029}");
    }
}

/* Java may start a match between the halves of a surrogate pair. That gains it nothing unless the pattern looks
 * around, or refers back to a group. */
static void avoid_surrogates(ce_regex_parser *parser) { ce_regex_limit_chars(parser, CE_LAST_BMP); }

static bool anchor(ce_regex_parser *parser) {
    static const char *const text_end = "(?=\\z|\\r\\n\\z|[\\r#]\\z|(?<!\\r)\\n\\z)";
    const bool multiline = parser->flags & CE_MULTILINE;
    if (ce_regex_accept(parser, "^")) {
        put(parser, multiline ? "(?!\\z)(?=\\A|(?<=[\\n#])|(?<=\\r)(?!\\n))" : "\\A");
    } else if (ce_regex_accept(parser, "$")) {
        put(parser, multiline ? "(?=\\z|[\\r#]|(?<!\\r)\\n)" : text_end);
    } else if (ce_regex_accept(parser, "\\A")) {
        put(parser, "\\A");
    } else if (ce_regex_accept(parser, "\\Z")) {
        put(parser, text_end);
    } else if (ce_regex_accept(parser, "\\z")) {
        put(parser, "\\z");
    } else if (ce_regex_accept(parser, "\\b") || ce_regex_accept(parser, "\\B")) {
        put(parser, parser->rest.at[-1] == 'b' ? "\\b" : "\\B");
        ce_regex_limit_chars(parser, CE_LAST_ASCII); /* Java 19 changed which other characters make words. */
    } else {
        return false;
    }
    return true;
}

static item back_reference(ce_regex_parser *parser) {
    const char digit = (char)parser->rest.at[1];
    const uint64_t bit = UINT64_C(1) << (digit - '0');
    parser->rest.at += 2;
    if (!(parser->closed_groups & bit) || is_digit(ce_regex_peek(parser, 0))) ce_regex_refuse(parser);
    if (parser->flags & CE_IGNORES_CASE || parser->in_lookbehind) ce_regex_refuse(parser);
    parser->referenced_groups |= bit;
    avoid_surrogates(parser);
    put(parser, (const char[]){'\\', 'g', '{', digit, '}', 0});
    return (item){.kind = SIMPLE, .may_be_empty = parser->maybe_empty_groups & bit};
}

static void take_flags(ce_regex_parser *parser) {
    for (bool clears = false;; parser->rest.at++) {
        clears = clears || ce_regex_accept(parser, "-");
        const int letter = ce_regex_peek(parser, 0);
        const unsigned flag = (letter == 'i' ? CE_IGNORES_CASE : 0) | (letter == 's' ? CE_DOT_MATCHES_ALL : 0) |
                              (letter == 'm' ? CE_MULTILINE : 0);
        if (!flag) return;
        parser->flags = clears ? parser->flags & ~flag : parser->flags | flag;
    }
}

static ce_text take_group_name(ce_regex_parser *parser) {
    ce_text name = {parser->rest.at, parser->rest.at};
    while (name.end < parser->rest.end &&
           ((uint8_t)((*name.end | 0x20) - 'a') < 26 || (name.end > name.at && is_digit(*name.end)))) {
        name.end++;
    }
    const size_t size = ce_text_size(name);
    parser->rest.at = name.end;
    if (size == 0 || !ce_regex_accept(parser, ">")) ce_regex_refuse(parser);
    for (unsigned i = 1; i <= parser->traits.group_count && !parser->refused; i++) {
        const ce_text other = parser->group_names[i];
        if (ce_text_size(other) == size && memcmp(other.at, name.at, size) == 0) ce_regex_refuse(parser);
    }
    return name;
}

/* Returns the group's bit. */
static uint64_t open_capture(ce_regex_parser *parser, ce_text name) {
    if (parser->traits.group_count == CE_REGEX_MAX_GROUPS) {
        ce_regex_refuse(parser);
        return 0;
    }
    parser->group_names[++parser->traits.group_count] = name;
    put(parser, "(");
    return UINT64_C(1) << parser->traits.group_count;
}

/* Everything from after a group's opening to after its end. */
static item group_body(ce_regex_parser *parser, uint64_t own_group) {
    const uint64_t closed_before = parser->closed_groups;
    const bool may_be_empty = alternatives(parser);
    const item group = {GROUP, may_be_empty, parser->closed_groups & ~closed_before};
    if (!ce_regex_accept(parser, ")")) ce_regex_refuse(parser);
    put(parser, ")");
    parser->closed_groups |= own_group;
    parser->maybe_empty_groups |= may_be_empty ? own_group : 0;
    return group;
}

/* Java never goes back into one, not even to undo its captures. */
static item lookaround(ce_regex_parser *parser, const char *opening) {
    put(parser, opening);
    parser->traits.needs_every_start = true;
    avoid_surrogates(parser);
    parser->in_lookbehind = opening[2] == '<';
    const item group = group_body(parser, 0);
    parser->in_lookbehind = false;
    parser->traits.unsteady_groups |= group.inner_groups;
    return assertion;
}

static item group(ce_regex_parser *parser) {
    static const char *const lookarounds[] = {"(?=", "(?!", "(?<=", "(?<!"};
    if (parser->in_lookbehind || parser->depth == MAX_DEPTH) {
        ce_regex_refuse(parser);
        return assertion;
    }
    for (size_t i = 0; i < CE_COUNT(lookarounds); i++) {
        if (ce_regex_accept(parser, lookarounds[i])) return lookaround(parser, lookarounds[i]);
    }
    if (ce_regex_accept(parser, "(?<")) return group_body(parser, open_capture(parser, take_group_name(parser)));
    if (!ce_regex_accept(parser, "(?")) {
        parser->rest.at++;
        return group_body(parser, open_capture(parser, (ce_text){0}));
    }
    const unsigned outer_flags = parser->flags;
    take_flags(parser);
    parser->is_literal = false;
    if (ce_regex_accept(parser, ")")) return assertion;
    if (!ce_regex_accept(parser, ":")) ce_regex_refuse(parser);
    put(parser, "(?:");
    const item flagged = group_body(parser, 0);
    parser->flags = outer_flags;
    return flagged;
}

static item atom(ce_regex_parser *parser) {
    const int first = ce_regex_peek(parser, 0), second = ce_regex_peek(parser, 1);
    if (parser->in_quote || ce_regex_accept(parser, "\\Q")) {
        if (ce_regex_accept(parser, "\\E")) ce_regex_refuse(parser);
        parser->in_quote = true;
        ce_regex_char_matcher(parser);
        parser->in_quote = !ce_regex_accept(parser, "\\E");
    } else if (first == '(') {
        return group(parser);
    } else if (anchor(parser)) {
        return assertion;
    } else if (first == '\\' && second != '0' && is_digit(second)) {
        return back_reference(parser);
    } else if (ce_regex_accept(parser, ".")) {
        put(parser, parser->flags & CE_DOT_MATCHES_ALL ? "[\\s\\S]" : "[^\\n\\r#]");
    } else if (first == '*' || first == '+' || first == '?' || first == '{') {
        ce_regex_refuse(parser);
    } else {
        ce_regex_char_matcher(parser);
    }
    return (item){.kind = SIMPLE};
}

static unsigned take_count(ce_regex_parser *parser) {
    unsigned count = 0;
    if (!is_digit(ce_regex_peek(parser, 0))) ce_regex_refuse(parser);
    while (is_digit(ce_regex_peek(parser, 0))) {
        count = count * 10 + (*parser->rest.at++ - '0');
        if (count > MAX_REPEATS) ce_regex_refuse(parser);
    }
    return count;
}

typedef struct {
    unsigned least, most;
} repeats;

/* After the opening brace. */
static repeats take_counts(ce_regex_parser *parser) {
    repeats counts = {.least = take_count(parser)};
    counts.most = counts.least;
    if (ce_regex_accept(parser, ",")) counts.most = ce_regex_peek(parser, 0) == '}' ? UINT32_MAX : take_count(parser);
    if (!ce_regex_accept(parser, "}") || counts.most < CE_MAX(counts.least, 1U)) ce_regex_refuse(parser);
    return counts;
}

/* Translates the quantifier after an item, if it has one. Returns whether together they may match nothing. */
static bool quantifier(ce_regex_parser *parser, item repeated) {
    const uint8_t *start = parser->rest.at;
    const int symbol = parser->in_quote ? -1 : ce_regex_peek(parser, 0);
    if (symbol != '?' && symbol != '*' && symbol != '+' && symbol != '{') return repeated.may_be_empty;
    parser->rest.at++;
    const repeats counts = symbol == '{' ? take_counts(parser) : (repeats){symbol == '+', UINT32_MAX};
    const bool possessive = !ce_regex_accept(parser, "?") && ce_regex_accept(parser, "+");
    parser->is_literal = false;
    ce_buffer_put_text(&parser->out, (ce_text){start, parser->rest.at});

    /* The two differ in when they stop a loop that makes no progress. */
    if (repeated.kind == ASSERTION || (repeated.may_be_empty && symbol != '?')) ce_regex_refuse(parser);
    if (parser->in_lookbehind && counts.least != counts.most) ce_regex_refuse(parser);
    if (symbol != '?') parser->traits.unsteady_groups |= repeated.inner_groups;
    /* PCRE2 10.42's machine code misses some matches of atomic groups, which possessive ones also are. */
    if (possessive && repeated.kind == GROUP) ce_regex_refuse(parser);
    return counts.least == 0;
}

/* Returns whether they may match nothing, as do all the alternatives. */
static bool sequence(ce_regex_parser *parser) {
    bool may_be_empty = true;
    while (parser->rest.at < parser->rest.end &&
           (parser->in_quote || (*parser->rest.at != '|' && *parser->rest.at != ')'))) {
        may_be_empty &= quantifier(parser, atom(parser));
    }
    return may_be_empty;
}

/* A flag set among them lasts to the end of the last. */
static bool alternatives(ce_regex_parser *parser) {
    const unsigned outer_flags = parser->flags;
    parser->depth++;
    bool may_be_empty = sequence(parser);
    while (ce_regex_accept(parser, "|")) {
        put(parser, "|");
        parser->traits.needs_every_start |= parser->depth > 1;
        may_be_empty |= sequence(parser);
    }
    parser->depth--;
    parser->flags = outer_flags;
    return may_be_empty;
}

bool ce_regex_translate(ce_text pattern, bool for_ascii, ce_arena *arena, ce_text *out, ce_regex_traits *traits,
                        ce_error *err) {
    ce_regex_parser parser = {
        .rest = pattern, .traits.highest_char = CE_LAST_CODE_POINT, .for_ascii = for_ascii, .is_literal = true};
    if (ce_buffer_open(&parser.out, arena, err) != CE_OK) return false;
    if (ce_buffer_open(&parser.literal, arena, err) != CE_OK) return false;
    alternatives(&parser);
    *out = ce_buffer_take(&parser.out);
    *traits = parser.traits;
    if (parser.is_literal) traits->literal = ce_buffer_take(&parser.literal);
    return !parser.refused && parser.rest.at == pattern.end && !(parser.referenced_groups & traits->unsteady_groups) &&
           parser.out.status == CE_OK && parser.literal.status == CE_OK;
}

/* document.c: each step takes a position, and returns the one after what it read, or NULL once there is a verdict. */
#include "functions/json/document.h"

/* All are within Jackson's own limits. */
enum { MAX_TEXT_BYTES = 16 << 20, MAX_KEY_BYTES = 40000, MAX_NUMBER_BYTES = 200 };

static const uint8_t *value(ce_document *document, const uint8_t *at, unsigned depth);

CE_INLINE int byte_at(const ce_document *document, const uint8_t *at) { return at < document->end ? *at : -1; }
CE_INLINE bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }
CE_INLINE bool is_space(int byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r');
}

CE_INLINE const uint8_t *skip_spaces(const ce_document *document, const uint8_t *at) {
    while (is_space(byte_at(document, at))) at++;
    return at;
}

static bool starts_with(const ce_document *document, const uint8_t *at, const char *word) {
    return strlen(word) <= (size_t)(document->end - at) && memcmp(at, word, strlen(word)) == 0;
}

static const uint8_t *unsure(ce_document *document) {
    document->verdict = CE_JSON_UNSURE;
    return NULL;
}

static const uint8_t *malformed(ce_document *document, bool is_final) {
    document->verdict = CE_JSON_MALFORMED;
    document->fault_is_final = is_final;
    return NULL;
}

CE_INLINE size_t token_count(const ce_document *document) {
    return ce_buffer_size(&document->tokens) / sizeof(ce_token);
}

CE_INLINE const uint8_t *add_token(ce_document *document, ce_token token, const uint8_t *after) {
    if (!ce_buffer_reserve(&document->tokens, sizeof token)) return unsure(document);
    *(ce_token *)document->tokens.at = token;
    document->tokens.at += sizeof token;
    return after;
}

CE_INLINE const uint8_t *add_scalar(ce_document *document, ce_token_kind kind, const uint8_t *at, const uint8_t *end) {
    return add_token(document, (ce_token){.at = at, .size = (uint32_t)(end - at), .span = 1, .kind = kind}, end);
}

/* Stops at a quote, a backslash, a control character, a byte that is not ASCII, or the end. */
CE_INLINE const uint8_t *skip_ordinary(const uint8_t *at, const uint8_t *end) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (; at < end; at += 8) {
        const uint64_t word = ce_load64(at);
        /* A borrow may also mark bytes after the first that counts. */
        const uint64_t stops =
            (word | (word - ' ' * ones) | ((word ^ '"' * ones) - ones) | ((word ^ '\\' * ones) - ones)) & 0x80 * ones;
        if (stops) return CE_MIN(at + __builtin_ctzll(stops) / 8, end);
    }
    return end;
}

/* Moves past what follows a backslash. CE_NO_CODE_POINT if that is not one character. */
static uint32_t take_escape(ce_text *rest) {
    if (rest->at == rest->end) return CE_NO_CODE_POINT;
    const uint8_t letter = *rest->at++;
    switch (letter) {
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'u': return ce_take_unicode_escape(rest);
    default: return letter == '"' || letter == '\\' || letter == '/' ? letter : CE_NO_CODE_POINT;
    }
}

static const uint8_t *escape(ce_document *document, const uint8_t *at) {
    ce_text rest = {at + 1, document->end};
    if (take_escape(&rest) != CE_NO_CODE_POINT) return rest.at;
    const int letter = byte_at(document, at + 1);
    rest.at = at + 2;
    const bool is_lone_surrogate = letter == 'u' && ce_is_surrogate(ce_take_hex(&rest, 4));
    return letter == '\'' || is_lone_surrogate ? unsure(document) : malformed(document, false);
}

CE_INLINE const uint8_t *string(ce_document *document, const uint8_t *quote) {
    ce_token token = {.at = quote + 1, .span = 1, .kind = CE_TOKEN_STRING, .is_plain = true};
    ce_text rest = {token.at, document->end};
    for (;;) {
        rest.at = skip_ordinary(rest.at, rest.end);
        const int byte = byte_at(document, rest.at);
        if (byte == '"') break;
        if (byte < 0 || (byte < ' ' && !document->allows_controls)) return malformed(document, byte < 0);
        if (byte == '\\') {
            token.has_escapes = true;
            token.is_plain = false;
            if (!(rest.at = escape(document, rest.at))) return NULL;
        } else {
            const uint32_t code = ce_take_code_point(&rest);
            if (code == CE_NO_CODE_POINT) return unsure(document);
            token.is_plain &= code >= ' ' && code <= CE_LAST_BMP;
        }
    }
    token.size = (uint32_t)(rest.at - token.at);
    return add_token(document, token, rest.at + 1);
}

/* NULL if there are none. */
CE_INLINE const uint8_t *skip_digits(const ce_document *document, const uint8_t *start) {
    const uint8_t *at = start;
    while (is_digit(byte_at(document, at))) at++;
    return at > start ? at : NULL;
}

static const uint8_t *number(ce_document *document, const uint8_t *start, unsigned depth) {
    const uint8_t *digits = start + (*start == '-'), *integer_end = skip_digits(document, digits), *at = integer_end;
    if (!at && byte_at(document, digits) == 'I') return unsure(document);
    if (at && *digits == '0' && at > digits + 1) at = NULL;
    if (at && byte_at(document, at) == '.') at = skip_digits(document, at + 1);
    if (at && (byte_at(document, at) | 0x20) == 'e') {
        const int sign = byte_at(document, at + 1);
        at = skip_digits(document, at + 1 + (sign == '+' || sign == '-'));
    }
    if (at && depth == 0 && at < document->end && !is_space(*at)) at = NULL;
    if (!at) return malformed(document, depth <= 1);
    if (at - start > MAX_NUMBER_BYTES) return unsure(document);
    return add_scalar(document, at == integer_end ? CE_TOKEN_INTEGER : CE_TOKEN_REAL, start, at);
}

static const uint8_t *word(ce_document *document, const uint8_t *at, unsigned depth) {
    static const char *const words[] = {"null", "true", "false"}, *const extensions[] = {"'", "+", "NaN", "Inf", "INF"};
    for (size_t i = 0; i < CE_COUNT(words); i++) {
        if (!starts_with(document, at, words[i])) continue;
        const uint8_t *end = at + strlen(words[i]);
        if (depth == 0 && end < document->end && !is_space(*end)) return unsure(document);
        return add_scalar(document, i == 0 ? CE_TOKEN_NULL : CE_TOKEN_BOOLEAN, at, end);
    }
    for (size_t i = 0; i < CE_COUNT(extensions); i++) {
        if (starts_with(document, at, extensions[i])) return unsure(document);
    }
    return malformed(document, depth <= 1);
}

/* Through the colon, and the spaces after it. */
CE_INLINE const uint8_t *key(ce_document *document, const uint8_t *start, unsigned depth) {
    if (byte_at(document, start) == '\'') return unsure(document);
    if (byte_at(document, start) != '"') return malformed(document, depth <= 1);
    const uint8_t *at = string(document, start);
    if (!at) return NULL;
    if (at - start > MAX_KEY_BYTES) return unsure(document);
    at = skip_spaces(document, at);
    return byte_at(document, at) == ':' ? skip_spaces(document, at + 1) : malformed(document, depth <= 1);
}

/* Counts each item whose value has a token, even if that is an array or object that breaks off. */
CE_INLINE const uint8_t *items(ce_document *document, const uint8_t *at, int closer, unsigned depth, uint32_t *count) {
    at = skip_spaces(document, at);
    if (byte_at(document, at) == closer) return at + 1;
    for (;;) {
        if (closer == '}' && !(at = key(document, at, depth))) return NULL;
        const size_t bytes_before = ce_buffer_size(&document->tokens);
        at = byte_at(document, at) == '"' ? string(document, at) : value(document, at, depth);
        *count += ce_buffer_size(&document->tokens) > bytes_before;
        if (!at) return NULL;
        at = skip_spaces(document, at);
        if (byte_at(document, at) == closer) return at + 1;
        if (byte_at(document, at) != ',') return malformed(document, depth <= 1);
        at = skip_spaces(document, at + 1);
    }
}

static const uint8_t *container(ce_document *document, const uint8_t *at, unsigned depth) {
    const size_t index = token_count(document);
    const bool is_object = *at == '{';
    if (depth > CE_JSON_MAX_DEPTH) return unsure(document);
    if (!add_token(document, (ce_token){.at = at, .kind = is_object ? CE_TOKEN_OBJECT : CE_TOKEN_ARRAY}, at))
        return NULL;
    uint32_t count = 0;
    at = items(document, at + 1, is_object ? '}' : ']', depth, &count);
    ce_token *token = (ce_token *)document->tokens.start + index;
    token->size = count;
    token->span = (uint32_t)(token_count(document) - index);
    return at;
}

static const uint8_t *value(ce_document *document, const uint8_t *at, unsigned depth) {
    const int first = byte_at(document, at);
    if (first == '-' || is_digit(first)) return number(document, at, depth);
    if (first == '{' || first == '[') return container(document, at, depth + 1);
    return first == '"' ? string(document, at) : word(document, at, depth);
}

ce_status ce_document_open(ce_document *document, bool allows_controls, ce_arena *arena, ce_error *err) {
    *document = (ce_document){.allows_controls = allows_controls};
    CE_TRY(ce_buffer_open(&document->tokens, arena, err));
    return ce_buffer_open(&document->unescaped, arena, err);
}

void ce_document_parse(ce_document *document, ce_text text) {
    document->tokens.at = document->tokens.start;
    document->end = text.end;
    const uint8_t *at = skip_spaces(document, text.at);
    document->verdict = at == text.end ? CE_JSON_BLANK : CE_JSON_VALID;
    if (ce_text_size(text) > MAX_TEXT_BYTES) document->verdict = CE_JSON_UNSURE;
    if (document->verdict == CE_JSON_VALID) value(document, at, 0);
    document->root = token_count(document) > 0 ? (const ce_token *)document->tokens.start : NULL;
}

ce_text ce_document_unescape(ce_document *document, const ce_token *string) {
    ce_buffer *out = &document->unescaped;
    ce_text rest = ce_token_source(string);
    for (const uint8_t *backslash; (backslash = memchr(rest.at, '\\', ce_text_size(rest)));) {
        ce_buffer_put_text(out, (ce_text){rest.at, backslash});
        rest.at = backslash + 1;
        ce_put_code_point(out, take_escape(&rest));
    }
    ce_buffer_put_text(out, rest);
    return ce_buffer_take(out);
}

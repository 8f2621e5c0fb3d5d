/* search.c: whether a string holds another, and LIKE. */
#include "functions/scalars.h"
#include "functions/strings/find.h"

CE_SCALAR bool contains(ce_text text, ce_text part) { return ce_text_find(text, part) != NULL; }

CE_SCALAR bool starts_with(ce_text text, ce_text part) {
    const size_t size = ce_text_size(part);
    if (size == 0) return true;
    return size <= ce_text_size(text) && text.at[0] == part.at[0] && memcmp(text.at, part.at, size) == 0;
}

CE_SCALAR bool ends_with(ce_text text, ce_text part) {
    return ce_text_size(part) <= ce_text_size(text) &&
           starts_with((ce_text){text.end - ce_text_size(part), text.end}, part);
}

CE_INLINE ce_status test_each(bool test(ce_text, ce_text), ce_call *call) {
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    const ce_vector texts = call->args[0], parts = call->args[1];
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = test(ce_text_at(&texts, i), ce_text_at(&parts, i));
    return CE_OK;
}

static ce_status contains_batch(ce_call *call) { return test_each(contains, call); }
static ce_status starts_with_batch(ce_call *call) { return test_each(starts_with, call); }
static ce_status ends_with_batch(ce_call *call) { return test_each(ends_with, call); }

/* A LIKE pattern is cut at each %. The first piece must start the string and the last must end it. Each between them
 * takes its leftmost match, which leaves the most for the rest, so nothing is ever tried again. */
enum { ANY_CHAR = 0xFF }; /* Stands for _, since UTF-8 never holds it. */
typedef struct {
    ce_text text;
    bool has_any_char;
} piece;
typedef struct {
    size_t count;
    piece pieces[];
} pattern;

static ce_status bind_like(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    const ce_vector *source = &expr->args[1]->literal, *escapes = &expr->args[2]->literal;
    if (!ce_vector_valid(source, 0) || !ce_vector_valid(escapes, 0) || ce_text_size(ce_text_at(escapes, 0)) != 1) {
        return ce_bad_plan(err, "\"like\" needs a pattern, and an escape of one byte");
    }
    ce_text text = ce_text_at(source, 0);
    const uint8_t escape = *ce_text_at(escapes, 0).at;
    uint8_t *at;
    CE_ALLOC(at, pool, ce_text_size(text), err);
    pattern *like = ce_pool_alloc(pool, sizeof *like + (ce_text_size(text) + 1) * sizeof(piece), err);
    if (!like) return CE_FAILED;
    piece *last = like->pieces;
    *last = (piece){.text = {at, at}};
    while (text.at < text.end) {
        const bool escaped = *text.at == escape;
        if (escaped && ++text.at == text.end) return ce_bad_plan(err, "a LIKE pattern ends with its escape");
        const uint8_t byte = *text.at++;
        if (byte == '%' && !escaped) {
            *++last = (piece){.text = {at, at}};
            continue;
        }
        *at = byte == '_' && !escaped ? ANY_CHAR : byte;
        last->has_any_char |= *at == ANY_CHAR;
        last->text.end = ++at;
    }
    like->count = (size_t)(last - like->pieces) + 1;
    *bound = like;
    return CE_OK;
}

/* Spark matches a Java string, in which each longest start of a sequence that breaks off has become one character. */
static const uint8_t *next_java_char(ce_text text) {
    const uint8_t first = *text.at;
    const uint8_t *at = text.at + 1, *end = text.at + CE_MIN(ce_char_bytes(first), ce_text_size(text));
    const uint8_t least_second = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    if (at < end && (*at < least_second || (first == 0xF4 && *at > 0x8F))) return at;
    while (at < end && (*at & 0xC0) == 0x80) at++;
    return at;
}

/* Where the match of a piece that starts the text ends; NULL if there is none. */
static const uint8_t *match_start(ce_text text, const piece *wanted) {
    for (const uint8_t *at = wanted->text.at; at < wanted->text.end; at++) {
        if (text.at == text.end || (*at != ANY_CHAR && *at != *text.at)) return NULL;
        text.at = *at == ANY_CHAR ? next_java_char(text) : text.at + 1;
    }
    return text.at;
}

/* The same for the leftmost match, or for one that ends the text. */
static const uint8_t *match_by_chars(ce_text text, const piece *wanted, bool at_end) {
    for (; text.at < text.end; text.at = next_java_char(text)) {
        const uint8_t *end = match_start(text, wanted);
        if (end && (!at_end || end == text.end)) return end;
    }
    return NULL;
}

CE_SCALAR bool like(ce_text text, const pattern *wanted) {
    const piece *next = wanted->pieces, *last = next + wanted->count - 1;
    if (ce_text_size(next->text) > 0) text.at = match_start(text, next);
    if (!text.at) return false;
    if (next == last) return text.at == text.end;
    while (++next < last) {
        const uint8_t *found = next->has_any_char ? match_by_chars(text, next, false) : ce_text_find(text, next->text);
        if (!found) return false;
        text.at = next->has_any_char ? found : found + ce_text_size(next->text);
    }
    return last->has_any_char ? match_by_chars(text, last, true) != NULL : ends_with(text, last->text);
}

static ce_status like_batch(ce_call *call) {
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    const ce_vector texts = call->args[0];
    const pattern *wanted = call->bound;
    for (size_t i = 0, rows = call->rows; i < rows; i++) out[i] = like(ce_text_at(&texts, i), wanted);
    return CE_OK;
}

enum { STRING = CE_KIND(CE_STRING), BYTES = STRING | CE_KIND(CE_BINARY), BOOLEAN = CE_KIND(CE_BOOLEAN) };
const ce_function ce_search_functions[] = {
    {"contains", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = contains_batch},
    {"starts_with", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = starts_with_batch},
    {"ends_with", {BYTES, CE_AS_FIRST}, BOOLEAN, .run = ends_with_batch},
    {"like", {STRING, STRING, STRING}, BOOLEAN, .constant_tail = true, .bind = bind_like, .run = like_batch},
    {0},
};

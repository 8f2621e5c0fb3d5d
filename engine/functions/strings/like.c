/* like.c: LIKE.
 *
 * A pattern is cut at each %. The first piece must start the string and the last must end it. Each between them takes
 * its leftmost match, which leaves the most for the rest, so nothing is ever tried again. */
#include "functions/code_points.h"
#include "functions/scalars.h"
#include "functions/strings/find.h"

enum { ANY_CHAR = 0xFF }; /* Stands for _, since UTF-8 never holds it. */
typedef struct {
    ce_text text;
    bool has_any_char;
} piece;
typedef struct {
    size_t count; /* 0 if the pattern is left to Spark. */
    piece *pieces;
    ce_buffer piece_list, bytes;
} pattern;

/* Spark raises the error for a misplaced escape. And since it reads invalid UTF-8 as U+FFFD, a pattern that holds one
 * matches bytes other than its own. */
static size_t cut_pieces(ce_text source, uint8_t escape, piece *pieces, uint8_t *at) {
    piece *last = pieces;
    *last = (piece){.text = {at, at}};
    while (source.at < source.end) {
        const bool escaped = *source.at == escape;
        if (escaped && ++source.at == source.end) return 0;
        const uint8_t *start = source.at;
        const uint32_t code = ce_take_code_point(&source);
        if (code == CE_NO_CODE_POINT || code == CE_REPLACEMENT_CHAR) return 0;
        if (escaped && code != '%' && code != '_' && code != escape) return 0;
        if (code == '%' && !escaped) {
            *++last = (piece){.text = {at, at}};
        } else if (code == '_' && !escaped) {
            *at++ = ANY_CHAR;
            last->has_any_char = true;
        } else {
            while (start < source.at) *at++ = *start++;
        }
        last->text.end = at;
    }
    return (size_t)(last - pieces) + 1;
}

static ce_status compile(ce_text source, uint8_t escape, pattern *out) {
    const size_t size = ce_text_size(source);
    if (!ce_buffer_reserve(&out->piece_list, (size + 1) * sizeof(piece))) return CE_FAILED;
    if (!ce_buffer_reserve(&out->bytes, size)) return CE_FAILED;
    out->pieces = (piece *)out->piece_list.at;
    out->count = cut_pieces(source, escape, out->pieces, out->bytes.at);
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

/* Moves past a piece that starts the text. */
CE_INLINE bool match_start(ce_text *text, const piece *wanted) {
    for (const uint8_t *at = wanted->text.at; at < wanted->text.end; at++) {
        if (text->at == text->end || (*at != ANY_CHAR && *at != *text->at)) return false;
        text->at = *at == ANY_CHAR ? next_java_char(*text) : text->at + 1;
    }
    return true;
}

/* Where the leftmost match ends, or one that ends the text; NULL if there is none. */
static const uint8_t *match_by_chars(ce_text text, const piece *wanted, bool at_end) {
    for (; text.at < text.end; text.at = next_java_char(text)) {
        ce_text rest = text;
        if (match_start(&rest, wanted) && (!at_end || rest.at == rest.end)) return rest.at;
    }
    return NULL;
}

CE_SCALAR bool like(ce_text text, const pattern *wanted) {
    const piece *next = wanted->pieces, *last = next + wanted->count - 1;
    if (ce_text_size(next->text) > 0 && !match_start(&text, next)) return false;
    if (next == last) return text.at == text.end;
    while (++next < last) {
        const uint8_t *found = next->has_any_char ? match_by_chars(text, next, false) : ce_text_find(text, next->text);
        if (!found) return false;
        text.at = next->has_any_char ? found : found + ce_text_size(next->text);
    }
    return last->has_any_char ? match_by_chars(text, last, true) != NULL : ce_text_ends_with(text, last->text);
}

static ce_status like_batch(ce_call *call) {
    uint8_t *out = ce_call_output(call, 1);
    if (!out) return CE_FAILED;
    const ce_vector texts = call->args[0], sources = call->args[1];
    const uint8_t escape = *ce_text_at(&call->args[2], 0).at;
    pattern wanted;
    CE_TRY(ce_buffer_open(&wanted.piece_list, call->frame->arena, call->frame->err));
    CE_TRY(ce_buffer_open(&wanted.bytes, call->frame->arena, call->frame->err));
    for (size_t i = 0, rows = call->rows; i < rows; i++) {
        if (i == 0 || sources.encoding == CE_FLAT) CE_TRY(compile(ce_text_at(&sources, i), escape, &wanted));
        out[i] = wanted.count > 0 && like(ce_text_at(&texts, i), &wanted);
        if (wanted.count == 0) CE_TRY(ce_call_decline(call, i));
    }
    return CE_OK;
}

static ce_status bind_like(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    (void)pool, (void)bound;
    const ce_expr *escape = expr->args[2];
    const bool is_known = escape->form == CE_EXPR_LITERAL && ce_vector_valid(&escape->literal, 0);
    if (is_known && ce_text_size(ce_text_at(&escape->literal, 0)) == 1) return CE_OK;
    return ce_bad_plan(err, "\"like\" needs a constant escape of one byte");
}

enum { STRING = CE_KIND(CE_STRING) };
const ce_function ce_like_functions[] = {
    {"like", {STRING, STRING, STRING}, CE_KIND(CE_BOOLEAN), .bind = bind_like, .run = like_batch},
    {0},
};

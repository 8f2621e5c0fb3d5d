/* document.h: JSON text as a list of tokens, for every function that reads it.
 *
 * Spark reads with Jackson, which allows more than JSON does. So a text is called valid or malformed only where Jackson
 * is certain to agree. Like Spark, this ignores whatever follows the first value. */
#pragma once
#include "functions/code_points.h"

enum { CE_JSON_MAX_DEPTH = 64 };

typedef enum {
    CE_TOKEN_NULL,
    CE_TOKEN_BOOLEAN,
    CE_TOKEN_INTEGER,
    CE_TOKEN_REAL, /* A number with a fraction or an exponent. */
    CE_TOKEN_STRING,
    CE_TOKEN_ARRAY,  /* Followed by its elements. */
    CE_TOKEN_OBJECT, /* Followed by a string and a value for each member. */
} ce_token_kind;

typedef struct {
    const uint8_t *at; /* Its text; for a string, without the quotes. */
    uint32_t size;     /* In bytes; or in elements or members. */
    uint32_t span;     /* In tokens, with all those inside it. */
    ce_token_kind kind;
    bool has_escapes;
    bool is_plain; /* A string that Jackson would write just as it stands. */
} ce_token;

typedef enum { CE_JSON_VALID, CE_JSON_BLANK, CE_JSON_MALFORMED, CE_JSON_UNSURE } ce_json_verdict;

typedef struct {
    bool allows_controls; /* Unescaped, in strings. */
    ce_json_verdict verdict;
    /* If the text is malformed, the tokens before the fault, or NULL if there are none. */
    const ce_token *root;
    const uint8_t *end;
    /* Spark swallows a fault inside a field's value, reads on, and may keep some fields. It cannot if the text ends
     * within a string, or if the fault is in the punctuation, words or numbers of the outermost level. */
    bool fault_is_final;
    ce_buffer tokens, unescaped;
} ce_document;

CE_CHECKED ce_status ce_document_open(ce_document *document, bool allows_controls, ce_arena *arena, ce_error *err);
/* Borrows the text, and forgets the last one's tokens. */
void ce_document_parse(ce_document *document, ce_text text);
/* Whether anything has failed since it was opened. */
CE_CHECKED CE_INLINE ce_status ce_document_status(const ce_document *document) {
    return document->tokens.status == CE_OK ? document->unescaped.status : CE_FAILED;
}

ce_text ce_document_unescape(ce_document *document, const ce_token *string);

CE_INLINE ce_text ce_token_source(const ce_token *scalar) { return (ce_text){scalar->at, scalar->at + scalar->size}; }
/* A string's characters, which last as long as the text and the arena. */
CE_INLINE ce_text ce_token_text(ce_document *document, const ce_token *string) {
    return string->has_escapes ? ce_document_unescape(document, string) : ce_token_source(string);
}
CE_INLINE const ce_token *ce_next_element(const ce_token *element) { return element + element->span; }
/* A member's value is the token after its key. */
CE_INLINE const ce_token *ce_next_key(const ce_token *key) { return ce_next_element(key + 1); }

CE_INLINE bool ce_text_equal(ce_text a, ce_text b) {
    return ce_text_size(a) == ce_text_size(b) && memcmp(a.at, b.at, ce_text_size(a)) == 0;
}

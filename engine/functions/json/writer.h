/* writer.h: JSON as Jackson writes it. */
#pragma once
#include "functions/json/document.h"

typedef struct {
    ce_buffer out;
    /* Writing to bytes, Jackson escapes the surrogates of characters beyond U+FFFF. Writing to a string, it does not.
     */
    bool escapes_surrogates;
    bool unsure; /* Something written may differ from Jackson's. */
} ce_json_writer;

/* With its quotes. */
void ce_json_write_string(ce_json_writer *writer, ce_text text);
/* A value with all that is in it. Spaces go, escapes are made anew, and reals pass through a double. */
void ce_json_write_token(ce_json_writer *writer, ce_document *document, const ce_token *token);
/* A string's own characters, or the JSON of any other value. */
ce_text ce_json_token_as_text(ce_json_writer *writer, ce_document *document, const ce_token *token);

/* atoms.h: booleans, numbers and times, between JSON and the engine's values. */
#pragma once
#include "functions/json/document.h"

typedef enum {
    CE_FITS,
    CE_MISFIT, /* Spark rejects the value for the type. */
    CE_FIT_UNSURE,
} ce_json_fit;

/* Writes a token that is not null to `out`, in the type's width. */
ce_json_fit ce_json_read_atom(const ce_token *token, const ce_type *type, void *out);

/* These return false if they are unsure what Spark writes. */
bool ce_json_write_atom(ce_buffer *out, const ce_type *type, const void *value);
/* The double that is nearest to a number in JSON. */
bool ce_json_rewrite_real(ce_buffer *out, ce_text text);

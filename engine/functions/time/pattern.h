/* pattern.h: patterns such as "yyyy-MM-dd", which the plugin has checked and cut into tokens. */
#pragma once
#include "functions/time/zone.h"

enum {
    CE_TOKEN_LITERAL = '\'', /* Its count is a byte of text. */
    CE_TOKEN_FRACTION = '.', /* As casts write it. */
};

/* A letter of java.time's, and how often it is repeated. */
typedef struct {
    char letter;
    uint8_t count;
} ce_pattern_token;

typedef struct {
    const ce_pattern_token *tokens, *end;
    size_t max_text_bytes;
    ce_zone zone;
} ce_time_pattern;

/* The `bind` of a function whose last two arguments are a pattern and a zone. */
CE_CHECKED ce_status ce_bind_time_pattern(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err);

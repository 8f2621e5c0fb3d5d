#include "functions/time/pattern.h"

enum { MAX_COUNT = 9, MAX_FIELD_BYTES = 10 };

ce_status ce_bind_time_pattern(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    const ce_string *bytes = expr->args[expr->arg_count - 2]->literal.values;
    ce_time_pattern *pattern;
    CE_ZALLOC(pattern, pool, 1, err);
    *bound = pattern;
    pattern->tokens = (const ce_pattern_token *)ce_string_data(bytes);
    pattern->end = pattern->tokens + bytes->size / sizeof *pattern->tokens;
    for (const ce_pattern_token *token = pattern->tokens; token < pattern->end; token++) {
        const bool is_literal = token->letter == CE_TOKEN_LITERAL;
        if (!is_literal && (token->count < 1 || token->count > MAX_COUNT)) {
            return ce_bad_plan(err, "a pattern repeats a letter %d times", token->count);
        }
        pattern->max_text_bytes += is_literal ? 1 : MAX_FIELD_BYTES;
    }
    return ce_zone_build(expr->args[expr->arg_count - 1], pool, &pattern->zone, err);
}

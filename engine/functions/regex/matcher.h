/* matcher.h: finds what java.util.regex.Matcher would, or says that it is unsure.
 *
 * Nothing here fails. A refused pattern, invalid UTF-8, a search that passes a limit and a lack of memory all set
 * `unsure`, and Spark's code then takes the row. */
#pragma once
#include "functions/regex/syntax.h"

typedef struct {
    bool unsure;   /* Of anything since the text was set. */
    ce_text match; /* The last. */
    ce_regex_traits traits;
    ce_text text;
    const uint8_t *next_start; /* NULL once there can be no more matches. */
    bool text_is_ascii;
    struct ce_matcher_programs *programs;
} ce_matcher;

/* The pool owns *out, and the machine code that it generates. */
CE_CHECKED ce_status ce_matcher_open(ce_pool *pool, ce_matcher **out, ce_error *err);
/* Costs little if the pattern is the same as the last. */
void ce_matcher_set_pattern(ce_matcher *matcher, ce_text pattern);
/* Borrows the text. */
void ce_matcher_set_text(ce_matcher *matcher, ce_text text);
/* Moves on to the next match. */
bool ce_matcher_find(ce_matcher *matcher);
/* Of the last match. Empty if the group took no part. */
ce_text ce_matcher_group(ce_matcher *matcher, int64_t group);

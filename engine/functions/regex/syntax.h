/* syntax.h: Java's regular expressions, rewritten for PCRE2.
 *
 * Only syntax that means the same to both is accepted, and the rest is refused, along with whatever Java rejects.
 * Classes, line ends and letter case are all spelled out, so the result depends on none of PCRE2's options. */
#pragma once
#include "functions/code_points.h"

enum { CE_REGEX_MAX_GROUPS = 63 };

typedef struct {
    unsigned group_count;
    /* A bit for each group that Java may leave holding the text of an attempt that it has backed out of. */
    uint64_t unsteady_groups;
    /* Above this code point in a text, Java's answer depends on its version or on UTF-16. */
    uint32_t highest_char;
    /* PCRE2 10.42 skips starts that it takes to be hopeless. With alternatives in a group or with a lookaround, some
     * are not: it finds no (?:a|baa)x*a in "baa". */
    bool needs_every_start;
    /* The only text that matches. Empty unless the pattern is that simple. */
    ce_text literal;
} ce_regex_traits;

/* False if the pattern is refused, or on failure. With `for_ascii` the result is for PCRE2's faster byte mode, and good
 * only for ASCII texts. */
bool ce_regex_translate(ce_text pattern, bool for_ascii, ce_arena *arena, ce_text *out, ce_regex_traits *traits,
                        ce_error *err);

#include "functions/regex/matcher.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "functions/strings/find.h"

/* A search that passes these goes to Java, which is safe from some of the patterns that take PCRE2 for ever. */
enum { MAX_STEPS = 1 << 20, MAX_HEAP_KIB = 1024 };
/* Machine code takes as long to generate as the interpreter does for this much text, and a pattern from a column may
 * be used only once. A search counts for some bytes besides its own. */
enum { JIT_AFTER_BYTES = 4096, SEARCH_COST_BYTES = 64 };

typedef struct {
    enum { UNCOMPILED, REFUSED, INTERPRETED, NEVER_JITTED, JITTED } state;
    pcre2_code *code;
    size_t searched_bytes;
} program;

typedef struct ce_matcher_programs {
    ce_arena arena; /* For the pattern and its translations. */
    ce_error ignored;
    ce_text pattern, ascii_source; /* No pattern at first, or if it could not be copied. */
    bool refused;
    program for_ascii, for_unicode;
    pcre2_compile_context *compile_context;
    pcre2_match_context *match_context;
    pcre2_match_data *match_data;
} programs;

static void *allocate(size_t bytes, void *context) {
    programs *owner = context;
    return ce_pool_alloc(owner->arena.pool, bytes, &owner->ignored);
}

static void release(void *memory, void *context) {
    (void)context;
    ce_pool_free(memory);
}

static void forget_pattern(void *context) {
    programs *owner = context;
    pcre2_code_free(owner->for_ascii.code);
    pcre2_code_free(owner->for_unicode.code);
    owner->for_ascii = owner->for_unicode = (program){0};
    owner->pattern = (ce_text){0};
    owner->refused = true;
    ce_error_reset(&owner->ignored);
}

ce_status ce_matcher_open(ce_pool *pool, ce_matcher **out, ce_error *err) {
    programs *owner;
    CE_ZALLOC(*out, pool, 1, err);
    CE_ZALLOC(owner, pool, 1, err);
    (*out)->programs = owner;
    owner->arena.pool = pool;
    owner->refused = true;
    CE_TRY(ce_pool_defer(pool, forget_pattern, owner, err));
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, owner);
    if (memory) {
        owner->compile_context = pcre2_compile_context_create(memory);
        owner->match_context = pcre2_match_context_create(memory);
        owner->match_data = pcre2_match_data_create(CE_REGEX_MAX_GROUPS + 1, memory);
    }
    if (!owner->compile_context || !owner->match_context || !owner->match_data) {
        ce_error_format(err, CE_ERROR_OUT_OF_MEMORY, "there is no memory for a regular expression");
        return CE_FAILED;
    }
    pcre2_set_match_limit(owner->match_context, MAX_STEPS);
    pcre2_set_heap_limit(owner->match_context, MAX_HEAP_KIB);
    return CE_OK;
}

void ce_matcher_set_pattern(ce_matcher *matcher, ce_text pattern) {
    programs *owner = matcher->programs;
    const size_t size = ce_text_size(pattern);
    if (owner->pattern.at && size == ce_text_size(owner->pattern) && memcmp(pattern.at, owner->pattern.at, size) == 0) {
        return;
    }
    forget_pattern(owner);
    ce_arena_reset(&owner->arena);
    uint8_t *copy = ce_arena_alloc(&owner->arena, size, &owner->ignored);
    if (!copy) return;
    owner->pattern = (ce_text){copy, mempcpy(copy, pattern.at, size)};
    owner->refused =
        !ce_regex_translate(pattern, true, &owner->arena, &owner->ascii_source, &matcher->traits, &owner->ignored);
}

void ce_matcher_set_text(ce_matcher *matcher, ce_text text) {
    const uint32_t highest = matcher->programs->refused ? CE_NO_CODE_POINT : ce_highest_code_point(text);
    matcher->unsure = highest > matcher->traits.highest_char;
    matcher->text_is_ascii = highest == CE_LAST_ASCII;
    matcher->text = text;
    matcher->match = (ce_text){0};
    matcher->next_start = text.at;
}

static pcre2_code *compile(const ce_matcher *matcher) {
    programs *owner = matcher->programs;
    ce_text source = owner->ascii_source;
    uint32_t options = matcher->traits.needs_every_start ? PCRE2_NO_START_OPTIMIZE : 0;
    if (!matcher->text_is_ascii) {
        ce_regex_traits traits;
        if (!ce_regex_translate(owner->pattern, false, &owner->arena, &source, &traits, &owner->ignored)) return NULL;
        options |= PCRE2_UTF;
    }
    int error;
    size_t error_offset;
    return pcre2_compile(source.at, ce_text_size(source), options, &error, &error_offset, owner->compile_context);
}

static const program *prepare_program(const ce_matcher *matcher) {
    programs *owner = matcher->programs;
    program *chosen = matcher->text_is_ascii ? &owner->for_ascii : &owner->for_unicode;
    if (chosen->state == UNCOMPILED) {
        chosen->code = compile(matcher);
        chosen->state = chosen->code ? INTERPRETED : REFUSED;
    }
    if (chosen->state != INTERPRETED) return chosen;
    chosen->searched_bytes += SEARCH_COST_BYTES + (size_t)(matcher->text.end - matcher->next_start);
    if (chosen->searched_bytes > JIT_AFTER_BYTES) {
        chosen->state = pcre2_jit_compile(chosen->code, PCRE2_JIT_COMPLETE) == 0 ? JITTED : NEVER_JITTED;
    }
    return chosen;
}

static bool find_pattern(ce_matcher *matcher) {
    const programs *owner = matcher->programs;
    const program *chosen = prepare_program(matcher);
    const ce_text text = matcher->text;
    int result = PCRE2_ERROR_BADDATA;
    if (chosen->state != REFUSED) {
        result = (chosen->state == JITTED ? pcre2_jit_match : pcre2_match)(
            chosen->code, text.at, ce_text_size(text), (size_t)(matcher->next_start - text.at), PCRE2_NO_UTF_CHECK,
            owner->match_data, owner->match_context);
    }
    if (result < 0) {
        matcher->unsure = result != PCRE2_ERROR_NOMATCH;
        return false;
    }
    const size_t *offsets = pcre2_get_ovector_pointer(owner->match_data);
    matcher->match = (ce_text){text.at + offsets[0], text.at + offsets[1]};
    return true;
}

static bool find_literal(ce_matcher *matcher) {
    const ce_text literal = matcher->traits.literal;
    const uint8_t *found = ce_text_find((ce_text){matcher->next_start, matcher->text.end}, literal);
    if (found) matcher->match = (ce_text){found, found + ce_text_size(literal)};
    return found != NULL;
}

/* After an empty match Java moves on by one UTF-16 unit, which may be half a character. */
static void step_past_empty_match(ce_matcher *matcher) {
    const uint8_t *at = matcher->match.end;
    const unsigned size = at < matcher->text.end ? ce_char_bytes(*at) : 0;
    matcher->next_start = size ? at + size : NULL;
    matcher->unsure |= size == 4;
}

bool ce_matcher_find(ce_matcher *matcher) {
    if (matcher->match.at && matcher->match.at == matcher->match.end) step_past_empty_match(matcher);
    if (matcher->unsure || !matcher->next_start) return false;
    const bool found = ce_text_size(matcher->traits.literal) > 0 ? find_literal(matcher) : find_pattern(matcher);
    if (found) matcher->next_start = matcher->match.end;
    return found;
}

ce_text ce_matcher_group(ce_matcher *matcher, int64_t group) {
    const uint8_t *base = matcher->text.at;
    if (group == 0) return matcher->match;
    if (group < 0 || group > matcher->traits.group_count || matcher->traits.unsteady_groups >> group & 1) {
        matcher->unsure = true;
        return (ce_text){base, base};
    }
    const size_t *offsets = pcre2_get_ovector_pointer(matcher->programs->match_data) + 2 * group;
    return offsets[0] == PCRE2_UNSET ? (ce_text){base, base} : (ce_text){base + offsets[0], base + offsets[1]};
}

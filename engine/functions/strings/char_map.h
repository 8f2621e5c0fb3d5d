/* char_map.h: what each character becomes. The plugin makes these maps, so the engine knows no version of Unicode.
 *
 * A map comes as a string of runs, in which a number is spelled as the character with that code. A run is its first
 * and last character, the stride from one to the next, a step, a count, and that many characters: the target of the
 * first. The step is added to the first of these for each further character of the run. */
#pragma once
#include "functions/strings/utf8.h"

enum { CE_CHAR_PAGE = 256, CE_CHAR_CODES = 0x110000 };

typedef struct {
    uint8_t bytes[7];
    uint8_t size_plus_one; /* 0 if the character stays as it is. */
} ce_char_target;

typedef struct {
    uint16_t page_of[CE_CHAR_CODES / CE_CHAR_PAGE]; /* Page 0 changes nothing. */
    ce_char_target (*pages)[CE_CHAR_PAGE];
    size_t page_count;
    size_t growth; /* No target has more than this many times the bytes of its character. */
} ce_char_map;

CE_CHECKED ce_status ce_char_map_parse(const ce_expr *literal, ce_pool *pool, ce_char_map *out, ce_error *err);
/* The `bind` of a function whose arguments after the first are maps. It gives an array of them. */
CE_CHECKED ce_status ce_char_maps_bind(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err);

CE_INLINE const ce_char_target *ce_char_map_find(const ce_char_map *map, int32_t code) {
    return &map->pages[map->page_of[(uint32_t)code / CE_CHAR_PAGE]][(uint32_t)code % CE_CHAR_PAGE];
}

/* Moves a character from a text to `at`, as its target, and returns the end of that. NULL for invalid UTF-8. */
CE_INLINE uint8_t *ce_map_char(const ce_char_map *map, ce_text *text, uint8_t *at) {
    const uint8_t *first = text->at;
    const int32_t code = ce_decode_char(text);
    if (code == CE_INVALID_CHAR) return NULL;
    const ce_char_target *target = ce_char_map_find(map, code);
    ce_store64(at, target->size_plus_one ? ce_load64(target) : ce_load64(first));
    return at + (target->size_plus_one ? target->size_plus_one - 1 : text->at - first);
}

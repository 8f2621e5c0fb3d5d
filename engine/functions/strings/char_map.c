#include "functions/strings/char_map.h"

enum { MOST_TARGET_CHARS = 3 };

typedef struct {
    int32_t first, last, stride, step, count;
    int32_t target[MOST_TARGET_CHARS];
} run;

static bool take_number(ce_text *text, int32_t *out) {
    *out = text->at < text->end ? ce_decode_char(text) : CE_INVALID_CHAR;
    return *out != CE_INVALID_CHAR;
}

static bool take_run(ce_text *text, run *out) {
    bool good = take_number(text, &out->first) && take_number(text, &out->last) && take_number(text, &out->stride) &&
                take_number(text, &out->step) && take_number(text, &out->count);
    good = good && out->stride > 0 && out->count <= MOST_TARGET_CHARS;
    for (int32_t i = 0; good && i < out->count; i++) good = take_number(text, &out->target[i]);
    return good;
}

static ce_status add_page(ce_char_map *map, ce_pool *pool, ce_error *err) {
    const size_t page_bytes = sizeof *map->pages;
    CE_TRY(ce_pool_grow(pool, &map->pages, map->page_count * page_bytes, (map->page_count + 1) * page_bytes, err));
    memset(map->pages[map->page_count++], 0, page_bytes);
    return CE_OK;
}

static ce_status add_run(ce_char_map *map, run next, ce_pool *pool, ce_error *err) {
    for (int32_t code = next.first; code <= next.last; code += next.stride, next.target[0] += next.step) {
        uint16_t *page = &map->page_of[code / CE_CHAR_PAGE];
        if (*page == 0) {
            *page = (uint16_t)map->page_count;
            CE_TRY(add_page(map, pool, err));
        }
        uint8_t bytes[MOST_TARGET_CHARS * CE_MAX_CHAR_BYTES];
        const size_t source_size = (size_t)(ce_encode_char(bytes, code) - bytes);
        uint8_t *end = bytes;
        for (int32_t i = 0; i < next.count; i++) end = ce_encode_char(end, next.target[i]);
        const size_t size = (size_t)(end - bytes);
        ce_char_target *target = &map->pages[*page][code % CE_CHAR_PAGE];
        if (size > sizeof target->bytes || next.target[0] >= CE_CHAR_CODES) {
            return ce_bad_plan(err, "a character's target is too large");
        }
        memcpy(target->bytes, bytes, size);
        target->size_plus_one = (uint8_t)(size + 1);
        while (size > map->growth * source_size) map->growth++;
    }
    return CE_OK;
}

ce_status ce_char_map_parse(const ce_expr *literal, ce_pool *pool, ce_char_map *out, ce_error *err) {
    *out = (ce_char_map){.growth = 1};
    CE_TRY(add_page(out, pool, err));
    for (ce_text text = ce_text_at(&literal->literal, 0); text.at < text.end;) {
        run next = {0};
        if (!take_run(&text, &next)) return ce_bad_plan(err, "a map of characters is malformed");
        CE_TRY(add_run(out, next, pool, err));
    }
    return CE_OK;
}

ce_status ce_char_maps_bind(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    ce_char_map *maps;
    CE_ALLOC(maps, pool, expr->arg_count - 1, err);
    for (size_t i = 1; i < expr->arg_count; i++) CE_TRY(ce_char_map_parse(expr->args[i], pool, &maps[i - 1], err));
    *bound = maps;
    return CE_OK;
}

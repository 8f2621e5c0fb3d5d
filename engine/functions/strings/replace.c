/* replace.c: exchanging a string's parts or characters. */
#include "functions/strings/char_map.h"
#include "functions/strings/find.h"
#include "functions/strings/row.h"

CE_SCALAR ce_text replace(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    const ce_text old = ce_row_text(row, 1), fresh = ce_row_text(row, 2);
    const uint8_t *found = old.at < old.end ? ce_text_find(text, old) : NULL;
    if (!found) return text;
    size_t size = ce_text_size(text);
    if (ce_text_size(fresh) > ce_text_size(old)) {
        size += (ce_text_size(fresh) - ce_text_size(old)) * ce_text_count((ce_text){found, text.end}, old);
    }
    uint8_t *at = ce_row_room(row, size);
    if (!at) return ce_empty_text();
    for (; found; found = ce_text_find(text, old)) {
        at = ce_put_text(ce_put_text(at, (ce_text){text.at, found}), fresh);
        text.at = found + ce_text_size(old);
    }
    return ce_row_written(row, ce_put_text(at, text));
}

CE_SCALAR ce_text translate(ce_row *row) {
    const ce_char_map *map = row->call->bound;
    ce_text text = ce_row_text(row, 0);
    uint8_t *at = ce_row_room(row, map->growth * ce_text_size(text));
    if (!at) return ce_empty_text();
    while (at && text.at < text.end) at = ce_map_char(map, &text, at);
    return at ? ce_row_written(row, at) : ce_row_decline(row);
}

/* The map gives a character's class as a byte from 1 to 3, and leaves out the others. */
enum { CLASSES = 4 };
typedef struct {
    ce_char_map classes;
    ce_text masks[CLASSES]; /* Empty for a class that shows. */
    size_t growth;
} masking;

static ce_status bind_mask(const ce_expr *expr, ce_pool *pool, const void **bound, ce_error *err) {
    masking *plan;
    CE_ALLOC(plan, pool, 1, err);
    plan->growth = 1;
    for (size_t i = 0; i < CLASSES; i++) {
        plan->masks[i] = ce_text_at(&expr->args[2 + i]->literal, 0);
        plan->growth = CE_MAX(plan->growth, ce_text_size(plan->masks[i]));
    }
    *bound = plan;
    return ce_char_map_parse(expr->args[1], pool, &plan->classes, err);
}

static ce_text mask(ce_row *row) {
    const masking *plan = row->call->bound;
    ce_text text = ce_row_text(row, 0);
    uint8_t *at = ce_row_room(row, plan->growth * ce_text_size(text));
    if (!at) return ce_empty_text();
    while (text.at < text.end) {
        const uint8_t *first = text.at;
        const int32_t code = ce_decode_char(&text);
        if (code == CE_INVALID_CHAR) return ce_row_decline(row);
        const ce_text cover = plan->masks[ce_char_map_find(&plan->classes, code)->bytes[0] % CLASSES];
        at = ce_put_text(at, cover.at < cover.end ? cover : (ce_text){first, text.at});
        if (code > 0xFFFF) at = ce_put_text(at, cover); /* Spark masks each half of a surrogate pair. */
    }
    return ce_row_written(row, at);
}

static ce_text reverse(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    const size_t size = ce_text_size(text);
    uint8_t *start = ce_row_room(row, size);
    if (!start) return ce_empty_text();
    for (uint8_t *at = start + size; text.at < text.end;) {
        if (ce_text_size(text) >= 8 && !(ce_load64(text.at) & CE_HIGH_BITS)) {
            ce_store64(at -= 8, __builtin_bswap64(ce_load64(text.at)));
            text.at += 8;
        } else {
            for (ce_text next = ce_take_char(&text); next.at < next.end;) *--at = *--next.end;
        }
    }
    return ce_row_written(row, start + size);
}

static ce_text quote(ce_row *row) {
    ce_text text = ce_row_text(row, 0);
    if (!ce_text_is_valid(text)) return ce_row_decline(row);
    uint8_t *at = ce_row_room(row, 2 * ce_text_size(text) + 2);
    if (!at) return ce_empty_text();
    *at++ = '\'';
    for (; text.at < text.end; text.at++) {
        if (*text.at == '\'') *at++ = '\\';
        *at++ = *text.at;
    }
    *at++ = '\'';
    return ce_row_written(row, at);
}

static ce_status replace_batch(ce_call *call) { return ce_map_to_text(replace, call); }
static ce_status translate_batch(ce_call *call) { return ce_map_to_text(translate, call); }
static ce_status mask_batch(ce_call *call) { return ce_map_to_text(mask, call); }
static ce_status reverse_batch(ce_call *call) { return ce_map_to_text(reverse, call); }
static ce_status quote_batch(ce_call *call) { return ce_map_to_text(quote, call); }

const ce_function ce_string_replace_functions[] = {
    {"replace", {CE_TEXTS, CE_TEXTS, CE_TEXTS}, CE_TEXTS, .run = replace_batch},
    {"translate",
     {CE_TEXTS, CE_TEXTS},
     CE_TEXTS,
     .constant_tail = true,
     .bind = ce_char_maps_bind,
     .run = translate_batch},
    {"mask",
     {CE_TEXTS, CE_TEXTS, CE_TEXTS, CE_TEXTS, CE_TEXTS, CE_TEXTS},
     CE_TEXTS,
     .constant_tail = true,
     .bind = bind_mask,
     .run = mask_batch},
    {"reverse", {CE_TEXTS}, CE_TEXTS, .run = reverse_batch},
    {"quote", {CE_TEXTS}, CE_TEXTS, .run = quote_batch},
    {0},
};

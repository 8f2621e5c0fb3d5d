/* collection_text.c: strings from arrays, and maps from strings. */
#include "functions/collections/map.h"
#include "functions/strings/utf8.h"

typedef struct {
    ce_vector array, items;
    const ce_vector *separators, *replacements; /* Without replacements, nulls are left out. */
} joiner;

CE_INLINE size_t append(uint8_t *buffer, size_t size, ce_text text) {
    if (buffer) ce_copy_padded(buffer + size, text.at, ce_text_size(text));
    return size + ce_text_size(text);
}

/* Returns the size. Without a buffer, it only counts. */
CE_INLINE size_t join_row(const joiner *join, size_t row, uint8_t *buffer) {
    const ce_span span = ce_span_at(&join->array, row);
    size_t size = 0;
    bool started = false;
    for (uint32_t i = span.start; i < ce_span_end(span); i++) {
        const bool valid = ce_valid(join->items.validity, i);
        if (!valid && !join->replacements) continue;
        if (started) size = append(buffer, size, ce_text_at(join->separators, row));
        size = append(buffer, size, valid ? ce_text_at(&join->items, i) : ce_text_at(join->replacements, row));
        started = true;
    }
    return size;
}

/* A replacement for nulls is the first argument, since Spark evaluates it first. */
static ce_status array_join(ce_call *call) {
    const size_t first = call->arg_count - 2;
    joiner join = {.separators = &call->args[first + 1], .replacements = first ? call->args : NULL};
    size_t total_bytes = 0;
    CE_TRY(ce_list_keys(call, &call->args[first], &join.array, &join.items));
    for (size_t row = 0; row < call->rows; row++) {
        if (ce_call_has_row(call, row)) total_bytes += join_row(&join, row, NULL);
    }
    uint8_t *at;
    CE_TRY(ce_check_batch_bytes(total_bytes, call->frame->err));
    CE_SCRATCH(at, call->frame->arena, total_bytes, call->frame->err);
    ce_string *out = ce_call_output(call, sizeof *out);
    if (!out) return CE_FAILED;
    for (size_t row = 0; row < call->rows; row++) {
        out[row] = ce_string_of(at, ce_call_has_row(call, row) ? (uint32_t)join_row(&join, row, at) : 0);
        at += out[row].size;
    }
    return CE_OK;
}

/* Returns the text up to a separator, and leaves in *rest what follows it: NULL if there is none. */
static ce_text split_off(ce_text *rest, ce_text separator) {
    const ce_text text = *rest;
    const size_t size = ce_text_size(separator);
    const uint8_t *found = size ? memmem(text.at, ce_text_size(text), separator.at, size) : NULL;
    rest->at = found ? found + size : NULL;
    return (ce_text){text.at, found ? found : text.end};
}

static ce_string view_of(ce_text text) { return ce_string_of(text.at, (uint32_t)ce_text_size(text)); }

enum { TEXT = 1, PAIR_SEPARATOR, KEY_SEPARATOR }; /* The arguments of str_to_map, after the flag. */

/* Spark replaces invalid UTF-8 as it splits. */
static ce_status count_pairs(ce_call *call, ce_span *spans, size_t *total) {
    for (size_t row = 0; row < call->rows; *total += spans[row++].count) {
        spans[row] = (ce_span){(uint32_t)*total, 0};
        if (!ce_call_has_row(call, row)) continue;
        ce_text rest = ce_text_at(&call->args[TEXT], row);
        if (!ce_text_is_valid(rest)) CE_TRY(ce_call_decline(call, row));
        for (; rest.at; spans[row].count++) split_off(&rest, ce_text_at(&call->args[PAIR_SEPARATOR], row));
    }
    return ce_check_batch_bytes(*total, call->frame->err);
}

static ce_status str_to_map(ce_call *call) {
    ce_arena *arena = call->frame->arena;
    ce_error *err = call->frame->err;
    ce_span *spans;
    ce_string *keys, *values;
    uint64_t *valid;
    size_t total = 0;
    CE_SCRATCH(spans, arena, call->rows, err);
    CE_TRY(count_pairs(call, spans, &total));
    CE_SCRATCH(keys, arena, total, err);
    CE_SCRATCH(values, arena, total, err);
    CE_SCRATCH(valid, arena, ce_words(total), err);
    memset(valid, 0, ce_words(total) * sizeof *valid);
    for (size_t row = 0; row < call->rows; row++) {
        ce_text rest = ce_text_at(&call->args[TEXT], row);
        for (uint32_t i = spans[row].start; i < ce_span_end(spans[row]); i++) {
            ce_text pair = split_off(&rest, ce_text_at(&call->args[PAIR_SEPARATOR], row));
            keys[i] = view_of(split_off(&pair, ce_text_at(&call->args[KEY_SEPARATOR], row)));
            values[i] = pair.at ? view_of(pair) : (ce_string){0};
            if (pair.at) ce_bit_set(valid, i);
        }
    }
    const ce_type *string = ce_type_of(CE_STRING);
    const ce_vector children[] = {ce_flat(string, sizeof *keys, keys, NULL),
                                  ce_flat(string, sizeof *values, values, valid)};
    CE_TRY(ce_return_list(call, spans, (ce_elements){children, total}));
    return ce_check_map_keys(call);
}

static bool joins_strings(const ce_call_site *site) {
    return ce_arg_type(site, site->arg_count - 2)->children->kind == CE_STRING;
}

static bool maps_strings(const ce_call_site *site) {
    return site->type->children[0].kind == CE_STRING && site->type->children[1].kind == CE_STRING;
}

enum { ARRAY = CE_AN_ARRAY, STRING = CE_KIND(CE_STRING) };
const ce_function ce_collection_text_functions[] = {
    {"array_join", {ARRAY, STRING}, STRING, .opens = true, .fits = joins_strings, .run = array_join},
    {"array_join", {STRING, ARRAY, STRING}, STRING, .opens = true, .fits = joins_strings, .run = array_join},
    {"str_to_map", {CE_A_FLAG, STRING, STRING, STRING}, CE_A_MAP, .fits = maps_strings, .run = str_to_map},
    {0},
};

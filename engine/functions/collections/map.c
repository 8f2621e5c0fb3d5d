/* map.c: making maps, and taking them apart. */
#include "functions/collections/map.h"

#include "functions/collections/element_set.h"

/* Sets *found if some key is repeated and its last value is to win. */
static ce_status decline_bad_keys(ce_call *call, const ce_vector *map, ce_element_set *set, bool *found) {
    bool repeats = false, bad = false;
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        if (ce_list_is_new(map, row)) {
            const ce_span span = ce_span_at(map, row);
            CE_TRY(ce_element_set_reset(set, span.count));
            repeats = false;
            for (uint32_t i = span.start; i < ce_span_end(span); i++) repeats |= ce_element_set_add(set, i) != i;
            bad = ce_span_has_null(&set->keys, span) || ce_span_has_odd_float(&set->keys, span);
        }
        if (bad || (repeats && !ce_call_flag(call, 0))) {
            CE_TRY(ce_call_decline(call, row));
        } else {
            *found |= repeats;
        }
    }
    return CE_OK;
}

/* A key stays where it first came. */
static ce_status keep_last_values(ce_call *call, const ce_vector *map, ce_element_set *set) {
    ce_picks keys, values;
    uint32_t *places; /* Of each key that is kept, within its row. */
    CE_TRY(ce_picks_open(call, &keys));
    CE_TRY(ce_picks_open(call, &values));
    CE_SCRATCH(places, call->frame->arena, map->entry_count, call->frame->err);
    for (size_t row = 0; row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        const ce_span span = ce_span_at(map, row);
        uint32_t *row_keys, *row_values, count = 0;
        CE_TRY(ce_element_set_reset(set, span.count));
        CE_TRY(ce_picks_room(&keys, span.count, &row_keys));
        CE_TRY(ce_picks_room(&values, span.count, &row_values));
        for (uint32_t i = span.start; i < ce_span_end(span); i++) {
            const uint32_t first = ce_element_set_add(set, i);
            if (first == i) row_keys[places[i] = count++] = i;
            row_values[places[first]] = i;
        }
        ce_picks_keep(&keys, row, count);
        ce_picks_keep(&values, row, count);
    }
    ce_vector children[2];
    CE_TRY(ce_picks_take(&keys, &map->children[0], &children[0]));
    CE_TRY(ce_picks_take(&values, &map->children[1], &children[1]));
    return ce_return_list(call, ce_picks_spans(&keys), (ce_elements){children, keys.count});
}

ce_status ce_check_map_keys(ce_call *call) {
    const ce_vector map = call->result;
    ce_element_set set;
    bool repeats = false;
    CE_TRY(ce_element_set_open(call, map.children, map.entry_count, &set));
    CE_TRY(decline_bad_keys(call, &map, &set, &repeats));
    return repeats ? keep_last_values(call, &map, &set) : CE_OK;
}

static ce_status from_arrays(ce_call *call) {
    const ce_vector *arrays = call->args + 1;
    ce_picks picks[2];
    ce_vector children[2];
    for (size_t c = 0; c < 2; c++) {
        CE_TRY(ce_picks_open(call, &picks[c]));
        for (size_t row = 0; row < call->rows; row++) {
            if (ce_span_at(&arrays[0], row).count != ce_span_at(&arrays[1], row).count) {
                CE_TRY(ce_call_decline(call, row));
            } else if (ce_call_has_row(call, row)) {
                CE_TRY(ce_picks_add_span(&picks[c], row, ce_span_at(&arrays[c], row)));
            }
        }
        CE_TRY(ce_picks_take(&picks[c], arrays[c].children, &children[c]));
    }
    CE_TRY(ce_return_list(call, ce_picks_spans(picks), (ce_elements){children, picks->count}));
    return ce_check_map_keys(call);
}

static ce_status from_entries(ce_call *call) {
    ce_vector array, entries;
    CE_TRY(ce_list_trim(&call->args[1], call->rows, call->frame->arena, &array, call->frame->err));
    CE_TRY(ce_vector_unpack(array.children, array.entry_count, call->frame->arena, &entries, call->frame->err));
    for (size_t row = 0; entries.validity && row < call->rows; row++) {
        if (!ce_call_has_row(call, row)) continue;
        if (ce_span_has_null(&entries, ce_span_at(&array, row))) CE_TRY(ce_call_set_null(call, row));
    }
    CE_TRY(ce_return_list(call, array.values, (ce_elements){entries.children, array.entry_count}));
    return ce_check_map_keys(call);
}

static ce_status concat(ce_call *call) {
    CE_TRY(ce_return_concatenation(call, call->args + 1, call->arg_count - 1));
    return ce_check_map_keys(call);
}

static ce_status return_array(ce_call *call, const ce_vector *elements) {
    return ce_return_list(call, call->args->values, (ce_elements){elements, call->args->entry_count});
}

static ce_status keys_of(ce_call *call) { return return_array(call, &call->args->children[0]); }
static ce_status values_of(ce_call *call) { return return_array(call, &call->args->children[1]); }

static ce_status entries_of(ce_call *call) {
    const ce_vector entries = ce_open_struct(call->expr->type->children, call->args->children, NULL);
    return return_array(call, &entries);
}

/* The keys of both maps, each with a struct of its first value in either. */
typedef struct {
    const ce_vector *maps;
    ce_vector *united;
    ce_element_set set;
    uint32_t *places; /* Of each key that is kept, within its row. */
    ce_picks keys, values[2];
} zipper;

static ce_status zip_row(zipper *zip, size_t row) {
    const size_t most = (size_t)ce_span_at(&zip->maps[0], row).count + ce_span_at(&zip->maps[1], row).count;
    uint32_t *keys, *values[2], count = 0;
    CE_TRY(ce_element_set_reset(&zip->set, most));
    CE_TRY(ce_picks_room(&zip->keys, most, &keys));
    for (size_t side = 0; side < 2; side++) {
        CE_TRY(ce_picks_room(&zip->values[side], most, &values[side]));
        memset(values[side], 0xFF, most * sizeof *values[side]);
        const ce_span span = ce_span_at(&zip->united[side], row);
        for (uint32_t i = 0; i < span.count; i++) {
            const uint32_t first = ce_element_set_add(&zip->set, span.start + i);
            if (first == span.start + i) keys[zip->places[first] = count++] = first;
            uint32_t *value = &values[side][zip->places[first]];
            if (*value == CE_NO_ELEMENT) *value = ce_span_at(&zip->maps[side], row).start + i;
        }
    }
    ce_picks_keep(&zip->keys, row, count);
    for (size_t side = 0; side < 2; side++) ce_picks_keep(&zip->values[side], row, count);
    return CE_OK;
}

static ce_status zip_maps(ce_call *call) {
    zipper zip = {.maps = call->args};
    ce_vector children[2], *fields;
    CE_TRY(ce_lists_unite(call, call->args, 2, 1, &zip.united));
    CE_TRY(ce_element_set_open(call, zip.united->children, zip.united->entry_count, &zip.set));
    CE_SCRATCH(zip.places, call->frame->arena, zip.united->entry_count, call->frame->err);
    CE_SCRATCH(fields, call->frame->arena, 2, call->frame->err);
    CE_TRY(ce_picks_open(call, &zip.keys));
    for (size_t side = 0; side < 2; side++) CE_TRY(ce_picks_open(call, &zip.values[side]));
    for (size_t row = 0; row < call->rows; row++) {
        if (ce_call_has_row(call, row)) CE_TRY(zip_row(&zip, row));
    }
    for (size_t side = 0; side < 2; side++) {
        CE_TRY(ce_picks_take(&zip.values[side], &zip.maps[side].children[1], &fields[side]));
    }
    CE_TRY(ce_picks_take(&zip.keys, zip.united->children, &children[0]));
    children[1] = ce_open_struct(&call->expr->type->children[1], fields, NULL);
    return ce_return_list(call, ce_picks_spans(&zip.keys), (ce_elements){children, zip.keys.count});
}

static bool is_pair(const ce_type *type, const ce_type *first, const ce_type *second) {
    return type->child_count == 2 && ce_types_equal(&type->children[0], first) &&
           ce_types_equal(&type->children[1], second);
}

static bool is_entry_of(const ce_type *entry, const ce_type *map) {
    return entry->kind == CE_STRUCT && is_pair(entry, &map->children[0], &map->children[1]);
}

static bool takes_arrays(const ce_call_site *site) {
    return is_pair(site->type, ce_arg_type(site, 1)->children, ce_arg_type(site, 2)->children);
}

static bool takes_entries(const ce_call_site *site) { return is_entry_of(ce_arg_type(site, 1)->children, site->type); }
static bool gives_entries(const ce_call_site *site) { return is_entry_of(site->type->children, ce_arg_type(site, 0)); }

static bool gives_keys(const ce_call_site *site) {
    return ce_types_equal(&ce_arg_type(site, 0)->children[0], site->type->children);
}

static bool gives_values(const ce_call_site *site) {
    return ce_types_equal(&ce_arg_type(site, 0)->children[1], site->type->children);
}

static bool zips(const ce_call_site *site) {
    const ce_type *left = ce_arg_type(site, 0)->children, *right = ce_arg_type(site, 1)->children;
    const ce_type *result = site->type->children;
    return ce_types_equal(left, result) && ce_types_equal(right, result) && result[1].kind == CE_STRUCT &&
           is_pair(&result[1], &left[1], &right[1]);
}

enum { ARRAY = CE_AN_ARRAY, MAP = CE_A_MAP, FLAG = CE_A_FLAG };
const ce_function ce_map_functions[] = {
    {"map_from_arrays", {FLAG, ARRAY, ARRAY}, MAP, .opens = true, .fits = takes_arrays, .run = from_arrays},
    {"map_from_entries", {FLAG, ARRAY}, MAP, .opens = true, .fits = takes_entries, .run = from_entries},
    {"map_concat", {FLAG, MAP, MAP}, MAP, .variadic = true, .opens = true, .fits = ce_lists_keep_type, .run = concat},
    {"map_keys", {MAP}, ARRAY, .opens = true, .fits = gives_keys, .run = keys_of},
    {"map_values", {MAP}, ARRAY, .opens = true, .fits = gives_values, .run = values_of},
    {"map_entries", {MAP}, ARRAY, .opens = true, .fits = gives_entries, .run = entries_of},
    {"map_zip", {MAP, MAP}, MAP, .opens = true, .fits = zips, .run = zip_maps},
    {0},
};

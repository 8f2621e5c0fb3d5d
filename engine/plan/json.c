#include <inttypes.h>
#include <stdio.h>

#include "plan/builder.h"

/* json-c recurses when it frees a document, as do the builders, so this also bounds the stack. */
enum { MOST_NESTING = 2048 };

static void release(void *json) { json_object_put(json); }

ce_status ce_json_parse(ce_pool *pool, const char *text, const ce_json **out, ce_error *err) {
    json_tokener *tokener = json_tokener_new_ex(MOST_NESTING);
    if (!tokener) return ce_fail(err, CE_ERROR_OUT_OF_MEMORY, "message", "no memory to parse JSON", NULL);
    ce_json *json = json_tokener_parse_ex(tokener, text, -1);
    const enum json_tokener_error problem = json_tokener_get_error(tokener);
    const size_t position = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (problem != json_tokener_success) {
        return ce_bad_plan(err, "bad JSON at byte %zu: %s", position, json_tokener_error_desc(problem));
    }
    *out = json;
    return ce_pool_defer(pool, release, json, err);
}

const ce_json *ce_json_field(const ce_json *object, const char *name) {
    ce_json *field = NULL;
    json_object_object_get_ex(object, name, &field);
    return field;
}

bool ce_json_flag(const ce_json *object, const char *name) {
    return json_object_get_boolean(ce_json_field(object, name));
}

static bool is_int_in(const ce_json *json, int64_t min, int64_t max) {
    return json_object_is_type(json, json_type_int) && json_object_get_int64(json) >= min &&
           json_object_get_int64(json) <= max;
}

ce_status ce_json_int(const ce_json *object, const char *name, int64_t min, int64_t max, int64_t *out, ce_error *err) {
    const ce_json *field = ce_json_field(object, name);
    if (!is_int_in(field, min, max)) {
        return ce_bad_plan(err, "\"%s\" must be an integer from %" PRId64 " to %" PRId64, name, min, max);
    }
    *out = json_object_get_int64(field);
    return CE_OK;
}

ce_status ce_json_string(const ce_json *object, const char *name, const char **out, ce_error *err) {
    const ce_json *field = ce_json_field(object, name);
    if (!json_object_is_type(field, json_type_string)) return ce_bad_plan(err, "\"%s\" must be a string", name);
    *out = json_object_get_string((ce_json *)field);
    return CE_OK;
}

ce_status ce_json_choice(const ce_json *object, const char *name, const char *const *choices, size_t count, size_t *out,
                         ce_error *err) {
    const char *text;
    CE_TRY(ce_json_string(object, name, &text, err));
    for (*out = 0; *out < count; ++*out) {
        if (strcmp(text, choices[*out]) == 0) return CE_OK;
    }
    return ce_bad_plan(err, "\"%s\" cannot be \"%s\"", name, text);
}

ce_status ce_json_array(const ce_json *object, const char *name, const ce_json **out, size_t *count, ce_error *err) {
    *out = ce_json_field(object, name);
    if (!json_object_is_type(*out, json_type_array)) return ce_bad_plan(err, "\"%s\" must be an array", name);
    *count = json_object_array_length(*out);
    return CE_OK;
}

ce_status ce_build_indexes(ce_builder *builder, const ce_json *object, const char *name, size_t limit, size_t **out,
                           size_t *count, ce_error *err) {
    const ce_json *array;
    CE_TRY(ce_json_array(object, name, &array, count, err));
    CE_ALLOC(*out, builder->pool, *count, err);
    for (size_t i = 0; i < *count; i++) {
        const ce_json *item = json_object_array_get_idx(array, i);
        if (!is_int_in(item, 0, (int64_t)limit - 1))
            return ce_bad_plan(err, "\"%s\" must list integers below %zu", name, limit);
        (*out)[i] = (size_t)json_object_get_int64(item);
    }
    return CE_OK;
}

const ce_json *ce_task_settings(const ce_builder *builder, const ce_json *node) {
    char id[24];
    (void)snprintf(id, sizeof id, "%" PRId64, json_object_get_int64(ce_json_field(node, "id")));
    return ce_json_field(ce_json_field(builder->task, "nodes"), id);
}

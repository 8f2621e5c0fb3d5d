/* path.h: the paths of get_json_object, with the quirks that Spark keeps from Hive. */
#pragma once
#include "functions/json/writer.h"

typedef struct {
    enum { CE_STEP_END, CE_STEP_MEMBER, CE_STEP_ELEMENT, CE_STEP_ALL_ELEMENTS, CE_STEP_NOWHERE } kind;
    ce_text name;
    uint64_t index;
} ce_json_step;

typedef struct {
    ce_json_step steps[CE_JSON_MAX_DEPTH];
} ce_json_path;

/* Borrows the text. An invalid path leads nowhere. False if it is unsure how Spark reads the path. */
bool ce_json_path_parse(ce_text text, ce_json_path *out);
/* False if the path leads to nothing in the document, which must be valid. */
bool ce_json_path_follow(const ce_json_path *path, ce_document *document, ce_json_writer *writer, ce_text *out);

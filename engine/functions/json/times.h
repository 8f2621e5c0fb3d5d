/* times.h: dates and timestamps in Spark's default formats for JSON. */
#pragma once
#include "functions/json/atoms.h"
#include "functions/time/zone.h"

CE_INLINE bool ce_is_time(const ce_type *type) { return type->kind >= CE_DATE && type->kind <= CE_TIMESTAMP_NTZ; }

/* As those of atoms.h. */
ce_json_fit ce_json_read_time(const ce_token *token, const ce_type *type, const ce_zone *zone, void *out);
bool ce_json_write_time(ce_buffer *out, const ce_type *type, const ce_zone *zone, const void *value);

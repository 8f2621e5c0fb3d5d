/* cast.h: the casts of single strings, for functions that read times inside other text. */
#pragma once
#include "functions/text.h"
#include "functions/time/outcome.h"

ce_outcome ce_text_to_date(ce_text text);
/* `zone` is for a text that names none. */
ce_outcome ce_text_to_timestamp(ce_text text, const ce_zone *zone, bool ignores_offset);

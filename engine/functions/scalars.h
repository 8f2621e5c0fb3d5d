/* scalars.h: the scalar functions, a table for each family. A table ends with a row that has no name. */
#pragma once
#include "expr/bind.h"

#define FAMILY(name) extern const ce_function ce_##name##_functions[];
#include "functions/families.inc"
#undef FAMILY

/* The first function of that name that accepts the site's types. Fails with CE_ERROR_BAD_PLAN if there is none. */
CE_CHECKED ce_status ce_find_function(const char *name, const ce_call_site *site, const ce_function **out,
                                      ce_error *err);

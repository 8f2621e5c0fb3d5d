/* scalars.h: the scalar functions, a table for each family. A table ends with a row that has no name. */
#pragma once
#include "expr/bind.h"

extern const ce_function ce_logic_functions[], ce_conditional_functions[], ce_comparison_functions[], ce_in_functions[],
    ce_byte_functions[], ce_short_functions[], ce_int_functions[], ce_long_functions[], ce_float_functions[],
    ce_double_functions[], ce_decimal_functions[], ce_cast_functions[], ce_format_functions[], ce_string_functions[],
    ce_search_functions[], ce_date_functions[], ce_hashing_functions[], ce_rounding_functions[];

/* The first function of that name that accepts the site's types. Fails with CE_ERROR_BAD_PLAN if there is none. */
CE_CHECKED ce_status ce_find_function(const char *name, const ce_call_site *site, const ce_function **out,
                                      ce_error *err);

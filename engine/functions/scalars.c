#include "functions/scalars.h"

static const ce_function *const families[] = {
    ce_logic_functions,   ce_conditional_functions, ce_comparison_functions, ce_in_functions,     ce_byte_functions,
    ce_short_functions,   ce_int_functions,         ce_long_functions,       ce_float_functions,  ce_double_functions,
    ce_decimal_functions, ce_cast_functions,        ce_format_functions,     ce_string_functions, ce_search_functions,
    ce_date_functions,    ce_hashing_functions,     ce_rounding_functions,
};

ce_status ce_find_function(const char *name, const ce_call_site *site, const ce_function **out, ce_error *err) {
    bool known = false;
    for (size_t i = 0; i < CE_COUNT(families); i++) {
        for (*out = families[i]; (*out)->name; ++*out) {
            if (strcmp((*out)->name, name) != 0) continue;
            if (ce_function_accepts(*out, site)) return CE_OK;
            known = true;
        }
    }
    if (!known) return ce_bad_plan(err, "there is no function \"%s\"", name);
    return ce_bad_plan(err, "\"%s\" cannot make a %s from these %zu arguments, of which the first is a %s", name,
                       ce_kind_name(site->type->kind), site->arg_count,
                       ce_kind_name(site->arg_count ? site->args[0]->type->kind : CE_NULL));
}

#include "functions/scalars.h"

static const ce_function *const families[] = {
#define FAMILY(name) ce_##name##_functions,
#include "functions/families.inc"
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

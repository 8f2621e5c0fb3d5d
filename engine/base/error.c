#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ce_error_reset(ce_error *err) {
    for (size_t i = 0; i < err->param_count; i++) free(err->params[i].value);
    *err = (ce_error){0};
}

void ce_error_add(ce_error *err, const char *name, const void *value, size_t value_bytes) {
    if (err->param_count == CE_MAX_PARAMS) return;
    char *copy = malloc(value_bytes + 1);
    if (!copy) { /* A message with a parameter missing cannot be worded. */
        err->condition = CE_ERROR_OUT_OF_MEMORY;
        return;
    }
    if (value_bytes) memcpy(copy, value, value_bytes);
    copy[value_bytes] = '\0';
    err->params[err->param_count++] = (ce_param){name, copy, value_bytes};
}

void ce_error_set(ce_error *err, const char *condition, ...) {
    ce_error fresh = {.condition = condition}; /* Built aside, since the values may quote the error being replaced. */
    va_list params;
    va_start(params, condition);
    for (const char *name = va_arg(params, const char *); name; name = va_arg(params, const char *)) {
        const char *value = va_arg(params, const char *);
        ce_error_add(&fresh, name, value, strlen(value));
    }
    va_end(params);
    ce_error_reset(err);
    *err = fresh;
}

void ce_error_format(ce_error *err, const char *condition, const char *format, ...) {
    char *message = NULL;
    va_list args;
    va_start(args, format);
    const bool formatted = vasprintf(&message, format, args) >= 0;
    va_end(args);
    ce_error_set(err, condition, "message", formatted ? message : format, NULL);
    if (formatted) free(message);
}

void ce_error_move(ce_error *from, ce_error *to) {
    ce_error_reset(to);
    *to = *from;
    *from = (ce_error){0};
}

/* error.h: failures are a status plus Spark's own condition. C names it; Spark words the message. */
#pragma once
#include "cerium.h"

#define CE_TRY(call)                                                                                                   \
    do {                                                                                                               \
        if (__builtin_expect((call) != CE_OK, 0)) return CE_FAILED;                                                    \
    } while (0)

/* Records a condition and its parameters: name, value, ..., NULL. Values are copied; the rest must be static. */
void ce_error_set(ce_error *err, const char *condition, ...) __attribute__((sentinel, cold));
/* Adds a parameter to the recorded failure, as a caller does that knows which file was being read. */
void ce_error_add(ce_error *err, const char *name, const void *value, size_t value_bytes) __attribute__((cold));
/* Records one of our own conditions, with its "message". */
void ce_error_format(ce_error *err, const char *condition, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
void ce_error_reset(ce_error *err);
/* Replaces what `to` holds, and leaves `from` empty. */
void ce_error_move(ce_error *from, ce_error *to);

/* Macros, so that compilers and linters see that these always fail. */
#define ce_fail(err, ...) (ce_error_set(err, __VA_ARGS__), CE_FAILED)
#define ce_corrupt(err, ...) (ce_error_format(err, CE_ERROR_CORRUPT, __VA_ARGS__), CE_FAILED)
#define ce_bad_plan(err, ...) (ce_error_format(err, CE_ERROR_BAD_PLAN, __VA_ARGS__), CE_FAILED)
#define ce_io_failed(err, ...) (ce_error_format(err, CE_ERROR_IO, __VA_ARGS__), CE_FAILED)
#define ce_host_failed(err) ce_fail(err, CE_ERROR_HOST, NULL)

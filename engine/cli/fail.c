#include "cli/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void ce_cli_fail(const char *format, ...) {
    flockfile(stderr); /* Never unlocked, so that only one thread reports. */
    va_list arguments;
    va_start(arguments, format);
    fputs("cerium-run: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(EXIT_FAILURE); /* Other threads may still be in the engine. */
}

void *ce_cli_array(void *memory, size_t count, size_t item_bytes) {
    void *array = memory ? reallocarray(memory, count + 1, item_bytes) : calloc(count + 1, item_bytes);
    if (!array) ce_cli_fail("out of memory");
    return array;
}

/* fail.h: cerium-run gives up at its first error, and leaves the tidying to the operating system. */
#pragma once
#include <stddef.h>

_Noreturn void ce_cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `memory` resized to `count` items. Only a new array, from NULL, is zeroed. */
void *ce_cli_array(void *memory, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

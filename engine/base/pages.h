/* pages.h: large allocations, mapped from the system and recycled between tasks, because touching a fresh page costs
 * more than most kernels spend on it. The spare pages never take the process far past the most that it had in use. */
#pragma once
#include "base/bits.h"

#define CE_PAGES_MIN_BYTES (32 * CE_KIB)

/* The size that a request really takes. A power of two with a small header wastes almost nothing. */
size_t ce_pages_size(size_t bytes);
/* `size` comes from ce_pages_size. NULL if the system has no memory. */
void *ce_pages_take(size_t size);
void ce_pages_give(void *pages, size_t size);
/* Returns the spare pages to the system. */
void ce_pages_trim(void);
size_t ce_pages_spare_bytes(void);

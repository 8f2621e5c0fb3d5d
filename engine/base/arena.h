/* arena.h: bump allocation for per-batch scratch and for string bytes. Reset rather than freed. */
#pragma once
#include "base/pool.h"

typedef struct ce_arena_chunk ce_arena_chunk;
/* Start from {.pool = pool}. */
typedef struct {
    ce_pool *pool;
    ce_arena_chunk *first, *current;
    uint8_t *at;
    size_t bytes_left;
} ce_arena;

CE_CHECKED void *ce_arena_alloc(ce_arena *arena, size_t bytes, ce_error *err);
/* Forgets every allocation, and keeps the memory for the next ones. */
void ce_arena_reset(ce_arena *arena);
/* Returns the memory to the pool. The arena stays usable. */
void ce_arena_free(ce_arena *arena);

/* As CE_ALLOC. */
#define CE_SCRATCH(target, arena, count, err)                                                                          \
    CE_TRY(((target) = ce_arena_alloc(arena, (count) * sizeof *(target), err)) ? CE_OK : CE_FAILED)

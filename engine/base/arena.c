#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>

struct ce_arena_chunk {
    ce_arena_chunk *next;
    size_t size;
    alignas(64) uint8_t bytes[];
};

/* Moves on to a chunk with room for `size` bytes: one from before the last reset, or a new one. */
static ce_status advance(ce_arena *arena, size_t size, ce_error *err) {
    ce_arena_chunk **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && (*link)->size < size) link = &(*link)->next;
    if (!*link) {
        const size_t usual = arena->current ? CE_MIN(2 * arena->current->size, 256 * CE_KIB) : 4 * CE_KIB;
        /* Rounding up keeps slowly growing requests from leaving a trail of chunks. */
        const size_t rounded = ce_round_up(size, ce_next_power_of_two(size / 4));
        const size_t chunk_size = CE_MAX(usual, rounded);
        ce_arena_chunk *chunk = ce_pool_alloc(arena->pool, sizeof *chunk + chunk_size, err);
        if (!chunk) return CE_FAILED;
        chunk->next = NULL;
        chunk->size = chunk_size;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk_size);
        *link = chunk;
    }
    arena->current = *link;
    arena->at = arena->current->bytes;
    arena->bytes_left = arena->current->size;
    return CE_OK;
}

void *ce_arena_alloc(ce_arena *arena, size_t bytes, ce_error *err) {
    const size_t size = ce_round_up(CE_MIN(bytes, SIZE_MAX / 4) + CE_SLACK_BYTES, 32);
    if (size > arena->bytes_left && advance(arena, size, err) != CE_OK) return NULL;
    void *memory = arena->at;
    arena->at += size;
    arena->bytes_left -= size;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes + CE_SLACK_BYTES);
    return memory;
}

void ce_arena_reset(ce_arena *arena) {
#ifdef __SANITIZE_ADDRESS__
    for (ce_arena_chunk *chunk = arena->first; chunk; chunk = chunk->next) {
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    }
#endif
    *arena = (ce_arena){.pool = arena->pool, .first = arena->first};
}

void ce_arena_free(ce_arena *arena) {
    for (ce_arena_chunk *chunk = arena->first, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        ce_pool_free(chunk);
    }
    *arena = (ce_arena){.pool = arena->pool};
}

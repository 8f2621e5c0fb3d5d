/* pool.h: pools own memory and files, so failure just returns.
 *
 * A task has a root pool, which charges the host, and each operator a child of it. An allocation fails only if the
 * system has no memory: past the host's grant it is an overdraft, which operators repay by spilling (ce_op_reserve).
 * One thread at a time uses a tree. */
#pragma once
#include "base/bits.h"
#include "base/error.h"

/* Every pool and arena allocation is 16-byte aligned, uninitialised unless stated, and followed by this many bytes
 * that kernels may read and overwrite. String bytes always live in such memory. */
enum { CE_SLACK_BYTES = 64 };

typedef struct ce_pool ce_pool;

/* A NULL host grants everything. */
CE_CHECKED ce_pool *ce_pool_root(const ce_memory_host *host, ce_error *err);
CE_CHECKED ce_pool *ce_pool_child(ce_pool *parent, ce_error *err);
/* Destroys children, runs cleanups and frees everything. Accepts NULL. */
void ce_pool_destroy(ce_pool *pool);

CE_CHECKED void *ce_pool_alloc(ce_pool *pool, size_t bytes, ce_error *err);
CE_CHECKED void *ce_pool_zalloc(ce_pool *pool, size_t bytes, ce_error *err);
/* Frees early. Accepts NULL. */
void ce_pool_free(void *memory);
/* Makes the pointer at `slot` (NULL at first) hold at least `bytes`, keeping its first `kept_bytes`. Grows
 * geometrically. */
CE_CHECKED ce_status ce_pool_grow(ce_pool *pool, void *slot, size_t kept_bytes, size_t bytes, ce_error *err);
/* Calls `run` when the pool is destroyed, before its memory is freed; at once if this call fails. */
CE_CHECKED ce_status ce_pool_defer(ce_pool *pool, void (*run)(void *), void *argument, ce_error *err);

/* Held by the pool and its children. */
size_t ce_pool_bytes(const ce_pool *pool);
size_t ce_pool_peak_bytes(const ce_pool *pool);
/* Whether the host grants what the tree holds and `bytes` more. */
bool ce_pool_affords(ce_pool *pool, size_t bytes);
/* While paused, the tree asks the host for nothing, and whatever it takes is an overdraft. */
void ce_pool_pause_asking(ce_pool *pool, bool paused);
/* Hands back every granted byte that is not in use. */
void ce_pool_settle(ce_pool *pool);
size_t ce_pool_granted_bytes(const ce_pool *pool);
/* Held by all the pools of this process. */
size_t ce_pools_live_bytes(void);

/* Allocate `count` elements for the pointer `target`, or return CE_FAILED from the calling function. */
#define CE_ALLOC(target, pool, count, err)                                                                             \
    CE_TRY(((target) = ce_pool_alloc(pool, (count) * sizeof *(target), err)) ? CE_OK : CE_FAILED)
#define CE_ZALLOC(target, pool, count, err)                                                                            \
    CE_TRY(((target) = ce_pool_zalloc(pool, (count) * sizeof *(target), err)) ? CE_OK : CE_FAILED)

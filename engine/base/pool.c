#include "base/pool.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/pages.h"

/* Far beyond any machine, and far enough from SIZE_MAX that adding headers cannot wrap. */
#define MAX_ALLOCATION ((size_t)1 << 46)

typedef struct allocation {
    alignas(64) struct allocation *next; /* A whole cache line, so that mapped data starts on one. */
    struct allocation **link;
    ce_pool *pool;
    size_t size;
} allocation;

typedef struct cleanup {
    struct cleanup *next;
    void (*run)(void *);
    void *argument;
} cleanup;

struct ce_pool {
    ce_pool *root, *parent, *first_child, *next, **link;
    allocation *allocations;
    cleanup *cleanups;
    size_t bytes, peak_bytes;
    /* The root's alone: */
    const ce_memory_host *host;
    size_t granted_bytes;
    bool refused; /* Asking can be slow, so after a refusal only ce_pool_affords asks again. */
    bool paused;
};

static atomic_size_t live_bytes;

size_t ce_pools_live_bytes(void) { return live_bytes; }
size_t ce_pool_bytes(const ce_pool *pool) { return pool->bytes; }
size_t ce_pool_peak_bytes(const ce_pool *pool) { return pool->peak_bytes; }
size_t ce_pool_granted_bytes(const ce_pool *pool) { return pool->root->granted_bytes; }

static bool is_mapped(size_t size) {
#ifdef __SANITIZE_ADDRESS__
    return size > MAX_ALLOCATION; /* The sanitizer guards only what malloc returns. */
#else
    return size >= CE_PAGES_MIN_BYTES;
#endif
}

static void *out_of_memory(size_t bytes, ce_error *err) {
    ce_error_format(err, CE_ERROR_OUT_OF_MEMORY, "the system could not provide %zu bytes", bytes);
    return NULL;
}

static void ask_for(ce_pool *root, size_t total_bytes) {
    if (!root->host || root->paused || total_bytes <= root->granted_bytes) return;
    const size_t wanted = ce_round_up(total_bytes - root->granted_bytes, CE_MIB);
    root->granted_bytes += root->host->acquire(root->host->context, wanted);
    root->refused = root->granted_bytes < total_bytes;
}

static void keep_only(ce_pool *root, size_t total_bytes) {
    if (root->granted_bytes <= total_bytes) return;
    const size_t surplus = root->granted_bytes - total_bytes;
    root->granted_bytes = total_bytes;
    root->refused = false;
    root->host->release(root->host->context, surplus);
}

bool ce_pool_affords(ce_pool *pool, size_t bytes) {
    ce_pool *root = pool->root;
    ask_for(root, root->bytes + bytes);
    return !root->host || root->bytes + bytes <= root->granted_bytes;
}

void ce_pool_pause_asking(ce_pool *pool, bool paused) { pool->root->paused = paused; }

void ce_pool_settle(ce_pool *pool) { keep_only(pool->root, pool->root->bytes); }

static ce_pool *new_pool(ce_error *err) {
    ce_pool *pool = calloc(1, sizeof *pool);
    return pool ? pool : out_of_memory(sizeof *pool, err);
}

ce_pool *ce_pool_root(const ce_memory_host *host, ce_error *err) {
    ce_pool *pool = new_pool(err);
    if (pool) *pool = (ce_pool){.root = pool, .host = host};
    return pool;
}

ce_pool *ce_pool_child(ce_pool *parent, ce_error *err) {
    ce_pool *pool = new_pool(err);
    if (!pool) return NULL;
    *pool =
        (ce_pool){.root = parent->root, .parent = parent, .next = parent->first_child, .link = &parent->first_child};
    if (pool->next) pool->next->link = &pool->next;
    parent->first_child = pool;
    return pool;
}

void *ce_pool_alloc(ce_pool *pool, size_t bytes, ce_error *err) {
    if (bytes > MAX_ALLOCATION / 2) return out_of_memory(bytes, err);
    size_t size = ce_round_up(sizeof(allocation) + bytes + CE_SLACK_BYTES, alignof(allocation));
    if (is_mapped(size)) size = ce_pages_size(size);
    if (!pool->root->refused) ask_for(pool->root, pool->root->bytes + size);
    allocation *header = is_mapped(size) ? ce_pages_take(size) : aligned_alloc(alignof(allocation), size);
    if (!header) return out_of_memory(bytes, err);
    *header = (allocation){pool->allocations, &pool->allocations, pool, size};
    if (header->next) header->next->link = &header->next;
    pool->allocations = header;
    for (ce_pool *owner = pool; owner; owner = owner->parent) {
        owner->bytes += size;
        owner->peak_bytes = CE_MAX(owner->peak_bytes, owner->bytes);
    }
    live_bytes += size;
    return header + 1;
}

void *ce_pool_zalloc(ce_pool *pool, size_t bytes, ce_error *err) {
    void *memory = ce_pool_alloc(pool, bytes, err);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static void release(allocation *header) {
    const size_t size = header->size;
    for (ce_pool *owner = header->pool; owner; owner = owner->parent) owner->bytes -= size;
    live_bytes -= size;
    if (is_mapped(size)) {
        ce_pages_give(header, size);
    } else {
        free(header);
    }
}

/* Keeps a margin, or a buffer that comes and goes with each batch would call the host each time. */
static void return_surplus(ce_pool *root) {
    const size_t margin = root->bytes / 2 + 4 * CE_MIB;
    if (root->granted_bytes > root->bytes + 2 * margin) keep_only(root, root->bytes + margin);
}

void ce_pool_free(void *memory) {
    if (!memory) return;
    allocation *header = (allocation *)memory - 1;
    ce_pool *root = header->pool->root;
    *header->link = header->next;
    if (header->next) header->next->link = header->link;
    release(header);
    return_surplus(root);
}

ce_status ce_pool_grow(ce_pool *pool, void *slot, size_t kept_bytes, size_t bytes, ce_error *err) {
    void *old = *(void **)slot;
    const size_t capacity = old ? ((allocation *)old - 1)->size - sizeof(allocation) - CE_SLACK_BYTES : 0;
    if (old && bytes <= capacity) return CE_OK;
    void *grown = ce_pool_alloc(pool, CE_MAX(bytes, capacity + capacity / 2), err);
    if (!grown) return CE_FAILED;
    if (old) memcpy(grown, old, kept_bytes);
    ce_pool_free(old);
    *(void **)slot = grown;
    return CE_OK;
}

ce_status ce_pool_defer(ce_pool *pool, void (*run)(void *), void *argument, ce_error *err) {
    cleanup *entry = ce_pool_alloc(pool, sizeof *entry, err);
    if (!entry) {
        run(argument);
        return CE_FAILED;
    }
    *entry = (cleanup){pool->cleanups, run, argument};
    pool->cleanups = entry;
    return CE_OK;
}

static void empty(ce_pool *pool) {
    for (ce_pool *child = pool->first_child, *next = NULL; child; child = next) {
        next = child->next;
        empty(child);
        free(child);
    }
    for (const cleanup *entry = pool->cleanups; entry; entry = entry->next) entry->run(entry->argument);
    for (allocation *header = pool->allocations, *next = NULL; header; header = next) {
        next = header->next;
        release(header);
    }
}

void ce_pool_destroy(ce_pool *pool) {
    if (!pool) return;
    empty(pool);
    if (pool->parent) {
        *pool->link = pool->next;
        if (pool->next) pool->next->link = pool->link;
        return_surplus(pool->root);
    } else {
        keep_only(pool, 0);
    }
    free(pool);
}

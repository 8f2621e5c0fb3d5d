#include "base/pages.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEADER_ROOM (4 * CE_KIB)
#define HUGE_PAGE (2 * CE_MIB)
enum { STEPS_PER_DOUBLING = 4, CLASS_COUNT = 64 * STEPS_PER_DOUBLING };

typedef struct spare {
    struct spare *next;
    size_t size;
} spare;

static struct {
    pthread_mutex_t lock;
    spare *by_class[CLASS_COUNT];
    size_t spare_bytes, used_bytes, peak_used_bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t step_of(size_t body) { return (size_t)1 << ce_bit_width(body / 2 / STEPS_PER_DOUBLING); }

size_t ce_pages_size(size_t bytes) {
    const size_t body = CE_MAX(bytes, CE_PAGES_MIN_BYTES + HEADER_ROOM) - HEADER_ROOM;
    return ce_round_up(body, step_of(body)) + HEADER_ROOM;
}

static spare **class_of(size_t size) {
    const size_t body = size - HEADER_ROOM;
    return &cache.by_class[(size_t)(ce_bit_width(body) - 2) * STEPS_PER_DOUBLING + body / step_of(body)];
}

static void *map(size_t size) {
    const size_t margin = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    uint8_t *area = mmap(NULL, size + margin, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED) return NULL;
    if (!margin) return area;
    const size_t skipped = ce_round_up((uintptr_t)area, HUGE_PAGE) - (uintptr_t)area;
    const size_t end = ce_round_up(skipped + size, (size_t)getpagesize());
    if (skipped) munmap(area, skipped);
    if (end < size + margin) munmap(area + end, size + margin - end);
    madvise(area + skipped, size, MADV_HUGEPAGE);
    return area + skipped;
}

static spare *pop(spare **list) {
    spare *first = *list;
    *list = first->next;
    cache.spare_bytes -= first->size;
    return first;
}

/* Unlists spares, largest first, for the caller to unmap once it has let go of the lock. */
static spare *evict(size_t kept_bytes) {
    spare *evicted = NULL;
    for (size_t i = CLASS_COUNT; i-- > 0;) {
        while (cache.by_class[i] && cache.spare_bytes > kept_bytes) {
            spare *pages = pop(&cache.by_class[i]);
            pages->next = evicted;
            evicted = pages;
        }
    }
    return evicted;
}

static void unmap_all(spare *list) {
    while (list) {
        spare *next = list->next;
        munmap(list, list->size);
        list = next;
    }
}

void *ce_pages_take(size_t size) {
    pthread_mutex_lock(&cache.lock);
    cache.used_bytes += size;
    cache.peak_used_bytes = CE_MAX(cache.peak_used_bytes, cache.used_bytes);
    spare **list = class_of(size);
    void *pages = *list ? pop(list) : NULL;
    /* The margin lets a task reuse its predecessor's pages although their sizes peak at different times. */
    const size_t margin = cache.peak_used_bytes / 4 + 16 * CE_MIB;
    spare *evicted = pages ? NULL : evict(cache.peak_used_bytes + margin - cache.used_bytes);
    pthread_mutex_unlock(&cache.lock);
    unmap_all(evicted);
    if (pages || (pages = map(size))) return pages;
    pthread_mutex_lock(&cache.lock);
    cache.used_bytes -= size;
    cache.peak_used_bytes = cache.used_bytes;
    pthread_mutex_unlock(&cache.lock);
    return NULL;
}

void ce_pages_give(void *pages, size_t size) {
    pthread_mutex_lock(&cache.lock);
    spare **list = class_of(size);
    *(spare *)pages = (spare){*list, size};
    *list = pages;
    cache.used_bytes -= size;
    cache.spare_bytes += size;
    pthread_mutex_unlock(&cache.lock);
}

void ce_pages_trim(void) {
    pthread_mutex_lock(&cache.lock);
    spare *evicted = evict(0);
    cache.peak_used_bytes = cache.used_bytes;
    pthread_mutex_unlock(&cache.lock);
    unmap_all(evicted);
}

size_t ce_pages_spare_bytes(void) {
    pthread_mutex_lock(&cache.lock);
    const size_t bytes = cache.spare_bytes;
    pthread_mutex_unlock(&cache.lock);
    return bytes;
}

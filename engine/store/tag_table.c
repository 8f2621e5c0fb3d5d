#include "store/tag_table.h"

/* Past five slots in eight, too many buckets are full and send their lookups on. */
enum { ENTRIES_PER_BUCKET = 5 };

static size_t buckets_for(size_t entries) { return ce_next_power_of_two(entries / ENTRIES_PER_BUCKET + 1); }

size_t ce_tag_table_growth_bytes(const ce_tag_table *table, size_t entries) {
    return buckets_for(entries) > table->bucket_count ? buckets_for(entries) * sizeof(ce_bucket) : 0;
}

/* A bucket's tags mostly go to one or two of the new ones, and counting what those hold spares searching them. */
static void move_entries(const ce_tag_table *from, const ce_tag_table *to, uint8_t *sizes) {
    for (const ce_bucket *old = from->buckets; old < from->buckets + from->bucket_count; old++) {
        for (size_t slot = 0; slot < CE_BUCKET_SLOTS && old->entries[slot]; slot++) {
            size_t at = (size_t)(ce_tag_home(to, old->tags[slot]) - to->buckets);
            while (sizes[at] == CE_BUCKET_SLOTS) at = (at + 1) & (to->bucket_count - 1);
            ce_tag_put(&to->buckets[at].entries[sizes[at]++], old->tags[slot], old->entries[slot]);
        }
    }
}

ce_status ce_tag_table_reserve(ce_tag_table *table, ce_pool *pool, size_t entries, ce_error *err) {
    const size_t bytes = ce_tag_table_growth_bytes(table, entries);
    if (bytes == 0) return CE_OK;
    ce_tag_table grown = {.memory = ce_pool_alloc(pool, bytes, err), .bucket_count = bytes / sizeof(ce_bucket)};
    if (!grown.memory) return CE_FAILED;
    _Static_assert(CE_SLACK_BYTES >= sizeof(ce_bucket), "the slack makes room for alignment");
    grown.buckets = memset((void *)ce_round_up((uintptr_t)grown.memory, sizeof(ce_bucket)), 0, bytes);
    if (table->buckets) {
        uint8_t *sizes;
        CE_ZALLOC(sizes, pool, grown.bucket_count, err);
        move_entries(table, &grown, sizes);
        ce_pool_free(sizes);
    }
    ce_tag_table_free(table);
    *table = grown;
    return CE_OK;
}

void ce_tag_table_free(ce_tag_table *table) {
    ce_pool_free(table->memory);
    *table = (ce_tag_table){0};
}

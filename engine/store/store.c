#include "store/store.h"

#include "base/file.h"
#include "store/block.h"

#define PAGE_BYTES (256 * CE_KIB)
#define CHUNK_BYTES (256 * CE_KIB)

/* Blocks are numbered from 1, so that 0 ends a partition's list. */
typedef struct {
    uint64_t offset;
    uint32_t size_bytes, rows;
    size_t next;
} block_entry;

typedef struct {
    size_t first, last, rows;
} partition_entry;

struct ce_store {
    ce_pool *pool;
    const ce_host *host;
    ce_schema schema;
    int64_t *spilled_bytes;
    ce_block_writer writer;
    ce_arena scratch;
    block_entry *blocks;
    partition_entry *partitions;
    size_t block_count, partition_count;
    ce_file *file; /* The log's first disk_bytes; the pages hold the rest. */
    uint8_t **pages;
    size_t page_count;
    uint64_t disk_bytes, log_bytes;
};

struct ce_store_reader {
    ce_pool *pool;
    ce_store *store;
    uint32_t partition;
    size_t block, done_bytes; /* The next block, and how much of it has been read. */
    ce_block_reader decoder;
    uint8_t *chunk;
};

ce_status ce_store_open(ce_pool *parent, const ce_host *host, ce_schema schema, int64_t *spilled_bytes, ce_store **out,
                        ce_error *err) {
    ce_pool *pool = ce_pool_child(parent, err);
    if (!pool) return CE_FAILED;
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_store){.pool = pool, .host = host, .schema = schema, .spilled_bytes = spilled_bytes};
    (*out)->scratch.pool = (*out)->writer.scratch.pool = pool;
    return CE_OK;
}

void ce_store_compress(ce_store *store) { store->writer.compress = true; }

void ce_store_close(ce_store *store) {
    if (store) ce_pool_destroy(store->pool);
}

size_t ce_store_rows(const ce_store *store, uint32_t partition) {
    return partition < store->partition_count ? store->partitions[partition].rows : 0;
}

ce_status ce_store_spill(ce_store *store, ce_error *err) {
    if (!store->file) CE_TRY(ce_file_open_temp(store->pool, store->host, &store->file, err));
    for (size_t page = 0; page < store->page_count; page++) {
        const size_t bytes = CE_MIN(PAGE_BYTES, store->log_bytes - store->disk_bytes);
        CE_TRY(ce_file_append(store->file, store->pages[page], bytes, err));
        ce_pool_free(store->pages[page]);
        store->disk_bytes += bytes;
        *store->spilled_bytes += (int64_t)bytes;
    }
    store->page_count = 0;
    return CE_OK;
}

static ce_status write_log(ce_store *store, const uint8_t *data, size_t size, ce_error *err) {
    while (size > 0) {
        const size_t used = (store->log_bytes - store->disk_bytes) % PAGE_BYTES;
        if (used == 0) {
            if (store->file) CE_TRY(ce_store_spill(store, err));
            const size_t list_bytes = store->page_count * sizeof *store->pages;
            CE_TRY(ce_pool_grow(store->pool, &store->pages, list_bytes, list_bytes + sizeof *store->pages, err));
            CE_ALLOC(store->pages[store->page_count], store->pool, PAGE_BYTES, err);
            store->page_count++;
        }
        const size_t bytes = CE_MIN(size, PAGE_BYTES - used);
        memcpy(store->pages[store->page_count - 1] + used, data, bytes);
        store->log_bytes += bytes;
        data += bytes;
        size -= bytes;
    }
    return CE_OK;
}

static ce_status read_log(const ce_store *store, uint64_t offset, uint8_t *out, size_t size, ce_error *err) {
    while (size > 0) {
        size_t bytes = 0;
        if (offset < store->disk_bytes) {
            CE_TRY(ce_file_read(store->file, offset, out, CE_MIN(size, store->disk_bytes - offset), &bytes, err));
            if (bytes == 0) return ce_io_failed(err, "a spill file ends early");
        } else {
            const uint64_t at = offset - store->disk_bytes;
            bytes = CE_MIN(size, PAGE_BYTES - at % PAGE_BYTES);
            memcpy(out, store->pages[at / PAGE_BYTES] + at % PAGE_BYTES, bytes);
        }
        offset += bytes;
        out += bytes;
        size -= bytes;
    }
    return CE_OK;
}

static ce_status append_block(ce_store *store, partition_entry *owner, const ce_batch *batch, ce_error *err) {
    ce_chunk block;
    CE_TRY(ce_block_write(&store->writer, batch, &block, err));
    const size_t number = store->block_count + 1;
    const size_t entry_bytes = sizeof *store->blocks;
    CE_TRY(ce_pool_grow(store->pool, &store->blocks, number * entry_bytes, (number + 1) * entry_bytes, err));
    store->blocks[number] = (block_entry){store->log_bytes, (uint32_t)block.size_bytes, (uint32_t)block.rows, 0};
    store->block_count = number;
    *(owner->last ? &store->blocks[owner->last].next : &owner->first) = number;
    owner->last = number;
    owner->rows += block.rows;
    return write_log(store, block.data, block.size_bytes, err);
}

ce_status ce_store_append(ce_store *store, uint32_t partition, const ce_batch *batch, ce_error *err) {
    if (partition >= store->partition_count) {
        const size_t old_bytes = store->partition_count * sizeof *store->partitions;
        const size_t bytes = ((size_t)partition + 1) * sizeof *store->partitions;
        CE_TRY(ce_pool_grow(store->pool, &store->partitions, old_bytes, bytes, err));
        memset(store->partitions + store->partition_count, 0, bytes - old_bytes);
        store->partition_count = (size_t)partition + 1;
    }
    for (size_t start = 0; start < batch->rows; start += CE_BATCH_ROWS) {
        ce_arena_reset(&store->scratch);
        ce_batch slice;
        CE_TRY(ce_batch_slice(batch, start, CE_MIN(batch->rows - start, CE_BATCH_ROWS), &store->scratch, &slice, err));
        CE_TRY(append_block(store, &store->partitions[partition], &slice, err));
    }
    return CE_OK;
}

static ce_status read_partition(void *source, void *buffer, size_t capacity, size_t *filled, ce_error *err) {
    ce_store_reader *reader = source;
    for (*filled = 0; reader->block && *filled < capacity;) {
        const block_entry *block = &reader->store->blocks[reader->block];
        const size_t bytes = CE_MIN(block->size_bytes - reader->done_bytes, capacity - *filled);
        CE_TRY(read_log(reader->store, block->offset + reader->done_bytes, (uint8_t *)buffer + *filled, bytes, err));
        *filled += bytes;
        reader->done_bytes = (reader->done_bytes + bytes) % block->size_bytes;
        if (reader->done_bytes == 0) reader->block = block->next;
    }
    return CE_OK;
}

ce_status ce_store_read(ce_store *store, uint32_t partition, ce_store_reader **out, ce_error *err) {
    ce_pool *pool = ce_pool_child(store->pool, err);
    if (!pool) return CE_FAILED;
    CE_ALLOC(*out, pool, 1, err);
    **out = (ce_store_reader){
        .pool = pool,
        .store = store,
        .partition = partition,
        .block = partition < store->partition_count ? store->partitions[partition].first : 0,
        .decoder = {.stream = {.pool = pool, .read = read_partition, .source = *out},
                    .schema = store->schema,
                    .scratch = {.pool = pool}},
    };
    return CE_OK;
}

ce_status ce_store_next(ce_store_reader *reader, const ce_batch **out, ce_error *err) {
    return ce_block_read(&reader->decoder, out, err);
}

ce_status ce_store_next_chunk(ce_store_reader *reader, ce_chunk *out, ce_error *err) {
    *out = (ce_chunk){.partition = reader->partition};
    const block_entry *blocks = reader->store->blocks;
    size_t size = 0;
    for (size_t block = reader->block; block && size < CHUNK_BYTES; block = blocks[block].next) {
        size += blocks[block].size_bytes;
        out->rows += blocks[block].rows;
    }
    if (size == 0) return CE_OK;
    CE_TRY(ce_pool_grow(reader->pool, &reader->chunk, 0, size, err));
    out->data = reader->chunk;
    return read_partition(reader, reader->chunk, size, &out->size_bytes, err);
}

void ce_store_reader_close(ce_store_reader *reader) {
    if (reader) ce_pool_destroy(reader->pool);
}

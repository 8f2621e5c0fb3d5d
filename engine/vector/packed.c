#include "vector/packed.h"

#include "vector/nested.h"
#include "vector/order.h"

static uint64_t hash_slot(const ce_type *type, const ce_slots *slots, size_t i, ce_leaf_hasher *hash, uint64_t seed) {
    if (!ce_slot_valid(slots, i)) return seed;
    ce_value values[3] = {0}; /* With room for the reads past a short string's end. */
    ce_vector leaf = ce_flat(type, ce_type_width(type), values, NULL);
    leaf.encoding = CE_CONSTANT;
    ce_slot_read(leaf.width, type, slots, i, values);
    return ce_is_nested(type) ? ce_packed_hash(type, &values->bytes, hash, seed) : hash(&leaf, seed);
}

uint64_t ce_packed_hash(const ce_type *type, const ce_string *value, ce_leaf_hasher *hash, uint64_t seed) {
    if (type->kind == CE_STRUCT) {
        const ce_slots fields = ce_packed_fields(type, value);
        for (size_t i = 0; i < fields.count; i++) seed = hash_slot(&type->children[i], &fields, i, hash, seed);
        return seed;
    }
    const ce_slots lists[] = {ce_packed_elements(type, value, 0),
                              ce_packed_elements(type, value, type->child_count - 1U)};
    for (size_t i = 0; i < lists[0].count; i++) {
        for (size_t c = 0; c < type->child_count; c++) seed = hash_slot(&type->children[c], &lists[c], i, hash, seed);
    }
    return seed;
}

/* A shorter array or string comes before a longer one, and inside a nested value a null comes first. */
enum { END = 0, NULL_MARK = 1, VALUE_MARK = 2, ZERO_ESCAPE = 0xFF };

/* Without a buffer, it only counts. */
typedef struct {
    uint8_t *buffer;
    size_t size;
} key_writer;

static void put(key_writer *key, uint8_t byte) {
    if (key->buffer) key->buffer[key->size] = byte;
    key->size++;
}

static void put_number(key_writer *key, ce_int128 number, unsigned width) {
    const ce_uint128 rank = (ce_uint128)number ^ (ce_uint128)1 << (8 * width - 1);
    for (unsigned i = width; i-- > 0;) put(key, (uint8_t)(rank >> (8 * i)));
}

static void put_string(key_writer *key, const ce_string *string) {
    const uint8_t *data = ce_string_data(string);
    for (size_t i = 0; i < string->size; i++) {
        put(key, data[i]);
        if (data[i] == END) put(key, ZERO_ESCAPE);
    }
    put(key, END);
    put(key, END);
}

static void put_nested(key_writer *key, const ce_type *type, const ce_string *value) {
    const bool is_struct = type->kind == CE_STRUCT;
    const ce_slots slots = is_struct ? ce_packed_fields(type, value) : ce_packed_elements(type, value, 0);
    for (size_t i = 0; i < slots.count; i++) {
        put(key, ce_slot_valid(&slots, i) ? VALUE_MARK : NULL_MARK);
        if (!ce_slot_valid(&slots, i)) continue;
        const ce_type *child = &type->children[is_struct ? i : 0];
        const unsigned width = ce_type_width(child);
        ce_value items[3] = {0};
        ce_slot_read(width, child, &slots, i, items);
        if (ce_is_nested(child)) {
            put_nested(key, child, &items->bytes);
        } else if (ce_is_bytes(child)) {
            put_string(key, &items->bytes);
        } else {
            put_number(key, ce_is_floating(child) ? ce_floating_rank(width, items) : ce_integer_at(items, width, 0),
                       width);
        }
    }
    if (!is_struct) put(key, END);
}

ce_status ce_order_keys(const ce_vector *vector, size_t rows, ce_arena *arena, ce_vector *out, ce_error *err) {
    ce_vector packed;
    ce_string *keys;
    CE_TRY(ce_vector_flatten(vector, rows, arena, &packed, err));
    CE_SCRATCH(keys, arena, rows, err);
    const ce_string *values = packed.values;
    key_writer key = {0};
    for (size_t i = 0; i < rows; i++) {
        if (ce_valid(packed.validity, i)) put_nested(&key, packed.type, &values[i]);
    }
    CE_TRY(ce_check_batch_bytes(key.size, err));
    CE_SCRATCH(key.buffer, arena, key.size, err);
    key.size = 0;
    for (size_t i = 0; i < rows; i++) {
        const size_t start = key.size;
        if (ce_valid(packed.validity, i)) put_nested(&key, packed.type, &values[i]);
        keys[i] = ce_string_of(key.buffer + start, (uint32_t)(key.size - start));
    }
    *out = ce_flat(ce_type_of(CE_BINARY), sizeof *keys, keys, packed.validity);
    return CE_OK;
}

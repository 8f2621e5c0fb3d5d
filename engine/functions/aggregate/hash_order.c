#include "functions/aggregate/hash_order.h"

#include <math.h>

#include "functions/aggregate/quantiles.h"
#include "functions/aggregate/sorting.h"
#include "vector/murmur3.h"

enum { UNSAFE_SEED = 42, HASH_OF_TRUE = 1231, HASH_OF_FALSE = 1237 };

static uint32_t long_hash(uint64_t bits) { return (uint32_t)(bits ^ bits >> 32); }
static uint32_t float_hash(float value) { return isnan(value) ? 0x7FC00000 : ce_load32(&value); }
static uint32_t double_hash(double value) { return isnan(value) ? 0x7FF80000 : long_hash(ce_load64(&value)); }

/* Scala hashes a number as the narrowest type that holds it. */
static uint32_t scala_long_hash(int64_t value) { return value == (int32_t)value ? (uint32_t)value : long_hash(value); }

static uint32_t scala_double_hash(double value) {
    if ((double)ce_java_long(value) == value) return scala_long_hash(ce_java_long(value));
    return (float)value == value ? float_hash((float)value) : double_hash(value);
}

/* Java's hashCode, or Scala's ##. */
static uint32_t hash_code(const ce_vector *values, size_t row, bool in_scala) {
    if (ce_is_bytes(values->type)) {
        const ce_string *string = (const ce_string *)values->values + row;
        return ce_murmur3_bytes(ce_string_data(string), string->size, UNSAFE_SEED);
    }
    const int64_t bits = (int64_t)ce_integer_at(values->values, values->width, row);
    switch (values->type->kind) {
    case CE_BOOLEAN: return bits ? HASH_OF_TRUE : HASH_OF_FALSE;
    case CE_DECIMAL: return scala_double_hash(ce_number_at(values, row));
    case CE_DOUBLE: return (in_scala ? scala_double_hash : double_hash)(ce_number_at(values, row));
    case CE_FLOAT: {
        const float value = ((const float *)values->values)[row];
        return in_scala && !isnan(value) ? scala_double_hash(value) : float_hash(value);
    }
    default: return in_scala || values->width < 8 ? scala_long_hash(bits) : long_hash(bits);
    }
}

enum { LEAST_BUCKETS = 16, MOST_BUCKETS = 1 << 30 };

static uint32_t buckets_of(const ce_scala_set *set) { return CE_MAX(set->buckets, LEAST_BUCKETS); }

/* A set grows at three quarters full, before it looks for the value. */
void ce_scala_set_add(ce_scala_set *set, bool is_new) {
    if (set->values + 1 >= buckets_of(set) / 4 * 3) set->buckets = CE_MIN(2 * buckets_of(set), MOST_BUCKETS);
    set->values += is_new;
}

/* A set makes room for the other's values, whatever it holds already. */
void ce_scala_set_add_all(ce_scala_set *set, uint32_t values) {
    const size_t wanted = ce_next_power_of_two(((size_t)values + 1) * 4 / 3);
    set->buckets = CE_MAX(set->buckets, (uint32_t)CE_MIN(wanted, MOST_BUCKETS));
}

/* Bucket by bucket, and within one by signed hash. */
ce_status ce_order_as_scala_sets(ce_bag_contents *contents, const ce_scala_set *sets, ce_arena *arena, ce_error *err) {
    uint64_t *places;
    CE_SCRATCH(places, arena, contents->rows, err);
    for (size_t group = 0, row = 0; group < contents->group_count; group++) {
        for (size_t left = contents->spans[group].count; left > 0; left--, row++) {
            const uint32_t code = hash_code(&contents->values, row, true), hash = code ^ code >> 16;
            places[row] = (uint64_t)(hash & (buckets_of(&sets[group]) - 1)) << 32 | (hash ^ 0x80000000U);
        }
    }
    const ce_vector keys = ce_flat(ce_type_of(CE_LONG), sizeof *places, places, NULL);
    CE_TRY(ce_sort_spans(&keys, contents->rows, (ce_direction){0}, contents->spans, contents->group_count,
                         contents->order, arena, err));
    return ce_bag_contents_rearrange(contents, arena, err);
}

enum { LEAST_SLOTS = 64 };
#define EMPTY UINT32_MAX

/* Enters the listed rows into empty slots, probing by growing steps, and lists them again by slot. */
static void list_by_slot(uint32_t *rows, size_t count, const uint32_t *hashes, uint32_t *slots, size_t slot_count) {
    memset(slots, 0xFF, slot_count * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        size_t slot = hashes[rows[i]] % slot_count;
        for (size_t step = 1; slots[slot] != EMPTY; step++) slot = (slot + step) % slot_count;
        slots[slot] = rows[i];
    }
    for (size_t slot = 0; slot < slot_count; slot++) {
        if (slots[slot] != EMPTY) *rows++ = slots[slot];
    }
}

/* A map doubles once it is more than 70% full, and then enters its keys anew in the order of their slots. */
ce_status ce_order_as_open_hash_maps(ce_bag_contents *contents, ce_arena *arena, ce_error *err) {
    uint32_t *hashes, *slots;
    CE_SCRATCH(hashes, arena, contents->rows, err);
    CE_SCRATCH(slots, arena, 3 * contents->rows + LEAST_SLOTS, err);
    for (size_t row = 0; row < contents->rows; row++) {
        hashes[row] = ce_murmur3_int(hash_code(&contents->values, row, false), 0);
    }
    for (const ce_span *span = contents->spans; span < contents->spans + contents->group_count; span++) {
        for (size_t slot_count = LEAST_SLOTS; span->count > 1; slot_count *= 2) {
            const size_t most = slot_count * 7 / 10;
            list_by_slot(contents->order + span->start, CE_MIN(span->count, most + 1), hashes, slots, slot_count);
            if (span->count <= most) break;
        }
    }
    return ce_bag_contents_rearrange(contents, arena, err);
}

/* sketches.c: a state is a header and then words. A group gets its words with its first row, since they may be many. */
#include "functions/aggregate/sketches.h"

#include <math.h>

#include "functions/aggregate/byte_column.h"

enum { WORD = 8 };

typedef struct {
    ce_accumulator base;
    const void *header;
    size_t header_bytes, word_count;
    ce_hll_options hll;
    ce_bloom_shape bloom;
} sketcher;

/* For each group; NULL until it has input. */
static uint64_t **words_of(const sketcher *self) { return self->base.states.arrays[0].values; }

/* Leaves the rows that have a value, and gives their groups words. */
static ce_status prepare(sketcher *self, ce_grouping **grouping, ce_vector *args, ce_arena *arena, ce_error *err) {
    CE_TRY(ce_grouping_flat_values(grouping, args, 1, 0, arena, err));
    const uint32_t *groups = (*grouping)->groups;
    uint64_t **words = words_of(self);
    for (size_t row = 0, rows = (*grouping)->rows; row < rows; row++) {
        if (words[groups[row]]) continue;
        CE_SCRATCH(words[groups[row]], &self->base.states.strings, self->word_count, err);
        memset(words[groups[row]], 0, self->word_count * WORD);
    }
    return CE_OK;
}

CE_INLINE ce_status merge_words(uint64_t combine(uint64_t, uint64_t), sketcher *self, ce_grouping *grouping,
                                ce_vector *args, ce_arena *arena, ce_error *err) {
    CE_TRY(prepare(self, &grouping, args, arena, err));
    const size_t word_count = self->word_count;
    for (size_t row = 0; row < grouping->rows; row++) {
        const ce_string *state = (const ce_string *)args->values + row;
        if (state->size != self->header_bytes + word_count * WORD) return ce_corrupt(err, "sketches differ in size");
        const uint8_t *other = ce_string_data(state) + self->header_bytes;
        uint64_t *words = words_of(self)[grouping->groups[row]];
        for (size_t w = 0; w < word_count; w++) words[w] = combine(words[w], ce_load64(other + w * WORD));
    }
    return CE_OK;
}

static ce_status sketch_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                             ce_error *err) {
    const sketcher *self = (sketcher *)base;
    const size_t word_bytes = self->word_count * WORD;
    ce_byte_column states;
    CE_TRY(ce_byte_column_open(base->column_types, count, count * (self->header_bytes + word_bytes), arena, &states,
                               out, err));
    for (size_t group = first_group; group < first_group + count; group++) {
        ce_put_bytes(&states, self->header, self->header_bytes);
        if (words_of(self)[group]) {
            ce_put_bytes(&states, words_of(self)[group], word_bytes);
        } else {
            ce_put_zeros(&states, word_bytes);
        }
        ce_end_value(&states);
    }
    return CE_OK;
}

/* A register holds the longest run of leading zeros, plus one, among the hashes that chose it. */
enum { REGISTER_BITS = 6, REGISTER_MASK = 63, WORD_REGISTERS = 10, NEAREST_BIASES = 6 };

static ce_status hll_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                            ce_error *err) {
    sketcher *self = (sketcher *)base;
    CE_TRY(prepare(self, &grouping, args, arena, err));
    const unsigned precision = self->hll.precision;
    const uint64_t *hashes = args->values;
    uint64_t **words = words_of(self);
    for (size_t row = 0, rows = grouping->rows; row < rows; row++) {
        const uint32_t index = (uint32_t)(hashes[row] >> (64 - precision));
        const uint64_t run = __builtin_clzll(hashes[row] << precision | UINT64_C(1) << (precision - 1)) + 1;
        const unsigned shift = index % WORD_REGISTERS * REGISTER_BITS;
        uint64_t *word = &words[grouping->groups[row]][index / WORD_REGISTERS];
        const uint64_t longest = *word >> shift & REGISTER_MASK;
        if (run > longest) *word += (run - longest) << shift;
    }
    return CE_OK;
}

/* Every other register at a time, so that each has a spare bit above it to borrow from. */
CE_INLINE uint64_t greater_registers(uint64_t a, uint64_t b) {
    const uint64_t ones = UINT64_C(0x001001001001001), guards = ones << REGISTER_BITS, registers = guards - ones;
    uint64_t result = 0;
    for (unsigned shift = 0; shift <= REGISTER_BITS; shift += REGISTER_BITS) {
        const uint64_t left = a >> shift & registers, right = b >> shift & registers;
        const uint64_t left_wins = ((left | guards) - right) & guards, mask = left_wins - (left_wins >> REGISTER_BITS);
        result |= ((left & mask) | (right & ~mask)) << shift;
    }
    return result;
}

static ce_status hll_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                           ce_error *err) {
    return merge_words(greater_registers, (sketcher *)base, grouping, args, arena, err);
}

/* The estimates are not quite sorted, so the search takes the very steps of Java's. */
static int search(const double *estimates, int count, double wanted) {
    int low = 0;
    for (int high = count - 1; low <= high;) {
        const int middle = (low + high) / 2;
        if (estimates[middle] == wanted) return middle;
        if (estimates[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

static double square(double value) { return value * value; }

/* The mean of the biases that were seen at the nearest estimates. */
static double bias_at(const ce_hll_options *options, double raw) {
    const double *estimates = options->estimates;
    const int count = (int)options->bias_count, nearest = search(estimates, count, raw);
    int low = CE_MAX(nearest - NEAREST_BIASES + 1, 0), high = CE_MIN(low + NEAREST_BIASES, count);
    for (; high < count && square(raw - estimates[high]) < square(raw - estimates[low]); high++) low++;
    double sum = 0;
    for (int i = low; i < high; i++) sum += options->biases[i];
    return sum / (high - low);
}

static int64_t estimate(const ce_hll_options *options, const uint64_t *words) {
    static const double small_alphas[] = {0.673, 0.697, 0.709};
    const size_t registers = (size_t)1 << options->precision, size_class = options->precision - CE_HLL_LEAST_PRECISION;
    const double m = (double)registers;
    double inverse_sum = 0, empty = 0;
    for (size_t i = 0; i < registers; i++) {
        const uint64_t run = words[i / WORD_REGISTERS] >> (i % WORD_REGISTERS * REGISTER_BITS) & REGISTER_MASK;
        double inverse; /* 2^-run, without dividing. */
        ce_store64(&inverse, (1023 - run) << 52);
        inverse_sum += inverse;
        empty += run == 0;
    }
    const double alpha = size_class < CE_COUNT(small_alphas) ? small_alphas[size_class] : 0.7213 / (1 + 1.079 / m);
    const double raw = alpha * m * m / inverse_sum;
    if (empty > 0) {
        const double by_empty = m * log(m / empty);
        if (by_empty <= options->threshold || raw <= 2.5 * m) return llround(by_empty);
    }
    return llround(raw < 5 * m ? raw - bias_at(options, raw) : raw);
}

static ce_status hll_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                            ce_error *err) {
    const sketcher *self = (sketcher *)base;
    int64_t *estimates;
    CE_SCRATCH(estimates, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *words = words_of(self)[first_group + i];
        estimates[i] = words ? estimate(&self->hll, words) : 0;
    }
    *out = ce_flat(&base->result_type, sizeof *estimates, estimates, NULL);
    return CE_OK;
}

static ce_status bloom_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                              ce_error *err) {
    sketcher *self = (sketcher *)base;
    CE_TRY(prepare(self, &grouping, args, arena, err));
    const uint64_t *items = args->values;
    for (size_t row = 0; row < grouping->rows; row++) {
        ce_bloom_put(self->bloom, (uint8_t *)words_of(self)[grouping->groups[row]], items[row]);
    }
    return CE_OK;
}

CE_INLINE uint64_t either(uint64_t a, uint64_t b) { return a | b; }

static ce_status bloom_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                             ce_error *err) {
    return merge_words(either, (sketcher *)base, grouping, args, arena, err);
}

static ce_status bloom_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    const sketcher *self = (sketcher *)base;
    uint8_t *has_bits;
    CE_SCRATCH(has_bits, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *words = words_of(self)[first_group + i];
        has_bits[i] = words && ce_bits_count(words, 64 * self->word_count) > 0;
    }
    CE_TRY(sketch_emit(base, first_group, count, arena, out, err));
    return ce_validity_from_flags(has_bits, count, arena, &out->validity, err);
}

static ce_accumulator sketch_base(const ce_accumulator_class *kind, ce_type state, ce_kind result) {
    return (ce_accumulator){.kind = kind,
                            .column_count = 1,
                            .column_types = {state},
                            .initial_widths = {sizeof(uint64_t *)},
                            .result_type = {.kind = result}};
}

/* The header is the struct's bits for its null fields. */
ce_status ce_hyperloglog_new(ce_pool *pool, ce_hll_options options, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = hll_update, .merge = hll_merge, .emit = sketch_emit, .finish = hll_finish};
    const size_t word_count = ((size_t)1 << options.precision) / WORD_REGISTERS + 1;
    sketcher *self;
    ce_type *fields;
    uint64_t *no_nulls;
    CE_ALLOC(self, pool, 1, err);
    CE_ALLOC(fields, pool, word_count, err);
    CE_ZALLOC(no_nulls, pool, ce_words(word_count), err);
    for (size_t w = 0; w < word_count; w++) fields[w] = *ce_type_of(CE_LONG);
    const ce_type state = {.kind = CE_STRUCT, .child_count = (uint16_t)word_count, .children = fields};
    *self = (sketcher){sketch_base(&kind, state, CE_LONG), no_nulls, ce_words(word_count) * WORD, word_count,
                       .hll = options};
    *out = &self->base;
    return CE_OK;
}

ce_status ce_bloom_filter_new(ce_pool *pool, ce_bloom_shape shape, ce_accumulator **out, ce_error *err) {
    static const ce_accumulator_class kind = {
        .update = bloom_update, .merge = bloom_merge, .emit = sketch_emit, .finish = bloom_finish};
    sketcher *self;
    uint8_t *header;
    CE_ALLOC(self, pool, 1, err);
    CE_ALLOC(header, pool, CE_BLOOM_HEADER_BYTES, err);
    ce_bloom_write_header(shape, header);
    *self = (sketcher){sketch_base(&kind, *ce_type_of(CE_BINARY), CE_BINARY), header, CE_BLOOM_HEADER_BYTES,
                       shape.word_count, .bloom = shape};
    *out = &self->base;
    return CE_OK;
}

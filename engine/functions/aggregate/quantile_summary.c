/* quantile_summary.c: percentile_approx, by the summaries of Greenwald and Khanna.
 *
 * Which samples survive depends on when values are inserted and compressed, so each happens just when it does in Spark.
 * The state is big-endian: an int that is always STATED_THRESHOLD, the relative error, the count, and an int that says
 * how many samples follow. */
#include <math.h>

#include "base/reader.h"
#include "functions/aggregate/byte_column.h"
#include "functions/aggregate/quantiles.h"
#include "functions/aggregate/sorting.h"

enum { MOST_WAITING = 50000, STATED_THRESHOLD = 10000, HEADER_BYTES = 24, SAMPLE_BYTES = 24 };

/* A value's rank is at least the sum of the gaps up to its own, and at most `spread` more. */
typedef struct {
    double value;
    int64_t gap, spread;
} sample;

typedef struct {
    sample *samples;
    double *waiting; /* Values that have yet to become samples. */
    uint32_t sample_count, waiting_count;
    int64_t count; /* Of the values that the samples stand for. */
} summary;

/* Room to work in, for one group at a time. */
typedef struct {
    sample *samples;
    ce_ranked *entries;
} workspace;

typedef struct {
    ce_accumulator base;
    ce_quantiles quantiles;
    const ce_ranked *rising; /* The percentages' positions, least first. */
    double error;
} summariser;

static summary *summary_of(const summariser *self, size_t group) {
    return (summary *)self->base.states.arrays[0].values + group;
}

static ce_status make_room(ce_states *states, size_t samples, size_t entries, workspace **out, ce_error *err) {
    if (!states->shared) {
        CE_ZALLOC(*out, states->pool, 1, err);
        states->shared = *out;
    }
    workspace *work = *out = states->shared;
    CE_TRY(ce_pool_grow(states->pool, &work->samples, 0, samples * sizeof *work->samples, err));
    return ce_pool_grow(states->pool, &work->entries, 0, entries * sizeof *work->entries, err);
}

static int64_t spread_after(const summariser *self, int64_t count) {
    return ce_java_long(floor(2 * self->error * (double)count));
}

/* Makes the group's samples of those given, from the last on, joining each to its successor while the error allows. */
static ce_status keep_compressed(summariser *self, summary *state, sample *samples, size_t count, ce_error *err) {
    const double limit = 2 * self->error * (double)state->count;
    sample *kept = &samples[count - 1];
    for (size_t i = count - 1; i-- > 1;) {
        if ((double)(samples[i].gap + kept->gap + kept->spread) < limit) {
            kept->gap += samples[i].gap;
        } else {
            *--kept = samples[i];
        }
    }
    if (count > 1 && samples[0].value <= kept->value) *--kept = samples[0];
    state->sample_count = (uint32_t)(samples + count - kept);
    CE_TRY(ce_pool_grow(self->base.states.pool, &state->samples, 0, state->sample_count * sizeof *kept, err));
    memcpy(state->samples, kept, state->sample_count * sizeof *kept);
    return CE_OK;
}

/* As Double.compare orders: -0.0 comes before 0.0, and every NaN last. */
static uint64_t total_rank(double value) {
    const uint64_t bits = ce_load64(&value);
    return isnan(value) ? UINT64_MAX : bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static void rank_doubles(const double *values, size_t count, ce_ranked *entries) {
    for (uint32_t i = 0; i < count; i++) entries[i] = (ce_ranked){.rank = total_rank(values[i]), .item = i};
    ce_sort_ranked(entries, count, entries + count);
}

static ce_status insert_waiting(summariser *self, summary *state, ce_error *err) {
    const size_t waiting = state->waiting_count;
    if (waiting == 0) return CE_OK;
    workspace *work;
    CE_TRY(make_room(&self->base.states, state->sample_count + waiting, 2 * waiting, &work, err));
    rank_doubles(state->waiting, waiting, work->entries);
    size_t old = 0, count = 0;
    for (size_t i = 0; i < waiting; i++) {
        const double value = state->waiting[work->entries[i].item];
        while (old < state->sample_count && state->samples[old].value <= value)
            work->samples[count++] = state->samples[old++];
        const bool is_extreme = count == 0 || (old == state->sample_count && i == waiting - 1);
        state->count++;
        work->samples[count++] = (sample){value, 1, is_extreme ? 0 : spread_after(self, state->count)};
    }
    while (old < state->sample_count) work->samples[count++] = state->samples[old++];
    state->waiting_count = 0;
    return keep_compressed(self, state, work->samples, count, err);
}

static ce_status summary_update(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                                ce_error *err) {
    enum { FIRST_ROOM = 8 };
    summariser *self = (summariser *)base;
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1, 0, arena, err));
    for (size_t row = 0; row < grouping->rows; row++) {
        summary *state = summary_of(self, grouping->groups[row]);
        const size_t waiting = state->waiting_count, bytes = waiting * sizeof(double);
        if (waiting % FIRST_ROOM == 0 && (waiting & (waiting - 1)) == 0) {
            const size_t wanted_bytes = CE_MAX(2 * bytes, FIRST_ROOM * sizeof(double));
            CE_TRY(ce_pool_grow(base->states.pool, &state->waiting, bytes, wanted_bytes, err));
        }
        state->waiting[state->waiting_count++] = ce_number_at(args, row);
        if (state->waiting_count == MOST_WAITING) CE_TRY(insert_waiting(self, state, err));
    }
    return CE_OK;
}

static int64_t java_long_at(const uint8_t *at) { return (int64_t)__builtin_bswap64(ce_load64(at)); }

static sample sample_at(const uint8_t *samples, size_t i) {
    const uint8_t *at = samples + i * SAMPLE_BYTES;
    sample read = {.gap = java_long_at(at + 8), .spread = java_long_at(at + 16)};
    ce_store64(&read.value, (uint64_t)java_long_at(at));
    return read;
}

/* A sample that lies among the other summary's takes on that one's error. */
static size_t interleave(const summariser *self, const summary *state, const uint8_t *others, size_t other_samples,
                         int64_t other_count, sample *out) {
    size_t own = 0, other = 0;
    for (; own < state->sample_count || other < other_samples; out++) {
        const bool both_remain = own < state->sample_count && other < other_samples;
        if (both_remain ? state->samples[own].value < sample_at(others, other).value : own < state->sample_count) {
            *out = state->samples[own++];
            if (both_remain && other > 0) out->spread += spread_after(self, other_count);
        } else {
            *out = sample_at(others, other++);
            if (both_remain && own > 0) out->spread += spread_after(self, state->count);
        }
    }
    return own + other;
}

static ce_status merge_summary(summariser *self, summary *state, const ce_string *bytes, ce_error *err) {
    ce_reader reader = {ce_string_data(bytes), bytes->size};
    const uint8_t *header, *others;
    CE_TRY(ce_take(&reader, 1, HEADER_BYTES, &header, err));
    const int64_t other_count = java_long_at(header + 12);
    const size_t other_samples = __builtin_bswap32(ce_load32(header + 20));
    CE_TRY(ce_take(&reader, other_samples, SAMPLE_BYTES, &others, err));
    CE_TRY(insert_waiting(self, state, err));
    if (other_samples == 0) return CE_OK;
    if (state->count == 0) { /* Taken over as it is, without compressing. */
        CE_TRY(ce_pool_grow(self->base.states.pool, &state->samples, 0, other_samples * sizeof(sample), err));
        for (size_t i = 0; i < other_samples; i++) state->samples[i] = sample_at(others, i);
        state->sample_count = (uint32_t)other_samples;
        state->count = other_count;
        return CE_OK;
    }
    workspace *work;
    CE_TRY(make_room(&self->base.states, state->sample_count + other_samples, 0, &work, err));
    const size_t count = interleave(self, state, others, other_samples, other_count, work->samples);
    state->count += other_count;
    return keep_compressed(self, state, work->samples, count, err);
}

static ce_status summary_merge(ce_accumulator *base, ce_grouping *grouping, ce_vector *args, ce_arena *arena,
                               ce_error *err) {
    summariser *self = (summariser *)base;
    CE_TRY(ce_grouping_flat_values(&grouping, args, 1, 0, arena, err));
    for (size_t row = 0; row < grouping->rows; row++) {
        CE_TRY(
            merge_summary(self, summary_of(self, grouping->groups[row]), (const ce_string *)args->values + row, err));
    }
    return CE_OK;
}

static ce_status summary_emit(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                              ce_error *err) {
    summariser *self = (summariser *)base;
    summary *const first = summary_of(self, first_group);
    size_t total_bytes = 0;
    for (summary *state = first; state < first + count; state++) {
        CE_TRY(insert_waiting(self, state, err));
        total_bytes += HEADER_BYTES + (size_t)state->sample_count * SAMPLE_BYTES;
    }
    ce_byte_column column;
    CE_TRY(ce_byte_column_open(base->column_types, count, total_bytes, arena, &column, out, err));
    for (const summary *state = first; state < first + count; state++) {
        ce_put_java_int(&column, STATED_THRESHOLD);
        ce_put_java_long(&column, ce_load64(&self->error));
        ce_put_java_long(&column, (uint64_t)state->count);
        ce_put_java_int(&column, state->sample_count);
        for (size_t i = 0; i < state->sample_count; i++) {
            ce_put_java_long(&column, ce_load64(&state->samples[i].value));
            ce_put_java_long(&column, (uint64_t)state->samples[i].gap);
            ce_put_java_long(&column, (uint64_t)state->samples[i].spread);
        }
        ce_end_value(&column);
    }
    return CE_OK;
}

/* The search for each percentage goes on from where that for the one below it ended. */
static void query(const summariser *self, const summary *state, double *results) {
    const sample *samples = state->samples, *last = samples + state->sample_count - 1, *at = samples;
    int64_t widest = 0, least_rank = samples->gap;
    for (const sample *each = samples; each <= last; each++) widest = CE_MAX(widest, each->gap + each->spread);
    const int64_t allowed = widest / 2;
    for (size_t i = 0; i < self->quantiles.count; i++) {
        const size_t position = self->rising[i].item;
        const double percentage = self->quantiles.percentages[position];
        if (percentage <= self->error || percentage >= 1 - self->error) {
            results[position] = percentage <= self->error ? samples->value : last->value;
            continue;
        }
        const int64_t rank = ce_java_long(ceil(percentage * (double)state->count));
        while (at < last && (least_rank + at->spread - allowed > rank || rank > least_rank + allowed)) {
            least_rank += (++at)->gap;
        }
        results[position] = at->value;
    }
}

static ce_status summary_finish(ce_accumulator *base, size_t first_group, size_t count, ce_arena *arena, ce_vector *out,
                                ce_error *err) {
    summariser *self = (summariser *)base;
    const size_t width = self->quantiles.count;
    double *results;
    uint8_t *valid;
    const uint64_t *validity;
    CE_SCRATCH(results, arena, count * width, err);
    CE_SCRATCH(valid, arena, count, err);
    memset(results, 0, count * width * sizeof *results);
    for (size_t i = 0; i < count; i++) {
        summary *state = summary_of(self, first_group + i);
        CE_TRY(insert_waiting(self, state, err));
        valid[i] = state->sample_count > 0;
        if (valid[i]) query(self, state, results + i * width);
    }
    CE_TRY(ce_validity_from_flags(valid, count, arena, &validity, err));
    return ce_quantile_results(&self->quantiles, results, count, validity, arena, out, err);
}

ce_status ce_approximate_percentile_new(ce_pool *pool, ce_quantiles quantiles, int64_t accuracy, ce_accumulator **out,
                                        ce_error *err) {
    static const ce_accumulator_class kind = {.update = summary_update,
                                              .merge = summary_merge,
                                              .emit = summary_emit,
                                              .finish = summary_finish,
                                              .finish_alters = true};
    summariser *self;
    ce_ranked *rising;
    CE_ALLOC(self, pool, 1, err);
    CE_ALLOC(rising, pool, 2 * quantiles.count, err);
    rank_doubles(quantiles.percentages, quantiles.count, rising);
    *self = (summariser){
        .base = {.kind = &kind,
                 .column_count = 1,
                 .column_types = {{.kind = CE_BINARY}},
                 .initial_widths = {sizeof(summary)},
                 .result_type = quantiles.type},
        .quantiles = quantiles,
        .rising = rising,
        .error = 1.0 / (double)accuracy,
    };
    *out = &self->base;
    return CE_OK;
}

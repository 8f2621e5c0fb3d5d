/* bags.h: the state of the functions that keep all their group's values, or all the distinct ones.
 *
 * All groups share one log of entries, each a group and a value, so that taking in a batch is an append, or one lookup
 * in a key index. The entries are put in order of group only when some are read. */
#pragma once
#include "functions/aggregate/accumulator.h"

typedef enum {
    CE_BAG_LIST,
    CE_BAG_SET,    /* Floats compare as in Scala: the zeros are equal, and no NaN equals another. */
    CE_BAG_COUNTS, /* Floats compare as Java's boxed ones do: by their bits, with one NaN. */
} ce_bag_kind;

/* The start of every such accumulator. */
typedef struct {
    ce_accumulator base;
    ce_bag_kind kind;
    ce_type element;
} ce_bags;

/* Rows to take in, of any number. */
typedef struct {
    size_t rows;
    const uint32_t *groups;
    ce_vector values;       /* Flat, packed and without nulls. */
    const uint64_t *counts; /* CE_BAG_COUNTS: NULL if each row counts once. */
    uint8_t *is_new;        /* Optional: gets a flag for each row whose group did not have its value yet. */
} ce_bag_input;

CE_CHECKED ce_status ce_bags_add(ce_bags *self, ce_bag_input input, ce_arena *arena, ce_error *err);

/* The groups of `rows` values, of which each row of the grouping has brought a span. */
CE_CHECKED ce_status ce_groups_of_spans(const ce_grouping *grouping, const ce_span *spans, size_t rows, ce_arena *arena,
                                        uint32_t **out, ce_error *err);

/* The entries of some groups. Long strings still lie in the log. */
typedef struct {
    size_t group_count, rows;
    const ce_span *spans; /* For each group. They follow one another. */
    ce_vector values;     /* Flat. A group's are in the order in which they first came. */
    const uint64_t *counts;
    uint32_t *order; /* 0, 1, 2, ..., for the caller to rearrange within each span. */
} ce_bag_contents;

CE_CHECKED ce_status ce_bags_read(ce_bags *self, size_t first_group, size_t count, ce_arena *arena,
                                  ce_bag_contents *out, ce_error *err);
/* Gives contents, whose other fields are set, their `order`. */
CE_CHECKED ce_status ce_bag_contents_start_order(ce_bag_contents *contents, ce_arena *arena, ce_error *err);
/* Moves the values and their counts into the `order` that the caller has made. */
CE_CHECKED ce_status ce_bag_contents_rearrange(ce_bag_contents *contents, ce_arena *arena, ce_error *err);
/* The validity of a result that is null for the groups without entries. */
CE_CHECKED ce_status ce_bag_contents_validity(const ce_bag_contents *contents, ce_arena *arena, const uint64_t **out,
                                              ce_error *err);

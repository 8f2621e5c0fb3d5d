/* collect.h: the functions that gather their group's values. The state is Spark's: an UnsafeRow that holds an array. */
#pragma once
#include "functions/aggregate/accumulator.h"
#include "functions/aggregate/sorting.h"

/* Finishes as an array of the values that are not null. With `distinct` each comes once. */
CE_CHECKED ce_status ce_collect_new(ce_pool *pool, const ce_type *type, bool distinct, ce_accumulator **out,
                                    ce_error *err);

/* The values are strings or binary, and are their own keys; or structs of such a value and then a field for each key.
 */
typedef struct {
    ce_string delimiter;
    size_t key_count;
    const ce_direction *directions;
} ce_listagg_options;
/* Finishes as the values joined in order, or as null if there are none. Borrows what the options point to. */
CE_CHECKED ce_status ce_listagg_new(ce_pool *pool, const ce_type *type, ce_listagg_options options,
                                    ce_accumulator **out, ce_error *err);

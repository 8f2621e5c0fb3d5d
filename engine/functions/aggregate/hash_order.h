/* hash_order.h: the order in which Spark's hash tables hold values. Spark promises none, but it shows in collect_set
 * and among the ties of mode, so following it keeps a job's output as it was.
 *
 * Only decimals of more than 15 digits may hash otherwise than on the JVM. */
#pragma once
#include "functions/aggregate/bags.h"

/* The size of a scala.collection.mutable.HashSet. Start from zeros. */
typedef struct {
    uint32_t values, buckets;
} ce_scala_set;

void ce_scala_set_add(ce_scala_set *set, bool is_new);
void ce_scala_set_add_all(ce_scala_set *set, uint32_t values);

/* Both rearrange the contents. */

/* As such sets, of which there is one for each group, list them. */
CE_CHECKED ce_status ce_order_as_scala_sets(ce_bag_contents *contents, const ce_scala_set *sets, ce_arena *arena,
                                            ce_error *err);
/* As an OpenHashMap of Spark's does that has taken them in their present order. */
CE_CHECKED ce_status ce_order_as_open_hash_maps(ce_bag_contents *contents, ce_arena *arena, ce_error *err);

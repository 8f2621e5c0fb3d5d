#include "cli/stage_metrics.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/fail.h"

static const double MIB = 1 << 20;

static ce_metrics *find_node(const ce_stage_metrics *totals, int64_t id) {
    for (size_t i = 0; i < totals->node_count; i++) {
        if (totals->nodes[i].node_id == id) return &totals->nodes[i];
    }
    return NULL;
}

void ce_stage_metrics_add(ce_stage_metrics *totals, ce_task *task) {
    size_t count;
    const ce_metrics *nodes = ce_task_metrics(task, &count);
    for (const ce_metrics *node = nodes; node < nodes + count; node++) {
        ce_metrics *total = find_node(totals, node->node_id);
        if (!total) {
            totals->nodes = ce_cli_array(totals->nodes, totals->node_count + 1, sizeof *totals->nodes);
            totals->nodes[totals->node_count++] = *node;
            continue;
        }
        total->rows += node->rows;
        total->time_ns += node->time_ns;
        total->bytes += node->bytes;
        total->spilled_bytes += node->spilled_bytes;
        if (node->peak_bytes > total->peak_bytes) total->peak_bytes = node->peak_bytes;
    }
}

static void print_node(const ce_stage_metrics *totals, json_object *node, const char *name, int depth) {
    const int64_t id = json_object_get_int64(json_object_object_get(node, "id"));
    const ce_metrics *found = find_node(totals, id), metrics = found ? *found : (ce_metrics){0};
    fprintf(stderr, "%12" PRId64 " %10.1f %10.1f %10.1f %10.1f  %*s%s #%" PRId64 "\n", metrics.rows,
            (double)metrics.time_ns / 1e6, (double)metrics.bytes / MIB, (double)metrics.peak_bytes / MIB,
            (double)metrics.spilled_bytes / MIB, 2 * depth, "", name, id);
}

/* Finds the nodes wherever they are, so that a new operator's inputs need no mention here. */
static void print_nodes(const ce_stage_metrics *totals, json_object *json, int depth) {
    if (json_object_is_type(json, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(json); i++) {
            print_nodes(totals, json_object_array_get_idx(json, i), depth);
        }
    } else if (json_object_is_type(json, json_type_object)) {
        const char *op = json_object_get_string(json_object_object_get(json, "op"));
        if (op) print_node(totals, json, op, depth++);
        json_object_iter entry;
        json_object_object_foreachC(json, entry) print_nodes(totals, entry.val, depth);
    }
}

void ce_stage_metrics_print(const ce_stage_metrics *totals, const ce_dump_stage *stage, double seconds) {
    fprintf(stderr, "Stage %" PRId64 ": %zu tasks in %.3f s\n", stage->id, stage->task_count, seconds);
    fprintf(stderr, "%12s %10s %10s %10s %10s  node\n", "rows", "ms", "MiB", "peak MiB", "spill MiB");
    print_node(totals, json_object_object_get(stage->plan, "output"), stage->format, 0);
    print_nodes(totals, stage->plan, 1);
}

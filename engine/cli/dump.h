/* dump.h: a query that the plugin saved. docs/replay.md describes the file. */
#pragma once
#include <json-c/json.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t start, end;
} ce_span;

/* The stream of one "rows" or "blocks" node: a saved file, or else part of an earlier stage's output. */
typedef struct {
    int node_id;
    const char *path;
    size_t stage_index;
    ce_span tasks, partitions;
} ce_dump_input;

typedef struct {
    const char *settings;
    ce_dump_input *inputs;
    size_t input_count;
} ce_dump_task;

typedef struct {
    const char *name;
    json_object *type;
} ce_dump_column;

typedef struct {
    int64_t id;
    json_object *plan;
    const char *format;
    ce_dump_column *columns;
    size_t column_count;
    ce_dump_task *tasks;
    size_t task_count;
} ce_dump_stage;

/* There is at least one stage, and each reads only earlier ones. */
typedef struct {
    ce_dump_stage *stages;
    size_t stage_count;
} ce_dump;

/* The result lasts as long as the process. */
ce_dump ce_dump_read(const char *path);

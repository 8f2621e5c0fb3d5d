#include "cli/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/fail.h"

enum { MAX_JSON_DEPTH = 2000 }; /* Beyond what the engine accepts, so that it is the one to refuse. */

static json_object *field(json_object *object, const char *name, json_type type) {
    json_object *value = NULL;
    if (!json_object_object_get_ex(object, name, &value) || !json_object_is_type(value, type)) {
        ce_cli_fail("the dump lacks a field \"%s\" of type %s", name, json_type_to_name(type));
    }
    return value;
}

static const char *text_field(json_object *object, const char *name) {
    return json_object_get_string(field(object, name, json_type_string));
}

static ce_span read_span(json_object *input, const char *name) {
    if (!json_object_object_get_ex(input, name, NULL)) return (ce_span){0, SIZE_MAX};
    json_object *pair = field(input, name, json_type_array);
    if (json_object_array_length(pair) != 2) ce_cli_fail("\"%s\" must hold a start and an end", name);
    return (ce_span){json_object_get_uint64(json_object_array_get_idx(pair, 0)),
                     json_object_get_uint64(json_object_array_get_idx(pair, 1))};
}

static const char *beside(const char *dump_path, const char *name) {
    const char *slash = strrchr(dump_path, '/');
    char *path;
    if (asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - dump_path) : 0, dump_path, name) < 0) {
        ce_cli_fail("out of memory");
    }
    return path;
}

static ce_dump_input read_input(json_object *json, const ce_dump *earlier, const char *path) {
    if (json_object_object_get_ex(json, "file", NULL))
        return (ce_dump_input){.path = beside(path, text_field(json, "file"))};
    const int64_t id = json_object_get_int64(field(json, "stage", json_type_int));
    for (size_t i = 0; i < earlier->stage_count; i++) {
        if (earlier->stages[i].id != id) continue;
        return (ce_dump_input){
            .stage_index = i, .tasks = read_span(json, "tasks"), .partitions = read_span(json, "partitions")};
    }
    ce_cli_fail("an input reads stage %lld, which is not an earlier stage of the dump", (long long)id);
}

static ce_dump_task read_task(json_object *json, const ce_dump *earlier, const char *path) {
    json_object *inputs = field(json, "inputs", json_type_object);
    ce_dump_task task = {.settings = json_object_to_json_string(field(json, "settings", json_type_object)),
                         .inputs = ce_cli_array(NULL, json_object_object_length(inputs), sizeof *task.inputs)};
    json_object_iter entry;
    json_object_object_foreachC(inputs, entry) {
        task.inputs[task.input_count] = read_input(entry.val, earlier, path);
        task.inputs[task.input_count++].node_id = (int)strtol(entry.key, NULL, 10);
    }
    return task;
}

static ce_dump_stage read_stage(json_object *json, const ce_dump *earlier, const char *path) {
    json_object *columns = field(json, "columns", json_type_array), *tasks = field(json, "tasks", json_type_array);
    ce_dump_stage stage = {.id = json_object_get_int64(field(json, "id", json_type_int)),
                           .plan = field(json, "plan", json_type_object),
                           .column_count = json_object_array_length(columns),
                           .task_count = json_object_array_length(tasks)};
    stage.format = text_field(field(stage.plan, "output", json_type_object), "format");
    stage.columns = ce_cli_array(NULL, stage.column_count, sizeof *stage.columns);
    for (size_t i = 0; i < stage.column_count; i++) {
        json_object *column = json_object_array_get_idx(columns, i);
        stage.columns[i] = (ce_dump_column){text_field(column, "name"), json_object_object_get(column, "type")};
    }
    stage.tasks = ce_cli_array(NULL, stage.task_count, sizeof *stage.tasks);
    for (size_t i = 0; i < stage.task_count; i++) {
        stage.tasks[i] = read_task(json_object_array_get_idx(tasks, i), earlier, path);
    }
    return stage;
}

ce_dump ce_dump_read(const char *path) {
    const int file = open(path, O_RDONLY);
    if (file < 0) ce_cli_fail("cannot open %s: %s", path, strerror(errno));
    json_object *json = json_object_from_fd_ex(file, MAX_JSON_DEPTH);
    close(file);
    if (!json) ce_cli_fail("%s is not a JSON document", path);

    json_object *stages = field(json, "stages", json_type_array);
    const size_t count = json_object_array_length(stages);
    if (count == 0) ce_cli_fail("%s has no stages", path);
    ce_dump dump = {.stages = ce_cli_array(NULL, count, sizeof *dump.stages)};
    for (; dump.stage_count < count; dump.stage_count++) {
        dump.stages[dump.stage_count] = read_stage(json_object_array_get_idx(stages, dump.stage_count), &dump, path);
    }
    return dump;
}

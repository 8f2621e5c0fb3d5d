#include "ops/scan.h"
#include "plan/builder.h"

static ce_status optional_string(const ce_json *object, const char *name, const char **out, ce_error *err) {
    *out = NULL;
    return ce_json_field(object, name) ? ce_json_string(object, name, out, err) : CE_OK;
}

static ce_status build_rebase_mode(const ce_json *node, const char *name, ce_rebase_mode *out, ce_error *err) {
    static const char *const modes[] = {"CORRECTED", "LEGACY", "EXCEPTION"};
    size_t mode = CE_REBASE_CORRECTED;
    if (ce_json_field(node, name)) CE_TRY(ce_json_choice(node, name, modes, CE_COUNT(modes), &mode, err));
    *out = mode;
    return CE_OK;
}

static ce_status build_options(ce_builder *builder, const ce_json *node, ce_schema schema, ce_pq_options *out,
                               ce_error *err) {
    const ce_json *columns;
    ce_pq_wanted *wanted;
    CE_TRY(ce_json_array(node, "columns", &columns, &out->column_count, err));
    if (out->column_count > schema.count) return ce_bad_plan(err, "a scan has more columns than its schema");
    CE_ALLOC(wanted, builder->pool, out->column_count, err);
    for (size_t c = 0; c < out->column_count; c++) {
        const ce_json *column = json_object_array_get_idx(columns, c);
        CE_TRY(ce_json_string(column, "name", &wanted[c].name, err));
        CE_TRY(optional_string(column, "lower_name", &wanted[c].lower_name, err));
        CE_TRY(
            ce_build_constant(builder, ce_json_field(column, "default"), &schema.types[c], &wanted[c].fallback, err));
    }
    out->columns = wanted;
    CE_TRY(build_rebase_mode(node, "datetime_rebase", &out->datetime_rebase, err));
    return build_rebase_mode(node, "int96_rebase", &out->int96_rebase, err);
}

static ce_status build_split(const ce_json *json, ce_pq_split *out, ce_error *err) {
    int64_t start, length;
    CE_TRY(ce_json_string(json, "name", &out->name, err));
    CE_TRY(optional_string(json, "path", &out->local_path, err));
    CE_TRY(ce_json_int(json, "start", 0, INT64_MAX, &start, err));
    CE_TRY(ce_json_int(json, "length", 0, INT64_MAX, &length, err));
    out->start = start;
    out->length = length;
    out->checksums = ce_json_flag(json, "checksums");
    return CE_OK;
}

static ce_status build_partition_values(ce_builder *builder, const ce_json *json, ce_schema schema,
                                        const ce_vector **out, ce_error *err) {
    if (schema.count == 0) return CE_OK;
    const ce_json *values;
    size_t count;
    CE_TRY(ce_json_array(json, "partition", &values, &count, err));
    if (count != schema.count) return ce_bad_plan(err, "a file needs one value for each partition column");
    ce_vector *constants;
    CE_ALLOC(constants, builder->pool, count, err);
    for (size_t i = 0; i < count; i++) {
        CE_TRY(ce_build_constant(builder, json_object_array_get_idx(values, i), &schema.types[i], &constants[i], err));
    }
    *out = constants;
    return CE_OK;
}

static ce_status build_files(ce_builder *builder, const ce_json *node, ce_scan_spec *spec, ce_error *err) {
    const ce_json *settings = ce_task_settings(builder, node), *list;
    if (!settings) return CE_OK; /* In a branch of a union that this task does not read. */
    const size_t stored = spec->options.column_count;
    const ce_schema partition_schema = {spec->schema.count - stored, spec->schema.types + stored};
    int64_t node_id;
    ce_scan_file *files;
    CE_TRY(ce_json_int(node, "id", 1, INT32_MAX, &node_id, err));
    CE_TRY(ce_json_array(settings, "files", &list, &spec->file_count, err));
    CE_ALLOC(files, builder->pool, spec->file_count, err);
    for (size_t i = 0; i < spec->file_count; i++) {
        const ce_json *json = json_object_array_get_idx(list, i);
        files[i] = (ce_scan_file){.split = {.node_id = (int)node_id, .index = (int)i}};
        CE_TRY(build_split(json, &files[i].split, err));
        CE_TRY(build_partition_values(builder, json, partition_schema, &files[i].partition_values, err));
    }
    spec->files = files;
    return CE_OK;
}

ce_status ce_build_scan(ce_builder *builder, const ce_json *node, ce_op **out, ce_error *err) {
    ce_scan_spec spec = {0};
    ce_expr **predicates;
    CE_TRY(ce_build_schema(builder, node, "schema", &spec.schema, err));
    CE_TRY(build_options(builder, node, spec.schema, &spec.options, err));
    CE_TRY(build_files(builder, node, &spec, err));
    CE_TRY(ce_build_exprs(builder, node, "filters", spec.schema, &predicates, &spec.predicate_count, err));
    spec.predicates = predicates;
    return ce_scan_open(builder->pipeline, &spec, out, err);
}

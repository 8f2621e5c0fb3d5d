/* file.h: local files, owned by a pool. Failures are CE_ERROR_IO, with the path and the system's reason. */
#pragma once
#include "base/pool.h"

typedef struct ce_file ce_file;

/* Sets *out to NULL if there is no such file. */
CE_CHECKED ce_status ce_file_open(ce_pool *pool, const char *path, ce_file **out, ce_error *err);
/* The file is unlinked at once, so that nothing remains of it even if the process is killed. It is encrypted if the
 * host has a cipher. */
CE_CHECKED ce_status ce_file_open_temp(ce_pool *pool, const ce_host *host, ce_file **out, ce_error *err);
CE_CHECKED ce_status ce_file_size(ce_file *file, uint64_t *size_bytes, ce_error *err);
/* *filled is short only at the end of the file. */
CE_CHECKED ce_status ce_file_read(ce_file *file, uint64_t offset, void *buffer, size_t size, size_t *filled,
                                  ce_error *err);
/* Overwrites `data` if the file is encrypted. */
CE_CHECKED ce_status ce_file_append(ce_file *file, void *data, size_t size, ce_error *err);

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

struct ce_file {
    int descriptor;
    const ce_host *cipher_host; /* Set if the file is encrypted. */
    uint64_t number, appended_bytes;
    char path[];
};

static ce_status failed(const char *action, const char *path, ce_error *err) {
    char reason[256];
    return ce_io_failed(err, "cannot %s %s: %s", action, path, strerror_r(errno, reason, sizeof reason));
}

static void close_file(void *argument) {
    const ce_file *file = argument;
    close(file->descriptor);
}

static ce_status open_file(ce_pool *pool, const char *path, int flags, ce_file **out, ce_error *err) {
    const size_t path_bytes = strlen(path) + 1;
    ce_file *file = ce_pool_alloc(pool, sizeof *file + path_bytes, err);
    if (!file) return CE_FAILED;
    *out = NULL;
    *file = (ce_file){0};
    memcpy(file->path, path, path_bytes);
    file->descriptor = open(path, flags | O_CLOEXEC, 0600);
    if (file->descriptor < 0) {
        if (errno != ENOENT || (flags & O_CREAT)) return failed("open", path, err);
        ce_pool_free(file);
        return CE_OK;
    }
    *out = file;
    return ce_pool_defer(pool, close_file, file, err);
}

ce_status ce_file_open(ce_pool *pool, const char *path, ce_file **out, ce_error *err) {
    return open_file(pool, path, O_RDONLY, out, err);
}

ce_status ce_file_open_temp(ce_pool *pool, const ce_host *host, ce_file **out, ce_error *err) {
    char path[PATH_MAX];
    if (host->temp_path(host->context, path, sizeof path) != CE_OK) return ce_host_failed(err);
    const ce_status status = open_file(pool, path, O_RDWR | O_CREAT | O_TRUNC, out, err);
    unlink(path);
    CE_TRY(status);
    static atomic_uint_least64_t last_number;
    (*out)->number = ++last_number;
    (*out)->cipher_host = host->cipher ? host : NULL;
    return CE_OK;
}

static ce_status apply_cipher(const ce_file *file, uint64_t offset, void *bytes, size_t size, ce_error *err) {
    const ce_host *host = file->cipher_host;
    return !host || host->cipher(host->context, file->number, offset, bytes, size) == CE_OK ? CE_OK
                                                                                            : ce_host_failed(err);
}

ce_status ce_file_size(ce_file *file, uint64_t *size_bytes, ce_error *err) {
    struct stat status;
    if (fstat(file->descriptor, &status) != 0) return failed("measure", file->path, err);
    *size_bytes = (uint64_t)status.st_size;
    return CE_OK;
}

ce_status ce_file_read(ce_file *file, uint64_t offset, void *buffer, size_t size, size_t *filled, ce_error *err) {
    for (*filled = 0; *filled < size;) {
        const ssize_t got =
            pread(file->descriptor, (uint8_t *)buffer + *filled, size - *filled, (off_t)(offset + *filled));
        if (got == 0) break;
        if (got > 0) *filled += (size_t)got;
        if (got < 0 && errno != EINTR) return failed("read", file->path, err);
    }
    return apply_cipher(file, offset, buffer, *filled, err);
}

ce_status ce_file_append(ce_file *file, void *data, size_t size, ce_error *err) {
    CE_TRY(apply_cipher(file, file->appended_bytes, data, size, err));
    file->appended_bytes += size;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->descriptor, (const uint8_t *)data + done, size - done);
        if (written > 0) done += (size_t)written;
        if (written < 0 && errno != EINTR) return failed("write", file->path, err);
    }
    return CE_OK;
}

#include "cli/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "cli/fail.h"

static int file;
static _Atomic uint64_t file_bytes;

void ce_scratch_new_path(char *path, size_t capacity) {
    const char *folder = getenv("TMPDIR");
    unsigned long long name;
    if (getrandom(&name, sizeof name, 0) != sizeof name) ce_cli_fail("cannot name a file: %s", strerror(errno));
    const int length = snprintf(path, capacity, "%s/cerium-%016llx", folder && *folder ? folder : P_tmpdir, name);
    if ((size_t)length >= capacity) ce_cli_fail("TMPDIR is too long");
}

void ce_scratch_open(void) {
    char path[PATH_MAX];
    ce_scratch_new_path(path, sizeof path);
    file = open(path, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (file < 0) ce_cli_fail("cannot create %s: %s", path, strerror(errno));
    unlink(path);
}

void ce_scratch_save(ce_saved_output *output, const ce_chunk *chunk) {
    const uint64_t offset = atomic_fetch_add(&file_bytes, chunk->size_bytes);
    for (size_t done = 0; done < chunk->size_bytes;) {
        const ssize_t count = pwrite(file, (const char *)chunk->data + done, chunk->size_bytes - done, offset + done);
        if (count <= 0) ce_cli_fail("cannot save a task's output: %s", strerror(errno));
        done += count;
    }
    output->chunks = ce_cli_array(output->chunks, output->chunk_count + 1, sizeof *output->chunks);
    output->chunks[output->chunk_count++] = (ce_saved_chunk){offset, chunk->size_bytes, chunk->partition};
}

void ce_scratch_read(uint64_t offset, void *buffer, size_t size_bytes) {
    for (size_t done = 0; done < size_bytes;) {
        const ssize_t count = pread(file, (char *)buffer + done, size_bytes - done, offset + done);
        if (count <= 0) ce_cli_fail("cannot read a task's output: %s", strerror(errno));
        done += count;
    }
}

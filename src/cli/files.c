// Reads a module from a file, and writes output so that a failure leaves the old file as it was.
#include "files.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The library refuses a larger file without reading it.
enum { LARGEST_INPUT = 1 << 30, FIRST_STREAM_CAPACITY = 64 << 10 };

// The bytes stay until the process ends, since messages about the module quote them.
typedef struct {
    char *bytes; // followed by RIFFLE_TEXT_PADDING zeros
    size_t size;
} Contents;

static bool is_standard(const char *path) { return strcmp(path, "-") == 0; }

static const char *input_name(const char *path) { return is_standard(path) ? "<stdin>" : path; }

static bool reserve_zeros(Contents *contents, size_t size, int protection) {
    contents->bytes =
        mmap(NULL, size + RIFFLE_TEXT_PADDING, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return contents->bytes != MAP_FAILED;
}

static bool read_stream(int descriptor, Contents *contents) {
    size_t capacity = FIRST_STREAM_CAPACITY;
    if (!reserve_zeros(contents, capacity, PROT_READ | PROT_WRITE)) return false;
    while (contents->size <= LARGEST_INPUT) {
        if (contents->size == capacity) {
            const size_t mapped = capacity + RIFFLE_TEXT_PADDING;
            capacity = capacity + capacity / 8 > LARGEST_INPUT ? LARGEST_INPUT + 1 : capacity + capacity / 8;
            contents->bytes = mremap(contents->bytes, mapped, capacity + RIFFLE_TEXT_PADDING, MREMAP_MAYMOVE);
            if (contents->bytes == MAP_FAILED) return false;
        }
        const ssize_t count = read(descriptor, contents->bytes + contents->size, capacity - contents->size);
        if (count <= 0) return count == 0;
        contents->size += (size_t)count;
    }
    errno = EFBIG;
    return false;
}

static bool read_contents(int descriptor, Contents *contents) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return false;
    if (!S_ISREG(status.st_mode) || !status.st_size || lseek(descriptor, 0, SEEK_CUR) != 0)
        return read_stream(descriptor, contents);
    const size_t size = contents->size = (size_t)status.st_size;
    const int flags = MAP_PRIVATE | MAP_FIXED | (size <= LARGEST_INPUT ? MAP_POPULATE : 0);
    return reserve_zeros(contents, size, PROT_READ) &&
           mmap(contents->bytes, size, PROT_READ, flags, descriptor, 0) != MAP_FAILED &&
           lseek(descriptor, 0, SEEK_END) >= 0; // a program that is run may read standard input too
}

riffle_module *read_module_as(riffle_context *context, const char *path, const char *name) {
    const int descriptor = is_standard(path) ? STDIN_FILENO : open(path, O_RDONLY);
    Contents contents = {NULL, 0};
    riffle_module *module = NULL;
    if (descriptor >= 0 && read_contents(descriptor, &contents)) {
        report_on_file(input_name(name));
        module = riffle_module_parse_in_place(context, contents.bytes, contents.size);
        if (!module) report_last_error(context);
    } else if (errno == EFBIG) {
        report_error("'%s' is past the limit of 1 GiB", input_name(path));
    } else {
        report_error("cannot read '%s': %s", input_name(path), strerror(errno));
    }
    if (descriptor > STDIN_FILENO) close(descriptor);
    return module;
}

char *read_text_file(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    Contents contents = {NULL, 0};
    const bool is_read = descriptor >= 0 && read_stream(descriptor, &contents);
    if (!is_read) report_error("cannot read '%s': %s", path, strerror(errno));
    if (descriptor >= 0) close(descriptor);
    return is_read ? contents.bytes : NULL;
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        const ssize_t count = write(descriptor, bytes, size);
        if (count < 0) return false;
        bytes += count;
        size -= (size_t)count;
    }
    return true;
}

// For a new file. Long runs of zeros become holes, which take neither time nor room.
static bool write_sparse(int descriptor, const char *bytes, size_t size) {
    enum { HOLE_BYTES = 64 << 10 };
    size_t written = 0;
    for (size_t at = 0; at + HOLE_BYTES < size; at += HOLE_BYTES) {
        if (bytes[at] || memcmp(bytes + at, bytes + at + 1, HOLE_BYTES - 1) != 0) continue;
        if (!write_all(descriptor, bytes + written, at - written) || lseek(descriptor, HOLE_BYTES, SEEK_CUR) < 0)
            return false;
        written = at + HOLE_BYTES;
    }
    return write_all(descriptor, bytes + written, size - written);
}

typedef bool Writer(int descriptor, const char *bytes, size_t size);

static bool write_and_close(int descriptor, Writer *writer, const void *bytes, size_t size) {
    if (descriptor < 0) return false;
    const bool is_written = writer(descriptor, bytes, size);
    return close(descriptor) == 0 && is_written;
}

// Writes a new file beside the old one, then renames it.
static bool replace_file(const char *path, mode_t mode, const void *bytes, size_t size) {
    const char *slash = strrchr(path, '/');
    char temporary[PATH_MAX];
    (void)snprintf(temporary, sizeof temporary, "%.*s.riffle-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0) return false;
    (void)fchmod(descriptor, mode); // some file systems have no modes
    if (write_and_close(descriptor, write_sparse, bytes, size) && rename(temporary, path) == 0) return true;
    const int error = errno;
    unlink(temporary);
    errno = error;
    return false;
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static bool write_to_path(const char *path, const void *bytes, size_t size) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) return write_and_close(open(path, O_WRONLY), write_all, bytes, size);
    char resolved[PATH_MAX];
    if (exists && (access(path, W_OK) != 0 || !realpath(path, resolved))) return false;

    // An interrupt waits until the temporary file is gone.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const bool is_written = exists ? replace_file(resolved, status.st_mode & ACCESSPERMS, bytes, size)
                                   : replace_file(path, new_file_mode(), bytes, size);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_written;
}

bool write_file(const char *path, const void *bytes, size_t size) {
    (void)signal(SIGXFSZ, SIG_IGN);
    if (is_standard(path) ? write_all(STDOUT_FILENO, bytes, size) : write_to_path(path, bytes, size)) return true;
    report_error("cannot write '%s': %s", is_standard(path) ? "<stdout>" : path, strerror(errno));
    return false;
}

// The command's input and output files. "-" names standard input or output. Failures are reported here.
#pragma once

#include "riffle/riffle.h"

// Returns null on failure. Later messages call the file by `name`.
riffle_module *read_module_as(riffle_context *context, const char *path, const char *name);

static inline riffle_module *read_module_file(riffle_context *context, const char *path) {
    return read_module_as(context, path, path);
}

// The text may be changed, and lasts until the process ends. Returns null on failure.
char *read_text_file(const char *path);

// An existing file is replaced only by a complete new one.
bool write_file(const char *path, const void *bytes, size_t size);

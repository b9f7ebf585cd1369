// The command's input and output files. "-" names standard input or output. Failures are reported here.
#pragma once

#include "riffle/riffle.h"

// Returns null on failure. Later messages name this file.
riffle_module *read_module_file(riffle_context *context, const char *path);

// An existing file is replaced only by a complete new one.
bool write_file(const char *path, const void *bytes, size_t size);

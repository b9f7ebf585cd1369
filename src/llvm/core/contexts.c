// LLVM's functions for contexts, messages, diagnostics and memory buffers.
#include "llvm/core/core.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

LLVMContextRef LLVMContextCreate(void) { return graph_context_create(); }
LLVMContextRef LLVMGetGlobalContext(void) { return global_context(); }

void LLVMContextDispose(LLVMContextRef context) {
    if (context) graph_context_free(context);
}

void LLVMContextSetOpaquePointers(LLVMContextRef context, LLVMBool are_opaque) {
    context->has_typed_pointers = !are_opaque;
}

LLVMBool LLVMContextShouldDiscardValueNames(LLVMContextRef context) { return context->discards_names; }
void LLVMContextSetDiscardValueNames(LLVMContextRef context, LLVMBool discards) { context->discards_names = discards; }

void LLVMContextSetDiagnosticHandler(LLVMContextRef context, LLVMDiagnosticHandler handler, void *user) {
    context->on_diagnostic = handler;
    context->diagnostic_user = user;
}

LLVMDiagnosticHandler LLVMContextGetDiagnosticHandler(LLVMContextRef context) { return context->on_diagnostic; }
void *LLVMContextGetDiagnosticContext(LLVMContextRef context) { return context->diagnostic_user; }
char *LLVMGetDiagInfoDescription(LLVMDiagnosticInfoRef info) { return heap_format("%s", info->message); }
LLVMDiagnosticSeverity LLVMGetDiagInfoSeverity(LLVMDiagnosticInfoRef info) { return info->severity; }
void LLVMInstallFatalErrorHandler(LLVMFatalErrorHandler handler) { set_fatal_error_handler(handler); }
void LLVMResetFatalErrorHandler(void) { set_fatal_error_handler(NULL); }

char *LLVMCreateMessage(const char *message) { return heap_format("%s", message); }
void LLVMDisposeMessage(char *message) { free(message); }

// Contexts share nothing, and nothing needs to be started or shut down.
LLVMBool LLVMIsMultithreaded(void) { return true; }
LLVMBool LLVMStartMultithreaded(void) { return true; }
void LLVMStopMultithreaded(void) {}
void LLVMShutdown(void) {}

LLVMMemoryBufferRef LLVMCreateMemoryBufferWithMemoryRange(const char *bytes, size_t size, const char *name,
                                                          LLVMBool needs_zero_byte) {
    (void)needs_zero_byte;
    LLVMMemoryBufferRef buffer = heap_allocate(sizeof *buffer);
    *buffer = (struct LLVMOpaqueMemoryBuffer){bytes, size, NULL, heap_format("%s", span_of(name).chars)};
    return buffer;
}

LLVMMemoryBufferRef LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *bytes, size_t size, const char *name) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(NULL, size, name, false);
    buffer->bytes = buffer->owned = heap_copy(bytes, size);
    return buffer;
}

static LLVMBool read_file(FILE *file, const char *name, LLVMMemoryBufferRef *buffer, char **message) {
    char *bytes = NULL;
    size_t size = 0;
    for (size_t room = BUFSIZ; file && !feof(file) && !ferror(file); room *= 2) {
        bytes = heap_resize(bytes, size + room + 1);
        size += fread(bytes + size, 1, room, file);
        bytes[size] = '\0';
    }
    if (!file || ferror(file)) {
        *message = heap_format("%s", strerror(errno));
        free(bytes);
        return true;
    }
    *buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, name, false);
    (*buffer)->owned = bytes;
    return false;
}

LLVMBool LLVMCreateMemoryBufferWithContentsOfFile(const char *path, LLVMMemoryBufferRef *buffer, char **message) {
    FILE *file = fopen(path, "rbe");
    const LLVMBool has_failed = read_file(file, path, buffer, message);
    if (file) (void)fclose(file);
    return has_failed;
}

LLVMBool LLVMCreateMemoryBufferWithSTDIN(LLVMMemoryBufferRef *buffer, char **message) {
    return read_file(stdin, "<stdin>", buffer, message);
}

const char *LLVMGetBufferStart(LLVMMemoryBufferRef buffer) { return buffer->bytes; }
size_t LLVMGetBufferSize(LLVMMemoryBufferRef buffer) { return buffer->size; }

void buffer_free(LLVMMemoryBufferRef buffer) {
    free(buffer->owned);
    free(buffer->name);
    free(buffer);
}

void LLVMDisposeMemoryBuffer(LLVMMemoryBufferRef buffer) {
    if (buffer) buffer_free(buffer);
}

// Fatal errors, diagnostics, and the heap.
#include "llvm/graph/graph.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic LLVMFatalErrorHandler fatal_error_handler;

void set_fatal_error_handler(LLVMFatalErrorHandler handler) { fatal_error_handler = handler; }

_Noreturn void fatal_error(const char *format, ...) {
    char message[4 * ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const LLVMFatalErrorHandler handler = fatal_error_handler;
    if (handler)
        handler(message);
    else
        (void)fprintf(stderr, "LLVM ERROR: riffle: %s\n", message);
    exit(EXIT_FAILURE);
}

void diagnose(LLVMContextRef context, LLVMDiagnosticSeverity severity, const char *message) {
    if (context->on_diagnostic) {
        context->on_diagnostic(&(struct LLVMOpaqueDiagnosticInfo){severity, message}, context->diagnostic_user);
        return;
    }
    (void)fprintf(stderr, "%s: %s\n", severity == LLVMDSError ? "error" : "warning", message);
    if (severity == LLVMDSError) exit(EXIT_FAILURE);
}

void *heap_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size + !size);
    if (!resized) fatal_error("out of memory");
    return resized;
}

// calloc would pass by the C library's cache of small blocks.
void *heap_allocate(size_t size) { return memset(heap_resize(NULL, size), 0, size); }

char *heap_copy(const char *chars, size_t length) {
    char *copy = heap_resize(NULL, length + 1);
    if (length) memcpy(copy, chars, length);
    copy[length] = '\0';
    return copy;
}

char *heap_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) fatal_error("out of memory");
    return text;
}

// The ways in which LLVM's C API reports trouble: messages that the caller frees, diagnostics, and fatal errors.
// Most of its functions cannot fail, so running out of memory is fatal, as it is in LLVM.
#pragma once

#include "llvm/core_types.h"

struct LLVMOpaqueDiagnosticInfo {
    LLVMDiagnosticSeverity severity;
    const char *message;
};

// Calls the program's handler, or prints the message, and then ends the program.
_Noreturn void fatal_error(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
void set_fatal_error_handler(LLVMFatalErrorHandler handler);

// Calls the context's handler. Without one the message is printed, and an error ends the program.
void diagnose(LLVMContextRef context, LLVMDiagnosticSeverity severity, const char *message);

// All of these are released with free(). The first is zeroed, and the third is followed by a zero byte.
void *heap_allocate(size_t size) __attribute__((returns_nonnull));
void *heap_resize(void *memory, size_t size) __attribute__((returns_nonnull));
char *heap_copy(const char *chars, size_t length) __attribute__((returns_nonnull));
char *heap_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

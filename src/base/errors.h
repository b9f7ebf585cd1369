// How work is abandoned: a failure records its kind, place and message, then jumps back to whoever began the work.
// All memory belongs to arenas, so nothing leaks on the way.
#pragma once

#include <setjmp.h>
#include <stdint.h>

typedef enum {
    ERROR_NONE,
    ERROR_INVALID,
    ERROR_UNSUPPORTED,
    ERROR_LIMIT,
    ERROR_OUT_OF_MEMORY,
    ERROR_INTERNAL
} ErrorKind;

// A byte offset into the source text.
typedef uint32_t Position;
#define NO_POSITION UINT32_MAX

enum { ERROR_MESSAGE_SIZE = 512 };

typedef struct Errors {
    jmp_buf escape; // set by the entry point that began the work
    ErrorKind kind;
    Position position;
    char message[ERROR_MESSAGE_SIZE];
    void (*on_warning)(void *listener, Position position, const char *message); // may be null
    void *listener;
} Errors;

_Noreturn void fail(Errors *errors, ErrorKind kind, Position position, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));

void warn(Errors *errors, Position position, const char *format, ...) __attribute__((format(printf, 3, 4), cold));

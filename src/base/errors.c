// Formats failures and warnings.
#include "base/errors.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void fail(Errors *errors, ErrorKind kind, Position position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(errors->message, sizeof errors->message, format, arguments);
    va_end(arguments);
    errors->kind = kind;
    errors->position = position;
    longjmp(errors->escape, 1);
}

void warn(Errors *errors, Position position, const char *format, ...) {
    if (!errors->on_warning) return;
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    errors->on_warning(errors->listener, position, message);
}

// Defines a function of LLVM's only so that its clients can be loaded.
#pragma once

_Noreturn void stop_as_not_provided(const char *name);

#define NOT_PROVIDED(name)                                                                                             \
    __attribute__((weak)) void name(void);                                                                             \
    void name(void) { stop_as_not_provided(#name); }

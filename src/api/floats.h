// Constants are read and folded with this machine's arithmetic. So entry points that do either work in the default
// floating-point environment: the caller's may round another way, flush denormals or trap.
#pragma once

#include <fenv.h>

// Returns the caller's environment.
static inline fenv_t use_default_floats(void) {
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void restore_floats(const fenv_t *callers) { (void)fesetenv(callers); }

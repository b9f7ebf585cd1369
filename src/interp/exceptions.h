// The interpreter's exceptions. It stands in for the routines of the C++ ABI that throw and catch.
#pragma once

#include "interp/execute.h"

typedef enum { NOT_A_ROUTINE, ROUTINE_RETURNS, ROUTINE_STOPS } RoutineOutcome;

// Runs a function that the module only declares. If that stops, it has set `fault`, and perhaps `thrown`.
RoutineOutcome run_exception_routine(Interpreter *in, const char *name, const Value *arguments, uint32_t count,
                                     uint64_t *result);

// For the `invoked` after a call that has thrown. Returns whether its landing pad takes the exception, which is then
// `caught`. Otherwise it is still on its way.
bool lands(Interpreter *in, const Function *fn, const Node *invoked);

// Whether the interpreter gives this symbol an address although the module does not define it.
static inline bool is_type_of_runtime(const Symbol *symbol) { return !strncmp(symbol->name, "_ZTI", strlen("_ZTI")); }

// The memory that it takes for exceptions, if the module has any.
enum { MOST_EXCEPTIONS = 32, EXCEPTION_BYTES = 64 };

// The errors and warnings that a module's own attributes ask for.
#pragma once

#include "machine/machine.h"

// For "dontcall-error", "dontcall-warn" and "warn-stack-size". The function's slots must be laid out.
void report_requested_diagnostics(const MachineFunction *mf);

// The symbols of this process, as JIT code sees them.
#pragma once

// Looks among those of LLVMAddSymbol, then in the program and its libraries. Null if there is none.
void *process_symbol(const char *name);

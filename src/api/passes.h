// Compiles one function, from the IR that was read to its code.
#pragma once

#include "api/context.h"
#include "output/listing.h"

// What one thread compiles functions with. Nothing here is shared with another.
typedef struct {
    const Observers *observers; // null if there are none
    Module *module;             // a fork of the one that was read
    ShuffleMemory *shuffles;
    Arena *scratch, *legal; // each function resets these
    Arena *results;
    bool lists;                    // whether assembly text is wanted too
    const StatementReader *reader; // for a function with inline assembly
} Workspace;

typedef struct {
    FunctionCode code;
    Listing listing;
} CompiledFunction;

CompiledFunction compile_function(const Workspace *workspace, const Function *fn, const Target *target);

// Stops after selection.
const MachineFunction *select_only(const Workspace *workspace, const Function *fn, const Target *target);

// For the stages that work on a whole module: the time to pass to report_time, and the report.
double start_timing(const Observers *observers);
void report_time(const Observers *observers, const char *stage, double start);

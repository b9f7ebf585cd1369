// What riffle keeps of LLVM's debug information: where in the source each node comes from, through inlined calls.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t DebugId; // indexes Module.debug; 0 is none

typedef enum { DEBUG_OTHER, DEBUG_FILE, DEBUG_UNIT, DEBUG_FUNCTION, DEBUG_BLOCK, DEBUG_LOCATION } DebugKind;

// With DWARF's numbers. A debugger takes any other language for C.
typedef enum { NO_LANGUAGE, LANGUAGE_CXX = 0x04, LANGUAGE_C = 0x0C, LANGUAGE_RUST = 0x1C } SourceLanguage;

// A reader fills in what the node says. Once the module is finished, a location that is still a DEBUG_LOCATION has a
// `file`, a function as its `scope`, and as `inlined_at` another such location or none. That function has a `file`, and
// a unit as its `unit`.
typedef struct {
    DebugKind kind;
    uint32_t line, column;
    uint32_t body_line; // of a function
    DebugId scope, file, inlined_at, unit;
    const char *name;   // of a file or function, or a unit's producer. These two are null if they are empty.
    const char *detail; // a file's directory, or a function's name for the linker
    SourceLanguage language;
    bool is_silent; // a unit that asks for no output
} DebugNode;

// What a function's landing pads catch, in the shape that personality routines read.
//
// Each invoke names an action. The routine follows the chain from there to the first that takes the exception, and
// enters the landing pad with that action's selector.
#pragma once

#include "ir/function.h"

// A symbol that the unwinding tables name. They lie in read-only memory, and so reach it through a private constant,
// its cell, which holds its address.
typedef struct {
    SymbolId symbol, cell; // both NO_SYMBOL for the type that matches everything
} TableEntry;

// Actions and types are numbered from 1. An invoke whose action is 0 only cleans up.
typedef struct {
    int32_t selector; // above 0, the type to catch; 0 to clean up; else -1 less the index of a filter's first type
    uint32_t next;    // an earlier action, or 0
} Action;

struct Handlers {
    TableEntry personality;
    ARRAY(TableEntry) types;
    IndexArray filters; // lists of the types that may pass, each ending with 0
    ARRAY(Action) actions;
};

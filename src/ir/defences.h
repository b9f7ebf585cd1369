// The defences against the hijacking of control flow that a function or a module can ask for.
#pragma once

typedef enum {
    DEFENCE_MARKS_LANDINGS = 1 << 0, // wherever an indirect branch may go: IBT, or BTI
    DEFENCE_SHADOW_STACK = 1 << 1,   // takes no code, only a note that returns pair with calls
    DEFENCE_SIGNS_RETURNS = 1 << 2,  // those whose address is stored
    DEFENCE_SIGNS_IN_LEAVES = 1 << 3,
    DEFENCE_CLEARS_INTEGERS = 1 << 4, // on leaving, of the registers that the caller does not expect to last
    DEFENCE_CLEARS_VECTORS = 1 << 5,
    DEFENCE_CLEARS_UNUSED = 1 << 6,
    DEFENCE_CLEARS = DEFENCE_CLEARS_INTEGERS | DEFENCE_CLEARS_VECTORS | DEFENCE_CLEARS_UNUSED,

    // These two decline what the module gives every function.
    DEFENCE_CHOOSES_SIGNING = 1 << 7,
    DEFENCE_UNMARKED_ENTRY = 1 << 8,
} Defence;

// The assembler, as the pipeline drives it. One serves a whole module, so that macros, labels and sections carry on
// from its own assembly through each function's; those functions are therefore compiled in order, on one thread.
#pragma once

#include "machine/inline_assembly.h"
#include "output/object.h"

typedef struct Asm Asm;

static inline bool module_has_assembly(const Module *module) {
    return module->assembly.count || module->statements.count;
}

// Also assembles the module's own assembly into the object.
Asm *asm_create(Object *object);

// Before a function with assembly is compiled. Gives what encoding it needs.
const StatementReader *asm_begin_function(Asm *a, SymbolId function);

// These two stand around the adding of its code to the object. The first adds its statements' unwinding rules.
void asm_describe_frame(Asm *a, FunctionCode *code);
void asm_end_function(Asm *a, Location start);

// These two stand around object_add_data.
void asm_finish_sections(Asm *a);
void asm_finish_symbols(Asm *a);

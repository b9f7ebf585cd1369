// Takes a module's functions through the compiler's stages.
#pragma once

#include "api/context.h"
#include "output/assembly.h"

// Makes positions refer to the module's text. Fails if the module is not complete.
void module_begin_compiling(riffle_module *module);

// Compiles every function into the object, and into the assembly unless that is null; then adds the data.
void compile_module(riffle_module *owner, TargetChoice *choice, Object *object, Assembly *assembly);

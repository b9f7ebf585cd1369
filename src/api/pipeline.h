// Takes a module's functions through the compiler's stages.
#pragma once

#include "api/context.h"
#include "output/assembly.h"

// Compiles every function into the object, and into the assembly unless that is null; then adds the data.
void compile_module(riffle_context *context, TargetChoice *choice, Object *object, Assembly *assembly);

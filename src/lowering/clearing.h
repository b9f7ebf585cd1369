// A store of `zeroinitializer` to a large struct or array, with which front ends clear their variables. The value is
// never made, so it may have any number of fields.
#pragma once

#include "lowering/lowering.h"

bool llvm_is_cleared_whole(Lowering *l, LlvmType type);
void llvm_clear(Lowering *l, LlvmType type, LlvmValue address, Access access);

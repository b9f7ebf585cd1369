// A data layout, read from its string.
#pragma once

#include "llvm/engine/engine_types.h"

// A malformed string is a fatal error, as in LLVM.
LLVMTargetDataRef target_data_create(const char *text);
void target_data_free(LLVMTargetDataRef data);
const char *target_data_text(LLVMTargetDataRef data);

// The targets, as LLVM's registry lists them.
#pragma once

#include "ir/module.h"
#include "llvm/engine/engine_types.h"

struct LLVMTarget {
    const char *name, *description, *data_layout;
    Isa isa;
    bool is_big_endian;
};

// Returns null and sets `*message` if riffle has none.
LLVMTargetRef target_of_triple(const char *triple, char **message);

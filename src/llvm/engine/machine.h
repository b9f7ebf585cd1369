// A target machine: the settings with which a module is compiled.
#pragma once

#include "llvm/engine/targets.h"

struct LLVMOpaqueTargetMachine {
    LLVMTargetRef target;
    char *triple, *cpu, *features, *abi; // none is null
    LLVMCodeGenOptLevel level;
    LLVMRelocMode relocation;
    LLVMCodeModel code_model;
};

// For a JIT: this machine, with all its features. Null if riffle has no target for it.
LLVMTargetMachineRef host_machine(LLVMCodeGenOptLevel level, char **message);
void machine_free(LLVMTargetMachineRef machine);

// Replaces one of its strings. The text may be null.
void set_machine_text(char **field, const char *text);

// Gives the module the machine's data layout, unless it has one.
void give_default_layout(LLVMModuleRef module, LLVMTargetMachineRef machine);

// TargetMachine.h's machines, and the objects and assembly that they emit.
#include "llvm/engine/machine.h"

#include "llvm/engine/compiler.h"
#include "llvm/engine/errors.h"
#include "llvm/engine/host.h"
#include "llvm/engine/target_data.h"

#include <errno.h>
#include <stdio.h>

// The options are a machine that has no target yet.
struct LLVMOpaqueTargetMachineOptions {
    LLVMTargetMachineRef machine;
};

static char *copy_of(const char *text) { return heap_format("%s", text ? text : ""); }

void set_machine_text(char **field, const char *text) {
    char *copy = copy_of(text);
    free(*field);
    *field = copy;
}

LLVMTargetMachineRef LLVMCreateTargetMachine(LLVMTargetRef target, const char *triple, const char *cpu,
                                             const char *features, LLVMCodeGenOptLevel level, LLVMRelocMode relocation,
                                             LLVMCodeModel code_model) {
    LLVMTargetMachineRef machine = heap_allocate(sizeof *machine);
    *machine = (struct LLVMOpaqueTargetMachine){target,      copy_of(triple), copy_of(cpu), copy_of(features),
                                                copy_of(""), level,           relocation,   code_model};
    return machine;
}

LLVMTargetMachineRef host_machine(LLVMCodeGenOptLevel level, char **message) {
    LLVMTargetRef target = target_of_triple(host_triple(), message);
    if (!target) return NULL;
    return LLVMCreateTargetMachine(target, host_triple(), "", "", level, LLVMRelocDefault, LLVMCodeModelJITDefault);
}

void machine_free(LLVMTargetMachineRef machine) {
    if (!machine) return;
    free(machine->triple);
    free(machine->cpu);
    free(machine->features);
    free(machine->abi);
    free(machine);
}

void give_default_layout(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    if (!*module->texts[TEXT_DATA_LAYOUT])
        set_module_text(module, TEXT_DATA_LAYOUT, span_of(machine->target->data_layout));
}

void LLVMDisposeTargetMachine(LLVMTargetMachineRef machine) { machine_free(machine); }
LLVMTargetRef LLVMGetTargetMachineTarget(LLVMTargetMachineRef machine) { return machine->target; }
char *LLVMGetTargetMachineTriple(LLVMTargetMachineRef machine) { return copy_of(machine->triple); }
char *LLVMGetTargetMachineCPU(LLVMTargetMachineRef machine) { return copy_of(machine->cpu); }
char *LLVMGetTargetMachineFeatureString(LLVMTargetMachineRef machine) { return copy_of(machine->features); }

LLVMTargetDataRef LLVMCreateTargetDataLayout(LLVMTargetMachineRef machine) {
    return target_data_create(machine->target->data_layout);
}

LLVMTargetMachineOptionsRef LLVMCreateTargetMachineOptions(void) {
    LLVMTargetMachineOptionsRef options = heap_allocate(sizeof *options);
    options->machine =
        LLVMCreateTargetMachine(NULL, "", "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
    return options;
}

void LLVMDisposeTargetMachineOptions(LLVMTargetMachineOptionsRef options) {
    if (options) machine_free(options->machine);
    free(options);
}

void LLVMTargetMachineOptionsSetCPU(LLVMTargetMachineOptionsRef options, const char *cpu) {
    set_machine_text(&options->machine->cpu, cpu);
}

void LLVMTargetMachineOptionsSetFeatures(LLVMTargetMachineOptionsRef options, const char *features) {
    set_machine_text(&options->machine->features, features);
}

void LLVMTargetMachineOptionsSetABI(LLVMTargetMachineOptionsRef options, const char *abi) {
    set_machine_text(&options->machine->abi, abi);
}

void LLVMTargetMachineOptionsSetCodeGenOptLevel(LLVMTargetMachineOptionsRef options, LLVMCodeGenOptLevel level) {
    options->machine->level = level;
}

void LLVMTargetMachineOptionsSetRelocMode(LLVMTargetMachineOptionsRef options, LLVMRelocMode relocation) {
    options->machine->relocation = relocation;
}

void LLVMTargetMachineOptionsSetCodeModel(LLVMTargetMachineOptionsRef options, LLVMCodeModel code_model) {
    options->machine->code_model = code_model;
}

LLVMTargetMachineRef LLVMCreateTargetMachineWithOptions(LLVMTargetRef target, const char *triple,
                                                        LLVMTargetMachineOptionsRef options) {
    LLVMTargetMachineRef given = options->machine;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple, given->cpu, given->features, given->level,
                                                           given->relocation, given->code_model);
    set_machine_text(&machine->abi, given->abi);
    return machine;
}

// These choose among LLVM's ways of making code that means the same. riffle has one way.
#define CHOICE(name, Type)                                                                                             \
    void LLVMSetTargetMachine##name(LLVMTargetMachineRef machine, Type choice) { (void)machine, (void)choice; }
CHOICE(AsmVerbosity, LLVMBool)
CHOICE(FastISel, LLVMBool)
CHOICE(GlobalISel, LLVMBool)
CHOICE(GlobalISelAbort, LLVMGlobalISelAbortMode)
CHOICE(MachineOutliner, LLVMBool)

static char *emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type, Bytes *output) {
    if (machine->relocation >= LLVMRelocROPI)
        return heap_format("the relocation models ROPI and RWPI are not supported");
    if (machine->code_model >= LLVMCodeModelKernel)
        return heap_format("the code models kernel, medium and large are not supported");
    set_module_text(module, TEXT_DATA_LAYOUT, span_of(machine->target->data_layout));
    return compile_graph(module, machine, type == LLVMAssemblyFile ? PRODUCT_ASSEMBLY : PRODUCT_OBJECT, output);
}

LLVMBool LLVMTargetMachineEmitToMemoryBuffer(LLVMTargetMachineRef machine, LLVMModuleRef module,
                                             LLVMCodeGenFileType type, char **error, LLVMMemoryBufferRef *buffer) {
    Bytes output = {0};
    *buffer = NULL;
    if (hand_over(emit(machine, module, type, &output), error)) return 1;
    *buffer = heap_allocate(sizeof **buffer);
    **buffer = (struct LLVMOpaqueMemoryBuffer){
        .bytes = output.chars, .size = output.size, .owned = output.chars, .name = copy_of("")};
    return 0;
}

LLVMBool LLVMTargetMachineEmitToFile(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *path,
                                     LLVMCodeGenFileType type, char **error) {
    Bytes output = {0};
    char *message = emit(machine, module, type, &output);
    if (!message && !write_whole_file(path, output.chars, output.size))
        message = heap_format("cannot write '%s': %s", path, strerror(errno));
    free(output.chars);
    return hand_over(message, error);
}

// The registry of targets. Those that riffle has are always in it, so there is nothing to initialise; a program that
// initialises any other learns that it is missing when it asks for it.
#include "llvm/engine/targets.h"

#include "base/word_list.h"
#include "target/registry.h"
#include "llvm/engine/errors.h"

// The C API's handles are not const.
static struct LLVMTarget targets[] = {
    {"x86-64", "x86-64", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", ISA_X86_64,
     false},
    {"aarch64", "AArch64", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
     ISA_AARCH64, false},
    {"arm", "ARMv7", "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64", ISA_ARMV7, false},
    {"ppc64le", "POWER, little-endian", "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512", ISA_POWER,
     false},
    {"ppc64", "POWER, big-endian", "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512", ISA_POWER, true},
};

static bool try_find_platform(const char *triple, Platform *platform, Errors *errors) {
    if (setjmp(errors->escape)) return false;
    *platform = find_platform(triple, NULL, errors, NO_POSITION);
    return true;
}

LLVMTargetRef target_of_triple(const char *triple, char **message) {
    Errors errors = {.message = "no such target"};
    Platform platform;
    const bool is_found = try_find_platform(triple, &platform, &errors);
    for (LLVMTargetRef target = targets; is_found && target < targets + COUNT_OF(targets); target++)
        if (target->isa == platform.arch->isa && target->is_big_endian == platform.name->layout.big_endian)
            return target;
    *message = heap_format("%s", errors.message);
    return NULL;
}

LLVMBool LLVMGetTargetFromTriple(const char *triple, LLVMTargetRef *target, char **error) {
    char *message = NULL;
    *target = target_of_triple(triple, &message);
    return hand_over(message, error);
}

// Of the triples that riffle takes, only those that leave out the vendor are not in their normal form.
char *LLVMNormalizeTargetTriple(const char *triple) {
    const char *second = triple + strcspn(triple, "-");
    const size_t length = *second ? strcspn(second + 1, "-0123456789") : 0;
    const bool is_system =
        length && word_list_has("linux freebsd netbsd dragonfly hurd kfreebsd rtems", second + 1, length);
    const bool is_empty = second[0] && second[1] == '-';
    return heap_format("%.*s%s%s", (int)(second - triple), triple, is_system || is_empty ? "-unknown" : "",
                       second + is_empty);
}

LLVMTargetRef LLVMGetFirstTarget(void) { return targets; }
LLVMTargetRef LLVMGetNextTarget(LLVMTargetRef target) { return ++target < targets + COUNT_OF(targets) ? target : NULL; }

LLVMTargetRef LLVMGetTargetFromName(const char *name) {
    LLVMTargetRef target = targets;
    while (target && strcmp(target->name, name) != 0) target = LLVMGetNextTarget(target);
    return target;
}

const char *LLVMGetTargetName(LLVMTargetRef target) { return target->name; }
const char *LLVMGetTargetDescription(LLVMTargetRef target) { return target->description; }
LLVMBool LLVMTargetHasJIT(LLVMTargetRef target) { return target != NULL; }
LLVMBool LLVMTargetHasTargetMachine(LLVMTargetRef target) { return target != NULL; }
LLVMBool LLVMTargetHasAsmBackend(LLVMTargetRef target) { return target != NULL; }

// clang-format off
#define INITIALIZERS(name)                                                                                             \
    void LLVMInitialize##name##TargetInfo(void) {}                                                                     \
    void LLVMInitialize##name##Target(void) {}                                                                         \
    void LLVMInitialize##name##TargetMC(void) {}                                                                       \
    void LLVMInitialize##name##AsmPrinter(void) {}
#define WITH_DISASSEMBLER(name) INITIALIZERS(name) void LLVMInitialize##name##Disassembler(void) {}
#define WITH_PARSER(name) WITH_DISASSEMBLER(name) void LLVMInitialize##name##AsmParser(void) {}

WITH_PARSER(AArch64) WITH_PARSER(AMDGPU) WITH_PARSER(ARM) WITH_PARSER(AVR) WITH_PARSER(BPF) WITH_PARSER(Hexagon)
WITH_PARSER(Lanai) WITH_PARSER(LoongArch) WITH_PARSER(M68k) WITH_PARSER(MSP430) WITH_PARSER(Mips) WITH_PARSER(PowerPC)
WITH_PARSER(RISCV) WITH_PARSER(Sparc) WITH_PARSER(SystemZ) WITH_PARSER(VE) WITH_PARSER(WebAssembly) WITH_PARSER(X86)
WITH_PARSER(Xtensa) WITH_DISASSEMBLER(XCore) INITIALIZERS(NVPTX) INITIALIZERS(SPIRV)

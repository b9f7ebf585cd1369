// x86-64's numbers in ELF.
#include "output/linking.h"
#include "target/x86/arch.h"

#include <elf.h>

static const FixupRow fixups[] = {
    [FIXUP_ABSOLUTE32] = {R_X86_64_32, 0},
    [FIXUP_ABSOLUTE64] = {R_X86_64_64, 0},
    [FIXUP_RELATIVE32] = {R_X86_64_PC32, 0},
    [FIXUP_RELATIVE64] = {R_X86_64_PC64, 0},
#define FIXUP(NAME, elf_type, steps) [FIXUP_##NAME] = {elf_type, steps},
#include "target/x86/fixups.def"
#undef FIXUP
};

const Linking x86_linking = {
    .fixups = fixups,
    .elf_machine = EM_X86_64,
    .property = {GNU_PROPERTY_X86_FEATURE_1_AND, GNU_PROPERTY_X86_FEATURE_1_IBT, GNU_PROPERTY_X86_FEATURE_1_SHSTK, 0},
};

// POWER's numbers in ELF.
#include "output/linking.h"
#include "target/power/arch.h"

#include <elf.h>

static const FixupRow fixups[] = {
    [FIXUP_ABSOLUTE32] = {R_PPC64_ADDR32, 0}, [FIXUP_ABSOLUTE64] = {R_PPC64_ADDR64, 0},
    [FIXUP_RELATIVE32] = {R_PPC64_REL32, 0},  [FIXUP_RELATIVE64] = {R_PPC64_REL64, 0},
    [FIXUP_TOC_BASE] = {R_PPC64_TOC, 0},
#define FIXUP(NAME, elf_type, steps) [FIXUP_##NAME] = {elf_type, steps},
#include "target/power/fixups.def"
#undef FIXUP
};

const Linking power_linking = {
    .fixups = fixups,
    .elf_machine = EM_PPC64,
    .elf_flags = power_abi_version,
};

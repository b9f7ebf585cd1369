// ARMv7's numbers in ELF.
#include "output/linking.h"
#include "target/armv7/arch.h"

#include <elf.h>

static const FixupRow fixups[] = {
    [FIXUP_ABSOLUTE32] = {R_ARM_ABS32, 0},
    [FIXUP_RELATIVE32] = {R_ARM_REL32, 0},
    [FIXUP_RELATIVE31] = {R_ARM_PREL31, 0},
    [FIXUP_DEPENDENCE] = {R_ARM_NONE, 0},
#define FIXUP(NAME, elf_type, steps) [FIXUP_##NAME] = {elf_type, steps},
#include "target/armv7/fixups.def"
#undef FIXUP
};

static uint32_t elf_flags(const Target *target) {
    (void)target;
    return EF_ARM_EABI_VER5 | EF_ARM_ABI_FLOAT_HARD;
}

const Linking armv7_linking = {
    .fixups = fixups,
    .elf_machine = EM_ARM,
    .elf_flags = elf_flags,
    .store_addend = armv7_store_addend,
    .write_attributes = armv7_write_attributes,
};

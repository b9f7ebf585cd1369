// AArch64's numbers in ELF.
#include "output/linking.h"
#include "target/aarch64/arch.h"

#include <elf.h>

static const FixupRow fixups[] = {
    [FIXUP_ABSOLUTE32] = {R_AARCH64_ABS32, 0},
    [FIXUP_ABSOLUTE64] = {R_AARCH64_ABS64, 0},
    [FIXUP_RELATIVE32] = {R_AARCH64_PREL32, 0},
    [FIXUP_RELATIVE64] = {R_AARCH64_PREL64, 0},
#define FIXUP(NAME, elf_type, steps) [FIXUP_##NAME] = {elf_type, steps},
#include "target/aarch64/fixups.def"
#undef FIXUP
};

enum { GUARDED_CONTROL_STACK = 1 << 2 };

const Linking aarch64_linking = {
    .fixups = fixups,
    .elf_machine = EM_AARCH64,
    .property = {GNU_PROPERTY_AARCH64_FEATURE_1_AND, GNU_PROPERTY_AARCH64_FEATURE_1_BTI, GUARDED_CONTROL_STACK,
                 GNU_PROPERTY_AARCH64_FEATURE_1_PAC},
};

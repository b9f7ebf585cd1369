// The build attributes, which tell the linker what the code needs, as bytes and as directives.
#include "target/armv7/arch.h"

typedef struct {
    uint8_t tag, value;
} Attribute;

enum { TAG_FILE = 1, TAG_FP_ARCH = 10, TAG_SIMD_ARCH = 12, TAG_DIVIDE = 44 };

static const Attribute attributes[] = {
    {6, 10},            // ARMv7
    {7, 'A'},           // the application profile
    {8, 1},             // A32
    {9, 2},             // Thumb-2, which the linker may use in veneers
    {TAG_FP_ARCH, 3},   // VFPv3 with 32 registers
    {TAG_SIMD_ARCH, 1}, // NEON
    {20, 1},            // denormals
    {23, 3},            // all IEEE 754 numbers
    {24, 1},            // needs a stack aligned to 8 bytes
    {25, 1},            // and keeps it so
    {28, 1},            // passes floats in VFP registers
    {34, 1},            // unaligned access
    {TAG_DIVIDE, 0},
};

static uint8_t value_of(const Target *target, Attribute attribute) {
    if (attribute.tag == TAG_FP_ARCH && target_has(target, ARM_FEATURE_VFP4)) return 5;
    if (attribute.tag == TAG_SIMD_ARCH && target_has(target, ARM_FEATURE_VFP4)) return 2;
    if (attribute.tag == TAG_DIVIDE && target_has(target, ARM_FEATURE_DIVIDE)) return 2;
    return attribute.value;
}

uint32_t armv7_write_attributes(const Target *target, uint8_t bytes[MAX_ATTRIBUTE_BYTES]) {
    enum { FILE_BYTES = 5 + sizeof attributes, VENDOR_BYTES = 10 + FILE_BYTES };
    static const uint8_t header[] = {'A', VENDOR_BYTES, 0, 0,        0,          'a', 'e', 'a',
                                     'b', 'i',          0, TAG_FILE, FILE_BYTES, 0,   0,   0};
    memcpy(bytes, header, sizeof header);
    uint32_t size = sizeof header;
    for (uint32_t i = 0; i < COUNT_OF(attributes); i++) {
        bytes[size++] = attributes[i].tag;
        bytes[size++] = value_of(target, attributes[i]);
    }
    return size;
}

void armv7_print_file_start(Text *text, const Target *target) {
    text_add(text, "\t.syntax unified\n\t.arch armv7-a\n\t.arm\n");
    for (uint32_t i = 0; i < COUNT_OF(attributes); i++)
        text_format(text, "\t.eabi_attribute %u, %u\n", attributes[i].tag, value_of(target, attributes[i]));
}

static bool uses_ciphers(const MachineFunction *mf) {
    if (!(mf->target->features & (ARM_FEATURE_AES | ARM_FEATURE_SHA2))) return false;
    for (uint32_t block = 0; block < mf->blocks.count; block++) {
        const InstArray *insts = &mf->blocks.items[block].insts;
        for (uint32_t i = 0; i < insts->count; i++)
            if (insts->items[i].opcode >= ARM_AESE && insts->items[i].opcode <= ARM_VMULL_P64) return true;
    }
    return false;
}

void armv7_print_function_start(Printer *p) {
    if (uses_ciphers(p->mf))
        text_add(p->text, "\t.arch armv8-a\n\t.fpu crypto-neon-fp-armv8\n");
    else
        text_add(p->text, target_has(p->mf->target, ARM_FEATURE_VFP4) ? "\t.fpu neon-vfpv4\n" : "\t.fpu neon\n");
    if (target_has(p->mf->target, ARM_FEATURE_DIVIDE)) text_add(p->text, "\t.arch_extension idiv\n");
}

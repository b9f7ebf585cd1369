// Every row of POWER's table in each of its lane sizes, with varied registers, numbers and addresses.
#include "harness.h"
#include "target/power/instructions.h"

enum { VARIANTS = 4 };

static Operand register_for(uint32_t field, uint32_t seed) {
    const uint32_t number = 1 + seed * 11 % 31;
    if (field >= PPC_XT) return register_operand(VECTOR_REG(number + seed % 3 % 2 * 32));
    if (field >= PPC_VT) return register_operand(POWER_ALTIVEC_REG(number));
    return register_operand(field >= PPC_FT ? POWER_FLOAT_REG(number) : INTEGER_REG(number));
}

// The largest number that the assemblers take in a field.
static uint64_t greatest_number(uint32_t opcode, Type type, uint32_t field) {
    switch (field) {
    case PPC_SIGNED16:
    case PPC_UNSIGNED16: return 0xFFFF;
    case PPC_SHIFT6:
    case PPC_MASK_EDGE6: return 63;
    case PPC_BYTE: return 255;
    case PPC_CLASSES: return 127;
    case PPC_SIGMA_KIND: return 1;
    case PPC_SIGMA_LANES:
    case PPC_BYTE_COUNT: return 15;
    case PPC_PICK: return 3;
    case PPC_INDEX:
        if (opcode == PPC_VSPLT) return 16 / lane_bytes(type) - 1;
        if (opcode == PPC_XXSPLTW) return 3;
        return opcode <= PPC_CROR || opcode >= PPC_VCFSX ? 31 : 15;
    default: return 31;
    }
}

static Place place_for(uint32_t field, uint32_t variant) {
    if (field == PPC_AT_X) return (Place){.kind = PLACE_REGISTER, .has_index = variant & 1};
    if (field == PPC_AT_HIGH || variant == 0)
        return (Place){.kind = PLACE_SYMBOL, .has_base = true, .id = 1, .offset = 32};
    return (Place){.kind = PLACE_REGISTER, .offset = variant & 1 ? -32768 : 32752};
}

static void check_row(Harness *h, uint32_t opcode, Type type, uint32_t variant) {
    Operand operands[PPC_MAX_FIELDS + 1];
    MachineInst inst = {.operands = operands, .type = type, .opcode = (uint16_t)opcode};
    uint32_t shift = 0, seed = variant * 7 + opcode;
    for (const uint8_t *field = power_form(opcode)->fields; *field; field++, seed++) {
        if (power_field_is_register(*field)) {
            operands[inst.operand_count++] = register_for(*field, seed);
            if (inst.operand_count == 1 && power_row(opcode)->traits & TIED)
                operands[inst.operand_count++] = operands[0];
        } else if (power_field_is_number(*field)) {
            const uint64_t greatest = greatest_number(opcode, type, *field);
            const uint64_t number = variant == 0 ? greatest : seed * UINT64_C(40503) & greatest;
            inst.imm |= (int64_t)(number << shift);
            shift += 8;
        } else if (power_field_is_address(*field)) {
            inst.place = place_for(*field, opcode == PPC_STDUX ? 1 : variant);
            operands[inst.operand_count++] = register_for(PPC_RA, seed);
            if (inst.place.has_index) operands[inst.operand_count++] = register_for(PPC_RB, seed + 1);
        } else if (*field == PPC_CR_FIELD) {
            inst.condition = seed % 8;
        } else if (*field >= PPC_NEAR_LABEL) {
            inst.place = (Place){.kind = PLACE_BLOCK, .id = variant & 1};
        }
    }
    // A pair starts at an even register, and lqarx must not overwrite its address.
    if (opcode == PPC_LQARX || opcode == PPC_STQCX)
        for (uint32_t i = 0; i < inst.operand_count; i++) operands[i].reg = INTEGER_REG(2 + 6 * variant + 3 * i);
    harness_check(h, &inst);
}

static void check_table(Harness *h, const Target *target) {
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < PPC_OPCODE_END; opcode++)
        for (uint32_t bits = 8; bits <= 64; bits *= 2)
            for (uint32_t variant = 0; variant < VARIANTS; variant++)
                if (power_has_instruction(target, opcode, integer_type(bits)))
                    check_row(h, opcode, integer_type(bits), variant);
}

static void check_branches(Harness *h) {
    const Place ahead = {.kind = PLACE_BLOCK, .id = 1}, symbol = {.kind = PLACE_SYMBOL, .id = 1};
    for (uint32_t condition = 0; condition <= (PPC_COUNTS_DOWN | PPC_NOT); condition++) {
        harness_check(h, &(MachineInst){.opcode = PPC_BC, .condition = (uint8_t)condition, .place = ahead});
        harness_check(h, &(MachineInst){.opcode = PPC_BC, .condition = (uint8_t)condition, .imm = -8});
        harness_check(
            h, &(MachineInst){.opcode = PPC_BC, .condition = (uint8_t)condition, .place = ahead, .flags = INST_FAR});
    }
    harness_check(h, &(MachineInst){.opcode = MI_JUMP, .place = ahead});
    harness_check(h, &(MachineInst){.opcode = PPC_BL, .place = symbol});
}

static void check_relocations(Harness *h, MachineFunction *mf) {
    static const char resolver[] = "__tls_get_addr";
    Operand operands[] = {register_operand(INTEGER_REG(3)), register_operand(INTEGER_REG(4))};
    MachineInst inst = {.operands = operands, .operand_count = 2, .type = TYPE_I64};
    for (uint32_t mode = PPC_FROM_TOC; mode <= PPC_GOT_TLS_INDEX; mode++) {
        inst.place = (Place){.kind = PLACE_SYMBOL, .mode = (uint8_t)mode, .has_base = true, .id = 1};
        inst.opcode = PPC_ADDIS_AT;
        harness_check(h, &inst);
        inst.opcode = mode == PPC_GOT_ENTRY || mode == PPC_GOT_THREAD_OFFSET ? PPC_LD : PPC_LA;
        harness_check(h, &inst);
    }
    inst.opcode = PPC_ADD_TLS;
    harness_check(h, &inst);
    inst.opcode = PPC_CALL_TLS;
    inst.imm = module_symbol(mf->fn->module, resolver, sizeof resolver - 1);
    harness_check(h, &inst);
}

static void check_aliases(Harness *h) {
    const Operand integer = register_operand(INTEGER_REG(9)), vector = register_operand(VECTOR_REG(40));
    Operand move[] = {register_operand(INTEGER_REG(3)), integer, integer};
    Operand swap[] = {register_operand(VECTOR_REG(1)), vector, vector};
    harness_check(h, &(MachineInst){.opcode = PPC_OR, .operands = move, .operand_count = 3});
    harness_check(h, &(MachineInst){.opcode = PPC_XXPERMDI, .operands = swap, .operand_count = 3, .imm = 2});
}

void check_encodings(Harness *h) {
    static const char *const targets[][2] = {
        {"powerpc64le-linux-gnu", "pwr8"}, {"powerpc64le-linux-gnu", "pwr9"}, {"powerpc64-linux-gnu", "pwr9"}};
    for (uint32_t i = 0; i < COUNT_OF(targets); i++) {
        MachineFunction *mf = harness_begin(h, targets[i][0], targets[i][1], NULL);
        check_table(h, mf->target);
        check_branches(h);
        check_relocations(h, mf);
        check_aliases(h);
    }
    harness_require_opcodes(h, MI_FIRST_TARGET_OPCODE, PPC_OPCODE_END);
}

// Hands every row of ARMv7's table to the harness: with each lane size and register width that it has,
// and with operands, conditions and immediates that reach every bit of their fields.
#include "encoding/harness.h"

#include "target/armv7/arch.h"

#include <stdio.h>

enum { VARIANTS = 12, MAX_OPERANDS = 8 };

typedef struct {
    MachineInst inst;
    Operand operands[MAX_OPERANDS];
    uint32_t variant;
} Sample;

static void add_register(Sample *sample, PhysReg reg) {
    sample->operands[sample->inst.operand_count++] = register_operand(reg);
}

// No two core operands of a sample are the same, and the first of a pair is even.
static void add_core(Sample *sample) {
    add_register(sample, INTEGER_REG((sample->variant * 2 + sample->inst.operand_count) % 12));
}

static void add_vector(Sample *sample, const ArmForm *form, ArmOperand operand) {
    const Type type = sample->inst.type;
    uint32_t number = (sample->variant * 7 + sample->inst.operand_count * 11U) % 32;
    if (form->extra == EXTRA_STRUCTURES || form->extra == EXTRA_TABLE) number %= 25;
    if (operand.shape == SHAPE_LANE && form->extra == EXTRA_FACTOR_LANE) number %= armv7_element_bytes(form, type) * 4;
    if (armv7_takes_quad(operand.shape, type) || (operand.shape == SHAPE_LANE && armv7_is_quad(type))) number &= ~1U;
    if (armv7_is_single(operand.shape, type)) number = number / 2 + number % 2 * ARM_ODD_SINGLES;
    add_register(sample, VECTOR_REG(number));
}

static void add_flexible(Sample *sample) {
    static const uint32_t constants[] = {0, 255, 0x3FC, 0xF000000F};
    const uint32_t variant = sample->variant;
    if (variant < COUNT_OF(constants)) {
        sample->inst.imm = armv7_flexible_constant(constants[variant]);
        return;
    }
    add_core(sample);
    if (variant < 9) {
        sample->inst.imm = armv7_flexible_shift((ArmShift)(variant % 4), variant == 8 ? 0 : 31 - (variant - 4) * 10);
    } else {
        sample->inst.imm = variant % 4 << 5 | ARM_FLEXIBLE_BY_REGISTER;
        add_core(sample);
    }
}

static void add_address(Sample *sample, ArmExtra extra) {
    const uint32_t variant = sample->variant, opcode = sample->inst.opcode;
    Place *place = &sample->inst.place;
    place->kind = PLACE_REGISTER;
    add_core(sample);
    const int32_t reach = extra == EXTRA_WORD_ADDRESS ? 4095 : extra == EXTRA_HALF_ADDRESS ? 255 : 1020;
    if (extra <= EXTRA_HALF_ADDRESS && variant >= 9) {
        add_core(sample);
        place->has_index = true;
        place->scale = extra == EXTRA_WORD_ADDRESS ? (uint8_t)((variant - 9) * 15) : 0;
    } else if (extra <= EXTRA_FLOAT_ADDRESS) {
        place->offset = variant == 0 ? 0 : variant % 3 == 0 ? 36 : variant % 3 == 1 ? reach : -reach;
    }
    const bool can_advance = extra >= EXTRA_STRUCTURES || (extra <= EXTRA_HALF_ADDRESS && opcode != ARM_PLD);
    if (can_advance && variant >= 5 && variant < 9) place->mode |= ARM_ADDRESS_ADVANCES;
    if (extra == EXTRA_STRUCTURES && armv7_operand_count(armv7_form(opcode)) > 2 && variant % 2)
        place->mode |= ARM_ADDRESS_SPACED;
}

// Gives NO_NEON_IMMEDIATE if the row has no such constant for this type.
static NeonImmediate vector_constant(const MachineInst *inst, uint32_t variant) {
    const uint32_t byte = 0x5A + variant * 13, bytes = lane_bytes(inst->type);
    if (inst->opcode == ARM_VMOV_F_IMM) return 15 << NEON_MODE_SHIFT | byte;
    if (bytes == 1 || bytes == 8) return (bytes == 8 ? NEON_OP : 0) | 14 << NEON_MODE_SHIFT | byte;
    static const uint8_t word_modes[] = {0, 2, 4, 6, 12, 13};
    const uint32_t modes = inst->opcode == ARM_VMOV_IMM || inst->opcode == ARM_VMVN_IMM ? 6 : 4;
    const uint32_t mode = bytes == 2 ? 8 + variant % 2 * 2 : word_modes[variant % modes];
    return mode << NEON_MODE_SHIFT | byte;
}

static int64_t immediate(const MachineInst *inst, const ArmForm *form, uint32_t variant) {
    const uint32_t bytes = armv7_element_bytes(form, inst->type), bits = bytes * 8,
                   spread = variant * 23 + variant / 11 * 2;
    switch ((ArmExtra)form->extra) {
    case EXTRA_HALFWORD: return variant * 5957;
    case EXTRA_ROTATION: return variant % 4 * 8;
    case EXTRA_THREAD_REGISTER: return 2 + variant % 3;
    case EXTRA_SATURATION: return 1 + spread % 31;
    case EXTRA_FIELD_WIDTH:
    case EXTRA_FIELD_END: return spread % 32 | (1 + variant * 5 % (32 - spread % 32)) << 8;
    case EXTRA_CORE_REGISTERS: return 0x4010 | variant << 7;
    case EXTRA_VECTOR_REGISTERS: return variant * 2 | (1 + variant % 8) << 8;
    case EXTRA_LEFT_COUNT: return form->widths == WIDTHS_WIDENS ? 1 + spread % (bits - 1) : spread % bits;
    case EXTRA_RIGHT_COUNT: return 1 + spread % bits;
    case EXTRA_BYTE_OFFSET: return spread % type_bytes(inst->type);
    case EXTRA_FLOAT_CONSTANT: return spread;
    case EXTRA_VECTOR_CONSTANT: return vector_constant(inst, variant);
    case EXTRA_FACTOR_LANE: return variant % (8 / bytes);
    case EXTRA_SPLAT_LANE:
    case EXTRA_CORE_LANE:
    case EXTRA_ONE_LANE: return spread % lane_count(inst->type);
    default: return 0;
    }
}

static void add_place(Sample *sample) {
    MachineInst *inst = &sample->inst;
    const uint32_t variant = sample->variant;
    if (inst->opcode == ARM_WORD) {
        inst->condition = ARM_POOL_BEGINS | ARM_POOL_ENDS;
        if (variant <= ARM_REFERENCE_GOT)
            inst->place = (Place){.kind = PLACE_SYMBOL, .mode = (uint8_t)variant, .id = 1, .offset = -20};
        else
            inst->imm = variant * 0x12345679U;
    } else if (inst->opcode == ARM_BL || variant == 0) {
        inst->place = (Place){.kind = PLACE_SYMBOL, .id = 1};
        inst->condition = ARM_ALWAYS;
    } else if (variant < 4) {
        inst->place = (Place){.kind = PLACE_BLOCK, .id = variant % 2};
    } else {
        inst->imm = ((int64_t)variant - 8) * 4;
    }
}

static void check_variant(Harness *h, uint32_t opcode, Type type, uint32_t variant) {
    const ArmRow *row = armv7_row(opcode);
    const ArmForm *form = armv7_form(opcode);
    Sample sample = {.inst = {.opcode = (uint16_t)opcode, .type = type}, .variant = variant};
    sample.inst.operands = sample.operands;
    sample.inst.imm = immediate(&sample.inst, form, variant);
    const bool is_neon = opcode >= ARM_VAND;
    if (row->bits >> 28 == 0 && !is_neon && variant) sample.inst.condition = (uint8_t)(2 + (variant + opcode) % 14);
    for (const ArmOperand *operand = form->operands; operand->shape != SHAPE_NONE; operand++) {
        if (operand->shape == SHAPE_CORE && form->extra == EXTRA_BASE_ADDRESS && operand == form->operands &&
            operand->field == FIELD_R12 && form->operands[2].shape)
            add_register(&sample, INTEGER_REG(ARM_IP));
        else if (operand->shape == SHAPE_CORE && opcode == ARM_STREXD)
            add_register(&sample, INTEGER_REG((variant * 2 + sample.inst.operand_count - 1) % 12));
        else if (operand->shape == SHAPE_CORE)
            add_core(&sample);
        else
            add_vector(&sample, form, *operand);
    }
    if (form->extra == EXTRA_FLEXIBLE) add_flexible(&sample);
    if (form->extra == EXTRA_DESTINATION || form->extra == EXTRA_DATA) add_place(&sample);
    if (form->extra >= EXTRA_WORD_ADDRESS) add_address(&sample, form->extra);
    if (!armv7_takes_two_accesses(&sample.inst)) harness_check(h, &sample.inst);
}

// A type is worth checking if the row has it and it makes a difference to the instruction.
static bool has_type(const Target *target, uint32_t opcode, Type type) {
    if (!armv7_has_instruction(target, opcode, type)) return false;
    if (opcode < ARM_FADD) return type == TYPE_I32;
    return is_vector(type) == (opcode >= ARM_VAND);
}

static void check_rows(Harness *h, const Target *target, uint32_t first) {
    for (uint32_t opcode = first; opcode < ARM_VTRN_HALVES; opcode++)
        for (uint32_t bits = 8; bits <= 64; bits *= 2)
            for (uint32_t bytes = 0; bytes <= 16; bytes += 8) {
                const Type type = bytes ? vector_of_bytes(integer_type(bits), bytes) : integer_type(bits);
                if (!has_type(target, opcode, type)) continue;
                for (uint32_t variant = 0; variant < VARIANTS; variant++) check_variant(h, opcode, type, variant);
            }
}

void check_encodings(Harness *h) {
    check_rows(h, harness_begin(h, "armv7-linux-gnueabihf", "cortex-a15", NULL)->target, MI_FIRST_TARGET_OPCODE);
    const Target *with_ciphers = harness_begin(h, "armv7-linux-gnueabihf", "cortex-a53", NULL)->target;
    (void)puts("\t.arch armv8-a\n\t.fpu crypto-neon-fp-armv8");
    check_rows(h, with_ciphers, ARM_AESE);
    harness_require_opcodes(h, MI_FIRST_TARGET_OPCODE, ARM_VTRN_HALVES);
}

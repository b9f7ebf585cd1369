// Expands allocated instructions, pseudo-instructions among them, into instructions of one word each.
#include "target/armv7/finish_expand.h"

MachineInst *armv7_put(Assembler code, uint32_t opcode, Type type, int64_t imm, const PhysReg *registers,
                       uint32_t count) {
    MachineInst *inst = machine_append(code.mf, code.out, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = register_operand(registers[i]);
    inst->imm = imm;
    inst->flags = armv7_row(opcode)->flags;
    if (armv7_form(opcode)->extra >= EXTRA_WORD_ADDRESS) inst->place.kind = PLACE_REGISTER;
    return inst;
}

static MachineInst *append_copy_of(Assembler code, const MachineInst *inst) {
    MachineInst *copy = machine_append(code.mf, code.out, inst->opcode, inst->type, inst->operand_count);
    Operand *operands = memcpy(copy->operands, inst->operands, inst->operand_count * sizeof(Operand));
    *copy = *inst;
    copy->operands = operands;
    return copy;
}

void armv7_add_offset(Assembler code, PhysReg to, PhysReg from, int64_t offset) {
    if (offset == 0 && to != from) PUT(code, ARM_MOV, TYPE_I32, 0, to, from);
    for (uint32_t left = (uint32_t)(offset < 0 ? -offset : offset); left; from = to) {
        const uint32_t part = armv7_is_immediate(left) ? left : armv7_lowest_immediate(left);
        PUT(code, offset < 0 ? ARM_SUB : ARM_ADD, TYPE_I32, armv7_flexible_constant(part), to, from);
        left -= part;
    }
}

static PhysReg single_of(PhysReg vector, uint32_t lane) {
    return (PhysReg)(vector + lane / 2 + lane % 2 * ARM_ODD_SINGLES);
}

// A conversion's result may overlap its operand, and then the order of the lanes matters.
static void expand_lanes(Assembler code, const MachineInst *inst, const ArmForm *form) {
    const uint32_t lanes = lane_count(inst->type);
    const bool converts = form->operands[0].shape != SHAPE_FLOAT;
    const bool backward =
        converts && inst->operands[0].reg == inst->operands[1].reg + (form->operands[0].shape == SHAPE_SINGLE);
    for (uint32_t i = 0; i < lanes; i++) {
        const uint32_t lane = backward ? lanes - 1 - i : i;
        MachineInst *part = append_copy_of(code, inst);
        part->type = lane_type(inst->type);
        for (uint32_t k = 0; form->operands[k].shape != SHAPE_NONE; k++) {
            PhysReg *reg = &part->operands[k].reg;
            *reg =
                armv7_is_single(form->operands[k].shape, inst->type) ? single_of(*reg, lane) : (PhysReg)(*reg + lane);
        }
        if (part->place.kind != PLACE_NONE) part->place.offset += (int32_t)(lane * lane_bytes(inst->type));
    }
}

// It is unpredictable for a store to advance the register that it stores. Only an undefined value can be in that
// register, so any other will do.
static bool stores_own_base(const MachineInst *inst, const ArmForm *form) {
    return form->operands[0].shape == SHAPE_CORE && inst->operands[0].reg == inst->operands[1].reg;
}

static void expand_access(Assembler code, MachineInst *inst, const ArmForm *form) {
    if (inst->place.mode & ARM_ADDRESS_ADVANCES) {
        const uint32_t base_def = form->operands[1].flags & OPERAND_TIED ? 1 : 0;
        inst->operand_count--;
        memmove(inst->operands + base_def, inst->operands + base_def + 1,
                (inst->operand_count - base_def) * sizeof(Operand));
        if (stores_own_base(inst, form)) inst->operands[0].reg = INTEGER_REG(armv7_base_of(inst) ? 0 : 1);
    }
    if (!armv7_takes_two_accesses(inst)) {
        ARRAY_PUSH(code.mf->arena, *code.out, *inst);
        return;
    }
    for (uint32_t half = 0; half < 2; half++) {
        MachineInst *part = append_copy_of(code, inst);
        part->type = vector_of_bytes(inst->type, 8);
        part->place.mode |= ARM_ADDRESS_SPACED;
        part->operands[0].reg = (PhysReg)(part->operands[0].reg + half);
    }
}

static void expand_address(Assembler code, const MachineInst *inst) {
    const PhysReg to = inst->operands[0].reg;
    const ArmReference reference = inst->place.mode;
    PUT(code, ARM_LDR, TYPE_I32, 0, to)->place = inst->place;
    if (reference == ARM_REFERENCE_TLS_LOCAL) return;
    const bool is_indirect = reference == ARM_REFERENCE_GOT || reference == ARM_REFERENCE_TLS_INITIAL;
    MachineInst *anchor = PUT(code, is_indirect ? ARM_LDR : ARM_ADD, TYPE_I32, 0, to, ARM_PC, to);
    anchor->place.has_index = is_indirect;
    anchor->flags |= ARM_INST_ATTACHED;
}

// The operands are the old value, a scratch, the expected value, the new one and the address. Each value may be a pair.
static void expand_swap(Assembler code, const MachineInst *inst) {
    static const uint16_t loads[] = {ARM_LDREXB, ARM_LDREXH, ARM_LDREX, ARM_LDREXD};
    static const uint16_t stores[] = {ARM_STREXB, ARM_STREXH, ARM_STREX, ARM_STREXD};
    const uint32_t size = floor_log2(type_bytes(inst->type)), words = size == 3 ? 2 : 1, start = code.out->count;
    const Operand *old = inst->operands, *scratch = old + words, *expected = scratch + 1, *desired = expected + words;
    // strex must not read the register that it writes. Only an undefined operand can be there, so any other will do.
    const PhysReg address = desired[words].reg == scratch->reg ? old->reg : desired[words].reg;
    const PhysReg stored = desired->reg == scratch->reg ? old->reg : desired->reg;
    if (words == 2)
        PUT(code, loads[size], TYPE_I32, 0, old[0].reg, old[1].reg, address);
    else
        PUT(code, loads[size], TYPE_I32, 0, old[0].reg, address);
    for (uint32_t i = 0; i < words; i++)
        PUT(code, ARM_CMP, TYPE_I32, 0, old[i].reg, expected[i].reg)->condition = i ? ARM_EQ : ARM_ALWAYS;
    armv7_put(code, ARM_B, TYPE_VOID, 16, NULL, 0)->condition = ARM_NE;
    if (words == 2)
        PUT(code, stores[size], TYPE_I32, 0, scratch->reg, desired[0].reg, desired[1].reg, address);
    else
        PUT(code, stores[size], TYPE_I32, 0, scratch->reg, stored, address);
    PUT(code, ARM_CMP, TYPE_I32, armv7_flexible_constant(0), scratch->reg);
    armv7_put(code, ARM_B, TYPE_VOID, -4 * (int64_t)(code.out->count - start), NULL, 0)->condition = ARM_NE;
    for (uint32_t i = start + 1; i < code.out->count; i++) code.out->items[i].flags |= ARM_INST_ATTACHED;
}

static void expand_pseudo(Assembler code, const MachineInst *inst) {
    const PhysReg first = inst->operands[0].reg, last = inst->operands[inst->operand_count - 1].reg;
    const uint32_t imm = (uint32_t)inst->imm;
    switch (inst->opcode) {
    case ARM_MOVE_LANE:
        PUT(code, ARM_FMOV, TYPE_F32, 0, single_of(first, imm & 0xFF), single_of(last, imm >> 8));
        break;
    case ARM_CONSTANT:
        PUT(code, ARM_MOVW, TYPE_I32, imm & 0xFFFF, first);
        PUT(code, ARM_MOVT, TYPE_I32, imm >> 16, first, first);
        break;
    case ARM_ADDRESS: expand_address(code, inst); break;
    case ARM_JUMP_TABLE: PUT(code, ARM_ADD, TYPE_I32, 0, ARM_PC, first, last)->flags = INST_BRANCHES; break;
    case ARM_SET_STACK: PUT(code, ARM_MOV, TYPE_I32, 0, ARM_SP, first); break;
    case ARM_ALLOCATE:
        PUT(code, ARM_SUB, TYPE_I32, 0, ARM_SP, ARM_SP, last);
        armv7_add_offset(code, first, ARM_SP, (int64_t)align_up(code.mf->fn->outgoing_bytes, ARM_STACK_ALIGNMENT));
        break;
    case ARM_SWAP_IF: expand_swap(code, inst); break;
    default: {
        const uint32_t opcode = inst->opcode == ARM_VTRN_HALVES   ? ARM_VTRN
                                : inst->opcode == ARM_VUZP_HALVES ? ARM_VUZP
                                                                  : ARM_VZIP;
        PUT(code, opcode, vector_of_bytes(inst->type, 8), 0, first, (PhysReg)(first + 1));
    }
    }
}

void armv7_expand(Assembler code, MachineInst *inst) {
    const ArmForm *form = armv7_form(inst->opcode);
    const ArmShape shape = form->operands[0].shape;
    const bool is_vfp = shape >= SHAPE_SINGLE && shape <= SHAPE_FLOAT && form->operands[1].shape != SHAPE_CORE;
    if (is_vfp || inst->opcode == ARM_VMOV_FROM_S) {
        for (uint32_t i = 0; form->extra != EXTRA_FLOAT_CONSTANT && inst->imm >> i; i++)
            if (inst->imm >> i & 1) inst->operands[i].reg = single_of(inst->operands[i].reg, 1);
    }
    if (form->extra == EXTRA_PSEUDO)
        expand_pseudo(code, inst);
    else if (is_vfp && lane_count(inst->type) > 1)
        expand_lanes(code, inst, form);
    else if (form->extra >= EXTRA_WORD_ADDRESS)
        expand_access(code, inst, form);
    else
        ARRAY_PUSH(code.mf->arena, *code.out, *inst);
}

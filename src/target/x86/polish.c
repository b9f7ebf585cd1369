// Small improvements that need real registers, or to know that the flags are free.
#include "target/x86/x86.h"

static bool is_target_inst(const MachineInst *inst) { return inst->opcode >= MI_FIRST_TARGET_OPCODE; }
static uint32_t traits_of(const MachineInst *inst) { return is_target_inst(inst) ? x86_row(inst->opcode)->traits : 0; }
static bool is_on_registers(const MachineInst *inst) { return inst->place.kind == PLACE_NONE; }

static void rewrite(MachineFunction *mf, MachineInst *inst, X86Opcode opcode, const PhysReg *regs, uint32_t count) {
    inst->opcode = (uint16_t)opcode;
    inst->operands = ARENA_NEW(mf->arena, Operand, count);
    inst->operand_count = (uint16_t)count;
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = register_operand(regs[i]);
}

// A copy and a sum that overwrites one of its two registers are one lea.
static bool merge_into_lea(MachineFunction *mf, const MachineInst *copy, MachineInst *sum) {
    if (copy->opcode != X86_MOV || copy->type != TYPE_I64 || !is_on_registers(copy) || !is_on_registers(sum))
        return false;
    const bool shifts = sum->opcode == X86_SHL_IMM;
    if (shifts && sum->imm > 3) return false;
    const PhysReg to = copy->operands[0].reg, from = copy->operands[1].reg;
    if (sum->operands[0].reg != to || lane_bits(sum->type) < 32 || from == RSP) return false;
    sum->place = (Place){.kind = PLACE_REGISTER, .has_index = sum->opcode != X86_ADD_IMM};
    if (sum->opcode == X86_ADD) {
        const PhysReg other = sum->operands[2].reg;
        rewrite(mf, sum, X86_LEA, (PhysReg[]){to, from, other == to ? from : other}, 3);
        return true;
    }
    sum->place.offset = shifts ? 0 : (int32_t)sum->imm;
    sum->place.scale = shifts ? (uint8_t)sum->imm : 0;
    rewrite(mf, sum, X86_LEA, (PhysReg[]){to, from}, 2);
    return true;
}

static bool is_zero_test(const MachineInst *inst) {
    return inst->opcode == X86_TEST && is_on_registers(inst) && inst->operands[0].reg == inst->operands[1].reg;
}

// Whether the instruction sets the zero and sign flags from what `test` would test.
static bool gives_flags_of(const MachineInst *inst, const MachineInst *test) {
    static const uint16_t opcodes[] = {X86_ADD,  X86_ADD_IMM, X86_SUB,     X86_SUB_IMM, X86_AND, X86_AND_IMM,
                                       X86_OR,   X86_OR_IMM,  X86_XOR,     X86_XOR_IMM, X86_NEG, X86_ANDN,
                                       X86_BLSR, X86_SHL_IMM, X86_SHR_IMM, X86_SAR_IMM};
    if (inst->type != test->type || !inst->operand_count || inst->operands[0].reg != test->operands[0].reg)
        return false;
    for (uint32_t i = 0; i < COUNT_OF(opcodes); i++)
        if (inst->opcode == opcodes[i]) return inst->operands[0].flags & OPERAND_DEF;
    return false;
}

static bool is_same_compare(const MachineInst *a, const MachineInst *b) {
    if (a->opcode != b->opcode || a->type != b->type || a->imm != b->imm || !is_on_registers(a) || !is_on_registers(b))
        return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (a->operands[i].reg != b->operands[i].reg) return false;
    return true;
}

static bool writes_operand_of(const MachineInst *inst, const MachineInst *reader) {
    if (!is_target_inst(inst)) return false;
    for (uint32_t def = 0; def < inst->operand_count && x86_row(inst->opcode)->form.slots[def].is_def; def++)
        for (uint32_t use = 0; use < reader->operand_count; use++)
            if (inst->operands[def].reg == reader->operands[use].reg) return true;
    return false;
}

// Whether an earlier instruction has left the flags as this compare would, as far as `conditions` can tell.
static bool is_needless_compare(const MachineInst *insts, uint32_t index, uint32_t conditions) {
    enum { REACH = 8, ZERO_AND_SIGN = 1 << CC_E | 1 << CC_NE | 1 << CC_S | 1 << CC_NS };
    const MachineInst *compare = &insts[index];
    if (x86_row(compare->opcode)->form.slots[0].is_def || !is_on_registers(compare)) return false;
    for (uint32_t distance = 1; distance <= min_u32(index, REACH); distance++) {
        const MachineInst *earlier = compare - distance;
        if (traits_of(earlier) & SETS_FLAGS)
            return is_same_compare(earlier, compare) ||
                   (is_zero_test(compare) && !(conditions & ~(uint32_t)ZERO_AND_SIGN) &&
                    gives_flags_of(earlier, compare));
        if (earlier->flags & INST_CALLS || earlier->opcode == X86_CALL || writes_operand_of(earlier, compare)) break;
    }
    return false;
}

static void clear_with_xor(MachineFunction *mf, MachineInst *inst) {
    const PhysReg reg = inst->operands[0].reg;
    rewrite(mf, inst, X86_XOR, (PhysReg[]){reg, reg, reg}, 3);
}

// Clearing the register before the compare spares both the extension and a wait for the register's old value.
static void clear_before_set(MachineFunction *mf, MachineInst *insts, uint32_t index) {
    if (index < 2 || insts[index - 1].opcode != X86_SET) return;
    const MachineInst compare = insts[index - 2], set = insts[index - 1], extend = insts[index];
    const PhysReg reg = extend.operands[0].reg;
    if (!is_on_registers(&extend) || extend.operands[1].reg != set.operands[0].reg) return;
    if ((traits_of(&compare) & (SETS_FLAGS | USES_FLAGS)) != SETS_FLAGS || set.operands[0].reg != reg) return;
    for (uint32_t i = 0; i < compare.operand_count; i++)
        if (compare.operands[i].reg == reg) return;
    insts[index - 2] = extend;
    clear_with_xor(mf, &insts[index - 2]);
    insts[index - 1] = compare;
    insts[index] = set;
}

// A VEX instruction on 128 bits has cleared the upper half already.
static bool is_needless_clearing(const MachineInst *previous, const MachineInst *move) {
    if (!is_on_registers(move) || x86_is_wide(move->type)) return false;
    const PhysReg reg = move->operands[0].reg;
    return move->operands[1].reg == reg && x86_is_vector_opcode(previous->opcode) && !x86_is_wide(previous->type) &&
           x86_row(previous->opcode)->form.slots[0].is_def && previous->operands[0].reg == reg;
}

static void drop(MachineInst *inst) { *inst = (MachineInst){.opcode = MI_NOTHING}; }

// The opcodes that improve_instruction knows.
static const bool may_improve[X86_OPCODE_END] = {[X86_MOVA] = true,    [X86_MOVZXB] = true, [X86_ZERO] = true,
                                                 [X86_MOV_IMM] = true, [X86_ADD] = true,    [X86_ADD_IMM] = true,
                                                 [X86_SHL_IMM] = true};

static inline void improve_instruction(MachineFunction *mf, MachineInst *insts, uint32_t index, bool are_flags_free) {
    MachineInst *inst = &insts[index];
    switch (inst->opcode) {
    case X86_MOVA:
        if (index && is_needless_clearing(inst - 1, inst)) drop(inst);
        break;
    case X86_MOVZXB: clear_before_set(mf, insts, index); break;
    case X86_ZERO: inst->type = vector_of_bytes(inst->type, 16); break; // which clears the rest too
    case X86_MOV_IMM:
        if (are_flags_free && inst->imm == 0) clear_with_xor(mf, inst);
        break;
    default:
        if (are_flags_free && index && merge_into_lea(mf, inst - 1, inst)) drop(inst - 1);
    }
}

// Walks backward, so as to know what is wanted of the flags.
static void improve_block(MachineFunction *mf, MachineBlock *block) {
    MachineInst *const insts = block->insts.items;
    uint32_t traits = 0;
    uint32_t conditions = 0; // those that later instructions read from the flags as they are here
    for (uint32_t i = block->insts.count; i-- > 0;) {
        MachineInst *inst = &insts[i];
        if (may_improve[inst->opcode]) improve_instruction(mf, insts, i, !conditions);
        const uint32_t own = traits_of(inst);
        traits |= own;
        if (!(own & (SETS_FLAGS | USES_FLAGS))) continue;
        if (conditions && own & SETS_FLAGS) {
            if (is_needless_compare(insts, i, conditions)) {
                drop(inst);
                continue;
            }
            conditions = 0;
        }
        if (own & USES_FLAGS) conditions |= UINT32_C(1) << (own & SETS_FLAGS ? CC_B : inst->condition);
    }
    if (traits & MERGES) x86_break_false_dependences(mf, block);
}

void x86_polish(MachineFunction *mf) { run_peephole(mf, &(const Peephole){improve_block, x86_replay}); }

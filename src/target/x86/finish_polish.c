// Small improvements that need real registers, or to know that the flags are free.
#include "target/flags.h"
#include "target/x86/arch.h"

static uint32_t traits_of(const MachineInst *inst) { return x86_row(inst->opcode)->traits; }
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

static const FlagSetter flag_setters[] = {
#define ALWAYS(NAME) {X86_##NAME, X86_##NAME, MI_NOTHING, false}
    ALWAYS(ADD),  ALWAYS(ADD_IMM), ALWAYS(SUB),     ALWAYS(SUB_IMM), ALWAYS(AND), ALWAYS(AND_IMM),
    ALWAYS(OR),   ALWAYS(OR_IMM),  ALWAYS(XOR),     ALWAYS(XOR_IMM), ALWAYS(NEG), ALWAYS(ANDN),
    ALWAYS(BLSR), ALWAYS(SHL_IMM), ALWAYS(SHR_IMM), ALWAYS(SAR_IMM),
#undef ALWAYS
};

static inline uint32_t defs_of(const MachineInst *inst) {
    return min_u32(x86_row(inst->opcode)->form.def_slots, inst->operand_count);
}

static const FlagRules flag_rules = {.setters = flag_setters,
                                     .setter_count = COUNT_OF(flag_setters),
                                     .reach = 8,
                                     .allocated_flags = traits_of,
                                     .allocated_defs = defs_of};

// Whether an earlier instruction has left the flags as this compare would, as far as `conditions` can tell.
static bool is_needless_compare(MachineInst *insts, uint32_t index, uint32_t conditions) {
    enum { ZERO_AND_SIGN = 1 << CC_E | 1 << CC_NE | 1 << CC_S | 1 << CC_NS };
    const MachineInst *compare = &insts[index];
    if (x86_row(compare->opcode)->form.slots[0].is_def || !is_on_registers(compare)) return false;
    const bool tests_result = is_zero_test(compare) && !(conditions & ~(uint32_t)ZERO_AND_SIGN);
    return cover_compare(&flag_rules, insts, index, compare, tests_result);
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
    case X86_ZERO: inst->type = x86_clearing_type(mf->target, inst->operands[0].reg, inst->type); break;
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

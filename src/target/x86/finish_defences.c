// Indirect branch tracking, and the zeroing of registers on the way out of a function.
#include "machine/defences.h"
#include "target/x86/arch.h"
#include "target/x86/instructions_operands.h"

enum { X87_REGISTERS = 8, MOST_X87_RESULTS = 2, NOTRACK = 0x3E };

// Stands for its registers, among the vector bank's.
#define X87_STACK (UINT64_C(1) << 63)

static const MachineInst landing_mark = {.opcode = X86_ENDBR64, .type = TYPE_I32, .flags = INST_HAS_EFFECT};

static bool may_use_x87(const MachineFunction *mf) {
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const InstArray insts = mf->blocks.items[mf->layout.items[rank]].insts;
        for (uint32_t i = 0; i < insts.count; i++)
            if (insts.items[i].opcode >= X86_FLDS && insts.items[i].opcode <= X86_X87_SQRT) return true;
    }
    return mf->statements.count;
}

void x86_prepare_defences(MachineFunction *mf) {
    const uint32_t defences = mf->fn->defences;
    if (defences & DEFENCE_CLEARS) choose_cleared_registers(mf, mf->fn->flags & FUNCTION_PROBES_STACK ? 1 << R11 : 0);
    if (defences & DEFENCE_CLEARS_VECTORS && (defences & DEFENCE_CLEARS_UNUSED || may_use_x87(mf)))
        mf->frame.cleared.banks[BANK_VECTOR] |= X87_STACK;
    if (defences & DEFENCE_CLEARS_VECTORS && mf->target->mask_lanes)
        mf->frame.cleared.banks[BANK_VECTOR] |= UINT64_C(1) << reg_number(K0);
    if (defences & DEFENCE_MARKS_LANDINGS) mark_landings(mf, &landing_mark, false);
}

// No fewer than there are.
static uint32_t x87_results(const Function *fn) {
    const Signature *signature = signature_at(fn->module, fn->signature);
    uint32_t count = signature->result_count > MOST_X87_RESULTS ? MOST_X87_RESULTS : 0;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        const Type type = signature->results[i].type;
        if (lane_bits(type) > 64 || is_vector(type)) count += lane_count(type);
    }
    return min_u32(count, MOST_X87_RESULTS);
}

// Fills the stack's free registers with zeros, and pops them again. Neither instruction has a row.
static void clear_x87(MachineFunction *mf, InstArray *out) {
    static const uint8_t push_zero[] = {0xD9, 0xEE}, pop[] = {0xDD, 0xD8};
    const uint32_t free_count = X87_REGISTERS - x87_results(mf->fn);
    for (uint32_t i = 0; i < 2 * free_count; i++)
        for (uint32_t k = 0; k < sizeof pop; k++)
            machine_append(mf, out, X86_PREFIX_BYTE, TYPE_I64, 0)->imm = (i < free_count ? push_zero : pop)[k];
}

static void append_clearing(MachineFunction *mf, InstArray *out, X86Opcode opcode, Type type, PhysReg reg,
                            uint32_t count) {
    MachineInst *inst = machine_append(mf, out, opcode, type, count);
    for (uint32_t i = 0; i < count; i++)
        inst->operands[i] = flagged_operand(register_operand(reg), i ? 0 : OPERAND_DEF);
}

void x86_clear_registers(MachineFunction *mf, InstArray *out, RegSet registers) {
    for (uint64_t left = registers.banks[BANK_INTEGER]; left; left &= left - 1)
        append_clearing(mf, out, X86_XOR, TYPE_I32, (PhysReg)trailing_zeros(left), 3);
    for (uint64_t left = registers.banks[BANK_VECTOR] & ~X87_STACK; left; left &= left - 1) {
        const PhysReg reg = VECTOR_REG(trailing_zeros(left));
        if (reg >= K0)
            append_clearing(mf, out, X86_KZERO, TYPE_I16, reg, 1);
        else
            append_clearing(mf, out, X86_ZERO, x86_clearing_type(mf->target, reg, TYPE_F32), reg, 1);
    }
    if (registers.banks[BANK_VECTOR] & X87_STACK) clear_x87(mf, out);
}

static bool is_untracked(const MachineBlock *block, const MachineInst *inst) {
    if (inst->opcode != X86_JMP_TO && inst->opcode != X86_CALL_TO) return false;
    return inst->call & CALL_IS_UNTRACKED || (inst->opcode == X86_JMP_TO && block->jump_table);
}

static void mark_block(MachineFunction *mf, MachineBlock *block, bool is_marked_entry) {
    bool is_changed = is_marked_entry;
    for (uint32_t i = 0; i < block->insts.count; i++) is_changed |= is_untracked(block, &block->insts.items[i]);
    if (!is_changed) return;
    InstArray out = {0};
    if (is_marked_entry) ARRAY_PUSH(mf->arena, out, landing_mark);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        if (is_untracked(block, &block->insts.items[i]))
            machine_append(mf, &out, X86_PREFIX_BYTE, TYPE_I64, 0)->imm = NOTRACK;
        ARRAY_PUSH(mf->arena, out, block->insts.items[i]);
    }
    block->insts = out;
}

void x86_complete_defences(MachineFunction *mf) {
    const Function *fn = mf->fn;
    if (!(fn->defences & DEFENCE_MARKS_LANDINGS)) return;
    const bool is_reached_indirectly = !symbol_at(fn->module, fn->symbol)->is_only_called_here || mf->target->is_jit;
    for (uint32_t rank = 0; rank < mf->layout.count; rank++)
        mark_block(mf, &mf->blocks.items[mf->layout.items[rank]],
                   !rank && is_reached_indirectly && !(fn->defences & DEFENCE_UNMARKED_ENTRY));
}

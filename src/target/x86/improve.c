// Merges two instructions where one gives both results: a product's halves, a quotient and its remainder,
// a sum and its carry, and a string compare's index and flags. The rules select each result on its own.
#include "target/x86/arch.h"

enum { REACH = 12 };

// Whether the instruction at `index` sets flags that a later one reads.
static bool feeds_flags(const InstArray *insts, uint32_t index) {
    for (uint32_t i = index + 1; i < insts->count && i - index <= REACH; i++) {
        if (insts->items[i].flags & INST_READS_FLAGS) return true;
        if (insts->items[i].flags & INST_WRITES_FLAGS) return false;
    }
    return false;
}

static uint32_t def_count(const MachineInst *inst) { return inst->operands[1].flags & OPERAND_DEF ? 2 : 1; }

static bool has_same_sources(const MachineInst *a, const MachineInst *b) {
    if (a->type != b->type || a->place.kind != PLACE_NONE || b->place.kind != PLACE_NONE || a->imm != b->imm)
        return false;
    const Vreg a_first = a->operands[def_count(a)].vreg, a_last = a->operands[a->operand_count - 1].vreg;
    const Vreg b_first = b->operands[def_count(b)].vreg, b_last = b->operands[b->operand_count - 1].vreg;
    return (a_first == b_first && a_last == b_last) ||
           (x86_row(a->opcode)->traits & SYMMETRIC && a_first == b_last && a_last == b_first);
}

// The opcode whose result this instruction can give too, or 0.
static uint32_t partner_of(const InstArray *insts, uint32_t index) {
    switch (insts->items[index].opcode) {
    case X86_MULX:
    case X86_UMUL_HIGH:
    case X86_SMUL_HIGH: return X86_IMUL;
    case X86_UREM: return X86_UDIV;
    case X86_SREM: return X86_SDIV;
    case X86_IMUL:
    case X86_ADD:
    case X86_ADD_IMM: return feeds_flags(insts, index) ? insts->items[index].opcode : 0;
    default: return 0;
    }
}

static bool is_read_between(const InstArray *insts, uint32_t after, uint32_t before, Vreg vreg) {
    for (uint32_t i = after + 1; i < before; i++)
        for (uint32_t j = 0; j < insts->items[i].operand_count; j++)
            if (insts->items[i].operands[j].vreg == vreg) return true;
    return false;
}

// The keeper's last def is unused, and takes over from the other instruction.
static bool merge(InstArray *insts, uint32_t keeper, uint32_t other) {
    MachineInst *kept = &insts->items[keeper], *dropped = &insts->items[other];
    const Vreg result = dropped->operands[0].vreg;
    const bool moves_up = other < keeper && is_read_between(insts, other, keeper, result);
    if (moves_up && feeds_flags(insts, keeper)) return false;
    kept->operands[def_count(kept) - 1].vreg = result;
    if (moves_up && (kept->opcode == X86_UREM || kept->opcode == X86_SREM))
        kept->operands[3] = dropped->operands[3]; // the high half
    if (moves_up) *dropped = *kept;
    *(moves_up ? kept : dropped) = (MachineInst){.opcode = MI_NOTHING};
    return true;
}

// A subtraction with borrow compares the low halves, which a subtraction nearby does too.
static bool subtract_in_place_of_compare(InstArray *insts, uint32_t index) {
    MachineInst *compare = &insts->items[index];
    if (compare->opcode != X86_CMP || compare->place.kind != PLACE_NONE) return false;
    for (uint32_t i = index > REACH ? index - REACH : 0; i < insts->count && i <= index + REACH; i++) {
        MachineInst *other = &insts->items[i];
        if (other->opcode != X86_SUB || other->type != compare->type || other->place.kind != PLACE_NONE) continue;
        if (other->operands[1].vreg != compare->operands[0].vreg ||
            other->operands[2].vreg != compare->operands[1].vreg)
            continue;
        if (feeds_flags(insts, i) || is_read_between(insts, i, index, other->operands[0].vreg)) return false;
        *compare = *other;
        *other = (MachineInst){.opcode = MI_NOTHING};
        return true;
    }
    return false;
}

// The nearest instruction in that direction that changes the flags, or null.
static MachineInst *flag_writer_from(InstArray *insts, uint32_t index, int32_t step) {
    for (uint32_t i = index + (uint32_t)step, left = 2 * REACH; i < insts->count && left--; i += (uint32_t)step)
        if (insts->items[i].flags & (INST_WRITES_FLAGS | INST_CALLS)) return &insts->items[i];
    return NULL;
}

// The instruction alone reads a carry that was taken out of the flags, and puts it back.
static bool leave_carry_in_flags(InstArray *insts, uint32_t index) {
    MachineInst *restore = &insts->items[index], *writer = flag_writer_from(insts, index, -1);
    if (!writer || restore - writer < 3) return false;
    MachineInst *set = writer + 1, *extend = writer + 2;
    if (set->opcode != X86_SET || set->condition != CC_B || extend->opcode != X86_MOVZXB ||
        extend->operands[0].vreg != restore->operands[1].vreg)
        return false;
    *set = *extend = *restore = (MachineInst){.opcode = MI_NOTHING};
    return true;
}

static bool is_same_compare(const MachineInst *compare, const MachineInst *other) {
    if (!other || other->opcode != compare->opcode || !has_same_sources(compare, other)) return false;
    for (uint32_t i = 1; i < compare->operand_count; i++)
        if (compare->operands[i].vreg != other->operands[i].vreg) return false;
    return true;
}

// Nothing reads this one's index.
static bool share_string_compare(InstArray *insts, uint32_t index) {
    MachineInst *compare = &insts->items[index];
    if (is_same_compare(compare, flag_writer_from(insts, index, -1))) {
        *compare = (MachineInst){.opcode = MI_NOTHING};
        return true;
    }
    bool has_merged = false;
    while (compare->flags & X86_INST_SHARES) {
        MachineInst *later = flag_writer_from(insts, index, 1);
        if (!is_same_compare(compare, later)) break;
        *compare = *later;
        *later = (MachineInst){.opcode = MI_NOTHING};
        has_merged = true;
    }
    return has_merged;
}

static bool share_with_neighbour(InstArray *insts, uint32_t index) {
    const MachineInst *inst = &insts->items[index];
    if (inst->opcode == X86_PCMPISTRI || inst->opcode == X86_PCMPESTRI) return share_string_compare(insts, index);
    if (inst->opcode == X86_ADD_IMM && inst->type == TYPE_I8) return leave_carry_in_flags(insts, index);
    if (inst->opcode == X86_SBB) return index && subtract_in_place_of_compare(insts, index - 1);
    const uint32_t partner = partner_of(insts, index);
    for (uint32_t i = index > REACH ? index - REACH : 0; partner && i < insts->count && i <= index + REACH; i++)
        if (insts->items[i].opcode == partner && i != index &&
            has_same_sources(&insts->items[index], &insts->items[i]) && !feeds_flags(insts, i))
            return merge(insts, index, i);
    return false;
}

void x86_improve(MachineFunction *mf) {
    if (!(mf->target_notes & SHARES) || !mf->target->optimization) return;
    for (uint32_t block = 0; block < mf->blocks.count; block++) {
        InstArray *insts = &mf->blocks.items[block].insts;
        bool has_merged = false;
        for (uint32_t i = 0; i < insts->count; i++)
            if (insts->items[i].flags & X86_INST_SHARES) has_merged |= share_with_neighbour(insts, i);
        if (has_merged) drop_nothings(insts);
    }
}

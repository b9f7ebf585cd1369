// Lets one instruction give the results of two: both halves of a zip or a product, or a value and its flags.
#include "target/armv7/improve.h"

static uint32_t def_count(const MachineInst *inst) {
    uint32_t count = 0;
    while (count < inst->operand_count && inst->operands[count].flags & OPERAND_DEF) count++;
    return count;
}

// Instructions of one family may be merged if they read the same values. Each family is named by one member.
static uint32_t family_of(const MachineInst *inst) {
    if (inst->condition != ARM_ALWAYS) return MI_NOTHING;
    switch (inst->opcode) {
    case ARM_VZIP:
    case ARM_VUZP:
    case ARM_VTRN: return inst->opcode;
    case ARM_MUL:
    case ARM_UMULL:
    case ARM_SMULL: return ARM_MUL;
    case ARM_ADD:
    case ARM_ADDS:
    case ARM_CMN: return ARM_ADD;
    case ARM_SUB:
    case ARM_SUBS:
    case ARM_CMP: return ARM_SUB;
    case ARM_VMOV_FROM_LANE: return ARM_VMOV_FROM_LANE;
    default: return MI_NOTHING;
    }
}

static bool same_use(Operand x, Operand y) { return x.vreg == y.vreg && !((x.flags ^ y.flags) & OPERAND_UPPER); }

static bool same_inputs(const MachineInst *x, const MachineInst *y, uint32_t family) {
    const Operand *left = x->operands + def_count(x), *right = y->operands + def_count(y);
    const ptrdiff_t count = x->operands + x->operand_count - left;
    if (count != y->operands + y->operand_count - right) return false;
    if (family == ARM_VMOV_FROM_LANE) return x->imm != y->imm && same_use(*left, *right);
    if (x->imm != y->imm || x->type != y->type) return false;
    const bool commutes = count == 2 && x->imm == 0 && (family == ARM_MUL || family == ARM_ADD);
    if (commutes && same_use(left[0], right[1]) && same_use(left[1], right[0])) return true;
    for (ptrdiff_t i = 0; i < count; i++)
        if (!same_use(left[i], right[i])) return false;
    return true;
}

// A sum or difference may follow its like, or the compare that gives its flags.
static bool merge_sum(Improver *m, MachineInst *first, const MachineInst *later, uint32_t family) {
    if (later->flags & INST_WRITES_FLAGS) return false;
    if (def_count(first)) {
        armv7_replace(m, later->operands[0].vreg, first->operands[0].vreg);
    } else {
        armv7_insert_operand(m->mf, first, 0, later->operands[0]);
        first->opcode = family == ARM_ADD ? ARM_ADDS : ARM_SUBS;
    }
    return true;
}

static bool merge(Improver *m, uint32_t earlier, const MachineInst *later, uint32_t family) {
    MachineInst *first = &m->insts->items[earlier - 1];
    if (family == ARM_ADD || family == ARM_SUB) return merge_sum(m, first, later, family);
    if (family == ARM_VMOV_FROM_LANE) {
        armv7_insert_operand(m->mf, first, (uint32_t)later->imm, later->operands[0]);
        first->opcode = ARM_VMOV_FROM_D;
        first->imm = 0;
        return true;
    }
    if (first->opcode == ARM_MUL && later->opcode != ARM_MUL) {
        armv7_insert_operand(m->mf, first, 1, later->operands[1]);
        first->opcode = later->opcode;
        armv7_replace(m, later->operands[0].vreg, first->operands[0].vreg);
        return true;
    }
    if (later->opcode != first->opcode && later->opcode != ARM_MUL) return false;
    for (uint32_t i = 0; i < def_count(later); i++) armv7_replace(m, later->operands[i].vreg, first->operands[i].vreg);
    return true;
}

bool armv7_merge_with_sibling(Improver *m, const MachineInst *inst) {
    const uint32_t family = family_of(inst);
    if (family == MI_NOTHING) return false;
    uint32_t hash = family;
    for (uint32_t i = def_count(inst); i < inst->operand_count; i++)
        hash += inst->operands[i].vreg * 7 + (inst->operands[i].flags & OPERAND_UPPER ? 3 : 0);
    uint32_t *entry = &m->siblings[hash % TABLE_SIZE];
    if (*entry != NO_INST) {
        const MachineInst *other = &m->insts->items[*entry - 1];
        if (family_of(other) == family && same_inputs(other, inst, family) && merge(m, *entry, inst, family))
            return true;
    }
    *entry = m->insts->count + 1;
    return false;
}

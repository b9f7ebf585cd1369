// Improves selected code while it is still SSA, one block at a time, and fits short vectors to Q operands.
#include "target/armv7/improve.h"
#include "target/flags.h"

void armv7_replace(Improver *m, Vreg old, Vreg by) {
    if (!m->replacements) m->replacements = ARENA_ZEROED(m->mf->arena, Vreg, m->replaceable);
    m->replacements[old] = by;
}

void armv7_insert_operand(MachineFunction *mf, MachineInst *inst, uint32_t index, Operand operand) {
    Operand *operands = ARENA_NEW(mf->arena, Operand, inst->operand_count + 1);
    for (uint32_t i = 0; i < inst->operand_count; i++) operands[i + (i >= index)] = inst->operands[i];
    operands[index] = operand;
    inst->operands = operands;
    inst->operand_count++;
}

static void apply_replacements(const Improver *m, MachineInst *inst) {
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        if (operand->vreg < m->replaceable && m->replacements[operand->vreg])
            operand->vreg = m->replacements[operand->vreg];
}

static bool is_in_list(const MachineInst *inst, const Operand *use) {
    const bool has_follower = use + 1 < inst->operands + inst->operand_count && use[1].flags & OPERAND_FOLLOWS;
    return has_follower || use->flags & OPERAND_FOLLOWS;
}

// A value in a D register may be read as a Q register whose upper half is undefined. Any even register will do for
// that, unless the instruction writes it or cares where it is.
static void widen_short_uses(Improver *m, MachineInst *inst) {
    for (Operand *use = inst->operands; use < inst->operands + inst->operand_count; use++) {
        const bool wants_quad = armv7_is_quad_class(use->reg_class);
        if ((!wants_quad && !(use->flags & OPERAND_UPPER)) || use->vreg == NO_VREG) continue;
        if (armv7_is_quad_class(m->mf->vregs.items[use->vreg].reg_class)) continue;
        if (!wants_quad) {
            *use = (Operand){NO_VREG, use->reg, use->reg_class, use->flags & (uint8_t)~OPERAND_UPPER};
        } else if (inst->opcode >= MI_FIRST_TARGET_OPCODE && use->reg_class == ARM_CLASS_Q && !use->flags &&
                   !is_in_list(inst, use)) {
            use->reg_class = ARM_CLASS_EVEN_D;
        } else {
            const Type type = vector_type(TYPE_I8, 16);
            Operand *join = machine_append(m->mf, m->insts, MI_JOIN, type, 3)->operands;
            join[0] = def_operand(machine_new_vreg(m->mf, ARM_CLASS_Q, type), ARM_CLASS_Q);
            join[1] = use_operand(use->vreg, ARM_CLASS_D);
            join[2] = use_operand(NO_VREG, ARM_CLASS_D);
            use->vreg = join[0].vreg;
        }
    }
}

static const FlagSetter flag_setters[] = {
    {ARM_ADD, ARM_ADDS, ARM_CMN, true},     {ARM_SUB, ARM_SUBS, ARM_CMP, false},
    {ARM_RSB, ARM_RSBS, MI_NOTHING, false}, {ARM_AND, ARM_ANDS, MI_NOTHING, true},
    {ARM_ORR, ARM_ORRS, MI_NOTHING, true},
};

static const FlagRules flag_rules = {.setters = flag_setters, .setter_count = COUNT_OF(flag_setters), .reach = 64};

// Selection writes a teq with zero where only the Z flag is read. If it stays, it becomes the cmp that others may
// share.
static bool is_needless_compare(InstArray *earlier, MachineInst *inst) {
    if (!(inst->flags & INST_WRITES_FLAGS) || armv7_row(inst->opcode)->form != ARM_FORM_ALU_TEST) return false;
    const bool tests_result = inst->opcode == ARM_TEQ && inst->imm == armv7_flexible_constant(0);
    if (tests_result) inst->opcode = ARM_CMP;
    return cover_compare(&flag_rules, earlier->items, earlier->count, inst, tests_result);
}

static void forget(Improver *m) {
    m->slot_base = NO_VREG;
    memset(m->siblings, 0, sizeof m->siblings);
    memset(m->accesses, 0, sizeof m->accesses);
}

static void improve_block(Improver *m, MachineBlock *block) {
    const InstArray old = block->insts;
    m->insts = &block->insts;
    block->insts = (InstArray){0};
    ARRAY_RESERVE(m->mf->arena, block->insts, old.count + 2);
    forget(m);
    for (MachineInst *inst = old.items; inst < old.items + old.count; inst++) {
        if (m->replacements) apply_replacements(m, inst);
        widen_short_uses(m, inst);
        if (inst->flags & INST_CALLS) forget(m);
        if (inst->opcode >= MI_FIRST_TARGET_OPCODE) {
            if (is_needless_compare(m->insts, inst) || armv7_merge_with_access(m, inst) ||
                armv7_merge_with_sibling(m, inst))
                continue;
            if (inst->place.kind == PLACE_SLOT) armv7_rebase_slot(m, inst);
            if (inst->place.kind == PLACE_REGISTER && !inst->place.has_index) armv7_note_access(m, inst);
        }
        ARRAY_PUSH(m->mf->arena, block->insts, *inst);
    }
}

// Blocks come after those that dominate them, so one pass replaces every use.
void armv7_improve(MachineFunction *mf) {
    Improver m = {.mf = mf, .replaceable = mf->vregs.count};
    for (uint32_t i = 0; i < mf->frame.slots.count; i++) m.slot_bytes += mf->frame.slots.items[i].size;
    for (uint32_t i = 0; i < mf->blocks.count; i++) improve_block(&m, &mf->blocks.items[i]);
}

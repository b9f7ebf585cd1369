// Improves selected code while it is still SSA, one block at a time: lets one instruction give the results of two,
// makes accesses advance their pointers, since NEON's cannot add an offset, and fits short vectors to Q operands.
#include "target/armv7/armv7.h"

enum { TABLE_SIZE = 64, NO_INST = 0, NEARBY = 16 };

// Instructions are numbered from 1 in the tables, which are forgotten at each block and call.
typedef struct {
    MachineFunction *mf;
    InstArray *insts;
    Vreg *replacements; // by Vreg, once there is any
    uint32_t replaceable;
    uint32_t siblings[TABLE_SIZE];
    struct {
        Vreg base; // as the instruction was selected
        int32_t end;
        uint32_t inst;
    } accesses[TABLE_SIZE];
    uint32_t last_flag_writer, last_flag_access;
    uint64_t slot_bytes;
    Vreg slot_base; // holds the address of `slot_start`
    Place slot_start;
} Improver;

static void replace(Improver *m, Vreg old, Vreg by) {
    if (!m->replacements) m->replacements = ARENA_ZEROED(m->mf->arena, Vreg, m->replaceable);
    m->replacements[old] = by;
}

static void apply_replacements(const Improver *m, MachineInst *inst) {
    for (Operand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++)
        if (operand->vreg < m->replaceable && m->replacements[operand->vreg])
            operand->vreg = m->replacements[operand->vreg];
}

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

static void insert_operand(MachineFunction *mf, MachineInst *inst, uint32_t index, Operand operand) {
    Operand *operands = ARENA_NEW(mf->arena, Operand, inst->operand_count + 1);
    for (uint32_t i = 0; i < inst->operand_count; i++) operands[i + (i >= index)] = inst->operands[i];
    operands[index] = operand;
    inst->operands = operands;
    inst->operand_count++;
}

// A sum or difference, and the compare that gives its flags.
static bool merge_flags(Improver *m, uint32_t earlier, const MachineInst *later, uint32_t family) {
    MachineInst *first = &m->insts->items[earlier - 1];
    if (later->flags & INST_WRITES_FLAGS) {
        if (def_count(later)) return false;
        if (first->flags & INST_WRITES_FLAGS) return m->last_flag_writer == earlier;
        if (m->last_flag_access > earlier) return false;
        first->flags |= INST_WRITES_FLAGS;
        m->last_flag_writer = m->last_flag_access = earlier;
    } else if (def_count(first) == 0) {
        insert_operand(m->mf, first, 0, later->operands[0]);
    } else {
        replace(m, later->operands[0].vreg, first->operands[0].vreg);
        return true;
    }
    first->opcode = family == ARM_ADD ? ARM_ADDS : ARM_SUBS;
    return true;
}

static bool merge(Improver *m, uint32_t earlier, const MachineInst *later, uint32_t family) {
    MachineInst *first = &m->insts->items[earlier - 1];
    if (family == ARM_ADD || family == ARM_SUB) return merge_flags(m, earlier, later, family);
    if (family == ARM_VMOV_FROM_LANE) {
        insert_operand(m->mf, first, (uint32_t)later->imm, later->operands[0]);
        first->opcode = ARM_VMOV_FROM_D;
        first->imm = 0;
        return true;
    }
    if (first->opcode == ARM_MUL && later->opcode != ARM_MUL) {
        insert_operand(m->mf, first, 1, later->operands[1]);
        first->opcode = later->opcode;
        replace(m, later->operands[0].vreg, first->operands[0].vreg);
        return true;
    }
    if (later->opcode != first->opcode && later->opcode != ARM_MUL) return false;
    for (uint32_t i = 0; i < def_count(later); i++) replace(m, later->operands[i].vreg, first->operands[i].vreg);
    return true;
}

// Only the Z flag is read after a teq, and the instruction that has just made the value can set that.
static bool merge_zero_test(Improver *m, MachineInst *test) {
    static const uint16_t setters[][2] = {
        {ARM_ADD, ARM_ADDS}, {ARM_SUB, ARM_SUBS}, {ARM_RSB, ARM_RSBS}, {ARM_AND, ARM_ANDS}, {ARM_ORR, ARM_ORRS}};
    if (test->opcode != ARM_TEQ || test->imm != armv7_flexible_constant(0)) return false;
    test->opcode = ARM_CMP;
    const uint32_t count = m->insts->count;
    for (uint32_t number = count; number > m->last_flag_access && number + NEARBY > count && !test->condition;
         number--) {
        MachineInst *inst = &m->insts->items[number - 1];
        if (inst->operand_count == 0 || inst->operands[0].vreg != test->operands[0].vreg) continue;
        for (uint32_t i = 0; i < COUNT_OF(setters); i++) {
            if (inst->opcode != setters[i][0]) continue;
            inst->opcode = setters[i][1];
            inst->flags |= INST_WRITES_FLAGS;
            m->last_flag_access = number;
            m->last_flag_writer = NO_INST;
            return true;
        }
    }
    return false;
}

static bool merge_with_sibling(Improver *m, const MachineInst *inst) {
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

static bool is_neon_access(const MachineInst *inst) { return armv7_form(inst->opcode)->extra >= EXTRA_STRUCTURES; }
static Operand *base_of(const MachineInst *inst) { return &inst->operands[inst->operand_count - 1]; }
static uint32_t advanced_index(const MachineInst *inst) {
    return armv7_form(inst->opcode)->operands[1].flags & OPERAND_TIED ? 1 : 0;
}

static int32_t bytes_moved(const MachineInst *inst) {
    const ArmForm *form = armv7_form(inst->opcode);
    if (form->extra != EXTRA_STRUCTURES) return (int32_t)lane_bytes(inst->type);
    return (int32_t)armv7_operand_count(form) * (armv7_is_quad(inst->type) ? 16 : 8);
}

static Vreg new_pointer(Improver *m) { return machine_new_vreg(m->mf, ARM_CLASS_CORE, TYPE_I32); }

// Returns the register of the advanced pointer: `wanted`, unless that is NO_VREG or the access advances already.
static Vreg advance(Improver *m, MachineInst *inst, Vreg wanted) {
    if (!(inst->place.mode & ARM_ADDRESS_ADVANCES)) {
        inst->place.mode |= ARM_ADDRESS_ADVANCES;
        base_of(inst)->flags |= OPERAND_TIED;
        insert_operand(m->mf, inst, advanced_index(inst),
                       def_operand(wanted ? wanted : new_pointer(m), ARM_CLASS_CORE));
    }
    return inst->operands[advanced_index(inst)].vreg;
}

static Vreg add_offset(Improver *m, Vreg base, int32_t offset) {
    for (uint32_t left = (uint32_t)(offset < 0 ? -offset : offset); left;) {
        const uint32_t part = armv7_is_immediate(left) ? left : armv7_lowest_immediate(left);
        MachineInst *add = machine_append(m->mf, m->insts, offset < 0 ? ARM_SUB : ARM_ADD, TYPE_I32, 2);
        add->imm = armv7_flexible_constant(part);
        add->operands[1] = use_operand(base, ARM_CLASS_CORE);
        base = new_pointer(m);
        add->operands[0] = def_operand(base, ARM_CLASS_CORE);
        left -= part;
    }
    return base;
}

static void note_access(Improver *m, MachineInst *inst) {
    const Vreg base = base_of(inst)->vreg;
    const int32_t offset = inst->place.offset;
    const uint32_t slot = base % TABLE_SIZE;
    if (is_neon_access(inst)) {
        MachineInst *previous = m->accesses[slot].inst && m->accesses[slot].base == base
                                    ? &m->insts->items[m->accesses[slot].inst - 1]
                                    : NULL;
        if (offset && previous && m->accesses[slot].end == offset && is_neon_access(previous))
            base_of(inst)->vreg = advance(m, previous, NO_VREG);
        else
            base_of(inst)->vreg = add_offset(m, base, offset);
        inst->place.offset = 0;
        m->accesses[slot].end = offset + bytes_moved(inst);
        if (armv7_takes_two_accesses(inst)) advance(m, inst, NO_VREG);
    }
    m->accesses[slot].base = base;
    m->accesses[slot].inst = m->insts->count + 1;
}

// An addition of a constant to a pointer may be left to the last access through it.
static bool merge_with_access(Improver *m, const MachineInst *add) {
    if ((add->opcode != ARM_ADD && add->opcode != ARM_SUB) || add->condition != ARM_ALWAYS ||
        !(add->imm & ARM_FLEXIBLE_CONSTANT))
        return false;
    const Vreg base = add->operands[1].vreg, sum = add->operands[0].vreg;
    const uint32_t slot = base % TABLE_SIZE;
    if (m->accesses[slot].inst == NO_INST || m->accesses[slot].base != base) return false;
    MachineInst *access = &m->insts->items[m->accesses[slot].inst - 1];
    const ArmExtra address = armv7_form(access->opcode)->extra;
    const int64_t step =
        add->opcode == ARM_ADD ? armv7_flexible_value(add->imm) : -(int64_t)armv7_flexible_value(add->imm);
    if (is_neon_access(access)) {
        if (step != m->accesses[slot].end) return false;
    } else {
        if (access->place.offset || access->operands[0].vreg == base || !armv7_offset_fits(address, step)) return false;
        if (address > EXTRA_HALF_ADDRESS || access->opcode == ARM_PLD) return false;
        access->place.offset = (int32_t)step;
    }
    const Vreg advanced = advance(m, access, sum);
    if (advanced != sum) replace(m, sum, advanced);
    m->accesses[slot].inst = NO_INST;
    return true;
}

// Where the function's own slots may be out of an instruction's reach, it gets a base register from the allocator.
static void rebase_slot(Improver *m, MachineInst *inst) {
    const ArmExtra address = armv7_form(inst->opcode)->extra;
    if (inst->opcode == ARM_ADDRESS || m->slot_bytes < (address == EXTRA_WORD_ADDRESS ? 3800 : 800)) return;
    const int32_t near = inst->place.offset & (address == EXTRA_WORD_ADDRESS   ? 0xFFF
                                               : address == EXTRA_HALF_ADDRESS ? 0xFF
                                                                               : 0x1FC);
    const Place start = {.kind = PLACE_SLOT, .id = inst->place.id, .offset = inst->place.offset - near};
    if (m->slot_base == NO_VREG || m->slot_start.id != start.id || m->slot_start.offset != start.offset) {
        MachineInst *base = machine_append(m->mf, m->insts, ARM_ADDRESS, TYPE_I32, 1);
        m->slot_base = new_pointer(m);
        base->operands[0] = def_operand(m->slot_base, ARM_CLASS_CORE);
        base->place = m->slot_start = start;
        base->flags = INST_REPEATABLE;
    }
    insert_operand(m->mf, inst, inst->operand_count, use_operand(m->slot_base, ARM_CLASS_CORE));
    inst->place = (Place){.kind = PLACE_REGISTER, .offset = near};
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

static void forget(Improver *m) {
    m->slot_base = NO_VREG;
    memset(m->siblings, 0, sizeof m->siblings);
    for (uint32_t i = 0; i < TABLE_SIZE; i++) m->accesses[i].inst = NO_INST;
}

static void improve_block(Improver *m, MachineBlock *block) {
    const InstArray old = block->insts;
    m->insts = &block->insts;
    block->insts = (InstArray){0};
    ARRAY_RESERVE(m->mf->arena, block->insts, old.count + 2);
    m->last_flag_writer = m->last_flag_access = NO_INST;
    forget(m);
    for (MachineInst *inst = old.items; inst < old.items + old.count; inst++) {
        if (m->replacements) apply_replacements(m, inst);
        widen_short_uses(m, inst);
        if (inst->flags & INST_CALLS) forget(m);
        if (inst->opcode >= MI_FIRST_TARGET_OPCODE) {
            if (merge_zero_test(m, inst) || merge_with_access(m, inst) || merge_with_sibling(m, inst)) continue;
            if (inst->place.kind == PLACE_SLOT) rebase_slot(m, inst);
            if (inst->place.kind == PLACE_REGISTER && !inst->place.has_index) note_access(m, inst);
        }
        ARRAY_PUSH(m->mf->arena, block->insts, *inst);
        if (inst->flags & INST_WRITES_FLAGS) m->last_flag_writer = block->insts.count;
        if (inst->flags & (INST_READS_FLAGS | INST_WRITES_FLAGS | INST_CALLS)) m->last_flag_access = block->insts.count;
    }
}

// Blocks come after those that dominate them, so one pass replaces every use.
void armv7_improve(MachineFunction *mf) {
    Improver m = {.mf = mf, .replaceable = mf->vregs.count};
    for (uint32_t i = 0; i < mf->frame.slots.count; i++) m.slot_bytes += mf->frame.slots.items[i].size;
    for (uint32_t i = 0; i < mf->blocks.count; i++) improve_block(&m, &mf->blocks.items[i]);
}

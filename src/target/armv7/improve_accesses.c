// Gives loads and stores their base registers. NEON's cannot add an offset, so they advance a pointer instead.
#include "target/armv7/improve.h"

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
        armv7_insert_operand(m->mf, inst, advanced_index(inst),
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

void armv7_note_access(Improver *m, MachineInst *inst) {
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
bool armv7_merge_with_access(Improver *m, const MachineInst *add) {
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
    if (advanced != sum) armv7_replace(m, sum, advanced);
    m->accesses[slot].inst = NO_INST;
    return true;
}

// Where the function's own slots may be out of an instruction's reach, it gets a base register from the allocator.
void armv7_rebase_slot(Improver *m, MachineInst *inst) {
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
    armv7_insert_operand(m->mf, inst, inst->operand_count, use_operand(m->slot_base, ARM_CLASS_CORE));
    inst->place = (Place){.kind = PLACE_REGISTER, .offset = near};
}

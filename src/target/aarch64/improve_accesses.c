// Joins AArch64's loads and stores with their neighbours: into pairs and lists, and with the step of a base.
#include "machine/frame.h"
#include "target/aarch64/arch.h"

// How many instructions are searched for a partner.
enum { WINDOW = 24 };

static uint32_t paired_opcode(uint32_t opcode) {
    switch (opcode) {
    case A64_LDR: return A64_LDP;
    case A64_STR: return A64_STP;
    case A64_VLDR: return A64_VLDP;
    case A64_VSTR: return A64_VSTP;
    default: return MI_NOTHING;
    }
}

static uint32_t bytes_of(const MachineInst *inst) { return access_bytes(inst->opcode, inst->type); }

static uint32_t span_of(const MachineInst *inst) {
    if (aarch64_row(inst->opcode)->registers) return list_bytes(inst);
    return bytes_of(inst) << (address_kind(inst->opcode) == FIELD_PAIR_ADDRESS);
}

static const Operand *base_of(const MachineInst *inst) { return &inst->operands[inst->operand_count - 1]; }

static bool has_plain_offset(const MachineInst *inst) {
    const bool is_based =
        inst->place.kind == PLACE_REGISTER && !inst->place.has_index && inst->place.mode == MODE_PLAIN;
    return (is_based || place_is_in_frame(inst->place)) && inst->opcode >= MI_FIRST_TARGET_OPCODE &&
           inst->opcode != A64_ADDRESS && inst->condition != VOLATILE_ACCESS;
}

static bool share_base(const MachineInst *a, const MachineInst *b) {
    return has_plain_offset(b) && a->place.kind == b->place.kind &&
           (a->place.kind == PLACE_REGISTER ? base_of(a)->vreg == base_of(b)->vreg : a->place.id == b->place.id);
}

// Whether the access may be moved past the other instruction.
static bool passes(const MachineInst *access, const MachineInst *other) {
    const uint32_t conflicts = access->flags & INST_HAS_EFFECT ? INST_READS_MEMORY : 0;
    if (!(other->flags & (conflicts | INST_HAS_EFFECT | INST_CALLS))) return true;
    if (!share_base(access, other) || aarch64_form(other->opcode)->sizing & SIZE_ATOMIC) return false;
    const int64_t distance = (int64_t)other->place.offset - access->place.offset;
    return distance >= span_of(access) || distance + span_of(other) <= 0;
}

static bool form_pair(const MachineInst *low, const MachineInst *high) {
    const uint32_t bytes = bytes_of(low);
    return (int64_t)low->place.offset + bytes == high->place.offset && bytes == bytes_of(high) &&
           is_pair_offset(low->place.offset, bytes);
}

static MachineInst pair_of(MachineFunction *mf, const MachineInst *low, const MachineInst *high) {
    MachineInst pair = *low;
    pair.opcode = (uint16_t)paired_opcode(low->opcode);
    pair.operands = ARENA_NEW(mf->arena, Operand, ++pair.operand_count);
    pair.operands[0] = low->operands[0];
    for (uint32_t i = 0; i < high->operand_count; i++) pair.operands[i + 1] = high->operands[i];
    return pair;
}

// A quick test without branches, which nearly all instructions that form no pair fail.
static inline bool may_pair(const MachineInst *first, const MachineInst *second, uint32_t most_bytes) {
    const uint32_t distance = (uint32_t)second->place.offset - (uint32_t)first->place.offset;
    return (uint32_t)(second->opcode == first->opcode) + (distance != 0) + (distance + most_bytes <= 2 * most_bytes) ==
           3;
}

// A pair of loads takes the place of the first, and a pair of stores that of the second.
static bool find_partner(MachineFunction *mf, MachineInst *first, const MachineInst *end) {
    const bool stores = first->flags & INST_HAS_EFFECT;
    const uint32_t bytes = bytes_of(first);
    for (MachineInst *second = first + 1; second < end; second++) {
        const bool is_alike = may_pair(first, second, bytes) && share_base(first, second);
        if (is_alike && (form_pair(first, second) || form_pair(second, first))) {
            for (const MachineInst *between = first + 1; between < second; between++)
                if (!passes(stores ? first : second, between)) return false;
            const MachineInst pair = form_pair(first, second) ? pair_of(mf, first, second) : pair_of(mf, second, first);
            *first = *second = (MachineInst){.opcode = MI_NOTHING};
            *(stores ? second : first) = pair;
            return true;
        }
    }
    return false;
}

static bool moves_one_lane(uint32_t opcode) {
    return opcode == A64_LD1_LANE || opcode == A64_ST1_LANE || opcode == A64_LD1R;
}

static bool sinks_past(const MachineInst *access, const MachineInst *other) {
    for (uint32_t i = 0; i < other->operand_count && access->operands[0].flags & OPERAND_DEF; i++)
        if (other->operands[i].vreg == access->operands[0].vreg) return false;
    return passes(access, other);
}

// The rows for lists of one to four registers follow each other. The list takes the place of its last member.
static void join_fields(MachineFunction *mf, MachineInst *const *fields, uint32_t count) {
    MachineInst list = *fields[0];
    const uint32_t lists = list.operand_count - 1U;
    list.opcode = (uint16_t)(list.opcode + count - 1);
    list.operand_count = (uint16_t)(lists * count + 1);
    list.operands = ARENA_NEW(mf->arena, Operand, list.operand_count);
    list.operands[list.operand_count - 1] = *base_of(fields[0]);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < lists; k++)
            list.operands[k * count + i] = flagged_operand(fields[i]->operands[k], i ? OPERAND_FOLLOWS : 0);
        *fields[i] = (MachineInst){.opcode = MI_NOTHING};
    }
    *fields[count - 1] = list;
}

// Looks for accesses to the same lane of other registers, at the addresses that follow.
static bool find_fields(MachineFunction *mf, MachineInst *first, const MachineInst *end) {
    MachineInst *fields[4] = {first};
    uint32_t count = 1;
    for (MachineInst *next = first + 1; next < end && count < COUNT_OF(fields); next++) {
        for (uint32_t i = 0; i < count; i++)
            if (!sinks_past(fields[i], next)) end = next;
        if (next < end && next->opcode == first->opcode && next->type == first->type && next->imm == first->imm &&
            share_base(first, next) && next->place.offset == first->place.offset + (int32_t)(count * span_of(first)))
            fields[count++] = next;
    }
    if (count > 1) join_fields(mf, fields, count);
    return count > 1;
}

bool aarch64_pair_accesses(MachineFunction *mf, InstArray *insts) {
    bool has_paired = false;
    for (uint32_t i = 0; i + 1 < insts->count; i++) {
        MachineInst *inst = &insts->items[i];
        if (!(inst->flags & (INST_READS_MEMORY | INST_HAS_EFFECT))) continue;
        const MachineInst *end = insts->items + min_u32(i + WINDOW, insts->count);
        if (paired_opcode(inst->opcode) && has_plain_offset(inst) && bytes_of(inst) >= 4)
            has_paired |= find_partner(mf, inst, end);
        else if (moves_one_lane(inst->opcode) && has_plain_offset(inst))
            has_paired |= find_fields(mf, inst, end);
    }
    return has_paired;
}

static uint32_t mentions(const MachineInst *inst, PhysReg reg) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < inst->operand_count; i++) count += inst->operands[i].reg == reg;
    return count;
}

static bool take_step(MachineInst *access, PhysReg base, int32_t step) {
    if (access->place.kind != PLACE_REGISTER || !has_plain_offset(access) || base_of(access)->reg != base ||
        mentions(access, base) > 1 || access->opcode == A64_PRFM)
        return false;
    const uint32_t kind = address_kind(access->opcode);
    const bool fits = kind == FIELD_ADDRESS ? fits_signed(step, 9)
                      : kind == FIELD_PAIR_ADDRESS
                          ? is_pair_offset(step, bytes_of(access))
                          : !access->place.offset && step > 0 && (uint32_t)step == list_bytes(access);
    if (!fits || (access->place.offset != 0 && access->place.offset != step)) return false;
    access->place.mode = access->place.offset ? MODE_PRE : MODE_POST;
    access->place.offset = step;
    return true;
}

// Whether a store follows a load through the same base. If the store stepped the base, the loop's next load might wait
// for the data that it stores.
static bool ends_update(const InstArray *insts, const MachineInst *access, PhysReg base) {
    if (!(access->flags & INST_HAS_EFFECT)) return false;
    for (uint32_t back = 1; back <= min_u32((uint32_t)(access - insts->items), WINDOW); back++)
        if ((access - back)->flags & INST_READS_MEMORY && mentions(access - back, base)) return true;
    return false;
}

static void fold_steps(MachineFunction *mf, MachineBlock *block) {
    (void)mf;
    const InstArray *insts = &block->insts;
    for (uint32_t i = 1; i < insts->count; i++) {
        MachineInst *sum = &insts->items[i];
        if ((sum->opcode != A64_ADD_IMM && sum->opcode != A64_SUB_IMM) || sum->type != TYPE_I64) continue;
        const PhysReg base = sum->operands[0].reg;
        if (sum->operands[1].reg != base || !sum->imm) continue;
        MachineInst *access = sum - 1;
        while (access > insts->items && sum - access < WINDOW && !mentions(access, base) &&
               !(access->flags & INST_CALLS))
            access--;
        if (!ends_update(insts, access, base) &&
            take_step(access, base, (int32_t)(sum->opcode == A64_ADD_IMM ? sum->imm : -sum->imm)))
            *sum = (MachineInst){.opcode = MI_NOTHING};
    }
}

void aarch64_fold_steps(MachineFunction *mf) { run_peephole(mf, &(const Peephole){fold_steps, aarch64_replay}); }

static bool is_stack_access(const MachineInst *inst) {
    return paired_opcode(inst->opcode) && has_plain_offset(inst) && base_of(inst)->reg == A64_SP && bytes_of(inst) >= 4;
}

static void pair_spills(MachineFunction *mf, MachineBlock *block) {
    InstArray *insts = &block->insts;
    bool has_paired = false;
    for (uint32_t i = 1; i < insts->count; i++) {
        MachineInst *first = &insts->items[i - 1], *second = first + 1;
        if (first->opcode != second->opcode || !is_stack_access(first) || !is_stack_access(second) ||
            first->operands[0].reg == second->operands[0].reg ||
            !(form_pair(first, second) || form_pair(second, first)))
            continue;
        *first = form_pair(first, second) ? pair_of(mf, first, second) : pair_of(mf, second, first);
        *second = (MachineInst){.opcode = MI_NOTHING};
        has_paired = true;
    }
    if (has_paired) drop_nothings(insts);
}

void aarch64_pair_spills(MachineFunction *mf) { run_peephole(mf, &(const Peephole){pair_spills, aarch64_replay}); }

// On little-endian POWER8, lxvd2x and stxvd2x swap a vector's doublewords. Lane-wise work does not care, so values
// joined by it form webs, and a web stays swapped if that saves more swaps at memory than it needs at its other edges.
#include "target/power/emit.h"

typedef struct {
    Vreg parent;
    bool is_symmetric; // its doublewords are equal, so it suits both orders and joins no web
    bool is_pinned;    // of a root: the web holds a scalar
    int64_t gain;      // of a root: swaps saved, by how often they run
} Member;

typedef struct {
    MachineFunction *mf;
    Member *members;
    uint32_t member_count;
} Webs;

// What an instruction makes of swapped operands.
typedef enum {
    ROLE_EDGE,          // needs them all in order
    ROLE_SWAP,          // is itself a swap next to memory
    ROLE_ALL_ALIKE,     // needs only that they are all in one order
    ROLE_READS_EITHER,  // its result is in order, but its sources need only be alike
    ROLE_WRITES_EITHER, // its sources are in order, but its result may be swapped
    ROLE_ANY,
} Role;

static Vreg root_of(Webs *webs, Vreg vreg) {
    while (webs->members[vreg].parent != vreg)
        vreg = webs->members[vreg].parent = webs->members[webs->members[vreg].parent].parent;
    return vreg;
}

static bool is_member(const Webs *webs, Vreg vreg) {
    return vreg != NO_VREG && vreg < webs->member_count && webs->mf->vregs.items[vreg].reg_class != POWER_GPR &&
           !webs->members[vreg].is_symmetric;
}

static void join(Webs *webs, Vreg first, Vreg second) {
    if (!is_member(webs, first) || !is_member(webs, second)) return;
    first = root_of(webs, first);
    second = root_of(webs, second);
    if (first == second) return;
    webs->members[second].parent = first;
    webs->members[first].gain += webs->members[second].gain;
    webs->members[first].is_pinned |= webs->members[second].is_pinned;
}

static bool is_swapped(Webs *webs, Vreg vreg) {
    if (!is_member(webs, vreg)) return false;
    const Member *root = &webs->members[root_of(webs, vreg)];
    return root->gain > 0 && !root->is_pinned;
}

static uint32_t traits_of(const MachineInst *inst) {
    return power_is_in_table(inst->opcode) ? power_row(inst->opcode)->traits : 0;
}

// A scalar is never swapped, and should not pin the vector that it comes from or goes to.
static Role role_of_pick(const MachineFunction *mf, const MachineInst *inst) {
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (!is_vector(mf->vregs.items[inst->operands[i].vreg].type)) return ROLE_EDGE;
    return ROLE_ALL_ALIKE;
}

static Role role_of(const MachineFunction *mf, const MachineInst *inst) {
    switch (inst->opcode) {
    case MI_COPY:
    case MI_KEEP:
    case PPC_XXBRQ: return ROLE_ALL_ALIKE;
    case PPC_XXPERMDI: return inst->condition ? ROLE_SWAP : role_of_pick(mf, inst);
    case PPC_XXSLDWI:
    case PPC_VSLDOI: return inst->operands[1].vreg == inst->operands[2].vreg ? ROLE_ALL_ALIKE : ROLE_EDGE;
    case PPC_VMRGH:
    case PPC_VMRGL:
    case PPC_XXMRGHW:
    case PPC_XXMRGLW:
    case PPC_VUPKHS:
    case PPC_VUPKLS:
    case PPC_VSPLT:
    case PPC_XXSPLTW: return ROLE_READS_EITHER;
    case PPC_VPKUM:
    case PPC_VPKUUS:
    case PPC_VPKSUS:
    case PPC_VPKSSS: return ROLE_WRITES_EITHER;
    case PPC_LVX:
    case PPC_STVX: return inst->condition ? ROLE_EDGE : ROLE_ANY;
    case MI_UNDEF:
    case MI_JUMP: return ROLE_ANY;
    default: return traits_of(inst) & LANEWISE ? ROLE_ALL_ALIKE : ROLE_EDGE;
    }
}

static bool needs_order(Role role, const Operand *operand) {
    return role == ROLE_EDGE || role == (operand->flags & OPERAND_DEF ? ROLE_READS_EITHER : ROLE_WRITES_EITHER);
}

// The side of a swap that is away from memory.
static Vreg inner_side(const MachineInst *swap) { return swap->operands[swap->condition == PPC_BEFORE_STORE].vreg; }

static bool gives_symmetric(const Webs *webs, const MachineInst *inst) {
    if (traits_of(inst) & SPLATS || inst->opcode == PPC_REPEATED_CONSTANT) return true;
    if (inst->opcode == PPC_XXPERMDI) return inst->operands[1].vreg == inst->operands[2].vreg && inst->imm % 3 == 0;
    if (!(traits_of(inst) & LANEWISE)) return false;
    for (uint32_t i = 1; i < inst->operand_count; i++)
        if (is_member(webs, inst->operands[i].vreg)) return false;
    return true;
}

static void add_gain(Webs *webs, Vreg vreg, int64_t gain) {
    if (is_member(webs, vreg)) webs->members[root_of(webs, vreg)].gain += gain;
}

static void survey(Webs *webs, const MachineInst *inst, int64_t weight) {
    const Operand *operands = inst->operands;
    const Role role = role_of(webs->mf, inst);
    Vreg first = NO_VREG;
    if (gives_symmetric(webs, inst)) webs->members[operands[0].vreg].is_symmetric = true;
    if (role == ROLE_SWAP) add_gain(webs, inner_side(inst), weight);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (inst->opcode == MI_JUMP)
            join(webs, webs->mf->blocks.items[inst->place.id].parameters.items[i], operands[i].vreg);
        else if (needs_order(role, &operands[i]))
            add_gain(webs, operands[i].vreg, -weight);
        else if (role == ROLE_ALL_ALIKE || role == ROLE_READS_EITHER)
            join(webs, first, operands[i].vreg);
        if (!is_member(webs, first) && !needs_order(role, &operands[i])) first = operands[i].vreg;
    }
}

static void append_swap(MachineFunction *mf, InstArray *out, Vreg to, Vreg from) {
    MachineInst *swap = machine_append(mf, out, PPC_XXPERMDI, POWER_BYTES, 3);
    swap->operands[0] = def_operand(to, mf->vregs.items[to].reg_class);
    swap->operands[1] = swap->operands[2] = use_operand(from, POWER_VSR);
    swap->imm = 2;
}

static void exchange_sources(MachineInst *inst) {
    const Operand first = inst->operands[1];
    inst->operands[1] = inst->operands[2];
    inst->operands[2] = first;
}

// Makes an instruction do the same with swapped operands.
static void adapt(MachineInst *inst, Role role) {
    static const uint16_t pairs[][2] = {{PPC_VMRGH, PPC_VMRGL},
                                        {PPC_XXMRGHW, PPC_XXMRGLW},
                                        {PPC_VUPKHS, PPC_VUPKLS},
                                        {PPC_LVX, PPC_LXVD2X},
                                        {PPC_STVX, PPC_STXVD2X}};
    if (role == ROLE_WRITES_EITHER || inst->opcode == PPC_XXPERMDI) exchange_sources(inst);
    if (inst->opcode == PPC_XXPERMDI && inst->imm % 3 == 0) inst->imm ^= 3;
    if (inst->opcode == PPC_VSPLT) inst->imm ^= 8 / lane_bytes(inst->type);
    if (inst->opcode == PPC_XXSPLTW) inst->imm ^= 2;
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        if (inst->opcode == pairs[i][0] || inst->opcode == pairs[i][1])
            inst->opcode = pairs[i][inst->opcode == pairs[i][0]];
}

static void rewrite(Webs *webs, InstArray *out, MachineInst *inst) {
    MachineFunction *mf = webs->mf;
    const Role role = role_of(webs->mf, inst);
    if (role == ROLE_SWAP) {
        const Vreg inner = inner_side(inst);
        if (is_swapped(webs, inner) || webs->members[inner].is_symmetric)
            *inst =
                (MachineInst){.operands = inst->operands, .type = POWER_BYTES, .opcode = MI_COPY, .operand_count = 2};
        ARRAY_PUSH(mf->arena, *out, *inst);
        return;
    }
    bool must_adapt = false;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand *operand = &inst->operands[i];
        if (!is_swapped(webs, operand->vreg)) continue;
        must_adapt |= !needs_order(role, operand);
        if (operand->flags & OPERAND_DEF || !needs_order(role, operand)) continue;
        const Vreg swapped = operand->vreg, in_order = machine_new_vreg(mf, operand->reg_class, POWER_BYTES);
        append_swap(mf, out, in_order, swapped);
        operand->vreg = in_order;
        if (i + 1 < inst->operand_count && operand[1].vreg == swapped) operand[1].vreg = in_order;
    }
    if (must_adapt) adapt(inst, role);
    ARRAY_PUSH(mf->arena, *out, *inst);
    for (uint32_t i = 0; i < inst->operand_count && inst->operands[i].flags & OPERAND_DEF; i++) {
        Operand *def = &inst->operands[i];
        if (!is_swapped(webs, def->vreg) || !needs_order(role, def)) continue;
        const Vreg swapped = def->vreg;
        def->vreg = machine_new_vreg(mf, def->reg_class, POWER_BYTES);
        append_swap(mf, out, swapped, def->vreg);
    }
}

static bool has_swaps(const MachineFunction *mf) {
    for (uint32_t b = 0; b < mf->blocks.count; b++)
        for (uint32_t i = 0; i < mf->blocks.items[b].insts.count; i++)
            if (role_of(mf, &mf->blocks.items[b].insts.items[i]) == ROLE_SWAP) return true;
    return false;
}

void power_remove_swaps(MachineFunction *mf) {
    if (mf->target->layout.big_endian || target_has(mf->target, POWER_9) || !has_swaps(mf)) return;
    Webs webs = {mf, ARENA_NEW(mf->arena, Member, mf->vregs.count), mf->vregs.count};
    for (Vreg vreg = 0; vreg < webs.member_count; vreg++)
        webs.members[vreg] = (Member){.parent = vreg, .is_pinned = !is_vector(mf->vregs.items[vreg].type)};
    for (uint32_t b = 0; b < mf->blocks.count; b++) {
        const MachineBlock *block = &mf->blocks.items[b];
        const int64_t weight = INT64_C(1) << 3 * min_u32(block->loop_depth, 8);
        for (uint32_t i = 0; i < block->insts.count; i++) survey(&webs, &block->insts.items[i], weight);
    }
    for (uint32_t b = 0; b < mf->blocks.count; b++) {
        InstArray *insts = &mf->blocks.items[b].insts, out = {0};
        ARRAY_RESERVE(mf->arena, out, insts->count);
        for (uint32_t i = 0; i < insts->count; i++) rewrite(&webs, &out, &insts->items[i]);
        *insts = out;
    }
}

// Finds the compares whose flags are there already, for every target.
//
// Selection emits a compare beside each reader of the flags, so many are needless. The search goes back from a compare
// to the last instruction that wrote the flags. It succeeds at the same compare, at a subtraction or sum of the same
// operands, or, for a test against zero, at the instruction that made the value. The last two may have to become their
// form that sets the flags, which before allocation they can, if nothing on the way reads the old ones.
//
// It is all in line, so that a target's constant FlagRules fold away.
#pragma once

#include "base/inlining.h"
#include "machine/machine.h"

// An operation that can set the zero and sign flags from its result.
typedef struct {
    uint16_t plain, setter; // without the flags, and with them; the same if it always sets them
    uint16_t compare;       // sets the same flags from the same operands and has no result; or MI_NOTHING
    bool commutes;          // its two uses may be swapped, if its `imm` is 0
} FlagSetter;

typedef struct {
    const FlagSetter *setters;
    uint32_t setter_count;
    uint32_t reach; // how many instructions to go back

    // For code that is no longer SSA, and else null: an instruction's InstFlags, and how many operands it writes.
    uint32_t (*allocated_flags)(const MachineInst *inst);
    uint32_t (*allocated_defs)(const MachineInst *inst);
} FlagRules;

static ALWAYS_INLINE uint32_t flags_under(const FlagRules *rules, const MachineInst *inst) {
    return rules->allocated_flags ? rules->allocated_flags(inst) : inst->flags;
}

static ALWAYS_INLINE bool is_same_value(const FlagRules *rules, Operand x, Operand y) {
    if (rules->allocated_flags) return x.reg == y.reg;
    return x.vreg != NO_VREG && x.vreg == y.vreg;
}

// Whether the operands of `other` from `first_use` on, and its numbers, are those of the compare.
static ALWAYS_INLINE bool has_inputs_of(const FlagRules *rules, const MachineInst *other, uint32_t first_use,
                                        const MachineInst *compare, bool commutes) {
    if (other->type != compare->type || other->imm != compare->imm || other->condition != compare->condition ||
        other->operand_count != first_use + compare->operand_count || other->place.kind != PLACE_NONE)
        return false;
    const Operand *uses = other->operands + first_use, *wanted = compare->operands;
    if (commutes && compare->imm == 0 && compare->operand_count == 2 && is_same_value(rules, uses[0], wanted[1]) &&
        is_same_value(rules, uses[1], wanted[0]))
        return true;
    for (uint32_t i = 0; i < compare->operand_count; i++)
        if (!is_same_value(rules, uses[i], wanted[i])) return false;
    return true;
}

// Whether the instructions from `first` up to `end` leave the compare's operands alone, as in SSA they must.
static ALWAYS_INLINE bool keep_inputs_of(const FlagRules *rules, const MachineInst *first, const MachineInst *end,
                                         const MachineInst *compare) {
    for (const MachineInst *inst = first; rules->allocated_defs && inst != end; inst++)
        for (uint32_t def = rules->allocated_defs(inst); def-- > 0;)
            for (uint32_t use = 0; use < compare->operand_count; use++)
                if (inst->operands[def].reg == compare->operands[use].reg) return false;
    return true;
}

// Has the instruction set the flags, if it is this operation and either does so already or may begin to.
static inline bool make_flag_setter(MachineInst *inst, FlagSetter operation, bool may_change) {
    if (inst->opcode == operation.setter) return true;
    if (inst->opcode != operation.plain || !may_change) return false;
    inst->opcode = operation.setter;
    inst->flags |= INST_WRITES_FLAGS;
    return true;
}

static ALWAYS_INLINE bool makes_tested_value(const FlagRules *rules, const MachineInst *inst, const MachineInst *test) {
    return (inst->type == test->type || inst->type == TYPE_I1) && inst->operand_count &&
           is_same_value(rules, inst->operands[0], test->operands[0]) && inst->operands[0].flags & OPERAND_DEF;
}

// `twin` is the operation whose `compare` this is, if any.
static ALWAYS_INLINE bool gives_flags_of(const FlagRules *rules, MachineInst *inst, const MachineInst *compare,
                                         FlagSetter twin, bool tests_result, bool may_change) {
    if (inst->opcode == compare->opcode) return has_inputs_of(rules, inst, 0, compare, twin.commutes);
    if (twin.compare && (inst->opcode == twin.plain || inst->opcode == twin.setter) &&
        has_inputs_of(rules, inst, 1, compare, twin.commutes))
        return make_flag_setter(inst, twin, may_change);
    if (!tests_result || !makes_tested_value(rules, inst, compare)) return false;
    for (uint32_t i = 0; i < rules->setter_count; i++)
        if (make_flag_setter(inst, rules->setters[i], may_change)) return true;
    return false;
}

// Whether one of the `count` instructions that come before the compare leaves the flags as it would; that one may be
// changed to do so. The compare must have no result and no place. It `tests_result` if it compares its first operand
// with zero, and only the zero and sign flags are then read.
static ALWAYS_INLINE bool cover_compare(const FlagRules *rules, MachineInst *insts, uint32_t count,
                                        const MachineInst *compare, bool tests_result) {
    if (flags_under(rules, compare) & INST_READS_FLAGS) return false;
    FlagSetter twin = {.compare = MI_NOTHING};
    for (uint32_t i = 0; i < rules->setter_count && !rules->allocated_flags; i++)
        if (rules->setters[i].compare == compare->opcode) twin = rules->setters[i];
    bool may_change = !rules->allocated_flags;
    for (MachineInst *inst = insts + count, *last = inst - min_u32(count, rules->reach); inst != last;) {
        const uint32_t flags = flags_under(rules, --inst);
        may_change &= !(flags & INST_READS_FLAGS);
        const bool ends_search = flags & (INST_WRITES_FLAGS | INST_CALLS);
        if ((ends_search || may_change) &&
            gives_flags_of(rules, inst, compare, twin, tests_result && !(flags & INST_READS_FLAGS), may_change))
            return keep_inputs_of(rules, inst + 1, insts + count, compare);
        if (ends_search) break;
    }
    return false;
}

// Turns each needless compare of a block into an MI_NOTHING, and returns whether there was any.
static ALWAYS_INLINE bool drop_covered_compares(const FlagRules *rules, InstArray *insts,
                                                bool (*is_compare)(uint32_t opcode)) {
    bool has_dropped = false;
    for (uint32_t i = 1; i < insts->count; i++) {
        MachineInst *inst = &insts->items[i];
        if (!(inst->flags & INST_WRITES_FLAGS) || !is_compare(inst->opcode) ||
            !cover_compare(rules, insts->items, i, inst, false))
            continue;
        *inst = (MachineInst){.opcode = MI_NOTHING};
        has_dropped = true;
    }
    return has_dropped;
}

// Instruction selection. The driver walks each block backward and asks the target's rules for every node
// that has an effect or whose register something has asked for; so a node that was folded into its users costs nothing.
// A node is selected with the block that needs it, which may be before its loop or past a branch.
// The driver itself handles phis, jumps, parameters, calls, returns, undef, freeze, opaque and barrier,
// and hands the shuffle planner the shuffles that no rule takes.
#pragma once

#include "ir/cfg.h"
#include "machine/machine.h"

#include <assert.h>

typedef enum {
    ARG_NONE,
    ARG_VALUE, // a node, which the instruction may fold, or take in a register
    ARG_REG,   // what another instruction gave
    ARG_IMM,
    ARG_DONE, // the result of an instruction that has none
} ArgKind;

// An operand or result of an instruction in a rule.
typedef struct {
    ArgKind kind;
    int64_t value;
} Arg;

static inline Arg arg_value(Ref ref) { return (Arg){ARG_VALUE, ref}; }
static inline Arg arg_reg(Vreg vreg) { return (Arg){ARG_REG, vreg}; }
static inline Arg arg_imm(int64_t value) { return (Arg){ARG_IMM, value}; }
static inline Arg arg_done(void) { return (Arg){ARG_DONE, 0}; }
static inline Arg arg_none(void) { return (Arg){ARG_NONE, 0}; }

typedef struct SelectorState SelectorState;

typedef struct Selector {
    const Function *fn;
    const Target *target;
    MachineFunction *mf;
    Builder *constants; // for making further constants, which may then be used as any value is
    Ref root;           // the node being selected
    InstArray insts;    // the root's: append to this, in program order
    // The rest is the driver's own.
    Vreg *registers; // by Ref: NO_VREG, DEMANDED, or once selected its register or another's stand-in
    Operand *next_operand, *operands_end;
    SelectorState *state;
} Selector;

MachineFunction *select_function(Function *fn, const Target *target, Arena *arena);

// Until the whole function is selected, an operand may name a value instead of a register.
#define STAND_IN (UINT32_C(1) << 31)
#define DEMANDED STAND_IN

// The register of a free-floating value. It is hoisted out of loops only if `may_hoist`.
Vreg select_free_value(Selector *s, Ref ref, bool may_hoist);

// The stand-in of a value that lies in a block.
static inline Vreg select_demand(const Selector *s, Ref ref) {
    s->registers[ref] |= (Vreg)(s->registers[ref] == NO_VREG) * DEMANDED;
    return STAND_IN | ref;
}

// The register of an ARG_VALUE or ARG_REG. That of a value is a stand-in, good only for putting in an Operand.
// A free-floating value is computed before its first use in the block, or before the loop around it, and never in
// `insts`.
Vreg select_register(Selector *s, Arg arg);

// The same, for the loops that fill most operands.
static inline Vreg select_register_inline(Selector *s, Arg arg) {
    assert(arg.kind == ARG_VALUE || arg.kind == ARG_REG);
    if (arg.kind == ARG_REG) return (Vreg)arg.value;
    const Ref ref = (Ref)arg.value;
    return op_has(op_of(s->fn, ref), FLOATS_FREE) ? select_free_value(s, ref, true) : select_demand(s, ref);
}

// Gives an OP_RESULT its register. The rule for a node with several results calls it for each.
void select_define_result(Selector *s, Ref node, uint32_t index, Vreg vreg);
bool select_wants_result(const Selector *s, Ref node, uint32_t index);

uint32_t select_use_count(const Selector *s, Ref ref);
bool select_is_in_block(const Selector *s, Ref ref);
uint32_t select_loop_depth(const Selector *s);
bool select_hoists_constants(const Selector *s); // out of the loop that is being selected

// Whether something has asked for the node's register already, so that using it too costs nothing.
bool select_is_demanded(const Selector *s, Ref ref);

// Whether the node is computed outside a loop that the root is in, so that folding it would repeat its work.
bool select_is_loop_invariant(const Selector *s, Ref ref);

// Whether the root may do this node's work: it has one use and is not loop-invariant; and if it reads memory,
// it is in this block, not volatile, and no effect lies between. This is a rule's `!`.
bool select_can_fold(const Selector *s, Ref ref);

// Selects a node that the root can fold as if it were the root, so that the caller may then change its last
// instruction. Gives the value itself, and emits nothing, for a node that the driver keeps to itself.
Arg select_as_operand(Selector *s, Ref ref);

// An address taken apart: base + (index << scale) + offset. The base may be a symbol, a slot or any other value.
typedef struct {
    Ref base, index; // either may be NO_REF
    uint32_t scale;
    int32_t offset;
} AddressParts;

static inline bool is_sum_node(const Node *node) {
    return node->op == OP_ADD || (node->op == OP_OR && node->aux & IS_DISJOINT);
}

AddressParts select_parts_of_sum(const Selector *s, Ref address, uint32_t scales);

// `scales` has bit n set if an index shifted left by n is of use; with 0, only an offset is taken off.
static inline AddressParts select_address(const Selector *s, Ref address, uint32_t scales) {
    return is_sum_node(node_at(s->fn, address)) ? select_parts_of_sum(s, address, scales)
                                                : (AddressParts){.base = address};
}

// For OP_FRAME_POINTER: the function saves its return address and keeps the chain of frames, as if it made calls.
static inline void select_whole_frame(const Selector *s) {
    s->mf->frame.uses_frame_pointer = s->mf->frame.has_calls = true;
}

// The place of an OP_SLOT, OP_INCOMING, OP_OUTGOING or OP_SYMBOL; PLACE_NONE for any other value.
Place select_place(const Selector *s, Ref ref);

// A constant in memory, in the target's byte order, padded to `bytes` by repeating it.
Place select_pooled_constant(Selector *s, Ref constant, uint32_t bytes);

void select_add_operand_run(Selector *s, uint32_t count);

// Room for operands, all of which must be filled in. Only these may hold stand-ins.
static inline Operand *select_new_operands(Selector *s, uint32_t count) {
    if (count > (size_t)(s->operands_end - s->next_operand)) select_add_operand_run(s, count);
    s->next_operand += count;
    return s->next_operand - count;
}

// Appends an instruction whose operands are still to be filled in. The pointer lasts until the next is appended.
static inline MachineInst *select_append(Selector *s, uint32_t opcode, Type type, uint32_t operand_count) {
    ARRAY_RESERVE(s->mf->arena, s->insts, 1U);
    MachineInst *inst = &s->insts.items[s->insts.count++];
    *inst = (MachineInst){.operands = select_new_operands(s, operand_count),
                          .type = type,
                          .opcode = (uint16_t)opcode,
                          .operand_count = (uint16_t)operand_count};
    return inst;
}

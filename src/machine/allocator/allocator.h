// The register allocator's state, which its steps share. allocate.c explains the method.
#pragma once

#include "machine/allocator/lifetime.h"
#include "machine/model.h"

#include <assert.h>

enum { UNIT_BYTES = 8 }; // of each half of a two-unit register
enum { REG_COUNT = BANK_COUNT * BANK_SIZE };
#define LAST_USE_BIT (UINT32_C(1) << 31)

// Which values are in registers at one place.
typedef struct {
    RegSet occupied;
    RegSet saved;                   // those whose values are `is_saved`
    const Vreg *owners[BANK_COUNT]; // by number, for the occupied ones; shared between places that do not differ
} Holdings;

// A loop here is the run of blocks from the target of a backward edge to its source, grown until loops nest.
// Around them all is one that stands for the function, whose `first` and `start` are 0.
typedef struct Loop {
    struct Loop *outer;
    struct Loop *far_outer; // a short cut, by which any loop around it is found in logarithmic time
    LiveSet live;           // all through it; the forward walk adds what is live in the loops around it
    BlockId first, last;
    BlockId preheader; // the only way into it from outside, or NO_BLOCK
    Point start, exit;
    uint32_t depth;
    uint32_t own_pressure[BANK_COUNT]; // the most registers that its own values need at once
    uint32_t ending[BANK_COUNT];       // the registers for earlier values that live until it ends
    float call_frequency;              // of its calls together
    bool has_inner_loop, has_calls;
} Loop;

// An edge into a join.
typedef struct {
    RegSet differing; // the registers in which the join wants a value, other than a parameter, that is not there yet
    BlockId from, to;
    BlockId own_block; // if `from` has other ways out and this one needs code: the block for that. Otherwise 0.
} JoinEdge;

// A block with parameters or several ways in.
typedef struct {
    Holdings on_entry;
    RegSet parameters; // the registers that hold them
    JoinEdge *edges;   // by predecessor, once all blocks are allocated
} Join;

typedef struct {
    Loop *loop;               // the innermost
    Join *join;               // or null
    const Holdings *on_exit;  // only if it has successors; may include dead values
    const Operand *arguments; // those of its jump, or null
    LiveSet live_in;
    RegSet needed;    // registers whose values on entry are read
    RegSet untouched; // registers that it has not written
    Point start, exit;
    Point first_call;    // the first outside cold code from this block on, or NEVER
    uint32_t body_count; // its instructions, but for the jump and the branch without operands that may close it
    BlockId likeliest;   // the earlier predecessor whose edge had best be free of moves
    float edge_unit;     // how often an edge of weight 1 leaves it
    bool has_call;       // outside cold code
    bool defines_call_crosser;
    bool is_join;
    bool only_jumps; // it changes no register, like one that only passes values to the phis beyond a branch
} BlockState;

// An instruction or hinted value is going to want a register.
typedef struct {
    Point point;
    uint32_t next;
} Claim;

// How a register or slot takes part in the parallel move that is being resolved.
typedef struct {
    uint32_t readers;
    uint32_t writer; // the pending transfer's index plus one
} Traffic;

typedef struct {
    Point start, end;
    Traffic traffic;
    uint32_t same_as; // the slot that has taken its place, plus one
    bool is_used;
} SpillSlot;

// A place where a value may be stored from a register.
typedef struct {
    JoinEdge *fork_edge; // if set, it is on that edge out of the block, and `index` is 0
    Vreg vreg;
    BlockId block;
    uint32_t index;
    PhysReg reg;
    bool reads_entry_value;
    bool is_needless; // the value is dead there, and its slot may be another's
} SpillSite;

// A block other than its own that uses a parameter.
typedef struct {
    Vreg vreg;
    BlockId block;
} ParameterUse;

// A PhysReg, REG_COUNT plus the index of a SpillSlot, or FROM_RECIPE.
typedef uint32_t Storage;
#define FROM_RECIPE UINT32_MAX

// One part of a parallel move.
typedef struct {
    Storage to, from;
    Vreg vreg;
    Type to_type, from_type; // a slot is always written and read as one type
    uint8_t units;
    bool from_upper; // of a slot
    bool is_done;
} Transfer;

typedef struct {
    MachineFunction *mf;
    const MachineModel *model;
    Arena *arena;
    const RegClass *classes;
    bool optimizes;
    Lifetime *values;     // by Vreg
    BlockState *blocks;   // by BlockId, for the selected ones
    uint32_t block_count; // of those; the blocks for edges come after them
    ARRAY(Travel) travels;
    Loop whole_function;
    ARRAY(Loop) loops; // by their first blocks
    IndexArray joins;
    uint32_t join_edge_count;
    ARRAY(ParameterUse) parameter_uses;
    RegSet allocatable;
    const uint64_t *tiers[BANK_COUNT]; // the model's order as sets, each best taken lowest first, ending with 0
    uint32_t most_vectors_in_loop;     // live at once

    // What lies ahead, last first. For each use: the value's next, with LAST_USE_BIT if it dies. For each call: the
    // next.
    Point *ahead;
    ARRAY(Claim) claims;
    uint32_t first_claim[REG_COUNT];
    struct {
        Point from, until;
    } reserved[REG_COUNT]; // claims that are learnt on the way

    BlockId block;
    BlockState *state; // the block's
    const Loop *loop;
    Point point, next_call;
    InstArray out; // overwrites the block's own array until a move needs more room
    RegSet occupied, saved;
    Vreg owner[REG_COUNT];                   // of the occupied registers
    const Vreg *recorded_owners[BANK_COUNT]; // a copy of `owner` that still holds, or null
    bool has_evicted;

    RegSet locked, overwritten; // what the current instruction reads and writes
    IndexArray touched;         // values that it has copied, or pushed out of their registers
    ARRAY(Transfer) transfers;
    IndexArray ready_transfers;
    Traffic *traffic; // by PhysReg, once needed; all zeros between parallel moves

    uint32_t first_spill_slot; // in the frame
    ARRAY(SpillSlot) slots;
    ARRAY(SpillSite) sites;
} Allocator;

// `units` is 1 or 2.
static inline uint64_t reg_span(PhysReg reg, uint32_t units) { return (uint64_t)(2 * units - 1) << reg_number(reg); }
static inline uint64_t *bank_of(RegSet *set, PhysReg reg) { return &set->banks[reg_bank(reg)]; }
static inline PhysReg reg_in_bank(uint32_t bank, uint32_t number) { return (PhysReg)(bank * BANK_SIZE + number); }

// The registers from which `units` consecutive ones are all in the set.
static inline uint64_t run_starts(uint64_t set, uint32_t units) {
    for (uint32_t i = 1; i < units; i++) set &= set >> 1;
    return set;
}

// How many of the bank's values fit. Masks are few, and count as if they were vectors.
static inline uint32_t register_count(const Allocator *a, uint32_t bank) {
    return count_ones(a->allocatable.banks[bank] & ~(bank == BANK_VECTOR ? a->model->mask_registers : 0));
}

static inline const RegClass *operand_class(const Allocator *a, const Operand *operand) {
    return &a->classes[operand->reg_class];
}

// All zeros if the value has none yet.
static inline const Travel *travel_of(const Allocator *a, const Lifetime *value) {
    return &a->travels.items[value->travel];
}

// The array has room for every value.
static inline Travel *own_travel(Allocator *a, Vreg vreg) {
    Lifetime *value = &a->values[vreg];
    if (!value->travel) a->travels.items[value->travel = a->travels.count++] = (Travel){.vreg = vreg};
    return &a->travels.items[value->travel];
}

static inline uint32_t def_count(const MachineInst *inst) {
    uint32_t count = 0;
    while (count < inst->operand_count && inst->operands[count].flags & OPERAND_DEF) count++;
    return count;
}

static inline bool leaves_no_code(const MachineInst *inst) {
    if (inst->opcode == MI_COPY) return inst->operands[0].reg == inst->operands[1].reg;
    return inst->opcode <= MI_ENTRY;
}

// The index of the first of the branches that close a block.
static inline uint32_t first_branch(const InstArray *insts) {
    uint32_t index = insts->count;
    while (index && insts->items[index - 1].flags & INST_BRANCHES) index--;
    return index;
}

// Whether code at the block's end would run on only the one edge out of it.
static inline bool ends_in_plain_jump(const Allocator *a, BlockId id) {
    const InstArray *insts = &a->mf->blocks.items[id].insts;
    return ARRAY_LAST(*insts).opcode == MI_JUMP &&
           (insts->count == 1 || !(insts->items[insts->count - 2].flags & INST_BRANCHES));
}

static inline void hold(Allocator *a, Vreg vreg, PhysReg reg) {
    Lifetime *value = &a->values[vreg];
    const uint32_t bank = reg_bank(reg);
    const uint64_t span = reg_span(reg, value->units);
    assert(bank == value->bank && !(a->occupied.banks[bank] & span));
    a->owner[reg] = a->owner[reg + value->units - 1] = vreg;
    a->occupied.banks[bank] |= span;
    a->saved.banks[bank] = (a->saved.banks[bank] & ~span) | (value->is_saved ? span : 0);
    a->recorded_owners[bank] = NULL;
    value->reg = reg;
}

static inline void release(Allocator *a, Lifetime *value) {
    assert(value->reg != NO_REG && &a->values[a->owner[value->reg]] == value);
    *bank_of(&a->occupied, value->reg) &= ~reg_span(value->reg, value->units);
    value->reg = NO_REG;
}

// `out` always has room for the rest of the block. `inst` may lie in it, though not before its end.
static inline void append_allocated(Allocator *a, const MachineInst *inst) {
    assert(a->out.count < a->out.capacity);
    MachineInst *to = &a->out.items[a->out.count++];
    if (to != inst) *to = *inst;
}

// Field by field, since loading the whole just after a part has been stored would stall the processor.
static inline void take_allocated(const Allocator *a, InstArray *insts) {
    insts->items = a->out.items;
    insts->count = a->out.count;
    insts->capacity = a->out.capacity;
}

// Passes a use, in the order that the operands have, given its entry in `ahead`. Returns whether the value dies there.
static inline bool note_use_at(Lifetime *value, Point point, Point ahead, Point loop_start) {
    assert(value->start < point && point <= value->end);
    value->first_loop_use = value->last_use < loop_start ? point : value->first_loop_use;
    value->last_use = point;
    value->next_use = ahead & ~LAST_USE_BIT;
    return value->is_finished = ahead & LAST_USE_BIT;
}

static inline void note_use(Allocator *a, Lifetime *value) {
    note_use_at(value, a->point, *--a->ahead, a->loop->start);
}

// Whether the current instruction is the last to use the value.
static inline bool dies(const Allocator *a, const Lifetime *value) {
    return value->is_finished & (value->last_use == a->point);
}

// It may say so of a dead value, but only between its start and its end.
static inline bool is_live_in(const Lifetime *value, const BlockState *state) {
    return (state->live_in >> value->live_bit & 1) & (value->start < state->start) & (value->end > state->start);
}

// holdings.c
void record_holdings(Allocator *a, Holdings *holdings);
// Makes the registers hold those of the values that are live into the current block, and nothing else.
void restore_holdings(Allocator *a, const Holdings *holdings);
// The registers that hold the same value in both.
uint64_t agreeing_registers(const Holdings *left, const Holdings *right, uint32_t bank);
// NO_REG if the value is in none.
PhysReg register_in(const Allocator *a, const Holdings *holdings, Vreg vreg);

// choice.c
void find_tiers(Allocator *a);
uint64_t possible_registers(const Allocator *a, Vreg vreg);
uint64_t registers_surviving_calls(const Allocator *a, Vreg vreg);
bool meets_call(const Allocator *a, const Lifetime *value);
uint64_t cheap_registers(const Allocator *a, uint32_t bank);
PhysReg partners_register(const Allocator *a, const Lifetime *value);
uint64_t eviction_gain(const Allocator *a, const Lifetime *value);
// For a value of one unit that has no hints and meets no call. There must be a candidate.
PhysReg choose_unhinted(Allocator *a, const Lifetime *value, uint64_t candidates);
// These two give one of `candidates`, or NO_REG if there are none. `vreg` may be NO_VREG.
PhysReg choose_register(Allocator *a, Vreg vreg, uint32_t bank, uint64_t candidates);
PhysReg choose_victim(const Allocator *a, uint32_t bank, uint32_t units, uint64_t candidates, uint64_t *gain);

// Where the value's future would have it, or NO_REG.
static inline PhysReg wanted_register(const Allocator *a, const Lifetime *value) {
    return value->partner ? partners_register(a, value) : value->wish;
}

// plain.c: allocates the instructions from `inst` up to `end`.
void allocate_run(Allocator *a, MachineInst *inst, const MachineInst *end);

// instruction.c: for any instruction. If it is INST_PLAIN, its uses have been noted.
void allocate_instruction(Allocator *a, MachineInst *inst);

// entry.c
void enter_block(Allocator *a);

// edges.c
void connect_blocks(Allocator *a);

// webs.c: once all places where values leave registers are known.
void find_webs(Allocator *a);

// edge_blocks.c
// The natural loop that an edge is in, or NO_BLOCK.
BlockId edge_loop(const Allocator *a, const JoinEdge *edge);
// The block for code on an edge out of a fork, which is made when first asked for. That may move the other blocks.
BlockId edge_block(Allocator *a, JoinEdge *edge);
// Makes the forks lead to their edges' blocks.
void redirect_forks(Allocator *a);

// moves.c
bool can_repeat(const Allocator *a, const Lifetime *value, uint64_t registers);
// Adds to the parallel move `units` of a value, which is in `from` or, given NO_REG, in no register.
void add_move(Allocator *a, Storage to, Vreg vreg, PhysReg from, uint32_t units, bool upper, bool keeps_flags);
// Appends the parallel move to `out`, sparing the `busy` registers.
void emit_moves(Allocator *a, const RegSet *busy);
// Puts `out` in a new array.
void move_out(Allocator *a, uint32_t capacity);
// As emit_moves, before the instruction at the current point.
void emit_moves_in_block(Allocator *a, const RegSet *busy, uint32_t instructions_left);
Type moved_type(const Allocator *a, Vreg vreg, uint32_t units);
void make_slot_access(Allocator *a, MachineInst *inst, SharedOpcode opcode, PhysReg reg, uint32_t slot, Type type);

// spills.c
void align_wide_spills(Allocator *a);
uint32_t add_spill_slot(Allocator *a, Type type, Point start, Point end);
uint32_t spill_slot_of(Allocator *a, Vreg vreg);
// These two note that a live value leaves `reg`: before the current instruction, or on an edge.
void note_eviction(Allocator *a, Vreg vreg, PhysReg reg);
void note_edge_eviction(Allocator *a, Vreg vreg, PhysReg reg, JoinEdge *edge);
bool is_spilled_at_def(const Allocator *a, const Lifetime *value);
void insert_spills(Allocator *a);
void lay_out_spill_slots(Allocator *a);

// The register allocator's state, which its steps share.
//
// It walks the blocks forward, once. A value lives in at most one register at a time, and when registers run out
// the one whose next use is farthest gives way. A block starts with the registers of its likeliest predecessor.
// Afterwards moves on the other edges make them agree, and only the values that were reloaded are stored.
#pragma once

#include "machine/allocator/lifetime.h"
#include "machine/model.h"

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
typedef struct {
    Point start, exit;
    Point first_call; // the first outside cold code from this block on, or NEVER
    float frequency;
    uint32_t first_global;
    uint32_t first_outside_use, outside_use_end; // in Allocator.outside_uses
    uint32_t first_live_word;                    // in Allocator.live_words
    uint32_t exit_index;                         // of its first branch, in the allocated code
    BlockId loop;                                // the first block of the innermost loop around it, or NO_BLOCK
    // These seven are for a loop's first block.
    BlockId outer_loop, loop_last;
    BlockId preheader;                 // the only way into it from outside, or NO_BLOCK
    uint32_t own_pressure[BANK_COUNT]; // the most registers that the loop's own values need at once
    float call_frequency;              // of its calls together
    bool has_inner_loop, loop_calls;
    bool has_call;
    bool may_gain_by_scheduling;
    const Holdings *on_entry; // only for a join
    const Holdings *on_exit;  // only if it has successors; may include dead values
    RegSet needed;            // registers whose values on entry are read
    RegSet untouched;         // registers that it has not written
} BlockState;

// An instruction or hinted value is going to want a register.
typedef struct {
    Point point;
    uint32_t next;
} Claim;

typedef struct {
    Point start, end;
    uint32_t readers, writer; // while a parallel move is resolved
    bool is_used;
} SpillSlot;

// A place where a value may be stored from a register.
typedef struct {
    Vreg vreg;
    BlockId block;
    uint32_t index;
    PhysReg reg;
    bool reads_entry_value;
} SpillSite;

// A PhysReg, REG_COUNT plus the index of a SpillSlot, or FROM_RECIPE.
typedef uint32_t Location;
#define FROM_RECIPE UINT32_MAX

typedef struct {
    Location to, from;
    Vreg vreg;
    Type to_type, from_type; // a slot is always written and read as one type
    uint8_t units;
    bool from_upper; // of a slot
    bool is_done;
} Move;

typedef struct {
    MachineFunction *mf;
    const MachineModel *model;
    Arena *arena;
    const RegClass *classes;
    Lifetime *values;   // by Vreg
    Travel *travels;    // by Vreg
    BlockState *blocks; // by BlockId
    InstArray recipes;
    RegSet allocatable;
    const uint64_t *tiers[BANK_COUNT];   // the model's order as sets, each best taken lowest first, ending with 0
    uint32_t pressure_limit[BANK_COUNT]; // how many registers the scheduler lets a block's own values take

    // Each block's live-in set, cut short at its `first_global`. Null if the sets would be too large, and then
    // start and end decide.
    uint64_t *live_words;
    uint32_t global_count;
    IndexArray outside_uses;       // block by block: the values from other blocks that it uses
    uint32_t most_vectors_in_loop; // live at once
    IndexArray next_uses;          // for each use, last first: the value's next, with LAST_USE_BIT if it dies
    ARRAY(Claim) claims;
    uint32_t first_claim[REG_COUNT];
    struct {
        Point from, until;
    } reserved[REG_COUNT]; // claims that are learnt on the way

    BlockId block;
    Point point, next_call;
    Point loop_start;      // of the innermost loop around the block, or 0
    InstArray out;         // overwrites the block's own array until a move needs more room
    Vreg owner[REG_COUNT]; // of the occupied registers
    RegSet occupied, saved;
    const Vreg *recorded_owners[BANK_COUNT]; // a copy of `owner` that still holds, or null
    bool has_evicted;

    RegSet locked, overwritten; // what the current instruction reads and writes
    IndexArray displaced;       // values that it has pushed out of their registers
    ARRAY(Move) moves;
    IndexArray ready_moves;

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

static inline const RegClass *operand_class(const Allocator *a, const Operand *operand) {
    return &a->classes[operand->reg_class];
}

static inline Travel *travel_of(const Allocator *a, const Lifetime *value) { return &a->travels[value - a->values]; }

static inline const MachineInst *recipe_of(const Allocator *a, const Lifetime *value) {
    return &a->recipes.items[travel_of(a, value)->recipe];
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

static inline bool closes_block(const MachineInst *inst) {
    return inst->flags & INST_BRANCHES || inst->opcode == MI_JUMP;
}

static inline bool is_join(const MachineBlock *block) {
    return block->predecessors.count > 1 || block->parameters.count;
}

static inline void hold(Allocator *a, Vreg vreg, PhysReg reg) {
    Lifetime *value = &a->values[vreg];
    const uint32_t bank = reg_bank(reg);
    const uint64_t span = reg_span(reg, value->units);
    a->owner[reg] = a->owner[reg + value->units - 1] = vreg;
    a->occupied.banks[bank] |= span;
    a->saved.banks[bank] = (a->saved.banks[bank] & ~span) | (value->is_saved ? span : 0);
    a->recorded_owners[bank] = NULL;
    value->reg = reg;
}

// `inst` may lie in `out`, though not before its end.
static inline void append_allocated(Allocator *a, const MachineInst *inst) {
    ARRAY_RESERVE(a->arena, a->out, 1U);
    MachineInst *to = &a->out.items[a->out.count++];
    if (to != inst) *to = *inst;
}

// Passes a use, in the order that the operands have.
static inline void note_use(Allocator *a, Lifetime *value) {
    const uint32_t next = a->next_uses.items[--a->next_uses.count];
    const Point point = a->point;
    value->first_loop_use = choose_u32(value->last_use < a->loop_start, point, value->first_loop_use);
    value->last_use = point;
    value->next_use = next & ~LAST_USE_BIT;
    value->dies_at = choose_u32(next & LAST_USE_BIT, point, 0);
    if (value->has_recipe) value->is_read |= value->block == a->block && !value->is_saved;
}

static inline void release(Allocator *a, Lifetime *value) {
    *bank_of(&a->occupied, value->reg) &= ~reg_span(value->reg, value->units);
    value->reg = NO_REG;
}

static inline uint32_t live_word_count(uint32_t globals) { return (globals + 63) / 64; }
static inline bool live_set_has(const uint64_t *set, const Lifetime *value) {
    return set[value->global / 64] >> value->global % 64 & 1;
}

static inline bool is_live_in(const Allocator *a, const Lifetime *value, BlockId block) {
    const BlockState *state = &a->blocks[block];
    if (value->block >= block) return false;
    return a->live_words ? live_set_has(a->live_words + state->first_live_word, value) : value->end > state->start;
}

// holdings.c
const Holdings *record_holdings(Allocator *a);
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
PhysReg wanted_register(const Allocator *a, const Lifetime *value);
uint64_t eviction_gain(const Allocator *a, const Lifetime *value);
// These two give one of `candidates`, or NO_REG if there are none. `vreg` may be NO_VREG.
PhysReg choose_register(Allocator *a, Vreg vreg, uint32_t bank, uint64_t candidates);
PhysReg choose_victim(const Allocator *a, uint32_t bank, uint32_t units, uint64_t candidates, uint64_t *gain);

// plain.c: for an INST_PLAIN. Notes its uses, and returns false, having placed no operand, if a value has to move.
bool allocate_in_place(Allocator *a, MachineInst *inst);

// instruction.c: for any instruction, once its uses are noted.
void allocate_instruction(Allocator *a, MachineInst *inst, const MachineInst *block_end);

// entry.c
void enter_block(Allocator *a);

// edges.c
void connect_blocks(Allocator *a);

// moves.c
bool can_repeat(const Allocator *a, const Lifetime *value, uint64_t registers);
// Adds to the parallel move `units` of a value, which is in `from` or, given NO_REG, in no register.
void add_move(Allocator *a, Location to, Vreg vreg, PhysReg from, uint32_t units, bool upper, bool keeps_flags);
// Appends the parallel move to `out`, sparing the `busy` registers.
void emit_moves(Allocator *a, RegSet busy);
Type moved_type(const Allocator *a, Vreg vreg, uint32_t units);
MachineInst slot_access(Allocator *a, SharedOpcode opcode, PhysReg reg, uint32_t slot, Type type);

// spills.c
void align_wide_spills(Allocator *a);
uint32_t add_spill_slot(Allocator *a, Type type, Point start, Point end);
uint32_t spill_slot_of(Allocator *a, Vreg vreg);
// Notes that a live value leaves `reg` before instruction `index` of the block's allocated code.
void note_eviction(Allocator *a, Vreg vreg, PhysReg reg, BlockId block, uint32_t index);
bool is_spilled_at_def(const Allocator *a, const Lifetime *value);
void insert_spills(Allocator *a);
void lay_out_spill_slots(Allocator *a);

// check.c
void check_allocation(const Allocator *a);

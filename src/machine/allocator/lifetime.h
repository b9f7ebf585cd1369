// What the register allocator knows about each value.
#pragma once

#include "machine/machine.h"

// A place in the function. Each block has one for its parameters, one for each instruction and one for its exit.
typedef uint32_t Point;
enum { NEVER = INT32_MAX };

// A set of the values that leave their block, by their `live_bit`. See liveness.c.
typedef uint64_t LiveSet;
enum {
    LOCAL_BIT = 0,   // in no set: for the values that stay in their block
    SHARED_BIT = 63, // in every set: for those that found no bit of their own
    LIVE_BITS = 64,
};

enum { NO_CLASS = 0xFF };

// What the walks need to know about one virtual register. It fills one cache line.
typedef struct {
    uint64_t prefers;         // the registers that suit all its uses
    Point start, end;         // it is dead outside these
    Point chain_end;          // the end of the last value to inherit its register
    Point next_use, last_use; // in block order, around the current point
    union {
        Point after_next;     // in the backward walk: what Allocator.ahead has for `next_use`
        Point first_loop_use; // in the forward walk: its first use in the loop that used it last
    };
    BlockId block;
    uint32_t def_index; // where its block's allocated code first has it in `def_reg`
    Vreg partner;       // it would best be `partner_unit` registers past this value's home
    uint32_t travel;    // in Allocator.travels, or 0
    PhysReg reg;        // now, or NO_REG
    PhysReg def_reg;
    PhysReg home;   // where the code so far expects it
    PhysReg wish;   // where an instruction to come needs it
    PhysReg origin; // if `is_touched`: where it was before the current instruction's moves
    uint8_t bank, units, partner_unit;
    uint8_t run_units; // of the consecutive registers that it leads
    uint8_t live_bit;
    RegClassId usual_class; // that of its def, or NO_CLASS if no operand that names it is plain
    bool is_saved;          // it has left a register on every path here, so that it can be reloaded
    bool is_finished;       // no path from `last_use` reads it again
    bool crosses_call;      // outside cold code
    bool has_recipe : 1, is_parameter : 1, is_undefined : 1;
    bool heir_crosses_call : 1, flows_back : 1;
    bool is_touched : 1, is_displaced : 1;
    bool is_deferred : 1; // only a jump uses it, whose moves will follow its recipe
    bool is_reloaded : 1, lends_slot : 1;
} Lifetime;

// The rest, which only the values that may move have.
typedef struct {
    const MachineInst *recipe; // what makes it again, if that is as cheap as a reload
    Vreg vreg;
    Point claim_from;        // for a parameter: when a value that flows back into it is first defined, or 0
    uint32_t slot;           // its SpillSlot plus one
    Vreg slot_owner;         // a parameter whose slot it shares
    Vreg web;                // for a parameter: the first of those that share its slot
    float spill_cost;        // of storing it wherever it leaves a register
    BlockId hoisted_to;      // the block that such a store was last moved to, plus one
    bool is_unread;          // with a recipe: its own block never reads the register that it is defined in
    bool is_stored_by_jumps; // with a web: it is in its slot from the start, whether or not it has a register too
} Travel;

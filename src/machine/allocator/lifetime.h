// What the register allocator knows about each value.
#pragma once

#include "machine/machine.h"

// A place in the function. Each block has one for its parameters, one for each instruction and one for its exit.
typedef uint32_t Point;
enum { NEVER = INT32_MAX };

// What the walks need to know about one virtual register. It fills one cache line.
typedef struct {
    uint64_t prefers;         // the registers that suit all its uses
    Point start, end;         // it is dead outside these
    Point chain_end;          // the end of the last value to inherit its register
    Point next_use, last_use; // in block order, around the current point
    Point first_loop_use;     // its first use in the loop that used it last
    Point dies_at;
    BlockId block;
    uint32_t global;    // its bit in the live sets, or 0, which is never set, if it stays in its block
    uint32_t def_index; // where its block's allocated code first has it in `def_reg`
    Vreg partner;       // it would best be `partner_unit` registers past this value's home
    PhysReg reg;        // now, or NO_REG
    PhysReg def_reg;
    PhysReg home; // where the code so far expects it
    PhysReg wish; // where an instruction to come needs it
    uint8_t bank, units, partner_unit;
    uint8_t run_units; // of the consecutive registers that it leads
    bool has_recipe;
    bool is_saved; // it has left a register on every path here, so that it can be reloaded
    bool is_parameter : 1, is_undefined : 1;
    bool crosses_call : 1, heir_crosses_call : 1;
    bool is_displaced : 1;
    bool is_overwritten : 1; // by a tied use that the scan has passed
    bool is_deferred : 1;    // only a jump uses it, whose moves will follow its recipe
    bool is_read : 1;        // from the register that it was defined in, or may be
    bool is_reloaded : 1, lends_slot : 1, flows_back : 1;
} Lifetime;

// The rest, which matters only for values that move.
typedef struct {
    uint32_t recipe;    // in Allocator.recipes: what makes it again, if that is as cheap as a reload
    Point touched_at;   // when `origin` was noted
    Point claim_from;   // for a parameter: when a value that flows back into it is first defined, or 0
    uint32_t slot;      // its SpillSlot plus one
    Vreg slot_owner;    // a parameter whose slot it shares
    float spill_cost;   // of storing it wherever it leaves a register
    BlockId hoisted_to; // the block that such a store was last moved to, plus one
    PhysReg origin;     // before the current instruction's moves
} Travel;

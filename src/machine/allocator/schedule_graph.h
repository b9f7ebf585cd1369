// The scheduler's state, and the graph of what must come before what.
#pragma once

#include "machine/allocator/analysis.h"

enum { MAX_REGION = 2048, NONE = UINT16_MAX };

typedef enum { AS_WRITTEN, DEPTH_FIRST, LONGEST_CHAIN_FIRST } Order;

typedef struct {
    uint32_t def, last_use; // Points
    uint32_t uses_left;     // never reaches 0 if it is used outside its block
    Vreg replaces;          // the value whose register it is to have, as in a loop's next round
    uint8_t bank, units;
    bool is_local, is_counted;
    bool is_overwritten; // by a tied use
} Usage;

// One instruction, or all from one that sets the flags to the last that reads them.
typedef struct {
    uint32_t first, end;
    uint32_t first_edge;
    uint16_t waiting_for, depth, rank;
} Unit;

typedef struct {
    uint32_t next;
    uint16_t to;
} Edge;

typedef struct {
    uint32_t banks[BANK_COUNT];
} Pressure;

struct Scheduler {
    MachineFunction *mf;
    Lifetime *values;
    Usage *usage; // by Vreg, for those that the block names
    Pressure limit;
    bool is_in_loop;
    bool may_cost_copy;      // in this block
    uint32_t next_flag_user; // no instruction between the region and this one reads or sets the flags

    // The region: a run of instructions with no call or branch.
    MachineInst *insts;
    uint32_t count, base; // `base` is the number of the first
    ARRAY(Unit) units;
    ARRAY(Edge) edges;
    uint16_t *unit_of, *by_rank, *stack;
    uint64_t ready[MAX_REGION / 64]; // by rank
    InstArray scheduled;
};

// Fills in the region's units and edges, and ranks the units in the order that they are preferred.
void build_schedule_graph(Scheduler *s, Order order);

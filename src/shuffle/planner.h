// Finds a short sequence of a target's moves that gives a byte mask. docs/shuffles.md explains the search.
#pragma once

#include "shuffle/moves.h"

typedef struct ShufflePlanner ShufflePlanner;

// The values of a plan: its sources, then a register of zeros, then the result of each step.
enum { PLAN_ZERO = MAX_SOURCES, PLAN_FIRST_STEP };

typedef struct {
    MoveUse use;
    uint32_t operands[MAX_SOURCES];
    uint32_t operand_count;
} PlanStep;

typedef struct {
    ARRAY(PlanStep) steps;
    uint32_t result;
    uint32_t cost;
} Plan;

// All that planning writes to. One thread uses it at a time, for any number of targets and modules.
struct ShuffleMemory {
    Arena tables;
    Arena work; // for one search
    ShufflePlanner *planners;
};

void shuffle_memory_init(ShuffleMemory *memory, Errors *errors);
void shuffle_memory_free(ShuffleMemory *memory);

// The target's planner, which lives in `target->shuffles`. In a loop, constants cost little.
ShufflePlanner *shuffle_planner(const Target *target, bool is_in_loop);

// The cost of the best plan, or `limit` if that is no less.
enum { NO_COST_LIMIT = 1 << 20 };
uint32_t shuffle_cost(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit);

// Each plan is replayed against its mask before it is given out.
Plan plan_shuffle(ShufflePlanner *planner, const ByteMask *mask, Arena *scratch);

// What each value of the plan holds, in terms of the sources; BYTE_ANY where that is junk.
ByteMask *replay_plan(const Plan *plan, Arena *arena);

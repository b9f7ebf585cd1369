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

// Keeps the tables that planners make of their moves, from one module to the next. Zero-initialise all but the arena.
typedef struct {
    Arena arena;
    ShufflePlanner *blanks;
} ShuffleCache;

// Starts a list of planners that draw on the cache. Any other list starts as null.
ShufflePlanner *shuffle_planners_from(ShuffleCache *cache, Arena *arena);

// Finds this target's planner in a list, or adds it. It remembers every mask. In a loop, constants cost little.
ShufflePlanner *shuffle_planner(ShufflePlanner **known, Arena *arena, const Target *target, bool is_in_loop);

// The cost of the best plan, or `limit` if that is no less.
enum { NO_COST_LIMIT = 1 << 20 };
uint32_t shuffle_cost(ShufflePlanner *planner, const ByteMask *mask, uint32_t limit);

// Each plan is replayed against its mask before it is first given out.
Plan plan_shuffle(ShufflePlanner *planner, const ByteMask *mask, Arena *scratch);

// What each value of the plan holds, in terms of the sources; BYTE_ANY where that is junk.
ByteMask *replay_plan(const Plan *plan, Arena *arena);

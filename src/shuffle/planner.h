// Finds a short sequence of a target's moves that gives a byte mask. The head of planner.c says how.
#pragma once

#include "shuffle/moves.h"

enum { NO_COST_LIMIT = 1 << 20 };

// The answer depends on this and on the target, and on nothing that was asked before.
typedef struct {
    ByteMask mask;
    uint32_t limit;  // only a cheaper plan is of interest
    bool is_in_loop; // where constants cost little
} ShuffleRequest;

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

typedef struct Repertoire Repertoire; // shuffle/search.h
typedef struct Answer Answer;
enum { ANSWER_BUCKETS = 256 };

// Each build of the planner has its own kind of repertoires and answers.
enum { BUILD = MASK_BYTES > NARROW_SHUFFLE, BUILD_COUNT = 2 };

// All that planning writes to. One thread uses it at a time, for any number of targets and modules.
struct ShuffleMemory {
    Arena tables, plans;
    Arena work; // for one search
    Repertoire *repertoires[BUILD_COUNT];
    uint32_t answer_count;
    Answer *answers[BUILD_COUNT][ANSWER_BUCKETS];
};

void shuffle_memory_init(ShuffleMemory *memory, Errors *errors);
void shuffle_memory_free(ShuffleMemory *memory);

// The cost of the best plan, or the request's limit if that is no less.
uint32_t shuffle_cost(const Target *target, const ShuffleRequest *request);

// There must be a plan under the limit. It is replayed against the mask before it is first given out.
Plan plan_shuffle(const Target *target, const ShuffleRequest *request, Arena *arena);

// What each value of the plan holds, in terms of the sources; BYTE_ANY where that is junk.
ByteMask *replay_plan(const Plan *plan, Arena *arena);

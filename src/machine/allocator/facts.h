// What the allocator's checker knows at one point: which places hold which values.
#pragma once

#include "machine/machine.h"

// That a place holds one unit of a value.
typedef struct {
    uint32_t place;
    Vreg vreg;
    uint32_t unit;
} Fact;

typedef ARRAY(Fact) Facts;
typedef struct LearnedFact LearnedFact;

typedef struct {
    Arena *arena;
    ARRAY(LearnedFact) learned; // since the set was cleared, forgotten ones too
    uint64_t cleared;           // how many were learned before that
    uint64_t *forgotten;        // by Vreg: how many had been learned when it was last forgotten
    uint32_t *buckets;          // by place, modulo their count: the latest in `learned`, plus one
    uint32_t bucket_count;
    Facts found;
} FactSet;

FactSet facts_create(Arena *arena, uint32_t vreg_count);
void facts_clear(FactSet *set);
void facts_learn(FactSet *set, Fact fact);
bool facts_include(FactSet *set, Fact fact);
void facts_forget_places(FactSet *set, uint32_t first, uint32_t count);
void facts_forget_value(FactSet *set, Vreg vreg);

// Each of these two gives a list that lasts until the next is asked for, or until facts_include.
Facts facts_about(FactSet *set, uint32_t place);
Facts facts_all(FactSet *set);

// Knows, while the simplifier walks a function, what earlier loads and stores have shown to be in memory.
#pragma once

#include "ir/rewriter.h"

enum { RECENT_ACCESS_BITS = 7 };

typedef struct MemoryEvent MemoryEvent;

typedef struct {
    Rewriter *rewriter;
    ARRAY(MemoryEvent) events;
    uint32_t state;         // the latest event that may have changed memory
    uint32_t *final_states; // by BlockId
    BlockId block;
    bool *is_captured;                        // by old Ref; null until it is needed
    uint32_t doubts;                          // how often it would have helped
    uint32_t recent[1 << RECENT_ACCESS_BITS]; // by the hash of an address: its latest event
} KnownMemory;

void known_memory_init(KnownMemory *memory, Rewriter *rewriter);

// Each old block is entered in the rewriter's order.
void known_memory_enter(KnownMemory *memory, BlockId block);

// For each translated node that is not pure, before it is built. Gives a load's value if that is known, or NO_REF.
Ref known_memory_visit(KnownMemory *memory, Ref old, const Node *node);

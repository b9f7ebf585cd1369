// The steps that study a function before any register is chosen, in the order that they run.
#pragma once

#include "machine/allocator/allocator.h"

// scan.c
typedef struct {
    IndexArray defined; // block by block
    Point end;
} Scan;

Scan scan_function(Allocator *a);

// schedule.c
void schedule_blocks(Allocator *a);

// loops.c
bool find_loops(Allocator *a); // returns whether there are any
void extend_through_loops(const Allocator *a);
void measure_loops(Allocator *a, const Scan *scan);

// liveness.c
void find_live_sets(Allocator *a, Scan *scan, bool has_loops);
// Overwrites as much of `set` as the block's own and earlier values take.
void find_live_out(const Allocator *a, BlockId block, uint64_t *set);

// hints.c
void gather_hints(Allocator *a);

// The memory of loaded code, which all the loads of a process share. Any thread may call these.
#pragma once

#include "output/jit/function_table.h"
#include "output/object.h"

// In the order of their addresses. QEMU would report constants and code as one mapping if they were neighbours.
typedef enum { PART_CONSTANTS, PART_VARIABLES, PART_CODE, PART_COUNT } Part;

// One load's memory. Its parts are within 2 GiB of each other.
typedef struct {
    struct Region *region; // null if there is none
    uint8_t *starts[PART_COUNT];
    size_t sizes[PART_COUNT];
    bool is_sealed;
    bool has_thread_locals; // whose owner is this allotment
} Allotment;

// The memory is zero and writable, and each part is aligned to its size or to a page. Sets `allotment` as soon as there
// is one, so that the caller can release it after a failure.
void allot_memory(Allotment *allotment, const Target *host, const uint64_t sizes[PART_COUNT], uint32_t function_count,
                  Errors *errors);

// Makes the constants read-only and the code executable, and shows unwinders the functions, which are in order.
void seal_memory(Allotment *allotment, const UnwoundFunction *functions, uint32_t count, Errors *errors);

void release_memory(const Allotment *allotment);

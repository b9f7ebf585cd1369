// Reserves addresses that unwinders take for a shared library, whose table of functions the caller fills in.
#pragma once

#include "output/object.h"

typedef struct {
    uint8_t *start;
    size_t size;
    void *library; // null if the system would not allow one; unwinders then know nothing of the addresses
} Reservation;

// The memory is zero, readable and writable, and the table is its last `table_size` bytes. Both sizes are whole pages.
// `start` is null if there is no room.
Reservation reserve_addresses(const Target *host, size_t size, size_t table_size);
void release_addresses(Reservation reservation);

// Whether the table is .ARM.exidx, and not .eh_frame_hdr.
static inline bool has_exception_index(const Target *host) { return host->arch->encoding->unwind_opcodes; }

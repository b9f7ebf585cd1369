// The table in which an unwinder looks up the functions of one region, while other threads add and remove them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each function needs this much of the code's addresses, though not of its memory.
enum { CODE_BYTES_PER_FUNCTION = 512 };

typedef struct {
    const uint8_t *code;
    uint8_t *start;
    bool is_exception_index; // .ARM.exidx, and not .eh_frame_hdr
    size_t ready_bytes;      // of the code: past that, the entries have never been written
    const uint8_t *zeros;    // within an .eh_frame_hdr
} FunctionTable;

typedef struct {
    const uint8_t *code, *description; // the second is in .eh_frame or .ARM.extab
} UnwoundFunction;

size_t function_table_size(size_t code_size);

// The table's memory is zero, and lies above the code.
void function_table_begin(FunctionTable *table, size_t size);

// Prepares for functions in the code up to this offset. One thread at a time.
void function_table_extend(FunctionTable *table, size_t end);

// Makes these, in the order of their addresses, the functions of a block of the code. None may hold its last word.
void function_table_set(const FunctionTable *table, size_t offset, size_t size, const UnwoundFunction *functions,
                        size_t count);
void function_table_clear(const FunctionTable *table, size_t offset, size_t size);

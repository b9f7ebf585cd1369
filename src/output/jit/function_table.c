// Unwinders search the table by halves and take no lock, so it must be in order at every moment, and its length is
// fixed. So each stretch of the code owns one entry, and a block of code keeps its functions in the entries that it
// owns. Whatever is written there names an address within the block, which is all that a search for another block's
// function learns from it. An entry that is still zero names the table itself, which is above all the code.
#include "output/jit/function_table.h"

#include <stdatomic.h>

enum { DW_EH_PE_UDATA4 = 0x03, DW_EH_PE_PCREL_SDATA4 = 0x1B, DW_EH_PE_DATAREL_SDATA4 = 0x3B, CANNOT_UNWIND = 1 };

// Both are distances: in .ARM.exidx, of 31 bits and from the field itself; otherwise from the header.
typedef struct {
    _Atomic uint32_t code, description;
} Entry;

typedef struct {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    int32_t frames; // the distance to an .eh_frame, for an unwinder that does not search
    uint32_t count;
} Header;

// The table ends with zeros, which read as an empty .eh_frame and as the description of no code.
enum { CLOSING_ZEROS = 64 };

size_t function_table_size(size_t code_size) {
    return sizeof(Header) + code_size / CODE_BYTES_PER_FUNCTION * sizeof(Entry) + CLOSING_ZEROS;
}

void function_table_begin(FunctionTable *table, size_t size) {
    if (table->is_exception_index) return;
    table->zeros = table->start + size - CLOSING_ZEROS / 2;
    Header *header = (Header *)table->start;
    *header = (Header){1,
                       DW_EH_PE_PCREL_SDATA4,
                       DW_EH_PE_UDATA4,
                       DW_EH_PE_DATAREL_SDATA4,
                       (int32_t)(table->zeros - (const uint8_t *)&header->frames),
                       (uint32_t)((size - sizeof *header - CLOSING_ZEROS) / sizeof(Entry))};
}

static uint32_t distance(const FunctionTable *table, const _Atomic uint32_t *field, const uint8_t *to) {
    if (table->is_exception_index) return (uint32_t)(to - (const uint8_t *)field) & INT32_MAX;
    return (uint32_t)(to - table->start);
}

// Without a description, unwinding stops there.
static void set_entry(const FunctionTable *table, size_t offset, UnwoundFunction function) {
    Entry *entry = (Entry *)(table->start + (table->is_exception_index ? 0 : sizeof(Header)));
    entry += offset / CODE_BYTES_PER_FUNCTION;
    const uint8_t *description = function.description ? function.description : table->zeros;
    atomic_store_explicit(&entry->code, distance(table, &entry->code, function.code), memory_order_relaxed);
    atomic_store_explicit(&entry->description,
                          description ? distance(table, &entry->description, description) : CANNOT_UNWIND,
                          memory_order_relaxed);
}

void function_table_set(const FunctionTable *table, size_t offset, size_t size, const UnwoundFunction *functions,
                        size_t count) {
    const UnwoundFunction filler = {table->code + offset + size - sizeof(uint32_t), NULL};
    for (size_t i = 0; i < size / CODE_BYTES_PER_FUNCTION; i++)
        set_entry(table, offset + i * CODE_BYTES_PER_FUNCTION, i < count ? functions[i] : filler);
}

void function_table_clear(const FunctionTable *table, size_t offset, size_t size) {
    for (size_t at = offset; at < offset + size; at += CODE_BYTES_PER_FUNCTION)
        set_entry(table, at, (UnwoundFunction){table->code + at, NULL});
}

void function_table_extend(FunctionTable *table, size_t end) {
    if (end <= table->ready_bytes) return;
    function_table_clear(table, table->ready_bytes, end - table->ready_bytes);
    table->ready_bytes = end;
}

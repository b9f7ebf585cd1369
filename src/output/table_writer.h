// Appends the numbers of DWARF and of the unwinding tables to an array of bytes.
#pragma once

#include "output/object.h"

// How a table says that it holds an address.
enum {
    DW_EH_PE_ULEB128 = 0x01,
    DW_EH_PE_PCREL_SDATA4 = 0x1B,
    DW_EH_PE_INDIRECT_PCREL_SDATA4 = 0x9B, // of a TableEntry's cell
    DW_EH_PE_OMIT = 0xFF,
};

typedef struct {
    Object *object;
    ByteArray *bytes;
} TableWriter;

static inline void put_byte(const TableWriter *w, uint32_t byte) {
    ARRAY_PUSH(w->object->arena, *w->bytes, (uint8_t)byte);
}

static inline void put_integer(const TableWriter *w, uint32_t value, uint32_t size) {
    ARRAY_RESERVE(w->object->arena, *w->bytes, size);
    store_integer(w->bytes->items + w->bytes->count, value, size, w->object->target->layout.big_endian);
    w->bytes->count += size;
}

static inline uint32_t unsigned_size(uint32_t value) { return floor_log2(value | 1) / 7 + 1; }

static inline void put_unsigned(const TableWriter *w, uint64_t value) {
    for (; value >= 0x80; value >>= 7) put_byte(w, (uint32_t)value | 0x80);
    put_byte(w, (uint32_t)value);
}

static inline void put_signed(const TableWriter *w, int64_t value) {
    for (; !fits_signed(value, 7); value >>= 7) put_byte(w, (uint32_t)value | 0x80);
    put_byte(w, (uint32_t)value & 0x7F);
}

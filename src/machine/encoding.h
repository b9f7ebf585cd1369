// How a target turns finished instructions into bytes and into assembly text.
#pragma once

#include "base/text.h"
#include "machine/machine.h"

// The encoder may write this many bytes for one instruction.
enum { MAX_ENCODED_BYTES = 128 };

typedef struct {
    uint32_t offset; // from the start of the buffer
    uint32_t type;   // an ELF relocation type
    Place to;        // a symbol, constant, block or jump table; its `offset` is the addend
} Fixup;

typedef struct Encoder {
    const MachineFunction *mf;
    uint8_t *start, *cursor;
    ARRAY(Fixup) fixups;
} Encoder;

static inline void encode_byte(Encoder *e, uint32_t byte) { *e->cursor++ = (uint8_t)byte; }

static inline void encode_word(Encoder *e, uint32_t word) {
    const bool big_endian = e->mf->target->layout.big_endian;
    for (uint32_t i = 0; i < 4; i++) encode_byte(e, word >> 8 * (big_endian ? 3 - i : i));
}

// Asks for a relocation `ahead` bytes past the cursor. One to a block is resolved at once, by `patch`; if that
// reports it out of reach, the instruction is marked INST_FAR and encoded again.
static inline void encode_fixup(Encoder *e, uint32_t ahead, uint32_t type, Place to) {
    ARRAY_PUSH(e->mf->arena, e->fixups, (Fixup){(uint32_t)(e->cursor - e->start) + ahead, type, to});
}

typedef struct Printer {
    const MachineFunction *mf;
    Text *text;
    // Writes the name of a symbol, constant, block or jump table, quoted if need be, without the place's offset.
    void (*label)(struct Printer *p, Place place);
    uint32_t next_local_label; // for a target that needs labels of its own, unique in the file
} Printer;

struct Encoding {
    uint16_t elf_machine;
    uint32_t (*elf_flags)(const Target *target); // may be null
    bool addends_in_place;                       // REL rather than RELA
    uint32_t pointer_relocation;
    uint32_t absolute32_relocation;
    uint32_t relative32_relocation;
    uint32_t relative64_relocation;
    // A jump table is in read-only data: for each entry 32 bits, the block's address minus the table's.
    uint32_t jump_table_relocation;
    uint32_t function_alignment;
    const char *comment; // what opens one in assembly

    // For .eh_frame: the state on entry to a function. A `code_alignment` of 0 means that the target has none.
    struct {
        uint8_t code_alignment, return_address_register, stack_pointer_register;
        int8_t data_alignment;
        uint8_t entry_frame_offset; // if not 0, the return address is saved that far below the frame address
    } dwarf;

    void (*encode)(Encoder *e, const MachineInst *inst);

    // Writes whole lines, each opening with a tab, that GNU as turns into the same bytes.
    void (*print)(Printer *p, const MachineInst *inst);

    // Fills `size` bytes with instructions that do nothing.
    void (*pad)(const Target *target, uint8_t *bytes, uint32_t size);

    // Applies a relocation at `bytes`, which will run at `address`; `value` is the symbol plus the addend.
    // Returns false if it is out of reach.
    bool (*patch)(const Target *target, uint32_t type, uint8_t *bytes, uint64_t address, uint64_t value);
};

// How a target turns finished instructions into bytes and into assembly text.
#pragma once

#include "base/text.h"
#include "machine/fixups.h"
#include "machine/machine.h"

#include <endian.h>

// The encoder may write this many bytes for one instruction.
enum { MAX_ENCODED_BYTES = 128 };

typedef struct {
    uint32_t offset; // from the start of the buffer
    FixupKind kind;
    Place to; // a symbol, constant, block or jump table; its `offset` is the addend
} Fixup;

typedef struct Encoder {
    const MachineFunction *mf;
    uint8_t *start, *cursor;
    ARRAY(Fixup) fixups;
} Encoder;

static inline void encode_word(Encoder *e, uint32_t word) {
    word = e->mf->target->layout.big_endian ? htobe32(word) : htole32(word);
    memcpy(e->cursor, &word, sizeof word);
    e->cursor += sizeof word;
}

// Leaves a fixup `ahead` bytes past the cursor. An instruction whose place is a block leaves just one,
// which `patch` resolves; if that reports it out of reach, the instruction is marked INST_FAR and encoded again.
static inline void encode_fixup(Encoder *e, uint32_t ahead, FixupKind kind, Place to) {
    ARRAY_PUSH(e->mf->arena, e->fixups, (Fixup){(uint32_t)(e->cursor - e->start) + ahead, kind, to});
}

enum { MAX_UNWIND_OPCODES = 32 };

typedef struct Printer {
    const MachineFunction *mf;
    Text *text;
    // Writes the name of a symbol, constant, block or jump table, quoted if need be, without the place's offset.
    void (*label)(struct Printer *p, Place place);
    void *context;             // for `label`
    uint32_t next_local_label; // for a target that needs labels of its own, unique in the function
} Printer;

typedef struct Linking Linking;

struct Encoding {
    const Linking *linking;
    uint32_t function_alignment;
    uint32_t short_reach; // in bytes: every branch goes at least so far back, and one less forward, without INST_FAR
    const char *comment;  // what opens one in assembly

    // For .eh_frame: the state on entry to a function. A `code_alignment` of 0 means that the target has none.
    struct {
        uint8_t code_alignment, return_address_register, stack_pointer_register;
        int8_t data_alignment;
        uint8_t entry_frame_offset; // if not 0, the return address is saved that far below the frame address
    } dwarf;

    void (*encode)(Encoder *e, const MachineInst *inst);

    // Writes whole lines, each opening with a tab, that GNU as turns into the same bytes.
    void (*print)(Printer *p, const MachineInst *inst);

    // For people: the name of one of the target's own instructions, at any stage.
    const char *(*mnemonic)(const MachineInst *inst);

    // Fills `size` bytes with instructions that do nothing.
    void (*pad)(const Target *target, uint8_t *bytes, uint32_t size);

    // Applies a fixup at `bytes`, which will run at `address`; `value` is the symbol plus the addend.
    // Returns false if it is out of reach.
    bool (*patch)(const Target *target, FixupKind kind, uint8_t *bytes, uint64_t address, uint64_t value);

    // The rest may be null.
    // Directives that open the file, such as `.syntax`; and that go before each function's label, such as `.arch`.
    void (*print_file_start)(Text *text, const Target *target);
    void (*print_function_start)(Printer *p);

    // Those that let GNU as take all that riffle's own assembler does, before a module's or a function's assembly.
    void (*print_assembly_start)(Text *text, const Target *target);

    // The mapping symbol, such as `$a`, that marks the start of code. Data among code is marked `$d`.
    const char *code_mapping_symbol;

    // For .ARM.exidx: writes the opcodes that undo the function's prologue, in the order they run and without
    // `finish`, and returns their number. The output adds the table entries, or `.fnstart` to `.fnend`.
    uint32_t (*unwind_opcodes)(const MachineFunction *mf, uint8_t opcodes[MAX_UNWIND_OPCODES]);

    // How far into the function its local entry point lies. `print` writes the `.localentry` itself.
    uint32_t (*local_entry_offset)(const MachineFunction *mf);

    // Whether a function's symbol names a descriptor in .opd, which the output then writes.
    bool (*has_function_descriptors)(const Target *target);
};

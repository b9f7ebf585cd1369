// Writes the unwinding tables of ARM's exception-handling ABI: in its compact model, but for functions with handlers.
#include "output/unwind.h"

enum {
    CANNOT_UNWIND = 1,
    OPCODE_FINISH = 0xB0,
    SHORT_FORMAT = 0x80, // followed by three opcodes
    LONG_FORMAT = 0x81,  // followed by the number of further words, then the opcodes
    SHORT_FORMAT_OPCODES = 3,
};

// Adds a table that goes with a section of code.
static SectionId new_table(Object *object, SectionId code, const char *base, SectionKind kind, uint32_t flags) {
    Text name = {object->arena, {0}};
    text_format(&name, "%s%s", base, code == object->text ? "" : section_at(object, code)->name);
    return object_new_section(object, name.chars.items, section_at(object, code)->comdat, kind, flags);
}

static SectionId index_for(Object *object, SectionId code) {
    if (section_at(object, code)->exception_index) return section_at(object, code)->exception_index;
    const SectionId index = new_table(object, code, ".ARM.exidx", SECTION_EXCEPTION_INDEX, IS_LOADED | IS_ORDERED);
    section_at(object, index)->ordered_by = code;
    section_at(object, code)->exception_index = index;
    return index;
}

static SectionId table_for(Object *object, SectionId code) {
    if (section_at(object, code)->exception_table) return section_at(object, code)->exception_table;
    const SectionId table = new_table(object, code, ".ARM.extab", SECTION_BYTES, IS_LOADED);
    section_at(object, code)->exception_table = table;
    return table;
}

// Bytes fill each word from its most significant end.
static void store_words(const Object *object, Location at, const uint8_t *bytes, uint32_t words) {
    const uint32_t flip = object->target->layout.big_endian ? 0 : 3;
    for (uint32_t i = 0; i < words * 4; i++) bytes_at(object, at)[i ^ flip] = bytes[i];
}

// This relocation changes nothing, but makes the linker bring in the routine that reads the entry.
static void require_personality(Object *object, Location entry, const char *name) {
    relocate_to_symbol(object, entry, FIXUP_DEPENDENCE, module_runtime_symbol(object->module, name), 0);
}

// The opcodes follow two bytes, which are for the format.
typedef struct {
    uint8_t bytes[MAX_UNWIND_OPCODES + 8];
    uint32_t count;
} Opcodes;

static Opcodes opcodes_of(const FunctionCode *function) {
    Opcodes opcodes;
    memset(opcodes.bytes, OPCODE_FINISH, sizeof opcodes.bytes);
    opcodes.count = function->unwind_opcodes.count;
    if (opcodes.count) memcpy(opcodes.bytes + 2, function->unwind_opcodes.items, opcodes.count);
    return opcodes;
}

static Location add_long_format(Object *object, SectionId table, Opcodes opcodes) {
    const uint32_t words = (opcodes.count + 2 + 3) / 4;
    opcodes.bytes[0] = LONG_FORMAT;
    opcodes.bytes[1] = (uint8_t)(words - 1);
    const Location at = object_reserve(object, table, (words + UINT64_C(1)) * 4, 4); // a zero word: no handlers
    store_words(object, at, opcodes.bytes, words);
    return at;
}

// JIT code may lie too far from the routine for 31 bits, and so names a jump to it.
static void relocate_to_personality(Object *object, Location at, SymbolId routine) {
    if (!object->target->is_jit) {
        relocate_to_symbol(object, at, FIXUP_RELATIVE31, routine, 0);
        return;
    }
    const uint32_t jump_through_next_word = 0xE51FF004; // ldr pc, [pc, #-4]
    const Location jump = object_reserve(object, object->text, 8, 4);
    store_integer(bytes_at(object, jump), jump_through_next_word, 4, object->target->layout.big_endian);
    relocate_to_symbol(object, (Location){jump.section, jump.offset + 4}, FIXUP_ABSOLUTE32, routine, 0);
    relocate_to_location(object, at, FIXUP_RELATIVE31, jump, 0);
}

// The routine's address, the number of further words of opcodes, the opcodes, and the handlers.
static Location add_generic_format(Object *object, SectionId table, const FunctionCode *function) {
    Opcodes opcodes = opcodes_of(function);
    const uint32_t words = (opcodes.count + 1 + 3) / 4;
    opcodes.bytes[1] = (uint8_t)(words - 1);
    const Location at = object_reserve(object, table, (words + UINT64_C(1)) * 4, 4);
    relocate_to_personality(object, at, function->handlers->personality.symbol);
    store_words(object, (Location){table, at.offset + 4}, opcodes.bytes + 1, words);
    (void)add_handler_table(object, function, table);
    return at;
}

void add_exception_index_entry(Object *object, const FunctionCode *function, Location start) {
    if (object->target->is_jit) {
        object->unwind_table = table_for(object, object->text);
        const UnwindEntry entry = {start, function->handlers
                                              ? add_generic_format(object, object->unwind_table, function)
                                              : add_long_format(object, object->unwind_table, opcodes_of(function))};
        ARRAY_PUSH(object->arena, object->unwind_entries, entry);
        return;
    }
    const SectionId code = start.section, index = index_for(object, code);
    const Location entry = object_reserve(object, index, 8, 4), description = {index, entry.offset + 4};
    relocate_to_location(object, entry, FIXUP_RELATIVE31, start, 0);
    if (!function->can_unwind) {
        store_integer(bytes_at(object, description), CANNOT_UNWIND, 4, object->target->layout.big_endian);
        return;
    }
    if (function->handlers) {
        const Location at = add_generic_format(object, table_for(object, code), function);
        relocate_to_location(object, description, FIXUP_RELATIVE31, at, 0);
        return;
    }
    Opcodes opcodes = opcodes_of(function);
    if (opcodes.count <= SHORT_FORMAT_OPCODES) {
        opcodes.bytes[1] = SHORT_FORMAT;
        store_words(object, description, opcodes.bytes + 1, 1);
        require_personality(object, entry, "__aeabi_unwind_cpp_pr0");
        return;
    }
    const Location at = add_long_format(object, table_for(object, code), opcodes);
    require_personality(object, entry, "__aeabi_unwind_cpp_pr1");
    relocate_to_location(object, description, FIXUP_RELATIVE31, at, 0);
}

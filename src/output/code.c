// Puts a function's code into its object, with its jump tables, constants, relocations and unwinding tables.
#include "output/unwind.h"

enum { DESCRIPTOR_WORDS = 3 };

static const Location *add_jump_tables(Object *object, const FunctionCode *code, FunctionExtent *extent) {
    const Symbol *symbol = symbol_at(object->module, code->symbol);
    extent->jump_table_section = object_section_for(object, ".rodata", symbol, SECTION_BYTES, IS_LOADED);
    Location *tables = ARENA_NEW(object->arena, Location, code->jump_tables.count);
    for (uint32_t t = 0; t < code->jump_tables.count; t++) {
        const IndexArray entries = code->jump_tables.items[t];
        tables[t] = object_reserve(object, extent->jump_table_section, entries.count * UINT64_C(4), 4);
        for (uint32_t i = 0, offset = 0; i < entries.count; i++, offset += 4) {
            const Location block = {extent->start.section, extent->start.offset + entries.items[i]};
            relocate_to_location(object, (Location){tables[t].section, tables[t].offset + offset}, FIXUP_RELATIVE32,
                                 block, offset);
        }
    }
    return tables;
}

static void add_relocation(Object *object, const Reference *reference, Location at, const Location *jump_tables) {
    const FixupKind kind = reference->fixup;
    const int32_t addend = reference->addend;
    switch (reference->kind) {
    case REFERS_TO_SYMBOL: relocate_to_symbol(object, at, kind, reference->id, addend); break;
    case REFERS_TO_RUNTIME:
        relocate_to_symbol(object, at, kind, module_runtime_symbol(object->module, reference->content.chars), addend);
        break;
    case REFERS_TO_CONSTANT:
        relocate_to_location(object, at, kind, object_constant(object, reference->content), addend);
        break;
    case REFERS_TO_JUMP_TABLE: relocate_to_location(object, at, kind, jump_tables[reference->id], addend); break;
    case MARKS_DATA: object_add_mapping_symbol(object, "$d", at); break;
    case MARKS_CODE: object_add_mapping_symbol(object, object->encoding->code_mapping_symbol, at); break;
    }
}

// The code's address, the TOC's, and an unused word.
static Location add_descriptor(Object *object, Location code) {
    const uint32_t word = object_pointer_bytes(object);
    const Location at =
        object_reserve(object, object_descriptor_section(object), (uint64_t)DESCRIPTOR_WORDS * word, word);
    relocate_to_location(object, at, object_pointer_fixup(object), code, 0);
    relocate_to_location(object, (Location){at.section, at.offset + word}, FIXUP_TOC_BASE, (Location){NO_SECTION, 0},
                         0);
    return at;
}

static void put_type_hash(Object *object, const Symbol *symbol, Location room, Location code) {
    uint8_t *bytes = bytes_at(object, code) - sizeof symbol->type_hash;
    for (size_t i = 0; i < COUNT_OF(symbol->type_hash); i++, bytes += sizeof(uint32_t))
        store_integer(bytes, symbol->type_hash[i], sizeof(uint32_t), object->target->layout.big_endian);
    if (object->encoding->code_mapping_symbol) object_add_mapping_symbol(object, "$d", room);
}

static FunctionExtent place_code(Object *object, const FunctionCode *code) {
    const Encoding *encoding = object->encoding;
    const Symbol *symbol = symbol_at(object->module, code->symbol);
    const SectionId chosen = object_definition(object, code->symbol)->code.section; // for its inline assembly
    const SectionId section = chosen ? chosen : object_home_of(object, symbol);
    const Location gap = {section, section_size(section_at(object, section))};
    const uint32_t prefix_bytes = type_hash_room(symbol, code->alignment);
    const Location room = object_reserve(object, section, (uint64_t)prefix_bytes + code->size, code->alignment);
    const Location start = {section, room.offset + prefix_bytes};
    if (room.offset > gap.offset)
        encoding->pad(object->target, bytes_at(object, gap), (uint32_t)(room.offset - gap.offset));
    if (prefix_bytes) put_type_hash(object, symbol, room, start);
    if (encoding->code_mapping_symbol && (!gap.offset || prefix_bytes))
        object_add_mapping_symbol(object, encoding->code_mapping_symbol, start);
    memcpy(bytes_at(object, start), code->bytes, code->size);
    return (FunctionExtent){.start = start};
}

FunctionExtent object_add_function(Object *object, const FunctionCode *code) {
    FunctionExtent extent = place_code(object, code);
    const Location *jump_tables = code->jump_tables.count ? add_jump_tables(object, code, &extent) : NULL;
    for (uint32_t i = 0; i < code->references.count; i++) {
        const Reference *reference = &code->references.items[i];
        add_relocation(object, reference, (Location){extent.start.section, extent.start.offset + reference->offset},
                       jump_tables);
    }
    const Symbol *symbol = symbol_at(object->module, code->symbol);
    for (uint32_t i = 0; i < symbol->labels.count; i++)
        object_definition(object, symbol->labels.items[i])->location =
            (Location){extent.start.section, extent.start.offset + code->label_offsets[i]};
    if (has_frame_description(object->encoding, code)) {
        if (code->handlers)
            extent.handler_section = object_section_for(object, ".gcc_except_table", symbol, SECTION_BYTES, IS_LOADED);
        add_frame_description(object, code, extent);
    }
    if (object->encoding->unwind_opcodes) add_exception_index_entry(object, code, extent.start);
    if (code->lines.count)
        ARRAY_PUSH(object->arena, object->source_maps,
                   (SourceMap){code->symbol, extent.start, code->size, code->lines.count,
                               arena_copy(object->arena, code->lines.items, code->lines.count * sizeof(LineMark))});

    const Location location = object_has_descriptors(object) ? add_descriptor(object, extent.start) : extent.start;
    Definition *definition = object_definition(object, code->symbol);
    definition->location = location;
    definition->code = extent.start;
    definition->size = code->size;
    definition->local_entry_offset = code->local_entry_offset;
    return extent;
}

// Assembles a finished function into its object. Every instruction is encoded once, into a draft, and a branch once
// more if it turns out to be far. When all branches reach, the draft is copied into place, with padding before aligned
// blocks.
#include "output/unwind.h"

#include <elf.h>

// After this many rounds every branch is made far, so that a chain of growing branches cannot take quadratic time.
enum { MAX_ROUNDS = 16, PATCHED_BYTES = 8, USUAL_INSTRUCTION_BYTES = 6, DESCRIPTOR_WORDS = 3 };

// A point in the draft whose final offset matters: the start of a block, a branch, or an unwinding rule.
typedef struct {
    MachineInst *inst; // null for a block
    BlockId block;
    uint32_t draft_offset, draft_size;
    uint32_t offset, size;             // in the section; a block's size is that of the padding before it
    uint32_t encoded_at;               // a branch's bytes in the draft, where a far form follows the whole function
    uint32_t first_fixup, fixup_count; // a branch's own
} Mark;

typedef struct {
    Object *object;
    MachineFunction *mf;
    ByteArray draft;
    uint32_t draft_size; // of the function
    Encoder encoder;
    ARRAY(Fixup) branch_fixups; // with offsets within their branch
    ARRAY(Mark) marks;
    uint32_t *block_offsets; // in the section
    Location *jump_tables;
    FunctionExtent extent;
} Assembler;

static uint32_t drafted_bytes(const Assembler *a) { return (uint32_t)(a->encoder.cursor - a->encoder.start); }

static inline void add_mark(Assembler *a, MachineInst *inst, BlockId block, uint32_t offset) {
    const Mark mark = {.inst = inst, .block = block, .draft_offset = offset, .draft_size = drafted_bytes(a) - offset};
    ARRAY_PUSH(a->mf->arena, a->marks, mark);
}

// Makes room for an instruction, and returns the last place at which one may begin.
static inline const uint8_t *make_room(Assembler *a) {
    a->draft.count = drafted_bytes(a);
    ARRAY_RESERVE(a->mf->arena, a->draft, MAX_ENCODED_BYTES + PATCHED_BYTES);
    a->encoder.start = a->draft.items;
    a->encoder.cursor = a->draft.items + a->draft.count;
    return a->draft.items + (a->draft.capacity - MAX_ENCODED_BYTES - PATCHED_BYTES);
}

// Gives the mark the bytes from `start` on, and the fixups from `first_fixup` on.
static void keep_branch(Assembler *a, Mark *mark, uint32_t start, uint32_t first_fixup) {
    mark->encoded_at = start;
    mark->size = drafted_bytes(a) - start;
    mark->first_fixup = a->branch_fixups.count;
    mark->fixup_count = a->encoder.fixups.count - first_fixup;
    for (uint32_t i = first_fixup; i < a->encoder.fixups.count; i++) {
        ARRAY_PUSH(a->mf->arena, a->branch_fixups, a->encoder.fixups.items[i]);
        ARRAY_LAST(a->branch_fixups).offset -= start;
    }
    a->encoder.fixups.count = first_fixup;
}

// Makes a mark of the instruction just encoded, if it refers to a block.
static void note_fixups(Assembler *a, MachineInst *inst, uint32_t start, uint32_t first_fixup) {
    for (uint32_t i = first_fixup; i < a->encoder.fixups.count; i++) {
        if (a->encoder.fixups.items[i].to.kind != PLACE_BLOCK) continue;
        add_mark(a, inst, NO_BLOCK, start);
        keep_branch(a, &ARRAY_LAST(a->marks), start, first_fixup);
    }
}

static void draft_block(Assembler *a, InstArray insts) {
    Encoder *e = &a->encoder;
    void (*const encode)(Encoder *, const MachineInst *) = a->object->encoding->encode;
    const uint8_t *limit = make_room(a);
    for (MachineInst *inst = insts.items; inst != insts.items + insts.count; inst++) {
        if (inst->opcode < MI_FIRST_TARGET_OPCODE && inst->opcode != MI_JUMP) {
            if (is_unwind_rule(inst)) add_mark(a, inst, NO_BLOCK, drafted_bytes(a));
            continue;
        }
        if (e->cursor > limit) limit = make_room(a);
        const uint8_t *start = e->cursor;
        const uint32_t first_fixup = e->fixups.count;
        encode(e, inst);
        if (e->fixups.count != first_fixup) note_fixups(a, inst, (uint32_t)(start - e->start), first_fixup);
    }
}

static void draft_function(Assembler *a) {
    MachineFunction *mf = a->mf;
    size_t inst_count = 0;
    for (uint32_t i = 0; i < mf->layout.count; i++) inst_count += mf->blocks.items[mf->layout.items[i]].insts.count;
    ARRAY_RESERVE(mf->arena, a->draft, inst_count * USUAL_INSTRUCTION_BYTES + MAX_ENCODED_BYTES);
    a->encoder.start = a->encoder.cursor = a->draft.items;
    ARRAY_RESERVE(mf->arena, a->marks, (size_t)mf->layout.count * 3);
    ARRAY_RESERVE(mf->arena, a->branch_fixups, (size_t)mf->layout.count * 2);
    for (uint32_t i = 0; i < mf->layout.count; i++) {
        add_mark(a, NULL, mf->layout.items[i], drafted_bytes(a));
        draft_block(a, mf->blocks.items[mf->layout.items[i]].insts);
    }
    a->draft_size = drafted_bytes(a);
}

static void place_marks(Assembler *a) {
    Section *section = section_at(a->object, a->extent.start.section);
    uint32_t shift = (uint32_t)a->extent.start.offset;
    for (uint32_t i = 0; i < a->marks.count; i++) {
        Mark *mark = &a->marks.items[i];
        mark->offset = mark->draft_offset + shift;
        if (!mark->inst) {
            const uint32_t alignment = UINT32_C(1) << a->mf->blocks.items[mark->block].alignment;
            section->alignment = max_u32(section->alignment, alignment);
            a->block_offsets[mark->block] = (uint32_t)align_up(mark->offset, alignment);
            mark->size = a->block_offsets[mark->block] - mark->offset;
        }
        shift += mark->size - mark->draft_size;
    }
    a->extent.size = a->draft_size + shift - (uint32_t)a->extent.start.offset;
}

static bool patch_branch(const Assembler *a, const Mark *mark, const Fixup *fixup, uint8_t *bytes) {
    const int64_t value = (int64_t)a->block_offsets[fixup->to.id] + fixup->to.offset;
    return a->object->encoding->patch(a->mf->target, fixup->type, bytes, mark->offset + fixup->offset, (uint64_t)value);
}

static bool reaches(const Assembler *a, const Mark *mark) {
    for (uint32_t i = 0; i < mark->fixup_count; i++) {
        const Fixup *fixup = &a->branch_fixups.items[mark->first_fixup + i];
        uint8_t trial[PATCHED_BYTES];
        memcpy(trial, a->draft.items + mark->encoded_at + fixup->offset, sizeof trial);
        if (fixup->to.kind == PLACE_BLOCK && !patch_branch(a, mark, fixup, trial)) return false;
    }
    return true;
}

static void relax_branches(Assembler *a) {
    bool has_grown = true;
    for (uint32_t round = 1; has_grown; round++) {
        place_marks(a);
        has_grown = false;
        for (Mark *mark = a->marks.items; mark != a->marks.items + a->marks.count; mark++) {
            if (!mark->fixup_count || mark->inst->flags & INST_FAR || (round < MAX_ROUNDS && reaches(a, mark)))
                continue;
            const uint32_t start = drafted_bytes(a), first_fixup = a->encoder.fixups.count;
            mark->inst->flags |= INST_FAR;
            make_room(a);
            a->object->encoding->encode(&a->encoder, mark->inst);
            keep_branch(a, mark, start, first_fixup);
            has_grown = true;
        }
    }
}

static void copy_branch(const Assembler *a, const Mark *mark, uint8_t *bytes) {
    memcpy(bytes, a->draft.items + mark->encoded_at, mark->size);
    for (uint32_t i = 0; i < mark->fixup_count; i++) {
        const Fixup *fixup = &a->branch_fixups.items[mark->first_fixup + i];
        if (fixup->to.kind == PLACE_BLOCK && !patch_branch(a, mark, fixup, bytes + fixup->offset))
            function_fail(a->mf->fn, ERROR_LIMIT, "it is too long for a branch to cross");
    }
}

static void copy_into_place(const Assembler *a) {
    const SectionId section = a->extent.start.section;
    object_reserve(a->object, section, a->extent.size, 1);
    uint8_t *bytes = bytes_at(a->object, (Location){section, 0});
    for (uint32_t i = 0; i < a->marks.count; i++) {
        const Mark *mark = &a->marks.items[i];
        const uint32_t from = mark->draft_offset + mark->draft_size;
        const uint32_t to = i + 1 < a->marks.count ? mark[1].draft_offset : a->draft_size;
        if (to > from) memcpy(bytes + mark->offset + mark->size, a->draft.items + from, to - from);
        if (mark->fixup_count)
            copy_branch(a, mark, bytes + mark->offset);
        else if (mark->size)
            a->object->encoding->pad(a->mf->target, bytes + mark->offset, mark->size);
    }
}

static void add_jump_tables(Assembler *a) {
    Object *object = a->object;
    const MachineFunction *mf = a->mf;
    const Symbol *symbol = symbol_at(object->module, mf->fn->symbol);
    a->extent.jump_table_section = object_section_for(object, ".rodata", symbol, SHT_PROGBITS, SHF_ALLOC);
    a->jump_tables = ARENA_NEW(mf->arena, Location, mf->jump_tables.count);
    for (uint32_t t = 0; t < mf->jump_tables.count; t++) {
        const IndexArray blocks = mf->jump_tables.items[t];
        const Location table = object_reserve(object, a->extent.jump_table_section, blocks.count * UINT64_C(4), 4);
        a->jump_tables[t] = table;
        for (uint32_t i = 0, offset = 0; i < blocks.count; i++, offset += 4) {
            const Location block = {a->extent.start.section, a->block_offsets[blocks.items[i]]};
            relocate_to_location(object, (Location){table.section, table.offset + offset},
                                 object->encoding->jump_table_relocation, block, offset);
        }
    }
}

static void add_relocation(const Assembler *a, const Fixup *fixup, uint32_t offset) {
    Object *object = a->object;
    const Location at = {a->extent.start.section, offset};
    const Place to = fixup->to;
    if (fixup->type == FIXUP_DATA_BEGINS)
        object_add_mapping_symbol(object, "$d", at);
    else if (fixup->type == FIXUP_CODE_RESUMES)
        object_add_mapping_symbol(object, object->encoding->code_mapping_symbol, at);
    else if (to.kind == PLACE_SYMBOL)
        relocate_to_symbol(object, at, fixup->type, to.id, to.offset);
    else if (to.kind == PLACE_CONSTANT)
        relocate_to_location(object, at, fixup->type, object_constant(object, to.id), to.offset);
    else if (to.kind == PLACE_JUMP_TABLE && to.id < a->mf->jump_tables.count)
        relocate_to_location(object, at, fixup->type, a->jump_tables[to.id], to.offset);
    else
        function_fail(a->mf->fn, ERROR_INTERNAL, "a relocation names no label");
}

static void add_relocations(const Assembler *a) {
    const Mark *mark = a->marks.items, *last = &ARRAY_LAST(a->marks);
    for (uint32_t i = 0; i < a->encoder.fixups.count; i++) {
        const Fixup *fixup = &a->encoder.fixups.items[i];
        // Code resumes at the end of its instruction, before any padding that follows.
        const uint32_t within = fixup->offset - (fixup->type == FIXUP_CODE_RESUMES);
        while (mark != last && mark[1].draft_offset <= within) mark++;
        add_relocation(a, fixup, fixup->offset - mark->draft_offset - mark->draft_size + mark->offset + mark->size);
    }
    for (mark = a->marks.items; mark <= last; mark++) {
        for (uint32_t i = 0; i < mark->fixup_count; i++) {
            const Fixup *fixup = &a->branch_fixups.items[mark->first_fixup + i];
            if (fixup->to.kind != PLACE_BLOCK) add_relocation(a, fixup, mark->offset + fixup->offset);
        }
    }
}

static void describe_frame(const Assembler *a) {
    ARRAY(UnwindRule) rules = {0};
    for (uint32_t i = 0; i < a->marks.count; i++) {
        const Mark *mark = &a->marks.items[i];
        if (mark->inst && is_unwind_rule(mark->inst))
            ARRAY_PUSH(a->mf->arena, rules, (UnwindRule){mark->inst, mark->offset - (uint32_t)a->extent.start.offset});
    }
    add_frame_description(a->object, a->extent, rules.items, rules.count);
}

// The code's address, the TOC's, and an unused word.
static Location add_descriptor(Object *object, Location code) {
    const uint32_t word = object_pointer_bytes(object);
    const Location at =
        object_reserve(object, object_descriptor_section(object), (uint64_t)DESCRIPTOR_WORDS * word, word);
    relocate_to_location(object, at, object->encoding->pointer_relocation, code, 0);
    relocate_to_location(object, (Location){at.section, at.offset + word}, R_PPC64_TOC, (Location){NO_SECTION, 0}, 0);
    return at;
}

static FunctionExtent begin_function(Object *object, const MachineFunction *mf) {
    const Encoding *encoding = object->encoding;
    const Symbol *symbol = symbol_at(object->module, mf->fn->symbol);
    const SectionId section = object_home_of(object, symbol);
    const uint32_t alignment = max_u32(symbol->alignment, encoding->function_alignment);
    const Location gap = {section, section_size(section_at(object, section))};
    const Location start = object_reserve(object, section, 0, alignment);
    if (start.offset > gap.offset)
        encoding->pad(mf->target, bytes_at(object, gap), (uint32_t)(start.offset - gap.offset));
    if (encoding->code_mapping_symbol && !gap.offset)
        object_add_mapping_symbol(object, encoding->code_mapping_symbol, start);
    return (FunctionExtent){.start = start, .alignment = alignment};
}

FunctionExtent object_add_function(Object *object, MachineFunction *mf) {
    const Encoding *encoding = object->encoding;
    Assembler a = {.object = object,
                   .mf = mf,
                   .encoder.mf = mf,
                   .block_offsets = ARENA_ZEROED(mf->arena, uint32_t, mf->blocks.count),
                   .extent = begin_function(object, mf)};
    draft_function(&a);
    relax_branches(&a);
    copy_into_place(&a);
    if (mf->jump_tables.count) add_jump_tables(&a);
    add_relocations(&a);
    if (needs_frame_description(mf)) describe_frame(&a);
    if (encoding->unwind_opcodes) add_exception_index_entry(object, mf, a.extent);

    const Location location = object_has_descriptors(object) ? add_descriptor(object, a.extent.start) : a.extent.start;
    Definition *definition = object_definition(object, mf->fn->symbol);
    definition->location = location;
    definition->code = a.extent.start;
    definition->size = a.extent.size;
    if (encoding->local_entry_offset) definition->local_entry_offset = encoding->local_entry_offset(mf);
    return a.extent;
}

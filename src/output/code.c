// Assembles a finished function into its object. Every instruction is encoded once, into a draft. Then the draft is
// copied into place, with padding before aligned blocks and with the branches encoded again, until all of them reach.
#include "output/unwind.h"

#include <elf.h>

// After this many rounds every branch is made far, so that a chain of growing branches cannot take quadratic time.
enum { MAX_ROUNDS = 16, USUAL_INSTRUCTION_BYTES = 6, DESCRIPTOR_WORDS = 3 };

// A point in the draft whose final offset matters: the start of a block, a branch, or an unwinding rule.
typedef struct {
    MachineInst *inst; // null for a block
    BlockId block;
    uint32_t draft_offset, draft_size;
    uint32_t offset, size; // in the section; a block's size is that of the padding before it
} Mark;

typedef struct {
    Object *object;
    MachineFunction *mf;
    ByteArray draft;
    Encoder draft_encoder;
    Encoder branch_encoder; // its fixups have their final offsets
    ARRAY(Mark) marks;
    uint32_t *block_offsets; // in the section
    Location *jump_tables;
    FunctionExtent extent;
} Assembler;

static void add_mark(Assembler *a, MachineInst *inst, BlockId block, uint32_t size) {
    ARRAY_PUSH(a->mf->arena, a->marks, (Mark){inst, block, a->draft.count, size, 0, size});
}

static void draft_instruction(Assembler *a, MachineInst *inst) {
    Encoder *e = &a->draft_encoder;
    ARRAY_RESERVE(a->mf->arena, a->draft, MAX_ENCODED_BYTES);
    e->start = a->draft.items;
    e->cursor = e->start + a->draft.count;
    const uint32_t first_fixup = e->fixups.count;
    a->object->encoding->encode(e, inst);
    const uint32_t end = (uint32_t)(e->cursor - e->start);
    for (uint32_t i = first_fixup; i < e->fixups.count; i++) {
        if (e->fixups.items[i].to.kind != PLACE_BLOCK) continue;
        add_mark(a, inst, NO_BLOCK, end - a->draft.count);
        e->fixups.count = first_fixup;
    }
    a->draft.count = end;
}

static void draft_function(Assembler *a) {
    MachineFunction *mf = a->mf;
    size_t inst_count = 0;
    for (uint32_t i = 0; i < mf->layout.count; i++) inst_count += mf->blocks.items[mf->layout.items[i]].insts.count;
    ARRAY_RESERVE(mf->arena, a->draft, inst_count * USUAL_INSTRUCTION_BYTES + MAX_ENCODED_BYTES);
    ARRAY_RESERVE(mf->arena, a->marks, (size_t)mf->layout.count * 2);
    for (uint32_t i = 0; i < mf->layout.count; i++) {
        const InstArray insts = mf->blocks.items[mf->layout.items[i]].insts;
        add_mark(a, NULL, mf->layout.items[i], 0);
        for (MachineInst *inst = insts.items; inst != insts.items + insts.count; inst++) {
            if (is_unwind_rule(inst))
                add_mark(a, inst, NO_BLOCK, 0);
            else if (inst->opcode != MI_NOTHING)
                draft_instruction(a, inst);
        }
    }
}

static bool is_branch(const Mark *mark) { return mark->inst && !is_unwind_rule(mark->inst); }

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
    a->extent.size = a->draft.count + shift - (uint32_t)a->extent.start.offset;
}

// Returns whether the branch reaches its blocks.
static bool encode_branch(Assembler *a, const Mark *mark) {
    Encoder *e = &a->branch_encoder;
    e->cursor = e->start + mark->offset;
    uint32_t kept = e->fixups.count;
    a->object->encoding->encode(e, mark->inst);
    bool reaches = true;
    for (uint32_t i = kept; i < e->fixups.count; i++) {
        const Fixup fixup = e->fixups.items[i];
        if (fixup.to.kind != PLACE_BLOCK) {
            e->fixups.items[kept++] = fixup;
            continue;
        }
        const int64_t value = (int64_t)a->block_offsets[fixup.to.id] + fixup.to.offset;
        reaches &= a->object->encoding->patch(a->mf->target, fixup.type, e->start + fixup.offset, fixup.offset,
                                              (uint64_t)value);
    }
    e->fixups.count = kept;
    return reaches;
}

static void make_far(const Assembler *a, Mark *mark) {
    uint8_t bytes[MAX_ENCODED_BYTES];
    Fixup fixups[4];
    Encoder e = {a->mf, bytes, bytes, {fixups, 0, COUNT_OF(fixups)}};
    mark->inst->flags |= INST_FAR;
    a->object->encoding->encode(&e, mark->inst);
    mark->size = (uint32_t)(e.cursor - bytes);
}

// Returns false if a branch has had to grow.
static bool copy_into_place(Assembler *a) {
    const Location start = a->extent.start;
    section_at(a->object, start.section)->bytes.count = (uint32_t)start.offset;
    object_reserve(a->object, start.section, a->extent.size, 1);
    uint8_t *bytes = bytes_at(a->object, (Location){start.section, 0});
    a->branch_encoder.start = bytes;
    a->branch_encoder.fixups.count = 0;
    bool is_final = true;
    for (uint32_t i = 0; i < a->marks.count; i++) {
        Mark *mark = &a->marks.items[i];
        const uint32_t from = mark->draft_offset + mark->draft_size;
        const uint32_t to = i + 1 < a->marks.count ? mark[1].draft_offset : a->draft.count;
        memcpy(bytes + mark->offset + mark->size, a->draft.items + from, to - from);
        if (!mark->inst && mark->size) a->object->encoding->pad(a->mf->target, bytes + mark->offset, mark->size);
        if (!is_branch(mark) || encode_branch(a, mark)) continue;
        if (mark->inst->flags & INST_FAR) function_fail(a->mf->fn, ERROR_LIMIT, "it is too long for a branch to cross");
        make_far(a, mark);
        is_final = false;
    }
    return is_final;
}

static void relax_branches(Assembler *a) {
    for (uint32_t round = 1;; round++) {
        place_marks(a);
        if (copy_into_place(a)) return;
        for (uint32_t i = 0; round == MAX_ROUNDS && i < a->marks.count; i++)
            if (is_branch(&a->marks.items[i])) make_far(a, &a->marks.items[i]);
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
    for (uint32_t i = 0; i < a->draft_encoder.fixups.count; i++) {
        const Fixup *fixup = &a->draft_encoder.fixups.items[i];
        // Code resumes at the end of its instruction, before any padding that follows.
        const uint32_t within = fixup->offset - (fixup->type == FIXUP_CODE_RESUMES);
        while (mark != last && mark[1].draft_offset <= within) mark++;
        add_relocation(a, fixup, fixup->offset - mark->draft_offset - mark->draft_size + mark->offset + mark->size);
    }
    for (uint32_t i = 0; i < a->branch_encoder.fixups.count; i++)
        add_relocation(a, &a->branch_encoder.fixups.items[i], a->branch_encoder.fixups.items[i].offset);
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
                   .draft_encoder.mf = mf,
                   .branch_encoder.mf = mf,
                   .block_offsets = ARENA_ZEROED(mf->arena, uint32_t, mf->blocks.count),
                   .extent = begin_function(object, mf)};
    draft_function(&a);
    relax_branches(&a);
    if (mf->jump_tables.count) add_jump_tables(&a);
    add_relocations(&a);
    if (needs_frame_description(mf)) describe_frame(&a);
    if (encoding->unwind_opcodes && !mf->target->is_jit) add_exception_index_entry(object, mf, a.extent);

    const Location location = object_has_descriptors(object) ? add_descriptor(object, a.extent.start) : a.extent.start;
    Definition *definition = object_definition(object, mf->fn->symbol);
    definition->location = location;
    definition->code = a.extent.start;
    definition->size = a.extent.size;
    if (encoding->local_entry_offset) definition->local_entry_offset = encoding->local_entry_offset(mf);
    return a.extent;
}

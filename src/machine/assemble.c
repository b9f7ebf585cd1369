// Turns a finished function into bytes. Every instruction is encoded once, into a draft, and a branch once more if it
// turns out to be far. When all branches reach, the draft is copied into place, with padding before aligned blocks.
#include "machine/code.h"
#include "machine/frame.h"

// After this many rounds every branch is made far, so that a chain of growing branches cannot take quadratic time.
enum { MAX_ROUNDS = 16, PATCHED_BYTES = 8, USUAL_INSTRUCTION_BYTES = 6 };

// A point in the draft whose final offset matters: the start of a block, a branch, or an unwinding rule.
typedef struct {
    MachineInst *inst; // null for a block
    BlockId block;
    uint32_t draft_offset, draft_size;
    uint32_t offset, size;             // in the code; a block's size is that of the padding before it
    uint32_t encoded_at;               // a branch's bytes in the draft, where a far form follows the whole function
    uint32_t first_fixup, fixup_count; // a branch's own
} Mark;

typedef struct {
    const Encoding *encoding;
    Arena *arena; // for the result
    MachineFunction *mf;
    ByteArray bytes;
    uint32_t size; // of the function, without the far forms that follow it
    Encoder encoder;
    ARRAY(Fixup) branch_fixups; // with offsets within their branch
    ARRAY(Mark) marks;
    uint32_t *block_offsets;
    FunctionCode code;
} Draft;

static uint32_t drafted_bytes(const Draft *d) { return (uint32_t)(d->encoder.cursor - d->encoder.start); }

static inline void add_mark(Draft *d, MachineInst *inst, BlockId block, uint32_t offset) {
    const Mark mark = {.inst = inst, .block = block, .draft_offset = offset, .draft_size = drafted_bytes(d) - offset};
    ARRAY_PUSH(d->mf->arena, d->marks, mark);
}

// Makes room for an instruction, and returns the last place at which one may begin.
static inline const uint8_t *make_room(Draft *d) {
    d->bytes.count = drafted_bytes(d);
    ARRAY_RESERVE(d->mf->arena, d->bytes, MAX_ENCODED_BYTES + PATCHED_BYTES);
    d->encoder.start = d->bytes.items;
    d->encoder.cursor = d->bytes.items + d->bytes.count;
    return d->bytes.items + (d->bytes.capacity - MAX_ENCODED_BYTES - PATCHED_BYTES);
}

// Gives the mark the bytes from `start` on, and the fixups from `first_fixup` on.
static void keep_branch(Draft *d, Mark *mark, uint32_t start, uint32_t first_fixup) {
    mark->encoded_at = start;
    mark->size = drafted_bytes(d) - start;
    mark->first_fixup = d->branch_fixups.count;
    mark->fixup_count = d->encoder.fixups.count - first_fixup;
    for (uint32_t i = first_fixup; i < d->encoder.fixups.count; i++) {
        ARRAY_PUSH(d->mf->arena, d->branch_fixups, d->encoder.fixups.items[i]);
        ARRAY_LAST(d->branch_fixups).offset -= start;
    }
    d->encoder.fixups.count = first_fixup;
}

// Makes a mark of the instruction just encoded, if it refers to a block.
static void note_fixups(Draft *d, MachineInst *inst, uint32_t start, uint32_t first_fixup) {
    for (uint32_t i = first_fixup; i < d->encoder.fixups.count; i++) {
        if (d->encoder.fixups.items[i].to.kind != PLACE_BLOCK) continue;
        add_mark(d, inst, NO_BLOCK, start);
        keep_branch(d, &ARRAY_LAST(d->marks), start, first_fixup);
    }
}

static void draft_block(Draft *d, InstArray insts) {
    Encoder *e = &d->encoder;
    void (*const encode)(Encoder *, const MachineInst *) = d->encoding->encode;
    const uint8_t *limit = make_room(d);
    for (MachineInst *inst = insts.items; inst != insts.items + insts.count; inst++) {
        if (inst->opcode < MI_FIRST_TARGET_OPCODE && inst->opcode != MI_JUMP) {
            if (is_unwind_rule(inst)) add_mark(d, inst, NO_BLOCK, drafted_bytes(d));
            continue;
        }
        if (e->cursor > limit) limit = make_room(d);
        const uint8_t *start = e->cursor;
        const uint32_t first_fixup = e->fixups.count;
        encode(e, inst);
        if (e->fixups.count != first_fixup) note_fixups(d, inst, (uint32_t)(start - e->start), first_fixup);
    }
}

static void draft_function(Draft *d) {
    MachineFunction *mf = d->mf;
    size_t inst_count = 0;
    for (uint32_t i = 0; i < mf->layout.count; i++) inst_count += mf->blocks.items[mf->layout.items[i]].insts.count;
    ARRAY_RESERVE(mf->arena, d->bytes, inst_count * USUAL_INSTRUCTION_BYTES + MAX_ENCODED_BYTES);
    d->encoder.start = d->encoder.cursor = d->bytes.items;
    ARRAY_RESERVE(mf->arena, d->marks, (size_t)mf->layout.count * 3);
    ARRAY_RESERVE(mf->arena, d->branch_fixups, (size_t)mf->layout.count * 2);
    for (uint32_t i = 0; i < mf->layout.count; i++) {
        add_mark(d, NULL, mf->layout.items[i], drafted_bytes(d));
        draft_block(d, mf->blocks.items[mf->layout.items[i]].insts);
    }
    d->size = drafted_bytes(d);
}

static void place_marks(Draft *d) {
    uint32_t shift = 0;
    for (uint32_t i = 0; i < d->marks.count; i++) {
        Mark *mark = &d->marks.items[i];
        mark->offset = mark->draft_offset + shift;
        if (!mark->inst) {
            const uint32_t alignment = UINT32_C(1) << d->mf->blocks.items[mark->block].alignment;
            d->code.alignment = max_u32(d->code.alignment, alignment);
            d->block_offsets[mark->block] = (uint32_t)align_up(mark->offset, alignment);
            mark->size = d->block_offsets[mark->block] - mark->offset;
        }
        shift += mark->size - mark->draft_size;
    }
    d->code.size = d->size + shift;
}

static bool patch_branch(const Draft *d, const Mark *mark, const Fixup *fixup, uint8_t *bytes) {
    const int64_t value = (int64_t)d->block_offsets[fixup->to.id] + fixup->to.offset;
    return d->encoding->patch(d->mf->target, fixup->type, bytes, mark->offset + fixup->offset, (uint64_t)value);
}

static bool reaches(const Draft *d, const Mark *mark) {
    for (uint32_t i = 0; i < mark->fixup_count; i++) {
        const Fixup *fixup = &d->branch_fixups.items[mark->first_fixup + i];
        uint8_t trial[PATCHED_BYTES];
        memcpy(trial, d->bytes.items + mark->encoded_at + fixup->offset, sizeof trial);
        if (fixup->to.kind == PLACE_BLOCK && !patch_branch(d, mark, fixup, trial)) return false;
    }
    return true;
}

static void relax_branches(Draft *d) {
    bool has_grown = true;
    for (uint32_t round = 1; has_grown; round++) {
        place_marks(d);
        has_grown = false;
        for (Mark *mark = d->marks.items; mark != d->marks.items + d->marks.count; mark++) {
            if (!mark->fixup_count || mark->inst->flags & INST_FAR || (round < MAX_ROUNDS && reaches(d, mark)))
                continue;
            const uint32_t start = drafted_bytes(d), first_fixup = d->encoder.fixups.count;
            mark->inst->flags |= INST_FAR;
            make_room(d);
            d->encoding->encode(&d->encoder, mark->inst);
            keep_branch(d, mark, start, first_fixup);
            has_grown = true;
        }
    }
}

static void copy_branch(const Draft *d, const Mark *mark, uint8_t *bytes) {
    memcpy(bytes, d->bytes.items + mark->encoded_at, mark->size);
    for (uint32_t i = 0; i < mark->fixup_count; i++) {
        const Fixup *fixup = &d->branch_fixups.items[mark->first_fixup + i];
        if (fixup->to.kind == PLACE_BLOCK && !patch_branch(d, mark, fixup, bytes + fixup->offset))
            function_fail(d->mf->fn, ERROR_LIMIT, "it is too long for a branch to cross");
    }
}

static void copy_into_place(Draft *d) {
    uint8_t *bytes = ARENA_NEW(d->arena, uint8_t, d->code.size);
    d->code.bytes = bytes;
    for (uint32_t i = 0; i < d->marks.count; i++) {
        const Mark *mark = &d->marks.items[i];
        const uint32_t from = mark->draft_offset + mark->draft_size;
        const uint32_t to = i + 1 < d->marks.count ? mark[1].draft_offset : d->size;
        if (to > from) memcpy(bytes + mark->offset + mark->size, d->bytes.items + from, to - from);
        if (mark->fixup_count)
            copy_branch(d, mark, bytes + mark->offset);
        else if (mark->size)
            d->encoding->pad(d->mf->target, bytes + mark->offset, mark->size);
    }
}

static void add_jump_tables(Draft *d) {
    for (uint32_t t = 0; t < d->mf->jump_tables.count; t++) {
        const IndexArray blocks = d->mf->jump_tables.items[t];
        uint32_t *offsets = ARENA_NEW(d->arena, uint32_t, blocks.count);
        for (uint32_t i = 0; i < blocks.count; i++) offsets[i] = d->block_offsets[blocks.items[i]];
        ARRAY_PUSH(d->arena, d->code.jump_tables, (IndexArray){offsets, blocks.count, blocks.count});
    }
}

static void add_reference(Draft *d, const Fixup *fixup, uint32_t offset) {
    const Module *module = d->mf->fn->module;
    const Place to = fixup->to;
    Reference reference = {.offset = offset, .type = fixup->type, .id = to.id, .addend = to.offset};
    if (fixup->type == FIXUP_DATA_BEGINS || fixup->type == FIXUP_CODE_RESUMES) {
        reference.kind = fixup->type == FIXUP_DATA_BEGINS ? MARKS_DATA : MARKS_CODE;
    } else if (to.kind == PLACE_SYMBOL && to.id < module->inherited_symbols) {
        reference.kind = REFERS_TO_SYMBOL;
    } else if (to.kind == PLACE_SYMBOL) {
        const char *name = symbol_at(module, to.id)->name;
        reference.kind = REFERS_TO_RUNTIME;
        reference.content = (Span){name, (uint32_t)strlen(name)};
    } else if (to.kind == PLACE_CONSTANT) {
        const Interned *constant = interned(&module->pool, to.id);
        reference.kind = REFERS_TO_CONSTANT;
        reference.content = (Span){constant->bytes, constant->size};
    } else {
        assert(to.kind == PLACE_JUMP_TABLE && to.id < d->mf->jump_tables.count);
        reference.kind = REFERS_TO_JUMP_TABLE;
    }
    ARRAY_PUSH(d->arena, d->code.references, reference);
}

static void add_references(Draft *d) {
    ARRAY_RESERVE(d->arena, d->code.references, d->encoder.fixups.count);
    const Mark *mark = d->marks.items, *last = &ARRAY_LAST(d->marks);
    for (uint32_t i = 0; i < d->encoder.fixups.count; i++) {
        const Fixup *fixup = &d->encoder.fixups.items[i];
        // Code resumes at the end of its instruction, before any padding that follows.
        const uint32_t within = fixup->offset - (fixup->type == FIXUP_CODE_RESUMES);
        while (mark != last && mark[1].draft_offset <= within) mark++;
        add_reference(d, fixup, fixup->offset - mark->draft_offset - mark->draft_size + mark->offset + mark->size);
    }
    for (mark = d->marks.items; mark <= last; mark++) {
        for (uint32_t i = 0; i < mark->fixup_count; i++) {
            const Fixup *fixup = &d->branch_fixups.items[mark->first_fixup + i];
            if (fixup->to.kind != PLACE_BLOCK) add_reference(d, fixup, mark->offset + fixup->offset);
        }
    }
}

static void describe_frame(Draft *d) {
    FunctionCode *code = &d->code;
    if (d->encoding->unwind_opcodes) {
        ARRAY_RESERVE(d->arena, code->unwind_opcodes, MAX_UNWIND_OPCODES);
        code->unwind_opcodes.count = d->encoding->unwind_opcodes(d->mf, code->unwind_opcodes.items);
        return;
    }
    for (const Mark *mark = d->marks.items; mark != d->marks.items + d->marks.count; mark++) {
        const MachineInst *inst = mark->inst;
        if (inst && is_unwind_rule(inst))
            ARRAY_PUSH(d->arena, code->unwind_rules,
                       (UnwindRule){mark->offset, (uint8_t)inst->opcode, inst->condition, inst->imm});
    }
}

FunctionCode assemble_function(MachineFunction *mf, Arena *arena) {
    const Encoding *encoding = mf->target->arch->encoding;
    const SymbolId symbol = mf->fn->symbol;
    Draft d = {.encoding = encoding,
               .arena = arena,
               .mf = mf,
               .encoder.mf = mf,
               .block_offsets = ARENA_ZEROED(mf->arena, uint32_t, mf->blocks.count),
               .code = {.symbol = symbol, .can_unwind = needs_unwind_table(mf)}};
    d.code.alignment = max_u32(symbol_at(mf->fn->module, symbol)->alignment, encoding->function_alignment);
    draft_function(&d);
    relax_branches(&d);
    copy_into_place(&d);
    add_jump_tables(&d);
    add_references(&d);
    if (d.code.can_unwind) describe_frame(&d);
    if (encoding->local_entry_offset) d.code.local_entry_offset = encoding->local_entry_offset(mf);
    return d.code;
}

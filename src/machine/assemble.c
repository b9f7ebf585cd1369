// Turns a finished function into bytes.
//
// One walk encodes every instruction into a draft, with each branch in its short form and no padding. Only those two
// things can still change size, so they are listed as gaps, and all later work is on that list: it says how far each
// point of the draft has moved. Branches that do not reach are encoded again in their far form, which may push others
// out of reach, until none grows. Then the draft is copied into place around the gaps.
#include "base/likely.h"
#include "machine/code.h"
#include "machine/frame.h"
#include "machine/inline_assembly.h"
#include "machine/passes.h"

#include <assert.h>

// After this many rounds every branch is made far, so that a chain of growing branches cannot take quadratic time.
enum { MAX_ROUNDS = 16, PATCHED_BYTES = 8, USUAL_INSTRUCTION_BYTES = 6 };

// Bytes are copied so many at a time, and so both the draft and the code have that many to spare.
enum { COPIED_BYTES = 32 };

// A branch to a block, the padding before an aligned block, or the room for a statement of inline assembly.
typedef struct {
    MachineInst *branch; // null for the others
    uint32_t draft_offset;
    uint32_t shift; // how far what follows it has moved from its place in the draft
    uint32_t
        encoded_at; // its bytes in the draft, where a far form follows the whole function; or the statement's index
    uint32_t size;
    int32_t addend;
    FixupKind fixup_kind;
    uint8_t fixup_offset; // within the branch
    uint8_t draft_size;
    uint8_t alignment; // log2; 0 for a statement
} Gap;

typedef struct {
    uint32_t offset;
    uint32_t gap; // the last before it
} DraftPoint;

typedef struct {
    const MachineInst *inst;
    DraftPoint at;
} DraftRule;

typedef struct {
    const Encoding *encoding;
    Arena *arena; // for the result
    MachineFunction *mf;
    ByteArray bytes;
    const uint8_t *limit; // the last place at which an instruction may begin
    uint32_t size;        // of the function, without the far forms that follow it
    Encoder encoder;
    ARRAY(Gap) gaps; // the first is an empty one at the start
    ARRAY(DraftRule) unwind_rules, call_ranges, lines;
    DraftPoint *block_starts;
    FunctionCode code;
} Draft;

static uint32_t drafted_bytes(const Draft *d) { return (uint32_t)(d->encoder.cursor - d->encoder.start); }
static DraftPoint draft_end(const Draft *d) { return (DraftPoint){drafted_bytes(d), d->gaps.count - 1}; }
static uint32_t code_offset(const Draft *d, DraftPoint point) { return point.offset + d->gaps.items[point.gap].shift; }
static uint32_t gap_offset(const Gap *gap) { return gap->draft_offset + gap[-1].shift; }

static void make_room(Draft *d, size_t bytes) {
    enum { SPARE_BYTES = MAX_ENCODED_BYTES + COPIED_BYTES };
    d->bytes.count = drafted_bytes(d);
    ARRAY_RESERVE(d->mf->arena, d->bytes, bytes + SPARE_BYTES);
    d->encoder.start = d->bytes.items;
    d->encoder.cursor = d->bytes.items + d->bytes.count;
    d->limit = d->bytes.items + (d->bytes.capacity - SPARE_BYTES);
}

// Encodes the gap's branch at the end of the draft, and takes its fixup.
static inline void encode_branch(Draft *d, Gap *gap) {
    Encoder *e = &d->encoder;
    gap->encoded_at = drafted_bytes(d);
    d->encoding->encode(e, gap->branch);
    const Fixup *fixup = &e->fixups.items[--e->fixups.count];
    assert(fixup->to.kind == PLACE_BLOCK && fixup->to.id == gap->branch->place.id);
    gap->fixup_kind = fixup->kind;
    gap->addend = fixup->to.offset;
    gap->fixup_offset = (uint8_t)(fixup->offset - gap->encoded_at);
    gap->size = drafted_bytes(d) - gap->encoded_at;
}

static inline void draft_branch(Draft *d, MachineInst *inst) {
    ARRAY_RESERVE(d->mf->arena, d->gaps, 1U);
    Gap *gap = &d->gaps.items[d->gaps.count++];
    gap->branch = inst;
    encode_branch(d, gap);
    gap->draft_offset = gap->encoded_at;
    gap->draft_size = (uint8_t)gap->size;
}

static NEVER_INLINE void draft_statement(Draft *d, const MachineInst *inst) {
    (void)d->mf->reader->read(d->mf, inst);
    ARRAY_PUSH(d->mf->arena, d->gaps, (Gap){.draft_offset = drafted_bytes(d), .encoded_at = (uint32_t)inst->imm});
}

static NEVER_INLINE void draft_line(Draft *d, const MachineInst *inst) {
    if (!d->lines.count || ARRAY_LAST(d->lines).inst->location != inst->location)
        ARRAY_PUSH(d->mf->arena, d->lines, (DraftRule){inst, draft_end(d)});
}

static void draft_block(Draft *d, BlockId id) {
    const MachineBlock *block = &d->mf->blocks.items[id];
    if (block->alignment) {
        ARRAY_PUSH(d->mf->arena, d->gaps, (Gap){.draft_offset = drafted_bytes(d), .alignment = block->alignment});
        d->code.alignment = max_u32(d->code.alignment, UINT32_C(1) << block->alignment);
    }
    d->block_starts[id] = draft_end(d);
    void (*const encode)(Encoder *, const MachineInst *) = d->encoding->encode;
    for (MachineInst *inst = block->insts.items, *end = inst + block->insts.count; inst != end; inst++) {
        if (d->encoder.cursor > d->limit) make_room(d, 0);
        if (UNLIKELY(inst->location)) draft_line(d, inst);
        if (inst->place.kind == PLACE_BLOCK)
            draft_branch(d, inst);
        else if (inst->opcode >= MI_FIRST_TARGET_OPCODE)
            encode(&d->encoder, inst);
        else if (is_unwind_rule(inst))
            ARRAY_PUSH(d->mf->arena, d->unwind_rules, (DraftRule){inst, draft_end(d)});
        else if (inst->opcode == MI_CALL_RANGE)
            ARRAY_PUSH(d->mf->arena, d->call_ranges, (DraftRule){inst, draft_end(d)});
        else if (inst->opcode == MI_ASSEMBLY)
            draft_statement(d, inst);
        else
            assert(inst->opcode == MI_NOTHING);
    }
}

static void draft_function(Draft *d) {
    const MachineFunction *mf = d->mf;
    make_room(d, (size_t)mf->vregs.count * USUAL_INSTRUCTION_BYTES);
    ARRAY_RESERVE(mf->arena, d->gaps, mf->layout.count + 1);
    ARRAY_PUSH(mf->arena, d->gaps, (Gap){.branch = NULL});
    for (uint32_t i = 0; i < mf->layout.count; i++) draft_block(d, mf->layout.items[i]);
    d->size = drafted_bytes(d);
}

static void place_gaps(Draft *d) {
    uint32_t shift = 0;
    for (Gap *gap = d->gaps.items + 1, *end = d->gaps.items + d->gaps.count; gap != end; gap++) {
        const uint32_t offset = gap->draft_offset + shift;
        if (!gap->branch)
            gap->size = gap->alignment ? (0 - offset) & (uint32_t)low_mask(gap->alignment)
                                       : d->mf->reader->place(&d->mf->statements.items[gap->encoded_at], offset);
        shift += gap->size - gap->draft_size;
        gap->shift = shift;
    }
    d->code.size = d->size + shift;
}

static inline int64_t branch_value(const Draft *d, const Gap *gap) {
    return (int64_t)code_offset(d, d->block_starts[gap->branch->place.id]) + gap->addend;
}

// `bytes` are those of the branch.
static inline bool patch_branch(const Draft *d, const Gap *gap, uint8_t *bytes) {
    return d->encoding->patch(d->mf->target, gap->fixup_kind, bytes + gap->fixup_offset,
                              gap_offset(gap) + gap->fixup_offset, (uint64_t)branch_value(d, gap));
}

static inline bool reaches(const Draft *d, const Gap *gap) {
    const int64_t distance = branch_value(d, gap) - (gap_offset(gap) + gap->fixup_offset);
    const uint64_t reach = d->encoding->short_reach;
    if ((uint64_t)distance + reach < 2 * reach) return true;
    uint8_t trial[COPIED_BYTES];
    assert(gap->fixup_offset <= sizeof trial - PATCHED_BYTES);
    memcpy(trial, d->bytes.items + gap->encoded_at, sizeof trial);
    return patch_branch(d, gap, trial);
}

static void relax_branches(Draft *d) {
    place_gaps(d);
    if (d->code.size < d->encoding->short_reach) return;
    Gap **near = ARENA_NEW(d->mf->arena, Gap *, d->gaps.count);
    uint32_t count = 0;
    for (uint32_t i = 1; i < d->gaps.count; i++) {
        near[count] = &d->gaps.items[i];
        count += d->gaps.items[i].branch != NULL;
    }
    for (uint32_t round = 1;; round++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            Gap *gap = near[i];
            if (round < MAX_ROUNDS && reaches(d, gap)) {
                near[kept++] = gap;
                continue;
            }
            gap->branch->flags |= INST_FAR;
            if (d->encoder.cursor > d->limit) make_room(d, 0);
            encode_branch(d, gap);
        }
        if (kept == count) return;
        count = kept;
        place_gaps(d);
    }
}

// Statements have branches of their own, which may grow and push the function's out of reach in turn.
static NEVER_INLINE void relax_statements(Draft *d) {
    const MachineFunction *mf = d->mf;
    while (mf->reader->relax(mf)) relax_branches(d);
    d->code.alignment = max_u32(d->code.alignment, mf->reader->alignment(mf));
}

// What is copied past the end is overwritten by the next run, or is spare.
static inline uint8_t *copy_run(uint8_t *to, const uint8_t *from, uint32_t size) {
    memcpy(to, from, COPIED_BYTES);
    if (size > COPIED_BYTES) memcpy(to, from, size);
    return to + size;
}

static void copy_into_place(Draft *d) {
    uint8_t *at = ARENA_NEW(d->arena, uint8_t, (size_t)d->code.size + COPIED_BYTES);
    const uint8_t *draft = d->bytes.items;
    d->code.bytes = at;
    uint32_t copied = 0;
    for (const Gap *gap = d->gaps.items + 1, *end = d->gaps.items + d->gaps.count; gap != end; gap++) {
        at = copy_run(at, draft + copied, gap->draft_offset - copied);
        copied = gap->draft_offset + gap->draft_size;
        if (gap->branch) {
            copy_run(at, draft + gap->encoded_at, gap->size);
            if (!patch_branch(d, gap, at))
                function_fail(d->mf->fn, ERROR_LIMIT, "it is too long for a branch to cross");
        } else if (gap->alignment) {
            d->encoding->pad(d->mf->target, at, gap->size);
        }
        at += gap->size;
    }
    copy_run(at, draft + copied, d->size - copied);
}

static void add_jump_tables(Draft *d) {
    for (uint32_t t = 0; t < d->mf->jump_tables.count; t++) {
        const IndexArray blocks = d->mf->jump_tables.items[t];
        uint32_t *offsets = ARENA_NEW(d->arena, uint32_t, blocks.count);
        for (uint32_t i = 0; i < blocks.count; i++) offsets[i] = code_offset(d, d->block_starts[blocks.items[i]]);
        ARRAY_PUSH(d->arena, d->code.jump_tables, (IndexArray){offsets, blocks.count, blocks.count});
    }
}

static void add_call_ranges(Draft *d) {
    ARRAY_RESERVE(d->arena, d->code.call_ranges, d->call_ranges.count);
    for (uint32_t i = 0; i < d->call_ranges.count; i++) {
        const DraftRule range = d->call_ranges.items[i];
        const BlockId pad = range.inst->place.id;
        ARRAY_PUSH(d->arena, d->code.call_ranges,
                   (CallRange){code_offset(d, range.at), code_offset(d, d->block_starts[pad]), pad,
                               (uint32_t)range.inst->imm});
    }
}

// Constants, copies and reloads have no location of their own, and mostly serve what follows them.
static NEVER_INLINE void spread_locations(const MachineFunction *mf) {
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        const InstArray insts = mf->blocks.items[mf->layout.items[rank]].insts;
        uint32_t prologue = 0;
        while (!rank && prologue < insts.count && !insts.items[prologue].location) prologue++;
        for (uint32_t i = insts.count; i-- > prologue + 1;)
            if (!insts.items[i - 1].location) insts.items[i - 1].location = insts.items[i].location;
    }
}

static NEVER_INLINE void add_lines(Draft *d) {
    ARRAY_RESERVE(d->arena, d->code.lines, d->lines.count);
    for (uint32_t i = 0; i < d->lines.count; i++) {
        const LineMark mark = {code_offset(d, d->lines.items[i].at), d->lines.items[i].inst->location};
        if (d->code.lines.count && ARRAY_LAST(d->code.lines).offset == mark.offset) d->code.lines.count--;
        if (mark.offset < d->code.size) ARRAY_PUSH(d->arena, d->code.lines, mark);
    }
}

static void add_labels(Draft *d, uint32_t count) {
    uint32_t *offsets = ARENA_NEW(d->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) offsets[i] = i;
    for (uint32_t i = 0; i < d->mf->labels.count; i++) {
        const BlockLabel label = d->mf->labels.items[i];
        offsets[symbol_at(d->mf->fn->module, label.symbol)->alias_offset] =
            code_offset(d, d->block_starts[label.block]);
    }
    d->code.label_offsets = offsets;
}

static void add_reference(Draft *d, const Fixup *fixup, uint32_t offset) {
    const Module *module = d->mf->fn->module;
    const Place to = fixup->to;
    Reference reference = {.offset = offset, .fixup = fixup->kind, .id = to.id, .addend = to.offset};
    if (fixup->kind == FIXUP_DATA_BEGINS || fixup->kind == FIXUP_CODE_RESUMES) {
        reference.kind = fixup->kind == FIXUP_DATA_BEGINS ? MARKS_DATA : MARKS_CODE;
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
    const Gap *gap = d->gaps.items, *last = &ARRAY_LAST(d->gaps);
    for (uint32_t i = 0; i < d->encoder.fixups.count; i++) {
        const Fixup *fixup = &d->encoder.fixups.items[i];
        // Code resumes at the end of its instruction, before any padding that follows.
        const uint32_t within = fixup->offset - (fixup->kind == FIXUP_CODE_RESUMES);
        while (gap != last && gap[1].draft_offset <= within) gap++;
        add_reference(d, fixup, fixup->offset + gap->shift);
    }
}

static void describe_frame(Draft *d) {
    FunctionCode *code = &d->code;
    if (d->encoding->unwind_opcodes) {
        ARRAY_RESERVE(d->arena, code->unwind_opcodes, MAX_UNWIND_OPCODES);
        code->unwind_opcodes.count = d->encoding->unwind_opcodes(d->mf, code->unwind_opcodes.items);
        return;
    }
    ARRAY_RESERVE(d->arena, code->unwind_rules, d->unwind_rules.count);
    for (uint32_t i = 0; i < d->unwind_rules.count; i++) {
        const MachineInst *inst = d->unwind_rules.items[i].inst;
        const uint32_t offset = code_offset(d, d->unwind_rules.items[i].at);
        ARRAY_PUSH(d->arena, code->unwind_rules,
                   (UnwindRule){offset, (uint8_t)inst->opcode, inst->condition, inst->imm});
    }
}

FunctionCode assemble_function(MachineFunction *mf, Arena *arena) {
    const Encoding *encoding = mf->target->arch->encoding;
    const SymbolId symbol = mf->fn->symbol;
    Draft d = {.encoding = encoding,
               .arena = arena,
               .mf = mf,
               .encoder.mf = mf,
               .block_starts = ARENA_NEW(mf->arena, DraftPoint, mf->blocks.count),
               .code = {.symbol = symbol, .can_unwind = needs_unwind_table(mf), .handlers = mf->fn->handlers}};
    d.code.alignment = max_u32(symbol_at(mf->fn->module, symbol)->alignment, encoding->function_alignment);
    if (d.code.handlers) mark_call_ranges(mf);
    if (mf->fn->locations.count) spread_locations(mf);
    draft_function(&d);
    relax_branches(&d);
    if (mf->statements.count) relax_statements(&d);
    copy_into_place(&d);
    add_jump_tables(&d);
    add_references(&d);
    if (d.lines.count) add_lines(&d);
    if (d.code.handlers) add_call_ranges(&d);
    const uint32_t label_count = symbol_at(mf->fn->module, symbol)->labels.count;
    if (label_count) add_labels(&d, label_count);
    if (d.code.can_unwind) describe_frame(&d);
    if (encoding->local_entry_offset) d.code.local_entry_offset = encoding->local_entry_offset(mf);
    return d.code;
}

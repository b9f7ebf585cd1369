// Fills pieces, lays them out, and writes them into the object.
#include "assembler/state.h"

// After the first so many rounds every branch is made far, and after the second nothing may change any more.
enum { NEAR_ROUNDS = 16, MAX_ROUNDS = 32, NEAR_BRANCH_BYTES = 2, MAX_LEB_BYTES = 10, MAX_PIECE_BYTES = 1 << 28 };

AsmPiece *asm_new_piece(Asm *a, SectionId section) {
    asm_spend(a, sizeof(AsmPiece));
    return arena_copy(a->arena, &(AsmPiece){.section = section, .alignment = 1}, sizeof(AsmPiece));
}

static AsmPiece *open_piece(Asm *a) {
    AsmState *state = a->state;
    AsmSection *section = state->choice.current;
    if (section->open) return section->open;
    if (section->subsection)
        ARRAY_PUSH(a->arena, state->postponed, section);
    else
        ARRAY_PUSH(a->arena, state->written, section);
    return section->open = asm_new_piece(a, section->id);
}

AsmPoint asm_point(Asm *a) {
    AsmPiece *piece = open_piece(a);
    return (AsmPoint){piece, piece->bytes.count, piece->stretches.count};
}

void asm_mark(Asm *a, bool is_data) {
    AsmPiece *piece = open_piece(a);
    const Object *object = a->state->object;
    if (!object->encoding->code_mapping_symbol || !(section_at(object, piece->section)->flags & IS_CODE)) return;
    if (!piece->marks.count || ARRAY_LAST(piece->marks).is_data != is_data)
        ARRAY_PUSH(a->arena, piece->marks, (AsmMark){asm_point(a), is_data});
}

void asm_emit(Asm *a, const uint8_t *bytes, uint32_t size) {
    AsmPiece *piece = open_piece(a);
    const Section *section = section_at(a->state->object, piece->section);
    for (uint32_t i = 0; i < size && section->kind == SECTION_ZEROS; i++)
        if (bytes[i]) asm_fail(a, ERROR_INVALID, "section '%s' holds only zeros", section->name);
    ARRAY_RESERVE(a->arena, piece->bytes, size + 1);
    memcpy(piece->bytes.items + piece->bytes.count, bytes, size);
    piece->bytes.count += size;
}

void asm_emit_instruction(Asm *a, const uint8_t *bytes, uint32_t size) {
    asm_mark(a, false);
    asm_emit(a, bytes, size);
}

void asm_emit_word(Asm *a, const AsmWord *word) {
    uint8_t bytes[sizeof word->bits];
    AsmPiece *piece = open_piece(a);
    if (piece->marks.count && ARRAY_LAST(piece->marks).is_data &&
        (piece->bytes.count % sizeof bytes || piece->stretches.count))
        asm_align(a, sizeof bytes);
    piece->alignment = max_u32(piece->alignment, sizeof bytes);
    store_integer(bytes, word->bits, sizeof bytes, a->target->layout.big_endian);
    if (word->expression) asm_add_fixup(a, word->fixup_offset, word->fixup, sizeof bytes, word->expression);
    asm_emit_instruction(a, bytes, sizeof bytes);
}

static void add_fixup_at(Asm *a, AsmPoint at, FixupKind kind, uint32_t size, const AsmExpr *value) {
    const Section *section = section_at(a->state->object, at.piece->section);
    if (section->kind == SECTION_ZEROS) asm_fail(a, ERROR_INVALID, "section '%s' holds only zeros", section->name);
    asm_spend(a, sizeof(AsmFixup));
    ARRAY_PUSH(a->arena, a->state->fixups, (AsmFixup){at, kind, (uint8_t)size, value, a->state->source});
}

void asm_add_fixup(Asm *a, uint32_t ahead, FixupKind kind, uint32_t size, const AsmExpr *value) {
    AsmPoint at = asm_point(a);
    at.offset += ahead;
    add_fixup_at(a, at, kind, size, value);
}

void asm_add_stretch(Asm *a, AsmStretch stretch) {
    AsmPiece *piece = open_piece(a);
    stretch.offset = piece->bytes.count;
    stretch.source = a->state->source;
    asm_spend(a, 2 * sizeof stretch);
    piece->alignment = max_u32(piece->alignment, stretch.alignment);
    ARRAY_PUSH(a->arena, piece->stretches, stretch);
}

void asm_emit_branch(Asm *a, AsmBranch branch, const AsmExpr *destination) {
    asm_add_stretch(
        a, (AsmStretch){.kind = STRETCH_BRANCH, .size = NEAR_BRANCH_BYTES, .value = destination, .branch = branch});
}

uint64_t asm_offset_of(AsmPoint point) {
    const AsmPiece *piece = point.piece;
    return piece->start + point.offset + (point.stretches ? piece->stretches.items[point.stretches - 1].shift : 0);
}

Location asm_locate(const Asm *a, const AsmLabel *label) {
    if (label->at.piece) return (Location){label->at.piece->origin, asm_offset_of(label->at)};
    if (label->symbol == NO_SYMBOL) return (Location){NO_SECTION, 0};
    return object_definition(a->state->object, label->symbol)->location;
}

uint32_t asm_place_piece(AsmPiece *piece, uint64_t start) {
    uint32_t shift = 0;
    piece->start = start;
    for (uint32_t i = 0; i < piece->stretches.count; i++) {
        AsmStretch *stretch = &piece->stretches.items[i];
        if (stretch->kind == STRETCH_ALIGNMENT) {
            stretch->size = (uint32_t)(0 - start - stretch->offset - shift) & (stretch->alignment - 1);
            if (stretch->size > stretch->most_padding) stretch->size = 0;
        }
        stretch->shift = shift += stretch->size;
    }
    return piece->bytes.count + shift;
}

static uint64_t start_of(const AsmPiece *piece, const AsmStretch *stretch) {
    return piece->start + stretch->offset + (stretch == piece->stretches.items ? 0 : stretch[-1].shift);
}

// Whether the expression is an address that is known to lie with the piece.
static bool find_offset(Asm *a, const AsmPiece *piece, const AsmExpr *value, int64_t *offset) {
    AsmSum sum;
    if (!asm_evaluate(a, value, &sum) || !sum.plus || sum.minus || asm_is_weak(a, sum.plus)) return false;
    const Location location = asm_locate(a, sum.plus);
    *offset = (int64_t)(location.offset + (uint64_t)sum.number);
    return location.section == piece->origin;
}

// Pads it to `least` bytes, so that a number that shrinks moves nothing.
static uint32_t encode_leb(uint8_t *bytes, int64_t number, bool is_signed, uint32_t least) {
    for (uint32_t size = 1;; size++) {
        const int64_t rest = is_signed ? number >> 7 : (int64_t)((uint64_t)number >> 7);
        const bool is_last = size >= least && (is_signed ? fits_signed(number, 7) : !rest);
        *bytes++ = (uint8_t)((number & 0x7F) | (is_last ? 0 : 0x80));
        if (is_last) return size;
        number = rest;
    }
}

static int64_t wanted_size(Asm *a, const AsmPiece *piece, const AsmStretch *stretch, uint32_t round) {
    const int64_t start = (int64_t)start_of(piece, stretch);
    uint8_t bytes[MAX_LEB_BYTES];
    int64_t offset = 0;
    switch (stretch->kind) {
    case STRETCH_ALIGNMENT: return stretch->size;
    case STRETCH_BRANCH:
        if (stretch->size == NEAR_BRANCH_BYTES && round < NEAR_ROUNDS &&
            find_offset(a, piece, stretch->value, &offset) &&
            fits_signed((int64_t)((uint64_t)offset - (uint64_t)start - NEAR_BRANCH_BYTES), 8))
            return NEAR_BRANCH_BYTES;
        return stretch->branch.far_opcode_size + 4;
    case STRETCH_FILL:
        return (int64_t)((uint64_t)asm_known_value(a, stretch->value) * max_u32(stretch->filler_size, 1));
    case STRETCH_ORIGIN:
        if (!find_offset(a, piece, stretch->value, &offset)) {
            if (piece->origin == IN_FUNCTION) asm_fail(a, ERROR_UNSUPPORTED, "in a function, '.org' needs a label");
            offset = asm_known_value(a, stretch->value);
        }
        return (int64_t)((uint64_t)offset - (uint64_t)start);
    default:
        return encode_leb(bytes, asm_known_value(a, stretch->value), stretch->kind == STRETCH_SIGNED_LEB,
                          stretch->size);
    }
}

// An `.org` takes in at once what has changed before it, so that a run of them settles in one round. Once one has
// moved what follows it, those addresses are stale, and other stretches wait for the next round.
bool asm_relax_piece(Asm *a, AsmPiece *piece, uint32_t round) {
    bool has_changed = false, has_moved = false;
    uint64_t total = 0;
    for (uint32_t i = 0; i < piece->stretches.count; i++) {
        AsmStretch *stretch = &piece->stretches.items[i];
        a->state->source = stretch->source;
        const bool is_origin = stretch->kind == STRETCH_ORIGIN;
        if (is_origin && i) stretch[-1].shift = (uint32_t)total;
        const int64_t wanted = has_moved && !is_origin ? stretch->size : wanted_size(a, piece, stretch, round);
        const int64_t size = wanted < 0 ? 0 : wanted;
        total += (uint64_t)size;
        if (total > MAX_PIECE_BYTES) asm_fail(a, ERROR_LIMIT, "the assembly is past the limit of 256 MiB");
        if (size != stretch->size && round == MAX_ROUNDS) asm_fail(a, ERROR_INVALID, "this size depends on itself");
        has_changed |= size != stretch->size;
        has_moved |= is_origin && total != stretch->shift;
        stretch->size = (uint32_t)size;
        if (is_origin) stretch->shift = (uint32_t)total;
    }
    return has_changed;
}

static void write_branch(Asm *a, AsmPiece *piece, const AsmStretch *stretch, uint8_t *bytes) {
    const AsmBranch *branch = &stretch->branch;
    const bool is_near = stretch->size == NEAR_BRANCH_BYTES;
    const uint32_t opcode_size = is_near ? 1 : branch->far_opcode_size, size = stretch->size - opcode_size;
    const AsmPoint at = {piece, stretch->offset + opcode_size, (uint32_t)(stretch - piece->stretches.items)};
    memcpy(bytes, is_near ? &branch->near_opcode : branch->far_opcode, opcode_size);
    memset(bytes + opcode_size, 0, size);
    add_fixup_at(a, at, is_near ? branch->near_fixup : branch->far_fixup, size,
                 asm_plus(a, stretch->value, -(int64_t)size));
}

static void write_stretch(Asm *a, AsmPiece *piece, const AsmStretch *stretch, uint8_t *bytes) {
    const Object *object = a->state->object;
    a->state->source = stretch->source;
    if (stretch->kind == STRETCH_BRANCH) {
        write_branch(a, piece, stretch, bytes);
    } else if (stretch->kind >= STRETCH_LEB) {
        encode_leb(bytes, asm_known_value(a, stretch->value), stretch->kind == STRETCH_SIGNED_LEB, stretch->size);
    } else if (stretch->kind == STRETCH_ORIGIN && wanted_size(a, piece, stretch, 0) < 0) {
        asm_fail(a, ERROR_INVALID, "'.org' cannot move backward");
    } else if (stretch->filler_size) {
        memset(bytes, 0, stretch->size);
        for (uint32_t at = 0; stretch->filler && at + stretch->filler_size <= stretch->size; at += stretch->filler_size)
            store_integer(bytes + at, stretch->filler, stretch->filler_size, a->target->layout.big_endian);
    } else {
        const uint32_t odd = a->syntax->has_words ? stretch->size % sizeof(uint32_t) : 0;
        memset(bytes, 0, odd);
        object->encoding->pad(a->target, bytes + odd, stretch->size - odd);
    }
}

void asm_write_piece(Asm *a, AsmPiece *piece) {
    Object *object = a->state->object;
    uint8_t *bytes = bytes_at(object, (Location){piece->section, piece->start});
    for (uint32_t i = 0, copied = 0; i <= piece->stretches.count; i++) {
        const AsmStretch *stretch = i < piece->stretches.count ? &piece->stretches.items[i] : NULL;
        const uint32_t size = (stretch ? stretch->offset : piece->bytes.count) - copied;
        if (size) memcpy(bytes, piece->bytes.items + copied, size);
        copied += size;
        bytes += size;
        if (stretch) write_stretch(a, piece, stretch, bytes);
        bytes += stretch ? stretch->size : 0;
    }
    const char *code = object->encoding->code_mapping_symbol;
    for (uint32_t i = 0; i < piece->marks.count; i++)
        object_add_mapping_symbol(object, piece->marks.items[i].is_data ? "$d" : code,
                                  (Location){piece->section, asm_offset_of(piece->marks.items[i].at)});
    const AsmPoint end = {piece, piece->bytes.count, piece->stretches.count};
    if (piece->marks.count && ARRAY_LAST(piece->marks).is_data)
        object_add_mapping_symbol(object, code, (Location){piece->section, align_up(asm_offset_of(end), 4)});
}

void asm_close_section(Asm *a, AsmSection *section) {
    Object *object = a->state->object;
    AsmPiece *piece = section->open;
    const uint64_t start = section_size(section_at(object, section->id));
    section->open = NULL;
    piece->origin = section->id;
    uint32_t size = asm_place_piece(piece, start);
    for (uint32_t round = 0; asm_relax_piece(a, piece, round); round++) size = asm_place_piece(piece, start);
    Section *home = section_at(object, section->id);
    home->alignment = max_u32(home->alignment, piece->alignment);
    if (home->kind == SECTION_ZEROS) {
        object_reserve_tail(object, section->id, size, 1);
        return;
    }
    asm_spend(a, size - piece->bytes.count);
    object_reserve(object, section->id, size, 1);
    asm_write_piece(a, piece);
}

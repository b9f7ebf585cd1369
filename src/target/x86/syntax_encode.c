// Matches written operands with a pattern, and gives the bytes. Unlike encode.c it takes every address and register.
#include "target/x86/syntax.h"

enum { MODRM_REGISTERS = 0xC0, MODRM_SIB = 4, MODRM_RIP = 5, REX = 0x40, LONGEST_INSTRUCTION = 24 };

typedef struct {
    Asm *a;
    const X86Instruction *instruction;
    const X86Pattern *pattern;
    uint32_t code, reg, vvvv, rm; // with memory, `rm` is its base
    const X86Written *memory;
    uint32_t memory_bytes;
    bool has_modrm, needs_rex, forbids_rex, has_rex;
    uint32_t number_bytes; // of all that follows the address
    uint8_t bytes[LONGEST_INSTRUCTION];
    uint32_t size;
} Fields;

static bool is_same_kind(X86Register written, X86Register wanted) {
    return written.file == wanted.file && (written.bytes == wanted.bytes || written.file > FILE_VECTOR);
}

static bool suits_number(const X86Pattern *pattern, const X86PatternSlot *slot, const X86Written *operand) {
    int64_t number = 0;
    const uint32_t bits = 8U * (pattern->operand_bytes ? pattern->operand_bytes : 8U);
    if (slot->home == IN_DISTANCE) return operand->is_bare;
    if (operand->kind != WRITTEN_NUMBER) return false;
    if (!asm_is_number(operand->value, &number) || operand->modifier.length) return slot->home == IN_NUMBER;
    if (slot->home == IN_ONE) return number == 1;
    if (slot->home == IN_SIGNED_BYTE)
        return fits_signed(number, bits + 1) && fits_signed(sign_extend((uint64_t)number, bits), 8);
    return fits_signed(number, 8U * slot->memory_bytes + (slot->memory_bytes < 4 || bits <= 32));
}

static bool suits_memory(const X86Attempt *attempt, const X86Pattern *pattern, const X86PatternSlot *slot,
                         const X86Written *operand) {
    if (!slot->takes_memory || (operand->is_bare && attempt->a->is_intel)) return false;
    if (slot->home == IN_STRING && (operand->value || operand->index.file || operand->reg.file != FILE_GENERAL ||
                                    operand->reg.number != slot->reg.number || operand->reg.bytes != 8))
        return false;
    if (slot->home == IN_INDICES ? !is_same_kind(operand->index, slot->reg) : operand->index.file == FILE_VECTOR)
        return false;
    if (pattern->scheme != ENCODED_WITH_EVEX && (operand->broadcast || operand->index.number >= 16)) return false;
    if (!operand->broadcast) return !operand->bytes || !slot->memory_bytes || operand->bytes == slot->memory_bytes;
    const uint32_t lane = x86_broadcast_bytes(pattern->code);
    return pattern->code & CODE_BROADCASTS && (!operand->bytes || operand->bytes == lane) &&
           (operand->broadcast == UINT8_MAX || operand->broadcast * lane == slot->memory_bytes);
}

static bool suits(const X86Attempt *attempt, const X86Pattern *pattern, const X86PatternSlot *slot,
                  const X86Written *operand) {
    if (slot->home >= IN_ONE) return suits_number(pattern, slot, operand);
    if (operand->kind == WRITTEN_MEMORY) return suits_memory(attempt, pattern, slot, operand);
    if (operand->kind != WRITTEN_REGISTER || slot->home >= IN_INDICES || !is_same_kind(operand->reg, slot->reg))
        return false;
    if (slot->home == IN_NOTHING) return operand->reg.number == slot->reg.number;
    return operand->reg.number < 16 || pattern->scheme == ENCODED_WITH_EVEX;
}

static bool suits_options(const X86Attempt *attempt, const X86Pattern *pattern) {
    const X86Instruction *instruction = attempt->instruction;
    if (attempt->operand_bytes && attempt->operand_bytes != pattern->operand_bytes) return false;
    if (attempt->vector_bytes && attempt->vector_bytes != pattern->vector_bytes) return false;
    const bool rounds = instruction->rounding != NO_ROUNDING;
    if (pattern->scheme != ENCODED_WITH_EVEX) return !instruction->mask && !instruction->is_zeroing && !rounds;
    if (instruction->mask ? pattern->refuses_mask : instruction->is_zeroing) return false;
    for (uint32_t i = 0; i < pattern->count; i++) {
        const bool is_memory = instruction->operands[i].kind == WRITTEN_MEMORY;
        if ((rounds && is_memory) || (pattern->slots[i].home == IN_INDICES && !instruction->mask)) return false;
        if (rounds && pattern->vector_bytes < 64 && pattern->slots[i].reg.file == FILE_VECTOR &&
            pattern->slots[i].memory_bytes >= 16)
            return false;
    }
    return true;
}

static void put(Fields *f, uint64_t value, uint32_t size) {
    for (; size--; value >>= 8) f->bytes[f->size++] = (uint8_t)value;
}

static void put_if(Fields *f, uint32_t byte) { put(f, byte, byte != 0); }

static void place_operands(Fields *f) {
    for (uint32_t i = 0; i < f->pattern->count; i++) {
        const X86PatternSlot *slot = &f->pattern->slots[i];
        const X86Written *operand = &f->instruction->operands[i];
        const X86Register reg = operand->reg;
        if (slot->home > IN_ONE || slot->home == IN_SELECTOR)
            f->number_bytes += slot->home == IN_SELECTOR ? 1 : slot->memory_bytes;
        if (operand->kind == WRITTEN_REGISTER && reg.file == FILE_GENERAL && reg.bytes == 1 && reg.number >= RSP)
            *(reg.is_high_byte ? &f->forbids_rex : &f->needs_rex) = true;
        if (slot->home == IN_REG) f->reg = reg.number;
        if (slot->home == IN_VVVV) f->vvvv = reg.number;
        if (slot->home == IN_OPCODE) f->code += reg.number & 7U;
        if (slot->home != IN_RM && slot->home != IN_OPCODE && slot->home != IN_INDICES) continue;
        f->rm = reg.number;
        f->has_modrm = slot->home != IN_OPCODE;
        f->memory = operand->kind == WRITTEN_MEMORY ? operand : NULL;
        f->memory_bytes = slot->memory_bytes;
    }
}

static uint32_t map_of(const Fields *f) { return f->code >> CODE_MAP_SHIFT & 7; }
static uint32_t prefix_of(const Fields *f) { return f->code >> CODE_PREFIX_SHIFT & 3; }
static uint32_t index_of(const Fields *f) { return f->memory && f->memory->index.file ? f->memory->index.number : 0; }
static uint32_t high_bits(const Fields *f) { return (f->reg & 8) >> 1 | (index_of(f) & 8) >> 2 | (f->rm & 8) >> 3; }

// As GNU as orders them. A segment that is the default anyway gets none.
static void put_prefixes(Fields *f) {
    static const uint8_t segments[] = {0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65}, mandatory[] = {0, 0x66, 0xF3, 0xF2};
    enum { SS = 2, DS = 3 };
    const X86Instruction *instruction = f->instruction;
    uint32_t segment = instruction->segment;
    bool is_short = instruction->address_size;
    for (uint32_t i = 0; i < f->pattern->count; i++) {
        const X86Written *operand = &instruction->operands[i];
        if (operand->kind != WRITTEN_MEMORY) continue;
        const bool is_on_stack =
            operand->reg.file == FILE_GENERAL && (operand->reg.number == RSP || operand->reg.number == RBP);
        const uint32_t usual = f->pattern->slots[i].home == IN_STRING && operand->reg.number == RDI ? 0
                               : is_on_stack                                                        ? SS
                                                                                                    : DS;
        if (operand->segment.file && operand->segment.number != usual) segment = segments[operand->segment.number];
        is_short |=
            (operand->reg.file && operand->reg.bytes == 4) || (operand->index.file && operand->index.bytes == 4);
    }
    put_if(f, f->pattern->waits ? 0x9B : 0);
    put_if(f, segment);
    put_if(f, is_short ? 0x67 : 0);
    put_if(f, f->pattern->is_word ? 0x66 : instruction->operand_size);
    put_if(f, instruction->repeat);
    put_if(f, instruction->lock);
    if (f->pattern->scheme == ENCODED_PLAINLY) put_if(f, mandatory[prefix_of(f)]);
}

static void put_rex_and_map(Fields *f) {
    const uint32_t rex = (f->code & CODE_W ? 8U : 0) | high_bits(f) | (f->needs_rex ? REX : 0U) | f->instruction->rex;
    if (rex && f->forbids_rex) asm_fail(f->a, ERROR_INVALID, "ah, bh, ch and dh cannot stand with these operands");
    f->has_rex = rex;
    put_if(f, rex ? REX | rex : 0);
    put_if(f, map_of(f) ? 0x0F : 0);
    put_if(f, map_of(f) == MAP_0F38 ? 0x38 : map_of(f) == MAP_0F3A ? 0x3A : 0);
}

// A move from a high register fits the short prefix if it is written as a store.
static void turn_move_round(Fields *f) {
    const uint32_t opcode = f->code & 0xFF, reg = f->reg;
    const bool is_quadword = opcode == 0x7E && prefix_of(f) == PREFIX_F3;
    if (f->memory || !(f->rm & ~f->reg & 8) || (opcode != 0x10 && opcode != 0x28 && opcode != 0x6F && !is_quadword))
        return;
    f->reg = f->rm;
    f->rm = reg;
    f->code ^= is_quadword ? (0x7E ^ 0xD6) | (PREFIX_F3 ^ PREFIX_66) << CODE_PREFIX_SHIFT : opcode == 0x6F ? 0x10 : 1;
}

static void put_vex(Fields *f) {
    const bool may_be_short = map_of(f) == MAP_0F && !(f->code & CODE_W) && !f->instruction->wants_long_vex;
    if (may_be_short) turn_move_round(f);
    const uint32_t high = high_bits(f),
                   last = (~f->vvvv & 15) << 3 | (f->pattern->vector_bytes == 32 ? 4U : 0) | prefix_of(f);
    if (may_be_short && !(high & 3))
        put(f, 0xC5 | ((~high & 4) << 5 | last) << 8, 2);
    else
        put(f, 0xC4 | ((~high & 7) << 5 | map_of(f)) << 8 | ((f->code & CODE_W ? 0x80U : 0) | last) << 16, 3);
}

static void put_evex(Fields *f) {
    const X86Instruction *instruction = f->instruction;
    const bool rounds = instruction->rounding != NO_ROUNDING;
    const uint32_t high = high_bits(f) | (f->rm & 16) >> 3;
    const uint32_t width = rounds ? instruction->rounding % ROUND_AS_MODE : f->pattern->vector_bytes / 32U;
    put(f, 0x62 | ((~high & 7) << 5 | (~f->reg & 16) | map_of(f)) << 8, 2);
    put(f, (f->code & CODE_EVEX_W ? 0x80U : 0) | (~f->vvvv & 15) << 3 | 4 | prefix_of(f), 1);
    put(f,
        (instruction->is_zeroing ? 0x80U : 0) | width << 5 |
            (rounds || (f->memory && f->memory->broadcast) ? 0x10U : 0) | (~(f->vvvv | index_of(f)) & 16) >> 1 |
            instruction->mask,
        1);
}

static FixupKind fixup_for(const Fields *f, const X86Written *operand, uint32_t use) {
    f->a->modifier = operand->modifier;
    const AsmModifier *modifier = asm_find_modifier(f->a, use);
    if (!modifier) asm_fail(f->a, ERROR_UNSUPPORTED, "the modifier is not known for this operand");
    if (modifier->fixup != FIXUP_GOT_WORD || f->pattern->scheme != ENCODED_PLAINLY || map_of(f) || f->pattern->is_word)
        return modifier->fixup;
    // A linker may make these reach the symbol directly.
    const uint32_t opcode = f->code & 0xFF;
    const bool is_relaxable =
        opcode == 0x8B || opcode == 0x85 || (opcode & ~0x38U) == 3 || (opcode == 0xFF && (f->reg == 2 || f->reg == 4));
    return !is_relaxable ? FIXUP_GOT_WORD : f->has_rex ? FIXUP_GOT_ENTRY : FIXUP_GOT_OPERAND;
}

static void put_open(Fields *f, FixupKind kind, const AsmExpr *value, uint32_t size) {
    asm_add_fixup(f->a, f->size, kind, size, value);
    put(f, 0, size);
}

static uint32_t offset_unit(const Fields *f) {
    if (f->pattern->scheme != ENCODED_WITH_EVEX) return 1;
    if (f->memory->broadcast) return x86_broadcast_bytes(f->code);
    return f->pattern->offset_unit ? f->pattern->offset_unit : max_u32(f->memory_bytes, 1);
}

static void put_address(Fields *f) {
    const X86Written *memory = f->memory;
    int64_t offset = 0;
    const bool is_open = memory->value && (memory->modifier.length || !asm_is_number(memory->value, &offset));
    const bool is_relative = memory->reg.file == FILE_POINTER, has_base = memory->reg.file == FILE_GENERAL;
    const bool is_short = (has_base ? memory->reg : memory->index).bytes == 4;
    if (!fits_signed(offset, 32U + is_short)) asm_fail(f->a, ERROR_INVALID, "a displacement does not fit 32 bits");
    offset = sign_extend((uint64_t)offset, 32);
    const int64_t unit = offset_unit(f);
    const uint32_t base = has_base ? f->rm & 7 : RBP;
    const bool is_long = is_open || !has_base || offset % unit || !fits_signed(offset / unit, 8);
    const uint32_t mod = !has_base ? 0 : is_long ? 2 : offset || base == RBP;
    const bool has_sib = !is_relative && (memory->index.file || !has_base || base == RSP);
    put(f, mod << 6 | (f->reg & 7) << 3 | (has_sib ? MODRM_SIB : base), 1);
    if (has_sib) put(f, (memory->index.file ? (uint32_t)memory->scale << 3 | (index_of(f) & 7) : RSP) << 3 | base, 1);
    if (!is_open)
        put(f, (uint64_t)(is_long ? offset : offset / unit), is_long ? 4 : mod);
    else if (is_relative)
        put_open(f, fixup_for(f, memory, MODIFIES_RELATIVE),
                 asm_plus(f->a, memory->value, -4 - (int64_t)f->number_bytes), 4);
    else
        put_open(f, fixup_for(f, memory, is_short ? 4 : MODIFIES_DISPLACEMENT), memory->value, 4);
}

static void put_number(Fields *f, const X86PatternSlot *slot, const X86Written *operand) {
    const uint32_t size = slot->memory_bytes;
    int64_t number = 0;
    if (slot->home == IN_DISTANCE)
        put_open(f, size == 1 ? FIXUP_SHORT_BRANCH : fixup_for(f, operand, MODIFIES_BRANCH),
                 asm_plus(f->a, operand->value, -(int64_t)size), size);
    else if (!operand->modifier.length && asm_is_number(operand->value, &number))
        put(f, (uint64_t)number, size);
    else if (size < 4 && !operand->modifier.length)
        put_open(f, FIXUP_ABSOLUTE32, operand->value, size);
    else
        put_open(f, fixup_for(f, operand, size == 4 && f->pattern->operand_bytes == 8 ? MODIFIES_DISPLACEMENT : size),
                 operand->value, size);
}

bool x86_try_pattern(const X86Attempt *attempt, const X86Pattern *pattern) {
    const X86Instruction *instruction = attempt->instruction;
    if (pattern->count != instruction->count || !suits_options(attempt, pattern)) return false;
    for (uint32_t i = 0; i < pattern->count; i++)
        if (!suits(attempt, pattern, &pattern->slots[i], &instruction->operands[i])) return false;
    Fields f = {.a = attempt->a,
                .instruction = instruction,
                .pattern = pattern,
                .code = pattern->code,
                .reg = pattern->code >> CODE_EXTENSION_SHIFT & 7};
    place_operands(&f);
    put_prefixes(&f);
    (pattern->scheme == ENCODED_PLAINLY    ? put_rex_and_map
     : pattern->scheme == ENCODED_WITH_VEX ? put_vex
                                           : put_evex)(&f);
    put(&f, f.code, 1);
    if (f.memory)
        put_address(&f);
    else
        put_if(&f, f.has_modrm ? MODRM_REGISTERS | (f.reg & 7) << 3 | (f.rm & 7) : pattern->fixed_modrm);
    for (uint32_t i = 0; i < pattern->count; i++) {
        if (pattern->slots[i].home == IN_SELECTOR) put(&f, (uint32_t)instruction->operands[i].reg.number << 4, 1);
        if (pattern->slots[i].home > IN_ONE) put_number(&f, &pattern->slots[i], &instruction->operands[i]);
    }
    asm_emit_instruction(attempt->a, f.bytes, f.size);
    return true;
}

// Makes patterns of the rows of instructions.def and of the lines of syntax.def, at each size and in each scheme.
#include "target/x86/instructions_operands.h"
#include "target/x86/syntax.h"

#include <stdlib.h>

const char x86_words[] =
#define LINE(name, operands, encoding) name "\t" operands "\t" encoding "\n"
#include "target/x86/syntax.def"
#undef LINE
    ;

static void add_slot(X86Pattern *pattern, X86PatternSlot slot) {
    if (pattern->count < X86_MAX_WRITTEN) pattern->slots[pattern->count++] = slot;
}

static X86Register register_of(X86File file, uint32_t number, uint32_t bytes) {
    return (X86Register){(uint8_t)file, (uint8_t)number, (uint8_t)(file == FILE_VECTOR ? max_u32(bytes, 16) : bytes),
                         false};
}

// The letters of a line's operands.
static const struct {
    char letter;
    uint8_t home, file, number;
    bool takes_memory;
} letters[] = {
    {'G', IN_REG, FILE_GENERAL, 0, false},
    {'E', IN_RM, FILE_GENERAL, 0, true},
    {'R', IN_RM, FILE_GENERAL, 0, false},
    {'M', IN_RM, NO_FILE, 0, true},
    {'O', IN_OPCODE, FILE_GENERAL, 0, false},
    {'B', IN_VVVV, FILE_GENERAL, 0, false},
    {'A', IN_NOTHING, FILE_GENERAL, RAX, false},
    {'C', IN_NOTHING, FILE_GENERAL, RCX, false},
    {'D', IN_NOTHING, FILE_GENERAL, RDX, false},
    {'X', IN_STRING, NO_FILE, RSI, true},
    {'Y', IN_STRING, NO_FILE, RDI, true},
    {'V', IN_REG, FILE_VECTOR, 0, false},
    {'W', IN_RM, FILE_VECTOR, 0, true},
    {'U', IN_RM, FILE_VECTOR, 0, false},
    {'H', IN_VVVV, FILE_VECTOR, 0, false},
    {'P', IN_REG, FILE_MMX, 0, false},
    {'Q', IN_RM, FILE_MMX, 0, true},
    {'N', IN_RM, FILE_MMX, 0, false},
    {'K', IN_REG, FILE_MASK, 0, false},
    {'k', IN_RM, FILE_MASK, 0, false},
    {'h', IN_VVVV, FILE_MASK, 0, false},
    {'T', IN_NOTHING, FILE_STACK, 0, false},
    {'F', IN_RM, FILE_STACK, 0, false},
    {'S', IN_REG, FILE_SEGMENT, 0, false},
    {'f', IN_NOTHING, FILE_SEGMENT, 4, false},
    {'g', IN_NOTHING, FILE_SEGMENT, 5, false},
    {'c', IN_REG, FILE_CONTROL, 0, false},
    {'d', IN_REG, FILE_DEBUG, 0, false},
    {'o', IN_ONE, NO_FILE, 0, false},
    {'I', IN_NUMBER, NO_FILE, 0, false},
    {'i', IN_SIGNED_BYTE, NO_FILE, 0, false},
    {'J', IN_DISTANCE, NO_FILE, 0, false},
};

static void read_slots(X86Pattern *pattern, const char *text) {
    for (; *text != '\t'; text += *text == ',') {
        uint32_t i = 0;
        while (letters[i].letter != *text) i++;
        const X86File file = (X86File)letters[i].file;
        const bool is_vector_sized = file == FILE_VECTOR || (*text == 'M' && pattern->vector_bytes);
        uint32_t bytes = is_vector_sized ? pattern->vector_bytes : file == FILE_MMX ? 8 : pattern->operand_bytes;
        if (letters[i].home >= IN_NUMBER) bytes = *text == 'i' ? 1 : min_u32(bytes, 4);
        const bool is_dropped = *text++ == 'H' && pattern->scheme == ENCODED_PLAINLY;
        char *end = NULL;
        if (*text == '/' || (*text >= '0' && *text <= '9')) {
            const uint32_t number = (uint32_t)strtoul(text + (*text == '/'), &end, 10);
            bytes = *text == '/' ? bytes / number : number;
            text = end;
        }
        const uint32_t memory_bytes = *text == ':' ? (uint32_t)strtoul(text + 1, &end, 10) : bytes;
        if (*text == ':') text = end;
        const X86Register reg = register_of(file, letters[i].number, bytes);
        if (!is_dropped)
            add_slot(pattern, (X86PatternSlot){letters[i].home, reg, letters[i].takes_memory, (uint8_t)memory_bytes});
    }
}

static uint32_t byte_at(const char *hex) { return (uint32_t)strtoul((const char[]){hex[0], hex[1], '\0'}, NULL, 16); }

// Gives the options that follow the bytes.
static Span read_code(X86Pattern *pattern, const char *text) {
    const char *end = text + strcspn(text, " /\n");
    uint32_t byte = byte_at(text), code = 0;
    if (end - text > 2 && (byte == 0x66 || byte == 0xF3 || byte == 0xF2 || byte == 0x9B)) {
        pattern->waits = byte == 0x9B;
        code = (byte == 0x66   ? PREFIX_66
                : byte == 0xF3 ? PREFIX_F3
                : byte == 0xF2 ? PREFIX_F2
                               : 0U)
               << CODE_PREFIX_SHIFT;
        byte = byte_at(text += 2);
    }
    if (byte == 0x0F) {
        byte = byte_at(text += 2);
        const uint32_t map = byte == 0x38 ? MAP_0F38 : byte == 0x3A ? MAP_0F3A : MAP_0F;
        code |= map << CODE_MAP_SHIFT;
        if (map != MAP_0F) byte = byte_at(text += 2);
    }
    if (text + 2 != end) pattern->fixed_modrm = (uint8_t)byte_at(text + 2);
    if (*end == '/') code |= (uint32_t)(end[1] - '0') << CODE_EXTENSION_SHIFT;
    pattern->code = code | byte;
    return (Span){end, (uint32_t)strcspn(end, "\n")};
}

static bool has(Span options, char letter) { return memchr(options.chars, letter, options.length); }

// Whether only a suffix could tell the sizes apart.
static bool is_ambiguous(const X86Attempt *attempt, const X86Pattern *pattern) {
    if (attempt->operand_bytes || !attempt->a->is_intel) return false;
    bool has_memory = false;
    for (uint32_t i = 0; i < attempt->instruction->count && i < pattern->count; i++) {
        const X86Written *operand = &attempt->instruction->operands[i];
        if (operand->bytes || (operand->kind == WRITTEN_REGISTER && operand->reg.bytes == pattern->operand_bytes))
            return false;
        has_memory |= operand->kind == WRITTEN_MEMORY && pattern->slots[i].memory_bytes;
    }
    return has_memory;
}

// Where nothing decides, the size is 32 bits if it may be.
static bool try_sizes(const X86Attempt *attempt, X86Pattern base, const char *operands, Span options) {
    static const char sizes[] = "lqwb";
    static const uint8_t bytes[] = {4, 8, 2, 1};
    const bool is_sized = strcspn(options.chars, sizes) < options.length, is_usually_long = has(options, 'd');
    for (uint32_t i = 0; i < COUNT_OF(bytes); i++) {
        X86Pattern pattern = base;
        if (is_sized ? !has(options, sizes[i]) : i) continue;
        if (is_sized) pattern.operand_bytes = bytes[i];
        pattern.is_word = pattern.operand_bytes == 2 && !has(options, 'n');
        if (pattern.operand_bytes == 8 && !is_usually_long) pattern.code |= CODE_W | CODE_EVEX_W;
        if (pattern.operand_bytes == 1 && has(options, 'l')) pattern.code &= *operands == 'O' ? ~8U : ~1U;
        read_slots(&pattern, operands);
        if (is_sized && !is_usually_long && is_ambiguous(attempt, &pattern)) continue;
        if (x86_try_pattern(attempt, &pattern)) return true;
    }
    return false;
}

bool x86_try_line(const X86Attempt *attempt, const AsmLine *line) {
    X86Pattern pattern = {.scheme = attempt->scheme};
    const Span options = read_code(&pattern, strchr(line->line, '\t') + 1);
    const bool is_vector = has(options, 's') || has(options, 'v') || has(options, 'e');
    const uint32_t scheme = has(options, 'g') ? ENCODED_WITH_VEX : ENCODED_PLAINLY;
    if (!is_vector && (attempt->has_v || attempt->scheme != scheme)) return false;
    if (is_vector && (attempt->has_v != (attempt->scheme != ENCODED_PLAINLY) || !has(options, "sve"[attempt->scheme])))
        return false;
    pattern.code ^= line->bits | (has(options, 'W') ? CODE_W | CODE_EVEX_W : 0U) |
                    (has(options, 'X') ? CODE_EVEX_W : 0U) | (has(options, '*') ? CODE_BROADCASTS : 0U);
    if (has(options, 'r') && !attempt->a->is_intel) {
        pattern.code ^= 1U << CODE_EXTENSION_SHIFT;
        if (pattern.fixed_modrm) pattern.fixed_modrm ^= 8;
    }
    if (has(options, 'L')) pattern.vector_bytes = 32;
    if (!is_vector) return try_sizes(attempt, pattern, line->line, options);
    const bool has_widths = strcspn(options.chars, "xyz") < options.length;
    for (uint32_t width = 0; width <= attempt->scheme; width++) {
        pattern.vector_bytes = (uint8_t)(16 << width);
        if ((!has_widths || has(options, "xyz"[width])) && try_sizes(attempt, pattern, line->line, options))
            return true;
    }
    return false;
}

static Type variant_lane(uint32_t variant) {
    static const Type lanes[VARIANT_COUNT] = {TYPE_I8,  TYPE_I16, TYPE_I32, TYPE_I64,
                                              TYPE_F32, TYPE_F64, TYPE_F32, TYPE_F64};
    return lanes[variant];
}

static Type variant_type(uint32_t opcode, uint32_t variant, uint32_t vector_bytes) {
    const Type lane = variant_lane(variant);
    const bool is_scalar =
        x86_is_vector_opcode(opcode) ? variant >= VARIANT_SS : variant != VARIANT_PS && variant != VARIANT_PD;
    return is_scalar ? lane : vector_of_bytes(lane, vector_bytes);
}

void x86_find_rows(Asm *a, const char *mnemonic, IndexArray *rows) {
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < X86_OPCODE_END; opcode++) {
        for (uint32_t variant = 0; variant < VARIANT_COUNT; variant++) {
            if (!x86_row(opcode)->codes[variant]) continue;
            const char *name = x86_mnemonic(opcode, variant_type(opcode, variant, 16));
            if (*name == *mnemonic && !strcmp(name, mnemonic))
                ARRAY_PUSH(a->arena, *rows, opcode * VARIANT_COUNT + variant);
        }
    }
}

static X86Register register_of_slot(Type type, uint32_t size) {
    if (size == SIZE_K) return register_of(FILE_MASK, 0, 8);
    if (x86_size_is_general(size)) return register_of(FILE_GENERAL, 0, x86_register_bytes(type, size));
    return register_of(FILE_VECTOR, 0, x86_slot_vector_bytes(type, size));
}

// A blend's VEX form is another opcode, which names its mask.
static void add_selector(X86Pattern *pattern, X86PatternSlot slot, bool is_written) {
    const uint32_t opcode = pattern->code & 0xFF;
    if (pattern->scheme != ENCODED_PLAINLY)
        pattern->code = (pattern->code & ~0xFFU) | MAP_0F3A << CODE_MAP_SHIFT | (opcode == 0x10 ? 0x4C : opcode + 0x36);
    slot.home = pattern->scheme == ENCODED_PLAINLY ? IN_NOTHING : IN_SELECTOR;
    if (is_written) add_slot(pattern, slot);
}

// Returns false for a row that only stands for a special case of another, or of a line.
static bool add_row_slot(X86Pattern *pattern, uint32_t opcode, Type type, const X86Slot *from, uint32_t written) {
    X86PatternSlot slot = {.reg = register_of_slot(type, from->size),
                           .memory_bytes = (uint8_t)x86_memory_bytes(opcode, type, (X86Size)from->size)};
    switch (from->field) {
    case FIELD_TIED:
    case FIELD_FIXED:
    case FIELD_AAA: return true;
    case FIELD_SELECTOR:
        add_selector(pattern, slot, pattern->count < written || pattern->scheme != ENCODED_PLAINLY);
        return true;
    case FIELD_REG: slot.home = IN_REG; break;
    case FIELD_VVVV:
        if (pattern->scheme == ENCODED_PLAINLY) return true;
        slot.home = IN_VVVV;
        break;
    case FIELD_MEMORY: slot.reg.file = NO_FILE; // fall through
    case FIELD_RM: slot.takes_memory = true;    // fall through
    case FIELD_RM_REG: slot.home = IN_RM; break;
    case FIELD_INDICES: slot = (X86PatternSlot){IN_INDICES, slot.reg, true, 0}; break;
    case FIELD_IMM8: slot = (X86PatternSlot){.home = IN_NUMBER, .memory_bytes = 1}; break;
    default: return false;
    }
    if (!x86_is_vector_opcode(opcode) && from->field == FIELD_MEMORY && from->size == SIZE_R8) slot.memory_bytes = 0;
    add_slot(pattern, slot);
    return true;
}

static void move_slot(X86Pattern *pattern, uint32_t from, uint32_t to) {
    const X86PatternSlot moved = pattern->slots[from];
    memmove(&pattern->slots[to + 1], &pattern->slots[to], (from - to) * sizeof moved);
    pattern->slots[to] = moved;
}

// The older of the integer instructions work on MMX's registers if they have no prefix.
static bool turn_into_mmx(X86Pattern *pattern, const char *mnemonic) {
    const uint32_t opcode = pattern->code & 0xFF, map = pattern->code >> CODE_MAP_SHIFT & 7;
    const bool moves_bytes = opcode == 0x73 && pattern->code >> CODE_EXTENSION_SHIFT & 1;
    const bool is_old = map == MAP_0F     ? opcode != 0x6C && opcode != 0x6D && opcode != 0x70 && !moves_bytes
                        : map == MAP_0F38 ? opcode < 0x10 || (opcode >= 0x1C && opcode <= 0x1E)
                                          : opcode == 0x0F;
    if (*mnemonic != 'p' || !is_old || (pattern->code >> CODE_PREFIX_SHIFT & 3) != PREFIX_66) return false;
    pattern->code ^= PREFIX_66 << CODE_PREFIX_SHIFT;
    for (X86PatternSlot *slot = pattern->slots; slot < pattern->slots + pattern->count; slot++)
        if (slot->reg.file == FILE_VECTOR)
            *slot = (X86PatternSlot){slot->home, {.file = FILE_MMX}, slot->takes_memory, 0};
    return true;
}

static bool try_row_at(const X86Attempt *attempt, uint32_t opcode, Type type) {
    const X86Row *row = x86_row(opcode);
    const bool is_vector_row = x86_is_vector_opcode(opcode), is_sized = !is_vector_row && !(row->traits & NO_SIZE);
    X86Pattern pattern = {.code = x86_code(opcode, type) | (is_sized && type == TYPE_I64 ? CODE_W : 0U),
                          .scheme = attempt->scheme,
                          .operand_bytes = (uint8_t)(is_sized ? lane_bytes(type) : 0),
                          .vector_bytes = (uint8_t)(row->traits & VEX_L1 ? 32 : x86_vector_bytes(type)),
                          .offset_unit = (uint8_t)(row->traits & BY_LANE ? lane_bytes(type) : 0),
                          .is_word = is_sized && type == TYPE_I16,
                          .refuses_mask = row->traits & NO_MASK && !x86_has_field(&row->form, FIELD_AAA)};
    if (is_sized && type == TYPE_I8) pattern.code &= ~1U;
    if (row->traits & FIXED_MODRM)
        pattern.fixed_modrm =
            (uint8_t)(0xC0 | (pattern.code >> CODE_EXTENSION_SHIFT & 7) << 3 | (pattern.code >> CODE_RM_SHIFT & 3));
    for (const X86Slot *slot = row->form.slots; slot->field != FIELD_NONE; slot++) {
        if (!add_row_slot(&pattern, opcode, type, slot, attempt->instruction->count)) return false;
        if (slot->field == FIELD_INDICES && row->form.vvvv_slot != X86_NO_SLOT) move_slot(&pattern, 2, 1);
        if (is_vector_row && (slot->size == SIZE_R32 || slot->size == SIZE_R64) && slot->field == FIELD_REG)
            pattern.operand_bytes = slot->size == SIZE_R32 ? 4 : 8;
    }
    if (row->traits & MERGES && !is_vector(type) && attempt->scheme != ENCODED_PLAINLY) {
        add_slot(&pattern, (X86PatternSlot){.home = IN_VVVV, .reg = register_of(FILE_VECTOR, 0, 16)});
        move_slot(&pattern, pattern.count - 1, 1);
    }
    if (x86_try_pattern(attempt, &pattern)) return true;
    return is_vector_row && attempt->scheme == ENCODED_PLAINLY && turn_into_mmx(&pattern, x86_mnemonic(opcode, type)) &&
           x86_try_pattern(attempt, &pattern);
}

// What only came with AVX or later has no form without VEX, whether or not its row says so.
static bool has_scheme(const X86Attempt *attempt, uint32_t opcode, uint32_t code) {
    const uint32_t traits = x86_row(opcode)->traits;
    if (!x86_is_vector_opcode(opcode))
        return !attempt->has_v && attempt->scheme == (traits & VEX_ONLY ? ENCODED_WITH_VEX : ENCODED_PLAINLY);
    if (attempt->has_v != (attempt->scheme != ENCODED_PLAINLY)) return false;
    if (attempt->scheme == ENCODED_WITH_EVEX) return x86_code_has_evex(code) && !(traits & EVEX_IS_NEXT);
    if (code & CODE_EVEX_ONLY) return false;
    if (attempt->scheme == ENCODED_PLAINLY)
        return !(traits & VEX_ONLY) && !(x86_code_needs(code) & (X86_HAS_AVX | X86_HAS_AVX2));
    return !(traits & SSE_ONLY) && (!(traits & SPELLS_VEX) || attempt->instruction->wants_vex);
}

bool x86_try_row(const X86Attempt *attempt, uint32_t row) {
    const uint32_t opcode = row / VARIANT_COUNT, variant = row % VARIANT_COUNT, traits = x86_row(opcode)->traits;
    if (!has_scheme(attempt, opcode, x86_row(opcode)->codes[variant])) return false;
    for (uint32_t bytes = 16; bytes <= 16U << attempt->scheme; bytes *= 2) {
        const Type type = variant_type(opcode, variant, bytes);
        if (bytes == 16 ? traits & WIDE_ONLY : traits & XMM_ONLY || !is_vector(type)) continue;
        if (bytes < 64 && x86_row(opcode)->form.sizes & 1 << SIZE_Y) continue;
        if (try_row_at(attempt, opcode, type)) return true;
    }
    return false;
}

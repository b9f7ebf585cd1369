// Reads ARMv7's operands, and the fields of syntax.def's lines.
#include "target/armv7/syntax.h"

enum {
    PC_AHEAD = 8,
    WRITES_BACK = 1 << 21,
    HALF_OFFSET = 1 << 22,
    ADD_OFFSET = 1 << 23,
    INDEX_FIRST = 1 << 24,
    WORD_INDEX = 1 << 25
};

int32_t armv7_core_named(Span name) {
    const int32_t number = asm_numbered_name(name, "r", 16);
    return number >= 0
               ? number
               : (int32_t)((asm_listed_name(
                               name, "a1 a2 a3 a4 v1 v2 v3 v4 v5 sb sl fp ip sp lr pc - - - - - - - - - v6 v7 v8")) %
                           16);
}

int32_t armv7_take_core(Asm *a) {
    const Span word = asm_take_word(a);
    const int32_t number = armv7_core_named(word);
    if (number < 0) a->at = word.chars;
    return number;
}

bool armv7_take_lane(Asm *a, uint32_t count, int64_t *lane) {
    return asm_take(a, '[') && asm_take_in_range(a, 0, (int64_t)count - 1, lane) && asm_take(a, ']');
}

// Gives the first of the registers that one name covers, and their number.
static int32_t take_member(Asm *a, ArmList *list, uint32_t *count) {
    int32_t number = asm_take_numbered(a, list->is_single ? "s" : "d", 32);
    *count = number < 0 ? 2 : 1;
    if (number < 0 && !list->is_single) number = 2 * asm_take_numbered(a, "q", 16);
    int64_t lane = ARM_WHOLE;
    if (asm_take(a, '[')) {
        if (!asm_take_in_range(a, 0, 7, &lane)) lane = ARM_ALL_LANES;
        if (!asm_take(a, ']')) return -1;
    }
    if (list->count && lane != list->lane) return -1;
    list->lane = lane;
    return number;
}

bool armv7_take_list(Asm *a, ArmList *list) {
    if (!asm_take(a, '{')) return false;
    *list = (ArmList){.spacing = 1, .is_single = (asm_peek(a) | ' ') == 's'};
    for (bool is_range = false;;) {
        uint32_t count = 0;
        const int32_t number = take_member(a, list, &count);
        if (number < 0) return false;
        if (!list->count) list->first = (uint32_t)number;
        const uint32_t distance = (uint32_t)number - list->first;
        if (list->count == 1 && !is_range && distance == 2 && count == 1) list->spacing = 2;
        if (is_range ? distance < list->count || distance > 31 : distance != list->count * list->spacing) return false;
        if (list->spacing == 2 && (is_range || count == 2)) return false;
        list->count = distance / list->spacing + count;
        is_range = asm_take(a, '-');
        if (!is_range && !asm_take(a, ',')) return asm_take(a, '}');
    }
}

bool armv7_take_core_list(Asm *a, AsmWord *word) {
    if (!asm_take(a, '{')) return false;
    do {
        const int32_t first = armv7_take_core(a), last = asm_take(a, '-') ? armv7_take_core(a) : first;
        if (first < 0 || last < first) return false;
        word->bits |= (uint32_t)(low_mask((uint32_t)last + 1) & ~low_mask((uint32_t)first));
    } while (asm_take(a, ','));
    return asm_take(a, '}');
}

// GNU as pushes and pops one register with a plain store or load.
static bool take_pushed_list(Asm *a, AsmWord *word) {
    enum { LOADS_BIT = 1 << 20, STORE = 0x052D0004, LOAD = 0x049D0004 };
    if (!armv7_take_core_list(a, word)) return false;
    const uint32_t registers = word->bits & UINT16_MAX;
    if (is_power_of_two(registers) && registers != 1 << ARM_SP)
        word->bits =
            (word->bits & 0xF0000000) | (word->bits & LOADS_BIT ? LOAD : STORE) | trailing_zeros(registers) << 12;
    return true;
}

// Its four lower bits go at `position`, and its fifth apart; for an S register, its lowest does.
static uint32_t vector_bits(uint32_t number, bool is_single, uint32_t position) {
    const uint32_t apart = position == 12 ? 22 : position == 16 ? 7 : 5;
    return is_single ? number >> 1 << position | (number & 1) << apart
                     : (number & 15) << position | number >> 4 << apart;
}

static bool take_float_list(Asm *a, AsmWord *word) {
    ArmList list;
    if (!armv7_take_list(a, &list) || list.lane != ARM_WHOLE || list.spacing != 1) return false;
    word->bits |=
        vector_bits(list.first, list.is_single, 12) | (list.is_single ? list.count : 1U << 8 | 2 * list.count);
    return list.is_single || list.count <= 16;
}

// What may follow a register and a comma.
static bool take_shift(Asm *a, bool takes_register, AsmWord *word) {
    const int32_t name = asm_take_listed(a, "lsl lsr asr ror asl - - rrx"), shift = name % 4;
    const int32_t by = name >= 0 && name != 7 && takes_register ? armv7_take_core(a) : -1;
    int64_t count = 0;
    if (name < 0 ||
        (name != 7 && by < 0 && !asm_take_in_range(a, 0, shift == ARM_LSR || shift == ARM_ASR ? 32 : 31, &count)))
        return false;
    if (by >= 0 || count || name == 7) word->bits |= (uint32_t)shift << 5;
    word->bits |= by >= 0 ? (uint32_t)by << 8 | ARM_FLEXIBLE_BY_REGISTER : (uint32_t)count % 32 << 7;
    return true;
}

// A constant that does not fit may suit the operation that negates or inverts it.
static bool take_flexible(Asm *a, AsmWord *word) {
    static const uint8_t opposites[16] = {14, 1, 4, 3, 2, 6, 5, 7, 8, 9, 11, 10, 12, 15, 0, 13};
    const int32_t reg = armv7_take_core(a);
    if (reg >= 0) {
        word->bits |= (uint32_t)reg;
        return !asm_take(a, ',') || take_shift(a, true, word);
    }
    int64_t number = 0, rotation = 0;
    (void)asm_take(a, '$');
    if (!asm_take_in_range(a, INT32_MIN, UINT32_MAX, &number)) return false;
    word->bits |= ARM_FLEXIBLE_CONSTANT;
    if (asm_take(a, ',')) {
        if (!asm_take_in_range(a, 0, 30, &rotation)) return false;
        word->bits |= (uint32_t)(rotation << 7 | (number & 0xFF));
        return rotation % 2 == 0 && fits_unsigned(number, 8);
    }
    const uint32_t operation = word->bits >> 21 & 15, opposite = opposites[operation];
    int32_t bits = armv7_rotated_immediate((uint32_t)number);
    if (bits == NO_IMMEDIATE && opposite != operation) {
        const bool negates = operation == 2 || operation == 4 || operation == 10 || operation == 11;
        bits = armv7_rotated_immediate(~(uint32_t)number + negates);
        word->bits ^= (operation ^ opposite) << 21;
    }
    word->bits |= (uint32_t)bits;
    return bits != NO_IMMEDIATE;
}

static bool set_fixup(Asm *a, const AsmExpr *value, FixupKind fixup, AsmWord *word) {
    word->expression = value ? asm_plus(a, value, -PC_AHEAD) : NULL;
    word->fixup = fixup;
    return value && !a->modifier.length;
}

static bool take_offset(Asm *a, char letter, AsmWord *word) {
    const char *start = a->at;
    (void)asm_take(a, '#');
    const bool is_negative = asm_take(a, '-');
    if (!is_negative) (void)asm_take(a, '+');
    const int32_t index = letter == 'F' ? -1 : armv7_take_core(a);
    if (index >= 0) {
        word->bits |= (uint32_t)index | (is_negative ? 0U : ADD_OFFSET) | (letter == 'W' ? WORD_INDEX : 0U);
        return letter != 'W' || !asm_take(a, ',') || take_shift(a, false, word);
    }
    a->at = start;
    const int64_t reach = letter == 'W' ? 4095 : letter == 'H' ? 255 : 1020;
    int64_t offset = 0;
    if (!asm_take_in_range(a, -reach, reach, &offset)) return false;
    const uint32_t size = (uint32_t)(offset < 0 ? -offset : offset);
    word->bits |= (offset < 0 || (is_negative && !offset) ? 0U : ADD_OFFSET) |
                  (letter == 'W'   ? size
                   : letter == 'F' ? size / 4
                                   : HALF_OFFSET | size >> 4 << 8 | (size & 15));
    return letter != 'F' || size % 4 == 0;
}

// `letter` is W for words and bytes, H for halves and pairs, or F for floats.
static bool take_address(Asm *a, char letter, AsmWord *word) {
    if (!asm_take(a, '[')) {
        word->bits |= INDEX_FIRST | ARM_PC << 16 | (letter == 'H' ? HALF_OFFSET : 0U);
        return set_fixup(a, asm_take_expression(a),
                         letter == 'W'   ? FIXUP_WORD_LOAD
                         : letter == 'H' ? FIXUP_HALF_LOAD
                                         : FIXUP_FLOAT_LOAD,
                         word);
    }
    const int32_t base = armv7_take_core(a);
    const bool is_closed = asm_take(a, ']'), has_offset = asm_take(a, ',');
    if (base < 0 || (has_offset && !take_offset(a, letter, word)) || (!is_closed && !asm_take(a, ']'))) return false;
    const bool is_after = is_closed && has_offset, steps = is_after || asm_take(a, '!');
    word->bits |= (uint32_t)base << 16 | (is_after ? 0U : steps ? INDEX_FIRST | WRITES_BACK : INDEX_FIRST);
    if (!has_offset) word->bits |= ADD_OFFSET | (letter == 'H' ? HALF_OFFSET : 0U);
    return !steps || (letter != 'F' && word->bits >> 28 != 15);
}

static bool take_half(Asm *a, AsmWord *word) {
    int64_t number = 0;
    if (asm_take_in_range(a, 0, UINT16_MAX, &number)) {
        word->bits |= (uint32_t)(number >> 12 << 16 | (number & 0xFFF));
        return true;
    }
    (void)asm_take(a, '#');
    const Span name = asm_take(a, ':') ? asm_take_word(a) : (Span){0};
    word->expression = asm_take(a, ':') ? asm_take_expression(a) : NULL;
    if (!word->expression || a->modifier.length) return false;
    a->modifier = name;
    const AsmModifier *modifier = asm_find_modifier(a, MODIFIES_HALF);
    if (modifier) word->fixup = modifier->fixup;
    return modifier;
}

// `ldr r0, =value` is a move if that can give the value.
static bool take_literal(Asm *a, AsmWord *word) {
    enum { MOVE = 0x01A00000, LOAD = 0x051F0000 };
    const char *start = a->at;
    AsmWord move = {.bits = word->bits | MOVE};
    if (armv7_take_core(a) < 0 && take_flexible(a, &move)) {
        *word = move;
        return true;
    }
    a->at = start;
    const AsmExpr *value = asm_take_expression(a);
    word->bits |= LOAD;
    return value && !asm_peek(a) && set_fixup(a, asm_literal(a, value, 4), FIXUP_WORD_LOAD, word);
}

static bool take_destination(Asm *a, AsmWord *word) {
    enum { LINKS = 1 << 24 };
    (void)asm_take(a, '#');
    const AsmExpr *value = asm_take_expression(a);
    if (asm_take(a, '(') && (asm_take_listed(a, "plt") < 0 || !asm_take(a, ')'))) return false;
    return set_fixup(a, value, word->bits & LINKS ? FIXUP_CALL : FIXUP_JUMP, word);
}

// The second of a pair may be left out.
static bool take_second(Asm *a, uint32_t position, const AsmWord *word) {
    const char *start = a->at;
    const uint32_t first = word->bits >> position & 15;
    const int32_t second = asm_take(a, ',') ? armv7_take_core(a) : -1;
    if (second < 0) a->at = start;
    return first % 2 == 0 && first != ARM_LR && (second < 0 || (uint32_t)second == first + 1);
}

// For `ssat`, `usat` and `pkh`, whose lines say which shifts they take.
static bool take_short_shift(Asm *a, uint32_t allowed, AsmWord *word) {
    AsmWord shift = {0};
    if (!asm_take(a, ',')) return allowed >> ARM_LSL & 1;
    if (!take_shift(a, false, &shift)) return false;
    word->bits |= shift.bits;
    return allowed >> (shift.bits >> 5 & 3) & 1;
}

static bool take_vector(Asm *a, char letter, uint32_t position, AsmWord *word) {
    enum { QUAD = 1 << 6 };
    const bool is_quad =
        letter == 'Q' || (letter == 'V' && (word->shape ? word->shape == 'q' : (asm_peek(a) | ' ') == 'q'));
    const int32_t number = asm_take_numbered(a, letter == 'S' ? "s" : is_quad ? "q" : "d", is_quad ? 16 : 32);
    if (letter == 'V') word->shape = is_quad ? 'q' : 'd';
    word->bits |=
        vector_bits((uint32_t)number << is_quad, letter == 'S', position) | (letter == 'V' && is_quad ? QUAD : 0U);
    return number >= 0;
}

bool armv7_match_field(Asm *a, char letter, uint32_t position, AsmWord *word) {
    int64_t number = 0;
    switch (letter) {
    case 'W':
    case 'H':
    case 'F': return take_address(a, letter, word);
    case 'S':
    case 'D':
    case 'Q':
    case 'V': return take_vector(a, letter, position, word);
    case 'o': return take_flexible(a, word);
    case 'h': return take_half(a, word);
    case 'K': return take_literal(a, word);
    case 'a': return set_fixup(a, asm_take_expression(a), FIXUP_ADDRESS, word);
    case 'J': return take_destination(a, word);
    case 'm': return armv7_take_core_list(a, word);
    case 'P': return take_pushed_list(a, word);
    case 'f': return take_float_list(a, word);
    case 'l': return armv7_take_structures(a, word);
    case 'e': return take_second(a, position, word);
    case 'k': return take_short_shift(a, position, word);
    case 'n': // the S register after the one at bit 0
        return asm_take_numbered(a, "s", 32) == (int32_t)((word->bits & 15) << 1 | (word->bits >> 5 & 1)) + 1;
    case 'i': // a number from 1, of this many bits
        if (!asm_take_in_range(a, 1, INT64_C(1) << position, &number)) return false;
        word->bits |= (uint32_t)(number - 1) << 16;
        return true;
    case 'b': // 16 bits, around four of the opcode's
        if (!asm_take_in_range(a, 0, UINT16_MAX, &number)) return false;
        word->bits |= (uint32_t)(number >> 4 << 8 | (number & 15));
        return true;
    case 'r': number = armv7_take_core(a); break;
    default:
        number = asm_take_numbered(a, (const char[]){letter, '\0'}, 16);
        if (number < 0) number = asm_take_numbered(a, "cr", 16);
        if (number < 0 && letter == 'p' && !asm_take_in_range(a, 0, 15, &number)) return false;
    }
    word->bits |= (uint32_t)number << position;
    return number >= 0;
}

// Parses integer and floating-point literals into their bits.
#include "text/literals.h"

#include "text/operands.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_EXPONENT_BITS = 11 };

static void multiply_and_add(uint64_t *words, uint32_t count, uint32_t factor, uint64_t carry) {
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t low = (words[i] & UINT32_MAX) * factor + carry, high = (words[i] >> 32) * factor + (low >> 32);
        words[i] = high << 32 | (low & UINT32_MAX);
        carry = high >> 32;
    }
}

// Returns the end of the digits.
static const char *read_digits(const char *at, uint32_t base, uint64_t *words, uint32_t count) {
    memset(words, 0, count * sizeof *words);
    for (; count == 1 && hex_digit(*at) < base; at++) words[0] = words[0] * base + hex_digit(*at);
    for (; hex_digit(*at) < base; at++) multiply_and_add(words, count, base, hex_digit(*at));
    return at;
}

static void negate(uint64_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) words[i] = ~words[i];
    multiply_and_add(words, count, 1, 1);
}

// Reads u0x... or s0x..., in which LLVM takes the highest set bit for the sign.
static const char *read_hex_integer(const char *at, uint64_t *words, uint32_t count) {
    const char *end = read_digits(at + 3, 16, words, count);
    for (uint32_t i = count; *at == 's' && i-- > 0;) {
        if (!words[i]) continue;
        words[i] |= ~low_mask(floor_log2(words[i]));
        memset(words + i + 1, 0xFF, (count - i - 1) * sizeof *words);
        break;
    }
    return end;
}

static _Noreturn void fail_literal(const Lexer *lex, const TypeTable *types, LlvmType type) {
    const int length = (int)min_u32((uint32_t)(end_of_name(lex->at + 1) - lex->at), 40);
    lex_fail(lex, ERROR_INVALID, "'%.*s' is not a constant of type '%s'", length, lex->at, type_spelling(types, type));
}

// As in LLVM, a number that is too wide for its type is cut.
static const char *read_integer(const char *start, Type type, uint64_t *words) {
    const uint32_t count = lane_words(type);
    const char *digits = start + (*start == '-'), *at = digits;
    if (*start == 'u' || *start == 's') {
        at = read_hex_integer(start, words, count);
    } else if (count == 1) {
        uint64_t value = 0;
        for (; is_digit(*at); at++) value = value * 10 + (uint64_t)(*at - '0');
        words[0] = *start == '-' ? 0 - value : value;
    } else {
        at = read_digits(digits, 10, words, count);
        if (*start == '-') negate(words, count);
    }
    words[count - 1] &= low_mask(lane_bits(type) - (count - 1) * 64);
    return at == digits ? start : at;
}

// Narrows a double's bits to a smaller format; returns false if that would lose any.
static bool narrow_exactly(uint64_t *bits, uint32_t exponent_width, uint32_t fraction_width) {
    const int64_t bias = (int64_t)low_mask(exponent_width - 1),
                  double_bias = (int64_t)low_mask(DOUBLE_EXPONENT_BITS - 1);
    const uint64_t field = *bits >> DOUBLE_FRACTION_BITS & low_mask(DOUBLE_EXPONENT_BITS);
    uint64_t fraction = *bits & low_mask(DOUBLE_FRACTION_BITS), dropped = DOUBLE_FRACTION_BITS - fraction_width;
    int64_t exponent = (int64_t)field - double_bias + bias;
    if (field == low_mask(DOUBLE_EXPONENT_BITS)) {
        exponent = 2 * bias + 1;
    } else if (exponent > 2 * bias) {
        return false;
    } else if (exponent <= 0) {
        fraction |= (uint64_t)(field != 0) << DOUBLE_FRACTION_BITS;
        dropped = min_u32((uint32_t)(dropped + (uint64_t)(1 - exponent)), 63);
        exponent = 0;
    }
    *bits = (*bits >> 63 << exponent_width | (uint64_t)exponent) << fraction_width | fraction >> dropped;
    return !(fraction & low_mask(dropped));
}

// Reads the likes of `2.500000e-01`, as LLVM prints them, and returns where that ends; else null. The digits and a
// small power of ten are both exact as doubles, so one multiplication or division rounds correctly.
static const char *read_short_decimal_float(const char *start, uint64_t *bits) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    enum { PLACES = 6, MILLION = 1000000 };
    const char *digits = start + (*start == '-'), *letter = digits + strlen("0.") + PLACES;
    uint32_t fraction = 0, stated = 0;
    if (FLT_EVAL_METHOD != 0 || !is_digit(digits[0]) || digits[1] != '.' ||
        read_short_number(digits + 2, &fraction) != PLACES || *letter != 'e' ||
        (letter[1] != '+' && letter[1] != '-') || read_four_digits(letter + 2, &stated) != 2)
        return NULL;
    const int32_t exponent = (letter[1] == '-' ? -(int32_t)stated : (int32_t)stated) - PLACES;
    if (abs(exponent) >= (int32_t)COUNT_OF(powers)) return NULL;
    const double whole = (uint32_t)(digits[0] - '0') * MILLION + fraction;
    const double size = exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
    memcpy(bits, &size, sizeof size);
    *bits |= (uint64_t)(digits != start) << 63;
    return letter + strlen("e+00");
}

// strtod is given no decimal point, since the locale decides what that looks like.
static const char *read_decimal_float(const Lexer *lex, const char *start, uint64_t *bits) {
    const char *short_end = read_short_decimal_float(start, bits);
    if (short_end) return short_end;
    const char *digits = start + (*start == '-' || *start == '+'), *point = digits + strspn(digits, "0123456789");
    if (point == digits || *point != '.') return start;
    const char *end = point + 1 + strspn(point + 1, "0123456789");
    Text text = {.arena = lex->scratch};
    text_append(&text, start, (size_t)(point - start));
    text_append(&text, point + 1, (size_t)(end - point - 1));
    int64_t exponent = point + 1 - end;
    if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '-' || end[1] == '+')])) {
        char *after = NULL;
        const long long stated = strtoll(end + 1, &after, 10);
        exponent += fits_signed(stated, 48) ? stated : stated / (1 << 16);
        end = after;
    }
    text_format(&text, "e%" PRId64, exponent);
    const double value = strtod(text.chars.items, NULL);
    memcpy(bits, &value, sizeof value);
    return end;
}

// Reads 0xH, 0xR, 0xK, 0xL or 0xM, which give the bits of one type each.
static const char *read_lettered_float(const TypeTable *types, const char *start, LlvmType type, uint64_t *words) {
    static const char letters[] = {
        [TAG_HALF] = 'H', [TAG_BFLOAT] = 'R', [TAG_LONG_FLOAT] = 'L', [TAG_FLOAT_PAIR] = 'M'};
    const uint32_t bits = lane_bits(type);
    if (start[2] != (bits == 80 ? 'K' : letters[type_tag(type)])) return start;
    const char *end = read_digits(start + 3, 16, words, lane_words(type));
    // The low word of an fp128 is written first, and so is the double that comes first in memory.
    if (bits == 128 && !(type_tag(type) == TAG_FLOAT_PAIR && types->layout.big_endian)) {
        const uint64_t first = words[1];
        words[1] = words[0];
        words[0] = first;
    }
    return (size_t)(end - start - 3) == bits / 4 ? end : start;
}

static const char *read_float(Lexer *lex, const TypeTable *types, const char *start, LlvmType type, uint64_t *words) {
    const bool is_hex = start[0] == '0' && start[1] == 'x';
    if (is_hex && hex_digit(start[2]) >= 16) return read_lettered_float(types, start, type, words);
    const char *end = is_hex ? read_digits(start + 2, 16, words, 1) : read_decimal_float(lex, start, words);
    if (end == start || type == TYPE_F64) return end;
    if (lane_bits(type) > 32) return start;
    const uint32_t exponent_width = type_tag(type) == TAG_HALF ? 5 : 8;
    if (!narrow_exactly(words, exponent_width, lane_bits(type) - 1 - exponent_width))
        lex_fail(lex, ERROR_INVALID, "type '%s' cannot hold this constant exactly", type_spelling(types, type));
    return end;
}

static Literal read_literal_word(Lexer *lex, const TypeTable *types, LlvmType type, uint64_t *words) {
    const Word word = lex_peek_word(lex);
    const bool is_undefined = word == WORD_undef || word == WORD_poison,
               is_boolean = word == WORD_true || word == WORD_false;
    if (!is_undefined && !is_boolean && word != WORD_null && word != WORD_zeroinitializer) return LITERAL_ABSENT;
    if (is_boolean ? type != TYPE_I1 : word == WORD_null && (!has_pointer_lanes(type) || is_vector(type)))
        fail_literal(lex, types, type);
    lex_skip_word(lex);
    for (uint32_t i = 1; i < lane_words(type); i++) words[i] = 0;
    words[0] = word == WORD_true;
    return is_undefined ? LITERAL_UNDEFINED : LITERAL_PRESENT;
}

Literal lex_literal(Lexer *lex, const TypeTable *types, LlvmType type, uint64_t *words) {
    if (take_machine_integer(lex, type, words)) return LITERAL_PRESENT;
    const char *start = lex->at;
    if (!is_digit(*start) && *start != '-' && *start != '+' && memcmp(start, "u0x", 3) != 0 &&
        memcmp(start, "s0x", 3) != 0)
        return read_literal_word(lex, types, type, words);
    if (is_vector(type) || has_pointer_lanes(type)) fail_literal(lex, types, type);
    const char *end =
        has_integer_lanes(type) ? read_integer(start, type, words) : read_float(lex, types, start, type, words);
    if (end == start || char_is(*end, CHAR_IN_NAME)) fail_literal(lex, types, type);
    lex_move_to(lex, end);
    return LITERAL_PRESENT;
}

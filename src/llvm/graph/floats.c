// Converts between doubles and the bits of every float type. It uses integers alone, since the caller may have told
// this machine to flush denormals or to round another way, as Mesa does.
#include "llvm/graph/graph.h"

// A sign, an exponent and a fraction, in at most two words.
typedef struct {
    uint32_t exponent_bits, fraction_bits; // without the leading one
    bool shows_leading_one;
} Format;

// A finite number is `top` times two to the power of `exponent` - 63, and `top` is zero or has its highest bit set.
typedef struct {
    bool is_negative, is_finite;
    int32_t exponent;
    uint64_t top;  // of an infinity or a NaN, the fraction from bit 62 down
    bool has_more; // some lower bit is set
} Unpacked;

static const Format double_format = {11, 52, false};

static Format format_of(LLVMTypeRef type) {
    switch (type->kind) {
    case LLVMHalfTypeKind: return (Format){5, 10, false};
    case LLVMBFloatTypeKind: return (Format){8, 7, false};
    case LLVMFloatTypeKind: return (Format){8, 23, false};
    case LLVMX86_FP80TypeKind: return (Format){15, 63, true};
    case LLVMFP128TypeKind: return (Format){15, 112, false};
    default: return double_format; // the first of a ppc_fp128's two is the nearest double
    }
}

static int32_t bias_of(Format format) { return (int32_t)low_mask(format.exponent_bits - 1); }

static Unpacked unpack(Format format, const uint64_t *words) {
    const uint32_t start = format.fraction_bits + format.shows_leading_one, width = format.fraction_bits;
    const uint64_t head = words[start / 64] >> start % 64, field = head & low_mask(format.exponent_bits);
    Unpacked x = {.is_negative = head >> format.exponent_bits & 1,
                  .is_finite = field != low_mask(format.exponent_bits),
                  .exponent = (int32_t)field + !field - bias_of(format),
                  .has_more = width > 63 && (words[0] & low_mask(width - 63))};
    x.top = (width > 63 ? words[1] << (127 - width) | words[0] >> (width - 63) : words[0] << (63 - width)) & INT64_MAX;
    if (!x.is_finite) return x;
    x.top |= (uint64_t)(field != 0) << 63;
    const uint32_t zeros = leading_zeros(x.top) % 64;
    x.top <<= zeros;
    x.exponent -= (int32_t)zeros;
    return x;
}

// For a format of at most 64 bits, without the sign.
static uint64_t round_to(Format format, Unpacked x, bool *is_inexact) {
    const uint32_t width = format.fraction_bits;
    const uint64_t infinity = low_mask(format.exponent_bits) << width;
    if (!x.is_finite) {
        *is_inexact = x.has_more || (x.top & low_mask(63 - width));
        return infinity | x.top >> (63 - width) | (uint64_t)*is_inexact << (width - 1);
    }
    const int32_t field = x.exponent + bias_of(format);
    const uint32_t dropped = 63 - width + (field < 1 ? (uint32_t)(1 - field) : 0);
    *is_inexact = x.has_more || (x.top & low_mask(dropped));
    if (!x.top || dropped > 64) return 0;
    const uint64_t kept = x.top >> 1 >> (dropped - 1), half = UINT64_C(1) << (dropped - 1);
    const bool goes_up = (x.top & half) && (x.has_more || (x.top & (half - 1)) || (kept & 1));
    const uint64_t bits = ((uint64_t)min_u32(field < 1 ? 0 : (uint32_t)field - 1, 2047) << width) + kept + goes_up;
    *is_inexact |= bits >= infinity;
    return bits < infinity ? bits : infinity;
}

static uint64_t pack_short(Format format, Unpacked x, bool *is_inexact) {
    return (uint64_t)x.is_negative << (format.exponent_bits + format.fraction_bits) | round_to(format, x, is_inexact);
}

// Every double is a normal number in these formats.
static void pack_long(Format format, Unpacked x, uint64_t words[2]) {
    const uint64_t field = !x.is_finite ? low_mask(format.exponent_bits)
                           : x.top      ? (uint64_t)(x.exponent + bias_of(format))
                                        : 0,
                   head = (uint64_t)x.is_negative << format.exponent_bits | field;
    words[0] = format.shows_leading_one ? x.top | (uint64_t)!x.is_finite << 63 : x.top << (format.fraction_bits - 63);
    words[1] = format.shows_leading_one ? head : head << 48 | (x.top & INT64_MAX) >> (127 - format.fraction_bits);
}

LLVMValueRef constant_float(LLVMTypeRef type, double value) {
    const Format format = format_of(scalar_of(type));
    uint64_t words[2] = {0};
    memcpy(words, &value, sizeof value);
    bool is_inexact = false;
    if (format.fraction_bits < double_format.fraction_bits)
        words[0] = pack_short(format, unpack(double_format, words), &is_inexact);
    else if (format.fraction_bits > double_format.fraction_bits)
        pack_long(format, unpack(double_format, words), words);
    return constant_words(type, words, COUNT_OF(words), 0);
}

double float_value(LLVMValueRef number, bool *is_inexact) {
    const uint64_t bits = pack_short(double_format, unpack(format_of(number->type), words_of(number)), is_inexact);
    if (number->type->kind == LLVMPPC_FP128TypeKind) *is_inexact = words_of(number)[1] << 1 != 0;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

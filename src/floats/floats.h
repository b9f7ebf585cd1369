// The floats that the IR has no type for, and holds as integers: half, bfloat, x86_fp80, fp128 and ppc_fp128.
//
// A FloatBuilder accepts float operations on those integers, and builds what they come to. So the code that lowers an
// instruction or an intrinsic for float and double serves these types too. The width of a lane tells which type is
// meant, but for two pairs of types that share a width; no operation has both of a pair, so a flag for each will do.
#pragma once

#include "ir/builder.h"
#include "ir/llvm_type.h"

typedef struct {
    Builder b; // first; a copy of the builder that it stands in for
    Isa isa;
    Position position;
    bool has_bfloat, has_float_pair;
} FloatBuilder;

// What an x87 compare gives, among other bits. All three are set for a NaN.
typedef enum { X87_LESS = 1 << 8, X87_UNORDERED = 1 << 10, X87_EQUAL = 1 << 14 } X87Status;

// Between these two, `f->b` takes the place of `plain`, which has no transform of its own.
void float_builder_init(FloatBuilder *f, const Builder *plain, Isa isa, Position position);
void float_builder_finish(const FloatBuilder *f, Builder *plain);

// Each type of the operation must be noted first.
static inline void float_builder_note(FloatBuilder *f, LlvmType type) {
    f->has_bfloat |= type_tag(type) == TAG_BFLOAT;
    f->has_float_pair |= type_tag(type) == TAG_FLOAT_PAIR;
}

// The ParamFlag that says what the integers of this type stand for, or 0.
static inline uint32_t held_float_flag(LlvmType type) {
    _Static_assert(PARAM_HALF_LANES << (TAG_FLOAT_PAIR - TAG_HALF) == PARAM_FLOAT_PAIR_LANES, "flags follow tags");
    return is_held_float(type) ? (uint32_t)PARAM_HALF_LANES << (type_tag(type) - TAG_HALF) : 0;
}

// These take any float type. For one that is held as an integer, `b` must be a FloatBuilder's.

Ref build_power_of_two(Builder *b, Type type, int32_t exponent);

// An integer of at most 64 bits that is laid out as an IEEE float with `fraction` bits, and is in the class of x.
Ref build_class_bits(Builder *b, Ref x, uint32_t *fraction);

// Calls the C library's function for `type`, a scalar of at least 32 bits, whose name for double is `stem`.
Ref build_math_function(Builder *b, const char *stem, Type type, Type result, const Ref *arguments, uint32_t count);

// short_floats.c. Any builder will do, and `tag` is TAG_HALF or TAG_BFLOAT.

Ref build_from_short(Builder *b, TypeTag tag, Ref x);
Ref build_to_short(Builder *b, TypeTag tag, Ref x); // from float or double

// An operation whose operands and result have one type, by way of float or double.
Ref build_in_wider_floats(Builder *b, TypeTag tag, Op op, uint32_t aux, const Ref *operands);

// Of doubles with at most 24 significant bits: an exact sum that rounds to 24 bits or fewer as x + y does.
Ref build_sticky_sum(Builder *b, Ref x, Ref y);

// long_floats.c

// The greater and the lesser double of a ppc_fp128, and back.
Ref pair_member(Builder *b, Ref pair, bool is_greater);
Ref pair_of(Builder *b, Ref greater, Ref lesser);

// The letters that stand for a float type in the names of the compiler's helpers, such as "tf".
const char *machine_mode(const FloatBuilder *f, Type type);

// Calls the helper whose name `format` gives. All its arguments have one type.
Ref call_float_helper(FloatBuilder *f, LlvmType result, LlvmType type, Ref x, Ref y, const char *format, ...)
    __attribute__((format(printf, 6, 7)));

// For this folder.

Ref build_short_operation(FloatBuilder *f, const Node *node);
Ref build_long_operation(FloatBuilder *f, const Node *node); // on scalars
Ref build_long_conversion(FloatBuilder *f, const Node *node);

// The tag of lanes of 16, 80 or 128 bits.
static inline TypeTag held_tag(const FloatBuilder *f, Type type) {
    if (lane_bits(type) == 16) return f->has_bfloat ? TAG_BFLOAT : TAG_HALF;
    return lane_bits(type) == 128 && f->has_float_pair ? TAG_FLOAT_PAIR : TAG_LONG_FLOAT;
}

// The integer with no more than `kept` significant bits, of which the last is set if any lower one was. It rounds to
// two bits fewer as x does. `dropped` gets the number of bits below those.
Ref build_sticky_integer(Builder *b, Ref x, bool is_signed, uint32_t kept, Ref *dropped);

// A float type with its tag.
static inline LlvmType as_llvm_float(const FloatBuilder *f, Type type) {
    return is_float(type) ? type : tagged_type(held_tag(f, type), type);
}

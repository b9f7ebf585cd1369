// The tables of LLVM's intrinsics. A row names one, says which types it takes, and says what it becomes.
//
// A row's shape is its signature, such as "Tn(T,i32=1..w/2)" or "{T,T}(p)". Its types are:
//   void, p, i32, f64, f16, bf16, v4i32 and the like: as LLVM mangles them
//   T, U: any member of the row's `types` or `other_types`. Each must appear plain at least once. Letters after one
//         derive another type from it, from left to right:
//           w  lanes twice as wide    n  half as wide      i  integer lanes    f  float lanes    b  i1 lanes
//           d  twice as many lanes    h  half as many      e  one lane         p  pointer lanes
//           s  the shape of T (only on U, which then counts as plain)
//           Q  as many lanes as fill 128 bits      x3  three times as many lanes, and so for any digit
//           P  at least that many lanes            l8  integer lanes of 8 bits, and so for any width
//         One more letter may follow any vector:   m  the integer for a mask of its lanes, of at least 8 bits
// An operand followed by `=` must be constant, and by `=low..high` the same constant in every lane, in that range.
// A bound is a number, or w (T's lane width) or n (T's lane count), each with an optional -, /2, *2 and -1: "-w/2".
//
// The name of one of AVX-512's rows may spell T, which then need not appear plain, with these marks:
//   #  its bits    %  its lanes    ?  b, w, d, q, ps or pd    ~  qi, hi, si, di, sf or df    !  ss or sd
#pragma once

#include "ir/builder.h"
#include "ir/llvm_type.h"

// Sets of types: a byte of lane kinds for each size.
typedef uint64_t TypeSet;
enum {
    OF_I8 = 1 << LANE_I8,
    OF_I16 = 1 << LANE_I16,
    OF_I32 = 1 << LANE_I32,
    OF_I64 = 1 << LANE_I64,
    OF_F32 = 1 << LANE_F32,
    OF_F64 = 1 << LANE_F64,
    OF_NARROW_INTS = OF_I8 | OF_I16 | OF_I32,
    OF_WIDE_INTS = OF_I16 | OF_I32 | OF_I64,
    OF_INTS = OF_NARROW_INTS | OF_I64,
    OF_ANY_INTS = OF_INTS | 1 << LANE_I1 | 1 << LANE_ODD,
    OF_FLOATS = OF_F32 | OF_F64,
};
#define SCALAR(kinds) ((TypeSet)(kinds))
#define V64(kinds) ((TypeSet)(kinds) << 8)
#define V128(kinds) ((TypeSet)(kinds) << 16)
#define V256(kinds) ((TypeSet)(kinds) << 24)
#define V_OTHER(kinds) ((TypeSet)(kinds) << 32)
#define V512(kinds) ((TypeSet)(kinds) << 48)
#define NEON(kinds) (V64(kinds) | V128(kinds))
#define ANY_VECTOR(kinds) (NEON(kinds) | V256(kinds) | V512(kinds) | V_OTHER(kinds))
#define ANY_SHAPE(kinds) (SCALAR(kinds) | ANY_VECTOR(kinds))
#define OR_STORED_TYPES ((TypeSet)1 << 40) // also pointers, half and the like, as the integers that hold them

// With these, a float that is held as an integer counts as a float of the same shape and size.
#define OR_HALVES ((TypeSet)1 << 62)
#define OR_HELD_FLOATS ((TypeSet)1 << 63)

enum { MAX_INTRINSIC_OPERANDS = 10, MAX_INTRINSIC_RESULTS = 8 };

// One call, already checked against its row.
typedef struct {
    Op op;             // the row's
    uint32_t argument; // the row's
    uint32_t flags;    // Promise and CallFlag
    Type type;         // of the result, or of its first field
    Ref operands[MAX_INTRINSIC_OPERANDS];
    uint32_t alignments[MAX_INTRINSIC_OPERANDS]; // from `align` attributes, else 0
    uint32_t count;
    Ref *results;     // a builder fills this in if the result is a struct
    const char *name; // without "llvm."
    Position position;
} IntrinsicCall;

// What a call says in its fast-math flags, besides promises, and in its metadata operands.
typedef enum {
    MAY_REASSOCIATE = 1 << 15,
    IGNORES_EXCEPTIONS = 1 << 16,
    CALL_PREDICATE_SHIFT = 17, // from this bit on, a FloatPredicate
} CallFlag;

// Returns the result, or NO_REF if that is void or a struct.
typedef Ref IntrinsicBuilder(Builder *b, const IntrinsicCall *call);

// Rows may share a name; the first whose shape fits is taken.
typedef struct {
    const char *name; // after the family's prefix, without the suffixes that spell types
    const char *shape;
    TypeSet types;
    Op op;
    IntrinsicBuilder *build; // if null, the call becomes `op` of its first operands, with `argument` as its aux
    uint32_t argument;
    TypeSet other_types;
} Intrinsic;

#define AS_OP(name, shape, types, op) {name, shape, types, OP_##op, NULL, 0, 0}
#define AS_OP_WITH(name, shape, types, op, aux) {name, shape, types, OP_##op, NULL, aux, 0}
#define BUILT(name, shape, types, build, op, argument) {name, shape, types, OP_##op, build, argument, 0}
#define BUILT_WITH_U(name, shape, types, other_types, build, op, argument)                                             \
    {name, shape, types, OP_##op, build, argument, other_types}

typedef struct {
    const char *prefix; // after "llvm."
    const Intrinsic *rows;
    uint32_t count;
    // Whether its builders see lanes as LLVM numbers them, so that vectors are reversed around them on a big-endian
    // target. Otherwise they see the IR's lanes, where lane 0 is always the least significant.
    bool numbers_lanes_as_llvm;
} IntrinsicFamily;

extern const IntrinsicFamily generic_intrinsics, constrained_intrinsics, aarch64_intrinsics, arm_intrinsics,
    x86_intrinsics, avx512_intrinsics, power_intrinsics;

// Ends with null.
extern const IntrinsicFamily *const intrinsic_families[];

typedef struct {
    LlvmType type;
    bool is_constant, has_range;
    int64_t least, greatest;
} IntrinsicOperand;

// A row's shape for one choice of T and U.
typedef struct {
    const IntrinsicFamily *family;
    const Intrinsic *row;
    LlvmType results[MAX_INTRINSIC_RESULTS];
    IntrinsicOperand operands[MAX_INTRINSIC_OPERANDS];
    uint32_t result_count, operand_count;
    bool returns_struct;
    bool has_held_floats;
} IntrinsicForm;

bool type_set_has(TypeSet set, LlvmType type);

static inline Type mask_integer(uint32_t lanes) { return integer_type(max_u32(lanes, 8)); }

// The scalars and whole registers of a set; just void for an empty one.
typedef struct {
    LlvmType items[64];
    uint32_t count;
} SampleTypes;
SampleTypes intrinsic_sample_types(TypeSet set);

typedef struct {
    char chars[64];
} IntrinsicName;
IntrinsicName intrinsic_name(const Intrinsic *row, LlvmType t);
bool intrinsic_spells_type(const Intrinsic *row);

// For a row that spells T: the one that gives it this name, or void.
LlvmType intrinsic_spelled_type(const Intrinsic *row, const char *name);

// Fills in the rest of a form whose family and row are set. `t` and `u` are 0 if the shape lacks them.
void intrinsic_instantiate(IntrinsicForm *form, Type pointer, LlvmType t, LlvmType u);

// Likewise for the T and U that a call's types imply; returns whether those are then the form's types.
bool intrinsic_match(IntrinsicForm *form, Type pointer, const LlvmType *results, uint32_t result_count,
                     const LlvmType *operands, uint32_t operand_count);

// For builders.

// The row's `op` of the first operands.
Ref build_plain_op(Builder *b, const IntrinsicCall *call, Type type, uint32_t aux);

// The first lane of a constant operand, sign-extended.
int64_t intrinsic_constant(const Builder *b, const IntrinsicCall *call, uint32_t operand);

_Noreturn void intrinsic_fail(const Builder *b, const IntrinsicCall *call, ErrorKind kind, const char *reason);

// Unaligned accesses with lane 0 at the lowest address, in either byte order.
Ref intrinsic_load(Builder *b, Type type, Ref address, uint32_t offset);
void intrinsic_store(Builder *b, Ref value, Ref address, uint32_t offset);

// Converts between LLVM's lane numbers and the IR's: reverses a vector on a big-endian target.
Ref mirror_lanes(Builder *b, Ref value);

// `op` of the operands bitcast to the Type in `argument`, then a bitcast to the result's type.
IntrinsicBuilder build_op_as_type;

// The first operand, bitcast to the result's type; nothing if there is no result.
IntrinsicBuilder build_first_operand;

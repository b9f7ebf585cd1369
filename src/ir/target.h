// The description of a target: all that shared code knows about an architecture.
// Each folder of src/target fills in one Arch; a Target adds the choices that flags and attributes make.
#pragma once

#include "ir/builder.h"

typedef struct Abi Abi;                               // legalize/abi.h
typedef struct MoveSet MoveSet;                       // shuffle/moves.h
typedef struct ShuffleMemory ShuffleMemory;           // shuffle/planner.h
typedef struct MachineModel MachineModel;             // machine/model.h
typedef struct Encoding Encoding;                     // machine/encoding.h
typedef struct AsmConstraintRules AsmConstraintRules; // ir/inline_assembly.h
typedef struct Syntax Syntax;                         // assembler/syntax.h

// A register: its bank in bit 6, and its number within the bank below that.
typedef uint8_t PhysReg;
typedef enum { BANK_INTEGER, BANK_VECTOR, BANK_COUNT } RegBank;
enum { BANK_SIZE = 64, NO_REG = 0xFF };

#define INTEGER_REG(number) ((PhysReg)(number))
#define VECTOR_REG(number) ((PhysReg)(BANK_SIZE + (number)))
static inline RegBank reg_bank(PhysReg reg) { return (RegBank)(reg / BANK_SIZE); }
static inline uint32_t reg_number(PhysReg reg) { return reg % BANK_SIZE; }

// Each architecture numbers its own features.
typedef uint64_t Features;

// In these tables, names are LLVM's, and a list of them has a space between each two.
typedef struct {
    const char *names;
    Features bit;       // 0 if riffle has no use for the feature itself
    Features implies;   // directly or not
    Features needed_by; // for one without a bit: the features that go when it is turned off
} FeatureName;

typedef struct {
    const char *names;
    Features features; // what these imply is added
} CpuName;

// The first part of a triple, or the value of -march.
typedef struct {
    const char *name, *other_names;
    Features features; // of its generic CPU
    DataLayout layout;
} ArchName;

// Returns the replacement, or NO_REF if no rule applies.
typedef Ref RewriteRules(Builder *b, const Node *node);

typedef struct Arch {
    Isa isa;
    const ArchName *names; // these three tables end with a row of zeros
    const CpuName *cpus;
    const FeatureName *features;

    // With the tables, these lists hold every name that llc knows. Each may be null.
    const char *generic_cpus;       // stand for the triple's own
    const char *lesser_cpus;        // are refused, as below the baseline
    const char *harmless_features;  // change nothing in riffle's code
    const char *refused_features;   // cannot be turned on
    const char *essential_features; // cannot be turned off

    const char *baseline;         // in words
    Features required_features;   // turning one off is refused
    Features presumed_features;   // of those, the ones that a function for a generic CPU may turn off, with a warning
    Features tuning_features;     // come from a function's "tune-cpu", if it names one
    Features convention_features; // change how arguments are passed, and nothing else
    Features (*host_features)(void); // of the CPU that runs this; null unless riffle was built for this architecture
    uint32_t (*vector_bytes)(Features features, uint32_t function_flags); // the widest vector register
    uint32_t (*mask_lanes)(Features features);                            // of a mask register; may be null

    // The legalizer tries `split` on a node with an illegal type, before its own ways. It tries `lower` on every
    // legal node, then keeps the node if `is_native`, and else expands it. `split` may be null.
    RewriteRules *split, *lower;
    bool (*is_native)(const Target *target, const Function *fn, const Node *node);
    // The same for a node that has its <N x i1> in mask registers. Asked only if there are such.
    bool (*takes_masks)(const Target *target, const Function *fn, const Node *node);

    // Whether a load or store of this type, which may be illegal, can add `index << scale` to its base for free,
    // and with `has_offset` a constant too. If not, or if this is null, loops step a pointer instead.
    bool (*can_index)(Type type, uint32_t scale, bool has_offset);

    const Abi *abi;
    const MoveSet *moves;
    const MachineModel *model;
    const Encoding *encoding;
    const AsmConstraintRules *constraints;
    const Syntax *syntax;
} Arch;

struct Target {
    const Arch *arch;
    DataLayout layout;
    Features features;
    uint32_t vector_bytes;
    uint32_t mask_lanes;   // that a mask register holds, or 0
    bool has_global_guard; // the stack protector's secret is in __stack_chk_guard, not beside the thread pointer
    bool is_freebsd;
    bool is_pic;
    bool is_jit;          // symbols outside the module may be at any distance
    bool checks_itself;   // verify the IR after each pass, shuffle plans and register allocation
    uint8_t optimization; // 0 to 3

    ShuffleMemory *shuffles; // each thread needs its own
};

static inline bool target_has(const Target *target, Features features) {
    return (target->features & features) == features;
}

// In the JIT, the symbol of a thread-local names its first value, for which this gives the calling thread's copy.
#define THREAD_LOCAL_HELPER "riffle.thread_local"

// Whether the symbol's address is a link-time constant distance from the code, so that no GOT entry is needed.
static inline bool target_reaches_directly(const Target *target, const Symbol *symbol) {
    if (symbol->is_ifunc) return false;
    if (target->is_jit) return symbol->is_defined;
    // For a relative reference to a library's function, GNU ld gives a PLT entry without making that the function's
    // address everywhere, so that pointers to it would differ.
    if (!symbol->is_defined && symbol->kind != SYMBOL_VARIABLE && symbol->visibility == VISIBILITY_DEFAULT)
        return false;
    return symbol_binds_locally(symbol) || (!target->is_pic && symbol->is_defined);
}

// The types that live in one register: i1 (as 0 or 1), i32, the pointer's integer, both floats, and vectors of
// any number of i8, i16, i32, i64, f32 or f64 lanes that fit. A short vector sits in the low lanes, below junk.
static inline bool type_is_legal(const Target *target, Type type) {
    if (is_vector(type)) return lane_kind(type) >= LANE_I8 && type_bits(type) <= target->vector_bytes * 8;
    return type == TYPE_I32 || type == target->layout.pointer || type == TYPE_VOID || type == TYPE_I1 || is_float(type);
}

// Such a type is not legal, but a legal function may have it where the target's rules take it.
static inline bool fits_mask_register(const Target *target, Type type) {
    return is_mask(type) && lane_count(type) <= target->mask_lanes;
}

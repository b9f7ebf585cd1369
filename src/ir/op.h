// The operations of the IR and their properties. The rows are in ops/, one file for each family.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// How an operation's types relate. The first four are lane-wise: lane i of the result depends on lane i alone.
typedef enum {
    TYPING_SAME,    // operands and result have one type
    TYPING_CAST,    // the operands have one type; the result has as many lanes, of any type
    TYPING_COMPARE, // the operands have one type; the result has as many lanes of i1
    TYPING_MASK,    // the operands have one type; the result has integer lanes of that width, all ones or zero
    TYPING_GROUPS,  // all are vectors of one size; a result lane depends on the operand bytes at its own place
    TYPING_BLOCKS,  // all are vectors of 16, 32 or 64 bytes; each 16 bytes of the result depend on those 16 of the
                    // operands
    TYPING_OTHER,   // the row's comment says
} Typing;

typedef enum {
    COMMUTES = 1 << 0,    // the first two operands may be swapped
    ON_INTS = 1 << 1,     // the first operand has integer lanes
    ON_FLOATS = 1 << 2,   // the first operand has float lanes
    HAS_LIST = 1 << 3,    // args[1] is a list of further operands
    FLOATS_FREE = 1 << 4, // belongs to no block, and is computed wherever it is needed
    READS = 1 << 5,       // depends on memory: never shared, nor moved past an effect
    EFFECT = 1 << 6,      // kept even if unused, and in order
    PINNED = 1 << 7,      // never shared or moved, but dropped if unused
    ENDS_BLOCK = 1 << 8,
    LOWERED = 1 << 9,     // made by the legalizer; never in input, so the interpreter need not know it
    READS_MODE = 1 << 10, // its result depends on a control register, so it is never folded
} OpFlag;

typedef enum {
#define OP(NAME, name, operands, typing, flags) OP_##NAME,
#include "ir/ops/all.def"
#undef OP
    OP_COUNT
} Op;

typedef struct {
    uint32_t operand_masks[3]; // all ones for each arg that is a value
    uint8_t operand_count;     // how many leading args are values
    uint8_t typing;            // Typing
    uint16_t flags;            // OpFlag
} OpInfo;

extern const OpInfo op_infos[OP_COUNT];

const char *op_name(Op op);
const char *fcmp_name(uint32_t predicate);

static inline bool op_has(Op op, uint32_t flags) { return op_infos[op].flags & flags; }
static inline uint32_t op_operand_count(Op op) { return op_infos[op].operand_count; }
static inline Typing op_typing(Op op) { return (Typing)op_infos[op].typing; }
static inline bool op_is_lanewise(Op op) { return op_typing(op) <= TYPING_MASK; }
static inline bool op_is_pure(Op op) { return !op_has(op, READS | EFFECT | PINNED); }
static inline bool op_marks_lifetime(Op op) { return op == OP_LIFETIME_START || op == OP_LIFETIME_END; }

// The `aux` of icmp and icmp_mask. Flipping bit 0 negates.
typedef enum {
    ICMP_EQ,
    ICMP_NE,
    ICMP_SLT,
    ICMP_SGE,
    ICMP_SGT,
    ICMP_SLE,
    ICMP_ULT,
    ICMP_UGE,
    ICMP_UGT,
    ICMP_ULE,
} IntPredicate;

// The `aux` of fcmp and fcmp_mask: the set of outcomes that give true, from equal 1, greater 2, less 4, unordered 8.
typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
} FloatPredicate;

static inline IntPredicate icmp_negated(uint32_t p) { return (IntPredicate)(p ^ 1); }
static inline bool icmp_is_equality(uint32_t p) { return p <= ICMP_NE; }
static inline bool icmp_is_signed(uint32_t p) { return p >= ICMP_SLT && p <= ICMP_SLE; }
static inline bool icmp_is_unsigned(uint32_t p) { return p >= ICMP_ULT; }
static inline IntPredicate icmp_swapped(uint32_t p) { return (IntPredicate)(p <= ICMP_NE ? p : ((p - 2) ^ 2) + 2); }
static inline IntPredicate icmp_as_unsigned(uint32_t p) { return (IntPredicate)(icmp_is_signed(p) ? p + 4 : p); }
static inline IntPredicate icmp_as_signed(uint32_t p) { return (IntPredicate)(icmp_is_unsigned(p) ? p - 4 : p); }
static inline FloatPredicate fcmp_negated(uint32_t p) { return (FloatPredicate)(p ^ 15); }
static inline FloatPredicate fcmp_swapped(uint32_t p) {
    return (FloatPredicate)((p & 9) | (p & 2) << 1 | (p & 4) >> 1);
}

// The `aux` of arithmetic and casts: what the input promises. Dropping a promise is always right.
typedef enum {
    NO_SIGNED_WRAP = 1 << 0,
    NO_UNSIGNED_WRAP = 1 << 1,
    IS_EXACT = 1 << 2,
    IS_DISJOINT = 1 << 3,
    NOT_NEGATIVE = 1 << 4,
    NOT_ZERO = 1 << 5, // of the operand of ctlz and cttz
    NO_NANS = 1 << 6,
    NO_SIGNED_ZEROS = 1 << 7,
    MAY_CONTRACT = 1 << 8,
    STAYS_IN_OBJECT = 1 << 12, // of add: it is an address in the same object as its first operand
} Promise;

// Also in that `aux`, of float operations: what the input demands.
typedef enum {
    FOLLOWS_IEEE = 1 << 13,   // keeps denormals and follows the rounding mode, even where the vector unit does not
    RAISES_INEXACT = 1 << 14, // of rounding in a fixed direction, where the instruction has the choice
} FloatDemand;

typedef enum {
    ORDER_NONE,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQUIRE_RELEASE,
    ORDER_SEQUENTIAL,
} MemoryOrder;

typedef enum {
    RMW_EXCHANGE,
    RMW_ADD,
    RMW_SUB,
    RMW_AND,
    RMW_OR,
    RMW_XOR,
    RMW_NAND,
    RMW_SMIN,
    RMW_SMAX,
    RMW_UMIN,
    RMW_UMAX,
    RMW_FADD,
    RMW_FSUB,
    RMW_FMIN,
    RMW_FMAX,
    // No node holds these: they are lowered to loops.
    RMW_FMINIMUM,
    RMW_FMAXIMUM,
    RMW_FMINIMUMNUM,
    RMW_FMAXIMUMNUM,
    RMW_INCREMENT_WRAPPING,
    RMW_DECREMENT_WRAPPING,
    RMW_SUBTRACT_IF_ABLE,
    RMW_SUBTRACT_SATURATING,
} AtomicUpdate;

// The `aux` of memory operations. Bits 0-4: log2 of the alignment. Bit 5: volatile. Bits 6-8: MemoryOrder.
// Bits 9-12: AtomicUpdate. Bits 13-14: after legalization, log2 of the bytes that an atomic operation touches.
enum {
    ACCESS_ALIGNMENT_MASK = 31,
    ACCESS_VOLATILE = 1 << 5,
    ACCESS_ORDER_SHIFT = 6,
    ACCESS_UPDATE_SHIFT = 9,
    ACCESS_SIZE_SHIFT = 13,
    ACCESS_STREAMING = 1 << 15, // it may pass the cache by, and a store may pass other stores
};

static inline uint32_t access_alignment(uint32_t aux) { return UINT32_C(1) << (aux & ACCESS_ALIGNMENT_MASK); }
static inline MemoryOrder access_order(uint32_t aux) { return (MemoryOrder)(aux >> ACCESS_ORDER_SHIFT & 7); }
static inline AtomicUpdate access_update(uint32_t aux) { return (AtomicUpdate)(aux >> ACCESS_UPDATE_SHIFT & 15); }
static inline uint32_t access_atomic_bytes(uint32_t aux) { return UINT32_C(1) << (aux >> ACCESS_SIZE_SHIFT & 3); }

// In the `aux` of memcpy and memset, which have no AtomicUpdate: it must not become a call.
enum { ACCESS_IN_LINE = 1 << ACCESS_UPDATE_SHIFT };

// In the `aux` of load, likewise: the memory holds the same whenever it can be read.
enum { ACCESS_INVARIANT = 1 << ACCESS_UPDATE_SHIFT };

// The `aux` of param: what the input promises of the memory that the function reaches through this pointer.
typedef enum {
    POINTER_IS_UNALIASED = 1 << 0, // if it is written meanwhile, no other pointer reaches it
    POINTER_IS_READ_ONLY = 1 << 1,
} PointerPromise;

// In the `aux` of x87_push and x87_pop.
enum { X87_INTEGER = 1 << 4 };

// The `aux` of branch.
typedef enum { BRANCH_UNKNOWN, BRANCH_LIKELY, BRANCH_UNLIKELY } BranchHint;

// The `aux` of jump_table. With this, a is no index but the address of a label, each block of the list opens with one,
// and nothing else leads to those blocks. A function has at most one such jump.
enum { JUMPS_TO_LABEL = 1 };

// The `aux` of frame_query.
typedef enum {
    FRAME_ADDRESS,
    FRAME_RETURN_ADDRESS,
    FRAME_RETURN_SLOT,  // where that is kept
    FRAME_ENTRY_STACK,  // the stack pointer on entry
    FRAME_DWARF_ADDRESS // as llc has it: on the ARMs, the frame's own address
} FrameQuery;

// The `aux` of prefetch: bits 0-1 are the locality, 3 for all caches down to 0 for none.
enum { PREFETCH_LOCALITY_MASK = 3, PREFETCH_FOR_WRITE = 4, PREFETCH_INSTRUCTIONS = 8 };

// The `aux` of opaque, if it is also to take the signature off a return address.
enum { OPAQUE_STRIPS_SIGNATURE = 1 };

// The `aux` of call.
enum { CALL_MAY_BE_TAIL = 1, CALL_RETURNS_TWICE = 2, CALL_MUST_BE_TAIL = 4 };
enum { CALL_STAYS_APART = 1 << 12 };  // from equal calls, so that its return address tells which it is
enum { CALL_IS_UNTRACKED = 1 << 13 }; // its callee need not start with a landing mark
enum { CALL_RESUMES_COROUTINE = 1 << 14 };
enum { CALL_ENDS_FUNCTION = 1 << 10 }; // it is promised to be a jump, and all that follows is a return of its results
enum { CALL_IS_INVOKED = 1 << 11 };    // its block ends with `invoked`, and has no other such call
enum { CALL_IS_HELPER = 1 << 7 };      // an operation became it, so its name and signature are the target's own
enum { CALL_NEVER_RETURNS = 1 << 8, CALL_NEVER_UNWINDS = 1 << 9 }; // sure to be set only under a stack protector

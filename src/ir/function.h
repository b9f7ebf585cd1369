// A function: SSA nodes in one array, and blocks that are runs of it. A pass reads one function and builds the next.
// Nodes are changed in place only to complete or redirect what has just been built.
#pragma once

#include "base/array.h"
#include "ir/debug_info.h"
#include "ir/defences.h"
#include "ir/op.h"
#include "ir/type.h"

typedef struct Module Module;
typedef struct Handlers Handlers; // ir/handlers.h

typedef uint32_t Ref;     // a node; 0 is none
typedef uint32_t BlockId; // block 0 is the entry, which nothing jumps to
typedef uint32_t ListId;
typedef uint32_t SymbolId;
typedef uint32_t SignatureId;

enum { NO_REF = 0, EMPTY_LIST = 0 };
#define NO_BLOCK UINT32_MAX
#define NO_SYMBOL UINT32_MAX

typedef struct Node {
    uint16_t op;  // Op
    uint16_t aux; // a predicate, promises or an access, as op.h describes
    Type type;
    uint32_t args[3]; // values first, then plain numbers; unused ones are zero
} Node;

// Nodes `first` to `last`: phis, then the body, then the one that ends it. Free-floating nodes may lie among them.
typedef struct {
    Ref first, last; // both NO_REF until the block is begun
} Block;

// A stack protector's order, from the lowest address up. Without one, every slot is plain.
typedef enum { SLOT_PLAIN, SLOT_ADDRESS_TAKEN, SLOT_SMALL_ARRAY, SLOT_LARGE_ARRAY, SLOT_GUARD } SlotKind;

// The arrays in an object, at any depth. Sizes are in bytes, and stop at UINT32_MAX.
typedef struct {
    bool exist;
    uint32_t largest, largest_of_bytes;
} HeldArrays;

typedef struct {
    uint32_t size, alignment;
    SlotKind kind;
    HeldArrays arrays;
    bool is_outside_coroutine; // it must not move to a coroutine's frame
} StackSlot;

typedef enum {
    FUNCTION_KEEPS_FRAME_POINTER = 1 << 0,
    FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING = 1 << 1,
    FUNCTION_NEEDS_UNWIND_TABLE = 1 << 2, // it may unwind, or asks for the table
    FUNCTION_PROBES_STACK = 1 << 3,
    FUNCTION_PROTECTS_STACK = 1 << 4, // the attribute and the function's slots call for a guard
    FUNCTION_HAS_NO_RED_ZONE = 1 << 5,
    FUNCTION_HAS_DYNAMIC_STACK = 1 << 6,   // set by the legalizer
    FUNCTION_CALLS_RETURNS_TWICE = 1 << 7, // set by the legalizer
    FUNCTION_HAS_ASSEMBLY = 1 << 9,
    FUNCTION_CALLS_GNU_MCOUNT = 1 << 11, // on ARMv7, before its prologue
    FUNCTION_MARKS_LIFETIMES = 1 << 16,
    FUNCTION_IS_STRICT = 1 << 17,              // it may read or change the floating-point environment
    FUNCTION_KEEPS_DENORMALS = 1 << 18,        // all its float operations are as if they had FOLLOWS_IEEE
    FUNCTION_BORROWS_FLOAT_MODES = 1 << 19,    // set by the legalizer: some block has modes of its own
    FUNCTION_RESERVES_FRAME_POINTER = 1 << 24, // the register holds nothing else, even where there is no frame
    FUNCTION_NEEDS_NO_512_BITS = 1 << 28,      // by "min-legal-vector-width"
    FUNCTION_PREFERS_512_BITS = 1 << 29,       // these two by "prefer-vector-width"
    FUNCTION_PREFERS_FEWER_BITS = 1 << 30,
} FunctionFlag;

typedef struct {
    const uint32_t *items;
    uint32_t count;
} List;

typedef struct Function {
    Module *module;
    Arena *arena; // where the arrays grow
    SymbolId symbol;
    SignatureId signature;
    Position position;
    uint32_t flags;             // FunctionFlag
    uint32_t defences;          // Defence
    const char *cpu, *features; // "target-cpu" and "target-features", or null
    const char *tuned_cpu;      // "tune-cpu", or null
    uint32_t outgoing_bytes;    // once legalized: the stack that its calls need for arguments
    const Handlers *handlers;   // null unless it needs a personality routine
    const struct Cfg *cfg;      // null, unless an analysis of its control flow still holds
    const uint32_t *uses;       // null, unless count_uses has given these and they still hold
    bool has_early_uses;        // an operand may lie after its user; never once a pass has rebuilt it
    ARRAY(Node) nodes;
    ARRAY(Block) blocks;
    IndexArray lists; // each list is its length, then its items
    ARRAY(StackSlot) slots;
    IndexArray locations; // by Ref: a DebugId. It may end early, and is empty without debug information.
} Function;

// A function with no blocks yet.
Function *function_create(Module *module, Arena *arena, SymbolId symbol, SignatureId signature);

// A compact copy with room for `spare_nodes` more. It shares the analysis of its control flow.
Function *function_copy(const Function *fn, Arena *arena, uint32_t spare_nodes);

BlockId function_add_block(Function *fn);
uint32_t function_add_slot(Function *fn, uint32_t size, uint32_t alignment);
ListId function_add_list(Function *fn, const uint32_t *items, uint32_t count);

// Gives the location to the nodes that have been added since the last call, from `first` on.
void function_locate(Function *fn, Ref first, DebugId location);

static inline DebugId location_of(const Function *fn, Ref ref) {
    return ref < fn->locations.count ? fn->locations.items[ref] : 0;
}

// Fails with the function's name and position.
_Noreturn void function_fail(const Function *fn, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

static inline const Node *node_at(const Function *fn, Ref ref) { return &fn->nodes.items[ref]; }
static inline Op op_of(const Function *fn, Ref ref) { return (Op)fn->nodes.items[ref].op; }
static inline Type type_of(const Function *fn, Ref ref) { return fn->nodes.items[ref].type; }
static inline Ref arg_of(const Function *fn, Ref ref, uint32_t index) { return fn->nodes.items[ref].args[index]; }

static inline List list_at(const Function *fn, ListId list) {
    return (List){fn->lists.items + list + 1, fn->lists.items[list]};
}

// The values among a node's args, and NO_REF in the place of the others. A loop over all three needs no branch, where
// one over op_operand_count() would be mispredicted.
typedef struct {
    Ref refs[3];
} Operands;

static inline Operands node_operands(const Node *node) {
    const uint32_t *masks = op_infos[node->op].operand_masks;
    return (Operands){{node->args[0] & masks[0], node->args[1] & masks[1], node->args[2] & masks[2]}};
}

// The operands that a node has beyond those in its args.
static inline List node_list(const Function *fn, const Node *node) {
    return list_at(fn, op_has((Op)node->op, HAS_LIST) ? node->args[1] : EMPTY_LIST);
}

static inline BlockId phi_block(const Node *phi) { return phi->args[1]; }

static inline const Node *block_end(const Function *fn, BlockId block) {
    return node_at(fn, fn->blocks.items[block].last);
}

// A jump table may name a block many times.
static inline List block_successors(const Function *fn, BlockId block) {
    const Node *end = block_end(fn, block);
    switch (end->op) {
    case OP_JUMP: return (List){&end->args[2], 1};
    case OP_BRANCH:
    case OP_INVOKED: return (List){&end->args[1], 2};
    case OP_JUMP_TABLE: return list_at(fn, end->args[2]);
    default: return list_at(fn, EMPTY_LIST);
    }
}

// Whether the node must stay although nothing uses it.
static inline bool node_has_effect(const Node *node) {
    _Static_assert((int)ACCESS_VOLATILE == (int)READS, "a volatile read is an effect");
    return op_has((Op)node->op, EFFECT | (node->aux & ACCESS_VOLATILE));
}

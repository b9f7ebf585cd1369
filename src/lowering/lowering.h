// Builds IR from LLVM's instructions, checking them as LLVM would. Pointers become integers, aggregates become their
// parts and phis become arguments of jumps. On a big-endian target, lanes are renumbered so that lane 0 is the least
// significant. Nothing here knows about text: a fault is reported at the Lowering's `position`.
#pragma once

#include "base/inlining.h"
#include "base/likely.h"
#include "intrinsics/intrinsics.h"
#include "lowering/types.h"

enum { MAX_FRAME_BYTES = 1 << 30, MAX_ALIGNMENT = 1 << 29 };

typedef struct {
    LlvmType type;
    Ref ref; // for an aggregate, where the Refs of its parts start in the Lowering's `parts`
} LlvmValue;

typedef struct {
    uint32_t flags;           // ParamFlag
    LlvmType pointee;         // from `byval`, `elementtype` or a typed pointer
    uint32_t alignment;       // from `align`, or 0
    uint32_t stack_alignment; // from `alignstack`, or 0
    uint32_t promises;        // PointerPromise; they matter only in a definition
} ParamAttributes;

typedef struct {
    LlvmValue value; // only its type matters to a signature
    ParamAttributes attributes;
} Argument;

typedef struct {
    Argument result;
    const Argument *arguments;
    uint32_t count;
    uint32_t fixed_count; // those before the `...`
    bool is_variadic;
    Convention convention;
} Prototype;

typedef struct LoweredBlock LoweredBlock;
typedef struct Edge Edge;
typedef struct PhiInput PhiInput;
typedef struct ExceptionState ExceptionState;
typedef struct LabelState LabelState;

// A use of a value that may not be defined on every way to it.
typedef struct {
    LlvmValue value;
    Ref user; // the first node of the instruction
    Position position;
} DoubtfulUse;

typedef struct {
    BlockId block;
    Ref first;
} BlockStart;

typedef struct {
    Ref first;
    Position position;
} PhiPlace;

// What is forgotten when a function is done.
typedef struct {
    BlockId block;      // the LLVM block being built, which may have gone on into further IR blocks
    uint32_t phi_count; // the IR phis that it has
    Ref phis_end;       // the node count after its last phi
    IndexArray parts;
    ARRAY(BlockStart) starts; // of the LLVM blocks, as they were begun
    Ref entry_end;            // the node count after the entry block, or after any call that it invokes
    uint32_t doubtful_nodes;  // how many lie between there and the block being built
    ARRAY(DoubtfulUse) doubtful_uses;
    ARRAY(PhiPlace) phi_places;
    ARRAY(LoweredBlock) blocks;
    ARRAY(Edge) edges;
    ARRAY(PhiInput) phi_inputs;
    IndexArray placeholders;
    bool has_early_uses; // whether a placeholder may be an operand of anything but a phi
    bool has_promised_jumps;
    uint64_t frame_bytes;
    bool has_jump_tables;
    ExceptionState *exceptions; // these two are null until they are needed
    LabelState *labels;
    IndexArray invoked_calls;
    Ref way_out;                      // of the assembly of a `callbr`: 0, or the operand that it has jumped to
    uint32_t first_label, last_label; // of those operands
} LoweringState;

typedef struct ModuleState ModuleState;

typedef struct Lowering {
    Builder b;
    Module *module;
    Arena *scratch;
    Errors *errors;
    Position position;
    Position reached;   // how much input has been read, with which limits grow; NO_POSITION if it has no size
    uint64_t expansion; // the nodes of earlier functions, and all that llvm_count_expansion was given
    Isa isa;
    bool is_foreign; // the module was made for another architecture
    LlvmType pointer, label;
    LlvmType token; // a struct of one word, whose `none` is zero
    TypeTable types;
    Interner signature_keys;
    IndexArray signatures; // by key
    Interner prototype_keys;
    IndexArray prototype_signatures; // by key
    LoweringState state;
    ModuleState *whole;
} Lowering;

#define lowering_fail(l, kind, ...) fail((l)->errors, kind, (l)->position, __VA_ARGS__)
#define SPELL(l, type) type_spelling(&(l)->types, type)

// As build_node, for a node that does not end its block. The reader's builder neither shares nor transforms nodes.
static ALWAYS_INLINE Ref llvm_emit(Lowering *l, Op op, uint32_t aux, Type type, uint32_t x, uint32_t y, uint32_t z) {
    Function *fn = l->b.fn;
    ARRAY_PUSH(l->scratch, fn->nodes, (Node){(uint16_t)op, (uint16_t)aux, type, {x, y, z}});
    return fn->nodes.count - 1;
}

// Large aggregates and vectors can make much out of little input. Real programs have a node for some 30 characters.
static inline void llvm_check_expansion(const Lowering *l, uint32_t open_nodes, Position reached) {
    enum { SPARE_NODES = 1 << 17 };
    if (l->expansion + open_nodes > (uint64_t)reached + SPARE_NODES)
        lowering_fail(l, ERROR_LIMIT, "the text expands past the limit of %d values, plus one for each of its bytes",
                      SPARE_NODES);
}

// Counts memory that is about to be spent on something other than nodes.
static inline void llvm_count_expansion(Lowering *l, uint32_t values) {
    l->expansion += values;
    llvm_check_expansion(l, 0, l->reached);
}

// control.c

// Starts the function in the scratch arena with its entry block open, and fills in a value for each parameter.
void llvm_begin_function(Lowering *l, SymbolId symbol, const Prototype *prototype, LlvmValue *parameters);

// Completes and verifies the function, and moves it to the module's arena.
Function *llvm_finish_function(Lowering *l);

BlockId llvm_new_block(Lowering *l);
void llvm_begin_block(Lowering *l, BlockId block);

// Stands for a value until it is defined. It counts as not constant.
LlvmValue llvm_placeholder(Lowering *l, LlvmType type);
void llvm_resolve_placeholder(Lowering *l, LlvmValue placeholder, LlvmValue value);

LlvmValue llvm_phi(Lowering *l, LlvmType type);

// Adds an input to a phi of `block`. Nodes from `code` on, if any, compute a constant `value`: they move to the edge.
void llvm_phi_input(Lowering *l, BlockId block, LlvmValue phi, BlockId from, LlvmValue value, Ref code);

void llvm_jump(Lowering *l, BlockId to);
void llvm_branch(Lowering *l, LlvmValue condition, BlockId if_true, BlockId if_false);
void llvm_jump_table(Lowering *l, Ref index, const BlockId *targets, uint32_t count);

// check_dominance.c

// A front end reports each operand, other than a constant or a phi's input, before it builds the instruction.
// This is for a scalar or a vector that has been defined.
static ALWAYS_INLINE void llvm_note_use(Lowering *l, LlvmValue value) {
    LoweringState *state = &l->state;
    ARRAY_RESERVE(l->scratch, state->doubtful_uses, 1U);
    const uint32_t count = state->doubtful_uses.count;
    const bool is_doubtful = value.ref - state->entry_end < state->doubtful_nodes;
    // Which uses are doubtful is hard to predict, so all are written, and only those are counted.
    state->doubtful_uses.items[count] = (DoubtfulUse){value, l->b.fn->nodes.count, l->position};
    state->doubtful_uses.count = count + is_doubtful;
}

// The same for any value, also for an aggregate or a placeholder.
void llvm_note_any_use(Lowering *l, LlvmValue value, bool is_placeholder);

// Once the function has no placeholders left, and has its `cfg` if it has several blocks.
void check_dominance(const Lowering *l);

// switch.c

typedef struct {
    Ref value; // a constant of the type switched on
    BlockId target;
    Position position;
} SwitchCase;

void llvm_switch(Lowering *l, LlvmValue value, BlockId otherwise, const SwitchCase *cases, uint32_t count);

// values.c

// Of any value: an aggregate has one part for each scalar or vector in it, and anything else is its only part.
static inline uint32_t llvm_part_count(const Lowering *l, LlvmType type) {
    return is_composite(type) ? type_parts(&l->types, type, l->position)->part_count : type != TYPE_VOID;
}

static inline TypePart llvm_part_type(const Lowering *l, LlvmType type, uint32_t index) {
    return is_composite(type) ? type_parts(&l->types, type, l->position)->parts[index] : (TypePart){type, 0};
}

static inline Ref llvm_part(const Lowering *l, LlvmValue value, uint32_t index) {
    return is_composite(value.type) ? l->state.parts.items[value.ref + index] : value.ref;
}

// What a value counts as when its parts are about to be listed, or its lanes may be. Eight lanes cost about a node.
static inline uint32_t llvm_expansion_of(const Lowering *l, LlvmType type) {
    enum { FREE_LANES = 64 };
    if (is_composite(type)) return llvm_part_count(l, type);
    return lane_count(held_type(type)) > FREE_LANES ? lane_count(held_type(type)) / 8 : 0;
}

// A value whose parts the caller then sets.
LlvmValue llvm_new_value(Lowering *l, LlvmType type);

static inline void llvm_set_part(Lowering *l, LlvmValue *value, uint32_t index, Ref part) {
    *(is_composite(value->type) ? &l->state.parts.items[value->ref + index] : &value->ref) = part;
}

// Fails unless the two are one type.
_Noreturn void llvm_fail_mismatch(const Lowering *l, LlvmType expected, LlvmType found);
static inline void llvm_expect_type(const Lowering *l, LlvmType expected, LlvmType found) {
    if (found != expected) llvm_fail_mismatch(l, expected, found);
}

// Says that `what` needs `needed`.
_Noreturn void llvm_fail_operand(const Lowering *l, const char *what, const char *needed, LlvmType found);

LlvmValue llvm_zero(Lowering *l, LlvmType type);
LlvmValue llvm_undef(Lowering *l, LlvmType type);

// From the words of each lane, in LLVM's order; they are left reordered.
LlvmValue llvm_constant(Lowering *l, LlvmType type, uint64_t *words);

// The same for a vector of which some lanes may be undefined. Their words are zero.
LlvmValue llvm_partial_constant(Lowering *l, LlvmType type, uint64_t *words, const bool *is_defined);

// For a unary `op`, `y` is x.
LlvmValue llvm_arithmetic(Lowering *l, Op op, uint32_t promises, LlvmValue x, LlvmValue y);
LlvmValue llvm_compare(Lowering *l, Op op, uint32_t predicate, LlvmValue x, LlvmValue y);
LlvmValue llvm_select(Lowering *l, LlvmValue condition, LlvmValue x, LlvmValue y);
LlvmValue llvm_freeze(Lowering *l, LlvmValue value);
LlvmValue llvm_cast(Lowering *l, Op op, uint32_t promises, LlvmValue value, LlvmType to);
LlvmValue llvm_pointer_to_integer(Lowering *l, LlvmValue value, LlvmType to);
LlvmValue llvm_integer_to_pointer(Lowering *l, LlvmValue value, LlvmType to);
LlvmValue llvm_extract_element(Lowering *l, LlvmValue vector, LlvmValue index);
LlvmValue llvm_insert_element(Lowering *l, LlvmValue vector, LlvmValue element, LlvmValue index);

// The mask holds lane numbers or MASK_UNDEF, and is left reordered.
LlvmValue llvm_shuffle(Lowering *l, LlvmValue x, LlvmValue y, int32_t *mask, uint32_t lanes);
LlvmValue llvm_extract_value(Lowering *l, LlvmValue aggregate, const uint32_t *path, uint32_t length);
LlvmValue llvm_insert_value(Lowering *l, LlvmValue aggregate, LlvmValue member, const uint32_t *path, uint32_t length);

// memory.c

typedef struct {
    uint32_t alignment; // 0 for the type's own
    bool is_volatile;
    MemoryOrder order;
} Access;

LlvmValue llvm_symbol_address(Lowering *l, SymbolId symbol);
LlvmValue llvm_thread_local_address(Lowering *l, SymbolId symbol);
LlvmValue llvm_element_address(Lowering *l, LlvmType type, LlvmValue base, const LlvmValue *indices, uint32_t count);

// `count` may have the type void, for one.
LlvmValue llvm_alloca(Lowering *l, LlvmType type, LlvmValue count, uint32_t alignment);
LlvmValue llvm_load(Lowering *l, LlvmType type, LlvmValue address, Access access);
void llvm_store(Lowering *l, LlvmValue value, LlvmValue address, Access access);
LlvmValue llvm_atomic_update(Lowering *l, AtomicUpdate update, LlvmValue address, LlvmValue value, Access access);
LlvmValue llvm_compare_exchange(Lowering *l, LlvmValue address, LlvmValue expected, LlvmValue desired, Access access);
void llvm_fence(Lowering *l, MemoryOrder order, bool is_single_thread);

// calls.c

// Equal prototypes get the same signature.
SignatureId llvm_signature(Lowering *l, const Prototype *prototype);
SignatureId llvm_intern_signature(Lowering *l, const Signature *signature);
LlvmValue llvm_call(Lowering *l, LlvmValue callee, const Prototype *prototype, uint32_t aux, Ref *call);

// The value has the type void if there is none.
void llvm_return(Lowering *l, LlvmValue value);

// tail_calls.c

static inline bool llvm_promises_jump(const Signature *caller, const Signature *callee, uint32_t aux) {
    return aux & CALL_MUST_BE_TAIL ||
           (aux & CALL_MAY_BE_TAIL && caller->convention == CONVENTION_TAIL && callee->convention == CONVENTION_TAIL);
}

// Sets CALL_ENDS_FUNCTION on the calls that deserve it, and puts a return right after each.
void mark_promised_jumps(Function *fn);

// va_arg.c

LlvmValue llvm_va_arg(Lowering *l, LlvmValue list, LlvmType type);

// assembly.c

typedef struct {
    const char *code, *constraints;
    bool is_intel, aligns_stack;
    bool may_jump; // it is that of a `callbr`
} InlineAssembly;

LlvmValue llvm_inline_assembly(Lowering *l, const InlineAssembly *source, const Prototype *prototype);

// intrinsics.c

// Sets the family and the first row that has this name, which follows "llvm.". Returns false if there is none.
bool find_intrinsic_row(const char *name, IntrinsicForm *form);

// `name` follows "llvm.". `cache` starts null, and saves looking the name up again.
LlvmValue llvm_intrinsic(Lowering *l, const char *name, const Prototype *prototype, uint32_t flags,
                         const IntrinsicForm **cache);

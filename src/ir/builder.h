// Adds nodes to a function. A pass gives its builder a `transform`, through which every new node goes first:
// so the same calls build plain IR for the reader, simplified IR for the simplifier and legal IR for the legalizer.
#pragma once

#include "ir/constant.h"

#include <assert.h>

typedef struct Builder Builder;
typedef struct Target Target;

// Returns the value that stands for the candidate, calling builder_emit if that is the candidate itself.
// Free-floating nodes do not go through it.
typedef Ref Transform(Builder *b, const Node *candidate);

// A hash table of nodes, in which those before `first` count as absent: so it is emptied by moving that.
typedef struct {
    Ref *slots;
    uint32_t capacity, room;
    uint32_t shift; // that leaves of a hash as many bits as the capacity needs
    Ref first;
} NodeSet;

enum { SET_SLOTS_PER_NODE = 4, RECENT_CONSTANT_BITS = 6 };

struct Builder {
    Function *fn;
    const Target *target; // null in the reader
    Transform *transform; // builder_emit, unless a pass sets another
    BlockId block;        // the open block, or NO_BLOCK once it has ended
    bool shares_nodes;    // whether an equal pure node of this block, or an equal free-floating one, is reused
    NodeSet block_nodes, floating_nodes;
    Ref recent_constants[1 << RECENT_CONSTANT_BITS]; // by hash; these are reused even without `shares_nodes`
    uint32_t last_rule;                              // the number of the rewrite rule that last gave a result
    IndexArray expected_uses;                        // by Ref: what the pass knows of how often a value will be used
};

void builder_init(Builder *b, Function *fn, bool shares_nodes);

// Spares an empty builder from growing its sets step by step.
void builder_expect(Builder *b, uint32_t nodes, uint32_t floating_nodes);

static inline void builder_begin_block(Builder *b, BlockId block) {
    assert(b->fn->blocks.items[block].first == NO_REF);
    b->block = block;
    b->block_nodes.first = b->fn->blocks.items[block].first = b->fn->nodes.count;
    b->block_nodes.room = b->block_nodes.capacity / SET_SLOTS_PER_NODE;
}

// Adds the node as it is. One that ends its block closes the block.
Ref builder_emit(Builder *b, const Node *node);

// The same, but faster, for a pure node without a list, in a builder that shares nodes.
Ref builder_share(Builder *b, NodeSet *set, const Node *node);

// The same for a node that is never shared and does not end its block.
static inline Ref builder_append(Builder *b, const Node *node) {
    assert(!op_is_pure((Op)node->op) && !op_has((Op)node->op, ENDS_BLOCK));
    Function *fn = b->fn;
    ARRAY_PUSH(fn->arena, fn->nodes, *node);
    return fn->nodes.count - 1;
}

static inline bool builder_is_single_use(const Builder *b, Ref ref) {
    return ref >= b->expected_uses.count || b->expected_uses.items[ref] <= 1;
}

static inline Ref build_node(Builder *b, Op op, uint32_t aux, Type type, uint32_t x, uint32_t y, uint32_t z) {
    const Node node = {(uint16_t)op, (uint16_t)aux, type, {x, y, z}};
    return op_has(op, FLOATS_FREE) ? builder_emit(b, &node) : b->transform(b, &node);
}

static inline Ref build_unary(Builder *b, Op op, Ref x) { return build_node(b, op, 0, type_of(b->fn, x), x, 0, 0); }
static inline Ref build_binary(Builder *b, Op op, Ref x, Ref y) {
    return build_node(b, op, 0, type_of(b->fn, x), x, y, 0);
}
static inline Ref build_ternary(Builder *b, Op op, Ref x, Ref y, Ref z) {
    return build_node(b, op, 0, type_of(b->fn, y), x, y, z);
}

// Any one-operand conversion, bitcast or view; gives x itself if it has the type already.
static inline Ref build_cast(Builder *b, Op op, Type type, Ref x) {
    return type_of(b->fn, x) == type ? x : build_node(b, op, 0, type, x, 0, 0);
}

static inline Ref build_undef(Builder *b, Type type) { return build_node(b, OP_UNDEF, 0, type, 0, 0, 0); }

// `bits` in every lane, which must be wide enough for them and at most 64 bits.
static inline Ref build_const_bits(Builder *b, Type type, uint64_t bits) {
    Ref *recent = &b->recent_constants[((uint32_t)bits + type) * UINT32_C(0x9E3779B1) >> (32 - RECENT_CONSTANT_BITS)];
    const Node *known = node_at(b->fn, *recent);
    if (known->type == type && const_bits(known) == bits) return *recent;
    return *recent = builder_emit(b, &(Node){OP_CONST, 0, type, {(uint32_t)bits, (uint32_t)(bits >> 32)}});
}

// `value` in every lane: cut to narrower lanes, sign-extended to wider ones. Floats take their bits.
Ref build_const(Builder *b, Type type, uint64_t value);
Ref build_const_float(Builder *b, Type type, double value);
uint64_t float_to_bits(Type type, double value); // of one lane

// From type_words() words; bits past a lane's width are ignored.
Ref build_const_words(Builder *b, Type type, const uint64_t *words);

// From type_bytes() bytes, least significant first. The lanes must be whole bytes.
Ref build_const_bytes(Builder *b, Type type, const uint8_t *bytes);

// Lanes of any width with bits `from` up to, but not including, `to` set.
Ref build_const_bit_range(Builder *b, Type type, uint32_t from, uint32_t to);

// x op constant.
Ref build_with_const(Builder *b, Op op, Ref x, uint64_t value);

// Truncates, or extends with `extension`, to the lane width of `type`.
Ref build_resize(Builder *b, Op extension, Type type, Ref x);

Ref build_icmp(Builder *b, IntPredicate predicate, Ref x, Ref y);
Ref build_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y);
Ref build_select(Builder *b, Ref condition, Ref x, Ref y);

Ref build_extract(Builder *b, Ref vector, uint32_t lane);
Ref build_insert(Builder *b, Ref vector, Ref scalar, uint32_t lane);
Ref build_vector(Builder *b, Type type, const Ref *scalars);

// `y` may be NO_REF if the mask names only lanes of x.
Ref build_shuffle(Builder *b, Ref x, Ref y, const int32_t *mask, uint32_t lanes);

// Lanes first, first + step, first + 2 * step and so on of x, then y.
Ref build_strided_shuffle(Builder *b, Ref x, Ref y, uint32_t first, int32_t step, uint32_t lanes);
Ref build_slice(Builder *b, Ref x, uint32_t first, uint32_t lanes);
Ref build_concat(Builder *b, Ref low, Ref high);

Ref build_symbol(Builder *b, SymbolId symbol, int32_t offset);
Ref build_new_slot(Builder *b, uint32_t size, uint32_t alignment);

// `access` is the node's aux, of which the alignment is lowered as far as `offset` requires.
Ref build_load(Builder *b, Type type, Ref address, uint32_t offset, uint32_t access);
void build_store(Builder *b, Ref value, Ref address, uint32_t offset, uint32_t access);

// Fills `results` with one value for each result of the signature.
void build_call(Builder *b, Ref callee, SignatureId signature, const Ref *arguments, uint32_t aux, Ref *results);

// Calls a function of the C library or the compiler's runtime. `result` may be TYPE_VOID.
Ref build_library_call(Builder *b, const char *name, Type result, const Ref *arguments, uint32_t count);

// The same with any signature that has at most one result.
Ref build_runtime_call(Builder *b, const char *name, const Signature *signature, const Ref *arguments);

// Phis must be built first in their block, with `index` counting up from zero.
Ref build_phi(Builder *b, Type type, uint32_t index);
void build_jump(Builder *b, BlockId to, const Ref *arguments, uint32_t count);
void build_branch(Builder *b, Ref condition, BlockId if_true, BlockId if_false, BranchHint hint);
void build_return(Builder *b, const Ref *values, uint32_t count);

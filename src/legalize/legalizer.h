// What the legalizer's files share.
//
// Every node goes through one transform, and so does all that is built in its place; so an expansion may use
// any operation at any type. A value of an illegal type is represented by a node that only holds legal ones:
// OP_PROMOTED for narrow and odd lanes, OP_PAIR for wide integers, OP_CONCAT for wide vectors,
// and OP_BUILD for vectors of wide integers.
#pragma once

#include "ir/native.h"
#include "ir/rewriter.h"
#include "legalize/abi.h"
#include "legalize/lanes.h"
#include "legalize/parts.h"

// A vector that a block has stored in order to index it.
typedef struct {
    Ref vector;
    BlockId block;
} VectorCopy;

enum { MAX_VECTOR_COPIES = 4 };

// What expansions need memory for. Each purpose has one slot, as large as its largest use.
typedef enum {
    TEMPORARY_JUNK, // whose contents never matter
    TEMPORARY_TABLE,
    TEMPORARY_VECTOR,
    TEMPORARY_RESULTS, // of a call
    TEMPORARY_FIRST_COPY,
    TEMPORARY_COUNT = TEMPORARY_FIRST_COPY + MAX_VECTOR_COPIES
} Temporary;

typedef struct {
    Rewriter rewriter;    // first, like its Builder
    uint32_t depth;       // of transforms within transforms
    uint32_t split_count; // of the old nodes so far that had illegal types
    CallLayout entry;     // the function's own
    CallLayout calls[8];  // the latest, by their signature's number
    const Node *old_end;  // of the block that is being rewritten
    Ref *parameters;
    Ref result_address;     // the `sret` parameter, written or hidden
    bool has_jumped;        // by a promised tail call, so that the next return does nothing
    Ref variadic_registers; // what the ABI saved of them
    IndexArray unnamed;     // the OP_PARAM of each that it saved
    Ref frame_pointer;      // as read on entry, where that has to be
    Ref guard_slot;         // the stack protector's
    BlockId guard_failure;
    bool has_checked_guard; // before the tail call that the next return follows
    Ref temporaries[TEMPORARY_COUNT];
    VectorCopy copies[MAX_VECTOR_COPIES]; // the latest
    uint32_t copy_count;                  // in the block of the last one
} Legalizer;

static inline Legalizer *legalizer_of(Builder *b) { return (Legalizer *)b; }
static inline Type word_type(const Builder *b) { return b->target->layout.pointer; }
static inline Ref rebuild_node(Builder *b, const Node *node) { return b->transform(b, node); }

_Noreturn void fail_to_legalize(const Builder *b, const Node *node);

// costly_selects.c: for an old select of that old block. Gives NO_REF if it is to stay one.
Ref branch_for_select(Rewriter *r, BlockId block, Ref old);

// parts.c
static inline bool has_wide_lanes(Type type) { return is_vector(type) && lane_bits(type) > 64; }

// Whether it is held in wider lanes. An i1 alone is legal, though few operations take it.
static inline bool is_promoted(Type type) {
    if (is_vector(type)) return lane_kind(type) < LANE_I8 && lane_bits(type) <= 64;
    return type != TYPE_VOID && lane_kind(type) < LANE_I32 &&
           (lane_bits(type) < 32 || !is_power_of_two(lane_bits(type)));
}

// For a mask: the lanes that it has when nothing speaks for others.
Type promoted_type(Type type);
Ref hold(Builder *b, Op holder, Type type, Ref x, Ref y);

// A value's legal parts, least significant first, and back. `parts` advances past those that are taken.
void append_part_types(const Builder *b, Type type, IndexArray *types);
void append_parts(Builder *b, Ref value, IndexArray *parts);
Ref take_parts(Builder *b, Type type, const Ref **parts);

// For expansions with control flow: the phis, and the values passed to them, may have any type.
void begin_block_with_phis(Builder *b, BlockId block, const Type *types, uint32_t count, Ref *phis);
void jump_with_values(Builder *b, BlockId to, const Ref *values, uint32_t count);

// Opens a block that runs only if `condition`. end_if gives `then` if it ran and else `otherwise`; both may be NO_REF.
typedef struct {
    BlockId skip;
} Conditional;
Conditional begin_if(Builder *b, Ref condition);
Ref end_if(Builder *b, Conditional conditional, Ref then, Ref otherwise);

// promote.c
typedef enum { EXTEND_ANY, EXTEND_ZERO, EXTEND_SIGN } Extension;

// Any integer value in the lanes of `type`, which are not promoted ones.
Ref extend_to(Builder *b, Ref value, Extension extension, Type type);
Ref promote_node(Builder *b, const Node *node);

// How an operand must be extended for the operation to work in wider lanes, and that extension of a lane's low `bits`.
Extension extension_in_wider_lanes(Op op, uint32_t operand);
Ref extend_in_place(Builder *b, Ref x, Extension extension, uint32_t bits);

// masks.c
// An <N x i1> as a lane mask with lanes of `bits`, or of whatever width it has if that is 0.
Ref lane_mask_of(Builder *b, Ref mask, uint32_t bits);
Ref lower_mask_node(Builder *b, const Node *node);
Ref mask_to_integer(Builder *b, Ref mask);
Ref integer_to_mask(Builder *b, Type type, Ref integer);
Op bitwise_equivalent(Op op); // what the operation comes to on single bits, or OP_NONE

// mask_registers.c, only for targets that have them
Ref use_mask_registers(Builder *b, const Node *node); // NO_REF leaves the node to lane masks
bool is_in_mask_register(const Function *fn, Ref value);
Ref mask_in_register(Builder *b, Ref mask);      // for any that fits one
Ref bits_of_mask_register(Builder *b, Ref mask); // an i32 or an i64, with zeros above them
Ref mask_register_of_bits(Builder *b, Type type, Ref integer);
bool compares_into_mask_register(Builder *b, Type type);
// Whether the target's rules take the node with its masks in registers, once its vectors are split to fit.
bool is_selected_with_masks(Builder *b, const Node *node);

// wide_vectors.c: for an operation whose halves do not meet. A scalar operand serves both.
Ref on_each_half(Builder *b, const Node *node);

// Each of these gives NO_REF for a node that is not its business.
Ref expand_by_rules(Builder *b, const Node *node);    // legalize.c: tries every expand_*.rules
Ref split_integer_node(Builder *b, const Node *node); // wide_integers.c
Ref split_vector_node(Builder *b, const Node *node);  // wide_vectors.c
Ref expand_integer(Builder *b, const Node *node);     // expand_integer.c
Ref expand_float(Builder *b, const Node *node);       // expand_float.c
Ref expand_vector(Builder *b, const Node *node);      // expand_vector.c
Ref expand_compare(Builder *b, const Node *node);     // expand_compare.c
Ref expand_compress(Builder *b, const Node *node);    // compress.c
Ref expand_neon(Builder *b, const Node *node);
Ref expand_x86(Builder *b, const Node *node);
Ref expand_avx512(Builder *b, const Node *node);
Ref expand_permutation(Builder *b, const Node *node); // permutes.c
Ref expand_power(Builder *b, const Node *node);
Ref expand_aes(Builder *b, const Node *node);
Ref expand_sha(Builder *b, const Node *node);
Ref expand_strings(Builder *b, const Node *node);
Ref expand_halves(Builder *b, const Node *node);
Ref expand_control_access(Builder *b, const Node *node); // control_registers.c

Ref divide_wide_integers(Builder *b, const Node *node); // wide_division.c
Ref convert_wide_integer(Builder *b, const Node *node); // wide_conversions.c
Ref legalize_bitcast(Builder *b, const Node *node);     // bitcasts.c, for views too

// expand_halves.c: an i16 as a vector of one lane, without a trip through a general register if it came from a vector.
Ref short_float_in_vector(Builder *b, Ref x);

// extensions.c: for an old vector node. Gives NO_REF unless it, or its operands, can be extended in fewer steps.
Ref shorten_extensions(Rewriter *r, const Node *old);

// lanes.c
Ref extract_variable_lane(Builder *b, const Node *node);
Ref insert_variable_lane(Builder *b, const Node *node);
Ref expand_build(Builder *b, const Node *node);

// memory.c
bool is_legal_access(const Target *target, Type type);
Ref legalize_load(Builder *b, const Node *node);
void legalize_store(Builder *b, const Node *node);

// Where the `bytes` that start `offset` bytes up from the least significant lie, in a value of `total` bytes.
static inline uint32_t memory_offset(const Builder *b, uint32_t offset, uint32_t bytes, uint32_t total) {
    return b->target->layout.big_endian ? total - offset - bytes : offset;
}

// block_memory.c
void expand_block_operation(Builder *b, const Node *node);
void copy_without_calling(Builder *b, Ref to, Ref from, uint32_t bytes);

// masked_memory.c
Ref legalize_masked_access(Builder *b, const Node *node);
Ref expand_masked_access(Builder *b, const Node *node);
Ref expand_packed_access(Builder *b, const Node *node);

// atomics.c
Ref legalize_atomic(Builder *b, const Node *node);
Ref expand_atomic_update(Builder *b, const Node *node);

// calls.c
void lower_entry(Legalizer *l);
void lower_call(Builder *b, const Node *call, Ref *results);
void lower_return(Legalizer *l, List values);

// Stands for the old block's `invoked`, which has been built already if there was a call for it.
void finish_invoke(Legalizer *l);

// inline_assembly.c: gives a struck-out node that holds the list of its results, as for a call.
Ref legalize_assembly(Builder *b, const Node *node);

// returned_lanes.c: another new value for an old result, which is cheaper to return; or NO_REF.
Ref returned_vector(Rewriter *r, const Param *result, Ref old);

// stack.c
void prepare_stack(Legalizer *l);
Ref lower_frame_query(Legalizer *l, const Node *node);

// Lowers a dynamic stack to a multiple of the alignment.
void align_stack(Builder *b, uint32_t alignment);
Ref lower_alloca(Builder *b, const Node *node);
Ref temporary_slot(Builder *b, Temporary purpose, uint32_t size, uint32_t alignment);

// Checks the stack protector's guard, if control may leave the function for good at this old call or return.
void check_guard_before(Legalizer *l, Ref old);

// slot_sharing.c: gives the old slots that may share their new values.
void share_slots(Rewriter *r);

// What stands for the result of an operation that has none.
static inline Ref no_value(Builder *b) { return build_undef(b, TYPE_I32); }

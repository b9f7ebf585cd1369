// Stack memory that needs more than a slot: temporaries, dynamic and over-aligned allocations, the stack protector's
// guard, and the chain of frames.
#include "legalize/legalizer.h"

enum { PROBE_INTERVAL = 4096 };

static Ref aligned_up(Builder *b, Ref value, uint32_t alignment) {
    return build_with_const(b, OP_AND, build_with_const(b, OP_ADD, value, alignment - 1), 0 - (uint64_t)alignment);
}

static bool has_dynamic_stack(const Function *fn) {
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        if (op_of(fn, ref) == OP_ALLOCA || op_of(fn, ref) == OP_STACK_RESTORE) return true;
    return false;
}

// Where the frame cannot be aligned, a slot gets slack and its address is rounded up on entry.
static void align_slots_by_hand(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    const Function *old = l->rewriter.old;
    const uint32_t stack_alignment = b->target->arch->abi->stack_alignment;
    for (Ref ref = 1; old->slots.count && ref < old->nodes.count; ref++) {
        if (op_of(old, ref) != OP_SLOT || !l->rewriter.uses[ref]) continue;
        const Ref slot = rewriter_value(&l->rewriter, ref);
        const uint32_t alignment = b->fn->slots.items[arg_of(b->fn, slot, 0)].alignment;
        if (alignment > stack_alignment) l->rewriter.values[ref] = aligned_up(b, slot, alignment);
    }
    for (uint32_t i = 0; i < old->slots.count; i++) {
        StackSlot *slot = &b->fn->slots.items[i];
        if (slot->alignment <= stack_alignment) continue;
        slot->size += slot->alignment - stack_alignment;
        slot->alignment = stack_alignment;
    }
}

// An expansion is done with its temporaries when it returns, and memory accesses stay in order.
Ref temporary_slot(Builder *b, Temporary purpose, uint32_t size, uint32_t alignment) {
    Ref *address = &legalizer_of(b)->temporaries[purpose];
    if (*address == NO_REF) *address = build_new_slot(b, size, alignment);
    StackSlot *slot = &b->fn->slots.items[arg_of(b->fn, *address, 0)];
    slot->size = max_u32(slot->size, size);
    slot->alignment = max_u32(slot->alignment, alignment);
    return *address;
}

static Ref read_guard(Builder *b) {
    const Type type = word_type(b);
    if (!b->target->has_global_guard) return build_node(b, OP_STACK_GUARD, 0, type, 0, 0, 0);
    const Ref guard = build_symbol(b, module_runtime_symbol(b->fn->module, "__stack_chk_guard"), 0);
    return build_load(b, type, guard, 0, floor_log2(type_bytes(type)) | ACCESS_VOLATILE);
}

static Ref read_frame_pointer(Builder *b) { return build_node(b, OP_FRAME_POINTER, 0, word_type(b), 0, 0, 0); }

// A back chain starts at the stack pointer, which is about to move.
static void prepare_dynamic_stack(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    const Function *old = l->rewriter.old;
    b->fn->flags |= FUNCTION_HAS_DYNAMIC_STACK;
    for (Ref ref = 1; b->target->arch->abi->back_chain_link && !l->frame_pointer && ref < old->nodes.count; ref++)
        if (op_of(old, ref) == OP_FRAME_QUERY) l->frame_pointer = read_frame_pointer(b);
}

// A frame's address holds that of its caller's frame. The return address is in the next word, or in that other frame.
Ref lower_frame_query(Legalizer *l, const Node *node) {
    Builder *b = &l->rewriter.builder;
    const Abi *abi = b->target->arch->abi;
    const FrameQuery query = (FrameQuery)node->aux;
    const uint32_t word = type_bytes(node->type), access = floor_log2(word) | ACCESS_VOLATILE;
    const Ref callers_stack = build_node(b, OP_INCOMING, 0, node->type, 0, 0, 0);
    if (query == FRAME_ENTRY_STACK) return build_with_const(b, OP_SUB, callers_stack, abi->return_address_bytes);
    if (query == FRAME_DWARF_ADDRESS && (abi->return_address_bytes || abi->back_chain_link)) return callers_stack;

    const bool is_of_return = query == FRAME_RETURN_ADDRESS || query == FRAME_RETURN_SLOT;
    Ref slot = NO_REF;
    if (is_of_return && abi->return_address_bytes && !node->args[0]) {
        slot = build_with_const(b, OP_SUB, callers_stack, word);
    } else {
        Ref frame = l->frame_pointer ? l->frame_pointer : read_frame_pointer(b);
        for (uint32_t i = 0; i < node->args[0] + (is_of_return && abi->back_chain_link); i++)
            frame = !i && abi->back_chain_link ? callers_stack : build_load(b, node->type, frame, 0, access);
        if (!is_of_return) return frame;
        slot = build_with_const(b, OP_ADD, frame, abi->back_chain_link ? abi->back_chain_link : word);
    }
    if (query == FRAME_RETURN_SLOT) return slot;
    const Ref address = build_load(b, node->type, slot, 0, access);
    if (!abi->may_sign_return_addresses) return address;
    return build_node(b, OP_OPAQUE, OPAQUE_STRIPS_SIGNATURE, node->type, address, 0, 0);
}

void prepare_stack(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    share_slots(&l->rewriter);
    if (has_dynamic_stack(l->rewriter.old)) prepare_dynamic_stack(l);
    if (b->fn->flags & FUNCTION_HAS_DYNAMIC_STACK || !b->target->arch->abi->realigns_stack) align_slots_by_hand(l);
    if (!(b->fn->flags & FUNCTION_PROTECTS_STACK)) return;
    const uint32_t bytes = type_bytes(word_type(b));
    l->guard_slot = build_new_slot(b, bytes, bytes);
    ARRAY_LAST(b->fn->slots).kind = SLOT_GUARD;
    build_store(b, read_guard(b), l->guard_slot, 0, floor_log2(bytes) | ACCESS_VOLATILE);
}

static void check_guard(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    const bool is_first = l->guard_failure == NO_BLOCK;
    if (is_first) l->guard_failure = function_add_block(b->fn);
    const BlockId intact = function_add_block(b->fn);
    const Ref stored =
        build_load(b, word_type(b), l->guard_slot, 0, floor_log2(type_bytes(word_type(b))) | ACCESS_VOLATILE);
    build_branch(b, build_icmp(b, ICMP_EQ, stored, read_guard(b)), intact, l->guard_failure, BRANCH_LIKELY);
    if (is_first) {
        builder_begin_block(b, l->guard_failure);
        build_library_call(b, "__stack_chk_fail", TYPE_VOID, NULL, 0);
        build_node(b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
    }
    builder_begin_block(b, intact);
}

// Whether all that follows the old call is a return of its results.
static bool is_in_tail_position(const Rewriter *r, Ref call) {
    if (node_at(r->old, call)->aux & CALL_ENDS_FUNCTION) return true;
    Ref next = call + 1;
    while (!rewriter_needs(r, next) || op_of(r->old, next) == OP_RESULT || op_marks_lifetime(op_of(r->old, next)))
        next++;
    if (op_of(r->old, next) != OP_RETURN) return false;
    const List values = node_list(r->old, node_at(r->old, next));
    for (uint32_t i = 0; i < values.count; i++)
        if (op_of(r->old, values.items[i]) != OP_RESULT || arg_of(r->old, values.items[i], 0) != call) return false;
    return true;
}

// A tail call cannot touch the caller's slots, so the check before it also serves the return after it.
void check_guard_before(Legalizer *l, Ref old) {
    const Node *node = node_at(l->rewriter.old, old);
    if (node->op == OP_RETURN) {
        if (!l->has_checked_guard) check_guard(l);
        l->has_checked_guard = false;
    } else if (node->op == OP_CALL) {
        l->has_checked_guard = node->aux & CALL_MAY_BE_TAIL && is_in_tail_position(&l->rewriter, old);
        if (l->has_checked_guard || (node->aux & (CALL_NEVER_RETURNS | CALL_NEVER_UNWINDS)) == CALL_NEVER_RETURNS)
            check_guard(l);
    }
}

static void touch_stack_top(Builder *b) {
    build_load(b, TYPE_I32, build_node(b, OP_STACK_SAVE, 0, word_type(b), 0, 0, 0), 0, ACCESS_VOLATILE);
}

// Takes the bytes a page at a time, touching each, so that a guard page cannot be stepped over. The prologue may have
// left most of a page untouched.
static Ref allocate_with_probes(Builder *b, Ref bytes) {
    const Type word = word_type(b);
    const BlockId loop = function_add_block(b->fn), again = function_add_block(b->fn), done = function_add_block(b->fn);
    touch_stack_top(b);
    jump_with_values(b, loop, &bytes, 1);
    begin_block_with_phis(b, loop, &word, 1, &bytes);
    const Ref step = build_with_const(b, OP_UMIN, bytes, PROBE_INTERVAL);
    const Ref address = build_node(b, OP_ALLOCA, 0, word, step, b->target->arch->abi->stack_alignment, 0);
    touch_stack_top(b);
    bytes = build_binary(b, OP_SUB, bytes, step);
    build_branch(b, build_icmp(b, ICMP_NE, bytes, build_const(b, word, 0)), again, done, BRANCH_UNKNOWN);
    builder_begin_block(b, again);
    jump_with_values(b, loop, &bytes, 1);
    builder_begin_block(b, done);
    return address;
}

static Ref allocate(Builder *b, Ref bytes) {
    if (b->fn->flags & FUNCTION_PROBES_STACK) return allocate_with_probes(b, bytes);
    return build_node(b, OP_ALLOCA, 0, word_type(b), bytes, b->target->arch->abi->stack_alignment, 0);
}

// Nothing need be given back, since doing it again takes no more.
void align_stack(Builder *b, uint32_t alignment) {
    allocate(b, build_with_const(b, OP_AND, build_node(b, OP_STACK_SAVE, 0, word_type(b), 0, 0, 0), alignment - 1));
}

Ref lower_alloca(Builder *b, const Node *node) {
    const uint32_t stack_alignment = b->target->arch->abi->stack_alignment,
                   alignment = max_u32(node->args[1], stack_alignment);
    const Ref bytes =
        aligned_up(b, build_with_const(b, OP_ADD, node->args[0], alignment - stack_alignment), stack_alignment);
    const Ref address = allocate(b, bytes);
    return alignment > stack_alignment ? aligned_up(b, address, alignment) : address;
}

// The legalizer's walk over a function, and the transform that decides what becomes of each node.
#include "legalize/legalize.h"

#include "ir/lane_map.h"
#include "ir/print.h"
#include "legalize/legalizer.h"
#include "legalize/lookups.h"
#include "simplify/division.h"
#include "simplify/fold.h"

#include <inttypes.h>

// Expansions nest a few deep for each halving of a type; anything past this is two rules undoing each other.
enum { MAX_DEPTH = 250, MAX_MASK_SEARCH_DEPTH = 3 };

// How far a function may grow. Most of the allowance comes with each operation as it is reached, so that a function
// that is far past the limit is refused early.
enum { BASE_NODES = 500000, NODES_PER_NODE = 32, NODES_PER_OPERATION = 2048, MAX_PAYING_OPERATIONS = 8192 };

_Noreturn void fail_to_legalize(const Builder *b, const Node *node) {
    const Type operand = op_operand_count((Op)node->op) ? type_of(b->fn, node->args[0]) : node->type;
    function_fail(b->fn, ERROR_UNSUPPORTED, "cannot compile %s from %s to %s for this target", op_name((Op)node->op),
                  type_name(operand).chars, type_name(node->type).chars);
}

static bool takes_i1(const Node *node) {
    switch (node->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_FREEZE:
    case OP_ZEXT:
    case OP_BRANCH: return true;
    default: return node->op == OP_SELECT && node->type != TYPE_I1;
    }
}

static bool gives_i1(const Node *node) {
    switch (node->op) {
    case OP_TRUNC:
    case OP_BITCAST:
    case OP_EXTRACT:
    case OP_REDUCE:
    case OP_LOAD: return false;
    default: return op_typing((Op)node->op) != TYPING_CAST;
    }
}

static uint32_t class_unless_void(Type type) { return type == TYPE_VOID ? 0 : type_class(type); }

// A quick answer for most scalar code.
static bool has_only_plain_scalars(const Builder *b, const Node *node) {
    const uint32_t plain =
        type_class(TYPE_I32) | type_class(word_type(b)) | type_class(TYPE_F32) | type_class(TYPE_F64);
    const Operands operands = node_operands(node);
    const uint32_t classes = (node->op == OP_ICMP ? 0 : class_unless_void(node->type)) |
                             (node->op == OP_BRANCH ? 0 : class_unless_void(type_of(b->fn, operands.refs[0]))) |
                             class_unless_void(type_of(b->fn, operands.refs[1])) |
                             class_unless_void(type_of(b->fn, operands.refs[2]));
    return !(classes & ~plain) && !op_has((Op)node->op, HAS_LIST);
}

// The type that stands in the node's way, or TYPE_VOID. Promoted types come first, then wide lanes.
static Type illegal_type(const Builder *b, const Node *node) {
    const Target *target = b->target;
    Type found =
        type_is_legal(target, node->type) && (node->type != TYPE_I1 || gives_i1(node)) ? TYPE_VOID : node->type;
    const uint32_t count = op_operand_count((Op)node->op);
    const List list = node_list(b->fn, node);
    for (uint32_t i = 0; i < count + list.count; i++) {
        const Type type = type_of(b->fn, i < count ? node->args[i] : list.items[i - count]);
        if (type == TYPE_I1 ? takes_i1(node) : type_is_legal(target, type)) continue;
        if (found == TYPE_VOID || has_wide_lanes(type) ||
            (is_promoted(type) && !has_wide_lanes(found) && !is_promoted(found)))
            found = type;
    }
    return found;
}

Ref expand_by_rules(Builder *b, const Node *node) {
    static RewriteRules *const expansions[] = {expand_integer, expand_float,   expand_compare,  expand_vector,
                                               expand_neon,    expand_x86,     expand_avx512,   expand_permutation,
                                               expand_power,   expand_lookup,  expand_compress, expand_aes,
                                               expand_sha,     expand_strings, expand_halves,   expand_control_access};
    Ref result = NO_REF;
    for (uint32_t i = 0; i < COUNT_OF(expansions) && result == NO_REF; i++) result = expansions[i](b, node);
    return result;
}

static void check_growth(Builder *b) {
    Legalizer *l = legalizer_of(b);
    l->split_count += l->depth == 1;
    const uint64_t limit = BASE_NODES + NODES_PER_NODE * (uint64_t)l->rewriter.old->nodes.count +
                           NODES_PER_OPERATION * (uint64_t)min_u32(l->split_count, MAX_PAYING_OPERATIONS);
    if (b->fn->nodes.count > limit)
        function_fail(
            b->fn, ERROR_LIMIT,
            "its vectors and wide integers expand past the limit of %" PRIu64 " operations; split the function", limit);
}

static Ref legalize_types(Builder *b, const Node *node, Type illegal) {
    check_growth(b);
    RewriteRules *split = b->target->arch->split;
    Ref result = split ? split(b, node) : NO_REF;
    if (result == NO_REF && b->target->mask_lanes) result = use_mask_registers(b, node);
    if (result != NO_REF) return result;
    switch (node->op) {
    case OP_LOAD: return legalize_load(b, node);
    case OP_STORE: legalize_store(b, node); return no_value(b);
    case OP_BITCAST:
    case OP_VIEW: return legalize_bitcast(b, node);
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: return legalize_masked_access(b, node);
    case OP_PACKED_LOAD:
    case OP_PACKED_STORE: return expand_packed_access(b, node);
    case OP_ATOMIC_UPDATE: return expand_atomic_update(b, node);
    default: break;
    }
    if (has_wide_lanes(illegal))
        result = expand_by_lanes(b, node);
    else if (is_promoted(illegal))
        result = promote_node(b, node);
    else
        result = is_vector(illegal) ? split_vector_node(b, node) : split_integer_node(b, node);
    return result != NO_REF ? result : expand_by_rules(b, node);
}

static bool is_selected_by_driver(Op op) {
    return op_is_shuffle(op) || op_has(op, ENDS_BLOCK) || op == OP_FREEZE || op == OP_OPAQUE || op == OP_BARRIER ||
           op == OP_CAUGHT || op == OP_LABEL;
}

// Where the wide registers do no integer arithmetic, as on AVX without AVX2, no expansion beats two halves.
static bool is_better_in_halves(Builder *b, const Node *node) {
    const Type operand = op_operand_count((Op)node->op) ? type_of(b->fn, node->args[0]) : TYPE_VOID;
    const Type widest = type_bytes(operand) > type_bytes(node->type) ? operand : node->type;
    if (type_bytes(widest) <= 16 || is_float(widest) || op_typing((Op)node->op) == TYPING_OTHER) return false;
    return !has_native_op(b, OP_ADD, op_typing((Op)node->op) == TYPING_GROUPS ? operand : widest);
}

static Ref expand(Builder *b, const Node *node) {
    switch (node->op) {
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: return expand_masked_access(b, node);
    case OP_ATOMIC_UPDATE: return expand_atomic_update(b, node);
    case OP_PREFETCH: return no_value(b);
    default: break;
    }
    Ref result = is_better_in_halves(b, node) ? NO_REF : expand_by_rules(b, node);
    if (result != NO_REF) return result;
    const Type operand = op_operand_count((Op)node->op) ? type_of(b->fn, node->args[0]) : TYPE_VOID;
    if (type_bytes(node->type) > 16 || type_bytes(operand) > 16) result = split_vector_node(b, node);
    return result != NO_REF ? result : expand_by_lanes(b, node);
}

static Ref legalize_unfolded(Builder *b, const Node *node) {
    const Target *target = b->target;
    const bool has_one_legal_type =
        op_typing((Op)node->op) == TYPING_SAME && node->type != TYPE_I1 && type_is_legal(target, node->type);
    if (!has_one_legal_type && !has_only_plain_scalars(b, node)) {
        const Type illegal = illegal_type(b, node);
        if (illegal != TYPE_VOID) return legalize_types(b, node, illegal);
        if (node->op == OP_LOAD && !is_legal_access(target, node->type)) return legalize_load(b, node);
        if (node->op == OP_STORE && !is_legal_access(target, type_of(b->fn, node->args[1]))) {
            legalize_store(b, node);
            return no_value(b);
        }
    }
    const Ref lowered = target->arch->lower(b, node);
    if (lowered != NO_REF) return lowered;
    return is_selected_by_driver((Op)node->op) || target->arch->is_native(target, b->fn, node) ? builder_emit(b, node)
                                                                                               : expand(b, node);
}

// Most of any program is word arithmetic, loads and stores, which every target must select.
static inline bool is_basic(const Builder *b, const Node *node) {
    enum { GIVES_WORD = 1, TAKES_WORDS };
    static const uint8_t kinds[OP_COUNT] = {
        [OP_ADD] = GIVES_WORD,   [OP_SUB] = GIVES_WORD,    [OP_AND] = GIVES_WORD,     [OP_OR] = GIVES_WORD,
        [OP_XOR] = GIVES_WORD,   [OP_SHL] = GIVES_WORD,    [OP_LSHR] = GIVES_WORD,    [OP_ASHR] = GIVES_WORD,
        [OP_MUL] = GIVES_WORD,   [OP_LOAD] = GIVES_WORD,   [OP_LOAD8] = GIVES_WORD,   [OP_LOAD16] = GIVES_WORD,
        [OP_ICMP] = TAKES_WORDS, [OP_STORE] = TAKES_WORDS, [OP_STORE8] = TAKES_WORDS, [OP_STORE16] = TAKES_WORDS};
    const uint32_t kind = kinds[node->op];
    const Type second = type_of(b->fn, kind == TAKES_WORDS ? node->args[1] : NO_REF);
    const Type type = kind == GIVES_WORD ? node->type : second;
    return (type == TYPE_I32) | (type == word_type(b));
}

static inline Ref keep_basic(Builder *b, const Node *node) {
    const Ref lowered = b->target->arch->lower(b, node);
    if (lowered != NO_REF) return lowered;
    assert(b->target->arch->is_native(b->target, b->fn, node));
    return builder_emit(b, node);
}

// A call's results are fetched along with it, and wait in a list that a struck-out node holds.
static Ref legalize_call(Builder *b, const Node *node) {
    const uint32_t count = signature_at(b->fn->module, node->args[2])->result_count;
    Ref *results = ARENA_NEW(b->fn->arena, Ref, count);
    lower_call(b, node, results);
    return builder_emit(b, &(Node){.op = OP_NONE, .args = {function_add_list(b->fn, results, count)}});
}

static Ref legalize_node(Builder *b, const Node *node) {
    Legalizer *l = legalizer_of(b);
    switch (node->op) {
    case OP_CALL: return legalize_call(b, node);
    case OP_ASSEMBLY: return legalize_assembly(b, node);
    case OP_PARAM: return builder_emit(b, node);
    case OP_RESULT:
        if (op_of(b->fn, node->args[0]) != OP_NONE) return builder_emit(b, node);
        return list_at(b->fn, arg_of(b->fn, node->args[0], 0)).items[node->args[1]];
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: expand_block_operation(b, node); return no_value(b);
    default: break;
    }
    if (++l->depth > MAX_DEPTH)
        function_fail(b->fn, ERROR_INTERNAL, "expanding %s of %s never ends", op_name((Op)node->op),
                      type_name(node->type).chars);
    Ref result = fold_node(b, node);
    if (result == NO_REF) result = is_basic(b, node) ? keep_basic(b, node) : legalize_unfolded(b, node);
    if (result == NO_REF) fail_to_legalize(b, node);
    l->depth--;
    return result;
}

// The width of the compare that an old mask comes from, or 0.
static uint32_t compared_bits(const Function *fn, Ref mask, uint32_t depth) {
    const Node *node = node_at(fn, mask);
    if (node->op == OP_ICMP || node->op == OP_FCMP) {
        const Type compared = type_of(fn, node->args[0]);
        return lane_kind(compared) >= LANE_I8 ? lane_bits(compared) : 0;
    }
    uint32_t bits = 0;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op) && !bits && depth < MAX_MASK_SEARCH_DEPTH; i++)
        bits = compared_bits(fn, node->args[i], depth + 1);
    return bits;
}

// A mask crosses an edge in a mask register, or in the lanes that made it.
static Type carried_type(Rewriter *r, BlockId block, Ref phi) {
    const Type type = type_of(r->old, phi);
    if (!is_mask(type)) return type;
    const List entries = r->cfg.blocks[block].predecessors;
    const Ref last_input =
        node_list(r->old, block_end(r->old, entries.items[entries.count - 1])).items[arg_of(r->old, phi, 0)];
    const uint32_t bits = compared_bits(r->old, last_input, 0);
    if (fits_mask_register(r->builder.target, type) &&
        (!bits || compares_into_mask_register(&r->builder, with_lane_bits(type, bits))))
        return type;
    return bits ? with_lane_bits(type, bits) : promoted_type(type);
}

static inline bool are_legal(const Target *target, const Function *fn, List values) {
    for (uint32_t i = 0; i < values.count; i++)
        if (!type_is_legal(target, type_of(fn, values.items[i]))) return false;
    return true;
}

static void legalize_phis(Rewriter *r, BlockId block) {
    Builder *b = &r->builder;
    const List phis = rewriter_phis(r, block);
    if (are_legal(b->target, r->old, phis)) {
        builder_begin_block(b, block);
        for (uint32_t i = 0; i < phis.count; i++)
            rewriter_define(r, phis.items[i], build_phi(b, type_of(r->old, phis.items[i]), i));
        return;
    }

    Type *types = ARENA_NEW(b->fn->arena, Type, phis.count);
    Ref *values = ARENA_NEW(b->fn->arena, Ref, phis.count);
    for (uint32_t i = 0; i < phis.count; i++) types[i] = carried_type(r, block, phis.items[i]);
    begin_block_with_phis(b, block, types, phis.count, values);
    for (uint32_t i = 0; i < phis.count; i++) {
        const Type type = type_of(r->old, phis.items[i]);
        rewriter_define(r, phis.items[i], type != types[i] ? hold(b, OP_PROMOTED, type, values[i], NO_REF) : values[i]);
    }
}

static void legalize_jump(Rewriter *r, const Node *jump) {
    Builder *b = &r->builder;
    const List phis = rewriter_phis_after(r, jump);
    Ref *values = phis.count ? rewriter_jump_values(r, jump, phis, 0) : NULL;
    if (are_legal(b->target, r->old, phis)) {
        build_jump(b, jump->args[2], values, phis.count);
        return;
    }
    for (uint32_t i = 0; i < phis.count; i++) {
        const Type carried = carried_type(r, jump->args[2], phis.items[i]);
        if (carried != type_of(b->fn, values[i])) values[i] = lane_mask_of(b, values[i], lane_bits(carried));
    }
    jump_with_values(b, jump->args[2], values, phis.count);
}

static Ref ask_for_thread_local(Builder *b, SymbolId id) {
    const Symbol *symbol = symbol_at(b->fn->module, id);
    const uint64_t offset = (uint64_t)symbol->alias_offset;
    const Ref image = build_symbol(b, symbol->kind == SYMBOL_ALIAS ? symbol->aliasee : id, 0);
    return build_with_const(b, OP_ADD, build_library_call(b, THREAD_LOCAL_HELPER, word_type(b), &image, 1), offset);
}

// Nodes that mean something else once legal are translated here, so that the transform sees only the legal meaning.
static Ref legalize_input(Legalizer *l, const Node *node) {
    Builder *b = &l->rewriter.builder;
    const Abi *abi = b->target->arch->abi;
    switch (node->op) {
    case OP_PARAM: return l->parameters[node->args[0]];
    case OP_ALLOCA: return lower_alloca(b, node);
    case OP_FRAME_QUERY: return lower_frame_query(l, node);
    case OP_THREAD_LOCAL: return b->target->is_jit ? ask_for_thread_local(b, node->args[0]) : legalize_node(b, node);
    case OP_ATOMIC_LOAD:
    case OP_ATOMIC_STORE:
    case OP_ATOMIC_UPDATE:
    case OP_ATOMIC_SWAP_IF: return legalize_atomic(b, node);
    case OP_RETURN: lower_return(l, node_list(b->fn, node)); break;
    case OP_VA_START: abi->start_va_list(b, &l->entry, l->variadic_registers, node->args[0]); break;
    case OP_VA_COPY: copy_without_calling(b, node->args[0], node->args[1], abi->va_list_bytes); break;
    default: return legalize_node(b, node);
    }
    return no_value(b);
}

// Whether a basic node may fold now although it did not before, because the legalizer has replaced an operand.
static inline bool may_fold_anew(const Rewriter *r, const Node *old, const Node *node) {
    const Node *before = r->old->nodes.items, *after = r->builder.fn->nodes.items;
    const bool is_pure = op_is_pure((Op)node->op), is_unfolded = !r->builder.target->optimization;
    return is_pure & (is_unfolded | (before[old->args[0]].op != after[node->args[0]].op) |
                      (before[old->args[1]].op != after[node->args[1]].op));
}

static inline Ref legalize_basic(Rewriter *r, const Node *old, const Node *node) {
    Builder *b = &r->builder;
    if (!may_fold_anew(r, old, node)) return keep_basic(b, node);
    if (!b->target->optimization && has_undefined_operand(b->fn, node)) return with_zeros_for_undefined(b, node);
    const Ref folded = fold_node(b, node);
    return folded != NO_REF ? folded : keep_basic(b, node);
}

// What cannot be skipped along with the simplifier. Without the second part, such a division would go lane by lane.
static Ref simplify_essentials(Builder *b, const Node *node) {
    if (has_undefined_operand(b->fn, node) && needs_defined_operands(node) && op_is_pure((Op)node->op))
        return with_zeros_for_undefined(b, node);
    const bool divides = node->op == OP_SDIV || node->op == OP_UDIV || node->op == OP_SREM || node->op == OP_UREM;
    return divides && is_vector(node->type) && is_constant(b->fn, node->args[1]) ? divide_by_constant(b, node) : NO_REF;
}

static Ref legalize_return(Legalizer *l, const Node *old, const Node *node) {
    Rewriter *r = &l->rewriter;
    const List values = node_list(r->old, old);
    const bool is_one_vector = values.count == 1 && is_vector(type_of(r->old, values.items[0]));
    const Ref better = is_one_vector ? returned_vector(r, l->entry.signature->results, values.items[0]) : NO_REF;
    lower_return(l, better != NO_REF ? (List){&better, 1} : node_list(r->builder.fn, node));
    return no_value(&r->builder);
}

static Ref legalize_old_node(Legalizer *l, Ref ref, const Node *node) {
    Rewriter *r = &l->rewriter;
    if (l->guard_slot != NO_REF) check_guard_before(l, ref);
    Ref result = NO_REF;
    if (!r->builder.target->optimization)
        result = simplify_essentials(&r->builder, node);
    else if (is_vector(node->type))
        result = shorten_extensions(r, node_at(r->old, ref));
    else if (node->op == OP_RETURN)
        return legalize_return(l, node_at(r->old, ref), node);
    return result != NO_REF ? result : legalize_input(l, node);
}

static void legalize_block(Legalizer *l, BlockId id) {
    Rewriter *r = &l->rewriter;
    Builder *b = &r->builder;
    const Block block = r->old->blocks.items[id];
    const Node *end = l->old_end = node_at(r->old, block.last);
    Node node;
    for (Ref ref = block.first; ref < block.last; ref++) {
        const Node *old = node_at(r->old, ref);
        if (!rewriter_needs_in_body(r, ref) || op_marks_lifetime((Op)old->op)) continue;
        rewriter_reach(r, ref);
        const Ref chosen = old->op == OP_SELECT ? branch_for_select(r, id, ref) : NO_REF;
        if (chosen != NO_REF) {
            rewriter_define(r, ref, chosen);
            continue;
        }
        rewriter_translate(r, old, &node);
        rewriter_define(r, ref, is_basic(b, &node) ? legalize_basic(r, old, &node) : legalize_old_node(l, ref, &node));
    }
    rewriter_reach(r, block.last);
    if (end->op == OP_JUMP) {
        legalize_jump(r, end);
        return;
    }
    rewriter_translate(r, end, &node);
    if (node.op == OP_BRANCH)
        rewriter_emit_branch(r, &node);
    else if (node.op == OP_RETURN)
        legalize_old_node(l, block.last, &node);
    else if (node.op == OP_INVOKED)
        finish_invoke(l);
    else
        builder_emit(b, &node);
}

Function *legalize_function(const Function *fn, const Target *target, Arena *arena) {
    Legalizer l = {.guard_failure = NO_BLOCK};
    rewriter_init(&l.rewriter, fn, target, arena, legalize_node);
    builder_begin_block(&l.rewriter.builder, 0);
    lower_entry(&l);
    prepare_stack(&l);
    for (uint32_t rank = 0; rank < l.rewriter.cfg.count; rank++) {
        if (rank) legalize_phis(&l.rewriter, l.rewriter.cfg.order[rank]);
        legalize_block(&l, l.rewriter.cfg.order[rank]);
    }
    return rewriter_finish(&l.rewriter);
}

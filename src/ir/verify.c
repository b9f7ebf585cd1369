// Walks the reachable blocks in dominance order, checking each node's operands and types.
#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/constant.h"
#include "ir/print.h"

typedef struct {
    const Function *fn;
    bool is_legal;
    Cfg cfg;
    uint32_t *homes;      // by Ref: the number of the block that holds it, plus one; 0 until it is reached
    uint32_t *phi_counts; // by BlockId
} Verifier;

static _Noreturn void reject(const Verifier *v, Ref ref, const char *fault) {
    const Function *fn = v->fn;
    function_fail(fn, v->is_legal ? ERROR_INTERNAL : ERROR_INVALID, "%%%u, a '%s' of type '%s', %s", ref,
                  op_name(op_of(fn, ref)), type_name(type_of(fn, ref)).chars, fault);
}

static bool have_one_shape(Type x, Type y) { return is_vector(x) == is_vector(y) && lane_count(x) == lane_count(y); }

// The scalar that stands for one lane.
static Type scalar_for(const Verifier *v, Type vector) {
    return v->is_legal && lane_bits(vector) < 32 ? TYPE_I32 : lane_type(vector);
}

static bool list_has_type(const Function *fn, List list, Type type) {
    for (uint32_t i = 0; i < list.count; i++)
        if (type_of(fn, list.items[i]) != type) return false;
    return true;
}

static bool list_fits_params(const Function *fn, List list, const Param *params, uint32_t count) {
    for (uint32_t i = 0; list.count == count && i < count; i++)
        if (type_of(fn, list.items[i]) != params[i].type) return false;
    return list.count == count;
}

static bool is_valid_shuffle(const Function *fn, const Node *node, Type x, Type y) {
    if (!is_vector(x) || !is_vector(y) || vector_type(x, lane_count(node->type)) != node->type ||
        lane_type(y) != lane_type(x))
        return false;
    if (node->op == OP_CONCAT) return lane_count(node->type) == lane_count(x) + lane_count(y);
    if (node->op == OP_SLICE) return node->args[1] + lane_count(node->type) <= lane_count(x);
    if (node->op == OP_SPLAT_LANE) return node->args[1] < lane_count(x);
    const int32_t *mask = shuffle_mask(fn, node);
    for (uint32_t i = 0; i < lane_count(node->type); i++)
        if (mask[i] < MASK_ZERO || mask[i] >= (int32_t)(lane_count(x) + lane_count(y))) return false;
    return true;
}

static bool has_special_types(const Verifier *v, const Node *node, Type x, Type y, Type z) {
    const Function *fn = v->fn;
    const Type type = node->type, pointer = fn->module->layout.pointer;
    const Signature *own = signature_at(fn->module, fn->signature);
    switch ((Op)node->op) {
    case OP_PARAM: return v->is_legal || (node->args[0] < own->param_count && own->params[node->args[0]].type == type);
    case OP_LOAD:
    case OP_LOAD8:
    case OP_LOAD16:
    case OP_ATOMIC_LOAD: return x == pointer && type != TYPE_VOID;
    case OP_STORE:
    case OP_STORE8:
    case OP_STORE16:
    case OP_ATOMIC_STORE:
    case OP_PREFETCH:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END:
    case OP_JUMP_TABLE: return x == pointer;
    case OP_PACKED_LOAD:
    case OP_MASKED_LOAD: return x == pointer && have_one_shape(y, z) && z == type;
    case OP_PACKED_STORE:
    case OP_MASKED_STORE: return x == pointer && have_one_shape(y, z);
    case OP_MEMCPY:
    case OP_MEMMOVE: return x == pointer && y == pointer && z == pointer;
    case OP_VA_START: return x == pointer && own->is_variadic;
    case OP_BRANCH: return x == TYPE_I1;
    case OP_INVOKED: return fn->handlers != NULL;
    case OP_BITCAST: return type_bits(x) == type_bits(type);
    case OP_SELECT: return y == type && z == type && (x == TYPE_I1 || x == with_lane(type, TYPE_I1));
    case OP_BLEND: return y == type && z == type && as_integer(x) == as_integer(type);
    case OP_COMPRESS: return x == type && z == type && have_one_shape(y, type);
    case OP_SPLAT: return is_vector(type) && x == scalar_for(v, type);
    case OP_BUILD:
        return node_list(fn, node).count == lane_count(type) &&
               list_has_type(fn, node_list(fn, node), scalar_for(v, type));
    case OP_EXTRACT: return is_vector(x) && y == TYPE_I32 && type == scalar_for(v, x);
    case OP_INSERT: return is_vector(type) && x == type && y == scalar_for(v, type) && z == TYPE_I32;
    case OP_REDUCE: return is_vector(x) && type == scalar_for(v, x);
    case OP_VIEW: return is_vector(x) && is_vector(type);
    case OP_SHUFFLE:
    case OP_CONCAT: return is_valid_shuffle(fn, node, x, y);
    case OP_SLICE:
    case OP_SPLAT_LANE: return is_valid_shuffle(fn, node, x, x);
    case OP_RETURN: return v->is_legal || list_fits_params(fn, node_list(fn, node), own->results, own->result_count);
    case OP_CALL: {
        if (v->is_legal) return x == pointer;
        const Signature *callee = signature_at(fn->module, node->args[2]);
        return x == pointer && list_fits_params(fn, node_list(fn, node), callee->params, callee->param_count);
    }
    default: return true;
    }
}

static bool is_valid_conversion(Op op, Type from, Type to) {
    switch (op) {
    case OP_TRUNC:
    case OP_FPTRUNC: return is_float(to) == is_float(from) && lane_bits(to) < lane_bits(from);
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPEXT: return is_float(to) == is_float(from) && lane_bits(to) > lane_bits(from);
    case OP_NARROW_SS:
    case OP_NARROW_SU:
    case OP_NARROW_UU: return from == widened(to);
    case OP_SMULL:
    case OP_UMULL: return to == widened(from);
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_FPTOSI_SAT:
    case OP_FPTOUI_SAT: return is_integer(to);
    case OP_SITOFP:
    case OP_UITOFP: return is_float(to);
    default: return true;
    }
}

// For the pure operations of floats.def.
static bool has_short_floats(const Node *node, Type x, Type y, Type z) {
    const Type type = node->type, shorts = node->op == OP_FROM_HALF ? x : type;
    if (node->op <= OP_ROUND_TO_HALF)
        return lane_kind(node->op == OP_FROM_HALF ? type : x) == LANE_F32 &&
               (lane_kind(shorts) == LANE_I16 || lane_kind(shorts) == LANE_I32);
    if (node->op >= OP_FMLAL)
        return x == type && lane_kind(x) == LANE_F32 && y == vector_type(TYPE_I16, 2 * lane_count(x)) && z == y &&
               (lane_count(x) == 4 || (lane_count(x) == 2 && node->op != OP_BFMMLA));
    if (node->op >= OP_HALF_PAIRWISE && (!is_vector(x) || !is_power_of_two(lane_count(x)) ||
                                         type != (node->op == OP_HALF_ACROSS ? vector_type(x, 1) : y)))
        return false;
    const bool names_op = node->aux < OP_COUNT && (op_has((Op)node->aux, ON_FLOATS) || node->op == OP_INT_TO_HALF);
    return lane_kind(x) == LANE_I16 && (node->op == OP_HALF_MASK || names_op);
}

static bool has_valid_types(const Verifier *v, const Node *node) {
    const Op op = (Op)node->op;
    const uint32_t count = op_operand_count(op);
    const Type type = node->type, x = count > 0 ? type_of(v->fn, node->args[0]) : type;
    const Type y = count > 1 ? type_of(v->fn, node->args[1]) : x, z = count > 2 ? type_of(v->fn, node->args[2]) : x;
    if (op_has(op, is_float(x) ? ON_INTS : ON_FLOATS)) return false;
    for (uint32_t i = count; i < COUNT_OF(node->args) && op_is_lanewise(op); i++)
        if (node->args[i]) return false;
    if (op >= OP_FROM_HALF && op <= OP_BFMMLA && !has_short_floats(node, x, y, z)) return false;
    switch (op_typing(op)) {
    case TYPING_SAME: return x == type && y == type && z == type;
    case TYPING_CAST: return y == x && z == x && have_one_shape(x, type) && is_valid_conversion(op, x, type);
    case TYPING_COMPARE: return y == x && type == with_lane(x, TYPE_I1);
    case TYPING_MASK: return y == x && type == as_integer(x);
    case TYPING_GROUPS:
    case TYPING_BLOCKS:
        return type_bits(x) == type_bits(type) && type_bits(y) == type_bits(type) && type_bits(z) == type_bits(type);
    default: return has_special_types(v, node, x, y, z);
    }
}

static inline void check_operand(const Verifier *v, Ref user, BlockId block, Ref operand) {
    if (operand >= v->fn->nodes.count || operand == NO_REF) reject(v, user, "lacks an operand");
    const uint32_t home = v->homes[operand];
    if (home == block + 1 || op_has(op_of(v->fn, operand), FLOATS_FREE)) return;
    if (!home || !cfg_dominates(&v->cfg, home - 1, block))
        reject(v, user, "uses a value whose definition does not dominate it");
}

// Counts the phis, which must open the block and take the arguments of a jump in order.
static void count_phis(Verifier *v, BlockId block) {
    const Block span = v->fn->blocks.items[block];
    for (Ref ref = span.first; ref < span.last; ref++) {
        const Node *node = node_at(v->fn, ref);
        if (node->op == OP_PHI && node->args[0] != v->phi_counts[block]++) reject(v, ref, "is out of order");
        if (node->op != OP_PHI && node->op != OP_NONE && !op_has((Op)node->op, FLOATS_FREE)) return;
    }
}

static void check_edges(const Verifier *v, BlockId block) {
    const Function *fn = v->fn;
    const Ref end = fn->blocks.items[block].last;
    const List successors = block_successors(fn, block), arguments = node_list(fn, node_at(fn, end));
    for (uint32_t i = 0; i < successors.count; i++) {
        const BlockId target = successors.items[i];
        if (target == 0) reject(v, end, "leads to the entry block");
        if (v->phi_counts[target] != arguments.count) reject(v, end, "does not give a value to each phi of its target");
        for (Ref phi = fn->blocks.items[target].first, next = 0; next < arguments.count; phi++)
            if (op_of(fn, phi) == OP_PHI && type_of(fn, phi) != type_of(fn, arguments.items[next++]))
                reject(v, end, "gives a phi a value of another type");
    }
}

static void check_block(Verifier *v, BlockId block) {
    const Function *fn = v->fn;
    const Block span = fn->blocks.items[block];
    for (Ref ref = span.first; ref <= span.last; ref++) {
        const Node *node = node_at(fn, ref);
        const Op op = (Op)node->op;
        if (op_has(op, FLOATS_FREE) || op == OP_NONE) continue;
        for (uint32_t i = 0; i < op_operand_count(op); i++) check_operand(v, ref, block, node->args[i]);
        const List list = node_list(fn, node);
        for (uint32_t i = 0; i < list.count; i++) check_operand(v, ref, block, list.items[i]);
        if (op_has(op, ENDS_BLOCK) != (ref == span.last) || (op == OP_PHI && node->args[0] >= v->phi_counts[block]))
            reject(v, ref, "is out of place in its block");
        if (!has_valid_types(v, node)) reject(v, ref, "has operands of the wrong types");
        v->homes[ref] = block + 1;
    }
    check_edges(v, block);
}

static void verify(Verifier v, Arena *scratch) {
    const Function *fn = v.fn;
    v.cfg = cfg_analyze(fn, scratch);
    v.homes = ARENA_ZEROED(scratch, uint32_t, fn->nodes.count);
    v.phi_counts = ARENA_ZEROED(scratch, uint32_t, fn->blocks.count);
    for (uint32_t i = 0; i < v.cfg.count; i++) {
        if (fn->blocks.items[v.cfg.order[i]].last == NO_REF)
            function_fail(fn, ERROR_INTERNAL, "block b%u has no end", v.cfg.order[i]);
        count_phis(&v, v.cfg.order[i]);
    }
    for (uint32_t i = 0; i < v.cfg.count; i++) check_block(&v, v.cfg.order[i]);
}

void verify_function(const Function *fn, Arena *scratch) { verify((Verifier){.fn = fn}, scratch); }

void verify_legal_function(const Function *fn, Arena *scratch) {
    verify((Verifier){.fn = fn, .is_legal = true}, scratch);
}

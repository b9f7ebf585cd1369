// Computes a short vector that is returned in the form in which it leaves, where that saves conversions.
//
// A function holds a short vector in the low lanes of a register, but llc's conventions pass it in wider lanes, in the
// upper lanes, or as a scalar. So parameters are converted on entry, and results at the return. Where lane-wise
// arithmetic leads from the ones to the other, it is built again in the passed form, as far up as that pays. The
// conversions at both ends then cancel, and nothing uses what was built first.
#include "ir/lane_map.h"
#include "legalize/legalizer.h"
#include "legalize/passing.h"

enum { MAX_DEPTH = 6 };

typedef enum { AS_SCALAR, IN_WIDER_LANES, IN_UPPER_LANES } Form;

typedef struct {
    Rewriter *r;
    Form form;
    Type held, passed;
} Passage;

static Type passed_type(const Passage *p, Type type) {
    if (!is_vector(type)) return type;
    if (p->form == AS_SCALAR) return lane_type(type);
    if (p->form == IN_WIDER_LANES) return is_mask(type) ? type : p->passed;
    return vector_type(type, lane_count(type) * type_bytes(p->passed) / type_bytes(p->held));
}

static bool has_form(const Passage *p, Type type) {
    if (!is_vector(type) || is_mask(type)) return true;
    if (p->form == IN_WIDER_LANES) return type == p->held;
    return has_plain_lanes(type) && (p->form == AS_SCALAR || type_bytes(type) == type_bytes(p->held));
}

// None of these traps on junk in a spare lane, or goes lane by lane.
static bool works_in_form(const Passage *p, const Node *node) {
    switch (node->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_BITSELECT:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS:
    case OP_ICMP:
    case OP_SELECT: return true;
    case OP_SEXT:
    case OP_ZEXT: return is_mask(type_of(p->r->old, node->args[0]));
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FNEG:
    case OP_FABS: return true;
    case OP_FCMP: return p->form == IN_UPPER_LANES;
    case OP_BITCAST:
        return p->form == IN_UPPER_LANES && has_plain_lanes(node->type) &&
               is_vector(type_of(p->r->old, node->args[0])) && has_plain_lanes(type_of(p->r->old, node->args[0]));
    default:
        return p->form == IN_UPPER_LANES && op_typing((Op)node->op) == TYPING_SAME && op_is_pure((Op)node->op) &&
               op_is_lanewise((Op)node->op) && (!node->aux || is_float(node->type)) &&
               has_native_op(&p->r->builder, (Op)node->op, passed_type(p, node->type));
    }
}

static bool is_logic(Op op) { return op == OP_AND || op == OP_OR || op == OP_XOR; }

static bool can_rebuild(const Passage *p, Ref old, uint32_t depth) {
    const Node *node = node_at(p->r->old, old);
    if (depth == MAX_DEPTH || p->r->uses[old] != 1 || !is_vector(node->type) || !works_in_form(p, node)) return false;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Type type = type_of(p->r->old, node->args[i]);
        if (!has_form(p, type) || (is_mask(type) && is_mask(node->type) && !is_logic((Op)node->op))) return false;
    }
    return true;
}

static Extension operand_extension(const Passage *p, const Node *node, uint32_t index) {
    if (p->form != IN_WIDER_LANES || is_mask(type_of(p->r->old, node->args[index]))) return EXTEND_ANY;
    if (node->op == OP_ICMP) return icmp_is_signed(node->aux) ? EXTEND_SIGN : EXTEND_ZERO;
    return extension_in_wider_lanes((Op)node->op, index);
}

// The cost of a value is how many more instructions it takes in the passed form than in the function's own.
static int32_t cost_of_converting(const Passage *p, Ref old) {
    const Node *node = node_at(p->r->old, old);
    if (is_constant(p->r->old, old) || !is_vector(node->type)) return 0;
    if (is_mask(node->type)) return p->form == IN_WIDER_LANES ? 0 : 2;
    const int32_t steps = p->form == IN_WIDER_LANES && lane_bits(p->passed) > 2 * lane_bits(p->held) ? 2 : 1;
    if (node->op == OP_PARAM) return -steps;
    if (p->form == IN_WIDER_LANES) return node->op == OP_TRUNC ? -1 : steps;
    const bool is_from_scalars = node->op == OP_BUILD || node->op == OP_SPLAT;
    if (p->form == AS_SCALAR) return is_from_scalars ? -1 : 1;
    return is_from_scalars || node->op == OP_LOAD || op_is_shuffle((Op)node->op) ? 0 : 1;
}

static int32_t least_cost(const Passage *p, Ref old, uint32_t depth);

static int32_t cost_of_rebuilding(const Passage *p, Ref old, uint32_t depth) {
    if (!can_rebuild(p, old, depth)) return INT32_MAX;
    const Node *node = node_at(p->r->old, old);
    int32_t cost = 0;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Extension extension = operand_extension(p, node, i);
        cost += least_cost(p, node->args[i], depth + 1);
        if (extension != EXTEND_ANY && !is_constant(p->r->old, node->args[i])) cost += extension == EXTEND_SIGN ? 2 : 1;
    }
    return cost;
}

static int32_t least_cost(const Passage *p, Ref old, uint32_t depth) {
    const int32_t converted = cost_of_converting(p, old), rebuilt = cost_of_rebuilding(p, old, depth);
    return rebuilt < converted ? rebuilt : converted;
}

static bool is_worth_rebuilding(const Passage *p, Ref old, uint32_t depth) {
    return cost_of_rebuilding(p, old, depth) < cost_of_converting(p, old);
}

static Ref in_passed_form(const Passage *p, Ref old, uint32_t depth) {
    Builder *b = &p->r->builder;
    const Node *node = node_at(p->r->old, old);
    const Type type = passed_type(p, node->type);
    if (!is_worth_rebuilding(p, old, depth)) {
        const Ref value = rewriter_value(p->r, old);
        if (type == node->type) return value;
        return p->form == AS_SCALAR ? build_extract(b, value, 0) : vector_as_passed(b, value, type);
    }
    Node passed = *node;
    passed.type = type;
    // Promises about wrapping do not hold for junk.
    if (op_has((Op)node->op, ON_INTS) && node->op != OP_ICMP) passed.aux = 0;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        passed.args[i] = extend_in_place(b, in_passed_form(p, node->args[i], depth + 1), operand_extension(p, node, i),
                                         lane_bits(p->held));
    return rebuild_node(b, &passed);
}

Ref returned_vector(Rewriter *r, const Param *result, Ref old) {
    Builder *b = &r->builder;
    const Breakdown how = break_down(b->target, result);
    Passage p = {r, AS_SCALAR, result->type, how.part};
    if (!has_plain_lanes(p.held) || has_half_lanes(result) || how.pieces * how.parts != 1 || p.held == p.passed)
        return NO_REF;
    if (is_vector(p.passed)) p.form = lane_count(p.passed) == lane_count(p.held) ? IN_WIDER_LANES : IN_UPPER_LANES;
    if ((p.form == IN_UPPER_LANES && !b->target->layout.big_endian) || !is_worth_rebuilding(&p, old, 0)) return NO_REF;
    const Ref passed = in_passed_form(&p, old, 0);
    return p.form == AS_SCALAR ? build_vector(b, p.held, &passed) : vector_as_held(b, passed, p.held);
}

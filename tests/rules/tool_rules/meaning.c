// Evaluates a one-block function on made-up parameters.
#include "checker.h"

#include "interp/evaluate.h"

#include <math.h>

enum { ROUNDS = 48 };

static uint64_t float_bits(Type type, double value) {
    const float narrow = (float)value;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&bits, &value, sizeof value);
    return lane_bits(type) == 32 ? narrow_bits : bits;
}

static double float_value(Type type, uint64_t bits) {
    const uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double value;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&value, &bits, sizeof value);
    return lane_bits(type) == 32 ? narrow : value;
}

uint64_t edge_value(Random *random, Type type) {
    static const double reals[] = {0.0,     -0.0,   0.5,    -0.5,     1.5,       -2.5, 0x1.fffffep-2, 0x1p23, 0x1p31,
                                   -0x1p31, 0x1p52, 0x1p63, INFINITY, -INFINITY, NAN};
    if (is_float(type)) {
        const double scaled = ldexp((int32_t)next_random(random), (int)random_below(random, 70) - 40);
        return float_bits(type, random_below(random, 2) ? reals[random_below(random, COUNT_OF(reals))] : scaled);
    }
    const uint32_t bits = min_u32(64, lane_bits(type)), part = max_u32(1, bits >> random_below(random, 3));
    const uint64_t edges[] = {0,
                              1,
                              UINT64_MAX,
                              part,
                              part - 1,
                              low_mask(part),
                              low_mask(part - 1),
                              ~low_mask(part - 1),
                              random_below(random, bits),
                              0 - (uint64_t)random_below(random, bits + 2),
                              UINT64_C(1) << random_below(random, bits),
                              next_random(random),
                              next_random(random) >> random_below(random, 64)};
    return edges[random_below(random, COUNT_OF(edges))] & low_mask(bits);
}

typedef struct {
    const Function *fn;
    uint64_t **words; // by Ref
} Values;

// Whether LLVM, or the operation's row, leaves the result open for these operands.
static bool is_open(const Values *values, const Node *node) {
    if (!op_operand_count((Op)node->op)) return false;
    if ((node->op == OP_SELECT || node->op == OP_BLEND || node->op == OP_INSERT) &&
        (op_of(values->fn, node->args[1]) == OP_UNDEF || op_of(values->fn, node->args[2]) == OP_UNDEF))
        return true;
    const Type from = type_of(values->fn, node->args[0]);
    if (node->op == OP_VIEW) return type_bits(from) < type_bits(node->type);
    const uint32_t count = op_operand_count((Op)node->op), bits = lane_bits(node->type);
    for (uint32_t i = 0; i < type_words(from); i++) {
        const uint64_t x = values->words[node->args[0]][i];
        const uint64_t last =
            type_words(type_of(values->fn, node->args[count - 1])) > i ? values->words[node->args[count - 1]][i] : 0;
        bool is_outside = false;
        switch (node->op) {
        case OP_SHL:
        case OP_LSHR:
        case OP_ASHR:
        case OP_SQSHLU:
        case OP_SHL_INSERT: is_outside = last >= (i % lane_words(from) ? 1 : bits); break;
        case OP_SRSHR:
        case OP_URSHR:
        case OP_LSHR_INSERT: is_outside = last - 1 >= bits; break;
        case OP_EXTRACT:
        case OP_INSERT: is_outside = last >= lane_count(from); break;
        case OP_BLEND:
        case OP_MASK_ANY:
        case OP_MASK_ALL: is_outside = x && x != low_mask(lane_bits(from)); break;
        case OP_FPTOSI: is_outside = !(fabs(float_value(from, x)) < ldexp(1, (int)bits - 1)); break;
        case OP_FPTOUI: is_outside = !(float_value(from, x) > -1 && float_value(from, x) < ldexp(1, (int)bits)); break;
        case OP_FMINNUM:
        case OP_FMAXNUM: is_outside = float_value(from, x) == 0 && float_value(from, last) == 0; break;
        case OP_FMULADD: return true;
        default: break;
        }
        if (is_outside) return true;
    }
    return false;
}

// A scalar that stands for a narrow lane is an i32 in legal code.
static bool compute(const Values *values, Ref ref) {
    const Function *fn = values->fn;
    Node node = *node_at(fn, ref);
    if (node.op == OP_PARAM) return true;
    if (is_constant(fn, ref) || node.op == OP_UNDEF) {
        const_to_words(fn, ref, values->words[ref]);
        return true;
    }
    const uint32_t count = op_operand_count((Op)node.op);
    const List list = node_list(fn, &node);
    Value operands[3 + 64];
    for (uint32_t i = 0; i < count + list.count; i++) {
        const Ref operand = i < count ? node.args[i] : list.items[i - count];
        operands[i] = (Value){type_of(fn, operand), values->words[operand]};
    }
    if (node.op == OP_EXTRACT || node.op == OP_REDUCE) node.type = lane_type(operands[0].type);
    return op_is_pure((Op)node.op) && evaluate(fn->module, &node, operands, 0, values->words[ref]);
}

static void fill_parameters(const Values *values, Random *random, uint32_t round, bool exhaustive) {
    const Function *fn = values->fn;
    for (Ref ref = 1, index = 0; ref < fn->nodes.count; ref++) {
        if (op_of(fn, ref) != OP_PARAM) continue;
        const Type type = type_of(fn, ref);
        const uint32_t style = random_below(random, 4);
        uint64_t *words = values->words[ref];
        for (uint32_t i = 0; i < type_words(type); i++) {
            words[i] = style == 0 && i ? words[0] : edge_value(random, type);
            if (style == 1 && is_integer(type))
                words[i] = i % lane_words(type) ? 0 : random_below(random, lane_bits(type));
            if (exhaustive && index < 2 && lane_bits(type) == 8) words[i] = round >> 8 * index & 0xFF;
        }
        index++;
    }
}

static bool are_equal(Type type, const uint64_t *x, const uint64_t *y) {
    for (uint32_t i = 0; i < type_words(type); i++)
        if (x[i] != y[i] && !(is_float(type) && isnan(float_value(type, x[i])) && isnan(float_value(type, y[i]))))
            return false;
    return true;
}

bool values_agree(const Function *fn, Random *random, Ref before, Ref after, bool exhaustive, uint32_t *compared) {
    const Values values = {fn, ARENA_NEW(fn->arena, uint64_t *, fn->nodes.count)};
    uint32_t byte_parameters = 0;
    for (Ref ref = 0; ref < fn->nodes.count; ref++) {
        values.words[ref] = ARENA_ZEROED(fn->arena, uint64_t, type_words(type_of(fn, ref)));
        byte_parameters += op_of(fn, ref) == OP_PARAM && lane_bits(type_of(fn, ref)) == 8;
    }
    if (type_of(fn, before) != type_of(fn, after)) return false;
    exhaustive &= byte_parameters > 0;
    for (uint32_t round = 0; round < (exhaustive ? 1U << 8 * min_u32(2, byte_parameters) : ROUNDS); round++) {
        fill_parameters(&values, random, round, exhaustive);
        Ref ref = 1;
        while (ref < fn->nodes.count && (ref > before || !is_open(&values, node_at(fn, ref))) && compute(&values, ref))
            ref++;
        if (ref < fn->nodes.count) continue;
        if (!are_equal(type_of(fn, before), values.words[before], values.words[after])) return false;
        ++*compared;
    }
    return true;
}

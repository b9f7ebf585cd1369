// Evaluates a node, and then what a rule put in its place, on made-up parameters.
#include "checker.h"

#include "effects.h"
#include "ir/float_environment.h"

#include <math.h>

enum { ROUNDS = 48, MAX_STEPS = 1 << 16 };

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
    if (is_float(type) && random_below(random, 16) == 0) // a denormal
        return float_bits(type, ldexp((int16_t)next_random(random), lane_bits(type) == 32 ? -145 : -1060));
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
    uint64_t **words;   // by Ref
    uint64_t undefined; // what every word of an undef holds
    uint32_t flags;     // EvaluateFlag
    Memory *memory;
} Values;

// Whether LLVM, or the operation's row, leaves the result open for these operands.
static bool is_open(const Values *values, const Node *node) {
    if (!op_operand_count((Op)node->op)) return false;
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
        case OP_FMAXNUM:
            is_outside = (float_value(from, x) == 0 && float_value(from, last) == 0) ||
                         (node->aux & NO_NANS && isunordered(float_value(from, x), float_value(from, last)));
            break;
        case OP_TRUNC:
            is_outside = (node->aux && lane_words(from) > 1) || (node->aux & NO_UNSIGNED_WRAP && x > low_mask(bits)) ||
                         (node->aux & NO_SIGNED_WRAP && sign_extend(x, bits) != sign_extend(x, lane_bits(from)));
            break;
        case OP_VSL:
        case OP_VSR: is_outside = (last ^ values->words[node->args[1]][0]) & 7; break;
        case OP_RSQRT:
        case OP_VEXPTEFP:
        case OP_VLOGEFP: return true;
        default: break;
        }
        if (is_outside) return true;
    }
    return false;
}

static uint64_t widened_sum(Value vector, bool is_signed) {
    const uint32_t bits = lane_bits(vector.type);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < lane_count(vector.type); i++)
        sum += is_signed ? (uint64_t)sign_extend(vector.words[i], bits) : vector.words[i];
    return sum & low_mask(2 * bits);
}

static bool compute(const Values *values, Ref ref) {
    const Function *fn = values->fn;
    Node node = *node_at(fn, ref);
    if (node.op == OP_PARAM || node.op == OP_PHI) return true;
    if (node.op == OP_SLOT) {
        *values->words[ref] = slot_address(node.args[0]);
        return true;
    }
    if (node.op == OP_UNDEF) {
        for (uint32_t i = 0; i < type_words(node.type); i++)
            values->words[ref][i] = values->undefined & low_mask(lane_bits(node.type) - i % lane_words(node.type) * 64);
        return true;
    }
    if (node.op == OP_SYMBOL) {
        *values->words[ref] = (uint64_t)sign_extend(node.args[1], 32) + ((uint64_t)node.args[0] << 8);
        *values->words[ref] &= low_mask(lane_bits(node.type));
        return true;
    }
    if (is_constant(fn, ref)) {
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
    if (!op_is_pure((Op)node.op)) return perform(values->memory, fn, &node, operands, values->words[ref]);
    // Only lowering makes these four, so the interpreter does not know them.
    if (node.op == OP_PAIR) {
        const uint32_t half = lane_bits(operands[0].type);
        values->words[ref][0] = *operands[0].words;
        values->words[ref][half / 64] = (half < 64 ? *operands[0].words : 0) | *operands[1].words << half % 64;
        return half <= 64;
    }
    if (node.op == OP_SADD_ACROSS || node.op == OP_UADD_ACROSS) {
        *values->words[ref] = widened_sum(operands[0], node.op == OP_SADD_ACROSS);
        return true;
    }
    if (node.op == OP_ACROSS) node.op = OP_REDUCE;
    if (node.op == OP_EXTRACT || node.op == OP_REDUCE) node.type = lane_type(operands[0].type);
    const uint32_t ignored = may_flush(fn, &node) ? 0 : EVALUATE_FLUSHES_DENORMALS;
    return evaluate(fn->module, &node, operands, values->flags & ~ignored, values->words[ref]);
}

static bool is_byte_parameter(const Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_PARAM && lane_bits(type_of(fn, ref)) == 8;
}

uint32_t count_byte_parameters(const Function *fn) {
    uint32_t count = 0;
    for (Ref ref = 1; ref < fn->nodes.count; ref++) count += is_byte_parameter(fn, ref);
    return count;
}

// The exhausted parameters have one value in all lanes, so that a lane that is left open spoils no other.
static void fill_parameters(const Values *values, Random *random, uint32_t combination, uint32_t exhausted) {
    const Function *fn = values->fn;
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        if (op_of(fn, ref) != OP_PARAM) continue;
        const Type type = type_of(fn, ref);
        uint64_t *words = values->words[ref];
        if (exhausted && is_byte_parameter(fn, ref)) {
            exhausted--;
            for (uint32_t i = 0; i < type_words(type); i++) words[i] = combination >> 8 * exhausted & 0xFF;
            continue;
        }
        const uint32_t style = random_below(random, 4);
        for (uint32_t i = 0; i < type_words(type); i++) {
            words[i] = style == 0 && i ? words[0] : edge_value(random, type);
            if (style == 1 && is_integer(type))
                words[i] = i % lane_words(type) ? 0 : random_below(random, lane_bits(type));
            words[i] &= low_mask(lane_bits(type) - i % lane_words(type) * 64);
        }
    }
}

static bool compute_original(const Values *values, Ref before) {
    values->memory->count = 0;
    for (Ref ref = 1; ref <= before; ref++)
        if (is_open(values, node_at(values->fn, ref)) || !compute(values, ref)) return false;
    return true;
}

// Gives the first node of the block that it goes to.
static Ref follow(const Values *values, const Node *end) {
    const Function *fn = values->fn;
    if (end->op == OP_BRANCH) return fn->blocks.items[end->args[*values->words[end->args[0]] ? 1 : 2]].first;
    const List arguments = node_list(fn, end);
    uint64_t **copies = ARENA_NEW(fn->arena, uint64_t *, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        copies[i] = arena_copy(fn->arena, values->words[arguments.items[i]],
                               type_words(type_of(fn, arguments.items[i])) * sizeof **copies);
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        if (op_of(fn, ref) == OP_PHI && arg_of(fn, ref, 1) == end->args[2])
            memcpy(values->words[ref], copies[arg_of(fn, ref, 0)], type_words(type_of(fn, ref)) * sizeof **copies);
    return fn->blocks.items[end->args[2]].first;
}

// Gives the node that it could not compute, or NO_REF.
static Ref compute_replacement(const Values *values, Ref first) {
    const Function *fn = values->fn;
    values->memory->count = 0;
    for (Ref ref = first; ref < fn->nodes.count; ref++)
        if (op_has(op_of(fn, ref), FLOATS_FREE) && !compute(values, ref)) return ref;
    for (Ref ref = first, steps = 0; ref < fn->nodes.count; steps++) {
        const Op op = op_of(fn, ref);
        const bool goes_elsewhere = op == OP_JUMP || op == OP_BRANCH;
        if (steps == MAX_STEPS || (!goes_elsewhere && !op_has(op, FLOATS_FREE) && !compute(values, ref))) return ref;
        ref = goes_elsewhere ? follow(values, node_at(fn, ref)) : ref + 1;
    }
    return NO_REF;
}

static bool are_equal(const Node *node, uint64_t x, uint64_t y) {
    enum { HALF_INFINITY = 0x7C00 };
    const Type type = node->type;
    const bool gives_halves = (node->op >= OP_HALF_UNARY && node->op <= OP_HALF_TERNARY) || node->op == OP_HALF_ACROSS;
    if (gives_halves && (x & INT16_MAX) > HALF_INFINITY) return (y & INT16_MAX) > HALF_INFINITY;
    return x == y || (is_float(type) && isnan(float_value(type, x)) && isnan(float_value(type, y)));
}

static bool contains(const Function *fn, Ref first, Op op) {
    for (Ref ref = first; ref < fn->nodes.count; ref++)
        if (op_of(fn, ref) == op) return true;
    return false;
}

static bool divides(Op op) { return op == OP_SDIV || op == OP_UDIV || op == OP_SREM || op == OP_UREM; }

typedef enum { NOT_COMPARED, EQUAL, UNEQUAL } Comparison;

// Words that change with the undefined values are left out. `other` has room for the result.
static Comparison compare_round(Values *values, Ref before, Ref after, uint64_t *other) {
    const Function *fn = values->fn;
    const Type type = type_of(fn, before);
    const bool has_undefs = contains(fn, 1, OP_UNDEF);
    values->undefined = UINT64_C(0x4141414141414141);
    if (has_undefs && !compute_original(values, before)) return NOT_COMPARED;
    if (has_undefs) memcpy(other, values->words[before], type_words(type) * sizeof *other);
    values->undefined = 0;
    if (!compute_original(values, before)) return NOT_COMPARED;
    Memory memory;
    memory.seed = values->memory->seed;
    Values replaced = *values;
    replaced.memory = &memory;
    const Ref stuck = compute_replacement(&replaced, before + 1);
    if (stuck != NO_REF) return divides(op_of(fn, stuck)) ? UNEQUAL : NOT_COMPARED;
    if (!memories_agree(values->memory, &memory)) return UNEQUAL;
    if (type == TYPE_VOID) return EQUAL;
    Comparison result = NOT_COMPARED;
    for (uint32_t i = 0; i < type_words(type); i++) {
        if (has_undefs && other[i] != values->words[before][i]) continue;
        if (!are_equal(node_at(fn, before), values->words[before][i], values->words[after][i])) return UNEQUAL;
        result = EQUAL;
    }
    return result;
}

bool values_agree(const Function *fn, Random *random, Ref before, Ref after, uint32_t flags, uint32_t exhausted,
                  uint32_t *compared) {
    Memory memory;
    Values values = {.fn = fn,
                     .words = ARENA_NEW(fn->arena, uint64_t *, fn->nodes.count),
                     .flags = flags | (contains(fn, before, OP_FMA) ? EVALUATE_FUSES : 0),
                     .memory = &memory};
    for (Ref ref = 0; ref < fn->nodes.count; ref++)
        values.words[ref] = ARENA_ZEROED(fn->arena, uint64_t, type_words(type_of(fn, ref)) + 1);
    if (type_of(fn, before) != type_of(fn, after) && type_of(fn, before) != TYPE_VOID &&
        !is_widened_lane(node_at(fn, before)))
        return false;
    uint64_t *other = ARENA_NEW(fn->arena, uint64_t, type_words(type_of(fn, before)));
    for (uint32_t round = 0; round < (exhausted ? 1U << 8 * exhausted : ROUNDS); round++) {
        memory.seed = next_random(random);
        fill_parameters(&values, random, round, exhausted);
        const Comparison comparison = compare_round(&values, before, after, other);
        if (comparison == UNEQUAL) return false;
        *compared += comparison == EQUAL;
    }
    return true;
}

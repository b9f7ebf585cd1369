// Makes up types, constants and operands for a pattern. The verifier weeds out what does not fit.
#include "checker.h"

#include <stdlib.h>

enum { MAX_NAMES = 16, MAX_TRIES = 12, MAX_SHUFFLE_LANES = 64 };

typedef struct {
    Builder *b;
    Random *random;
    Type palette[2]; // lane types that recur, so that separate operands often agree
    struct {
        const char *name;
        Ref value;
    } names[MAX_NAMES];
    uint32_t name_count, shuffle_count;
    uint64_t last_constant;
    int32_t byte; // the next constant of 8 bits, or ANY_LANES
    bool holds_parts;
} Instance;

static bool one_in(Instance *in, uint32_t chances) { return random_below(in->random, chances) == 0; }

static Type any_lane(Random *random) {
    static const Type lanes[] = {TYPE_I1,  TYPE_I8,  TYPE_I8,  TYPE_I16, TYPE_I16, TYPE_I32,
                                 TYPE_I32, TYPE_I32, TYPE_I64, TYPE_I64, TYPE_F32, TYPE_F64};
    const uint32_t pick = random_below(random, COUNT_OF(lanes) + 1);
    return pick < COUNT_OF(lanes) ? lanes[pick] : integer_type(random_below(random, 2) ? 24 : 128);
}

static Type likely_lane(Instance *in) {
    return one_in(in, 4) ? any_lane(in->random) : in->palette[random_below(in->random, 2)];
}

static bool allows(const Instance *in, const Term *term, Type type) {
    if (term->op && op_typing(term->op) == TYPING_SAME && op_has(term->op, is_float(type) ? ON_INTS : ON_FLOATS))
        return false;
    if (term->op && op_typing(term->op) == TYPING_COMPARE && lane_bits(type) != 1) return false;
    return type_filter_mask(in->b->fn->arena, term->type, 0) & type_class(type);
}

static Ref *named_value(Instance *in, const char *name) {
    for (uint32_t i = 0; i < in->name_count; i++)
        if (!strcmp(in->names[i].name, name)) return &in->names[i].value;
    in->names[in->name_count].name = name;
    return &in->names[in->name_count++].value;
}

static Ref any_constant(Instance *in, Type type) {
    const uint64_t related[] = {in->last_constant,     0 - in->last_constant, ~in->last_constant,
                                in->last_constant + 1, in->last_constant - 1, lane_bits(type) - in->last_constant};
    in->last_constant =
        one_in(in, 3) ? related[random_below(in->random, COUNT_OF(related))] : edge_value(in->random, type);
    if (is_integer(type) && one_in(in, 16))
        in->last_constant = (uint64_t)random_below(in->random, 1 << 14) << 3; // an offset
    if (in->byte != ANY_LANES && lane_bits(type) == 8) {
        in->last_constant = (uint64_t)in->byte;
        in->byte = ANY_LANES;
    }
    return build_const(in->b, type, in->last_constant);
}

static Ref mixed_constant(Instance *in, Type type) {
    uint64_t *words = ARENA_NEW(in->b->fn->arena, uint64_t, type_words(type));
    const uint32_t style = random_below(in->random, 4);
    for (uint32_t i = 0; i < type_words(type); i++) {
        const uint64_t count = random_below(in->random, lane_bits(type));
        words[i] = style == 0 ? edge_value(in->random, type) : style == 1 ? count : style == 2 ? i : 0 - count;
    }
    return build_const_words(in->b, type, words);
}

static Ref any_pair(Instance *in, Type type) {
    const Type half = integer_type(lane_bits(type) / 2);
    const Ref low = new_parameter(in->b, half);
    return build_node(in->b, OP_PAIR, 0, type, low, new_parameter(in->b, half), 0);
}

// Two registers that extend the halves of one.
static Ref extended_halves(Instance *in, Type type) {
    Builder *b = in->b;
    const uint32_t lanes = lane_count(type) / 2;
    const Op op = one_in(in, 2) ? OP_ZEXT : OP_SEXT;
    const Ref source = new_parameter(b, narrowed(type));
    Ref halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] = build_cast(b, op, vector_type(type, lanes), build_slice(b, source, i * lanes, lanes));
    return build_concat(b, halves[0], halves[1]);
}

// Often something of which guards can know a little.
static Ref any_value(Instance *in, Type type) {
    Builder *b = in->b;
    if (in->holds_parts && type == integer_type(2 * lane_bits(b->target->layout.pointer))) return any_pair(in, type);
    if (in->holds_parts && is_vector(type) && is_integer(type) && lane_kind(type) >= LANE_I16 &&
        type_bytes(type) == 2 * b->target->vector_bytes && one_in(in, 4))
        return extended_halves(in, type);
    if (is_float(type) && one_in(in, 8)) return build_unary(b, OP_FLUSH, new_parameter(b, type));
    const Type narrow = with_lane(type, one_in(in, 2) ? in->palette[0] : narrowed(type));
    if (one_in(in, 8) && !is_vector(type))
        return build_extract(b, new_parameter(b, vector_type(type, 2)), random_below(in->random, 2));
    if (one_in(in, 8) && is_vector(type)) return build_cast(b, OP_SPLAT, type, new_parameter(b, lane_type(type)));
    if (is_float(type) && one_in(in, 8)) return any_constant(in, type);
    if (is_float(type) || one_in(in, 2)) return new_parameter(b, type);
    if (is_integer(narrow) && lane_bits(narrow) && lane_bits(narrow) < lane_bits(type) && !one_in(in, 3))
        return build_cast(b, one_in(in, 2) ? OP_ZEXT : OP_SEXT, type, new_parameter(in->b, narrow));
    switch (random_below(in->random, 4)) {
    case 0: return build_binary(b, OP_AND, new_parameter(in->b, type), any_constant(in, type));
    case 1: return build_with_const(b, OP_ASHR, new_parameter(in->b, type), lane_bits(type) - 1);
    case 2: return mixed_constant(in, type);
    default: return any_constant(in, type);
    }
}

static Ref build_term(Instance *in, const Term *term, Type type);

// The type of an operand that the operation does not fix.
static Type free_operand_type(Instance *in, const Term *term, Type result) {
    const uint32_t lanes = lane_count(result);
    switch (term->op) {
    case OP_BITCAST:
    case OP_VIEW: {
        const Type lane = likely_lane(in);
        const uint32_t count = max_u32(1, type_bits(result) / lane_bits(lane))
                               << (term->op == OP_VIEW && one_in(in, 2));
        return count == 1 && term->op == OP_BITCAST ? lane : vector_type(lane, count);
    }
    case OP_EXTRACT:
    case OP_REDUCE:
        if (result == TYPE_I32 && one_in(in, 2)) result = one_in(in, 2) ? TYPE_I8 : TYPE_I16;
        return vector_of_bytes(result, lane_bits(result) == 1 ? 1 : 8U << random_below(in->random, 3));
    case OP_MASK_ANY:
    case OP_MASK_ALL:
    case OP_SIGN_BITS:
        return vector_of_bytes(likely_lane(in), 8U << random_below(in->random, term->op == OP_SIGN_BITS ? 3 : 4));
    case OP_SHUFFLE:
    case OP_SLICE:
    case OP_SPLAT_LANE: return vector_type(result, lanes << random_below(in->random, 2));
    case OP_CONCAT: return vector_type(result, max_u32(1, lanes / 2));
    case OP_SPLAT: return lane_type(result);
    case OP_SELECT: return one_in(in, 4) ? TYPE_I1 : with_lane(result, TYPE_I1);
    case OP_BLEND: return as_integer(result);
    default: break;
    }
    switch (op_typing(term->op)) {
    case TYPING_CAST:
    case TYPING_COMPARE:
        return one_in(in, 3) ? (one_in(in, 2) ? widened(result) : narrowed(result))
                             : with_lane(result, likely_lane(in));
    case TYPING_MASK: return op_has(term->op, ON_FLOATS) ? as_float(result) : result;
    case TYPING_GROUPS:
    case TYPING_BLOCKS: return vector_of_bytes(likely_lane(in), type_bytes(result));
    default: return result;
    }
}

// What the operation's row says of its types only in its comment.
static bool has_documented_types(Op op, Type from, Type to) {
    switch (op) {
    case OP_TRUNC:
    case OP_FPTRUNC: return is_float(from) == is_float(to) && lane_bits(from) > lane_bits(to);
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPEXT: return is_float(from) == is_float(to) && lane_bits(from) < lane_bits(to);
    case OP_NARROW_SS:
    case OP_NARROW_SU:
    case OP_NARROW_UU: return lane_kind(to) >= LANE_I8 && to == narrowed(from);
    case OP_SMULL:
    case OP_UMULL: return lane_kind(from) >= LANE_I8 && to == widened(from);
    case OP_SADD_PAIRS:
    case OP_UADD_PAIRS: return is_integer(to) && lane_bits(to) == 2 * lane_bits(from);
    case OP_MADD_PAIRS: return lane_kind(from) == LANE_I16 && lane_kind(to) == LANE_I32;
    case OP_SAD_OCTETS: return lane_kind(from) == LANE_I8 && lane_kind(to) == LANE_I64;
    case OP_BSWAP: return lane_bits(to) % 16 == 0 || lane_bits(to) == 8; // bitreverse asks for the latter
    case OP_SITOFP:
    case OP_UITOFP: return is_float(to);
    case OP_MASK_ANY:
    case OP_MASK_ALL: return to == TYPE_I1 && lane_kind(from) >= LANE_I8;
    case OP_SIGN_BITS: return to == TYPE_I32 && lane_kind(from) >= LANE_I8;
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_FPTOSI_SAT:
    case OP_FPTOUI_SAT: return is_integer(to);
    default: return op < OP_SMUL_LOW || op > OP_LSHR_INSERT || lane_kind(to) >= LANE_I8;
    }
}

static Type first_operand_type(Instance *in, const Term *term, Type result) {
    static const Term anything = {.kind = TERM_NAME, .text = "_"};
    const Term *first = term->count ? term->args[0] : &anything;
    Type type = result;
    for (uint32_t i = 0; i < MAX_TRIES; i++) {
        type = free_operand_type(in, term, result);
        if (!has_documented_types(term->op, type, result)) continue;
        if (allows(in, first, type) && !op_has(term->op, is_float(type) ? ON_INTS : ON_FLOATS)) break;
    }
    return type;
}

static Type later_operand_type(Op op, uint32_t index, Type first, Type result) {
    if (op == OP_EXTRACT || (op == OP_INSERT && index == 2)) return TYPE_I32;
    if (op == OP_INSERT) return lane_type(result);
    return op == OP_SELECT || op == OP_BLEND ? result : first;
}

static uint32_t pick_aux(Instance *in, const Term *term) {
    static const char *const integer[] = {"eq", "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule"};
    static const char *const real[] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                       "uno", "ueq", "ugt", "uge", "ult", "ule", "une", ""};
    static const Op on_integers[] = {OP_ADD, OP_MUL, OP_AND, OP_OR, OP_XOR, OP_SMIN, OP_SMAX, OP_UMIN, OP_UMAX};
    const bool is_real = term->op == OP_FCMP || term->op == OP_FCMP_MASK;
    if (is_real || term->op == OP_ICMP || term->op == OP_ICMP_MASK) {
        const uint32_t count = is_real ? COUNT_OF(real) : COUNT_OF(integer);
        for (uint32_t i = 0; term->aux && i < count; i++)
            if (!strcmp(term->aux, is_real ? real[i] : integer[i])) return i;
        return random_below(in->random, count);
    }
    for (uint32_t op = 0; term->aux && op < OP_COUNT; op++)
        if (!strcmp(term->aux, op_name((Op)op))) return op;
    if (term->op == OP_TRUNC && one_in(in, 4)) return one_in(in, 2) ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP;
    if (term->op == OP_FMINNUM || term->op == OP_FMAXNUM) return one_in(in, 2) ? NO_NANS : 0;
    return term->op == OP_REDUCE || term->op == OP_PAIRWISE
               ? on_integers[random_below(in->random, COUNT_OF(on_integers))]
               : 0;
}

// Patterns with shuffles look for the even lanes and then the odd ones.
static uint32_t alternate_mask(Instance *in, const Term *term, const Node *node) {
    int32_t mask[MAX_SHUFFLE_LANES];
    const uint32_t lanes = lane_count(node->type), available = 2 * lane_count(type_of(in->b->fn, node->args[0]));
    const uint32_t first = term->binding ? strchr(term->binding, 'o') != NULL : in->shuffle_count++ % 2;
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)((first + 2 * i) % available);
    Module *module = in->b->fn->module;
    return intern(&module->pool, module->arena, mask, lanes * sizeof *mask);
}

static bool is_store(Op op) { return op == OP_STORE || op == OP_ATOMIC_STORE || op == OP_STORE8 || op == OP_STORE16; }

static uint32_t any_access(Instance *in) {
    const uint32_t kinds[] = {0, ACCESS_VOLATILE, ACCESS_STREAMING};
    const uint32_t kind = kinds[random_below(in->random, COUNT_OF(kinds))];
    return kind | random_below(in->random, 6);
}

// One base plus scaled indices of 32 bits, in two halves.
static Ref indexed_addresses(Instance *in, uint32_t lanes) {
    Builder *b = in->b;
    const Type pointer = b->target->layout.pointer, half = vector_type(pointer, lanes / 2);
    const Ref base = build_cast(b, OP_SPLAT, half, new_parameter(b, pointer));
    const uint32_t scale = random_below(in->random, 4);
    Ref halves[2];
    for (uint32_t i = 0; i < 2; i++) {
        const Ref indices = build_cast(b, OP_SEXT, half, new_parameter(b, with_lane(half, TYPE_I32)));
        halves[i] = build_binary(b, OP_ADD, base, scale ? build_with_const(b, OP_SHL, indices, scale) : indices);
    }
    return build_concat(b, halves[0], halves[1]);
}

static Ref build_gather(Instance *in, Type type) {
    if (lane_count(type) < 2 || lane_bits(type) > 64) return NO_REF;
    const Ref addresses = indexed_addresses(in, lane_count(type));
    const Ref mask = new_parameter(in->b, with_lane(type, TYPE_I1));
    const Ref others = one_in(in, 2) ? build_const(in->b, type, 0) : new_parameter(in->b, type);
    return build_node(in->b, OP_GATHER, 0, type, addresses, mask, others);
}

// The type is that of what it loads or stores.
static Ref build_effect(Instance *in, const Term *term, Type type) {
    enum { MAX_NAMED_AUX = 16 };
    static const Term anything = {.kind = TERM_NAME, .text = "_"};
    const Op op = term->op;
    if ((op >= OP_LOAD8 && op <= OP_STORE16) || op == OP_READ_CONTROL || op == OP_WRITE_CONTROL) type = TYPE_I32;
    if (lane_bits(type) < 8 || !is_power_of_two(lane_bits(type))) return NO_REF;
    if (op == OP_GATHER) return build_gather(in, type);
    const bool gives_value =
        op_has(op, READS) || op == OP_ATOMIC_LOAD || op == OP_ATOMIC_SWAP_IF || op == OP_READ_CONTROL;
    uint32_t aux = term->aux ? random_below(in->random, MAX_NAMED_AUX) : any_access(in);
    if (op == OP_X87) aux = OP_FADD;
    Node node = {(uint16_t)op, (uint16_t)aux, gives_value ? type : TYPE_VOID, {0}};
    for (uint32_t i = 0; i < op_operand_count(op); i++) {
        const bool is_address = i == 0 && op != OP_WRITE_CONTROL;
        node.args[i] = build_term(in, i < term->count ? term->args[i] : &anything,
                                  is_address ? in->b->target->layout.pointer : type);
        if (node.args[i] == NO_REF) return NO_REF;
    }
    return builder_emit(in->b, &node);
}

static Ref build_operation(Instance *in, const Term *term, Type type) {
    static const Term anything = {.kind = TERM_NAME, .text = "_"};
    if (term->op == OP_CONST) return any_constant(in, type);
    if (term->op == OP_SYMBOL && type != in->b->fn->module->layout.pointer) return NO_REF;
    if (term->op == OP_SYMBOL) return build_node(in->b, OP_SYMBOL, 0, type, 0, random_below(in->random, 99), 0);
    if (term->op == OP_UNDEF) return build_undef(in->b, type);
    if (term->op == OP_CONST_DATA) return mixed_constant(in, type);
    if (lane_count(type) > MAX_SHUFFLE_LANES) return NO_REF;
    if (!op_is_pure(term->op)) return build_effect(in, term, type);
    Node node = {(uint16_t)term->op, (uint16_t)pick_aux(in, term), type, {0}};
    Type first = first_operand_type(in, term, type);
    for (uint32_t i = 0; i < op_operand_count(term->op); i++) {
        node.args[i] = build_term(in, i < term->count ? term->args[i] : &anything,
                                  i ? later_operand_type(term->op, i, first, type) : first);
        if (node.args[i] == NO_REF) return NO_REF;
        if (i == 0) first = type_of(in->b->fn, node.args[0]);
    }
    if (!has_documented_types(term->op, first, type)) return NO_REF;
    if ((term->op == OP_REDUCE || term->op == OP_PAIRWISE) &&
        op_has((Op)node.aux, is_float(type) ? ON_INTS : ON_FLOATS))
        return NO_REF;
    if (term->op == OP_SHUFFLE) node.args[2] = alternate_mask(in, term, &node);
    if (term->op == OP_SLICE || term->op == OP_SPLAT_LANE) node.args[1] = one_in(in, 2) ? 0 : lane_count(first) / 2;
    if (term->op == OP_BUILD) {
        Ref scalars[MAX_SHUFFLE_LANES];
        const Ref source = one_in(in, 4) ? new_parameter(in->b, as_integer(type)) : NO_REF;
        for (uint32_t i = 0; i < lane_count(type); i++) {
            if (source != NO_REF && is_float(type))
                scalars[i] = build_cast(in->b, OP_SITOFP, lane_type(type), build_extract(in->b, source, i));
            else
                scalars[i] = i && one_in(in, 2) ? scalars[0] : any_value(in, lane_type(type));
        }
        node.args[1] = function_add_list(in->b->fn, scalars, lane_count(type));
    }
    return builder_emit(in->b, &node);
}

static Ref build_unnamed(Instance *in, const Term *term, Type type) {
    if (!lane_bits(type) || lane_bits(type) > 256) return NO_REF;
    if (term->kind == TERM_NODE) return build_operation(in, term, type);
    if (term->kind == TERM_NAME) return any_value(in, type);
    if (term->kind == TERM_CONSTANT || term->text[0] == '{') return any_constant(in, type);
    return build_const(in->b, type, (uint64_t)strtoll(term->text, NULL, 0));
}

static Ref build_term(Instance *in, const Term *term, Type type) {
    const char *name = (term->kind == TERM_NAME || term->kind == TERM_CONSTANT) && strcmp(term->text, "_") != 0
                           ? term->text
                           : term->binding;
    if (!name) return build_unnamed(in, term, type);
    Ref *value = named_value(in, name);
    if (*value == NO_REF) *value = build_unnamed(in, term, type);
    if (term->binding) *named_value(in, term->binding) = *value;
    return *value;
}

Ref build_instance(Builder *b, Random *random, const Term *pattern, int32_t byte, bool holds_parts) {
    const Term *typed = is_store(pattern->op) && pattern->count > 1 ? pattern->args[1] : pattern;
    Instance in = {.b = b,
                   .random = random,
                   .palette = {byte == ANY_LANES ? any_lane(random) : TYPE_I8},
                   .byte = byte,
                   .holds_parts = holds_parts};
    in.palette[1] = one_in(&in, 2) ? widened(in.palette[0]) : any_lane(random);
    for (uint32_t i = 0; i < MAX_TRIES; i++) {
        Type type = op_typing(pattern->op) == TYPING_COMPARE || one_in(&in, 16) ? TYPE_I1 : likely_lane(&in);
        if (!one_in(&in, 3))
            type = vector_of_bytes(lane_bits(type) < 8 ? likely_lane(&in) : type, 4U << random_below(random, 5));
        if (op_typing(pattern->op) == TYPING_COMPARE) type = with_lane(type, TYPE_I1);
        if (pattern->op >= OP_MASK_ANY && pattern->op <= OP_SIGN_BITS)
            type = pattern->op == OP_SIGN_BITS ? TYPE_I32 : TYPE_I1;
        if (allows(&in, typed, type)) return build_term(&in, pattern, type);
    }
    return NO_REF;
}

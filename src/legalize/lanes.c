// Works on vectors one lane at a time: the last resort, and the only way for lanes of more than 64 bits.
#include "ir/lane_map.h"
#include "legalize/legalizer.h"

static Ref lane_of(Builder *b, Ref value, uint32_t lane) {
    return is_vector(type_of(b->fn, value)) ? build_extract(b, value, lane) : value;
}

static Ref lane_of_lanewise(Builder *b, const Node *node, uint32_t lane) {
    Node scalar = {.op = node->op, .aux = node->aux, .type = lane_type(node->type)};
    memcpy(scalar.args, node->args, sizeof scalar.args);
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) scalar.args[i] = lane_of(b, node->args[i], lane);
    if (node->op == OP_BLEND) {
        const Ref is_set = build_icmp(b, ICMP_SLT, scalar.args[0], build_const(b, type_of(b->fn, scalar.args[0]), 0));
        return build_select(b, is_set, scalar.args[1], scalar.args[2]);
    }
    if (op_typing((Op)node->op) != TYPING_MASK) return rebuild_node(b, &scalar);
    const Op compare = node->op == OP_ICMP_MASK ? OP_ICMP : OP_FCMP;
    return build_cast(b, OP_SEXT, scalar.type,
                      build_node(b, compare, node->aux, TYPE_I1, scalar.args[0], scalar.args[1], 0));
}

static Ref is_index(Builder *b, Ref index, uint32_t lane) {
    return build_icmp(b, ICMP_EQ, index, build_const(b, TYPE_I32, lane));
}

static Ref lane_of_result(Builder *b, const Node *node, uint32_t lane) {
    if (node->op == OP_SPLAT) return node->args[0];
    if (node->op == OP_INSERT) {
        const Ref old = build_extract(b, node->args[0], lane);
        return build_select(b, is_index(b, node->args[2], lane), node->args[1], old);
    }
    if (!op_is_shuffle((Op)node->op)) return lane_of_lanewise(b, node, lane);
    const LaneSource source = shuffle_lane_source(b->fn, node, lane);
    return source.vector != NO_REF ? build_extract(b, source.vector, (uint32_t)source.lane)
                                   : build_const(b, lane_type(node->type), 0);
}

// For extract and reduce.
static Ref combine_lanes(Builder *b, const Node *node) {
    Ref result = build_extract(b, node->args[0], 0);
    for (uint32_t i = 1; i < lane_count(type_of(b->fn, node->args[0])); i++) {
        const Ref lane = build_extract(b, node->args[0], i);
        result = node->op == OP_REDUCE ? build_binary(b, (Op)node->aux, result, lane)
                                       : build_select(b, is_index(b, node->args[1], i), lane, result);
    }
    return result;
}

Ref expand_by_lanes(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (op == OP_BUILD) return builder_emit(b, node);
    if ((op == OP_EXTRACT || op == OP_REDUCE) && has_wide_lanes(type_of(b->fn, node->args[0])))
        return combine_lanes(b, node);
    const bool moves_lanes = has_wide_lanes(node->type) && (op == OP_SPLAT || op == OP_INSERT || op_is_shuffle(op));
    if (!is_vector(node->type) || !(moves_lanes || op_is_lanewise(op) || op == OP_SELECT || op == OP_BLEND))
        return NO_REF;
    Ref *lanes = ARENA_NEW(b->fn->arena, Ref, lane_count(node->type));
    for (uint32_t i = 0; i < lane_count(node->type); i++) lanes[i] = lane_of_result(b, node, i);
    return build_vector(b, node->type, lanes);
}

// Starts from a splat or from the constant lanes, whichever leaves fewer to insert.
Ref expand_build(Builder *b, const Node *node) {
    const List scalars = node_list(b->fn, node);
    uint64_t *constants = ARENA_ZEROED(b->fn->arena, uint64_t, scalars.count);
    uint32_t constant_count = 0, repeats = 0;
    Ref repeated = NO_REF;
    for (uint32_t i = 0; i < scalars.count; i++) {
        const Node *scalar = node_at(b->fn, scalars.items[i]);
        if (scalar->op == OP_CONST) {
            constants[i] = const_bits(scalar);
            constant_count++;
        } else if (scalar->op != OP_UNDEF) {
            if (repeated == NO_REF) repeated = scalars.items[i];
            repeats += scalars.items[i] == repeated;
        }
    }
    const bool from_splat = repeats > 1 && repeats > constant_count;
    Ref vector = constant_count ? build_const_words(b, node->type, constants) : build_undef(b, node->type);
    if (from_splat) vector = build_node(b, OP_SPLAT, 0, node->type, repeated, 0, 0);
    for (uint32_t i = 0; i < scalars.count; i++)
        if (from_splat ? scalars.items[i] != repeated : op_of(b->fn, scalars.items[i]) != OP_CONST)
            vector = build_insert(b, vector, scalars.items[i], i);
    return vector;
}

typedef struct {
    Ref slot, lane;
    uint32_t access; // of the whole vector
} SpilledVector;

static Ref earlier_copy(Builder *b, Ref vector) {
    const Legalizer *l = legalizer_of(b);
    for (uint32_t i = 0; i < COUNT_OF(l->copies); i++)
        if (l->copies[i].vector == vector && l->copies[i].block == b->block)
            return l->temporaries[TEMPORARY_FIRST_COPY + i];
    return NO_REF;
}

static Temporary remember_copy(Builder *b, Ref vector) {
    Legalizer *l = legalizer_of(b);
    if (l->copies[0].block != b->block) l->copy_count = 0;
    const uint32_t index = l->copy_count++ % MAX_VECTOR_COPIES;
    l->copies[index] = (VectorCopy){vector, b->block};
    return (Temporary)(TEMPORARY_FIRST_COPY + index);
}

// Stores the vector, and finds a lane of it. A wild index stays within the slot.
static SpilledVector spill_vector(Builder *b, Ref vector, Ref index, bool stays_unchanged) {
    const Type type = type_of(b->fn, vector);
    const uint32_t lanes = lane_count(type),
                   alignment = min_u32(next_power_of_two(type_bytes(type)), b->target->arch->abi->stack_alignment);
    SpilledVector spilled = {stays_unchanged ? earlier_copy(b, vector) : NO_REF, NO_REF, floor_log2(alignment)};
    if (spilled.slot == NO_REF) {
        const Temporary purpose = stays_unchanged ? remember_copy(b, vector) : TEMPORARY_VECTOR;
        spilled.slot = temporary_slot(b, purpose, next_power_of_two(type_bytes(type)), alignment);
        build_store(b, vector, spilled.slot, 0, spilled.access);
    }
    if (b->target->layout.big_endian) index = build_binary(b, OP_SUB, build_const(b, TYPE_I32, lanes - 1), index);
    index = build_cast(b, OP_ZEXT, word_type(b), build_with_const(b, OP_AND, index, next_power_of_two(lanes) - 1));
    spilled.lane = build_binary(b, OP_ADD, spilled.slot, build_with_const(b, OP_MUL, index, lane_bytes(type)));
    return spilled;
}

Ref extract_variable_lane(Builder *b, const Node *node) {
    const Type lane = lane_type(type_of(b->fn, node->args[0]));
    const SpilledVector spilled = spill_vector(b, node->args[0], node->args[1], true);
    return build_cast(b, OP_ZEXT, node->type, build_load(b, lane, spilled.lane, 0, floor_log2(type_bytes(lane))));
}

// The lane is the one whose number equals the index. Lanes of 64 bits are compared as two halves, as every target can.
static Ref insert_by_blending(Builder *b, const Node *node) {
    const Type type = node->type, lane = integer_type(min_u32(lane_bits(type), 32));
    const Type parts = vector_of_bytes(lane, type_bytes(type));
    uint64_t *numbers = ARENA_NEW(b->fn->arena, uint64_t, lane_count(parts));
    for (uint32_t i = 0; i < lane_count(parts); i++) numbers[i] = i * lane_bits(lane) / lane_bits(type);
    const Ref index = build_node(b, OP_SPLAT, 0, parts, build_cast(b, OP_TRUNC, lane, node->args[2]), 0, 0);
    const Ref is_chosen = build_icmp(b, ICMP_EQ, index, build_const_words(b, parts, numbers));
    const Ref scalars = build_node(b, OP_SPLAT, 0, type, build_cast(b, OP_TRUNC, lane_type(type), node->args[1]), 0, 0);
    if (lane_count(parts) == lane_count(type)) return build_select(b, is_chosen, scalars, node->args[0]);
    const Ref mask = build_cast(b, OP_BITCAST, as_integer(type), build_cast(b, OP_SEXT, parts, is_chosen));
    return build_ternary(b, OP_BLEND, mask, scalars, node->args[0]);
}

// A load of the whole vector must wait for the store of one lane to reach the cache, so only a long one is done that
// way.
Ref insert_variable_lane(Builder *b, const Node *node) {
    enum { MOST_BLENDED_REGISTERS = 8, MOST_BYTE_NUMBERS = 256 };
    if (type_bytes(node->type) <= min_u32(MOST_BLENDED_REGISTERS * b->target->vector_bytes, MOST_BYTE_NUMBERS))
        return insert_by_blending(b, node);
    const Type lane = lane_type(node->type);
    const SpilledVector spilled = spill_vector(b, node->args[0], node->args[2], false);
    build_store(b, build_cast(b, OP_TRUNC, lane, node->args[1]), spilled.lane, 0, floor_log2(type_bytes(lane)));
    return build_load(b, node->type, spilled.slot, 0, spilled.access);
}

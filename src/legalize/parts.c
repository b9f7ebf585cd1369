// Takes values of illegal types apart and puts them together, also across the edges between blocks.
#include "legalize/legalizer.h"

Type promoted_type(Type type) {
    if (is_mask(type)) return with_lane_bits(type, max_u32(8, min_u32(64, 128 / next_power_of_two(lane_count(type)))));
    return with_lane_bits(type, max_u32(is_vector(type) ? 8 : 32, next_power_of_two(lane_bits(type))));
}

Ref hold(Builder *b, Op holder, Type type, Ref x, Ref y) {
    if (holder == OP_PROMOTED && is_constant(b->fn, x)) return build_cast(b, OP_TRUNC, type, x);
    return builder_emit(b, &(Node){(uint16_t)holder, 0, type, {x, y}});
}

static Halves half_types(Type type) {
    if (!is_vector(type)) return (Halves){narrowed(type), narrowed(type)};
    return (Halves){vector_type(type, low_lane_count(type)),
                    vector_type(type, lane_count(type) - low_lane_count(type))};
}

static Halves split_constant_integer(Builder *b, Ref value, Type half) {
    uint64_t words[4 * MAX_INTEGER_BITS / 64];
    const_to_words(b->fn, value, words);
    if (half == TYPE_I32) return (Halves){build_const(b, half, words[0]), build_const(b, half, words[0] >> 32)};
    const Ref low = build_const_words(b, half, words);
    return (Halves){low, build_const_words(b, half, words + type_words(half))};
}

Halves split_value(Builder *b, Ref value) {
    const Node node = *node_at(b->fn, value);
    const Halves types = half_types(node.type);
    if (node.op == OP_PAIR || (node.op == OP_CONCAT && type_of(b->fn, node.args[0]) == types.low))
        return (Halves){node.args[0], node.args[1]};
    Halves halves;
    if (node.op == OP_UNDEF || (node.op == OP_CONST && is_vector(node.type))) {
        halves.low = build_node(b, (Op)node.op, 0, types.low, node.args[0], node.args[1], 0);
        halves.high = build_node(b, (Op)node.op, 0, types.high, node.args[0], node.args[1], 0);
    } else if (is_vector(node.type)) {
        halves.low = build_slice(b, value, 0, lane_count(types.low));
        halves.high = build_slice(b, value, lane_count(types.low), lane_count(types.high));
    } else {
        halves = split_constant_integer(b, value, types.low);
    }
    return halves;
}

Ref join_halves(Builder *b, Type type, Ref low, Ref high) {
    if (!is_vector(type)) return hold(b, OP_PAIR, type, low, high);
    const bool is_held = !type_is_legal(b->target, type) && lane_kind(type) >= LANE_I8 &&
                         !(is_constant(b->fn, low) && is_constant(b->fn, high));
    return is_held ? hold(b, OP_CONCAT, type, low, high) : build_concat(b, low, high);
}

void append_part_types(const Builder *b, Type type, IndexArray *types) {
    if (type_is_legal(b->target, type) || fits_mask_register(b->target, type)) {
        ARRAY_PUSH(b->fn->arena, *types, type);
    } else if (has_wide_lanes(type)) {
        for (uint32_t i = 0; i < lane_count(type); i++) append_part_types(b, lane_type(type), types);
    } else if (is_promoted(type)) {
        append_part_types(b, promoted_type(type), types);
    } else {
        append_part_types(b, half_types(type).low, types);
        append_part_types(b, half_types(type).high, types);
    }
}

void append_parts(Builder *b, Ref value, IndexArray *parts) {
    const Type type = type_of(b->fn, value);
    if (type_is_legal(b->target, type)) {
        ARRAY_PUSH(b->fn->arena, *parts, value);
    } else if (fits_mask_register(b->target, type)) {
        const Ref held = mask_in_register(b, value);
        ARRAY_PUSH(b->fn->arena, *parts, held);
    } else if (has_wide_lanes(type)) {
        for (uint32_t i = 0; i < lane_count(type); i++) append_parts(b, build_extract(b, value, i), parts);
    } else if (is_promoted(type)) {
        append_parts(b, extend_to(b, value, is_mask(type) ? EXTEND_SIGN : EXTEND_ANY, promoted_type(type)), parts);
    } else {
        const Halves halves = split_value(b, value);
        append_parts(b, halves.low, parts);
        append_parts(b, halves.high, parts);
    }
}

Ref take_parts(Builder *b, Type type, const Ref **parts) {
    if (type_is_legal(b->target, type) || fits_mask_register(b->target, type)) return *(*parts)++;
    if (has_wide_lanes(type)) {
        Ref *lanes = ARENA_NEW(b->fn->arena, Ref, lane_count(type));
        for (uint32_t i = 0; i < lane_count(type); i++) lanes[i] = take_parts(b, lane_type(type), parts);
        return build_vector(b, type, lanes);
    }
    if (is_promoted(type)) return hold(b, OP_PROMOTED, type, take_parts(b, promoted_type(type), parts), NO_REF);
    const Ref low = take_parts(b, half_types(type).low, parts);
    return join_halves(b, type, low, take_parts(b, half_types(type).high, parts));
}

List vector_registers(Builder *b, Ref vector) {
    IndexArray registers = {0};
    append_parts(b, vector, &registers);
    return (List){registers.items, registers.count};
}

Ref join_vector_registers(Builder *b, Type type, const Ref *registers) { return take_parts(b, type, &registers); }

void begin_block_with_phis(Builder *b, BlockId block, const Type *types, uint32_t count, Ref *phis) {
    builder_begin_block(b, block);
    IndexArray parts = {0};
    for (uint32_t i = 0; i < count; i++) append_part_types(b, types[i], &parts);
    for (uint32_t i = 0; i < parts.count; i++) parts.items[i] = build_phi(b, parts.items[i], i);
    const Ref *next = parts.items;
    for (uint32_t i = 0; i < count; i++) phis[i] = take_parts(b, types[i], &next);
}

void jump_with_values(Builder *b, BlockId to, const Ref *values, uint32_t count) {
    IndexArray parts = {0};
    for (uint32_t i = 0; i < count; i++) append_parts(b, values[i], &parts);
    build_jump(b, to, parts.items, parts.count);
}

Conditional begin_if(Builder *b, Ref condition) {
    const BlockId then = function_add_block(b->fn), skip = function_add_block(b->fn);
    build_branch(b, condition, then, skip, BRANCH_UNKNOWN);
    builder_begin_block(b, then);
    return (Conditional){skip};
}

Ref end_if(Builder *b, Conditional conditional, Ref then, Ref otherwise) {
    const BlockId join = function_add_block(b->fn);
    const uint32_t count = then != NO_REF;
    const Type type = type_of(b->fn, then);
    jump_with_values(b, join, &then, count);
    builder_begin_block(b, conditional.skip);
    jump_with_values(b, join, &otherwise, count);
    Ref result = NO_REF;
    begin_block_with_phis(b, join, &type, count, &result);
    return result;
}

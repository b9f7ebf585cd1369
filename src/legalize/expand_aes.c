// Expands the steps of AES, and GFNI's operations: with the AES instructions that the target has, which differ in
// the order of their steps and of their bytes, and else with expand_field.c. No address or branch depends on the data.
#include "ir/crypto.h"
#include "legalize/expand_field.h"
#include "legalize/expansion.h"
#include "simplify/shuffles.h"

enum { STATE_BYTES = 16, STATE = VECTOR_TYPE(TYPE_I8, STATE_BYTES), MOST_BYTES = 64 };

// Every set of AES instructions can do InvMixColumns.
static bool has_aes(Builder *b, uint32_t order) { return has_native(b, OP_AES_UNMIX, order, STATE, STATE); }
static bool has_any_aes(Builder *b) { return has_aes(b, 0) || has_aes(b, AES_REVERSED); }

static Ref reversed(Builder *b, Ref x) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t mask[MOST_BYTES];
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)(i ^ (STATE_BYTES - 1));
    return build_merged_shuffle(b, x, NO_REF, mask, lanes);
}

static Ref in_other_order(Builder *b, const Node *node) {
    Node other = *node;
    other.aux ^= AES_REVERSED;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) other.args[i] = reversed(b, node->args[i]);
    return reversed(b, rebuild_node(b, &other));
}

static Ref shift_rows(Builder *b, Ref x, bool is_inverse) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t mask[MOST_BYTES];
    for (uint32_t i = 0; i < lanes; i++)
        mask[i] = (int32_t)(i - i % STATE_BYTES + aes_shifted_from(i % STATE_BYTES, is_inverse));
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

static AffineMap rotations_map(uint32_t rotations, uint8_t addend) {
    AffineMap map = {.addend = addend};
    for (uint32_t bit = 0; bit < 8; bit++) map.columns[bit] = sum_of_rotations(1U << bit, rotations);
    return map;
}

static AffineMap identity_map(void) { return rotations_map(1, 0); }

// From SubBytes of a byte to its inverse in the field.
static AffineMap undoing_map(void) {
    return rotations_map(AES_INVERSE_SBOX_ROTATIONS, sum_of_rotations(AES_SBOX_ADDEND, AES_INVERSE_SBOX_ROTATIONS));
}

static Ref substitute(Builder *b, Ref x, bool is_inverse) {
    const AffineMap before = is_inverse ? undoing_map() : identity_map();
    const AffineMap after = is_inverse ? identity_map() : rotations_map(AES_SBOX_ROTATIONS, AES_SBOX_ADDEND);
    return build_field_inverse(b, x, &before, &after);
}

// Each byte, plus the one so many rows further down its column.
static Ref plus_row(Builder *b, Ref x, Ref other, uint32_t rows) {
    const Type type = type_of(b->fn, x);
    const Ref turned =
        build_with_const(b, OP_ROTR, build_cast(b, OP_BITCAST, relaned(type, 32), other), UINT64_C(8) * rows);
    return build_binary(b, OP_XOR, x, build_cast(b, OP_BITCAST, type, turned));
}

// 2 x0 + 3 x1 + x2 + x3 is 2 (x0 + x1) + x1 + (x2 + x3). The inverse's polynomial is this one times 5 + 4 y^2.
static Ref mix_columns(Builder *b, Ref x, bool is_inverse) {
    if (is_inverse) x = build_binary(b, OP_XOR, x, build_field_double(b, build_field_double(b, plus_row(b, x, x, 2))));
    const Ref pairs = plus_row(b, x, x, 1);
    return plus_row(b, plus_row(b, build_field_double(b, pairs), x, 1), pairs, 2);
}

static Ref step_in_software(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const bool is_inverse = op == OP_AES_DEC || op == OP_AES_DEC_LAST || op == OP_AES_UNMIX;
    if (op == OP_AES_MIX || op == OP_AES_UNMIX) return mix_columns(b, node->args[0], is_inverse);
    Ref x = substitute(b, shift_rows(b, node->args[0], is_inverse), is_inverse);
    if (op == OP_AES_ENC || op == OP_AES_DEC) x = mix_columns(b, x, is_inverse);
    return build_binary(b, OP_XOR, x, node->args[1]);
}

// Every set has each round with a key of zero.
static Ref step_by_instructions(Builder *b, const Node *node) {
    const Ref x = node->args[0], zero = build_const(b, node->type, 0);
    const Op op = node->op == OP_AES_MIX ? OP_AES_DEC_LAST : (Op)node->op;
    const Ref round = build_node(b, op, node->aux, node->type, x, zero, 0);
    return node->op == OP_AES_MIX ? build_node(b, OP_AES_ENC, node->aux, node->type, round, zero, 0)
                                  : build_binary(b, OP_XOR, round, node->args[1]);
}

static Ref expand_step(Builder *b, const Node *node) {
    if (has_aes(b, node->aux)) return step_by_instructions(b, node);
    return node->aux == AES_REVERSED || has_any_aes(b) ? in_other_order(b, node) : step_in_software(b, node);
}

static Ref generate_key(Builder *b, Ref x, uint8_t constant) {
    static const int32_t mask[] = {4, 5, 6, 7, 5, 6, 7, 4, 12, 13, 14, 15, 13, 14, 15, 12};
    const uint8_t constants[STATE_BYTES] = {[4] = constant, [12] = constant};
    const Ref words = build_shuffle(b, build_unary(b, OP_AES_SBOX, x), NO_REF, mask, STATE_BYTES);
    return build_binary(b, OP_XOR, words, build_const_bytes(b, STATE, constants));
}

static Ref map_inverse(Builder *b, Ref x, const AffineMap *map) {
    const AffineMap identity = identity_map(), undoing = undoing_map(), both = affine_composition(map, &undoing);
    return has_any_aes(b) ? build_affine(b, build_unary(b, OP_AES_SBOX, x), &both)
                          : build_field_inverse(b, x, &identity, map);
}

// Whether all the matrices are one constant, whose columns the map then gets.
static bool is_one_matrix(const Function *fn, Ref matrices, AffineMap *map) {
    if (!is_constant(fn, matrices)) return false;
    for (uint32_t i = 8; i < lane_count(type_of(fn, matrices)); i++)
        if (const_lane(fn, matrices, i) != const_lane(fn, matrices, i % 8)) return false;
    for (uint32_t i = 0; i < 64; i++)
        map->columns[i / 8] |= (uint8_t)((const_lane(fn, matrices, 7 - i % 8) >> i / 8 & 1) << i % 8);
    return true;
}

static Ref expand_affine(Builder *b, const Node *node) {
    const bool inverts = node->op == OP_GF_AFFINE_INVERSE;
    const AffineMap identity = identity_map();
    AffineMap map = {.addend = (uint8_t)node->aux};
    Ref x = node->args[0];
    if (is_one_matrix(b->fn, node->args[1], &map)) return (inverts ? map_inverse : build_affine)(b, x, &map);
    if (inverts) x = map_inverse(b, x, &identity);
    return build_with_const(b, OP_XOR, build_affine_by_matrices(b, x, node->args[1]), node->aux);
}

Ref expand_aes(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (op < OP_AES_ENC || op > OP_GF_AFFINE_INVERSE) return NO_REF;
    const Ref x = node->args[0];
    if (op == OP_AES_SBOX && has_aes(b, 0)) return build_with_const(b, OP_AES_ENC_LAST, shift_rows(b, x, true), 0);
    const bool has_narrower = op >= OP_GF_MUL ? NATIVE(GF_MUL, STATE) : has_any_aes(b);
    if (node->type != STATE && (has_narrower || !NATIVE(PSHUFB, node->type))) return NO_REF;
    switch (op) {
    case OP_AES_SBOX: return substitute(b, x, false);
    case OP_AES_KEYGEN: return generate_key(b, x, (uint8_t)node->aux);
    case OP_GF_MUL: return build_field_product(b, x, node->args[1]);
    case OP_GF_AFFINE:
    case OP_GF_AFFINE_INVERSE: return expand_affine(b, node);
    default: return expand_step(b, node);
    }
}

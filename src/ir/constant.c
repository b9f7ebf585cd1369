// Builds constants in their one canonical form, and reads them back.
#include "ir/builder.h"

enum { WORDS_ON_STACK = 64 };

void const_to_words(const Function *fn, Ref ref, uint64_t *words) {
    const Node *node = node_at(fn, ref);
    const uint32_t count = type_words(node->type);
    if (node->op == OP_CONST_DATA)
        memcpy(words, interned(&fn->module->pool, node->args[0])->bytes, count * sizeof *words);
    else
        for (uint32_t i = 0; i < count; i++) words[i] = const_bits(node);
}

void const_to_bytes(const Function *fn, Ref ref, uint8_t *bytes) {
    const Node *node = node_at(fn, ref);
    const uint64_t splat = const_bits(node);
    const bool is_data = node->op == OP_CONST_DATA;
    const uint64_t *lane = is_data ? interned(&fn->module->pool, node->args[0])->bytes : &splat;
    for (uint32_t i = 0; i < lane_count(node->type); i++, lane += is_data ? lane_words(node->type) : 0)
        for (uint32_t at = 0; at < lane_bytes(node->type); at++)
            *bytes++ = (uint8_t)(lane[is_data ? at / 8 : 0] >> at % 8 * 8);
}

ConstRange const_range(const Function *fn, Ref ref) {
    const Type type = type_of(fn, ref);
    ConstRange range = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < (op_of(fn, ref) == OP_CONST_DATA ? lane_count(type) : 1); i++) {
        const int64_t lane = sign_extend(const_lane(fn, ref, i), lane_bits(type));
        if (lane < range.least) range.least = lane;
        if (lane > range.greatest) range.greatest = lane;
    }
    return range;
}

static uint64_t *word_buffer(const Builder *b, Type type, uint64_t *on_stack) {
    return type_words(type) <= WORDS_ON_STACK ? on_stack : ARENA_NEW(b->fn->arena, uint64_t, type_words(type));
}

// Clears the bits past each lane's width in place.
static Ref build_from_buffer(Builder *b, Type type, uint64_t *words) {
    const uint32_t count = type_words(type), stride = lane_words(type);
    const uint64_t top_mask = low_mask(lane_bits(type) - (stride - 1) * 64);
    bool is_splat = stride == 1;
    for (uint32_t i = stride - 1; i < count; i += stride) {
        words[i] &= top_mask;
        is_splat &= words[i] == words[0];
    }
    if (is_splat) return build_const_bits(b, type, words[0]);
    Module *module = b->fn->module;
    return build_node(b, OP_CONST_DATA, 0, type, intern(&module->pool, module->arena, words, count * sizeof *words), 0,
                      0);
}

Ref build_const_words(Builder *b, Type type, const uint64_t *words) {
    uint64_t on_stack[WORDS_ON_STACK];
    return build_from_buffer(b, type, memcpy(word_buffer(b, type, on_stack), words, type_words(type) * sizeof *words));
}

Ref build_const_bytes(Builder *b, Type type, const uint8_t *bytes) {
    uint64_t on_stack[WORDS_ON_STACK];
    uint64_t *words = memset(word_buffer(b, type, on_stack), 0, type_words(type) * sizeof *words);
    for (uint32_t lane = 0; lane < lane_count(type); lane++)
        for (uint32_t at = 0; at < lane_bytes(type); at++)
            words[lane * lane_words(type) + at / 8] |= (uint64_t)*bytes++ << at % 8 * 8;
    return build_from_buffer(b, type, words);
}

static __attribute__((noinline)) Ref build_wide_const(Builder *b, Type type, uint64_t value) {
    uint64_t on_stack[WORDS_ON_STACK];
    uint64_t *words = word_buffer(b, type, on_stack);
    for (uint32_t i = 0; i < type_words(type); i++)
        words[i] = i % lane_words(type) ? (uint64_t)((int64_t)value >> 63) : value;
    return build_from_buffer(b, type, words);
}

Ref build_const(Builder *b, Type type, uint64_t value) {
    if (lane_bits(type) > 64) return build_wide_const(b, type, value);
    return build_const_bits(b, type, value & low_mask(lane_bits(type)));
}

Ref build_const_bit_range(Builder *b, Type type, uint32_t from, uint32_t to) {
    if (lane_bits(type) <= 64) return build_const(b, type, low_mask(to) & ~low_mask(from));
    uint64_t on_stack[WORDS_ON_STACK];
    uint64_t *words = word_buffer(b, type, on_stack);
    for (uint32_t i = 0; i < type_words(type); i++) {
        const uint32_t base = i % lane_words(type) * 64;
        words[i] = low_mask(max_u32(to, base) - base) & ~low_mask(max_u32(from, base) - base);
    }
    return build_from_buffer(b, type, words);
}

uint64_t float_to_bits(Type type, double value) {
    const union {
        double number;
        uint64_t bits;
    } wide = {value};
    const union {
        float number;
        uint32_t bits;
    } narrow = {(float)value};
    return lane_bits(type) == 32 ? narrow.bits : wide.bits;
}

Ref build_const_float(Builder *b, Type type, double value) { return build_const(b, type, float_to_bits(type, value)); }

// Masked loads and stores, gathers and scatters. Where the target has none, they go lane by lane,
// and a lane that is off goes to a decoy on the stack, so that there is no branch to mispredict.
#include "legalize/legalizer.h"

static bool is_read(const Node *node) { return node->op == OP_MASKED_LOAD || node->op == OP_GATHER; }

// Where no instruction gathers a lane mask's signs, they are tested in its words.
static bool tests_words(Builder *b, Type mask) {
    return !is_mask(mask) && type_is_legal(b->target, mask) && type_bytes(mask) % type_bytes(word_type(b)) == 0 &&
           !has_native(b, OP_SIGN_BITS, 0, TYPE_I32, vector_of_bytes(TYPE_I8, 16));
}

static Ref is_bit_set(Builder *b, Ref word, uint32_t bit) {
    return build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, word, UINT64_C(1) << bit),
                      build_const(b, type_of(b->fn, word), 0));
}

static Ref sign_in_word(Builder *b, Ref mask, uint32_t lane) {
    const Node node = *node_at(b->fn, mask);
    if (node.op == OP_ICMP_MASK && node.aux == ICMP_SLT && is_const_equal(b->fn, node.args[1], 0)) mask = node.args[0];
    const uint32_t sign = (lane + 1) * lane_bits(node.type) - 1, word_bits = lane_bits(word_type(b));
    const Ref words = build_cast(b, OP_BITCAST, vector_of_bytes(word_type(b), type_bytes(node.type)), mask);
    return is_bit_set(b, build_extract(b, words, sign / word_bits), sign % word_bits);
}

Ref expand_masked_access(Builder *b, const Node *node) {
    const Ref addresses = node->args[0], mask = node->args[1], given = node->args[2];
    const Type type = type_of(b->fn, given);
    const bool is_contiguous = !is_vector(type_of(b->fn, addresses));
    if (is_contiguous && lane_bits(type) % 8) return NO_REF;
    const uint32_t access = min_u32(node->aux & ACCESS_ALIGNMENT_MASK, min_u32(3, trailing_zeros(lane_bytes(type))));
    const Ref decoy = temporary_slot(b, TEMPORARY_JUNK, lane_bytes(type) * (is_contiguous ? lane_count(type) : 1), 8);
    const Ref flags =
        is_mask(type_of(b->fn, mask)) ? mask : build_icmp(b, ICMP_SLT, mask, build_const(b, type_of(b->fn, mask), 0));
    const bool by_words = tests_words(b, type_of(b->fn, mask));
    const bool fits_word = !by_words && lane_count(type) > 2 && lane_count(type) <= 32;
    const Ref bits =
        fits_word ? build_cast(b, OP_ZEXT, TYPE_I32, build_cast(b, OP_BITCAST, integer_type(lane_count(type)), flags))
                  : NO_REF;
    Ref loaded = build_undef(b, type);
    for (uint32_t step = 0; step < lane_count(type); step++) {
        // In the source's order, which decides what a scatter leaves where its addresses clash.
        const uint32_t lane = b->target->layout.big_endian ? lane_count(type) - 1 - step : step;
        const Ref is_on = by_words    ? sign_in_word(b, mask, lane)
                          : fits_word ? is_bit_set(b, bits, lane)
                                      : build_extract(b, flags, lane);
        if (is_const_equal(b->fn, is_on, 0)) continue;
        // The targets that test words have no offset in a lane's load or store.
        const uint32_t place = is_contiguous ? step * lane_bytes(type) : 0, offset = by_words ? 0 : place;
        const Ref start = is_contiguous ? addresses : build_extract(b, addresses, lane);
        const Ref base = build_select(b, is_on, build_with_const(b, OP_ADD, start, place - offset), decoy);
        if (is_read(node))
            loaded = build_insert(b, loaded, build_load(b, lane_type(type), base, offset, access), lane);
        else
            build_store(b, build_extract(b, given, lane), base, offset, access);
    }
    return is_read(node) ? build_select(b, flags, loaded, given) : no_value(b);
}

// A gather or scatter in which each active lane's address follows that of the active lane before it.
Ref expand_packed_access(Builder *b, const Node *node) {
    const Type type = type_of(b->fn, node->args[2]), word = word_type(b);
    Ref *addresses = ARENA_NEW(b->fn->arena, Ref, lane_count(type));
    Ref next = node->args[0];
    for (uint32_t step = 0; step < lane_count(type); step++) {
        const uint32_t lane = b->target->layout.big_endian ? lane_count(type) - 1 - step : step;
        addresses[lane] = next;
        const Ref is_on = build_cast(b, OP_ZEXT, word, build_extract(b, node->args[1], lane));
        next = build_binary(b, OP_ADD, next, build_with_const(b, OP_MUL, is_on, lane_bytes(type)));
    }
    const Node access = {node->op == OP_PACKED_LOAD ? OP_GATHER : OP_SCATTER,
                         0,
                         node->type,
                         {build_vector(b, with_lane(type, word), addresses), node->args[1], node->args[2]}};
    return rebuild_node(b, &access);
}

static Ref split_masked_access(Builder *b, const Node *node) {
    const Type type = type_of(b->fn, node->args[2]);
    const Halves mask = split_value(b, node->args[1]), vector = split_value(b, node->args[2]);
    const Type low_type = type_of(b->fn, vector.low), high_type = type_of(b->fn, vector.high);
    Halves addresses;
    if (node->op == OP_GATHER || node->op == OP_SCATTER) {
        addresses = split_value(b, node->args[0]);
    } else {
        addresses.low =
            build_with_const(b, OP_ADD, node->args[0], memory_offset(b, 0, type_bytes(low_type), type_bytes(type)));
        addresses.high = build_with_const(
            b, OP_ADD, node->args[0], memory_offset(b, type_bytes(low_type), type_bytes(high_type), type_bytes(type)));
    }
    const Op op = (Op)node->op;
    const Ref low = build_node(b, op, 0, is_read(node) ? low_type : TYPE_VOID, addresses.low, mask.low, vector.low);
    const Ref high =
        build_node(b, op, 0, is_read(node) ? high_type : TYPE_VOID, addresses.high, mask.high, vector.high);
    return is_read(node) ? join_halves(b, type, low, high) : high;
}

Ref legalize_masked_access(Builder *b, const Node *node) {
    const Type type = type_of(b->fn, node->args[2]);
    const bool is_whole = is_const_equal(b->fn, node->args[1], UINT64_MAX);
    if (is_whole && node->op == OP_MASKED_LOAD) return build_load(b, type, node->args[0], 0, node->aux);
    if (is_whole && node->op == OP_MASKED_STORE) {
        build_store(b, node->args[2], node->args[0], 0, node->aux);
        return no_value(b);
    }
    if (b->target->mask_lanes && lane_count(type) > 1 && is_selected_with_masks(b, node))
        return split_masked_access(b, node);
    if (lane_kind(type) < LANE_I8 || lane_count(type) == 1 || node->op == OP_SCATTER)
        return expand_masked_access(b, node);
    if (!is_mask(type_of(b->fn, node->args[1]))) return split_masked_access(b, node);
    return build_node(b, (Op)node->op, node->aux, node->type, node->args[0],
                      lane_mask_of(b, node->args[1], lane_bits(type)), node->args[2]);
}

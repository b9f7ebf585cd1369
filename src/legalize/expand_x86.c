// The helpers of expand_x86.rules.
#include "ir/float_environment.h"
#include "legalize/expansion.h"

enum { MOST_LANES = 32 };

static Ref join(Builder *b, Ref low, Ref high) { return build_concat(b, low, high); }

static Ref relane(Builder *b, Ref x, uint32_t bits) {
    return build_cast(b, OP_BITCAST, relaned(type_of(b->fn, x), bits), x);
}

static Ref effect(Builder *b, Op op, uint32_t aux) { return build_node(b, op, aux, TYPE_VOID, 0, 0, 0); }

// The low 64 bits of the vector, saturated to the type's lanes.
static Ref count_in_every_lane(Builder *b, Ref vector, Type type) {
    Ref counts = build_slice(b, relane(b, vector, 64), 0, 1);
    while (lane_bits(type_of(b->fn, counts)) > lane_bits(type))
        counts = build_cast(b, OP_NARROW_UU, narrowed(type_of(b->fn, counts)), counts);
    return build_node(b, OP_SPLAT_LANE, 0, type, counts, 0, 0);
}

static Ref sum_sliding_differences(Builder *b, Ref x, Ref y, uint32_t control) {
    const uint32_t lanes = lane_count(type_of(b->fn, x)) / 2;
    Ref sum = build_const(b, vector_type(TYPE_I16, lanes), 0);
    for (uint32_t byte = 0; byte < 4; byte++) {
        int32_t sliding[MOST_LANES], fixed[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++) {
            const uint32_t block = i / 8, choice = control >> 3 * block;
            sliding[i] = (int32_t)(16 * block + (choice & 4) + i % 8 + byte);
            fixed[i] = (int32_t)(16 * block + 4 * (choice & 3) + byte);
        }
        const Ref window = build_shuffle(b, x, NO_REF, sliding, lanes);
        const Ref differences = build_binary(b, OP_UABD, window, build_shuffle(b, y, NO_REF, fixed, lanes));
        sum = build_binary(b, OP_ADD, sum, build_cast(b, OP_ZEXT, type_of(b->fn, sum), differences));
    }
    return sum;
}

// With each lane's number below it, the least dword is the answer with its halves swapped.
static Ref least_and_position(Builder *b, Ref x) {
    static const uint64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    static const int32_t paired[] = {8, 0, 9, 1, 10, 2, 11, 3, 12, 4, 13, 5, 14, 6, 15, 7};
    const Type type = type_of(b->fn, x);
    const Ref keys = relane(b, build_shuffle(b, x, build_const_words(b, type, numbers), paired, 16), 32);
    const Ref least = build_with_const(b, OP_ROTL, build_node(b, OP_REDUCE, OP_UMIN, TYPE_I32, keys, 0, 0), 16);
    return build_cast(b, OP_BITCAST, type, build_insert(b, build_const(b, relaned(type, 32), 0), least, 0));
}

// The numbers of the bytes of the lanes that the indices name. A 64-bit index counts from its bit 1.
static Ref bytes_of_lanes(Builder *b, Ref indices, uint32_t bits, uint32_t mask) {
    static const int32_t low_halves[] = {0, 0, 2, 2, 4, 4, 6, 6};
    const Type type = type_of(b->fn, indices);
    Ref dwords = build_with_const(b, OP_AND, relane(b, indices, 32), bits == 64 ? 2 : mask);
    if (bits == 64) dwords = build_shuffle(b, dwords, NO_REF, low_halves, 2 * lane_count(type));
    const Ref starts = relane(b, build_with_const(b, OP_MUL, dwords, 0x04040404), 8);
    return build_binary(b, OP_ADD, starts, relane(b, build_const(b, type, UINT64_C(0x0706050403020100)), 8));
}

static Ref permute_across_blocks(Builder *b, Ref x, Ref numbers, Type type) {
    const Ref bytes = relane(b, x, 8), low = build_slice(b, bytes, 0, 16), high = build_slice(b, bytes, 16, 16);
    Ref found[2];
    for (uint32_t block = 0; block < 2; block++)
        found[block] = build_ternary(b, OP_PERMUTE, low, high, build_slice(b, numbers, 16 * block, 16));
    return build_cast(b, OP_BITCAST, type, build_concat(b, found[0], found[1]));
}

// The least float that does not convert to a signed integer of `bits`.
static Ref first_too_large(Builder *b, Type type, uint32_t bits) {
    return build_const_float(b, type, (double)(UINT64_C(1) << (bits - 1)));
}

// Copies of lane 0 keep the other lanes from raising anything.
// The other lanes must raise nothing in strict code, and are wasted work where doubles are compared one at a time.
static Ref lowest_to_compare(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    if (is_strict(b->fn)) return build_strided_shuffle(b, x, NO_REF, 0, 0, lane_count(type));
    return lane_bits(type) == 64 ? build_slice(b, x, 0, 1) : x;
}

static Ref compare_by_immediate(Builder *b, Ref x, Ref y, uint32_t immediate, bool is_lowest) {
    const Type type = type_of(b->fn, x);
    const uint32_t lanes = lane_count(type);
    const bool takes_care = is_strict(b->fn);
    const Ref left = is_lowest ? lowest_to_compare(b, x) : x, right = is_lowest ? lowest_to_compare(b, y) : y;
    const Type compared = type_of(b->fn, left);
    const Ref holds = (takes_care && cmpp_is_quiet(immediate) ? build_quiet_fcmp
                                                              : build_fcmp)(b, cmpp_predicate(immediate), left, right);
    const Ref mask = build_cast(b, OP_BITCAST, compared, build_cast(b, OP_SEXT, as_integer(compared), holds));
    return is_lowest ? build_shuffle(b, x, mask, (const int32_t[]){(int32_t)lanes, 1, 2, 3}, lanes) : mask;
}

static Ref negate_even_lanes(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    uint64_t signs[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++) signs[i] = (uint64_t)!(i & 1) << (lane_bits(type) - 1);
    const Ref integers = build_cast(b, OP_BITCAST, as_integer(type), x);
    return build_cast(b, OP_BITCAST, type,
                      build_binary(b, OP_XOR, integers, build_const_words(b, as_integer(type), signs)));
}

// In each block, lane i ^ `flip` where bit i of `kept` is set, and zero elsewhere.
static Ref rearrange_blocks(Builder *b, Ref x, uint32_t flip, uint32_t kept) {
    const Type type = type_of(b->fn, x);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++)
        mask[i] = kept >> i % (128 / lane_bits(type)) & 1 ? (int32_t)(i ^ flip) : MASK_ZERO;
    return build_shuffle(b, x, NO_REF, mask, lane_count(type));
}

static Ref sum_chosen_products(Builder *b, Ref products, uint32_t control) {
    Ref sum = rearrange_blocks(b, products, 0, control >> 4);
    for (uint32_t flip = 1; flip < 128 / lane_bits(type_of(b->fn, products)); flip *= 2)
        sum = build_binary(b, OP_FADD, sum, rearrange_blocks(b, sum, flip, UINT32_MAX));
    return rearrange_blocks(b, sum, 0, control);
}

static Ref wraps(Builder *b, Op op, Ref x, Ref y) {
    return op == OP_ADD ? build_node(b, OP_UADD_OVERFLOW, 0, TYPE_I1, x, y, 0) : build_icmp(b, ICMP_ULT, x, y);
}

static Ref add_or_subtract_in_steps(Builder *b, Ref x, Ref y, Ref carry, Op op) {
    const Ref partial = build_binary(b, op, x, y), first_wraps = wraps(b, op, x, y);
    const Ref high =
        build_cast(b, OP_ZEXT, TYPE_I64, build_binary(b, OP_OR, first_wraps, wraps(b, op, partial, carry)));
    return join_halves(b, integer_type(128), build_cast(b, OP_ZEXT, TYPE_I64, build_binary(b, op, partial, carry)),
                       high);
}

// Packing moves each of the mask's bits down by the number of zeros below it: in round i, by 2^i if that number
// has bit i. Depositing runs the rounds backward.
static Ref move_bits(Builder *b, Ref x, Ref mask, bool deposits) {
    const uint32_t bits = lane_bits(type_of(b->fn, x)), rounds = floor_log2(bits);
    Ref moving[6], packed = mask;
    Ref zeros_below = build_with_const(b, OP_SHL, build_with_const(b, OP_XOR, mask, UINT64_MAX), 1);
    for (uint32_t round = 0; round < rounds; round++) {
        Ref parity = zeros_below;
        for (uint32_t step = 1; step < bits; step *= 2)
            parity = build_binary(b, OP_XOR, parity, build_with_const(b, OP_SHL, parity, step));
        moving[round] = build_binary(b, OP_AND, parity, packed);
        const Ref moved = build_with_const(b, OP_LSHR, moving[round], UINT64_C(1) << round);
        packed = build_binary(b, OP_OR, build_binary(b, OP_XOR, packed, moving[round]), moved);
        zeros_below = build_binary(b, OP_AND, zeros_below, build_with_const(b, OP_XOR, parity, UINT64_MAX));
    }
    if (deposits) {
        for (uint32_t round = rounds; round-- > 0;)
            x = build_ternary(b, OP_BITSELECT, moving[round], build_with_const(b, OP_SHL, x, UINT64_C(1) << round), x);
        return build_binary(b, OP_AND, x, mask);
    }
    x = build_binary(b, OP_AND, x, mask);
    for (uint32_t round = 0; round < rounds; round++) {
        const Ref taken = build_binary(b, OP_AND, x, moving[round]);
        const Ref moved = build_with_const(b, OP_LSHR, taken, UINT64_C(1) << round);
        x = build_binary(b, OP_OR, build_binary(b, OP_XOR, x, taken), moved);
    }
    return x;
}

#include "legalize/expand_x86.rules.inc"

// The halves share the count.
static Ref shift_halves(Builder *b, const Node *node) {
    const Halves x = split_value(b, node->args[0]);
    const Ref low = build_binary(b, (Op)node->op, x.low, node->args[1]);
    return join(b, low, build_binary(b, (Op)node->op, x.high, node->args[1]));
}

// Nothing else can stand for the processor's own random numbers and clock.
static _Noreturn void refuse_abroad(const Builder *b, Op op) {
    const char *feature = op == OP_RDRAND   ? " with the feature 'rdrnd'"
                          : op == OP_RDSEED ? " with the feature 'rdseed'"
                                            : "";
    function_fail(b->fn, ERROR_UNSUPPORTED, "'llvm.x86.%s' works only on x86%s", op_name(op), feature);
}

Ref expand_x86(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (op == OP_RDRAND || op == OP_RDSEED || op == OP_RDTSC || op == OP_RDTSCP) refuse_abroad(b, op);
    const bool is_long_shift = node->op >= OP_PSLL && node->op <= OP_PSRA && !type_is_legal(b->target, node->type);
    if (is_long_shift && has_native_op(b, (Op)node->op, vector_of_bytes(node->type, 16))) return shift_halves(b, node);
    return x86_expansions(b, node);
}

// Selects a shuffle of 512 bits as one move of blocks, a blend, or a look-up in one or two registers.
#include "target/x86/select_wide_shuffles.h"

#include "ir/lane_map.h"
#include "legalize/strides.h"
#include "target/x86/lower.h"
#include "target/x86/select_masks.h"

enum { BLOCK = 16, HALF = 32, WHOLE = 64, TABLE_ZERO = 0x80 };

// A shuffle of two whole registers, in the widest lanes that stay together.
typedef struct {
    Ref sources[2];
    uint32_t unit, count;
    int32_t picks[WHOLE]; // MASK_UNDEF, MASK_ZERO, or a lane of the sources laid end to end
} Shuffle;

bool x86_is_wide_shuffle(const Function *fn, const Node *node) {
    return x86_is_zmm(node->type) || x86_is_zmm(type_of(fn, node->args[0])) ||
           (op_operand_count((Op)node->op) > 1 && x86_is_zmm(type_of(fn, node->args[1])));
}

static bool join_pairs(Shuffle *shuffle) {
    int32_t joined[WHOLE / 2];
    for (uint32_t i = 0; i < shuffle->count; i += 2) {
        const int32_t low = shuffle->picks[i], high = shuffle->picks[i + 1];
        if (low < 0 && high < 0)
            joined[i / 2] = low == MASK_UNDEF ? high : low;
        else if (low == MASK_UNDEF ? high % 2 == 1
                                   : low >= 0 && low % 2 == 0 && (high == MASK_UNDEF || high == low + 1))
            joined[i / 2] = (low >= 0 ? low : high) / 2;
        else
            return false;
    }
    shuffle->unit *= 2;
    shuffle->count /= 2;
    memcpy(shuffle->picks, joined, shuffle->count * sizeof *joined);
    return true;
}

static Shuffle describe(const Function *fn, const Node *node, uint32_t widest_unit) {
    Shuffle shuffle = {.unit = lane_bytes(node->type), .count = WHOLE / lane_bytes(node->type)};
    for (uint32_t i = 0; i < shuffle.count; i++) {
        const LaneSource source =
            i < lane_count(node->type) ? shuffle_lane_source(fn, node, i) : (LaneSource){NO_REF, MASK_UNDEF};
        shuffle.picks[i] = source.lane;
        if (!source.vector) continue;
        const bool is_second = shuffle.sources[0] && shuffle.sources[0] != source.vector;
        shuffle.sources[is_second] = source.vector;
        shuffle.picks[i] += is_second ? (int32_t)shuffle.count : 0;
    }
    while (shuffle.unit < widest_unit && join_pairs(&shuffle)) {
    }
    return shuffle;
}

static Type type_with_unit(const Selector *s, uint32_t unit) {
    return vector_of_bytes(is_float(root_type(s)) && unit >= 4 ? float_type(8 * unit) : integer_type(8 * unit), WHOLE);
}

static Arg source_of(const Shuffle *shuffle, int32_t pick) {
    return arg_value(shuffle->sources[pick >= (int32_t)shuffle->count]);
}

static Arg move_halves(Selector *s, const Shuffle *shuffle) {
    const Type type = type_with_unit(s, 8);
    const int32_t low = shuffle->picks[0], high = shuffle->picks[1];
    if (high == MASK_UNDEF)
        return low % 2 ? EMIT(s, X86_VEXTRACT256, type, source_of(shuffle, low), arg_imm(1)) : source_of(shuffle, low);
    if (high == MASK_ZERO) {
        const Arg half = low % 2 ? EMIT(s, X86_VEXTRACT256, type, source_of(shuffle, low), arg_imm(1))
                                 : EMIT(s, X86_MOVA, vector_of_bytes(type, HALF), in_register(s, shuffle->sources[0]));
        s->mf->vregs.items[half.value].type = type; // its upper zeros must survive a spill
        return half;
    }
    if (low == MASK_ZERO || (low > 0 && low % 2) || high % 2) return arg_none();
    const Arg inserted = shuffle->sources[1] ? source_of(shuffle, high) : in_register(s, shuffle->sources[0]);
    return EMIT(s, X86_VINSERT256, type, source_of(shuffle, low), inserted, arg_imm(1));
}

// Each half of the result may take any two blocks of one source.
static Arg move_blocks(Selector *s, const Shuffle *shuffle) {
    const Type type = type_with_unit(s, lane_bytes(root_type(s)) == 8 ? 8 : 4);
    const int32_t *picks = shuffle->picks;
    if (type_bytes(root_type(s)) <= BLOCK)
        return EMIT(s, X86_VEXTRACT128, type, arg_value(shuffle->sources[0]), arg_imm(picks[0]));
    int32_t sources[2] = {MASK_UNDEF, MASK_UNDEF};
    int64_t immediate = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (picks[i] == MASK_UNDEF) continue;
        if (picks[i] == MASK_ZERO || (sources[i / 2] >= 0 && sources[i / 2] != picks[i] / 4)) return arg_none();
        sources[i / 2] = picks[i] / 4;
        immediate |= picks[i] % 4 << 2 * i;
    }
    return EMIT(s, X86_VSHUF128, type, in_register(s, shuffle->sources[sources[0] > 0]),
                in_register(s, shuffle->sources[sources[1] > 0]), arg_imm(immediate));
}

// A bit for each lane whose pick is at least this.
static uint64_t lanes_from(const Shuffle *shuffle, int32_t least) {
    uint64_t lanes = 0;
    for (uint32_t i = 0; i < shuffle->count; i++) lanes |= (uint64_t)(shuffle->picks[i] >= least) << i;
    return lanes;
}

// Whether no lane leaves the stretch of `span` bytes that it is in.
static bool stays_within(const Shuffle *shuffle, uint32_t span) {
    for (uint32_t i = 0; i < shuffle->count; i++)
        if (shuffle->picks[i] >= 0 && ((uint32_t)shuffle->picks[i] % shuffle->count ^ i) * shuffle->unit >= span)
            return false;
    return true;
}

static Arg constant_mask(Selector *s, const Shuffle *shuffle, uint64_t bits) {
    uint64_t lanes[WHOLE];
    for (uint32_t i = 0; i < shuffle->count; i++) lanes[i] = bits >> i & 1;
    return arg_value(build_const_words(s->constants, vector_type(TYPE_I1, shuffle->count), lanes));
}

static Arg look_up(Selector *s, const Shuffle *shuffle) {
    const Type type = type_with_unit(s, shuffle->unit);
    uint64_t numbers[WHOLE];
    for (uint32_t i = 0; i < shuffle->count; i++) numbers[i] = shuffle->picks[i] < 0 ? 0 : (uint64_t)shuffle->picks[i];
    const Arg indices = arg_value(build_const_words(s->constants, as_integer(type), numbers));
    const Arg first = arg_value(shuffle->sources[0]);
    if (shuffle->sources[1]) return EMIT(s, X86_VPERMT2, type, first, indices, arg_value(shuffle->sources[1]));
    return EMIT(s, shuffle->unit >= 4 ? X86_VPERMD : X86_VPERMB, type, indices, first);
}

static Arg pick_bytes(Selector *s, Arg source, const uint8_t *indices) {
    const Type type = type_with_unit(s, 1);
    return EMIT(s, X86_PSHUFB, type, source, arg_value(build_const_bytes(s->constants, type, indices)));
}

static Arg pick_within_blocks(Selector *s, const Shuffle *shuffle) {
    uint8_t indices[WHOLE];
    for (uint32_t i = 0; i < WHOLE; i++) {
        const int32_t pick = shuffle->picks[i / shuffle->unit];
        indices[i] = (uint8_t)(pick < 0 ? TABLE_ZERO : ((uint32_t)pick * shuffle->unit + i % shuffle->unit) % BLOCK);
    }
    return pick_bytes(s, arg_value(shuffle->sources[0]), indices);
}

// Without vpermb: the words that hold the even bytes are looked up, then those that hold the odd ones.
static Arg look_up_through_words(Selector *s, const Shuffle *bytes) {
    Arg parts[2];
    for (uint32_t parity = 0; parity < 2; parity++) {
        Shuffle words = {{bytes->sources[0], bytes->sources[1]}, 2, WHOLE / 2, {0}};
        uint8_t indices[WHOLE];
        memset(indices, TABLE_ZERO, sizeof indices);
        for (uint32_t i = parity; i < WHOLE; i += 2) {
            if (bytes->picks[i] < 0) continue;
            words.picks[i / 2] = bytes->picks[i] / 2;
            indices[i] = (uint8_t)(i % BLOCK - parity + (uint32_t)bytes->picks[i] % 2);
        }
        parts[parity] = pick_bytes(s, look_up(s, &words), indices);
    }
    return EMIT(s, X86_POR, type_with_unit(s, 1), parts[0], parts[1]);
}

static Arg move_lanes(Selector *s, const Shuffle *shuffle) {
    const Type type = type_with_unit(s, shuffle->unit);
    const uint64_t wanted = lanes_from(shuffle, 0);
    const bool has_zeros = lanes_from(shuffle, MASK_UNDEF) != low_mask(shuffle->count);
    const bool is_in_place = stays_within(shuffle, shuffle->unit);
    const Arg first = arg_value(shuffle->sources[0]);
    if (is_in_place && !has_zeros) {
        if (!shuffle->sources[1]) return first;
        const Arg mask = constant_mask(s, shuffle, lanes_from(shuffle, (int32_t)shuffle->count));
        return x86_masked(s, EMIT(s, X86_PBLENDM, type, first, arg_value(shuffle->sources[1])), mask, X86_INST_MASKED);
    }
    if (!has_zeros && !lanes_from(shuffle, 1)) return EMIT(s, X86_PBROADCAST, type, first);
    if (!shuffle->sources[1] && stays_within(shuffle, BLOCK) && target_has(s->target, X86_HAS_AVX512BW))
        return pick_within_blocks(s, shuffle);
    if (shuffle->unit == 1 && !target_has(s->target, X86_HAS_AVX512VBMI)) return look_up_through_words(s, shuffle);
    const Arg found = look_up(s, shuffle);
    return has_zeros ? x86_masked(s, found, constant_mask(s, shuffle, wanted), X86_INST_ZEROING) : found;
}

Arg x86_select_wide_shuffle(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    const Shuffle lanes = describe(s->fn, &node, 8), blocks = describe(s->fn, &node, BLOCK),
                  halves = describe(s->fn, &node, HALF);
    if (!lanes.sources[0]) return arg_value(build_const(s->constants, node.type, 0));
    const bool is_unchanged = !lanes.sources[1] && stays_within(&lanes, lanes.unit) &&
                              lanes_from(&lanes, MASK_UNDEF) == low_mask(lanes.count);
    if (is_unchanged) return arg_value(lanes.sources[0]);
    Arg result = halves.unit == HALF ? move_halves(s, &halves) : arg_none();
    if (result.kind == ARG_NONE && blocks.unit == BLOCK) result = move_blocks(s, &blocks);
    return result.kind != ARG_NONE ? result : move_lanes(s, &lanes);
}

// The casts around slices and concatenations keep folding from making the wide shuffle anew.
Ref x86_lower_wide_shuffle(Builder *b, const Node *node) {
    if (!x86_is_wide_shuffle(b->fn, node) || describe(b->fn, node, 4).unit >= 4) return NO_REF;
    const uint32_t lanes = lane_count(node->type), half_lanes = HALF / lane_bytes(node->type);
    Ref halves[2] = {NO_REF, NO_REF};
    for (uint32_t half = 0; half * half_lanes < lanes; half++) {
        LaneSource sources[HALF];
        for (uint32_t i = 0; i < half_lanes; i++) {
            const uint32_t lane = half * half_lanes + i;
            sources[i] = lane < lanes ? shuffle_lane_source(b->fn, node, lane) : (LaneSource){NO_REF, MASK_UNDEF};
            if (!sources[i].vector || !x86_is_zmm(type_of(b->fn, sources[i].vector))) continue;
            const Ref whole = as_register(b, sources[i].vector, TYPE_I64);
            sources[i].vector =
                as_lanes(b, build_slice(b, whole, (uint32_t)sources[i].lane / half_lanes * 4, 4), node->type);
            sources[i].lane %= (int32_t)half_lanes;
        }
        halves[half] = as_lanes(b, gather_register(b, vector_type(node->type, half_lanes), sources), TYPE_I64);
    }
    return as_type(b, halves[1] ? build_concat(b, halves[0], halves[1]) : halves[0], node->type);
}

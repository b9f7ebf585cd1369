// The helpers of the rules that move scalars in and out of vectors. Such moves go through a register's more
// significant doubleword: a narrower integer sits at the low end of that, and an f32 in both of its words.
#include "shuffle/origins.h"
#include "target/power/select.h"

enum { MAX_LOOK_BACK = 3 };

static bool is_power9(const Selector *s) { return target_has(s->target, POWER_9); }

static Arg rotated_words(Selector *s, Arg vector, uint64_t words) {
    if (words % 4 == 0) return vector;
    return EMIT(s, PPC_XXSLDWI, POWER_BYTES, vector, vector, arg_imm((int64_t)(words % 4)));
}

PowerBytes power_locate(const Selector *s, Ref vector, uint32_t first, uint32_t count) {
    for (uint32_t depth = 0; depth < MAX_LOOK_BACK && moves_bytes(s->fn, vector); depth++) {
        const ByteOrigins origins = byte_origins(s->fn, vector);
        const ByteOrigin start = origin_of_byte(&origins, first);
        if (!start.value || start.byte % count || select_is_loop_invariant(s, vector)) break;
        uint32_t matched = 1;
        for (; matched < count; matched++) {
            const ByteOrigin next = origin_of_byte(&origins, first + matched);
            if (next.value != start.value || next.byte != start.byte + matched) break;
        }
        if (matched < count) break;
        vector = start.value;
        first = start.byte;
    }
    return (PowerBytes){arg_value(vector), first};
}

static Arg doubleword_for_transfer(Selector *s, Arg vector, uint64_t lane) {
    return lane & 1 ? vector : EMIT(s, PPC_XXPERMDI, TYPE_F64, vector, vector, arg_imm(2));
}

Arg power_for_transfer(Selector *s, Ref vector, uint64_t lane, uint32_t size) {
    const uint32_t lanes = max_u32(type_bytes(type_of(s->fn, vector)) / size, 1);
    const PowerBytes bytes = power_locate(s, vector, (uint32_t)(lane % lanes) * size, size);
    if (size == 8) return doubleword_for_transfer(s, bytes.source, bytes.first / 8);
    if (bytes.first % 4 == 0) return rotated_words(s, bytes.source, 2 - bytes.first / 4);
    return EMIT(s, PPC_VSLDOI, POWER_BYTES, bytes.source, bytes.source, arg_imm((8 - bytes.first) % 16));
}

static Arg word_in_front(Selector *s, Ref vector, uint64_t lane) {
    return rotated_words(s, arg_value(vector), 3 - lane);
}

static Arg integer_doubleword(Selector *s, Arg vector, uint64_t lane) {
    if (lane == 0 && is_power9(s)) return EMIT(s, PPC_MFVSRLD, TYPE_I64, vector);
    return EMIT(s, PPC_MFVSRD, TYPE_I64, doubleword_for_transfer(s, vector, lane));
}

static Arg lane_of_register(Selector *s, Arg vector, Type type, uint64_t lane) {
    const uint32_t bits = lane_bits(type);
    if (type == TYPE_F64) return doubleword_for_transfer(s, vector, lane);
    if (type == TYPE_F32) return EMIT(s, PPC_XSCVSPDPN, type, rotated_words(s, vector, 3 - lane));
    if (type == TYPE_I64 || (type == TYPE_I32 && lane == 0)) return integer_doubleword(s, vector, lane);
    if (type == TYPE_I32 && lane != 3) return EMIT(s, PPC_MFVSRWZ, type, rotated_words(s, vector, 2 - lane));
    if (is_power9(s) && bits < 32)
        return EMIT(s, PPC_VEXTURX, type, power_constant(s, TYPE_I64, lane * bits / 8), vector);
    const Arg doubleword = integer_doubleword(s, vector, lane * bits / 64);
    return EMIT(s, PPC_RLDICL, TYPE_I64, doubleword, arg_imm((int64_t)(-(lane * bits) % 64)), arg_imm(64 - bits));
}

static Arg lane_of(Selector *s, Ref vector, Type type, uint64_t lane) {
    const uint32_t size = lane_bytes(type);
    const PowerBytes bytes = power_locate(s, vector, (uint32_t)lane * size, size);
    return lane_of_register(s, bytes.source, type, bytes.first / size);
}

static Arg scaled_index(Selector *s, Ref index, uint32_t shift) {
    if (shift == 0) return arg_value(index);
    return EMIT(s, PPC_RLWINM, TYPE_I32, arg_value(index), arg_imm(shift), arg_imm(0), arg_imm(31 - shift));
}

static Arg splat_of_register(Selector *s, Arg upper, uint32_t bits) {
    if (bits == 64) return EMIT(s, PPC_XXPERMDI, POWER_BYTES, upper, upper, arg_imm(0));
    return EMIT(s, bits == 32 ? PPC_XXSPLTW : PPC_VSPLT, integer_type(bits), upper, arg_imm(64 / bits - 1));
}

// `index` may count from the most significant lane, as mirroring a big-endian index gives.
static Arg variable_lane_of(Selector *s, Ref vector, Ref index, bool is_from_top) {
    const Type type = lane_type(type_of(s->fn, vector));
    const uint32_t size = lane_bytes(type);
    const Arg value = arg_value(vector);
    Arg offset = scaled_index(s, index, floor_log2(size));
    if (is_integer(type) && power_has_instruction(s->target, PPC_VEXTURX, type))
        return EMIT(s, is_from_top ? PPC_VEXTULX : PPC_VEXTURX, type, offset, value);
    if (!is_from_top) offset = EMIT(s, PPC_ADDI, TYPE_I64, offset, arg_imm(size));
    const Arg rotation = EMIT(s, is_from_top ? PPC_LVSL : PPC_LVSR, POWER_BYTES, offset);
    return lane_of_register(s, EMIT(s, PPC_VPERM, POWER_BYTES, value, value, rotation), type, 16 / size - 1);
}

static Arg in_upper_doubleword(Selector *s, Ref scalar) {
    const Node node = *node_at(s->fn, scalar);
    if (node.type == TYPE_F64) return arg_value(scalar);
    if (node.op == OP_LOAD && select_can_fold(s, scalar) && node.type != TYPE_F32)
        return EMIT(s, node.type == TYPE_I64 ? PPC_LXSDX : PPC_LXSIWZX, POWER_BYTES, arg_value(node.args[0]));
    return EMIT(s, node.type == TYPE_F32 ? PPC_XSCVDPSPN : PPC_MTVSRD, POWER_BYTES, arg_value(scalar));
}

static Arg splat_of(Selector *s, Ref scalar, Type lane) {
    const Arg value = arg_value(scalar);
    if (lane == TYPE_I32 && is_power9(s)) return EMIT(s, PPC_MTVSRWS, POWER_BYTES, value);
    if (lane == TYPE_I64 && is_power9(s)) return EMIT(s, PPC_MTVSRDD, POWER_BYTES, value, value);
    return splat_of_register(s, in_upper_doubleword(s, scalar), lane_bits(lane));
}

// A vector whose other lanes are undefined.
static Arg only_lane(Selector *s, Ref scalar, uint64_t lane) {
    const Type type = lane_type(root_type(s));
    const uint64_t position = lane * lane_bits(type);
    if (position == 64 && type == TYPE_F64) return power_emit_copy(s, arg_value(scalar), POWER_VSR);
    if (position == 64 || (position > 64 && type == TYPE_F32)) return in_upper_doubleword(s, scalar);
    if (position == 0 && is_integer(type) && is_power9(s))
        return EMIT(s, PPC_MTVSRDD, POWER_BYTES, arg_value(scalar), arg_value(scalar));
    return splat_of(s, scalar, type);
}

// The integers that make one doubleword, packed in a register; ARG_NONE if all are undefined.
static Arg packed_integers(Selector *s, List scalars, uint32_t first, uint32_t bits) {
    const uint32_t count = first < scalars.count ? min_u32(64 / bits, scalars.count - first) : 0;
    uint64_t constants = 0;
    bool has_constants = false;
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = node_at(s->fn, scalars.items[first + i]);
        if (node->op == OP_CONST) constants |= (const_bits(node) & low_mask(bits)) << i * bits;
        has_constants |= node->op == OP_CONST;
    }
    Arg packed = has_constants ? power_constant(s, TYPE_I64, constants) : arg_none();
    for (uint32_t i = 0; i < count; i++) {
        const Ref ref = scalars.items[first + i];
        const Arg scalar = arg_value(ref), position = arg_imm((int64_t)i * bits);
        if (op_of(s->fn, ref) == OP_UNDEF || op_of(s->fn, ref) == OP_CONST) continue;
        if (packed.kind != ARG_NONE)
            packed = EMIT(s, PPC_RLDIMI, TYPE_I64, packed, scalar, position, arg_imm(64 - bits - position.value));
        else
            packed = i == 0 ? scalar : EMIT(s, PPC_RLDICL, TYPE_I64, scalar, position, arg_imm(0));
    }
    return packed;
}

static Arg joined_doublewords(Selector *s, Arg low, Arg high) {
    return EMIT(s, PPC_XXPERMDI, POWER_BYTES, high, low, arg_imm(0));
}

static Arg vector_of_integers(Selector *s, List scalars, uint32_t bits) {
    Arg low = packed_integers(s, scalars, 0, bits), high = packed_integers(s, scalars, 64 / bits, bits);
    if (low.kind == ARG_NONE) return EMIT(s, PPC_MTVSRD, POWER_BYTES, high.kind == ARG_NONE ? arg_imm(POWER_R0) : high);
    if (is_power9(s)) return EMIT(s, PPC_MTVSRDD, POWER_BYTES, high.kind == ARG_NONE ? low : high, low);
    low = EMIT(s, PPC_MTVSRD, POWER_BYTES, low);
    return joined_doublewords(s, low, high.kind == ARG_NONE ? low : EMIT(s, PPC_MTVSRD, POWER_BYTES, high));
}

static bool is_defined_lane(const Selector *s, List scalars, uint32_t lane) {
    return lane < scalars.count && op_of(s->fn, scalars.items[lane]) != OP_UNDEF;
}

// Two floats in a register's doublewords, with one of them twice if the other is undefined.
static Arg pair_of_floats(Selector *s, List scalars, uint32_t low, uint32_t high) {
    if (!is_defined_lane(s, scalars, high)) high = low;
    if (!is_defined_lane(s, scalars, low)) low = high;
    return joined_doublewords(s, arg_value(scalars.items[low]), arg_value(scalars.items[high]));
}

static Arg vector_of_scalars(Selector *s, const Node *node) {
    const List scalars = node_list(s->fn, node);
    if (is_integer(node->type)) return vector_of_integers(s, scalars, lane_bits(node->type));
    if (lane_bits(node->type) == 64) return pair_of_floats(s, scalars, 0, 1);
    if (scalars.count == 1) return splat_of(s, scalars.items[0], TYPE_F32);
    // Converting pairs would be shorter, but would make signalling NaNs quiet.
    Arg words[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = i == 0 || is_defined_lane(s, scalars, i) ? in_upper_doubleword(s, scalars.items[i]) : words[0];
    if (!is_defined_lane(s, scalars, 2) && !is_defined_lane(s, scalars, 3))
        return EMIT(s, PPC_XXMRGHW, POWER_BYTES, words[1], words[0]);
    const Arg low = EMIT(s, PPC_XXMRGHW, POWER_BYTES, words[1], words[0]);
    return joined_doublewords(s, low, EMIT(s, PPC_XXMRGHW, POWER_BYTES, words[3], words[2]));
}

// For vbpermq, which numbers bits from the most significant and gives zero for a number past them.
static Arg sign_positions(Selector *s, Type type) {
    uint8_t positions[16];
    for (uint32_t i = 0; i < 16; i++)
        positions[i] = (uint8_t)(i < lane_count(type) ? 128 - (i + 1) * lane_bits(type) : 128);
    return arg_value(build_const_bytes(s->constants, POWER_BYTES, positions));
}

// Whether the root's bytes from `at` on are `count` consecutive ones of one value, and all others are `background`'s
// own, or zero if that is NO_REF.
static bool is_field(const ByteOrigins *origins, uint32_t at, uint32_t count, ByteOrigin first, Ref background) {
    for (uint32_t i = 0; i < 16; i++) {
        const ByteOrigin origin = origin_of_byte(origins, i);
        ByteOrigin wanted = {background, background ? i : BYTE_ZERO};
        if (i - at < count) wanted = (ByteOrigin){first.value, first.byte + i - at};
        if (origin.value != wanted.value || origin.byte != wanted.byte) return false;
    }
    return first.value != NO_REF;
}

// A field on its way between anywhere in a register and the low end of its upper doubleword.
static Arg moved_field(Selector *s) {
    static const uint16_t extracts[] = {PPC_VEXTRACTU, PPC_VEXTRACTU, PPC_XXEXTRACTUW, PPC_VEXTRACTD};
    const ByteOrigins origins = byte_origins(s->fn, s->root);
    const ByteOrigin middle = origin_of_byte(&origins, 8);
    for (uint32_t size = 0, count = 1; size < 4; size++, count *= 2)
        if (is_field(&origins, 8, count, middle, NO_REF))
            return EMIT(s, extracts[size], integer_type(8 * count), arg_value(middle.value),
                        arg_imm(16 - count - middle.byte));
    for (uint32_t at = 1; at < 12; at++) {
        const ByteOrigin first = origin_of_byte(&origins, at);
        if (at % 4 == 0 || first.byte != 8) continue;
        const Ref background = origin_of_byte(&origins, 0).value;
        if (background && is_field(&origins, at, 4, first, background))
            return EMIT(s, PPC_XXINSERTW, POWER_BYTES, arg_value(background), arg_value(first.value), arg_imm(12 - at));
    }
    return arg_none();
}

#include "target/power/select_lanes.rules.inc"

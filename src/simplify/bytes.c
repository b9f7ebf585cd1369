// A scalar is shifted and masked. A vector is seen with the widest lanes of which the run is a whole number.
#include "simplify/bytes.h"

enum { WORD_BYTES = 8, MOST_PATCHES = 32 };

Type type_of_bytes(uint32_t size) {
    if (size <= WORD_BYTES) return integer_type(size * 8);
    return vector_of_bytes(integer_type(8U << min_u32(trailing_zeros(size), floor_log2(WORD_BYTES))), size);
}

static Ref as(Builder *b, Type type, Ref value) {
    if (op_of(b->fn, value) == OP_UNDEF) return build_undef(b, type);
    return build_cast(b, OP_BITCAST, type, value);
}

static Ref as_one_integer(Builder *b, Ref value) {
    return as(b, integer_type(type_bits(type_of(b->fn, value))), value);
}

// How many bytes are less significant than the run.
static uint32_t bytes_below(const Builder *b, Type whole, uint32_t offset, Type part) {
    return b->fn->module->layout.big_endian ? type_bytes(whole) - offset - type_bytes(part) : offset;
}

static Type common_lane(Type whole, uint32_t below, Type part) {
    const uint32_t most = UINT32_C(1) << trailing_zeros(type_bytes(whole) | below | type_bytes(part) | WORD_BYTES);
    if (lane_bytes(part) <= most && is_power_of_two(lane_bits(part))) return lane_type(part);
    return lane_bytes(whole) == most ? lane_type(whole) : integer_type(most * 8);
}

static Ref cut_out(Builder *b, Ref value, uint32_t offset, Type type) {
    const Type whole = type_of(b->fn, value);
    if (type_bytes(whole) == type_bytes(type) || op_of(b->fn, value) == OP_UNDEF) return as(b, type, value);
    const uint32_t below = bytes_below(b, whole, offset, type);
    if (!is_vector(whole)) {
        const Ref shifted = build_with_const(b, OP_LSHR, as_one_integer(b, value), below * UINT64_C(8));
        return as(b, type, build_cast(b, OP_TRUNC, integer_type(type_bits(type)), shifted));
    }
    const Type lane = common_lane(whole, below, type);
    const uint32_t first = below / lane_bytes(lane), count = type_bytes(type) / lane_bytes(lane);
    const Ref lanes = as(b, vector_of_bytes(lane, type_bytes(whole)), value);
    return as(b, type, count == 1 ? build_extract(b, lanes, first) : build_slice(b, lanes, first, count));
}

Ref read_bytes(ByteEditor *editor, Ref whole, uint32_t offset, Type type) {
    const Function *fn = editor->b->fn;
    for (uint32_t steps = 0; steps < MOST_PATCHES && whole < editor->patches.count; steps++) {
        const Patch patch = editor->patches.items[whole];
        const uint32_t end = offset + type_bytes(type), patch_end = patch.offset + type_bytes(type_of(fn, patch.part));
        if (patch.part == NO_REF) break;
        if (offset >= patch.offset && end <= patch_end) {
            whole = patch.part;
            offset -= patch.offset;
        } else if (end <= patch.offset || offset >= patch_end) {
            whole = patch.whole;
        } else {
            break;
        }
    }
    return cut_out(editor->b, whole, offset, type);
}

static Ref replace_bits(Builder *b, Ref value, uint32_t below, Ref part) {
    const Type type = integer_type(type_bits(type_of(b->fn, value)));
    const Ref moved = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, type, as_one_integer(b, part)), below);
    if (op_of(b->fn, value) == OP_UNDEF) return moved;
    const Ref run = build_const_bit_range(b, type, below, below + type_bits(type_of(b->fn, part)));
    const Ref others = build_with_const(b, OP_XOR, run, UINT64_MAX);
    return build_binary(b, OP_OR, build_binary(b, OP_AND, as(b, type, value), others), moved);
}

static Ref replace_lanes(Builder *b, Ref value, uint32_t below, Ref part) {
    const Type whole = type_of(b->fn, value), lane = common_lane(whole, below, type_of(b->fn, part));
    const uint32_t first = below / lane_bytes(lane), count = type_bytes(type_of(b->fn, part)) / lane_bytes(lane);
    const uint32_t total = type_bytes(whole) / lane_bytes(lane);
    const Ref lanes = as(b, vector_type(lane, total), value);
    if (count == 1) return build_insert(b, lanes, as(b, lane, part), first);
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, total);
    for (uint32_t i = 0; i < total; i++) mask[i] = i < count ? (int32_t)i : MASK_UNDEF;
    const Ref padded = build_shuffle(b, as(b, vector_type(lane, count), part), NO_REF, mask, total);
    for (uint32_t i = 0; i < total; i++) mask[i] = (int32_t)(i - first < count ? total + i - first : i);
    return build_shuffle(b, lanes, padded, mask, total);
}

Ref replace_bytes(ByteEditor *editor, Ref whole, uint32_t offset, Ref part) {
    Builder *b = editor->b;
    const Type type = type_of(b->fn, whole);
    if (op_of(b->fn, part) == OP_UNDEF) return whole;
    const uint32_t below = bytes_below(b, type, offset, type_of(b->fn, part));
    const bool is_all = type_bytes(type) == type_bytes(type_of(b->fn, part));
    const Ref patched = is_all            ? part
                        : is_vector(type) ? replace_lanes(b, whole, below, part)
                                          : replace_bits(b, whole, below * 8, part);
    const Ref result = as(b, type, patched);
    if (result == part) return result;
    // The same node may be a value of the program's, whose other bytes are zero.
    if (!is_vector(type) && op_of(b->fn, whole) == OP_UNDEF) whole = build_const(b, type, 0);
    while (editor->patches.count <= result) ARRAY_PUSH(b->fn->arena, editor->patches, (Patch){0});
    editor->patches.items[result] = (Patch){whole, part, offset};
    return result;
}

Ref repeat_byte(Builder *b, Type type, Ref byte) {
    const uint32_t size = type_bytes(type);
    if (size > WORD_BYTES) return as(b, type, build_cast(b, OP_SPLAT, vector_type(TYPE_I8, size), byte));
    return as(b, type,
              build_with_const(b, OP_MUL, build_cast(b, OP_ZEXT, integer_type(size * 8), byte), repeat_bits(1, 8)));
}

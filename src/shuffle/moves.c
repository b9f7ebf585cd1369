// What each shape of move does to bytes.
#include "shuffle/moves.h"

#include "base/order.h"

uint32_t move_operand_count(const Move *move) {
    switch (move->shape) {
    case SHAPE_PICK: return move->variant == PICK_FROM_TWO ? 2 : 1;
    case SHAPE_TABLE: return move->variant;
    case SHAPE_BLEND:
    case SHAPE_INSERT:
    case SHAPE_SELECT:
    case SHAPE_OR: return 2;
    default: return move->shape < SHAPE_SHIFT_UP ? 2 : 1;
    }
}

ParameterRange move_parameters(const Move *move, uint32_t width) {
    const uint32_t span = min_u32(move->span, width);
    switch (move->shape) {
    case SHAPE_WINDOW:
    case SHAPE_INSERT_UP:
    case SHAPE_INSERT_DOWN:
    case SHAPE_SHIFT_UP:
    case SHAPE_SHIFT_DOWN:
    case SHAPE_ROTATE_UP: return (ParameterRange){move->unit, move->unit, span};
    case SHAPE_PAIR: return (ParameterRange){0, 1, 1U << 2 * width / span};
    case SHAPE_SPLAT: return (ParameterRange){0, 1, move->variant ? 1U : move->span / move->unit};
    default: return (ParameterRange){0, 1, 1};
    }
}

enum { B = MASK_BYTES }; // added to a byte of the second operand

// Byte j of a span, for the shapes that interleave lanes or undo that.
static uint32_t woven_byte(uint32_t shape, uint32_t variant, uint32_t unit, uint32_t span, uint32_t j) {
    const uint32_t within = j & (unit - 1), half = span / 2;
    if (shape == SHAPE_ZIP) return (j & unit ? B : 0) + variant * half + (j / 2 & -unit) + within;
    if (shape == SHAPE_TRANSPOSE) return (j & unit ? B : 0) + (j & ~unit) + variant * unit;
    return (j & half ? B : 0) + (j & (half - 1) & -unit) * 2 + variant * unit + within;
}

static uint32_t picked_byte(const Move *move, uint32_t span, uint32_t p, uint32_t i) {
    if (move->variant == (i & span ? PICK_IN_EVEN_SPANS : PICK_IN_ODD_SPANS)) return i;
    const uint32_t lanes = span / move->unit, lane = i % span / move->unit;
    const uint32_t operand = move->variant == PICK_FROM_TWO && i & span / 2 ? B : 0;
    return operand + (i & -span) + (p >> lane * floor_log2(lanes)) % lanes * move->unit + i % move->unit;
}

static uint32_t inserted_byte(uint32_t unit, InsertParameter p, uint32_t i) {
    if ((uint32_t)p.zeroed >> i / unit & 1) return BYTE_ZERO;
    return i / unit == p.to ? B + p.from * unit + i % unit : i;
}

static uint32_t widened_byte(const Move *move, uint32_t width, uint32_t i) {
    const uint32_t j = i % move->span - (move->variant & WIDEN_TO_HIGH ? move->unit : 0);
    if (j >= move->unit) return BYTE_ZERO;
    return (move->variant & WIDEN_FROM_HIGH ? width / 2 : 0) + i / move->span * move->unit + j;
}

static uint32_t moved_byte(const Move *move, uint32_t width, uint32_t p, uint32_t i) {
    const uint32_t unit = move->unit, span = min_u32(move->span, width), half = span / 2;
    const uint32_t j = i & (span - 1), base = i - j, within = i & (unit - 1);
    switch (move->shape) {
    case SHAPE_WINDOW: return j + p < span ? i + p : B + i + p - span;
    case SHAPE_PAIR: return (j & half ? B : 0) + (i & ~half) + (p >> i / half & 1) * half;
    case SHAPE_REPLACE_LOW: return j < unit ? B + i : i;
    case SHAPE_INSERT_UP: return j < p ? i : B + i - p;
    case SHAPE_INSERT_DOWN: return j + p < span ? B + i + p : i;
    case SHAPE_SHIFT_UP: return j < p ? BYTE_ZERO : i - p;
    case SHAPE_SHIFT_DOWN: return j + p < span ? i + p : BYTE_ZERO;
    case SHAPE_ROTATE_UP: return base + ((j - p) & (span - 1));
    case SHAPE_REVERSE: return i ^ (span - unit);
    case SHAPE_SPLAT: return p * unit + within;
    case SHAPE_WIDEN: return widened_byte(move, width, i);
    case SHAPE_NARROW: return (i - within) * 2 + move->variant * unit + within;
    case SHAPE_KEEP_LOW: return i < unit ? i : BYTE_ZERO;
    case SHAPE_UPPER: return i < unit ? (move->variant + 1U) * unit + i : BYTE_ZERO;
    case SHAPE_TRUNCATE: return i / unit * span < width ? i / unit * span + within : BYTE_ZERO;
    case SHAPE_HALVES: {
        const uint32_t label = woven_byte(move->variant, j / half, unit, half, j % half);
        return label_source(label) * half + label_byte(label);
    }
    case SHAPE_PICK: return picked_byte(move, span, p, i);
    case SHAPE_BLEND: return p >> i / unit % 8 & 1 ? B + i : i;
    case SHAPE_INSERT: return inserted_byte(unit, unpack_insert(p), i);
    default: return base + woven_byte(move->shape, move->variant, unit, span, j);
    }
}

ByteMask move_pattern(const MoveUse *use) {
    if (shape_has_constant(use->move->shape)) return use->control;
    ByteMask pattern = mask_of_anything();
    const uint32_t unit = use->move->unit;
    for (uint32_t start = 0; start < use->width; start += unit) {
        const uint32_t label = moved_byte(use->move, use->width, use->parameter, start);
        for (uint32_t i = 0; i < unit; i++)
            pattern.bytes[start + i] = (uint8_t)(label == BYTE_ZERO ? label : label + i);
    }
    return pattern;
}

Places move_required_zeros(const Move *move, uint32_t width) {
    if (move->shape != SHAPE_PACK) return 0;
    return (Places)repeat_bits(place_range(move->unit, move->unit), 2U * move->unit) & place_range(0, width);
}

void move_table_indices(const MoveUse *use, uint8_t zero, uint8_t *indices) {
    const uint32_t unit = use->move->unit, span = use->move->span;
    const uint32_t shift = trailing_zeros(unit), span_shift = trailing_zeros(span);
    const ByteMask control = use->control;
    memset(indices, 0, use->width);
    for (uint32_t i = 0, width = use->width; i < width; i++) {
        const uint32_t label = control.bytes[i];
        if (label < BYTE_ZERO)
            indices[i & -unit] = (uint8_t)((label_source(label) << span_shift | (label & (span - 1))) >> shift);
        else if (label == BYTE_ZERO)
            indices[i & -unit] = zero;
    }
}

void move_selector(const MoveUse *use, uint8_t *bytes) {
    const uint32_t last = move_operand_count(use->move) - 1;
    for (uint32_t i = 0; i < use->width; i++) {
        // A free byte copies the other half, since a constant that repeats is easier to make.
        const uint32_t label = use->control.bytes[use->control.bytes[i] == BYTE_ANY ? i ^ 8 : i];
        bytes[i] = label_source(label) == last ? 0xFF : 0;
    }
}

uint64_t move_mask_bits(const MoveUse *use) {
    const Places taken = places_from(&use->control, move_operand_count(use->move) - 1);
    uint64_t bits = 0;
    FOR_EACH_PLACE(i, taken) bits |= UINT64_C(1) << i / use->move->unit;
    return bits;
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(SHAPE_REPLACE_LOW, SHAPE_INSERT_UP, SHAPE_INSERT_DOWN, SHAPE_SHIFT_UP, SHAPE_SHIFT_DOWN);
ASSERT_IN_A_ROW(SHAPE_HALVES, SHAPE_PICK, SHAPE_BLEND, SHAPE_INSERT, SHAPE_TABLE, SHAPE_SELECT, SHAPE_CLEAR, SHAPE_OR);

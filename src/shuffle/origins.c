// Where each byte of a shuffle, cast, byte shift or constant mask comes from.
#include "shuffle/origins.h"

#include "ir/lane_map.h"

enum { MAX_ZERO_DEPTH = 4 };

static const ByteOrigin zero_byte = {NO_REF, BYTE_ZERO}, any_byte = {NO_REF, BYTE_ANY};

static uint32_t constant_byte(const Function *fn, Ref constant, uint32_t byte) {
    const uint32_t size = lane_bytes(type_of(fn, constant));
    return const_lane(fn, constant, byte / size) >> byte % size * 8 & 0xFF;
}

static bool is_byte_selector(const Function *fn, Ref ref) {
    if (!is_constant(fn, ref)) return false;
    for (uint32_t byte = 0; byte < type_bytes(type_of(fn, ref)); byte++)
        if (constant_byte(fn, ref, byte) % 0xFF) return false;
    return true;
}

static bool shifts_whole_bytes(const Function *fn, const Node *node) {
    const Node *count = node_at(fn, node->args[1]);
    return count->op == OP_CONST && const_bits(count) % 8 == 0 && const_bits(count) < lane_bits(node->type);
}

// All but `or`.
static bool moves_bytes_alone(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    switch (node->op) {
    case OP_BITCAST:
    case OP_VIEW: return is_vector(type_of(fn, node->args[0]));
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_BSWAP: return true;
    case OP_SHL:
    case OP_LSHR:
    case OP_ROTL:
    case OP_ROTR: return shifts_whole_bytes(fn, node);
    case OP_AND: return is_byte_selector(fn, node->args[1]);
    default: return op_is_shuffle((Op)node->op);
    }
}

static bool is_zero_within(const Function *fn, ByteOrigin origin, uint32_t depth) {
    if (!origin.value || depth == 0) return origin.byte == BYTE_ZERO;
    const Node *node = node_at(fn, origin.value);
    if (node->op == OP_OR)
        return is_zero_within(fn, (ByteOrigin){node->args[0], origin.byte}, depth - 1) &&
               is_zero_within(fn, (ByteOrigin){node->args[1], origin.byte}, depth - 1);
    return moves_bytes_alone(fn, origin.value) &&
           is_zero_within(fn, byte_origin(fn, origin.value, origin.byte), depth - 1);
}

static bool is_zero_byte(const Function *fn, Ref ref, uint32_t byte) {
    return is_zero_within(fn, (ByteOrigin){ref, byte}, MAX_ZERO_DEPTH);
}

bool moves_bytes(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (!is_vector(node->type)) return false;
    if (node->op != OP_OR) return moves_bytes_alone(fn, ref);
    for (uint32_t byte = 0; byte < type_bytes(node->type); byte++)
        if (!is_zero_byte(fn, node->args[0], byte) && !is_zero_byte(fn, node->args[1], byte)) return false;
    return true;
}

bool renames_bytes(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (node->op == OP_SLICE) return node->args[1] == 0;
    return (node->op == OP_BITCAST || node->op == OP_VIEW) && is_vector(node->type) && moves_bytes_alone(fn, ref);
}

static inline ByteOrigin shuffled_byte(const Function *fn, const Node *node, uint32_t byte) {
    const uint32_t size = lane_bytes(node->type);
    const LaneSource source = shuffle_lane_source(fn, node, byte >> floor_log2(size));
    if (!source.vector) return source.lane == MASK_ZERO ? zero_byte : any_byte;
    return (ByteOrigin){source.vector, (uint32_t)source.lane * size + (byte & (size - 1))};
}

static ByteOrigin operand_byte(const Function *fn, Ref ref, uint32_t byte) {
    const Node *node = node_at(fn, ref);
    if (op_is_shuffle((Op)node->op)) return shuffled_byte(fn, node, byte);
    const Ref x = node->args[0];
    const uint32_t size = lane_bytes(node->type), within = byte & (size - 1), start = byte - within;
    const uint32_t lane = byte >> floor_log2(size);

    const uint32_t x_size = lane_bytes(type_of(fn, x));
    const uint32_t count = op_operand_count((Op)node->op) > 1 ? node_at(fn, node->args[1])->args[0] / 8 : 0;
    switch (node->op) {
    case OP_ZEXT:
    case OP_TRUNC: return within < x_size ? (ByteOrigin){x, lane * x_size + within} : zero_byte;
    case OP_BSWAP: return (ByteOrigin){x, byte ^ (size - 1)};
    case OP_SHL: return within >= count ? (ByteOrigin){x, byte - count} : zero_byte;
    case OP_LSHR: return within + count < size ? (ByteOrigin){x, byte + count} : zero_byte;
    case OP_ROTL: return (ByteOrigin){x, start + (within - count) % size};
    case OP_ROTR: return (ByteOrigin){x, start + (within + count) % size};
    case OP_AND: return constant_byte(fn, node->args[1], byte) ? (ByteOrigin){x, byte} : zero_byte;
    case OP_OR: return (ByteOrigin){node->args[is_zero_byte(fn, x, byte)], byte};
    default: return byte < type_bytes(type_of(fn, x)) ? (ByteOrigin){x, byte} : any_byte;
    }
}

ByteOrigin byte_origin(const Function *fn, Ref ref, uint32_t byte) {
    const ByteOrigin origin = operand_byte(fn, ref, byte);
    if (op_of(fn, origin.value) == OP_UNDEF) return any_byte;
    return is_constant(fn, origin.value) && !constant_byte(fn, origin.value, origin.byte) ? zero_byte : origin;
}

static void drop_known_bytes(const Function *fn, Origin *origin, ByteMask *bytes) {
    if (op_of(fn, origin->value) == OP_UNDEF) {
        *bytes = mask_filled(bytes, origin->places, BYTE_ANY);
        origin->places = 0;
    } else if (is_constant(fn, origin->value)) {
        FOR_EACH_PLACE(i, origin->places) {
            if (constant_byte(fn, origin->value, bytes->bytes[i])) continue;
            bytes->bytes[i] = BYTE_ZERO;
            origin->places &= ~(UINT32_C(1) << i);
        }
    }
}

void trace_to_operands(const Function *fn, Origin origin, ByteMask *bytes, Origin operands[2]) {
    const Node node = *node_at(fn, origin.value);
    ByteMask traced = *bytes;
    Places first = origin.places, sourced = origin.places;
    if (!renames_bytes(fn, origin.value) || type_bytes(node.type) > type_bytes(type_of(fn, node.args[0]))) {
        FOR_EACH_PLACE(i, origin.places) {
            const ByteOrigin from = node.op == OP_SHUFFLE ? shuffled_byte(fn, &node, traced.bytes[i])
                                                          : operand_byte(fn, origin.value, traced.bytes[i]);
            traced.bytes[i] = (uint8_t)from.byte;
            first ^= (Places)(from.value != node.args[0]) << i;
            sourced ^= (Places)(from.value == NO_REF) << i;
        }
    }
    *bytes = traced;
    operands[0] = (Origin){node.args[0], first};
    operands[1] = (Origin){node.args[1], sourced & ~first};
    for (uint32_t k = 0; k < 2; k++)
        if (operands[k].places) drop_known_bytes(fn, &operands[k], bytes);
}

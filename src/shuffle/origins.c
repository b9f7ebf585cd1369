// Where each byte of a shuffle, cast, byte shift or constant mask comes from.
#include "shuffle/origins.h"

enum { MAX_ZERO_DEPTH = 4 };

static Places places_of_value(const Function *fn, Ref ref) { return place_range(0, type_bytes(type_of(fn, ref))); }

// A mask that is written a lane at a time, in order. Each write has eight bytes, and the next covers the excess.
typedef union {
    ByteMask mask;
    uint8_t bytes[MASK_BYTES + 8];
} LaneWriter;

static void write_lane(LaneWriter *writer, uint32_t place, uint64_t bytes) {
    bytes = as_little_endian(bytes);
    memcpy(writer->bytes + place, &bytes, sizeof bytes);
}

static uint64_t labels_from(uint32_t first) { return in_each_byte(first) + UINT64_C(0x0706050403020100); }

// The constant's own bytes, not labels. What follows them is junk.
static ByteMask constant_bytes(const Function *fn, Ref constant) {
    const Type type = type_of(fn, constant);
    const uint32_t size = lane_bytes(type);
    LaneWriter writer = {.bytes = {0}};
    for (uint32_t lane = 0; lane < lane_count(type); lane++)
        write_lane(&writer, lane * size, const_lane(fn, constant, lane));
    return writer.mask;
}

static Places zeros_of_constant(const Function *fn, Ref constant) {
    const ByteMask bytes = constant_bytes(fn, constant);
    return places_labelled(&bytes, 0);
}

static bool is_byte_selector(const Function *fn, Ref ref) {
    if (!is_constant(fn, ref)) return false;
    const ByteMask bytes = constant_bytes(fn, ref);
    return !(places_of_value(fn, ref) & ~places_labelled(&bytes, 0) & ~places_labelled(&bytes, 0xFF));
}

static bool shifts_whole_bytes(const Function *fn, const Node *node) {
    const Node *count = node_at(fn, node->args[1]);
    return count->op == OP_CONST && const_bits(count) % 8 == 0 && const_bits(count) < lane_bits(node->type);
}

// Whether a ByteMask can describe the node and its operands.
static bool is_within_masks(const Function *fn, const Node *node) {
    uint32_t widest = type_bytes(node->type);
    for (uint32_t k = 0; k < op_operand_count((Op)node->op); k++)
        widest = max_u32(widest, type_bytes(type_of(fn, node->args[k])));
    return widest <= MASK_BYTES && !is_mask(node->type);
}

// All but `or`.
static bool moves_bytes_alone(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (!is_within_masks(fn, node)) return false;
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

// Those of the places whose label names one of these bytes.
static Places places_that_read(const ByteMask *mask, Places places, Places bytes) {
    Places reading = 0;
    FOR_EACH_PLACE(i, bytes ? places : 0) reading |= (bytes >> label_byte(mask->bytes[i]) & 1) << i;
    return reading;
}

// The bytes that are seen to be zero by looking through at most `depth` nodes.
static Places zero_bytes(const Function *fn, Ref ref, uint32_t depth) {
    if (depth == 0) return 0;
    const Node *node = node_at(fn, ref);
    if (node->op == OP_OR) {
        const Places zeros = zero_bytes(fn, node->args[0], depth - 1);
        return zeros ? zeros & zero_bytes(fn, node->args[1], depth - 1) : 0;
    }
    if (!moves_bytes_alone(fn, ref)) return 0;
    const ByteOrigins origins = byte_origins(fn, ref);
    Places zeros = places_labelled(&origins.bytes, BYTE_ZERO);
    for (uint32_t k = 0; k < 2; k++) {
        const Places places = places_from(&origins.bytes, k);
        if (places) zeros |= places_that_read(&origins.bytes, places, zero_bytes(fn, origins.operands[k], depth - 1));
    }
    return zeros;
}

bool moves_bytes(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (!is_vector(node->type)) return false;
    if (node->op != OP_OR) return moves_bytes_alone(fn, ref);
    if (!is_within_masks(fn, node)) return false;
    const Places zeros = zero_bytes(fn, node->args[0], MAX_ZERO_DEPTH) | zero_bytes(fn, node->args[1], MAX_ZERO_DEPTH);
    return !(places_of_value(fn, ref) & ~zeros);
}

bool renames_bytes(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (node->op == OP_SLICE) return node->args[1] == 0 && is_within_masks(fn, node);
    return (node->op == OP_BITCAST || node->op == OP_VIEW) && is_vector(node->type) && moves_bytes_alone(fn, ref);
}

static ByteMask shuffled_bytes(const Function *fn, const Node *shuffle) {
    const uint32_t size = lane_bytes(shuffle->type), lanes = lane_count(shuffle->type);
    const uint32_t first_lanes = lane_count(type_of(fn, shuffle->args[0])), gap = MASK_BYTES - first_lanes * size;
    const int32_t *indices = shuffle_mask(fn, shuffle);
    LaneWriter writer = {.bytes = {0}};
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const uint32_t index = (uint32_t)indices[lane];
        write_lane(&writer, lane * size,
                   indices[lane] >= 0 ? labels_from(index * size + (index < first_lanes ? 0 : gap))
                                      : in_each_byte(indices[lane] == MASK_ZERO ? BYTE_ZERO : BYTE_ANY));
    }
    return writer.mask;
}

static ByteMask resized_lanes(Type from, Type to) {
    const uint32_t old_size = lane_bytes(from), size = lane_bytes(to);
    const uint64_t kept = low_mask(8 * old_size), zeros = in_each_byte(BYTE_ZERO) & ~kept;
    LaneWriter writer = {.bytes = {0}};
    for (uint32_t lane = 0; lane < lane_count(to); lane++)
        write_lane(&writer, lane * size, (labels_from(lane * old_size) & kept) | zeros);
    return writer.mask;
}

// The identity, with each byte's number within its lane flipped by `flip`, and then advanced by `step`, wrapping.
static ByteMask turned_lanes(uint32_t size, uint32_t flip, uint32_t step) {
    const uint8_t within = (uint8_t)(size - 1);
    ByteMask turned;
    FOR_EACH_PART(p) {
        const MaskPart own = part_of(&identity_mask, p);
        set_part(&turned, p, (own & (uint8_t)~within) | (((own ^ (uint8_t)flip) + (uint8_t)step) & within));
    }
    return turned;
}

static ByteMask shifted_lanes(const Function *fn, const Node *node) {
    const uint32_t size = lane_bytes(node->type), count = (uint32_t)const_bits(node_at(fn, node->args[1])) / 8;
    const ByteMask rotated = turned_lanes(size, 0, node->op == OP_SHL || node->op == OP_ROTL ? -count : count);
    if (node->op == OP_ROTL || node->op == OP_ROTR) return rotated;
    const Places emptied = place_range(node->op == OP_SHL ? 0 : size - count, count);
    return mask_filled(&rotated, lane_starts(size) * emptied, BYTE_ZERO);
}

static ByteMask identity_plus(Places places, uint32_t addend) {
    ByteMask mask = identity_mask;
    mask_add(&mask, places, (uint8_t)addend);
    return mask;
}

// What lies past the node's last byte is junk.
static ByteMask operand_bytes(const Function *fn, const Node *node) {
    const Type first = type_of(fn, node->args[0]);
    const uint32_t size = lane_bytes(node->type);
    const Places past_first = ~places_of_value(fn, node->args[0]);
    switch (node->op) {
    case OP_SHUFFLE: return shuffled_bytes(fn, node);
    case OP_CONCAT: return identity_plus(past_first, MASK_BYTES - type_bytes(first));
    case OP_SLICE: return identity_plus(ALL_PLACES, node->args[1] * size);
    case OP_SPLAT_LANE: {
        ByteMask splat;
        const MaskPart bytes = (part_of(&identity_mask, 0) & (uint8_t)(size - 1)) + (uint8_t)(node->args[1] * size);
        FOR_EACH_PART(p) set_part(&splat, p, bytes);
        return splat;
    }
    case OP_ZEXT:
    case OP_TRUNC: return resized_lanes(first, node->type);
    case OP_BSWAP: return turned_lanes(size, size - 1, 0);
    case OP_SHL:
    case OP_LSHR:
    case OP_ROTL:
    case OP_ROTR: return shifted_lanes(fn, node);
    case OP_AND: return mask_filled(&identity_mask, zeros_of_constant(fn, node->args[1]), BYTE_ZERO);
    case OP_OR: return identity_plus(zero_bytes(fn, node->args[0], MAX_ZERO_DEPTH), byte_label(1, 0));
    default: return mask_filled(&identity_mask, past_first, BYTE_ANY);
    }
}

ByteOrigins byte_origins(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    const ByteMask with_junk = operand_bytes(fn, node);
    ByteMask bytes = mask_filled(&with_junk, ~places_of_value(fn, ref), BYTE_ANY);
    for (uint32_t k = 0; k < 2; k++) {
        const Ref operand = node->args[k];
        const Places places = places_from(&bytes, k);
        if (!places) continue;
        if (op_of(fn, operand) == OP_UNDEF) bytes = mask_filled(&bytes, places, BYTE_ANY);
        if (is_constant(fn, operand))
            bytes = mask_filled(&bytes, places_that_read(&bytes, places, zeros_of_constant(fn, operand)), BYTE_ZERO);
    }
    return (ByteOrigins){bytes, {node->args[0], node->args[1]}};
}

// Whether the node gives each byte of an operand in which none is known.
static bool is_transparent(const Function *fn, Ref ref) {
    const Ref operand = arg_of(fn, ref, 0);
    return renames_bytes(fn, ref) && type_bytes(type_of(fn, ref)) <= type_bytes(type_of(fn, operand)) &&
           op_of(fn, operand) != OP_UNDEF && !is_constant(fn, operand);
}

void trace_to_operands(const Function *fn, Origin origin, ByteMask *bytes, Origin operands[2]) {
    if (is_transparent(fn, origin.value)) {
        operands[0] = (Origin){arg_of(fn, origin.value, 0), origin.places};
        operands[1] = (Origin){NO_REF, 0};
        return;
    }
    const ByteOrigins origins = byte_origins(fn, origin.value);
    ByteMask traced = origins.bytes;
    FOR_EACH_PLACE(i, origin.places & ~places_alike(bytes, &identity_mask, 0xFF))
    traced.bytes[i] = origins.bytes.bytes[bytes->bytes[i]];
    for (uint32_t k = 0; k < 2; k++)
        operands[k] = (Origin){origins.operands[k], places_from(&traced, k) & origin.places};
    mask_add(&traced, operands[1].places, (uint8_t)-byte_label(1, 0));
    mask_take(bytes, origin.places, &traced);
}

// The meanings of the operations in ops/x86.def.
#include <math.h>

#include "interp/lanes.h"
#include "ir/float_environment.h"

static int64_t clamp(int64_t value, int64_t least, int64_t greatest) {
    return value < least ? least : value > greatest ? greatest : value;
}

static uint32_t lanes_per_block(Type type) { return 128 / lane_bits(type); }

// The shared operation `op` on single lanes, whose type is the result's lane type.
static uint64_t apply(const Evaluation *e, Op op, Value x, Value y, Value z) {
    const Type type = vector_type(e->node->type, 1);
    const Node node = {.op = (uint16_t)op, .type = type};
    uint64_t result = 0;
    evaluate(e->module, &node, (const Value[]){{type, x.words}, {type, y.words}, {type, z.words}}, e->flags, &result);
    return result;
}

static uint64_t apply_binary(const Evaluation *e, Op op, Value x, Value y) { return apply(e, op, x, y, y); }

// For the operations whose blocks are half from a and half from b: the operand, and where its block starts.
static Value operand_of_half(const Evaluation *e, uint32_t lane, uint32_t *block, uint32_t *position) {
    const uint32_t count = lanes_per_block(e->node->type);
    *block = lane / count * lanes_per_block(e->operands[0].type);
    *position = lane % (count / 2);
    return e->operands[lane % count >= count / 2];
}

static uint64_t pack(const Evaluation *e, uint32_t lane) {
    uint32_t block, position;
    const Value source = operand_of_half(e, lane, &block, &position);
    const int64_t value = signed_lane(source, block + position), all = (int64_t)low_mask(lane_bits(e->node->type));
    return (uint64_t)(e->node->op == OP_PACKUS ? clamp(value, 0, all) : clamp(value, -all / 2 - 1, all / 2));
}

static uint64_t horizontal(const Evaluation *e, uint32_t lane) {
    uint32_t block, position;
    const Value source = operand_of_half(e, lane, &block, &position);
    const uint32_t first = block + 2 * position;
    return apply_binary(e, (Op)e->node->aux, lane_value(source, first), lane_value(source, first + 1));
}

static uint64_t shift_by_low_bits(const Evaluation *e, uint32_t lane) {
    const uint32_t bits = lane_bits(e->node->type);
    uint64_t count = 0;
    for (uint32_t i = 0; i < 8; i++) count |= (uint64_t)value_byte(e->operands[1], i) << 8 * i;
    if (e->node->op == OP_PSRA)
        return (uint64_t)(signed_lane(e->operands[0], lane) >> (count < bits ? count : bits - 1));
    const uint64_t value = unsigned_lane(e->operands[0], lane);
    return count >= bits ? 0 : e->node->op == OP_PSLL ? value << count : value >> count;
}

static uint64_t sum_of_byte_products(const Evaluation *e, uint32_t lane) {
    int64_t sum = 0;
    for (uint32_t i = 2 * lane; i < 2 * lane + 2; i++)
        sum += (int64_t)unsigned_lane(e->operands[0], i) * signed_lane(e->operands[1], i);
    return (uint64_t)clamp(sum, INT16_MIN, INT16_MAX);
}

static uint64_t sum_of_differences(const Evaluation *e, uint32_t lane) {
    const uint32_t block = lane / 8, choice = e->node->args[2] >> 3 * block;
    const uint32_t sliding = 16 * block + (choice & 4) + lane % 8, fixed = 16 * block + 4 * (choice & 3);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t x = value_byte(e->operands[0], sliding + i), y = value_byte(e->operands[1], fixed + i);
        sum += max_u32(x, y) - min_u32(x, y);
    }
    return sum;
}

static uint64_t least_and_position(Value x, uint32_t lane) {
    uint32_t position = 0;
    for (uint32_t i = 1; i < lane_count(x.type); i++)
        if (unsigned_lane(x, i) < unsigned_lane(x, position)) position = i;
    return lane == 0 ? unsigned_lane(x, position) : lane == 1 ? position : 0;
}

static uint64_t convert(const Evaluation *e, uint32_t lane) {
    const uint32_t bits = lane_bits(e->node->type);
    const double number = float_lane(e, e->operands[0], lane), limit = ldexp(1, (int)bits - 1);
    const double whole = e->node->op == OP_CVT ? nearbyint(number) : trunc(number);
    return whole >= -limit && whole < limit ? (uint64_t)(int64_t)whole : UINT64_C(1) << (bits - 1);
}

static uint64_t compare(const Evaluation *e, uint32_t lane) {
    if (e->node->op == OP_CMPS && lane) return unsigned_lane(e->operands[0], lane);
    const Node node = {.op = OP_FCMP, .aux = (uint16_t)cmpp_predicate(e->node->args[2]), .type = TYPE_I1};
    const Value operands[] = {lane_value(e->operands[0], lane), lane_value(e->operands[1], lane)};
    uint64_t holds = 0;
    evaluate(e->module, &node, operands, 0, &holds);
    return 0 - holds;
}

static uint64_t alternate(const Evaluation *e, uint32_t lane) {
    const Value x = lane_value(e->operands[0], lane), y = lane_value(e->operands[1], lane);
    if (e->node->op == OP_ADDSUB) return apply_binary(e, lane & 1 ? OP_FADD : OP_FSUB, x, y);
    const uint64_t addend = unsigned_lane(e->operands[2], lane) ^ (uint64_t)!(lane & 1) << (lane_bits(x.type) - 1);
    return apply(e, OP_FMA, x, y, (Value){x.type, &addend});
}

static uint64_t dot_product(const Evaluation *e, uint32_t lane) {
    const uint32_t count = lanes_per_block(e->node->type), block = lane - lane % count, choice = e->node->args[2];
    const Type type = lane_type(e->node->type);
    uint64_t terms[4] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (choice >> (4 + i) & 1)
            terms[i] =
                apply_binary(e, OP_FMUL, lane_value(e->operands[0], block + i), lane_value(e->operands[1], block + i));
    for (uint32_t left = count; left > 1; left /= 2)
        for (size_t i = 0; i < left / 2; i++)
            terms[i] = apply_binary(e, OP_FADD, (Value){type, &terms[2 * i]}, (Value){type, &terms[2 * i + 1]});
    return choice >> lane % count & 1 ? terms[0] : 0;
}

static uint64_t move_bits(uint64_t value, uint64_t mask, bool deposits) {
    uint64_t result = 0;
    for (uint32_t packed = 0; mask; mask &= mask - 1, packed++) {
        const uint32_t spread = trailing_zeros(mask);
        result |= deposits ? (value >> packed & 1) << spread : (value >> spread & 1) << packed;
    }
    return result;
}

static uint64_t permute_in_block(const Evaluation *e, uint32_t lane) {
    const uint32_t count = lanes_per_block(e->node->type), index = (uint32_t)unsigned_lane(e->operands[1], lane);
    return unsigned_lane(e->operands[0], lane - lane % count + (count == 2 ? index >> 1 : index) % count);
}

static uint64_t bit_field(uint64_t value, uint64_t control) {
    const uint8_t start = (uint8_t)control, length = (uint8_t)(control >> 8);
    return start < 64 ? value >> start & low_mask(length) : 0;
}

static uint64_t times_sign(uint64_t value, int64_t sign) { return sign < 0 ? 0 - value : sign ? value : 0; }

static bool evaluate_lane(const Evaluation *e, uint32_t lane) {
    const Value *operands = e->operands;
    uint64_t bits;
    switch (e->node->op) {
    case OP_PACKSS:
    case OP_PACKUS: bits = pack(e, lane); break;
    case OP_HORIZONTAL: bits = horizontal(e, lane); break;
    case OP_PSLL:
    case OP_PSRL:
    case OP_PSRA: bits = shift_by_low_bits(e, lane); break;
    case OP_PMADDUBSW: bits = sum_of_byte_products(e, lane); break;
    case OP_PSIGN: bits = times_sign(unsigned_lane(operands[0], lane), signed_lane(operands[1], lane)); break;
    case OP_MPSADBW: bits = sum_of_differences(e, lane); break;
    case OP_PHMINPOSUW: bits = least_and_position(operands[0], lane); break;
    case OP_PERMIL: bits = permute_in_block(e, lane); break;
    case OP_PERMD: bits = unsigned_lane(operands[0], unsigned_lane(operands[1], lane) & 7); break;
    case OP_CVTT:
    case OP_CVT: bits = convert(e, lane); break;
    case OP_CMPP:
    case OP_CMPS: bits = compare(e, lane); break;
    case OP_RCP: set_float_lane(e, lane, 1 / float_lane(e, operands[0], lane)); return true;
    case OP_RSQRT: set_float_lane(e, lane, 1 / sqrt(float_lane(e, operands[0], lane))); return true;
    case OP_ADDSUB:
    case OP_FMADDSUB: bits = alternate(e, lane); break;
    case OP_DOT_PRODUCT: bits = dot_product(e, lane); break;
    case OP_PDEP:
    case OP_PEXT:
        bits = move_bits(unsigned_lane(operands[0], lane), unsigned_lane(operands[1], lane), e->node->op == OP_PDEP);
        break;
    case OP_BZHI: bits = bit_field(unsigned_lane(operands[0], lane), unsigned_lane(operands[1], lane) << 8); break;
    case OP_BEXTR: bits = bit_field(unsigned_lane(operands[0], lane), unsigned_lane(operands[1], lane)); break;
    default: return false;
    }
    set_lane(e, lane, bits);
    return true;
}

static void compute_with_carry(const Evaluation *e) {
    const uint64_t x = *e->operands[0].words, y = *e->operands[1].words, carry = (uint8_t)*e->operands[2].words != 0;
    const bool adds = e->node->aux == OP_ADD;
    const uint64_t result = (adds ? x + y + carry : x - y - carry) & low_mask(lane_bits(e->operands[0].type));
    e->result[0] = result;
    e->result[1] = result == x ? carry : adds == (result < x);
}

bool evaluate_x86(const Evaluation *e) {
    if (e->node->op == OP_CARRIED) {
        compute_with_carry(e);
        return true;
    }
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++)
        if (!evaluate_lane(e, lane)) return false;
    return e->node->type != TYPE_VOID;
}

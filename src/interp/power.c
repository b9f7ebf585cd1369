// The meanings of the operations in ops/power.def.
#include "interp/lanes.h"

#include <math.h>

static uint32_t byte_or_zero(Value value, int32_t index) {
    return index < 0 || index > 15 ? 0 : value_byte(value, (uint32_t)index);
}

static uint64_t bit_at(Value value, uint32_t index) { return value_byte(value, index / 8) >> index % 8 & 1; }

static int64_t clamp(int64_t value, int64_t least, int64_t greatest) {
    if (value < least) return least;
    return value > greatest ? greatest : value;
}

static uint64_t shifted_byte(const Evaluation *e, int32_t lane) {
    const Op op = (Op)e->node->op;
    const Value a = e->operands[0], b = e->operands[1];
    const int32_t octets = value_byte(b, 0) >> 3 & 15;
    const uint32_t count = value_byte(b, op == OP_VSL || op == OP_VSR ? 0 : (uint32_t)lane) & 7U;
    if (op == OP_VSLO || op == OP_VSRO) return byte_or_zero(a, op == OP_VSLO ? lane - octets : lane + octets);
    if (op == OP_VSL || op == OP_VSLV) return (byte_or_zero(a, lane) << 8 | byte_or_zero(a, lane - 1)) << count >> 8;
    return (byte_or_zero(a, lane + 1) << 8 | byte_or_zero(a, lane)) >> count;
}

// Gathers the bits of a field of a, `bits` wide from `first` up, that as many of b's bytes number.
static uint64_t gathered_bits(const Evaluation *e, uint32_t first, uint32_t bits) {
    uint64_t gathered = 0;
    for (uint32_t i = 0; i < bits / 8; i++) {
        const uint32_t number = value_byte(e->operands[1], first / 8 + i);
        if (number < bits) gathered |= bit_at(e->operands[0], first + bits - 1 - number) << i;
    }
    return gathered;
}

static uint64_t transposed(uint64_t rows) {
    uint64_t columns = 0;
    for (uint32_t i = 0; i < 64; i++) columns |= (rows >> i & 1) << (i % 8 * 8 + i / 8);
    return columns;
}

static uint64_t packed_pixel(uint64_t pixel) {
    return (pixel >> 24 & 1) << 15 | (pixel >> 19 & 31) << 10 | (pixel >> 11 & 31) << 5 | (pixel >> 3 & 31);
}

static uint64_t unpacked_pixel(uint64_t pixel) {
    return (pixel >> 15) * 0xFF000000 | (pixel >> 10 & 31) << 16 | (pixel >> 5 & 31) << 8 | (pixel & 31);
}

static uint64_t rotated_into(uint64_t value, uint64_t control, uint64_t background, uint32_t bits) {
    for (uint64_t number = control >> 16;; number++) {
        const uint64_t bit = ~number % bits;
        background = (background & ~(UINT64_C(1) << bit)) | (value >> (bit - control) % bits & 1) << bit;
        if (number % bits == (control >> 8) % bits) return background;
    }
}

static uint64_t even_bytes(Value value, bool from_top) {
    uint32_t count = 0;
    while (count < 16 && !bit_at(value, 8 * (from_top ? 15 - count : count))) count++;
    return count;
}

// Lanes 0 and 1 are those of the sum, and lane 2 is the carry.
static uint64_t quadword_sum(const Evaluation *e, uint32_t lane) {
    uint64_t carry = bit_at(e->operands[2], 0), sum = 0;
    for (uint32_t i = 0; i <= lane && i < 2; i++) {
        const uint64_t partial = unsigned_lane(e->operands[0], i) + unsigned_lane(e->operands[1], i);
        sum = partial + carry;
        carry = partial < unsigned_lane(e->operands[0], i) || sum < partial;
    }
    return lane < 2 ? sum : carry;
}

static int64_t sum_of_products(const Evaluation *e, uint32_t lane, bool a_is_signed, bool others_are_signed) {
    const Value a = e->operands[0], b = e->operands[1], c = e->operands[2];
    const uint32_t group = 32 / lane_bits(a.type);
    int64_t sum = others_are_signed ? signed_lane(c, lane) : (int64_t)unsigned_lane(c, lane);
    for (uint32_t i = lane * group; i < (lane + 1) * group; i++)
        sum += (a_is_signed ? signed_lane(a, i) : (int64_t)unsigned_lane(a, i)) *
               (others_are_signed ? signed_lane(b, i) : (int64_t)unsigned_lane(b, i));
    return sum;
}

static int64_t sum_across(const Evaluation *e, uint32_t lane, uint32_t group) {
    if (lane % group) return 0;
    int64_t sum = signed_lane(e->operands[1], lane);
    for (uint32_t i = lane; i < lane + group; i++) sum += signed_lane(e->operands[0], i);
    return clamp(sum, INT32_MIN, INT32_MAX);
}

static uint64_t carryless_sums(const Evaluation *e, uint32_t doubleword) {
    const Value a = e->operands[0], b = e->operands[1];
    const uint32_t bits = lane_bits(a.type);
    uint64_t result = 0;
    for (uint32_t lane = 0; lane < lane_count(a.type); lane++) {
        for (uint32_t i = 0; i < bits * bits; i++) {
            const uint32_t place = lane / 2 * 2 * bits + i / bits + i % bits;
            const uint64_t product = unsigned_lane(a, lane) >> i / bits & unsigned_lane(b, lane) >> i % bits & 1;
            if (place / 64 == doubleword) result ^= product << place % 64;
        }
    }
    return result;
}

static bool integer_lane(const Evaluation *e, uint32_t lane, uint64_t *result) {
    const Value *in = e->operands;
    const uint32_t bits = lane_bits(e->node->type);
    const uint64_t low_bits = repeat_bits(1, 8);
    switch (e->node->op) {
    case OP_VSLO:
    case OP_VSRO:
    case OP_VSL:
    case OP_VSR:
    case OP_VSLV:
    case OP_VSRV: *result = shifted_byte(e, (int32_t)lane); break;
    case OP_VPERMXOR:
        *result = value_byte(in[0], 15U - (value_byte(in[2], lane) >> 4)) ^
                  value_byte(in[1], 15U - (value_byte(in[2], lane) & 15));
        break;
    case OP_VBPERMQ: *result = lane ? gathered_bits(e, 0, 128) : 0; break;
    case OP_VBPERMD: *result = gathered_bits(e, 64 * lane, 64); break;
    case OP_VGBBD: *result = transposed(unsigned_lane(in[0], lane)); break;
    case OP_VPKPX: *result = packed_pixel(unsigned_lane(in[lane < 4], lane % 4)); break;
    case OP_VUPKPX: *result = unpacked_pixel(unsigned_lane(in[0], 4U * e->node->aux + lane)); break;
    case OP_VRLNM:
    case OP_VRLMI:
        *result = rotated_into(unsigned_lane(in[0], lane), unsigned_lane(in[1], lane),
                               e->node->op == OP_VRLMI ? unsigned_lane(in[2], lane) : 0, bits);
        break;
    case OP_VPRTYB: *result = count_ones(unsigned_lane(in[0], lane) & low_bits) & 1; break;
    case OP_VPRTYBQ: *result = lane ? 0 : count_ones((in[0].words[0] ^ in[0].words[1]) & low_bits) & 1; break;
    case OP_VCMPNEZ:
        *result = -(uint64_t)(unsigned_lane(in[0], lane) != unsigned_lane(in[1], lane) || !unsigned_lane(in[0], lane));
        break;
    case OP_VCLZLSBB:
    case OP_VCTZLSBB: *result = even_bytes(in[0], e->node->op == OP_VCLZLSBB); break;
    case OP_LVSL: *result = 15 - lane + (unsigned_lane(in[0], 0) & 15); break;
    case OP_LVSR: *result = 31 - lane - (unsigned_lane(in[0], 0) & 15); break;
    case OP_VADDCUW: *result = (unsigned_lane(in[0], lane) + unsigned_lane(in[1], lane)) >> 32; break;
    case OP_VSUBCUW: *result = unsigned_lane(in[0], lane) >= unsigned_lane(in[1], lane); break;
    case OP_VADDEUQM: *result = quadword_sum(e, lane); break;
    case OP_VADDECUQ: *result = lane ? 0 : quadword_sum(e, 2); break;
    case OP_VMHADDSHS:
    case OP_VMHRADDSHS: {
        const int64_t half = e->node->op == OP_VMHRADDSHS ? 0x4000 : 0;
        const int64_t product = (signed_lane(in[0], lane) * signed_lane(in[1], lane) + half) >> 15;
        *result = (uint64_t)clamp(product + signed_lane(in[2], lane), INT16_MIN, INT16_MAX);
        break;
    }
    case OP_VMSUMUM: *result = (uint64_t)sum_of_products(e, lane, false, false); break;
    case OP_VMSUMMBM: *result = (uint64_t)sum_of_products(e, lane, true, false); break;
    case OP_VMSUMUHS: *result = (uint64_t)clamp(sum_of_products(e, lane, false, false), 0, UINT32_MAX); break;
    case OP_VMSUMSHS: *result = (uint64_t)clamp(sum_of_products(e, lane, true, true), INT32_MIN, INT32_MAX); break;
    case OP_VSUM2SWS: *result = (uint64_t)sum_across(e, lane, 2); break;
    case OP_VSUMSWS: *result = (uint64_t)sum_across(e, lane, 4); break;
    case OP_VPMSUM: *result = carryless_sums(e, lane); break;
    default: return false;
    }
    return true;
}

// The operations on the fields of a float's bits.
static uint64_t float_fields(const Evaluation *e, uint32_t lane) {
    const uint32_t bits = lane_bits(e->node->type), fraction_width = fraction_bits(e->node->type);
    const uint64_t value = unsigned_lane(e->operands[0], lane), fraction = value & low_mask(fraction_width);
    const uint64_t exponent_field = low_mask(bits - 1) & ~low_mask(fraction_width), exponent = value & exponent_field;
    const bool is_normal = exponent != 0 && exponent != exponent_field;
    if (e->node->op == OP_XVIEXP)
        return (value & ~exponent_field) | (unsigned_lane(e->operands[1], lane) << fraction_width & exponent_field);
    if (e->node->op == OP_XVXSIG) return fraction | (uint64_t)is_normal << fraction_width;
    // The classes, from bit 0: denormals, zeros and infinities, each negative and then positive; and NaNs.
    const uint32_t is_positive = !(value >> (bits - 1));
    uint32_t class_bit = (fraction ? 0 : 2) + is_positive;
    if (exponent) class_bit = fraction ? 6 : 4 + is_positive;
    return -(uint64_t)(!is_normal && e->node->aux >> class_bit & 1);
}

static bool evaluate_flushing(const Evaluation *e, Op op) {
    const Node node = {.op = (uint16_t)op, .aux = e->node->aux, .type = e->node->type};
    return evaluate(e->module, &node, e->operands, EVALUATE_FLUSHES_DENORMALS, e->result);
}

static bool evaluate_negated_difference(const Evaluation *e) {
    enum { LANES = 4 };
    const uint64_t sign = UINT64_C(1) << 31;
    uint64_t negated[LANES];
    for (uint32_t i = 0; i < LANES; i++) negated[i] = unsigned_lane(e->operands[2], i) ^ sign;
    Evaluation sum = *e;
    sum.operands = (const Value[]){e->operands[0], e->operands[1], {e->node->type, negated}};
    const bool is_known = evaluate_flushing(&sum, OP_FMA);
    for (uint32_t i = 0; i < LANES; i++) e->result[i] ^= sign;
    return is_known;
}

static bool convert_lane(const Evaluation *e, uint32_t lane) {
    const Value source = e->operands[0];
    const uint32_t from = lane_bits(source.type) == 32 ? 2 * lane + 1 : lane / 2;
    const Value operand = lane_value(source, from);
    Node node = {.op = e->node->aux, .type = lane_type(e->node->type)};
    if (node.op == OP_FPTOSI && isnan(float_lane(e, source, from))) {
        set_lane(e, lane, UINT64_C(1) << (lane_bits(node.type) - 1));
        return true;
    }
    if (node.op == OP_FPTOSI || node.op == OP_FPTOUI) node.op = node.op == OP_FPTOSI ? OP_FPTOSI_SAT : OP_FPTOUI_SAT;
    return evaluate(e->module, &node, &operand, 0, &e->result[lane]);
}

static bool evaluate_lane(const Evaluation *e, uint32_t lane) {
    const Value *in = e->operands;
    uint64_t bits;
    switch (e->node->op) {
    case OP_VCMPBFP: {
        Evaluation flushing = *e;
        flushing.flags |= EVALUATE_FLUSHES_DENORMALS;
        const double a = float_lane(&flushing, in[0], lane), b = float_lane(&flushing, in[1], lane);
        set_lane(e, lane, (uint64_t)!(a <= b) << 31 | (uint64_t)!(a >= -b) << 30);
        return true;
    }
    case OP_VCFSX: set_float_lane(e, lane, ldexp((double)signed_lane(in[0], lane), -e->node->aux)); return true;
    case OP_VCFUX: set_float_lane(e, lane, ldexp((double)unsigned_lane(in[0], lane), -e->node->aux)); return true;
    case OP_XVRE: set_float_lane(e, lane, 1 / float_lane(e, in[0], lane)); return true;
    case OP_XVRSQRTE:
        set_float_lane(e, lane, sqrt(float_lane(e, in[0], lane)));
        set_float_lane(e, lane, 1 / float_lane(e, (Value){e->node->type, e->result}, lane));
        return true;
    case OP_VEXPTEFP: set_float_lane(e, lane, exp2(float_lane(e, in[0], lane))); return true;
    case OP_VLOGEFP: set_float_lane(e, lane, log2(float_lane(e, in[0], lane))); return true;
    case OP_XVIEXP:
    case OP_XVXSIG:
    case OP_XVTSTDC: set_lane(e, lane, float_fields(e, lane)); return true;
    case OP_XVCV: return convert_lane(e, lane);
    default:
        if (!integer_lane(e, lane, &bits)) return false;
        set_lane(e, lane, bits);
        return true;
    }
}

bool evaluate_power(const Evaluation *e) {
    switch (e->node->op) {
    case OP_VMAXFP: return evaluate_flushing(e, OP_FMAXIMUM);
    case OP_VMINFP: return evaluate_flushing(e, OP_FMINIMUM);
    case OP_VCMPFP: return evaluate_flushing(e, OP_FCMP_MASK);
    case OP_VMADDFP: return evaluate_flushing(e, OP_FMA);
    case OP_VNMSUBFP: return evaluate_negated_difference(e);
    case OP_VRFI: return evaluate_flushing(e, (Op)e->node->aux);
    case OP_VREFP: return evaluate_flushing(e, OP_XVRE);
    case OP_VRSQRTEFP: return evaluate_flushing(e, OP_XVRSQRTE);
    default: break;
    }
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++)
        if (!evaluate_lane(e, lane)) return false;
    return true;
}

// The meanings of the operations that make, move and combine lanes.
#include "interp/lanes.h"
#include "ir/constant.h"

enum { BLOCK_BYTES = 16, MAX_LANE_WORDS = 64 };

// The source may be a scalar that is wider or narrower than the lane.
static void copy_lane(const Evaluation *e, uint32_t to, Value source, uint32_t from) {
    const Type type = e->node->type;
    const uint32_t words = min_u32(lane_words(type), lane_words(source.type));
    for (uint32_t i = 0; i < words; i++)
        e->result[to * lane_words(type) + i] = lane_value(source, from).words[i] & low_mask(lane_bits(type) - i * 64);
}

// Lanes past those of both are left zero.
static void copy_lane_of_pair(const Evaluation *e, uint32_t to, uint32_t from) {
    const uint32_t first_count = lane_count(e->operands[0].type);
    if (from < first_count)
        copy_lane(e, to, e->operands[0], from);
    else if (from - first_count < lane_count(e->operands[1].type))
        copy_lane(e, to, e->operands[1], from - first_count);
}

static void copy_bits(const Evaluation *e) {
    const Value source = e->operands[0];
    const Type type = e->node->type;
    const uint32_t from_width = lane_bits(source.type), to_width = lane_bits(type);
    const uint32_t total = min_u32(type_bits(source.type), type_bits(type));
    for (uint32_t done = 0, step = 0; done < total; done += step) {
        const uint32_t from = done % from_width, to = done % to_width;
        step = min_u32(min_u32(from_width - from, 64 - from % 64), min_u32(to_width - to, 64 - to % 64));
        const uint64_t bits = lane_value(source, done / from_width).words[from / 64] >> from % 64 & low_mask(step);
        e->result[done / to_width * lane_words(type) + to / 64] |= bits << to % 64;
    }
}

// Applies the operation in `aux` to two lanes, as a vector operation would.
static bool combine(const Evaluation *e, Value a, Value b, uint64_t *result) {
    const Type type = vector_type(a.type, 1);
    const Node node = {.op = e->node->aux, .type = type};
    const Value operands[] = {{type, a.words}, {type, b.words}};
    uint64_t words[MAX_LANE_WORDS];
    if (!evaluate(e->module, &node, operands, e->flags, words)) return false;
    memcpy(result, words, lane_words(type) * sizeof *words);
    return true;
}

static bool reduce(const Evaluation *e) {
    const Value source = e->operands[0], total = {lane_type(source.type), e->result};
    copy_lane(e, 0, source, 0);
    for (uint32_t lane = 1; lane < lane_count(source.type); lane++)
        if (!combine(e, total, lane_value(source, lane), e->result)) return false;
    return true;
}

static Value lane_of_pair(const Evaluation *e, uint32_t lane) {
    const uint32_t first_count = lane_count(e->operands[0].type);
    return lane < first_count ? lane_value(e->operands[0], lane) : lane_value(e->operands[1], lane - first_count);
}

static uint64_t group_term(Op op, const Value *operands, uint32_t lane) {
    const uint64_t a = unsigned_lane(operands[0], lane);
    if (op == OP_UADD_PAIRS) return a;
    if (op == OP_SADD_PAIRS) return (uint64_t)signed_lane(operands[0], lane);
    if (op == OP_MADD_PAIRS) return (uint64_t)signed_lane(operands[0], lane) * (uint64_t)signed_lane(operands[1], lane);
    const uint64_t b = unsigned_lane(operands[1], lane);
    return a > b ? a - b : b - a;
}

static void sum_group(const Evaluation *e, uint32_t lane) {
    const uint32_t size = lane_count(e->operands[0].type) / lane_count(e->node->type);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < size; i++) sum += group_term((Op)e->node->op, e->operands, lane * size + i);
    set_lane(e, lane, sum);
}

static bool sign_of_lane(Value value, uint32_t lane) {
    const uint32_t bit = lane_bits(value.type) - 1;
    return lane_value(value, lane).words[bit / 64] >> bit % 64 & 1;
}

static uint64_t summarize_signs(Op op, Value value) {
    const uint32_t count = lane_count(value.type);
    uint64_t bits = 0, set = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        set += sign_of_lane(value, lane);
        bits |= (uint64_t)sign_of_lane(value, lane) << lane % 64;
    }
    if (op == OP_SIGN_BITS) return bits;
    return op == OP_MASK_ANY ? set != 0 : set == count;
}

static void compress(const Evaluation *e) {
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++)
        if (sign_of_lane(e->operands[1], lane)) copy_lane(e, count++, e->operands[0], lane);
    for (; count < lane_count(e->node->type); count++) copy_lane(e, count, e->operands[2], count);
}

static bool make_lane(const Evaluation *e, uint32_t lane) {
    const Node *node = e->node;
    const Value *in = e->operands;
    switch (node->op) {
    case OP_UNDEF: return true;
    case OP_CONST: e->result[lane] = const_bits(node); return true;
    case OP_FREEZE: copy_lane(e, lane, in[0], lane); return true;
    case OP_SPLAT: copy_lane(e, lane, in[0], 0); return true;
    case OP_BUILD: copy_lane(e, lane, in[lane], 0); return true;
    case OP_SLICE:
        if (node->args[1] + lane < lane_count(in[0].type)) copy_lane(e, lane, in[0], node->args[1] + lane);
        return true;
    case OP_SPLAT_LANE: copy_lane(e, lane, in[0], node->args[1]); return true;
    case OP_CONCAT: copy_lane_of_pair(e, lane, lane); return true;
    case OP_SHUFFLE:
        copy_lane_of_pair(e, lane, ((const uint32_t *)interned(&e->module->pool, node->args[2])->bytes)[lane]);
        return true;
    case OP_SELECT:
    case OP_BLEND:
        copy_lane(e, lane, in[sign_of_lane(in[0], is_vector(in[0].type) ? lane : 0) ? 1 : 2], lane);
        return true;
    case OP_EXTRACT:
        if (in[1].words[0] < lane_count(in[0].type)) copy_lane(e, 0, in[0], (uint32_t)in[1].words[0]);
        return true;
    case OP_INSERT: copy_lane(e, lane, in[in[2].words[0] == lane], in[2].words[0] == lane ? 0 : lane); return true;
    case OP_PSHUFB:
        if (signed_lane(in[1], lane) >= 0)
            copy_lane(e, lane, in[0], lane / BLOCK_BYTES * BLOCK_BYTES + (uint32_t)in[1].words[lane] % BLOCK_BYTES);
        return true;
    case OP_PAIRWISE:
        return combine(e, lane_of_pair(e, 2 * lane), lane_of_pair(e, 2 * lane + 1),
                       e->result + (size_t)lane * lane_words(node->type));
    case OP_SADD_PAIRS:
    case OP_UADD_PAIRS:
    case OP_MADD_PAIRS:
    case OP_SAD_OCTETS: sum_group(e, lane); return true;
    case OP_BIT_LANES: set_lane(e, lane, in[0].words[0] >> lane); return true;
    case OP_MASK_ANY:
    case OP_MASK_ALL:
    case OP_SIGN_BITS: set_lane(e, 0, summarize_signs((Op)node->op, in[0])); return true;
    default: return false;
    }
}

bool evaluate_across_lanes(const Evaluation *e) {
    const Node *node = e->node;
    switch (node->op) {
    case OP_CONST_DATA:
        memcpy(e->result, interned(&e->module->pool, node->args[0])->bytes, type_words(node->type) * sizeof *e->result);
        return true;
    case OP_BITCAST:
    case OP_VIEW: copy_bits(e); return true;
    case OP_REDUCE: return reduce(e);
    case OP_COMPRESS: compress(e); return true;
    default:
        for (uint32_t lane = 0; lane < lane_count(node->type); lane++)
            if (!make_lane(e, lane)) return false;
        return true;
    }
}

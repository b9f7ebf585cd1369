// The meanings of SSE4.2's string compares.
#include "ir/strings.h"
#include "interp/lanes.h"

typedef struct {
    int64_t lanes[16];
    uint32_t length;
} String;

static String read_string(const Evaluation *e, uint32_t operand, uint32_t count) {
    const uint32_t size = 16 / count;
    String string = {.length = count};
    for (uint32_t i = count; i-- > 0;) {
        uint64_t bits = 0;
        for (uint32_t byte = size; byte-- > 0;) bits = bits << 8 | value_byte(e->operands[operand], i * size + byte);
        string.lanes[i] = e->node->aux & STRING_IS_SIGNED ? sign_extend(bits, 8 * size) : (int64_t)bits;
        if (!bits) string.length = i;
    }
    if (e->node->op == OP_PCMPESTR) {
        const int64_t given = signed_lane(e->operands[2 + operand], 0);
        string.length = min_u32((uint32_t)(given < 0 ? -given : given), count);
    }
    return string;
}

static bool matches(StringSearch search, const String *pattern, const String *text, uint32_t lane, uint32_t count) {
    const int64_t *wanted = pattern->lanes, x = text->lanes[lane];
    if (search == STRING_EACH) {
        const uint32_t ended = (uint32_t)(lane >= pattern->length) + (lane >= text->length);
        return ended ? ended == 2 : x == wanted[lane];
    }
    for (uint32_t i = 0; i < pattern->length; i++) {
        if (search == STRING_ORDERED) {
            if (lane + i < count && (lane + i >= text->length || text->lanes[lane + i] != wanted[i])) return false;
        } else if (search == STRING_ANY ? x == wanted[i] : i % 2 && x >= wanted[i - 1] && x <= wanted[i]) {
            return lane < text->length;
        }
    }
    return search == STRING_ORDERED;
}

bool evaluate_strings(const Evaluation *e) {
    if (e->node->op != OP_PCMPISTR && e->node->op != OP_PCMPESTR) return false;
    const uint32_t aux = e->node->aux, count = aux & STRING_OF_WORDS ? 8 : 16;
    const String pattern = read_string(e, 0, count), text = read_string(e, 1, count);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++) bits |= (uint64_t)matches(string_search(aux), &pattern, &text, i, count) << i;
    if (aux & STRING_NEGATES) bits ^= low_mask(aux & STRING_NEGATES_ONLY_TEXT ? text.length : count);
    switch (string_result(aux)) {
    case STRING_MASK:
        for (uint32_t i = 0; i < 16; i++)
            set_lane(e, i, aux & STRING_GIVES_MORE ? -(bits >> i * count / 16 & 1) : i < 2 ? bits >> 8 * i : 0);
        break;
    case STRING_INDEX:
        *e->result = !bits ? count : aux & STRING_GIVES_MORE ? floor_log2(bits) : trailing_zeros(bits);
        break;
    case STRING_HAS_MATCH: *e->result = bits != 0; break;
    case STRING_MATCHES_FIRST: *e->result = bits & 1; break;
    case STRING_PATTERN_ENDS: *e->result = pattern.length < count; break;
    case STRING_TEXT_ENDS: *e->result = text.length < count; break;
    case STRING_GOES_ON: *e->result = !bits && text.length == count; break;
    }
    return true;
}

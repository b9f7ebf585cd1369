// Reads and prints the arguments and results of `riffle run --call`.
#include "values.h"

#include "report.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, MOST_LANES = 4096 };

static bool is_aggregate(riffle_type type) { return riffle_type_kind_of(type) > RIFFLE_TYPE_VECTOR; }
static bool is_vector(riffle_type type) { return riffle_type_kind_of(type) == RIFFLE_TYPE_VECTOR; }
static uint32_t lane_count(riffle_type type) { return is_vector(type) ? riffle_type_member_count(type) : 1; }

static bool has_float_lanes(riffle_type type) {
    return riffle_type_kind_of(is_vector(type) ? riffle_type_member(type, 0) : type) == RIFFLE_TYPE_FLOAT;
}

// The library flattens aggregates, so a field is a scalar or a vector. Any other type but void is its own one field.
static uint32_t field_count(riffle_type type) {
    return is_aggregate(type) ? riffle_type_member_count(type) : riffle_type_kind_of(type) != RIFFLE_TYPE_VOID;
}

static riffle_type field_type(riffle_type type, uint32_t index) {
    return is_aggregate(type) ? riffle_type_member(type, index) : type;
}

size_t word_count(riffle_type type) {
    size_t count = 0;
    for (uint32_t i = 0; i < field_count(type); i++) count += lane_count(field_type(type, i));
    return count;
}

bool check_lanes_fit(riffle_type type) {
    for (uint32_t i = 0; i < field_count(type); i++) {
        const uint32_t bits = riffle_type_bits(field_type(type, i));
        if (bits <= WORD_BITS) continue;
        report_error("--call takes and prints integers of up to %d bits, not i%u", WORD_BITS, bits);
        return false;
    }
    return true;
}

// These two return where the number ends, or null if there is none or it does not fit.
static const char *parse_float(const char *text, uint32_t bits, uint64_t *word) {
    char *end = NULL;
    errno = 0;
    const union {
        float value;
        uint32_t bits;
    } single = {bits == 32 ? strtof(text, &end) : 0};
    const union {
        double value;
        uint64_t bits;
    } wide = {bits == 32 ? single.value : strtod(text, &end)};
    *word = bits == 32 ? single.bits : wide.bits;
    return end == text || (errno && isinf(wide.value)) ? NULL : end;
}

static const char *parse_integer(const char *text, uint32_t bits, uint64_t *word) {
    const bool is_negative = *text == '-';
    const char *digits = text + is_negative;
    if (*digits < '0' || *digits > '9') return NULL;
    char *end = NULL;
    errno = 0;
    const uint64_t magnitude =
        strtoull(digits, &end, digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') ? 16 : 10);
    const uint64_t greatest = is_negative ? UINT64_C(1) << (bits - 1) : UINT64_MAX >> (WORD_BITS - bits);
    *word = is_negative ? -magnitude : magnitude;
    return errno || magnitude > greatest ? NULL : end;
}

riffle_value parse_constant(riffle_module *module, riffle_type type, const char *text, uint32_t position) {
    if (is_aggregate(type)) {
        report_error("argument %u is a struct or an array, which --call cannot pass", position);
        return NULL;
    }
    const uint32_t lanes = lane_count(type), bits = riffle_type_bits(type);
    uint64_t words[MOST_LANES];
    uint32_t given = 0;
    for (const char *at = text; given == 0 || *at++; given++) {
        uint64_t word = 0;
        const char *end = has_float_lanes(type) ? parse_float(at, bits, &word) : parse_integer(at, bits, &word);
        if (!end || (*end && *end != ',')) {
            report_error("argument %u: '%.*s' is not a number that fits %c%u", position, (int)strcspn(at, ","), at,
                         has_float_lanes(type) ? 'f' : 'i', bits);
            return NULL;
        }
        if (given < lanes) words[given] = word;
        at = end;
    }
    if (given != 1 && given != lanes) {
        report_error("argument %u takes %u number%s, not %u", position, lanes,
                     lanes == 1 ? "" : "s, or one for every lane", given);
        return NULL;
    }
    for (uint32_t i = given; i < lanes; i++) words[i] = words[0];
    return riffle_const_bits(module, type, words, lanes);
}

static riffle_type integers_like(riffle_module *module, riffle_type type, uint32_t bits) {
    riffle_type lane = riffle_type_int(module, bits);
    return is_vector(type) ? riffle_type_vector(module, lane, lane_count(type)) : lane;
}

void build_store_words(riffle_module *module, riffle_value value, riffle_value address) {
    riffle_type whole = riffle_type_of(value), word = riffle_type_int(module, WORD_BITS);
    for (uint32_t i = 0; i < field_count(whole); i++) {
        riffle_value field = is_aggregate(whole) ? riffle_build_extract_field(module, value, i) : value;
        riffle_type type = field_type(whole, i);
        field = riffle_build_cast(module, RIFFLE_BITCAST, field, integers_like(module, type, riffle_type_bits(type)));
        if (riffle_type_bits(type) < WORD_BITS)
            field = riffle_build_cast(module, RIFFLE_ZEXT, field, integers_like(module, type, WORD_BITS));
        riffle_build_store(module, field, address, sizeof(uint64_t), RIFFLE_PLAIN);
        riffle_value step = riffle_const_int(module, word, lane_count(type));
        address = riffle_build_gep(module, word, address, &step, 1);
    }
}

// With the fewest digits that read back as the same number.
static void print_float(uint64_t word, uint32_t bits) {
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)word};
    const union {
        uint64_t bits;
        double value;
    } wide = {word};
    char text[32];
    uint64_t again = ~word;
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG && again != word; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, bits == 32 ? single.value : wide.value);
        (void)parse_float(text, bits, &again);
    }
    (void)fputs(text, stdout);
}

void print_words(riffle_type type, const uint64_t *words, bool is_signed) {
    for (uint32_t i = 0; i < field_count(type); i++) {
        riffle_type field = field_type(type, i);
        const uint32_t bits = riffle_type_bits(field), unused = WORD_BITS - bits;
        for (uint32_t lane = 0; lane < lane_count(field); lane++, words++) {
            if (has_float_lanes(field))
                print_float(*words, bits);
            else if (is_signed && bits > 1)
                (void)printf("%" PRId64, (int64_t)(*words << unused) >> unused);
            else
                (void)printf("%" PRIu64, *words);
            (void)putchar(lane + 1 < lane_count(field) ? ',' : '\n');
        }
    }
}

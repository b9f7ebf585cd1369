// Interleaving 2^n registers is n rounds of zips, and a transpose is a case of that. Deinterleaving is n rounds of
// unzips; or else it groups each register's lanes by field, and transposes the groups.
// The rounds stay within blocks of 16 bytes, which wider registers exchange once, first or last.
// Equal nodes are shared as they are built, so each field may ask for the whole network.
#include "legalize/strides.h"

#include "shuffle/planner.h"

enum { BLOCK_BYTES = 16, MAX_FIELDS = 8 };

typedef struct {
    Builder *b;
    Type type;
    uint32_t fields, lanes, block_lanes;
    Ref values[MAX_FIELDS];
} Network;

typedef enum { ZIP, UNZIP, GROUP } Weave;

// Lane j of a block, as an index into that block of two operands. A zip moves runs of `run` lanes.
static uint32_t woven_lane(const Network *n, Weave weave, uint32_t side, uint32_t run, uint32_t j) {
    if (weave == UNZIP) return 2 * j + side;
    if (weave == GROUP) return j % run * n->fields + j / run;
    return j / run % 2 * n->block_lanes + side * n->block_lanes / 2 + j / run / 2 * run + j % run;
}

static Ref build_weave(const Network *n, Weave weave, uint32_t side, uint32_t run, Ref x, Ref y) {
    int32_t mask[MAX_REGISTER_LANES];
    for (uint32_t i = 0; i < n->lanes; i++) {
        const uint32_t j = i % n->block_lanes, index = woven_lane(n, weave, side, run, j);
        mask[i] = (int32_t)(index / n->block_lanes * n->lanes + i - j + index % n->block_lanes);
    }
    return build_shuffle(n->b, x, y, mask, n->lanes);
}

static uint32_t weave_cost(const Network *n, Weave weave, uint32_t run) {
    const uint32_t size = lane_bytes(n->type);
    ByteMask mask = mask_of_anything();
    for (uint32_t i = 0; i < BLOCK_BYTES; i++) {
        const uint32_t index = woven_lane(n, weave, 0, run, i / size);
        mask.bytes[i] = byte_label(index / n->block_lanes, index % n->block_lanes * size + i % size);
    }
    return shuffle_cost(n->b->target, &(ShuffleRequest){mask, NO_COST_LIMIT, .is_in_loop = true});
}

static void run_round(const Network *n, Weave weave, uint32_t run, Ref *values, uint32_t count) {
    Ref old[MAX_FIELDS];
    memcpy(old, values, count * sizeof *old);
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t i = k / 2, side = k % 2;
        if (weave == ZIP)
            values[k] = build_weave(n, ZIP, side, run, old[i], old[i + count / 2]);
        else
            values[i + side * count / 2] = build_weave(n, UNZIP, side, run, old[k - side], old[k - side + 1]);
    }
}

// A record that is longer than a block has several parts, each with rounds of its own.
static void run_rounds(Network *n, Weave weave, uint32_t run) {
    const uint32_t count = min_u32(n->fields, n->block_lanes), parts = n->fields / count;
    const Network old = *n;
    for (uint32_t part = 0; part < parts; part++) {
        Ref values[MAX_FIELDS];
        for (uint32_t k = 0; k < count; k++) values[k] = old.values[weave == ZIP ? part * count + k : k * parts + part];
        for (uint32_t round = 0; round < floor_log2(count); round++) run_round(n, weave, run, values, count);
        for (uint32_t k = 0; k < count; k++) n->values[weave == ZIP ? k * parts + part : part * count + k] = values[k];
    }
}

// In memory, a register's blocks are consecutive. For the rounds, register j is blocks j, j + fields, and so on.
static void exchange_blocks(Network *n, bool to_memory) {
    const Network old = *n;
    const uint32_t blocks = n->lanes / n->block_lanes;
    for (uint32_t k = 0; k < n->fields && blocks > 1; k++) {
        LaneSource sources[MAX_REGISTER_LANES];
        for (uint32_t i = 0; i < n->lanes; i++) {
            const uint32_t own = i / n->block_lanes, block = to_memory ? blocks * k + own : k + own * n->fields;
            const uint32_t from = to_memory ? block % n->fields : block / blocks,
                           place = to_memory ? block / n->fields : block % blocks;
            sources[i] = (LaneSource){old.values[from], (int32_t)(place * n->block_lanes + i % n->block_lanes)};
        }
        n->values[k] = gather_register(n->b, n->type, sources);
    }
}

// For three fields: register k of the records, or field k, straight from the others.
static Ref gather_in_blocks(const Network *n, uint32_t k, bool interleaves) {
    LaneSource sources[MAX_REGISTER_LANES];
    for (uint32_t i = 0; i < n->lanes; i++) {
        const uint32_t j = i % n->block_lanes, place = interleaves ? k * n->block_lanes + j : j * n->fields + k;
        const uint32_t from = interleaves ? place % n->fields : place / n->block_lanes;
        const uint32_t lane = interleaves ? place / n->fields : place % n->block_lanes;
        sources[i] = (LaneSource){n->values[from], (int32_t)(i - j + lane)};
    }
    return gather_register(n->b, n->type, sources);
}

static void interleave(Network *n) {
    const Network old = *n;
    if (is_power_of_two(n->fields))
        run_rounds(n, ZIP, 1);
    else
        for (uint32_t k = 0; k < n->fields; k++) n->values[k] = gather_in_blocks(&old, k, true);
    exchange_blocks(n, true);
}

static Ref take_field(Network *n, uint32_t field) {
    exchange_blocks(n, false);
    if (!is_power_of_two(n->fields)) return gather_in_blocks(n, field, false);
    const uint32_t run = n->block_lanes / n->fields, rounds = floor_log2(n->fields);
    if (run && weave_cost(n, GROUP, run) + rounds * INSTRUCTION <= rounds * weave_cost(n, UNZIP, 1)) {
        for (uint32_t k = 0; k < n->fields; k++) n->values[k] = build_weave(n, GROUP, 0, run, n->values[k], NO_REF);
        run_rounds(n, ZIP, run);
    } else {
        run_rounds(n, UNZIP, 1);
    }
    return n->values[field];
}

// Whether the source is that lane of the network's register k, which the first such source names.
static bool expect(Network *n, LaneSource source, uint32_t k, uint32_t lane) {
    if (!source.vector) return source.lane == MASK_UNDEF;
    if (!n->values[k]) n->values[k] = source.vector;
    return source.vector == n->values[k] && source.lane == (int32_t)lane && type_of(n->b->fn, source.vector) == n->type;
}

static bool has_distinct_values(const Network *n) {
    for (uint32_t k = 0; k < n->fields; k++)
        for (uint32_t other = 0; other <= k; other++)
            if (other == k ? !n->values[k] : n->values[k] == n->values[other]) return false;
    return true;
}

// For the widest registers, where only bytes may lack such a step. An unzip is the test.
static bool takes_any_lanes_of_two(Builder *b, Type type) {
    const Network block = {b, type, 2, BLOCK_BYTES, BLOCK_BYTES, {NO_REF}};
    return lane_bytes(type) > 1 || weave_cost(&block, UNZIP, 1) < 2 * INSTRUCTION;
}

uint32_t build_strided_registers(Builder *b, Type type, const LaneSource *sources, uint32_t count, bool has_siblings,
                                 Ref *registers) {
    static const uint8_t field_counts[] = {2, 3, 4, MAX_FIELDS};
    const uint32_t lanes = lane_count(type);
    if (type_bytes(type) > 2 * BLOCK_BYTES && takes_any_lanes_of_two(b, type)) return 0;
    for (uint32_t choice = 0; choice < COUNT_OF(field_counts); choice++) {
        const uint32_t fields = field_counts[choice], field = (uint32_t)sources[0].lane;
        const Network blank = {b, type, fields, lanes, BLOCK_BYTES / lane_bytes(type), {NO_REF}};
        Network n = blank;
        // Two fields share steps only if they must change blocks.
        bool fits = fields <= count && (fields > 2 || lanes > n.block_lanes);
        for (uint32_t i = 0; i < fields * lanes && fits; i++) fits = expect(&n, sources[i], i % fields, i / fields);
        if (fits && has_distinct_values(&n)) {
            interleave(&n);
            memcpy(registers, n.values, fields * sizeof *registers);
            return fields;
        }
        n = blank;
        fits = has_siblings && fields > 2 && field < fields && fields <= lanes;
        for (uint32_t i = 0; i < lanes && fits; i++)
            fits = expect(&n, sources[i], (i * fields + field) / lanes, (i * fields + field) % lanes);
        if (fits && has_distinct_values(&n)) {
            registers[0] = take_field(&n, field);
            return 1;
        }
    }
    return 0;
}

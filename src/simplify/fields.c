// A load that is only read field by field becomes a load of fields and an interleaving shuffle, which its users
// then undo. A store of an interleaving shuffle becomes a store of its fields.
#include "simplify/fields.h"

#include "ir/lane_map.h"
#include "ir/target.h"

enum { MAX_FIELDS = 4, MAX_GROUPED_LANES = 256, LOOK_AHEAD = 256 };

// The type of one register of one field, or TYPE_VOID if the target cannot move these records whole.
static Type field_type(Builder *b, Type records, uint32_t fields) {
    if (fields < 2 || fields > MAX_FIELDS || lane_count(records) % fields) return TYPE_VOID;
    const uint32_t bytes = type_bytes(records) / fields;
    if (bytes != 8 && bytes % 16) return TYPE_VOID;
    const Type type = vector_of_bytes(records, min_u32(bytes, 16));
    const Node probe = {OP_LOAD_FIELDS, 0, type, {build_undef(b, b->target->layout.pointer), fields}};
    return lane_count(type) > 1 && b->target->arch->is_native(b->target, b->fn, &probe) ? type : TYPE_VOID;
}

// The number of fields, if the shuffle takes one of them from all of `records`; else 0.
static uint32_t fields_read(const Function *fn, const Node *shuffle, Ref records) {
    const uint32_t lanes = lane_count(shuffle->type), fields = lane_count(type_of(fn, records)) / lanes;
    uint32_t field = UINT32_MAX;
    for (uint32_t i = 0; i < lanes; i++) {
        const LaneSource source = shuffle_lane_source(fn, shuffle, i);
        if (source.lane == MASK_UNDEF) continue;
        if (field == UINT32_MAX) field = (uint32_t)source.lane - i * fields;
        if (source.vector != records || field >= fields || (uint32_t)source.lane != i * fields + field) return 0;
    }
    return fields * lanes == lane_count(type_of(fn, records)) ? fields : 0;
}

// The number of fields, if all the old load's users follow it closely and read one each; else 0.
static uint32_t fields_of_load(const Rewriter *r, Ref load) {
    uint32_t fields = 0, left = r->uses[load];
    for (Ref ref = load + 1; ref < min_u32(r->old->nodes.count, load + LOOK_AHEAD) && left; ref++) {
        const Node *node = node_at(r->old, ref);
        if (node->op != OP_SHUFFLE || node->args[0] != load || !r->uses[ref]) continue;
        const uint32_t count = fields_read(r->old, node, load);
        if (!count || (fields && count != fields)) return 0;
        fields = count;
        left -= 1U + (node->args[1] == load);
    }
    return left ? 0 : fields;
}

static uint32_t access_at(uint32_t access, uint32_t offset) {
    return min_u32(access & ACCESS_ALIGNMENT_MASK, trailing_zeros(offset));
}

static Ref load_fields(Builder *b, const Node *load, uint32_t fields) {
    const Type type = field_type(b, load->type, fields);
    if (type == TYPE_VOID) return NO_REF;
    const uint32_t total = lane_count(load->type);
    Ref pieces[MAX_FIELDS] = {NO_REF};
    for (uint32_t offset = 0; offset < type_bytes(load->type); offset += fields * type_bytes(type)) {
        const Ref address = build_with_const(b, OP_ADD, load->args[0], offset);
        const Ref group = build_node(b, OP_LOAD_FIELDS, access_at(load->aux, offset), type, address, fields, 0);
        Ref results[MAX_FIELDS];
        for (uint32_t k = 0; k < fields; k++) results[k] = build_node(b, OP_RESULT, 0, type, group, k, 0);
        for (uint32_t k = 0; k < fields; k++) pieces[k] = offset ? build_concat(b, pieces[k], results[k]) : results[k];
    }
    Ref first_fields = pieces[0];
    for (uint32_t k = 1; k + 1 < fields; k++) first_fields = build_concat(b, first_fields, pieces[k]);
    int32_t mask[MAX_GROUPED_LANES];
    for (uint32_t i = 0; i < total; i++) mask[i] = (int32_t)(i % fields * (total / fields) + i / fields);
    return build_shuffle(b, first_fields, pieces[fields - 1], mask, total);
}

// Follows a lane through the concatenations that gathered the fields.
static LaneSource source_of_lane(const Function *fn, const Node *shuffle, uint32_t lane) {
    LaneSource source = shuffle_lane_source(fn, shuffle, lane);
    for (uint32_t depth = 0; depth < MAX_FIELDS && op_of(fn, source.vector) == OP_CONCAT; depth++)
        source = shuffle_lane_source(fn, node_at(fn, source.vector), (uint32_t)source.lane);
    return source;
}

// Whether each field is a run of lanes from one vector that starts a register.
static bool interleaves(const Function *fn, const Node *shuffle, uint32_t fields, uint32_t register_lanes) {
    for (uint32_t field = 0; field < fields; field++) {
        LaneSource start = {NO_REF, MASK_UNDEF};
        for (uint32_t i = 0; i < lane_count(shuffle->type) / fields; i++) {
            LaneSource source = source_of_lane(fn, shuffle, i * fields + field);
            if (!source.vector) continue;
            source.lane -= (int32_t)i;
            if (!start.vector) start = source;
            if (source.vector != start.vector || source.lane != start.lane || source.lane % (int32_t)register_lanes)
                return false;
        }
    }
    return true;
}

static Ref store_fields(Builder *b, const Node *store, uint32_t fields, Type type) {
    const Node shuffle = *node_at(b->fn, store->args[1]);
    const uint32_t lanes = lane_count(type);
    Ref last = NO_REF;
    for (uint32_t first = 0; first < lane_count(shuffle.type); first += fields * lanes) {
        Ref values[MAX_FIELDS];
        for (uint32_t k = 0; k < fields; k++) {
            int32_t mask[16];
            for (uint32_t i = 0; i < lanes; i++) mask[i] = shuffle_mask(b->fn, &shuffle)[first + i * fields + k];
            values[k] = build_shuffle(b, shuffle.args[0], shuffle.args[1], mask, lanes);
        }
        const uint32_t offset = first * lane_bytes(type);
        const Ref address = build_with_const(b, OP_ADD, store->args[0], offset);
        last = build_node(b, OP_STORE_FIELDS, access_at(store->aux, offset), TYPE_VOID, address,
                          function_add_list(b->fn, values, fields), 0);
    }
    return last;
}

Ref group_fields(Rewriter *r, Ref old, const Node *node) {
    Builder *b = &r->builder;
    const Type type = node->op == OP_LOAD ? node->type : type_of(b->fn, node->args[1]);
    if (!is_vector(type) || lane_kind(type) < LANE_I8 || lane_count(type) > MAX_GROUPED_LANES ||
        type_bytes(type) < 16 || node->aux & (ACCESS_VOLATILE | ACCESS_STREAMING) || b->target->layout.big_endian)
        return NO_REF;
    if (node->op == OP_LOAD) {
        const bool may_pay = type_bytes(type) > 16 || r->uses[old] > 1;
        return may_pay && field_type(b, VECTOR_TYPE(TYPE_I8, 32), 2) ? load_fields(b, node, fields_of_load(r, old))
                                                                     : NO_REF;
    }
    const Ref value = node->args[1];
    if (op_of(b->fn, value) != OP_SHUFFLE || !builder_is_single_use(b, value)) return NO_REF;
    for (uint32_t fields = 2; fields <= MAX_FIELDS; fields++) {
        const Type field = field_type(b, type, fields);
        if (field != TYPE_VOID && interleaves(b->fn, node_at(b->fn, value), fields, lane_count(field)))
            return store_fields(b, node, fields, field);
    }
    return NO_REF;
}

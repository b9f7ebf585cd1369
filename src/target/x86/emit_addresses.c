// Finds the address modes of x86's memory operands, and the loads that such an operand can stand for.
#include "target/x86/emit.h"

// Keeps a symbol's address plus an offset within the 2 GB that the small code model promises.
enum { SYMBOL_OFFSET_BITS = 24 };

static bool is_direct_place(const Selector *s, Place place, AddressParts parts) {
    const int64_t offset = (int64_t)place.offset + parts.offset;
    if (place.kind != PLACE_SYMBOL) return place.kind != PLACE_NONE && fits_signed(offset, 30);
    return parts.index == NO_REF && fits_signed(offset, SYMBOL_OFFSET_BITS) &&
           target_reaches_directly(s->target, symbol_at(s->fn->module, place.id));
}

X86Address x86_address_of_parts(Selector *s, AddressParts parts) {
    if (parts.base == NO_REF && parts.scale <= 1) { // this spares the 32-bit offset that an index alone needs
        parts.base = parts.index;
        parts.index = parts.scale ? parts.index : NO_REF;
        parts.scale = 0;
    }
    X86Address address = {.place = {.kind = PLACE_REGISTER}};
    if (parts.base == NO_REF) {
        address.place.mode = ADDRESS_NO_BASE;
    } else {
        const Place place = select_place(s, parts.base);
        if (is_direct_place(s, place, parts))
            address.place = place;
        else
            address.base = select_register(s, arg_value(parts.base));
    }
    address.place.offset += parts.offset;
    if (parts.index != NO_REF) {
        address.index = select_register(s, arg_value(parts.index));
        address.place.has_index = true;
        address.place.scale = (uint8_t)parts.scale;
    }
    return address;
}

X86Address x86_address(Selector *s, Ref address, int32_t offset) {
    AddressParts parts = select_address(s, address, 0xF);
    if (!fits_signed((int64_t)parts.offset + offset, 32)) parts = (AddressParts){.base = address};
    parts.offset += offset;
    if (parts.index != NO_REF || op_has(op_of(s->fn, parts.base), FLOATS_FREE)) return x86_address_of_parts(s, parts);
    return (X86Address){{.kind = PLACE_REGISTER, .offset = parts.offset}, select_demand(s, parts.base), NO_VREG};
}

Ref x86_find_load(const Selector *s, Ref value, uint32_t bytes) {
    for (;;) {
        const Node *node = node_at(s->fn, value);
        uint32_t loaded = type_bytes(node->type);
        Ref source = node->args[0];
        switch (node->op) {
        case OP_LOAD8:
        case OP_LOAD16: loaded = node->op == OP_LOAD8 ? 1 : 2; // fall through
        case OP_LOAD:
            return bytes <= loaded && select_can_fold(s, value) && !x86_is_streaming_load(s->target, node) ? value
                                                                                                           : NO_REF;
        case OP_TRUNC:
            if (is_vector(node->type) || bytes > loaded) return NO_REF;
            break;
        case OP_SLICE:
            if (node->args[1] != 0) return NO_REF;
            break;
        case OP_INSERT:
            if (!is_const_equal(s->fn, node->args[2], 0) || bytes > lane_bytes(node->type)) return NO_REF;
            source = node->args[1];
            break;
        case OP_BITCAST:
        case OP_VIEW: break;
        default: return NO_REF;
        }
        if (!select_can_fold(s, value)) return NO_REF;
        value = source;
    }
}

Ref x86_find_repeated_load(const Selector *s, Ref value, uint32_t bytes, uint32_t *offset) {
    value = x86_under_bitcasts(s, value);
    const Node *node = node_at(s->fn, value);
    if ((node->op != OP_SPLAT && node->op != OP_SPLAT_LANE) || lane_bytes(node->type) != bytes ||
        !select_can_fold(s, value))
        return NO_REF;
    *offset = node->op == OP_SPLAT ? 0 : node->args[1] * bytes;
    return x86_foldable_load(s, node->args[0], *offset + bytes);
}

uint32_t x86_constant_period(const Function *fn, Ref constant) {
    uint8_t bytes[X86_WIDEST_BYTES];
    const uint32_t size = type_bytes(type_of(fn, constant));
    const_to_bytes(fn, constant, bytes);
    uint32_t period = 1;
    while (period < size && memcmp(bytes, bytes + period, size - period) != 0) period *= 2;
    return period;
}

Place x86_pooled_period(Selector *s, Ref constant, uint32_t bytes) {
    uint8_t all[X86_WIDEST_BYTES] = {0};
    const_to_bytes(s->fn, constant, all);
    return select_pooled_constant(s, build_const_bytes(s->constants, vector_type(TYPE_I8, bytes), all), bytes);
}

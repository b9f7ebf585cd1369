// Chooses the address mode of an AArch64 load or store.
#include "target/aarch64/emit.h"

static Address in_register(Selector *s, Arg base, int32_t offset) {
    return (Address){{.kind = PLACE_REGISTER, .offset = offset}, select_register_inline(s, base), NO_VREG};
}

static Address indexed_address(Selector *s, AddressParts parts) {
    Address address = in_register(s, arg_value(parts.base), 0);
    uint8_t extension = 0;
    const Ref narrow = aarch64_extended_value(s, parts.index, &extension);
    if (narrow && extension % 4 == UXTW) {
        address.place.mode = extension == UXTW ? MODE_UXTW : MODE_SXTW;
        parts.index = narrow;
    }
    address.place.has_index = true;
    address.place.scale = (uint8_t)parts.scale;
    address.index = select_register(s, arg_value(parts.index));
    return address;
}

// Whether an access can hold the low bits of the symbol's address. In a loop, the whole address is made before it.
static bool holds_page_offset(const Selector *s, Place place, uint32_t bytes) {
    const Symbol *symbol = symbol_at(s->fn->module, place.id);
    return target_reaches_directly(s->target, symbol) && symbol->alignment >= bytes && !select_loop_depth(s) &&
           place.offset >= 0 && (uint64_t)place.offset <= symbol->size && (uint32_t)place.offset % bytes == 0;
}

static Address with_last_offset(Selector *s, Ref address, uint32_t bytes) {
    const Node *sum = node_at(s->fn, address);
    const Node *offset = node_at(s->fn, sum->op == OP_ADD ? sum->args[1] : NO_REF);
    if (offset->op != OP_CONST || !is_access_offset(const_signed(offset), bytes))
        return in_register(s, arg_value(address), 0);
    return in_register(s, arg_value(sum->args[0]), (int32_t)const_signed(offset));
}

// A list's access takes no offset. One is kept all the same, to find its neighbours by; `finish` adds any that is left.
static Address with_deferred_offset(Selector *s, Arg address) {
    const AddressParts parts = select_address(s, (Ref)address.value, 0);
    if (!parts.base || !fits_signed(parts.offset, 12)) return in_register(s, address, 0);
    return in_register(s, arg_value(parts.base), parts.offset);
}

Address aarch64_address(Selector *s, Arg address, uint32_t opcode, Type type) {
    const uint32_t kind = address_kind(opcode), bytes = access_bytes(opcode, type);
    if (address.kind == ARG_VALUE && aarch64_row(opcode)->registers == 1 &&
        !select_is_loop_invariant(s, (Ref)address.value))
        return with_deferred_offset(s, address);
    if (address.kind != ARG_VALUE || kind != FIELD_ADDRESS) return in_register(s, address, 0);
    AddressParts parts = select_address(s, (Ref)address.value, 1 | bytes);
    if (parts.base && parts.index && !parts.offset)
        return select_is_demanded(s, (Ref)address.value) && select_is_in_block(s, (Ref)address.value)
                   ? in_register(s, address, 0)
                   : indexed_address(s, parts);
    if (parts.index) parts = select_address(s, (Ref)address.value, 0);
    if (!parts.base) return in_register(s, address, 0);
    Place place =
        op_has(op_of(s->fn, parts.base), FLOATS_FREE) ? select_place(s, parts.base) : (Place){.kind = PLACE_NONE};
    if (place.kind != PLACE_NONE && fits_signed((int64_t)place.offset + parts.offset, 31)) {
        place.offset += parts.offset;
        if (place.kind != PLACE_SYMBOL) return (Address){place, NO_VREG, NO_VREG};
        if (holds_page_offset(s, place, bytes)) {
            const Arg page = aarch64_emit_source(s, A64_ADRP, TYPE_I64, 0, place);
            place.has_base = true;
            return (Address){place, select_register(s, page), NO_VREG};
        }
    }
    if (!is_access_offset(parts.offset, bytes)) return with_last_offset(s, (Ref)address.value, bytes);
    return in_register(s, arg_value(parts.base), parts.offset);
}

// Finds the base and indices in a gather's addresses, and emits the instruction.
#include "target/x86/select_gathers.h"

#include "legalize/parts.h"
#include "target/x86/select_masks.h"

// Splits a vector of addresses into a scalar base, if there is one, and scaled indices.
static AddressParts gathered_parts(const Function *fn, Ref addresses) {
    AddressParts parts = {.index = addresses};
    for (uint32_t side = 0; side < 2 && op_of(fn, addresses) == OP_ADD; side++)
        if (op_of(fn, arg_of(fn, addresses, side)) == OP_SPLAT)
            parts = (AddressParts){arg_of(fn, arg_of(fn, addresses, side), 0), arg_of(fn, addresses, 1 - side), 0, 0};
    for (uint32_t scale = 1; scale <= 3 && op_of(fn, parts.index) == OP_SHL; scale++)
        if (is_const_equal(fn, arg_of(fn, parts.index, 1), scale))
            return (AddressParts){parts.base, arg_of(fn, parts.index, 0), scale, 0};
    return parts;
}

static bool is_extended_dwords(const Function *fn, Ref indices) {
    return op_of(fn, indices) == OP_SEXT && lane_bits(type_of(fn, arg_of(fn, indices, 0))) == 32;
}

Ref x86_split_gather(Builder *b, const Node *gather) {
    const Function *fn = b->fn;
    const Halves addresses = split_value(b, gather->args[0]);
    const AddressParts low = gathered_parts(fn, addresses.low), high = gathered_parts(fn, addresses.high);
    if (low.base == NO_REF || low.base != high.base || low.scale != high.scale || !is_extended_dwords(fn, low.index) ||
        !is_extended_dwords(fn, high.index))
        return NO_REF;
    const Ref indices = build_concat(b, arg_of(fn, low.index, 0), arg_of(fn, high.index, 0));
    const bool takes_register = x86_has_evex_form(b->target, X86_KGATHER_D, gather->type);
    const Ref mask =
        takes_register ? gather->args[1] : build_cast(b, OP_SEXT, as_integer(gather->type), gather->args[1]);
    const Ref found = build_node(b, OP_GATHER_DWORDS, low.scale, gather->type, low.base, indices, mask);
    if (is_const_equal(fn, gather->args[2], 0)) return found;
    return build_ternary(b, takes_register ? OP_SELECT : OP_BLEND, mask, found, gather->args[2]);
}

static X86Address indexed_address(Selector *s, AddressParts parts) {
    X86Address address = {.place = {.kind = PLACE_REGISTER, .scale = (uint8_t)parts.scale, .has_index = true}};
    address.index = select_register(s, arg_value(parts.index));
    if (parts.base != NO_REF) address.base = select_register(s, arg_value(parts.base));
    if (parts.base == NO_REF) address.place.mode = ADDRESS_NO_BASE;
    return address;
}

// The result, the mask and the indices must be three different registers.
static Arg emit_gather(Selector *s, uint32_t opcode, Type type, AddressParts parts, Arg mask, Ref others) {
    const X86Address address = indexed_address(s, parts);
    const Arg start = others == NO_REF || op_of(s->fn, others) == OP_UNDEF ? arg_imm(0) : arg_value(others);
    const Arg result = x86_emit_at(s, opcode, type, ARG_LIST(start, mask), address);
    MachineInst *inst = &ARRAY_LAST(s->insts);
    inst->operands[0].flags |= OPERAND_EARLY;
    inst->operands[1].flags |= OPERAND_EARLY;
    inst->operands[inst->operand_count - 1].reg_class = inst->operands[0].reg_class;
    return result;
}

typedef struct {
    AddressParts parts;
    uint32_t row; // counting from that for dwords by dwords
    Type type;    // the instruction's
} Access;

static Access plan_access(const Selector *s, Ref addresses, Type data) {
    static const uint8_t rows[2][2] = {{X86_GATHER_QD - X86_GATHER_D, 0},
                                       {X86_GATHER_Q - X86_GATHER_D, X86_GATHER_DQ - X86_GATHER_D}};
    AddressParts parts = gathered_parts(s->fn, addresses);
    const bool stays_possible =
        !x86_is_zmm(type_of(s->fn, addresses)) || x86_is_zmm(data) || target_has(s->target, X86_HAS_AVX512VL);
    const bool has_dword_indices = type_bytes(data) >= 16 && is_extended_dwords(s->fn, parts.index) && stays_possible;
    if (has_dword_indices) parts.index = arg_of(s->fn, parts.index, 0);
    return (Access){parts, rows[lane_bits(data) == 64][has_dword_indices],
                    has_dword_indices ? data : vector_of_bytes(data, 8 * lane_count(data))};
}

Arg x86_select_gather(Selector *s, Ref addresses, Arg mask, Ref others) {
    const Access access = plan_access(s, addresses, root_type(s));
    return emit_gather(s, X86_GATHER_D + access.row, access.type, access.parts, mask, others);
}

Arg x86_select_masked_gather(Selector *s, Ref addresses, Ref mask, Ref others) {
    const Access access = plan_access(s, addresses, root_type(s));
    return emit_gather(s, X86_KGATHER_D + access.row, access.type, access.parts,
                       x86_exact_mask(s, mask, type_of(s->fn, addresses)), others);
}

Arg x86_select_scatter(Selector *s, Ref addresses, Ref mask, Ref value) {
    const Access access = plan_access(s, addresses, type_of(s->fn, value));
    const Arg exact = x86_exact_mask(s, mask, type_of(s->fn, addresses));
    x86_emit_at(s, X86_SCATTER_D + access.row, access.type, ARG_LIST(exact, arg_value(value)),
                indexed_address(s, access.parts));
    MachineInst *inst = &ARRAY_LAST(s->insts);
    inst->operands[inst->operand_count - 1].reg_class = X86_CLASS_VECTOR;
    return arg_done();
}

Arg x86_select_dword_gather(Selector *s, Ref gather, Arg mask, Ref others) {
    const Node node = *node_at(s->fn, gather);
    return emit_gather(s, is_mask(type_of(s->fn, node.args[2])) ? X86_KGATHER_D : X86_GATHER_D, node.type,
                       (AddressParts){node.args[0], node.args[1], node.aux, 0}, mask, others);
}

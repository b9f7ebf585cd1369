// The helpers of select_scalar.rules.
#include "target/x86/select.h"

static bool in_registers(const Selector *s, Ref x, Ref y) {
    return x86_foldable_load(s, x, 4) == NO_REF && x86_foldable_load(s, y, 4) == NO_REF &&
           op_of(s->fn, x) != OP_CONST && op_of(s->fn, y) != OP_CONST;
}

// Zero is a move too, since this must keep the flags; it becomes an xor once they are known to be free.
static Arg constant(Selector *s, const Node *node) {
    const Arg value = arg_imm((int64_t)const_bits(node));
    if (const_bits(node) <= UINT32_MAX) return x86_repeatable(s, EMIT(s, X86_MOV_IMM, TYPE_I32, value));
    return x86_repeatable(
        s, x86_emit(s, fits_signed(value.value, 32) ? X86_MOV_SIGNED : X86_MOV_IMM, TYPE_I64, &value, 1));
}

static Arg symbol_address(Selector *s, const Node *node) {
    enum { NEAR_BITS = 24 };
    const int32_t offset = (int32_t)node->args[1];
    X86Address address = {.place = {.kind = PLACE_SYMBOL, .id = node->args[0]}};
    const bool is_direct = target_reaches_directly(s->target, symbol_at(s->fn->module, address.place.id));
    if (!is_direct) address.place.mode = ADDRESS_GOT;
    if (is_direct && fits_signed(offset, NEAR_BITS)) address.place.offset = offset;
    const Arg start = x86_repeatable(s, x86_emit_at(s, is_direct ? X86_LEA : X86_LOAD, TYPE_I64, NULL, 0, address));
    if (offset == address.place.offset) return start;
    const X86Address rest = {{.kind = PLACE_REGISTER, .offset = offset}, select_register(s, start), NO_VREG};
    return x86_emit_at(s, X86_LEA, TYPE_I64, NULL, 0, rest);
}

static Arg frame_address(Selector *s, Ref ref) {
    return x86_repeatable(s, x86_emit_at(s, X86_LEA, TYPE_I64, NULL, 0, (X86Address){.place = select_place(s, ref)}));
}

static Arg load_as(Selector *s, X86Opcode opcode, Ref address) {
    return x86_emit_at(s, opcode, TYPE_I32, NULL, 0, x86_address(s, address, 0));
}

// The value without the steps that leave its low bits as they are.
static Arg low_bits(Selector *s, Ref value, uint32_t bits) {
    const Function *fn = s->fn;
    while (!is_vector(type_of(fn, value)) && !select_is_loop_invariant(s, value)) {
        const Node *node = node_at(fn, value);
        const bool keeps_by_mask = node->op == OP_AND && op_of(fn, node->args[1]) == OP_CONST &&
                                   !(~const_bits(node_at(fn, node->args[1])) & low_mask(bits));
        const bool extends = (node->op == OP_ZEXT || node->op == OP_SEXT) && type_of(fn, node->args[0]) == TYPE_I32;
        const bool extends_narrow = (node->op == OP_SEXT8 && bits <= 8) || (node->op == OP_SEXT16 && bits <= 16);
        if (!(keeps_by_mask || extends || extends_narrow) || select_use_count(s, value) > 1) break;
        value = node->args[0];
    }
    return arg_value(value);
}

static Arg count(Selector *s, Ref value) { return low_bits(s, value, floor_log2(lane_bits(root_type(s)))); }

// Bzhi reads a whole byte.
static Arg bit_index(Selector *s, Ref value) { return low_bits(s, value, 8); }

static Arg update(Selector *s, X86Opcode opcode, Type type, Ref address, Ref value) {
    const Node *node = node_at(s->fn, value);
    const bool is_immediate = node->op == OP_CONST && fits_signed(const_signed(node), 32);
    const Arg operand = arg_value(value);
    return x86_emit_at(s, opcode + (is_immediate ? 1 : 2), type, &operand, 1, x86_address(s, address, 0));
}

static Arg lea(Selector *s, Ref base, Ref index, int64_t scale, int64_t offset) {
    const AddressParts parts = {base, index, (uint32_t)scale, (int32_t)offset};
    return x86_emit_at(s, X86_LEA, root_type(s), NULL, 0, x86_address_of_parts(s, parts));
}

static Arg with_carry(Selector *s, X86Opcode opcode, Ref x, Ref y, Ref carry) {
    x86_set_carry(s, carry);
    return EMIT(s, opcode, root_type(s), arg_value(x), y == NO_REF ? arg_imm(0) : arg_value(y));
}

static Arg boolean(Selector *s) {
    const X86Condition condition = x86_test(s, s->root);
    return EMIT(s, X86_MOVZXB, TYPE_I32, EMIT(s, X86_SET, TYPE_I32, arg_imm(condition)));
}

// Whether overwriting the value's register would first need a copy.
static bool lives_on(const Selector *s, Ref value) {
    return select_use_count(s, value) > 1 || select_is_loop_invariant(s, value);
}

static Arg choose(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    const X86Condition holds = x86_test(s, condition);
    const uint32_t bytes = type_bytes(root_type(s));
    const bool overwrites_true =
        x86_foldable_load(s, if_false, bytes) != NO_REF ||
        (x86_foldable_load(s, if_true, bytes) == NO_REF && lives_on(s, if_false) && !lives_on(s, if_true));
    if (overwrites_true)
        return EMIT(s, X86_CMOV, root_type(s), arg_value(if_true), arg_value(if_false), arg_imm(holds ^ 1));
    return EMIT(s, X86_CMOV, root_type(s), arg_value(if_false), arg_value(if_true), arg_imm(holds));
}

// Gives y if x compares with it as `replaces` says.
static Arg extreme(Selector *s, Ref x, Ref y, X86Condition replaces) {
    const bool swaps = lives_on(s, x) && !lives_on(s, y);
    const Arg first = in_register(s, swaps ? y : x), second = in_register(s, swaps ? x : y);
    EMIT(s, X86_CMP, root_type(s), first, second);
    return EMIT(s, X86_CMOV, root_type(s), first, second, arg_imm(replaces));
}

// Whether the rules give this i32 from an instruction that writes 32 bits, and so zeroes the rest.
static bool clears_upper_half(const Function *fn, Ref value) {
    static const uint16_t ops[] = {OP_LOAD,   OP_LOAD8, OP_LOAD16, OP_ADD,  OP_SUB,   OP_MUL,     OP_AND,
                                   OP_OR,     OP_XOR,   OP_SHL,    OP_LSHR, OP_ASHR,  OP_ROTL,    OP_ROTR,
                                   OP_UDIV,   OP_UREM,  OP_SMIN,   OP_SMAX, OP_UMIN,  OP_UMAX,    OP_CTPOP,
                                   OP_SELECT, OP_SEXT8, OP_SEXT16, OP_ABS,  OP_BSWAP, OP_EXTRACT, OP_SIGN_BITS};
    for (uint32_t i = 0; i < COUNT_OF(ops); i++)
        if (op_of(fn, value) == ops[i]) return true;
    return false;
}

#include "target/x86/select_scalar.rules.inc"

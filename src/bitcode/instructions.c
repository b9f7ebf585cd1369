// Reads the record of each instruction, but for calls.
#include "bitcode/operands.h"
#include "lowering/clearing.h"
#include "lowering/scalars.h"

typedef enum {
    CODE_BINARY = 2,
    CODE_CAST,
    CODE_EXTRACT_LANE = 6,
    CODE_INSERT_LANE,
    CODE_SHUFFLE,
    CODE_RETURN = 10,
    CODE_BRANCH,
    CODE_SWITCH,
    CODE_INVOKE,
    CODE_UNREACHABLE = 15,
    CODE_PHI,
    CODE_ALLOCA = 19,
    CODE_LOAD,
    CODE_VA_ARG = 23,
    CODE_EXTRACT_MEMBER = 26,
    CODE_INSERT_MEMBER,
    CODE_COMPARISON,
    CODE_SELECT,
    CODE_INDIRECT_BRANCH = 31,
    CODE_CALL = 34,
    CODE_FENCE = 36,
    CODE_UPDATE_OF_12 = 38,
    CODE_RESUME,
    CODE_ATOMIC_LOAD = 41,
    CODE_ADDRESS = 43,
    CODE_STORE,
    CODE_ATOMIC_STORE,
    CODE_EXCHANGE,
    CODE_LANDING_PAD,
    CODE_FIRST_FUNCLET,
    CODE_LAST_FUNCLET = 52,
    CODE_NEGATION = 56,
    CODE_CALL_BRANCH,
    CODE_FREEZE,
    CODE_UPDATE
} InstructionCode;

static const LlvmValue no_value = {TYPE_VOID, NO_REF};

static LlvmValue decode_address(Decoder *d, Record *record) {
    (void)take_field(record);
    const LlvmType type = take_type(d, record);
    const LlvmValue base = take_value(d, record);
    if (fields_left(record) == 1) return llvm_plain_element_address(&d->l, type, base, take_value(d, record));
    LlvmValue few[4],
        *indices = fields_left(record) <= COUNT_OF(few) ? few : ARENA_NEW(d->scratch, LlvmValue, fields_left(record));
    uint32_t count = 0;
    while (fields_left(record)) indices[count++] = take_value(d, record);
    return llvm_element_address(&d->l, type, base, indices, count);
}

static MemoryOrder take_order(Record *record) {
    static const uint8_t orders[] = {ORDER_NONE,    ORDER_RELAXED,         ORDER_RELAXED,   ORDER_ACQUIRE,
                                     ORDER_RELEASE, ORDER_ACQUIRE_RELEASE, ORDER_SEQUENTIAL};
    const MemoryOrder order = (MemoryOrder)orders[take_index(record, COUNT_OF(orders))];
    if (order == ORDER_NONE) fail_record(record, "an atomic operation has no ordering");
    return order;
}

static inline Access take_access(const Decoder *d, Record *record) {
    Access access = {.alignment = decode_alignment(d, take_field(record))};
    access.is_volatile = take_field(record);
    if (record->code == CODE_ATOMIC_LOAD || record->code == CODE_ATOMIC_STORE) access.order = take_order(record);
    return access;
}

static inline LlvmValue decode_load(Decoder *d, Record *record) {
    const LlvmValue address = take_value(d, record);
    const LlvmType type = take_type(d, record);
    const Access access = take_access(d, record);
    return access.is_volatile || access.order ? llvm_load(&d->l, type, address, access)
                                              : llvm_plain_load(&d->l, type, address, access.alignment);
}

static inline void decode_store(Decoder *d, Record *record) {
    const Operand place = take_operand(d, record), stored = take_operand(d, record);
    const Access access = take_access(d, record);
    if (UNLIKELY(is_composite(stored.type)) && !access.is_volatile && !access.order &&
        stored.number < d->body.next_value && is_null_constant(&d->values.items[stored.number]) &&
        llvm_is_cleared_whole(&d->l, stored.type)) {
        llvm_clear(&d->l, stored.type, build_operand(d, place), access);
        return;
    }
    const LlvmValue value = build_operand(d, stored), address = build_operand(d, place);
    if (access.is_volatile || access.order)
        llvm_store(&d->l, value, address, access);
    else
        llvm_plain_store(&d->l, value, address, access.alignment);
}

// LLVM 12 leaves out the type of an update's operand, even if that comes later.
static LlvmValue decode_atomic(Decoder *d, Record *record) {
    const LlvmValue address = take_value(d, record);
    if (record->code == CODE_UPDATE_OF_12 && fields_left(record) && (int32_t)*record->next <= 0)
        lowering_fail(&d->l, ERROR_UNSUPPORTED, "in the bitcode of LLVM 12, an 'atomicrmw' must follow its operand");
    const LlvmValue value = take_value(d, record);
    const LlvmValue desired = record->code == CODE_EXCHANGE ? take_value_of(d, record, value.type) : no_value;
    const uint64_t update = record->code == CODE_EXCHANGE ? 0 : take_field(record);
    Access access = {.is_volatile = take_field(record)};
    access.order = take_order(record);
    (void)take_field(record);
    if (record->code == CODE_EXCHANGE) {
        access.order = llvm_either_order(access.order, take_order(record));
        (void)take_optional(record);
    }
    access.alignment = decode_alignment(d, take_optional(record));
    if (record->code == CODE_EXCHANGE) return llvm_compare_exchange(&d->l, address, value, desired, access);
    return llvm_atomic_update(&d->l, llvm_numbered_update(&d->l, update), address, value, access);
}

static LlvmValue decode_alloca(Decoder *d, Record *record) {
    enum { LOW_ALIGNMENT = 31, IN_ALLOCA = 32, SWIFT_ERROR = 128, HIGH_ALIGNMENT_SHIFT = 8 };
    const LlvmType type = take_type(d, record), count_type = take_type(d, record);
    const Operand count = {take_index(record, UINT32_MAX), count_type};
    const uint64_t flags = take_field(record);
    if (flags & (IN_ALLOCA | SWIFT_ERROR)) refuse_word(d, flags & IN_ALLOCA ? "inalloca" : "swifterror");
    if (take_optional(record)) lowering_fail(&d->l, ERROR_UNSUPPORTED, "address spaces are not supported");
    const ValueEntry *entry = count.number < d->values.count ? &d->values.items[count.number] : NULL;
    const bool is_one = entry && entry->kind == ENTRY_INTEGER && entry->bits == 1 && count_type == TYPE_I32;
    return llvm_alloca(&d->l, type, is_one ? no_value : build_operand(d, count),
                       decode_alignment(d, (flags & LOW_ALIGNMENT) | (flags >> HIGH_ALIGNMENT_SHIFT & 7) << 5));
}

static LlvmValue decode_phi(Decoder *d, Record *record) {
    Lowering *l = &d->l;
    const LlvmType type = take_type(d, record);
    if (type == TYPE_VOID) fail_record(record, "a phi is void");
    const LlvmValue phi = llvm_phi(l, type);
    while (fields_left(record) > 1) {
        const Ref code = l->b.fn->nodes.count;
        if (is_composite(type)) count_entry(d, type);
        const LlvmValue value =
            build_input(d, (Operand){d->body.next_value - (uint32_t)unfold_sign(take_field(record)), type});
        llvm_phi_input(l, l->state.block, phi, take_block(d, record), value, code);
    }
    return phi;
}

static void decode_branch(Decoder *d, Record *record) {
    if (fields_left(record) != 3) {
        llvm_jump(&d->l, take_block(d, record));
        return;
    }
    const LlvmValue condition = build_operand(d, (Operand){d->body.next_value - (uint32_t)record->next[2], TYPE_I1});
    const BlockId if_true = take_block(d, record);
    llvm_branch(&d->l, condition, if_true, take_block(d, record));
    ARRAY_LAST(d->body.instructions).branch = llvm_last_branch(&d->l).node;
}

static void decode_switch(Decoder *d, Record *record) {
    const LlvmValue value = take_value_of(d, record, take_type(d, record));
    const BlockId otherwise = take_block(d, record);
    const uint32_t count = (fields_left(record) + 1) / 2;
    SwitchCase *cases = ARENA_NEW(d->scratch, SwitchCase, count);
    for (uint32_t i = 0; i < count; i++) {
        const LlvmValue constant = build_entry(d, constant_entry(d, take_field(record)));
        llvm_expect_type(&d->l, value.type, constant.type);
        cases[i] = (SwitchCase){constant.ref, take_block(d, record), record->position};
    }
    llvm_switch(&d->l, value, otherwise, cases, count);
}

static void decode_indirect_branch(Decoder *d, Record *record) {
    const LlvmValue address = take_value_of(d, record, take_type(d, record));
    const uint32_t count = fields_left(record);
    SymbolId *labels = ARENA_NEW(d->scratch, SymbolId, count);
    for (uint32_t i = 0; i < count; i++) {
        labels[i] = label_of_block(d, d->l.b.fn->symbol, (uint32_t)*record->next);
        llvm_place_label(&d->l, labels[i], take_block(d, record));
    }
    llvm_indirect_branch(&d->l, address, labels, count);
}

static LlvmValue decode_landing_pad(Decoder *d, Record *record) {
    const LlvmType type = take_type(d, record);
    const bool is_cleanup = take_field(record);
    const uint32_t count = take_index(record, fields_left(record));
    Clause *clauses = ARENA_NEW(d->scratch, Clause, count);
    for (uint32_t i = 0; i < count; i++) {
        clauses[i].is_filter = take_field(record);
        clauses[i].value = build_entry(d, constant_entry(d, take_operand(d, record).number));
    }
    return llvm_landing_pad(&d->l, type, clauses, count, is_cleanup);
}

static LlvmValue decode_member_access(Decoder *d, Record *record) {
    const LlvmValue aggregate = take_value(d, record),
                    member = record->code == CODE_INSERT_MEMBER ? take_value(d, record) : no_value;
    const uint32_t length = max_u32(fields_left(record), 1);
    uint32_t *path = ARENA_NEW(d->scratch, uint32_t, length);
    for (uint32_t i = 0; i < length; i++) path[i] = take_index(record, UINT32_MAX);
    if (record->code == CODE_EXTRACT_MEMBER) return llvm_extract_value(&d->l, aggregate, path, length);
    llvm_count_expansion(&d->l, llvm_part_count(&d->l, aggregate.type) / 16); // only references are copied
    return llvm_insert_value(&d->l, aggregate, member, path, length);
}

static LlvmValue decode_lane_access(Decoder *d, Record *record) {
    const LlvmValue x = take_value(d, record);
    if (record->code == CODE_EXTRACT_LANE) return llvm_extract_element(&d->l, x, take_value(d, record));
    if (!is_llvm_vector(x.type)) fail_record(record, "a vector is needed");
    const LlvmValue y = take_value_of(d, record, record->code == CODE_SHUFFLE ? x.type : llvm_lane(x.type));
    if (record->code == CODE_INSERT_LANE) return llvm_insert_element(&d->l, x, y, take_value(d, record));
    const ValueEntry *mask = constant_entry(d, take_operand(d, record).number);
    int32_t *lanes = decode_mask(d, mask);
    return llvm_shuffle(&d->l, x, y, lanes, lane_count(mask->value.type));
}

static LlvmValue decode_select(Decoder *d, Record *record) {
    const Operand first = take_operand(d, record), second = take_operand_of(d, record, first.type);
    const LlvmValue condition = take_value(d, record), x = build_operand(d, first);
    return llvm_select(&d->l, condition, x, build_operand(d, second));
}

static void decode_return(Decoder *d, Record *record) {
    const LlvmValue value = fields_left(record) ? take_value(d, record) : no_value;
    llvm_expect_type(&d->l, d->body.result, value.type);
    count_entry(d, value.type);
    llvm_return(&d->l, value);
}

static inline LlvmValue decode_pair(Decoder *d, Record *record) {
    const LlvmValue x = take_value(d, record), y = take_value_of(d, record, x.type);
    const uint64_t opcode = take_field(record), flags = take_optional(record);
    return record->code == CODE_BINARY ? decode_binary(d, opcode, flags, x, y)
                                       : decode_comparison(d, opcode, flags, x, y);
}

static inline LlvmValue decode_unary(Decoder *d, Record *record) {
    const LlvmValue x = take_value(d, record);
    const LlvmType to = record->code == CODE_CAST ? take_type(d, record) : TYPE_VOID;
    const uint64_t opcode = take_field(record), flags = take_optional(record);
    return record->code == CODE_CAST ? decode_cast(d, opcode, flags, x, to) : decode_negation(d, opcode, flags, x);
}

LlvmValue decode_instruction(Decoder *d, Record *record) {
    Lowering *l = &d->l;
    switch (record->code) {
    case CODE_BINARY:
    case CODE_COMPARISON: return decode_pair(d, record);
    case CODE_CAST:
    case CODE_NEGATION: return decode_unary(d, record);
    case CODE_ADDRESS: return decode_address(d, record);
    case CODE_LOAD:
    case CODE_ATOMIC_LOAD: return decode_load(d, record);
    case CODE_CALL: return decode_call(d, record);
    case CODE_INVOKE: return decode_invoke(d, record);
    case CODE_PHI: return decode_phi(d, record);
    case CODE_SELECT: return decode_select(d, record);
    case CODE_ALLOCA: return decode_alloca(d, record);
    case CODE_FREEZE: return llvm_freeze(l, take_value(d, record));
    case CODE_EXTRACT_LANE:
    case CODE_INSERT_LANE:
    case CODE_SHUFFLE: return decode_lane_access(d, record);
    case CODE_EXTRACT_MEMBER:
    case CODE_INSERT_MEMBER: return decode_member_access(d, record);
    case CODE_UPDATE_OF_12:
    case CODE_UPDATE:
    case CODE_EXCHANGE: return decode_atomic(d, record);
    case CODE_LANDING_PAD: return decode_landing_pad(d, record);
    case CODE_VA_ARG: {
        const LlvmValue list = take_value_of(d, record, take_type(d, record));
        return llvm_va_arg(l, list, take_type(d, record));
    }
    case CODE_FENCE: {
        const MemoryOrder order = take_order(record);
        llvm_fence(l, order, take_field(record) == 0); // the first scope is a single thread
        break;
    }
    case CODE_STORE:
    case CODE_ATOMIC_STORE: decode_store(d, record); break;
    case CODE_BRANCH: decode_branch(d, record); break;
    case CODE_SWITCH: decode_switch(d, record); break;
    case CODE_INDIRECT_BRANCH: decode_indirect_branch(d, record); break;
    case CODE_RETURN: decode_return(d, record); break;
    case CODE_RESUME: llvm_resume(l, take_value(d, record)); break;
    case CODE_UNREACHABLE: build_node(&l->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0); break;
    case CODE_CALL_BRANCH: return decode_call_branch(d, record);
    default:
        if (record->code < CODE_FIRST_FUNCLET || record->code > CODE_LAST_FUNCLET)
            fail_record(record, "an instruction is of no known kind");
        lowering_fail(l, ERROR_UNSUPPORTED, "the exceptions of Windows and WebAssembly are not supported");
    }
    return no_value;
}

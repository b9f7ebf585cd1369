// The helpers of select_memory.rules.
#include "ir/control_registers.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/select.h"
#include "target/neon/instructions_immediates.h"

static const Place NOWHERE = {0};

static Arg general_constant(Selector *s, uint64_t value, Type type) {
    return aarch64_emit_source(s, A64_CONSTANT, integer_type(register_bits(type)), value, NOWHERE);
}

static Arg move_immediate(Selector *s, NeonImmediate immediate, uint32_t bytes) {
    const Type lane = neon_immediate_lane(immediate);
    const uint32_t opcode = is_float(lane) ? A64_VFMOV_IMM : neon_is_inverted(immediate) ? A64_MVNI : A64_MOVI;
    return aarch64_emit_source(s, opcode, vector_of_bytes(lane, max_u32(bytes, 8)), immediate, NOWHERE);
}

static Arg vector_constant(Selector *s, Ref constant) {
    const Type type = type_of(s->fn, constant);
    const uint32_t bytes = max_u32(next_power_of_two(type_bytes(type)), 4);
    uint64_t bits = 0;
    if (neon_repeated_bits(s->fn, constant, &bits)) {
        NeonImmediate immediate = is_vector(type) ? NO_NEON_IMMEDIATE : neon_float_immediate(bits, lane_bits(type));
        if (immediate != NO_NEON_IMMEDIATE) return aarch64_emit_source(s, A64_FMOV_IMM, type, immediate, NOWHERE);
        immediate = neon_move_immediate(bits, true);
        if (immediate != NO_NEON_IMMEDIATE) return move_immediate(s, immediate, bytes);
        for (uint32_t width = 16; width <= 64; width *= 2) {
            if (repeat_bits(bits, width) != bits || !is_single_move(bits & low_mask(width), max_u32(width, 32)))
                continue;
            const Type filled =
                width == 8 * bytes ? float_type(width) : vector_of_bytes(integer_type(width), max_u32(bytes, 8));
            return aarch64_emit_source(s, A64_VECTOR_CONSTANT, filled, bits & low_mask(width), NOWHERE);
        }
    }
    const Place place = select_pooled_constant(s, constant, bytes);
    return aarch64_emit_source(s, A64_POOL_LOAD, vector_of_bytes(TYPE_I32, bytes), 0, place);
}

static Arg address_of_place(Selector *s, Place place) {
    if (place.kind == PLACE_SYMBOL && !target_reaches_directly(s->target, symbol_at(s->fn->module, place.id)))
        place.mode = MODE_GOT;
    return aarch64_emit_source(s, A64_ADDRESS, TYPE_I64, 0, place);
}

static Arg address_of(Selector *s, Ref constant) { return address_of_place(s, select_place(s, constant)); }

static Arg add_symbol_part(Selector *s, Arg base, Place place, A64Mode mode) {
    const Operand operands[] = {general_def(s, TYPE_I64), use_operand(select_register(s, base), A64_CLASS_GENERAL)};
    place.mode = (uint8_t)mode;
    aarch64_append(s, A64_ADD_SYMBOL, TYPE_I64, operands, COUNT_OF(operands))->place = place;
    return arg_reg(operands[0].vreg);
}

// A descriptor's function keeps every register but x0 and the link register, which here also holds its address.
static Arg call_descriptor(Selector *s, Place place) {
    const Operand operands[] = {fixed_operand(general_def(s, TYPE_I64), 0),
                                fixed_operand(def_operand(NO_VREG, A64_CLASS_GENERAL), A64_LINK)};
    place.mode = MODE_TLS_DESCRIPTOR;
    aarch64_append(s, A64_TLS_CALL, TYPE_I64, operands, COUNT_OF(operands))->place = place;
    return arg_reg(operands[0].vreg);
}

static A64SystemRegister thread_register(const Target *target) {
    if (target_has(target, A64_THREAD_IN_EL3)) return SYSTEM_TPIDR_EL3;
    if (target_has(target, A64_THREAD_IN_EL2)) return SYSTEM_TPIDR_EL2;
    if (target_has(target, A64_THREAD_IN_EL1)) return SYSTEM_TPIDR_EL1;
    return target_has(target, A64_THREAD_IN_RO_EL0) ? SYSTEM_TPIDRRO_EL0 : SYSTEM_TPIDR_EL0;
}

static Arg read_thread_pointer(Selector *s) {
    return aarch64_emit_source(s, A64_MRS, TYPE_I64, thread_register(s->target), NOWHERE);
}

static Arg thread_local_address(Selector *s, SymbolId id) {
    const TlsModel model = tls_model(s, id);
    Place place = {.kind = PLACE_SYMBOL, .mode = MODE_TLS_OFFSET, .id = id};
    const Arg thread = read_thread_pointer(s);
    if (model == TLS_LOCAL_EXEC)
        return add_symbol_part(s, add_symbol_part(s, thread, place, MODE_TLS_HIGH), place, MODE_TLS_LOW);
    const Arg offset =
        model == TLS_INITIAL_EXEC ? aarch64_emit_source(s, A64_ADDRESS, TYPE_I64, 0, place) : call_descriptor(s, place);
    return EMIT(s, A64_ADD, TYPE_I64, thread, offset);
}

static Arg store_lane_of(Selector *s, Ref address, Ref vector, Type lane, int64_t number) {
    if (number == 0) return EMIT(s, A64_VSTR, lane_type(lane), arg_value(vector), arg_value(address));
    return EMIT(s, A64_ST1_LANE, full(lane), arg_value(vector), arg_imm(number), arg_value(address));
}

static Arg store_lane(Selector *s, Ref address, Ref vector, int64_t lane) {
    return store_lane_of(s, address, vector, type_of(s->fn, vector), lane);
}

static bool is_aligned_piece(Type piece, uint32_t first) {
    return type_bytes(piece) <= 8 && first % lane_count(piece) == 0;
}

static Arg store_piece(Selector *s, Ref address, Ref vector, uint32_t first, Type piece) {
    return store_lane_of(s, address, vector, integer_type(type_bits(piece)), first / lane_count(piece));
}

static Arg load_records(Selector *s, Ref address, uint32_t fields) {
    EMIT(s, A64_LD2 + fields - 2, root_type(s), arg_value(address));
    for (uint32_t i = 0; i < fields; i++) select_define_result(s, s->root, i, ARRAY_LAST(s->insts).operands[i].vreg);
    return arg_done();
}

static Arg load_both(Selector *s, uint32_t opcode, Ref address) {
    const Type type = root_type(s);
    const RegClassId reg_class = aarch64_class_of(type);
    const Operand operands[] = {def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class),
                                def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class),
                                general_use(s, address)};
    MachineInst *load = aarch64_append(s, opcode, type, operands, COUNT_OF(operands));
    load->place.kind = PLACE_REGISTER;
    load->condition = VOLATILE_ACCESS;
    load->flags |= INST_HAS_EFFECT;
    for (uint32_t i = 0; i < 2; i++) select_define_result(s, s->root, i, operands[i].vreg);
    return arg_done();
}

static Arg in_order(Selector *s, Arg result) {
    ARRAY_LAST(s->insts).flags |= INST_HAS_EFFECT;
    return result;
}

static Arg store_records(Selector *s, Ref address) {
    const List fields = node_list(s->fn, node_at(s->fn, s->root));
    Arg args[MAX_ARGS];
    for (uint32_t i = 0; i < fields.count; i++) args[i] = arg_value(fields.items[i]);
    args[fields.count] = arg_value(address);
    return aarch64_emit(s, A64_ST2 + fields.count - 2, type_of(s->fn, fields.items[0]), args, fields.count + 1);
}

static Arg prefetch_at(Selector *s, Ref address, uint32_t aux) {
    const uint32_t locality = aux & PREFETCH_LOCALITY_MASK;
    const uint32_t kind = aux & PREFETCH_INSTRUCTIONS ? 8 : aux & PREFETCH_FOR_WRITE ? 16 : 0;
    return EMIT(s, A64_PRFM, TYPE_I64, arg_imm(kind | (locality ? (3 - locality) << 1 : 1)), arg_value(address));
}

static Type atomic_type(uint32_t access) { return integer_type(8 * access_atomic_bytes(access)); }

static Operand early_def(Selector *s, Type type) {
    return flagged_operand(general_def(s, integer_type(register_bits(type))), OPERAND_EARLY);
}

static Arg swap_if(Selector *s, Ref address, Ref expected, Ref value, uint32_t access) {
    const Type type = atomic_type(access);
    if (target_has(s->target, A64_LSE))
        return EMIT(s, A64_CASAL, type, arg_value(expected), arg_value(value), arg_value(address));
    const Operand operands[] = {early_def(s, type), general_use(s, expected), general_use(s, value),
                                general_use(s, address)};
    aarch64_append(s, A64_SWAP_IF_LOOP, type, operands, COUNT_OF(operands));
    return arg_reg(operands[0].vreg);
}

static Arg swap_halves_if(Selector *s, Ref address) {
    const List halves = node_list(s->fn, node_at(s->fn, s->root));
    Operand operands[7];
    for (uint32_t i = 0; i < 2; i++) {
        operands[i] = early_def(s, TYPE_I64);
        select_define_result(s, s->root, i, operands[i].vreg);
    }
    for (uint32_t i = 0; i < 4; i++) operands[2 + i] = general_use(s, halves.items[i]);
    operands[6] = general_use(s, address);
    aarch64_append(s, A64_SWAP_PAIR_LOOP, TYPE_I64, operands, COUNT_OF(operands));
    return arg_done();
}

// For each AtomicUpdate: the one instruction, what that needs done to its operand, and the step of a loop.
static const struct {
    uint16_t single, preparation, step;
} updates[RMW_FMAX + 1] = {
    [RMW_EXCHANGE] = {A64_SWPAL, 0, 0},          [RMW_ADD] = {A64_LDADDAL, 0, A64_ADD},
    [RMW_SUB] = {A64_LDADDAL, A64_NEG, A64_SUB}, [RMW_AND] = {A64_LDCLRAL, A64_MVN, A64_AND},
    [RMW_OR] = {A64_LDSETAL, 0, A64_ORR},        [RMW_XOR] = {A64_LDEORAL, 0, A64_EOR},
    [RMW_SMIN] = {A64_LDSMINAL, 0, 0},           [RMW_SMAX] = {A64_LDSMAXAL, 0, 0},
    [RMW_UMIN] = {A64_LDUMINAL, 0, 0},           [RMW_UMAX] = {A64_LDUMAXAL, 0, 0},
};

static bool has_update(const Target *target, uint32_t access) {
    return target_has(target, A64_LSE) ? updates[access_update(access)].single != 0 : access_update(access) <= RMW_XOR;
}

static Arg update(Selector *s, Ref address, Ref value, uint32_t access) {
    const Type type = atomic_type(access);
    const AtomicUpdate kind = access_update(access);
    if (target_has(s->target, A64_LSE)) {
        Arg operand = arg_value(value);
        if (updates[kind].preparation) operand = EMIT(s, updates[kind].preparation, type_of(s->fn, value), operand);
        return EMIT(s, updates[kind].single, type, operand, arg_value(address));
    }
    const Operand operands[] = {early_def(s, type), early_def(s, type), general_use(s, value), general_use(s, address)};
    aarch64_append(s, A64_UPDATE_LOOP, type, operands, COUNT_OF(operands))->imm = updates[kind].step;
    return arg_reg(operands[0].vreg);
}

static Arg with_effect(Selector *s, uint32_t opcode, Operand def, Operand use) {
    const Operand operands[] = {flagged_operand(def, OPERAND_DEF), use};
    aarch64_append(s, opcode, TYPE_I64, operands, COUNT_OF(operands))->flags |= INST_HAS_EFFECT;
    return def.vreg ? arg_reg(def.vreg) : arg_done();
}

static Arg allocate(Selector *s, Ref bytes) {
    return with_effect(s, A64_ALLOCATE, general_def(s, TYPE_I64), general_use(s, bytes));
}
static Arg read_register(Selector *s, PhysReg reg) {
    if (reg == A64_FRAME) select_whole_frame(s);
    return with_effect(s, A64_ADD_IMM, general_def(s, TYPE_I64), register_operand(reg));
}
static Arg restore_stack(Selector *s, Ref saved) {
    return with_effect(s, A64_ADD_IMM, register_operand(A64_SP), general_use(s, saved));
}

static Arg load_stack_guard(Selector *s) {
    static const char name[] = "__stack_chk_guard";
    const Place guard = {.kind = PLACE_SYMBOL, .id = module_runtime_symbol(s->fn->module, name)};
    return EMIT(s, A64_LDR, TYPE_I64, address_of_place(s, guard));
}

#include "target/aarch64/select_memory.rules.inc"

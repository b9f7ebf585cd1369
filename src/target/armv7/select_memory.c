// The helpers of select_memory.rules.
#include "ir/control_registers.h"
#include "target/armv7/select.h"

static Arg address_of(Selector *s, Place place, ArmReference reference) {
    const Arg result = armv7_emit(s, ARM_ADDRESS, TYPE_I32, NULL, 0);
    place.mode = (uint8_t)reference;
    armv7_last(s)->place = place;
    return result;
}

static Arg integer_constant(Selector *s, uint32_t value) {
    if (armv7_is_immediate(value) || armv7_is_immediate(~value)) return EMIT(s, ARM_MOV, TYPE_I32, arg_imm(value));
    return EMIT(s, value >> 16 ? ARM_CONSTANT : ARM_MOVW, TYPE_I32, arg_imm(value));
}

static Arg literal(Selector *s, Ref ref) {
    const Type type = type_of(s->fn, ref);
    const uint32_t bytes = type == TYPE_F32 ? 4 : armv7_is_quad(type) ? 16 : 8;
    const Place place = select_pooled_constant(s, ref, bytes);
    const Vreg result = machine_new_vreg(s->mf, armv7_class_of(type), type);
    MachineInst *inst = select_append(s, ARM_VLDR, bytes == 4 ? TYPE_F32 : vector_of_bytes(TYPE_F64, bytes), 1);
    inst->operands[0] = def_operand(result, armv7_class_of(type));
    inst->place = place;
    inst->flags = INST_REPEATABLE;
    inst->latency = armv7_row(ARM_VLDR)->latency;
    return arg_reg(result);
}

static Arg emit_constant(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    if (armv7_class_of(node.type) == ARM_CLASS_CORE) return integer_constant(s, node.args[0]);
    uint64_t bits = 0;
    if (!neon_repeated_bits(s->fn, ref, &bits)) return literal(s, ref);
    NeonImmediate immediate = NO_NEON_IMMEDIATE;
    if (node.type == TYPE_F32 || lane_kind(node.type) == LANE_F64)
        immediate = neon_float_immediate(bits, lane_bits(node.type));
    if (immediate != NO_NEON_IMMEDIATE) return EMIT(s, ARM_FMOV_IMM, node.type, arg_imm(immediate));
    immediate = neon_move_immediate(bits, false);
    if (immediate == NO_NEON_IMMEDIATE) return literal(s, ref);
    const Type lane = neon_immediate_lane(immediate);
    const uint32_t opcode = is_float(lane) ? ARM_VMOV_F_IMM : neon_is_inverted(immediate) ? ARM_VMVN_IMM : ARM_VMOV_IMM;
    return EMIT(s, opcode, vector_of_bytes(lane, armv7_is_quad(node.type) ? 16 : 8), arg_imm(immediate));
}

static Arg symbol_address(Selector *s, SymbolId symbol, int32_t offset) {
    if (target_reaches_directly(s->target, symbol_at(s->fn->module, symbol)))
        return address_of(s, (Place){.kind = PLACE_SYMBOL, .id = symbol, .offset = offset}, ARM_REFERENCE_DIRECT);
    const Arg start = address_of(s, (Place){.kind = PLACE_SYMBOL, .id = symbol}, ARM_REFERENCE_GOT);
    if (offset == 0) return start;
    return EMIT(s, ARM_ADD, TYPE_I32, start, integer_constant(s, (uint32_t)offset));
}

static Arg emit_address(Selector *s, Ref ref) {
    const Place place = select_place(s, ref);
    return place.kind == PLACE_SYMBOL ? symbol_address(s, place.id, place.offset)
                                      : address_of(s, place, ARM_REFERENCE_DIRECT);
}

static SymbolId runtime_symbol(Selector *s, const char *name) { return module_runtime_symbol(s->fn->module, name); }

static Arg emit_stack_guard(Selector *s) {
    const Arg secret = EMIT(s, ARM_LDR, TYPE_I32, symbol_address(s, runtime_symbol(s, "__stack_chk_guard"), 0));
    armv7_last(s)->flags |= INST_HAS_EFFECT;
    return secret;
}

static Operand core_use(Selector *s, Arg arg) { return use_operand(select_register(s, arg), ARM_CLASS_CORE); }

static Operand core_def(Selector *s, uint32_t flags) {
    return flagged_operand(def_operand(machine_new_vreg(s->mf, ARM_CLASS_CORE, TYPE_I32), ARM_CLASS_CORE), flags);
}

// For instructions whose operands the table does not describe.
static MachineInst *append(Selector *s, uint32_t opcode, Type type, const Operand *operands, uint32_t count) {
    MachineInst *inst = select_append(s, opcode, type, count);
    memcpy(inst->operands, operands, count * sizeof *operands);
    if (opcode >= MI_FIRST_TARGET_OPCODE) inst->flags = armv7_row(opcode)->flags;
    return inst;
}

static Arg read_thread_pointer(Selector *s) {
    enum { TPIDRURW = 2, TPIDRURO = 3, TPIDRPRW = 4 };
    const bool is_privileged =
        target_has(s->target, ARM_FEATURE_THREAD_IN_PRW) && !target_has(s->target, ARM_FEATURE_THREAD_IN_URO);
    const int64_t otherwise = is_privileged ? TPIDRPRW : TPIDRURO;
    return EMIT(s, ARM_READ_THREAD, TYPE_I32,
                arg_imm(target_has(s->target, ARM_FEATURE_THREAD_IN_URW) ? TPIDRURW : otherwise));
}

static Arg emit_thread_local(Selector *s) {
    const Place place = {.kind = PLACE_SYMBOL, .id = arg_of(s->fn, s->root, 0)};
    const TlsModel model = tls_model(s, place.id);
    if (model >= TLS_INITIAL_EXEC) {
        const Arg offset =
            address_of(s, place, model == TLS_LOCAL_EXEC ? ARM_REFERENCE_TLS_LOCAL : ARM_REFERENCE_TLS_INITIAL);
        return EMIT(s, ARM_ADD, TYPE_I32, read_thread_pointer(s), offset);
    }
    const Operand operands[] = {
        fixed_operand(core_def(s, 0), INTEGER_REG(0)),
        fixed_operand(core_use(s, address_of(s, place, ARM_REFERENCE_TLS_DYNAMIC)), INTEGER_REG(0))};
    const SymbolId callee = runtime_symbol(s, "__tls_get_addr");
    MachineInst *call = append(s, MI_CALL, TYPE_VOID, operands, 2);
    call->place = (Place){.kind = PLACE_SYMBOL, .id = callee};
    call->flags = INST_CALLS | INST_HAS_EFFECT | INST_WRITES_FLAGS;
    s->mf->frame.has_calls = true;
    return arg_reg(operands[0].vreg);
}

void armv7_jump_to_label(Selector *s, Ref address) {
    append(s, ARM_BX, TYPE_VOID, (Operand[]){core_use(s, arg_value(address))}, 1);
}

void armv7_jump_through_table(Selector *s, Ref index, uint32_t table) {
    const Arg start = address_of(s, (Place){.kind = PLACE_JUMP_TABLE, .id = table}, ARM_REFERENCE_DIRECT);
    const Operand load[] = {core_def(s, 0), core_use(s, start), core_use(s, arg_value(index))};
    append(s, ARM_LDR, TYPE_I32, load, 3)->place = (Place){.kind = PLACE_REGISTER, .scale = 2, .has_index = true};
    append(s, ARM_JUMP_TABLE, TYPE_I32, (Operand[]){load[1], use_operand(load[0].vreg, ARM_CLASS_CORE)}, 2);
}

static Arg emit_stack(Selector *s) {
    const Node node = *node_at(s->fn, s->root);
    const Operand pointer = register_operand(INTEGER_REG(node.op == OP_FRAME_POINTER ? ARM_FP : ARM_SP));
    if (node.op == OP_FRAME_POINTER) select_whole_frame(s);
    if (node.op == OP_STACK_RESTORE) {
        append(s, ARM_SET_STACK, TYPE_I32, (Operand[]){core_use(s, arg_value(node.args[0]))}, 1);
        return arg_done();
    }
    const Operand result = core_def(s, 0);
    if (node.op == OP_ALLOCA)
        append(s, ARM_ALLOCATE, TYPE_I32, (Operand[]){result, core_use(s, arg_value(node.args[0]))}, 2);
    else
        append(s, ARM_MOV, TYPE_I32, (Operand[]){result, pointer}, 2)->flags = INST_HAS_EFFECT;
    return arg_reg(result.vreg);
}

// vldr and vstr need word alignment, but unlike vld1 and vst1 they take an offset. A Q register needs two of them.
static bool prefers_vfp(const Selector *s, Ref address, Type type) {
    const uint32_t access = node_at(s->fn, s->root)->aux;
    if (access_alignment(access) < 4 || (access & ACCESS_VOLATILE && armv7_is_quad(type))) return false;
    if (type == TYPE_F32) return true;
    const AddressParts parts = select_address(s, address, 0);
    const PlaceKind kind = parts.base ? select_place(s, parts.base).kind : PLACE_NONE;
    if (kind != PLACE_NONE && kind != PLACE_SYMBOL) return true;
    return type_bytes(type) == 8 || (type_bytes(type) == 4 && parts.offset);
}

static Type vfp_type(Type type) {
    return type_bytes(type) == 4 ? TYPE_F32 : vector_of_bytes(TYPE_F64, type_bytes(type));
}

// Bytes need no alignment even where the processor checks it.
static Type neon_type(Type type) {
    return type_bytes(type) == 4 ? vector_type(TYPE_I32, 2) : vector_of_bytes(TYPE_I8, type_bytes(type));
}

static Arg emit_load_vector(Selector *s, Ref address) {
    const Type type = root_type(s);
    if (prefers_vfp(s, address, type)) return EMIT(s, ARM_VLDR, vfp_type(type), arg_value(address));
    return EMIT(s, type_bytes(type) == 4 ? ARM_VLD1_SPLAT : ARM_VLD1, neon_type(type), arg_value(address));
}

static Arg emit_store_vector(Selector *s, Ref address, Ref value) {
    const Type type = type_of(s->fn, value);
    if (prefers_vfp(s, address, type)) return EMIT(s, ARM_VSTR, vfp_type(type), arg_value(value), arg_value(address));
    if (type_bytes(type) == 4)
        return EMIT(s, ARM_VST1_LANE, neon_type(type), arg_value(value), arg_imm(0), arg_value(address));
    return EMIT(s, ARM_VST1, neon_type(type), arg_value(value), arg_value(address));
}

// ldrd and strd need an even register and the next, so these are fixed.
static Arg emit_access_pair(Selector *s) {
    const Node node = *node_at(s->fn, s->root);
    const bool loads = node.op == OP_LOAD_PAIR;
    Operand operands[3];
    for (uint32_t i = 0; i < 2; i++) {
        operands[i] =
            fixed_operand(loads ? core_def(s, 0) : core_use(s, arg_value(node.args[1 + i])), INTEGER_REG(2 + i));
        if (loads) select_define_result(s, s->root, i, operands[i].vreg);
    }
    operands[2] = core_use(s, arg_value(node.args[0]));
    append(s, loads ? ARM_LDRD : ARM_STRD, TYPE_I32, operands, 3)->place.kind = PLACE_REGISTER;
    return arg_done();
}

// So do ldrexd and strexd. Their 64 bits travel as a vector.
static Arg pair_result(Selector *s, const Operand *defs, Type type) {
    return EMIT(s, ARM_VMOV_TO_D, type, arg_reg(defs[0].vreg), arg_reg(defs[1].vreg));
}

static Arg load_pair(Selector *s, const Node *node) {
    const Operand operands[] = {fixed_operand(core_def(s, 0), INTEGER_REG(0)),
                                fixed_operand(core_def(s, 0), INTEGER_REG(1)), core_use(s, arg_value(node->args[0]))};
    append(s, ARM_LDREXD, TYPE_I32, operands, 3)->place.kind = PLACE_REGISTER;
    armv7_emit(s, ARM_CLREX, TYPE_VOID, NULL, 0);
    return pair_result(s, operands, node->type);
}

static Arg swap_pair_if(Selector *s, const Node *node) {
    const Vreg expected = (Vreg)EMIT(s, ARM_VMOV_FROM_D, node->type, arg_value(node->args[1])).value;
    const Vreg desired = (Vreg)EMIT(s, ARM_VMOV_FROM_D, node->type, arg_value(node->args[2])).value;
    const Operand operands[] = {fixed_operand(core_def(s, OPERAND_EARLY), INTEGER_REG(0)),
                                fixed_operand(core_def(s, OPERAND_EARLY), INTEGER_REG(1)),
                                core_def(s, OPERAND_EARLY),
                                use_operand(expected, ARM_CLASS_CORE),
                                use_operand(expected + 1, ARM_CLASS_CORE),
                                fixed_operand(use_operand(desired, ARM_CLASS_CORE), INTEGER_REG(2)),
                                fixed_operand(use_operand(desired + 1, ARM_CLASS_CORE), INTEGER_REG(3)),
                                core_use(s, arg_value(node->args[0]))};
    append(s, ARM_SWAP_IF, TYPE_I64, operands, COUNT_OF(operands));
    return pair_result(s, operands, node->type);
}

static Arg swap_if(Selector *s, const Node *node, uint32_t bytes) {
    const Operand operands[] = {core_def(s, OPERAND_EARLY), core_def(s, OPERAND_EARLY),
                                core_use(s, arg_value(node->args[1])), core_use(s, arg_value(node->args[2])),
                                core_use(s, arg_value(node->args[0]))};
    append(s, ARM_SWAP_IF, integer_type(bytes * 8), operands, COUNT_OF(operands));
    return arg_reg(operands[0].vreg);
}

static Arg emit_atomic(Selector *s) {
    static const uint16_t loads[] = {ARM_LDRB, ARM_LDRH, ARM_LDR}, stores[] = {ARM_STRB, ARM_STRH, ARM_STR};
    const Node node = *node_at(s->fn, s->root);
    const MemoryOrder order = access_order(node.aux);
    const uint32_t bytes = access_atomic_bytes(node.aux);
    if (order >= ORDER_RELEASE && node.op != OP_ATOMIC_LOAD) armv7_emit(s, ARM_DMB, TYPE_VOID, NULL, 0);
    Arg result;
    if (node.op == OP_ATOMIC_SWAP_IF) {
        result = is_vector(node.type) ? swap_pair_if(s, &node) : swap_if(s, &node, bytes);
    } else if (node.op == OP_ATOMIC_STORE) {
        result = EMIT(s, stores[floor_log2(bytes)], TYPE_I32, arg_value(node.args[1]), arg_value(node.args[0]));
    } else if (is_vector(node.type)) {
        result = load_pair(s, &node);
    } else {
        result = EMIT(s, loads[floor_log2(bytes)], TYPE_I32, arg_value(node.args[0]));
        armv7_last(s)->flags |= INST_HAS_EFFECT;
    }
    if (order == ORDER_ACQUIRE || order >= ORDER_ACQUIRE_RELEASE) armv7_emit(s, ARM_DMB, TYPE_VOID, NULL, 0);
    return result;
}

static Arg load_structures(Selector *s, Ref address) {
    const uint32_t fields = arg_of(s->fn, s->root, 1);
    const Arg first = EMIT(s, ARM_VLD1 + fields - 1, root_type(s), arg_value(address));
    for (uint32_t i = 0; i < fields; i++) select_define_result(s, s->root, i, (Vreg)first.value + i);
    return arg_done();
}

static Arg store_structures(Selector *s, Ref address) {
    const List fields = node_list(s->fn, node_at(s->fn, s->root));
    Arg args[5];
    for (uint32_t i = 0; i < fields.count; i++) args[i] = arg_value(fields.items[i]);
    args[fields.count] = arg_value(address);
    return armv7_emit(s, ARM_VST1 + fields.count - 1, type_of(s->fn, fields.items[0]), args, fields.count + 1);
}

#include "target/armv7/select_memory.rules.inc"

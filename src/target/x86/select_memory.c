// The helpers of select_memory.rules.
#include "ir/control_registers.h"
#include "target/x86/select.h"

enum { STACK_GUARD_OFFSET = 0x28 };

static Type atomic_type(uint32_t aux) { return integer_type(access_atomic_bytes(aux) * 8); }

static Arg ordered(Selector *s, Arg result) {
    ARRAY_LAST(s->insts).flags |= INST_HAS_EFFECT;
    return result;
}

static Arg zero_extended(Selector *s, Type type, Arg value) {
    if (lane_bits(type) >= 32) return value;
    return x86_emit(s, type == TYPE_I8 ? X86_MOVZXB : X86_MOVZXW, TYPE_I32, &value, 1);
}

static Arg ordered_load(Selector *s, Ref address, uint32_t aux) {
    const Type type = atomic_type(aux);
    const X86Opcode opcode = type == TYPE_I8 ? X86_MOVZXB : type == TYPE_I16 ? X86_MOVZXW : X86_LOAD;
    return ordered(s, x86_emit_at(s, opcode, type == TYPE_I64 ? type : TYPE_I32, NULL, 0, x86_address(s, address, 0)));
}

static X86Address locked_address(Selector *s, Ref address) {
    X86Address result = x86_address(s, address, 0);
    if (result.place.mode != ADDRESS_PLAIN) result = x86_address_of_parts(s, (AddressParts){.base = address});
    result.place.mode = ADDRESS_LOCKED;
    return result;
}

static Arg exchange(Selector *s, X86Opcode opcode, Ref address, Ref value) {
    const Node node = *node_at(s->fn, s->root);
    const Type type = atomic_type(node.aux);
    Arg operand = arg_value(value);
    if (opcode == X86_XADD && select_use_count(s, s->root) == 0) {
        const X86Opcode update = access_update(node.aux) == RMW_SUB ? X86_SUB_TO : X86_ADD_TO;
        return x86_emit_at(s, update, type, &operand, 1, locked_address(s, address));
    }
    if (opcode == X86_XADD && access_update(node.aux) == RMW_SUB) operand = EMIT(s, X86_NEG, node.type, operand);
    const X86Address place = opcode == X86_XCHG ? x86_address(s, address, 0) : locked_address(s, address);
    const Arg old = x86_emit_at(s, opcode, type, &operand, 1, place);
    return node.op == OP_ATOMIC_STORE ? arg_done() : zero_extended(s, type, old);
}

static Arg swap_if(Selector *s, Ref address, Ref expected, Ref replacement) {
    const Type type = atomic_type(node_at(s->fn, s->root)->aux);
    const X86Address place = locked_address(s, address);
    return zero_extended(
        s, type, x86_emit_at(s, X86_CMPXCHG, type, ARG_LIST(arg_value(expected), arg_value(replacement)), place));
}

static Arg swap_halves_if(Selector *s, Ref address) {
    static const PhysReg registers[] = {RAX, RDX, RBX, RCX};
    const List halves = node_list(s->fn, node_at(s->fn, s->root));
    Operand operands[7];
    for (uint32_t i = 0; i < 2; i++) {
        const Vreg old = machine_new_vreg(s->mf, X86_CLASS_GPR, TYPE_I64);
        operands[i] = fixed_operand(def_operand(old, X86_CLASS_GPR), registers[i]);
        select_define_result(s, s->root, i, old);
    }
    for (uint32_t i = 0; i < 4; i++)
        operands[2 + i] =
            fixed_operand(use_operand(select_register(s, arg_value(halves.items[i])), X86_CLASS_GPR), registers[i]);
    operands[6] = use_operand(select_register(s, arg_value(address)), X86_CLASS_GPR);
    MachineInst *swap = select_append(s, X86_SWAP_PAIR_IF, TYPE_I64, COUNT_OF(operands));
    memcpy(swap->operands, operands, sizeof operands);
    swap->flags = INST_EXPANDS | INST_WRITES_FLAGS | INST_READS_MEMORY | INST_HAS_EFFECT;
    return arg_done();
}

// Any processor with AVX reads an aligned vector of 16 bytes at once.
static Arg load_halves(Selector *s, Ref address) {
    const Type type = VECTOR_TYPE(TYPE_I64, 2);
    const Arg both = ordered(s, x86_emit_at(s, X86_MOVA, type, NULL, 0, x86_address(s, address, 0)));
    for (uint32_t i = 0; i < 2; i++)
        select_define_result(s, s->root, i, select_register(s, EMIT(s, X86_PEXTR, type, both, arg_imm(i))));
    return arg_done();
}

// Stores and loads already keep every order but that of a load after a store.
static Arg fence_for(Selector *s, MemoryOrder order) {
    if (order == ORDER_SEQUENTIAL) return x86_emit(s, X86_MFENCE, TYPE_I32, NULL, 0);
    select_append(s, MI_KEEP, TYPE_VOID, 0);
    return ordered(s, arg_done());
}

static Arg read_register(Selector *s, PhysReg reg) {
    if (reg == RBP) select_whole_frame(s);
    const Vreg result = machine_new_vreg(s->mf, X86_CLASS_GPR, TYPE_I64);
    MachineInst *move = select_append(s, X86_MOV, TYPE_I64, 2);
    move->operands[0] = def_operand(result, X86_CLASS_GPR);
    move->operands[1] = register_operand(reg);
    return ordered(s, arg_reg(result));
}

static Arg write_stack_pointer(Selector *s, Vreg value) {
    MachineInst *move = select_append(s, X86_MOV, TYPE_I64, 2);
    move->operands[0] = flagged_operand(register_operand(RSP), OPERAND_DEF);
    move->operands[1] = use_operand(value, X86_CLASS_GPR);
    return ordered(s, arg_done());
}

static Arg restore_stack_pointer(Selector *s, Ref saved) {
    return write_stack_pointer(s, select_register(s, arg_value(saved)));
}

// The area for outgoing arguments moves down with the stack pointer, and the new block lies above it.
static Arg allocate(Selector *s, Ref bytes) {
    const Vreg bottom = select_register(s, EMIT(s, X86_SUB, TYPE_I64, read_register(s, RSP), arg_value(bytes)));
    write_stack_pointer(s, bottom);
    const uint64_t outgoing = align_up(s->fn->outgoing_bytes, 16);
    return outgoing ? EMIT(s, X86_ADD, TYPE_I64, arg_reg(bottom), arg_imm((int64_t)outgoing)) : arg_reg(bottom);
}

static Arg read_thread_block(Selector *s, int32_t offset) {
    const X86Address address = {.place = {.kind = PLACE_REGISTER, .mode = ADDRESS_THREAD, .offset = offset}};
    return x86_emit_at(s, X86_LOAD, TYPE_I64, NULL, 0, address);
}

static Arg thread_local_address(Selector *s, SymbolId id) {
    const TlsModel model = tls_model(s, id);
    X86Address address = {.place = {.kind = PLACE_SYMBOL, .id = id}};
    if (model == TLS_LOCAL_EXEC) {
        address.base = select_register(s, read_thread_block(s, 0));
        address.place.has_base = true;
        address.place.mode = ADDRESS_TLS_OFFSET;
        return x86_emit_at(s, X86_LEA, TYPE_I64, NULL, 0, address);
    }
    if (model == TLS_INITIAL_EXEC) {
        address.place.mode = ADDRESS_TLS_GOT;
        const Arg thread = read_thread_block(s, 0);
        return x86_emit_at(s, X86_ADD, TYPE_I64, &thread, 1, address);
    }
    const Vreg result = machine_new_vreg(s->mf, X86_CLASS_GPR, TYPE_I64);
    MachineInst *call = select_append(s, X86_TLS_CALL, TYPE_I64, 1);
    call->operands[0] = fixed_operand(def_operand(result, X86_CLASS_GPR), RAX);
    call->place = address.place;
    call->place.mode = ADDRESS_TLS_INDEX;
    call->flags = INST_EXPANDS | INST_CALLS | INST_WRITES_FLAGS | INST_HAS_EFFECT;
    s->mf->frame.has_calls = true;
    return arg_reg(result);
}

static Arg prefetch_for(Selector *s, Ref address, uint32_t aux) {
    static const uint16_t opcodes[] = {X86_PREFETCHNTA, X86_PREFETCHT2, X86_PREFETCHT1, X86_PREFETCHT0};
    if (aux & PREFETCH_INSTRUCTIONS) return arg_done();
    return EMIT(s, opcodes[aux & PREFETCH_LOCALITY_MASK], TYPE_I32, arg_value(address));
}

// The code is the displacement in `ud1 code(%eax), %eax`, where handlers and debuggers look for it.
static Arg trap_with_code(Selector *s, uint32_t code) {
    MachineInst *trap = select_append(s, X86_UD1, TYPE_I32, 2);
    trap->operands[0] = trap->operands[1] = register_operand(RAX);
    trap->place = (Place){.kind = PLACE_REGISTER, .mode = ADDRESS_SHORT, .offset = (int32_t)code};
    return ordered(s, arg_done());
}

// Makes the allocator keep live vectors elsewhere while the last instruction runs.
static Arg clobbering_vectors(Selector *s, Arg done) {
    enum { VECTOR_REGISTERS = 16 };
    MachineInst *inst = &ARRAY_LAST(s->insts);
    inst->operands = ARENA_NEW(s->mf->arena, Operand, VECTOR_REGISTERS);
    inst->operand_count = VECTOR_REGISTERS;
    for (uint32_t i = 0; i < VECTOR_REGISTERS; i++)
        inst->operands[i] = fixed_operand(def_operand(NO_VREG, X86_CLASS_XMM), VECTOR_REG(i));
    return ordered(s, done);
}

// Of the last instruction's two results, the first of which is given.
static Arg joined_halves(Selector *s, Arg low) {
    const Arg high = arg_reg(ARRAY_LAST(s->insts).operands[1].vreg);
    return EMIT(s, X86_OR, TYPE_I64, EMIT(s, X86_SHL_IMM, TYPE_I64, high, arg_imm(32)), low);
}

// Gives the node's results the registers that the last instruction defines.
static Arg define_results(Selector *s, Arg first, uint32_t count) {
    const Operand *defs = ARRAY_LAST(s->insts).operands;
    for (uint32_t i = 0; i < count; i++) select_define_result(s, s->root, i, i ? defs[i].vreg : (Vreg)first.value);
    return arg_done();
}

// The node's second result is the carry flag.
static Arg with_carry_flag(Selector *s, Arg first) {
    select_define_result(s, s->root, 0, (Vreg)first.value);
    if (!select_wants_result(s, s->root, 1)) return arg_done();
    const Arg carry = EMIT(s, X86_MOVZXB, TYPE_I32, EMIT(s, X86_SET, TYPE_I32, arg_imm(CC_B)));
    select_define_result(s, s->root, 1, (Vreg)carry.value);
    return arg_done();
}

// Adding 255 carries unless the byte is zero. In a chain, improve.c finds that the flag is there already.
static Arg after_carry(Selector *s, X86Opcode opcode, Ref x, Ref y, Ref carry) {
    if (foldable(s, carry, OP_ZEXT) && x86_tests_carry(s, arg_of(s->fn, carry, 0))) {
        x86_set_carry(s, arg_of(s->fn, carry, 0));
    } else {
        EMIT(s, X86_ADD, TYPE_I8, in_register(s, carry), arg_imm(-1));
        if (op_of(s->fn, carry) == OP_RESULT && select_use_count(s, carry) == 1) x86_mark_as_sharing(s);
    }
    return EMIT(s, opcode, root_type(s), arg_value(x), arg_value(y));
}

#include "target/x86/select_memory.rules.inc"

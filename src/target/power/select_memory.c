// The helpers of the rules for memory: addresses of symbols and thread-locals, atomics, the stack and jump tables.
#include "ir/control_registers.h"
#include "target/power/select.h"

// Where glibc keeps the stack protector's secret, from the thread pointer.
enum { STACK_GUARD_OFFSET = -0x7010 };

static Arg from_place(Selector *s, PowerOpcode opcode, Place place) {
    return power_emit_repeatable(s, opcode, TYPE_I64, POWER_GPR, place, 0);
}

static Arg address_of(Selector *s, Ref ref) {
    Place place = select_place(s, ref);
    if (place.kind != PLACE_SYMBOL || power_is_near_toc(s->target, symbol_at(s->fn->module, place.id)))
        return from_place(s, PPC_LA, place);
    const Arg symbol = from_place(s, PPC_LD, (Place){.kind = PLACE_SYMBOL, .mode = PPC_GOT_ENTRY, .id = place.id});
    if (place.offset == 0) return symbol;
    if (fits_signed(place.offset, 16)) return EMIT(s, PPC_ADDI, TYPE_I64, symbol, arg_imm(place.offset));
    const Arg offset = power_emit_repeatable(s, PPC_CONSTANT, TYPE_I64, POWER_GPR, (Place){0}, place.offset);
    return EMIT(s, PPC_ADD, TYPE_I64, symbol, offset);
}

// Appends a pseudo-instruction on integer registers. Its result, if it has one, is the first operand.
static MachineInst *append_pseudo(Selector *s, PowerOpcode opcode, Type type, bool has_result, const Arg *uses,
                                  uint32_t use_count) {
    Operand operands[4];
    uint32_t count = 0;
    if (has_result) operands[count++] = power_new_def(s, POWER_GPR);
    for (uint32_t i = 0; i < use_count; i++) operands[count++] = use_operand(select_register(s, uses[i]), POWER_GPR);
    MachineInst *inst = select_append(s, opcode, type, count);
    memcpy(inst->operands, operands, count * sizeof *operands);
    return inst;
}

static Arg thread_local_address(Selector *s, SymbolId id) {
    const TlsModel model = tls_model(s, id);
    Place place = {.kind = PLACE_SYMBOL, .mode = PPC_FROM_THREAD, .id = id};
    if (model == TLS_LOCAL_EXEC) return from_place(s, PPC_LA, place);
    MachineInst *inst;
    if (model == TLS_INITIAL_EXEC) {
        place.mode = PPC_GOT_THREAD_OFFSET;
        const Arg offset = from_place(s, PPC_LD, place);
        inst = append_pseudo(s, PPC_ADD_TLS, TYPE_I64, true, &offset, 1);
    } else {
        place.mode = PPC_GOT_TLS_INDEX;
        inst = append_pseudo(s, PPC_THREAD_LOCAL, TYPE_I64, true, NULL, 0);
        inst->operands[0] = fixed_operand(inst->operands[0], INTEGER_REG(3));
        inst->flags = INST_CALLS | INST_WRITES_FLAGS | INST_HAS_EFFECT;
        s->mf->frame.has_calls = true;
    }
    inst->place = place;
    return arg_reg(inst->operands[0].vreg);
}

// POWER8's unaligned vector loads and stores take the doublewords in big-endian order.
static Arg in_memory_order(Selector *s, Arg vector, uint8_t role) {
    if (s->target->layout.big_endian) return vector;
    const Arg swapped = EMIT(s, PPC_XXPERMDI, POWER_BYTES, vector, vector, arg_imm(2));
    ARRAY_LAST(s->insts).condition = role;
    return swapped;
}

static bool reverses_lanes(const Selector *s, Ref shuffle) {
    const Node *node = node_at(s->fn, shuffle);
    if (s->target->layout.big_endian || type_bytes(node->type) != 16 || type_of(s->fn, node->args[0]) != node->type)
        return false;
    const int32_t *mask = shuffle_mask(s->fn, node), lanes = (int32_t)lane_count(node->type);
    for (int32_t i = 0; i < lanes; i++)
        if (mask[i] != lanes - 1 - i && mask[i] != MASK_UNDEF) return false;
    return true;
}

static Arg truncating(Selector *s, Arg result) {
    ARRAY_LAST(s->insts).condition = PPC_TRUNCATES_ADDRESS;
    return result;
}

// Only a float register has a store with a displacement.
static Arg store_doubleword(Selector *s, Arg value, Ref address) {
    const bool is_float_register = value.kind == ARG_REG && s->mf->vregs.items[value.value].reg_class == POWER_FPR;
    return EMIT(s, is_float_register ? PPC_STF : PPC_STXSDX, TYPE_F64, value, arg_value(address));
}

static Arg kept_in_order(Selector *s, Arg result) {
    ARRAY_LAST(s->insts).flags |= INST_HAS_EFFECT;
    return result;
}

static Arg atomic_loop(Selector *s, const Node *node, Type type) {
    static const uint16_t combiners[] = {[RMW_ADD] = PPC_ADD, [RMW_SUB] = PPC_SUBF, [RMW_AND] = PPC_AND,
                                         [RMW_OR] = PPC_OR,   [RMW_XOR] = PPC_XOR,  [RMW_NAND] = PPC_NAND};
    const Arg uses[] = {arg_value(node->args[0]), arg_value(node->args[1]), arg_value(node->args[2])};
    const bool is_update = node->op == OP_ATOMIC_UPDATE;
    MachineInst *inst =
        append_pseudo(s, is_update ? PPC_ATOMIC_UPDATE : PPC_ATOMIC_SWAP_IF, type, true, uses, is_update ? 2 : 3);
    inst->operands[0].flags |= OPERAND_EARLY;
    inst->flags = INST_HAS_EFFECT | INST_WRITES_FLAGS;
    if (is_update) inst->imm = combiners[access_update(node->aux)];
    return arg_reg(inst->operands[0].vreg);
}

// Each pair must be an even register and the next, so these are fixed.
static Arg atomic_pair(Selector *s, const Node *node) {
    enum { OLD_LOW = 9, NEW_LOW = 11 };
    const List halves = node_list(s->fn, node);
    Operand operands[7];
    for (uint32_t i = 0; i < 2; i++) {
        operands[i] =
            fixed_operand(flagged_operand(power_new_def(s, POWER_GPR), OPERAND_EARLY), INTEGER_REG(OLD_LOW - i));
        select_define_result(s, s->root, i, operands[i].vreg);
    }
    for (uint32_t i = 0; i <= halves.count; i++) {
        operands[2 + i] =
            use_operand(select_register(s, arg_value(i ? halves.items[i - 1] : node->args[0])), POWER_GPR);
        if (i > 2) operands[2 + i] = fixed_operand(operands[2 + i], INTEGER_REG(NEW_LOW - (i - 3)));
    }
    MachineInst *inst = select_append(s, PPC_ATOMIC_PAIR, TYPE_I64, 3 + halves.count);
    memcpy(inst->operands, operands, inst->operand_count * sizeof *operands);
    inst->flags = INST_HAS_EFFECT | INST_WRITES_FLAGS;
    return arg_done();
}

static Arg atomic_access(Selector *s, const Node *node) {
    const MemoryOrder order = access_order(node->aux);
    const Type type = integer_type(8 * access_atomic_bytes(node->aux));
    const Arg address = arg_value(node->args[0]);
    if (order >= ORDER_RELEASE) power_emit(s, order == ORDER_SEQUENTIAL ? PPC_SYNC : PPC_LWSYNC, type, NULL, 0);
    if (node->op == OP_ATOMIC_STORE)
        return EMIT(s, type == TYPE_I64 ? PPC_STD : PPC_ST, type, arg_value(node->args[1]), address);
    const Arg old = node->op == OP_ATOMIC_LOAD
                        ? kept_in_order(s, EMIT(s, type == TYPE_I64 ? PPC_LD : PPC_LZ, type, address))
                    : node->op == OP_ATOMIC_LOAD_PAIR || node->op == OP_SWAP_PAIR_IF ? atomic_pair(s, node)
                                                                                     : atomic_loop(s, node, type);
    if (order == ORDER_ACQUIRE || order > ORDER_RELEASE) power_emit(s, PPC_LWSYNC, type, NULL, 0);
    return old;
}

static Arg stack_guard_value(Selector *s) {
    const Arg value = kept_in_order(s, EMIT(s, PPC_LD, TYPE_I64, arg_imm(POWER_THREAD)));
    ARRAY_LAST(s->insts).place.offset = STACK_GUARD_OFFSET;
    return value;
}

static Arg in_whole_frame(Selector *s, Arg result) {
    select_whole_frame(s);
    return kept_in_order(s, result);
}

static Arg move_stack(Selector *s, PowerOpcode opcode, Ref operand) {
    const Arg use = arg_value(operand);
    MachineInst *inst = append_pseudo(s, opcode, TYPE_I64, opcode == PPC_ALLOCA, &use, 1);
    inst->flags = INST_HAS_EFFECT | INST_WRITES_FLAGS;
    return opcode == PPC_ALLOCA ? arg_reg(inst->operands[0].vreg) : arg_done();
}

static void jump_to(Selector *s, Arg address) {
    EMIT(s, PPC_MTCTR, TYPE_I64, address);
    power_emit(s, PPC_BCTR, TYPE_I64, NULL, 0);
}

void power_jump_to_label(Selector *s, Ref address) { jump_to(s, arg_value(address)); }

void power_jump_through_table(Selector *s, Ref index, uint32_t table) {
    const Place place = {.kind = PLACE_JUMP_TABLE, .id = table};
    const Arg start = from_place(s, PPC_LA, place);
    const Arg offset = EMIT(s, PPC_RLDICR, TYPE_I64, arg_value(index), arg_imm(2), arg_imm(61));
    const Arg entry = EMIT(s, PPC_LWA, TYPE_I64, EMIT(s, PPC_ADD, TYPE_I64, start, offset));
    jump_to(s, EMIT(s, PPC_ADD, TYPE_I64, start, entry));
    ARRAY_LAST(s->insts).place = place;
}

#include "target/power/select_memory.rules.inc"

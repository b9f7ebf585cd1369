// The builder's constants, arithmetic, and instructions on vectors, aggregates and memory.
#include "api/building.h"
#include "api/floats.h"

#define LOOK_UP(module, table, index) (table)[checked_enum(module, (uint32_t)(index), COUNT_OF(table))]

riffle_value riffle_const_int(riffle_module *module, riffle_type type, int64_t value) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_function(module);
    const LlvmType checked = value_type(module, type);
    if (!has_integer_lanes(checked) && !has_pointer_lanes(checked))
        llvm_fail_operand(l, "this constant", "an integer or pointer type", checked);
    return value_handle(module, (LlvmValue){checked, build_const(&l->b, held_type(checked), (uint64_t)value)});
}

static uint64_t nearest_float_bits(Type type, double value) {
    if (lane_bits(type) != 32) return float_to_bits(type, value);
    const fenv_t floats = use_default_floats();
    const uint64_t bits = float_to_bits(type, value);
    restore_floats(&floats);
    return bits;
}

riffle_value riffle_const_float(riffle_module *module, riffle_type type, double value) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_function(module);
    const LlvmType checked = value_type(module, type);
    if (!has_float_lanes(checked)) llvm_fail_operand(l, "this constant", "a floating-point type", checked);
    return value_handle(module, (LlvmValue){checked, build_const(&l->b, checked, nearest_float_bits(checked, value))});
}

riffle_value riffle_const_zero(riffle_module *module, riffle_type type) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_function(module);
    return value_handle(module, llvm_zero(l, value_type(module, type)));
}

riffle_value riffle_const_undef(riffle_module *module, riffle_type type) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_function(module);
    return value_handle(module, llvm_undef(l, value_type(module, type)));
}

riffle_value riffle_const_bits(riffle_module *module, riffle_type type, const uint64_t *words, size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_function(module);
    const LlvmType checked = value_type(module, type);
    if (is_composite(checked)) llvm_fail_operand(l, "this constant", "a scalar or vector type", checked);
    const uint32_t needed = type_words(held_type(checked));
    if (count != needed || !words)
        misuse(module, "'%s' takes %u words, not %zu", SPELL(l, checked), needed, words ? count : 0);
    return value_handle(module, llvm_constant(l, checked, arena_copy(l->scratch, words, count * sizeof *words)));
}

riffle_value riffle_build_binary(riffle_module *module, riffle_binary_op op, riffle_value x, riffle_value y) {
    static const Op ops[] = {[RIFFLE_ADD] = OP_ADD,   [RIFFLE_SUB] = OP_SUB,   [RIFFLE_MUL] = OP_MUL,
                             [RIFFLE_SDIV] = OP_SDIV, [RIFFLE_UDIV] = OP_UDIV, [RIFFLE_SREM] = OP_SREM,
                             [RIFFLE_UREM] = OP_UREM, [RIFFLE_AND] = OP_AND,   [RIFFLE_OR] = OP_OR,
                             [RIFFLE_XOR] = OP_XOR,   [RIFFLE_SHL] = OP_SHL,   [RIFFLE_LSHR] = OP_LSHR,
                             [RIFFLE_ASHR] = OP_ASHR, [RIFFLE_FADD] = OP_FADD, [RIFFLE_FSUB] = OP_FSUB,
                             [RIFFLE_FMUL] = OP_FMUL, [RIFFLE_FDIV] = OP_FDIV, [RIFFLE_FREM] = OP_FREM};
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module,
                        llvm_arithmetic(l, LOOK_UP(module, ops, op), 0, operand(module, x), operand(module, y)));
}

riffle_value riffle_build_fneg(riffle_module *module, riffle_value x) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_arithmetic(l, OP_FNEG, 0, operand(module, x), operand(module, x)));
}

riffle_value riffle_build_freeze(riffle_module *module, riffle_value x) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_freeze(l, operand(module, x)));
}

riffle_value riffle_build_compare(riffle_module *module, riffle_predicate predicate, riffle_value x, riffle_value y) {
#define SAME_NAME(name) [RIFFLE_##name] = (name)
    static const uint32_t predicates[] = {
        SAME_NAME(ICMP_EQ),  SAME_NAME(ICMP_NE),  SAME_NAME(ICMP_SLT), SAME_NAME(ICMP_SLE), SAME_NAME(ICMP_SGT),
        SAME_NAME(ICMP_SGE), SAME_NAME(ICMP_ULT), SAME_NAME(ICMP_ULE), SAME_NAME(ICMP_UGT), SAME_NAME(ICMP_UGE),
        SAME_NAME(FCMP_OEQ), SAME_NAME(FCMP_ONE), SAME_NAME(FCMP_OLT), SAME_NAME(FCMP_OLE), SAME_NAME(FCMP_OGT),
        SAME_NAME(FCMP_OGE), SAME_NAME(FCMP_ORD), SAME_NAME(FCMP_UEQ), SAME_NAME(FCMP_UNE), SAME_NAME(FCMP_ULT),
        SAME_NAME(FCMP_ULE), SAME_NAME(FCMP_UGT), SAME_NAME(FCMP_UGE), SAME_NAME(FCMP_UNO)};
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module,
                        llvm_compare(l, predicate < RIFFLE_FCMP_OEQ ? OP_ICMP : OP_FCMP,
                                     LOOK_UP(module, predicates, predicate), operand(module, x), operand(module, y)));
}

riffle_value riffle_build_select(riffle_module *module, riffle_value condition, riffle_value x, riffle_value y) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_select(l, operand(module, condition), operand(module, x), operand(module, y)));
}

riffle_value riffle_build_cast(riffle_module *module, riffle_cast_op op, riffle_value x, riffle_type to) {
    static const Op ops[] = {[RIFFLE_TRUNC] = OP_TRUNC,     [RIFFLE_ZEXT] = OP_ZEXT,     [RIFFLE_SEXT] = OP_SEXT,
                             [RIFFLE_FPTRUNC] = OP_FPTRUNC, [RIFFLE_FPEXT] = OP_FPEXT,   [RIFFLE_FPTOSI] = OP_FPTOSI,
                             [RIFFLE_FPTOUI] = OP_FPTOUI,   [RIFFLE_SITOFP] = OP_SITOFP, [RIFFLE_UITOFP] = OP_UITOFP,
                             [RIFFLE_BITCAST] = OP_BITCAST};
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    const LlvmValue value = operand(module, x);
    const LlvmType type = value_type(module, to);
    if (op == RIFFLE_PTRTOINT) return value_handle(module, llvm_pointer_to_integer(l, value, type));
    if (op == RIFFLE_INTTOPTR) return value_handle(module, llvm_integer_to_pointer(l, value, type));
    return value_handle(module, llvm_cast(l, LOOK_UP(module, ops, op), 0, value, type));
}

riffle_value riffle_build_extract_lane(riffle_module *module, riffle_value vector, riffle_value index) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_extract_element(l, operand(module, vector), operand(module, index)));
}

riffle_value riffle_build_insert_lane(riffle_module *module, riffle_value vector, riffle_value lane,
                                      riffle_value index) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module,
                        llvm_insert_element(l, operand(module, vector), operand(module, lane), operand(module, index)));
}

static uint32_t checked_lane_count(const riffle_module *module, const void *items, size_t count) {
    if (!count) misuse(module, "a vector cannot have 0 lanes");
    return checked_count(module, items, count, MAX_LANES);
}

riffle_value riffle_build_splat(riffle_module *module, riffle_value scalar, uint32_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    const LlvmValue lane = operand(module, scalar);
    if (scalar->type->kind >= RIFFLE_TYPE_VECTOR) llvm_fail_operand(l, "splat", "a scalar", lane.type);
    const LlvmValue empty = llvm_undef(l, llvm_vector(lane.type, checked_lane_count(module, scalar, count)));
    const LlvmValue first = llvm_insert_element(l, empty, lane, llvm_zero(l, TYPE_I32));
    return value_handle(module, llvm_shuffle(l, first, empty, ARENA_ZEROED(l->scratch, int32_t, count), count));
}

riffle_value riffle_build_shuffle(riffle_module *module, riffle_value x, riffle_value y, const int32_t *mask,
                                  size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    const uint32_t lanes = checked_lane_count(module, mask, count);
    int32_t *copy = arena_copy(l->scratch, mask, lanes * sizeof *mask);
    return value_handle(module, llvm_shuffle(l, operand(module, x), operand(module, y), copy, lanes));
}

riffle_value riffle_build_extract_field(riffle_module *module, riffle_value aggregate, uint32_t index) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_extract_value(l, operand(module, aggregate), &index, 1));
}

riffle_value riffle_build_insert_field(riffle_module *module, riffle_value aggregate, riffle_value field,
                                       uint32_t index) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_insert_value(l, operand(module, aggregate), operand(module, field), &index, 1));
}

riffle_value riffle_build_alloca(riffle_module *module, riffle_type type, riffle_value count, uint32_t alignment) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    const LlvmValue elements = count ? operand(module, count) : (LlvmValue){TYPE_VOID, NO_REF};
    return value_handle(module,
                        llvm_alloca(l, value_type(module, type), elements, checked_alignment(module, alignment)));
}

riffle_value riffle_build_gep(riffle_module *module, riffle_type type, riffle_value base, const riffle_value *indices,
                              size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    LlvmValue *list =
        ARENA_NEW(l->scratch, LlvmValue, checked_count(module, (const void *)indices, count, MAX_NESTING));
    for (size_t i = 0; i < count; i++) list[i] = operand(module, indices[i]);
    return value_handle(
        module, llvm_element_address(l, value_type(module, type), operand(module, base), list, (uint32_t)count));
}

static Access access_of(const riffle_module *module, riffle_access access, uint32_t alignment) {
    static const MemoryOrder orders[] = {[RIFFLE_RELAXED] = ORDER_RELAXED,
                                         [RIFFLE_ACQUIRE] = ORDER_ACQUIRE,
                                         [RIFFLE_RELEASE] = ORDER_RELEASE,
                                         [RIFFLE_ACQ_REL] = ORDER_ACQUIRE_RELEASE,
                                         [RIFFLE_SEQ_CST] = ORDER_SEQUENTIAL};
    return (Access){checked_alignment(module, alignment), access == RIFFLE_VOLATILE, LOOK_UP(module, orders, access)};
}

static Access atomic_access(const riffle_module *module, riffle_access access) {
    if (access < RIFFLE_RELAXED) misuse(module, "the access must be atomic");
    return access_of(module, access, 0);
}

riffle_value riffle_build_load(riffle_module *module, riffle_type type, riffle_value address, uint32_t alignment,
                               riffle_access access) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(
        module, llvm_load(l, value_type(module, type), operand(module, address), access_of(module, access, alignment)));
}

bool riffle_build_store(riffle_module *module, riffle_value value, riffle_value address, uint32_t alignment,
                        riffle_access access) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    llvm_store(l, operand(module, value), operand(module, address), access_of(module, access, alignment));
    return true;
}

riffle_value riffle_build_atomic(riffle_module *module, riffle_atomic_op op, riffle_value address, riffle_value value,
                                 riffle_access access) {
    static const AtomicUpdate updates[] = {
        [RIFFLE_ATOMIC_XCHG] = RMW_EXCHANGE, [RIFFLE_ATOMIC_ADD] = RMW_ADD,   [RIFFLE_ATOMIC_SUB] = RMW_SUB,
        [RIFFLE_ATOMIC_AND] = RMW_AND,       [RIFFLE_ATOMIC_OR] = RMW_OR,     [RIFFLE_ATOMIC_XOR] = RMW_XOR,
        [RIFFLE_ATOMIC_NAND] = RMW_NAND,     [RIFFLE_ATOMIC_MIN] = RMW_SMIN,  [RIFFLE_ATOMIC_MAX] = RMW_SMAX,
        [RIFFLE_ATOMIC_UMIN] = RMW_UMIN,     [RIFFLE_ATOMIC_UMAX] = RMW_UMAX, [RIFFLE_ATOMIC_FADD] = RMW_FADD,
        [RIFFLE_ATOMIC_FSUB] = RMW_FSUB,     [RIFFLE_ATOMIC_FMIN] = RMW_FMIN, [RIFFLE_ATOMIC_FMAX] = RMW_FMAX};
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_atomic_update(l, LOOK_UP(module, updates, op), operand(module, address),
                                                   operand(module, value), atomic_access(module, access)));
}

riffle_value riffle_build_cmpxchg(riffle_module *module, riffle_value address, riffle_value expected,
                                  riffle_value desired, riffle_access access) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_compare_exchange(l, operand(module, address), operand(module, expected),
                                                      operand(module, desired), atomic_access(module, access)));
}

bool riffle_build_fence(riffle_module *module, riffle_access access) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    llvm_fence(l, atomic_access(module, access).order, false);
    return true;
}

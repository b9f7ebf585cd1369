// Lowers addresses, stack objects, loads, stores and atomics.
#include "lowering/control.h"

LlvmValue llvm_symbol_address(Lowering *l, SymbolId symbol) {
    if (symbol_at(l->module, symbol)->tls != TLS_NONE) return llvm_thread_local_address(l, symbol);
    symbol_at(l->module, symbol)->is_referenced = true;
    return (LlvmValue){l->pointer, build_symbol(&l->b, symbol, 0)};
}

LlvmValue llvm_thread_local_address(Lowering *l, SymbolId symbol) {
    symbol_at(l->module, symbol)->is_referenced = true;
    return (LlvmValue){l->pointer, build_node(&l->b, OP_THREAD_LOCAL, 0, held_type(l->pointer), symbol, 0, 0)};
}

// An address being summed. It becomes a vector as soon as one of its terms is.
typedef struct {
    Ref base;
    uint64_t offset;
    uint32_t lanes; // 0 for a scalar result
} AddressSum;

static Ref splat_to(Builder *b, Ref value, uint32_t lanes) {
    const Type type = type_of(b->fn, value);
    return !lanes || is_vector(type) ? value : build_cast(b, OP_SPLAT, vector_type(type, lanes), value);
}

static void add_index(Lowering *l, AddressSum *sum, Ref index, uint64_t stride) {
    Builder *b = &l->b;
    const Node *node = node_at(b->fn, index);
    if (node->op == OP_CONST) {
        sum->offset += (uint64_t)const_signed(node) * stride;
        return;
    }
    const Type type = with_lane(node->type, held_type(l->pointer));
    Ref term = build_resize(b, OP_SEXT, type, index);
    if (!is_power_of_two(stride & low_mask(lane_bits(type))))
        term = build_with_const(b, OP_MUL, term, stride);
    else if (trailing_zeros(stride))
        term = build_with_const(b, OP_SHL, term, trailing_zeros(stride));
    const uint32_t lanes = is_vector(type) || is_vector(type_of(b->fn, sum->base)) ? sum->lanes : 0;
    const Ref base = splat_to(b, sum->base, lanes);
    sum->base = build_node(b, OP_ADD, STAYS_IN_OBJECT, type_of(b->fn, base), base, splat_to(b, term, lanes), 0);
}

// Steps into the member that `index` names, and returns its type.
static LlvmType add_member_offset(Lowering *l, AddressSum *sum, LlvmType type, Ref index) {
    if (is_llvm_vector(type) || is_composite_kind(&l->types, type, COMPOSITE_ARRAY)) {
        const LlvmType element = is_composite(type) ? composite_of(&l->types, type)->element : llvm_lane(type);
        add_index(l, sum, index, type_layout(&l->types, element, l->position).size);
        return element;
    }
    if (!is_composite(type)) lowering_fail(l, ERROR_INVALID, "'getelementptr' cannot index into '%s'", SPELL(l, type));
    const Composite *composite = composite_of(&l->types, type);
    const Node *field = node_at(l->b.fn, index);
    if (field->op != OP_CONST || const_bits(field) >= composite->count)
        lowering_fail(l, ERROR_INVALID, "an index into '%s' must be a constant below %u", SPELL(l, type),
                      (uint32_t)composite->count);
    sum->offset += composite->offsets[const_bits(field)];
    return composite->fields[const_bits(field)];
}

static Ref add_offset(Builder *b, Ref base, uint64_t offset) {
    const Node *node = node_at(b->fn, base);
    const int64_t distance = sign_extend(offset, lane_bits(node->type));
    if (!distance) return base;
    if (node->op == OP_CONST) return build_const(b, node->type, const_bits(node) + offset);
    if (node->op == OP_SYMBOL && fits_signed(distance, 24) && fits_signed((int32_t)node->args[1], 24))
        return build_symbol(b, node->args[0], (int32_t)node->args[1] + (int32_t)distance);
    return build_with_const(b, OP_ADD, base, offset);
}

LlvmValue llvm_element_address(Lowering *l, LlvmType type, LlvmValue base, const LlvmValue *indices, uint32_t count) {
    if (!has_pointer_lanes(base.type)) llvm_fail_operand(l, "getelementptr", "a pointer", base.type);
    AddressSum sum = {base.ref, 0, is_vector(base.type) ? lane_count(held_type(base.type)) : 0};
    for (uint32_t i = 0; i < count; i++) {
        const LlvmValue index = indices[i];
        if (!has_integer_lanes(index.type)) llvm_fail_operand(l, "getelementptr", "integer indices", index.type);
        if (is_vector(index.type)) {
            if (sum.lanes) llvm_expect_type(l, vector_type(index.type, sum.lanes), index.type);
            sum.lanes = lane_count(index.type);
        }
        if (i)
            type = add_member_offset(l, &sum, type, index.ref);
        else
            add_index(l, &sum, index.ref, type_layout(&l->types, type, l->position).size);
    }
    const Ref address = splat_to(&l->b, add_offset(&l->b, sum.base, sum.offset), sum.lanes);
    return (LlvmValue){sum.lanes ? llvm_vector(l->pointer, sum.lanes) : l->pointer, address};
}

LlvmValue llvm_alloca(Lowering *l, LlvmType type, LlvmValue count, uint32_t alignment) {
    Builder *b = &l->b;
    const Type word = held_type(l->pointer);
    const TypeLayout layout = type_layout(&l->types, type, l->position);
    const bool has_count = count.type != TYPE_VOID;
    if (has_count && (!has_integer_lanes(count.type) || is_vector(count.type)))
        llvm_fail_operand(l, "alloca", "an integer count", count.type);
    if (!alignment) alignment = max_u32(layout.alignment, is_llvm_vector(type) && layout.size == 16 ? 16 : 1);
    if (b->block != 0 || (has_count && op_of(b->fn, count.ref) != OP_CONST)) {
        const Ref elements = has_count ? build_resize(b, OP_ZEXT, word, count.ref) : build_const(b, word, 1);
        const Ref bytes = build_with_const(b, OP_MUL, elements, layout.size);
        return (LlvmValue){l->pointer, build_node(b, OP_ALLOCA, 0, word, bytes, alignment, 0)};
    }
    uint64_t bytes = 0;
    const uint64_t elements = has_count ? const_lane(b->fn, count.ref, 0) : 1;
    if (__builtin_mul_overflow(layout.size, elements, &bytes) || bytes > MAX_FRAME_BYTES) bytes = MAX_FRAME_BYTES;
    l->state.frame_bytes += bytes + alignment;
    if (l->state.frame_bytes > MAX_FRAME_BYTES)
        lowering_fail(l, ERROR_LIMIT, "the function's stack frame is past the limit of 1 GiB");
    const Ref slot = build_new_slot(b, max_u32((uint32_t)bytes, 1), alignment);
    HeldArrays *arrays = &ARRAY_LAST(b->fn->slots).arrays;
    if (is_composite(type)) *arrays = composite_of(&l->types, type)->arrays;
    if (elements != 1) note_array(arrays, bytes, true); // C's alloca() gives a buffer, whatever the type
    return (LlvmValue){l->pointer, slot};
}

static uint32_t access_aux(const Lowering *l, const char *what, LlvmType type, LlvmValue address, Access access) {
    if (address.type != l->pointer) llvm_fail_operand(l, what, "a pointer", address.type);
    if (!access.alignment || type == TYPE_VOID) access.alignment = type_layout(&l->types, type, l->position).alignment;
    return floor_log2(access.alignment) | (access.is_volatile ? ACCESS_VOLATILE : 0U) |
           (uint32_t)access.order << ACCESS_ORDER_SHIFT;
}

// The integer that an atomic operation on this type works with.
static Type atomic_type(const Lowering *l, const char *what, LlvmType type) {
    const uint32_t bits = is_composite(type) ? 0 : type_bits(held_type(type));
    if (bits < 8 || !is_power_of_two(bits))
        llvm_fail_operand(l, what, "a value whose bytes are a power of two to be atomic", type);
    if (bits > MAX_INTEGER_BITS)
        lowering_fail(l, ERROR_LIMIT, "an atomic '%s' is past the limit of %d bits", SPELL(l, type), MAX_INTEGER_BITS);
    return integer_type(bits);
}

LlvmValue llvm_load(Lowering *l, LlvmType type, LlvmValue address, Access access) {
    Builder *b = &l->b;
    const uint32_t aux = access_aux(l, "load", type, address, access);
    if (access.order != ORDER_NONE) {
        const Ref bits = build_node(b, OP_ATOMIC_LOAD, aux, atomic_type(l, "load", type), address.ref, 0, 0);
        return (LlvmValue){type, build_cast(b, OP_BITCAST, held_type(type), bits)};
    }
    if (!is_composite(type)) return (LlvmValue){type, llvm_emit(l, OP_LOAD, aux, held_type(type), address.ref, 0, 0)};
    LlvmValue result = llvm_new_value(l, type);
    for (uint32_t i = 0, count = llvm_part_count(l, type); i < count; i++) {
        const TypePart part = llvm_part_type(l, type, i);
        llvm_set_part(l, &result, i, build_load(b, held_type(part.type), address.ref, part.offset, aux));
    }
    return result;
}

void llvm_store(Lowering *l, LlvmValue value, LlvmValue address, Access access) {
    Builder *b = &l->b;
    const uint32_t aux = access_aux(l, "store", value.type, address, access);
    if (access.order != ORDER_NONE) {
        const Ref bits = build_cast(b, OP_BITCAST, atomic_type(l, "store", value.type), value.ref);
        build_node(b, OP_ATOMIC_STORE, aux, TYPE_VOID, address.ref, bits, 0);
        return;
    }
    if (!is_composite(value.type)) {
        llvm_emit(l, OP_STORE, aux, TYPE_VOID, address.ref, value.ref, 0);
        return;
    }
    for (uint32_t i = 0, count = llvm_part_count(l, value.type); i < count; i++)
        build_store(b, llvm_part(l, value, i), address.ref, llvm_part_type(l, value.type, i).offset, aux);
}

static LlvmValue updated_floats(Lowering *l, AtomicUpdate update, LlvmValue old, LlvmValue operand) {
    static const char names[][12] = {"minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"};
    if (update < RMW_FMIN) return llvm_arithmetic(l, update == RMW_FADD ? OP_FADD : OP_FSUB, 0, old, operand);
    const Argument arguments[] = {{.value = old}, {.value = operand}};
    const Prototype prototype = {.result.value.type = old.type, .arguments = arguments, .count = 2, .fixed_count = 2};
    const IntrinsicForm *form = NULL;
    return llvm_intrinsic(l, names[update - RMW_FMIN], &prototype, 0, &form);
}

static Ref updated_integer(Builder *b, AtomicUpdate update, Ref old, Ref limit) {
    const Ref zero = build_const(b, type_of(b->fn, old), 0);
    const Ref less_one = build_with_const(b, OP_SUB, old, 1);
    if (update == RMW_DECREMENT_WRAPPING) return build_binary(b, OP_UMIN, less_one, limit);
    const Ref is_below = build_icmp(b, ICMP_ULT, old, limit);
    if (update == RMW_INCREMENT_WRAPPING) return build_select(b, is_below, build_with_const(b, OP_ADD, old, 1), zero);
    return build_select(b, is_below, update == RMW_SUBTRACT_IF_ABLE ? old : zero, build_binary(b, OP_SUB, old, limit));
}

// For what no processor has an instruction for. The guess need not be read atomically: the swap checks it.
static Ref update_in_loop(Lowering *l, AtomicUpdate update, uint32_t aux, Type type, Ref address, LlvmValue operand) {
    Builder *b = &l->b;
    builder_begin_block(b, end_for_now(l));
    const Ref guess = build_load(b, type, address, 0, (aux & ACCESS_ALIGNMENT_MASK) | ACCESS_VOLATILE);
    const LlvmValue old = {operand.type, build_cast(b, OP_BITCAST, held_type(operand.type), guess)};
    const Ref updated = update >= RMW_INCREMENT_WRAPPING ? updated_integer(b, update, guess, operand.ref)
                                                         : updated_floats(l, update, old, operand).ref;
    const Ref found =
        build_node(b, OP_ATOMIC_SWAP_IF, aux, type, address, guess, build_cast(b, OP_BITCAST, type, updated));
    end_loop(l, build_icmp(b, ICMP_NE, found, guess));
    return found;
}

LlvmValue llvm_atomic_update(Lowering *l, AtomicUpdate update, LlvmValue address, LlvmValue value, Access access) {
    Builder *b = &l->b;
    const uint32_t aux = access_aux(l, "atomicrmw", value.type, address, access);
    const Type type = atomic_type(l, "atomicrmw", value.type);
    const bool is_on_floats = update >= RMW_FADD && update <= RMW_FMAXIMUMNUM;
    if (is_on_floats && !has_any_floats(value.type))
        llvm_fail_operand(l, "atomicrmw", "a floating-point operand", value.type);
    if (update != RMW_EXCHANGE && !is_on_floats) llvm_expect_type(l, type, value.type);
    const Ref old = update > RMW_FMAX || (is_on_floats && value.type != TYPE_F32 && value.type != TYPE_F64)
                        ? update_in_loop(l, update, aux, type, address.ref, value)
                        : build_node(b, OP_ATOMIC_UPDATE, aux | (uint32_t)update << ACCESS_UPDATE_SHIFT, type,
                                     address.ref, build_cast(b, OP_BITCAST, type, value.ref), 0);
    return (LlvmValue){value.type, build_cast(b, OP_BITCAST, held_type(value.type), old)};
}

LlvmValue llvm_compare_exchange(Lowering *l, LlvmValue address, LlvmValue expected, LlvmValue desired, Access access) {
    const uint32_t aux = access_aux(l, "cmpxchg", expected.type, address, access);
    const Type type = atomic_type(l, "cmpxchg", expected.type);
    if (expected.type != l->pointer) llvm_expect_type(l, type, expected.type);
    llvm_expect_type(l, expected.type, desired.type);
    const LlvmType fields[] = {expected.type, TYPE_I1};
    const Composite pair = {.kind = COMPOSITE_STRUCT, .count = 2, .fields = fields};
    LlvmValue result = llvm_new_value(l, literal_type(&l->types, &pair, l->scratch));
    const Ref old = build_node(&l->b, OP_ATOMIC_SWAP_IF, aux, type, address.ref, expected.ref, desired.ref);
    llvm_set_part(l, &result, 0, old);
    llvm_set_part(l, &result, 1, build_icmp(&l->b, ICMP_EQ, old, expected.ref));
    return result;
}

void llvm_fence(Lowering *l, MemoryOrder order, bool is_single_thread) {
    if (is_single_thread)
        build_node(&l->b, OP_BARRIER, 0, TYPE_VOID, 0, 0, 0);
    else
        build_node(&l->b, OP_FENCE, (uint32_t)order << ACCESS_ORDER_SHIFT, TYPE_VOID, 0, 0, 0);
}

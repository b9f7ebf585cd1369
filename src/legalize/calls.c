// Builds the IR that sends values to the places that the ABI gives them, and receives them from there.
#include "legalize/legalizer.h"

// Registers with the values that they carry.
typedef struct {
    IndexArray values, registers;
} InRegisters;

static Extension extension_of(const Param *param) {
    if (param->flags & PARAM_SIGN_EXTENDED) return EXTEND_SIGN;
    return param->flags & PARAM_ZERO_EXTENDED ? EXTEND_ZERO : EXTEND_ANY;
}

// The type that is taken apart: a narrow or odd integer, i1 included, travels promoted.
static Type passed_type(const Builder *b, Type type) {
    if (type == vector_type(integer_type(128), 1) && b->target->arch->abi->passes_wide_lane_as_vector)
        return vector_type(TYPE_I64, 2);
    return is_promoted(type) && !is_vector(type) ? promoted_type(type) : type;
}

static void to_memory_order(const Builder *b, uint32_t *parts, uint32_t count) {
    for (uint32_t i = 0; b->target->layout.big_endian && i < count / 2; i++) {
        const uint32_t part = parts[i];
        parts[i] = parts[count - 1 - i];
        parts[count - 1 - i] = part;
    }
}

static PlacedParts describe_parts(const Builder *b, const Param *params, uint32_t count) {
    ARRAY(AbiPart) parts = {0};
    IndexArray types = {0};
    for (const Param *param = params; param < params + count; param++) {
        types.count = 0;
        append_part_types(b, passed_type(b, param->type), &types);
        to_memory_order(b, types.items, types.count);
        for (uint32_t i = 0; i < types.count; i++)
            ARRAY_PUSH(b->fn->arena, parts, (AbiPart){param, types.items[i], i, types.count});
    }
    return (PlacedParts){.parts = parts.items, .part_count = parts.count};
}

static CallLayout lay_out(const Builder *b, SignatureId id) {
    const Signature *signature = signature_at(b->fn->module, id);
    CallLayout layout = {.target = b->target,
                         .fn = b->fn,
                         .signature = signature,
                         .arena = b->fn->arena,
                         .params = describe_parts(b, signature->params, signature->param_count),
                         .results = describe_parts(b, signature->results, signature->result_count),
                         .count_register = NO_REG,
                         .struct_return_register = NO_REG};
    b->target->arch->abi->place(&layout);
    return layout;
}

static CallLayout layout_of_call(Builder *b, SignatureId id) {
    Legalizer *l = legalizer_of(b);
    CallLayout *known = &l->calls[id % COUNT_OF(l->calls)];
    if (known->signature != signature_at(b->fn->module, id)) *known = lay_out(b, id);
    return *known;
}

// Where an alloca may move the stack pointer, the outgoing area's address must be read in its turn.
static Ref stack_address(Builder *b, Op area, int32_t offset) {
    if (area == OP_OUTGOING && b->fn->flags & FUNCTION_HAS_DYNAMIC_STACK)
        return build_with_const(b, OP_ADD, build_node(b, OP_STACK_SAVE, 0, word_type(b), 0, 0, 0), (uint64_t)offset);
    return build_node(b, area, 0, word_type(b), (uint32_t)offset, 0, 0);
}

static uint32_t stack_access(const Builder *b, int32_t offset) {
    return trailing_zeros((uint32_t)offset | b->target->arch->abi->stack_alignment);
}

static bool is_integer_scalar(Type type) { return is_integer(type) && !is_vector(type); }

// Any value's bits as a vector of `lane`, the last perhaps padded.
static Ref as_vector_of(Builder *b, Type lane, Ref value) {
    const Type type = type_of(b->fn, value);
    return build_cast(b, OP_VIEW, vector_of_bytes(lane, type_bytes(type)),
                      is_vector(type) ? value : build_cast(b, OP_BITCAST, vector_type(type, 1), value));
}

static Ref piece_of_part(Builder *b, Ref part, const Param *param, const Placement *placement) {
    const Type from = type_of(b->fn, part), to = placement->type;
    if (type_bytes(from) == type_bytes(to)) return build_cast(b, OP_BITCAST, to, part);
    if (is_vector(to)) return build_cast(b, OP_VIEW, to, as_vector_of(b, to, part));
    if (!is_vector(from) && type_bytes(from) < type_bytes(to)) {
        const Op extension = extension_of(param) == EXTEND_SIGN ? OP_SEXT : OP_ZEXT;
        return build_cast(b, OP_BITCAST, to,
                          build_cast(b, extension, as_integer(to), build_cast(b, OP_BITCAST, as_integer(from), part)));
    }
    return build_extract(b, as_vector_of(b, to, part), placement->source_offset / type_bytes(to));
}

// Adds a piece to what is known of a part so far, which may be NO_REF.
static Ref part_with_piece(Builder *b, Type type, Ref part, Ref piece, const Placement *placement) {
    const Type from = placement->type;
    if (type_bytes(from) == type_bytes(type)) return build_cast(b, OP_BITCAST, type, piece);
    if (is_integer_scalar(from) && !is_vector(type) && type_bytes(from) > type_bytes(type))
        return build_cast(b, OP_BITCAST, type, build_cast(b, OP_TRUNC, as_integer(type), piece));
    Ref whole = piece;
    if (!is_vector(from))
        whole = build_insert(b, as_vector_of(b, from, part != NO_REF ? part : build_undef(b, type)), piece,
                             placement->source_offset / type_bytes(from));
    return build_cast(b, OP_BITCAST, type,
                      build_cast(b, OP_VIEW, is_vector(type) ? type : vector_type(type, 1), whole));
}

static Ref piece_of_memory(Builder *b, Ref address, const Param *param, const Placement *placement) {
    const uint32_t wanted = type_bytes(placement->type), left = param->size - placement->source_offset;
    if (left >= wanted) return build_load(b, placement->type, address, placement->source_offset, 0);
    const Ref tail = build_cast(b, OP_ZEXT, placement->type,
                                build_load(b, integer_type(left * 8), address, placement->source_offset, 0));
    return build_with_const(b, OP_SHL, tail, (uint64_t)memory_offset(b, 0, left, wanted) * 8);
}

// Two floats that share a register. `lower` may be NO_REF.
static Ref packed_floats(Builder *b, Ref lower, Ref upper) {
    const Type type = type_of(b->fn, upper);
    if (type == TYPE_F32)
        return build_vector(b, vector_type(type, 2),
                            (const Ref[]){lower != NO_REF ? lower : build_undef(b, type), upper});
    const Ref shifted = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, TYPE_I64, upper), 32);
    return lower != NO_REF ? build_binary(b, OP_OR, shifted, build_cast(b, OP_ZEXT, TYPE_I64, lower)) : shifted;
}

static Ref unpacked_float(Builder *b, Ref packed, bool is_upper) {
    if (is_vector(type_of(b->fn, packed))) return build_extract(b, packed, is_upper);
    return build_cast(b, OP_TRUNC, TYPE_I32, build_with_const(b, OP_LSHR, packed, is_upper ? 32 : 0));
}

static void add_to_register(Builder *b, InRegisters *out, Ref value, PhysReg reg, bool is_upper_float) {
    for (uint32_t i = 0; i < out->registers.count; i++) {
        if (out->registers.items[i] != reg) continue;
        Ref *shared = &out->values.items[i];
        *shared = is_upper_float ? packed_floats(b, *shared, value)
                                 : build_binary(b, OP_OR, *shared, build_cast(b, OP_ZEXT, TYPE_I64, value));
        return;
    }
    if (is_upper_float) value = packed_floats(b, NO_REF, value);
    ARRAY_PUSH(b->fn->arena, out->values, value);
    ARRAY_PUSH(b->fn->arena, out->registers, reg);
}

// Stores what goes on the stack, and returns the rest.
static InRegisters send(Builder *b, const PlacedParts *placed, const Ref *values, Op area) {
    IndexArray parts = {0};
    while (parts.count < placed->part_count) {
        const AbiPart *first = &placed->parts[parts.count];
        const Type type = passed_type(b, first->param->type);
        const Ref value = *values++;
        const bool is_extended = !is_vector(type) && type != first->param->type;
        append_parts(b,
                     is_extended ? extend_to(b, value, extension_of(first->param), type)
                                 : build_cast(b, OP_BITCAST, type, value),
                     &parts);
        to_memory_order(b, parts.items + parts.count - first->count, first->count);
    }
    InRegisters out = {0};
    for (uint32_t i = 0; i < placed->placements.count; i++) {
        const Placement *placement = &placed->placements.items[i];
        const Param *param = placed->parts[placement->part].param;
        const Ref part = parts.items[placement->part];
        if (placement->type == TYPE_VOID) {
            const Ref from = build_with_const(b, OP_ADD, part, placement->source_offset);
            copy_without_calling(b, stack_address(b, area, placement->stack_offset), from,
                                 param->size - placement->source_offset);
            continue;
        }
        const Ref piece = (param->flags & PARAM_BY_VALUE ? piece_of_memory : piece_of_part)(b, part, param, placement);
        if (placement->reg != NO_REG)
            add_to_register(b, &out, piece, placement->reg, placement->is_upper_float);
        else
            build_store(b, piece, stack_address(b, area, placement->stack_offset), 0,
                        stack_access(b, placement->stack_offset));
    }
    return out;
}

static Type type_in_register(const PlacedParts *placed, const Placement *placement) {
    for (const Placement *other = placed->placements.items; other < placed->placements.items + placed->placements.count;
         other++)
        if (other->reg == placement->reg && other->is_upper_float)
            return other->type == TYPE_F32 ? vector_type(TYPE_F32, 2) : TYPE_I64;
    return placement->type;
}

// Reads each register once, before anything else is built. `call` is NO_REF for the function's own parameters.
static void read_registers(Builder *b, const PlacedParts *placed, Ref call, Ref *by_register) {
    for (uint32_t i = 0; i < placed->placements.count; i++) {
        const Placement *placement = &placed->placements.items[i];
        const PhysReg reg = placement->reg;
        if (reg == NO_REG || placement->is_duplicate || by_register[reg] != NO_REF) continue;
        const Type type = type_in_register(placed, placement);
        by_register[reg] = builder_emit(b, call != NO_REF ? &(Node){OP_RESULT, 0, type, {call, reg}}
                                                          : &(Node){OP_PARAM, 0, type, {reg}});
    }
}

// Returns the address of the whole copy, which is NO_REF before its first piece.
static Ref receive_by_value(Builder *b, Ref copy, const Param *param, const Placement *placement, Ref piece) {
    const uint32_t alignment = b->target->arch->abi->stack_alignment;
    if (copy == NO_REF)
        copy = placement->has_no_home
                   ? build_new_slot(b, (uint32_t)align_up(param->size, alignment), alignment)
                   : stack_address(b, OP_INCOMING, placement->stack_offset - (int32_t)placement->source_offset);
    if (piece != NO_REF) build_store(b, piece, copy, placement->source_offset, floor_log2(type_bytes(word_type(b))));
    return copy;
}

static void receive(Builder *b, const PlacedParts *placed, Ref call, Ref *values) {
    const Op area = call != NO_REF ? OP_OUTGOING : OP_INCOMING;
    Ref by_register[BANK_COUNT * BANK_SIZE] = {NO_REF};
    read_registers(b, placed, call, by_register);
    Ref *parts = ARENA_ZEROED(b->fn->arena, Ref, placed->part_count);
    for (uint32_t i = 0; i < placed->placements.count; i++) {
        const Placement *placement = &placed->placements.items[i];
        const AbiPart *part = &placed->parts[placement->part];
        const uint32_t access = stack_access(b, placement->stack_offset);
        Ref piece = placement->reg == NO_REG ? NO_REF : by_register[placement->reg];
        if (placement->is_duplicate) continue;
        if (part->param->flags & PARAM_BY_VALUE) {
            parts[placement->part] = receive_by_value(b, parts[placement->part], part->param, placement, piece);
            continue;
        }
        if (piece == NO_REF)
            piece = build_load(b, placement->type, stack_address(b, area, placement->stack_offset), 0, access);
        if (type_of(b->fn, piece) != placement->type) piece = unpacked_float(b, piece, placement->is_upper_float);
        parts[placement->part] = part_with_piece(b, part->type, parts[placement->part], piece, placement);
    }
    for (uint32_t i = 0; i < placed->part_count; i += placed->parts[i].count) {
        const Type type = placed->parts[i].param->type;
        // An empty by-value copy has no place, but still needs an address.
        if (parts[i] == NO_REF) parts[i] = stack_address(b, area, 0);
        to_memory_order(b, parts + i, placed->parts[i].count);
        const Ref *next = parts + i;
        *values++ =
            build_cast(b, is_vector(type) ? OP_BITCAST : OP_TRUNC, type, take_parts(b, passed_type(b, type), &next));
    }
}

static Ref emit_with_registers(Builder *b, Op op, uint32_t aux, Ref callee, const InRegisters *in) {
    const ListId values = function_add_list(b->fn, in->values.items, in->values.count);
    const ListId registers = function_add_list(b->fn, in->registers.items, in->registers.count);
    return builder_emit(b, &(Node){(uint16_t)op, (uint16_t)aux, TYPE_VOID, {callee, values, registers}});
}

static bool uses_stack(const PlacedParts *placed) {
    for (uint32_t i = 0; i < placed->placements.count; i++)
        if (placed->placements.items[i].reg == NO_REG ||
            placed->parts[placed->placements.items[i].part].param->flags & PARAM_BY_VALUE)
            return true;
    return false;
}

// The callee may count on an argument's own alignment, which only an aligned frame can give it.
static void align_frame_for(Builder *b, const PlacedParts *placed) {
    const Abi *abi = b->target->arch->abi;
    const uint32_t largest = b->target->layout.largest_vector_alignment;
    uint32_t alignment = abi->stack_alignment;
    for (uint32_t i = 0; abi->realigns_stack && i < placed->placements.count; i++) {
        const Placement *placement = &placed->placements.items[i];
        const Param *param = placed->parts[placement->part].param;
        if (placement->reg != NO_REG) continue;
        const uint32_t natural = next_power_of_two(type_bytes(placement->type));
        alignment = max_u32(alignment, max_u32(param->alignment, largest ? min_u32(natural, largest) : natural));
    }
    if (alignment == abi->stack_alignment) return;
    if (b->fn->flags & FUNCTION_HAS_DYNAMIC_STACK)
        function_fail(b->fn, ERROR_UNSUPPORTED,
                      "a stack argument aligned to %u bytes cannot be passed beside a dynamic alloca", alignment);
    build_unary(b, OP_OPAQUE, temporary_slot(b, TEMPORARY_JUNK, 1, alignment));
}

// Results on the stack lie after the arguments, and a variadic callee knows only of the named ones.
static void check_place_of_results(const Builder *b, const CallLayout *layout) {
    const Signature *signature = layout->signature;
    if (signature->is_variadic && signature->param_count &&
        signature->params[signature->param_count - 1].flags & PARAM_VARIADIC && uses_stack(&layout->results))
        function_fail(b->fn, ERROR_UNSUPPORTED, "a variadic call's result must fit in registers; use 'sret'");
}

void lower_entry(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    l->entry = lay_out(b, b->fn->signature);
    l->parameters = ARENA_NEW(b->fn->arena, Ref, l->entry.signature->param_count);
    receive(b, &l->entry.params, NO_REF, l->parameters);
    if (l->entry.signature->is_variadic)
        l->variadic_registers = b->target->arch->abi->save_variadic_registers(b, &l->entry);
}

void lower_call(Builder *b, const Node *call, Ref *results) {
    const CallLayout layout = layout_of_call(b, call->args[2]);
    check_place_of_results(b, &layout);
    align_frame_for(b, &layout.params);
    InRegisters in = send(b, &layout.params, node_list(b->fn, call).items, OP_OUTGOING);
    if (layout.count_register != NO_REG)
        add_to_register(b, &in, build_const(b, TYPE_I32, layout.registers_used[BANK_VECTOR]), layout.count_register,
                        false);
    b->fn->outgoing_bytes = max_u32(b->fn->outgoing_bytes, layout.stack_bytes);
    if (call->aux & CALL_RETURNS_TWICE) b->fn->flags |= FUNCTION_CALLS_RETURNS_TWICE;
    const bool needs_frame =
        uses_stack(&layout.params) || uses_stack(&layout.results) || call->aux & CALL_RETURNS_TWICE;
    const uint32_t aux = needs_frame ? call->aux & ~(uint32_t)CALL_MAY_BE_TAIL : call->aux;
    receive(b, &layout.results, emit_with_registers(b, OP_CALL, aux, call->args[0], &in), results);
}

void lower_return(Legalizer *l, List values) {
    Builder *b = &l->rewriter.builder;
    const Signature *signature = l->entry.signature;
    InRegisters in = send(b, &l->entry.results, values.items, OP_INCOMING);
    for (uint32_t i = 0; l->entry.struct_return_register != NO_REG && i < signature->param_count; i++)
        if (signature->params[i].flags & PARAM_STRUCT_RETURN)
            add_to_register(b, &in, l->parameters[i], l->entry.struct_return_register, false);
    emit_with_registers(b, OP_RETURN, 0, NO_REF, &in);
}

// Builds the IR that sends values to the places that the ABI gives them, and receives them from there.
#include "legalize/legalizer.h"
#include "legalize/passing.h"

// Registers with the values that they carry.
typedef struct {
    IndexArray values, registers;
} InRegisters;

// The stack arguments of a call: OP_INCOMING or OP_OUTGOING, and how far from there they start.
typedef struct {
    Op op;
    int32_t offset;
} Area;

// What may be assumed of the memory for results, as a log2.
enum { RESULT_ACCESS = 2 };

static PlacedParts describe_parts(const Builder *b, const Param *params, uint32_t count) {
    ARRAY(AbiPart) parts = {0};
    for (const Param *param = params; param < params + count; param++) {
        if (param->flags & PARAM_FLOAT_PAIR_LANES && word_type(b) == TYPE_I32)
            function_fail(b->fn, ERROR_UNSUPPORTED, "a 'ppc_fp128' cannot be passed or returned on this target");
        const Breakdown how = break_down(b->target, param);
        for (uint32_t i = 0, total = how.pieces * how.parts; i < total; i++)
            ARRAY_PUSH(b->fn->arena, parts, (AbiPart){param, how.part, i, total});
    }
    return (PlacedParts){.parts = parts.items, .part_count = parts.count};
}

// A copy of the array with one more item in front.
static void *prepended(Arena *arena, const void *first, const void *items, uint32_t count, size_t item_bytes) {
    char *all = memcpy(arena_allocate(arena, (count + (size_t)1) * item_bytes), first, item_bytes);
    if (count) memcpy(all + item_bytes, items, count * item_bytes);
    return all;
}

static CallLayout lay_out(const Builder *b, SignatureId id) {
    const Abi *abi = b->target->arch->abi;
    const Signature *signature = signature_at(b->fn->module, id);
    CallLayout layout = {.target = b->target,
                         .fn = b->fn,
                         .signature = signature,
                         .arena = b->fn->arena,
                         .results = describe_parts(b, signature->results, signature->result_count),
                         .count_register = NO_REG,
                         .struct_return_register = NO_REG};
    const Param *params = signature->params;
    if (!abi->place_results(&layout)) {
        const Param address = {.type = word_type(b), .flags = PARAM_STRUCT_RETURN, .fields = 1};
        params = prepended(layout.arena, &address, params, signature->param_count, sizeof address);
        layout.results = (PlacedParts){0};
        layout.returns_in_memory = true;
    }
    layout.params = describe_parts(b, params, signature->param_count + layout.returns_in_memory);
    abi->place_params(&layout);
    // With any return address, the arguments take a multiple of the stack's alignment: so a jump can change their size.
    if (signature->convention == CONVENTION_TAIL && abi->has_tail_convention)
        layout.stack_bytes = layout.popped_bytes =
            (uint32_t)align_up(layout.stack_bytes + abi->return_address_bytes, abi->stack_alignment) -
            abi->return_address_bytes;
    return layout;
}

// For a function that other code may call or define.
static void check_visible(const CallLayout *layout) {
    const Signature *signature = layout->signature;
    const Abi *abi = layout->target->arch->abi;
    for (uint32_t i = 0; abi->check_param && i < signature->param_count; i++)
        abi->check_param(layout, &signature->params[i]);
    for (uint32_t i = 0; abi->check_param && i < signature->result_count; i++)
        abi->check_param(layout, &signature->results[i]);
}

static CallLayout layout_of_call(Builder *b, SignatureId id) {
    Legalizer *l = legalizer_of(b);
    CallLayout *known = &l->calls[id % COUNT_OF(l->calls)];
    if (known->signature != signature_at(b->fn->module, id)) *known = lay_out(b, id);
    return *known;
}

// Where an alloca may move the stack pointer, the outgoing area's address must be read in its turn.
static Ref stack_address(Builder *b, Area area, int32_t offset) {
    offset += area.offset;
    if (area.op == OP_OUTGOING && b->fn->flags & FUNCTION_HAS_DYNAMIC_STACK)
        return build_with_const(b, OP_ADD, build_node(b, OP_STACK_SAVE, 0, word_type(b), 0, 0, 0), (uint64_t)offset);
    return build_node(b, area.op, 0, word_type(b), (uint32_t)offset, 0, 0);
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
    if (!is_vector(from) && type_bytes(from) < type_bytes(to)) {
        const Op extension = param->flags & PARAM_SIGN_EXTENDED ? OP_SEXT : OP_ZEXT;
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

// The last piece may be short, and then lies in the low bytes of its register.
static Type type_in_memory(const Param *param, const Placement *placement) {
    return integer_type(8 * min_u32(type_bytes(placement->type), param->size - placement->source_offset));
}

static Ref piece_of_memory(Builder *b, Ref address, const Param *param, const Placement *placement) {
    return build_cast(b, OP_ZEXT, placement->type,
                      build_load(b, type_in_memory(param, placement), address, placement->source_offset, 0));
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

// Values reach the x87's registers, and leave them, only through memory.
static Ref x87_slot(Builder *b) { return temporary_slot(b, TEMPORARY_RESULTS, 16, 16); }

static void push_on_x87(Builder *b, const PlacedParts *placed, const Ref *parts) {
    for (uint32_t i = placed->placements.count; i--;) {
        const Placement *placement = &placed->placements.items[i];
        if (!placement->is_in_x87) continue;
        build_store(b, parts[placement->part], x87_slot(b), 0, 3);
        build_node(b, OP_X87_PUSH, type_bytes(placement->type), TYPE_VOID, x87_slot(b), 0, 0);
    }
}

static Ref pop_from_x87(Builder *b, Type type) {
    build_node(b, OP_X87_POP, type_bytes(type), TYPE_VOID, x87_slot(b), 0, 0);
    return build_load(b, type, x87_slot(b), 0, 3);
}

static const Ref *values_to_parts(Builder *b, const PlacedParts *placed, const Ref *values) {
    Ref *parts = ARENA_NEW(b->fn->arena, Ref, placed->part_count);
    for (uint32_t i = 0; i < placed->part_count; i += placed->parts[i].count)
        value_to_parts(b, placed->parts[i].param, *values++, parts + i);
    return parts;
}

// Stores what goes on the stack, and returns what goes in registers.
static InRegisters send(Builder *b, const PlacedParts *placed, const Ref *parts, Area area) {
    InRegisters out = {0};
    for (uint32_t i = 0; i < placed->placements.count; i++) {
        const Placement *placement = &placed->placements.items[i];
        const Param *param = placed->parts[placement->part].param;
        const Ref part = parts[placement->part];
        if (placement->is_in_x87) continue;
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
    const int32_t start = placement->stack_offset - (int32_t)placement->source_offset;
    if (copy == NO_REF)
        copy = placement->has_no_home ? build_new_slot(b, (uint32_t)align_up(param->size, alignment), alignment)
                                      : stack_address(b, (Area){OP_INCOMING, 0}, start);
    if (piece == NO_REF) return copy;
    if (b->target->layout.big_endian) piece = build_cast(b, OP_TRUNC, type_in_memory(param, placement), piece);
    build_store(b, piece, copy, placement->source_offset, stack_access(b, start | (int32_t)type_bytes(word_type(b))));
    return copy;
}

// A legal `invoked` directly follows its call and the registers that this gives, and alone leads to its two blocks.
static void fork_after_call(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    const BlockId rest = function_add_block(b->fn), old_pad = l->old_end->args[2];
    const bool is_shared = l->rewriter.cfg.blocks[old_pad].predecessors.count > 1;
    const BlockId pad = is_shared ? function_add_block(b->fn) : old_pad;
    builder_emit(b, &(Node){OP_INVOKED, 0, TYPE_VOID, {l->old_end->args[0], rest, pad}});
    if (is_shared) {
        builder_begin_block(b, pad);
        build_jump(b, old_pad, NULL, 0);
    }
    builder_begin_block(b, rest);
}

void finish_invoke(Legalizer *l) {
    build_jump(&l->rewriter.builder, l->old_end->args[1], NULL, 0);
    l->rewriter.has_changed_edges = true;
}

static void receive(Builder *b, const PlacedParts *placed, Ref call, Ref *values) {
    const Area area = {OP_INCOMING, 0};
    Ref by_register[BANK_COUNT * BANK_SIZE] = {NO_REF};
    read_registers(b, placed, call, by_register);
    if (node_at(b->fn, call)->aux & CALL_IS_INVOKED) fork_after_call(legalizer_of(b));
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
        if (placement->is_in_x87) piece = pop_from_x87(b, placement->type);
        if (piece == NO_REF)
            piece = build_load(b, placement->type, stack_address(b, area, placement->stack_offset), 0, access);
        if (type_of(b->fn, piece) != placement->type) piece = unpacked_float(b, piece, placement->is_upper_float);
        parts[placement->part] = part_with_piece(b, part->type, parts[placement->part], piece, placement);
    }
    for (uint32_t i = 0; i < placed->part_count; i += placed->parts[i].count) {
        // An empty by-value copy has no place, but still needs an address.
        if (parts[i] == NO_REF) parts[i] = stack_address(b, area, 0);
        *values++ = parts_to_value(b, placed->parts[i].param, parts + i);
    }
}

// `shift` is what the call or return adds to the stack pointer, beyond a plain one.
static Ref emit_with_registers(Builder *b, Op op, uint32_t aux, Ref callee, InRegisters in, int32_t shift) {
    if (shift) ARRAY_PUSH(b->fn->arena, in.registers, (uint32_t)shift);
    const ListId values = function_add_list(b->fn, in.values.items, in.values.count);
    const ListId registers = function_add_list(b->fn, in.registers.items, in.registers.count);
    return builder_emit(b, &(Node){(uint16_t)op, (uint16_t)aux, TYPE_VOID, {callee, values, registers}});
}

static bool uses_stack(const PlacedParts *placed) {
    for (uint32_t i = 0; i < placed->placements.count; i++)
        if (placed->placements.items[i].reg == NO_REG ||
            placed->parts[placed->placements.items[i].part].param->flags & PARAM_BY_VALUE)
            return true;
    return false;
}

// The callee may count on an argument's own alignment, which only an aligned stack can give it.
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
        align_stack(b, alignment);
    else
        build_unary(b, OP_OPAQUE, temporary_slot(b, TEMPORARY_JUNK, 1, alignment));
}

// Memory for a callee's results, as aligned as the stores of llc's code may assume.
static Ref memory_for_results(Builder *b, const Signature *signature) {
    const uint32_t stack_alignment = b->target->arch->abi->stack_alignment;
    uint32_t size = 0, alignment = stack_alignment;
    for (const Param *result = signature->results; result < signature->results + signature->result_count; result++) {
        const uint32_t bytes = next_power_of_two(type_bytes(result->type));
        size = max_u32(size, result->offset + bytes);
        alignment = max_u32(alignment, min_u32(bytes, b->target->vector_bytes));
    }
    const Ref slot = temporary_slot(b, TEMPORARY_RESULTS, size + alignment - stack_alignment, stack_alignment);
    if (alignment == stack_alignment) return slot;
    return build_with_const(b, OP_AND, build_with_const(b, OP_ADD, slot, alignment - 1), 0 - (uint64_t)alignment);
}

static void save_variadic_registers(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    const Ref first = b->fn->nodes.count;
    l->variadic_registers = b->target->arch->abi->save_variadic_registers(b, &l->entry);
    for (Ref ref = first; ref < b->fn->nodes.count; ref++)
        if (op_of(b->fn, ref) == OP_PARAM) ARRAY_PUSH(b->fn->arena, l->unnamed, ref);
}

void lower_entry(Legalizer *l) {
    Builder *b = &l->rewriter.builder;
    l->entry = lay_out(b, b->fn->signature);
    const Signature *signature = l->entry.signature;
    if (!symbol_at(b->fn->module, b->fn->symbol)->is_only_called_here) {
        check_visible(&l->entry);
        if (signature->convention == CONVENTION_COLD && b->target->arch->abi->has_cold_convention)
            function_fail(
                b->fn, ERROR_UNSUPPORTED,
                "on this target, 'coldcc' is not supported on a function that is exported or whose address is taken");
    }
    Ref *all = ARENA_NEW(b->fn->arena, Ref, signature->param_count + 1);
    receive(b, &l->entry.params, NO_REF, all);
    l->parameters = all + l->entry.returns_in_memory;
    l->result_address = l->entry.returns_in_memory ? all[0] : NO_REF;
    for (uint32_t i = 0; i < signature->param_count; i++)
        if (signature->params[i].flags & PARAM_STRUCT_RETURN) l->result_address = l->parameters[i];
    if (signature->is_variadic) save_variadic_registers(l);
}

// Where a call pushes it, the return address must lie just below the arguments, wherever those are to start.
static Ref read_return_address(Builder *b, int32_t shift) {
    const int32_t bytes = (int32_t)b->target->arch->abi->return_address_bytes;
    if (!shift || !bytes) return NO_REF;
    return build_load(b, word_type(b), stack_address(b, (Area){OP_INCOMING, 0}, -bytes), 0, stack_access(b, bytes));
}

static void write_return_address(Builder *b, Ref address, int32_t shift) {
    const int32_t bytes = (int32_t)b->target->arch->abi->return_address_bytes;
    if (address != NO_REF)
        build_store(b, address, stack_address(b, (Area){OP_INCOMING, shift}, -bytes), 0, stack_access(b, bytes));
}

static InRegisters send_arguments(Builder *b, const CallLayout *layout, const Ref *arguments, Ref result_address,
                                  Area area) {
    if (layout->returns_in_memory)
        arguments = prepended(b->fn->arena, &result_address, arguments, layout->signature->param_count, sizeof(Ref));
    InRegisters in = send(b, &layout->params, values_to_parts(b, &layout->params, arguments), area);
    if (layout->count_register != NO_REG)
        add_to_register(b, &in, build_const(b, TYPE_I32, layout->registers_used[BANK_VECTOR]), layout->count_register,
                        false);
    return in;
}

// Whether the callee leaves its results as this function's own caller expects them.
static bool serves_own_caller(const CallLayout *own, const CallLayout *callee) {
    const uint32_t extensions = PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED, count = own->signature->result_count;
    if (own->signature->convention != callee->signature->convention) return false;
    if (!count) {
        for (uint32_t i = 0; i < callee->results.placements.count; i++)
            if (callee->results.placements.items[i].is_in_x87) return false;
        return !callee->returns_in_memory;
    }
    if (callee->signature->result_count != count || own->signature->is_variadic != callee->signature->is_variadic)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const Param *wanted = &own->signature->results[i], *given = &callee->signature->results[i];
        if (wanted->type != given->type || wanted->offset != given->offset ||
            wanted->flags & ~given->flags & extensions || (wanted->flags ^ given->flags) & PARAM_HELD_FLOATS)
            return false;
    }
    return true;
}

static bool is_promised_jump(const Legalizer *l, const Node *call, const CallLayout *layout) {
    if (!(call->aux & CALL_ENDS_FUNCTION) || !(call->aux & CALL_MAY_BE_TAIL) || !serves_own_caller(&l->entry, layout))
        return false;
    if (layout->signature->convention == CONVENTION_TAIL && layout->target->arch->abi->has_tail_convention) return true;
    return call->aux & CALL_MUST_BE_TAIL && layout->stack_bytes <= l->entry.stack_bytes;
}

// A variadic function passes on its `...`: whatever is on the stack stays there.
static void pass_unnamed_registers(Legalizer *l, const CallLayout *layout, InRegisters *in) {
    Builder *b = &l->rewriter.builder;
    if (layout->signature != l->entry.signature &&
        (layout->stack_bytes != l->entry.stack_bytes ||
         memcmp(layout->registers_used, l->entry.registers_used, sizeof layout->registers_used) != 0))
        function_fail(b->fn, ERROR_INVALID, "a 'musttail' call must have the parameters of its function");
    uint32_t vectors = layout->registers_used[BANK_VECTOR];
    for (uint32_t i = 0; i < l->unnamed.count; i++) {
        const PhysReg reg = (PhysReg)arg_of(b->fn, l->unnamed.items[i], 0);
        add_to_register(b, in, l->unnamed.items[i], reg, false);
        vectors += reg_bank(reg) == BANK_VECTOR;
    }
    for (uint32_t i = 0; i < in->registers.count; i++)
        if (in->registers.items[i] == layout->count_register) in->values.items[i] = build_const(b, TYPE_I32, vectors);
}

// The arguments replace the function's own, which were all read on entry, but for those passed by value.
static void lower_jump(Legalizer *l, const Node *call, const CallLayout *layout, Ref *results) {
    Builder *b = &l->rewriter.builder;
    const Signature *signature = layout->signature;
    const int32_t shift = (int32_t)l->entry.popped_bytes - (int32_t)layout->popped_bytes;
    Ref *arguments = arena_copy(b->fn->arena, node_list(b->fn, call).items, signature->param_count * sizeof(Ref));
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        if (!(param->flags & PARAM_BY_VALUE) || !param->size) continue;
        const Ref copy = build_new_slot(b, param->size, 1);
        copy_without_calling(b, copy, arguments[i], param->size);
        arguments[i] = copy;
    }
    const Ref return_address = read_return_address(b, shift);
    InRegisters in = send_arguments(b, layout, arguments, l->result_address, (Area){OP_INCOMING, shift});
    if (signature->is_variadic && l->entry.signature->is_variadic) pass_unnamed_registers(l, layout, &in);
    write_return_address(b, return_address, shift);
    emit_with_registers(b, OP_CALL, call->aux | CALL_MUST_BE_TAIL, call->args[0], in, shift);
    for (uint32_t i = 0; i < signature->result_count; i++) results[i] = build_undef(b, signature->results[i].type);
    l->has_jumped = true;
}

void lower_call(Builder *b, const Node *call, Ref *results) {
    Legalizer *l = legalizer_of(b);
    const CallLayout layout = layout_of_call(b, call->args[2]);
    const Node *callee = node_at(b->fn, call->args[0]);
    if (callee->op != OP_SYMBOL || !symbol_at(b->fn->module, callee->args[0])->is_only_called_here)
        check_visible(&layout);
    if (is_promised_jump(l, call, &layout)) {
        lower_jump(l, call, &layout, results);
        return;
    }
    const Signature signature = *layout.signature;
    align_frame_for(b, &layout.params);
    const Ref memory = layout.returns_in_memory ? memory_for_results(b, &signature) : NO_REF;
    const InRegisters in = send_arguments(b, &layout, node_list(b->fn, call).items, memory, (Area){OP_OUTGOING, 0});
    b->fn->outgoing_bytes = max_u32(b->fn->outgoing_bytes, layout.stack_bytes);
    if (call->aux & CALL_RETURNS_TWICE) b->fn->flags |= FUNCTION_CALLS_RETURNS_TWICE;
    // Even with no argument there, a callee may count on more stack than this function was given.
    const bool needs_frame = uses_stack(&layout.params) || layout.stack_bytes > l->entry.stack_bytes ||
                             layout.returns_in_memory || layout.popped_bytes || l->entry.popped_bytes ||
                             call->aux & CALL_RETURNS_TWICE;
    const uint32_t aux = needs_frame ? call->aux & ~(uint32_t)CALL_MAY_BE_TAIL : call->aux;
    receive(b, &layout.results, emit_with_registers(b, OP_CALL, aux, call->args[0], in, (int32_t)layout.popped_bytes),
            results);
    for (uint32_t i = 0; layout.returns_in_memory && i < signature.result_count; i++)
        results[i] = build_load(b, signature.results[i].type, memory, signature.results[i].offset, RESULT_ACCESS);
}

void lower_return(Legalizer *l, List values) {
    Builder *b = &l->rewriter.builder;
    const CallLayout *layout = &l->entry;
    if (l->has_jumped) {
        l->has_jumped = false;
        emit_with_registers(b, OP_RETURN, 0, NO_REF, (InRegisters){0}, 0);
        return;
    }
    for (uint32_t i = 0; layout->returns_in_memory && i < values.count; i++)
        build_store(b, values.items[i], l->result_address, layout->signature->results[i].offset, RESULT_ACCESS);
    const Ref *parts = values_to_parts(b, &layout->results, values.items);
    InRegisters in = send(b, &layout->results, parts, (Area){OP_INCOMING, 0});
    push_on_x87(b, &layout->results, parts);
    if (layout->struct_return_register != NO_REG)
        add_to_register(b, &in, l->result_address, layout->struct_return_register, false);
    const int32_t shift = (int32_t)layout->popped_bytes;
    write_return_address(b, read_return_address(b, shift), shift);
    emit_with_registers(b, OP_RETURN, 0, NO_REF, in, shift);
}

// The System V calling convention.
#include "target/x86/arch.h"

enum { WORD = 8, INTEGER_ARGUMENTS = 6, VECTOR_ARGUMENTS = 8, VECTOR_SAVE_BYTES = 16 };

static const PhysReg integer_arguments[INTEGER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};

// An i128 that is an argument by itself goes in two registers or in none.
static bool is_inseparable(const Param *param) {
    return param->type == integer_type(128) && !(param->flags & (PARAM_IN_ARRAY | PARAM_IN_STRUCT));
}

static bool is_x87(const AbiPart *part) { return lane_bits(part->type) == 80; }

static uint32_t place_in_memory(CallLayout *layout, uint32_t index, uint32_t offset) {
    const AbiPart *part = &layout->params.parts[index];
    const Param *param = part->param;
    const bool is_copy = param->flags & PARAM_BY_VALUE;
    const uint32_t bytes = max_u32(is_copy ? param->size : next_power_of_two(type_bytes(part->type)), WORD);
    uint32_t alignment = is_copy ? max_u32(param->alignment, WORD) : bytes;
    if (is_inseparable(param) && part->index == 0) alignment = 2 * WORD;
    offset = (uint32_t)align_up(offset, alignment);
    place_on_stack(layout, &layout->params, index, is_copy ? TYPE_VOID : part->type, offset);
    return offset + (uint32_t)align_up(bytes, WORD);
}

// As in LLVM, a variadic function takes no vector of over 128 bits in a register, not even a named one.
static bool fits_registers(const CallLayout *layout, const AbiPart *part, bool previous_is_in_memory) {
    const RegBank bank = bank_of_part(part->type);
    const uint32_t used = layout->registers_used[bank];
    if (part->param->flags & PARAM_BY_VALUE || is_x87(part)) return false;
    if (bank == BANK_VECTOR)
        return used < VECTOR_ARGUMENTS && !(x86_is_wide(part->type) && layout->signature->is_variadic);
    if (!is_inseparable(part->param)) return used < INTEGER_ARGUMENTS;
    return part->index == 0 ? used + 2 <= INTEGER_ARGUMENTS : !previous_is_in_memory;
}

static void place_params(CallLayout *layout) {
    PlacedParts *params = &layout->params;
    uint32_t offset = 0;
    bool is_in_memory = false;
    for (uint32_t i = 0; i < params->part_count; i++) {
        const AbiPart *part = &params->parts[i];
        const RegBank bank = bank_of_part(part->type);
        uint32_t *used = &layout->registers_used[bank];
        if (part->param->flags & PARAM_STRUCT_RETURN) layout->struct_return_register = RAX;
        is_in_memory = !fits_registers(layout, part, is_in_memory);
        if (is_in_memory) {
            offset = place_in_memory(layout, i, offset);
            continue;
        }
        place_in_register(layout, params, i, part->type,
                          bank == BANK_VECTOR ? VECTOR_REG(*used) : integer_arguments[*used]);
        ++*used;
    }
    layout->stack_bytes = layout->argument_bytes = offset;
    if (layout->signature->is_variadic) layout->count_register = RAX;
}

// C needs two registers of each bank. LLVM has a third for integers and two more for vectors. It has one more for
// floats under `fastcc` and `tailcc`, and puts two further floats on the x87's stack.
static bool place_results(CallLayout *layout) {
    enum { X87_RESULTS = 2, QUAD_RESULTS = 2, VECTOR_RESULTS = 4 };
    static const PhysReg integer_results[] = {RAX, RDX, RCX};
    const Convention convention = layout->signature->convention;
    const uint32_t float_results = convention == CONVENTION_FAST || convention == CONVENTION_TAIL ? 3 : 2;
    PlacedParts *results = &layout->results;
    uint32_t integers = 0, vectors = 0, stacked = 0;
    for (uint32_t i = 0; i < results->part_count; i++) {
        const Type type = results->parts[i].type;
        const AbiPart *part = &results->parts[i];
        const uint32_t limit = has_long_lanes(part->param) ? QUAD_RESULTS
                               : is_vector(type)           ? VECTOR_RESULTS
                                                           : float_results;
        if (bank_of_part(type) == BANK_INTEGER && !is_x87(part)) {
            if (integers == COUNT_OF(integer_results)) return false;
            place_in_register(layout, results, i, type, integer_results[integers++]);
        } else if (vectors < limit && !is_x87(part)) {
            place_in_register(layout, results, i, type, VECTOR_REG(vectors++));
        } else if ((is_x87(part) || (!is_vector(type) && is_float(part->param->type))) && stacked++ < X87_RESULTS) {
            ARRAY_PUSH(layout->arena, results->placements,
                       (Placement){.part = i, .type = type, .reg = NO_REG, .is_in_x87 = true});
        } else {
            return false;
        }
    }
    return true;
}

static Ref save_variadic_registers(Builder *b, const CallLayout *layout) {
    const uint32_t vectors_start = INTEGER_ARGUMENTS * WORD;
    const Ref area = build_new_slot(b, vectors_start + VECTOR_ARGUMENTS * VECTOR_SAVE_BYTES, VECTOR_SAVE_BYTES);
    for (uint32_t i = layout->registers_used[BANK_INTEGER]; i < INTEGER_ARGUMENTS; i++)
        build_store(b, build_node(b, OP_PARAM, 0, TYPE_I64, integer_arguments[i], 0, 0), area, i * WORD, 3);
    for (uint32_t i = layout->registers_used[BANK_VECTOR]; i < VECTOR_ARGUMENTS; i++)
        build_store(b, build_node(b, OP_PARAM, 0, VECTOR_TYPE(TYPE_F32, 4), VECTOR_REG(i), 0, 0), area,
                    vectors_start + i * VECTOR_SAVE_BYTES, 4);
    return area;
}

static void start_va_list(Builder *b, const CallLayout *layout, Ref saved, Ref list) {
    const uint32_t integers = layout->registers_used[BANK_INTEGER] * WORD;
    const uint32_t vectors = INTEGER_ARGUMENTS * WORD + layout->registers_used[BANK_VECTOR] * VECTOR_SAVE_BYTES;
    build_store(b, build_const(b, TYPE_I32, integers), list, 0, 3);
    build_store(b, build_const(b, TYPE_I32, vectors), list, 4, 3);
    build_store(b, build_node(b, OP_INCOMING, 0, TYPE_I64, layout->argument_bytes, 0, 0), list, WORD, 3);
    build_store(b, saved, list, 2 * WORD, 3);
}

const Abi x86_abi = {
    .stack_alignment = 16,
    .va_list_bytes = 3 * WORD,
    .realigns_stack = true,
    .return_address_bytes = WORD,
    .has_tail_convention = true,
    .has_cold_convention = true,
    .vectors = {.shortest_bytes = 16, .widens_all_halves = true, .half_register = TYPE_F32, .has_x87 = true},
    .place_results = place_results,
    .place_params = place_params,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};

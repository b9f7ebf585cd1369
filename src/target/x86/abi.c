// The System V calling convention.
#include "target/x86/x86.h"

enum { WORD = 8, INTEGER_ARGUMENTS = 6, VECTOR_ARGUMENTS = 8, VECTOR_SAVE_BYTES = 16 };

static const PhysReg integer_arguments[INTEGER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};

static RegBank bank_of(Type type) { return is_vector(type) || is_float(type) ? BANK_VECTOR : BANK_INTEGER; }

static uint32_t place_in_memory(CallLayout *layout, PlacedParts *parts, uint32_t index, uint32_t offset) {
    const AbiPart *part = &parts->parts[index];
    const Param *param = part->param;
    Type type = part->type;
    uint32_t bytes = next_power_of_two(type_bytes(type));
    if (is_vector(type)) bytes = max_u32(bytes, 16);
    uint32_t alignment = part->count == 2 && part->index == 0 ? max_u32(bytes, 16) : bytes;
    if (param->flags & PARAM_BY_VALUE) {
        type = TYPE_VOID;
        bytes = param->size;
        alignment = param->alignment;
    }
    offset = (uint32_t)align_up(offset, max_u32(alignment, WORD));
    place_on_stack(layout, parts, index, type, offset);
    return offset + (uint32_t)align_up(bytes, WORD);
}

// The halves of an i128 go in registers only if both do. As in LLVM, a variadic function takes no 256-bit
// vector in a register, not even a named one.
static bool fits_registers(const CallLayout *layout, const AbiPart *part, bool previous_is_in_memory) {
    const RegBank bank = bank_of(part->type);
    const uint32_t used = layout->registers_used[bank];
    if (part->param->flags & PARAM_BY_VALUE) return false;
    if (bank == BANK_VECTOR)
        return used < VECTOR_ARGUMENTS && !(x86_is_wide(part->type) && layout->signature->is_variadic);
    if (part->count != 2) return used < INTEGER_ARGUMENTS;
    return part->index == 0 ? used + 2 <= INTEGER_ARGUMENTS : !previous_is_in_memory;
}

static uint32_t place_params(CallLayout *layout) {
    PlacedParts *params = &layout->params;
    uint32_t offset = 0;
    bool is_in_memory = false;
    for (uint32_t i = 0; i < params->part_count; i++) {
        const AbiPart *part = &params->parts[i];
        const RegBank bank = bank_of(part->type);
        uint32_t *used = &layout->registers_used[bank];
        if (part->param->flags & PARAM_STRUCT_RETURN) layout->struct_return_register = RAX;
        is_in_memory = !fits_registers(layout, part, is_in_memory);
        if (is_in_memory) {
            offset = place_in_memory(layout, params, i, offset);
            continue;
        }
        place_in_register(layout, params, i, part->type,
                          bank == BANK_VECTOR ? VECTOR_REG(*used) : integer_arguments[*used]);
        ++*used;
    }
    return offset;
}

// C needs two registers of each bank; the others serve signatures that C cannot express.
static uint32_t place_results(CallLayout *layout, uint32_t offset) {
    static const PhysReg integer_results[] = {RAX, RDX, RCX};
    PlacedParts *results = &layout->results;
    uint32_t integers = 0, vectors = 0;
    for (uint32_t i = 0; i < results->part_count; i++) {
        const Type type = results->parts[i].type;
        if (bank_of(type) == BANK_VECTOR && vectors < VECTOR_ARGUMENTS)
            place_in_register(layout, results, i, type, VECTOR_REG(vectors++));
        else if (bank_of(type) == BANK_INTEGER && integers < COUNT_OF(integer_results))
            place_in_register(layout, results, i, type, integer_results[integers++]);
        else
            offset = place_in_memory(layout, results, i, offset);
    }
    return offset;
}

static void refuse_zmm(const CallLayout *layout, const PlacedParts *parts) {
    for (uint32_t i = 0; i < parts->part_count && target_has(layout->target, X86_HAS_AVX512); i++)
        if (is_vector(parts->parts[i].param->type) && type_bits(parts->parts[i].param->type) >= 512)
            function_fail(layout->fn, ERROR_UNSUPPORTED, "passing a vector in an AVX-512 register is not supported");
}

static void place(CallLayout *layout) {
    refuse_zmm(layout, &layout->params);
    refuse_zmm(layout, &layout->results);
    layout->count_register = layout->signature->is_variadic ? RAX : NO_REG;
    layout->struct_return_register = NO_REG;
    layout->argument_bytes = place_params(layout);
    layout->stack_bytes = place_results(layout, layout->argument_bytes);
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
    .place = place,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};

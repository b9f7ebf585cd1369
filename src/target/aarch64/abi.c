// AAPCS64: where arguments and results go, and the va_list.
#include "target/aarch64/arch.h"

enum { ARGUMENT_REGISTERS = 8, RESULT_ADDRESS_REGISTER = 8 };
enum { GENERAL_SAVE_BYTES = 8 * ARGUMENT_REGISTERS, VECTOR_SAVE_BYTES = 16 * ARGUMENT_REGISTERS };

// The fields of a va_list.
enum {
    VA_STACK = 0,
    VA_GENERAL_TOP = 8,
    VA_VECTOR_TOP = 16,
    VA_GENERAL_OFFSET = 24,
    VA_VECTOR_OFFSET = 28,
    VA_BYTES = 32
};

static uint32_t take_stack(CallLayout *layout, uint32_t bytes, uint32_t alignment) {
    const uint32_t start = (uint32_t)align_up(layout->stack_bytes, max_u32(alignment, 8));
    layout->stack_bytes = (uint32_t)align_up(start + bytes, 8);
    return start;
}

// An array whose fields are all of one type goes all in registers or all on the stack, unless it is held in i32s.
static bool opens_block(const AbiPart *part) {
    const Param *param = part->param;
    if (!(param->flags & PARAM_IN_ARRAY) || param->field || part->index || part->type == TYPE_I32) return false;
    for (uint32_t i = 1; i < param->fields; i++)
        if (param[i].type != param->type || param[i].flags != param->flags) return false;
    return true;
}

// On the stack, the parts are packed.
static void place_together(CallLayout *layout, uint32_t first, uint32_t count, uint32_t alignment) {
    PlacedParts *params = &layout->params;
    Type type = params->parts[first].type;
    const RegBank bank = bank_of_part(type);
    uint32_t *used = &layout->registers_used[bank];
    if (*used + count <= ARGUMENT_REGISTERS) {
        for (uint32_t i = 0; i < count; i++)
            place_in_register(layout, params, first + i, type, (PhysReg)(bank * BANK_SIZE + (*used)++));
        return;
    }
    *used = ARGUMENT_REGISTERS;
    if (type == TYPE_F32 && has_half_lanes(params->parts[first].param)) type = TYPE_I16;
    const uint32_t start = take_stack(layout, count * type_bytes(type), alignment);
    for (uint32_t i = 0; i < count; i++) place_on_stack(layout, params, first + i, type, start + i * type_bytes(type));
}

static void place_params(CallLayout *layout) {
    PlacedParts *params = &layout->params;
    uint32_t *integers = &layout->registers_used[BANK_INTEGER];
    for (uint32_t i = 0, count; i < params->part_count; i += count) {
        const AbiPart *part = &params->parts[i];
        const Param *param = part->param;
        count = 1;
        if (param->flags & PARAM_STRUCT_RETURN && !(param->flags & PARAM_IN_REGISTER)) {
            place_in_register(layout, params, i, TYPE_I64, RESULT_ADDRESS_REGISTER);
        } else if (param->flags & PARAM_BY_VALUE) {
            place_on_stack(layout, params, i, TYPE_VOID, take_stack(layout, max_u32(param->size, 8), param->alignment));
        } else if (opens_block(part)) {
            count = argument_part_count(params, i);
            const uint32_t alignment = param->alignment ? param->alignment : type_bytes(param->type);
            place_together(layout, i, count, alignment > 8 ? 16 : 8);
        } else if (part->type == TYPE_I64 && part->count > 1 && part->index == 0) {
            *integers += *integers & 1;
            place_together(layout, i, 1, 16);
        } else {
            place_together(layout, i, 1, type_bytes(part->type));
        }
    }
    layout->argument_bytes = layout->stack_bytes;
}

static bool place_results(CallLayout *layout) {
    uint32_t used[BANK_COUNT] = {0};
    for (uint32_t i = 0; i < layout->results.part_count; i++) {
        const Type type = layout->results.parts[i].type;
        const RegBank bank = bank_of_part(type);
        if (used[bank] == ARGUMENT_REGISTERS) return false;
        place_in_register(layout, &layout->results, i, type, (PhysReg)(bank * BANK_SIZE + used[bank]++));
    }
    return true;
}

static Ref save_variadic_registers(Builder *b, const CallLayout *layout) {
    const Ref area = build_new_slot(b, GENERAL_SAVE_BYTES + VECTOR_SAVE_BYTES, 16);
    for (uint32_t i = layout->registers_used[BANK_INTEGER]; i < ARGUMENT_REGISTERS; i++)
        build_store(b, build_node(b, OP_PARAM, 0, TYPE_I64, INTEGER_REG(i), 0, 0), area, 8 * i, 3);
    for (uint32_t i = layout->registers_used[BANK_VECTOR]; i < ARGUMENT_REGISTERS; i++)
        build_store(b, build_node(b, OP_PARAM, 0, VECTOR_TYPE(TYPE_I64, 2), VECTOR_REG(i), 0, 0), area,
                    GENERAL_SAVE_BYTES + 16 * i, 4);
    return area;
}

static void start_va_list(Builder *b, const CallLayout *layout, Ref saved, Ref list) {
    const uint64_t general = ARGUMENT_REGISTERS - layout->registers_used[BANK_INTEGER];
    const uint64_t vector = ARGUMENT_REGISTERS - layout->registers_used[BANK_VECTOR];
    build_store(b, build_node(b, OP_INCOMING, 0, TYPE_I64, layout->argument_bytes, 0, 0), list, VA_STACK, 3);
    build_store(b, build_with_const(b, OP_ADD, saved, GENERAL_SAVE_BYTES), list, VA_GENERAL_TOP, 3);
    build_store(b, build_with_const(b, OP_ADD, saved, GENERAL_SAVE_BYTES + VECTOR_SAVE_BYTES), list, VA_VECTOR_TOP, 3);
    build_store(b, build_const(b, TYPE_I32, -(8 * general)), list, VA_GENERAL_OFFSET, 2);
    build_store(b, build_const(b, TYPE_I32, -(16 * vector)), list, VA_VECTOR_OFFSET, 2);
}

const Abi aarch64_abi = {
    .stack_alignment = 16,
    .va_list_bytes = VA_BYTES,
    .realigns_stack = true,
    .has_tail_convention = true,
    .may_sign_return_addresses = true,
    .vectors = {.shortest_bytes = 8,
                .one_lane = {VECTOR_TYPE(TYPE_I64, 1), VECTOR_TYPE(TYPE_F64, 1)},
                .promotes_lanes = true,
                .widens_one_lane = true,
                .half_register = TYPE_F32},
    .place_results = place_results,
    .place_params = place_params,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};

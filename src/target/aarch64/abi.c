// AAPCS64: where arguments and results go, and the va_list.
#include "target/aarch64/aarch64.h"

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

typedef struct {
    uint32_t used[BANK_COUNT];
    uint32_t stack_bytes;
} Cursor;

static RegBank bank_of(Type type) { return is_vector(type) || is_float(type) ? BANK_VECTOR : BANK_INTEGER; }

// How many parts from this one on go all in registers or all on the stack: an array's fields, or an i128's halves.
static uint32_t group_size(const PlacedParts *parts, uint32_t first) {
    const AbiPart *part = &parts->parts[first];
    const Param *param = part->param;
    if (param->flags & PARAM_IN_ARRAY && param->field == 0 && part->index == 0) {
        uint32_t end = first + 1;
        while (end < parts->part_count && (parts->parts[end].index || parts->parts[end].param->field) &&
               parts->parts[end].type == part->type)
            end++;
        return end - first;
    }
    return param->type == integer_type(128) && part->index == 0 ? 2 : 1;
}

static void place_group(CallLayout *layout, PlacedParts *parts, Cursor *cursor, uint32_t first, uint32_t count) {
    const Type type = parts->parts[first].type;
    const Param *param = parts->parts[first].param;
    const RegBank bank = bank_of(type);
    const bool is_double_word = param->type == integer_type(128);
    uint32_t *used = &cursor->used[bank];
    if (is_double_word) *used += *used & 1;
    if (*used + count <= ARGUMENT_REGISTERS) {
        for (uint32_t i = 0; i < count; i++)
            place_in_register(layout, parts, first + i, type, (PhysReg)(bank * BANK_SIZE + (*used)++));
        return;
    }
    *used = ARGUMENT_REGISTERS;
    const uint32_t stride = next_power_of_two(type_bytes(type));
    const uint32_t alignment = is_double_word || stride > 8 || param->alignment > 8 ? 16 : 8;
    const uint32_t start = (uint32_t)align_up(cursor->stack_bytes, alignment);
    for (uint32_t i = 0; i < count; i++) place_on_stack(layout, parts, first + i, type, start + i * stride);
    cursor->stack_bytes = (uint32_t)align_up(start + count * stride, 8);
}

static void place_parts(CallLayout *layout, PlacedParts *parts, Cursor *cursor) {
    for (uint32_t i = 0, count; i < parts->part_count; i += count) {
        const Param *param = parts->parts[i].param;
        count = 1;
        if (param->flags & PARAM_STRUCT_RETURN) {
            place_in_register(layout, parts, i, TYPE_I64, RESULT_ADDRESS_REGISTER);
        } else if (param->flags & PARAM_BY_VALUE) {
            const uint32_t start = (uint32_t)align_up(cursor->stack_bytes, param->alignment > 8 ? 16 : 8);
            place_on_stack(layout, parts, i, TYPE_VOID, start);
            cursor->stack_bytes = (uint32_t)align_up(start + param->size, 8);
        } else {
            count = group_size(parts, i);
            place_group(layout, parts, cursor, i, count);
        }
    }
}

static void place(CallLayout *layout) {
    Cursor cursor = {0};
    place_parts(layout, &layout->params, &cursor);
    layout->argument_bytes = cursor.stack_bytes;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        layout->registers_used[bank] = cursor.used[bank];
        cursor.used[bank] = 0;
    }
    place_parts(layout, &layout->results, &cursor);
    layout->stack_bytes = cursor.stack_bytes;
    layout->count_register = layout->struct_return_register = NO_REG;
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
    .place = place,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};

// The builder's state, and its checks of what callers hand it.
#include "api/building.h"

#include <stdio.h>

void break_module(riffle_module *module, const char *call) {
    Errors *errors = &module->context->errors;
    char message[ERROR_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%.40s: %.460s", call, errors->message);
    memcpy(errors->message, message, sizeof message);
    errors->position = NO_POSITION;
    context_record_error(module->context);
    module->is_broken = true;
    if (!module->building) return;
    module->building->fault_kind = errors->kind;
    memcpy(module->building->fault, message, sizeof message);
}

void check_building_is_complete(const riffle_module *module) {
    const Building *building = module->building;
    if (!building) fail(&module->context->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    if (module->is_broken) fail(&module->context->errors, building->fault_kind, NO_POSITION, "%s", building->fault);
    if (building->function != NO_SYMBOL)
        misuse(module, "the function '@%s' has not been ended", symbol_at(module->ir, building->function)->name);
}

void finish_building(riffle_module *module) {
    check_building_is_complete(module);
    if (module->building->has_additions) llvm_finish_module(module->lowering);
    module->building->has_additions = false;
}

Lowering *in_module(riffle_module *module) {
    if (!module->building) {
        Building *building = module->building = ARENA_ZEROED(&module->arena, Building, 1);
        building->scratch.errors = &module->context->errors;
        building->function = NO_SYMBOL;
        module->lowering->scratch = &building->scratch;
    }
    module->building->has_additions = true;
    return module->lowering;
}

Lowering *in_function(riffle_module *module) {
    Lowering *l = in_module(module);
    if (module->building->function == NO_SYMBOL) misuse(module, "no function has been begun");
    return l;
}

Lowering *in_block(riffle_module *module) {
    Lowering *l = in_function(module);
    if (l->b.block == NO_BLOCK) misuse(module, "the block has ended, and no other has been begun");
    return l;
}

LlvmType any_type(const riffle_module *module, riffle_type type) {
    if (!type) misuse(module, "a type is null");
    if (type->module != module) misuse(module, "a type is of another module");
    return type->type;
}

LlvmType value_type(const riffle_module *module, riffle_type type) {
    const LlvmType checked = any_type(module, type);
    if (type->kind == RIFFLE_TYPE_VOID || type->kind == RIFFLE_TYPE_FUNCTION)
        misuse(module, "no value has the type '%s'", SPELL(module->lowering, checked));
    return checked;
}

LlvmValue checked_value(const riffle_module *module, riffle_value value) {
    if (!value) misuse(module, "a value is null");
    if (value->type->module != module || value->function != module->building->function)
        misuse(module, "a value is of another function");
    return (LlvmValue){value_type(module, value->type), value->ref};
}

LlvmValue operand(const riffle_module *module, riffle_value value) {
    const LlvmValue checked = checked_value(module, value);
    llvm_note_any_use(module->lowering, checked, false);
    return checked;
}

struct riffle_value_handle *value_handle(riffle_module *module, LlvmValue value) {
    struct riffle_value_handle *handle = ARENA_NEW(&module->arena, struct riffle_value_handle, 1);
    *handle =
        (struct riffle_value_handle){type_handle(module, value.type), value.ref, module->building->function, NO_BLOCK};
    return handle;
}

uint32_t checked_count(const riffle_module *module, const void *items, size_t count, uint32_t most) {
    if (count && !items) misuse(module, "an array is null");
    if (count > most)
        fail(&module->context->errors, ERROR_LIMIT, NO_POSITION, "%zu is past the limit of %u", count, most);
    return (uint32_t)count;
}

uint32_t checked_alignment(const riffle_module *module, uint32_t alignment) {
    if (alignment && (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT))
        misuse(module, "the alignment %u is not a power of two up to %d", alignment, MAX_ALIGNMENT);
    return alignment;
}

uint32_t checked_enum(const riffle_module *module, uint32_t value, uint32_t count) {
    if (value >= count) misuse(module, "%u is not a value of the enumeration", value);
    return value;
}

static Argument argument_of(riffle_type type) {
    return (Argument){.value.type = type->type, .attributes.flags = type->extension};
}

Prototype prototype_of(riffle_module *module, riffle_type type, Argument **arguments, uint32_t count) {
    const Lowering *l = in_module(module);
    const LlvmType checked = any_type(module, type);
    if (type->kind != RIFFLE_TYPE_FUNCTION) misuse(module, "'%s' is not a function type", SPELL(l, checked));
    *arguments = ARENA_ZEROED(l->scratch, Argument, max_u32(count, type->member_count));
    for (uint32_t i = 0; i < type->member_count; i++) (*arguments)[i] = argument_of(type->members[i]);
    return (Prototype){.result = argument_of(type->members[type->member_count]),
                       .arguments = *arguments,
                       .count = count,
                       .fixed_count = type->member_count,
                       .is_variadic = type->is_variadic};
}

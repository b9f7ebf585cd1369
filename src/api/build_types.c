// The builder's types. Each has one handle, found by a key: the LLVM type, its extension, and its members' handles.
#include "api/building.h"

typedef struct riffle_type_handle TypeHandle;

static uint32_t stored_members(const TypeHandle *type) {
    if (type->kind == RIFFLE_TYPE_VECTOR || type->kind == RIFFLE_TYPE_ARRAY) return 1;
    return type->member_count + (type->kind == RIFFLE_TYPE_FUNCTION);
}

// Only a function type can have members that its LLVM type does not determine.
static riffle_type intern_type(riffle_module *module, TypeHandle type) {
    Building *building = module->building;
    const uint32_t extra = type.kind == RIFFLE_TYPE_FUNCTION ? stored_members(&type) : 0;
    uint32_t short_key[2], *key = extra ? ARENA_NEW(&building->scratch, uint32_t, 2 + extra) : short_key;
    key[0] = type.type;
    key[1] = type.extension;
    for (uint32_t i = 0; i < extra; i++) key[2 + i] = type.members[i]->extension;
    const uint32_t index = intern(&building->type_keys, &module->arena, key, (2 + extra) * sizeof *key);
    if (index == building->types.count) {
        type.module = module;
        type.members = arena_copy(&module->arena, type.members, stored_members(&type) * sizeof(riffle_type));
        riffle_type handle = arena_copy(&module->arena, &type, sizeof type);
        ARRAY_PUSH(&module->arena, building->types, handle);
    }
    return building->types.items[index];
}

static riffle_type known_type(const riffle_module *module, LlvmType type) {
    const uint32_t key[] = {type, 0}, index = interner_find(&module->building->type_keys, key, sizeof key);
    return index == NOT_INTERNED ? NULL : module->building->types.items[index];
}

static riffle_type_kind scalar_kind(LlvmType type) {
    if (type == TYPE_VOID) return RIFFLE_TYPE_VOID;
    if (has_pointer_lanes(type)) return RIFFLE_TYPE_POINTER;
    return is_float(type) ? RIFFLE_TYPE_FLOAT : RIFFLE_TYPE_INT;
}

// An aggregate's members have their handles before it does, unless they are scalars or vectors: so this is shallow.
riffle_type type_handle(riffle_module *module, LlvmType type) {
    const Lowering *l = in_module(module);
    riffle_type known = known_type(module, type);
    if (known) return known;
    if (!is_composite(type) && !is_vector(type))
        return intern_type(module, (TypeHandle){.type = type, .kind = scalar_kind(type)});
    if (!is_composite(type) && type_bits(held_type(type)) > MAX_VECTOR_BITS)
        lowering_fail(l, ERROR_LIMIT, "'%s' is past the limit of %d KiB in a vector", SPELL(l, type),
                      MAX_VECTOR_BITS / 8 >> 10);
    const Composite *composite = is_composite(type) ? composite_of(&l->types, type) : NULL;
    TypeHandle handle = {.type = type, .kind = RIFFLE_TYPE_VECTOR, .member_count = lane_count(held_type(type))};
    if (composite) {
        handle.kind = composite->kind == COMPOSITE_ARRAY ? RIFFLE_TYPE_ARRAY : RIFFLE_TYPE_STRUCT;
        handle.member_count = (uint32_t)composite->count;
    }
    riffle_type *members = ARENA_NEW(l->scratch, riffle_type, stored_members(&handle));
    if (handle.kind != RIFFLE_TYPE_STRUCT)
        members[0] = type_handle(module, composite ? composite->element : llvm_lane(type));
    for (uint32_t i = 0; handle.kind == RIFFLE_TYPE_STRUCT && i < handle.member_count; i++)
        members[i] = type_handle(module, composite->fields[i]);
    handle.members = members;
    return intern_type(module, handle);
}

riffle_type riffle_type_void(riffle_module *module) {
    BEGIN_BUILDING(module, NULL)
    return type_handle(module, TYPE_VOID);
}

riffle_type riffle_type_int(riffle_module *module, uint32_t bits) {
    BEGIN_BUILDING(module, NULL)
    in_module(module);
    if (!bits) misuse(module, "an integer cannot have 0 bits");
    return type_handle(module, integer_type(checked_count(module, &bits, bits, MAX_INTEGER_BITS)));
}

riffle_type riffle_type_float(riffle_module *module, uint32_t bits) {
    BEGIN_BUILDING(module, NULL)
    const Lowering *l = in_module(module);
    if (bits != 32 && bits != 64) lowering_fail(l, ERROR_UNSUPPORTED, "a float has 32 or 64 bits, not %u", bits);
    return type_handle(module, float_type(bits));
}

riffle_type riffle_type_pointer(riffle_module *module) {
    BEGIN_BUILDING(module, NULL)
    return type_handle(module, in_module(module)->pointer);
}

riffle_type riffle_type_vector(riffle_module *module, riffle_type lane, uint32_t count) {
    BEGIN_BUILDING(module, NULL)
    const Lowering *l = in_module(module);
    const LlvmType type = value_type(module, lane);
    if (lane->kind >= RIFFLE_TYPE_VECTOR) misuse(module, "a lane cannot have the type '%s'", SPELL(l, type));
    if (!count) misuse(module, "a vector cannot have 0 lanes");
    return type_handle(module, llvm_vector(type, checked_count(module, lane, count, MAX_LANES)));
}

static riffle_type aggregate_type(riffle_module *module, const Composite *shape) {
    Lowering *l = in_module(module);
    const LlvmType type = literal_type(&l->types, shape, l->scratch);
    (void)type_layout(&l->types, type, NO_POSITION);
    return type_handle(module, type);
}

riffle_type riffle_type_array(riffle_module *module, riffle_type element, uint32_t count) {
    BEGIN_BUILDING(module, NULL)
    in_module(module);
    return aggregate_type(
        module, &(Composite){.kind = COMPOSITE_ARRAY, .count = count, .element = value_type(module, element)});
}

static const LlvmType *list_types(riffle_module *module, const riffle_type *types, size_t count) {
    Arena *scratch = in_module(module)->scratch;
    LlvmType *list =
        ARENA_NEW(scratch, LlvmType, checked_count(module, (const void *)types, count, MAX_BUILT_OPERANDS));
    for (size_t i = 0; i < count; i++) list[i] = value_type(module, types[i]);
    return list;
}

riffle_type riffle_type_struct(riffle_module *module, const riffle_type *fields, size_t count) {
    BEGIN_BUILDING(module, NULL)
    return aggregate_type(
        module, &(Composite){.kind = COMPOSITE_STRUCT, .count = count, .fields = list_types(module, fields, count)});
}

static riffle_type function_type(riffle_module *module, riffle_type result, const riffle_type *parameters, size_t count,
                                 bool is_variadic) {
    Lowering *l = in_module(module);
    Composite shape = {.kind = COMPOSITE_FUNCTION, .is_variadic = is_variadic, .count = count};
    shape.element = any_type(module, result) == TYPE_VOID ? TYPE_VOID : value_type(module, result);
    shape.fields = list_types(module, parameters, count);
    riffle_type *members = ARENA_NEW(l->scratch, riffle_type, count + 1);
    for (size_t i = 0; i < count; i++) members[i] = parameters[i];
    members[count] = result;
    return intern_type(module, (TypeHandle){.type = literal_type(&l->types, &shape, l->scratch),
                                            .is_variadic = is_variadic,
                                            .kind = RIFFLE_TYPE_FUNCTION,
                                            .member_count = (uint32_t)count,
                                            .members = members});
}

riffle_type riffle_type_function(riffle_module *module, riffle_type result, const riffle_type *parameters, size_t count,
                                 bool is_variadic) {
    BEGIN_BUILDING(module, NULL)
    return function_type(module, result, parameters, count, is_variadic);
}

static riffle_type extended_type(riffle_module *module, LlvmType type, uint32_t extension) {
    return intern_type(module, (TypeHandle){.type = type, .extension = extension, .kind = RIFFLE_TYPE_INT});
}

riffle_type riffle_type_extended(riffle_module *module, riffle_type type, bool is_signed) {
    BEGIN_BUILDING(module, NULL)
    const Lowering *l = in_module(module);
    const LlvmType plain = value_type(module, type);
    if (type->kind != RIFFLE_TYPE_INT) misuse(module, "'%s' is not an integer type", SPELL(l, plain));
    return extended_type(module, plain, is_signed ? PARAM_SIGN_EXTENDED : PARAM_ZERO_EXTENDED);
}

// The type of the parameter or result whose first field this is.
static riffle_type whole_type(riffle_module *module, const Param *first) {
    const uint32_t extension = first->flags & (PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED);
    if (!(first->flags & (PARAM_IN_ARRAY | PARAM_IN_STRUCT)))
        return extension && !is_vector(first->type) ? extended_type(module, first->type, extension)
                                                    : type_handle(module, first->type);
    LlvmType *fields = ARENA_NEW(in_module(module)->scratch, LlvmType, first->fields);
    bool is_array = first->flags & PARAM_IN_ARRAY;
    for (uint32_t i = 0; i < first->fields; i++) {
        fields[i] = first[i].type;
        is_array &= fields[i] == fields[0];
    }
    if (is_array)
        return aggregate_type(module,
                              &(Composite){.kind = COMPOSITE_ARRAY, .count = first->fields, .element = fields[0]});
    return aggregate_type(module, &(Composite){.kind = COMPOSITE_STRUCT, .count = first->fields, .fields = fields});
}

static const Signature *plain_signature(riffle_module *module, const char *name) {
    if (API_FAILED(module->context)) {
        context_record_error(module->context);
        return NULL;
    }
    const Signature *signature = signature_at(module->ir, defined_function(module, name)->signature);
    for (uint32_t i = 0; i < signature->param_count; i++)
        if (signature->params[i].flags & (PARAM_BY_VALUE | PARAM_STRUCT_RETURN))
            fail(&module->context->errors, ERROR_UNSUPPORTED, NO_POSITION, "'@%s' has a 'byval' or 'sret' parameter",
                 name);
    return signature;
}

static riffle_type type_of_signature(riffle_module *module, const Signature *signature) {
    riffle_type *parameters = ARENA_NEW(in_module(module)->scratch, riffle_type, signature->param_count);
    size_t count = 0;
    for (uint32_t i = 0; i < signature->param_count; i += signature->params[i].fields)
        parameters[count++] = whole_type(module, &signature->params[i]);
    riffle_type result =
        signature->result_count ? whole_type(module, signature->results) : type_handle(module, TYPE_VOID);
    return function_type(module, result, parameters, count, signature->is_variadic);
}

riffle_type riffle_type_of_function(riffle_module *module, const char *name) {
    const Signature *signature = module && !module->is_broken ? plain_signature(module, name) : NULL;
    if (!signature) return NULL;
    BEGIN_BUILDING(module, NULL)
    return type_of_signature(module, signature);
}

riffle_type riffle_type_of(riffle_value value) { return value ? value->type : NULL; }
riffle_type_kind riffle_type_kind_of(riffle_type type) { return type ? type->kind : RIFFLE_TYPE_VOID; }
uint32_t riffle_type_bits(riffle_type type) { return type && !is_composite(type->type) ? lane_bits(type->type) : 0; }
uint32_t riffle_type_member_count(riffle_type type) { return type ? type->member_count : 0; }

riffle_type riffle_type_member(riffle_type type, uint32_t index) {
    if (!type || index >= (uint64_t)type->member_count + (type->kind == RIFFLE_TYPE_FUNCTION)) return NULL;
    return type->members[stored_members(type) == 1 ? 0 : index];
}

// The builder's symbols, functions, blocks, phis, branches and calls.
#include "api/building.h"

static SymbolId find_symbol(riffle_module *module, const char *name) {
    return llvm_implicit_symbol(module->lowering, (Span){name, checked_count(module, name, strlen(name), INT32_MAX)});
}

static SymbolId named_symbol(riffle_module *module, const char *name) {
    if (!name || !name[0]) misuse(module, "a name is empty");
    if (is_llvm_name(name)) misuse(module, "'%s' is the name of an intrinsic", name);
    return find_symbol(module, name);
}

// If the module's text has declared the symbol, it stays as visible as that says.
static SymbolId declare(riffle_module *module, const char *name, SymbolKind kind, bool is_constant) {
    const SymbolId id = named_symbol(module, name);
    const Symbol *symbol = symbol_at(module->ir, id);
    const Declaration declaration = {.kind = kind,
                                     .linkage = LINKAGE_EXTERNAL,
                                     .visibility = symbol->visibility,
                                     .is_dso_local = symbol->is_dso_local,
                                     .is_constant = is_constant,
                                     .may_follow_declaration = true};
    llvm_declare(module->lowering, id, &declaration);
    return id;
}

bool riffle_define_variable(riffle_module *module, const char *name, const void *bytes, size_t size, uint32_t alignment,
                            bool is_constant) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_module(module);
    const SymbolId id = declare(module, name, SYMBOL_VARIABLE, is_constant);
    const uint32_t count = checked_count(module, name, size, MAX_FRAME_BYTES);
    const Composite shape = {.kind = COMPOSITE_ARRAY, .count = count, .element = TYPE_I8};
    const LlvmType type = literal_type(&l->types, &shape, l->scratch);
    llvm_set_alignment(l, id, max_u32(checked_alignment(module, alignment), 1));
    DataWriter writer = llvm_begin_data(l, id, type);
    if (bytes) llvm_write_bytes(&writer, 0, (Span){bytes, count});
    llvm_end_data(&writer);
    llvm_place_variable(l, id, type);
    return true;
}

riffle_value riffle_build_symbol(riffle_module *module, const char *name) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    return value_handle(module, llvm_symbol_address(l, named_symbol(module, name)));
}

static riffle_block block_handle(riffle_module *module, BlockId id) {
    const struct riffle_block_handle handle = {module, module->building->function, id};
    return arena_copy(&module->arena, &handle, sizeof handle);
}

static BlockId block_id(const riffle_module *module, riffle_block block) {
    if (!block) misuse(module, "a block is null");
    if (block->module != module || block->function != module->building->function)
        misuse(module, "a block is of another function");
    return block->id;
}

riffle_block riffle_begin_function(riffle_module *module, const char *name, riffle_type type) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_module(module);
    Building *building = module->building;
    check_building_is_complete(module);
    arena_reset(l->scratch);
    Argument *arguments = NULL;
    const Prototype prototype = prototype_of(module, type, &arguments, riffle_type_member_count(type));
    building->function = declare(module, name, SYMBOL_FUNCTION, false);
    building->function_type = type;
    llvm_describe_function(l, building->function, &prototype, &(Attributes){.own.flags = FUNCTION_PROBES_STACK});
    building->parameters = llvm_begin_definition(l, building->function, &prototype);
    return block_handle(module, l->state.block);
}

bool riffle_end_function(riffle_module *module) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_function(module);
    if (l->b.block != NO_BLOCK) misuse(module, "the last block must end with a jump, a return or the like");
    for (BlockId id = 0; id < l->b.fn->blocks.count; id++)
        if (l->b.fn->blocks.items[id].last == NO_REF) misuse(module, "a block was made but never begun");
    llvm_end_definition(l);
    module->building->function = NO_SYMBOL;
    return true;
}

riffle_value riffle_parameter(riffle_module *module, uint32_t index) {
    BEGIN_BUILDING(module, NULL)
    in_function(module);
    const uint32_t count = module->building->function_type->member_count;
    if (index >= count) misuse(module, "there is no parameter %u: the function has %u", index, count);
    return value_handle(module, module->building->parameters[index]);
}

riffle_block riffle_new_block(riffle_module *module) {
    BEGIN_BUILDING(module, NULL)
    return block_handle(module, llvm_new_block(in_function(module)));
}

bool riffle_begin_block(riffle_module *module, riffle_block block) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_function(module);
    const BlockId id = block_id(module, block);
    if (l->b.block != NO_BLOCK) misuse(module, "the block before must end with a jump, a return or the like");
    if (l->b.fn->blocks.items[id].last != NO_REF) misuse(module, "the block has been built already");
    llvm_begin_block(l, id);
    return true;
}

riffle_value riffle_build_phi(riffle_module *module, riffle_type type) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    struct riffle_value_handle *phi = value_handle(module, llvm_phi(l, value_type(module, type)));
    phi->phi_block = l->state.block;
    return phi;
}

bool riffle_add_phi_input(riffle_module *module, riffle_value phi, riffle_value value, riffle_block from) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_function(module);
    const LlvmValue checked = checked_value(module, phi);
    if (phi->phi_block == NO_BLOCK) misuse(module, "the value is not a phi");
    llvm_phi_input(l, phi->phi_block, checked, block_id(module, from), checked_value(module, value),
                   l->b.fn->nodes.count);
    return true;
}

bool riffle_build_jump(riffle_module *module, riffle_block to) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    llvm_jump(l, block_id(module, to));
    return true;
}

bool riffle_build_branch(riffle_module *module, riffle_value condition, riffle_block if_true, riffle_block if_false) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    llvm_branch(l, operand(module, condition), block_id(module, if_true), block_id(module, if_false));
    return true;
}

bool riffle_build_switch(riffle_module *module, riffle_value value, riffle_block otherwise, const int64_t *cases,
                         const riffle_block *targets, size_t count) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    const LlvmValue subject = operand(module, value);
    if (value->type->kind != RIFFLE_TYPE_INT) llvm_fail_operand(l, "switch", "an integer", subject.type);
    SwitchCase *list = ARENA_NEW(l->scratch, SwitchCase, checked_count(module, targets ? cases : NULL, count, 1 << 24));
    for (size_t i = 0; i < count; i++)
        list[i] = (SwitchCase){build_const(&l->b, subject.type, (uint64_t)cases[i]), block_id(module, targets[i]),
                               NO_POSITION};
    llvm_switch(l, subject, block_id(module, otherwise), list, (uint32_t)count);
    return true;
}

bool riffle_build_return(riffle_module *module, riffle_value value) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_block(module);
    riffle_type type = module->building->function_type;
    const LlvmValue result =
        value && value->type->type != TYPE_VOID ? operand(module, value) : (LlvmValue){TYPE_VOID, NO_REF};
    llvm_expect_type(l, type->members[type->member_count]->type, result.type);
    llvm_return(l, result);
    return true;
}

bool riffle_build_unreachable(riffle_module *module) {
    BEGIN_BUILDING(module, false)
    build_node(&in_block(module)->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
    return true;
}

// The builder has no attributes, so it knows these by name, as C compilers do.
static bool returns_twice(const char *name) {
    static const char names[][12] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

riffle_value riffle_build_call(riffle_module *module, riffle_type type, riffle_value callee,
                               const riffle_value *arguments, size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    Argument *list = NULL;
    Prototype prototype =
        prototype_of(module, type, &list, checked_count(module, (const void *)arguments, count, MAX_BUILT_OPERANDS));
    for (uint32_t i = 0; i < prototype.count; i++) list[i].value = operand(module, arguments[i]);
    llvm_apply_function_type(l, &prototype, type->type);
    Attributes attributes = {0};
    CallSite site = {operand(module, callee), NO_SYMBOL, TAIL_NEVER, &attributes, .follows_definition = true};
    if (site.callee.type == l->pointer && op_of(l->b.fn, site.callee.ref) == OP_SYMBOL) {
        site.symbol = arg_of(l->b.fn, site.callee.ref, 0);
        if (returns_twice(symbol_at(module->ir, site.symbol)->name)) attributes.own.traits = TRAIT_RETURNS_TWICE;
    }
    return value_handle(module, llvm_call_function(l, &site, &prototype));
}

riffle_value riffle_build_intrinsic(riffle_module *module, const char *name, riffle_type result,
                                    const riffle_value *arguments, size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    if (!name || !is_llvm_name(name)) misuse(module, "an intrinsic's name starts with 'llvm.'");
    Prototype prototype = {.result.value.type = any_type(module, result)};
    prototype.count = prototype.fixed_count = checked_count(module, (const void *)arguments, count, MAX_BUILT_OPERANDS);
    Argument *list = ARENA_ZEROED(l->scratch, Argument, count);
    for (size_t i = 0; i < count; i++) list[i].value = operand(module, arguments[i]);
    prototype.arguments = list;
    return value_handle(module, llvm_call_intrinsic(l, find_symbol(module, name), &prototype, 0));
}

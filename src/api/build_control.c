// The builder's symbols, functions, blocks, phis, branches and calls.
#include "api/building.h"

static SymbolId named_symbol(riffle_module *module, const char *name) {
    if (!name || !name[0]) misuse(module, "a name is empty");
    if (strncmp(name, "llvm.", strlen("llvm.")) == 0) misuse(module, "'%s' is the name of an intrinsic", name);
    const SymbolId count = module->ir->symbols.count, id = module_symbol(module->ir, name, strlen(name));
    if (id == count) symbol_at(module->ir, id)->position = NO_POSITION;
    return id;
}

static SymbolId new_definition(riffle_module *module, const char *name, SymbolKind kind) {
    const SymbolId id = named_symbol(module, name);
    Symbol *symbol = symbol_at(module->ir, id);
    if (symbol->is_defined || id == module->building->function) misuse(module, "redefinition of '@%s'", name);
    if (symbol->tls) misuse(module, "'@%s' is declared thread-local", name);
    symbol->kind = kind;
    symbol->linkage = LINKAGE_EXTERNAL;
    return id;
}

bool riffle_define_variable(riffle_module *module, const char *name, const void *bytes, size_t size, uint32_t alignment,
                            bool is_constant) {
    BEGIN_BUILDING(module, false)
    in_module(module);
    Symbol *symbol = symbol_at(module->ir, new_definition(module, name, SYMBOL_VARIABLE));
    symbol->size = checked_count(module, name, size, MAX_FRAME_BYTES);
    symbol->alignment = max_u32(checked_alignment(module, alignment), 1);
    symbol->is_constant = is_constant;
    symbol->is_defined = true;
    if (bytes && size)
        ARRAY_PUSH(&module->arena, symbol->data,
                   (DataPiece){.size = (uint32_t)size, .bytes = arena_copy(&module->arena, bytes, size)});
    return true;
}

riffle_value riffle_build_symbol(riffle_module *module, const char *name) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    const SymbolId symbol = named_symbol(module, name);
    symbol_at(module->ir, symbol)->is_referenced = true;
    return value_handle(module, llvm_symbol_address(l, symbol));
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
    building->function = new_definition(module, name, SYMBOL_FUNCTION);
    building->function_type = type;
    building->parameters = ARENA_NEW(l->scratch, LlvmValue, prototype.count);
    llvm_begin_function(l, building->function, &prototype, building->parameters);
    return block_handle(module, l->state.block);
}

bool riffle_end_function(riffle_module *module) {
    BEGIN_BUILDING(module, false)
    Lowering *l = in_function(module);
    if (l->b.block != NO_BLOCK) misuse(module, "the last block must end with a jump, a return or the like");
    for (BlockId id = 0; id < l->b.fn->blocks.count; id++)
        if (l->b.fn->blocks.items[id].last == NO_REF) misuse(module, "a block was made but never begun");
    llvm_finish_function(l)->flags |= FUNCTION_NEEDS_UNWIND_TABLE | FUNCTION_PROBES_STACK;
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
    const LlvmValue checked = operand(module, phi);
    if (phi->phi_block == NO_BLOCK) misuse(module, "the value is not a phi");
    llvm_phi_input(l, phi->phi_block, checked, block_id(module, from), operand(module, value), l->b.fn->nodes.count);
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
static bool returns_twice(const Function *fn, Ref callee) {
    static const char names[][12] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"};
    if (op_of(fn, callee) != OP_SYMBOL) return false;
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(symbol_at(fn->module, arg_of(fn, callee, 0))->name, names[i]) == 0) return true;
    return false;
}

static bool have_same_types(const Param *a, const Param *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (a[i].type != b[i].type) return false;
    return true;
}

// A function that was read from text may have a convention, attributes and types that the API's types cannot express.
static void call_as_defined(Lowering *l, Ref call) {
    const Node *callee = node_at(l->b.fn, arg_of(l->b.fn, call, 0));
    const Function *fn = callee->op == OP_SYMBOL ? symbol_at(l->module, callee->args[0])->function : NULL;
    if (!fn || fn->signature == arg_of(l->b.fn, call, 2)) return;
    Signature defined = *signature_at(l->module, fn->signature);
    const Signature *built = signature_at(l->module, arg_of(l->b.fn, call, 2));
    if (built->result_count != defined.result_count || built->param_count < defined.param_count ||
        !have_same_types(built->results, defined.results, defined.result_count) ||
        !have_same_types(built->params, defined.params, defined.param_count))
        return;
    Param *params = arena_copy(l->scratch, built->params, built->param_count * sizeof *params);
    for (uint32_t i = 0; i < defined.param_count; i++) params[i] = defined.params[i];
    defined.params = params;
    defined.param_count = built->param_count;
    l->b.fn->nodes.items[call].args[2] = llvm_intern_signature(l, &defined);
}

riffle_value riffle_build_call(riffle_module *module, riffle_type type, riffle_value callee,
                               const riffle_value *arguments, size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    Argument *list = NULL;
    const Prototype prototype =
        prototype_of(module, type, &list, checked_count(module, (const void *)arguments, count, MAX_BUILT_OPERANDS));
    for (uint32_t i = 0; i < prototype.count; i++) {
        const LlvmValue value = operand(module, arguments[i]);
        if (i < prototype.fixed_count) llvm_expect_type(l, list[i].value.type, value.type);
        list[i].value = value;
    }
    const LlvmValue address = operand(module, callee);
    const uint32_t aux = address.type == l->pointer && returns_twice(l->b.fn, address.ref) ? CALL_RETURNS_TWICE : 0;
    Ref call = NO_REF;
    const LlvmValue result = llvm_call(l, address, &prototype, aux, &call);
    call_as_defined(l, call);
    return value_handle(module, result);
}

riffle_value riffle_build_intrinsic(riffle_module *module, const char *name, riffle_type result,
                                    const riffle_value *arguments, size_t count) {
    BEGIN_BUILDING(module, NULL)
    Lowering *l = in_block(module);
    Building *building = module->building;
    if (!name || strncmp(name, "llvm.", strlen("llvm.")) != 0)
        misuse(module, "an intrinsic's name starts with 'llvm.'");
    Prototype prototype = {.result.value.type = any_type(module, result)};
    prototype.count = prototype.fixed_count = checked_count(module, (const void *)arguments, count, MAX_BUILT_OPERANDS);
    Argument *list = ARENA_ZEROED(l->scratch, Argument, count);
    for (size_t i = 0; i < count; i++) list[i].value = operand(module, arguments[i]);
    prototype.arguments = list;
    const uint32_t index = intern(&building->intrinsic_names, &module->arena, name, strlen(name));
    if (index == building->intrinsics.count) ARRAY_PUSH(&module->arena, building->intrinsics, NULL);
    return value_handle(module,
                        llvm_intrinsic(l, name + strlen("llvm."), &prototype, 0, &building->intrinsics.items[index]));
}

// Makes and frees modules and their globals.
#include "llvm/graph/graph.h"

#include <stdio.h>
#include <stdlib.h>

void set_module_text(LLVMModuleRef module, ModuleText which, Span text) {
    char *copy = heap_copy(text.chars, text.length);
    free(module->texts[which]);
    module->texts[which] = copy;
}

void append_module_assembly(LLVMModuleRef module, Span code) {
    char *old = module->texts[TEXT_ASSEMBLY];
    const bool ends_line = !code.length || code.chars[code.length - 1] == '\n';
    module->texts[TEXT_ASSEMBLY] = heap_format("%s%.*s%s", old, (int)code.length, code.chars, ends_line ? "" : "\n");
    free(old);
}

LLVMModuleRef graph_module_create(LLVMContextRef context, Span identifier) {
    LLVMModuleRef module = heap_allocate(sizeof *module);
    module->context = context;
    module->next = context->modules;
    if (module->next) module->next->previous = module;
    context->modules = module;
    for (uint32_t i = 0; i < MODULE_TEXT_COUNT; i++)
        set_module_text(module, (ModuleText)i, i <= TEXT_SOURCE_NAME ? identifier : span_of(""));
    return module;
}

static void release_metadata(LLVMModuleRef module) {
    LLVMContextRef context = module->context;
    if (context->has_given_metadata) {
        for (uint32_t i = 0; i < module->nodes.count; i++) HEAP_PUSH(context->nodes, module->nodes.items[i]);
        module->nodes.count = 0;
    }
    free_nodes(&module->nodes);
    for (uint32_t i = 0; i < module->named_metadata.count; i++) {
        free(module->named_metadata.items[i].name);
        free(module->named_metadata.items[i].nodes.items);
    }
    free(module->named_metadata.items);
}

void graph_module_free(LLVMModuleRef module) {
    for (MemberList *list = module->globals; list < module->globals + GLOBAL_KIND_COUNT; list++)
        while (list->last) erase_global(list->last);
    release_metadata(module);
    table_free(&module->symbols.names, NULL);
    table_free(&module->comdats, NULL);
    for (uint32_t i = 0; i < MODULE_TEXT_COUNT; i++) free(module->texts[i]);
    *(module->previous ? &module->previous->next : &module->context->modules) = module->next;
    if (module->next) module->next->previous = module->previous;
    free(module);
}

LLVMValueRef global_create(LLVMModuleRef module, Span name, LLVMTypeRef pointer) {
    LLVMValueRef value = member_create(KIND_VARIABLE, pointer, sizeof(GraphGlobal));
    GraphGlobal *global = as_global(value);
    global->module = module;
    global->number = module->last_number++;
    init_operands(value, &global->operand, &(LLVMValueRef){NULL}, 1);
    set_name(value, name);
    return value;
}

static void add_parameters(LLVMValueRef function) {
    LLVMTypeRef type = function->subject;
    if (type->kind != LLVMFunctionTypeKind) fatal_error("'@%s' needs the type of a function", name_of(function).chars);
    GraphMember *parameters = as_global(function)->parameters = heap_allocate((size_t)type->count * sizeof *parameters);
    for (uint32_t i = 0; i < type->count; i++)
        parameters[i] = (GraphMember){.value = {.kind = KIND_ARGUMENT, .keeps_uses = true, .type = type->fields[i]},
                                      .parent = function,
                                      .previous = i ? &parameters[i - 1].value : NULL,
                                      .next = i + 1 < type->count ? &parameters[i + 1].value : NULL};
}

void global_define(LLVMValueRef global, GraphKind kind, LLVMTypeRef value_type, uint32_t address_space) {
    global->kind = (uint8_t)kind;
    global->subject = value_type;
    global->type = graph_pointer(value_type->context, value_type, address_space);
    list_insert(globals_of(as_global(global)->module, kind), global, NULL);
    if (kind == KIND_FUNCTION) add_parameters(global);
}

LLVMValueRef add_global(LLVMModuleRef module, GraphKind kind, Span name, LLVMTypeRef value_type, uint32_t space) {
    LLVMValueRef global = global_create(module, name, simple_type(module->context, LLVMPointerTypeKind));
    global_define(global, kind, value_type, space);
    return global;
}

LLVMValueRef find_global(LLVMModuleRef module, GraphKind kind, Span name) {
    LLVMValueRef global = scope_find(&module->symbols, name);
    return global && kind_of(global) == kind ? global : NULL;
}

void erase_global(LLVMValueRef value) {
    GraphGlobal *global = as_global(value);
    while (global->blocks.last) erase_member(global->blocks.last);
    for (uint32_t i = 0; global->parameters && i < value->subject->count; i++)
        release_member(&global->parameters[i].value);
    release_member(value);
    if (value->subject) list_remove(globals_of(global->module, kind_of(value)), value);
    table_free(&global->locals.names, NULL);
    free(global->parameters);
    free(global->section);
    free(global);
}

bool is_declaration(LLVMValueRef global) {
    return kind_of(global) == KIND_FUNCTION ? !as_global(global)->blocks.first : !operand_at(global, 0);
}

Span symbol_name(LLVMValueRef global, char room[SYMBOL_NAME_ROOM]) {
    if (as_member(global)->name) return name_of(global);
    (void)snprintf(room, SYMBOL_NAME_ROOM, "__unnamed_%u", as_global(global)->number);
    return span_of(room);
}

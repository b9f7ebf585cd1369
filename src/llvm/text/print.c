// Prints modules and their globals, and any value by itself.
#include "llvm/text/printer.h"

#include <inttypes.h>

static void number_if_unnamed(const Printer *p, LLVMValueRef member, uint32_t *next) {
    if (as_member(member)->name || member->type->kind == LLVMVoidTypeKind) return;
    member->stamp = p->stamp;
    member->mark[0] = (*next)++;
}

static void number_locals(const Printer *p, LLVMValueRef function) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < function->subject->count; i++)
        number_if_unnamed(p, &as_global(function)->parameters[i].value, &next);
    FOR_EACH_MEMBER(block, as_global(function)->blocks) {
        number_if_unnamed(p, block, &next);
        FOR_EACH_MEMBER(instruction, as_block(block)->instructions) number_if_unnamed(p, instruction, &next);
    }
}

static void number_globals(const Printer *p, LLVMModuleRef module) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < GLOBAL_KIND_COUNT; i++) {
        FOR_EACH_MEMBER(global, *globals_of(module, global_order[i])) number_if_unnamed(p, global, &next);
    }
}

static void print_block(Printer *p, LLVMValueRef block) {
    const GraphMember *member = as_member(block);
    if (member->name)
        print_name(p->text, member->previous ? "\n" : "", name_of(block));
    else if (member->previous)
        text_format(p->text, "\n%u", block->mark[0]);
    if (member->name || member->previous) text_add(p->text, ":\n");
    FOR_EACH_MEMBER(instruction, as_block(block)->instructions) {
        print_instruction(p, instruction);
        text_add(p->text, "\n");
    }
}

static void print_qualifiers(Text *text, LLVMValueRef value) {
    const GraphGlobal *global = as_global(value);
    if (global->linkage != LLVMExternalLinkage || (kind_of(value) == KIND_VARIABLE && is_declaration(value)))
        print_word(text, &linkage_spellings, global->linkage);
    if (value->flags & FLAG_DSO_LOCAL && !has_local_linkage(value) && !global->visibility) text_add(text, "dso_local ");
    if (global->visibility) print_word(text, &visibility_spellings, global->visibility);
    print_word(text, &storage_spellings, global->storage);
    if (global->thread_local_mode == LLVMGeneralDynamicTLSModel)
        text_add(text, "thread_local ");
    else if (global->thread_local_mode)
        text_format(text, "thread_local(%s) ", spelling_of(&thread_local_spellings, global->thread_local_mode));
}

static void print_placement(Text *text, const GraphGlobal *global, const char *separator) {
    if (global->section) {
        text_format(text, "%ssection ", separator);
        print_llvm_string(text, span_of(global->section));
    }
    if (global->comdat) {
        text_format(text, "%scomdat(", separator);
        print_name(text, "$", span_of(entry_of(global->comdat)->key));
        text_add(text, ")");
    }
    if (global->member.alignment) text_format(text, "%salign %u", separator, global->member.alignment);
}

static void print_parameters(Printer *p, LLVMValueRef function) {
    LLVMTypeRef type = function->subject;
    text_add(p->text, "(");
    for (uint32_t i = 0; i < type->count; i++) {
        if (i) text_add(p->text, ", ");
        spell_graph_type(p->text, type->fields[i]);
        print_attributes(p->text, function, FIRST_PARAMETER_PLACE + i);
        if (is_declaration(function)) continue;
        text_add(p->text, " ");
        print_operand(p, &as_global(function)->parameters[i].value);
    }
    text_add(p->text, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
}

static void print_function(Printer *p, LLVMValueRef function) {
    Text *text = p->text;
    const GraphGlobal *global = as_global(function);
    text_add(text, is_declaration(function) ? "declare" : "define");
    if (is_declaration(function)) print_attachments(p, function, " ");
    text_add(text, " ");
    print_qualifiers(text, function);
    text->chars.count--; // what follows brings its own space
    print_convention(text, function);
    print_attributes(text, function, RESULT_PLACE);
    text_add(text, " ");
    spell_graph_type(text, function->subject->element);
    text_add(text, " ");
    print_operand(p, function);
    print_parameters(p, function);
    if (global->unnamed_address)
        text_format(text, " %s", spelling_of(&unnamed_address_spellings, global->unnamed_address));
    print_attributes(text, function, FUNCTION_PLACE);
    print_placement(text, global, " ");
    if (!is_declaration(function)) {
        if (operand_at(function, 0)) text_add(text, " personality ");
        if (operand_at(function, 0)) print_typed_operand(p, operand_at(function, 0));
        print_attachments(p, function, " ");
        text_add(text, " {\n");
        FOR_EACH_MEMBER(block, global->blocks) print_block(p, block);
        text_add(text, "}");
    }
    text_add(text, "\n");
}

static void print_variable_or_alias(Printer *p, LLVMValueRef value) {
    Text *text = p->text;
    const bool is_variable = kind_of(value) == KIND_VARIABLE;
    print_operand(p, value);
    text_add(text, " = ");
    print_qualifiers(text, value);
    print_word(text, &unnamed_address_spellings, as_global(value)->unnamed_address);
    if (is_variable && value->type->count) text_format(text, "addrspace(%" PRIu64 ") ", value->type->count);
    if (value->flags & FLAG_EXTERNALLY_INITIALIZED) text_add(text, "externally_initialized ");
    if (is_variable)
        text_add(text, value->flags & FLAG_CONSTANT ? "constant " : "global ");
    else
        text_add(text, kind_of(value) == KIND_ALIAS ? "alias " : "ifunc ");
    spell_graph_type(text, value->subject);
    if (!is_declaration(value)) {
        LLVMValueRef operand = operand_at(value, 0);
        text_add(text, is_variable ? " " : ", ");
        if (is_variable || kind_of(operand) == KIND_EXPRESSION)
            print_operand(p, operand);
        else
            print_typed_operand(p, operand);
    }
    print_placement(text, as_global(value), ", ");
    print_attachments(p, value, ", ");
    print_attributes(text, value, FUNCTION_PLACE);
}

// Each comes after those that it holds, as a constant needs.
static void define_types_in(const Printer *p, LLVMTypeRef type) {
    if (!type || type->stamp == p->stamp) return;
    type->stamp = p->stamp;
    define_types_in(p, type->element);
    const bool has_fields = type->kind == LLVMStructTypeKind || type->kind == LLVMFunctionTypeKind;
    for (uint32_t i = 0; has_fields && i < type->count; i++) define_types_in(p, type->fields[i]);
    if (!type->identity) return;
    spell_graph_type(p->text, type);
    text_add(p->text, " = type ");
    print_struct_body(p->text, type);
    text_add(p->text, "\n");
}

// Constants and nodes may share their operands, so `seen` marks them.
static void define_types_of(const Printer *p, LLVMValueRef value, uint64_t seen, GraphValues *waiting) {
    define_types_in(p, value->type);
    define_types_in(p, value->subject);
    const Annotations *all = is_member(value) ? &as_member(value)->annotations : &(Annotations){0};
    for (uint32_t i = 0; i < value->operand_count + all->count; i++) {
        const Annotation *annotation = i < all->count ? &all->items[i] : NULL;
        LLVMValueRef next = annotation ? annotation->node : operand_at(value, i - all->count);
        if (annotation && annotation->attribute) define_types_in(p, annotation->attribute->type);
        if (!next || is_member(next) || next->stamp == seen) continue;
        next->stamp = seen;
        ARRAY_PUSH(p->text->arena, *waiting, next);
    }
}

static void define_types(const Printer *p, LLVMModuleRef module) {
    const uint64_t seen = new_stamp(module->context);
    GraphValues waiting = {0};
    FOR_EACH_GLOBAL(global, module) {
        define_types_of(p, global, seen, &waiting);
        FOR_EACH_MEMBER(block, as_global(global)->blocks) {
            FOR_EACH_MEMBER(instruction, as_block(block)->instructions) define_types_of(p, instruction, seen, &waiting);
        }
    }
    for (uint32_t i = 0; i < module->named_metadata.count; i++) {
        const GraphValues *nodes = &module->named_metadata.items[i].nodes;
        for (uint32_t n = 0; n < nodes->count; n++) define_types_of(p, nodes->items[n], seen, &waiting);
    }
    while (waiting.count) define_types_of(p, waiting.items[--waiting.count], seen, &waiting);
}

static void print_setting(Text *text, const char *key, Span value) {
    if (!value.length) return;
    text_add(text, key);
    print_llvm_string(text, value);
    text_add(text, "\n");
}

static void print_module_assembly(Text *text, const char *code) {
    for (const char *line = code, *end; *line; line = end + (*end != '\0')) {
        end = line + strcspn(line, "\n");
        print_setting(text, "module asm ", (Span){line, (uint32_t)(end - line)});
    }
}

static void print_comdats(const Printer *p, LLVMModuleRef module) {
    FOR_EACH_GLOBAL(global, module) {
        LLVMComdatRef comdat = as_global(global)->comdat;
        if (!comdat || comdat->stamp == p->stamp) continue;
        comdat->stamp = p->stamp;
        print_name(p->text, "$", span_of(entry_of(comdat)->key));
        const char *selection = spelling_of(&selection_spellings, comdat->selection);
        text_format(p->text, " = comdat %s\n", selection ? selection : "<invalid>");
    }
}

static void print_named_metadata(Printer *p, const NamedMetadata *named) {
    print_metadata_name(p->text, named->name);
    text_add(p->text, " = !{");
    for (uint32_t i = 0; i < named->nodes.count; i++) {
        if (i) text_add(p->text, ", ");
        print_operand(p, named->nodes.items[i]);
    }
    text_add(p->text, "}\n");
}

// Leaves one empty line, however many of the parts before were empty.
static void start_part(Text *text) {
    if (text->chars.items[text->chars.count - 2] != '\n') text_add(text, "\n");
}

static void write_module(Text *text, void *subject) {
    LLVMModuleRef module = subject;
    Printer p = {text, new_stamp(module->context), {0}};
    const char *identifier = module->texts[TEXT_IDENTIFIER];
    text_format(text, "; ModuleID = '%.*s'\n", (int)strcspn(identifier, "\r\n"), identifier);
    print_setting(text, "source_filename = ", span_of(module->texts[TEXT_SOURCE_NAME]));
    print_setting(text, "target datalayout = ", span_of(module->texts[TEXT_DATA_LAYOUT]));
    print_setting(text, "target triple = ", span_of(module->texts[TEXT_TRIPLE]));
    start_part(text);
    print_module_assembly(text, module->texts[TEXT_ASSEMBLY]);
    start_part(text);
    define_types(&p, module);
    start_part(text);
    print_comdats(&p, module);
    number_globals(&p, module);
    FOR_EACH_MEMBER(function, *globals_of(module, KIND_FUNCTION)) number_locals(&p, function);
    for (uint32_t i = 0; i < GLOBAL_KIND_COUNT; i++) {
        start_part(text);
        FOR_EACH_MEMBER(global, *globals_of(module, global_order[i])) {
            (kind_of(global) == KIND_FUNCTION ? print_function : print_variable_or_alias)(&p, global);
            text_add(text, "\n");
        }
    }
    for (uint32_t i = 0; i < module->named_metadata.count; i++)
        print_named_metadata(&p, &module->named_metadata.items[i]);
    start_part(text);
    for (uint32_t i = 0; i < p.nodes.count; i++) {
        text_format(text, "!%u = ", i);
        print_node(&p, p.nodes.items[i]);
        text_add(text, "\n");
    }
    if (!p.nodes.count) text->chars.count--;
}

static void write_value(Text *text, void *subject) {
    LLVMValueRef value = subject;
    Printer p = {text, new_stamp(context_of(value)), {0}};
    LLVMValueRef owner = !is_member(value) ? NULL : is_global(value) ? value : function_of(value);
    if (owner) number_globals(&p, as_global(owner)->module);
    if (owner && kind_of(owner) == KIND_FUNCTION) number_locals(&p, owner);
    switch (kind_of(value)) {
    case KIND_INSTRUCTION: print_instruction(&p, value); break;
    case KIND_BLOCK: print_block(&p, value); break;
    case KIND_FUNCTION: print_function(&p, value); break;
    case KIND_NODE: print_node(&p, value); break;
    case KIND_STRING:
    case KIND_WRAPPER: print_operand(&p, value); break;
    default: (is_global(value) ? print_variable_or_alias : print_typed_operand)(&p, value);
    }
}

static void write_type(Text *text, void *subject) {
    LLVMTypeRef type = subject;
    spell_graph_type(text, type);
    if (!type->identity) return;
    text_add(text, " = type ");
    print_struct_body(text, type);
}

char *write_to_heap(void (*write)(Text *text, void *subject), void *subject) {
    Errors errors = {0};
    if (setjmp(errors.escape)) fatal_error("out of memory");
    Arena arena = {.errors = &errors};
    Text text = {.arena = &arena};
    write(&text, subject);
    char *copy = heap_copy(text.chars.items, text.chars.count);
    arena_free(&arena);
    return copy;
}

char *print_graph_module(LLVMModuleRef module) { return write_to_heap(write_module, module); }
char *print_graph_value(LLVMValueRef value) { return write_to_heap(write_value, value); }
char *print_graph_type(LLVMTypeRef type) { return write_to_heap(write_type, type); }

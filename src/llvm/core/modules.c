// LLVM's functions for whole modules: making, parsing, printing, verifying and linking them.
#include "llvm/core/core.h"
#include "llvm/lower/lower.h"
#include "llvm/text/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

LLVMModuleRef LLVMModuleCreateWithNameInContext(const char *name, LLVMContextRef context) {
    return graph_module_create(context, span_of(name));
}

LLVMModuleRef LLVMModuleCreateWithName(const char *name) {
    return graph_module_create(global_context(), span_of(name));
}
LLVMContextRef LLVMGetModuleContext(LLVMModuleRef module) { return module->context; }

void LLVMDisposeModule(LLVMModuleRef module) {
    if (module) graph_module_free(module);
}

#define SIZED_TEXT(getter, setter, which)                                                                              \
    const char *getter(LLVMModuleRef module, size_t *length) {                                                         \
        return give_text(span_of(module->texts[which]), length);                                                       \
    }                                                                                                                  \
    void setter(LLVMModuleRef module, const char *text, size_t length) {                                               \
        set_module_text(module, which, span_with(text, length));                                                       \
    }
SIZED_TEXT(LLVMGetModuleIdentifier, LLVMSetModuleIdentifier, TEXT_IDENTIFIER)
SIZED_TEXT(LLVMGetSourceFileName, LLVMSetSourceFileName, TEXT_SOURCE_NAME)

const char *LLVMGetTarget(LLVMModuleRef module) { return module->texts[TEXT_TRIPLE]; }
void LLVMSetTarget(LLVMModuleRef module, const char *triple) { set_module_text(module, TEXT_TRIPLE, span_of(triple)); }
const char *LLVMGetDataLayoutStr(LLVMModuleRef module) { return module->texts[TEXT_DATA_LAYOUT]; }
const char *LLVMGetDataLayout(LLVMModuleRef module) { return module->texts[TEXT_DATA_LAYOUT]; }
void LLVMSetDataLayout(LLVMModuleRef module, const char *layout) {
    set_module_text(module, TEXT_DATA_LAYOUT, span_of(layout));
}

const char *LLVMGetModuleInlineAsm(LLVMModuleRef module, size_t *length) {
    return give_text(span_of(module->texts[TEXT_ASSEMBLY]), length);
}

void LLVMAppendModuleInlineAsm(LLVMModuleRef module, const char *code, size_t length) {
    append_module_assembly(module, span_with(code, length));
}

void LLVMSetModuleInlineAsm2(LLVMModuleRef module, const char *code, size_t length) {
    set_module_text(module, TEXT_ASSEMBLY, span_with(code, length));
    const size_t kept = strlen(module->texts[TEXT_ASSEMBLY]);
    if (kept && module->texts[TEXT_ASSEMBLY][kept - 1] != '\n') append_module_assembly(module, span_of("\n"));
}

void LLVMSetModuleInlineAsm(LLVMModuleRef module, const char *code) {
    LLVMSetModuleInlineAsm2(module, code, strlen(code));
}

static void dump(char *text) {
    (void)fputs(text, stderr);
    free(text);
}

char *LLVMPrintModuleToString(LLVMModuleRef module) { return print_graph_module(module); }
char *LLVMPrintValueToString(LLVMValueRef value) { return value ? print_graph_value(value) : heap_format("<null>"); }
char *LLVMPrintTypeToString(LLVMTypeRef type) { return type ? print_graph_type(type) : heap_format("<null>"); }
void LLVMDumpModule(LLVMModuleRef module) { dump(print_graph_module(module)); }
void LLVMDumpValue(LLVMValueRef value) { dump(print_graph_value(value)); }
void LLVMDumpType(LLVMTypeRef type) { dump(print_graph_type(type)); }

LLVMBool LLVMPrintModuleToFile(LLVMModuleRef module, const char *path, char **message) {
    char *text = print_graph_module(module);
    FILE *file = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
    bool has_failed = !file || fputs(text, file) < 0;
    if (file) has_failed |= (file == stdout ? fflush(file) : fclose(file)) != 0;
    if (has_failed) *message = heap_format("%s", strerror(errno));
    free(text);
    return has_failed;
}

LLVMBool LLVMParseIRInContext2(LLVMContextRef context, LLVMMemoryBufferRef buffer, LLVMModuleRef *module,
                               char **message) {
    char *fault = NULL;
    *module = parse_graph(context, buffer->name, buffer->bytes, buffer->size, false, &fault);
    if (fault && message)
        *message = fault;
    else
        free(fault);
    return !*module;
}

// It takes the buffer.
LLVMBool LLVMParseIRInContext(LLVMContextRef context, LLVMMemoryBufferRef buffer, LLVMModuleRef *module,
                              char **message) {
    const LLVMBool has_failed = LLVMParseIRInContext2(context, buffer, module, message);
    buffer_free(buffer);
    return has_failed;
}

LLVMModuleRef LLVMCloneModule(LLVMModuleRef module) {
    char *text = print_graph_module(module), *fault = NULL;
    LLVMModuleRef copy = parse_graph(module->context, module->texts[TEXT_IDENTIFIER], text, strlen(text), true, &fault);
    if (!copy) fatal_error("an invalid module cannot be cloned: %s", fault);
    free(text);
    return copy;
}

LLVMBool LLVMLinkModules2(LLVMModuleRef destination, LLVMModuleRef source) {
    char *conflict = link_modules(destination, source);
    const bool has_failed = conflict != NULL;
    if (conflict) diagnose(destination->context, LLVMDSError, conflict);
    free(conflict);
    return has_failed;
}

static LLVMBool verify(LLVMModuleRef module, LLVMValueRef function, LLVMVerifierFailureAction action, char **message) {
    char *fault = verify_graph(module, function);
    const bool is_broken = fault != NULL;
    if (is_broken && action != LLVMReturnStatusAction) (void)fprintf(stderr, "%s\n", fault);
    if (is_broken && action == LLVMAbortProcessAction)
        fatal_error("Broken %s found, compilation aborted!", function ? "function" : "module");
    if (message) *message = is_broken ? heap_format("%s\n", fault) : heap_copy("", 0);
    free(fault);
    return is_broken;
}

LLVMBool LLVMVerifyModule(LLVMModuleRef module, LLVMVerifierFailureAction action, char **message) {
    return verify(module, NULL, action, message);
}

LLVMBool LLVMVerifyFunction(LLVMValueRef function, LLVMVerifierFailureAction action) {
    return verify(as_global(function)->module, function, action, NULL);
}

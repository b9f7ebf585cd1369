// LLVM's functions for functions and their parameters, variables, aliases and comdats.
#include "llvm/core/core.h"

#include <stdlib.h>

#define LIST(name, kind)                                                                                               \
    LLVMValueRef LLVMGetFirst##name(LLVMModuleRef module) { return globals_of(module, kind)->first; }                  \
    LLVMValueRef LLVMGetLast##name(LLVMModuleRef module) { return globals_of(module, kind)->last; }                    \
    LLVMValueRef LLVMGetNext##name(LLVMValueRef global) { return as_member(global)->next; }                            \
    LLVMValueRef LLVMGetPrevious##name(LLVMValueRef global) { return as_member(global)->previous; }
LIST(Function, KIND_FUNCTION)
LIST(Global, KIND_VARIABLE)
LIST(GlobalAlias, KIND_ALIAS)
LIST(GlobalIFunc, KIND_IFUNC)

#define FINDER(name, kind)                                                                                             \
    LLVMValueRef name(LLVMModuleRef module, const char *text, size_t length) {                                         \
        return find_global(module, kind, span_with(text, length));                                                     \
    }
FINDER(LLVMGetNamedFunctionWithLength, KIND_FUNCTION)
FINDER(LLVMGetNamedGlobalWithLength, KIND_VARIABLE)
FINDER(LLVMGetNamedGlobalAlias, KIND_ALIAS)
FINDER(LLVMGetNamedGlobalIFunc, KIND_IFUNC)

#define OPERAND(getter, setter)                                                                                        \
    LLVMValueRef getter(LLVMValueRef global) { return operand_at(global, 0); }                                         \
    void setter(LLVMValueRef global, LLVMValueRef value) { set_use(&global->operands[0], value); }
OPERAND(LLVMGetInitializer, LLVMSetInitializer)
OPERAND(LLVMAliasGetAliasee, LLVMAliasSetAliasee)
OPERAND(LLVMGetPersonalityFn, LLVMSetPersonalityFn)
OPERAND(LLVMGetGlobalIFuncResolver, LLVMSetGlobalIFuncResolver)

#define PROPERTY(Type, name, field, last)                                                                              \
    Type LLVMGet##name(LLVMValueRef global) { return as_global(global)->field; }                                       \
    void LLVMSet##name(LLVMValueRef global, Type choice) {                                                             \
        if ((unsigned)choice > (last)) fatal_error("%u is not an " #Type, (unsigned)choice);                           \
        as_global(global)->field = choice;                                                                             \
    }
PROPERTY(LLVMVisibility, Visibility, visibility, LLVMProtectedVisibility)
PROPERTY(LLVMDLLStorageClass, DLLStorageClass, storage, LLVMDLLExportStorageClass)
PROPERTY(LLVMUnnamedAddr, UnnamedAddress, unnamed_address, LLVMGlobalUnnamedAddr)
PROPERTY(LLVMThreadLocalMode, ThreadLocalMode, thread_local_mode, LLVMLocalExecTLSModel)

LLVMValueRef LLVMAddFunction(LLVMModuleRef module, const char *name, LLVMTypeRef type) {
    return add_global(module, KIND_FUNCTION, span_of(name), type, 0);
}

LLVMValueRef LLVMGetOrInsertFunction(LLVMModuleRef module, const char *name, size_t length, LLVMTypeRef type) {
    LLVMValueRef known = scope_find(&module->symbols, span_with(name, length));
    return known ? known : add_global(module, KIND_FUNCTION, span_with(name, length), type, 0);
}

LLVMValueRef LLVMAddGlobalInAddressSpace(LLVMModuleRef module, LLVMTypeRef type, const char *name, unsigned space) {
    return add_global(module, KIND_VARIABLE, span_of(name), type, space);
}

LLVMValueRef LLVMAddGlobal(LLVMModuleRef module, LLVMTypeRef type, const char *name) {
    return LLVMAddGlobalInAddressSpace(module, type, name, 0);
}

LLVMValueRef LLVMAddAlias2(LLVMModuleRef module, LLVMTypeRef type, unsigned space, LLVMValueRef aliasee,
                           const char *name) {
    LLVMValueRef alias = add_global(module, KIND_ALIAS, span_of(name), type, space);
    LLVMAliasSetAliasee(alias, aliasee);
    return alias;
}

LLVMValueRef LLVMAddGlobalIFunc(LLVMModuleRef module, const char *name, size_t length, LLVMTypeRef type, unsigned space,
                                LLVMValueRef resolver) {
    LLVMValueRef ifunc = add_global(module, KIND_IFUNC, span_with(name, length), type, space);
    LLVMSetGlobalIFuncResolver(ifunc, resolver);
    return ifunc;
}

LLVMValueRef LLVMGetNamedFunction(LLVMModuleRef module, const char *name) {
    return find_global(module, KIND_FUNCTION, span_of(name));
}
LLVMValueRef LLVMGetNamedGlobal(LLVMModuleRef module, const char *name) {
    return find_global(module, KIND_VARIABLE, span_of(name));
}
void LLVMDeleteFunction(LLVMValueRef function) { erase_global(function); }
void LLVMDeleteGlobal(LLVMValueRef variable) { erase_global(variable); }
void LLVMEraseGlobalIFunc(LLVMValueRef ifunc) { erase_global(ifunc); }
LLVMModuleRef LLVMGetGlobalParent(LLVMValueRef global) { return as_global(global)->module; }
LLVMTypeRef LLVMGlobalGetValueType(LLVMValueRef global) { return global->subject; }
LLVMBool LLVMIsDeclaration(LLVMValueRef global) { return is_declaration(global); }
LLVMBool LLVMHasPersonalityFn(LLVMValueRef function) { return operand_at(function, 0) != NULL; }
LLVMLinkage LLVMGetLinkage(LLVMValueRef global) { return as_global(global)->linkage; }

// LLVM ignores the kinds that it no longer has, but for these two.
void LLVMSetLinkage(LLVMValueRef global, LLVMLinkage linkage) {
    if (linkage == LLVMLinkerPrivateLinkage || linkage == LLVMLinkerPrivateWeakLinkage) linkage = LLVMPrivateLinkage;
    if (!spelling_of(&linkage_spellings, linkage)) return;
    as_global(global)->linkage = linkage;
    if (has_local_linkage(global)) as_global(global)->visibility = LLVMDefaultVisibility;
}

const char *LLVMGetSection(LLVMValueRef global) { return as_global(global)->section; }

void LLVMSetSection(LLVMValueRef global, const char *name) {
    char *copy = name && *name ? heap_format("%s", name) : NULL;
    free(as_global(global)->section);
    as_global(global)->section = copy;
}

LLVMBool LLVMHasUnnamedAddr(LLVMValueRef global) { return as_global(global)->unnamed_address == LLVMGlobalUnnamedAddr; }
void LLVMSetUnnamedAddr(LLVMValueRef global, LLVMBool is_unnamed) {
    as_global(global)->unnamed_address = is_unnamed ? LLVMGlobalUnnamedAddr : LLVMNoUnnamedAddr;
}

LLVMBool LLVMIsThreadLocal(LLVMValueRef variable) {
    return as_global(variable)->thread_local_mode != LLVMNotThreadLocal;
}
void LLVMSetThreadLocal(LLVMValueRef variable, LLVMBool is_thread_local) {
    as_global(variable)->thread_local_mode = is_thread_local ? LLVMGeneralDynamicTLSModel : LLVMNotThreadLocal;
}

FLAG(LLVMIsGlobalConstant, LLVMSetGlobalConstant, FLAG_CONSTANT)
FLAG(LLVMIsExternallyInitialized, LLVMSetExternallyInitialized, FLAG_EXTERNALLY_INITIALIZED)

LLVMComdatRef LLVMGetOrInsertComdat(LLVMModuleRef module, const char *name) {
    return table_intern(&module->comdats, key_of_text(name, strlen(name)), sizeof(struct LLVMComdat));
}

LLVMComdatRef LLVMGetComdat(LLVMValueRef global) { return as_global(global)->comdat; }
void LLVMSetComdat(LLVMValueRef global, LLVMComdatRef comdat) { as_global(global)->comdat = comdat; }
LLVMComdatSelectionKind LLVMGetComdatSelectionKind(LLVMComdatRef comdat) { return comdat->selection; }
void LLVMSetComdatSelectionKind(LLVMComdatRef comdat, LLVMComdatSelectionKind kind) { comdat->selection = kind; }

unsigned LLVMCountParams(LLVMValueRef function) { return (unsigned)function->subject->count; }

LLVMValueRef LLVMGetParam(LLVMValueRef function, unsigned index) {
    return index < LLVMCountParams(function) ? &as_global(function)->parameters[index].value : NULL;
}

void LLVMGetParams(LLVMValueRef function, LLVMValueRef *parameters) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) parameters[i] = LLVMGetParam(function, i);
}

LLVMValueRef LLVMGetFirstParam(LLVMValueRef function) { return LLVMGetParam(function, 0); }
LLVMValueRef LLVMGetLastParam(LLVMValueRef function) { return LLVMGetParam(function, LLVMCountParams(function) - 1); }
LLVMValueRef LLVMGetNextParam(LLVMValueRef parameter) { return as_member(parameter)->next; }
LLVMValueRef LLVMGetPreviousParam(LLVMValueRef parameter) { return as_member(parameter)->previous; }
LLVMValueRef LLVMGetParamParent(LLVMValueRef parameter) { return as_member(parameter)->parent; }

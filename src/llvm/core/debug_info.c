// The functions of LLVM's DebugInfo.h that a small front end calls. Each writes its node as LLVM's text has it. riffle
// has no use for the places of variables, so the records that would declare them are left out.
#include "llvm/core/core.h"

#include "llvm/text/printer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

struct LLVMOpaqueDIBuilder {
    LLVMModuleRef module;
    LLVMValueRef unit;
};

typedef struct {
    const char *format;
    va_list arguments;
    GraphValues operands;
} Description;

// In the format, M takes metadata, S a string and its length, U an unsigned, W a uint64_t, and B an LLVMBool. They
// follow a `%`.
static void write_form(Text *text, void *subject) {
    Description *d = subject;
    for (const char *at = d->format; *at; at++) {
        if (*at != '%') {
            text_add_char(text, *at);
        } else if (*++at == 'M') {
            LLVMValueRef operand = metadata_value(va_arg(d->arguments, LLVMMetadataRef));
            HEAP_PUSH(d->operands, operand);
            text_add(text, OPERAND_MARK);
        } else if (*at == 'S') {
            const char *chars = va_arg(d->arguments, const char *);
            print_llvm_string(text, span_with(chars, va_arg(d->arguments, size_t)));
        } else if (*at == 'B') {
            text_add(text, va_arg(d->arguments, LLVMBool) ? "true" : "false");
        } else {
            text_format(text, "%" PRIu64, *at == 'W' ? va_arg(d->arguments, uint64_t) : va_arg(d->arguments, unsigned));
        }
    }
}

static LLVMMetadataRef describe(LLVMContextRef context, int is_distinct, const char *format, ...) {
    Description description = {.format = format};
    va_start(description.arguments, format);
    char *form = write_to_heap(write_form, &description);
    va_end(description.arguments);
    LLVMValueRef node = metadata_node(context, description.operands.items, description.operands.count,
                                      metadata_string(context, span_of(form)), is_distinct);
    free(description.operands.items);
    free(form);
    return as_metadata(node);
}

#define NODE(...) describe(builder->module->context, false, __VA_ARGS__)
#define DISTINCT(...) describe(builder->module->context, true, __VA_ARGS__)
#define TUPLE(members, count) as_metadata(tuple_of(builder->module->context, members, count))

unsigned LLVMDebugMetadataVersion(void) { return 3; }

LLVMDIBuilderRef LLVMCreateDIBuilder(LLVMModuleRef module) {
    LLVMDIBuilderRef builder = heap_allocate(sizeof *builder);
    builder->module = module;
    return builder;
}

LLVMDIBuilderRef LLVMCreateDIBuilderDisallowUnresolved(LLVMModuleRef module) { return LLVMCreateDIBuilder(module); }
void LLVMDisposeDIBuilder(LLVMDIBuilderRef builder) { free(builder); }

// Every node is complete when it is made.
void LLVMDIBuilderFinalize(LLVMDIBuilderRef builder) { (void)builder; }
void LLVMDIBuilderFinalizeSubprogram(LLVMDIBuilderRef builder, LLVMMetadataRef subprogram) {
    (void)builder, (void)subprogram;
}

LLVMMetadataRef LLVMDIBuilderCreateFile(LLVMDIBuilderRef builder, const char *name, size_t name_length,
                                        const char *folder, size_t folder_length) {
    return NODE("DIFile(filename: %S, directory: %S)", name, name_length, folder, folder_length);
}

// The C API's languages are DWARF's less one, as far as DWARF 5 goes. Any later one is written as C.
LLVMMetadataRef LLVMDIBuilderCreateCompileUnit(LLVMDIBuilderRef builder, LLVMDWARFSourceLanguage language,
                                               LLVMMetadataRef file, const char *producer, size_t producer_length,
                                               LLVMBool is_optimized, const char *flags, size_t flags_length,
                                               unsigned runtime, const char *split_name, size_t split_name_length,
                                               LLVMDWARFEmissionKind kind, unsigned split_id, LLVMBool splits_inlining,
                                               LLVMBool is_for_profiling, const char *root, size_t root_length,
                                               const char *sdk, size_t sdk_length) {
    enum { DWARF_C = 2 };
    builder->unit = metadata_value(DISTINCT(
        "DICompileUnit(language: %U, file: %M, producer: %S, isOptimized: %B, flags: %S, runtimeVersion: %U, "
        "splitDebugFilename: %S, emissionKind: %U, dwoId: %U, splitDebugInlining: %B, debugInfoForProfiling: %B, "
        "sysroot: %S, sdk: %S)",
        language <= LLVMDWARFSourceLanguageBLISS ? language + 1U : DWARF_C, file, producer, producer_length,
        is_optimized, flags, flags_length, runtime, split_name, split_name_length, kind, split_id, splits_inlining,
        is_for_profiling, root, root_length, sdk, sdk_length));
    add_named_node(builder->module, "llvm.dbg.cu", builder->unit);
    return as_metadata(builder->unit);
}

LLVMMetadataRef LLVMDIBuilderCreateFunction(LLVMDIBuilderRef builder, LLVMMetadataRef scope, const char *name,
                                            size_t name_length, const char *symbol, size_t symbol_length,
                                            LLVMMetadataRef file, unsigned line, LLVMMetadataRef type,
                                            LLVMBool is_local, LLVMBool is_definition, unsigned scope_line,
                                            LLVMDIFlags flags, LLVMBool is_optimized) {
    return describe(builder->module->context, is_definition,
                    "DISubprogram(name: %S, linkageName: %S, scope: %M, file: %M, line: %U, type: %M, scopeLine: %U, "
                    "flags: %U, isLocal: %B, isDefinition: %B, isOptimized: %B, unit: %M)",
                    name, name_length, symbol, symbol_length, scope == as_metadata(builder->unit) ? NULL : scope, file,
                    line, type, scope_line, flags, is_local, is_definition, is_optimized,
                    is_definition ? as_metadata(builder->unit) : NULL);
}

LLVMMetadataRef LLVMDIBuilderCreateLexicalBlock(LLVMDIBuilderRef builder, LLVMMetadataRef scope, LLVMMetadataRef file,
                                                unsigned line, unsigned column) {
    return DISTINCT("DILexicalBlock(scope: %M, file: %M, line: %U, column: %U)", scope, file, line, column);
}

LLVMMetadataRef LLVMDIBuilderCreateDebugLocation(LLVMContextRef context, unsigned line, unsigned column,
                                                 LLVMMetadataRef scope, LLVMMetadataRef inlined_at) {
    return describe(context, false, "DILocation(line: %U, column: %U, scope: %M, inlinedAt: %M)", line,
                    column > UINT16_MAX ? 0 : column, scope, inlined_at);
}

LLVMMetadataRef LLVMDIBuilderGetOrCreateArray(LLVMDIBuilderRef builder, LLVMMetadataRef *members, size_t count) {
    return TUPLE(members, count);
}

LLVMMetadataRef LLVMDIBuilderGetOrCreateTypeArray(LLVMDIBuilderRef builder, LLVMMetadataRef *types, size_t count) {
    return TUPLE(types, count);
}

LLVMMetadataRef LLVMDIBuilderCreateSubroutineType(LLVMDIBuilderRef builder, LLVMMetadataRef file,
                                                  LLVMMetadataRef *types, unsigned count, LLVMDIFlags flags) {
    (void)file;
    return NODE("DISubroutineType(flags: %U, types: %M)", flags, TUPLE(types, count));
}

LLVMMetadataRef LLVMDIBuilderCreateBasicType(LLVMDIBuilderRef builder, const char *name, size_t length, uint64_t bits,
                                             unsigned encoding, LLVMDIFlags flags) {
    return NODE("DIBasicType(name: %S, size: %W, encoding: %U, flags: %U)", name, length, bits, encoding, flags);
}

LLVMMetadataRef LLVMDIBuilderCreatePointerType(LLVMDIBuilderRef builder, LLVMMetadataRef pointee, uint64_t bits,
                                               uint32_t alignment, unsigned space, const char *name, size_t length) {
    return NODE("DIDerivedType(tag: DW_TAG_pointer_type, name: %S, baseType: %M, size: %W, align: %U, "
                "dwarfAddressSpace: %U)",
                name, length, pointee, bits, alignment, space);
}

LLVMMetadataRef LLVMDIBuilderGetOrCreateSubrange(LLVMDIBuilderRef builder, int64_t first, int64_t count) {
    char *format = heap_format("DISubrange(count: %" PRId64 ", lowerBound: %" PRId64 ")", count, first);
    LLVMMetadataRef node = NODE(format);
    free(format);
    return node;
}

#define ARRAY_TYPE(name, flags)                                                                                        \
    LLVMMetadataRef name(LLVMDIBuilderRef builder, uint64_t bits, uint32_t alignment, LLVMMetadataRef element,         \
                         LLVMMetadataRef *ranges, unsigned count) {                                                    \
        return NODE("DICompositeType(tag: DW_TAG_array_type, baseType: %M, size: %W, align: %U, " flags                \
                    "elements: %M)",                                                                                   \
                    element, bits, alignment, TUPLE(ranges, count));                                                   \
    }
ARRAY_TYPE(LLVMDIBuilderCreateArrayType, "")
ARRAY_TYPE(LLVMDIBuilderCreateVectorType, "flags: DIFlagVector, ")

LLVMMetadataRef LLVMDIBuilderCreateAutoVariable(LLVMDIBuilderRef builder, LLVMMetadataRef scope, const char *name,
                                                size_t length, LLVMMetadataRef file, unsigned line,
                                                LLVMMetadataRef type, LLVMBool is_kept, LLVMDIFlags flags,
                                                uint32_t alignment) {
    (void)is_kept;
    return NODE("DILocalVariable(name: %S, scope: %M, file: %M, line: %U, type: %M, flags: %U, align: %U)", name,
                length, scope, file, line, type, flags, alignment);
}

LLVMMetadataRef LLVMDIBuilderCreateParameterVariable(LLVMDIBuilderRef builder, LLVMMetadataRef scope, const char *name,
                                                     size_t length, unsigned number, LLVMMetadataRef file,
                                                     unsigned line, LLVMMetadataRef type, LLVMBool is_kept,
                                                     LLVMDIFlags flags) {
    (void)is_kept;
    return NODE("DILocalVariable(name: %S, arg: %U, scope: %M, file: %M, line: %U, type: %M, flags: %U)", name, length,
                number, scope, file, line, type, flags);
}

typedef struct {
    const uint64_t *items;
    size_t count;
} Words;

static void write_expression(Text *text, void *subject) {
    const Words *words = subject;
    text_add(text, "DIExpression(");
    for (size_t i = 0; i < words->count; i++) text_format(text, "%s%" PRIu64, i ? ", " : "", words->items[i]);
    text_add(text, ")");
}

LLVMMetadataRef LLVMDIBuilderCreateExpression(LLVMDIBuilderRef builder, uint64_t *words, size_t count) {
    char *format = write_to_heap(write_expression, &(Words){words, count});
    LLVMMetadataRef node = NODE(format);
    free(format);
    return node;
}

#define LEFT_OUT_RECORD(name)                                                                                          \
    LLVMDbgRecordRef name(LLVMDIBuilderRef builder, LLVMValueRef value, LLVMMetadataRef variable,                      \
                          LLVMMetadataRef expression, LLVMMetadataRef location, LLVMBasicBlockRef block) {             \
        (void)builder, (void)value, (void)variable, (void)expression, (void)location, (void)block;                     \
        return NULL;                                                                                                   \
    }
LEFT_OUT_RECORD(LLVMDIBuilderInsertDeclareRecordAtEnd)
LEFT_OUT_RECORD(LLVMDIBuilderInsertDbgValueRecordAtEnd)

void LLVMSetSubprogram(LLVMValueRef function, LLVMMetadataRef subprogram) {
    attach_metadata(function, DEBUG_LOCATION_KIND, metadata_value(subprogram));
}

void LLVMInstructionSetDebugLoc(LLVMValueRef instruction, LLVMMetadataRef location) {
    attach_metadata(instruction, DEBUG_LOCATION_KIND, metadata_value(location));
}

LLVMMetadataRef LLVMGetSubprogram(LLVMValueRef function) {
    return as_metadata(attached_metadata(function, DEBUG_LOCATION_KIND));
}
LLVMMetadataRef LLVMInstructionGetDebugLoc(LLVMValueRef instruction) { return LLVMGetSubprogram(instruction); }

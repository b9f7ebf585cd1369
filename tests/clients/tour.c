// Calls most of Core.h, and prints what comes back and the modules that result. It is linked with libLLVM and with
// libriffle-llvm, and the two must print the same. A line of `=` parts the modules from the answers.
#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SHOW(expression) printf("%s: %lld\n", #expression, (long long)(expression))
#define SHOW_TEXT(expression) printf("%s: %s\n", #expression, expression)
#define COUNT(array) (unsigned)(sizeof(array) / sizeof *(array))
#define NAMED(text) text, strlen(text)
#define VALUES(...) (LLVMValueRef[]){__VA_ARGS__}, COUNT(((LLVMValueRef[]){__VA_ARGS__}))
#define TYPES(...) (LLVMTypeRef[]){__VA_ARGS__}, COUNT(((LLVMTypeRef[]){__VA_ARGS__}))

static LLVMContextRef context;
static LLVMModuleRef module;
static LLVMBuilderRef b;
static LLVMTypeRef nothing, i1, i8, i32, i64, f32, f64, ptr, v4i32;

static LLVMValueRef number(long long value) { return LLVMConstInt(i32, (unsigned long long)value, 1); }
static LLVMValueRef lanes(int w, int x, int y, int z) {
    return LLVMConstVector(VALUES(number(w), number(x), number(y), number(z)));
}

static void begin_module(const char *name) {
    module = LLVMModuleCreateWithNameInContext(name, context);
    LLVMSetTarget(module, "x86_64-unknown-linux-gnu");
    LLVMSetDataLayout(module, "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128");
}

static void end_module(void) {
    char *message = NULL;
    SHOW(LLVMVerifyModule(module, LLVMPrintMessageAction, &message));
    SHOW_TEXT(message);
    LLVMDisposeMessage(message);
    LLVMModuleRef clone = LLVMCloneModule(module);
    LLVMDisposeModule(module);
    char *text = LLVMPrintModuleToString(clone);
    printf("=====\n%s=====\n", text);
    LLVMDisposeMessage(text);
    LLVMDisposeModule(clone);
}

static LLVMValueRef begin_function(const char *name, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count) {
    LLVMValueRef function = LLVMAddFunction(module, name, LLVMFunctionType(result, parameters, count, 0));
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(context, function, "entry"));
    return function;
}

// Only a constant can be an initializer.
static LLVMValueRef keep(LLVMValueRef constant) {
    LLVMValueRef variable = LLVMAddGlobal(module, LLVMTypeOf(constant), "kept");
    LLVMSetInitializer(variable, constant);
    SHOW(LLVMGetValueKind(constant));
    return variable;
}

static void show_type(LLVMTypeRef type) {
    char *text = LLVMPrintTypeToString(type);
    printf("%s: kind %d, sized %d, holds %u\n", text, LLVMGetTypeKind(type), LLVMTypeIsSized(type),
           LLVMGetNumContainedTypes(type));
    LLVMDisposeMessage(text);
}

static void tour_types(void) {
    LLVMTypeRef node = LLVMStructCreateNamed(context, "node"), twin = LLVMStructCreateNamed(context, "node");
    show_type(node);
    LLVMStructSetBody(node, TYPES(i32, ptr, LLVMArrayType2(f64, 3)), 0);
    const LLVMTypeRef types[] = {node,
                                 nothing,
                                 v4i32,
                                 LLVMIntTypeInContext(context, 77),
                                 LLVMBFloatTypeInContext(context),
                                 LLVMStructTypeInContext(context, TYPES(i8, node), 1),
                                 LLVMFunctionType(f32, TYPES(ptr, i1), 1),
                                 LLVMPointerTypeInContext(context, 3),
                                 LLVMStructTypeInContext(context, NULL, 0, 0)};
    for (unsigned i = 0; i < COUNT(types); i++) show_type(types[i]);
    SHOW(LLVMGetTypeByName2(context, "node") == node && twin != node && LLVMIsOpaqueStruct(twin));
    SHOW(LLVMVectorType(i32, 4) == v4i32 && LLVMPointerType(i8, 0) == ptr);
    SHOW(LLVMGetArrayLength2(LLVMStructGetTypeAtIndex(node, 2)));
}

static void tour_floats(void) {
    static const double samples[] = {
        0.0,           -0.0,  1.0,   -0.1,         65519.9, 65520.0, 2.98e-8,  2.99e-8, 6.1e-5, 1.0009765625 - 0x1p-11,
        1.00146484375, 1e-45, 7e-46, 3.4028236e38, 1e300,   5e-324,  INFINITY, NAN};
    const LLVMTypeRef types[] = {LLVMHalfTypeInContext(context),    LLVMBFloatTypeInContext(context), f32, f64,
                                 LLVMX86FP80TypeInContext(context), LLVMFP128TypeInContext(context)};
    for (unsigned t = 0; t < COUNT(types); t++) {
        for (unsigned i = 0; i < COUNT(samples); i++) {
            LLVMBool loses = 0;
            LLVMValueRef constant = LLVMConstReal(types[t], samples[i]);
            printf("%a\n", LLVMConstRealGetDouble(constant, &loses));
            SHOW(loses);
            keep(constant);
        }
    }
    keep(LLVMConstRealOfString(f32, "1.00000005960464477539062500000000000001"));
    keep(LLVMConstRealOfString(f64, "-0.3"));
}

static void tour_constants(void) {
    begin_module("constants");
    tour_floats();
    LLVMTypeRef wide = LLVMIntTypeInContext(context, 130), node = LLVMGetTypeByName2(context, "node");
    LLVMValueRef x = lanes(1, -2, 3, 400), y = lanes(7, 7, -1, 2), first = keep(x);
    SHOW(x == lanes(1, -2, 3, 400) && LLVMIsAConstantAggregateZero(lanes(0, 0, 0, 0)));
    SHOW(LLVMConstIntGetSExtValue(LLVMGetAggregateElement(x, 1)));
    SHOW(LLVMConstIntGetZExtValue(LLVMConstInt(i8, 0x1FE, 0)));
    keep(LLVMConstInt(wide, (unsigned long long)-5, 1));
    keep(LLVMConstIntOfString(wide, "-123456789012345678901234567890", 10));
    keep(LLVMConstAllOnes(LLVMVectorType(i1, 3)));
    keep(LLVMConstStringInContext2(context, "a\"\\\n\0b", 6, 0));
    keep(LLVMConstNamedStruct(node, VALUES(number(1), first, LLVMConstNull(LLVMArrayType2(f64, 3)))));
    keep(LLVMConstVector(VALUES(number(1), LLVMGetUndef(i32), LLVMGetPoison(i32))));
    keep(LLVMConstArray2(i32, VALUES(LLVMGetUndef(i32), LLVMGetUndef(i32))));
    keep(LLVMConstInBoundsGEP2(i32, first, VALUES(number(2))));
    keep(LLVMConstAdd(LLVMConstPtrToInt(first, i64), LLVMConstInt(i64, 8, 0)));
    keep(LLVMSizeOf(node));

    begin_function("folds", nothing, NULL, 0);
    for (LLVMOpcode opcode = LLVMAdd; opcode <= LLVMXor; opcode++) {
        const int on_floats =
            opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv || opcode == LLVMFRem;
        LLVMTypeRef type = LLVMVectorType(f32, 4);
        keep(LLVMBuildBinOp(b, opcode, on_floats ? LLVMBuildSIToFP(b, x, type, "") : x,
                            on_floats ? LLVMBuildUIToFP(b, y, type, "") : lanes(7, 31, 1, 2), ""));
    }
    for (LLVMIntPredicate predicate = LLVMIntEQ; predicate <= LLVMIntSLE; predicate++)
        keep(LLVMBuildSelect(b, LLVMBuildICmp(b, predicate, x, y, ""), x, y, ""));
    for (LLVMRealPredicate predicate = LLVMRealPredicateFalse; predicate <= LLVMRealPredicateTrue; predicate++)
        keep(LLVMBuildFCmp(b, predicate, LLVMConstReal(f64, 1), LLVMConstReal(f64, predicate % 3 ? 2 : NAN), ""));
    keep(LLVMBuildShuffleVector(b, x, y, LLVMConstVector(VALUES(number(7), number(1))), ""));
    keep(LLVMBuildInsertElement(b, LLVMGetUndef(v4i32), LLVMBuildExtractElement(b, x, number(3), ""), number(1), ""));
    keep(LLVMBuildTrunc(b, x, LLVMVectorType(i8, 4), ""));
    keep(LLVMBuildBitCast(b, y, LLVMVectorType(f32, 4), ""));
    keep(LLVMBuildBitCast(b, LLVMConstAllOnes(v4i32), LLVMVectorType(i64, 2), ""));
    keep(LLVMBuildFPTrunc(b, LLVMConstReal(f64, 0.1), LLVMHalfTypeInContext(context), ""));
    keep(LLVMBuildFPToSI(b, LLVMBuildFNeg(b, LLVMConstReal(f64, 7.9), ""), i8, ""));
    keep(LLVMBuildSExt(b, LLVMBuildNot(b, number(5), ""), wide, ""));
    keep(LLVMBuildExtractValue(b, LLVMBuildInsertValue(b, LLVMConstNull(node), number(9), 0, ""), 0, ""));
    LLVMBuildRetVoid(b);
    end_module();
}

static void show_instructions(LLVMValueRef function) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef each = LLVMGetFirstInstruction(block); each; each = LLVMGetNextInstruction(each)) {
            unsigned uses = 0;
            for (LLVMUseRef use = LLVMGetFirstUse(each); use; use = LLVMGetNextUse(use)) uses++;
            printf("%s/%s: opcode %d, %u uses, of", LLVMGetBasicBlockName(block), LLVMGetValueName(each),
                   LLVMGetInstructionOpcode(each), uses);
            for (int i = 0; i < LLVMGetNumOperands(each); i++)
                printf(" %d'%s'", LLVMGetValueKind(LLVMGetOperand(each, (unsigned)i)),
                       LLVMGetValueName(LLVMGetOperand(each, (unsigned)i)));
            for (unsigned i = 0; LLVMIsATerminatorInst(each) && i < LLVMGetNumSuccessors(each); i++)
                printf(" -> %s", LLVMGetBasicBlockName(LLVMGetSuccessor(each, i)));
            printf("\n");
        }
    }
}

static LLVMValueRef call_intrinsic(const char *name, LLVMTypeRef *types, unsigned type_count, LLVMValueRef *arguments,
                                   unsigned count) {
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(NAMED(name)), types, type_count);
    SHOW_TEXT(LLVMGetValueName(callee));
    return LLVMBuildCall2(b, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

static void tour_memory(void) {
    LLVMValueRef function = begin_function("memory", i32, TYPES(ptr, i32, f64));
    LLVMValueRef p = LLVMGetParam(function, 0), n = LLVMGetParam(function, 1), real = LLVMGetLastParam(function);
    LLVMTypeRef node = LLVMGetTypeByName2(context, "node");
    LLVMValueRef slot = LLVMBuildAlloca(b, node, "slot"), many = LLVMBuildArrayAlloca(b, i8, n, "slot");
    LLVMSetVolatile(LLVMBuildStore(b, many, LLVMBuildStructGEP2(b, node, slot, 1, "field")), 1);
    LLVMValueRef load = LLVMBuildLoad2(b, i32, p, "load");
    SHOW(LLVMGetAlignment(load) + LLVMGetAlignment(slot) * 100);
    LLVMSetOrdering(load, LLVMAtomicOrderingAcquire);
    LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpUMax, p, load, LLVMAtomicOrderingMonotonic, 1);
    LLVMSetWeak(LLVMBuildAtomicCmpXchg(b, p, n, load, LLVMAtomicOrderingRelease, LLVMAtomicOrderingAcquire, 0), 1);
    LLVMBuildFence(b, LLVMAtomicOrderingSequentiallyConsistent, 0, "");
    LLVMBuildMemCpy(b, slot, 8, LLVMBuildGlobalStringPtr(b, "some text", ""), 1, number(4));
    LLVMBuildMemSet(b, p, LLVMConstInt(i8, 1, 0), LLVMBuildPtrDiff2(b, i32, p, many, "length"), 2);
    LLVMValueRef root = call_intrinsic("llvm.sqrt", TYPES(f64), VALUES(real));
    LLVMSetFastMathFlags(root, LLVMFastMathNoNaNs | LLVMFastMathAllowReciprocal);
    LLVMValueRef whole = call_intrinsic("llvm.fptosi.sat", TYPES(i32, f64), VALUES(root));
    LLVMValueRef sum = call_intrinsic("llvm.sadd.with.overflow", TYPES(i32), VALUES(whole, n));
    call_intrinsic("llvm.vector.reduce.add", TYPES(v4i32), VALUES(lanes(1, 2, 3, 4)));
    call_intrinsic("llvm.lifetime.end", TYPES(ptr), VALUES(slot));
    LLVMBuildRet(b, LLVMBuildExtractValue(b, sum, 0, "sum"));
    show_instructions(function);
}

static void tour_editing(void) {
    LLVMValueRef function = begin_function("editing", i32, TYPES(i32, i32));
    LLVMValueRef x = LLVMGetFirstParam(function), y = LLVMGetNextParam(x);
    LLVMSetValueName2(x, NAMED("x"));
    LLVMSetValueName2(y, NAMED("x"));
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(b), done = LLVMAppendBasicBlockInContext(context, function, "done"),
                      loop = LLVMCreateBasicBlockInContext(context, "entry"),
                      unused = LLVMInsertBasicBlockInContext(context, done, "");
    LLVMValueRef choice = LLVMBuildSwitch(b, x, loop, 0);
    LLVMPositionBuilderAtEnd(b, loop);
    LLVMValueRef phi = LLVMBuildPhi(b, i32, "a name"), next = LLVMBuildNSWAdd(b, phi, y, "x");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, number(100), "more"), loop, done);
    LLVMAddIncoming(phi, (LLVMValueRef[]){x, next}, (LLVMBasicBlockRef[]){entry, loop}, 2);
    LLVMAppendExistingBasicBlock(function, loop);
    for (int i = 0; i < 9; i++) LLVMAddCase(choice, number(i * i), done);
    LLVMPositionBuilderAtEnd(b, done);
    LLVMValueRef leave = LLVMBuildRet(b, y);
    LLVMPositionBuilderAtEnd(b, unused);
    LLVMBuildUnreachable(b);
    LLVMDeleteBasicBlock(unused);
    LLVMMoveBasicBlockAfter(loop, entry);

    LLVMPositionBuilderBefore(b, choice);
    LLVMValueRef doubled = LLVMBuildShl(b, x, number(1), "doubled"), doomed = LLVMBuildMul(b, x, x, "doomed");
    LLVMReplaceAllUsesWith(y, doomed);
    LLVMValueRef copy = LLVMInstructionClone(doubled);
    LLVMSetOperand(copy, 0, y);
    LLVMInsertIntoBuilderWithName(b, copy, "doubled");
    LLVMReplaceAllUsesWith(doomed, copy);
    LLVMInstructionEraseFromParent(doomed);
    LLVMInstructionRemoveFromParent(doubled);
    LLVMPositionBuilderBefore(b, leave);
    LLVMInsertIntoBuilderWithName(b, doubled, "moved");
    SHOW(LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(choice, 4)));
    SHOW(LLVMCountIncoming(phi) == 2 && LLVMGetIncomingBlock(phi, 1) == loop && LLVMGetNSW(next));
    SHOW(LLVMVerifyFunction(function, LLVMPrintMessageAction));
    show_instructions(function);
}

static LLVMAttributeRef word(const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(NAMED(name)), value);
}

static void tour_globals(void) {
    LLVMValueRef old = LLVMAddGlobal(module, i32, "old"), young = LLVMAddGlobal(module, i64, "");
    keep(LLVMConstStructInContext(context, VALUES(LLVMConstGEP2(i8, old, VALUES(number(1))), old), 0));
    LLVMReplaceAllUsesWith(old, young);
    LLVMDeleteGlobal(old);
    LLVMSetInitializer(young, LLVMConstNull(i64));
    LLVMSetLinkage(young, LLVMInternalLinkage);
    LLVMSetSection(young, ".data.mine");
    LLVMSetAlignment(young, 64);
    LLVMSetVisibility(LLVMAddAlias2(module, i64, 0, young, "other \"name\""), LLVMHiddenVisibility);
    LLVMSetThreadLocalMode(LLVMAddGlobal(module, i8, "own"), LLVMInitialExecTLSModel);

    LLVMValueRef function = begin_function("attributes", i8, TYPES(ptr, ptr));
    LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    LLVMSetComdat(function, LLVMGetOrInsertComdat(module, "group"));
    LLVMSetFunctionCallConv(function, LLVMFastCallConv);
    LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex, word("signext", 0));
    LLVMAddAttributeAtIndex(function, 1, word("dereferenceable", 24));
    LLVMAddAttributeAtIndex(function, 2,
                            LLVMCreateTypeAttribute(context, LLVMGetEnumAttributeKindForName(NAMED("byval")), v4i32));
    LLVMSetParamAlignment(LLVMGetParam(function, 1), 32);
    LLVMAddAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex, word("cold", 0));
    LLVMAddAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex, word("nounwind", 0));
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu", "haswell");
    LLVMRemoveEnumAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKind(word("cold", 0)));
    SHOW(LLVMGetAttributeCountAtIndex(function, (unsigned)LLVMAttributeFunctionIndex));
    SHOW(LLVMGetEnumAttributeKindForName(NAMED("add")));
    LLVMTypeRef type = LLVMFunctionType(i32, TYPES(ptr), 1);
    LLVMValueRef call = LLVMBuildCall2(b, type, LLVMAddFunction(module, "printf", type), VALUES(young, number(3)), "");
    LLVMSetTailCall(call, 1);
    LLVMAddCallSiteAttribute(call, 1, word("nonnull", 0));
    LLVMValueRef note =
        LLVMMDNodeInContext(context, VALUES(LLVMMDStringInContext(context, "note", 4), number(1), young, NULL));
    LLVMSetMetadata(call, LLVMGetMDKindIDInContext(context, "mine", 4), note);
    LLVMAddNamedMetadataOperand(module, "my.notes", note);
    type = LLVMFunctionType(nothing, NULL, 0, 0);
    LLVMBuildCall2(b, type, LLVMGetInlineAsm(type, NAMED(""), NAMED("~{memory}"), 1, 0, LLVMInlineAsmDialectATT, 0),
                   NULL, 0, "");
    LLVMBuildRet(b, LLVMBuildIntCast2(b, call, i8, 1, ""));
}

static void tour_edges(void) {
    LLVMValueRef function = begin_function("edges", nothing, NULL, 0);
    LLVMBasicBlockRef then = LLVMAppendBasicBlockInContext(context, function, ""),
                      pad = LLVMAppendBasicBlockInContext(context, function, "pad");
    LLVMBuildInvoke2(b, LLVMGlobalGetValueType(function), function, NULL, 0, then, pad, "");
    LLVMPositionBuilderAtEnd(b, then);
    LLVMAddDestination(LLVMBuildIndirectBr(b, LLVMBlockAddress(function, then), 1), then);
    LLVMPositionBuilderAtEnd(b, pad);
    LLVMValueRef personality = LLVMAddFunction(module, "__gxx_personality_v0", LLVMFunctionType(i32, NULL, 0, 1));
    LLVMValueRef caught =
        LLVMBuildLandingPad(b, LLVMStructTypeInContext(context, TYPES(ptr, i32), 0), personality, 1, "caught");
    LLVMAddClause(caught, LLVMConstNull(ptr));
    LLVMSetCleanup(caught, 1);
    LLVMBuildResume(b, caught);
    show_instructions(function);
}

static void tour_debug_information(void) {
    begin_module("lines");
    LLVMDIBuilderRef d = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(d, NAMED("a \"b\".x"), NAMED("/source"));
    LLVMDIBuilderCreateCompileUnit(d, LLVMDWARFSourceLanguageRust, file, NAMED("tour"), 1, NAMED(""), 0, NAMED(""),
                                   LLVMDWARFEmissionFull, 0, 0, 0, NAMED(""), NAMED(""));
    LLVMMetadataRef whole = LLVMDIBuilderCreateBasicType(d, NAMED("int"), 32, 5, LLVMDIFlagZero),
                    range = LLVMDIBuilderGetOrCreateSubrange(d, 0, 4);
    LLVMMetadataRef types[] = {NULL, LLVMDIBuilderCreatePointerType(d, whole, 64, 0, 0, NAMED("")),
                               LLVMDIBuilderCreateVectorType(d, 128, 128, whole, &range, 1)};
    LLVMMetadataRef program =
        LLVMDIBuilderCreateFunction(d, file, NAMED("f"), NAMED("f"), file, 3,
                                    LLVMDIBuilderCreateSubroutineType(d, file, types, COUNT(types), LLVMDIFlagZero), 0,
                                    1, 4, LLVMDIFlagPrototyped, 0);
    LLVMSetSubprogram(begin_function("f", nothing, NULL, 0), program);
    LLVMSetCurrentDebugLocation2(b, LLVMDIBuilderCreateDebugLocation(
                                        context, 5, 7, LLVMDIBuilderCreateLexicalBlock(d, program, file, 4, 1), NULL));
    LLVMBuildRetVoid(b);
    LLVMSetCurrentDebugLocation2(b, NULL);
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, NAMED("Debug Info Version"),
                      LLVMValueAsMetadata(number(LLVMDebugMetadataVersion())));
    LLVMDIBuilderFinalize(d);
    LLVMDisposeDIBuilder(d);
    end_module();
}

// Prints where a fault is. What it is, each library says in its own words.
static LLVMModuleRef parse(const char *text) {
    LLVMModuleRef parsed = NULL;
    char *message = NULL;
    if (!LLVMParseIRInContext(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(NAMED(text), "text"), &parsed,
                              &message))
        return parsed;
    printf("%.*s\n", (int)(strstr(message, "error:") - message), message);
    LLVMDisposeMessage(message);
    return NULL;
}

static void count_diagnostic(LLVMDiagnosticInfoRef info, void *count) {
    *(int *)count += LLVMGetDiagInfoSeverity(info) == LLVMDSError;
}

static void tour_linking(void) {
    int errors = 0;
    LLVMContextSetDiagnosticHandler(context, count_diagnostic, &errors);
    module = parse("@a = weak global i32 1\n@b = global ptr @f\ndeclare i32 @f()\n");
    SHOW(LLVMLinkModules2(module,
                          parse("@a = global i32 2\ndefine i32 @f() {\n%x = load i32, ptr @a\nret i32 %x\n}\n")));
    SHOW(LLVMConstIntGetZExtValue(LLVMGetInitializer(LLVMGetNamedGlobal(module, "a"))));
    SHOW(LLVMGetInitializer(LLVMGetNamedGlobal(module, "b")) == LLVMGetNamedFunction(module, "f"));
    SHOW(LLVMIsDeclaration(LLVMGetNamedFunction(module, "f")));
    SHOW(LLVMLinkModules2(module, parse("@a = global i32 3\n")));
    SHOW(errors);
    LLVMDisposeModule(module);
}

static void tour_faults(void) {
    SHOW(!parse("define i32 @f() {\n  br label %next\nnext:\n  ret i32 %missing\n}\n"));
    SHOW(!parse("@p = global ptr @nowhere\n"));
    SHOW(!parse("define i32 @f(i64 %x) {\n  ret i32 %x\n}\n"));
    begin_module("faults");
    for (int fault = 0; fault < 7; fault++) {
        LLVMValueRef function = begin_function("f", i32, TYPES(i32, i64)), x = LLVMGetParam(function, 0);
        LLVMValueRef sum = LLVMBuildAdd(b, x, x, "");
        if (fault == 1) LLVMSetOperand(sum, 0, LLVMBuildAdd(b, x, number(1), ""));
        if (fault == 2) LLVMSetOperand(sum, 0, LLVMGetParam(function, 1));
        if (fault == 3) LLVMBuildPhi(b, i32, "");
        if (fault == 4) LLVMBuildUnreachable(b);
        if (fault != 5) LLVMBuildRet(b, fault == 6 ? LLVMGetParam(function, 1) : sum);
        SHOW(LLVMVerifyFunction(function, LLVMReturnStatusAction));
        SHOW(LLVMVerifyModule(module, LLVMReturnStatusAction, NULL));
        LLVMDeleteFunction(function);
    }
    // The context frees this module.
}

int main(void) {
    context = LLVMContextCreate();
    b = LLVMCreateBuilderInContext(context);
    nothing = LLVMVoidTypeInContext(context);
    i1 = LLVMInt1TypeInContext(context);
    i8 = LLVMInt8TypeInContext(context);
    i32 = LLVMInt32TypeInContext(context);
    i64 = LLVMInt64TypeInContext(context);
    f32 = LLVMFloatTypeInContext(context);
    f64 = LLVMDoubleTypeInContext(context);
    ptr = LLVMPointerTypeInContext(context, 0);
    v4i32 = LLVMVectorType(i32, 4);
    tour_types();
    tour_constants();
    begin_module("instructions");
    tour_memory();
    tour_editing();
    tour_globals();
    tour_edges();
    end_module();
    tour_debug_information();
    tour_linking();
    tour_faults();
    LLVMDisposeBuilder(b);
    LLVMContextDispose(context);
    return 0;
}

// Uses targets, MCJIT and LLJIT, and prints what it sees. The output must be the same with libLLVM and libriffle-llvm.
// With the argument `riffle` it tries what only riffle refuses or promises.
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SHOW(value) printf("%s: %s = %lld\n", __func__, #value, (long long)(value))

static void must(LLVMErrorRef error) {
    if (!error) return;
    (void)fprintf(stderr, "unexpected error: %s\n", LLVMGetErrorMessage(error));
    exit(EXIT_FAILURE);
}

static bool fails(LLVMErrorRef error) {
    LLVMConsumeError(error);
    return error;
}

static LLVMModuleRef parse(LLVMContextRef context, const char *text) {
    LLVMModuleRef module = NULL;
    char *message = NULL;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "text");
    if (LLVMParseIRInContext(context, buffer, &module, &message)) must(LLVMCreateStringError(message));
    return module;
}

static int call(uint64_t address, int argument) {
    return ((int (*)(int))(uintptr_t)address)(argument); // NOLINT(performance-no-int-to-ptr)
}

static int triple(int x) { return 3 * x; }

// ---- Targets

static void show_layout(LLVMContextRef context, LLVMTargetDataRef data) {
    LLVMModuleRef module =
        parse(context, "declare void @f(i1, i24, i64, i128, i200, half, double, x86_fp80, ptr, "
                       "ptr addrspace(270), <3 x float>, <8 x i32>, <5 x i1>, [3 x i24], {}, "
                       "{i8, i64, i16}, <{i8, i32}>, {i8, [2 x {i16, <2 x double>}], [0 x i32], i8})");
    for (LLVMValueRef each = LLVMGetFirstParam(LLVMGetFirstFunction(module)); each; each = LLVMGetNextParam(each)) {
        LLVMTypeRef type = LLVMTypeOf(each);
        printf(" %llu/%llu/%llu/%u/%u", LLVMSizeOfTypeInBits(data, type), LLVMStoreSizeOfType(data, type),
               LLVMABISizeOfType(data, type), LLVMABIAlignmentOfType(data, type),
               LLVMPreferredAlignmentOfType(data, type));
        for (unsigned i = 0; LLVMGetTypeKind(type) == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
            printf("@%llu:%u", LLVMOffsetOfElement(data, type, i),
                   LLVMElementAtOffset(data, type, LLVMOffsetOfElement(data, type, i)));
    }
    printf(" %u %d\n", LLVMPointerSize(data), LLVMByteOrder(data));
    LLVMDisposeModule(module);
    LLVMDisposeTargetData(data);
}

static void targets(LLVMContextRef context) {
    static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-unknown-linux-gnueabihf",
                                          "powerpc64le-unknown-linux-gnu", "powerpc64-unknown-linux-gnu"};
    LLVMTargetRef target = NULL;
    char *message = NULL;
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        SHOW(LLVMGetTargetFromTriple(triples[i], &target, &message));
        LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triples[i], "", "", LLVMCodeGenLevelDefault,
                                                               LLVMRelocPIC, LLVMCodeModelDefault);
        LLVMModuleRef module = parse(context, "define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }");
        LLVMMemoryBufferRef object = NULL, assembly = NULL;
        SHOW(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object));
        SHOW(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &assembly));
        const char *elf = LLVMGetBufferStart(object);
        printf("%s %s %.3s %d %d", LLVMGetTargetName(target), LLVMGetDataLayoutStr(module), elf + 1, elf[18], elf[19]);
        SHOW(memmem(LLVMGetBufferStart(assembly), LLVMGetBufferSize(assembly), "twice:", 6) != NULL);
        show_layout(context, LLVMCreateTargetDataLayout(machine));
        SHOW(LLVMTargetMachineEmitToFile(machine, module, "/no/such/folder/x.o", LLVMObjectFile, &message));
        LLVMDisposeMessage(message);
        LLVMDisposeMemoryBuffer(object);
        LLVMDisposeMemoryBuffer(assembly);
        LLVMDisposeModule(module);
        LLVMDisposeTargetMachine(machine);
    }
    static const char *const short_triples[] = {"x86_64-linux-gnu", "aarch64--linux", "x86_64-freebsd14",
                                                "x86_64-pc-linux-gnu", "arm"};
    for (size_t i = 0; i < COUNT_OF(short_triples); i++) {
        puts(message = LLVMNormalizeTargetTriple(short_triples[i]));
        LLVMDisposeMessage(message);
    }
    show_layout(context, LLVMCreateTargetData(""));
    show_layout(context, LLVMCreateTargetData("E-p:32:32:64-i64:64:128-f64:32-v256:64-a:32:64"));
    SHOW(LLVMGetTargetFromTriple("nonsense", &target, &message));
    LLVMDisposeMessage(message);
}

static void pipelines(LLVMContextRef context) {
    static const char *const texts[] = {"default<O3>", "function(sroa,loop-mssa(licm)),globaldce",
                                        "verify",      "instcombine<no-verify-fixpoint>,gvn",
                                        "nonsense",    "function(sroa",
                                        "sroa)",       "default<O9>",
                                        "sroa,,gvn",   ""};
    LLVMModuleRef module = parse(context, "define void @f() { ret void }");
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        printf("%s: %d\n", texts[i], fails(LLVMRunPasses(module, texts[i], NULL, options)));
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeModule(module);
}

// ---- Memory that is the client's. Its data lie on the heap, far from its code.

enum { CODE_ROOM = 1 << 16 };

static struct {
    uint8_t *code;
    size_t used;
    int finalized, destroyed;
} own;

static uint8_t *allocate_code(void *user, uintptr_t size, unsigned alignment, unsigned id, const char *name) {
    (void)user, (void)id, (void)name;
    if (!own.code)
        own.code = mmap(NULL, CODE_ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const size_t start = (own.used + alignment) / alignment * alignment;
    own.used = start + size;
    return own.code + start;
}

static uint8_t *allocate_data(void *user, uintptr_t size, unsigned alignment, unsigned id, const char *name,
                              LLVMBool is_constant) {
    static _Alignas(64) uint8_t data[CODE_ROOM];
    static size_t used;
    if (is_constant) return allocate_code(user, size, alignment, id, name);
    used += (size + 63) / 64 * 64;
    return data + sizeof data - used;
}

static LLVMBool finalize(void *user, char **message) {
    (void)user, (void)message;
    own.finalized++;
    return false;
}

static void destroy(void *user) { own.destroyed += user == &own; }
static void *create_context(void *user) { return user; }
static void notify_terminating(void *user) { SHOW(user == &own); }
static bool is_in_own_code(uint64_t address) { return address - (uintptr_t)own.code < CODE_ROOM; }

static const char counter[] =
    "@count = global i32 5  declare i32 @abs(i32)\n"
    "define i32 @bump(i32 %x) { %c = load i32, ptr @count  %a = call i32 @abs(i32 %x) nobuiltin\n"
    "  %d = add i32 %c, %a  store i32 %d, ptr @count  ret i32 %d }";

// Each needs the other, and both define the same weak variable.
static const char even[] = "@calls = weak global i32 0  declare i32 @odd(i32)\n"
                           "define i32 @even(i32 %n) { %c = atomicrmw add ptr @calls, i32 1 monotonic\n"
                           "  %z = icmp eq i32 %n, 0  br i1 %z, label %end, label %on  end: ret i32 %c\n"
                           "  on: %m = sub i32 %n, 1  %r = call i32 @odd(i32 %m)  ret i32 %r }";
static const char odd[] =
    "@calls = weak global i32 0  declare i32 @even(i32)  declare i32 @triple(i32)\n"
    "define i32 @odd(i32 %n) { %c = atomicrmw add ptr @calls, i32 1 monotonic\n"
    "  %m = sub i32 %n, 1  %r = call i32 @even(i32 %m)  %t = call i32 @triple(i32 %r)  ret i32 %t }";

// ---- MCJIT

static LLVMExecutionEngineRef engine_for(LLVMModuleRef module, LLVMMCJITMemoryManagerRef manager) {
    struct LLVMMCJITCompilerOptions options;
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    options.MCJMM = manager;
    options.NoFramePointerElim = !manager;
    LLVMExecutionEngineRef engine = NULL;
    char *message = NULL;
    if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message))
        must(LLVMCreateStringError(message));
    return engine;
}

static void mcjit_modules(LLVMContextRef context) {
    LLVMModuleRef second = parse(context, odd), removed = NULL;
    LLVMExecutionEngineRef engine = engine_for(parse(context, even), NULL);
    LLVMAddModule(engine, second);
    LLVMAddGlobalMapping(engine, LLVMGetNamedFunction(second, "triple"), (void *)triple);
    SHOW(call(LLVMGetFunctionAddress(engine, "even"), 4));
    SHOW(LLVMGetFunctionAddress(engine, "missing"));
    LLVMValueRef found = NULL;
    SHOW(LLVMFindFunction(engine, "odd", &found) || found != LLVMGetNamedFunction(second, "odd"));
    SHOW((uintptr_t)LLVMGetPointerToGlobal(engine, found) == LLVMGetFunctionAddress(engine, "odd"));
    SHOW(LLVMRemoveModule(engine, second, &removed, NULL) || removed != second);
    LLVMDisposeModule(second);
    SHOW(call(LLVMGetFunctionAddress(engine, "even"), 2));
    LLVMAddSymbol("added", (void *)triple);
    LLVMAddModule(engine, parse(context, "declare i32 @added(i32)\n"
                                         "define i32 @f(i32 %x) { %y = call i32 @added(i32 %x)  ret i32 %y }"));
    SHOW(call(LLVMGetFunctionAddress(engine, "f"), 14));
    LLVMDisposeExecutionEngine(engine);
}

static void mcjit_running(LLVMContextRef context) {
    LLVMModuleRef module = parse(
        context,
        "@state = global i32 1\n"
        "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @up, ptr null}]\n"
        "@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @down, ptr null}]\n"
        "define void @up() { store i32 2, ptr @state  ret void }  define void @down() { store i32 3, ptr @state  ret "
        "void }\n"
        "define double @half() { ret double 0.5 }  define i8 @minus() { ret i8 -3 }\n"
        "define i32 @main(i32 %n, ptr %v) { %p = getelementptr ptr, ptr %v, i32 1  %s = load ptr, ptr %p\n"
        "  %c = load i8, ptr %s  %w = zext i8 %c to i32  %r = add i32 %w, %n  ret i32 %r }");
    LLVMExecutionEngineRef engine = engine_for(module, NULL);
    const int *state =
        (const int *)(uintptr_t)LLVMGetGlobalValueAddress(engine, "state"); // NOLINT(performance-no-int-to-ptr)
    SHOW(*state);
    LLVMRunStaticConstructors(engine);
    SHOW(*state);
    LLVMGenericValueRef real = LLVMRunFunction(engine, LLVMGetNamedFunction(module, "half"), 0, NULL);
    LLVMGenericValueRef small = LLVMRunFunction(engine, LLVMGetNamedFunction(module, "minus"), 0, NULL);
    SHOW(8 * LLVMGenericValueToFloat(LLVMDoubleTypeInContext(context), real));
    SHOW(LLVMGenericValueToInt(small, true));
    SHOW(LLVMGenericValueIntWidth(small));
    LLVMDisposeGenericValue(real);
    LLVMDisposeGenericValue(small);
    const char *const arguments[] = {"program", "A", NULL};
    SHOW(LLVMRunFunctionAsMain(engine, LLVMGetNamedFunction(module, "main"), 2, arguments, arguments + 2));
    LLVMRunStaticDestructors(engine);
    SHOW(*state);
    LLVMDisposeExecutionEngine(engine);
}

static void mcjit_own_memory(LLVMContextRef context) {
    LLVMExecutionEngineRef engine =
        engine_for(parse(context, counter),
                   LLVMCreateSimpleMCJITMemoryManager(&own, allocate_code, allocate_data, finalize, destroy));
    const uint64_t bump = LLVMGetFunctionAddress(engine, "bump");
    SHOW(is_in_own_code(bump) && own.finalized);
    SHOW(call(bump, -2));
    SHOW(call(bump, 10));
    LLVMDisposeExecutionEngine(engine);
    SHOW(own.destroyed);
}

// ---- LLJIT

static LLVMErrorRef add_text(LLVMOrcLLJITRef jit, LLVMOrcResourceTrackerRef tracker, const char *text) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    LLVMOrcThreadSafeModuleRef module = LLVMOrcCreateNewThreadSafeModule(parse(context, text), owner);
    LLVMOrcDisposeThreadSafeContext(owner);
    return tracker ? LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, module)
                   : LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), module);
}

// 0 on an error.
static uint64_t find(LLVMOrcLLJITRef jit, const char *name) {
    LLVMOrcExecutorAddress address = 0;
    return fails(LLVMOrcLLJITLookup(jit, &address, name)) ? 0 : address;
}

static LLVMErrorRef generate_triple(LLVMOrcDefinitionGeneratorRef generator, void *user, LLVMOrcLookupStateRef *state,
                                    LLVMOrcLookupKind kind, LLVMOrcJITDylibRef dylib, LLVMOrcJITDylibLookupFlags flags,
                                    LLVMOrcCLookupSet names, size_t count) {
    (void)generator, (void)user, (void)state, (void)kind, (void)flags;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(LLVMOrcSymbolStringPoolEntryStr(names[i].Name), "triple") != 0) continue;
        LLVMOrcRetainSymbolStringPoolEntry(names[i].Name);
        LLVMOrcCSymbolMapPair pair = {names[i].Name, {(uintptr_t)triple, {LLVMJITSymbolGenericFlagsExported, 0}}};
        return LLVMOrcJITDylibDefine(dylib, LLVMOrcAbsoluteSymbols(&pair, 1));
    }
    return NULL;
}

static LLVMErrorRef count_module(void *count, LLVMModuleRef module) {
    ++*(int *)count;
    return LLVMGetNamedFunction(module, "vetoed") ? LLVMCreateStringError("vetoed") : NULL;
}

static LLVMErrorRef transform(void *count, LLVMOrcThreadSafeModuleRef *module,
                              LLVMOrcMaterializationResponsibilityRef duty) {
    (void)duty;
    return LLVMOrcThreadSafeModuleWithModuleDo(*module, count_module, count);
}

static void ignore_error(void *user, LLVMErrorRef error) { (void)user, LLVMConsumeError(error); }

static LLVMOrcLLJITRef make_jit(LLVMOrcLLJITBuilderRef builder) {
    LLVMOrcLLJITRef jit = NULL;
    must(LLVMOrcCreateLLJIT(&jit, builder));
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), ignore_error, NULL);
    return jit;
}

static void orc_modules(void) {
    LLVMOrcLLJITRef jit = make_jit(NULL);
    LLVMOrcJITDylibRef dylib = LLVMOrcLLJITGetMainJITDylib(jit);
    int transformed = 0;
    LLVMOrcIRTransformLayerSetTransform(LLVMOrcLLJITGetIRTransformLayer(jit), transform, &transformed);
    LLVMOrcJITDylibAddGenerator(dylib, LLVMOrcCreateCustomCAPIDefinitionGenerator(generate_triple, NULL, NULL));
    must(add_text(jit, NULL, even));
    must(add_text(jit, NULL, odd));
    must(add_text(jit, NULL, "define void @vetoed() { ret void }"));
    must(add_text(jit, NULL, "declare void @nowhere()  define void @lost() { call void @nowhere()  ret void }"));
    SHOW(transformed);
    SHOW(call(find(jit, "even"), 4));
    SHOW(transformed);
    SHOW(fails(add_text(jit, NULL, even)));
    SHOW(find(jit, "vetoed") || find(jit, "lost") || find(jit, "missing") || find(jit, "labs"));
    LLVMOrcDefinitionGeneratorRef process = NULL;
    must(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&process, LLVMOrcLLJITGetGlobalPrefix(jit), NULL, NULL));
    LLVMOrcJITDylibAddGenerator(dylib, process);
    SHOW(call(find(jit, "abs"), -8));
    must(LLVMOrcDisposeLLJIT(jit));
}

static void orc_trackers(void) {
    LLVMOrcLLJITRef jit = make_jit(NULL);
    LLVMOrcJITDylibRef dylib = LLVMOrcLLJITGetMainJITDylib(jit);
    LLVMOrcResourceTrackerRef first = LLVMOrcJITDylibCreateResourceTracker(dylib),
                              second = LLVMOrcJITDylibCreateResourceTracker(dylib);
    must(add_text(jit, first, counter));
    SHOW(call(find(jit, "bump"), 1));
    LLVMOrcResourceTrackerTransferTo(first, second);
    LLVMOrcReleaseResourceTracker(first);
    SHOW(call(find(jit, "bump"), 1));
    must(LLVMOrcResourceTrackerRemove(second));
    SHOW(find(jit, "bump"));
    LLVMOrcReleaseResourceTracker(second);
    must(add_text(jit, NULL, counter));
    SHOW(call(find(jit, "bump"), 1));
    must(LLVMOrcJITDylibClear(dylib));
    SHOW(find(jit, "count"));
    must(LLVMOrcDisposeLLJIT(jit));
}

static LLVMOrcObjectLayerRef create_layer(void *user, LLVMOrcExecutionSessionRef session, const char *name) {
    (void)name;
    return LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
        session, user, create_context, notify_terminating, allocate_code, allocate_data, finalize, destroy);
}

static void orc_own_memory(void) {
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, &own);
    LLVMOrcLLJITRef jit = make_jit(builder);
    must(add_text(jit, NULL, counter));
    SHOW(is_in_own_code(find(jit, "bump")));
    SHOW(call(find(jit, "bump"), -4));
    must(LLVMOrcJITDylibClear(LLVMOrcLLJITGetMainJITDylib(jit)));
    SHOW(own.destroyed);
    must(LLVMOrcDisposeLLJIT(jit));
}

// Adds, runs and removes a function whose name and value are its own.
static bool cycle(LLVMOrcLLJITRef jit, const void *owner, int number) {
    char name[40], text[200];
    (void)snprintf(name, sizeof name, "f%p_%d", owner, number);
    (void)snprintf(text, sizeof text, "define i32 @%s(i32 %%x) { %%y = mul i32 %%x, %d  ret i32 %%y }", name, number);
    LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
    must(add_text(jit, tracker, text));
    const bool is_right = call(find(jit, name), 7) == 7 * number;
    must(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
    return is_right;
}

// On a JIT of its own, and on a shared one, which LLVM's does not survive.
static void *work(void *shared) {
    LLVMOrcLLJITRef jit = make_jit(NULL);
    bool is_right = true;
    for (int i = 0; i < 20; i++) is_right &= cycle(i % 2 ? jit : shared, &jit, i);
    must(LLVMOrcDisposeLLJIT(jit));
    return is_right ? shared : NULL;
}

static void orc_threads(void) {
    LLVMOrcLLJITRef jit = make_jit(NULL);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) (void)pthread_create(&threads[i], NULL, work, jit);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        SHOW(pthread_join(threads[i], &result) == 0 && result);
    }
    must(LLVMOrcDisposeLLJIT(jit));
}

// ---- riffle alone

static void show_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *user) {
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    printf("%s: %s\n", (const char *)user, text);
    LLVMDisposeMessage(text);
}

static void show_error(const char *label, LLVMErrorRef error) {
    char *text = LLVMGetErrorMessage(error);
    printf("%s: %s\n", label, text);
    LLVMDisposeErrorMessage(text);
}

static void refusals(LLVMContextRef context) {
    static const char text[] = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                               "define i32 @f() { %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()  ret i32 %x }";
    LLVMOrcLLJITRef jit = make_jit(NULL);
    LLVMOrcExecutorAddress address = 0;
    must(add_text(jit, NULL, text));
    show_error("lookup", LLVMOrcLLJITLookup(jit, &address, "f"));
    must(LLVMOrcDisposeLLJIT(jit));

    LLVMModuleRef module = parse(context, text);
    show_error("passes", LLVMRunPasses(module, "asan", NULL, NULL));
    LLVMExecutionEngineRef engine = engine_for(module, NULL);
    LLVMContextSetDiagnosticHandler(context, show_diagnostic, "handler");
    char *message = NULL;
    SHOW(LLVMGetFunctionAddress(engine, "f"));
    if (LLVMExecutionEngineGetErrMsg(engine, &message)) printf("engine: %s\n", message);
    LLVMDisposeMessage(message);
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(LLVMGetExecutionEngineTargetMachine(engine), module, LLVMObjectFile,
                                            &message, &buffer))
        printf("emit: %s\n", message);
    LLVMDisposeMessage(message);
    LLVMDisposeExecutionEngine(engine);
}

static void any_arguments(LLVMContextRef context) {
    LLVMModuleRef module =
        parse(context,
              "define internal fastcc float @f(i8 signext %a, double %b) {\n"
              "  %x = sitofp i8 %a to float  %y = fptrunc double %b to float  %z = fmul float %x, %y  ret float %z }");
    LLVMExecutionEngineRef engine = engine_for(module, NULL);
    LLVMGenericValueRef values[3] = {
        LLVMCreateGenericValueOfInt(LLVMInt8TypeInContext(context), (unsigned long long)-6, true),
        LLVMCreateGenericValueOfFloat(LLVMDoubleTypeInContext(context), 2.5)};
    values[2] = LLVMRunFunction(engine, LLVMGetFirstFunction(module), 2, values);
    const double product = LLVMGenericValueToFloat(LLVMFloatTypeInContext(context), values[2]);
    SHOW(product);
    for (size_t i = 0; i < 3; i++) LLVMDisposeGenericValue(values[i]);
    LLVMDisposeExecutionEngine(engine);
}

static void flat_memory(void) {
    LLVMOrcLLJITRef jit = make_jit(NULL);
    size_t before = 0;
    for (int i = 0; i < 1200 && cycle(jit, &jit, i); i++)
        if (i == 200) before = mallinfo2().uordblks;
    const bool is_flat = mallinfo2().uordblks < before + 8000;
    SHOW(is_flat);
    must(LLVMOrcDisposeLLJIT(jit));
}

int main(int count, char **arguments) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMLinkInMCJIT();
    LLVMContextRef context = LLVMContextCreate();
    if (count > 1 && strcmp(arguments[1], "riffle") == 0) {
        any_arguments(context);
        refusals(context);
        orc_threads();
        flat_memory();
    } else {
        targets(context);
        pipelines(context);
        mcjit_modules(context);
        mcjit_running(context);
        mcjit_own_memory(context);
        orc_modules();
        orc_trackers();
        orc_own_memory();
    }
    LLVMContextDispose(context);
}

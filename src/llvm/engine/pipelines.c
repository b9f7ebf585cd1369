// Pass pipelines, new and legacy. An optimisation may change nothing, so none of these touches the graph: they raise
// the level at which riffle will compile the module. A pass that would change what the module means is refused.
#include "base/bits.h"
#include "base/word_list.h"
#include "llvm/engine/errors.h"
#include "llvm/lower/lower.h"

// The level that a pass asks for, unless it names one.
enum { USUAL_LEVEL = 2 };

static const char optimizations[] =
    "adce aggressive-instcombine alignment-from-assumptions argpromotion attributor attributor-cgscc bdce "
    "break-crit-edges called-value-propagation callsite-splitting chr consthoist constmerge constraint-elimination "
    "correlated-propagation dce deadargelim dfa-jump-threading div-rem-pairs dse early-cse elim-avail-extern "
    "fix-irreducible flatten-cfg float2int function-attrs globaldce globalopt gvn gvn-hoist gvn-sink indvars "
    "infer-address-spaces infer-alignment inferattrs inline instcombine instsimplify ipsccp irce jump-threading lcssa "
    "libcalls-shrinkwrap licm lnicm load-store-vectorizer loop-deletion loop-distribute loop-flatten loop-fusion "
    "loop-idiom loop-instsimplify loop-interchange loop-load-elim loop-predication loop-reduce loop-rotate "
    "loop-simplify loop-simplifycfg loop-sink loop-unroll loop-unroll-and-jam loop-unroll-full loop-vectorize "
    "loop-versioning mem2reg memcpyopt mergefunc mergeicmps mergereturn mldst-motion module-inline nary-reassociate "
    "newgvn partial-inliner partially-inline-libcalls reassociate rpo-function-attrs scalarizer sccp "
    "separate-const-offset-from-gep simple-loop-unswitch simplifycfg sink slp-vectorizer slsr speculative-execution "
    "sroa tailcallelim vector-combine";

// Those that group others, and those whose work riffle does at every level or needs no one to do.
static const char neutral_passes[] =
    "module cgscc function loop loop-mssa repeat devirt require invalidate no-op-module no-op-cgscc no-op-function "
    "no-op-loop always-inline coro-cleanup coro-early coro-elide coro-split lower-constant-intrinsics lower-expect "
    "lower-switch lowerswitch scalarize-masked-mem-intrin strip-dead-prototypes strip-dead-debug-info "
    "unreachableblockelim";

static const char whole_pipelines[] = "default lto lto-pre-link thinlto thinlto-pre-link fatlto-pre-link";

typedef struct {
    uint32_t level;
    bool verifies;
} Pipeline;

// `options` is at what follows the name.
static char *add_pass(Pipeline *pipeline, const char *name, size_t length, const char *options) {
    if (word_list_has(whole_pipelines, name, length)) {
        if (strncmp(options, "<O", 2) != 0 || !options[2] || !strchr("0123sz", options[2]))
            return heap_format("the pipeline '%.*s' needs a level, such as <O2>", (int)length, name);
        pipeline->level = max_u32(pipeline->level, options[2] <= '3' ? (uint32_t)(options[2] - '0') : USUAL_LEVEL);
    } else if (word_list_has(optimizations, name, length)) {
        pipeline->level = max_u32(pipeline->level, USUAL_LEVEL);
    } else if (word_list_has("verify", name, length)) {
        pipeline->verifies = true;
    } else if (!length || !word_list_has(neutral_passes, name, length)) {
        return heap_format("unknown pass name '%.*s': riffle takes only those that optimise", (int)length, name);
    }
    return NULL;
}

static char *read_pipeline(Pipeline *pipeline, const char *text) {
    uint32_t depth = 0;
    for (const char *at = text;; at++) {
        const size_t length = strcspn(at, "<(),");
        char *message = add_pass(pipeline, at, length, at + length);
        if (message) return message;
        at += length;
        if (*at == '<' && strchr(at, '>')) at = strchr(at, '>') + 1;
        for (; *at == ')' && depth; at++) depth--;
        depth += *at == '(';
        if (!*at && !depth) return NULL;
        if (*at != '(' && *at != ',') return heap_format("invalid pipeline '%s'", text);
    }
}

// As in LLVM, a pass that finds a broken module is fatal. Returns that nothing has changed.
static LLVMBool run_pipeline(Pipeline pipeline, LLVMModuleRef module, LLVMValueRef function) {
    module->pipeline_level = (uint8_t)max_u32(module->pipeline_level, pipeline.level);
    char *message = pipeline.verifies ? verify_graph(module, function) : NULL;
    if (message) fatal_error("broken module found: %s", message);
    return 0;
}

struct LLVMOpaquePassBuilderOptions {
    bool verifies;
};

static LLVMErrorRef run_text(const char *text, LLVMPassBuilderOptionsRef options, LLVMModuleRef module,
                             LLVMValueRef function) {
    Pipeline pipeline = {.verifies = options && options->verifies};
    char *message = read_pipeline(&pipeline, text);
    if (!message) (void)run_pipeline(pipeline, module, function);
    return as_error(message);
}

LLVMErrorRef LLVMRunPasses(LLVMModuleRef module, const char *text, LLVMTargetMachineRef machine,
                           LLVMPassBuilderOptionsRef options) {
    (void)machine;
    return run_text(text, options, module, NULL);
}

LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef function, const char *text, LLVMTargetMachineRef machine,
                                     LLVMPassBuilderOptionsRef options) {
    (void)machine;
    return run_text(text, options, as_global(function)->module, function);
}

LLVMPassBuilderOptionsRef LLVMCreatePassBuilderOptions(void) {
    return heap_allocate(sizeof(struct LLVMOpaquePassBuilderOptions));
}

void LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef options) { free(options); }

void LLVMPassBuilderOptionsSetVerifyEach(LLVMPassBuilderOptionsRef options, LLVMBool verifies) {
    options->verifies = verifies;
}

struct LLVMOpaquePassManager {
    Pipeline pipeline;
};

LLVMPassManagerRef LLVMCreatePassManager(void) { return heap_allocate(sizeof(struct LLVMOpaquePassManager)); }
void LLVMDisposePassManager(LLVMPassManagerRef manager) { free(manager); }
void LLVMAddVerifierPass(LLVMPassManagerRef manager) { manager->pipeline.verifies = true; }

LLVMPassManagerRef LLVMCreateFunctionPassManagerForModule(LLVMModuleRef module) {
    (void)module;
    return LLVMCreatePassManager();
}

LLVMBool LLVMInitializeFunctionPassManager(LLVMPassManagerRef manager) {
    (void)manager;
    return 0;
}

LLVMBool LLVMFinalizeFunctionPassManager(LLVMPassManagerRef manager) {
    return LLVMInitializeFunctionPassManager(manager);
}

LLVMBool LLVMRunPassManager(LLVMPassManagerRef manager, LLVMModuleRef module) {
    return run_pipeline(manager->pipeline, module, NULL);
}

LLVMBool LLVMRunFunctionPassManager(LLVMPassManagerRef manager, LLVMValueRef function) {
    return run_pipeline(manager->pipeline, as_global(function)->module, function);
}

void LLVMAddAnalysisPasses(LLVMTargetMachineRef machine, LLVMPassManagerRef manager) { (void)machine, (void)manager; }

static void raise_level(LLVMPassManagerRef manager, uint32_t level) {
    manager->pipeline.level = max_u32(manager->pipeline.level, level);
}

struct LLVMOpaquePassManagerBuilder {
    uint32_t level;
};

LLVMPassManagerBuilderRef LLVMPassManagerBuilderCreate(void) {
    LLVMPassManagerBuilderRef builder = heap_allocate(sizeof *builder);
    builder->level = USUAL_LEVEL;
    return builder;
}

void LLVMPassManagerBuilderDispose(LLVMPassManagerBuilderRef builder) { free(builder); }

void LLVMPassManagerBuilderSetOptLevel(LLVMPassManagerBuilderRef builder, unsigned level) {
    builder->level = min_u32(level, LLVMCodeGenLevelAggressive);
}

void LLVMPassManagerBuilderPopulateModulePassManager(LLVMPassManagerBuilderRef builder, LLVMPassManagerRef manager) {
    raise_level(manager, builder->level);
}

void LLVMPassManagerBuilderPopulateFunctionPassManager(LLVMPassManagerBuilderRef builder, LLVMPassManagerRef manager) {
    raise_level(manager, builder->level);
}

void LLVMAddScalarReplAggregatesPassSSA(LLVMPassManagerRef manager) { raise_level(manager, USUAL_LEVEL); }

// clang-format off
#define TUNING(Owner, name, Type) void LLVM##Owner##name(LLVM##Owner##Ref owner, Type value) { (void)owner, (void)value; }
#define OPTION(name, Type) TUNING(PassBuilderOptions, Set##name, Type)
#define PASS(name, level) void LLVMAdd##name##Pass(LLVMPassManagerRef manager) { raise_level(manager, level); }
#define OPTIMIZATION(name) PASS(name, USUAL_LEVEL)

OPTION(DebugLogging, LLVMBool) OPTION(AAPipeline, const char *) OPTION(LoopInterleaving, LLVMBool)
OPTION(LoopVectorization, LLVMBool) OPTION(SLPVectorization, LLVMBool) OPTION(LoopUnrolling, LLVMBool)
OPTION(ForgetAllSCEVInLoopUnroll, LLVMBool) OPTION(LicmMssaOptCap, unsigned) OPTION(CallGraphProfile, LLVMBool)
OPTION(LicmMssaNoAccForPromotionCap, unsigned) OPTION(MergeFunctions, LLVMBool) OPTION(InlinerThreshold, int)

TUNING(PassManagerBuilder, SetSizeLevel, unsigned) TUNING(PassManagerBuilder, SetDisableUnitAtATime, LLVMBool)
TUNING(PassManagerBuilder, SetDisableUnrollLoops, LLVMBool) TUNING(PassManagerBuilder, UseInlinerWithThreshold, unsigned)
TUNING(PassManagerBuilder, SetDisableSimplifyLibCalls, LLVMBool)

PASS(AlwaysInliner, 0) PASS(BasicAliasAnalysis, 0) PASS(LowerConstantIntrinsics, 0) PASS(LowerExpectIntrinsic, 0)
PASS(LowerSwitch, 0) PASS(ScopedNoAliasAA, 0) PASS(StripDeadPrototypes, 0) PASS(TypeBasedAliasAnalysis, 0)

OPTIMIZATION(AggressiveDCE) OPTIMIZATION(AggressiveInstCombiner) OPTIMIZATION(AlignmentFromAssumptions)
OPTIMIZATION(BitTrackingDCE) OPTIMIZATION(CFGSimplification) OPTIMIZATION(CalledValuePropagation)
OPTIMIZATION(ConstantMerge) OPTIMIZATION(CorrelatedValuePropagation) OPTIMIZATION(DCE) OPTIMIZATION(DeadArgElimination)
OPTIMIZATION(DeadStoreElimination) OPTIMIZATION(EarlyCSE) OPTIMIZATION(EarlyCSEMemSSA) OPTIMIZATION(FunctionAttrs)
OPTIMIZATION(FunctionInlining) OPTIMIZATION(GVN) OPTIMIZATION(GlobalDCE) OPTIMIZATION(GlobalOptimizer)
OPTIMIZATION(IPSCCP) OPTIMIZATION(IndVarSimplify) OPTIMIZATION(InstructionCombining) OPTIMIZATION(InstructionSimplify)
OPTIMIZATION(JumpThreading) OPTIMIZATION(LICM) OPTIMIZATION(LoopDeletion) OPTIMIZATION(LoopIdiom)
OPTIMIZATION(LoopReroll) OPTIMIZATION(LoopRotate) OPTIMIZATION(LoopUnroll) OPTIMIZATION(LoopUnrollAndJam)
OPTIMIZATION(LoopVectorize) OPTIMIZATION(MemCpyOpt) OPTIMIZATION(MergeFunctions) OPTIMIZATION(MergedLoadStoreMotion)
OPTIMIZATION(NewGVN) OPTIMIZATION(PartiallyInlineLibCalls) OPTIMIZATION(PromoteMemoryToRegister) OPTIMIZATION(PruneEH)
OPTIMIZATION(Reassociate) OPTIMIZATION(SCCP) OPTIMIZATION(SLPVectorize) OPTIMIZATION(ScalarReplAggregates)
OPTIMIZATION(Scalarizer) OPTIMIZATION(SimplifyLibCalls) OPTIMIZATION(TailCallElimination)
OPTIMIZATION(UnifyFunctionExitNodes)

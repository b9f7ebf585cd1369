// The handles and enumerations that the functions of LLVM's Core.h and its neighbours take. Their names and numbers
// are fixed by the programs that were compiled against LLVM's headers.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int LLVMBool;
typedef unsigned LLVMAttributeIndex, LLVMFastMathFlags, LLVMGEPNoWrapFlags;

typedef struct LLVMOpaqueContext *LLVMContextRef;
typedef struct LLVMOpaqueModule *LLVMModuleRef;
typedef struct LLVMOpaqueType *LLVMTypeRef;
typedef struct LLVMOpaqueValue *LLVMValueRef;
typedef struct LLVMOpaqueUse *LLVMUseRef;
typedef struct LLVMOpaqueBasicBlock *LLVMBasicBlockRef;
typedef struct LLVMOpaqueBuilder *LLVMBuilderRef;
typedef struct LLVMOpaqueMetadata *LLVMMetadataRef;
typedef struct LLVMOpaqueAttributeRef *LLVMAttributeRef;
typedef struct LLVMComdat *LLVMComdatRef;
typedef struct LLVMOpaqueMemoryBuffer *LLVMMemoryBufferRef;
typedef struct LLVMOpaqueDIBuilder *LLVMDIBuilderRef;
typedef struct LLVMOpaqueDbgRecord *LLVMDbgRecordRef;
typedef struct LLVMOpaqueDiagnosticInfo *LLVMDiagnosticInfoRef;

typedef void (*LLVMDiagnosticHandler)(LLVMDiagnosticInfoRef, void *);
typedef void (*LLVMFatalErrorHandler)(const char *);

typedef enum {
    NO_OPCODE,
#define OPCODE(name, number, spelling, class, op) LLVM##name = number,
#include "llvm/graph/opcodes.def"
#undef OPCODE
} LLVMOpcode;

// clang-format off
typedef enum {
    LLVMVoidTypeKind, LLVMHalfTypeKind, LLVMFloatTypeKind, LLVMDoubleTypeKind, LLVMX86_FP80TypeKind, LLVMFP128TypeKind,
    LLVMPPC_FP128TypeKind, LLVMLabelTypeKind, LLVMIntegerTypeKind, LLVMFunctionTypeKind, LLVMStructTypeKind,
    LLVMArrayTypeKind, LLVMPointerTypeKind, LLVMVectorTypeKind, LLVMMetadataTypeKind, LLVMTokenTypeKind = 16,
    LLVMScalableVectorTypeKind, LLVMBFloatTypeKind, LLVMX86_AMXTypeKind
} LLVMTypeKind;

typedef enum {
    LLVMArgumentValueKind, LLVMBasicBlockValueKind, LLVMFunctionValueKind = 5, LLVMGlobalAliasValueKind,
    LLVMGlobalIFuncValueKind, LLVMGlobalVariableValueKind, LLVMBlockAddressValueKind, LLVMConstantExprValueKind,
    LLVMConstantArrayValueKind, LLVMConstantStructValueKind, LLVMConstantVectorValueKind, LLVMUndefValueValueKind,
    LLVMConstantAggregateZeroValueKind, LLVMConstantDataArrayValueKind, LLVMConstantDataVectorValueKind,
    LLVMConstantIntValueKind, LLVMConstantFPValueKind, LLVMConstantPointerNullValueKind, LLVMConstantTokenNoneValueKind,
    LLVMMetadataAsValueValueKind, LLVMInlineAsmValueKind, LLVMInstructionValueKind, LLVMPoisonValueValueKind
} LLVMValueKind;

typedef enum {
    LLVMExternalLinkage, LLVMAvailableExternallyLinkage, LLVMLinkOnceAnyLinkage, LLVMLinkOnceODRLinkage,
    LLVMWeakAnyLinkage = 5, LLVMWeakODRLinkage, LLVMAppendingLinkage, LLVMInternalLinkage, LLVMPrivateLinkage,
    LLVMExternalWeakLinkage = 12, LLVMCommonLinkage = 14, LLVMLinkerPrivateLinkage, LLVMLinkerPrivateWeakLinkage
} LLVMLinkage;

typedef enum {
    LLVMIntEQ = 32, LLVMIntNE, LLVMIntUGT, LLVMIntUGE, LLVMIntULT, LLVMIntULE, LLVMIntSGT, LLVMIntSGE, LLVMIntSLT,
    LLVMIntSLE
} LLVMIntPredicate;

typedef enum {
    LLVMNotThreadLocal, LLVMGeneralDynamicTLSModel, LLVMLocalDynamicTLSModel, LLVMInitialExecTLSModel,
    LLVMLocalExecTLSModel
} LLVMThreadLocalMode;

typedef enum {
    LLVMAtomicOrderingNotAtomic, LLVMAtomicOrderingUnordered, LLVMAtomicOrderingMonotonic,
    LLVMAtomicOrderingAcquire = 4, LLVMAtomicOrderingRelease, LLVMAtomicOrderingAcquireRelease,
    LLVMAtomicOrderingSequentiallyConsistent
} LLVMAtomicOrdering;

typedef enum {
    LLVMFastMathAllowReassoc = 1, LLVMFastMathNoNaNs = 2, LLVMFastMathNoSignedZeros = 8,
    LLVMFastMathAllowContract = 32, LLVMFastMathAll = 127
} FastMathFlag;
// clang-format on

// These run from the first to the last, and graph/spellings.c names those between.
typedef enum { LLVMRealPredicateFalse, LLVMRealPredicateTrue = 15 } LLVMRealPredicate;
typedef enum { LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpFMinimum = 20 } LLVMAtomicRMWBinOp;
typedef enum { LLVMAnyComdatSelectionKind, LLVMSameSizeComdatSelectionKind = 4 } LLVMComdatSelectionKind;
typedef enum { LLVMModuleFlagBehaviorError, LLVMModuleFlagBehaviorAppendUnique = 5 } LLVMModuleFlagBehavior;
typedef enum { LLVMDefaultStorageClass, LLVMDLLExportStorageClass = 2 } LLVMDLLStorageClass;

typedef enum { LLVMDefaultVisibility, LLVMHiddenVisibility, LLVMProtectedVisibility } LLVMVisibility;
typedef enum { LLVMNoUnnamedAddr, LLVMLocalUnnamedAddr, LLVMGlobalUnnamedAddr } LLVMUnnamedAddr;
typedef enum { LLVMDWARFSourceLanguageC89, LLVMDWARFSourceLanguageBLISS = 36 } LLVMDWARFSourceLanguage;
typedef enum { LLVMDWARFEmissionNone, LLVMDWARFEmissionFull, LLVMDWARFEmissionLineTablesOnly } LLVMDWARFEmissionKind;
typedef enum { LLVMDIFlagZero } LLVMDIFlags;
typedef enum { LLVMDSError, LLVMDSWarning } LLVMDiagnosticSeverity;
typedef enum { LLVMInlineAsmDialectATT, LLVMInlineAsmDialectIntel } LLVMInlineAsmDialect;
typedef enum { LLVMAbortProcessAction, LLVMPrintMessageAction, LLVMReturnStatusAction } LLVMVerifierFailureAction;
typedef enum {
    LLVMTailCallKindNone,
    LLVMTailCallKindTail,
    LLVMTailCallKindMustTail,
    LLVMTailCallKindNoTail
} LLVMTailCallKind;

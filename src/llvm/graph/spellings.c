// What LLVM's text calls the members of the C API's enumerations.
#include "llvm/graph/graph.h"

#define SPELLINGS(name, first, ...)                                                                                    \
    static const char *const name##_list[] = {__VA_ARGS__};                                                            \
    const Spellings name##_spellings = {name##_list, first, COUNT_OF(name##_list)};

// clang-format off
SPELLINGS(linkage, 0, "external", "available_externally", "linkonce", "linkonce_odr", [LLVMWeakAnyLinkage] = "weak",
          "weak_odr", "appending", "internal", "private", [LLVMExternalWeakLinkage] = "extern_weak",
          [LLVMCommonLinkage] = "common")
SPELLINGS(visibility, 0, "default", "hidden", "protected")
SPELLINGS(storage, 1, "dllimport", "dllexport")
SPELLINGS(unnamed_address, 1, "local_unnamed_addr", "unnamed_addr")
SPELLINGS(thread_local, LLVMLocalDynamicTLSModel, "localdynamic", "initialexec", "localexec")
SPELLINGS(selection, 0, "any", "exactmatch", "largest", "nodeduplicate", "samesize")
SPELLINGS(convention, 0, "ccc", [8] = "fastcc", "coldcc", "ghccc", [13] = "anyregcc", "preserve_mostcc",
          "preserve_allcc", "swiftcc", "cxx_fast_tlscc", "tailcc", [20] = "swifttailcc", "preserve_nonecc",
          [64] = "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc",
          [78] = "x86_64_sysvcc", "win64cc", "x86_vectorcallcc")
SPELLINGS(tail, LLVMTailCallKindTail, "tail", "musttail", "notail")
SPELLINGS(ordering, 0, NULL, "unordered", "monotonic", [LLVMAtomicOrderingAcquire] = "acquire", "release", "acq_rel",
          "seq_cst")
SPELLINGS(update, 0, "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub",
          "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum")
SPELLINGS(integer_predicate, LLVMIntEQ, "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
SPELLINGS(float_predicate, 0, "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
          "ult", "ule", "une", "true")
SPELLINGS(type, 0, "void", "half", "float", "double", "x86_fp80", "fp128", "ppc_fp128", "label",
          [LLVMPointerTypeKind] = "ptr", [LLVMMetadataTypeKind] = "metadata", [LLVMTokenTypeKind] = "token",
          [LLVMBFloatTypeKind] = "bfloat", "x86_amx")
SPELLINGS(flag, 0, "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "inbounds", "nusw", "nuw", "nsw",
          "exact", "disjoint", "nneg", "samesign", "weak", "volatile", "sideeffect", "alignstack", "inteldialect",
          "unwind")
// clang-format on

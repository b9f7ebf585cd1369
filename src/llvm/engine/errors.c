// Error.h.
#include "llvm/engine/errors.h"

#include <string.h>

static const char string_error_type;

LLVMErrorTypeId LLVMGetStringErrorTypeId(void) { return &string_error_type; }
LLVMErrorTypeId LLVMGetErrorTypeId(LLVMErrorRef error) { return error ? &string_error_type : NULL; }
LLVMErrorRef LLVMCreateStringError(const char *message) { return as_error(heap_copy(message, strlen(message))); }
char *LLVMGetErrorMessage(LLVMErrorRef error) { return error ? as_message(error) : heap_copy("", 0); }
void LLVMDisposeErrorMessage(char *message) { free(message); }
void LLVMConsumeError(LLVMErrorRef error) { free(error); }

void LLVMCantFail(LLVMErrorRef error) {
    if (error) fatal_error("%s", as_message(error));
}

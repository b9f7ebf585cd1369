// What the files of the builder API share. They check handles, and leave all meaning and type checks to the lowering,
// which they take over from the module's text.
#pragma once

#include "api/context.h"
#include "lowering/module.h"

struct riffle_type_handle {
    const riffle_module *module;
    LlvmType type;
    uint32_t extension; // a ParamFlag, or 0
    bool is_variadic;
    riffle_type_kind kind;
    uint32_t member_count;
    const riffle_type *members; // one for a vector or an array; a function's result is last
};

struct riffle_value_handle {
    riffle_type type;
    Ref ref;
    SymbolId function;
    BlockId phi_block; // NO_BLOCK unless it is a phi
};

struct riffle_block_handle {
    const riffle_module *module;
    SymbolId function;
    BlockId id;
};

typedef struct Building {
    Arena scratch; // for the open function
    Interner type_keys;
    ARRAY(riffle_type) types; // by key
    SymbolId function;        // the open one, or NO_SYMBOL
    riffle_type function_type;
    LlvmValue *parameters;
    bool has_additions;   // since the module was last finished
    ErrorKind fault_kind; // of the misuse that broke the module
    char fault[ERROR_MESSAGE_SIZE];
} Building;

// Opens an entry point of the builder, which returns `failure` after a misuse, now or earlier.
#define BEGIN_BUILDING(module, failure)                                                                                \
    if (!(module) || (module)->is_broken) return failure;                                                              \
    if (API_FAILED((module)->context)) {                                                                               \
        break_module(module, __func__);                                                                                \
        return failure;                                                                                                \
    }

void break_module(riffle_module *module, const char *call);
void check_building_is_complete(const riffle_module *module);

// Readies what has been built for compiling.
void finish_building(riffle_module *module);

// These fail unless there is an open function, or an open block.
Lowering *in_module(riffle_module *module);
Lowering *in_function(riffle_module *module);
Lowering *in_block(riffle_module *module);

#define misuse(module, ...) fail(&(module)->context->errors, ERROR_INVALID, NO_POSITION, __VA_ARGS__)

// From a handle, which must be of this module or function, and back. `any_type` allows void and function types.
LlvmType any_type(const riffle_module *module, riffle_type type);
LlvmType value_type(const riffle_module *module, riffle_type type);
LlvmValue checked_value(const riffle_module *module, riffle_value value);
LlvmValue operand(const riffle_module *module, riffle_value value); // which the open block is about to use
riffle_type type_handle(riffle_module *module, LlvmType type);
struct riffle_value_handle *value_handle(riffle_module *module, LlvmValue value);

// Fails if the array is missing or too long.
uint32_t checked_count(const riffle_module *module, const void *items, size_t count, uint32_t most);
uint32_t checked_alignment(const riffle_module *module, uint32_t alignment);
uint32_t checked_enum(const riffle_module *module, uint32_t value, uint32_t count);

// For a function type, with room for `count` arguments, which have the types and attributes of its parameters.
Prototype prototype_of(riffle_module *module, riffle_type type, Argument **arguments, uint32_t count);

enum { MAX_BUILT_OPERANDS = 1 << 16 };

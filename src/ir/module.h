// A module: its symbols, with their functions and data, and the pools that its functions share.
#pragma once

#include "base/interner.h"
#include "ir/function.h"

typedef enum { ISA_X86_64, ISA_AARCH64, ISA_ARMV7, ISA_POWER } Isa;

// What a module assumes of its target.
typedef struct {
    Type pointer;
    bool big_endian;
    uint8_t largest_vector_alignment; // 0 if every vector is aligned to its size
    uint8_t wide_integer_alignment;   // of integers over 64 bits
    bool packs_i64, packs_double;     // they are aligned to 4 bytes, as in a module for i386
} DataLayout;

typedef enum {
    PARAM_SIGN_EXTENDED = 1 << 0,
    PARAM_ZERO_EXTENDED = 1 << 1,
    PARAM_STRUCT_RETURN = 1 << 2,
    PARAM_BY_VALUE = 1 << 3, // a pointer to `size` bytes, which the call copies
    PARAM_IN_ARRAY = 1 << 4, // a field of an argument whose type is an array
    PARAM_IN_STRUCT = 1 << 5,
    PARAM_VARIADIC = 1 << 6, // passed for a `...`
    PARAM_IN_REGISTER = 1 << 7,
    PARAM_IN_INTEGER_ARRAY = 1 << 8, // with PARAM_IN_ARRAY, if the array's own elements are integers
    PARAM_IS_IRREGULAR = 1 << 9,     // its argument, of few fields, holds an empty member or a vector of pointers
    PARAM_HALF_LANES = 1 << 10,      // its integer, or each of its lanes, holds such a float
    PARAM_BFLOAT_LANES = 1 << 11,
    PARAM_LONG_FLOAT_LANES = 1 << 12,
    PARAM_FLOAT_PAIR_LANES = 1 << 13,
    PARAM_HELD_FLOATS = PARAM_HALF_LANES | PARAM_BFLOAT_LANES | PARAM_LONG_FLOAT_LANES | PARAM_FLOAT_PAIR_LANES,
    PARAM_COPIES_ARRAY = 1 << 14, // with PARAM_BY_VALUE
    // Only in a module for another architecture.
    PARAM_IS_WHOLE = 1 << 16,         // it is `noundef`, which a piece of a struct never is
    PARAM_POINTS_TO_COPY = 1 << 17,   // it may be how its architecture passes a large struct or vector
    PARAM_ALWAYS_IN_MEMORY = 1 << 18, // of a struct that no ABI would put in float or result registers
} ParamFlag;

// A scalar or vector that is passed or returned. An aggregate is passed as one Param for each field.
typedef struct {
    Type type;
    uint32_t flags;         // ParamFlag
    uint32_t field, fields; // its place among the fields of its aggregate; 0 of 1 outside one
    uint32_t size;          // with PARAM_BY_VALUE
    uint32_t alignment;     // of a by-value copy, or from `alignstack`; else 0
    uint32_t offset;        // of a result in its aggregate's memory
} Param;

// A target treats those that it does not know as CONVENTION_C.
typedef enum { CONVENTION_C, CONVENTION_FAST, CONVENTION_COLD, CONVENTION_TAIL, CONVENTION_SOFT_FLOAT } Convention;

// For a call of a variadic function, `params` holds all that this call passes.
typedef struct Signature {
    const Param *params, *results;
    uint32_t param_count, result_count;
    Convention convention;
    bool is_variadic;
} Signature;

// A label is a private symbol within a function's code. If no OP_LABEL places it, the nth lies n bytes into that.
typedef enum { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS, SYMBOL_LABEL } SymbolKind;
typedef enum { LINKAGE_EXTERNAL, LINKAGE_WEAK, LINKAGE_COMMON, LINKAGE_INTERNAL, LINKAGE_PRIVATE } Linkage;
typedef enum { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } Visibility;
typedef enum { TLS_NONE, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } TlsModel;

// Part of an initializer: `size` bytes in the target's order or, if `bytes` is null, an address of that size.
typedef struct {
    uint64_t offset;
    uint32_t size;
    const uint8_t *bytes;
    SymbolId symbol;
    int64_t addend;
    bool is_relative; // the address minus that of this piece
    bool is_distance; // the address of a label minus that of `origin`, another of the same function
    SymbolId origin;
} DataPiece;

typedef struct Symbol {
    const char *name; // any bytes but zero
    Position position;
    SymbolKind kind;
    Linkage linkage; // an undefined symbol with LINKAGE_WEAK is `extern_weak`
    Visibility visibility;
    TlsModel tls;
    bool is_defined;
    bool is_dso_local;
    bool is_only_called_here; // a local function whose address is never taken
    bool is_constant;
    bool is_ifunc;                // an alias that stands for what its aliasee returns when the program is loaded
    bool is_referenced;           // an undefined symbol that is not is left out of the output
    bool is_runtime;              // a library call in the IR names it
    bool is_assembled;            // in an object's fork: assembly defines it
    bool is_only_in_assembly;     // and there: nothing else names it
    bool is_retained;             // it is in llvm.used, so the linker must keep it
    const char *section, *comdat; // or null
    uint32_t alignment;           // 0 for a function's default
    Function *function;
    uint64_t size;
    ARRAY(DataPiece) data; // by offset; what no piece covers is zero
    SymbolId aliasee;      // never another alias; of a label, its function
    int64_t alias_offset;  // of a label, its place among that function's `labels`
    IndexArray labels;
    bool has_type_hash, has_associate;
    uint32_t type_hash[2];                 // stands before a function's code, where -fsanitize=function looks for it
    SymbolId associate;                    // the linker keeps a variable just if it keeps this definition
    uint32_t warned_frame_size;            // a frame this large gets a warning, unless it is 0
    const char *call_error, *call_warning; // what a call of it reports, or null
} Symbol;

enum { DEFAULT_PRIORITY = 65535 }; // also the last

typedef struct {
    SymbolId function;
    SymbolId key; // or NO_SYMBOL; if the linker discards the key's comdat, the function does not run
    uint32_t priority;
    bool is_destructor;
} Initializer;

// Strings that an object carries for the linker and other tools.
typedef enum { NOTE_LIBRARIES, NOTE_LINKER_OPTIONS, NOTE_COMMAND_LINE, NOTE_COUNT } LinkerNote;

typedef struct AsmStatement AsmStatement; // ir/inline_assembly.h

// A line of the module's own assembly.
typedef struct {
    const char *text;
    Position position;
} AssemblyLine;

// What the user chooses for a module, where its IR is silent.
typedef struct {
    bool has_function_sections, has_data_sections, has_address_table;
    bool splits_multiply_adds, fuses_everywhere;
    uint32_t frame_flags; // FunctionFlag
} ModuleOptions;

struct Module {
    Arena *arena;
    DataLayout layout;
    ModuleOptions options;
    const char *source_name;     // from `source_filename`, or null
    bool is_executable;          // it has a "PIE Level", so its thread-locals are in the main program
    uint32_t noted_defences;     // Defence: those that the object claims
    uint32_t implied_defences;   // and those that every function gets
    bool probes_stack;           // in every function
    bool has_forbidden_callees;  // some symbol has a `call_error` or a `call_warning`
    ByteArray notes[NOTE_COUNT]; // each string ends with a zero byte
    Interner names;              // a name's number is its SymbolId
    ARRAY(Symbol) symbols;
    uint32_t inherited_symbols;    // in a fork: how many the original has
    IndexArray definitions;        // the defined functions' symbols, in source order
    uint32_t control_registers;    // a bit for each ControlRegister that the module uses
    uint32_t saturation_registers; // the same for those with a saturation flag that it reads
    ARRAY(Signature) signatures;
    ARRAY(Initializer) initializers;
    ARRAY(AssemblyLine) assembly;
    ARRAY(const AsmStatement *) statements; // of inline assembly
    ARRAY(DebugNode) debug;                 // empty, or the first stands for none
    Interner plain_groups;                  // the comdats of which the linker keeps every copy
    Interner pool; // constants' words, shuffle masks, and the bytes of constants that code loads
};

Module *module_create(Arena *arena, DataLayout layout);

// A module is frozen while it is compiled. Compiling needs more constants, signatures and runtime symbols, so each
// thread, and the object, adds those to a fork of its own. A fork shares each table with the original until it first
// adds to it, and must not change an entry that it inherits.
Module *module_fork(const Module *original, Arena *arena);

// Finds the symbol, or adds it as an undefined external function. Pointers to symbols go stale when one is added.
SymbolId module_symbol(Module *module, const char *name, size_t length);

// The same for what compiled code needs of the C library or the compiler's runtime. As with llc, a definition in the
// module takes its place, unless that is private: the linker never sees such a name.
SymbolId module_runtime_symbol(Module *module, const char *name);

// Copies the signature.
SignatureId module_add_signature(Module *module, const Signature *signature);

static inline Symbol *symbol_at(const Module *module, SymbolId id) { return &module->symbols.items[id]; }
static inline const Signature *signature_at(const Module *module, SignatureId id) {
    return &module->signatures.items[id];
}

static inline const DebugNode *debug_at(const Module *module, DebugId id) { return &module->debug.items[id]; }

static inline bool is_plain_group(const Module *module, const char *comdat) {
    return interner_find(&module->plain_groups, comdat, strlen(comdat)) != NOT_INTERNED;
}

// Whether the symbol is sure to be in the same executable or shared library as this module.
static inline bool symbol_binds_locally(const Symbol *symbol) {
    if (!symbol->is_defined && symbol->linkage == LINKAGE_WEAK) return false;
    return symbol->is_dso_local || symbol->linkage >= LINKAGE_INTERNAL || symbol->visibility != VISIBILITY_DEFAULT;
}

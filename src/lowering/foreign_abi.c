// Checks and adapts the calls across the edge of a module that was made for another architecture.
//
// A front end has already lowered structs, narrow integers and `va_list` for the architecture that it had in mind.
// Inside the module that does no harm, since both sides of a call agree. At the edge, each signature is either shown
// to be what the front end would have written for the target too, or mended, or refused.
#include "ir/known_bits.h"
#include "lowering/module_state.h"

#include <stdlib.h>

enum { FLOAT_REGISTERS = 8, MOST_HOMOGENEOUS_MEMBERS = 4, EXTENSIONS = PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED };

// A definition that other code may call, or a call that may reach other code.
typedef struct {
    Lowering *l;
    const Function *fn;
    const Node *call;     // null for the definition
    const Symbol *symbol; // what is defined or called; null for a call through a pointer
} Crossing;

// These take no function and give none, and each i32 that they take is an `int`.
static bool is_plain_c_function(const Symbol *symbol) {
    static const char names[][12] = {"_exit",   "abort",    "abs",     "atoi",     "bcmp",    "calloc",  "close",
                                     "exit",    "fflush",   "fprintf", "fputc",    "fputs",   "free",    "fseek",
                                     "fwrite",  "ldexp",    "ldexpf",  "malloc",   "memchr",  "memcmp",  "memcpy",
                                     "memmove", "memset",   "printf",  "putc",     "putchar", "puts",    "read",
                                     "realloc", "snprintf", "sprintf", "strchr",   "strcmp",  "strlen",  "strrchr",
                                     "strtol",  "strtoll",  "strtoul", "strtoull", "tolower", "toupper", "write"};
    for (uint32_t i = 0; symbol && !symbol->is_defined && i < COUNT_OF(names); i++)
        if (!strcmp(symbol->name, names[i])) return true;
    return symbol && !symbol->is_defined && symbol->is_runtime;
}

static bool is_main(const Symbol *symbol) { return symbol && !strcmp(symbol->name, "main"); }
static bool is_from(const Lowering *l, Isa isa) { return l->whole->origin.knows_home && l->whole->origin.home == isa; }
static bool knows_both_abis(const Lowering *l) { return l->whole->origin.knows_home && !l->module->layout.big_endian; }

static _Noreturn void refuse(const Crossing *c, const char *what, const char *remedy) {
    const Symbol *blamed = c->symbol ? c->symbol : symbol_at(c->fn->module, c->fn->symbol);
    fail(c->l->errors, ERROR_UNSUPPORTED, blamed->position, "%s'@%s' passes %s; %s",
         c->symbol ? "" : "a call through a pointer in ", blamed->name, what, remedy);
}

// Whether every ABI returns it in memory: it is too large for two registers, and not all of one float or vector type.
static bool is_always_in_memory(const Lowering *l, LlvmType type) {
    enum { LARGEST_HOMOGENEOUS = 128 };
    if (is_composite_kind(&l->types, type, COMPOSITE_UNDEFINED)) return false;
    const uint64_t size = type_layout(&l->types, type, l->position).size;
    if (size <= 16 || !is_composite(type)) return false;
    if (size > LARGEST_HOMOGENEOUS) return true;
    for (uint32_t i = 0; i < llvm_part_count(l, type); i++) {
        const LlvmType part = llvm_part_type(l, type, i).type;
        if (is_vector(part) || is_held_float(part)) continue;
        if (!is_float(held_type(part)) || part != llvm_part_type(l, type, 0).type) return true;
    }
    return false;
}

void llvm_note_noundef(Lowering *l, ParamAttributes *attributes) {
    attributes->flags |= PARAM_IS_WHOLE;
    l->whole->origin.has_front_end = l->whole->origin.marks_whole_values = true;
}

void llvm_note_dead_on_return(const Lowering *l, ParamAttributes *attributes) {
    if (!is_from(l, ISA_X86_64)) attributes->flags |= PARAM_POINTS_TO_COPY;
}

void llvm_note_type_in_memory(const Lowering *l, ParamAttributes *attributes, LlvmType type) {
    if (is_always_in_memory(l, type)) attributes->flags |= PARAM_ALWAYS_IN_MEMORY;
}

// This tells even in a module where no value happens to be `noundef`.
void llvm_note_producer(Lowering *l, const char *identity) {
    enum { FIRST_CLANG_WITH_NOUNDEF = 14 };
    static const char words[] = "clang version ";
    const char *found = strstr(identity, words);
    l->whole->origin.has_front_end = true;
    l->whole->origin.marks_whole_values |=
        found && strtoul(found + strlen(words), NULL, 10) >= FIRST_CLANG_WITH_NOUNDEF;
}

// Whether the fields of an aggregate mean the same struct, in the same registers, on both architectures.
static bool aggregate_travels(const Lowering *l, const Param *fields, uint32_t floats_before) {
    const uint32_t count = fields[0].fields;
    const Type first = fields[0].type, last = fields[count - 1].type;
    if (!knows_both_abis(l) || count > MOST_HOMOGENEOUS_MEMBERS) return false;
    if (!is_vector(last) && fields[count - 1].flags & PARAM_HELD_FLOATS) return false;
    // Only x86 looks for floats in a mixed struct, and the others' IR does not show them.
    if (!is_float(first) && !is_vector(first))
        return l->isa != ISA_X86_64 && first == TYPE_I64 && count <= 2 && !is_float(last) && !is_vector(last);
    for (uint32_t i = 1; i < count; i++)
        if (fields[i].type != first) return false;
    if (is_vector(first) && type_bytes(first) != 16) return false;
    if (l->whole->origin.home != ISA_X86_64 && l->isa != ISA_X86_64) return true;
    return count == 1 || (count == 2 && first == TYPE_F64 && floats_before + count <= FLOAT_REGISTERS);
}

// In x86's IR a pair of floats stands for a struct. Any other vector is a vector, but C passes only those of 16 bytes
// alike everywhere, and those of 8 on AArch64 and x86. IR that no front end has lowered means no C type by them.
static bool vector_travels(const Lowering *l, Type type) {
    if (type == vector_type(TYPE_F32, 2) && is_from(l, ISA_X86_64)) return false;
    if (type_bits(type) == 128 || !l->whole->origin.has_front_end) return true;
    return type_bits(type) == 64 && lane_count(type) > 1 && is_from(l, ISA_AARCH64) && l->isa == ISA_X86_64;
}

// x86's IR passes a small struct as two plain values, which only lack the `noundef` that clang gives all others.
static bool may_be_mixed_struct(const Lowering *l, const Param *first, const Param *second) {
    return is_from(l, ISA_X86_64) && l->whole->origin.marks_whole_values &&
           !((first->flags | second->flags) & ~(uint32_t)PARAM_VARIADIC) && first->type != second->type &&
           !is_vector(first->type) && !is_vector(second->type) && (is_float(first->type) || is_float(second->type));
}

static bool struct_in_memory_travels(const Lowering *l, const Param *param) {
    if (param->flags & PARAM_POINTS_TO_COPY) return false;
    if (!(param->flags & (PARAM_BY_VALUE | PARAM_STRUCT_RETURN))) return true;
    return knows_both_abis(l) && param->flags & PARAM_ALWAYS_IN_MEMORY &&
           (param->flags & PARAM_STRUCT_RETURN || l->isa != ISA_AARCH64);
}

// A call that an operation became, and so one that has the target's name for it.
static bool is_own_library_call(const Crossing *c) { return c->call && c->call->aux & CALL_IS_HELPER; }

static void check_shapes(const Crossing *c, const Param *params, uint32_t count) {
    static const char remedy[] = "pass it through a pointer, or give -foreign-signatures=as-written";
    const Lowering *l = c->l;
    uint32_t floats = 0;
    for (const Param *param = params; param < params + count; param++) {
        const bool is_field = param->flags & (PARAM_IN_ARRAY | PARAM_IN_STRUCT);
        if (!struct_in_memory_travels(l, param) || (is_field && !param->field && !aggregate_travels(l, param, floats)))
            refuse(c, "a struct by value, as the module's own architecture does", remedy);
        if (param->flags & (PARAM_LONG_FLOAT_LANES | PARAM_FLOAT_PAIR_LANES) && !is_own_library_call(c))
            refuse(c, "a float of more than 64 bits, which may be its own architecture's 'long double'",
                   "use 'double', or give -foreign-signatures=as-written");
        if (!is_field && is_vector(param->type) && !vector_travels(l, param->type))
            refuse(c, "a vector that is not of 128 bits, or a struct that has become one", remedy);
        if (param > params && may_be_mixed_struct(l, param - 1, param) && !is_plain_c_function(c->symbol))
            refuse(c, "two values without 'noundef', which may be the halves of a struct", remedy);
        floats += is_float(param->type) || param->flags & PARAM_HELD_FLOATS || is_vector(param->type);
    }
}

// Whether the target's C code counts on the sender to extend it. An `int` is read from a `...` at its own width.
static bool must_be_extended(Isa isa, const Param *param, bool is_result) {
    if (param->flags & (EXTENSIONS | PARAM_HELD_FLOATS | PARAM_IN_ARRAY | PARAM_IN_STRUCT | PARAM_VARIADIC))
        return false;
    if (param->type == TYPE_I32) return isa == ISA_POWER;
    if (param->type != TYPE_I8 && param->type != TYPE_I16) return param->type == TYPE_I1;
    return isa != ISA_AARCH64 && !(isa == ISA_X86_64 && is_result);
}

static bool is_never_negative(const Function *fn, const Node *sender, uint32_t index) {
    const Ref value = node_list(fn, sender).items[index];
    return known_unsigned_within(fn, value, lane_bits(type_of(fn, value)) - 1);
}

static bool sends_no_negative(const Crossing *c, uint32_t index) {
    if (c->call) return is_never_negative(c->fn, c->call, index);
    for (const Node *node = c->fn->nodes.items; node < c->fn->nodes.items + c->fn->nodes.count; node++)
        if (node->op == OP_RETURN && !is_never_negative(c->fn, node, index)) return false;
    return true;
}

static uint32_t extension_of(const Crossing *c, Type type, uint32_t index) {
    const ForeignAbi stated = c->l->whole->origin.stated;
    if (type == TYPE_I1) return PARAM_ZERO_EXTENDED;
    if (type == TYPE_I32 && (is_main(c->symbol) || is_plain_c_function(c->symbol))) return PARAM_SIGN_EXTENDED;
    if (stated.extension) return stated.extension;
    if (sends_no_negative(c, index)) return PARAM_ZERO_EXTENDED;
    if (!stated.is_as_written)
        refuse(c, "an integer without 'signext' or 'zeroext', one of which this target needs",
               "add it, or give -foreign-integers=signed or unsigned");
    return 0;
}

// What is sent gets the extension that the target needs. What is received is not trusted to have the one that the
// module's own architecture promises.
static SignatureId adapt(const Crossing *c, SignatureId id) {
    Lowering *l = c->l;
    Signature signature = *signature_at(l->module, id);
    if (!l->whole->origin.stated.is_as_written) {
        check_shapes(c, signature.params, signature.param_count);
        check_shapes(c, signature.results, signature.result_count);
    }
    Param *params = ARENA_NEW(l->scratch, Param, signature.param_count);
    Param *results = ARENA_NEW(l->scratch, Param, signature.result_count);
    for (uint32_t i = 0; i < signature.param_count; i++) params[i] = signature.params[i];
    for (uint32_t i = 0; i < signature.result_count; i++) results[i] = signature.results[i];
    Param *sent = c->call ? params : results, *received = c->call ? results : params;
    for (uint32_t i = 0; i < (c->call ? signature.param_count : signature.result_count); i++)
        if (must_be_extended(l->isa, &sent[i], !c->call)) sent[i].flags |= extension_of(c, sent[i].type, i);
    for (uint32_t i = 0; i < (c->call ? signature.result_count : signature.param_count); i++)
        if (!l->whole->origin.stated.is_as_written) received[i].flags &= ~(uint32_t)EXTENSIONS;
    signature.params = params;
    signature.results = results;
    id = llvm_intern_signature(l, &signature);
    arena_reset(l->scratch);
    return id;
}

static bool is_standard_stream(const Symbol *symbol) {
    return !strcmp(symbol->name, "stdin") || !strcmp(symbol->name, "stdout") || !strcmp(symbol->name, "stderr");
}

// Whether the address of a function can enter or leave the module. It cannot in a whole program that uses only
// plain parts of the C library.
static bool can_exchange_pointers(const Lowering *l) {
    const Module *module = l->module;
    for (SymbolId id = 0; id < l->whole->globals.count; id++) {
        const Symbol *symbol = symbol_at(module, id);
        if (is_llvm_name(symbol->name)) continue;
        if (symbol->is_defined) {
            const bool is_too_small =
                symbol->kind == SYMBOL_VARIABLE && symbol->size < type_bytes(module->layout.pointer);
            if (symbol->linkage < LINKAGE_INTERNAL && !is_main(symbol) && !is_too_small) return true;
        } else if (symbol->is_referenced && !is_standard_stream(symbol)) {
            if (!is_plain_c_function(symbol) || global_at(l, id)->is_named_directly) return true;
        }
    }
    return false;
}

// Another module's copy of a weak definition may take its place.
static void adapt_calls(Lowering *l, Function *fn, bool exchanges_pointers) {
    for (Node *call = fn->nodes.items; call < fn->nodes.items + fn->nodes.count; call++) {
        if (call->op != OP_CALL) continue;
        const Node *callee = node_at(fn, call->args[0]);
        const Symbol *symbol = callee->op == OP_SYMBOL ? symbol_at(l->module, callee->args[0]) : NULL;
        if (symbol ? !symbol->is_defined || symbol->linkage == LINKAGE_WEAK : exchanges_pointers)
            call->args[2] = adapt(&(Crossing){l, fn, call, symbol}, call->args[2]);
    }
}

void adapt_foreign_calls(Lowering *l) {
    const Module *module = l->module;
    const bool exchanges_pointers = can_exchange_pointers(l);
    for (uint32_t i = l->whole->first_definition; i < module->definitions.count; i++) {
        const SymbolId id = module->definitions.items[i];
        const Symbol *symbol = symbol_at(module, id);
        Function *fn = symbol->function;
        if (symbol->linkage < LINKAGE_INTERNAL || (exchanges_pointers && global_at(l, id)->is_named_directly))
            fn->signature = adapt(&(Crossing){l, fn, NULL, symbol}, fn->signature);
        adapt_calls(l, fn, exchanges_pointers);
    }
    // Calls that are added later are the target's own, and must not trust what these promise.
    for (SymbolId id = 0; id < l->whole->globals.count; id++) global_at(l, id)->prototype = NULL;
}

void refuse_va_lists(const Lowering *l) {
    const Module *module = l->module;
    for (uint32_t i = l->whole->first_definition; i < module->definitions.count; i++) {
        const Function *fn = symbol_at(module, module->definitions.items[i])->function;
        for (Ref ref = 1; ref < fn->nodes.count; ref++)
            if (op_of(fn, ref) == OP_VA_START || op_of(fn, ref) == OP_VA_COPY)
                function_fail(fn, ERROR_UNSUPPORTED, "its 'va_list' is laid out for the module's own %s, not this one",
                              l->is_foreign ? "architecture" : "system");
    }
}

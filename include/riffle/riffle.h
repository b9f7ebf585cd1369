/* riffle: a small, fast SIMD compiler for LLVM IR.
 *
 * Make a context, choose a target on it, make a module, then emit the module or load it into this process.
 *
 * Errors: a call that fails returns NULL or false, and riffle_last_error says why. The library never prints, exits
 * or aborts.
 * Threads: a context, with all that was made from it, is for one thread at a time. Separate contexts may be used
 * at once.
 * Callbacks must not call the library with the context that called them.
 * Strings are copied, and every `_free` function accepts NULL. */
#ifndef RIFFLE_RIFFLE_H
#define RIFFLE_RIFFLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Such as "0.1.0". */
const char *riffle_version(void);

/* ---- Contexts and errors ---- */

/* Holds the settings, the last error, and working memory that one compilation leaves for the next. */
typedef struct riffle_context riffle_context;

/* Returns NULL if memory has run out. */
riffle_context *riffle_context_create(void);

/* Free its modules first. */
void riffle_context_free(riffle_context *context);

typedef enum {
    RIFFLE_OK,
    RIFFLE_INVALID,     /* the input is wrong, or a call was misused */
    RIFFLE_UNSUPPORTED, /* the input may be right, but riffle does not compile it */
    RIFFLE_LIMIT,       /* the input is too large in some respect */
    RIFFLE_OUT_OF_MEMORY,
    RIFFLE_INTERNAL /* a fault in riffle */
} riffle_error_kind;

/* An error or a warning. The library owns it, and later versions may add fields at its end. */
typedef struct {
    riffle_error_kind kind; /* RIFFLE_OK for a warning */
    const char *message;
    uint32_t line, column;   /* in the IR text, from 1, the column in bytes; both 0 if there is no such place */
    const char *source_line; /* that line, without its line ending; else "" */
} riffle_diagnostic;

/* The error of the latest call that failed, or one of kind RIFFLE_OK. It lasts until the next call fails. */
const riffle_diagnostic *riffle_last_error(const riffle_context *context);

/* Warnings are dropped unless there is a handler. The diagnostic lasts until the handler returns. */
typedef void riffle_warning_handler(void *user, const riffle_diagnostic *warning);
void riffle_on_warning(riffle_context *context, riffle_warning_handler *handler, void *user);

/* Shows each function after each pass, in riffle's own IR or as machine code. The text is for people, and its form may
 * change. */
typedef void riffle_stage_handler(void *user, const char *stage, const char *text);
void riffle_on_stage(riffle_context *context, riffle_stage_handler *handler, void *user);

/* Gives the time that a pass has just taken, on one function or on the whole module. The name is a constant string.
 * While there is a handler for stages or for times, riffle compiles on the calling thread alone. */
typedef void riffle_time_handler(void *user, const char *stage, double seconds);
void riffle_on_time(riffle_context *context, riffle_time_handler *handler, void *user);

/* ---- Settings ----
 * A module keeps the settings that its context had when it was made. NULL restores a string's default.
 * Names are checked when a module is made; setting one fails only if memory has run out. */

/* Such as "aarch64-linux-gnu", or "native" for this machine. By default the IR's own triple, or else "native". */
bool riffle_set_triple(riffle_context *context, const char *triple);

/* Replaces the first part of the triple, as llc's -march does. */
bool riffle_set_arch(riffle_context *context, const char *arch);

/* Such as "haswell", or "native". By default the architecture's baseline, but "native" for the JIT.
 * A function's own "target-cpu" comes first. */
bool riffle_set_cpu(riffle_context *context, const char *cpu);

/* Such as "+avx2,-fma". They are applied after a function's own "target-features". */
bool riffle_set_features(riffle_context *context, const char *features);

/* From 0, which compiles fastest, to 3; by default 2. */
void riffle_set_optimization(riffle_context *context, unsigned level);

/* How many threads compile a module's functions, the caller's included; by default 1. With 0, riffle takes as many of
 * the machine's cores as the module is large enough for. The output, the warnings and the error are the same for any
 * count. Handlers are called only on the caller's thread, and the others have ended when the call returns. */
void riffle_set_threads(riffle_context *context, unsigned count);

/* Whether code is position-independent; by default it is. */
void riffle_set_pic(riffle_context *context, bool is_pic);

/* Whether each function, or each variable, gets a section of its own, which the linker can then drop if it is unused.
 * By default neither does. */
void riffle_set_function_sections(riffle_context *context, bool has_sections);
void riffle_set_data_sections(riffle_context *context, bool has_sections);

/* Whether the output lists the symbols whose addresses may matter, for a linker that folds equal code; by default not.
 * GNU as does not read that list. */
void riffle_set_address_table(riffle_context *context, bool has_table);

/* For functions without a "frame-pointer" attribute, whose values these are. By default none. */
typedef enum {
    RIFFLE_FRAME_POINTER_NONE,
    RIFFLE_FRAME_POINTER_RESERVED,
    RIFFLE_FRAME_POINTER_NON_LEAF,
    RIFFLE_FRAME_POINTER_ALL
} riffle_frame_pointer;
void riffle_set_frame_pointer(riffle_context *context, riffle_frame_pointer kind);

/* Which multiplies and adds may be fused: by default `llvm.fmuladd` and those marked `contract`; only the latter; all.
 */
typedef enum { RIFFLE_CONTRACT_ON, RIFFLE_CONTRACT_OFF, RIFFLE_CONTRACT_FAST } riffle_contraction;
void riffle_set_contraction(riffle_context *context, riffle_contraction contraction);

/* Whether a soft-float ARM triple is taken as hard-float, and so not refused; by default it is not. */
void riffle_set_hard_floats(riffle_context *context, bool are_hard);

/* These two are for IR whose own triple is of another architecture. A call across such a module's edge is refused
 * unless the IR shows how to make it right; they state what it does not show. */

/* What an integer without `signext` or `zeroext` is, where the target needs one of them. By default it is unknown. */
typedef enum { RIFFLE_FOREIGN_UNKNOWN, RIFFLE_FOREIGN_SIGNED, RIFFLE_FOREIGN_UNSIGNED } riffle_foreign_integers;
void riffle_set_foreign_integers(riffle_context *context, riffle_foreign_integers integers);

/* Whether the signatures are to be taken as if they had been written for the target; by default they are not. */
void riffle_set_foreign_as_written(riffle_context *context, bool is_as_written);

/* Makes riffle check its own work after each stage, which is slower. Input is always checked. */
void riffle_set_verify(riffle_context *context, bool verifies);

/* The names of the CPUs and features of the context's target, by index; NULL past the last, or on an error.
   They last as long as the context. */
const char *riffle_cpu_name(riffle_context *context, size_t index);
const char *riffle_feature_name(riffle_context *context, size_t index);

/* ---- Modules ---- */

/* Functions and variables, for one target. */
typedef struct riffle_module riffle_module;

/* Reads `size` bytes of LLVM IR text, which need not end with a zero byte. */
riffle_module *riffle_module_parse(riffle_context *context, const char *text, size_t size);

enum { RIFFLE_TEXT_PADDING = 32 };

/* The same without copying the text, which must stay as it is until the module is freed,
 * and must be followed by RIFFLE_TEXT_PADDING zero bytes. */
riffle_module *riffle_module_parse_in_place(riffle_context *context, const char *text, size_t size);

void riffle_module_free(riffle_module *module);

typedef enum {
    RIFFLE_OBJECT,  /* a relocatable ELF file */
    RIFFLE_ASSEMBLY /* text for the GNU assembler; a zero byte follows it */
} riffle_format;

/* Compiles the module and sets `size`. The bytes last until the module is emitted again or freed. */
const void *riffle_module_emit(riffle_module *module, riffle_format format, size_t *size);

/* Runs the constructors and then the function, which must be `void (ptr)`, in the interpreter. That has a memory of
 * its own, into which the buffer is copied and from which it is copied back. Undefined behaviour that it detects,
 * and a call of a function that the module does not define, are errors. */
bool riffle_module_interpret(riffle_module *module, const char *name, void *buffer, size_t size);

/* One form of an intrinsic. Later versions may add fields at the end. */
typedef struct {
    const char *name;      /* such as "llvm.aarch64.neon.sqadd", without the suffixes that spell types */
    const char *type;      /* such as "<8 x i8> (<8 x i8>, <8 x i8>)" */
    bool is_native;        /* one operation of the target does it; otherwise it is expanded */
    bool calls;            /* the expansion calls a library function */
    uint32_t instructions; /* how many it takes, apart from copies; constants count, and a loop counts once */
    const char *refusal;   /* NULL, or why it does not compile for this target */
} riffle_intrinsic;

/* Compiles each form of each intrinsic whose name holds `filter`, which may be NULL, for the context's target,
 * and hands it to the handler. Of the generic intrinsics, which take any vector, it tries those of 64 to 256 bits. */
typedef void riffle_intrinsic_handler(void *user, const riffle_intrinsic *intrinsic);
bool riffle_list_intrinsics(riffle_context *context, const char *filter, riffle_intrinsic_handler *handler, void *user);

/* ---- The builder ----
 * It adds functions and variables to a module, which may have come from text. Everything means what it does in LLVM.
 *
 * The first misuse breaks the module: from then on every call that builds or compiles it fails, and leaves that first
 * error in place. So it is enough to check riffle_end_function.
 *
 * Types belong to their module; values and blocks, to their function. */

typedef const struct riffle_type_handle *riffle_type;
typedef const struct riffle_value_handle *riffle_value;
typedef const struct riffle_block_handle *riffle_block;

/* An empty module. */
riffle_module *riffle_module_create(riffle_context *context);

/* Equal types are equal handles. */
riffle_type riffle_type_void(riffle_module *module);
riffle_type riffle_type_int(riffle_module *module, uint32_t bits);   /* 1 to 1024 */
riffle_type riffle_type_float(riffle_module *module, uint32_t bits); /* 32 or 64 */
riffle_type riffle_type_pointer(riffle_module *module);
riffle_type riffle_type_vector(riffle_module *module, riffle_type lane, uint32_t count);
riffle_type riffle_type_array(riffle_module *module, riffle_type element, uint32_t count);
riffle_type riffle_type_struct(riffle_module *module, const riffle_type *fields, size_t count);
riffle_type riffle_type_function(riffle_module *module, riffle_type result, const riffle_type *parameters, size_t count,
                                 bool is_variadic);

/* The integer type with `signext` or `zeroext`, for a function type. C passes integers narrower than a register so. */
riffle_type riffle_type_extended(riffle_module *module, riffle_type type, bool is_signed);

/* The type of a function that the module defines, with pointers as integers and each aggregate flattened.
 * Fails, without breaking the module, if there is no such function or it has `byval` or `sret`. */
riffle_type riffle_type_of_function(riffle_module *module, const char *name);
riffle_type riffle_type_of(riffle_value value);

typedef enum {
    RIFFLE_TYPE_VOID,
    RIFFLE_TYPE_INT,
    RIFFLE_TYPE_FLOAT,
    RIFFLE_TYPE_POINTER,
    RIFFLE_TYPE_VECTOR,
    RIFFLE_TYPE_ARRAY,
    RIFFLE_TYPE_STRUCT,
    RIFFLE_TYPE_FUNCTION
} riffle_type_kind;

/* These take NULL for void. `bits` is the width of a scalar or a lane, and else 0. The members are the lanes, elements,
 * fields or parameters; a function's result follows its last parameter, and past that a member is NULL. */
riffle_type_kind riffle_type_kind_of(riffle_type type);
uint32_t riffle_type_bits(riffle_type type);
uint32_t riffle_type_member_count(riffle_type type);
riffle_type riffle_type_member(riffle_type type, uint32_t index);

/* `bytes` may be NULL for zeros. The alignment is a power of two. */
bool riffle_define_variable(riffle_module *module, const char *name, const void *bytes, size_t size, uint32_t alignment,
                            bool is_constant);

/* One function is built at a time. Beginning it begins its entry block; ending it checks it. */
riffle_block riffle_begin_function(riffle_module *module, const char *name, riffle_type type);
bool riffle_end_function(riffle_module *module);
riffle_value riffle_parameter(riffle_module *module, uint32_t index);

/* Blocks may be begun in any order, each once, when the one before has ended with a jump, a return or the like. */
riffle_block riffle_new_block(riffle_module *module);
bool riffle_begin_block(riffle_module *module, riffle_block block);

/* A phi comes first in its block. Its inputs may be added at any time before the function ends. */
riffle_value riffle_build_phi(riffle_module *module, riffle_type type);
bool riffle_add_phi_input(riffle_module *module, riffle_value phi, riffle_value value, riffle_block from);

bool riffle_build_jump(riffle_module *module, riffle_block to);
bool riffle_build_branch(riffle_module *module, riffle_value condition, riffle_block if_true, riffle_block if_false);
bool riffle_build_switch(riffle_module *module, riffle_value value, riffle_block otherwise, const int64_t *cases,
                         const riffle_block *targets, size_t count);
bool riffle_build_return(riffle_module *module, riffle_value value); /* NULL for void */
bool riffle_build_unreachable(riffle_module *module);

/* Constants may be used in any block of their function. For a vector, the first two give every lane the value. */
riffle_value riffle_const_int(riffle_module *module, riffle_type type, int64_t value);
riffle_value riffle_const_float(riffle_module *module, riffle_type type, double value);
riffle_value riffle_const_zero(riffle_module *module, riffle_type type);
riffle_value riffle_const_undef(riffle_module *module, riffle_type type);

/* A scalar or vector from its bits: for each lane as many 64-bit words as it needs, the least significant first. */
riffle_value riffle_const_bits(riffle_module *module, riffle_type type, const uint64_t *words, size_t count);

/* The address of a function or a variable. One that the module never defines is left to the linker or the resolver. */
riffle_value riffle_build_symbol(riffle_module *module, const char *name);

typedef enum {
    RIFFLE_ADD,
    RIFFLE_SUB,
    RIFFLE_MUL,
    RIFFLE_SDIV,
    RIFFLE_UDIV,
    RIFFLE_SREM,
    RIFFLE_UREM,
    RIFFLE_AND,
    RIFFLE_OR,
    RIFFLE_XOR,
    RIFFLE_SHL,
    RIFFLE_LSHR,
    RIFFLE_ASHR,
    RIFFLE_FADD,
    RIFFLE_FSUB,
    RIFFLE_FMUL,
    RIFFLE_FDIV,
    RIFFLE_FREM
} riffle_binary_op;

riffle_value riffle_build_binary(riffle_module *module, riffle_binary_op op, riffle_value x, riffle_value y);
riffle_value riffle_build_fneg(riffle_module *module, riffle_value x);
riffle_value riffle_build_freeze(riffle_module *module, riffle_value x);

typedef enum {
    RIFFLE_ICMP_EQ,
    RIFFLE_ICMP_NE,
    RIFFLE_ICMP_SLT,
    RIFFLE_ICMP_SLE,
    RIFFLE_ICMP_SGT,
    RIFFLE_ICMP_SGE,
    RIFFLE_ICMP_ULT,
    RIFFLE_ICMP_ULE,
    RIFFLE_ICMP_UGT,
    RIFFLE_ICMP_UGE,
    RIFFLE_FCMP_OEQ,
    RIFFLE_FCMP_ONE,
    RIFFLE_FCMP_OLT,
    RIFFLE_FCMP_OLE,
    RIFFLE_FCMP_OGT,
    RIFFLE_FCMP_OGE,
    RIFFLE_FCMP_ORD,
    RIFFLE_FCMP_UEQ,
    RIFFLE_FCMP_UNE,
    RIFFLE_FCMP_ULT,
    RIFFLE_FCMP_ULE,
    RIFFLE_FCMP_UGT,
    RIFFLE_FCMP_UGE,
    RIFFLE_FCMP_UNO
} riffle_predicate;

riffle_value riffle_build_compare(riffle_module *module, riffle_predicate predicate, riffle_value x, riffle_value y);
riffle_value riffle_build_select(riffle_module *module, riffle_value condition, riffle_value x, riffle_value y);

typedef enum {
    RIFFLE_TRUNC,
    RIFFLE_ZEXT,
    RIFFLE_SEXT,
    RIFFLE_FPTRUNC,
    RIFFLE_FPEXT,
    RIFFLE_FPTOSI,
    RIFFLE_FPTOUI,
    RIFFLE_SITOFP,
    RIFFLE_UITOFP,
    RIFFLE_BITCAST,
    RIFFLE_PTRTOINT,
    RIFFLE_INTTOPTR
} riffle_cast_op;

riffle_value riffle_build_cast(riffle_module *module, riffle_cast_op op, riffle_value x, riffle_type to);

riffle_value riffle_build_extract_lane(riffle_module *module, riffle_value vector, riffle_value index);
riffle_value riffle_build_insert_lane(riffle_module *module, riffle_value vector, riffle_value lane,
                                      riffle_value index);
riffle_value riffle_build_splat(riffle_module *module, riffle_value scalar, uint32_t count);

/* The mask numbers the lanes of x and then those of y; -1 leaves a lane undefined. */
riffle_value riffle_build_shuffle(riffle_module *module, riffle_value x, riffle_value y, const int32_t *mask,
                                  size_t count);

riffle_value riffle_build_extract_field(riffle_module *module, riffle_value aggregate, uint32_t index);
riffle_value riffle_build_insert_field(riffle_module *module, riffle_value aggregate, riffle_value field,
                                       uint32_t index);

/* An alignment of 0 is the type's own. A NULL count is one. */
riffle_value riffle_build_alloca(riffle_module *module, riffle_type type, riffle_value count, uint32_t alignment);
riffle_value riffle_build_gep(riffle_module *module, riffle_type type, riffle_value base, const riffle_value *indices,
                              size_t count);

/* How memory is accessed. From RIFFLE_RELAXED on, it is atomic. */
typedef enum {
    RIFFLE_PLAIN,
    RIFFLE_VOLATILE,
    RIFFLE_RELAXED,
    RIFFLE_ACQUIRE,
    RIFFLE_RELEASE,
    RIFFLE_ACQ_REL,
    RIFFLE_SEQ_CST
} riffle_access;

riffle_value riffle_build_load(riffle_module *module, riffle_type type, riffle_value address, uint32_t alignment,
                               riffle_access access);
bool riffle_build_store(riffle_module *module, riffle_value value, riffle_value address, uint32_t alignment,
                        riffle_access access);

typedef enum {
    RIFFLE_ATOMIC_XCHG,
    RIFFLE_ATOMIC_ADD,
    RIFFLE_ATOMIC_SUB,
    RIFFLE_ATOMIC_AND,
    RIFFLE_ATOMIC_OR,
    RIFFLE_ATOMIC_XOR,
    RIFFLE_ATOMIC_NAND,
    RIFFLE_ATOMIC_MIN,
    RIFFLE_ATOMIC_MAX,
    RIFFLE_ATOMIC_UMIN,
    RIFFLE_ATOMIC_UMAX,
    RIFFLE_ATOMIC_FADD,
    RIFFLE_ATOMIC_FSUB,
    RIFFLE_ATOMIC_FMIN,
    RIFFLE_ATOMIC_FMAX
} riffle_atomic_op;

/* The first gives the old value; the second, a struct of that and whether it was replaced. */
riffle_value riffle_build_atomic(riffle_module *module, riffle_atomic_op op, riffle_value address, riffle_value value,
                                 riffle_access access);
riffle_value riffle_build_cmpxchg(riffle_module *module, riffle_value address, riffle_value expected,
                                  riffle_value desired, riffle_access access);
bool riffle_build_fence(riffle_module *module, riffle_access access);

/* Without a result, these give a value of type void. An intrinsic's name, such as "llvm.aarch64.neon.sqadd",
 * needs no suffixes for its types. */
riffle_value riffle_build_call(riffle_module *module, riffle_type type, riffle_value callee,
                               const riffle_value *arguments, size_t count);
riffle_value riffle_build_intrinsic(riffle_module *module, const char *name, riffle_type result,
                                    const riffle_value *arguments, size_t count);

/* ---- The JIT ---- */

/* A module's code and variables in this process's memory. It may outlive the module and the context,
 * and any thread may run it or look names up in it. */
typedef struct riffle_code riffle_code;

/* Compiles a module for this machine, links it, and runs its constructors. Each load has variables of its own.
 * Its constants are read-only, and backtraces, pthread_exit and C++ exceptions pass through its functions. */
riffle_code *riffle_module_load(riffle_module *module);

/* Runs the destructors, those of C++ globals first, and returns the memory. Any thread may call it. */
void riffle_code_free(riffle_code *code);

/* Cast a pointer to one of these to the function's true type. */
typedef void riffle_function(void);

/* These return NULL if the module defines no such name, or only as internal or private. */
riffle_function *riffle_code_function(const riffle_code *code, const char *name);
void *riffle_code_variable(const riffle_code *code, const char *name);

/* Gives the address of a symbol that a module uses but does not define. If there is no resolver, or it returns NULL,
 * riffle tries the compiler's helpers, such as __udivti3, and then dlsym. */
typedef void *riffle_resolver(void *user, const char *name);
void riffle_on_symbol(riffle_context *context, riffle_resolver *resolver, void *user);

/* Whether loading appends the functions' names to /tmp/perf-PID.map, where perf finds them, and the lines of those with
 * debug information to /tmp/jit-PID.dump, for `perf inject --jit`. */
void riffle_set_perf_map(riffle_context *context, bool writes);

/* Shows each load to a debugger, as an ELF image that lasts until `on_unload` is given what `on_load` returned.
 * <riffle/gdb.h> does this for gdb. */
typedef void *riffle_load_handler(void *user, const void *image, size_t size);
typedef void riffle_unload_handler(void *user, void *token);
void riffle_on_debug_image(riffle_context *context, riffle_load_handler *on_load, riffle_unload_handler *on_unload,
                           void *user);

/* ---- Shuffles ---- */

typedef enum {
    RIFFLE_SHUFFLE_DIAGRAM,          /* each step as an intrinsic, beside the lanes that it gives; for people */
    RIFFLE_SHUFFLE_COLOURED_DIAGRAM, /* the same, with a terminal's escape codes */
    RIFFLE_SHUFFLE_C,                /* a C function named `shuffle`, in the target's intrinsics */
    RIFFLE_SHUFFLE_IR                /* an LLVM IR function named `shuffle` */
} riffle_shuffle_format;

/* Plans a shuffle of two vectors for the context's target. `type` is such as "v4i32", of 64 to 512 bits. `mask` is
 * such as "0,4,z,u": indices into both vectors, z for zero and u for undefined. The text lasts until the context next
 * explains or compiles anything. */
const char *riffle_explain_shuffle(riffle_context *context, const char *type, const char *mask,
                                   riffle_shuffle_format format);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

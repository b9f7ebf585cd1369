/* riffle: a small, fast SIMD compiler for LLVM IR.
 *
 * Make a context, choose a target on it, make a module, then emit the module or load it into this process.
 *
 * Errors: a call that fails returns NULL or false, and riffle_last_error says why. The library never prints, exits
 * or aborts.
 * Threads: a context, with all that was made from it, is for one thread at a time. Separate contexts share nothing.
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

/* Shows each function in riffle's own IR after each stage. The text is for people, and its form may change. */
typedef void riffle_stage_handler(void *user, const char *stage, const char *text);
void riffle_on_stage(riffle_context *context, riffle_stage_handler *handler, void *user);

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

/* From 0 to 3; by default 2. */
void riffle_set_optimization(riffle_context *context, unsigned level);

/* Whether code is position-independent; by default it is. */
void riffle_set_pic(riffle_context *context, bool is_pic);

/* Makes riffle check its own work after each stage, which is slower. Input is always checked. */
void riffle_set_verify(riffle_context *context, bool verifies);

/* The names of the CPUs and features of the context's target, by index; NULL past the last, or on an error. */
const char *riffle_cpu_name(riffle_context *context, size_t index);
const char *riffle_feature_name(riffle_context *context, size_t index);

/* ---- Modules ---- */

/* Functions and variables, for one target. */
typedef struct riffle_module riffle_module;

/* Reads `size` bytes of LLVM IR text, which need not end with a zero byte. */
riffle_module *riffle_module_parse(riffle_context *context, const char *text, size_t size);

void riffle_module_free(riffle_module *module);

typedef enum {
    RIFFLE_OBJECT,  /* a relocatable ELF file */
    RIFFLE_ASSEMBLY /* text for the GNU assembler; a zero byte follows it */
} riffle_format;

/* Compiles the module and sets `size`. The bytes last until the module is emitted again or freed. */
const void *riffle_module_emit(riffle_module *module, riffle_format format, size_t *size);

/* ---- The JIT ---- */

/* A module's code and variables in this process's memory. It may outlive the module and the context,
 * and any thread may run it or look names up in it. */
typedef struct riffle_code riffle_code;

/* Compiles a module for this machine, links it, and runs its constructors. Each load has variables of its own. */
riffle_code *riffle_module_load(riffle_module *module);

/* Runs the destructors and returns the memory. */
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

/* Whether loading appends the functions' names to /tmp/perf-PID.map, where perf finds them. */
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

/* Plans a shuffle of two vectors for the context's target. `type` is such as "v4i32", of 64, 128 or 256 bits. `mask` is
 * such as "0,4,z,u": indices into both vectors, z for zero and u for undefined. The text lasts until the context next
 * explains or compiles anything. */
const char *riffle_explain_shuffle(riffle_context *context, const char *type, const char *mask,
                                   riffle_shuffle_format format);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

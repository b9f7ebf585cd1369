// The C++ of LLVM's that Mesa uses, written to the Itanium ABI and libstdc++'s layouts on x86-64. It is compiled once
// for each version of LLVM. Mesa's code is in src/gallium/auxiliary/gallivm/lp_bld_misc.cpp, and does this for each
// module:
//   - It makes a SectionMemoryManager, and deletes it when the shader goes, long after the engine and the module.
//   - It fills an EngineBuilder, whose setters are inlined and write into the object, so that has LLVM's own layout.
//   - It gives the builder a memory manager of its own class, which forwards each call to the SectionMemoryManager.
//   - It gives the engine an ObjectCache, which passes bytes to and from the disk cache. Here they are riffle's images.
#include "api/code.h"
#include "llvm/engine/host.h"
#include "llvm/engine/mcjit.h"
#include "llvm/engine/not_provided.h"

#include <stdlib.h>

#if defined(__x86_64__) && defined(__LP64__)

// Offsets in bytes. Those of strings end with a zero.
typedef struct {
    size_t builder_size, builder_cpu, builder_features;
    uint16_t builder_strings[12];
    size_t options_size; // of an MCTargetOptions
    uint16_t options_strings[8];
} Layout;

#if STANDS_IN_FOR == 15
static const Layout layout = {616, 432, 464, {128, 208, 240, 272, 352, 400, 432}, 160, {16, 48, 80}};
#define MANAGER_CONSTRUCTOR "_ZN4llvm20SectionMemoryManagerC1EPNS0_12MemoryMapperE"
#define ALLOCATE_FOR_GROWTH "_ZN4llvm15SmallVectorBaseIjE13mallocForGrowEmmRm"
#define FIRST_ELEMENT
#else
static const Layout layout = {
    728, 544, 576, {120, 216, 248, 280, 312, 344, 376, 464, 512, 544}, 280, {32, 64, 96, 128, 160, 192}};
#define MANAGER_CONSTRUCTOR "_ZN4llvm20SectionMemoryManagerC1EPNS0_12MemoryMapperEb"
#define ALLOCATE_FOR_GROWTH "_ZN4llvm15SmallVectorBaseIjE13mallocForGrowEPvmmRm"
#define FIRST_ELEMENT __attribute__((unused)) void *first,
#endif

enum { MODULE_IDENTIFIER_OFFSET = 168, INLINE_FEATURES = 4 };

// Places in tables of methods.
enum { DELETE = 1, ALLOCATE_CODE = 2, MANAGER_METHODS = 20 };
enum { STORE_OBJECT = 3, FIND_OBJECT = 4 };
enum { REGISTER_LISTENER = 21, SET_OBJECT_CACHE = 23, ENGINE_METHODS };

typedef void Method(void);

typedef struct {
    Method *const *methods;
} Instance;

#define DEFINE(Result, name, symbol, ...)                                                                              \
    Result name(__VA_ARGS__) __asm__(symbol);                                                                          \
    Result name(__VA_ARGS__)

// ---- The C++ library

typedef struct {
    const char *chars;
    size_t length;
} StringRef;

typedef struct {
    char *chars;
    size_t length;
    char local[16];
} String;

typedef struct {
    String *items;
    uint32_t count, capacity;
    String local[INLINE_FEATURES];
} Strings;

// Mesa brings it. A program without it has nothing but malloc under `new`.
__attribute__((weak)) void operator_delete(void *memory) __asm__("_ZdlPv");

static void delete_memory(void *memory) { (operator_delete ? operator_delete : free)(memory); }

static void *field_at(void *object, size_t offset) { return (char *)object + offset; }

static void construct(void *object, size_t size, const uint16_t *strings) {
    memset(object, 0, size);
    for (; *strings; strings++) {
        String *string = field_at(object, *strings);
        string->chars = string->local;
    }
}

static void destroy_string(const String *string) {
    if (string->chars != string->local) delete_memory(string->chars);
}

DEFINE(void *, allocate_for_growth, ALLOCATE_FOR_GROWTH, const Strings *strings, FIRST_ELEMENT size_t least,
       size_t item_size, size_t *capacity) {
    *capacity = 2 * (size_t)strings->capacity + 1 > least ? 2 * (size_t)strings->capacity + 1 : least;
    return heap_allocate(*capacity * item_size);
}

// llvmpipe takes and frees its vertices' memory in each draw. glibc gives the top of its heap back to the system unless
// it has seen a larger block freed, so in a heap as small as riffle leaves it, those pages would fault in every frame.
__attribute__((constructor)) static void keep_freed_pages(void) {
    enum { LARGE_BLOCK = 4 << 20 };
    void *volatile block = malloc(LARGE_BLOCK);
    free(block);
}

// ---- SectionMemoryManager, which here holds loaded code rather than memory

typedef struct {
    Instance instance;
    ARRAY(riffle_code *) codes;
} Manager;

static void delete_manager(Manager *manager) {
    for (uint32_t i = 0; i < manager->codes.count; i++) discard_code(manager->codes.items[i]);
    free((void *)manager->codes.items);
    delete_memory(manager);
}

// Only riffle asks for a section, and does so to find this manager behind Mesa's.
typedef Manager *Allocator(void *manager, uintptr_t size, unsigned alignment, unsigned id, StringRef name);
static Manager *give_self(Manager *manager) { return manager; }

DEFINE(void, construct_manager, MANAGER_CONSTRUCTOR, Manager *manager) {
    static Method *const methods[MANAGER_METHODS] = {[DELETE] = (Method *)delete_manager,
                                                     [ALLOCATE_CODE] = (Method *)give_self};
    *manager = (Manager){{methods}, {0}};
}

DEFINE(void, destroy_base_manager, "_ZN4llvm19RTDyldMemoryManagerD2Ev", void) {}

static void keep_code(void *keeper, riffle_code *code) {
    const Instance *forwarder = keeper;
    Manager *manager = ((Allocator *)forwarder->methods[ALLOCATE_CODE])(keeper, 0, 1, 0, (StringRef){"", 0});
    HEAP_PUSH(manager->codes, code);
}

static void delete_instance(void *object) {
    if (object) ((void (*)(void *))((Instance *)object)->methods[DELETE])(object);
}

// ---- ObjectCache

// A MemoryBuffer, which only riffle reads.
DEFINE(Bytes **, make_buffer, "_ZN4llvm12MemoryBuffer12getMemBufferENS_9StringRefES1_b", Bytes **result,
       StringRef bytes) {
    *result = heap_allocate(sizeof **result);
    **result = (Bytes){heap_copy(bytes.chars, bytes.length), bytes.length};
    return result;
}

// Of a Module, the cache reads the identifier.
typedef struct {
    char unread[MODULE_IDENTIFIER_OFFSET];
    StringRef identifier;
} CachedModule;

static const CachedModule cached_module = {.identifier = {"", 0}};

typedef struct {
    StringRef bytes, name;
} BufferRef;

static Bytes find_image(void *cache) {
    typedef void Finder(Bytes * *result, void *cache, const CachedModule *module);
    Bytes *buffer = NULL;
    ((Finder *)((Instance *)cache)->methods[FIND_OBJECT])(&buffer, cache, &cached_module);
    const Bytes image = buffer ? *buffer : (Bytes){0};
    free(buffer);
    return image;
}

static void store_image(void *cache, Bytes image) {
    typedef void Storer(void *cache, const CachedModule *module, BufferRef object);
    const BufferRef object = {{image.chars, image.size}, {"", 0}};
    ((Storer *)((Instance *)cache)->methods[STORE_OBJECT])(cache, &cached_module, object);
}

static void set_object_cache(LLVMExecutionEngineRef engine, void *cache) {
    engine->hooks.cache = cache;
    engine->hooks.find_image = cache ? find_image : NULL;
    engine->hooks.store_image = cache ? store_image : NULL;
}

// ---- EngineBuilder. A unique_ptr is passed by its address.

typedef struct {
    LLVMModuleRef module;
    int kind;
    String *error;
    LLVMCodeGenOptLevel level;
    void *manager;
} BuilderHead;

DEFINE(void, construct_builder, "_ZN4llvm13EngineBuilderC1ESt10unique_ptrINS_6ModuleESt14default_deleteIS2_EE",
       BuilderHead *builder, LLVMModuleRef *module) {
    construct(builder, layout.builder_size, layout.builder_strings);
    *builder = (BuilderHead){.module = *module, .level = LLVMCodeGenLevelDefault};
    *module = NULL;
    Strings *features = field_at(builder, layout.builder_features);
    features->items = features->local;
    features->capacity = INLINE_FEATURES;
}

DEFINE(void, destroy_builder, "_ZN4llvm13EngineBuilderD1Ev", BuilderHead *builder) {
    for (const uint16_t *offset = layout.builder_strings; *offset; offset++) destroy_string(field_at(builder, *offset));
    Strings *features = field_at(builder, layout.builder_features);
    for (uint32_t i = 0; i < features->count; i++) destroy_string(&features->items[i]);
    if (features->items != features->local) free(features->items);
    if (builder->module) graph_module_free(builder->module);
    delete_instance(builder->manager);
}

DEFINE(void, construct_options, "_ZN4llvm15MCTargetOptionsC1Ev", void *options) {
    construct(options, layout.options_size, layout.options_strings);
}

DEFINE(
    BuilderHead *, set_manager,
    "_ZN4llvm13EngineBuilder21setMCJITMemoryManagerESt10unique_ptrINS_19RTDyldMemoryManagerESt14default_deleteIS2_EE",
    BuilderHead *builder, void **manager) {
    builder->manager = *manager;
    *manager = NULL;
    return builder;
}

// Its result goes straight to `create`, which makes a machine of its own.
DEFINE(void *, select_target, "_ZN4llvm13EngineBuilder12selectTargetEv", void) { return NULL; }

static char *join(const Strings *features) {
    size_t size = 1;
    for (uint32_t i = 0; i < features->count; i++) size += features->items[i].length + 1;
    char *list = heap_allocate(size), *end = list;
    for (uint32_t i = 0; i < features->count; i++) end = stpcpy(stpcpy(end, i ? "," : ""), features->items[i].chars);
    return list;
}

static void ignore_listener(void) {}

// Mesa uses the engine before it looks whether there is one, so a failure is fatal.
DEFINE(LLVMExecutionEngineRef, create_engine, "_ZN4llvm13EngineBuilder6createEPNS_13TargetMachineE",
       BuilderHead *builder) {
    static Method *const methods[ENGINE_METHODS] = {[REGISTER_LISTENER] = ignore_listener,
                                                    [SET_OBJECT_CACHE] = (Method *)set_object_cache};
    char *message = NULL;
    LLVMExecutionEngineRef engine = engine_create(builder->module, builder->level, &message);
    if (!engine) fatal_error("%s", message);
    engine->methods = (const void *)methods;
    if (builder->manager)
        engine->hooks =
            (EngineHooks){.keeper = builder->manager, .keep_code = keep_code, .on_dispose = delete_instance};
    builder->module = builder->manager = NULL;
    char *features = join(field_at(builder, layout.builder_features));
    set_machine_text(&engine->machine->features, features);
    set_machine_text(&engine->machine->cpu, ((String *)field_at(builder, layout.builder_cpu))->chars);
    free(features);
    return engine;
}

DEFINE(StringRef, host_cpu_name, "_ZN4llvm3sys14getHostCPUNameEv", void) {
    return (StringRef){host_cpu(), strlen(host_cpu())};
}

DEFINE(void *, create_intel_listener, "_ZN4llvm16JITEventListener27createIntelJITEventListenerEv", void) {
    return NULL;
}

// A static initialiser in one of LLVM's headers calls this, and nothing reads what it gives.
DEFINE(void *, value_type_list, "_ZN4llvm6SDNode16getValueTypeListENS_3MVTE", void) { return NULL; }

// ---- What only has to be there: methods that are never called, descriptions of types, and what the drivers for AMD's
// GPUs import, which are in the same file as llvmpipe.

// NOLINTBEGIN(bugprone-reserved-identifier)
#define F NOT_PROVIDED
#include "llvm/standin/unused.def"
// NOLINTEND(bugprone-reserved-identifier)

#endif

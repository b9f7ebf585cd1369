// Support.h.
#include "llvm/engine/process.h"

#include "output/loader.h"
#include "llvm/graph/graph.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table added_symbols;

void LLVMAddSymbol(const char *name, void *address) {
    (void)pthread_mutex_lock(&lock);
    *(void **)table_intern(&added_symbols, key_of_text(name, strlen(name)), sizeof address) = address;
    (void)pthread_mutex_unlock(&lock);
}

void *process_symbol(const char *name) {
    (void)pthread_mutex_lock(&lock);
    void *const *added = (void *const *)table_find(&added_symbols, key_of_text(name, strlen(name)));
    void *address = added ? *added : NULL;
    (void)pthread_mutex_unlock(&lock);
    return address ? address : find_host_symbol(name);
}

void *LLVMSearchForAddressOfSymbol(const char *name) { return process_symbol(name); }
LLVMBool LLVMLoadLibraryPermanently(const char *path) { return !dlopen(path, RTLD_LAZY | RTLD_GLOBAL); }

// The first is the program's name. The options are those of LLVM's own passes.
void LLVMParseCommandLineOptions(int count, const char *const *arguments, const char *overview) {
    (void)overview;
    if (count > 1) fatal_error("LLVM's option '%s' is not supported", arguments[1]);
}

// What MCJIT and ORC share: a library of units, each of which is compiled and loaded when a name of its is first
// needed. A library is for one thread at a time. A `char *` result is null, or a message for the caller to free.
#pragma once

#include "llvm/engine/client_memory.h"
#include "llvm/engine/compiler.h"

typedef struct Library Library;
typedef struct Unit Unit;

// The entry of a name.
typedef struct {
    Unit *unit;
    void *address; // known from the start in a unit that has no module
    bool is_weak, is_hidden;
    bool is_listed; // it has not been replaced
} Binding;

// A module, or some addresses. It is the first member of each JIT's own struct.
struct Unit {
    Library *library;
    ARRAY(Binding *) bindings;
    bool is_loaded;
    const struct Batch *batch; // while it is being loaded
    char *failure;             // of compiling, which is tried once
    Bytes image;               // between compiling and loading
    riffle_code *code;
    ClientMemory memory;
};

// It is the first member of each JIT's own struct.
struct Library {
    Table bindings;
    char *(*compile)(Unit *unit); // sets its image, and may set its memory's manager
    char *(*generate)(Library *library, const char *name, bool is_weak); // may bind a name that has no binding
};

Binding *find_binding(const Library *library, const char *name);

// Takes the place of any other binding of the name.
Binding *bind_name(Unit *unit, const char *name);

// The name of a global in the loaded code, for the caller to free.
char *linked_name(LLVMValueRef global);

// A name that is taken stays with its unit, unless that is weak and not yet compiled. If neither is weak, that is an
// error where it `refuses_duplicates`.
char *bind_definitions(Unit *unit, LLVMModuleRef module, bool refuses_duplicates);
bool may_rebind(const Binding *old, bool is_weak);

// Compiles the module into the unit's image, without the weak definitions that other units have.
char *compile_unit(Unit *unit, LLVMModuleRef module, LLVMTargetMachineRef machine);

// Loads the unit and all that it needs. If that fails, none of them is loaded.
char *load_unit(Unit *unit);

// Sets `*binding` to null if there is none; otherwise it has its address.
char *look_up(Library *library, const char *name, bool is_weak, Binding **binding);

// Of any definition in loaded code, also a local one; else null.
void *address_in(const Unit *unit, const char *name);

void unbind_unit(Unit *unit);

// Unbinds it, and frees its code without running destructors. The unit's own memory and its manager are left.
void release_unit(Unit *unit);

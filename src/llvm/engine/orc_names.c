// ORC's pool of symbols' names.
#include "llvm/engine/orc.h"

LLVMOrcSymbolStringPoolEntryRef pool_intern(LLVMOrcSymbolStringPoolRef pool, const char *name) {
    (void)pthread_mutex_lock(&pool->lock);
    LLVMOrcSymbolStringPoolEntryRef entry = table_intern(&pool->names, key_of_text(name, strlen(name)), sizeof *entry);
    entry->pool = pool;
    entry->references++;
    (void)pthread_mutex_unlock(&pool->lock);
    return entry;
}

void pool_release(LLVMOrcSymbolStringPoolEntryRef entry) {
    LLVMOrcSymbolStringPoolRef pool = entry->pool;
    (void)pthread_mutex_lock(&pool->lock);
    if (!--entry->references) {
        table_remove(&pool->names, entry);
        entry_free(entry);
    }
    (void)pthread_mutex_unlock(&pool->lock);
}

void pool_free(LLVMOrcSymbolStringPoolRef pool) {
    table_free(&pool->names, NULL);
    (void)pthread_mutex_destroy(&pool->lock);
}

LLVMOrcSymbolStringPoolRef LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcExecutionSessionRef session) {
    return &session->pool;
}

LLVMOrcSymbolStringPoolEntryRef LLVMOrcExecutionSessionIntern(LLVMOrcExecutionSessionRef session, const char *name) {
    return pool_intern(&session->pool, name);
}

void LLVMOrcRetainSymbolStringPoolEntry(LLVMOrcSymbolStringPoolEntryRef entry) {
    (void)pool_intern(entry->pool, entry_text(entry));
}

void LLVMOrcReleaseSymbolStringPoolEntry(LLVMOrcSymbolStringPoolEntryRef entry) {
    if (entry) pool_release(entry);
}

const char *LLVMOrcSymbolStringPoolEntryStr(LLVMOrcSymbolStringPoolEntryRef entry) { return entry_text(entry); }

// Dead entries go at once.
void LLVMOrcSymbolStringPoolClearDeadEntries(LLVMOrcSymbolStringPoolRef pool) { (void)pool; }

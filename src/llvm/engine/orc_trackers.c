// ORC's resource trackers, which own the units of a dylib.
#include "llvm/engine/orc.h"

static LLVMOrcResourceTrackerRef tracker_create(LLVMOrcJITDylibRef dylib) {
    LLVMOrcResourceTrackerRef tracker = heap_allocate(sizeof *tracker);
    *tracker = (struct LLVMOrcOpaqueResourceTracker){dylib, dylib->trackers, &dylib->trackers, NULL, 1};
    if (tracker->next) tracker->next->link = &tracker->next;
    return dylib->trackers = tracker;
}

LLVMOrcResourceTrackerRef default_tracker(LLVMOrcJITDylibRef dylib) {
    if (!dylib->default_tracker) dylib->default_tracker = tracker_create(dylib);
    return dylib->default_tracker;
}

OrcUnit *add_unit(LLVMOrcResourceTrackerRef tracker) {
    OrcUnit *unit = heap_allocate(sizeof *unit);
    *unit = (OrcUnit){{.library = &tracker->dylib->library}, tracker->units, NULL};
    return tracker->units = unit;
}

void remove_latest_unit(LLVMOrcResourceTrackerRef tracker) {
    OrcUnit *unit = tracker->units;
    tracker->units = unit->next;
    release_unit(&unit->unit);
    memory_manager_free(unit->unit.memory.manager);
    safe_module_free(unit->module);
    free(unit);
}

static void retire(LLVMOrcResourceTrackerRef tracker) {
    while (tracker->units) remove_latest_unit(tracker);
    LLVMOrcJITDylibRef dylib = tracker->dylib;
    *tracker->link = tracker->next;
    if (tracker->next) tracker->next->link = tracker->link;
    tracker->dylib = NULL;
    if (tracker != dylib->default_tracker) return;
    dylib->default_tracker = NULL;
    if (!--tracker->references) free(tracker);
}

static void transfer(LLVMOrcResourceTrackerRef from, LLVMOrcResourceTrackerRef to) {
    OrcUnit **end = &from->units;
    while (*end) end = &(*end)->next;
    *end = to->units;
    to->units = from->units;
    from->units = NULL;
    retire(from);
}

void clear_dylib(LLVMOrcJITDylibRef dylib) {
    while (dylib->trackers) retire(dylib->trackers);
}

LLVMErrorRef LLVMOrcJITDylibClear(LLVMOrcJITDylibRef dylib) {
    lock_session(dylib->session);
    clear_dylib(dylib);
    unlock_session(dylib->session);
    return NULL;
}

LLVMOrcResourceTrackerRef LLVMOrcJITDylibCreateResourceTracker(LLVMOrcJITDylibRef dylib) {
    lock_session(dylib->session);
    LLVMOrcResourceTrackerRef tracker = tracker_create(dylib);
    unlock_session(dylib->session);
    return tracker;
}

LLVMOrcResourceTrackerRef LLVMOrcJITDylibGetDefaultResourceTracker(LLVMOrcJITDylibRef dylib) {
    lock_session(dylib->session);
    LLVMOrcResourceTrackerRef tracker = default_tracker(dylib);
    tracker->references++;
    unlock_session(dylib->session);
    return tracker;
}

LLVMErrorRef LLVMOrcResourceTrackerRemove(LLVMOrcResourceTrackerRef tracker) {
    if (!tracker->dylib) return NULL;
    LLVMOrcExecutionSessionRef session = tracker->dylib->session;
    lock_session(session);
    retire(tracker);
    unlock_session(session);
    return NULL;
}

void LLVMOrcResourceTrackerTransferTo(LLVMOrcResourceTrackerRef from, LLVMOrcResourceTrackerRef to) {
    if (from == to || !from->dylib) return;
    if (from->dylib != to->dylib) fatal_error("resources can move only to a live tracker of the same dylib");
    lock_session(to->dylib->session);
    transfer(from, to);
    unlock_session(to->dylib->session);
}

// What it still has passes to the dylib's default tracker.
void LLVMOrcReleaseResourceTracker(LLVMOrcResourceTrackerRef tracker) {
    if (!tracker || --tracker->references) return;
    LLVMOrcJITDylibRef dylib = tracker->dylib;
    if (dylib) {
        lock_session(dylib->session);
        transfer(tracker, default_tracker(dylib));
        unlock_session(dylib->session);
    }
    free(tracker);
}

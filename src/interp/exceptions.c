// Throws and catches values of C++'s fundamental types, which match only themselves. Frames are left in one phase, so
// cleanups run even for an exception that nothing catches; that is a fault in the end.
#include "interp/exceptions.h"

#include "interp/memory.h"
#include "ir/handlers.h"

struct Exceptions {
    uint64_t types[MOST_EXCEPTIONS]; // by place in memory, of those in `used`
    uint32_t used;
    IndexArray handled, cleaned_up; // stacks of places
};

static RoutineOutcome stop(Interpreter *in, const char *fault) {
    in->fault = fault;
    return ROUTINE_STOPS;
}

static uint64_t address_of(const Interpreter *in, uint32_t place) {
    return in->exception_memory + (uint64_t)place * EXCEPTION_BYTES;
}

static RoutineOutcome send_on(Interpreter *in, uint32_t place) {
    in->thrown = address_of(in, place);
    return stop(in, "an exception that nothing catches");
}

static RoutineOutcome allocate(Interpreter *in, uint64_t size, uint64_t *result) {
    Exceptions *all = in->exceptions;
    if (size > EXCEPTION_BYTES || all->used == UINT32_MAX) return stop(in, "too large an exception, or too many");
    const uint32_t place = trailing_zeros(~all->used);
    all->used |= UINT32_C(1) << place;
    *result = address_of(in, place);
    return ROUTINE_RETURNS;
}

// A landing pad's exception waits in `cleaned_up` until it is caught or resumed, since ARM's way to resume names none.
static void leave_landing_pad(Exceptions *all) { all->cleaned_up.count -= all->cleaned_up.count != 0; }

static RoutineOutcome run_on_exception(Interpreter *in, const char *name, const Value *arguments, uint32_t count,
                                       uint64_t *result) {
    Exceptions *all = in->exceptions;
    const bool throws = count == 3 && !strcmp(name, "__cxa_throw"), resumes = !strcmp(name, "_Unwind_Resume");
    if (!throws && !resumes && strcmp(name, "__cxa_begin_catch") != 0) return NOT_A_ROUTINE;
    const uint64_t place = (arguments[0].words[0] - in->exception_memory) / EXCEPTION_BYTES;
    if (place >= MOST_EXCEPTIONS || !(all->used >> place & 1)) return stop(in, "a use of what is not an exception");
    if (throws) {
        const uint64_t type = all->types[place] = arguments[1].words[0];
        const char *type_name = type - 1 < in->module->symbols.count ? in->module->symbols.items[type - 1].name : "";
        if (strlen(type_name) != strlen("_ZTIi") || arguments[2].words[0])
            return stop(in, "an exception that is not of a fundamental type");
        return send_on(in, (uint32_t)place);
    }
    leave_landing_pad(all);
    if (resumes) return send_on(in, (uint32_t)place);
    ARRAY_PUSH(in->arena, all->handled, (uint32_t)place);
    *result = arguments[0].words[0];
    return ROUTINE_RETURNS;
}

RoutineOutcome run_exception_routine(Interpreter *in, const char *name, const Value *arguments, uint32_t count,
                                     uint64_t *result) {
    if (!in->exception_memory) return NOT_A_ROUTINE;
    if (!in->exceptions) in->exceptions = ARENA_ZEROED(in->arena, Exceptions, 1);
    Exceptions *all = in->exceptions;
    if (count == 1 && !strcmp(name, "__cxa_allocate_exception")) return allocate(in, arguments[0].words[0], result);
    if (all->handled.count && !strcmp(name, "__cxa_end_catch")) {
        all->used &= ~(UINT32_C(1) << all->handled.items[--all->handled.count]);
        return ROUTINE_RETURNS;
    }
    if (all->cleaned_up.count && !strcmp(name, "__cxa_end_cleanup"))
        return send_on(in, all->cleaned_up.items[--all->cleaned_up.count]);
    return count ? run_on_exception(in, name, arguments, count, result) : NOT_A_ROUTINE;
}

static bool has_type(const Interpreter *in, const Handlers *handlers, uint32_t number, uint64_t type) {
    const SymbolId symbol = handlers->types.items[number - 1].symbol;
    return symbol == NO_SYMBOL || in->addresses[symbol] == type;
}

static bool takes(const Interpreter *in, const Handlers *handlers, int32_t selector, uint64_t type) {
    if (selector >= 0) return !selector || has_type(in, handlers, (uint32_t)selector, type);
    for (const uint32_t *number = handlers->filters.items + (-1 - selector); *number; number++)
        if (has_type(in, handlers, *number, type)) return false;
    return true;
}

bool lands(Interpreter *in, const Function *fn, const Node *invoked) {
    const uint32_t place = (uint32_t)((in->thrown - in->exception_memory) / EXCEPTION_BYTES);
    Action action = {0, invoked->args[0]};
    while (action.next) {
        action = fn->handlers->actions.items[action.next - 1];
        if (takes(in, fn->handlers, action.selector, in->exceptions->types[place])) break;
        if (!action.next) return false;
    }
    ARRAY_PUSH(in->arena, in->exceptions->cleaned_up, place);
    in->caught[0] = in->thrown;
    in->caught[1] = (uint64_t)(int64_t)action.selector;
    in->thrown = 0;
    return true;
}

// The attributes, features and module flags that change what code means or how it is guarded, and that riffle cannot
// honour. To drop them as it drops hints would give wrong code, or less protection than was asked for.
#include "reader/demands.h"

#include "reader/parser.h"

static const struct {
    char key[36];
    char harmless[12]; // a value that asks for nothing, besides "false" and "0"
} attributes[] = {
    {"sign-return-address", "none"},
    {"branch-target-enforcement", ""},
    {"branch-protection-pauth-lr", ""},
    {"guarded-control-stack", ""},
    {"ptrauth-returns", ""},
    {"ptrauth-calls", ""},
    {"zero-call-used-regs", "skip"},
    {"use-soft-float", ""},
    {"split-stack", ""},
    {"stackrealign", ""},
    {"interrupt", ""},
    {"no_caller_saved_registers", ""},
    {"cmse_nonsecure_entry", ""},
    {"aarch64_pstate_sm_compatible", ""},
    {"aarch64_pstate_sm_body", ""},
    {"patchable-function", ""},
    {"patchable-function-entry", ""},
    {"patchable-function-prefix", ""},
    {"fentry-call", ""},
    {"instrument-function-entry-inlined", ""},
    {"instrument-function-exit-inlined", ""},
    {"function-instrument", "xray-never"},
    {"xray-instruction-threshold", ""},
};

// These change a call, or where a variable goes, so they matter outside definitions too.
static const char attributes_of_anything[][32] = {"trap-func-name",
                                                  "no_callee_saved_registers",
                                                  "aarch64_pstate_sm_enabled",
                                                  "bss-section",
                                                  "data-section",
                                                  "rodata-section",
                                                  "relro-section",
                                                  "implicit-section-name"};

// Each stands for all that start with it.
static const char features[][16] = {"reserve-",     "call-saved-", "harden-sls-",   "retpoline",
                                    "lvi-",         "seses",       "rop-protect",   "execute-only",
                                    "strict-align", "soft-float",  "tagged-globals"};

static const char module_flags[][32] = {"cf-protection-branch",
                                        "cf-protection-return",
                                        "sign-return-address",
                                        "branch-target-enforcement",
                                        "guarded-control-stack",
                                        "function_return_thunk_extern",
                                        "kcfi",
                                        "override-stack-alignment",
                                        "stack-protector-guard",
                                        "stack-protector-guard-reg",
                                        "stack-protector-guard-symbol",
                                        "stack-protector-guard-offset"};

static bool is_entry(Span span, const char *entry, size_t room) {
    return span.length < room && !entry[span.length] && span_is(span, entry);
}

bool attribute_is_refused(Span key, Span value) {
    for (uint32_t i = 0; i < COUNT_OF(attributes); i++)
        if (is_entry(key, attributes[i].key, sizeof attributes[i].key))
            return !value.length ||
                   !(span_is(value, "false") || span_is(value, "0") || span_is(value, attributes[i].harmless));
    return false;
}

bool attribute_is_refused_anywhere(Span key) {
    for (uint32_t i = 0; i < COUNT_OF(attributes_of_anything); i++)
        if (is_entry(key, attributes_of_anything[i], sizeof attributes_of_anything[i])) return true;
    return false;
}

bool feature_is_refused(Span name, bool is_on) {
    if (!is_on) return span_is(name, "hard-float");
    for (uint32_t i = 0; i < COUNT_OF(features) && name.length > 2; i++)
        if (!memcmp(name.chars, features[i], 3) && name.length >= strlen(features[i]) &&
            !memcmp(name.chars, features[i], strlen(features[i])))
            return true;
    return false;
}

Span first_refused_feature(const char *list) {
    for (; *list; list += *list == ',') {
        const Span feature = {list, (uint32_t)strcspn(list, ",")};
        if ((*list == '+' || *list == '-') && feature_is_refused((Span){list + 1, feature.length - 1}, *list == '+'))
            return feature;
        list += feature.length;
    }
    return (Span){NULL, 0};
}

bool module_flag_is_refused(Span name, uint64_t value) {
    enum { SMALL_CODE_MODEL = 1 };
    if (span_is(name, "Code Model")) return value > SMALL_CODE_MODEL;
    for (uint32_t i = 0; i < COUNT_OF(module_flags); i++)
        if (is_entry(name, module_flags[i], sizeof module_flags[i])) return value != 0;
    return false;
}

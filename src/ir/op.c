// The operation table.
#include "ir/op.h"

#define MASK(condition) ((condition) ? UINT32_MAX : 0)

const OpInfo op_infos[OP_COUNT] = {
#define OP(NAME, name, operands, typing, flags)                                                                        \
    {{MASK((operands) > 0), MASK((operands) > 1), MASK((operands) > 2)}, operands, TYPING_##typing, flags},
#include "ir/ops/all.def"
#undef OP
};

const char *op_name(Op op) {
    static const char *const names[OP_COUNT] = {
#define OP(NAME, name, operands, typing, flags) #name,
#include "ir/ops/all.def"
#undef OP
    };
    return names[op];
}

const char *fcmp_name(uint32_t predicate) {
    static const char names[][6] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                    "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    return names[predicate];
}

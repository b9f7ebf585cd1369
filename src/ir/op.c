// The operation table.
#include "ir/op.h"

const OpInfo op_infos[OP_COUNT] = {
#define OP(NAME, name, operands, typing, flags) {operands, TYPING_##typing, flags},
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

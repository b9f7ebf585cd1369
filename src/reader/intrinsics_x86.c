// x86's intrinsics.
#include "reader/intrinsics.h"

static const Intrinsic rows[] = {
    AS_OP("ssse3.pshuf.b.128", "T(T,T)", V128(OF_I8), PSHUFB),
    AS_OP("avx2.pshuf.b", "T(T,T)", V256(OF_I8), PSHUFB),
};

const IntrinsicFamily x86_intrinsics = {"x86.", rows, COUNT_OF(rows), true};

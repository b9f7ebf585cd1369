// Frames of several kinds for unwinder.c to unwind through. Each keeps values in callee-saved registers.
#include "unwound.h"

#define BUSY(buffer)                                                                                                   \
    const long a = next(), b = next(), c = next(), d = next(), e = next(), f = next(), g = next();                     \
    const double x = next_float(), y = next_float(), z = next_float();                                                 \
    leave(buffer);                                                                                                     \
    return (double)(a * next() + b * next() + c * next() + d * next() + e * next() + f * next() + g * next()) +        \
           x * next_float() + y * next_float() + z * next_float()

double plain_frame(int size) {
    if (!size) return 0;
    BUSY(0);
}

double large_frame(int size) {
    char buffer[100000];
    BUSY(buffer + size);
}

double aligned_frame(int size) {
    _Alignas(128) char buffer[128];
    BUSY(buffer + size);
}

double dynamic_frame(int size) {
    char buffer[size];
    BUSY(buffer);
}

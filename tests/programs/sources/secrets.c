// Runs all but the last of a module's cases on the bytes of its input, which it never looks at itself; or the `last`.
#include <unistd.h>

extern void (*const cases[COUNT])(const void *in, void *out);

int main(int count, char **arguments) {
    static _Alignas(64) char in[256], out[256];
    if (read(0, in, sizeof in) != sizeof in) return 1;
    const int first = count > 1 && arguments[1][0] == 'l' ? COUNT - 1 : 0, end = first ? COUNT : COUNT - 1;
    for (int i = first; i < end; i++) cases[i](in, out);
    return 0;
}

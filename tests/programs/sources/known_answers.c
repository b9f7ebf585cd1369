// Prints what each of a module's cases says.
#include <stdio.h>

extern void (*const cases[COUNT])(const void *in, char *out);

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        char is_right = 0;
        cases[i](NULL, &is_right);
        puts(is_right ? "right" : "wrong");
    }
    return 0;
}

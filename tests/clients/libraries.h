// Lets a test see which LLVM a program ran on.
#pragma once

#include <stdio.h>
#include <string.h>

static inline void print_llvm_libraries(void) {
    char line[4400];
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) return;
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "/libLLVM") && strstr(line, " r-xp ")) printf("library %s", strchr(line, '/'));
    (void)fclose(maps);
}

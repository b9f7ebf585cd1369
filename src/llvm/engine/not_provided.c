// Every function of LLVM's C API, as one that says its name and stops. They are weak, so a real definition takes the
// place of each, and the exports of the library show which are provided.
#include "llvm/engine/not_provided.h"

#include <stdio.h>
#include <stdlib.h>

void stop_as_not_provided(const char *name) {
    (void)fprintf(stderr, "riffle: error: %s is not provided\n", name);
    abort();
}

#define F(name) NOT_PROVIDED(LLVM##name)
#include "llvm/engine/functions.def"

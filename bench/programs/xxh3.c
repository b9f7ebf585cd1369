// Hashes 256 KiB with xxHash's XXH3.
#include "../work.h"

#define XXH_INLINE_ALL
#define XXH_NO_VZIP_HACK
#include <xxhash.h>

uint64_t hash(const void *bytes, size_t size);

__attribute__((noinline)) uint64_t hash(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }

void run(const Work *work) {
    const uint64_t result = hash(work->noise, INPUT_BYTES);
    memcpy(work->output, &result, sizeof result);
}

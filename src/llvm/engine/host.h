// This machine, in LLVM's names. The strings last for ever.
#pragma once

const char *host_triple(void);
const char *host_cpu(void);

// Those that riffle uses, each with a plus or a minus.
const char *host_feature_list(void);

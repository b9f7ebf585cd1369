// The generator's own parser, so that the checker reads rules exactly as the build does.
#include "../../../tools/rulegen/parse.c" // NOLINT(bugprone-suspicious-include)
#include "../../../tools/rulegen/words.c" // NOLINT(bugprone-suspicious-include)

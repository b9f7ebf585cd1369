// Tells the C compiler which way a hot branch goes, so that it keeps the other way's code and registers out of the
// path.
#pragma once

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Guards the order of an enum or a table, where code tests a range of it or counts from one member to another.
#pragma once

// Fails the build unless each of the 2 to 16 constants is one more than the one before it.
#define ASSERT_IN_A_ROW(...)                                                                                           \
    _Static_assert(ARE_IN_A_ROW(__VA_ARGS__, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1),          \
                   "code relies on this order: " #__VA_ARGS__)

#define IS_NEXT(a, b) ((int)(b) < 0 || (int)(b) == (int)(a) + 1)
#define ARE_NEXT(a, b, c, d, e, f) (IS_NEXT(a, b) && IS_NEXT(b, c) && IS_NEXT(c, d) && IS_NEXT(d, e) && IS_NEXT(e, f))
#define ARE_IN_A_ROW(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, too_many, ...)                                    \
    (ARE_NEXT(a, b, c, d, e, f) && ARE_NEXT(f, g, h, i, j, k) && ARE_NEXT(k, l, m, n, o, p) && (int)(too_many) < 0)

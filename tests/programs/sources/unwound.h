// What unwinder.c and unwound.c give each other.
#pragma once

typedef double Frame(int size);
Frame plain_frame, large_frame, aligned_frame, dynamic_frame;

long next(void);
double next_float(void);

// Ends the thread, unwinding its stack.
void leave(char *buffer);

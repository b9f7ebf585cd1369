// How the runner and the interpreter are driven. A module's table `cases` holds functions of an input and an output
// buffer. For each of them standard input has a Request and then the input of every round; standard output gets,
// for every round, an Outcome byte and the output buffer.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { BUFFER_BYTES = 1 << 16, UNWRITTEN_BYTE = 0xA5 };

typedef enum { OUTCOME_RETURNED, OUTCOME_FAULTED, OUTCOME_CHANGED_REGISTERS } Outcome;

typedef struct {
    uint32_t rounds, input_bytes, output_bytes;
} Request;

// Under an emulator, system calls are dear.
static inline bool widen_streams(void) {
    static char input[BUFFER_BYTES], output[BUFFER_BYTES];
    return !setvbuf(stdin, input, _IOFBF, sizeof input) && !setvbuf(stdout, output, _IOFBF, sizeof output);
}

static inline bool read_number(uint32_t *number) {
    uint8_t bytes[2];
    if (fread(bytes, 1, sizeof bytes, stdin) != sizeof bytes) return false;
    *number = (uint32_t)bytes[1] << 8 | bytes[0];
    return true;
}

static inline bool read_request(Request *request) {
    return read_number(&request->rounds) && read_number(&request->input_bytes) && read_number(&request->output_bytes);
}

// In even rounds the data ends where its buffer does, and in odd rounds it begins there.
static inline uint32_t place_in_buffer(uint32_t round, uint32_t size) { return round % 2 ? 0 : BUFFER_BYTES - size; }

static inline bool write_round(Outcome outcome, const uint8_t *output, uint32_t size) {
    return putchar((int)outcome) != EOF && fwrite(output, 1, size, stdout) == size;
}

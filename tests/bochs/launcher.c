// on-bochs PROGRAM [ARGUMENT]...: runs a static x86-64 Linux program on Bochs's Tiger Lake, which has AVX-512.
//
// There is no BIOS and no Linux. The program, its stack, its standard input and the files that its arguments name go
// into an image, which Bochs loads into RAM. The ROM in rom/ runs the program and serves its system calls. To write or
// to exit it stops at a breakpoint, where Bochs's debugger, told to by this program, dumps its message into a pipe.
#include "machine.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FAILED = 125,
    MEGABYTE = 1 << 20,
    STACK_BYTES = 8 * MEGABYTE,
    ARGUMENT_BYTES = 1 << 16,
    PIE_BASE = 0x400000,
    FREE_MEGABYTES = 96, // Bochs's start takes time by the square of its memory
    MAX_MEGABYTES = 1024,
};
static const uint64_t stack_top = 0x7FFFFFFF0000;

static Image image = {.bytes = PAGE_BYTES};
static int image_file;
_Static_assert(sizeof image <= PAGE_BYTES, "the header has one page");

static int memory_file(void) {
    const int file = memfd_create("bochs", 0);
    if (file < 0) err(FAILED, "memfd_create");
    return file;
}

static void put(uint64_t offset, const void *data, size_t bytes) {
    if (pwrite(image_file, data, bytes, (off_t)offset) != (ssize_t)bytes) err(FAILED, "cannot write the image");
}

static uint64_t reserve(uint64_t bytes) {
    const uint64_t offset = image.bytes;
    image.bytes += whole_pages(bytes);
    return offset;
}

static void add_region(uint64_t address, uint64_t bytes, int protection, uint64_t data_address, const void *data,
                       uint64_t data_bytes) {
    if (image.region_count == MAX_REGIONS) errx(FAILED, "the program has too many segments");
    const uint64_t before = address % PAGE_BYTES, before_data = data_address % PAGE_BYTES;
    const uint64_t offset = reserve(before_data + data_bytes);
    put(offset + before_data, data, data_bytes);
    image.regions[image.region_count++] =
        (Region){address - before,           before + bytes,       (uint64_t)protection,
                 data_address - before_data, image.bytes - offset, offset};
}

static void add_file(const char *name, int file) {
    if (image.file_count == MAX_FILES) errx(FAILED, "the arguments name too many files");
    File *entry = &image.files[image.file_count++];
    entry->name = reserve(strlen(name) + 1);
    put(entry->name, name, strlen(name));
    entry->offset = image.bytes;
    static char piece[MEGABYTE];
    for (ssize_t bytes; !isatty(file) && (bytes = read(file, piece, sizeof piece)) > 0; entry->bytes += (size_t)bytes) {
        if (entry->bytes > (uint64_t)MAX_MEGABYTES * MEGABYTE) errx(FAILED, "the input is too long");
        put(entry->offset + entry->bytes, piece, (size_t)bytes);
    }
    reserve(entry->bytes);
}

static void add_files(char **arguments) {
    add_file("", STDIN_FILENO);
    for (struct stat status; *arguments; arguments++) {
        if (stat(*arguments, &status) || !S_ISREG(status.st_mode)) continue;
        const int file = open(*arguments, O_RDONLY | O_CLOEXEC);
        if (file >= 0) add_file(*arguments, file);
    }
}

static void add_stack(char **arguments, uint64_t headers, uint64_t header_count) {
    static uint64_t words[ARGUMENT_BYTES / sizeof(uint64_t)];
    image.stack_pointer = stack_top - sizeof words;
    size_t count = 1, strings = sizeof words;
    // The environment has one entry. It turns off `rep movsb` and `rep stosb`, which Bochs does a byte at a time.
    char *environment[] = {"GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x40000000:"
                           "glibc.cpu.x86_rep_stosb_threshold=0x40000000",
                           NULL};
    char **lists[] = {arguments, environment};
    for (size_t list = 0; list < 2; list++, count++) {
        for (char **text = lists[list]; *text; text++) {
            const size_t bytes = strlen(*text) + 1;
            if (count * sizeof *words + PAGE_BYTES + bytes > strings) errx(FAILED, "the arguments are too long");
            strings -= bytes;
            memcpy((char *)words + strings, *text, bytes);
            words[count++] = image.stack_pointer + strings;
            words[0] += list == 0;
        }
    }
    const uint64_t facts[][2] = {
        {AT_PHDR, headers},      {AT_PHNUM, header_count}, {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PAGESZ, PAGE_BYTES}, {AT_ENTRY, image.entry},  {AT_RANDOM, image.stack_pointer + strings},
    };
    memcpy(words + count, facts, sizeof facts);
    add_region(stack_top - STACK_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE, image.stack_pointer, words, sizeof words);
}

// Whether it is gf2p8affineqb or gf2p8affineinvqb, whose results Bochs complements. The ROM runs their EVEX forms.
static bool is_affine(uint8_t *code) {
    if (code[0] == 0x66) return legacy_opcode(code + 1, 0xCE) || legacy_opcode(code + 1, 0xCF);
    return code[0] == VEX_BYTE && (code[1] & 31) == MAP_0F3A && (code[2] & 0x83) == (0x80 | PREFIX_66) &&
           (code[3] | 1) == 0xCF;
}

static bool is_mended_evex(const uint8_t *code) { return code[0] == EVEX_BYTE && mended_row(code) >= 0; }

static bool may_need_mending(uint8_t *code, uint64_t bytes) {
    for (uint8_t *at = code; at + MASK_SHIFT_BYTES <= code + bytes; at++)
        if (is_mended_evex(at) || is_vex_psrlq(at) || shifts_mask_by_15(at) || is_affine(at) ||
            legacy_opcode(at, SHA1RNDS4))
            return true;
    return false;
}

static void mend(uint8_t *code, size_t length) {
    if (is_mended_evex(code))
        code[0] = MENDED_BYTE;
    else if (is_vex_psrlq(code))
        code[0] = code[0] == VEX_BYTE ? MENDED_VEX_BYTE : MENDED_SHORT_VEX_BYTE;
    else if (is_affine(code))
        code[length - 1] ^= UINT8_MAX; // the constant that it adds
    else if (length == MASK_SHIFT_BYTES && code[0] == VEX_BYTE && shifts_mask_by_15(code))
        code[0] = MENDED_MASK_SHIFT;
    else if (legacy_opcode(code, SHA1RNDS4))
        *legacy_opcode(code, SHA1RNDS4) = MENDED_SHA1RNDS4;
}

// Changes the instructions that Bochs gets wrong. It takes a disassembler to tell them from other bytes.
static void mark_mended(int file, const Elf64_Phdr *segment, uint8_t *code) {
    if (!(segment->p_flags & PF_X) || !may_need_mending(code, segment->p_filesz)) return;
    char line[256];
    (void)snprintf(line, sizeof line, "x86_64-linux-gnu-objdump -d --no-show-raw-insn /proc/%d/fd/%d", getpid(), file);
    // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): the command holds only numbers
    FILE *listing = popen(line, "r");
    for (uint64_t start = UINT64_MAX; listing && fgets(line, sizeof line, listing);) {
        char *end;
        const uint64_t next = strtoull(line, &end, 16) - segment->p_vaddr;
        if (*end != ':' || next > segment->p_filesz) continue;
        if (start < next && next - start >= 4) mend(code + start, next - start);
        start = next;
    }
    if (!listing || pclose(listing)) errx(FAILED, "cannot disassemble the program");
}

static void add_program(char **arguments) {
    struct stat status;
    const int file = open(arguments[0], O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status)) err(FAILED, "%s", arguments[0]);
    const size_t size = (size_t)status.st_size;
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    const Elf64_Ehdr *elf = (const Elf64_Ehdr *)bytes;
    if (bytes == MAP_FAILED || size < sizeof *elf || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 ||
        elf->e_machine != EM_X86_64 || elf->e_type == ET_REL || elf->e_phoff + elf->e_phnum * sizeof(Elf64_Phdr) > size)
        errx(FAILED, "%s is not an x86-64 program", arguments[0]);
    const uint64_t base = elf->e_type == ET_DYN ? PIE_BASE : 0;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(bytes + elf->e_phoff);
    uint64_t headers = 0;
    for (const Elf64_Phdr *segment = segments; segment < segments + elf->e_phnum; segment++) {
        if (segment->p_type == PT_INTERP) errx(FAILED, "%s is not linked statically", arguments[0]);
        if (segment->p_type != PT_LOAD) continue;
        const uint64_t address = base + segment->p_vaddr;
        const int protection =
            PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
        mark_mended(file, segment, bytes + segment->p_offset);
        add_region(address, segment->p_memsz, protection, address, bytes + segment->p_offset, segment->p_filesz);
        if (segment->p_offset == 0) headers = address + elf->e_phoff;
        image.heap = whole_pages(address + segment->p_memsz);
    }
    image.entry = base + elf->e_entry;
    add_stack(arguments, headers, elf->e_phnum);
}

static void finish_image(void) {
    const char *asked = getenv("BOCHS_MEGABYTES");
    const uint64_t megabytes =
        (IMAGE_ADDRESS + image.bytes) / MEGABYTE + (asked ? strtoul(asked, NULL, 10) : FREE_MEGABYTES);
    if (megabytes > MAX_MEGABYTES) errx(FAILED, "the program and its input need over %d MB", MAX_MEGABYTES);
    image.memory_bytes = megabytes * MEGABYTE;
    put(0, &image, sizeof image);
    if (ftruncate(image_file, (off_t)image.bytes)) err(FAILED, "cannot write the image");
}

__asm__(".pushsection .rodata\nrom: .incbin \"" ROM_FILE "\"\nrom_end: .popsection");
extern const char rom[], rom_end[];

static int configuration(void) {
    const int file = memory_file(), rom_file = memory_file();
    if (write(rom_file, rom, (size_t)(rom_end - rom)) != rom_end - rom) err(FAILED, "cannot write the ROM");
    const int megabytes = (int)(image.memory_bytes / MEGABYTE);
    dprintf(file,
            "romimage: file=/dev/fd/%d\n"
            "optramimage1: file=/dev/fd/%d, address=%#x\n"
            "memory: guest=%d, host=%d\n"
            "cpu: model=tigerlake, ips=1000000000, reset_on_triple_fault=0\n"
            "magic_break: enabled=1\n"
            "display_library: term\n" // on a pseudo-terminal of its own, which nothing reads
            "vgaromimage: file=$BXSHARE/VGABIOS-lgpl-latest\n"
            "vga: extension=none, update_freq=1, realtime=0\n"
            "pci: enabled=0\n"
            "ata0: enabled=0\n"
            "ata1: enabled=0\n"
            "sound: driver=dummy\n"
            "plugin_ctrl: biosdev=0, speaker=0, extfpuirq=0, parallel=0, serial=0, gameport=0, iodebug=0\n"
            "info: action=ignore\n"
            "error: action=ignore\n"
            "panic: action=fatal\n",
            rom_file, image_file, IMAGE_ADDRESS, megabytes, megabytes);
    return file;
}

typedef struct {
    pid_t process;
    int commands, log;
    int outlet; // the messages' pipe, by its number in Bochs
    FILE *messages;
} Bochs;

static Bochs start_bochs(void) {
    int commands[2], messages[2];
    if (pipe(commands) || pipe(messages)) err(FAILED, "pipe");
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", configuration());
    const int log = memory_file();
    const pid_t process = fork();
    if (process < 0) err(FAILED, "fork");
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(commands[1]);
        dup2(commands[0], STDIN_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        setenv("TERM", "dumb", true);
        execlp("bochs-bin", "bochs-bin", "-q", "-f", path, NULL);
        err(FAILED, "cannot run bochs-bin");
    }
    close(messages[1]);
    return (Bochs){process, commands[1], log, messages[1], fdopen(messages[0], "r")};
}

static _Noreturn void report_failure(const Bochs *bochs) {
    static char log[1 << 14];
    errx(FAILED, "Bochs stopped before the program did:\n%.*s", (int)pread(bochs->log, log, sizeof log, 0), log);
}

// Runs the program as far as its next message, and passes on what it wrote.
static Message next_message(const Bochs *bochs) {
    Message message;
    dprintf(bochs->commands, "c\nwritemem \"/dev/fd/%d\" rdi %zu\nwritemem \"/dev/fd/%d\" rsi rdx\n", bochs->outlet,
            sizeof message, bochs->outlet);
    if (!fread(&message, sizeof message, 1, bochs->messages)) report_failure(bochs);
    if (message.kind < MESSAGE_WRITE || message.kind > MESSAGE_KILLED) report_failure(bochs);
    FILE *stream = message.kind == MESSAGE_WRITE && message.number == STDOUT_FILENO ? stdout : stderr;
    static char piece[1 << 16];
    for (size_t left = message.bytes, bytes; left; left -= bytes) {
        bytes = fread(piece, 1, left < sizeof piece ? left : sizeof piece, bochs->messages);
        if (!bytes) report_failure(bochs);
        (void)fwrite(piece, 1, bytes, stream);
    }
    (void)fflush(stream);
    return message;
}

int main(int count, char **arguments) {
    if (count < 2) errx(FAILED, "usage: %s PROGRAM [ARGUMENT]...", arguments[0]);
    image_file = memory_file();
    add_program(arguments + 1);
    add_files(arguments + 2);
    finish_image();

    const Bochs bochs = start_bochs();
    Message message = next_message(&bochs);
    while (message.kind == MESSAGE_WRITE) message = next_message(&bochs);
    kill(bochs.process, SIGKILL);
    waitpid(bochs.process, NULL, 0);
    if (message.kind == MESSAGE_KILLED) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        (void)signal((int)message.number, SIG_DFL);
        (void)raise((int)message.number);
    }
    return (int)message.number;
}

// The system calls, and those for files and time in full. Any other fails with ENOSYS.
#include "rom.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { MAX_OPEN = 32, PROCESS_ID = 2, MSR_DEADLINE = 0x6E0 };
#define MSR_FS_BASE 0xC0000100

// Standard input needs no opening: its entry starts as the start of file 0.
static struct {
    uint64_t file, position;
} streams[MAX_OPEN];

void tell_launcher(MessageKind kind, uint64_t number, const void *data, uint64_t bytes) {
    // The debugger reads only pages that have their memory.
    for (uint64_t next = (uint64_t)data; next < (uint64_t)data + bytes; next = whole_pages(next + 1))
        (void)*(const volatile char *)at(next);
    const Message message = {kind, number, bytes};
    __asm__ volatile("xchg %%bx, %%bx" : : "D"(&message), "S"(data), "d"(bytes) : "memory");
}

static bool is_output(uint64_t stream) { return stream == STDOUT_FILENO || stream == STDERR_FILENO; }
static bool is_input(uint64_t stream) { return stream == STDIN_FILENO || (stream < MAX_OPEN && streams[stream].file); }
static const File *file_of(uint64_t stream) { return &image()->files[streams[stream].file]; }

static int64_t write_stream(uint64_t stream, const void *data, uint64_t bytes) {
    if (!is_output(stream)) return -EBADF;
    tell_launcher(MESSAGE_WRITE, stream, data, bytes);
    return (int64_t)bytes;
}

static int64_t write_pieces(uint64_t stream, const struct iovec *pieces, uint64_t count) {
    if (!is_output(stream)) return -EBADF;
    int64_t total = 0;
    for (uint64_t i = 0; i < count; i++) total += write_stream(stream, pieces[i].iov_base, pieces[i].iov_len);
    return total;
}

static int64_t read_stream(uint64_t stream, void *data, uint64_t bytes) {
    if (!is_input(stream)) return -EBADF;
    const File *file = file_of(stream);
    const uint64_t position = streams[stream].position, left = position < file->bytes ? file->bytes - position : 0;
    if (bytes > left) bytes = left;
    memcpy(data, physical(IMAGE_ADDRESS + file->offset + position), bytes);
    streams[stream].position += bytes;
    return (int64_t)bytes;
}

static int64_t seek(uint64_t stream, uint64_t offset, uint64_t from) {
    if (!is_input(stream)) return -ESPIPE;
    offset += from == SEEK_CUR ? streams[stream].position : from == SEEK_END ? file_of(stream)->bytes : 0;
    if ((int64_t)offset < 0) return -EINVAL;
    streams[stream].position = offset;
    return (int64_t)offset;
}

static bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static int64_t open_file(const char *name, uint64_t flags) {
    if ((flags & O_ACCMODE) != O_RDONLY) return -EROFS;
    uint64_t file = 1, stream = STDERR_FILENO + 1;
    while (file < image()->file_count && !same_text(name, physical(IMAGE_ADDRESS + image()->files[file].name))) file++;
    while (is_input(stream)) stream++;
    if (file == image()->file_count) return -ENOENT;
    if (stream == MAX_OPEN) return -EMFILE;
    streams[stream].file = file;
    streams[stream].position = 0;
    return (int64_t)stream;
}

static int64_t close_stream(uint64_t stream) {
    if (!is_input(stream) && !is_output(stream)) return -EBADF;
    streams[stream].file = 0;
    return 0;
}

static int64_t describe(uint64_t stream, struct stat *status) {
    if (!is_input(stream) && !is_output(stream)) return -EBADF;
    *status = is_input(stream) ? (struct stat){.st_mode = S_IFREG, .st_size = (off_t)file_of(stream)->bytes}
                               : (struct stat){.st_mode = S_IFIFO};
    return 0;
}

static int64_t read_clock(struct timespec *time) {
    const int64_t ticks = (int64_t)__builtin_ia32_rdtsc();
    *time = (struct timespec){ticks / TICKS_PER_SECOND, ticks % TICKS_PER_SECOND * (1000000000 / TICKS_PER_SECOND)};
    return 0;
}

static int64_t set_alarm(uint64_t seconds) {
    write_msr(MSR_DEADLINE, seconds ? __builtin_ia32_rdtsc() + seconds * TICKS_PER_SECOND : 0);
    return 0;
}

int64_t system_call(Frame *frame) {
    const uint64_t a = frame->rdi, b = frame->rsi, c = frame->rdx, d = frame->r10;
    switch (frame->rax) {
    case SYS_read: return read_stream(a, at(b), c);
    case SYS_write: return write_stream(a, at(b), c);
    case SYS_writev: return write_pieces(a, at(b), c);
    case SYS_lseek: return seek(a, b, c);
    case SYS_openat: return open_file(at(b), c);
    case SYS_close: return close_stream(a);
    case SYS_fstat: return describe(a, at(b));
    case SYS_newfstatat: return *(const char *)at(b) ? -ENOENT : describe(a, at(c));
    case SYS_ioctl: return -ENOTTY;
    case SYS_mmap: return map(a, b, c, d);
    case SYS_munmap: return unmap(a, b);
    case SYS_mprotect: return protect(a, b, c);
    case SYS_brk: return move_break(a);
    case SYS_rt_sigaction: return set_action(a, at(b), at(c));
    case SYS_rt_sigprocmask: return set_mask(a, at(b), at(c));
    case SYS_rt_sigreturn: return return_from_signal(frame);
    case SYS_sigaltstack: return set_signal_stack(at(a), at(b));
    case SYS_kill:
    case SYS_tkill: return send_signal(b);
    case SYS_tgkill: return send_signal(c);
    case SYS_alarm: return set_alarm(a);
    case SYS_clock_gettime: return read_clock(at(b));
    case SYS_getpid:
    case SYS_gettid:
    case SYS_set_tid_address: return PROCESS_ID;
    case SYS_futex: return 0; // there is nobody to wake
    case SYS_arch_prctl:
        if (a != ARCH_SET_FS) return -EINVAL;
        write_msr(MSR_FS_BASE, b);
        return 0;
    case SYS_exit:
    case SYS_exit_group: tell_launcher(MESSAGE_EXIT, a & 0xFF, NULL, 0); return 0;
    default: return -ENOSYS;
    }
}

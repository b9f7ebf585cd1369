// From reset to long mode, and the ways between the program and the ROM's C.
#include "../machine.h"
#include "rom.h"

#define ROM_ADDRESS 0xF0000
#define PHYSICAL(label) (label - start + ROM_ADDRESS)
#define BLOCK_BYTES 0x20000

        .section .reset, "ax"
        .code16
        ljmp $ROM_ADDRESS >> 4, $0

        .section .start, "ax"
start:  lgdtl %cs:first_segments_register - start
        mov $1, %eax
        mov %eax, %cr0
        ljmpl $8, $PHYSICAL(protected)

        .code32
protected:
        mov $16, %eax
        mov %eax, %ds
        // Bochs gives RAM its host memory in blocks, in the order of first use, but has read the image into consecutive
        // ones. So the image's blocks must be the first to be used.
        mov $IMAGE_ADDRESS, %esi
        mov (%esi), %edi
        add %esi, %edi
1:      mov (%esi), %eax
        add $BLOCK_BYTES, %esi
        cmp %edi, %esi
        jb 1b

        // One page of a gigabyte, at 0 for now and at KERNEL_BASE for good.
        movl $TOP_TABLE + 0x1003, TOP_TABLE
        movl $TOP_TABLE + 0x1003, TOP_TABLE + 511 * 8
        movl $0x83, TOP_TABLE + 0x1000
        movl $0x83, TOP_TABLE + 0x1000 + 510 * 8
        mov $TOP_TABLE, %eax
        mov %eax, %cr3
        mov $0x50620, %eax // OSXSAVE, FSGSBASE, OSXMMEXCPT, OSFXSR, PAE
        mov %eax, %cr4
        mov $0xC0000080, %ecx
        mov $0x901, %eax // EFER: no-execute, long mode, syscall
        xor %edx, %edx
        wrmsr
        mov $0x80010033, %eax // paging, write protection, native x87 errors, protected mode
        mov %eax, %cr0
        ljmp $24, $PHYSICAL(long_mode)

        .code64
long_mode:
        xor %ecx, %ecx
        mov $SAVED_STATE, %eax
        xsetbv
        mov $kernel_stack + KERNEL_STACK_BYTES, %rsp
        mov $boot, %rax
        call *%rax

        .balign 8
first_segments:
        .quad 0, 0x00CF9B000000FFFF, 0x00CF93000000FFFF, 0x00AF9B000000FFFF // 32-bit code, data, 64-bit code
first_segments_register:
        .word 31
        .long PHYSICAL(first_segments)

// Every way in builds a Frame on the ROM's stack.
        .text
        .globl trap_entries, system_call_entry, resume
        .balign TRAP_ENTRY_BYTES
trap_entries:
        vector = 0
        .rept TRAP_COUNT
        .if (0x227D00 >> vector & 1) == 0 // those for which the CPU pushes no error code
        push $0
        .endif
        push $vector
        jmp enter
        .balign TRAP_ENTRY_BYTES
        vector = vector + 1
        .endr

system_call_entry:
        mov %rsp, program_stack
        mov $kernel_stack + KERNEL_STACK_BYTES, %rsp
        push $PROGRAM_DATA
        push program_stack
        push %r11
        push $PROGRAM_CODE
        push %rcx
        push $0
        push $TRAP_SYSTEM_CALL
enter:  .irp register, rcx, rax, rdx, rbx, rbp, rsi, rdi, r15, r14, r13, r12, r11, r10, r9, r8
        push %\register
        .endr
        cld
        mov %rsp, %rdi
        call trap
        mov %rsp, %rdi
resume: mov %rdi, %rsp
        .irp register, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
        pop %\register
        .endr
        add $16, %rsp
        iretq

        .bss
        .globl kernel_stack
        .balign 16
kernel_stack:
        .skip KERNEL_STACK_BYTES
program_stack:
        .skip 8

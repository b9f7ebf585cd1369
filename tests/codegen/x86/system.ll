; Frames, calls, symbols, thread-locals and atomics.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,PIC
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -relocation-model=static %s -o - | FileCheck %s --check-prefixes=CHECK,STATIC

@elsewhere = external global i32
@here = internal global i32 0
@own_counter = thread_local global i32 0
@other_counter = external thread_local global i32

declare void @use(ptr)
declare i32 @printf(ptr, ...)

; CHECK-LABEL: globals:
; CHECK-DAG: movq elsewhere@GOTPCREL(%rip),
; CHECK-DAG: here(%rip)
define void @globals() {
  %v = load i32, ptr @elsewhere
  store i32 %v, ptr @here
  ret void
}

; CHECK-LABEL: own_thread_local:
; PIC: own_counter@tlsgd(%rip), %rdi
; PIC: call __tls_get_addr@PLT
; STATIC: movq %fs:0,
; STATIC-NEXT: own_counter@tpoff(
define ptr @own_thread_local() {
  ret ptr @own_counter
}

; CHECK-LABEL: other_thread_local:
; STATIC: addq other_counter@gottpoff(%rip),
define ptr @other_thread_local() {
  ret ptr @other_counter
}

; CHECK-LABEL: red_zone:
; CHECK-NOT: subq
; CHECK: movl $1, -{{[0-9]+}}(%rsp)
define void @red_zone() {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  ret void
}

; CHECK-LABEL: over_aligned:
; CHECK: movq %rsp, %rbp
; CHECK: .cfi_def_cfa {{%rbp|6}}, 16
; CHECK: andq $-64, %rsp
; CHECK: movq %rbp, %rsp
define void @over_aligned() {
  %slot = alloca i8, align 64
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: probed:
; CHECK: subq $4096, %rsp
; CHECK-NEXT: cmpq $0, (%rsp)
; CHECK-NEXT: cmpq %r11, %rsp
; CHECK-NEXT: ja .-15
define void @probed() "probe-stack"="inline-asm" {
  %slot = alloca [20000 x i8]
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: protected:
; CHECK: movq %fs:40,
; CHECK: call __stack_chk_fail@PLT
define void @protected() sspstrong {
  %slot = alloca [20 x i8]
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: variadic_call:
; CHECK: movl $1, %eax
; CHECK: printf@PLT
define void @variadic_call(ptr %format, double %x) {
  call i32 (ptr, ...) @printf(ptr %format, double %x)
  ret void
}

; CHECK-LABEL: tail_call:
; CHECK: jmp *%r11
define i32 @tail_call(ptr %f, i32 %a) {
  %r = tail call i32 %f(i32 %a)
  ret i32 %r
}

; CHECK-LABEL: atomics:
; CHECK: lock xaddl
; CHECK: lock cmpxchgb
; CHECK: xchgl
; CHECK: mfence
define void @atomics(ptr %p, ptr %q) {
  %old = atomicrmw add ptr %p, i32 3 seq_cst
  cmpxchg ptr %q, i8 1, i8 2 seq_cst seq_cst
  store atomic i32 %old, ptr %p seq_cst, align 4
  fence seq_cst
  ret void
}

declare void @take_aligned(ptr byval([32 x i8]) align 32)

; CHECK-LABEL: aligned_argument:
; CHECK: andq $-32, %rsp
; CHECK: call take_aligned@PLT
define void @aligned_argument(ptr %p) {
  call void @take_aligned(ptr byval([32 x i8]) align 32 %p)
  ret void
}

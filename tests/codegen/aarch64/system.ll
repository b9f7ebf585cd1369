; Symbols, thread-local variables, atomics and frames.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,LOOP
; RUN: riffle -verify -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1 %s -o - | FileCheck %s --check-prefixes=CHECK,LSE

@own = internal global i32 1, align 4
@other = external global i32
@per_thread = external thread_local global i32

; CHECK-LABEL: read_own:
; CHECK: adrp [[PAGE:x[0-9]+]], own
; CHECK-NEXT: ldr w0, [[[PAGE]], :lo12:own]
define i32 @read_own() {
  %r = load i32, ptr @own
  ret i32 %r
}

; CHECK-LABEL: address_of_other:
; CHECK: adrp x0, :got:other
; CHECK-NEXT: ldr x0, [x0, :got_lo12:other]
define ptr @address_of_other() {
  ret ptr @other
}

; CHECK-LABEL: address_in_thread:
; CHECK: str x30
; CHECK: adrp x0, :tlsdesc:per_thread
; CHECK: .tlsdesccall per_thread
; CHECK-NEXT: blr
define ptr @address_in_thread() {
  %r = call ptr @llvm.threadlocal.address.p0(ptr @per_thread)
  ret ptr %r
}

; CHECK-LABEL: count:
; LOOP: ldaxr
; LOOP-NEXT: add
; LOOP-NEXT: stlxr
; LOOP-NEXT: cbnz w16, .-12
; LSE: ldaddal x1, x0, [x0]
define i64 @count(ptr %p, i64 %n) {
  %r = atomicrmw add ptr %p, i64 %n seq_cst
  ret i64 %r
}

; CHECK-LABEL: aligned_local:
; CHECK: stp x29, x30
; CHECK: and sp, x16, #0xffffffffffffffc0
; CHECK: bl use
; CHECK-NEXT: add sp, x29, #0
define void @aligned_local() {
  %local = alloca [64 x i8], align 64
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: probed:
; CHECK: ldr xzr, [sp, x16]
; CHECK: b.ge
; CHECK: sub sp, sp, #16, lsl #12
define void @probed() "probe-stack"="inline-asm" {
  %local = alloca [65536 x i8]
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: forward:
; CHECK: br x17
define void @forward(ptr %p, ptr %callee) {
  tail call void %callee(ptr %p)
  ret void
}

declare void @use(ptr)
declare ptr @llvm.threadlocal.address.p0(ptr)

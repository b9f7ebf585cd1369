; The TOC, calls, thread-locals and atomics, under ELFv2 and ELFv1.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,V2
; RUN: riffle -verify -mtriple=powerpc64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,V1

@near = internal global i64 0, align 8
@far = external global i32
@own = internal thread_local(localexec) global i32 0
@shared = external thread_local global i32

; CHECK-LABEL: no_toc:
; CHECK-NOT: .localentry
; CHECK: rlwinm 3, 3, 27, 24, 31
; CHECK-NEXT: blr
define i32 @no_toc(i32 %x) {
  %shifted = lshr i32 %x, 5
  %r = and i32 %shifted, 255
  ret i32 %r
}

; CHECK-LABEL: near_variable:
; V1: .TOC.@tocbase
; V2: .localentry near_variable, 8
; CHECK: addis 12, 2, near@toc@ha
; CHECK-NEXT: std 3, near@toc@l(12)
define void @near_variable(i64 %x) {
  store i64 %x, ptr @near
  ret void
}

; CHECK-LABEL: far_variable:
; CHECK: addis 3, 2, far@got@ha
; CHECK-NEXT: ld 3, far@got@l(3)
; CHECK-NEXT: lwa 3, 0(3)
define signext i32 @far_variable() {
  %r = load i32, ptr @far
  ret i32 %r
}

; CHECK-LABEL: indirect_call:
; V2: std 2, 24(1)
; V1: std 2, 40(1)
; V1: ld 2, 8(3)
; CHECK: mtctr 12
; CHECK-NEXT: bctrl
; V2-NEXT: ld 2, 24(1)
; V1-NEXT: ld 2, 40(1)
define void @indirect_call(ptr %f) {
  tail call void %f()
  ret void
}

; A callee that may have another TOC is never jumped to.
; CHECK-LABEL: external_call:
; CHECK: bl elsewhere
; CHECK-NEXT: nop
define void @external_call() {
  tail call void @elsewhere()
  ret void
}

; CHECK-LABEL: thread_locals:
; CHECK-DAG: addis {{[0-9]+}}, 13, own@tprel@ha
; CHECK-DAG: bl __tls_get_addr(shared@tlsgd)
define void @thread_locals() {
  %v = load i32, ptr @shared
  store i32 %v, ptr @own
  ret void
}

; CHECK-LABEL: atomic_add:
; CHECK: sync
; CHECK-NEXT: lharx [[OLD:[0-9]+]], 0, 3
; CHECK-NEXT: add 0, 4, [[OLD]]
; CHECK-NEXT: sthcx. 0, 0, 3
; CHECK-NEXT: bne 0, .-12
; CHECK: lwsync
define i16 @atomic_add(ptr %p, i16 zeroext %x) {
  %r = atomicrmw add ptr %p, i16 %x seq_cst
  ret i16 %r
}

; CHECK-LABEL: wide_add:
; CHECK: addc
; CHECK-NEXT: adde
define i128 @wide_add(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

declare void @elsewhere()

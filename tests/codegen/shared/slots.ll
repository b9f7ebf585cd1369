; An alloca that is only loaded and stored becomes a value; one whose address is seen stays in memory.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: triangle:
; CHECK-NOT: sp
; CHECK: ret
define i32 @triangle(i32 %n) {
entry:
  %i = alloca i32
  %sum = alloca i32
  store i32 %n, ptr %i
  store i32 0, ptr %sum
  br label %test
test:
  %left = load i32, ptr %i
  %go = icmp sgt i32 %left, 0
  br i1 %go, label %body, label %exit
body:
  %old = load i32, ptr %sum
  %new = add i32 %old, %left
  store i32 %new, ptr %sum
  %fewer = sub i32 %left, 1
  store i32 %fewer, ptr %i
  br label %test
exit:
  %result = load i32, ptr %sum
  ret i32 %result
}

; CHECK-LABEL: punned:
; CHECK-NOT: sp
; CHECK: fmov w0, s0
define i32 @punned(float %x) {
  %slot = alloca float
  store float %x, ptr %slot
  %bits = load i32, ptr %slot
  ret i32 %bits
}

; CHECK-LABEL: kept_volatile:
; CHECK: str w0, [sp
; CHECK: ldr w0, [sp
define i32 @kept_volatile(i32 %x) {
  %slot = alloca i32
  store volatile i32 %x, ptr %slot
  %again = load volatile i32, ptr %slot
  ret i32 %again
}

; CHECK-LABEL: escapes:
; CHECK: bl fill
; CHECK-NEXT: ldr w0, [sp
define i32 @escapes() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @fill(ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}

declare void @fill(ptr)

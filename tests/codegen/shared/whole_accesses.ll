; A volatile access is one instruction wherever the target has one for it.
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64

; CHECK-LABEL: low_half:
; ARM: ldrd
; ARM: strd
; A64: ldr x
; A64: str x
define i32 @low_half(ptr %p) {
  %x = load volatile i64, ptr %p
  store volatile i64 5, ptr %p
  %low = trunc i64 %x to i32
  ret i32 %low
}

; CHECK-LABEL: two_words:
; ARM-COUNT-2: ldrd
; ARM-COUNT-2: strd
; A64: ldp x
; A64: stp x
define void @two_words(ptr %p, ptr %q) {
  %x = load volatile i128, ptr %p, align 16
  store volatile i128 %x, ptr %q, align 16
  ret void
}

; CHECK-LABEL: on_the_stack:
; ARM: vst1.8
; A64: str q
define void @on_the_stack(<4 x i32> %x) {
  %slot = alloca <4 x i32>
  store volatile <4 x i32> %x, ptr %slot
  ret void
}

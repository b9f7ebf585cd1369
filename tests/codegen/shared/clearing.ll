; A large aggregate is cleared by a loop, whatever its number of fields.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --implicit-check-not=memset
; RUN: riffle -verify -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --implicit-check-not=memset

; CHECK-LABEL: clear:
; CHECK: {{jne|bne}}
define void @clear(ptr %p) {
  store {[2048 x <8 x i32>], [3 x i8]} zeroinitializer, ptr %p, align 1
  ret void
}

; Comparing a remainder with a constant takes one multiplication.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s
; RUN: riffle -verify -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: ends_in_three:
; CHECK: {{mul|madd}}
; CHECK-NOT: {{mul|madd|msub|div}}
; CHECK: ret
define i1 @ends_in_three(i32 %x) {
  %digit = urem i32 %x, 10
  %is = icmp eq i32 %digit, 3
  ret i1 %is
}

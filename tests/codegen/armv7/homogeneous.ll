; An aggregate with an empty member or with vectors of pointers is not homogeneous, so its fields fill gaps.
; RUN: riffle -verify -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s
; RUN: llc-22 -mtriple=armv7-linux-gnueabihf -mattr=+neon %s -o - | FileCheck %s

; CHECK-LABEL: empty:
; CHECK: {{s0, s1|d0\[1\]|#4}}
define float @empty(float %a, double %b, { float, float, {} } %c) {
  %r = extractvalue { float, float, {} } %c, 0
  ret float %r
}

; CHECK-LABEL: pointers:
; CHECK: d0, d1
define <2 x ptr> @pointers(double %a, <4 x i32> %b, [2 x <2 x ptr>] %c) {
  %r = extractvalue [2 x <2 x ptr>] %c, 0
  ret <2 x ptr> %r
}

; The TOC pointer may be an odd multiple of 8, as lld makes it, so lxv and stxv cannot hold a distance from it.
; RUN: riffle -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s

@vector = internal global <4 x i32> zeroinitializer, align 16

; CHECK-LABEL: variable:
; CHECK: la 12, vector@toc@l(12)
; CHECK-NEXT: stxv 34, 0(12)
define void @variable(<4 x i32> %x) {
  store <4 x i32> %x, ptr @vector
  ret void
}

; CHECK-LABEL: constant:
; CHECK: la 12, {{.*}}@toc@l(12)
; CHECK-NEXT: lxv 34, 0(12)
define <4 x i32> @constant() {
  ret <4 x i32> <i32 100, i32 2000, i32 30000, i32 7>
}

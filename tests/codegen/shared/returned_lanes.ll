; Arithmetic from parameters to a result is done in the form in which they are passed.
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefix=A64
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X86
; RUN: riffle -mtriple=powerpc64-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefix=BE

; A64-LABEL: short_sum:
; A64-NOT: xtn
; A64: add v0.4h, v{{[01]}}.4h, v{{[01]}}.4h
; A64-NEXT: ret
; BE-LABEL: short_sum:
; BE-NOT: {{xx|vsldoi}}
; BE: vaddubm
; BE-NEXT: blr
define <4 x i8> @short_sum(<4 x i8> %x, <4 x i8> %y) {
  %sum = add <4 x i8> %x, %y
  ret <4 x i8> %sum
}

; X86-LABEL: one_lane:
; X86-NOT: xmm
; X86: ret
define <1 x i64> @one_lane(<1 x i64> %x, <1 x i64> %y) {
  %both = and <1 x i64> %x, %y
  ret <1 x i64> %both
}

; BE-LABEL: loaded:
; BE: lxvdsx
; BE-NEXT: vadduwm
; BE-NEXT: blr
define <2 x i32> @loaded(<2 x i32> %x, ptr %p) {
  %y = load <2 x i32>, ptr %p
  %sum = add <2 x i32> %x, %y
  ret <2 x i32> %sum
}

; BE-LABEL: splat:
; BE: {{vspltisb|xxspltib}}
; BE-NEXT: blr
define <8 x i8> @splat() {
  ret <8 x i8> splat (i8 8)
}

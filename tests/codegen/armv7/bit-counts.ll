; Bit counts are one instruction where NEON has it, and otherwise stay in vector registers.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s

; CHECK-LABEL: population:
; CHECK: vcnt.8 q0, q0
; CHECK-NEXT: bx lr
define <16 x i8> @population(<16 x i8> %x) nounwind {
  %r = call <16 x i8> @llvm.ctpop.v16i8(<16 x i8> %x)
  ret <16 x i8> %r
}

; CHECK-LABEL: wide_population:
; CHECK: vcnt.8
; CHECK-NEXT: vpaddl.u8
; CHECK-NEXT: vpaddl.u16 q0
; CHECK-NEXT: bx lr
define <4 x i32> @wide_population(<4 x i32> %x) nounwind {
  %r = call <4 x i32> @llvm.ctpop.v4i32(<4 x i32> %x)
  ret <4 x i32> %r
}

; CHECK-LABEL: leading_zeros:
; CHECK: vclz.i16 d0, d0
; CHECK-NEXT: bx lr
define <4 x i16> @leading_zeros(<4 x i16> %x) nounwind {
  %r = call <4 x i16> @llvm.ctlz.v4i16(<4 x i16> %x, i1 false)
  ret <4 x i16> %r
}

; CHECK-LABEL: leading_signs:
; CHECK: vcls.s32 q0, q0
; CHECK-NEXT: bx lr
define <4 x i32> @leading_signs(<4 x i32> %x) nounwind {
  %r = call <4 x i32> @llvm.arm.neon.vcls.v4i32(<4 x i32> %x)
  ret <4 x i32> %r
}

; CHECK-LABEL: trailing_zeros:
; CHECK: rbit
; CHECK-NEXT: clz r0
; CHECK-NEXT: bx lr
define i32 @trailing_zeros(i32 %x) nounwind {
  %r = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %r
}

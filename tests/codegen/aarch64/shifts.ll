; NEON's shifts are their own instructions, and absorb the work around them.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: by_register:
; CHECK: sqrshl v0.8h, v0.8h, v1.8h
; CHECK-NEXT: ret
define <8 x i16> @by_register(<8 x i16> %a, <8 x i16> %n) {
  %r = call <8 x i16> @llvm.aarch64.neon.sqrshl.v8i16(<8 x i16> %a, <8 x i16> %n)
  ret <8 x i16> %r
}

; CHECK-LABEL: by_constant:
; CHECK: uqshl v0.4s, v0.4s, #5
; CHECK-NEXT: ret
define <4 x i32> @by_constant(<4 x i32> %a) {
  %r = call <4 x i32> @llvm.aarch64.neon.uqshl.v4i32(<4 x i32> %a, <4 x i32> splat (i32 5))
  ret <4 x i32> %r
}

; CHECK-LABEL: rounded_and_added:
; CHECK: ursra v0.16b, v1.16b, #3
; CHECK-NEXT: ret
define <16 x i8> @rounded_and_added(<16 x i8> %sum, <16 x i8> %a) {
  %s = call <16 x i8> @llvm.aarch64.neon.urshl.v16i8(<16 x i8> %a, <16 x i8> splat (i8 -3))
  %r = add <16 x i8> %s, %sum
  ret <16 x i8> %r
}

; CHECK-LABEL: narrowed_into_both_halves:
; CHECK: sqrshrun v0.8b, v0.8h, #6
; CHECK-NEXT: sqrshrun2 v0.16b, v1.8h, #6
; CHECK-NEXT: ret
define <16 x i8> @narrowed_into_both_halves(<8 x i16> %a, <8 x i16> %b) {
  %low = call <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16> %a, i32 6)
  %high = call <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16> %b, i32 6)
  %r = shufflevector <8 x i8> %low, <8 x i8> %high, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i8> %r
}

; CHECK-LABEL: upper_half_widened:
; CHECK: sshll2 v0.2d, v0.4s, #9
; CHECK-NEXT: ret
define <2 x i64> @upper_half_widened(<4 x i32> %a) {
  %high = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  %wide = sext <2 x i32> %high to <2 x i64>
  %r = shl <2 x i64> %wide, splat (i64 9)
  ret <2 x i64> %r
}

; CHECK-LABEL: on_a_scalar:
; CHECK: fmov [[A:d[0-9]+]], x0
; CHECK-NEXT: sqshlu [[R:d[0-9]+]], [[A]], #7
; CHECK-NEXT: fmov x0, [[R]]
define i64 @on_a_scalar(i64 %a) {
  %r = call i64 @llvm.aarch64.neon.sqshlu.i64(i64 %a, i64 7)
  ret i64 %r
}

declare <8 x i16> @llvm.aarch64.neon.sqrshl.v8i16(<8 x i16>, <8 x i16>)
declare <4 x i32> @llvm.aarch64.neon.uqshl.v4i32(<4 x i32>, <4 x i32>)
declare <16 x i8> @llvm.aarch64.neon.urshl.v16i8(<16 x i8>, <16 x i8>)
declare <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16>, i32)
declare i64 @llvm.aarch64.neon.sqshlu.i64(i64, i64)

; CHECK-LABEL: rounding_spelled_out:
; CHECK: uaddl [[SUM:v[0-9]+]].8h, v0.8b, v1.8b
; CHECK-NEXT: rshrn v0.8b, [[SUM]].8h, #3
; CHECK-NEXT: ret
define <8 x i8> @rounding_spelled_out(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %raised = add <8 x i16> %x, splat (i16 4)
  %sum = add <8 x i16> %raised, %y
  %shifted = lshr <8 x i16> %sum, splat (i16 3)
  %r = trunc <8 x i16> %shifted to <8 x i8>
  ret <8 x i8> %r
}

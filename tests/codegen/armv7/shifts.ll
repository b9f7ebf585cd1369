; NEON's shifts, under the names of both ARM architectures.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s

; CHECK-LABEL: by_register:
; CHECK: vqrshl.s16 q0, q0, q1
; CHECK-NEXT: bx lr
define <8 x i16> @by_register(<8 x i16> %x, <8 x i16> %n) nounwind {
  %r = call <8 x i16> @llvm.arm.neon.vqrshifts.v8i16(<8 x i16> %x, <8 x i16> %n)
  ret <8 x i16> %r
}

; CHECK-LABEL: by_register_aarch64:
; CHECK: vqrshl.s16 q0, q0, q1
; CHECK-NEXT: bx lr
define <8 x i16> @by_register_aarch64(<8 x i16> %x, <8 x i16> %n) nounwind {
  %r = call <8 x i16> @llvm.aarch64.neon.sqrshl.v8i16(<8 x i16> %x, <8 x i16> %n)
  ret <8 x i16> %r
}

; CHECK-LABEL: to_unsigned:
; CHECK: vqshlu.s64 q0, q0, #63
; CHECK-NEXT: bx lr
define <2 x i64> @to_unsigned(<2 x i64> %x) nounwind {
  %r = call <2 x i64> @llvm.arm.neon.vqshiftsu.v2i64(<2 x i64> %x, <2 x i64> splat (i64 63))
  ret <2 x i64> %r
}

; CHECK-LABEL: round_and_add:
; CHECK: vrsra.u32 q0, q1, #5
; CHECK-NEXT: bx lr
define <4 x i32> @round_and_add(<4 x i32> %sum, <4 x i32> %x) nounwind {
  %s = call <4 x i32> @llvm.arm.neon.vrshiftu.v4i32(<4 x i32> %x, <4 x i32> splat (i32 -5))
  %r = add <4 x i32> %sum, %s
  ret <4 x i32> %r
}

; CHECK-LABEL: narrow:
; CHECK: vqrshrun.s16 d0, q0, #6
; CHECK-NEXT: bx lr
define <8 x i8> @narrow(<8 x i16> %x) nounwind {
  %r = call <8 x i8> @llvm.arm.neon.vqrshiftnsu.v8i8(<8 x i16> %x, <8 x i16> splat (i16 -6))
  ret <8 x i8> %r
}

; CHECK-LABEL: insert:
; CHECK: vsri.8 q0, q1, #3
; CHECK-NEXT: bx lr
define <16 x i8> @insert(<16 x i8> %x, <16 x i8> %y) nounwind {
  %r = call <16 x i8> @llvm.arm.neon.vshiftins.v16i8(<16 x i8> %x, <16 x i8> %y, <16 x i8> splat (i8 -3))
  ret <16 x i8> %r
}

; CHECK-LABEL: widen:
; CHECK: vshll.u8 q0, d0, #3
; CHECK-NEXT: bx lr
define <8 x i16> @widen(<8 x i8> %x) nounwind {
  %w = zext <8 x i8> %x to <8 x i16>
  %r = shl <8 x i16> %w, splat (i16 3)
  ret <8 x i16> %r
}

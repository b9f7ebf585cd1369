; The halves of a Q register cost nothing, and one instruction may give two results or advance a pointer.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s

; CHECK-LABEL: upper_halves:
; CHECK: vmull.u16 q0, d1, d3
; CHECK-NEXT: bx lr
define <4 x i32> @upper_halves(<8 x i16> %x, <8 x i16> %y) nounwind {
  %a = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %b = shufflevector <8 x i16> %y, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %r = call <4 x i32> @llvm.arm.neon.vmullu.v4i32(<4 x i16> %a, <4 x i16> %b)
  ret <4 x i32> %r
}

; CHECK-LABEL: narrow_both:
; CHECK: vqmovun.s16 d0, q0
; CHECK-NEXT: vqmovun.s16 d1, q1
; CHECK-NEXT: bx lr
define <16 x i8> @narrow_both(<8 x i16> %x, <8 x i16> %y) nounwind {
  %a = call <8 x i8> @llvm.arm.neon.vqmovnsu.v8i8(<8 x i16> %x)
  %b = call <8 x i8> @llvm.arm.neon.vqmovnsu.v8i8(<8 x i16> %y)
  %r = shufflevector <8 x i8> %a, <8 x i8> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i8> %r
}

; CHECK-LABEL: zip_once:
; CHECK: vzip.32 q0, q1
; CHECK-NEXT: vmul.i32 q0
; CHECK-NEXT: bx lr
define <4 x i32> @zip_once(<4 x i32> %x, <4 x i32> %y) nounwind {
  %a = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %b = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 2, i32 6, i32 3, i32 7>
  %r = mul <4 x i32> %a, %b
  ret <4 x i32> %r
}

; CHECK-LABEL: consecutive:
; CHECK: vld1.8 {{.*}}, [r0]!
; CHECK-NEXT: vld1.8 {{.*}}, [r0]
; CHECK-NEXT: vsub.i32 q0
; CHECK-NEXT: bx lr
define <4 x i32> @consecutive(ptr %p) nounwind {
  %a = load <4 x i32>, ptr %p
  %q = getelementptr i8, ptr %p, i32 16
  %b = load <4 x i32>, ptr %q
  %r = sub <4 x i32> %a, %b
  ret <4 x i32> %r
}

; CHECK-LABEL: divide:
; CHECK: vdiv.f32 s0, s0, s2
; CHECK-NEXT: vdiv.f32 s1, s1, s3
; CHECK-NEXT: bx lr
define <2 x float> @divide(<2 x float> %x, <2 x float> %y) nounwind {
  %r = fdiv <2 x float> %x, %y
  ret <2 x float> %r
}

; CHECK-LABEL: literal:
; CHECK: vldr d0, [pc]
; CHECK-NEXT: bx lr
; CHECK-NEXT: .word 0x00020001
; CHECK-NEXT: .word 0x00040003
define <4 x i16> @literal() nounwind {
  %r = freeze <4 x i16> <i16 1, i16 2, i16 3, i16 4>
  ret <4 x i16> %r
}

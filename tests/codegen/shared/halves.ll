; Halves and bfloats take the CPU's own instructions where it has them.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,F16C
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64,V8
; RUN: riffle -verify -mtriple=aarch64-linux-gnu -mcpu=neoverse-v1 %s -o - | FileCheck %s --check-prefixes=CHECK,A64,V1
; RUN: riffle -verify -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,P9

; A scalar stays in vector registers.
; CHECK-LABEL: sum:
; F16C-NEXT: vcvtph2ps
; F16C-NEXT: vcvtph2ps
; F16C-NEXT: vaddss
; F16C-NEXT: vcvtps2ph $4, %xmm0, %xmm0
; F16C-NEXT: ret
; V8-NEXT: fcvt s0, h0
; V8-NEXT: fcvt s1, h1
; V8-NEXT: fadd s0, s0, s1
; V8-NEXT: fcvt h0, s0
; V1-NEXT: fadd h0, h0, h1
; A64-NEXT: ret
; ARM: vcvtb.f32.f16
; ARM: vcvtb.f16.f32
define half @sum(half %a, half %b) nounwind {
  %r = fadd half %a, %b
  ret half %r
}

; CHECK-LABEL: widen:
; F16C: vcvtph2ps (%rdi), %ymm0
; A64: fcvtl v
; A64-NEXT: fcvtl2 v
; ARM-COUNT-2: vcvt.f32.f16
; P9-COUNT-2: xvcvhpsp
define void @widen(ptr %from, ptr %to) nounwind {
  %h = load <8 x half>, ptr %from
  %f = fpext <8 x half> %h to <8 x float>
  store <8 x float> %f, ptr %to
  ret void
}

; CHECK-LABEL: narrow:
; F16C: vcvtps2ph $4, %ymm0, %xmm0
; A64: fcvtn v
; A64-NEXT: fcvtn2 v
; ARM-COUNT-2: vcvt.f16.f32
; P9-COUNT-2: xvcvsphp
define void @narrow(ptr %from, ptr %to) nounwind {
  %f = load <8 x float>, ptr %from
  %h = fptrunc <8 x float> %f to <8 x half>
  store <8 x half> %h, ptr %to
  ret void
}

; CHECK-LABEL: subtract_product:
; V1-NEXT: fmsub h0, h0, h1, h2
; V1-NEXT: ret
define half @subtract_product(half %a, half %b, half %c) nounwind {
  %n = fneg half %a
  %r = call half @llvm.fma.f16(half %n, half %b, half %c)
  ret half %r
}

; CHECK-LABEL: round_down_if_less:
; V1-DAG: fcvtms w{{[0-9]+}}, h0
; V1-DAG: fcmp h0, h1
define i32 @round_down_if_less(half %a, half %b) nounwind {
  %f = call half @llvm.floor.f16(half %a)
  %i = fptosi half %f to i32
  %c = fcmp olt half %a, %b
  %r = select i1 %c, i32 %i, i32 0
  ret i32 %r
}

; CHECK-LABEL: products:
; V1-NEXT: fmlsl2 v0.4s, v1.4h, v2.h[3]
; V1-NEXT: bfdot v0.4s, v3.8h, v3.8h
; V1-NEXT: bfcvtn v0.4h, v0.4s
; V1-NEXT: ret
define <4 x bfloat> @products(<4 x float> %t, <8 x half> %a, <8 x half> %b, <8 x bfloat> %c) nounwind {
  %lane = shufflevector <8 x half> %b, <8 x half> poison, <8 x i32> splat (i32 3)
  %u = call <4 x float> @llvm.aarch64.neon.fmlsl2.v4f32.v8f16(<4 x float> %t, <8 x half> %a, <8 x half> %lane)
  %v = call <4 x float> @llvm.aarch64.neon.bfdot.v4f32.v8bf16(<4 x float> %u, <8 x bfloat> %c, <8 x bfloat> %c)
  %r = fptrunc <4 x float> %v to <4 x bfloat>
  ret <4 x bfloat> %r
}

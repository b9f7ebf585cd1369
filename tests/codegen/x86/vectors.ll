; Vector operations take the best instructions that the CPU has.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s --check-prefixes=CHECK,SSE,SSE2
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v2 %s -o - | FileCheck %s --check-prefixes=CHECK,SSE,SSE4
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=sandybridge %s -o - | FileCheck %s --check-prefixes=CHECK,VEX,AVX
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,VEX,AVX2

; CHECK-LABEL: unaligned_operand:
; SSE: movdqu (%rdi), %xmm1
; VEX: vpaddd (%rdi), %xmm0, %xmm0
define <4 x i32> @unaligned_operand(<4 x i32> %a, ptr %p) {
  %v = load <4 x i32>, ptr %p, align 4
  %r = add <4 x i32> %v, %a
  ret <4 x i32> %r
}

; CHECK-LABEL: short_operand:
; CHECK: movsd (%rdi), %xmm1
; CHECK-NEXT: paddd %xmm1,
define <2 x i32> @short_operand(<2 x i32> %a, ptr %p) {
  %v = load <2 x i32>, ptr %p, align 16
  %r = add <2 x i32> %a, %v
  ret <2 x i32> %r
}

; CHECK-LABEL: wide_sum:
; AVX-COUNT-2: vpaddd {{.*}}%xmm
; AVX2: vpaddd (%rdi), %ymm0, %ymm0
; AVX2: vzeroupper
; SSE-NOT: vzeroupper
; CHECK: ret
define void @wide_sum(ptr %p, ptr %q) {
  %a = load <8 x i32>, ptr %q
  %b = load <8 x i32>, ptr %p
  %r = add <8 x i32> %a, %b
  store <8 x i32> %r, ptr %p
  ret void
}

; A mask of 32 lanes fills a ymm register, whose upper half must survive the return.
; CHECK-LABEL: wide_mask:
; CHECK-NOT: vzeroupper
; CHECK: ret
define <32 x i1> @wide_mask(ptr %p) {
  %v = load <32 x i8>, ptr %p
  %r = icmp eq <32 x i8> %v, splat (i8 3)
  ret <32 x i1> %r
}

; CHECK-LABEL: low_products:
; CHECK: pmuludq
; CHECK-NOT: pmuludq
; CHECK: ret
define <2 x i64> @low_products(<2 x i64> %a) {
  %low = and <2 x i64> %a, splat (i64 4294967295)
  %dwords = bitcast <2 x i64> %a to <4 x i32>
  %kept = and <4 x i32> %dwords, <i32 0, i32 -1, i32 0, i32 -1>
  %moved = shufflevector <4 x i32> %kept, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 0>
  %high = bitcast <4 x i32> %moved to <2 x i64>
  %r = mul <2 x i64> %low, %high
  ret <2 x i64> %r
}

; CHECK-LABEL: one_count:
; CHECK: movd %edi, %xmm1
; CHECK-NEXT: psrad %xmm1, %xmm0
define <4 x i32> @one_count(<4 x i32> %a, i32 %n) {
  %first = insertelement <4 x i32> poison, i32 %n, i32 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = ashr <4 x i32> %a, %all
  ret <4 x i32> %r
}

; CHECK-LABEL: count_ones:
; SSE4-COUNT-2: pshufb
; VEX-COUNT-2: vpshufb
; CHECK: psadbw
define <2 x i64> @count_ones(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.ctpop.v2i64(<2 x i64> %a)
  ret <2 x i64> %r
}

; CHECK-LABEL: neon_rounding_shift:
; CHECK-NOT: pextr
; AVX2: vpsravd
; CHECK-NOT: pextr
; CHECK: ret
define <4 x i32> @neon_rounding_shift(<4 x i32> %a, <4 x i32> %n) {
  %r = call <4 x i32> @llvm.aarch64.neon.srshl.v4i32(<4 x i32> %a, <4 x i32> %n)
  ret <4 x i32> %r
}

; CHECK-LABEL: neon_narrowing:
; CHECK: psraw $3,
; CHECK-NEXT: packuswb
; CHECK-NEXT: ret
define <8 x i8> @neon_narrowing(<8 x i16> %a) {
  %r = call <8 x i8> @llvm.aarch64.neon.sqshrun.v8i8(<8 x i16> %a, i32 3)
  ret <8 x i8> %r
}

; CHECK-LABEL: all_clear:
; SSE2: movmsk
; SSE4: ptest %xmm1, %xmm0
; VEX: vptest %xmm1, %xmm0
define i32 @all_clear(<2 x i64> %a, <2 x i64> %b) {
  %r = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  ret i32 %r
}

; CHECK-LABEL: fused:
; AVX: vmulps
; AVX2: vfnmadd{{[0-9]+}}ps
; AVX2-NEXT: ret
define <4 x float> @fused(<4 x float> %sum, <4 x float> %a, <4 x float> %b) {
  %negated = fneg <4 x float> %a
  %r = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %negated, <4 x float> %b, <4 x float> %sum)
  ret <4 x float> %r
}

; CHECK-LABEL: gather:
; AVX2: vpgatherdd %xmm2, (%rdi,%xmm1,4), %xmm0
; AVX2-NEXT: ret
define <4 x i32> @gather(<4 x i32> %kept, ptr %p, <4 x i32> %indices, <4 x i32> %mask) {
  %r = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> %kept, ptr %p, <4 x i32> %indices, <4 x i32> %mask, i8 4)
  ret <4 x i32> %r
}

; CHECK-LABEL: wide_gather:
; AVX2: vgatherdps %ymm2, (%rdi,%ymm1,2), %ymm0
; AVX2-NEXT: ret
define <8 x float> @wide_gather(<8 x float> %kept, ptr %p, <8 x i32> %indices, <8 x float> %mask) {
  %r = call <8 x float> @llvm.x86.avx2.gather.d.ps.256(<8 x float> %kept, ptr %p, <8 x i32> %indices, <8 x float> %mask, i8 2)
  ret <8 x float> %r
}

; CHECK-LABEL: variadic_ymm:
; VEX: vmovups {{[0-9]+}}(%rsp), %ymm
define <8 x float> @variadic_ymm(<8 x float> %a, ...) {
  ret <8 x float> %a
}

; CHECK-LABEL: constant_in_loop:
; CHECK: movdqu .LCP
; CHECK: .LBB
; CHECK-NOT: .LCP
; CHECK: jne
define void @constant_in_loop(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %v = load <4 x i32>, ptr %at
  %r = xor <4 x i32> %v, splat (i32 77)
  store <4 x i32> %r, ptr %at
  %next = getelementptr i8, ptr %at, i64 16
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare <2 x i64> @llvm.ctpop.v2i64(<2 x i64>)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare <4 x i32> @llvm.aarch64.neon.srshl.v4i32(<4 x i32>, <4 x i32>)
declare <8 x i8> @llvm.aarch64.neon.sqshrun.v8i8(<8 x i16>, i32)
declare i32 @llvm.x86.sse41.ptestz(<2 x i64>, <2 x i64>)
declare <8 x float> @llvm.x86.avx2.gather.d.ps.256(<8 x float>, ptr, <8 x i32>, <8 x float>, i8)
declare <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32>, ptr, <4 x i32>, <4 x i32>, i8)

; CHECK-LABEL: short_times_negative_constant:
; CHECK: pmaddwd
define <4 x i32> @short_times_negative_constant(<4 x i32> %a) {
  %short = ashr <4 x i32> %a, splat (i32 16)
  %r = mul <4 x i32> %short, splat (i32 -100)
  ret <4 x i32> %r
}

; CHECK-LABEL: conversion_waits_for_nothing:
; VEX: vcvtsi2ss{{l?}} %edi, %xmm15, %xmm0
define float @conversion_waits_for_nothing(i32 %i) {
  %r = sitofp i32 %i to float
  ret float %r
}

; CHECK-LABEL: dword_into_upper_half:
; AVX2: vpbroadcastd (%rdi), %ymm1
; AVX2-NEXT: vpblendd $32, %ymm1, %ymm0, %ymm0
define <8 x i32> @dword_into_upper_half(<8 x i32> %v, ptr %p) {
  %x = load i32, ptr %p
  %r = insertelement <8 x i32> %v, i32 %x, i32 5
  ret <8 x i32> %r
}

; CHECK-LABEL: words_into_upper_half:
; AVX2: vextracti128
; AVX2-NEXT: vpinsrw $1, %edi
; AVX2-NEXT: vpinsrw $4, %esi
; AVX2-NEXT: vinserti128
define <16 x i16> @words_into_upper_half(<16 x i16> %v, i16 %x, i16 %y) {
  %first = insertelement <16 x i16> %v, i16 %x, i32 9
  %r = insertelement <16 x i16> %first, i16 %y, i32 12
  ret <16 x i16> %r
}

; CHECK-LABEL: truncation_that_loses_nothing:
; CHECK-NOT: and
; CHECK: packuswb
define <16 x i8> @truncation_that_loses_nothing(<16 x i16> %v) {
  %r = trunc nuw <16 x i16> %v to <16 x i8>
  ret <16 x i8> %r
}

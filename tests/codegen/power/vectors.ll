; Vector arithmetic, constants and tests use POWER's own instructions.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr8 %s -o - | FileCheck %s --check-prefixes=CHECK,P8
; RUN: riffle -verify -mtriple=powerpc64-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,P9

; CHECK-LABEL: bit_counts:
; CHECK: vpopcnth 2, 2
; CHECK-NEXT: vclzh 2, 2
; P9-NEXT: vctzh 2, 2
define <8 x i16> @bit_counts(<8 x i16> %a) {
  %ones = call <8 x i16> @llvm.ctpop.v8i16(<8 x i16> %a)
  %leading = call <8 x i16> @llvm.ctlz.v8i16(<8 x i16> %ones, i1 false)
  %r = call <8 x i16> @llvm.cttz.v8i16(<8 x i16> %leading, i1 false)
  ret <8 x i16> %r
}

; A count is taken modulo the width, so it needs no memory.
; CHECK-LABEL: long_shift:
; CHECK: vspltisb [[COUNT:[0-9]+]], -8
; CHECK-NEXT: vsrw 2, 2, [[COUNT]]
define <4 x i32> @long_shift(<4 x i32> %a) {
  %r = lshr <4 x i32> %a, splat (i32 24)
  ret <4 x i32> %r
}

; CHECK-LABEL: sign_bits:
; CHECK: vspltisw 2, {{-[12]$}}
; CHECK-NEXT: vslw 2, 2, 2
define <4 x i32> @sign_bits() {
  ret <4 x i32> splat (i32 -2147483648)
}

; CHECK-LABEL: inverted_compare:
; CHECK: vcmpgtuw
; CHECK-NEXT: xxsel 34
; CHECK-NEXT: blr
define <4 x i32> @inverted_compare(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x, <4 x i32> %y) {
  %c = icmp ule <4 x i32> %a, %b
  %r = select <4 x i1> %c, <4 x i32> %x, <4 x i32> %y
  ret <4 x i32> %r
}

; CHECK-LABEL: even_products:
; CHECK: vmuleuw 2, 2, 3
; CHECK-NEXT: blr
define <2 x i64> @even_products(<4 x i32> %a, <4 x i32> %b) {
  %r = call <2 x i64> @llvm.ppc.altivec.vmuleuw(<4 x i32> %a, <4 x i32> %b)
  ret <2 x i64> %r
}

; CHECK-LABEL: predicate:
; CHECK: vcmpequb. {{[0-9]+}}, 2, 3
; CHECK-NEXT: isel 3, {{[0-9]+, [0-9]+}}, 24
define i32 @predicate(<16 x i8> %a, <16 x i8> %b) {
  %r = call i32 @llvm.ppc.altivec.vcmpequb.p(i32 2, <16 x i8> %a, <16 x i8> %b)
  ret i32 %r
}

; CHECK-LABEL: truncating_load:
; CHECK-NOT: rldicr
; CHECK: lvx 2, 0, 3
define <4 x i32> @truncating_load(ptr %p) {
  %r = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
  ret <4 x i32> %r
}

; CHECK-LABEL: load_with_length:
; P8-NOT: lxvl
; P9: lxvl 34, 3,
define <4 x i32> @load_with_length(ptr %p, i64 %length) {
  %r = call <4 x i32> @llvm.ppc.vsx.lxvl(ptr %p, i64 %length)
  ret <4 x i32> %r
}

declare <8 x i16> @llvm.ctpop.v8i16(<8 x i16>)
declare <8 x i16> @llvm.ctlz.v8i16(<8 x i16>, i1)
declare <8 x i16> @llvm.cttz.v8i16(<8 x i16>, i1)
declare <2 x i64> @llvm.ppc.altivec.vmuleuw(<4 x i32>, <4 x i32>)
declare i32 @llvm.ppc.altivec.vcmpequb.p(i32, <16 x i8>, <16 x i8>)
declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
declare <4 x i32> @llvm.ppc.vsx.lxvl(ptr, i64)

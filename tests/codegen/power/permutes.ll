; Permutes that are one instruction, in both byte orders.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr8 %s -o - | FileCheck %s --check-prefixes=CHECK,LE
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,LE,P9,LE9
; RUN: riffle -verify -mtriple=powerpc64-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,BE,P9,BE9

; CHECK-LABEL: word_rotation:
; LE: xxsldwi 34, 35, 34, 3
; BE: xxsldwi 34, 34, 35, 1
; CHECK-NEXT: blr
define <4 x i32> @word_rotation(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %r
}

; CHECK-LABEL: doubleword_pick:
; LE: xxpermdi 34, 34, 35, 3
; BE: xxpermdi 34, 35, 34, 0
; CHECK-NEXT: blr
define <2 x double> @doubleword_pick(<2 x double> %a, <2 x double> %b) {
  %r = shufflevector <2 x double> %a, <2 x double> %b, <2 x i32> <i32 2, i32 0>
  ret <2 x double> %r
}

; CHECK-LABEL: word_insert:
; LE9: xxinsertw 34, 35, 12
; BE9: {{xxsldwi|xxspltw}} [[WORD:[0-9]+]], 35,
; BE9-NEXT: xxinsertw 34, [[WORD]], 0
; P9-NEXT: blr
define <4 x i32> @word_insert(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 6, i32 1, i32 2, i32 3>
  ret <4 x i32> %r
}

; CHECK-LABEL: insert_at_any_byte:
; P9: xxinsertw 34, 35, 3
; P9-NEXT: blr
define <4 x i32> @insert_at_any_byte(<4 x i32> %a, <2 x i64> %b) {
  %r = call <4 x i32> @llvm.ppc.vsx.xxinsertw(<4 x i32> %a, <2 x i64> %b, i32 3)
  ret <4 x i32> %r
}

; CHECK-LABEL: extract_at_any_byte:
; P9: xxextractuw 34, 34, 5
; P9-NEXT: blr
define <2 x i64> @extract_at_any_byte(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.ppc.vsx.xxextractuw(<2 x i64> %a, i32 5)
  ret <2 x i64> %r
}

; CHECK-LABEL: pack:
; LE: vpkuwum 2, 3, 2
; BE: vpkuwum 2, 2, 3
; CHECK-NEXT: blr
define <8 x i16> @pack(<8 x i32> %a) {
  %r = trunc <8 x i32> %a to <8 x i16>
  ret <8 x i16> %r
}

; CHECK-LABEL: byte_swap:
; P9: xxbrw 34, 34
; P9-NEXT: blr
define <4 x i32> @byte_swap(<4 x i32> %a) {
  %r = call <4 x i32> @llvm.bswap.v4i32(<4 x i32> %a)
  ret <4 x i32> %r
}

; CHECK-LABEL: variable_permute:
; CHECK: vperm 2, 2, 3, 4
; CHECK-NEXT: blr
define <4 x i32> @variable_permute(<4 x i32> %a, <4 x i32> %b, <16 x i8> %c) {
  %r = call <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32> %a, <4 x i32> %b, <16 x i8> %c)
  ret <4 x i32> %r
}

declare <4 x i32> @llvm.ppc.vsx.xxinsertw(<4 x i32>, <2 x i64>, i32)
declare <2 x i64> @llvm.ppc.vsx.xxextractuw(<2 x i64>, i32)
declare <4 x i32> @llvm.ppc.altivec.vperm(<4 x i32>, <4 x i32>, <16 x i8>)
declare <4 x i32> @llvm.bswap.v4i32(<4 x i32>)

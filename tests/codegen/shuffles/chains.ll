; Chains of lane moves merge, and shared steps are done once.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,X86
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64

; CHECK-LABEL: through_bitcast_and_bswap:
; X86-NEXT: vpshufb
; A64-NEXT: rev64 v0.16b
; CHECK-NEXT: ret
define <4 x i32> @through_bitcast_and_bswap(<2 x i64> %a) nounwind {
  %words = bitcast <2 x i64> %a to <4 x i32>
  %swapped = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %r = call <4 x i32> @llvm.bswap.v4i32(<4 x i32> %swapped)
  ret <4 x i32> %r
}

; CHECK-LABEL: extend_of_odd_lanes:
; X86-NEXT: vpsrld $16
; A64-NEXT: ushr v0.4s, v0.4s, #16
; CHECK-NEXT: ret
define <4 x i32> @extend_of_odd_lanes(<8 x i16> %a) nounwind {
  %odd = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %r = zext <4 x i16> %odd to <4 x i32>
  ret <4 x i32> %r
}

; CHECK-LABEL: inserts_of_extracts:
; X86-NEXT: vpunpckldq
; A64-NEXT: zip1
; CHECK-NEXT: ret
define <4 x i32> @inserts_of_extracts(<4 x i32> %a, <4 x i32> %b) nounwind {
  %a1 = extractelement <4 x i32> %a, i32 1
  %b0 = extractelement <4 x i32> %b, i32 0
  %b1 = extractelement <4 x i32> %b, i32 1
  %x = insertelement <4 x i32> %a, i32 %b0, i32 1
  %y = insertelement <4 x i32> %x, i32 %a1, i32 2
  %r = insertelement <4 x i32> %y, i32 %b1, i32 3
  ret <4 x i32> %r
}

; CHECK-LABEL: constant_tables_cancel:
; CHECK-NEXT: ret
define <16 x i8> @constant_tables_cancel(<16 x i8> %a) nounwind {
  %x = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> <i8 5, i8 0, i8 1, i8 2, i8 3, i8 4, i8 6, i8 7, i8 8, i8 9, i8 10, i8 11, i8 12, i8 13, i8 15, i8 14>)
  %r = call <16 x i8> @llvm.aarch64.neon.tbl1.v16i8(<16 x i8> %x, <16 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 0, i8 6, i8 7, i8 8, i8 9, i8 10, i8 11, i8 12, i8 13, i8 15, i8 14>)
  ret <16 x i8> %r
}

; CHECK-LABEL: unread_lanes_are_dropped:
; X86-NEXT: vpextrd $2, %xmm1
; A64-NEXT: mov w0, v1.s[2]
; CHECK-NEXT: ret
define i32 @unread_lanes_are_dropped(<4 x i32> %a, <4 x i32> %b) nounwind {
  %x = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 3, i32 6, i32 0, i32 5>
  %r = extractelement <4 x i32> %x, i32 1
  ret i32 %r
}

; CHECK-LABEL: shared_shuffle:
; X86-NEXT: vpunpcklbw
; X86-NEXT: vpshufd
; X86-NEXT: vpshufd
; X86-NEXT: vpaddd
; A64-NEXT: zip1
; A64-NOT: {{zip1 v.*16b|tbl}}
; CHECK: ret
define <4 x i32> @shared_shuffle(<16 x i8> %a, <16 x i8> %b) nounwind {
  %zip = shufflevector <16 x i8> %a, <16 x i8> %b, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
  %words = bitcast <16 x i8> %zip to <4 x i32>
  %x = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %y = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> <i32 3, i32 0, i32 1, i32 2>
  %r = add <4 x i32> %x, %y
  ret <4 x i32> %r
}

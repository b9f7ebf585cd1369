; Fields and transposes are planned as a group.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,X86
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: riffle -verify -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --check-prefixes=CHECK,ARM

; CHECK-LABEL: load_three:
; A64: ld3
; ARM: vld3.32
define <4 x i32> @load_three(ptr %p) nounwind {
  %all = load <12 x i32>, ptr %p, align 4
  %x = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %z = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %r = mul <4 x i32> %x, %z
  ret <4 x i32> %r
}

; CHECK-LABEL: store_four:
; A64: st4
; ARM: vst4.16
define void @store_four(ptr %p, <4 x i16> %a, <4 x i16> %b, <4 x i16> %c, <4 x i16> %d) nounwind {
  %ab = shufflevector <4 x i16> %a, <4 x i16> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %cd = shufflevector <4 x i16> %c, <4 x i16> %d, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %all = shufflevector <8 x i16> %ab, <8 x i16> %cd, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 1, i32 5, i32 9, i32 13, i32 2, i32 6, i32 10, i32 14, i32 3, i32 7, i32 11, i32 15>
  store <16 x i16> %all, ptr %p, align 2
  ret void
}

; Four rows, in eight moves.
; CHECK-LABEL: transpose:
; X86-COUNT-8: {{vunpck|vperm2f128|vinsertf128}}
; X86-NOT: {{unpck|perm|insert|shuf|blend}}
; X86: ret
define void @transpose(ptr %p) nounwind {
  %rows = load <16 x double>, ptr %p
  %columns = shufflevector <16 x double> %rows, <16 x double> poison, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 1, i32 5, i32 9, i32 13, i32 2, i32 6, i32 10, i32 14, i32 3, i32 7, i32 11, i32 15>
  store <16 x double> %columns, ptr %p
  ret void
}

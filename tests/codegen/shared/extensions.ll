; Sums of extended bytes are formed in narrower lanes, unless the loads can do all the extending.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=haswell %s -o - | FileCheck %s --check-prefixes=CHECK,X86

; CHECK-LABEL: sum_of_loads:
; A64: uaddl {{v[0-9]+}}.8h
; X86-COUNT-4: vpmovzxbd {{[0-9]*}}(
; X86-NOT: vpmovzx
; CHECK: ret
define void @sum_of_loads(ptr %a, ptr %b, ptr %out) {
  %x = load <16 x i8>, ptr %a
  %y = load <16 x i8>, ptr %b
  %wide_x = zext <16 x i8> %x to <16 x i32>
  %wide_y = zext <16 x i8> %y to <16 x i32>
  %sum = add <16 x i32> %wide_x, %wide_y
  store <16 x i32> %sum, ptr %out
  ret void
}

; Alternate bytes are the halves of wider lanes already.
; CHECK-LABEL: alternate_bytes:
; X86-NOT: {{pack|pshufb|pmov}}
; CHECK: ret
define <16 x i16> @alternate_bytes(<32 x i8> %bytes) {
  %odd = shufflevector <32 x i8> %bytes, <32 x i8> poison, <16 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15, i32 17, i32 19, i32 21, i32 23, i32 25, i32 27, i32 29, i32 31>
  %wide = sext <16 x i8> %odd to <16 x i16>
  ret <16 x i16> %wide
}

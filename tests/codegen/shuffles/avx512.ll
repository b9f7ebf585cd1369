; AVX-512's moves, at each width, and masks that fold into them in a loop.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4 %s -o - | FileCheck %s --check-prefixes=CHECK,V4
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=icelake-server %s -o - | FileCheck %s --check-prefixes=CHECK,VBMI

; CHECK-LABEL: window:
; CHECK: valignd $3, %ymm0, %ymm1, %ymm0
; CHECK-NEXT: ret
define <8 x i32> @window(<8 x i32> %a, <8 x i32> %b) nounwind {
  %r = shufflevector <8 x i32> %a, <8 x i32> %b, <8 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10>
  ret <8 x i32> %r
}

; CHECK-LABEL: blocks:
; CHECK: vshuff64x2 $49, %zmm1, %zmm0, %zmm0
; CHECK-NEXT: ret
define <8 x double> @blocks(<8 x double> %a, <8 x double> %b) nounwind {
  %r = shufflevector <8 x double> %a, <8 x double> %b, <8 x i32> <i32 2, i32 3, i32 0, i32 1, i32 14, i32 15, i32 8, i32 9>
  ret <8 x double> %r
}

; CHECK-LABEL: zip_in_blocks:
; CHECK: vpunpcklqdq %zmm1, %zmm0, %zmm0
; CHECK-NEXT: ret
define <8 x i64> @zip_in_blocks(<8 x i64> %a, <8 x i64> %b) nounwind {
  %r = shufflevector <8 x i64> %a, <8 x i64> %b, <8 x i32> <i32 0, i32 8, i32 2, i32 10, i32 4, i32 12, i32 6, i32 14>
  ret <8 x i64> %r
}

; CHECK-LABEL: words_of_two:
; CHECK: vpermt2w %xmm1
; CHECK-NEXT: ret
define <8 x i16> @words_of_two(<8 x i16> %a, <8 x i16> %b) nounwind {
  %r = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 9, i32 0, i32 3, i32 15, i32 2, i32 2, i32 12, i32 7>
  ret <8 x i16> %r
}

; CHECK-LABEL: reversed_bytes:
; V4-DAG: vpshufb
; V4-DAG: vshufi32x4 $27
; VBMI: vpermb
; CHECK-NEXT: ret
define <64 x i8> @reversed_bytes(<64 x i8> %a, <64 x i8> %b) nounwind {
  %r = shufflevector <64 x i8> %a, <64 x i8> %b, <64 x i32> <i32 63, i32 62, i32 61, i32 60, i32 59, i32 58, i32 57, i32 56, i32 55, i32 54, i32 53, i32 52, i32 51, i32 50, i32 49, i32 48, i32 47, i32 46, i32 45, i32 44, i32 43, i32 42, i32 41, i32 40, i32 39, i32 38, i32 37, i32 36, i32 35, i32 34, i32 33, i32 32, i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <64 x i8> %r
}

; CHECK-LABEL: chain:
; CHECK-NOT: vperm
; CHECK: vpshufd $177, %zmm0, %zmm0
; CHECK-NEXT: ret
define <16 x i32> @chain(<8 x i64> %a) nounwind {
  %r = shufflevector <8 x i64> %a, <8 x i64> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %c = bitcast <8 x i64> %r to <16 x i32>
  %s = shufflevector <16 x i32> %c, <16 x i32> poison, <16 x i32> <i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <16 x i32> %s
}

; CHECK-LABEL: zeroing_in_loop:
; CHECK: kmov
; CHECK: vperm{{[it]}}2q {{.*}}{z}
define void @zeroing_in_loop(ptr %p, ptr %q, ptr %end) nounwind {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %a = load <8 x i64>, ptr %at
  %b = load <8 x i64>, ptr %q
  %r = shufflevector <8 x i64> %a, <8 x i64> %b, <8 x i32> <i32 7, i32 9, i32 0, i32 0, i32 15, i32 3, i32 8, i32 1>
  %z = shufflevector <8 x i64> %r, <8 x i64> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 8, i32 3, i32 4, i32 8, i32 6, i32 7>
  store <8 x i64> %z, ptr %at
  %next = getelementptr i8, ptr %at, i64 64
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Masks that one instruction gives, in both of POWER's byte orders too.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,X86
; RUN: riffle -verify -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefix=LE
; RUN: riffle -verify -mtriple=powerpc64-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefix=BE

; CHECK-LABEL: rotate_words:
; X86: vpalignr $4
; ARM: vext.8 q0, q0, q1, #4
; CHECK-NEXT: {{ret|bx}}
; LE: xxsldwi 34, 35, 34, 3
; LE-NEXT: blr
; BE: xxsldwi 34, 34, 35, 1
; BE-NEXT: blr
define <4 x i32> @rotate_words(<4 x i32> %a, <4 x i32> %b) nounwind {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %r
}

; CHECK-LABEL: insert_word:
; X86: vinsertps $176
; ARM: vmov.f32 s3, s6
; CHECK-NEXT: {{ret|bx}}
; LE: xxinsertw 34, 35, 0
; LE-NEXT: blr
; BE: xxinsertw 34, {{[0-9]+}}, 12
; BE-NEXT: blr
define <4 x i32> @insert_word(<4 x i32> %a, <4 x i32> %b) nounwind {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 6>
  ret <4 x i32> %r
}

; CHECK-LABEL: same_in_both_blocks:
; X86: vpslldq $4, %ymm0, %ymm0
; X86-NEXT: ret
define <8 x i32> @same_in_both_blocks(<8 x i32> %a) nounwind {
  %r = shufflevector <8 x i32> %a, <8 x i32> zeroinitializer, <8 x i32> <i32 8, i32 0, i32 1, i32 2, i32 8, i32 4, i32 5, i32 6>
  ret <8 x i32> %r
}

; Whether a function has zmm registers follows from its attributes and its CPU, as in llc.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4 %s -o - | FileCheck %s --check-prefixes=CHECK,NARROW
; RUN: llc-22 -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4 %s -o - | FileCheck %s --check-prefixes=CHECK,NARROW
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=znver4 %s -o - | FileCheck %s --check-prefixes=CHECK,WIDE
; RUN: llc-22 -mtriple=x86_64-linux-gnu -mcpu=znver4 %s -o - | FileCheck %s --check-prefixes=CHECK,WIDE

; CHECK-LABEL: unmarked:
; CHECK: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @unmarked(<16 x float> %a) "prefer-vector-width"="256" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: by_tuning:
; NARROW: vaddps %ymm1, %ymm1, %ymm1
; WIDE: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @by_tuning(<16 x float> %a) "min-legal-vector-width"="256" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: needs_512:
; CHECK: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @needs_512(<16 x float> %a) "min-legal-vector-width"="512" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: prefers_256:
; CHECK: vaddps %ymm1, %ymm1, %ymm1
define <16 x float> @prefers_256(<16 x float> %a) "min-legal-vector-width"="0" "prefer-vector-width"="256" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: prefers_512:
; CHECK: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @prefers_512(<16 x float> %a) "min-legal-vector-width"="0" "prefer-vector-width"="512" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: tuned_for_another:
; CHECK: vaddps %ymm1, %ymm1, %ymm1
define <16 x float> @tuned_for_another(<16 x float> %a) "min-legal-vector-width"="0" "tune-cpu"="icelake-server" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: tuned_for_none:
; CHECK: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @tuned_for_none(<16 x float> %a) "min-legal-vector-width"="0" "tune-cpu"="generic" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

; CHECK-LABEL: without_narrow_forms:
; CHECK: vaddps %zmm0, %zmm0, %zmm0
define <16 x float> @without_narrow_forms(<16 x float> %a) "min-legal-vector-width"="0" "target-features"="-avx512vl" {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

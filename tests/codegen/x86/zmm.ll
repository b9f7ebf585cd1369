; With AVX-512 a 512-bit vector travels in a register that riffle does not have.
; RUN: not riffle -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4 %s -o - 2>&1 | FileCheck %s
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefix=HALVES

; CHECK: error: {{.*}}'twice'{{.*}}AVX-512 register
; HALVES-COUNT-2: vaddps {{.*}}%ymm
define <16 x float> @twice(<16 x float> %a) {
  %r = fadd <16 x float> %a, %a
  ret <16 x float> %r
}

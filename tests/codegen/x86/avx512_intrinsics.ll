; AVX-512's intrinsics are single instructions where the CPU has them, with their masks and rounding controls.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=icelake-server %s -o - | FileCheck %s
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=alderlake %s -o - | FileCheck %s --check-prefix=VEX

; CHECK-LABEL: dot:
; CHECK: {{^.}}vpdpbusd %ymm2, %ymm1, %ymm0
; CHECK-NEXT: ret
; VEX-LABEL: dot:
; VEX: {vex} vpdpbusd %ymm2, %ymm1, %ymm0
; VEX-NEXT: ret
define <8 x i32> @dot(<8 x i32> %sums, <32 x i8> %a, <32 x i8> %b) {
  %r = call <8 x i32> @llvm.x86.avx512.vpdpbusd.256(<8 x i32> %sums, <32 x i8> %a, <32 x i8> %b)
  ret <8 x i32> %r
}

; CHECK-LABEL: upward:
; CHECK: kmovw %edi, %k1
; CHECK-NEXT: vscalefps {ru-sae}, %zmm2, %zmm1, %zmm0 {%k1}
; CHECK-NEXT: ret
define <16 x float> @upward(<16 x float> %kept, <16 x float> %a, <16 x float> %b, i16 %mask) {
  %r = call <16 x float> @llvm.x86.avx512.mask.scalef.ps.512(<16 x float> %a, <16 x float> %b, <16 x float> %kept, i16 %mask, i32 10)
  ret <16 x float> %r
}

; CHECK-LABEL: lowest:
; CHECK: kmovw %edi, %k1
; CHECK-NEXT: vsqrtsd {rz-sae}, %xmm2, %xmm1, %xmm0 {%k1}
; CHECK-NEXT: ret
define <2 x double> @lowest(<2 x double> %kept, <2 x double> %a, <2 x double> %b, i8 %mask) {
  %r = call <2 x double> @llvm.x86.avx512.mask.sqrt.sd(<2 x double> %a, <2 x double> %b, <2 x double> %kept, i8 %mask, i32 11)
  ret <2 x double> %r
}

; CHECK-LABEL: narrowed:
; CHECK: vpmovusqb %zmm1, %xmm0 {%k1}
; CHECK-NOT: %xmm
; CHECK: ret
define <16 x i8> @narrowed(<16 x i8> %kept, <8 x i64> %a, i8 %mask) {
  %r = call <16 x i8> @llvm.x86.avx512.mask.pmovus.qb.512(<8 x i64> %a, <16 x i8> %kept, i8 %mask)
  ret <16 x i8> %r
}

; CHECK-LABEL: packed:
; CHECK: vfpclassps $64, %zmm0, %k1
; CHECK-NEXT: vcompressps %zmm0, (%rdi) {%k1}
define void @packed(ptr %to, <16 x float> %a) {
  %negative = call <16 x i1> @llvm.x86.avx512.fpclass.ps.512(<16 x float> %a, i32 64)
  call void @llvm.masked.compressstore.v16f32(<16 x float> %a, ptr %to, <16 x i1> %negative)
  ret void
}

; What AVX-512 does in one instruction.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=icelake-server %s -o - | FileCheck %s

; CHECK-LABEL: merging:
; CHECK: kmovw %edi, %k1
; CHECK-NEXT: vpaddd %zmm2, %zmm1, %zmm0 {%k1}
; CHECK-NEXT: ret
define <16 x i32> @merging(<16 x i32> %old, <16 x i32> %a, <16 x i32> %b, i16 %bits) {
  %m = bitcast i16 %bits to <16 x i1>
  %sum = add <16 x i32> %a, %b
  %r = select <16 x i1> %m, <16 x i32> %sum, <16 x i32> %old
  ret <16 x i32> %r
}

; CHECK-LABEL: zeroing_with_broadcast:
; CHECK: kmovw %esi, %k1
; CHECK-NEXT: vmulps (%rdi){1to16}, %zmm0, %zmm0 {%k1} {z}
; CHECK-NEXT: ret
define <16 x float> @zeroing_with_broadcast(<16 x float> %a, ptr %p, i16 %bits) {
  %m = bitcast i16 %bits to <16 x i1>
  %x = load float, ptr %p
  %one = insertelement <16 x float> poison, float %x, i32 0
  %all = shufflevector <16 x float> %one, <16 x float> poison, <16 x i32> zeroinitializer
  %product = fmul <16 x float> %a, %all
  %r = select <16 x i1> %m, <16 x float> %product, <16 x float> zeroinitializer
  ret <16 x float> %r
}

; CHECK-LABEL: fused_over_its_addend:
; CHECK: vfmadd231ps {{.*}}, %zmm0 {%k1}
; CHECK-NEXT: ret
define <16 x float> @fused_over_its_addend(<16 x float> %c, <16 x float> %a, <16 x float> %b, i16 %bits) {
  %m = bitcast i16 %bits to <16 x i1>
  %sum = call <16 x float> @llvm.fma.v16f32(<16 x float> %a, <16 x float> %b, <16 x float> %c)
  %r = select <16 x i1> %m, <16 x float> %sum, <16 x float> %c
  ret <16 x float> %r
}

; CHECK-LABEL: majority:
; CHECK: vpternlogq $232, %ymm2, %ymm1, %ymm0
; CHECK-NEXT: ret
define <4 x i64> @majority(<4 x i64> %a, <4 x i64> %b, <4 x i64> %c) {
  %both = and <4 x i64> %a, %b
  %either = xor <4 x i64> %a, %b
  %third = and <4 x i64> %either, %c
  %r = or <4 x i64> %both, %third
  ret <4 x i64> %r
}

; CHECK-LABEL: any_in_range:
; CHECK: vpcmpud $1, %zmm2, %zmm0, %k1
; CHECK-NEXT: vpcmpgtd %zmm1, %zmm0, %k1 {%k1}
define i1 @any_in_range(<16 x i32> %a, <16 x i32> %low, <16 x i32> %high) {
  %above = icmp sgt <16 x i32> %a, %low
  %below = icmp ult <16 x i32> %a, %high
  %m = and <16 x i1> %above, %below
  %r = call i1 @llvm.vector.reduce.or.v16i1(<16 x i1> %m)
  ret i1 %r
}

; CHECK-LABEL: masked_copy:
; CHECK: vmovdqu8 (%rsi), %xmm0 {%k1} {z}
; CHECK-NEXT: vmovdqu8 %xmm0, (%rdi) {%k1}
; CHECK-NEXT: ret
define void @masked_copy(ptr %to, ptr %from, i16 %bits) {
  %m = bitcast i16 %bits to <16 x i1>
  %x = call <16 x i8> @llvm.masked.load.v16i8.p0(ptr %from, <16 x i1> %m, <16 x i8> poison)
  call void @llvm.masked.store.v16i8.p0(<16 x i8> %x, ptr %to, <16 x i1> %m)
  ret void
}

; CHECK-LABEL: gather:
; CHECK: vgatherdps (%rdi,%zmm1,4), %zmm0 {%k1}
; CHECK-NEXT: ret
define <16 x float> @gather(<16 x float> %old, ptr %p, <16 x i32> %i, i16 %bits) {
  %m = bitcast i16 %bits to <16 x i1>
  %at = getelementptr float, ptr %p, <16 x i32> %i
  %r = call <16 x float> @llvm.masked.gather.v16f32.v16p0(<16 x ptr> %at, <16 x i1> %m, <16 x float> %old)
  ret <16 x float> %r
}

; CHECK-LABEL: scatter:
; CHECK: vpscatterqq %ymm0, (%rdi,%ymm1,8) {%k1}
define void @scatter(<4 x i64> %x, ptr %p, <4 x i64> %i) {
  %m = icmp ne <4 x i64> %x, zeroinitializer
  %at = getelementptr i64, ptr %p, <4 x i64> %i
  call void @llvm.masked.scatter.v4i64.v4p0(<4 x i64> %x, <4 x ptr> %at, <4 x i1> %m)
  ret void
}

; CHECK-LABEL: saturating_store:
; CHECK: vpmovsdb %zmm0, (%rdi)
define void @saturating_store(<16 x i32> %a, ptr %p) {
  %low = call <16 x i32> @llvm.smax.v16i32(<16 x i32> %a, <16 x i32> splat (i32 -128))
  %x = call <16 x i32> @llvm.smin.v16i32(<16 x i32> %low, <16 x i32> splat (i32 127))
  %bytes = trunc <16 x i32> %x to <16 x i8>
  store <16 x i8> %bytes, ptr %p
  ret void
}

; CHECK-LABEL: quadwords:
; CHECK: vpmullq
; CHECK-NEXT: vpsraq $7
; CHECK-NEXT: vpabsq
; CHECK-NEXT: vpminuq
; CHECK-NEXT: vprolq $3
; CHECK-NEXT: vplzcntq
; CHECK-NEXT: vpopcntq
; CHECK-NEXT: vcvt{{u?}}qq2pd
; CHECK-NEXT: ret
define <4 x double> @quadwords(<4 x i64> %a, <4 x i64> %b) {
  %1 = mul <4 x i64> %a, %b
  %2 = ashr <4 x i64> %1, splat (i64 7)
  %3 = call <4 x i64> @llvm.abs.v4i64(<4 x i64> %2, i1 false)
  %4 = call <4 x i64> @llvm.umin.v4i64(<4 x i64> %3, <4 x i64> %b)
  %5 = call <4 x i64> @llvm.fshl.v4i64(<4 x i64> %4, <4 x i64> %4, <4 x i64> splat (i64 3))
  %6 = call <4 x i64> @llvm.ctlz.v4i64(<4 x i64> %5, i1 false)
  %7 = call <4 x i64> @llvm.ctpop.v4i64(<4 x i64> %6)
  %r = uitofp <4 x i64> %7 to <4 x double>
  ret <4 x double> %r
}

; CHECK-LABEL: words:
; CHECK: vpsrlvw
; CHECK-NEXT: vpshldvw
; CHECK-NEXT: ret
define <8 x i16> @words(<8 x i16> %a, <8 x i16> %b, <8 x i16> %c) {
  %x = lshr <8 x i16> %a, %c
  %r = call <8 x i16> @llvm.fshl.v8i16(<8 x i16> %x, <8 x i16> %b, <8 x i16> %c)
  ret <8 x i16> %r
}

; CHECK-LABEL: reversed_bits:
; CHECK: vgf2p8affineqb $0, {{.*}}{1to2}, %xmm0, %xmm0
; CHECK-NEXT: ret
define <16 x i8> @reversed_bits(<16 x i8> %a) {
  %r = call <16 x i8> @llvm.bitreverse.v16i8(<16 x i8> %a)
  ret <16 x i8> %r
}

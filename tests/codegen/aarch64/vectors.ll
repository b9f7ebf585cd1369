; Widening arithmetic, lane multipliers, reductions and immediates.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: upper_half_times_lane:
; CHECK: smlal2 v0.4s, v1.8h, v2.h[5]
; CHECK-NEXT: ret
define <4 x i32> @upper_half_times_lane(<4 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  %high = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %lane = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> splat (i32 5)
  %x = sext <4 x i16> %high to <4 x i32>
  %y = sext <4 x i16> %lane to <4 x i32>
  %p = mul <4 x i32> %x, %y
  %r = add <4 x i32> %sum, %p
  ret <4 x i32> %r
}

; CHECK-LABEL: fused_by_lane:
; CHECK: fmla v0.4s, v1.4s, v2.s[3]
; CHECK-NEXT: ret
define <4 x float> @fused_by_lane(<4 x float> %sum, <4 x float> %a, <4 x float> %b) {
  %lane = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> splat (i32 3)
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %lane, <4 x float> %a, <4 x float> %sum)
  ret <4 x float> %r
}

; CHECK-LABEL: sum_of_bytes:
; CHECK: uaddlv h[[SUM:[0-9]+]], v0.16b
; CHECK-NEXT: umov w0, v[[SUM]].h[0]
; CHECK-NEXT: ret
define i32 @sum_of_bytes(<16 x i8> %a) {
  %wide = zext <16 x i8> %a to <16 x i32>
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %wide)
  ret i32 %r
}

; CHECK-LABEL: truncated_pair:
; CHECK: uzp1 v0.8h, v0.8h, v1.8h
; CHECK-NEXT: ret
define <8 x i16> @truncated_pair(<8 x i32> %a) {
  %r = trunc <8 x i32> %a to <8 x i16>
  ret <8 x i16> %r
}

; CHECK-LABEL: cleared_byte:
; CHECK: bic v0.4s, #0xf0, lsl #16
; CHECK-NEXT: ret
define <4 x i32> @cleared_byte(<4 x i32> %a) {
  %r = and <4 x i32> %a, splat (i32 -15728641)
  ret <4 x i32> %r
}

; CHECK-LABEL: inverted_immediate:
; CHECK: mvni v0.4s, #0x12, msl #8
; CHECK-NEXT: ret
define <4 x i32> @inverted_immediate() {
  ret <4 x i32> splat (i32 -4864)
}

declare <4 x float> @llvm.fma.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)

; CHECK-LABEL: load_one_lane:
; CHECK: ld3 { v0.h, v1.h, v2.h }[5], [x0]
; CHECK-NEXT: ret
define {<8 x i16>, <8 x i16>, <8 x i16>} @load_one_lane(<8 x i16> %a, <8 x i16> %b, <8 x i16> %c, ptr %p) {
  %r = call {<8 x i16>, <8 x i16>, <8 x i16>} @llvm.aarch64.neon.ld3lane.v8i16.p0(<8 x i16> %a, <8 x i16> %b, <8 x i16> %c, i64 5, ptr %p)
  ret {<8 x i16>, <8 x i16>, <8 x i16>} %r
}

; CHECK-LABEL: store_one_lane:
; CHECK: st3 { v0.h, v1.h, v2.h }[2], [x0]
; CHECK-NEXT: ret
define void @store_one_lane(<8 x i16> %a, <8 x i16> %b, <8 x i16> %c, ptr %p) {
  call void @llvm.aarch64.neon.st3lane.v8i16.p0(<8 x i16> %a, <8 x i16> %b, <8 x i16> %c, i64 2, ptr %p)
  ret void
}

; CHECK-LABEL: replicated_fields:
; CHECK: ld2r { v0.4s, v1.4s }, [x0]
; CHECK-NEXT: ret
define {<4 x float>, <4 x float>} @replicated_fields(ptr %p) {
  %r = call {<4 x float>, <4 x float>} @llvm.aarch64.neon.ld2r.v4f32.p0(ptr %p)
  ret {<4 x float>, <4 x float>} %r
}

declare {<8 x i16>, <8 x i16>, <8 x i16>} @llvm.aarch64.neon.ld3lane.v8i16.p0(<8 x i16>, <8 x i16>, <8 x i16>, i64, ptr)
declare void @llvm.aarch64.neon.st3lane.v8i16.p0(<8 x i16>, <8 x i16>, <8 x i16>, i64, ptr)
declare {<4 x float>, <4 x float>} @llvm.aarch64.neon.ld2r.v4f32.p0(ptr)

; The next round's load is not to wait for this round's store.
; CHECK-LABEL: update_in_place:
; CHECK: str q{{[0-9]+}}, [x{{[0-9]+}}]{{$}}
define void @update_in_place(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %x = load <4 x float>, ptr %p
  %square = fmul <4 x float> %x, %x
  store <4 x float> %square, ptr %p
  %next = getelementptr i8, ptr %p, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: store_of_conversion:
; CHECK: fcvtzs s0, s0
; CHECK-NEXT: str s0, [x0]
define void @store_of_conversion(ptr %p, float %x) {
  %i = fptosi float %x to i32
  store i32 %i, ptr %p
  ret void
}

; What a front end leaves for an optimizer is cleaned up: aggregates in slots, repeated loads and empty blocks.
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --implicit-check-not=[sp

%Point = type { float, float, i8, ptr }
@one = global i32 0
@other = global i32 0
@same = alias i32, ptr @one

; CHECK-LABEL: copied_struct:
; CHECK: fadd s0, s0, s1
; CHECK-NEXT: ret
define float @copied_struct(float %x, float %y) {
  %a = alloca %Point
  %b = alloca %Point
  %c = alloca %Point
  %holder = alloca ptr
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 24, i1 false)
  store ptr %a, ptr %holder
  store float %x, ptr %a
  %again = load ptr, ptr %holder
  %ay = getelementptr %Point, ptr %again, i32 0, i32 1
  store float %y, ptr %ay
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 24, i1 false)
  %cy = getelementptr %Point, ptr %c, i32 0, i32 1
  %first = load float, ptr %c
  %second = load float, ptr %cy
  %sum = fadd float %first, %second
  ret float %sum
}

; CHECK-LABEL: lane_of_slot:
; CHECK: v0.s[2], w0
; CHECK-NEXT: ret
define <4 x i32> @lane_of_slot(<4 x i32> %v, i32 %x) {
  %slot = alloca <4 x i32>
  store <4 x i32> %v, ptr %slot
  %lane = getelementptr i32, ptr %slot, i32 2
  store i32 %x, ptr %lane
  %w = load <4 x i32>, ptr %slot
  ret <4 x i32> %w
}

; CHECK-LABEL: past_other_objects:
; CHECK: ldr w{{[0-9]+}}, [x0]
; CHECK-NOT: ldr w
; CHECK: ret
define i32 @past_other_objects(ptr noalias %p, ptr %table, i64 %i, i1 %c) {
  %first = load i32, ptr %p
  %next = getelementptr i32, ptr %p, i32 1
  store i32 %first, ptr %next
  br i1 %c, label %arm, label %join
arm:
  %far = load ptr, ptr %table
  %cell = getelementptr i32, ptr %far, i64 %i
  store i32 2, ptr %cell
  br label %join
join:
  %second = load i32, ptr %p
  ret i32 %second
}

; CHECK-LABEL: two_variables:
; CHECK-NOT: ldr w
; CHECK: ret
define i32 @two_variables(i32 %x) {
  store i32 %x, ptr @one
  store i32 1, ptr @other
  %y = load i32, ptr @one
  ret i32 %y
}

; CHECK-LABEL: two_names:
; CHECK: ldr w0
define i32 @two_names(i32 %x) {
  store i32 %x, ptr @one
  store i32 1, ptr @same
  %y = load i32, ptr @one
  ret i32 %y
}

; CHECK-LABEL: invariant:
; CHECK: ldr w
; CHECK-NOT: ldr w
; CHECK: ret
define i32 @invariant(ptr %p, ptr %q) {
  %x = load i32, ptr %p
  store i32 %x, ptr %q
  %y = load i32, ptr %p, !invariant.load !{}
  ret i32 %y
}

; CHECK-LABEL: past_a_fence:
; CHECK: dmb
; CHECK: ldr w0
define i32 @past_a_fence(ptr %p) {
  store i32 1, ptr %p
  fence seq_cst
  %y = load i32, ptr %p
  ret i32 %y
}

; CHECK-LABEL: empty_arms:
; CHECK-NOT: cmp
; CHECK: ret
define void @empty_arms(i32 %x) {
  %c = icmp slt i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  br label %more
more:
  br label %join
no:
  br label %join
join:
  ret void
}

; CHECK-LABEL: short_circuit:
; CHECK-NOT: cset
; CHECK: ret
define void @short_circuit(i32 %x, ptr %p) {
  %first = icmp slt i32 %x, 5
  br i1 %first, label %right, label %join
right:
  %y = load i32, ptr %p
  %second = icmp sgt i32 %y, 9
  br label %join
join:
  %both = phi i1 [ false, %0 ], [ %second, %right ]
  br i1 %both, label %then, label %end
then:
  store i32 0, ptr %p
  br label %end
end:
  ret void
}

; A gather whose lanes all have one address is one load.
; CHECK-LABEL: uniform_gather:
; CHECK: {{ldr|ld1r}}
; CHECK-NOT: {{ldr|ld1}}
; CHECK: ret
define <2 x i32> @uniform_gather(ptr %p, i32 %size) {
  %one = insertelement <2 x i32> poison, i32 %size, i32 0
  %sizes = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %fits = icmp ugt <2 x i32> %sizes, splat (i32 12)
  %indices = select <2 x i1> %fits, <2 x i32> splat (i32 12), <2 x i32> zeroinitializer
  %i = extractelement <2 x i32> %indices, i32 0
  %first = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %first
  %j = extractelement <2 x i32> %indices, i32 1
  %second = getelementptr i32, ptr %p, i32 %j
  %y = load i32, ptr %second
  %half = insertelement <2 x i32> poison, i32 %x, i32 0
  %both = insertelement <2 x i32> %half, i32 %y, i32 1
  ret <2 x i32> %both
}

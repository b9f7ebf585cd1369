; Addresses that follow a counter become pointers, and the counter then only counts down.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=haswell %s -o - | FileCheck %s --check-prefixes=CHECK,X86

; CHECK-LABEL: column_sum:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: {{mul|madd}}
; A64: {{b.ne|cbnz x[0-9]+,}} [[LOOP]]
; X86: jne [[LOOP]]
define i32 @column_sum(ptr %rows, i64 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %offset = mul i64 %i, %stride
  %at = getelementptr i32, ptr %rows, i64 %offset
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

; CHECK-LABEL: spread_triples:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: {{mul|madd|lsl|shl|cmp}}
; A64: {{b.ne|cbnz x[0-9]+,}} [[LOOP]]
; X86: jne [[LOOP]]
define void @spread_triples(ptr %out, ptr %in, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr [12 x i8], ptr %in, i64 %i
  %to = getelementptr [16 x i8], ptr %out, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 12, i1 false)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The constant and the splat are made before the loop.
; CHECK-LABEL: invariants:
; A64-DAG: movi
; A64-DAG: dup
; X86-DAG: vpbroadcastd
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: {{movi|dup|broadcast|rip}}
; A64: {{b.ne|cbnz x[0-9]+,}} [[LOOP]]
; X86: jne [[LOOP]]
define void @invariants(ptr %data, i32 %bias, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr <4 x i32>, ptr %data, i64 %i
  %one = insertelement <4 x i32> poison, i32 %bias, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %value = load <4 x i32>, ptr %at
  %biased = add <4 x i32> %value, %all
  %flipped = xor <4 x i32> %biased, splat (i32 85)
  store <4 x i32> %flipped, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; A narrow index that cannot wrap is as good as a wide one, and so is a product of the counter's sum with an invariant.
; CHECK-LABEL: narrow_rows:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK-NOT: {{mul|madd|sxtw|movslq}}
; A64: {{b.ne|cbnz x[0-9]+,}} [[LOOP]]
; X86: jne [[LOOP]]
define void @narrow_rows(ptr %rows, i32 %first, i32 %stride, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %narrow = trunc nsw i64 %i to i32
  %row = add nsw i32 %narrow, %first
  %offset = mul nsw i32 %row, %stride
  %at = getelementptr i32, ptr %rows, i32 %offset
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One that may wrap is extended in every round.
; CHECK-LABEL: wrapping_rows:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: {{sxtw|movslq}}
; CHECK: [[LOOP]]
define void @wrapping_rows(ptr %rows, i32 %first, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %narrow = trunc nsw i64 %i to i32
  %row = add i32 %narrow, %first
  %at = getelementptr i32, ptr %rows, i32 %row
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

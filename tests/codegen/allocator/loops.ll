; Spills stay out of loops and off likely paths, and blocks are laid out to fall through.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s

declare void @work()

; No vector register survives a call, but the value is stored only before the loop and loaded only after it.
; CHECK-LABEL: passes_through:
; CHECK: %xmm0, {{.*}}(%rsp)
; CHECK: [[LOOP:\.LBB[0-9_]+]]:
; CHECK-NOT: (%rsp)
; CHECK: j{{[a-z]+}} [[LOOP]]
; CHECK: (%rsp), %xmm0
define <4 x i32> @passes_through(<4 x i32> %kept, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work()
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret <4 x i32> %kept
}

; CHECK-LABEL: spills_on_cold_path:
; CHECK-NOT: (%rsp)
; CHECK: ret
; CHECK: %xmm0, {{.*}}(%rsp)
; CHECK-NEXT: call
; CHECK-NEXT: (%rsp), %xmm0
define <4 x i32> @spills_on_cold_path(<4 x i32> %kept, i1 %is_rare) {
entry:
  br i1 %is_rare, label %rare, label %done, !prof !0
rare:
  call void @work()
  br label %done
done:
  ret <4 x i32> %kept
}

; The test is moved below the body, so that a round takes one branch.
; CHECK-LABEL: rotates:
; CHECK: jmp [[TEST:\.LBB[0-9_]+]]
; CHECK: [[BODY:\.LBB[0-9_]+]]:
; CHECK-NOT: jmp
; CHECK: [[TEST]]:
; CHECK: jne [[BODY]]
define void @rotates(ptr %list) {
entry:
  br label %test
test:
  %node = phi ptr [ %list, %entry ], [ %next, %body ]
  %is_end = icmp eq ptr %node, null
  br i1 %is_end, label %done, label %body
body:
  %next = load volatile ptr, ptr %node
  br label %test
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}

; Once the shuffles are merged nothing reads %old, yet %new is spilled to its slot.
; CHECK-LABEL: unread_parameter:
; CHECK: call
; CHECK: (%rsp), %xmm
define <4 x i32> @unread_parameter(<4 x i32> %other, ptr %p, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi <4 x i32> [ zeroinitializer, %entry ], [ %new, %loop ]
  %both = shufflevector <4 x i32> %other, <4 x i32> %old, <4 x i32> <i32 1, i32 6, i32 3, i32 0>
  %wide = bitcast <4 x i32> %both to <8 x i16>
  %picked = shufflevector <8 x i16> %wide, <8 x i16> poison, <8 x i32> <i32 0, i32 1, i32 4, i32 5, i32 6, i32 7, i32 0, i32 1>
  store volatile <8 x i16> %picked, ptr %p
  %new = load volatile <4 x i32>, ptr %p
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  call void @work()
  ret <4 x i32> %new
}

; A breakpoint goes on to the next instruction, and a sanitizer's trap holds its code.
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X86
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefix=A64
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --check-prefix=ARM
; RUN: riffle -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s --check-prefix=PPC

; X86: int3
; X86-NEXT: ret
; A64: brk #61440
; A64-NEXT: ret
; ARM: bkpt #0
; ARM-NEXT: bx lr
; PPC: trap
; PPC-NEXT: blr
define void @breakpoint() nounwind {
  call void @llvm.debugtrap()
  ret void
}

; X86: ud1l 200(%eax), %eax
; A64: brk #21960
; ARM: udf #65006
; PPC: trap
define void @failed_check() nounwind {
  call void @llvm.ubsantrap(i8 200)
  unreachable
}

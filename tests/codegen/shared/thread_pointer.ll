; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s -DREGISTER=tpidr_el0
; RUN: riffle -mtriple=aarch64-linux-gnu -mattr=+tpidrro-el0 %s -o - | FileCheck %s -DREGISTER=tpidrro_el0
; RUN: riffle -mtriple=aarch64-linux-gnu -mattr=+tpidr-el1,+tpidrro-el0 %s -o - | FileCheck %s -DREGISTER=tpidr_el1
; RUN: riffle -mtriple=aarch64-linux-gnu -mattr=+tpidr-el2 %s -o - | FileCheck %s -DREGISTER=tpidr_el2
; RUN: riffle -mtriple=aarch64-linux-gnu -mattr=+tpidr-el3,+tpidr-el1 %s -o - | FileCheck %s -DREGISTER=tpidr_el3
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s '-DREGISTER=c13, c0, 3'
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mattr=+read-tp-tpidrurw %s -o - | FileCheck %s '-DREGISTER=c13, c0, 2'
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mattr=+read-tp-tpidrprw %s -o - | FileCheck %s '-DREGISTER=c13, c0, 4'

@variable = thread_local(localexec) global i32 0

; CHECK: [[REGISTER]]
define ptr @address() {
  ret ptr @variable
}

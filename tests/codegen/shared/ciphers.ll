; Each architecture's ciphers, by the nearest instructions of the others.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=goldmont %s -o - | FileCheck %s --check-prefixes=CHECK,X86
; RUN: riffle -mtriple=aarch64-linux-gnu -mcpu=cortex-a53 %s -o - | FileCheck %s --check-prefixes=CHECK,ARM,A64
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a53 %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a72 %s -o - | FileCheck %s --check-prefixes=CHECK,ERRATUM
; RUN: riffle -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,POWER
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a53 %s -o - | arm-linux-gnueabihf-as -o %t
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a53 %s -o - | llvm-mc-22 -triple=armv7-linux-gnueabihf -o %t
; RUN: riffle -mtriple=aarch64-linux-gnu -mcpu=neoverse-v1 %s -o - | llvm-mc-22 -triple=aarch64-linux-gnu -o %t

; CHECK-LABEL: rounds_of_x86:
; X86: aesenc %xmm1, %xmm0
; X86-NEXT: aesenclast %xmm2, %xmm0
; ARM: aese
; ARM-NEXT: aesmc
; ARM-NEXT: aese
; ARM-NEXT: eor
; ERRATUM: vorr [[STATE:q[0-9]+]], q0, q0
; ERRATUM: aese.8 {{.*}}[[STATE]]
; POWER: vcipher
; POWER: vcipherlast
define <2 x i64> @rounds_of_x86(<2 x i64> %state, <2 x i64> %first, <2 x i64> %last) {
  %one = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> %state, <2 x i64> %first)
  %two = call <2 x i64> @llvm.x86.aesni.aesenclast(<2 x i64> %one, <2 x i64> %last)
  ret <2 x i64> %two
}

; CHECK-LABEL: rounds_of_arm:
; X86: pxor
; X86-NEXT: aesdec %xmm2, %xmm0
; X86-NEXT: aesdeclast %xmm3, %xmm0
; ARM: aesd
; ARM-NEXT: aesimc
; ARM-NEXT: aesd
; ARM-NEXT: eor
; POWER: vncipher
; POWER: vncipherlast
define <16 x i8> @rounds_of_arm(<16 x i8> %state, <16 x i8> %first, <16 x i8> %second, <16 x i8> %last) {
  %one = call <16 x i8> @llvm.aarch64.crypto.aesd(<16 x i8> %state, <16 x i8> %first)
  %mixed = call <16 x i8> @llvm.aarch64.crypto.aesimc(<16 x i8> %one)
  %two = call <16 x i8> @llvm.aarch64.crypto.aesd(<16 x i8> %mixed, <16 x i8> %second)
  %result = xor <16 x i8> %two, %last
  ret <16 x i8> %result
}

; CHECK-LABEL: round_of_power:
; X86: aesdeclast
; X86-NEXT: aesimc
; ARM: aesd
; ARM: aesimc
; POWER: vncipher 2, 2, 3
; POWER-NEXT: blr
define <2 x i64> @round_of_power(<2 x i64> %state, <2 x i64> %key) {
  %result = call <2 x i64> @llvm.ppc.altivec.crypto.vncipher(<2 x i64> %state, <2 x i64> %key)
  ret <2 x i64> %result
}

; CHECK-LABEL: four_rounds_of_x86:
; X86-COUNT-2: sha256rnds2
; ARM-COUNT-2: sha256h
; ERRATUM-COUNT-2: sha256h
; CHECK-NOT: sha256
define <4 x i32> @four_rounds_of_x86(<4 x i32> %cdgh, <4 x i32> %abef, <4 x i32> %words) {
  %two = call <4 x i32> @llvm.x86.sha256rnds2(<4 x i32> %cdgh, <4 x i32> %abef, <4 x i32> %words)
  %upper = shufflevector <4 x i32> %words, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 0>
  %four = call <4 x i32> @llvm.x86.sha256rnds2(<4 x i32> %abef, <4 x i32> %two, <4 x i32> %upper)
  %sum = add <4 x i32> %two, %four
  ret <4 x i32> %sum
}

; CHECK-LABEL: four_rounds_of_arm:
; X86-COUNT-2: sha256rnds2
; ARM-COUNT-2: sha256h
; ERRATUM-COUNT-2: sha256h
; CHECK-NOT: sha256
define <4 x i32> @four_rounds_of_arm(<4 x i32> %abcd, <4 x i32> %efgh, <4 x i32> %words) {
  %first = call <4 x i32> @llvm.arm.neon.sha256h(<4 x i32> %abcd, <4 x i32> %efgh, <4 x i32> %words)
  %second = call <4 x i32> @llvm.arm.neon.sha256h2(<4 x i32> %efgh, <4 x i32> %abcd, <4 x i32> %words)
  %sum = add <4 x i32> %first, %second
  ret <4 x i32> %sum
}

; CHECK-LABEL: carryless:
; X86: pclmulqdq
; ARM: {{pmull|vmull.p64}}
; POWER: vpmsumd
define i64 @carryless(i64 %x, i64 %y) {
  %product = call i64 @llvm.clmul.i64(i64 %x, i64 %y)
  ret i64 %product
}

; CHECK-LABEL: upper_halves:
; X86: pclmulqdq $17, %xmm1, %xmm0
; A64: pmull2 v0.1q, v0.2d, v1.2d
define <16 x i8> @upper_halves(<2 x i64> %x, <2 x i64> %y) {
  %first = extractelement <2 x i64> %x, i64 1
  %second = extractelement <2 x i64> %y, i64 1
  %product = call <16 x i8> @llvm.aarch64.neon.pmull64(i64 %first, i64 %second)
  ret <16 x i8> %product
}
